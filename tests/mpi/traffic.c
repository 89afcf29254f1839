/* Counts the messages of set-up, those inside collectives too, by Open MPI's monitoring of its point-to-point layer. */
#include "line.h"

#include <stdio.h>
#include <string.h>

enum { MOST_RANKS = 64 };

static MPI_T_pvar_session session;
static MPI_T_pvar_handle counter;
static size_t before[MOST_RANKS];
static int rank, size;

static void open_counter(void) {
    static MPI_Comm world;
    world = MPI_COMM_WORLD;
    int provided, index, count;
    CHECK(MPI_T_init_thread(MPI_THREAD_SINGLE, &provided) == MPI_SUCCESS);
    CHECK(MPI_T_pvar_get_index("pml_monitoring_messages_count", MPI_T_PVAR_CLASS_SIZE, &index) == MPI_SUCCESS);
    CHECK(MPI_T_pvar_session_create(&session) == MPI_SUCCESS);
    CHECK(MPI_T_pvar_handle_alloc(session, index, (void *)&world, &counter, &count) == MPI_SUCCESS);
    CHECK(count == size && size <= MOST_RANKS);
    CHECK(MPI_T_pvar_start(session, counter) == MPI_SUCCESS);
    CHECK(MPI_T_pvar_read(session, counter, before) == MPI_SUCCESS);
}

/* Since the last look, a rank may have sent `per_level` messages for each level of a binary tree of the ranks. */
static void require_tree(const char *step, int per_level) {
    size_t now[MOST_RANKS];
    CHECK(MPI_T_pvar_read(session, counter, now) == MPI_SUCCESS);
    int most[2] = {0, 0}, levels = 0;
    for (int peer = 0; peer < size; peer++) {
        most[0] += (int)(now[peer] - before[peer]);
        most[1] += now[peer] != before[peer];
    }
    MPI_Allreduce(MPI_IN_PLACE, most, 2, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    while (1 << levels < size) levels++;
    if (rank == 0)
        (void)fprintf(stderr, "%s on %d ranks: at most %d messages, to %d ranks\n", step, size, most[0], most[1]);
    CHECK(most[0] > 0 && most[0] <= per_level * levels);
    CHECK(MPI_T_pvar_read(session, counter, before) == MPI_SUCCESS);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    open_counter();
    halo_context *ctx;
    OK(halo_context_create(MPI_COMM_WORLD, NULL, &ctx));
    require_tree("a context", 1000);
    halo_grid *line = make_line(ctx, MPI_COMM_WORLD);
    require_tree("a grid of blocks", 1000);
    exchange_on_line(ctx, line, NULL);
    require_tree("two commits", 1000);
    OK(halo_grid_destroy(line));
    OK(halo_context_destroy(ctx));
    MPI_T_pvar_handle_free(session, &counter);
    MPI_T_pvar_session_free(&session);
    MPI_T_finalize();
    return MPI_Finalize();
}
