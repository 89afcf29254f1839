#include "comm/group_alarm.h"

#include "core/alloc.h"
#include "core/interrupt.h"
#include "core/progress.h"

#include <stdlib.h>

struct halo_group_alarm {
    MPI_Comm comm;
    int rank, size;
    atomic_int raiser; /* written after `failure` */
    halo_failure failure;
    int64_t word, piece[HALO_PIECE_BYTES / sizeof(int64_t)];
};

halo_group_alarm *halo_group_alarm_create(MPI_Comm comm, int rank, int size) {
    halo_group_alarm *alarm = halo_calloc(1, sizeof *alarm);
    if (!alarm) return NULL;
    alarm->comm = comm;
    alarm->rank = rank;
    alarm->size = size;
    atomic_init(&alarm->raiser, -1);
    return alarm;
}

void halo_group_alarm_destroy(halo_group_alarm *alarm) {
    if (halo_group_alarm_raiser(alarm) < 0) free(alarm);
}

void *halo_group_alarm_piece(halo_group_alarm *alarm) {
    return alarm ? alarm->piece : NULL;
}

int64_t *halo_group_alarm_word(halo_group_alarm *alarm) {
    return alarm ? &alarm->word : NULL;
}

int halo_group_alarm_raiser(const halo_group_alarm *alarm) {
    return alarm ? atomic_load(&alarm->raiser) : -1;
}

halo_status halo_group_alarm_status(const halo_group_alarm *alarm) {
    return halo_group_alarm_raiser(alarm) < 0 ? HALO_OK : halo_failure_raise(&alarm->failure);
}

halo_status halo_group_alarm_raise(halo_group_alarm *alarm, halo_status status) {
    if (status == HALO_OK || !alarm || halo_group_alarm_raiser(alarm) >= 0) return status;
    halo_error_set("on rank %d: %s; the context can only be destroyed", alarm->rank, halo_last_error());
    (void)halo_failure_keep(&alarm->failure, status);
    atomic_store(&alarm->raiser, alarm->rank);
    /* To each rank directly: one that has left halo would pass nothing on. */
    for (int peer = 0; peer < alarm->size; peer++) {
        MPI_Request request;
        if (peer != alarm->rank && MPI_Isend(&alarm->failure, sizeof alarm->failure, MPI_BYTE, peer,
                                             HALO_TAG_GROUP_ALARM, alarm->comm, &request) == MPI_SUCCESS)
            (void)MPI_Request_free(&request);
    }
    return status;
}

/* `*raiser` is -1 if no alarm has come. */
static halo_status probe(const halo_group_alarm *alarm, int *raiser) {
    int found;
    MPI_Status envelope;
    HALO_TRY(HALO_MPI(MPI_Iprobe(MPI_ANY_SOURCE, HALO_TAG_GROUP_ALARM, alarm->comm, &found, &envelope)));
    *raiser = found ? envelope.MPI_SOURCE : -1;
    return HALO_OK;
}

halo_status halo_group_alarm_hear(halo_group_alarm *alarm) {
    if (!alarm || halo_group_alarm_raiser(alarm) >= 0) return halo_group_alarm_status(alarm);
    int raiser = -1;
    HALO_TRY(halo_group_alarm_raise(alarm, probe(alarm, &raiser)));
    if (raiser < 0) return halo_group_alarm_raise(alarm, halo_interrupt_check(HALO_ERR_TRANSPORT));
    halo_failure heard;
    HALO_TRY(HALO_MPI_OR_ALARM(
        alarm, MPI_Recv(&heard, sizeof heard, MPI_BYTE, raiser, HALO_TAG_GROUP_ALARM, alarm->comm, MPI_STATUS_IGNORE)));
    alarm->failure = heard;
    atomic_store(&alarm->raiser, raiser);
    return halo_failure_raise(&heard);
}

halo_status halo_group_alarm_peek(const halo_group_alarm *alarm) {
    if (!alarm || halo_group_alarm_raiser(alarm) >= 0) return halo_group_alarm_status(alarm);
    int raiser;
    HALO_TRY(probe(alarm, &raiser));
    if (raiser < 0) return HALO_OK;
    return HALO_FAIL(HALO_ERR_TRANSPORT, "a collective call has failed on rank %d, which reports why", raiser);
}

halo_status halo_group_alarm_wait(halo_group_alarm *alarm, MPI_Request *request, double seconds, MPI_Status *envelope) {
    halo_waiter waiter = {0};
    for (double since = 0;;) {
        int done = 0;
        HALO_TRY(HALO_MPI(MPI_Test(request, &done, envelope)));
        if (done) return HALO_OK;
        if (!halo_wait_round(&waiter)) continue;
        HALO_TRY(halo_group_alarm_hear(alarm));
        if (since == 0) since = halo_seconds();
        if (seconds != 0 && halo_seconds() - since >= seconds) return HALO_ERR_TIMEOUT;
    }
}
