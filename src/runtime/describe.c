/* What a committed plan tells of itself: its routes, and the reasons for them. */
#include "runtime/plan.h"
#include "runtime/progress_thread.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The way that a message takes at this end, after the name of its transport. */
static const char *manner(const halo_link *link) {
    const bool in_place = link->message->array >= 0;
    if (!link->on_device && link->route->narrays > 0)
        return "single copy if the sender's arrays are from halo_memory_alloc, else through the ring";
    if (!link->on_device) return link->channel->ring[0] ? "through the ring" : in_place ? "in place" : "packed";
    if (link->channel->ring_on_device) return "device to device";
    if (link->pinned) return link->staged ? "through pinned host memory, pipelined" : "through pinned host memory";
    return in_place ? "device buffers, in place" : "device buffers";
}

static void describe_routes(const halo_engine *engine, halo_routes routes, const char *verb, halo_text *text) {
    const halo_link *end = engine->links + routes.end;
    for (const halo_link *first = engine->links + routes.first, *link = first; first < end; first = link) {
        int64_t bytes = 0;
        for (; link < end && link->channel->transport == first->channel->transport && manner(link) == manner(first);
             link++)
            bytes += link->message->bytes;
        halo_text_add(text, "    %s %" PRId64 " bytes in %td message%s by %s: %s\n", verb, bytes, link - first,
                      link - first == 1 ? "" : "s", first->channel->transport->name, manner(first));
    }
}

static void describe_peer(const halo_engine *engine, const halo_peer *peer, halo_text *text) {
    halo_text_add(text, "  rank %d (%s)\n", peer->rank, peer->reason);
    describe_routes(engine, peer->sends, "send", text);
    describe_routes(engine, peer->recvs, "receive", text);
    if (engine->device && peer->no_ipc) halo_text_add(text, "    no IPC: %s\n", peer->no_ipc);
}

static void describe_work(const halo_engine *engine, halo_text *text) {
    const halo_schedule *schedule = &engine->schedule;
    int64_t local_bytes = 0;
    for (size_t i = 0; i < schedule->local.count; i++) local_bytes += halo_copy_bytes(&schedule->local.items[i]);
    halo_text_add(text, "  copies: %zu to pack, %zu to unpack, and %zu of %" PRId64 " bytes within the rank\n",
                  schedule->pack.count, schedule->unpack.count, schedule->local.count, local_bytes);
    if (engine->device)
        halo_text_add(text, "  GPU %d, %s%s\n", engine->device->ordinal, engine->device->name,
                      engine->host_free ? ", in host-free mode" : "");
    if (engine->why_pinned && engine->nlinks > 0)
        halo_text_add(text, "    the network library is given host memory only: %s\n", engine->why_pinned);
    for (const halo_task *task = engine->tasks; task < engine->tasks + engine->ntasks; task++)
        if (task->gpu)
            halo_text_add(text, "    %s launch: %s\n", task->unpacks ? "unpack" : "pack",
                          halo_gpu_program_describe(task->gpu));
    if (!engine->threaded)
        halo_text_add(text, "  progress: inline\n");
    else if (halo_progress_thread_processor() < 0)
        halo_text_add(text, "  progress: thread, with no spare core\n");
    else
        halo_text_add(text, "  progress: thread, on processor %d\n", halo_progress_thread_processor());
}

static void log_lines(const halo_plan *plan, halo_log_level level, const char *text) {
    for (size_t length; *text; text += length + (text[length] == '\n')) {
        length = strcspn(text, "\n");
        halo_log((halo_log_level)plan->options.log, level, "[%d] %.*s", plan->ctx->group.rank, (int)length, text);
    }
}

halo_status halo_plan_write_description(halo_plan *plan) {
    const halo_engine *engine = plan->assembly.engine;
    const halo_wiring *wiring = plan->assembly.wiring;
    halo_text text = {0};
    halo_text_add(&text, "%s: %zu fields, %d peers, %zu bytes of buffers\n", plan->meter->label, plan->fields.count,
                  wiring->npeers, engine->buffer_bytes + wiring->ring_bytes);
    for (int p = 0; p < wiring->npeers; p++) describe_peer(engine, &wiring->peers[p], &text);
    describe_work(engine, &text);
    if (plan->tuned[0]) halo_text_add(&text, "  tuned: %s\n", plan->tuned);
    plan->description = text.chars;
    HALO_TRY(text.status);
    if (plan->options.log >= HALO_LOG_INFO) log_lines(plan, HALO_LOG_INFO, text.chars);
    if (plan->options.log < HALO_LOG_DEBUG) return HALO_OK;
    halo_text copies = {0};
    halo_schedule_print(&engine->schedule, &copies);
    if (copies.chars) log_lines(plan, HALO_LOG_DEBUG, copies.chars);
    free(copies.chars);
    return HALO_OK;
}

static halo_status describe(const halo_plan *plan, const char **text) {
    HALO_TRY(halo_plan_require_committed(plan));
    HALO_REQUIRE(text);
    *text = plan->description;
    return HALO_OK;
}

halo_status halo_plan_describe(const halo_plan *plan, const char **text) {
    return halo_plan_report(plan, __func__, describe(plan, text));
}
