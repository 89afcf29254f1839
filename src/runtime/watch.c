/* A wait that goes on: whom it waits for, and whether they are still there. */
#include "runtime/check.h"
#include "runtime/engine.h"

#include <stdio.h>

/* Seconds. A peer that has just ended may have left its last message on the way. */
static const double GRACE = 1;

static bool any_moving(const halo_engine *engine, halo_routes routes) {
    for (const halo_link *link = engine->links + routes.first; link < engine->links + routes.end; link++)
        if (link->state != HALO_LINK_DONE && (link->state != HALO_LINK_OPEN || engine->host_free)) return true;
    return false;
}

static bool awaits(const halo_engine *engine, const halo_peer *peer) {
    return any_moving(engine, peer->recvs) || any_moving(engine, peer->sends) ||
           (engine->check && halo_sums_await(engine, (int)(peer - engine->wiring->peers)));
}

static void name_awaited(const halo_engine *engine, char *text, size_t size) {
    enum { ROOM_FOR_THE_REST = 40 };
    size_t length = 0;
    int unnamed = 0;
    for (const halo_peer *peer = engine->wiring->peers; peer < engine->wiring->peers + engine->wiring->npeers; peer++) {
        if (!awaits(engine, peer)) continue;
        if (length + ROOM_FOR_THE_REST < size)
            length += (size_t)snprintf(text + length, size - length, "%srank %d", length ? ", " : "", peer->rank);
        else
            unnamed++;
    }
    if (unnamed > 0) (void)snprintf(text + length, size - length, " and %d more", unnamed);
    if (length == 0) (void)snprintf(text, size, "its stream");
}

static halo_status check_peers(halo_engine *engine, bool may_call_mpi) {
    halo_watch *watch = &engine->watch;
    const double now = halo_seconds();
    if (watch->since == 0) watch->since = now;
    const halo_wiring *wiring = engine->wiring;
    const halo_peer *orphan = NULL;
    for (const halo_peer *peer = wiring->peers; peer < wiring->peers + wiring->npeers; peer++) {
        if (!awaits(engine, peer)) continue;
        if (may_call_mpi) HALO_TRY(halo_wiring_hear_alarm(wiring, peer));
        if (now - watch->since > GRACE / 10 && peer->mapping && halo_mapping_is_orphan(peer->mapping)) orphan = peer;
    }
    if (!orphan || watch->orphaned_since == 0) watch->orphaned_since = orphan ? now : 0;
    if (!orphan || now - watch->orphaned_since < GRACE) return HALO_OK;
    return HALO_FAIL(HALO_ERR_TRANSPORT, "rank %d has died, or has ended without making this exchange", orphan->rank);
}

halo_status halo_watch_check(halo_engine *engine, double timeout, bool may_call_mpi) {
    halo_watch *watch = &engine->watch;
    const halo_options *options = engine->options;
    HALO_TRY(check_peers(engine, may_call_mpi));

    const double waited = halo_seconds() - watch->since;
    const bool timed_out = timeout > 0 && waited >= timeout;
    if (!timed_out && (watch->warned || options->stall == 0 || waited < options->stall)) return HALO_OK;
    char awaited[HALO_SENTENCE_BYTES - 256];
    name_awaited(engine, awaited, sizeof awaited);
    const int rank = engine->wiring->ctx->group.rank;
    if (timed_out) return HALO_FAIL(HALO_ERR_TIMEOUT, "timed out after %g s, waiting for %s", timeout, awaited);
    halo_log((halo_log_level)options->log, HALO_LOG_WARN, "rank %d: %s has waited %.3g s for %s, and keeps waiting",
             rank, engine->meter->label, waited, awaited);
    watch->warned = true;
    return HALO_OK;
}
