/* Copies as host code: loops chosen once, by the shape of each copy. */
#ifndef HALO_KERNELS_HOST_H
#define HALO_KERNELS_HOST_H

#include "core/copy.h"
#include "kernels/host_plain.h"
#include "kernels/host_threads.h"

typedef struct halo_host_program halo_host_program;

/*
 * Orders a list of copies so that each cache line is visited once, and picks their loops. Slots below `narrays`
 * are the program's arrays; the others are buffers. The result lives in `pool`, and refers to the index arrays.
 */
halo_status halo_host_program_create(halo_pool *pool, const halo_copy copies[], size_t count, int narrays,
                                     halo_host_program **program);

/*
 * The same program of moves into buffers, with stores that bypass the caches. `*streaming` is NULL if few bytes could
 * go that way. The buffers must be aligned to 8 bytes.
 */
halo_status halo_host_program_streaming(halo_pool *pool, const halo_host_program *program,
                                        halo_host_program **streaming);

/* For part of a job that outgrows the cache: lets its moves into arrays bypass the caches, where they have loops to. */
void halo_host_program_bypass(halo_host_program *program, int narrays);

/* Runs it, on up to `threads` threads of those that halo_host_threads_reserve() started. It allocates nothing. */
void halo_host_program_run(const halo_host_program *program, char *const base[], int threads);

/* Runs one simplified copy with the tuned loops. It allocates nothing. */
void halo_host_copy(const halo_copy *copy, char *const base[]);

#endif
