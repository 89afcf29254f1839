#include "plans.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    halo_plan *plan;
    void *stream;
} committed;

static void start(void *state) {
    const committed *c = state;
    cli_check(halo_plan_start(c->plan, c->stream));
}

static void finish(void *state) {
    const committed *c = state;
    cli_check(halo_plan_finish(c->plan, c->stream));
}

static void destroy(void *state) {
    committed *c = state;
    cli_check(halo_plan_destroy(c->plan));
    free(c);
}

const char *plans_commit(halo_plan *plan, const char *options, void *stream, runner *made) {
    const halo_status status = halo_plan_commit(plan, options);
    if (status == HALO_ERR_UNSUPPORTED) {
        cli_check(halo_plan_destroy(plan));
        return halo_last_error();
    }
    if (status != HALO_OK) cli_fail("halo could not commit: %s", halo_last_error());
    committed *c = job_alloc(1, sizeof *c);
    *c = (committed){plan, stream};
    *made = (runner){made->work, c, start, finish, destroy, 0};
    cli_check(halo_plan_stat(plan, HALO_STAT_BUFFER_BYTES, &made->buffer_bytes));
    return NULL;
}

static void exchange(void *state) {
    const committed *c = state;
    cli_check(halo_plan_exchange(c->plan, c->stream));
}

void plans_make_blocking(runner *made) {
    made->start = NULL;
    made->finish = exchange;
}

void *plans_alloc(halo_context *allocator, int64_t bytes) {
    if (!allocator) return job_resize(NULL, bytes, 1);
    void *data;
    cli_check(halo_memory_alloc(allocator, bytes, HALO_MEMORY_HOST, &data));
    return data;
}

void plans_free(halo_context *allocator, void *data) {
    if (allocator)
        cli_check(halo_memory_free(allocator, data));
    else
        free(data);
}
