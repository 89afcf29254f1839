#include "message/post.h"

#include <inttypes.h>
#include <limits.h>

/* The blocking form of a call if `started` is NULL, and otherwise the nonblocking one. */
#define EITHER(blocking, nonblocking, ...) (started ? nonblocking(__VA_ARGS__, started) : blocking(__VA_ARGS__))
#define BUFFER(buffer) (buffer).data, (buffer).mpi_count, (buffer).mpi_type

enum { PART_ITEMS = 1 << 30 };

/* For an unused buffer MPI ignores the arguments, but some check them: so it borrows those of the other. */
static halo_buffer arguments(const halo_buffer *own, const halo_buffer *other, bool in_place) {
    if (own->use) return *own;
    return (halo_buffer){
        .data = in_place ? MPI_IN_PLACE : NULL, .mpi_count = other->mpi_count, .mpi_type = other->mpi_type};
}

static int post_collective(const halo_request *request, MPI_Request *started) {
    const halo_call *call = &request->call;
    const halo_buffer out = arguments(&request->out, &request->in, call->in_place);
    const halo_buffer in = arguments(&request->in, &request->out, call->in_place);
    switch (call->kind) {
    case HALO_CALL_BCAST: return EITHER(MPI_Bcast, MPI_Ibcast, BUFFER(out.use ? out : in), call->peer, call->comm);
    case HALO_CALL_GATHER: return EITHER(MPI_Gather, MPI_Igather, BUFFER(out), BUFFER(in), call->peer, call->comm);
    case HALO_CALL_SCATTER: return EITHER(MPI_Scatter, MPI_Iscatter, BUFFER(out), BUFFER(in), call->peer, call->comm);
    default: return EITHER(MPI_Alltoall, MPI_Ialltoall, BUFFER(out), BUFFER(in), call->comm);
    }
}

/* A predefined operation takes no derived type, so a count that an int cannot hold goes in parts. */
int halo_request_count_parts(const halo_request *request) {
    const halo_buffer *buffer = halo_request_operand(request);
    if (!halo_call_reduces(&request->call) || buffer->count <= INT_MAX || buffer->bytes == 0) return 1;
    return (int)((buffer->count + PART_ITEMS - 1) / PART_ITEMS);
}

static int post_reduction(const halo_request *request, int part, MPI_Request *started) {
    const halo_call *call = &request->call;
    const halo_buffer *buffer = halo_request_operand(request);
    const int64_t first = (int64_t)part * PART_ITEMS, left = buffer->count - first;
    const int64_t offset = first * buffer->item.extent;
    const int count = buffer->count <= INT_MAX || buffer->bytes == 0 ? buffer->mpi_count
                      : left < PART_ITEMS                            ? (int)left
                                                                     : PART_ITEMS;
    const void *out = call->in_place ? MPI_IN_PLACE : (char *)request->out.data + offset;
    void *in = request->in.use ? (char *)request->in.data + offset : NULL;
    if (call->kind == HALO_CALL_ALLREDUCE)
        return EITHER(MPI_Allreduce, MPI_Iallreduce, out, in, count, buffer->mpi_type, call->op, call->comm);
    return EITHER(MPI_Reduce, MPI_Ireduce, out, in, count, buffer->mpi_type, call->op, call->peer, call->comm);
}

static int post_part(halo_request *request, int part, MPI_Request *started) {
    const halo_call *call = &request->call;
    if (call->kind == HALO_CALL_SEND)
        return MPI_Isend(BUFFER(request->out), call->peer, call->tag, call->comm, started);
    if (call->kind == HALO_CALL_RECV) return MPI_Irecv(BUFFER(request->in), call->peer, call->tag, call->comm, started);
    return halo_call_reduces(&request->call) ? post_reduction(request, part, started)
                                             : post_collective(request, started);
}

void halo_request_post(halo_request *request, bool blocking) {
    halo_scope scope;
    const halo_device *device = halo_request_enter(request, &scope);
    int code = MPI_SUCCESS;
    for (int part = 0, parts = halo_request_count_parts(request); part < parts && code == MPI_SUCCESS; part++) {
        code = post_part(request, part, blocking ? NULL : &request->parts[part]);
        if (!blocking && code == MPI_SUCCESS) request->nparts++;
    }
    if (code == MPI_SUCCESS && request->cancelled) code = MPI_Cancel(request->parts);
    if (device) device->ops->leave(&scope);
    halo_request_note(request, code);
    request->stage = HALO_STAGE_POSTED;
}

halo_status halo_call_failure(int code, int64_t count) {
    int kind = code;
    (void)MPI_Error_class(code, &kind);
    const halo_status status = halo_mpi_status(code, "MPI");
    if (kind != MPI_ERR_TRUNCATE) return status;
    return HALO_FAIL(HALO_ERR_MISMATCH, "a message was longer than the %" PRId64 " items that receive it (%s)", count,
                     halo_last_error());
}

void halo_request_note(halo_request *request, int code) {
    if (code == MPI_SUCCESS || request->error != MPI_SUCCESS) return;
    request->error = code;
    (void)halo_failure_keep(&request->failure, halo_call_failure(code, request->in.count));
}
