/**
 * @file
 * halo fills the ghost cells of distributed arrays. This header includes the whole C interface.
 *
 * Every call that returns a ::halo_status writes its outputs only on success. On failure it leaves an error message
 * for halo_last_error() and writes it to stderr, unless the option `log=off` is set. halo never aborts.
 *
 * Only the calls marked *collective* involve every rank of a context. They fail on every rank or on none, with
 * the same status and the same error message. halo's calls count as MPI calls for MPI's thread levels.
 */
#ifndef HALO_HALO_H
#define HALO_HALO_H

#include <halo/audit.h>
#include <halo/context.h>
#include <halo/field.h>
#include <halo/grid.h>
#include <halo/library.h>
#include <halo/list.h>
#include <halo/message.h>
#include <halo/move.h>
#include <halo/patches.h>
#include <halo/pattern.h>
#include <halo/plan.h>
#include <halo/sweep.h>
#include <halo/types.h>
#include <halo/version.h>
#include <halo/view.h>

#endif
