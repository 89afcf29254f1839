#include <halo/halo.h>

int main(int argc, char **argv) {
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const int left = (rank + ranks - 1) % ranks;
    int32_t mine = rank, theirs = -1;
    const halo_view out = halo_view_dense(&mine, HALO_TYPE_I32, 0, nullptr, HALO_ORDER_C);
    const halo_view in = halo_view_dense(&theirs, HALO_TYPE_I32, 0, nullptr, HALO_ORDER_C);
    halo_context *ctx;
    halo_plan *plan;
    if (halo_context_create(MPI_COMM_WORLD, nullptr, &ctx) || halo_plan_create(ctx, &plan) ||
        halo_plan_add_send(plan, &out, (rank + 1) % ranks, 0, nullptr) ||
        halo_plan_add_recv(plan, &in, left, 0, nullptr) || halo_plan_commit(plan, nullptr) ||
        halo_plan_exchange(plan, nullptr))
        return 1;
    halo_plan_destroy(plan);
    halo_context_destroy(ctx);
    MPI_Finalize();
    return theirs != left;
}
