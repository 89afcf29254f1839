#include "pingpong/problem.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { AXES = 3 };

void *pingpong_open(const shape_flags *flags, const race_rules *rules, halo_context *context, case_facts *facts) {
    const int ndim = flags->cells.count;
    if (job.size % 2 != 0) cli_refuse("--mode pingpong needs an even number of ranks, not %d", job.size);
    if (ndim < 1 || ndim > AXES) cli_refuse("--mode pingpong needs --cells with 1 to %d axes", AXES);
    int width[AXES] = {0};
    cli_by_axis("width", &flags->width, ndim, width);
    const element_type *type = &element_types[flags->type];
    int64_t cells[AXES] = {1, 1, 1};
    double bytes = type->bytes;
    for (int axis = 0; axis < ndim; axis++) {
        cells[axis] = (int64_t)fmax(1, round((double)flags->cells.items[axis] * flags->scale));
        bytes *= (double)(cells[axis] + 2 * width[axis]);
        text_add(facts->shape, "%s%lld", axis ? "x" : "--cells ", (long long)cells[axis]);
    }
    for (int axis = 0; axis < ndim; axis++) text_add(facts->shape, "%s%d", axis ? "," : " --width ", width[axis]);
    text_add(facts->shape, " --type %s", type->name);
    if (bytes > INT_MAX) cli_refuse("an array of %.0f bytes could overflow the baselines' counts", bytes);
    job_require_memory(4 * bytes);

    const int64_t row = (cells[0] + 2 * width[0]) * type->bytes, plane = (cells[1] + 2 * width[1]) * row;
    pingpong_problem *p = job_alloc(1, sizeof *p);
    *p = (pingpong_problem){.context = context,
                            .options = rules->options ? rules->options : "",
                            .type = type,
                            .partner = job.rank ^ 1,
                            .array_bytes = (int64_t)bytes,
                            .elements = cells[0] * cells[1] * cells[2],
                            .box = {width[0] * type->bytes + width[1] * row + width[2] * plane,
                                    cells[0] * type->bytes,
                                    {cells[2], cells[1]},
                                    {plane, row}},
                            .out = job_alloc((int64_t)bytes, 1),
                            .in = job_alloc((int64_t)bytes, 1)};
    facts->elements = p->elements;
    facts->bytes = p->elements * type->bytes;
    return p;
}

void pingpong_close(void *problem) {
    pingpong_problem *p = problem;
    free(p->out);
    free(p->in);
    free(p);
}

/* Never 0, which the padding holds. */
static char byte_of(int rank, int64_t offset) {
    return (char)(elements_value((uint64_t)(offset * job.size + rank)) % 127 + 1);
}

static void fill(void *data) {
    const pingpong_problem *p = data;
    memset(p->in, 0, p->array_bytes);
    for (int64_t i = 0; i < p->array_bytes; i++) p->out[i] = byte_of(job.rank, i);
}

static bool is_in_box(const strip *box, int64_t offset) {
    if ((offset -= box->offset) < 0) return false;
    const int64_t in_plane = offset % box->stride[0];
    return offset / box->stride[0] < box->count[0] && in_plane / box->stride[1] < box->count[1] &&
           in_plane % box->stride[1] < box->row_bytes;
}

static int64_t count_wrong(void *data) {
    const pingpong_problem *p = data;
    int64_t wrong = 0;
    for (int64_t at = 0; at < p->array_bytes; at += p->type->bytes) {
        const bool inside = is_in_box(&p->box, at);
        bool right = true;
        for (int64_t i = at; i < at + p->type->bytes; i++) right &= p->in[i] == (inside ? byte_of(p->partner, i) : 0);
        wrong += !right;
    }
    return wrong;
}

static void rewrite(void *data) {
    pingpong_problem *p = data;
    p->stamp = elements_next_stamp(p->stamp);
    elements_stamp(p->out, &p->box, p->stamp);
}

static int64_t count_stale(void *data) {
    const pingpong_problem *p = data;
    return elements_count_unstamped(p->in, &p->box, p->stamp);
}

workload pingpong_workload(pingpong_problem *problem) {
    return (workload){problem, fill, count_wrong, rewrite, count_stale, NULL, NULL};
}
