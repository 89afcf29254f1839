/* The growth mode: one input races against ten times as much of it. */
#include "mode.h"
#include "growth/inputs.h"

#include <math.h>
#include <stdlib.h>

enum { FACTOR = 10, MOST_ITEMS = 10000000 };

static const suite_case suite[] = {
    {"messages", "--input messages --count 300"}, {"faces", "--input faces --count 1000"},
    {"strides", "--input strides --count 300"},   {"rebinds", "--input rebinds --count 500"},
    {"plans", "--input plans --count 300"},       {"allocations", "--input allocations --count 1000"},
    {"fields", "--input fields --count 500"},     {"blocks", "--input blocks --count 500"},
    {"lists", "--input lists --count 1000"},      {"indices", "--input indices --count 20000"},
    {"numbers", "--input numbers --count 20000"}, {0}};

typedef struct {
    const growth_input *input;
    halo_context *context;
    int count;
} growth_problem;

typedef struct {
    const growth_input *input;
    trial trial;
} sized_input;

static void prepare(void *data) {
    sized_input *s = data;
    trial *t = &s->trial;
    for (int64_t i = 0; i < t->length; i++) t->array[i] = t->wanted[i] = trial_value(t, job.rank, i);
    if (s->input->prepare) s->input->prepare(t);
}

static void run(void *state) {
    sized_input *s = state;
    s->input->run(&s->trial);
}

static int64_t conclude(void *data) {
    trial *t = &((sized_input *)data)->trial;
    cli_check(halo_plan_destroy(t->plan));
    t->plan = NULL;
    int64_t wrong = 0;
    for (int64_t i = 0; i < t->length; i++) wrong += t->array[i] != t->wanted[i];
    return wrong;
}

static void destroy(void *state) {
    sized_input *s = state;
    free(s->trial.array);
    free(s->trial.wanted);
    free((void *)s->trial.held);
    free(s);
}

static const char *create(void *problem, int factor, const char *options, runner *made) {
    const growth_problem *p = problem;
    const int count = factor * p->count;
    const int64_t length = (int64_t)count * p->input->elements;
    sized_input *s = job_alloc(1, sizeof *s);
    *s = (sized_input){p->input,
                       {.context = p->context,
                        .options = options,
                        .count = count,
                        .length = length,
                        .array = job_alloc(length, sizeof(double)),
                        .wanted = job_alloc(length, sizeof(double)),
                        .held = (void **)job_alloc(2 * (int64_t)count, sizeof(void *))}};
    *made = (runner){{s, prepare, conclude, prepare, conclude, NULL, NULL}, s, NULL, run, destroy, NAN};
    return NULL;
}

static const contestant contestants[] = {
    {"n", "halo, with --count items", ROLE_BASELINE, create, 1, "", NEEDS_NOTHING},
    {"10n", "halo, with ten times as many", ROLE_HALO, create, FACTOR, "", NEEDS_NOTHING},
    {0}};

static void *open_problem(const shape_flags *flags, const race_rules *rules, halo_context *context, case_facts *facts) {
    const growth_input *input = &growth_inputs[flags->input];
    const double count = fmax(1, round(flags->count * flags->scale));
    if (count > MOST_ITEMS) cli_refuse("the input has %.0f items; the limit is %d", count, MOST_ITEMS);
    job_require_memory(rules->count * FACTOR * count * input->elements * 2 * sizeof(double));
    growth_problem *p = job_alloc(1, sizeof *p);
    *p = (growth_problem){input, context, (int)count};
    facts->elements = p->count;
    text_add(facts->shape, "--input %s --count %d", input->name, p->count);
    return p;
}

const mode growth_mode = {"growth", " input count ", suite, contestants, TIMES_TASK, open_problem, free, NULL};
