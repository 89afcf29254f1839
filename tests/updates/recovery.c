/* A failed update takes only its own combination with it, whatever it has left on the way. It needs three ranks. */
#include "fixture.h"

#include <halo/mpi.h>
#include <unistd.h>

/* A small message, one that MPI sends only when it is expected, and one of two chunks on a node. */
enum { SMALL = 2, MEDIUM = 3000, LARGE = 20000 };

/* An update with no patterns. If it succeeds, its ghosts are right. */
static halo_status make(const line *on, int levels, int width, int round) {
    const column u = column_create(levels, round);
    const halo_view view = halo_view_slice(u.view, 0, WIDTH - width, CELLS + 2 * width, 1);
    const halo_status status = halo_grid_update(on->grid, 1, &view, &width, NULL, HALO_STENCIL_BOX, stream);
    CHECK(status != HALO_OK || column_has(&u, round, width, width));
    buffer_destroy(&u.memory);
    return status;
}

/* The ranks meet first, since they may be a timeout apart. */
static void go_on(const line *on, int levels) {
    MPI_Barrier(MPI_COMM_WORLD);
    for (int round = 10; round < 13; round++) OK(make(on, levels, 1, round));
    OK(make(on, 1, 1, 13));
    OK(make(on, 4 * levels, 1, 14));
    OK(make(on, levels, 1, 15));
    line_destroy(on);
}

/* Rank 1 comes when the others have given up. Each refusal leaves one more of its messages unread. */
static void come_late(int levels, int refusals) {
    const line on = line_create("timeout=0.5");
    OK(make(&on, levels, 2, 0));
    OK(make(&on, levels, 1, 1));
    if (rank != 1) CHECK(make(&on, levels, 2, 2) != HALO_OK && (said("timed out") || said("has failed on rank")));
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 1) (void)make(&on, levels, 2, 2);
    for (int i = 0; i < refusals; i++) {
        const halo_status status = make(&on, levels, 2, 3);
        CHECK(rank == 1 ? status == HALO_ERR_TRANSPORT || status == HALO_ERR_STATE
                        : status == HALO_ERR_STATE && said("failed before"));
    }
    go_on(&on, levels);
}

static void swap(int levels) {
    const line on = line_create("");
    OK(make(&on, levels, 2, 0));
    OK(make(&on, levels + 1, 2, 1));
    OK(make(&on, levels, 1, 2));
    CHECK(make(&on, levels + (rank == 1), 2, 3) != HALO_OK);
    go_on(&on, levels);
}

/* Rank 1 waits for the others to commit, and they for its message, until they give up and make its update too. */
static void new_to_one(void) {
    const line on = line_create("timeout=0.5");
    OK(make(&on, SMALL, 2, 0));
    if (rank != 1) CHECK(make(&on, SMALL, 2, 1) != HALO_OK && (said("timed out") || said("has failed on rank")));
    OK(make(&on, SMALL, 1, 2));
    go_on(&on, SMALL);
}

/* A refused update is in flight until its end, so that the next one runs on the same channels on every rank. */
static void begin_refused(void) {
    const line on = line_create("");
    const column u = column_create(SMALL, 0);
    for (int depth = 1; depth <= 2; depth++)
        OK(halo_grid_update_like(on.grid, 1, &u.view, on.like, depth, NULL, stream));
    CHECK(halo_grid_update_like(on.grid, 1, &u.view, on.like, 1 + (rank == 1), NULL, stream) != HALO_OK);
    halo_update *update = NULL;
    OK(halo_grid_update_begin(on.grid, 1, &u.view, on.like, 1, HALO_OP_NONE, NULL, stream, &update));
    OK(make(&on, SMALL, 1, 1));
    CHECK(halo_update_end(update, stream) != HALO_OK);
    buffer_destroy(&u.memory);
    go_on(&on, SMALL);
}

/* Ranks dawdle at random, so that updates time out at any stage. Whichever succeed have the right ghosts. */
static void dawdle(const char *options) {
    enum { COMBINATIONS = 24, ROUNDS = 150 };
    const line on = line_create(options);
    uint64_t seed = 1;
    for (int round = 0; round < ROUNDS; round++) {
        const int which = round < COMBINATIONS ? COMBINATIONS - 1 - round : draw(&seed, COMBINATIONS);
        const int pattern = which % 3 ? BELOW : BOTH;
        const column u = column_create(1 + which * which * 4, round);
        if (draw(&seed, 16 * nranks) == rank && round >= COMBINATIONS) usleep(40000);
        const halo_status status = halo_grid_update_like(on.grid, 1, &u.view, &on.like[pattern], 2, NULL, stream);
        CHECK(status == HALO_OK ? column_has(&u, round, 2, pattern == BOTH ? 2 : 0) : status != HALO_ERR_MISMATCH);
        buffer_destroy(&u.memory);
    }
    line_destroy(&on);
}

void test_recovery(void) {
    CHECK(nranks == 3);
    come_late(SMALL, 3);
    if (place == ON_HOST) come_late(LARGE, 0);
    swap(SMALL);
    swap(MEDIUM);
    new_to_one();
    begin_refused();
    dawdle("timeout=0.01");
    if (place == ON_HOST) dawdle("timeout=0.01,chunk=8192");
}
