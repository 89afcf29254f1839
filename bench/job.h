/* The MPI job that the benchmark runs in. */
#ifndef BENCH_JOB_H
#define BENCH_JOB_H

#include "cli.h"

#include <stdatomic.h>

#define LENGTH(array) ((int)(sizeof(array) / sizeof *(array)))

enum { CACHE_LINE = 64 };

typedef struct {
    int rank, size;
    int node_rank, node_size;
    bool thread_multiple;
} job_facts;

/* Filled by job_start(). */
extern job_facts job;

void job_start(bool thread_multiple);

/* Refuses to go on if the ranks of some node, with `bytes` each, would not fit in its memory. Collective. */
void job_require_memory(double bytes);

/* Resizes `data`, which may be NULL, or aborts. */
void *job_resize(void *data, int64_t count, size_t size);
/* Zeroed and aligned to a cache line, or aborts. */
void *job_alloc(int64_t count, size_t size);

/* Collective. */
double job_max(double value);
int64_t job_sum(int64_t value);
/* Returns on all ranks of a node within a cache miss of one another, whatever MPI's transport. Collective. */
void job_line_up(void);

enum { JOB_SHARE_ALIGNMENT = 2 * CACHE_LINE }; /* processors fetch cache lines in pairs */

/* A window in which this rank has `bytes`, and that all can map; else MPI_WIN_NULL on every rank. Collective. */
MPI_Win job_share(int64_t bytes);
void *job_share_of(MPI_Win shared, int rank);
/* Takes MPI_WIN_NULL too. Collective. */
void job_unshare(MPI_Win *shared);
/* Until another rank has raised `counter` to `value`. A long wait gives the core away, since that rank may need it. */
void job_await(const atomic_llong *counter, long long value);

#endif
