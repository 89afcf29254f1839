/* halo's own threads, and the processors that they may use. */
#ifndef HALO_CORE_THREAD_H
#define HALO_CORE_THREAD_H

#include "core/status.h"

#include <pthread.h>
#include <sched.h>

/* The rank's processors: this thread's, and those of OpenMP's places, to one of which OpenMP may have bound it. */
cpu_set_t halo_rank_processors(void);

/*
 * Starts a thread that takes none of the program's signals. It runs on those of the rank's processors that the caller
 * cannot use, if there are any. `name`, for debuggers, has at most 15 bytes.
 */
halo_status halo_thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument);

#endif
