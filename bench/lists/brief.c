/* Lists that live briefly, as in a particle code. One sample is all the exchanges of one set of lists. */
#include "lists/problem.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    list_problem *problem;
    const char *options;
    runner by_hand;
} life;

static void run_plan(void *state) {
    const life *l = state;
    halo_plan *plan = lists_plan(l->problem, LISTS_BY_PEER);
    if (halo_plan_commit(plan, l->options) != HALO_OK) cli_fail("halo could not commit: %s", halo_last_error());
    for (int step = 0; step < l->problem->steps; step++) cli_check(halo_plan_exchange(plan, NULL));
    cli_check(halo_plan_destroy(plan));
}

static void run_by_hand(void *state) {
    const life *l = state;
    for (int step = 0; step < l->problem->steps; step++) {
        l->by_hand.start(l->by_hand.state);
        l->by_hand.finish(l->by_hand.state);
    }
}

static void destroy(void *state) {
    life *l = state;
    if (l->by_hand.destroy) l->by_hand.destroy(l->by_hand.state);
    free(l);
}

const char *brief_create(void *problem, int variant, const char *options, runner *made) {
    runner by_hand = {.buffer_bytes = NAN};
    const char *refusal = variant == BRIEF_BY_HAND ? gather_create(problem, 0, NULL, &by_hand) : NULL;
    if (refusal) return refusal;
    life *l = job_alloc(1, sizeof *l);
    *l = (life){problem, options, by_hand};
    *made = (runner){.work = lists_changing_workload(problem),
                     .state = l,
                     .finish = variant == BRIEF_BY_HAND ? run_by_hand : run_plan,
                     .destroy = destroy,
                     .buffer_bytes = by_hand.buffer_bytes};
    return NULL;
}
