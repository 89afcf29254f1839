#include "sim/gpu.h"
#include "spread.h"

#include <halo/mpi.h>
#include <stdlib.h>

int main(void) {
    place = getenv("TEST_MEMORY") ? ON_DEVICE : ON_HOST;
    if (place != ON_HOST) test_gpu_require();
    if (place != ON_HOST) stream = test_gpu_stream_create();
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &nranks);
    halo_context *ctx = make_context("");
    test_splits(ctx);
    test_numbers(ctx);
    test_stale(ctx);
    if (nranks > 1) test_mistakes(ctx);
    OK(halo_context_destroy(ctx));
    return MPI_Finalize();
}
