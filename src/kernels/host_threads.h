/* The process's team of threads for large host copies. They call nothing but the work that they are given. */
#ifndef HALO_KERNELS_HOST_THREADS_H
#define HALO_KERNELS_HOST_THREADS_H

#include "core/status.h"

/* Makes sure that `count` threads, the caller's included, can share a program; undone by one release. */
halo_status halo_host_threads_reserve(int count);
void halo_host_threads_release(void);

typedef void halo_share_fn(void *argument, int share, int shares);

/* Runs every share of the work, and returns when all have ended. The caller does those that no thread takes. */
void halo_host_threads_run(halo_share_fn *work, void *argument, int shares);

#endif
