/*
 * One call on its way: its buffers are opened, it waits for its stream and its turn (order.c), it is posted to MPI
 * (post.c), and what arrived is unpacked (request.c). A blocking call keeps its request on the stack.
 */
#ifndef HALO_MESSAGE_REQUEST_H
#define HALO_MESSAGE_REQUEST_H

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

/* Refuses a call with no context, communicator or MPI. The request can be closed in any case. */
halo_status halo_request_init(halo_request *request, halo_context *ctx, halo_call call);
halo_status halo_request_open(halo_request *request, void *stream);
void halo_request_close(halo_request *request);

/* For a nonblocking call: a request on the heap, to be initialised. */
halo_status halo_request_create(halo_request **out, halo_request **request);

/* Starts it and gives it to the user if `status` is HALO_OK and it starts well; otherwise frees it. */
halo_status halo_request_hand_over(halo_request *request, halo_status status, halo_request **out);

/* Waits until a request that was started or posted is complete. `status` may be NULL. */
halo_status halo_request_finish(halo_request *request, MPI_Status *status);

/* Cancels a receive, now or as soon as it is posted. */
halo_status halo_request_withdraw(halo_request *request);

/* Keeps a failure, after which nothing more is done for the request. */
void halo_request_fail(halo_request *request, halo_status status);

/* order.c: whether its buffers are ready, and no call that it must follow is queued. */
halo_status halo_request_may_post(halo_request *request, bool *may);

/* Posts it now, or else queues it for a later round of progress. A failure is kept in the request. */
void halo_request_start(halo_request *request);

/* Whether a started request is its owner's alone again. */
bool halo_request_has_left_queue(halo_request *request);

/* post.c: makes the MPI call, which for a collective may be `blocking`. A failure is kept in the request. */
void halo_request_post(halo_request *request, bool blocking);

/* The MPI calls that it takes. */
int halo_request_count_parts(const halo_request *request);

/* The failure that MPI's `code` stands for, in a call that receives `count` items. */
halo_status halo_call_failure(int code, int64_t count);

/* Keeps that failure, unless `code` is MPI_SUCCESS. */
void halo_request_note(halo_request *request, int code);

#endif
