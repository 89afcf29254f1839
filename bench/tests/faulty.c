/* Races an exchange that has the fault named by the argument. The race must refuse it, or for "none" accept it. */
#include "grid/problem.h"

#include <stdio.h>
#include <string.h>

static const char *fault;
static runner honest;
static const grid_problem *problem;
static int exchanges;

static bool is(const char *name) {
    return strcmp(fault, name) == 0;
}

static double *cell(int i, int j) {
    return (double *)(problem->plain->field[1] + i * problem->block.stride[0] + j * problem->block.stride[1]);
}

/* Only the last rank goes wrong, and in one cell of the second field. Axis 1 is not periodic. */
static void finish(void *state) {
    const double old_ghost = *cell(0, 2);
    honest.start(state);
    honest.finish(state);
    exchanges++;
    if (job.rank != job.size - 1) return;
    if (is("missed") || (is("late") && exchanges == 5)) *cell(0, 2) = old_ghost;
    if (is("shifted")) *cell(0, 2) = *cell(0, 3);
    if (is("interior")) *cell(3, 3) += 1;
    if (is("wall")) *cell(2, 0) = *cell(2, 1);
}

static const char *create(void *given, int variant, const char *options, runner *made) {
    const char *reason = packed_create(given, variant, options, &honest);
    *made = honest;
    made->start = NULL;
    made->finish = finish;
    return reason;
}

int main(int argc, char **argv) {
    static const contestant faulty = {"faulty", "", ROLE_BASELINE, create, PACKED_TUNED, NULL, NEEDS_NOTHING};
    static const race_rules rules = {{{&faulty, "faulty", ""}}, .count = 1, .rounds = 3};
    static const shape_flags flags = {
        .cells = {2, {6, 5}}, .width = {1, {1}}, .periodic = {2, {1, 0}}, .fields = 2, .scale = 1};
    job_start(false);
    fault = argc > 1 ? argv[1] : "none";
    halo_context *context;
    cli_check(halo_context_create(MPI_COMM_WORLD, NULL, &context));
    case_facts facts = {0};
    grid_problem *opened = grid_open(&flags, context, 1, &facts);
    problem = opened;
    result figures;
    race_run(&rules, "small", opened, &figures);
    if (job.rank == 0) puts("accepted");
    grid_close(opened);
    cli_check(halo_context_destroy(context));
    cli_leave(0);
}
