/* A datatype that was made with MPI 4's large counts, in a message. */
#include "line.h"

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    halo_context *ctx;
    OK(halo_context_create(MPI_COMM_WORLD, NULL, &ctx));
    MPI_Datatype ends;
    MPI_Type_vector_c(2, 1, 2, MPI_INT32_T, &ends);
    MPI_Type_commit(&ends);
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int32_t values[3] = {rank + 1, rank + 2, rank + 3};
    const halo_view view = halo_view_dense(values, HALO_TYPE_I32, 1, &(int64_t){3}, HALO_ORDER_C);
    OK(halo_message_bcast(ctx, &view, 1, ends, 0, MPI_COMM_WORLD, NULL));
    CHECK(values[0] == 1 && values[1] == rank + 2 && values[2] == 3);
    MPI_Type_free(&ends);
    OK(halo_context_destroy(ctx));
    return MPI_Finalize();
}
