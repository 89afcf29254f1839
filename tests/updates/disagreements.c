/* Ranks that disagree, run ahead or fail, on buffers that all updates share. It needs three ranks. */
#include "fixture.h"

#include <halo/mpi.h>
#include <unistd.h>

typedef struct {
    int pattern, levels, depth;
    const char *name;
    halo_op op;
} call;

static const call usual = {BOTH, 2, 2, "usual", HALO_OP_NONE}, fresh = {BOTH, 9, 1, NULL, HALO_OP_NONE};

/* Whatever it returns, the ghosts are right or untouched. */
static halo_status make_as(bool split, const line *on, call what, int round) {
    const column u = column_create(what.levels, round);
    halo_update *update = NULL;
    halo_field *const *like = &on->like[what.pattern];
    halo_status status =
        split ? halo_grid_update_begin(on->grid, 1, &u.view, like, what.depth, what.op, what.name, stream, &update)
              : halo_grid_update_like(on->grid, 1, &u.view, like, what.depth, what.name, stream);
    if (split && status == HALO_OK) status = halo_update_end(update, stream);
    const int below = what.depth, above = what.pattern == BELOW ? 0 : what.depth;
    if (what.op == HALO_OP_NONE)
        CHECK(column_has(&u, round, below, above) ||
              (status != HALO_OK &&
               (column_has(&u, round, 0, 0) || column_has(&u, round, below, 0) || column_has(&u, round, 0, above))));
    buffer_destroy(&u.memory);
    return status;
}

static halo_status make(const line *on, call what, int round) {
    return make_as(true, on, what, round);
}

static int count_ranks(bool holds) {
    int count = holds;
    MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    return count;
}

/* A rank that has not seen the difference itself may hear of it from one that has. */
static void require_told(halo_status status, const char *words) {
    const bool named = status == HALO_ERR_MISMATCH && said(words);
    CHECK(named || (status == HALO_ERR_TRANSPORT && said("has failed on rank")));
    CHECK(count_ranks(named) > 0);
}

/* Rank 1 makes another update: at first one that is new, and then one that is known. */
static void disagree(call odd, const char *words) {
    const line on = line_create("");
    FAILS(make(&on, rank == 1 ? odd : usual, 0), HALO_ERR_MISMATCH, words);
    OK(make(&on, usual, 1));
    OK(make(&on, odd, 2));
    /* Rank 0 gets nothing from rank 1 in a one-way update, and learns only when that has failed. */
    require_told(make(&on, rank == 1 ? odd : usual, 3), words);
    FAILS(make(&on, rank == 1 ? odd : usual, 4), HALO_ERR_STATE, "failed before");
    OK(make(&on, fresh, 5));
    line_destroy(&on);
}

/* Rank 1 leaves out an update in which it has nothing to send, so that its next one is the others' previous. */
static void skip_one(void) {
    const line on = line_create("");
    const call idle = {BOTH, 2, 0, NULL, HALO_OP_NONE};
    OK(make(&on, idle, 0));
    OK(make(&on, usual, 1));
    if (rank != 1) OK(make(&on, idle, 2));
    require_told(make(&on, usual, rank == 1 ? 2 : 3), "the update's number on this grid");
    OK(make(&on, fresh, 4));
    OK(make(&on, usual, 5));
    line_destroy(&on);
}

/* Rank 1 has ended an update that the others have not, so it runs the next on other channels. */
static void end_early(void) {
    const line on = line_create("timeout=0.2");
    const column u = column_create(2, 0), v = column_create(2, 1);
    halo_update *update = NULL;
    for (int round = 0; round < 2; round++) {
        MPI_Barrier(MPI_COMM_WORLD);
        OK(halo_grid_update_begin(on.grid, 1, &u.view, on.like, 2, HALO_OP_NONE, NULL, stream, &update));
        const bool early = round == 1 && rank == 1;
        if (early)
            while (halo_update_end(update, stream) != HALO_OK) CHECK(said("timed out"));
        column_fill(&v, 1);
        const halo_status status = halo_grid_update_like(on.grid, 1, &v.view, on.like, 2, NULL, stream);
        CHECK((status == HALO_OK) == (round == 0));
        if (early) CHECK(column_has(&v, 1, 0, 0));
        while (!early && halo_update_end(update, stream) == HALO_ERR_TIMEOUT) continue;
    }
    line_destroy(&on);
    buffer_destroy(&u.memory);
    buffer_destroy(&v.memory);
}

/*
 * Rank 1 leaves out an update, and only sends to rank 2, which must never take a later message for the one it lacks.
 * Rank 0 may hear of that before it has sent anything, and then rank 1 can only time out.
 */
static void skip_one_way(void) {
    const line on = line_create("timeout=3");
    const call one_way = {BELOW, 2, 2, NULL, HALO_OP_NONE};
    const call idle = {BOTH, 2, 0, NULL, HALO_OP_NONE}, other = {BELOW, 3, 2, NULL, HALO_OP_NONE};
    OK(make(&on, idle, 0));
    OK(make(&on, one_way, 0));
    OK(make(&on, other, 0));
    if (rank != 1) OK(make(&on, idle, 0));
    for (int round = 1; round < 5; round++) {
        const halo_status status = make_as(false, &on, round == 1 ? one_way : other, round);
        CHECK(rank != 2 || status != HALO_OK);
    }
    line_destroy(&on);
}

/* The ranks have made the same patterns, but rank 1 has set one of them otherwise. */
static void set_otherwise(int setting) {
    const line on = line_create("");
    halo_field *like = on.like[BOTH];
    if (rank == 1 && setting == 0) OK(halo_field_set_antiperiodic(like, 0));
    if (rank == 1 && setting == 1) OK(halo_field_set_component(like, 0));
    if (rank == 1 && setting == 2) OK(halo_field_set_shared(like, HALO_SHARED_OWNER));
    FAILS(make(&on, usual, 0), HALO_ERR_MISMATCH, "rank 1");
    line_destroy(&on);
}

/* In one-way updates of changing sizes, with a slow receiver, no sender may overwrite what is unread. */
static void run_ahead(void) {
    const line on = line_create("");
    for (int round = 0; round < 60; round++) {
        if (rank == round / 20 && round % 4 == 0) usleep(3000);
        OK(make(&on, (call){round % 7 ? BELOW : BOTH, 1 + round % 3 * 300, 1, NULL, HALO_OP_NONE}, round));
    }
    line_destroy(&on);
}

/* A bad array in a known combination fails the update where it is missed, and the ranks stay in step. */
static void bad_array(void) {
    const line on = line_create("");
    const column u = column_create(2, 0);
    for (int round = 0; round < 3; round++) {
        halo_view view = u.view;
        if (round == 1 && rank == 1) view.extent[0]--;
        halo_update *update = NULL;
        column_fill(&u, round);
        OK(halo_grid_update_begin(on.grid, 1, &view, &on.like[BELOW], 2, HALO_OP_NONE, NULL, stream, &update));
        OK(make(&on, usual, round));
        if (round == 1 && rank > 0)
            FAILS(halo_update_end(update, stream), HALO_ERR_ARGUMENT, rank == 1 ? "extent 7" : "failed on rank 1");
        else
            CHECK(halo_update_end(update, stream) == HALO_OK && column_has(&u, round, 2, 0));
    }
    line_destroy(&on);
    buffer_destroy(&u.memory);
}

void test_disagreements(void) {
    CHECK(nranks == 3);
    disagree((call){TWIN, 2, 2, "usual", HALO_OP_NONE}, "the pattern of array 0 is pattern");
    disagree((call){BELOW, 2, 2, "usual", HALO_OP_NONE}, "pattern 2 on rank 1");
    disagree((call){BOTH, 500, 2, "usual", HALO_OP_NONE}, "500 on rank 1");
    disagree((call){BOTH, 2, 1, "usual", HALO_OP_NONE}, "the depth is");
    disagree((call){BOTH, 2, 2, "other", HALO_OP_NONE}, "\"other\" on rank 1");
    disagree((call){BOTH, 2, 2, "usual", HALO_OP_SUM}, "SUM in reverse on rank 1");
    skip_one();
    end_early();
    skip_one_way();
    for (int setting = 0; setting < 3; setting++) set_otherwise(setting);
    run_ahead();
    bad_array();
}
