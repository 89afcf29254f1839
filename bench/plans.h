/* halo as a contestant. */
#ifndef BENCH_PLANS_H
#define BENCH_PLANS_H

#include "race.h"

/* Commits `plan`, which the runner then owns. Returns as a creator does. */
const char *plans_commit(halo_plan *plan, const char *options, void *stream, runner *made);
/* Makes such a runner exchange in one call. */
void plans_make_blocking(runner *made);

/* An array as a user would get it: from halo_memory_alloc() on `allocator`, or from malloc if that is NULL. */
void *plans_alloc(halo_context *allocator, int64_t bytes);
void plans_free(halo_context *allocator, void *data);

#endif
