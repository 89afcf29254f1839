/*
 * The program's communicator makes every promise that MPI knows, and halo's own messages must travel under none. MPI's
 * profiling interface makes a plain duplicate inherit them, as MPI 3.1 says and only some libraries do.
 */
#include "line.h"

#include <string.h>

static const char *const hints[] = {"mpi_assert_allow_overtaking", "mpi_assert_exact_length",
                                    "mpi_assert_no_any_source", "mpi_assert_no_any_tag"};
enum { HINTS = sizeof hints / sizeof hints[0] };
static int receives;

static int count_promises(MPI_Comm comm) {
    MPI_Info info;
    MPI_Comm_get_info(comm, &info);
    int count = 0;
    for (int i = 0; i < HINTS; i++) {
        char value[8] = "";
        int found;
#if MPI_VERSION >= 4
        MPI_Info_get_string(info, hints[i], &(int){sizeof value}, value, &found);
#else
        MPI_Info_get(info, hints[i], sizeof value - 1, value, &found);
#endif
        count += strcmp(value, "true") == 0;
    }
    MPI_Info_free(&info);
    return count;
}

int MPI_Comm_dup(MPI_Comm comm, MPI_Comm *newcomm) {
    MPI_Info info;
    MPI_Comm_get_info(comm, &info);
    const int code = PMPI_Comm_dup_with_info(comm, info, newcomm);
    MPI_Info_free(&info);
    return code;
}

int MPI_Irecv(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm, MPI_Request *request) {
    CHECK(count_promises(comm) == 0);
    receives++;
    return PMPI_Irecv(buf, count, datatype, source, tag, comm, request);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Info info;
    MPI_Info_create(&info);
    for (int i = 0; i < HINTS; i++) MPI_Info_set(info, hints[i], "true");
    MPI_Comm comm;
    MPI_Comm_dup_with_info(MPI_COMM_WORLD, info, &comm);
    MPI_Info_free(&info);
    const int promises = count_promises(comm);
    CHECK(promises > 0);

    halo_context *ctx;
    OK(halo_context_create(comm, "transport=mpi,check=on", &ctx));
    halo_grid *line = make_line(ctx, comm);
    exchange_on_line(ctx, line, NULL);
    OK(halo_grid_destroy(line));
    OK(halo_context_destroy(ctx));
    CHECK(receives > 0 && count_promises(comm) == promises);
    MPI_Comm_free(&comm);
    return MPI_Finalize();
}
