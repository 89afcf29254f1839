#include "lists/problem.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { UNFILLED = 0xff }; /* in each byte of a ghost: -1, or a NaN */

static uint32_t next_random(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 33);
}

/* The array is cut into one stretch for each run, which lies at a random place in it. */
static void choose_indices(const list_problem *p, const list_link *link, int run, bool shuffle, uint64_t *random) {
    int32_t *index = p->index + link->first;
    const int64_t runs = ((int64_t)link->count + run - 1) / run;
    for (int64_t i = 0; i < runs; i++) {
        const int64_t length = i < runs - 1 ? run : link->count - i * run;
        const int64_t slack = p->entries - link->count, low = slack * i / runs, high = slack * (i + 1) / runs;
        const int64_t first = i * run + low + next_random(random) % (high - low + 1);
        for (int64_t j = 0; j < length; j++) index[i * run + j] = (int32_t)(first + j);
    }
    for (int32_t i = link->count - 1; shuffle && i > 0; i--) {
        const int32_t j = (int32_t)(next_random(random) % (i + 1)), held = index[i];
        index[i] = index[j];
        index[j] = held;
    }
}

static void choose_ghosts(list_problem *p) {
    for (const list_link *link = p->links; link < p->links + p->link_count; link++) {
        choose_indices(p, link, p->run, p->shuffle, &p->random);
        for (int32_t i = link->first; i < link->first + link->count; i++)
            p->number[p->entries + i] = (int64_t)link->source * p->entries + p->index[i];
    }
}

static void link_ranks(list_problem *p) {
    const int next = (job.rank + 1) % job.size, previous = (job.rank + job.size - 1) % job.size;
    p->link_count = next == previous || p->ghosts == 1 ? 1 : 2;
    const int32_t half = p->ghosts / p->link_count;
    p->links[0] = (list_link){next, previous, 0, half};
    p->links[1] = (list_link){previous, next, half, p->ghosts - half};
    for (int32_t i = 0; i < p->entries; i++) p->number[i] = (int64_t)job.rank * p->entries + i;
    choose_ghosts(p);
}

void *lists_open(const shape_flags *flags, const race_rules *rules, halo_context *context, case_facts *facts) {
    (void)rules;
    const element_type *type = &element_types[flags->type];
    const double entries = fmax(1, round((double)flags->entries * flags->scale));
    const double ghosts = fmax(1, round(flags->ghosts ? (double)flags->ghosts * flags->scale : entries / 20));
    if (ghosts > entries) cli_refuse("%.0f ghosts cannot be chosen from %.0f entries", ghosts, entries);
    if (entries + ghosts > INT32_MAX) cli_refuse("%.0f entries and ghosts overflow 32-bit indices", entries + ghosts);
    job_require_memory((entries + ghosts) * (flags->components * type->bytes + (int)sizeof(int64_t)));

    list_problem *p = job_alloc(1, sizeof *p);
    *p = (list_problem){.context = context,
                        .type = type,
                        .entries = (int32_t)entries,
                        .ghosts = (int32_t)ghosts,
                        .components = flags->components,
                        .run = flags->run,
                        .steps = flags->steps,
                        .shuffle = flags->shuffle,
                        .random = 1,
                        .entry_bytes = flags->components * type->bytes};
    p->index = job_alloc(p->ghosts, sizeof *p->index);
    p->number = job_alloc(p->entries + p->ghosts, sizeof *p->number);
    p->array = job_resize(NULL, p->entries + p->ghosts, p->entry_bytes);
    link_ranks(p);
    facts->elements = (int64_t)p->ghosts * p->components;
    facts->bytes = p->ghosts * p->entry_bytes;
    text_add(facts->shape, "--entries %d --ghosts %d --run %d --components %d --type %s%s", (int)p->entries,
             (int)p->ghosts, flags->run, p->components, type->name, flags->shuffle ? " --shuffle" : "");
    return p;
}

void lists_close(void *problem) {
    list_problem *p = problem;
    free(p->index);
    free(p->number);
    free(p->array);
    free(p);
}

/* What an entry holds once it is filled. */
static void values_of(const list_problem *p, int32_t entry, int32_t values[]) {
    for (int i = 0; i < p->components; i++) values[i] = elements_value(p->number[entry] * p->components + i);
}

static void fill(void *data) {
    const list_problem *p = data;
    int32_t *values = job_alloc(p->components, sizeof *values);
    for (int32_t entry = 0; entry < p->entries; entry++) {
        values_of(p, entry, values);
        p->type->store(lists_entry(p, entry), values, p->components);
    }
    memset(lists_entry(p, p->entries), UNFILLED, p->ghosts * p->entry_bytes);
    free(values);
}

static int64_t count_wrong(void *data) {
    const list_problem *p = data;
    int32_t *values = job_alloc(p->components, sizeof *values);
    void *scratch = job_alloc(p->entry_bytes, 1);
    int64_t wrong = 0;
    for (int32_t entry = 0; entry < p->entries + p->ghosts; entry++) {
        values_of(p, entry, values);
        wrong += elements_count_wrong(p->type, lists_entry(p, entry), values, p->components, scratch);
    }
    free(values);
    free(scratch);
    return wrong;
}

static void rewrite(void *data) {
    list_problem *p = data;
    const strip entry = {0, p->entry_bytes, {1, 1}, {0, 0}};
    p->stamp = elements_next_stamp(p->stamp);
    for (int32_t i = 0; i < p->ghosts; i++) elements_stamp(lists_entry(p, p->index[i]), &entry, p->stamp);
}

static int64_t count_stale(void *data) {
    const list_problem *p = data;
    const strip ghosts = {0, p->ghosts * p->entry_bytes, {1, 1}, {0, 0}};
    return elements_count_unstamped(lists_entry(p, p->entries), &ghosts, p->stamp);
}

workload lists_workload(list_problem *problem) {
    return (workload){problem, fill, count_wrong, rewrite, count_stale, NULL, NULL};
}

static void change_and_rewrite(void *data) {
    choose_ghosts(data);
    rewrite(data);
}

workload lists_changing_workload(list_problem *problem) {
    return (workload){problem, fill, count_wrong, change_and_rewrite, count_stale, NULL, NULL};
}
