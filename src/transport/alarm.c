#include "transport/alarm.h"

/* The length of an alarm tells, modulo this, how many exchanges got through. Peers are never half of it apart. */
enum { ALARM_LENGTHS = 64 };

void halo_alarm_raise(const halo_connections *all) {
    static const char filler[ALARM_LENGTHS];
    halo_tags_burn(&all->network->tags, all->retired.number);
    for (int p = 0; p < all->npeers && halo_mpi_alive(); p++) {
        MPI_Request request;
        if (MPI_Isend(filler, (int)(all->through % ALARM_LENGTHS), MPI_BYTE, all->peers[p].rank,
                      halo_connections_tag(all, HALO_TAG_ALARM), all->network->group->comm, &request) == MPI_SUCCESS)
            (void)MPI_Request_free(&request);
    }
}

halo_status halo_alarm_hear(const halo_connections *all, const halo_peer *peer) {
    const int tag = halo_connections_tag(all, HALO_TAG_ALARM);
    int raised, through;
    MPI_Status envelope;
    HALO_TRY(HALO_MPI(MPI_Iprobe(peer->rank, tag, all->network->group->comm, &raised, &envelope)));
    if (!raised) return halo_group_alarm_peek(all->network->group->alarm);
    HALO_TRY(HALO_MPI(MPI_Get_count(&envelope, MPI_BYTE, &through)));
    if (((uint64_t)through - all->through - 1) % ALARM_LENGTHS < ALARM_LENGTHS / 2) return HALO_OK;
    char filler[ALARM_LENGTHS];
    (void)MPI_Recv(filler, through, MPI_BYTE, peer->rank, tag, all->network->group->comm, MPI_STATUS_IGNORE);
    return HALO_FAIL(HALO_ERR_TRANSPORT, "the plan has failed on rank %d, which reports why", peer->rank);
}
