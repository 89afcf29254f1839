/* The modes on index lists: the exchange, the commit, and the whole life of a plan. */
#include "lists/problem.h"
#include "plans.h"

#include <stdlib.h>

#define LIST_FLAGS " entries ghosts run components shuffle type "

static const suite_case exchanges[] = {{"few", "--entries 10000 --ghosts 500"},
                                       {"scattered", "--entries 1000000 --ghosts 30000"},
                                       {"shuffled", "--entries 1000000 --ghosts 30000 --shuffle"},
                                       {"runs", "--entries 1000000 --ghosts 60000 --run 100"},
                                       {"blocks", "--entries 200000 --ghosts 10000 --components 5"},
                                       {0}};

static const suite_case commits[] = {{"100k", "--entries 400000 --ghosts 100000"},
                                     {"300k", "--entries 1200000 --ghosts 300000"},
                                     {"1000k", "--entries 4000000 --ghosts 1000000"},
                                     {0}};

static const suite_case lives[] = {{"particles", "--entries 9000 --ghosts 1700 --components 3"}, {0}};

static void add_lists(const list_problem *p, halo_plan *plan, const halo_view *view) {
    halo_field *field;
    cli_check(halo_plan_add_list(plan, view, &field));
    int32_t *slots = job_resize(NULL, p->ghosts, sizeof *slots);
    for (int32_t i = 0; i < p->ghosts; i++) slots[i] = p->entries + i;
    for (int i = 0; i < p->link_count; i++) {
        const list_link *link = &p->links[i];
        cli_check(halo_field_add_send(field, link->target, i, HALO_TYPE_I32, link->count, p->index + link->first));
        cli_check(halo_field_add_recv(field, link->source, i, HALO_TYPE_I32, link->count, slots + link->first));
    }
    free(slots);
}

halo_plan *lists_plan(const list_problem *p, int variant) {
    const int64_t extent[] = {p->entries + p->ghosts, p->components};
    const halo_view view = halo_view_dense(p->array, p->type->type, 2, extent, HALO_ORDER_C);
    halo_plan *plan;
    cli_check(halo_plan_create(p->context, &plan));
    if (variant == LISTS_BY_PEER)
        add_lists(p, plan, &view);
    else
        cli_check(halo_plan_add_numbered(plan, &view, HALO_TYPE_I64, p->entries, p->number, p->ghosts,
                                         p->number + p->entries, NULL));
    return plan;
}

static const char *halo_create(void *problem, int variant, const char *options, runner *made) {
    made->work = lists_workload(problem);
    return plans_commit(lists_plan(problem, variant), options, NULL, made);
}

/* The expert comes first so that the commit mode can leave it out: it has nothing to set up. */
static const contestant contestants[] = {
    {"expert", "a gather and a persistent message per peer, received in place", ROLE_BASELINE, gather_create, 0, NULL,
     NEEDS_NOTHING},
#ifdef BENCH_WITH_PETSC
    {"vecscatter", "PETSc's VecScatter", ROLE_BASELINE, vecscatter_create, 0, NULL, NEEDS_PETSC},
#endif
    {"halo", "halo, given the lists for each peer", ROLE_HALO, halo_create, LISTS_BY_PEER, "", NEEDS_NOTHING},
    {"halo-numbered", "halo, given only global numbers", ROLE_HALO, halo_create, LISTS_BY_NUMBER, "", NEEDS_NOTHING},
    {0}};

static const contestant brief_contestants[] = {
    {"expert", "--steps exchanges, each a gather and a message per peer, received in place", ROLE_BASELINE,
     brief_create, BRIEF_BY_HAND, NULL, NEEDS_NOTHING},
    {"halo", "makes and commits a plan, runs it --steps times, and destroys it", ROLE_HALO, brief_create, BRIEF_PLAN,
     "", NEEDS_NOTHING},
    {0}};

static void *open_brief(const shape_flags *flags, const race_rules *rules, halo_context *context, case_facts *facts) {
    void *problem = lists_open(flags, rules, context, facts);
    text_add(facts->shape, " --steps %d", flags->steps);
    return problem;
}

const mode lists_mode = {"lists", LIST_FLAGS, exchanges, contestants, TIMES_EXCHANGE, lists_open, lists_close, NULL};
const mode commit_mode = {"commit", LIST_FLAGS, commits, contestants + 1, TIMES_COMMIT, lists_open, lists_close, NULL};
const mode brief_mode = {"brief",    LIST_FLAGS "steps ", lives,       brief_contestants,
                         TIMES_TASK, open_brief,          lists_close, NULL};
