#include "runtime/meeting.h"

#include <string.h>

halo_status halo_context_enter(halo_context *ctx, halo_meeting call, halo_status status) {
    static const char *const names[] = {"halo_context_destroy", "halo_grid_create",       "halo_grid_update",
                                        "halo_plan_commit",     "halo_plan_stat_summary", "halo_grid_create_pencils",
                                        "halo_grid_gather",     "halo_grid_scatter",      "halo_grid_checksum",
                                        "halo_grid_sum",        "halo_grid_check_ghosts"};
    HALO_REQUIRE(ctx);
    ctx->group.speaker = ctx->group.rank;
    HALO_TRY(halo_mpi_require());
    if (ctx->deserted) return HALO_FAIL(HALO_ERR_MISMATCH, "another rank has already destroyed the context");
    halo_failure own = {0};
    (void)halo_failure_keep(&own, status);
    halo_group *group = &ctx->group;
    HALO_TRY(halo_group_alarm_status(group->alarm));
    const int mine[2][2] = {{(int)call, group->rank}, {-(int)call, group->rank}};
    int(*seen)[2] = memcpy(halo_group_alarm_piece(group->alarm), mine, sizeof mine);
    MPI_Request request;
    HALO_TRY(HALO_MPI_OR_ALARM(group->alarm,
                               MPI_Iallreduce(MPI_IN_PLACE, seen, 2, MPI_2INT, MPI_MINLOC, group->comm, &request)));
    status = halo_group_alarm_wait(group->alarm, &request, ctx->options.stall, MPI_STATUS_IGNORE);
    if (status == HALO_ERR_TIMEOUT) {
        halo_log(
            (halo_log_level)ctx->options.log, HALO_LOG_WARN,
            "rank %d: %s has waited %.3g s for the other ranks to make the same collective call, and keeps waiting%s%s",
            group->rank, names[call], ctx->options.stall, own.status == HALO_OK ? "" : ". It will fail: ", own.text);
        status = halo_group_alarm_wait(group->alarm, &request, 0, MPI_STATUS_IGNORE);
    }
    HALO_TRY(halo_group_alarm_raise(group->alarm, status));
    (void)halo_failure_raise(&own);
    if (seen[0][0] == -seen[1][0]) return HALO_OK;
    group->speaker = 0;
    ctx->deserted = seen[0][0] == HALO_MEET_DESTROY;
    return HALO_FAIL(HALO_ERR_MISMATCH, "rank %d is in %s, but rank %d in %s; collective calls must come in one order",
                     seen[0][1], names[seen[0][0]], seen[1][1], names[-seen[1][0]]);
}

/* The first few are choices among words. */
static const char *const keys[HALO_SHARED_OPTIONS] = {"transport", "network", "check",       "tune",
                                                      "stats",     "trace",   "update_cache"};
enum { CHOICES = 5 };

void halo_options_list_shared(const halo_options *options, int64_t facts[HALO_SHARED_OPTIONS]) {
    const int64_t values[HALO_SHARED_OPTIONS] = {options->transport,   options->network, options->check,
                                                 options->tune,        options->stats,   options->trace[0] != '\0',
                                                 options->update_cache};
    memcpy(facts, values, sizeof values);
}

halo_status halo_context_compare_options(halo_context *ctx, halo_status status, const halo_options *options) {
    int64_t facts[HALO_SHARED_OPTIONS];
    halo_options_list_shared(options, facts);
    halo_dispute dispute = {.index = HALO_SHARED_OPTIONS};
    status = halo_group_compare(&ctx->group, status, facts, HALO_SHARED_OPTIONS, &dispute);
    if (dispute.index == HALO_SHARED_OPTIONS) return status;
    const char *key = keys[dispute.index];
    if (dispute.index >= CHOICES)
        return HALO_FAIL(status, "the option %s differs between rank %d and rank %d; all ranks must share it", key,
                         dispute.rank[0], dispute.rank[1]);
    return HALO_FAIL(status, "the option %s is %s on rank %d, but %s on rank %d; all ranks must share it", key,
                     halo_options_word(key, (int)dispute.value[0]).chars, dispute.rank[0],
                     halo_options_word(key, (int)dispute.value[1]).chars, dispute.rank[1]);
}
