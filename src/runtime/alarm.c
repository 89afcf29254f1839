/* The message by which a plan that has failed keeps its peers from waiting for ever. */
#include "runtime/wiring.h"

/* The length of an alarm tells, modulo this, how many exchanges got through. Peers are never half of it apart. */
enum { ALARM_LENGTHS = 64 };

void halo_wiring_raise_alarm(const halo_wiring *wiring) {
    static const char filler[ALARM_LENGTHS];
    halo_tags_burn(&wiring->ctx->tags, wiring->remnant.number);
    for (int p = 0; p < wiring->npeers && halo_mpi_alive(); p++) {
        MPI_Request request;
        if (MPI_Isend(filler, (int)(wiring->through % ALARM_LENGTHS), MPI_BYTE, wiring->peers[p].rank,
                      halo_tag_of(wiring->remnant.number, HALO_TAG_ALARM), wiring->ctx->group.comm,
                      &request) == MPI_SUCCESS)
            (void)MPI_Request_free(&request);
    }
}

halo_status halo_wiring_hear_alarm(const halo_wiring *wiring, const halo_peer *peer) {
    const int tag = halo_tag_of(wiring->remnant.number, HALO_TAG_ALARM);
    int raised, through;
    MPI_Status envelope;
    HALO_TRY(HALO_MPI(MPI_Iprobe(peer->rank, tag, wiring->ctx->group.comm, &raised, &envelope)));
    if (!raised) return HALO_OK;
    HALO_TRY(HALO_MPI(MPI_Get_count(&envelope, MPI_BYTE, &through)));
    if (((uint64_t)through - wiring->through - 1) % ALARM_LENGTHS < ALARM_LENGTHS / 2) return HALO_OK;
    char filler[ALARM_LENGTHS];
    (void)MPI_Recv(filler, through, MPI_BYTE, peer->rank, tag, wiring->ctx->group.comm, MPI_STATUS_IGNORE);
    return HALO_FAIL(HALO_ERR_TRANSPORT, "the plan has failed on rank %d, which reports why", peer->rank);
}
