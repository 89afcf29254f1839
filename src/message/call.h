/* One call to MPI, and the request that holds its state. */
#ifndef HALO_MESSAGE_CALL_H
#define HALO_MESSAGE_CALL_H

#include "core/progress.h"
#include "message/buffer.h"

#include <halo/message.h>

typedef enum {
    HALO_CALL_SEND,
    HALO_CALL_RECV,
    HALO_CALL_BCAST,
    HALO_CALL_REDUCE,
    HALO_CALL_ALLREDUCE,
    HALO_CALL_GATHER,
    HALO_CALL_SCATTER,
    HALO_CALL_ALLTOALL
} halo_call_kind;

typedef struct {
    halo_call_kind kind;
    MPI_Comm comm;
    int peer; /* or root */
    int tag;
    MPI_Op op;
    bool in_place;
} halo_call;

typedef enum { HALO_STAGE_QUEUED, HALO_STAGE_POSTED, HALO_STAGE_DELIVERED } halo_stage;

struct halo_request {
    halo_work work;     /* in the list of work in flight if `deferred` */
    halo_request *next; /* in the queue */
    halo_context *ctx;
    halo_call call;
    halo_buffer out, in;
    /* While it is QUEUED, any thread may post it: so only the holder of the work's lock touches it. */
    _Atomic halo_stage stage;
    bool deferred, cancelled;
    MPI_Request *parts, only_part; /* a long reduction has several */
    int nparts;                    /* those not yet complete */
    int error;                     /* MPI's code */
    MPI_Status status;
    halo_failure failure;
};

static inline bool halo_call_reduces(const halo_call *call) {
    return call->kind == HALO_CALL_REDUCE || call->kind == HALO_CALL_ALLREDUCE;
}

/* A buffer that the request uses. In a collective, both have the same shares. */
static inline const halo_buffer *halo_request_operand(const halo_request *request) {
    return request->out.use ? &request->out : &request->in;
}

/*
 * Makes the request's GPU current for MPI, and returns it, to be left; or NULL. A rank that cannot still calls MPI,
 * since its peers do, and the request fails.
 */
static inline halo_device *halo_request_enter(halo_request *request, halo_scope *scope) {
    halo_device *device = request->out.device ? request->out.device : request->in.device;
    const halo_status status = device ? device->ops->enter(device, scope) : HALO_OK;
    if (status != HALO_OK) (void)halo_failure_keep(&request->failure, status);
    return status == HALO_OK ? device : NULL;
}

/* Keeps a failure, after which nothing more is done for the request. */
static inline void halo_request_fail(halo_request *request, halo_status status) {
    (void)halo_failure_keep(&request->failure, status);
    request->stage = HALO_STAGE_DELIVERED;
}

#endif
