/*
 * Letters reach ranks that do not expect them. Each is sent synchronously. A rank whose letters have all been taken
 * enters a nonblocking reduction, and takes letters until that ends: by then every letter of every rank has arrived.
 * The reduction also carries the ranks' statuses, so a delivery is one collective call.
 *
 * Letters travel in pieces, so that one that finds no memory can still be taken whole, to release its writer. A receive
 * that truncates is no way out: Open MPI 4.1 then writes beyond the buffer.
 */
#include "comm/delivery.h"

#include "core/progress.h"

#include <stdlib.h>

/* A rank can be one delivery ahead of another, but never two. */
static int tag_of(const halo_group *group) {
    return group->deliveries % 2 ? HALO_TAG_ODD_LETTER : HALO_TAG_EVEN_LETTER;
}

/* Takes one piece, if one is waiting. */
static halo_status take(halo_group *group, halo_mail *inbox, halo_failure *failure, int *found) {
    halo_group_alarm *alarm = group->alarm;
    MPI_Status envelope;
    HALO_TRY(HALO_MPI_OR_ALARM(alarm, MPI_Iprobe(MPI_ANY_SOURCE, tag_of(group), group->comm, found, &envelope)));
    if (!*found) return HALO_OK;
    int bytes = 0;
    HALO_TRY(HALO_MPI_OR_ALARM(alarm, MPI_Get_count(&envelope, MPI_BYTE, &bytes)));
    const int peer = envelope.MPI_SOURCE;
    void *piece = halo_group_alarm_piece(alarm);
    MPI_Request request;
    HALO_TRY(HALO_MPI_OR_ALARM(alarm, MPI_Irecv(piece, bytes, MPI_BYTE, peer, tag_of(group), group->comm, &request)));
    const halo_status status = halo_group_alarm_wait(alarm, &request, 0, MPI_STATUS_IGNORE);
    /* A receive that has ended, however badly, keeps nobody waiting. */
    if (request != MPI_REQUEST_NULL) return halo_group_alarm_raise(alarm, status);
    (void)halo_failure_keep(failure, status == HALO_OK ? halo_mail_write(inbox, peer, piece, (size_t)bytes) : status);
    return HALO_OK;
}

/* The last piece may be empty. */
static size_t count_pieces(const halo_letter *letter) {
    return letter->bytes.count / HALO_PIECE_BYTES + 1;
}

static halo_status send(halo_group *group, const halo_letter *letter, MPI_Request sends[], int *nsends) {
    for (size_t done = 0; done <= letter->bytes.count; done += HALO_PIECE_BYTES) {
        const size_t left = letter->bytes.count - done;
        HALO_TRY(HALO_MPI(MPI_Issend(left == 0 ? NULL : letter->bytes.items + done,
                                     left < HALO_PIECE_BYTES ? (int)left : HALO_PIECE_BYTES, MPI_BYTE, letter->peer,
                                     tag_of(group), group->comm, &sends[*nsends])));
        ++*nsends;
    }
    return HALO_OK;
}

static halo_status circulate(halo_group *group, MPI_Request sends[], int nsends, halo_mail *inbox,
                             halo_failure *failure) {
    halo_group_alarm *alarm = group->alarm;
    int64_t *worst = halo_group_alarm_word(alarm);
    halo_waiter waiter = {0};
    halo_vote vote;
    MPI_Request reduction = MPI_REQUEST_NULL;
    for (int sent = 0, ended = 0; !ended;) {
        int found = 0;
        HALO_TRY(take(group, inbox, failure, &found));
        if (sent) {
            HALO_TRY(HALO_MPI_OR_ALARM(alarm, MPI_Test(&reduction, &ended, MPI_STATUS_IGNORE)));
        } else {
            HALO_TRY(HALO_MPI_OR_ALARM(alarm, MPI_Testall(nsends, sends, &sent, MPI_STATUSES_IGNORE)));
            if (sent) {
                halo_vote_cast(group, halo_failure_raise(failure), &vote);
                *worst = vote.worst;
                HALO_TRY(HALO_MPI_OR_ALARM(
                    alarm, MPI_Iallreduce(MPI_IN_PLACE, worst, 1, MPI_INT64_T, MPI_MAX, group->comm, &reduction)));
            }
        }
        if (!found && !ended && halo_wait_round(&waiter)) HALO_TRY(halo_group_alarm_hear(alarm));
    }
    vote.worst = *worst;
    return halo_vote_count(group, &vote);
}

/* Empties the outbox. A letter can fail to arrive after the rank has voted, which `*own` then tells. */
static halo_status deliver(halo_group *group, halo_status *own, halo_mail *outbox, halo_mail *inbox) {
    halo_failure failure;
    failure.status = HALO_OK;
    (void)halo_failure_keep(&failure, *own);
    size_t pieces = 0;
    for (size_t i = 0; i < outbox->count; i++) pieces += count_pieces(&outbox->items[i]);
    MPI_Request *sends = halo_calloc(pieces, sizeof(MPI_Request));
    if (!sends) (void)halo_failure_keep(&failure, HALO_ERR_MEMORY);
    int nsends = 0;
    for (size_t i = 0; sends && i < outbox->count && failure.status == HALO_OK; i++)
        (void)halo_failure_keep(&failure, send(group, &outbox->items[i], sends, &nsends));

    halo_mail_clear(inbox);
    MPI_Request none;
    const halo_status status = circulate(group, sends ? sends : &none, nsends, inbox, &failure);
    group->deliveries++;
    free(sends);
    /* After an alarm MPI may still read the letters, which must then stay for ever. */
    if (nsends > 0 && halo_group_alarm_raiser(group->alarm) >= 0) *outbox = (halo_mail){0};
    halo_mail_clear(outbox);
    if (status == HALO_OK) *own = halo_failure_raise(&failure);
    return status;
}

halo_status halo_group_correspond(halo_group *group, halo_status *own, int nsteps, halo_mail_step *take_step,
                                  void *user) {
    halo_mail inbox = {0}, outbox = {0};
    halo_status status = HALO_OK;
    for (int step = 0; step < nsteps && status == HALO_OK; step++) {
        if (*own == HALO_OK) *own = take_step(user, step, &inbox, &outbox);
        if (step + 1 < nsteps) status = deliver(group, own, &outbox, &inbox);
    }
    halo_mail_clear(&inbox);
    halo_mail_clear(&outbox);
    return status;
}
