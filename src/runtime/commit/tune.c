#include "runtime/commit/tune.h"

#include "runtime/commit/commit.h"
#include "runtime/commit/stand_in.h"
#include "runtime/exchange/exchange.h"
#include "runtime/exchange/stream.h"
#include "transport/connect.h"

#include <math.h>
#include <stdlib.h>

enum { WARM_UPS = 2, LEAST_RUNS = 5, MOST_RUNS = 101 };
static const double SECONDS_PER_TRIAL = 0.01;
static const double MARGIN = 0.97; /* a later candidate must be this much faster, or noise would choose */

typedef struct {
    const halo_commit_input *input;
    halo_options options;
    double least; /* seconds */
} winner;

static halo_status run_once(halo_exchange *exchange, double *seconds) {
    const double begun = halo_seconds();
    HALO_TRY(halo_exchange_start(exchange, exchange->program->stream, true));
    HALO_TRY(halo_exchange_finish(exchange, exchange->program->stream));
    if (exchange->driver->stream) HALO_TRY(halo_stream_drain(exchange->driver->stream));
    *seconds = halo_seconds() - begun;
    return HALO_OK;
}

static int ascending(const void *left, const void *right) {
    return (*(const double *)left > *(const double *)right) - (*(const double *)left < *(const double *)right);
}

/* The slowest rank's median. */
static halo_status time_runs(halo_group *group, halo_exchange *exchange, int runs, double *seconds) {
    double times[MOST_RUNS] = {0};
    halo_status status = HALO_OK;
    for (int i = 0; i < runs && status == HALO_OK; i++) status = run_once(exchange, &times[i]);
    HALO_TRY(halo_group_agree(group, status));
    qsort(times, (size_t)runs, sizeof times[0], ascending);
    *seconds = times[(runs - 1) / 2];
    return halo_group_reduce(group, seconds, 1, MPI_DOUBLE, MPI_MAX);
}

static halo_status measure(const halo_commit_input *input, halo_exchange *exchange, halo_stand_in *memory,
                           double *seconds) {
    halo_group *group = &input->ctx->group;
    HALO_TRY(halo_group_agree(group, halo_stand_in_bind(memory, input->spec, exchange)));
    HALO_TRY(time_runs(group, exchange, WARM_UPS, seconds));
    const double runs = fmin(fmax(SECONDS_PER_TRIAL / *seconds, LEAST_RUNS), MOST_RUNS);
    return time_runs(group, exchange, (int)runs, seconds);
}

/* A candidate that cannot be built or run here simply loses. */
static void try_out(winner *best_yet, halo_options options) {
    halo_options trial = options;
    trial.timeout = 0;
    halo_meter meter = {.label = best_yet->input->meter->label};
    halo_commit_input input = *best_yet->input;
    input.options = &trial;
    input.meter = &meter;
    halo_committed committed = {0};
    halo_stand_in memory = {0};
    double seconds = INFINITY;
    halo_status status = halo_commit(&input, HALO_OK, &committed);
    if (status == HALO_OK) status = measure(&input, committed.exchange, &memory, &seconds);
    halo_committed_clear(&committed);
    halo_stand_in_free(&memory);
    if (status != HALO_OK || seconds >= MARGIN * best_yet->least) return;
    best_yet->options = options;
    best_yet->least = seconds;
}

/* Every rank must try the same candidates, so a choice that any rank has made is left alone. */
static halo_status survey(const halo_commit_input *input, int any[3]) {
    any[0] = input->options->chunk != 0;
    any[1] = input->device != NULL;
    any[2] = input->options->gpu_unpack != HALO_UNPACK_FUSED;
    return halo_group_reduce(&input->ctx->group, any, 3, MPI_INT, MPI_MAX);
}

halo_status halo_tune(const halo_commit_input *input, halo_status own, halo_options *best,
                      char tuned[HALO_TUNED_BYTES]) {
    static const int64_t chunks[] = {64 << 10, 512 << 10, 4 << 20, 1 << 30};
    /* A rank that does not tune takes this same step in its commit, and so learns that the ranks differ. */
    HALO_TRY(halo_commit_compare(input, own));
    int any[3];
    HALO_TRY(survey(input, any));
    winner best_yet = {input, *input->options, INFINITY};
    try_out(&best_yet, best_yet.options);

    halo_options alternatives[HALO_MOST_ALTERNATIVES];
    const int count = halo_transports_alternatives(&input->ctx->network, input->options, alternatives);
    for (int i = 0; i < count; i++) try_out(&best_yet, alternatives[i]);
    halo_options candidate = best_yet.options;
    for (size_t i = 0; !any[0] && i < sizeof chunks / sizeof chunks[0]; i++) {
        candidate.chunk = chunks[i];
        try_out(&best_yet, candidate);
    }
    candidate = best_yet.options;
    candidate.gpu_unpack = HALO_UNPACK_PEER;
    if (any[1] && !any[2]) try_out(&best_yet, candidate);

    *best = best_yet.options;
    char chunk[24] = "auto";
    if (best_yet.options.chunk != 0) (void)snprintf(chunk, sizeof chunk, "%lld", (long long)best_yet.options.chunk);
    (void)snprintf(tuned, HALO_TUNED_BYTES, "transport=%.4s,network=%.3s,chunk=%.10s%s%.5s",
                   halo_options_word("transport", best_yet.options.transport).chars,
                   halo_options_word("network", best_yet.options.network).chars, chunk, any[1] ? ",gpu_unpack=" : "",
                   any[1] ? halo_options_word("gpu_unpack", best_yet.options.gpu_unpack).chars : "");
    /* The user asked for this line, so it shows at the default level. */
    if (input->ctx->group.rank == 0 && input->options->log >= HALO_LOG_WARN && isfinite(best_yet.least))
        halo_log(HALO_LOG_INFO, HALO_LOG_INFO, "%s is fastest with \"%s\": %.1f us", input->meter->label, tuned,
                 1e6 * best_yet.least);
    return HALO_OK;
}
