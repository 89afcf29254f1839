#include "transport/alarm.h"

#include "core/progress.h"
#include "transport/lane_channel.h"

/* The length of an alarm tells, modulo this, how many exchanges got through. Peers are never half of it apart. */
enum { ALARM_LENGTHS = 64 };

/* Seconds. On a lane they may be, so there an alarm counts once the messages that were sent before it have had time. */
static const double LANE_GRACE = 0.1;

static void send_alarm(const halo_connections *all, int number) {
    static const char filler[ALARM_LENGTHS];
    halo_tags_burn(&all->network->tags, number);
    for (int p = 0; p < all->npeers && halo_mpi_alive(); p++) {
        MPI_Request request;
        if (MPI_Isend(filler, (int)(all->through % ALARM_LENGTHS), MPI_BYTE, all->peers[p].rank,
                      halo_tag_of(number, HALO_TAG_ALARM), all->network->group->comm, &request) == MPI_SUCCESS)
            (void)MPI_Request_free(&request);
    }
}

void halo_alarm_raise(const halo_connections *all) {
    if (all->lane)
        halo_alarm_raise_lane(all->lane);
    else
        send_alarm(all, all->retired.number);
}

void halo_alarm_raise_lane(halo_lane *lane) {
    if (lane->failed || !lane->connections) return;
    lane->failed = true;
    send_alarm(lane->connections, lane->retired.number);
}

static bool may_wait(const halo_connections *all, int through) {
    if (!all->lane) return ((uint64_t)through - all->through - 1) % ALARM_LENGTHS < ALARM_LENGTHS / 2;
    if (all->lane->alarm_heard_at == 0) all->lane->alarm_heard_at = halo_seconds();
    return halo_seconds() - all->lane->alarm_heard_at < LANE_GRACE;
}

halo_status halo_alarm_hear(const halo_connections *all, const halo_peer *peer) {
    const int tag = halo_connections_tag(all, HALO_TAG_ALARM);
    int raised, through;
    MPI_Status envelope;
    HALO_TRY(HALO_MPI(MPI_Iprobe(peer->rank, tag, all->network->group->comm, &raised, &envelope)));
    if (!raised) return halo_group_alarm_peek(all->network->group->alarm);
    HALO_TRY(HALO_MPI(MPI_Get_count(&envelope, MPI_BYTE, &through)));
    if (may_wait(all, through)) return HALO_OK;
    char filler[ALARM_LENGTHS];
    (void)MPI_Recv(filler, through, MPI_BYTE, peer->rank, tag, all->network->group->comm, MPI_STATUS_IGNORE);
    return HALO_FAIL(HALO_ERR_TRANSPORT, "the plan has failed on rank %d, which reports why", peer->rank);
}
