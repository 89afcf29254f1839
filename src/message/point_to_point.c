#include "message/shortcut.h"

#include <limits.h>

typedef struct {
    const char *name; /* of the view's argument */
    const halo_view *view;
    int64_t count;
    MPI_Datatype datatype;
    halo_call call;
} message;

#define MESSAGE(kind_, view, count, datatype, peer_, tag_)                                                             \
    (&(message){#view, view, count, datatype, {.kind = (kind_), .comm = comm, .peer = (peer_), .tag = (tag_)}})

static halo_status check_peer(const halo_call *call) {
    if (call->peer == MPI_PROC_NULL || (call->peer == MPI_ANY_SOURCE && call->kind == HALO_CALL_RECV)) return HALO_OK;
    int inter, size;
    int code = MPI_Comm_test_inter(call->comm, &inter);
    if (code == MPI_SUCCESS) code = inter ? MPI_Comm_remote_size(call->comm, &size) : MPI_Comm_size(call->comm, &size);
    if (code != MPI_SUCCESS) return halo_call_failure(code, 0);
    if (call->peer >= 0 && call->peer < size) return HALO_OK;
    return HALO_FAIL(HALO_ERR_ARGUMENT, "the peer is %d, but the communicator has ranks 0 to %d", call->peer, size - 1);
}

static halo_status check_tag(const halo_call *call) {
    if (call->tag >= 0 ? call->tag <= HALO_LEAST_TAG_LIMIT : call->tag == MPI_ANY_TAG && call->kind == HALO_CALL_RECV)
        return HALO_OK;
    const int most = halo_mpi_tag_limit(call->comm, INT_MAX);
    if (call->tag >= 0 && call->tag <= most) return HALO_OK;
    return HALO_FAIL(HALO_ERR_ARGUMENT, "the tag is %d, but this MPI has tags 0 to %d", call->tag, most);
}

/* `use` is what the buffer needs beyond its direction. The request must be closed even if this fails. */
static halo_status prepare(halo_request *request, halo_context *ctx, const message *m, int use, void *stream) {
    HALO_TRY(halo_request_init(request, ctx, m->call));
    HALO_TRY(check_peer(&m->call));
    HALO_TRY(check_tag(&m->call));
    const bool sends = m->call.kind == HALO_CALL_SEND;
    halo_buffer *buffer = sends ? &request->out : &request->in;
    use |= HALO_USE_ALONE | (sends ? HALO_USE_READ : HALO_USE_WRITE);
    HALO_TRY(halo_buffer_describe(buffer, m->name, m->view, m->count, m->datatype, 1, use));
    if (m->call.peer == MPI_PROC_NULL) buffer->bytes = 0;
    return halo_buffer_open(buffer, ctx, stream);
}

static halo_status run_as_request(halo_context *ctx, const message *m, void *stream, MPI_Status *status) {
    halo_request request;
    halo_status outcome = prepare(&request, ctx, m, 0, stream);
    if (outcome == HALO_OK) {
        halo_request_start(&request);
        outcome = halo_request_finish(&request, status);
    }
    halo_request_close(&request);
    return outcome;
}

static halo_status run(halo_context *ctx, const message *m, void *stream, MPI_Status *status) {
    const halo_call *call = &m->call;
    const bool plain = ctx && m->count == HALO_COUNT_ALL && m->datatype == MPI_DATATYPE_NULL && call->comm &&
                       call->comm != MPI_COMM_NULL && halo_progress_is_idle() && !halo_mpi_has_ended();
    const halo_shortcut *way = plain ? halo_shortcut_find(m->view, ctx->options.message_strategy) : NULL;
    if (!way) return run_as_request(ctx, m, stream, status);
    HALO_TRY(check_peer(call));
    HALO_TRY(check_tag(call));
    if (stream) HALO_TRY(halo_device_await_writers(stream));
    return halo_shortcut_take(way, ctx, m->view, call, status);
}

static halo_status begin(halo_context *ctx, const message *m, void *stream, halo_request **out) {
    halo_request *request;
    HALO_TRY(halo_request_create(out, &request));
    return halo_request_hand_over(request, prepare(request, ctx, m, 0, stream), out);
}

halo_status halo_message_send(halo_context *ctx, const halo_view *view, int64_t count, MPI_Datatype datatype, int peer,
                              int tag, MPI_Comm comm, void *stream) {
    const message *m = MESSAGE(HALO_CALL_SEND, view, count, datatype, peer, tag);
    return halo_context_report(ctx, __func__, run(ctx, m, stream, NULL));
}

halo_status halo_message_isend(halo_context *ctx, const halo_view *view, int64_t count, MPI_Datatype datatype, int peer,
                               int tag, MPI_Comm comm, void *stream, halo_request **request) {
    const message *m = MESSAGE(HALO_CALL_SEND, view, count, datatype, peer, tag);
    return halo_context_report(ctx, __func__, begin(ctx, m, stream, request));
}

halo_status halo_message_recv(halo_context *ctx, const halo_view *view, int64_t count, MPI_Datatype datatype, int peer,
                              int tag, MPI_Comm comm, void *stream, MPI_Status *status) {
    const message *m = MESSAGE(HALO_CALL_RECV, view, count, datatype, peer, tag);
    return halo_context_report(ctx, __func__, run(ctx, m, stream, status));
}

halo_status halo_message_irecv(halo_context *ctx, const halo_view *view, int64_t count, MPI_Datatype datatype, int peer,
                               int tag, MPI_Comm comm, void *stream, halo_request **request) {
    const message *m = MESSAGE(HALO_CALL_RECV, view, count, datatype, peer, tag);
    return halo_context_report(ctx, __func__, begin(ctx, m, stream, request));
}

static halo_status run_both(halo_request *send, halo_request *recv, MPI_Status *status) {
    halo_request_start(recv);
    halo_request_start(send);
    /* The answer to a send that failed may never come. */
    const bool sent = halo_request_finish(send, NULL) == HALO_OK;
    if (!sent) (void)halo_request_withdraw(recv);
    const halo_status received = halo_request_finish(recv, status);
    return sent ? received : halo_failure_raise(&send->failure);
}

static halo_status exchange(halo_context *ctx, const message *out, const message *in, void *stream,
                            MPI_Status *status) {
    halo_request send, recv;
    const bool replaces = out->view && in->view && out->view->data == in->view->data;
    halo_status outcome = prepare(&send, ctx, out, replaces ? HALO_USE_APART : 0, stream);
    if (outcome == HALO_OK) {
        outcome = prepare(&recv, ctx, in, 0, stream);
        if (outcome == HALO_OK) outcome = run_both(&send, &recv, status);
        halo_request_close(&recv);
    }
    halo_request_close(&send);
    return outcome;
}

halo_status halo_message_sendrecv(halo_context *ctx, const halo_view *send, int64_t send_count,
                                  MPI_Datatype send_datatype, int to, int send_tag, const halo_view *recv,
                                  int64_t recv_count, MPI_Datatype recv_datatype, int from, int recv_tag, MPI_Comm comm,
                                  void *stream, MPI_Status *status) {
    const message *out = MESSAGE(HALO_CALL_SEND, send, send_count, send_datatype, to, send_tag);
    const message *in = MESSAGE(HALO_CALL_RECV, recv, recv_count, recv_datatype, from, recv_tag);
    return halo_context_report(ctx, __func__, exchange(ctx, out, in, stream, status));
}
