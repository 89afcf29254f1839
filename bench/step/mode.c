/* The step mode: whole time steps of a stencil, with each way to fit the exchange in. All use the same two arrays. */
#include "grid/problem.h"
#include "plans.h"
#include "step/stencil.h"

#include <math.h>
#include <stdlib.h>

static const suite_case suite[] = {{"small", "--cells 32x32x32 --cut 0"},
                                   {"small-9", "--cells 32x32x32 --cut 0 --width 2 --fields 9"},
                                   {"middle", "--cells 64x64x64 --cut 0"},
                                   {"middle-wide", "--cells 64x64x64 --cut 0 --width 2"},
                                   {"middle-5", "--cells 64x64x64 --cut 0 --fields 5"},
                                   {"middle-9", "--cells 64x64x64 --cut 0 --width 2 --fields 9"},
                                   {"large", "--cells 128x128x128 --cut 0"},
                                   {"large-3", "--cells 128x128x128 --cut 0 --width 2 --fields 3"},
                                   {0}};

typedef enum { NO_EXCHANGE, AFTER, SPLIT, WINDOW, SWEEP } way;

enum { VERIFIED_STEPS = 3 };

typedef struct {
    grid_problem *grid;
    grid_arrays *arrays[2];
} step_problem;

/* Index `now` of each pair is that of the arrays which the next step reads. */
typedef struct {
    const step_problem *problem;
    way way;
    int now;
    runner exchanges[2];
    halo_plan *plans[2];
    halo_field **fields[2];
    int nboxes;
    cell_box whole, parts[7]; /* the interior, and then the rim */
} stepper;

static void advance(const stepper *s, const cell_box *box) {
    const layout *block = &s->problem->grid->block;
    for (int64_t z = box->first[2]; z < box->first[2] + box->count[2]; z++)
        for (int f = 0; f < block->shape.fields; f++)
            stencil_advance(block, box, z, s->problem->arrays[s->now]->field[f], s->problem->arrays[!s->now]->field[f]);
}

static void sweep(const stepper *s) {
    const layout *block = &s->problem->grid->block;
    const int w = block->shape.width[2], old = s->now, next = !s->now;
    cli_check(halo_plan_begin(s->plans[next]));
    for (int64_t z = w; z < block->count[2] + w; z++)
        for (int f = 0; f < block->shape.fields; f++) {
            halo_status status = halo_field_await(s->fields[old][f], 0, z - w, 2 * w + 1);
            if (status != HALO_OK) cli_check(status);
            stencil_advance(block, &s->whole, z, s->problem->arrays[old]->field[f], s->problem->arrays[next]->field[f]);
            status = halo_field_ready(s->fields[next][f], 0, z, 1);
            if (status != HALO_OK) cli_check(status);
        }
    cli_check(halo_plan_finish(s->plans[old], NULL));
}

static void step(stepper *s) {
    const runner *exchange = &s->exchanges[s->now];
    if (s->way == AFTER) cli_check(halo_plan_exchange(s->plans[s->now], NULL));
    if (s->way == SPLIT || s->way == WINDOW) exchange->start(exchange->state);
    if (s->way == SPLIT) advance(s, &s->parts[0]);
    if (s->way == SPLIT || s->way == WINDOW) exchange->finish(exchange->state);
    if (s->way == SWEEP)
        sweep(s);
    else if (s->way == SPLIT)
        for (int i = 1; i < s->nboxes; i++) advance(s, &s->parts[i]);
    else
        advance(s, &s->whole);
    s->now = !s->now;
}

/* The first step is not timed: it finds the caches as the contestant before left them. */
double step_mode_time(void *state, int steps) {
    stepper *s = state;
    if (s->way == SWEEP) cli_check(halo_plan_start(s->plans[s->now], NULL));
    step(s);
    const double begin = MPI_Wtime();
    for (int i = 0; i < steps; i++) step(s);
    const double seconds = MPI_Wtime() - begin;
    if (s->way == SWEEP) cli_check(halo_plan_finish(s->plans[s->now], NULL));
    return seconds / steps;
}

static void fill(void *data) {
    stepper *s = data;
    for (int i = 0; i < 2; i++) stencil_fill(s->problem->arrays[i]);
    s->now = 0;
}

static void take_verified_steps(void *state) {
    (void)step_mode_time(state, VERIFIED_STEPS - 1);
}

static int64_t count_wrong(void *data) {
    const stepper *s = data;
    const int margin = s->way == NO_EXCHANGE ? VERIFIED_STEPS * s->problem->grid->block.shape.width[0] : 0;
    return stencil_count_wrong(s->problem->arrays[s->now], VERIFIED_STEPS, margin);
}

static void destroy(void *state) {
    stepper *s = state;
    for (int i = 0; i < 2; i++) {
        if (s->exchanges[i].destroy) s->exchanges[i].destroy(s->exchanges[i].state);
        free((void *)s->fields[i]);
    }
    free(s);
}

static void find_parts(stepper *s) {
    int64_t first[6][3], count[6][3];
    cli_check(halo_field_interior(s->fields[0][0], 0, s->parts[0].first, s->parts[0].count));
    cli_check(halo_field_rim(s->fields[0][0], 0, &s->nboxes, &first[0][0], &count[0][0]));
    for (int i = 0; i < s->nboxes; i++)
        s->parts[i + 1] = (cell_box){{first[i][0], first[i][1], first[i][2]}, {count[i][0], count[i][1], count[i][2]}};
    s->nboxes++;
}

static const char *create_exchange(stepper *s, int which, const char *options) {
    grid_problem on_these = *s->problem->grid;
    on_these.plain = s->problem->arrays[which];
    if (s->way == WINDOW) return window_create(&on_these, WINDOW_PACKED, NULL, &s->exchanges[which]);
    halo_plan *plan = s->plans[which] = grid_plan(&on_these, on_these.plain->field, HALO_MEMORY_HOST);
    s->fields[which] = (halo_field **)job_alloc(on_these.block.shape.fields, sizeof(halo_field *));
    for (int f = 0; f < on_these.block.shape.fields; f++) cli_check(halo_plan_field(plan, f, &s->fields[which][f]));
    if (s->way == SWEEP) cli_check(halo_plan_set_sweep(plan, 2));
    return plans_commit(plan, options, NULL, &s->exchanges[which]);
}

static const char *create(void *problem, int variant, const char *options, runner *made) {
    stepper *s = job_alloc(1, sizeof *s);
    *s = (stepper){problem, .way = (way)variant};
    const layout *block = &s->problem->grid->block;
    for (int axis = 0; axis < 3; axis++)
        s->whole.first[axis] = block->shape.width[axis], s->whole.count[axis] = block->count[axis];
    for (int which = 0; which < 2 && s->way != NO_EXCHANGE; which++) {
        const char *refusal = create_exchange(s, which, options);
        if (!refusal) continue;
        destroy(s);
        return refusal;
    }
    if (s->way == SPLIT) find_parts(s);
    *made = (runner){.work = {s, fill, .count_wrong = count_wrong},
                     .state = s,
                     .finish = take_verified_steps,
                     .destroy = destroy,
                     .buffer_bytes = s->exchanges[0].buffer_bytes};
    return NULL;
}

static const contestant contestants[] = {
    {"sweep", "halo packs and unpacks each layer inside the stencil's loop", ROLE_HALO, create, SWEEP, "",
     NEEDS_NOTHING},
    {"after", "halo exchanges between the steps", ROLE_BASELINE, create, AFTER, "", NEEDS_NOTHING},
    {"split", "halo exchanges behind the interior, and the rim follows", ROLE_BASELINE, create, SPLIT, "",
     NEEDS_NOTHING},
    {"window", "the hand-written shared window exchanges between the steps", ROLE_WINDOW, create, WINDOW, NULL,
     NEEDS_NOTHING},
    {"none", "the stencil alone", ROLE_LIMIT, create, NO_EXCHANGE, NULL, NEEDS_NOTHING},
    {0}};

static void *open_problem(const shape_flags *flags, const race_rules *rules, halo_context *context, case_facts *facts) {
    (void)rules;
    shape_flags star = *flags;
    star.stencil = 1;
    step_problem *p = job_alloc(1, sizeof *p);
    p->grid = grid_open(&star, context, 2, facts);
    const grid_shape *shape = &p->grid->block.shape;
    if (shape->ndim != 3) cli_refuse("a step has 3 axes, not %d", shape->ndim);
    for (int axis = 0; axis < 3; axis++)
        if (shape->width[axis] != shape->width[0] || shape->width[axis] > STENCIL_WIDEST)
            cli_refuse("a step has one --width for all axes, 1 or %d", STENCIL_WIDEST);
    if (flags->halo_memory) {
        arrays_destroy(p->grid->plain);
        p->grid->plain = arrays_create(&p->grid->block, context);
    }
    p->arrays[0] = p->grid->plain;
    p->arrays[1] = arrays_create(&p->grid->block, flags->halo_memory ? context : NULL);
    facts->shape[0] = '\0';
    text_add(facts->shape, "--grid %lldx%lldx%lld --split %d,%d,%d --width %d --fields %d%s",
             (long long)shape->cells[0], (long long)shape->cells[1], (long long)shape->cells[2], shape->ranks[0],
             shape->ranks[1], shape->ranks[2], shape->width[0], shape->fields,
             flags->halo_memory ? " --halo-memory" : "");
    return p;
}

static void close_problem(void *problem) {
    step_problem *p = problem;
    arrays_destroy(p->arrays[1]);
    grid_close(p->grid);
    free(p);
}

const mode step_mode = {"step",        " cells grid split cut width fields halo-memory ",
                        suite,         contestants,
                        TIMES_STEP,    open_problem,
                        close_problem, NULL};
