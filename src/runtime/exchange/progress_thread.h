/* The process's progress thread. It lives while any plan needs it, and sleeps while none of those is in flight. */
#ifndef HALO_RUNTIME_EXCHANGE_PROGRESS_THREAD_H
#define HALO_RUNTIME_EXCHANGE_PROGRESS_THREAD_H

#include "comm/node.h"

/*
 * Starts the thread, on a spare core of the node if there is one, unless it runs. Undone by one release. A `host_free`
 * user has streams wait for the thread, which must then never call the GPU runtime: that could wait for those streams.
 */
halo_status halo_progress_thread_retain(const halo_node *node, bool host_free);
void halo_progress_thread_release(bool host_free);
bool halo_progress_thread_may_call_gpu(void);

/* Counts the exchanges that need the thread now. */
void halo_progress_thread_count_work(int change);

/* Counts the waits that streams have queued for it to end. MPI_Finalize lets it end them first. */
void halo_progress_thread_count_waits(int change);

/* The processor that it is bound to, or -1 if it shares the rank's. */
int halo_progress_thread_processor(void);

#endif
