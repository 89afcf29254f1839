/* Fortran's arguments of messages, collectives and copies, as C's. */
#include "fortran/shim/message.h"

#include "fortran/shim/error.h"
#include "fortran/shim/mpi_arguments.h"

#include <inttypes.h>

typedef struct {
    halo_view storage;
    const halo_view *view; /* NULL if absent or refused */
    int64_t record_bytes;  /* of an element that C sees as bytes; else 1 */
} operand;

static void read_operand(const halo_f08_descriptor *argument, bool optional, operand *result) {
    *result = (operand){.record_bytes = 1};
    if (optional && (!halo_f08_given(argument) || halo_f08_is_in_place(argument->base_addr))) return;
    halo_f08_array array;
    if (!halo_f08_array_read_one(argument, &array) ||
        !halo_f08_array_arrange(&array, &(halo_f08_arrangement){.reversed = true}, &result->storage))
        return;
    result->view = &result->storage;
    if (array.view.ndim > array.rank) result->record_bytes = array.view.extent[array.rank];
}

static int64_t read_count(const halo_f08_descriptor *argument, MPI_Datatype datatype, const operand *array) {
    if (!halo_f08_given(argument) || !halo_f08_check_integers("count", argument)) return HALO_COUNT_ALL;
    if (argument->rank != 0) return halo_f08_refuse("`count` must be one integer");
    const int64_t count = halo_f08_integer(argument, 0);
    int64_t items = count;
    if (count > 0 && datatype == MPI_DATATYPE_NULL && __builtin_mul_overflow(count, array->record_bytes, &items))
        halo_f08_refuse("`count` is %" PRId64 ", which no array holds", count);
    return items;
}

typedef struct {
    halo_context *ctx;
    const halo_view *send, *recv;
    int64_t count;
    MPI_Datatype datatype;
    int peer, tag;
    MPI_Op op;
    MPI_Comm comm;
    void *stream;
} arguments;

static halo_status dispatch(halo_f08_call kind, arguments a, halo_request **request, MPI_Status *status) {
#define EITHER(name, ...)                                                                                              \
    (request ? halo_message_i##name(a.ctx, __VA_ARGS__, a.comm, a.stream, request)                                     \
             : halo_message_##name(a.ctx, __VA_ARGS__, a.comm, a.stream))
    switch (kind) {
    case HALO_F08_SEND: return EITHER(send, a.send, a.count, a.datatype, a.peer, a.tag);
    case HALO_F08_BCAST: return EITHER(bcast, a.recv, a.count, a.datatype, a.peer);
    case HALO_F08_REDUCE: return EITHER(reduce, a.send, a.recv, a.count, a.datatype, a.op, a.peer);
    case HALO_F08_ALLREDUCE: return EITHER(allreduce, a.send, a.recv, a.count, a.datatype, a.op);
    case HALO_F08_GATHER: return EITHER(gather, a.send, a.recv, a.count, a.datatype, a.peer);
    case HALO_F08_SCATTER: return EITHER(scatter, a.send, a.recv, a.count, a.datatype, a.peer);
    case HALO_F08_ALLTOALL: return EITHER(alltoall, a.send, a.recv, a.count, a.datatype);
    default:
        if (request)
            return halo_message_irecv(a.ctx, a.recv, a.count, a.datatype, a.peer, a.tag, a.comm, a.stream, request);
        return halo_message_recv(a.ctx, a.recv, a.count, a.datatype, a.peer, a.tag, a.comm, a.stream, status);
    }
#undef EITHER
}

static const char *name_of(halo_f08_call kind, bool nonblocking) {
#define NAMES(name)                                                                                                    \
    { "halo_message_" #name, "halo_message_i" #name }
    static const char *const names[][2] = {NAMES(send),      NAMES(recv),   NAMES(bcast),   NAMES(reduce),
                                           NAMES(allreduce), NAMES(gather), NAMES(scatter), NAMES(alltoall)};
#undef NAMES
    return names[kind][nonblocking];
}

void halo_f08_message_call(halo_f08_call kind, halo_context *const *ctx, const halo_f08_descriptor *send,
                           const halo_f08_descriptor *recv, const halo_f08_int *peer, const halo_f08_int *tag,
                           const halo_f08_int *op, const halo_f08_int *comm, halo_request **request,
                           const halo_f08_descriptor *status, HALO_F08_MESSAGE_PARAMETERS) {
    halo_f08_enter();
    operand out, in;
    read_operand(send, kind != HALO_F08_SEND, &out);
    read_operand(recv, kind != HALO_F08_RECV && kind != HALO_F08_BCAST, &in);
    arguments a = {*ctx,
                   out.view,
                   in.view,
                   .peer = halo_f08_read_int(peer, 0),
                   .tag = halo_f08_read_int(tag, 0),
                   .comm = halo_f08_read_comm(ctx, comm)};
    a.datatype = halo_f08_read_datatype(a.comm, datatype);
    a.op = halo_f08_read_op(a.comm, op);
    /* Only the root of a scatter uses `send`. */
    a.count = read_count(count, a.datatype, in.view && (kind == HALO_F08_SCATTER || !out.view) ? &in : &out);
    (void)halo_f08_read_stream(stream, &a.stream);
    const halo_f08_descriptor *statuses = halo_f08_read_statuses(status, 1);
    /* The other ranks of a blocking collective are waiting for this one. */
    if (kind > HALO_F08_RECV && !request) halo_f08_share_fault();
    if (request) *request = NULL;

    MPI_Status received = {0};
    const halo_status outcome = halo_f08_fault() ? HALO_ERR_ARGUMENT : dispatch(kind, a, request, &received);
    if (halo_f08_has_status(outcome)) halo_f08_store_status(&received, statuses, 0);
    halo_f08_settle(name_of(kind, request), outcome, stat, errmsg);
}

void halo_f08_message_sendrecv(halo_context *const *ctx, const halo_f08_descriptor *send, const halo_f08_int *to,
                               const halo_f08_int *send_tag, const halo_f08_descriptor *recv, const halo_f08_int *from,
                               const halo_f08_int *recv_tag, const halo_f08_int *comm,
                               const halo_f08_descriptor *status, const halo_f08_descriptor *send_count,
                               const halo_f08_int *send_datatype, const halo_f08_descriptor *recv_count,
                               const halo_f08_int *recv_datatype, const halo_f08_descriptor *stream,
                               HALO_F08_OUTCOME_PARAMETERS) {
    halo_f08_enter();
    operand out, in;
    read_operand(send, false, &out);
    read_operand(recv, false, &in);
    const int out_peer = halo_f08_read_int(to, 0), out_tag = halo_f08_read_int(send_tag, 0);
    const int in_peer = halo_f08_read_int(from, 0), in_tag = halo_f08_read_int(recv_tag, 0);
    MPI_Comm among = halo_f08_read_comm(ctx, comm);
    MPI_Datatype out_type = halo_f08_read_datatype(among, send_datatype),
                 in_type = halo_f08_read_datatype(among, recv_datatype);
    const int64_t out_count = read_count(send_count, out_type, &out), in_count = read_count(recv_count, in_type, &in);
    void *queue;
    (void)halo_f08_read_stream(stream, &queue);
    const halo_f08_descriptor *statuses = halo_f08_read_statuses(status, 1);
    MPI_Status received = {0};
    halo_status outcome = HALO_ERR_ARGUMENT;
    if (!halo_f08_fault())
        outcome = halo_message_sendrecv(*ctx, out.view, out_count, out_type, out_peer, out_tag, in.view, in_count,
                                        in_type, in_peer, in_tag, among, queue, &received);
    if (halo_f08_has_status(outcome)) halo_f08_store_status(&received, statuses, 0);
    halo_f08_settle("halo_message_sendrecv", outcome, stat, errmsg);
}

void halo_f08_view_copy(halo_context *const *ctx, const halo_f08_descriptor *to, const halo_f08_descriptor *from,
                        const halo_f08_descriptor *stream, HALO_F08_OUTCOME_PARAMETERS) {
    halo_f08_enter();
    operand target, source;
    read_operand(to, false, &target);
    read_operand(from, false, &source);
    void *queue;
    (void)halo_f08_read_stream(stream, &queue);
    const halo_status outcome = halo_f08_fault() ? HALO_OK : halo_view_copy(*ctx, target.view, source.view, queue);
    halo_f08_settle("halo_view_copy", outcome, stat, errmsg);
}
