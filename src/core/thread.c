#include "core/thread.h"

#include "core/signals.h"

#include <string.h>

/* NULL in a program without OpenMP. GNU's runtime binds the first thread before main(), so only it knows the rest. */
__attribute__((weak, visibility("default"))) int omp_get_num_places(void);
__attribute__((weak, visibility("default"))) int omp_get_place_num_procs(int place);
__attribute__((weak, visibility("default"))) void omp_get_place_proc_ids(int place, int ids[]);

static cpu_set_t own_processors(void) {
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    (void)sched_getaffinity(0, sizeof cpus, &cpus);
    return cpus;
}

cpu_set_t halo_rank_processors(void) {
    cpu_set_t cpus = own_processors();
    for (int place = omp_get_num_places ? omp_get_num_places() : 0; place-- > 0;) {
        int ids[CPU_SETSIZE];
        const int count = omp_get_place_num_procs(place);
        if (count > CPU_SETSIZE) continue;
        omp_get_place_proc_ids(place, ids);
        for (int i = 0; i < count; i++) CPU_SET(ids[i], &cpus);
    }
    return cpus;
}

halo_status halo_thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument) {
    const cpu_set_t own = own_processors();
    cpu_set_t others = halo_rank_processors();
    CPU_XOR(&others, &others, &own);
    const sigset_t mask = halo_signals_block();
    const int error = pthread_create(thread, NULL, run, argument);
    halo_signals_restore(&mask);
    if (error != 0) return HALO_FAIL(HALO_ERR_MEMORY, "the thread %s could not start: %s", name, strerror(error));
    (void)pthread_setname_np(*thread, name);
    if (CPU_COUNT(&others) > 0) (void)pthread_setaffinity_np(*thread, sizeof others, &others);
    return HALO_OK;
}
