#include "runtime/diagnostics/describe.h"

#include "runtime/exchange/host_free_driver.h"
#include "runtime/exchange/progress_thread.h"
#include "transport/connect.h"
#include "transport/link.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The way that a message takes at this end, after the name of its transport. */
static const char *manner(const halo_route *route) {
    const halo_ring_kind ring = route->channel->ops->ring;
    const bool in_place = route->message->array >= 0;
    if (!route->on_device && route->channel->loan.narrays > 0)
        return "single copy if the sender's arrays are from halo_memory_alloc, else through the ring";
    if (!route->on_device) return ring != HALO_RING_NONE ? "through the ring" : in_place ? "in place" : "packed";
    if (halo_channel_link(route->channel)) return "device to device, signalled on the device";
    if (ring == HALO_RING_DEVICE) return "device to device";
    if (route->pinned) return route->staged ? "through pinned host memory, pipelined" : "through pinned host memory";
    return in_place && !route->staged ? "device buffers, in place" : "device buffers";
}

static void describe_routes(const halo_program *program, halo_messages range, const char *verb, halo_text *text) {
    const halo_route *end = program->routes + range.end;
    for (const halo_route *first = program->routes + range.first, *route = first; first < end; first = route) {
        int64_t bytes = 0;
        for (; route < end && route->channel->ops == first->channel->ops && manner(route) == manner(first); route++)
            bytes += route->message->bytes;
        halo_text_add(text, "    %s %" PRId64 " bytes in %td message%s by %s: %s\n", verb, bytes, route - first,
                      route - first == 1 ? "" : "s", first->channel->ops->name, manner(first));
    }
}

static void describe_work(const halo_program *program, halo_text *text) {
    const halo_schedule *schedule = &program->schedule;
    int64_t local_bytes = 0;
    for (size_t i = 0; i < schedule->local.count; i++) local_bytes += halo_copy_bytes(&schedule->local.items[i]);
    halo_text_add(text, "  copies: %zu to pack, %zu to unpack, and %zu of %" PRId64 " bytes within the rank\n",
                  schedule->pack.count, schedule->unpack.count, schedule->local.count, local_bytes);
    if (program->device)
        halo_text_add(text, "  GPU %d, %s%s\n", program->device->ordinal, program->device->name,
                      program->driver == HALO_DRIVER_HOST_FREE ? ", in host-free mode" : "");
    if (program->driver == HALO_DRIVER_HOST_FREE && halo_host_free_needs_of(program).waits)
        halo_text_add(text, "    finish waits on the host: the network library is GPU-aware, so it calls the driver\n");
    if (program->why_pinned)
        halo_text_add(text, "    the network library is given host memory only: %s\n", program->why_pinned);
    for (const halo_task *task = program->tasks; task < program->tasks + program->ntasks; task++)
        if (task->gpu)
            halo_text_add(text, "    %s launch: %s\n",
                          task->kind == HALO_TASK_PACK ? "pack"
                          : task->nmessages > 0        ? "unpack"
                                                       : "local",
                          halo_gpu_program_describe(task->gpu));
    if (!program->needs_thread)
        halo_text_add(text, "  progress: inline\n");
    else if (halo_progress_thread_processor() < 0)
        halo_text_add(text, "  progress: thread, with no spare core\n");
    else
        halo_text_add(text, "  progress: thread, on processor %d\n", halo_progress_thread_processor());
}

size_t halo_program_buffer_bytes(const halo_program *program) {
    return program->buffers.bytes + program->connections->ring_bytes;
}

void halo_program_describe(const halo_program *program, const char *label, int nfields, halo_text *text) {
    const halo_connections *all = program->connections;
    halo_text_add(text, "%s: %d fields, %d peers, %zu bytes of buffers\n", label, nfields, all->npeers,
                  halo_program_buffer_bytes(program));
    for (int p = 0; p < all->npeers; p++) {
        halo_text_add(text, "  rank %d (%s)\n", all->peers[p].rank, all->peers[p].reason);
        describe_routes(program, all->peers[p].sends, "send", text);
        describe_routes(program, all->peers[p].recvs, "receive", text);
        halo_connections_describe(all, p, text);
    }
    describe_work(program, text);
}

static void log_lines(const halo_program *program, halo_log_level level, const char *text) {
    const int rank = program->connections->network->group->rank;
    for (size_t length; *text; text += length + (text[length] == '\n')) {
        length = strcspn(text, "\n");
        halo_log((halo_log_level)program->options->log, level, "[%d] %.*s", rank, (int)length, text);
    }
}

void halo_program_log(const halo_program *program, const char *description) {
    if (program->options->log >= HALO_LOG_INFO) log_lines(program, HALO_LOG_INFO, description);
    if (program->options->log < HALO_LOG_DEBUG) return;
    halo_text copies = {0};
    halo_schedule_print(&program->schedule, &copies);
    if (copies.chars) log_lines(program, HALO_LOG_DEBUG, copies.chars);
    free(copies.chars);
}
