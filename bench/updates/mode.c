/*
 * The updates mode: many call sites take turns, on temporaries. Each has a pattern of its own, and so a plan, but all
 * move the same cells, so that one committed plan is the measure of all. A plan is rebound outside the time.
 */
#include "mode.h"
#include "updates/arrays.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const suite_case suite[] = {{"2d-32", "--cells 32x32 --width 1 --count 500"},
                                   {"2d-128", "--cells 128x128 --width 2 --count 500"},
                                   {"2d-128-x4", "--cells 128x128 --width 2 --fields 4 --count 500"},
                                   {"2d-512", "--cells 512x512 --width 2 --count 500"},
                                   {"2d-32-x48", "--cells 32x32 --width 1 --fields 48 --count 500"},
                                   {"3d-16", "--cells 16x16x30 --width 1 --count 500"},
                                   {"3d-32-x3", "--cells 32x32x30 --width 2 --fields 3 --count 500"},
                                   {0}};

typedef enum { ONE_PLAN, MANY_PLANS, UPDATES, NAMED_UPDATES, SPLIT_UPDATES } way;

typedef struct {
    temporaries arrays; /* all contestants use the same, since their pages decide how well they fit the caches */
    int count;
    const char *options;
} updates_problem;

typedef struct {
    char name[32];
    halo_field **like;
    halo_plan *plan;
} call_site;

typedef struct {
    temporaries *arrays;
    way way;
    halo_context *context;
    halo_grid *grid;
    call_site *sites, *site;
    int count;
} model;

static void choose_site(model *self) {
    if (++self->site == self->sites + self->count) self->site = self->sites;
    for (int i = 0; self->site->plan && i < self->arrays->fields; i++) {
        halo_field *field;
        cli_check(halo_plan_field(self->site->plan, i, &field));
        cli_check(halo_field_rebind(field, &temporaries_views(self->arrays)[i]));
    }
}

static void fill(void *data) {
    temporaries_fill(((model *)data)->arrays);
    choose_site(data);
}

static void rewrite(void *data) {
    temporaries_rewrite(((model *)data)->arrays);
    choose_site(data);
}

static int64_t count_wrong(void *data) {
    return temporaries_count_wrong(((model *)data)->arrays, false);
}

static int64_t count_stale(void *data) {
    return temporaries_count_wrong(((model *)data)->arrays, true);
}

static void exchange(void *state) {
    const model *self = state;
    const halo_view *views = temporaries_views(self->arrays);
    halo_update *update;
    if (self->way == UPDATES || self->way == NAMED_UPDATES) {
        cli_check(halo_grid_update_like(self->grid, self->arrays->fields, views, self->site->like, HALO_DEPTH_ALL,
                                        self->site->name, NULL));
    } else if (self->way == SPLIT_UPDATES) {
        cli_check(halo_grid_update_begin(self->grid, self->arrays->fields, views, self->site->like, HALO_DEPTH_ALL,
                                         HALO_OP_NONE, self->site->name, NULL, &update));
        cli_check(halo_update_end(update, NULL));
    } else {
        cli_check(halo_plan_exchange(self->site->plan, NULL));
    }
}

static void destroy(void *state) {
    model *self = state;
    for (int i = 0; i < self->count; i++) cli_check(halo_plan_destroy(self->sites[i].plan));
    cli_check(halo_grid_destroy(self->grid));
    cli_check(halo_context_destroy(self->context));
    for (int i = 0; i < self->count; i++) free((void *)self->sites[i].like);
    free(self->sites);
    free(self);
}

/* An update has no plan to take a contestant's own options, so each contestant has a context. */
static void make_grid(model *self, const char *shared, const char *own) {
    char *options;
    if (asprintf(&options, "%s,%s", shared ? shared : "", own) < 0) cli_abort("out of memory");
    cli_check(halo_context_create(MPI_COMM_WORLD, options, &self->context));
    free(options);
    int ranks[2] = {0};
    MPI_Dims_create(job.size, 2, ranks);
    const int64_t cells[2] = {self->arrays->cells[0] * ranks[1], self->arrays->cells[1] * ranks[0]};
    cli_check(halo_grid_create(self->context, 2, cells, (int[]){1, 1}, (int[]){ranks[1], ranks[0]}, &self->grid));
}

static void describe_site(const model *self, call_site *site) {
    (void)snprintf(site->name, sizeof site->name, "call_site_%td", site - self->sites);
    site->like = (halo_field **)job_alloc(self->arrays->fields, sizeof(halo_field *));
    if (self->way == NAMED_UPDATES && site > self->sites)
        site->like[0] = self->sites->like[0];
    else
        cli_check(halo_grid_add_pattern(self->grid, NULL, self->arrays->width, NULL, HALO_STENCIL_BOX, site->like));
    for (int i = 1; i < self->arrays->fields; i++) site->like[i] = site->like[0];
}

/* Returns the bytes of its buffers. */
static double commit_plan(const model *self) {
    halo_plan **plan = &self->site->plan;
    cli_check(halo_plan_create(self->context, plan));
    for (int i = 0; i < self->arrays->fields; i++)
        cli_check(
            halo_plan_add_like(*plan, self->grid, &temporaries_views(self->arrays)[i], self->site->like[i], NULL));
    cli_check(halo_plan_commit(*plan, NULL));
    double bytes;
    cli_check(halo_plan_stat(*plan, HALO_STAT_BUFFER_BYTES, &bytes));
    return bytes;
}

static const char *create(void *problem, int variant, const char *options, runner *made) {
    updates_problem *p = problem;
    model *self = job_alloc(1, sizeof *self);
    *self = (model){&p->arrays, (way)variant, .count = variant == ONE_PLAN ? 1 : p->count};
    make_grid(self, p->options, options);
    if (!p->arrays.views) temporaries_create(&p->arrays, self->grid);
    self->sites = job_alloc(self->count, sizeof *self->sites);
    double bytes = variant < UPDATES ? 0 : NAN;
    for (int i = 0; i < self->count; i++) {
        describe_site(self, self->site = &self->sites[i]);
        if (variant < UPDATES) bytes += commit_plan(self);
        exchange(self);
    }
    *made = (runner){{self, fill, count_wrong, rewrite, count_stale, NULL, NULL}, self, NULL, exchange, destroy, bytes};
    return NULL;
}

static const contestant contestants[] = {
    {"plan", "one committed plan, for all call sites", ROLE_BASELINE, create, ONE_PLAN, "", NEEDS_NOTHING},
    {"plans", "a committed plan for each", ROLE_BASELINE, create, MANY_PLANS, "", NEEDS_NOTHING},
    {"halo", "halo_grid_update_like, with a combination for each", ROLE_HALO, create, UPDATES, "", NEEDS_NOTHING},
    {"halo-split", "the same, as begin and end", ROLE_HALO, create, SPLIT_UPDATES, "", NEEDS_NOTHING},
    {"halo-named", "call sites that differ only in their names", ROLE_HALO, create, NAMED_UPDATES, "", NEEDS_NOTHING},
    {0}};

static void *open_problem(const shape_flags *flags, const race_rules *rules, halo_context *context, case_facts *facts) {
    enum { MOST_SITES = 2000 };
    (void)context;
    const cli_numbers *cells = &flags->cells, *width = &flags->width;
    if (cells->count > 3 || width->count > 2) cli_refuse("--mode updates has a grid of two axes, and perhaps levels");
    if (flags->count > MOST_SITES) cli_refuse("--count is %d; the limit is %d call sites", flags->count, MOST_SITES);
    temporaries shape = {.cells = {64, 64, 1}, .fields = flags->fields};
    if (cells->count == 3) shape.cells[2] = cells->items[2];
    double padded = (double)shape.cells[2] * shape.fields, own = padded;
    for (int axis = 0; axis < 2; axis++) {
        if (cells->count > 0) shape.cells[axis] = cells->items[cells->count > 1 ? axis : 0];
        shape.width[axis] = (int)width->items[width->count > 1 ? axis : 0];
        shape.cells[axis] = (int64_t)fmax(fmax(1, shape.width[axis]), round((double)shape.cells[axis] * flags->scale));
        padded *= (double)shape.cells[axis] + 2 * shape.width[axis];
        own *= (double)shape.cells[axis];
    }
    job_require_memory(sizeof(double) * (TEMPORARY_SETS * padded + 2 * flags->count * (padded - own)));
    updates_problem *p = job_alloc(1, sizeof *p);
    *p = (updates_problem){shape, flags->count, rules->options};
    facts->elements = (int64_t)(padded - own);
    facts->bytes = facts->elements * (int64_t)sizeof(double);
    text_add(facts->shape, "--cells %lldx%lldx%lld --width %d,%d --fields %d --count %d", (long long)shape.cells[0],
             (long long)shape.cells[1], (long long)shape.cells[2], shape.width[0], shape.width[1], shape.fields,
             p->count);
    return p;
}

static void close_problem(void *problem) {
    const updates_problem *p = problem;
    if (p->arrays.views) temporaries_destroy(&p->arrays);
    free(problem);
}

const mode updates_mode = {
    "updates", " cells width fields count ", suite, contestants, TIMES_EXCHANGE, open_problem, close_problem, NULL};
