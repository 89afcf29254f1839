#include "transport/alarm.h"

#include "transport/lane_channel.h"

/*
 * The length of a plan's alarm tells, modulo this, how many exchanges got through. Its peers are never half of it
 * apart. On a lane they may be, so there an alarm holds a stamp.
 */
enum { ALARM_LENGTHS = 64 };

static void send_alarm(const halo_connections *all, int number, const void *data, int bytes) {
    halo_tags_burn(&all->network->tags, number);
    for (int p = 0; p < all->npeers && halo_mpi_alive(); p++) {
        MPI_Request request;
        if (MPI_Isend(data, bytes, MPI_BYTE, all->peers[p].rank, halo_tag_of(number, HALO_TAG_ALARM),
                      all->network->group->comm, &request) == MPI_SUCCESS)
            (void)MPI_Request_free(&request);
    }
}

void halo_alarm_raise(const halo_connections *all) {
    static const char filler[ALARM_LENGTHS];
    if (all->lane)
        halo_alarm_raise_lane(all->lane, all->lane->stamp.site);
    else
        send_alarm(all, all->retired.number, filler, (int)(all->through % ALARM_LENGTHS));
}

/* With no memory for its stamp, the alarm stops all the lane's exchanges. */
void halo_alarm_raise_lane(halo_lane *lane, uint32_t site) {
    static const halo_stamp all = {.site = HALO_EVERY_SITE};
    if (!lane->connections) return;
    const halo_stamp stamp = {lane->stamp.number, site & HALO_EVERY_SITE, false};
    const halo_stamp *kept = halo_pool_copy(&lane->alarms_sent, &stamp, 1, sizeof stamp);
    send_alarm(lane->connections, lane->retired.number, kept ? kept : &all, sizeof stamp);
}

static bool stops_exchange(const halo_lane *lane, halo_stamp alarm) {
    const int32_t lead = halo_lane_lead(lane, alarm);
    return lead == 0 || (lead < 0 && alarm.site == lane->stamp.site) || alarm.site == HALO_EVERY_SITE;
}

/* An alarm may be for an exchange that this rank has yet to begin, so the lane keeps them all. */
static halo_status hear_on_lane(halo_lane *lane, int peer, int tag, bool is_waiting) {
    if (is_waiting) {
        halo_stamp_from alarm = {.rank = peer};
        HALO_TRY(HALO_MPI(MPI_Recv(&alarm.stamp, sizeof alarm.stamp, MPI_BYTE, peer, tag, lane->network->group->comm,
                                   MPI_STATUS_IGNORE)));
        HALO_TRY(HALO_PUSH(&lane->alarms_heard, alarm));
    }
    for (size_t i = 0; i < lane->alarms_heard.count; i++) {
        const halo_stamp_from *alarm = &lane->alarms_heard.items[i];
        if (alarm->rank == peer && stops_exchange(lane, alarm->stamp)) return halo_peer_has_failed(peer);
    }
    return HALO_OK;
}

halo_status halo_alarm_hear(const halo_connections *all, const halo_peer *peer) {
    const int tag = halo_connections_tag(all, HALO_TAG_ALARM);
    int raised, through;
    MPI_Status envelope;
    HALO_TRY(HALO_MPI(MPI_Iprobe(peer->rank, tag, all->network->group->comm, &raised, &envelope)));
    if (all->lane) HALO_TRY(hear_on_lane(all->lane, peer->rank, tag, raised));
    if (!raised || all->lane) return halo_group_alarm_peek(all->network->group->alarm);
    HALO_TRY(HALO_MPI(MPI_Get_count(&envelope, MPI_BYTE, &through)));
    if (((uint64_t)through - all->through - 1) % ALARM_LENGTHS < ALARM_LENGTHS / 2) return HALO_OK;
    char filler[ALARM_LENGTHS];
    (void)MPI_Recv(filler, through, MPI_BYTE, peer->rank, tag, all->network->group->comm, MPI_STATUS_IGNORE);
    return halo_peer_has_failed(peer->rank);
}
