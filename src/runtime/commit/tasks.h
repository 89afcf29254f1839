/*
 * Groups copies into tasks. On the host each message has its own, so that it leaves as soon as it is packed, except
 * where messages are better swept together. On the device there is one for packing and one for unpacking.
 */
#ifndef HALO_RUNTIME_COMMIT_TASKS_H
#define HALO_RUNTIME_COMMIT_TASKS_H

#include "runtime/commit/single_copy.h"

/* The program has its routes, its buffers and its stream. */
halo_status halo_program_make_tasks(halo_program *program, const halo_single_copies *single);

#endif
