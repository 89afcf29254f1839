/*
 * A whole array goes in many chunks, of which only a few have a buffer at any time. They wait in a queue, where each
 * takes over the buffer of the one `depth` places before it. On a node each peer has a queue in each direction. All
 * other peers share one, which bounds a rank's buffers and its messages in flight, however many peers it has.
 *
 * The shared queues run in steps: first chunk 0 goes to the rank one above, two above and so on, and comes from the
 * rank one below, two below and so on; then chunk 1. So no two ranks send to the same one in a step. A message has the
 * same step at both ends, which also rules out a deadlock: the earliest that is not done heads both of its queues.
 */
#include "runtime/commit/queues.h"

#include "core/sort.h"
#include "kernels/host_step.h"
#include "plan/spec/fields.h"
#include "transport/connect.h"

#include <assert.h>
#include <stdlib.h>

enum {
    RING_DEPTH = 4,
    MOST_DEPTH = 64,
    IN_FLIGHT_BYTES = 16 << 20,
    FAR_CHUNK = 1 << 20, /* hides a network's handshake */
    FEWEST_IN_FLIGHT = 4
};

static int64_t in_flight_bytes(const halo_options *options) {
    return options->in_flight ? options->in_flight : IN_FLIGHT_BYTES;
}

/* Whether all sources lie in one kind of memory, and all that they fill in one, so that a chunk has one task. */
static bool has_one_memory_each(const halo_spec *spec) {
    unsigned kinds[2] = {0};
    for (size_t field = 0; field < spec->fields.count; field++) {
        const halo_spec_entry *entry = spec->fields.items[field];
        const halo_array *arrays = spec->arrays.items + entry->info.first_array;
        for (int i = 0; (entry->source || entry->is_source) && i < entry->info.narrays; i++)
            if (!arrays[i].ignored) kinds[entry->is_source] |= arrays[i].view.memory == HALO_MEMORY_DEVICE ? 2 : 1;
    }
    return kinds[0] != 3 && kinds[1] != 3;
}

void halo_queues_set_cuts(const halo_commit_input *input, int peer, halo_cuts *cuts) {
    const halo_options *options = input->options;
    const bool near = halo_transports_are_near(&input->ctx->network, options, peer);
    /* A check holds back all unpacking until finish, and so would hold up the peers' other plans. In host-free
     * mode the stream packs everything before any message moves. */
    const bool paced = !options->check && !input->portable &&
                       (!input->device || (!options->host_free && has_one_memory_each(input->spec)));
    cuts->bulk_chunk = cuts->chunk;
    if (paced && !near)
        cuts->bulk_chunk = halo_int_min(options->chunk || input->device ? cuts->chunk : FAR_CHUNK,
                                        in_flight_bytes(options) / FEWEST_IN_FLIGHT);
    /* A ring is copied from and to in any case, and the plan's own loops do that better. */
    cuts->bulk_in_place = near && !input->device ? INT64_MAX : cuts->in_place;
    cuts->paced_above = !paced ? INT64_MAX : near ? RING_DEPTH * cuts->bulk_chunk : 0;
}

/* The end of the run of paced messages for one peer that starts at `first`, or `first` if there is none. */
static int run_end(const halo_schedule *schedule, int first) {
    const int limit = schedule->nsends + (first < schedule->nsends ? 0 : schedule->nrecvs);
    int end = first;
    while (end < limit && halo_message_at(schedule, end)->paced &&
           halo_message_at(schedule, end)->peer == halo_message_at(schedule, first)->peer)
        end++;
    return end;
}

/* Where to look for the next run: a message that is not paced is passed over. */
static int after_run(int first, int end) {
    return end > first ? end : first + 1;
}

void halo_queues_request_slots(const halo_schedule *schedule, halo_channel wanted[]) {
    for (int first = schedule->nsends, end; first < schedule->nsends + schedule->nrecvs;
         first = after_run(first, end)) {
        end = run_end(schedule, first);
        size_t most = 0;
        for (int i = first; i < end; i++) most = wanted[i].bytes > most ? wanted[i].bytes : most;
        for (int i = first; i < end; i++) {
            wanted[i].one_slot = most;
            wanted[i].reuses = i - first >= RING_DEPTH ? RING_DEPTH : 0;
        }
    }
}

/* How many ranks lie from the sender up to the receiver, round the circle. */
static uint64_t distance_of(const halo_program *program, int message) {
    const halo_group *group = program->connections->network->group;
    const int64_t apart = program->routes[message].channel->peer - group->rank;
    return (uint64_t)halo_int_mod(message < program->nsends ? apart : -apart, group->size);
}

typedef HALO_ARRAY(halo_keyed) step_list;
typedef HALO_ARRAY(halo_queue) queue_list;

static halo_status add_ring_queue(halo_program *program, int first, int end, queue_list *queues) {
    int *messages = halo_pool_alloc(&program->pool, (size_t)(end - first), sizeof *messages);
    if (!messages) return HALO_ERR_MEMORY;
    for (int i = first; i < end; i++) messages[i - first] = i;
    return HALO_PUSH(queues, (halo_queue){end - first, RING_DEPTH, messages});
}

static halo_status add_shared_queue(halo_program *program, step_list *steps, queue_list *queues) {
    if (steps->count == 0) return HALO_OK;
    halo_queue queue = {(int)steps->count, .messages = halo_pool_alloc(&program->pool, steps->count, sizeof(int))};
    if (!queue.messages) return HALO_ERR_MEMORY;
    HALO_TRY(halo_sort_keyed(steps->items, steps->count));
    int64_t largest = 1;
    for (int i = 0; i < queue.count; i++) {
        const halo_message *message = program->routes[queue.messages[i] = (int)steps->items[i].item].message;
        largest = halo_int_max(largest, (int64_t)halo_round_up((size_t)message->bytes, HALO_CACHE_LINE));
    }
    const int64_t fitting = halo_int_max(in_flight_bytes(program->options) / largest, 1);
    queue.depth = (int)halo_int_min(fitting, halo_int_min(queue.count, MOST_DEPTH));
    return HALO_PUSH(queues, queue);
}

static halo_status add_queues(halo_program *program, int first, int limit, step_list *steps, queue_list *queues) {
    steps->count = 0;
    for (int end; first < limit; first = after_run(first, end)) {
        end = run_end(&program->schedule, first);
        if (end == first && program->routes[first].channel->one_slot && first >= program->nsends)
            return HALO_FAIL(HALO_ERR_UNSUPPORTED, "a source has come to overlap another array since commit");
        if (end == first) continue;
        program->routes[first].queued = end - first;
        const bool has_ring = program->routes[first].channel->ops->ring != HALO_RING_NONE;
        if (has_ring) HALO_TRY(add_ring_queue(program, first, end, queues));
        for (int i = first; !has_ring && i < end; i++)
            HALO_TRY(HALO_PUSH(steps, (halo_keyed){(uint64_t)(i - first) << 32 | distance_of(program, i), (size_t)i}));
    }
    return add_shared_queue(program, steps, queues);
}

/* Receives go before sends, and near ranks before far ones. */
static uint64_t queue_priority(const void *item, const void *user) {
    const halo_program *program = user;
    const int message = ((const halo_queue *)item)->messages[0];
    return (uint64_t)(message < program->nsends) << 32 | distance_of(program, message);
}

halo_status halo_program_make_queues(halo_program *program) {
    step_list steps = {0};
    queue_list queues = {0};
    halo_status status = add_queues(program, 0, program->nsends, &steps, &queues);
    if (status == HALO_OK) status = add_queues(program, program->nsends, program->nmessages, &steps, &queues);
    if (status == HALO_OK) status = HALO_SORT(&queues, queue_priority, program);
    if (status == HALO_OK && queues.count > 0) {
        program->queues = halo_pool_copy(&program->pool, queues.items, queues.count, sizeof(halo_queue));
        if (program->queues) program->nqueues = (int)queues.count;
        if (!program->queues) status = HALO_ERR_MEMORY;
    }
    free(steps.items);
    free(queues.items);
    return status;
}

static const halo_message *first_message(const halo_program *program, const halo_task *task) {
    return task->nmessages > 0 ? program->routes[task->messages[0]].message : NULL;
}

static uint64_t is_queued(const void *task, const void *program) {
    const halo_message *message = first_message(program, task);
    return message && message->paced;
}

/* A rank that receives more than its cache holds stores all of it past the caches, however small each chunk is. */
static void bypass_caches(const halo_program *program) {
    const halo_schedule *schedule = &program->schedule;
    int64_t written = schedule->own_bulk_bytes;
    for (int i = 0; i < schedule->nrecvs; i++) written += schedule->recvs[i].bulk ? schedule->recvs[i].bytes : 0;
    if (!halo_bytes_outgrow_cache(written)) return;
    for (const halo_task *task = program->tasks; task < program->tasks + program->ntasks; task++) {
        const halo_message *message = first_message(program, task);
        if (task->on_device || !(message ? message->bulk : schedule->own_bulk_bytes > 0)) continue;
        halo_host_program_bypass(task->host, schedule->narrays);
        if (task->direct) halo_host_program_bypass(task->direct, schedule->narrays);
    }
}

/*
 * A task times ordinary and streaming stores over its first runs, and keeps the faster. The chunks that use one slot
 * count as runs of the first of them, which settles that sooner. A chunk of quite another size chooses alone.
 */
static void share_choice_of_stores(halo_program *program, const halo_queue *queue) {
    for (int slot = 0; slot < queue->depth; slot++) {
        const halo_route *chooser = NULL;
        for (int i = slot; i < queue->count; i += queue->depth) {
            const halo_route *route = &program->routes[queue->messages[i]];
            if (route->ntasks == 0 || !program->tasks[route->task].streaming) continue;
            if (!chooser) chooser = route;
            if (llabs(route->message->bytes - chooser->message->bytes) < chooser->message->bytes / 4)
                program->tasks[route->task].chooser = chooser->task - route->task;
        }
    }
}

halo_status halo_program_adopt_bulk_tasks(halo_program *program) {
    bypass_caches(program);
    if (program->nqueues == 0) return HALO_OK;
    HALO_TRY(halo_sort_by(program->tasks, (size_t)program->ntasks, sizeof(halo_task), is_queued, program));
    for (int i = 0; i < program->ntasks; i++) {
        halo_task *task = &program->tasks[i];
        if (!is_queued(task, program)) continue;
        assert(task->nmessages == 1 && program->routes[task->messages[0]].ntasks == 1);
        program->routes[task->messages[0]].task = i;
        program->nqueued_tasks++;
    }
    for (int i = 0; i < program->nqueues; i++) share_choice_of_stores(program, &program->queues[i]);
    return HALO_OK;
}
