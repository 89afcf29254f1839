/* halo's own threads. */
#ifndef HALO_CORE_THREAD_H
#define HALO_CORE_THREAD_H

#include "core/status.h"

#include <pthread.h>

/* Starts a thread that takes none of the program's signals. `name`, for debuggers, has at most 15 bytes. */
halo_status halo_thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument);

#endif
