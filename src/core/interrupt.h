/* Lets a binding that is linked with halo's objects end a wait, as Python must at Ctrl-C. */
#ifndef HALO_CORE_INTERRUPT_H
#define HALO_CORE_INTERRUPT_H

#include "core/status.h"

#include <stdbool.h>

/*
 * From now on, a thread that waits for other ranks calls `is_interrupted` now and then, with no lock held. Once that
 * has said yes, it must go on doing so until the public call has returned.
 *
 * A wait for an exchange then ends as at its timeout. A collective step cannot be taken back, so it fails as if MPI
 * had: on every rank, with HALO_ERR_TRANSPORT, and the context can only be destroyed. One-off messages wait on.
 */
void halo_interrupt_set(bool (*is_interrupted)(void));

/* HALO_OK, or a failure with the status `as` if this thread's wait is to end. */
halo_status halo_interrupt_check(halo_status as);

#endif
