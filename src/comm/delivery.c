/*
 * Letters reach ranks that do not expect them. Each is sent synchronously; a rank whose letters have all been
 * taken enters a nonblocking barrier, and takes letters until the barrier ends.
 */
#include "comm/group.h"

#include "core/progress.h"

#include <stdlib.h>

/*
 * Letters travel in pieces, so that one that finds no memory can still be taken whole, to release its writer.
 * A receive that truncates is no way out: Open MPI 4.1 then writes beyond the buffer.
 */
enum { PIECE_BYTES = 64 << 10 };

static void discard(halo_group *group, int peer) {
    char piece[PIECE_BYTES];
    (void)MPI_Recv(piece, PIECE_BYTES, MPI_BYTE, peer, HALO_TAG_LETTER, group->comm, MPI_STATUS_IGNORE);
}

/* Takes one piece, if one is waiting. */
static halo_status take(halo_group *group, halo_mail *inbox, halo_failure *failure, int *found) {
    MPI_Status envelope;
    HALO_TRY(HALO_MPI_INSIST(MPI_Iprobe(MPI_ANY_SOURCE, HALO_TAG_LETTER, group->comm, found, &envelope)));
    if (!*found) return HALO_OK;
    int bytes;
    HALO_TRY(HALO_MPI_INSIST(MPI_Get_count(&envelope, MPI_BYTE, &bytes)));
    const int peer = envelope.MPI_SOURCE;
    MPI_Request request;
    if (halo_failure_keep(failure, halo_mail_write(inbox, peer, NULL, (size_t)bytes)) != HALO_OK) {
        discard(group, peer);
        return HALO_OK;
    }
    const halo_letter *letter = halo_mail_find(inbox, peer);
    void *data = bytes == 0 ? NULL : letter->bytes.items + letter->bytes.count - bytes;
    HALO_TRY(HALO_MPI_INSIST(MPI_Irecv(data, bytes, MPI_BYTE, peer, HALO_TAG_LETTER, group->comm, &request)));
    (void)halo_failure_keep(failure, halo_mpi_wait(&request));
    return HALO_OK;
}

/* The last piece may be empty. */
static size_t count_pieces(const halo_letter *letter) {
    return letter->bytes.count / PIECE_BYTES + 1;
}

static halo_status send(halo_group *group, const halo_letter *letter, MPI_Request sends[], int *nsends) {
    for (size_t done = 0; done <= letter->bytes.count; done += PIECE_BYTES) {
        const size_t left = letter->bytes.count - done;
        HALO_TRY(HALO_MPI(MPI_Issend(left == 0 ? NULL : letter->bytes.items + done,
                                     left < PIECE_BYTES ? (int)left : PIECE_BYTES, MPI_BYTE, letter->peer,
                                     HALO_TAG_LETTER, group->comm, &sends[*nsends])));
        ++*nsends;
    }
    return HALO_OK;
}

static halo_status circulate(halo_group *group, MPI_Request sends[], int nsends, halo_mail *inbox,
                             halo_failure *failure) {
    halo_waiter waiter = {0};
    MPI_Request barrier = MPI_REQUEST_NULL;
    for (int sent = 0, ended = 0; !ended;) {
        int found;
        HALO_TRY(take(group, inbox, failure, &found));
        if (sent) {
            HALO_TRY(halo_mpi_test(&barrier, &ended));
        } else {
            /* A letter may be lost, which the ranks can agree on only if this one stays in the loop. */
            if (halo_failure_keep(failure, HALO_MPI(MPI_Testall(nsends, sends, &sent, MPI_STATUSES_IGNORE))) != HALO_OK)
                HALO_TRY(HALO_MPI(MPI_Testall(nsends, sends, &sent, MPI_STATUSES_IGNORE)));
            if (sent) HALO_TRY(HALO_MPI_INSIST(MPI_Ibarrier(group->comm, &barrier)));
        }
        if (!found && !ended) (void)halo_wait_round(&waiter);
    }
    return HALO_OK;
}

halo_status halo_group_deliver(halo_group *group, halo_status status, halo_mail *outbox, halo_mail *inbox) {
    halo_failure failure;
    failure.status = HALO_OK;
    (void)halo_failure_keep(&failure, status);
    size_t pieces = 0;
    for (size_t i = 0; i < outbox->count; i++) pieces += count_pieces(&outbox->items[i]);
    MPI_Request *sends = halo_calloc(pieces, sizeof(MPI_Request));
    if (!sends) (void)halo_failure_keep(&failure, HALO_ERR_MEMORY);
    int nsends = 0;
    for (size_t i = 0; sends && i < outbox->count && failure.status == HALO_OK; i++)
        (void)halo_failure_keep(&failure, send(group, &outbox->items[i], sends, &nsends));

    halo_mail_clear(inbox);
    MPI_Request none;
    (void)halo_failure_keep(&failure, circulate(group, sends ? sends : &none, nsends, inbox, &failure));
    free(sends);
    halo_mail_clear(outbox);
    /* Nobody leaves the agreement before all have left the loop, so the next delivery can use the same tag. */
    return halo_group_agree(group, halo_failure_raise(&failure));
}
