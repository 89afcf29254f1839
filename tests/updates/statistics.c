/* The statistics merge plans of one name, and list the updates that changed nothing. */
#include "fixture.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static char printed[1 << 14];

static void listen_to(void (*action)(const line *), const line *on) {
    FILE *file = tmpfile();
    const int before = dup(STDERR_FILENO);
    if (!file || before < 0) _exit(1);
    dup2(fileno(file), STDERR_FILENO);
    action(on);
    dup2(before, STDERR_FILENO);
    close(before);
    const ssize_t length = pread(fileno(file), printed, sizeof printed - 1, 0);
    printed[length > 0 ? length : 0] = '\0';
    (void)fclose(file);
}

/* Whether there is one table of that title, with so many exchanges. */
static bool has_table(const char *title, const char *exchanges) {
    const char *table = strstr(printed, title);
    if (!table || strstr(table + 1, title)) return false;
    const char *row = strstr(table, "exchanges") + strlen("exchanges");
    return strncmp(row + strspn(row, " "), exchanges, strlen(exchanges)) == 0;
}

static void update(const line *on, const column *u, int depth, const char *name) {
    OK(halo_grid_update_like(on->grid, 1, &u->view, on->like, depth, name, stream));
}

static void run_model(const line *on, const column *u) {
    for (int step = 0; step < 70; step++) {
        column_fill(u, step);
        update(on, u, 1, "needed");
        update(on, u, 2, "needed");
        update(on, u, 1 + step % 2, "again");
        /* Each rank sees a change in a few of these, but never two ranks in the same. */
        if (step % 10 == 0 && step / 10 % nranks == rank) column_fill(u, step);
        halo_update *late = NULL;
        OK(halo_grid_update_begin(on->grid, 1, &u->view, on->like, 2, HALO_OP_NONE, "sometimes", stream, &late));
        OK(halo_update_end(late, stream));
        CHECK(column_has(u, step, 2, 2));
    }
    for (int i = 0; i < 3; i++) {
        halo_plan *plan = NULL;
        OK(halo_plan_create(on->ctx, &plan));
        OK(halo_plan_set_name(plan, rank == 0 || i > 0 ? "remade" : "a rank's own name"));
        OK(halo_plan_add_like(plan, on->grid, &u->view, on->like[BOTH], NULL));
        OK(halo_plan_commit(plan, NULL));
        OK(halo_plan_exchange(plan, stream));
        OK(halo_plan_destroy(plan));
    }
}

static void update_on_a_fold(const line *on) {
    halo_grid *grid = NULL;
    double cells[2][4] = {0};
    OK(halo_grid_create(on->ctx, 2, (int64_t[]){2 * (int64_t)nranks, 2}, (int[]){1, 0}, (int[]){nranks, 1}, &grid));
    OK(halo_grid_add_fold(grid, 1, HALO_SIDE_HIGH, 0, HALO_PIVOT_CORNER));
    const halo_view view = halo_view_dense(cells, HALO_TYPE_F64, 2, (int64_t[]){2, 4}, HALO_ORDER_C);
    OK(halo_grid_update(grid, 1, &view, (int[]){0, 1}, NULL, HALO_STENCIL_BOX, NULL));
    OK(halo_grid_update(grid, 1, &view, (int[]){0, 1}, NULL, HALO_STENCIL_STAR, NULL));
    OK(halo_grid_destroy(grid));
}

static void test_warning(void) {
    const line on = line_create("log=warn");
    listen_to(update_on_a_fold, &on);
    const char *warning = strstr(printed, "with no patterns");
    CHECK(rank == 0 ? warning && !strstr(warning + 1, "with no patterns") : !warning);
    line_destroy(&on);
}

void test_statistics(void) {
    test_warning();
    const column u = column_create(3, 0);
    for (int needless = 0; needless < 2; needless++) {
        const line on = line_create(needless ? "stats=needless" : "stats=on");
        run_model(&on, &u);
        listen_to(line_destroy, &on);
        if (rank != 0) continue;
        CHECK(has_table("statistics: update \"needed\"", "140 ") && has_table("statistics: plan \"remade\"", "3 "));
        const char *list = strstr(printed, "changed no ghost on any rank\n");
        CHECK(needless ? list && strcmp(strchr(list, '\n'), "\n  update \"again\": 70 of 70 calls\n"
                                                            "  update \"sometimes\": 63 of 70 calls\n") == 0
                       : !list);
    }
    buffer_destroy(&u.memory);
}
