/**
 * @file
 * Contexts, and memory that the ranks of a node can share.
 *
 * Handles may be destroyed in any order, as NULL, or after `MPI_Finalize`.
 */
#ifndef HALO_CONTEXT_H
#define HALO_CONTEXT_H

#include <halo/mpi.h>
#include <halo/types.h>

/**
 * Creates a context over the ranks of an intracommunicator, which halo duplicates. *Collective.*
 *
 * `options` is `"key=value,key=value"` or NULL. `HALO_KEY` in the environment overrides `key`. Options change
 * speed and diagnostics, never results.
 */
HALO_API halo_status halo_context_create(MPI_Comm comm, const char *options, halo_context **ctx);

/**
 * Destroys a context. *Collective.* Its grids, plans and memory stay valid until each is destroyed or freed, and
 * committed plans can still run. This is when it writes its statistics and its trace; for a context that outlives MPI,
 * `MPI_Finalize` does so.
 */
HALO_API halo_status halo_context_destroy(halo_context *ctx);

/**
 * This rank's node, cores and GPU, and what its MPI can do, as text for people. It is valid until the next such
 * call or the context's end. The wording may change between releases.
 */
HALO_API halo_status halo_context_describe(halo_context *ctx, const char **text);

/**
 * Allocates memory that is aligned to 64 bytes or more, with unspecified contents. Zero bytes give NULL.
 *
 * Ranks on the same node can map host memory from here, so a face with long rows is copied once instead of twice,
 * and large arrays get huge pages. Where sharing is not possible, the memory is ordinary. Shared pages are placed at
 * once, near the calling thread, not by first touch. AUTO is HOST. DEVICE allocates on the calling thread's current
 * GPU.
 */
HALO_API halo_status halo_memory_alloc(halo_context *ctx, size_t bytes, halo_memory memory, void **data);

/** Frees memory from halo_memory_alloc() on the same context, or NULL. No started plan may be using it. */
HALO_API halo_status halo_memory_free(halo_context *ctx, void *data);

#endif
