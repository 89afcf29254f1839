/* Runs the tests that its arguments name. */
#include "fixture.h"

#include "sim/gpu.h"

#include <halo/mpi.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(void);
    } tests[] = {{"random", test_random},
                 {"patterns", test_patterns},
                 {"cube", test_cube},
                 {"disagreements", test_disagreements},
                 {"recovery", test_recovery},
                 {"memory", test_memory},
                 {"statistics", test_statistics}};
    const char *memory = getenv("TEST_MEMORY");
    place = !memory || strcmp(memory, "host") == 0 ? ON_HOST : strcmp(memory, "device") == 0 ? ON_DEVICE : MIXED;
    if (place != ON_HOST) test_gpu_require();
    if (place != ON_HOST) stream = test_gpu_stream_create();
    int level, ran = 0;
    MPI_Init_thread(NULL, NULL, getenv("HALO_PROGRESS") ? MPI_THREAD_MULTIPLE : MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &nranks);
    for (int i = 1; i < argc; i++)
        for (size_t k = 0; k < sizeof tests / sizeof tests[0]; k++)
            if (strcmp(argv[i], tests[k].name) == 0) tests[k].run(), ran++;
    CHECK(ran > 0 && ran == argc - 1);
    return MPI_Finalize();
}
