/*
 * What a group does when one of its MPI calls fails. MPI's state is then undefined, so the call is not made again, and
 * the collective that the other ranks wait in will never end. The rank sends each of them an alarm instead, which
 * their waits look for. From then on every step of the group fails at once, with that rank's error message.
 *
 * A collective cannot be cancelled, so MPI may still use its memory at any later time. That memory is therefore part
 * of the alarm, which is never freed once it has been raised.
 *
 * A group on the program's own communicator has no tag for an alarm. Each function takes NULL for that.
 */
#ifndef HALO_COMM_GROUP_ALARM_H
#define HALO_COMM_GROUP_ALARM_H

#include "comm/mpi_calls.h"

enum { HALO_TAG_EVEN_LETTER, HALO_TAG_ODD_LETTER, HALO_TAG_GATHER, HALO_TAG_GROUP_ALARM, HALO_FIRST_PLAN_TAG };

/* The most that one MPI call of a group moves. */
enum { HALO_PIECE_BYTES = 64 << 10 };

typedef struct halo_group_alarm halo_group_alarm;

/* NULL if memory runs out. */
halo_group_alarm *halo_group_alarm_create(MPI_Comm comm, int rank, int size);
void halo_group_alarm_destroy(halo_group_alarm *alarm);

/* Memory to hand to MPI: HALO_PIECE_BYTES of it, and a word for a reduction that runs alongside. */
void *halo_group_alarm_piece(halo_group_alarm *alarm);
int64_t *halo_group_alarm_word(halo_group_alarm *alarm);

/* The rank whose alarm this one has raised or heard, or -1. Thread-safe. */
int halo_group_alarm_raiser(const halo_group_alarm *alarm);

/* That rank's failure, or HALO_OK. Thread-safe. */
halo_status halo_group_alarm_status(const halo_group_alarm *alarm);

/* Raises the alarm if `status` is a failure. Returns `status`. */
halo_status halo_group_alarm_raise(halo_group_alarm *alarm, halo_status status);

/* Makes a call that other ranks depend on, unless the alarm has been raised. */
#define HALO_MPI_OR_ALARM(alarm, call)                                                                                 \
    (halo_group_alarm_raiser(alarm) >= 0 ? halo_group_alarm_status(alarm)                                              \
                                         : halo_group_alarm_raise(alarm, halo_mpi_status(call, #call)))

/* Within a collective call: fails if an alarm has come, and raises one if the wait is interrupted. */
halo_status halo_group_alarm_hear(halo_group_alarm *alarm);

/* The same outside one, from any thread. It leaves the alarm for the next collective call to hear. */
halo_status halo_group_alarm_peek(const halo_group_alarm *alarm);

/*
 * Waits for a request or an alarm, and moves all work in flight meanwhile. It raises no alarm if MPI_Test fails. After
 * `seconds`, unless that is 0, it gives HALO_ERR_TIMEOUT with no error message.
 */
halo_status halo_group_alarm_wait(halo_group_alarm *alarm, MPI_Request *request, double seconds, MPI_Status *envelope);

#endif
