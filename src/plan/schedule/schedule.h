/* A schedule is what one rank does in an exchange: its messages and its copies. Only its bindings change. */
#ifndef HALO_PLAN_SCHEDULE_SCHEDULE_H
#define HALO_PLAN_SCHEDULE_SCHEDULE_H

#include "core/copy.h"
#include "core/text.h"
#include "plan/spec/footprint.h"
#include "plan/spec/spec.h"

/* Bytes for one other rank. A pair's messages have the same sizes and order at both ends. */
typedef struct {
    int peer;
    int64_t bytes;  /* 1 or more */
    int array;      /* if this end is one span of an array, which then needs no copy: that array; else -1 */
    int64_t offset; /* of that span, from the array's `data` */
    bool variable;  /* a whole variable face, in place at both ends: at most `bytes` travel */
    bool bulk;      /* it fills fields from their sources. Such messages are the last of a pair */
    bool paced;     /* a bulk message that may wait for the buffer of an earlier one; so may all of its pair and flow */
} halo_message;

/* A variable face that a rank sends to itself. The runtime copies it, because its size changes. */
typedef struct {
    int from, to; /* arrays */
} halo_loopback;

/*
 * Faces and lists that a reverse plan combines into may overlap. The schedule then writes them all through one
 * array, so each must stay `distance` bytes after that one.
 */
typedef struct {
    int array, base;
    int64_t distance;
} halo_alias;

/* Where an array of a reverse plan was last seen to suit the schedule. */
typedef struct {
    int array;
    uintptr_t checked; /* its `data` then, or 0 */
    int64_t low;       /* from its `data` to its lowest byte */
} halo_binding;

/*
 * Slots number the arrays, then the sends, the receives and the scratch buffers; every buffer is aligned to 64
 * bytes. Each copy is simplified, and touches at least one array. All its arrays are in one kind of memory, which
 * says whether the host or the device runs it. Copies are listed field by field.
 */
typedef struct {
    int narrays, nsends, nrecvs, nscratch, nloopbacks;
    halo_message *sends, *recvs; /* by peer, then in order */
    int64_t *scratch_bytes;
    halo_loopback *loopbacks;

    halo_copy_list pack;   /* from an array to a send or to scratch; moves only */
    halo_copy_list local;  /* needs no buffer, and may run at any time in the exchange */
    halo_copy_list unpack; /* to an array, from receives, scratch and arrays */

    /* Unpacking, but for that of paced messages, must wait for all packing: it reads scratch, or writes elements that
     * are also sent. */
    bool ordered;

    int64_t own_bulk_bytes; /* that fields get from their sources within the rank */

    HALO_ARRAY(halo_alias) aliases;
    HALO_ARRAY(halo_binding) bindings; /* none if no rebind can matter */
    halo_footprint_list footprints;    /* one for each binding, with its number as `array` */
    void *pair_memory;                 /* in which to look for overlaps among those */

    halo_pool pool;
} halo_schedule;

static inline int halo_send_slot(const halo_schedule *schedule, int send) {
    return schedule->narrays + send;
}

static inline int halo_recv_slot(const halo_schedule *schedule, int recv) {
    return halo_send_slot(schedule, schedule->nsends) + recv;
}

static inline int halo_scratch_slot(const halo_schedule *schedule, int scratch) {
    return halo_recv_slot(schedule, schedule->nrecvs) + scratch;
}

static inline int halo_slot_count(const halo_schedule *schedule) {
    return halo_scratch_slot(schedule, schedule->nscratch);
}

/* Refuses elements that are written twice, or written and read, at the arrays' present addresses. */
halo_status halo_schedule_check_overlap(const halo_schedule *schedule, const halo_spec *spec);

/*
 * Fails if the arrays, which all have addresses, were rebound so that they need another schedule: an alias no longer
 * holds, or a reverse plan's arrays have come to overlap. It allocates nothing.
 */
halo_status halo_schedule_check_aliases(halo_schedule *schedule, const halo_spec *spec);

/* One line for each message and each copy. */
void halo_schedule_print(const halo_schedule *schedule, halo_text *text);

/* Leaves it zeroed. */
void halo_schedule_clear(halo_schedule *schedule);

#endif
