/* Creating and destroying a context. */
#include "comm/reach.h"
#include "comm/topology.h"
#include "core/floats.h"
#include "runtime/meeting.h"
#include "transport/connect.h"

#include <stdlib.h>

static halo_status select_gpu(const halo_node *node) {
    int count;
    char pci_ids[HALO_MAX_DEVICES][32];
    const halo_status status = halo_device_list(&count, pci_ids);
    if (status == HALO_ERR_UNSUPPORTED) return HALO_OK; /* the same options serve nodes that have no GPU */
    HALO_TRY(status);
    hwloc_topology_t topology = halo_topology_parse(node->topology, node->real);
    const int nearest = halo_node_nearest_gpu(node, topology, count, pci_ids);
    if (topology) hwloc_topology_destroy(topology);
    return halo_device_select(nearest);
}

static halo_status set_up(halo_context *ctx) {
    HALO_TRY(halo_context_compare_options(ctx, halo_mpi_watch_end(), &ctx->options));
    const bool selects_gpu = ctx->options.gpu_select == HALO_SELECT_NEAREST;
    HALO_TRY(halo_node_open(&ctx->node, &ctx->group, selects_gpu, halo_transports_open(&ctx->network, &ctx->options)));
    HALO_TRY(halo_node_probe(&ctx->node, &ctx->group, halo_options_loss_log(&ctx->options)));
    halo_status status = HALO_OK;
    if (ctx->options.trace[0]) status = halo_journal_begin_trace(&ctx->journal, ctx->group.rank, ctx->options.trace);
    if (status == HALO_OK && selects_gpu) status = select_gpu(&ctx->node);
    status = halo_group_agree(&ctx->group, status);
    ctx->journal.origin = halo_seconds();
    return status;
}

static halo_status wind_up(halo_context *ctx) {
    halo_tag_census census;
    HALO_TRY(halo_context_enter(ctx, HALO_MEET_DESTROY, HALO_OK));
    halo_tag_sample sample = halo_network_sample(&ctx->network);
    HALO_TRY(halo_group_reduce(&ctx->group, &sample, sizeof sample / sizeof(uint64_t), MPI_UINT64_T, MPI_BOR));
    HALO_TRY(halo_transports_collect(&ctx->network, &sample, &census));
    return halo_journal_publish(&ctx->journal, &ctx->group);
}

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static halo_context *newest;

/* Says whether it was listed. */
static bool unlist(const halo_context *ctx) {
    pthread_mutex_lock(&list_lock);
    halo_context **place = &newest;
    while (*place && *place != ctx) place = &(*place)->older;
    const bool listed = *place != NULL;
    if (listed) *place = ctx->older;
    pthread_mutex_unlock(&list_lock);
    return listed;
}

/*
 * A context that outlives MPI has its last chance to report. All its ranks agree on whether it has anything to say,
 * and any of them may be destroying it instead. The order is that of C++'s destructors.
 */
static void report_at_end(void) {
    for (halo_context *ctx = newest, *older; ctx; ctx = older) {
        older = ctx->older;
        if (!ctx->journal.first && !ctx->journal.spans) continue;
        (void)unlist(ctx);
        (void)halo_context_report_once(ctx, "MPI_Finalize", wind_up(ctx));
    }
}

static halo_context *list(halo_context *ctx) {
    halo_mpi_at_end(HALO_END_REPORTS, report_at_end);
    pthread_mutex_lock(&list_lock);
    ctx->older = newest;
    newest = ctx;
    pthread_mutex_unlock(&list_lock);
    return ctx;
}

halo_status halo_context_create(MPI_Comm comm, const char *options, halo_context **ctx) {
    HALO_TRY(HALO_REPORT(halo_fork_require_parent()));
    halo_fork_watch();
    halo_options parsed;
    halo_options_init(&parsed);
    halo_failure failure = {0};
    (void)halo_failure_keep(&failure, halo_refusal_take());
    (void)halo_failure_keep(&failure, halo_options_parse(&parsed, options));
    if (!ctx) (void)halo_failure_keep(&failure, HALO_FAIL(HALO_ERR_ARGUMENT, "`ctx` is NULL"));
    const halo_log_level level = (halo_log_level)parsed.log;
    halo_log_set_default(level);

    halo_context *made = halo_calloc(1, sizeof *made);
    if (!made) (void)halo_failure_keep(&failure, HALO_ERR_MEMORY);
    halo_group group;
    halo_status status = halo_group_open(&group, comm, halo_failure_raise(&failure));
    if (status != HALO_OK || !made || !ctx) {
        free(made);
        return halo_group_report(&group, level, __func__, status);
    }

    made->options = parsed;
    made->group = group;
    halo_network_init(&made->network, &made->group, &made->node);
    made->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    atomic_init(&made->references, 1);
    /* The libraries that it loads, and the threads that they start, must not meet the program's traps. */
    const halo_float_state floats = halo_floats_enter(HALO_ROUND_NEAREST);
    halo_standard_descriptors_reserve();
    status = halo_context_report_once(made, __func__, set_up(made));
    halo_standard_descriptors_release();
    halo_floats_leave(floats);
    if (status == HALO_OK)
        *ctx = list(made);
    else
        halo_context_release(made);
    return status;
}

halo_status halo_context_destroy(halo_context *ctx) {
    if (!ctx || halo_is_forked_child()) return HALO_OK;
    ctx->group.speaker = ctx->group.rank;
    const bool winds_up = unlist(ctx) && halo_mpi_alive();
    const halo_status status = halo_context_report_once(ctx, __func__, winds_up ? wind_up(ctx) : HALO_OK);
    halo_context_release(ctx);
    return status;
}
