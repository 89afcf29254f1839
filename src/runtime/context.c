#include "runtime/context.h"

#include "comm/awareness.h"
#include "comm/topology.h"
#include "core/text.h"
#include "runtime/exports.h"
#include "transport/ucx.h"

#include <stdlib.h>
#include <unistd.h>

halo_context *halo_context_retain(halo_context *ctx) {
    atomic_fetch_add(&ctx->references, 1);
    return ctx;
}

void halo_context_release(halo_context *ctx) {
    if (atomic_fetch_sub(&ctx->references, 1) != 1) return;
    halo_annex *messages = ctx->messages;
    if (messages) messages->free(messages);
    while (ctx->remnants) {
        halo_remnant *remnant = ctx->remnants;
        ctx->remnants = remnant->next;
        remnant->free(remnant, false);
    }
    for (const halo_device_stream *own = ctx->streams.items; own < ctx->streams.items + ctx->streams.count; own++)
        (void)own->device->ops->stream_destroy(own->device, own->stream);
    free(ctx->streams.items);
    halo_ucx_close(ctx->ucx);
    halo_journal_clear(&ctx->journal);
    halo_node_close(&ctx->node);
    halo_exports_sweep();
    /* A failed plan may have left messages, and MPICH aborts the job that frees a communicator with any. */
    if (!halo_tags_any_burnt(&ctx->tags)) halo_group_close(&ctx->group);
    free(ctx->description);
    free(ctx);
}

halo_status halo_context_report(const halo_context *ctx, const char *call, halo_status status) {
    return ctx ? halo_report((halo_log_level)ctx->options.log, call, status) : halo_report_default(call, status);
}

halo_status halo_context_report_once(const halo_context *ctx, const char *call, halo_status status) {
    if (!ctx) return halo_report_default(call, status);
    return halo_group_report(&ctx->group, (halo_log_level)ctx->options.log, call, status);
}

static halo_status require_mpi(const halo_context *ctx) {
    HALO_REQUIRE(ctx);
    return halo_mpi_alive() ? HALO_OK : HALO_FAIL(HALO_ERR_STATE, "MPI is already finalised");
}

halo_status halo_context_enter(halo_context *ctx, halo_meeting call, halo_status status) {
    static const char *const names[] = {"halo_context_destroy", "halo_grid_create", "a new halo_grid_update",
                                        "halo_plan_commit", "halo_plan_stat_summary"};
    if (ctx) ctx->group.speaker = ctx->group.rank;
    HALO_TRY(require_mpi(ctx));
    if (ctx->deserted) return HALO_FAIL(HALO_ERR_MISMATCH, "another rank has already destroyed the context");
    halo_failure own = {0};
    (void)halo_failure_keep(&own, status);
    halo_group *group = &ctx->group;
    int seen[2][2] = {{(int)call, group->rank}, {-(int)call, group->rank}};
    MPI_Request request;
    HALO_TRY(HALO_MPI_INSIST(MPI_Iallreduce(MPI_IN_PLACE, seen, 2, MPI_2INT, MPI_MINLOC, group->comm, &request)));
    status = halo_mpi_wait_for(&request, ctx->options.stall);
    if (status == HALO_ERR_TIMEOUT) {
        halo_log(
            (halo_log_level)ctx->options.log, HALO_LOG_WARN,
            "rank %d: %s has waited %.3g s for the other ranks to make the same collective call, and keeps waiting%s%s",
            group->rank, names[call], ctx->options.stall,
            own.status == HALO_OK ? "" : ". It will fail: ", own.sentence);
        status = halo_mpi_wait(&request);
    }
    HALO_TRY(status);
    (void)halo_failure_raise(&own);
    if (seen[0][0] == -seen[1][0]) return HALO_OK;
    group->speaker = 0;
    ctx->deserted = seen[0][0] == HALO_MEET_DESTROY;
    return HALO_FAIL(HALO_ERR_MISMATCH, "rank %d is in %s, but rank %d in %s; collective calls must come in one order",
                     seen[0][1], names[seen[0][0]], seen[1][1], names[-seen[1][0]]);
}

static halo_status find_stream(halo_context *ctx, halo_device *device, int lane, void **stream) {
    size_t i = 0;
    while (i < ctx->streams.count && (ctx->streams.items[i].device != device || ctx->streams.items[i].lane != lane))
        i++;
    if (i == ctx->streams.count) {
        HALO_TRY(halo_reserve(&ctx->streams.items, &ctx->streams.capacity, i + 1, sizeof(halo_device_stream)));
        HALO_TRY(device->ops->stream_create(device, &ctx->streams.items[i].stream));
        ctx->streams.items[i].lane = lane;
        ctx->streams.items[ctx->streams.count++].device = device;
    }
    *stream = ctx->streams.items[i].stream;
    return HALO_OK;
}

halo_status halo_context_stream(halo_context *ctx, halo_device *device, int number, void **stream) {
    enum { LANES = 4 }; /* as many as HIP has hardware queues */
    pthread_mutex_lock(&ctx->lock);
    const halo_status status = find_stream(ctx, device, number % LANES, stream);
    pthread_mutex_unlock(&ctx->lock);
    return status;
}

void halo_context_retire(halo_context *ctx, halo_remnant *remnant) {
    pthread_mutex_lock(&ctx->lock);
    halo_remnant **link = &ctx->remnants;
    while (*link) link = &(*link)->next;
    remnant->next = NULL;
    *link = remnant;
    pthread_mutex_unlock(&ctx->lock);
}

halo_status halo_context_sweep(halo_context *ctx, halo_tag_census *census) {
    HALO_TRY(halo_tags_count(&ctx->tags, &ctx->group, census));
    halo_exports_sweep();
    pthread_mutex_lock(&ctx->lock);
    for (halo_remnant **link = &ctx->remnants; *link;) {
        halo_remnant *remnant = *link;
        if (halo_tag_census_holds(census, remnant->number)) {
            link = &remnant->next;
        } else {
            *link = remnant->next;
            remnant->free(remnant, true);
        }
    }
    pthread_mutex_unlock(&ctx->lock);
    return HALO_OK;
}

halo_status halo_context_compare_options(halo_context *ctx, halo_status status, const halo_options *options) {
    static const char *const keys[] = {"transport", "network", "check", "tune", "stats", "trace", "update_cache"};
    enum { CHOICES = 5, COUNT = sizeof keys / sizeof keys[0] };
    const int64_t facts[COUNT] = {options->transport, options->network,          options->check,       options->tune,
                                  options->stats,     options->trace[0] != '\0', options->update_cache};
    halo_dispute dispute = {.index = COUNT};
    status = halo_group_compare(&ctx->group, status, facts, COUNT, &dispute);
    if (dispute.index == COUNT) return status;
    const char *key = keys[dispute.index];
    if (dispute.index >= CHOICES)
        return HALO_FAIL(status, "the option %s differs between rank %d and rank %d; all ranks must share it", key,
                         dispute.rank[0], dispute.rank[1]);
    return HALO_FAIL(status, "the option %s is %s on rank %d, but %s on rank %d; all ranks must share it", key,
                     halo_options_word(key, (int)dispute.value[0]).chars, dispute.rank[0],
                     halo_options_word(key, (int)dispute.value[1]).chars, dispute.rank[1]);
}

static halo_status select_gpu(const halo_node *node) {
    int count;
    char pci_ids[HALO_MAX_DEVICES][32];
    const halo_status status = halo_device_list(&count, pci_ids);
    if (status == HALO_ERR_UNSUPPORTED) return HALO_OK; /* the same options serve nodes that have no GPU */
    HALO_TRY(status);
    hwloc_topology_t topology = halo_topology_with_devices();
    const int nearest = halo_node_nearest_gpu(node, topology, count, pci_ids);
    if (topology) hwloc_topology_destroy(topology);
    return halo_device_select(nearest);
}

static halo_status set_up(halo_context *ctx) {
    HALO_TRY(halo_context_compare_options(ctx, halo_mpi_watch_end(), &ctx->options));
    halo_status status = HALO_OK;
    if (halo_options_want_ucx(&ctx->options)) status = halo_ucx_open(&ctx->ucx);
    HALO_TRY(halo_node_open(&ctx->node, &ctx->group, status));
    if (ctx->options.trace[0]) status = halo_journal_begin_trace(&ctx->journal, ctx->group.rank, ctx->options.trace);
    if (status == HALO_OK && ctx->options.gpu_select == HALO_SELECT_NEAREST) status = select_gpu(&ctx->node);
    status = halo_group_agree(&ctx->group, status);
    ctx->journal.origin = halo_seconds();
    return status;
}

halo_status halo_context_create(MPI_Comm comm, const char *options, halo_context **ctx) {
    halo_options parsed;
    halo_options_init(&parsed);
    halo_failure failure = {0};
    (void)halo_failure_keep(&failure, halo_options_parse(&parsed, options));
    if (!ctx) (void)halo_failure_keep(&failure, HALO_FAIL(HALO_ERR_ARGUMENT, "`ctx` is NULL"));
    const halo_log_level level = (halo_log_level)parsed.log;
    halo_log_set_default(level);

    halo_group group;
    halo_status status = halo_group_open(&group, comm);
    if (status != HALO_OK) return halo_report(level, __func__, status);
    halo_context *made = halo_calloc(1, sizeof *made);
    if (!made) (void)halo_failure_keep(&failure, HALO_ERR_MEMORY);
    status = halo_group_agree(&group, halo_failure_raise(&failure));
    if (status != HALO_OK || !made || !ctx) {
        free(made);
        halo_group_close(&group);
        return halo_group_report(&group, level, __func__, status);
    }

    made->options = parsed;
    made->group = group;
    made->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    atomic_init(&made->references, 1);
    status = halo_context_report_once(made, __func__, set_up(made));
    if (status == HALO_OK)
        *ctx = made;
    else
        halo_context_release(made);
    return status;
}

static halo_status wind_up(halo_context *ctx) {
    halo_tag_census census;
    HALO_TRY(halo_context_enter(ctx, HALO_MEET_DESTROY, HALO_OK));
    HALO_TRY(halo_context_sweep(ctx, &census));
    return halo_journal_publish(&ctx->journal, &ctx->group);
}

halo_status halo_context_destroy(halo_context *ctx) {
    if (!ctx) return HALO_OK;
    ctx->group.speaker = ctx->group.rank;
    const halo_status status = halo_context_report_once(ctx, __func__, halo_mpi_alive() ? wind_up(ctx) : HALO_OK);
    halo_context_release(ctx);
    return status;
}

static void describe_cpus(const cpu_set_t *cpus, halo_text *text) {
    const char *comma = "";
    for (int first = 0; first < CPU_SETSIZE; first++) {
        if (!CPU_ISSET(first, cpus)) continue;
        int last = first;
        while (last + 1 < CPU_SETSIZE && CPU_ISSET(last + 1, cpus)) last++;
        halo_text_add(text, "%s%d", comma, first);
        if (last > first) halo_text_add(text, "-%d", last);
        comma = ",";
        first = last;
    }
}

static void describe_gpu(const halo_context *ctx, halo_text *text) {
    halo_device *device = NULL;
    if (halo_device_current(&device) == HALO_OK)
        halo_text_add(text, "  GPU: %d, %s (%s) at %s\n", device->ordinal, device->name, device->architecture,
                      device->pci_id);
    else
        halo_text_add(text, "  GPU: none (%s)\n", halo_last_error());
    for (halo_vendor vendor = HALO_VENDOR_CUDA; vendor <= HALO_VENDOR_HIP; vendor++) {
        const char *reason;
        const bool aware = halo_mpi_is_gpu_aware(vendor, ctx->options.gpu_aware, &reason);
        halo_text_add(text, "  MPI takes %s buffers: %s (%s)\n", vendor == HALO_VENDOR_CUDA ? "CUDA" : "HIP",
                      aware ? "yes" : "no", reason);
    }
}

static halo_status describe(halo_context *ctx, const char **description) {
    HALO_TRY(require_mpi(ctx));
    if (!description) return HALO_FAIL(HALO_ERR_ARGUMENT, "`text` is NULL");
    const halo_node *node = &ctx->node;
    const halo_member *self = &node->members[node->self];
    char host[256] = "";
    (void)gethostname(host, sizeof host - 1);

    halo_text text = {0};
    halo_text_add(&text, "rank %d of %d, number %d of %d on node %s\n  processors: ", ctx->group.rank, ctx->group.size,
                  node->self, node->count, host);
    describe_cpus(&self->cpus, &text);
    if (self->numa >= 0) halo_text_add(&text, " (NUMA domain %d)", self->numa);
    halo_text_add(&text, "\n  shared memory: %s%s\n",
                  node->no_arena.status == HALO_OK ? "yes" : "no: ", node->no_arena.sentence);
    halo_text_add(&text, "  MPI_THREAD_MULTIPLE: %s\n", halo_mpi_has_threads() ? "yes" : "no");
    describe_gpu(ctx, &text);
    free(ctx->description);
    ctx->description = text.chars;
    if (text.status == HALO_OK) *description = text.chars;
    return text.status;
}

halo_status halo_context_describe(halo_context *ctx, const char **text) {
    return halo_context_report(ctx, __func__, describe(ctx, text));
}
