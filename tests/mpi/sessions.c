/* A program that never calls MPI_Init. Its argument is a path for traces. */
#include "line.h"

#include <stdio.h>
#include <string.h>

int MPI_Query_thread(int *provided) {
    *provided = MPI_THREAD_SINGLE;
    CHECK(!"MPI_Query_thread is called without MPI_Init");
    return MPI_ERR_OTHER;
}

static void send_messages(halo_context *ctx, MPI_Comm comm, int rank, int size) {
    const int tag = 40000; /* more than every MPI promises, so halo must ask */
    int32_t out[3] = {rank, -1, 1}, in[2] = {-1, -1};
    const halo_view ends =
        halo_view_slice(halo_view_dense(out, HALO_TYPE_I32, 1, &(int64_t){3}, HALO_ORDER_C), 0, 0, 2, 2);
    const halo_view both = halo_view_dense(in, HALO_TYPE_I32, 1, &(int64_t){2}, HALO_ORDER_C);
    const int next = (rank + 1) % size, previous = (rank + size - 1) % size;
    OK(halo_message_sendrecv(ctx, &ends, HALO_COUNT_ALL, MPI_DATATYPE_NULL, next, tag, &both, HALO_COUNT_ALL,
                             MPI_DATATYPE_NULL, previous, tag, comm, NULL, NULL));
    CHECK(in[0] == previous && in[1] == 1);
    OK(halo_message_allreduce(ctx, &ends, &both, HALO_COUNT_ALL, MPI_DATATYPE_NULL, MPI_SUM, comm, NULL));
    CHECK(in[0] == size * (size - 1) / 2 && in[1] == size);
}

static void use(MPI_Comm comm, const char *options) {
    int rank, size;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    halo_context *ctx;
    const char *text;
    OK(halo_context_create(comm, options, &ctx));
    OK(halo_context_describe(ctx, &text));
    halo_grid *line = make_line(ctx, comm);
    exchange_on_line(ctx, line, "transport=shm,progress=thread");
    exchange_on_line(ctx, line, "transport=mpi");
    send_messages(ctx, comm, rank, size);
    OK(halo_grid_destroy(line));
    OK(halo_context_destroy(ctx));
}

static void take_trace(const char *path) {
    char text[1 << 14] = "";
    FILE *file = fopen(path, "r");
    CHECK(file && fread(text, 1, sizeof text - 1, file) > 0 && fclose(file) == 0 && remove(path) == 0);
    CHECK(strstr(text, "commit") != NULL);
}

#ifdef WITH_FORTRAN
int context_from_fortran(int comm);

/* No conversion may be called before MPI runs, so the handle of MPI_COMM_WORLD is written out. */
#if defined(MPI_ABI_VERSION)
#define HANDLE_OF MPI_Comm_toint
#define WORLD_HANDLE 0x101
#elif defined(OPEN_MPI)
#define HANDLE_OF MPI_Comm_c2f
#define WORLD_HANDLE 0
#else
#define HANDLE_OF MPI_Comm_c2f
#define WORLD_HANDLE MPI_COMM_WORLD
#endif
#endif

int main(int argc, char **argv) {
    CHECK(argc == 2);
#ifdef WITH_FORTRAN
    CHECK(context_from_fortran(WORLD_HANDLE) == HALO_ERR_STATE);
#endif
    MPI_Session session;
    MPI_Group group;
    MPI_Comm all, alone;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "halo.test", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &all);
    MPI_Group_free(&group);
    int rank;
    MPI_Comm_rank(all, &rank);
    MPI_Comm_split(all, rank, 0, &alone);

    halo_context *never = NULL;
    CHECK(halo_context_create(MPI_COMM_WORLD, "log=off", &never) == HALO_ERR_STATE);
    char options[4096], path[4096];
    (void)snprintf(options, sizeof options, "trace=%s", argv[1]);
    use(all, options);
    CHECK(halo_context_create(MPI_COMM_WORLD, "log=off", &never) == HALO_ERR_STATE);
    if (rank == 0) take_trace(argv[1]);

    /* Each is rank 0 of its context, so only its rank in the job keeps the files apart. */
    use(alone, options);
    (void)snprintf(path, sizeof path, "%s.%d.%d", argv[1], rank, rank == 0);
    take_trace(path);

#ifdef WITH_FORTRAN
    OK(context_from_fortran(HANDLE_OF(all)));
#endif
    MPI_Comm_free(&alone);
    MPI_Comm_free(&all);
    return MPI_Session_finalize(&session);
}
