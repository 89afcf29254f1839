#include "runtime/exchange/watch.h"

#include "runtime/diagnostics/checksums.h"
#include "transport/alarm.h"

#include <stdio.h>

/* Seconds. A peer that has just ended may have left its last message on the way. */
static const double GRACE = 1;

static bool any_awaited(const halo_exchange *exchange, halo_messages range) {
    for (int i = range.first; i < range.end; i++) {
        const halo_message_state state = exchange->pending.messages[i].state;
        if (state == HALO_MESSAGE_BLOCKED || state == HALO_MESSAGE_MOVING) return true;
    }
    return false;
}

static bool awaits(const halo_watch *watch, const halo_exchange *exchange, const halo_peer *peer) {
    if (watch->awaited) return watch->awaited[peer - exchange->program->connections->peers];
    return any_awaited(exchange, peer->recvs) || any_awaited(exchange, peer->sends) ||
           (exchange->checksums && halo_checksums_await(exchange, (int)(peer - exchange->program->connections->peers)));
}

static void name_awaited(const halo_watch *watch, const halo_exchange *exchange, char *text, size_t size) {
    enum { ROOM_FOR_THE_REST = 40 };
    size_t length = 0;
    int unnamed = 0;
    const halo_connections *all = exchange->program->connections;
    for (const halo_peer *peer = all->peers; peer < all->peers + all->npeers; peer++) {
        if (!awaits(watch, exchange, peer)) continue;
        if (length + ROOM_FOR_THE_REST < size)
            length += (size_t)snprintf(text + length, size - length, "%srank %d", length ? ", " : "", peer->rank);
        else
            unnamed++;
    }
    if (unnamed > 0) (void)snprintf(text + length, size - length, " and %d more", unnamed);
    if (length == 0) (void)snprintf(text, size, "its stream");
}

static halo_status check_peers(halo_watch *watch, const halo_exchange *exchange, bool may_call_mpi) {
    const double now = halo_seconds();
    if (watch->since == 0) watch->since = now;
    const halo_connections *all = exchange->program->connections;
    const halo_peer *orphan = NULL;
    for (const halo_peer *peer = all->peers; peer < all->peers + all->npeers; peer++) {
        if (!awaits(watch, exchange, peer)) continue;
        if (may_call_mpi) HALO_TRY(halo_alarm_hear(all, peer));
        if (now - watch->since > GRACE / 10 && peer->mapping && halo_arena_file_is_orphan(&peer->mapping->file))
            orphan = peer;
    }
    if (!orphan || watch->orphaned_since == 0) watch->orphaned_since = orphan ? now : 0;
    if (!orphan || now - watch->orphaned_since < GRACE) return HALO_OK;
    return HALO_FAIL(HALO_ERR_TRANSPORT, "rank %d has died, or has ended without making this exchange", orphan->rank);
}

halo_status halo_watch_check(halo_watch *watch, const halo_exchange *exchange, double timeout, bool may_call_mpi) {
    const halo_options *options = exchange->program->options;
    HALO_TRY(check_peers(watch, exchange, may_call_mpi));

    const double waited = halo_seconds() - watch->since;
    const bool timed_out = timeout > 0 && waited >= timeout;
    if (!timed_out && (watch->warned || options->stall == 0 || waited < options->stall)) return HALO_OK;
    char awaited[HALO_ERROR_BYTES - 256];
    name_awaited(watch, exchange, awaited, sizeof awaited);
    const int rank = exchange->program->connections->network->group->rank;
    if (timed_out) return HALO_FAIL(HALO_ERR_TIMEOUT, "timed out after %g s, waiting for %s", timeout, awaited);
    halo_log((halo_log_level)options->log, HALO_LOG_WARN, "rank %d: %s has waited %.3g s for %s, and keeps waiting",
             rank, exchange->meter->label, waited, awaited);
    watch->warned = true;
    return HALO_OK;
}
