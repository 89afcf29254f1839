/* The process's progress thread. It lives while any plan needs it, and sleeps while none of those is in flight. */
#ifndef HALO_RUNTIME_PROGRESS_THREAD_H
#define HALO_RUNTIME_PROGRESS_THREAD_H

#include "comm/node.h"

/* Starts the thread, on a spare core of the node if there is one, unless it runs. Undone by one dismissal. */
halo_status halo_progress_thread_hire(const halo_node *node);
void halo_progress_thread_dismiss(void);

/* An exchange needs the thread, until it is relieved of it. */
void halo_progress_thread_engage(void);
void halo_progress_thread_relieve(void);

/* Counts the waits that streams have queued for it to end. MPI_Finalize lets it end them first. */
void halo_progress_thread_owe(int change);

/* The processor that it is bound to, or -1 if it shares the rank's. */
int halo_progress_thread_processor(void);

#endif
