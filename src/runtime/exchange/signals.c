#include "runtime/exchange/signals.h"

#include "kernels/gpu_signal.h"
#include "runtime/exchange/watch.h"
#include "transport/link.h"

#include <assert.h>

typedef struct halo_gpu_link_state link_state;
static_assert(sizeof(link_state) <= HALO_LINK_STATE_BYTES, "the transport makes room for it");

struct halo_signals {
    const halo_program *program;
    int nlinks, nslots;
    const halo_link **links;
    int *messages;                /* of each slot */
    struct halo_gpu_slots *slots; /* on the device, where the links follow them */
    halo_kernel *kernel;
    struct halo_gpu_signal_arguments arguments;
    halo_flag_step *batch; /* that waits for the bells, or NULL */

    halo_watch watch;
    uint32_t watched, warned; /* the numbers of exchanges */
    bool *awaited;            /* for each peer */
};

halo_signal_census halo_signals_count(const halo_program *program) {
    halo_signal_census census = {0};
    for (int i = 0; i < program->nmessages; i++) {
        const halo_link *link = halo_channel_link(program->connections->channels[i]);
        census.by_host += !link;
        census.by_device += link != NULL;
        census.by_bell += link && link->own.shares_turns;
    }
    return census;
}

/* Lists the signalled messages of a range, and returns their link or NULL. */
static const halo_link *add_slots(halo_signals *signals, halo_messages range, struct halo_gpu_slots slots[]) {
    const halo_link *found = NULL;
    for (int i = range.first; i < range.end; i++) {
        const halo_channel *channel = signals->program->routes[i].channel;
        if (!halo_channel_link(channel)) continue;
        assert(signals->program->routes[i].message->array < 0);
        found = halo_channel_link(channel);
        signals->messages[signals->nslots] = i;
        slots[signals->nslots++] =
            (struct halo_gpu_slots){channel->ring[1], {channel->ring[0], channel->ring[1]}, NULL};
    }
    return found;
}

static void add_link(halo_signals *signals, const halo_peer *peer, struct halo_gpu_slots slots[],
                     struct halo_gpu_link links[]) {
    const int first = signals->nslots;
    const halo_link *sent = add_slots(signals, peer->sends, slots);
    const int nsends = signals->nslots - first;
    const halo_link *received = add_slots(signals, peer->recvs, slots), *link = sent ? sent : received;
    if (!link) return;
    signals->links[signals->nlinks] = link;
    links[signals->nlinks++] = (struct halo_gpu_link){.counter = link->own.counter,
                                                      .peer_counter = link->theirs.counter,
                                                      .state = link->own.state_on_device,
                                                      .peer_state = link->theirs.state_on_device,
                                                      .slots = signals->slots + first,
                                                      .nsends = (unsigned)nsends,
                                                      .nslots = (unsigned)(signals->nslots - first),
                                                      .has_bell = link->own.shares_turns,
                                                      .peer_has_bell = link->theirs.shares_turns};
}

static halo_status upload(halo_signals *signals, size_t nslots, halo_pool *pool, void *stream) {
    static const uint32_t zero = 0;
    const halo_connections *all = signals->program->connections;
    halo_device *device = signals->program->device;
    const size_t bytes = nslots * sizeof(struct halo_gpu_slots) + (size_t)all->npeers * sizeof(struct halo_gpu_link);
    struct halo_gpu_slots *slots = halo_pool_alloc(pool, 1, bytes);
    if (!slots) return HALO_ERR_MEMORY;
    HALO_TRY(device->ops->alloc(device, HALO_SPACE_DEVICE, bytes, (void **)&signals->slots));
    for (int p = 0; p < all->npeers; p++)
        add_link(signals, &all->peers[p], slots, (struct halo_gpu_link *)(slots + nslots));
    signals->arguments.links = (struct halo_gpu_link *)(signals->slots + nslots);
    signals->arguments.count = (unsigned)signals->nlinks;
    for (int i = 0; i < signals->nlinks; i++)
        HALO_TRY(device->ops->copy(device, signals->links[i]->own.counter, &zero, sizeof zero, stream));
    return device->ops->copy(device, signals->slots, slots, bytes, stream);
}

static halo_status make_batch(halo_signals *signals, halo_pool *pool) {
    signals->batch = halo_pool_alloc(pool, 2 * (size_t)signals->nlinks, sizeof(halo_flag_step));
    if (!signals->batch) return HALO_ERR_MEMORY;
    for (int i = 0; i < signals->nlinks; i++) {
        link_state *state = signals->links[i]->own.state_on_device;
        signals->batch[i] = (halo_flag_step){&state->waiting, 1, false};
        signals->batch[signals->nlinks + i] = (halo_flag_step){(uint32_t *)state, 1, true};
    }
    return HALO_OK;
}

static uint64_t nanoseconds(double seconds) {
    return seconds > 0 && seconds < 1e9 ? (uint64_t)(seconds * 1e9) + 1 : 0;
}

halo_status halo_signals_create(const halo_program *program, halo_pool *pool, void *stream, halo_signals **made) {
    const halo_signal_census census = halo_signals_count(program);
    const size_t npeers = (size_t)program->connections->npeers;
    halo_signals *signals = *made = halo_pool_alloc(pool, 1, sizeof *signals);
    if (!signals) return HALO_ERR_MEMORY;
    *signals = (halo_signals){
        program, .links = (const halo_link **)halo_pool_alloc(pool, npeers, sizeof(halo_link *)),
        .messages = halo_pool_alloc(pool, (size_t)census.by_device, sizeof(int)),
        .arguments = {.timeout = nanoseconds(program->options->timeout), .stall = nanoseconds(program->options->stall)},
        .awaited = halo_pool_alloc(pool, npeers, sizeof(bool))};
    if (!signals->links || !signals->messages || !signals->awaited) return HALO_ERR_MEMORY;
    HALO_TRY(halo_gpu_signal_get(program->device, &signals->kernel));
    HALO_TRY(upload(signals, (size_t)census.by_device, pool, stream));
    return census.by_bell > 0 ? make_batch(signals, pool) : HALO_OK;
}

void halo_signals_destroy(halo_signals *signals) {
    halo_device *device = signals->program->device;
    if (signals->slots) (void)device->ops->free(device, HALO_SPACE_DEVICE, signals->slots);
}

void halo_signals_bind(const halo_signals *signals, char *base[]) {
    for (int i = 0; i < signals->nslots; i++)
        base[halo_message_slot(signals->program, signals->messages[i])] = halo_gpu_indirect(&signals->slots[i].current);
}

static halo_status launch(const halo_signals *signals, unsigned action, void *stream) {
    struct halo_gpu_signal_arguments arguments = signals->arguments;
    arguments.action = action;
    return halo_gpu_signal_launch(signals->program->device, signals->kernel, &arguments, stream);
}

halo_status halo_signals_post(const halo_signals *signals, void *stream) {
    return launch(signals, HALO_SIGNAL_POST, stream);
}

halo_status halo_signals_await(const halo_signals *signals, void *stream) {
    halo_device *device = signals->program->device;
    if (!signals->batch) return launch(signals, HALO_SIGNAL_AWAIT, stream);
    return device->ops->stream_batch(device, stream, signals->batch, 2 * signals->nlinks);
}

#define READ(place) __atomic_load_n(place, __ATOMIC_ACQUIRE)

static const link_state *state_of(const halo_signals *signals, int link) {
    return signals->links[link]->own.state;
}

static int rank_of(const halo_signals *signals, int link) {
    return signals->program->connections->peers[signals->links[link]->peer].rank;
}

static void report_stall(halo_signals *signals, const halo_exchange *exchange, int link) {
    const halo_program *program = signals->program;
    const uint32_t stalled = READ(&state_of(signals, link)->stalled);
    if ((int32_t)(stalled - signals->warned) <= 0 || stalled == 0) return;
    signals->warned = stalled;
    halo_log((halo_log_level)program->options->log, HALO_LOG_WARN, "rank %d: %s has waited over %.3g s for rank %d",
             program->connections->network->group->rank, exchange->meter->label, program->options->stall,
             rank_of(signals, link));
}

halo_status halo_signals_check(halo_signals *signals, const halo_exchange *exchange) {
    int stopped = -1;
    for (int i = 0; i < signals->nlinks; i++) {
        const unsigned char *bell = state_of(signals, i)->bell;
        report_stall(signals, exchange, i);
        if (READ(&bell[HALO_BELL_STOPPED]) == HALO_STOP_TIMED_OUT)
            return HALO_FAIL(HALO_ERR_TIMEOUT, "timed out after %g s, waiting for rank %d",
                             signals->program->options->timeout, rank_of(signals, i));
        if (READ(&bell[HALO_BELL_PEER_STOPPED]) && stopped < 0) stopped = rank_of(signals, i);
    }
    if (stopped < 0) return HALO_OK;
    return HALO_FAIL(HALO_ERR_TRANSPORT, "the plan has failed on rank %d, which reports why", stopped);
}

/* The bell is read first: the GPU clears it only after `waiting`. */
static bool is_awaited(const link_state *state) {
    return READ((const uint32_t *)state) == 0 && READ(&state->waiting) != 0;
}

bool halo_signals_are_awaited(const halo_signals *signals) {
    for (int i = 0; i < signals->nlinks; i++)
        if (is_awaited(state_of(signals, i))) return true;
    return false;
}

halo_status halo_signals_watch(halo_signals *signals, const halo_exchange *exchange, bool may_call_mpi) {
    const link_state *waiting = NULL;
    for (int i = 0; i < signals->nlinks; i++) {
        const bool awaited = signals->awaited[signals->links[i]->peer] = is_awaited(state_of(signals, i));
        if (awaited) waiting = state_of(signals, i);
    }
    if (!waiting) return HALO_OK;
    const uint32_t number = READ(&waiting->number);
    if (number != signals->watched) signals->watch = (halo_watch){0};
    signals->watched = number;
    signals->watch.awaited = signals->awaited;
    signals->watch.warned = signals->warned == number;
    const halo_status status =
        halo_watch_check(&signals->watch, exchange, signals->program->options->timeout, may_call_mpi);
    if (signals->watch.warned) signals->warned = number;
    return status;
}

/* The peer is told first, because this GPU then packs with no regard for the slot that the peer may be reading. */
void halo_signals_stop(const halo_signals *signals) {
    for (int i = 0; i < signals->nlinks; i++) {
        link_state *own = signals->links[i]->own.state, *theirs = signals->links[i]->theirs.state;
        if (READ(&own->bell[HALO_BELL_STOPPED])) continue;
        __atomic_store_n(&theirs->bell[HALO_BELL_PEER_STOPPED], 1, __ATOMIC_SEQ_CST);
        __atomic_store_n(&own->bell[HALO_BELL_STOPPED], HALO_STOP_FAILED, __ATOMIC_SEQ_CST);
    }
}
