#include <halo/halo.hpp>

int main(int argc, char **argv) {
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const int left = (rank + ranks - 1) % ranks;
    int mine = rank, theirs = -1;
    {
        const halo::context ctx(MPI_COMM_WORLD);
        halo::plan plan(ctx);
        plan.add_send(mine, (rank + 1) % ranks);
        plan.add_recv(theirs, left);
        plan.commit();
        plan.exchange();
    }
    MPI_Finalize();
    return theirs != left;
}
