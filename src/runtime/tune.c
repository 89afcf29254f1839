/* The option tune=on: commit builds the plan in several ways, times each on stand-in memory, and keeps the fastest. */
#include "runtime/stand_in.h"

#include <math.h>
#include <stdlib.h>

enum { WARM_UPS = 2, LEAST_RUNS = 5, MOST_RUNS = 101 };
static const double SECONDS_PER_TRIAL = 0.01;
static const double MARGIN = 0.97; /* a later candidate must be this much faster, or noise would choose */

typedef struct {
    halo_plan *plan;
    halo_options best;
    double least; /* seconds */
} contest;

static halo_status run_once(halo_engine *engine, double *seconds) {
    const double begun = halo_seconds();
    HALO_TRY(halo_engine_start(engine, engine->own_stream));
    HALO_TRY(halo_engine_finish(engine, engine->own_stream));
    if (engine->device) HALO_TRY(halo_stream_drain(engine));
    *seconds = halo_seconds() - begun;
    return HALO_OK;
}

static int ascending(const void *left, const void *right) {
    return (*(const double *)left > *(const double *)right) - (*(const double *)left < *(const double *)right);
}

/* The slowest rank's median. */
static halo_status time_runs(halo_group *group, halo_engine *engine, int runs, double *seconds) {
    double times[MOST_RUNS] = {0};
    halo_status status = HALO_OK;
    for (int i = 0; i < runs && status == HALO_OK; i++) status = run_once(engine, &times[i]);
    HALO_TRY(halo_group_agree(group, status));
    qsort(times, (size_t)runs, sizeof times[0], ascending);
    *seconds = times[(runs - 1) / 2];
    return halo_group_reduce(group, seconds, 1, MPI_DOUBLE, MPI_MAX);
}

static halo_status measure(halo_plan *plan, halo_engine *engine, halo_stand_in *memory, double *seconds) {
    halo_group *group = &plan->ctx->group;
    halo_plan_apply_counts(plan, engine);
    HALO_TRY(halo_group_agree(group, halo_stand_in_bind(memory, plan, engine)));
    HALO_TRY(time_runs(group, engine, WARM_UPS, seconds));
    const double runs = fmin(fmax(SECONDS_PER_TRIAL / *seconds, LEAST_RUNS), MOST_RUNS);
    return time_runs(group, engine, (int)runs, seconds);
}

/* A candidate that cannot be built or run here simply loses. */
static void try_out(contest *race, halo_options options) {
    halo_plan *plan = race->plan;
    halo_meter meter = {.label = plan->meter->label};
    halo_assembly assembly = {0};
    halo_stand_in memory = {0};
    double seconds = INFINITY;
    halo_options trial = options;
    trial.timeout = 0;
    halo_status status = halo_assembly_build(&assembly, plan, &trial, &meter);
    if (status == HALO_OK) status = measure(plan, assembly.engine, &memory, &seconds);
    halo_assembly_clear(&assembly);
    halo_stand_in_free(&memory);
    if (status != HALO_OK || seconds >= MARGIN * race->least) return;
    race->best = options;
    race->least = seconds;
}

/* Every rank must try the same candidates, so a choice that any rank has made is left alone. */
static halo_status survey(halo_plan *plan, int any[3]) {
    any[0] = plan->options.chunk != 0;
    any[1] = plan->device != NULL;
    any[2] = plan->options.gpu_unpack != HALO_UNPACK_FUSED;
    return halo_group_reduce(&plan->ctx->group, any, 3, MPI_INT, MPI_MAX);
}

halo_status halo_plan_tune(halo_plan *plan) {
    static const int transports[] = {HALO_TRANSPORT_MPI, HALO_TRANSPORT_UCX};
    static const int64_t chunks[] = {64 << 10, 512 << 10, 4 << 20, 1 << 30};
    int any[3];
    HALO_TRY(survey(plan, any));
    contest race = {plan, plan->options, INFINITY};
    try_out(&race, race.best);

    halo_options candidate = race.best;
    for (size_t i = 0; plan->options.transport == HALO_TRANSPORT_AUTO && i < sizeof transports / sizeof transports[0];
         i++) {
        candidate.transport = transports[i];
        try_out(&race, candidate);
    }
    candidate = race.best;
    candidate.network = HALO_NETWORK_UCX;
    const bool spans_nodes = plan->ctx->node.count < plan->ctx->group.size;
    if (spans_nodes && candidate.transport != HALO_TRANSPORT_MPI && !halo_options_want_ucx(&race.best))
        try_out(&race, candidate);
    candidate = race.best;
    for (size_t i = 0; !any[0] && i < sizeof chunks / sizeof chunks[0]; i++) {
        candidate.chunk = chunks[i];
        try_out(&race, candidate);
    }
    candidate = race.best;
    candidate.gpu_unpack = HALO_UNPACK_PEER;
    if (any[1] && !any[2]) try_out(&race, candidate);

    plan->options = race.best;
    char chunk[24] = "auto";
    if (race.best.chunk != 0) (void)snprintf(chunk, sizeof chunk, "%lld", (long long)race.best.chunk);
    (void)snprintf(plan->tuned, sizeof plan->tuned, "transport=%.4s,network=%.3s,chunk=%.10s%s%.5s",
                   halo_options_word("transport", race.best.transport).chars,
                   halo_options_word("network", race.best.network).chars, chunk, any[1] ? ",gpu_unpack=" : "",
                   any[1] ? halo_options_word("gpu_unpack", race.best.gpu_unpack).chars : "");
    /* The user asked for this line, so it shows at the default level. */
    if (plan->ctx->group.rank == 0 && plan->options.log >= HALO_LOG_WARN && isfinite(race.least))
        halo_log(HALO_LOG_INFO, HALO_LOG_INFO, "%s is fastest with \"%s\": %.1f us", plan->meter->label, plan->tuned,
                 1e6 * race.least);
    return HALO_OK;
}
