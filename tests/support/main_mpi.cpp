// Every rank runs the same tests. With TEST_THREAD_MULTIPLE set, MPI is initialised for threads.
#include "support/catch.hpp"

#include <cstdlib>
#include <iostream>
#include <mpi.h>

int main(int argc, char **argv) {
    if (std::getenv("TEST_THREAD_MULTIPLE") != nullptr) {
        int provided = 0;
        MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    } else {
        MPI_Init(&argc, &argv);
    }
    const int failures = run_catch(argc, argv);
    std::cout.flush();
    int ended_by_test = 0;
    MPI_Finalized(&ended_by_test);
    if (ended_by_test != 0) return failures != 0 ? 1 : 0;
    if (failures != 0) MPI_Abort(MPI_COMM_WORLD, 1);
    MPI_Finalize();
    return 0;
}
