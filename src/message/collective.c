#include "message/request.h"

#include <inttypes.h>

typedef struct {
    const halo_view *send, *recv;
    int64_t count;
    MPI_Datatype datatype;
    void *stream;
    halo_call call;
} collective;

#define COLLECTIVE(kind_, send, recv, op_, root)                                                                       \
    (&(collective){send, recv, count, datatype, stream, {.kind = (kind_), .comm = comm, .peer = (root), .op = (op_)}})

/* The shares that each buffer of a rank holds, 0 if it has no use for it, and whether one may be left out. */
typedef struct {
    int out, in;
    bool may_be_in_place;
} role;

static role role_of(halo_call_kind kind, bool root, int size) {
    switch (kind) {
    case HALO_CALL_BCAST: return (role){root, !root, false};
    case HALO_CALL_REDUCE: return (role){1, root, root};
    case HALO_CALL_ALLREDUCE: return (role){1, 1, true};
    case HALO_CALL_GATHER: return (role){1, root ? size : 0, root};
    case HALO_CALL_SCATTER: return (role){root ? size : 0, 1, root};
    default: return (role){size, size, true};
    }
}

/* Leaves the size 0 if the ranks cannot be reached. */
static halo_status find_group(MPI_Comm comm, halo_group *group) {
    *group = (halo_group){.comm = comm};
    if (!comm || comm == MPI_COMM_NULL || !halo_mpi_alive()) return HALO_OK;
    int inter;
    HALO_TRY(HALO_MPI(MPI_Comm_test_inter(comm, &inter)));
    if (inter) return HALO_FAIL(HALO_ERR_UNSUPPORTED, "`comm` is an intercommunicator, which only messages may use");
    HALO_TRY(HALO_MPI(MPI_Comm_rank(comm, &group->rank)));
    group->speaker = group->rank;
    return HALO_MPI(MPI_Comm_size(comm, &group->size));
}

static halo_status check_pair(const halo_buffer *out, const halo_buffer *in) {
    if (out->count != in->count || out->item.datatype != in->item.datatype)
        return HALO_FAIL(HALO_ERR_ARGUMENT,
                         "a share of `send` is %" PRId64 " items (of %s), but one of `recv` is %" PRId64 " (of %s)",
                         out->count, halo_datatype_info(out->view.type)->name, in->count,
                         halo_datatype_info(in->view.type)->name);
    if (out->bytes > 0 && out->view.data == in->view.data)
        return HALO_FAIL(HALO_ERR_ARGUMENT, "`send` and `recv` overlap; leave one out to work in place");
    if (out->device && in->device && out->device != in->device)
        return HALO_FAIL(HALO_ERR_UNSUPPORTED, "`send` lies on GPU %d, but `recv` on GPU %d", out->device->ordinal,
                         in->device->ordinal);
    return HALO_OK;
}

static halo_status describe(halo_request *request, const collective *c, role own) {
    const bool scatters = c->call.kind == HALO_CALL_SCATTER, bcasts = c->call.kind == HALO_CALL_BCAST;
    int use = halo_call_reduces(&c->call) ? HALO_USE_REDUCE : 0;
    request->call.in_place = own.may_be_in_place && !(scatters ? c->recv : c->send);
    if (request->call.in_place) {
        *(scatters ? &own.in : &own.out) = 0;
        use |= HALO_USE_READ;
    }
    if (own.out)
        HALO_TRY(halo_buffer_describe(&request->out, bcasts ? "view" : "send", c->send, c->count, c->datatype, own.out,
                                      use | HALO_USE_READ));
    if (own.in)
        HALO_TRY(halo_buffer_describe(&request->in, bcasts ? "view" : "recv", c->recv, c->count, c->datatype, own.in,
                                      use | HALO_USE_WRITE));
    return own.out && own.in ? check_pair(&request->out, &request->in) : HALO_OK;
}

/* The request must be closed even if this fails. */
static halo_status enter(halo_request *request, halo_context *ctx, const collective *c, halo_group *group) {
    const halo_status found = find_group(c->call.comm, group);
    HALO_TRY(halo_request_init(request, ctx, c->call));
    return found;
}

static halo_status prepare(halo_request *request, const collective *c, const halo_group *group) {
    const int root = c->call.peer;
    if (root < 0 || root >= group->size)
        return HALO_FAIL(HALO_ERR_ARGUMENT, "the root is %d, but the communicator has ranks 0 to %d", root,
                         group->size - 1);
    HALO_TRY(describe(request, c, role_of(c->call.kind, group->rank == root, group->size)));
    if (halo_call_reduces(&c->call) && (!c->call.op || c->call.op == MPI_OP_NULL))
        return HALO_FAIL(HALO_ERR_ARGUMENT, "`op` is MPI_OP_NULL");
    if (halo_call_reduces(&c->call) && c->datatype == MPI_DATATYPE_NULL)
        HALO_TRY(halo_op_check(c->call.op, halo_request_operand(request)->view.type));
    return halo_request_open(request, c->stream);
}

/* What the ranks of a blocking collective must agree on. */
enum { FACT_KIND, FACT_ROOT, FACT_BYTES, FACT_IN_PLACE, FACT_TYPE, FACT_OP, FACTS };

/* NULL for a fact that is told as a number. */
static const char *word_for(size_t fact, int64_t value) {
    static const char *const kinds[] = {
        [HALO_CALL_BCAST] = "bcast",   [HALO_CALL_REDUCE] = "reduce",   [HALO_CALL_ALLREDUCE] = "allreduce",
        [HALO_CALL_GATHER] = "gather", [HALO_CALL_SCATTER] = "scatter", [HALO_CALL_ALLTOALL] = "alltoall"};
    switch (fact) {
    case FACT_KIND: return kinds[value];
    case FACT_IN_PLACE: return value ? "yes" : "no";
    case FACT_TYPE: return halo_datatype_info((halo_datatype)value)->name;
    case FACT_OP: return halo_mpi_op_name((int)value);
    default: return NULL;
    }
}

static halo_status explain(const halo_dispute *dispute) {
    static const char *const names[FACTS] = {"the collective",   "the root", "the bytes in a share",
                                             "working in place", "the type", "the operation"};
    const char *name = names[dispute->index], *first = word_for(dispute->index, dispute->value[0]);
    if (first)
        return HALO_FAIL(HALO_ERR_MISMATCH, "the ranks differ in %s: %s on rank %d, but %s on rank %d", name, first,
                         dispute->rank[0], word_for(dispute->index, dispute->value[1]), dispute->rank[1]);
    return HALO_FAIL(HALO_ERR_MISMATCH, "the ranks differ in %s: %" PRId64 " on rank %d, but %" PRId64 " on rank %d",
                     name, dispute->value[0], dispute->rank[0], dispute->value[1], dispute->rank[1]);
}

/* One reduction if all is well. Only a failure takes more, to find its cause. */
static halo_status agree(halo_group *group, halo_status status, const halo_request *request, const collective *c) {
    const halo_buffer *buffer = halo_request_operand(request);
    const bool rootless = c->call.kind == HALO_CALL_ALLREDUCE || c->call.kind == HALO_CALL_ALLTOALL;
    const bool typed = c->datatype == MPI_DATATYPE_NULL && buffer->bytes;
    const int64_t facts[FACTS] = {[FACT_KIND] = c->call.kind,
                                  [FACT_ROOT] = c->call.peer,
                                  [FACT_BYTES] = buffer->bytes ? buffer->count * buffer->item.size : 0,
                                  [FACT_IN_PLACE] = rootless && request->call.in_place,
                                  [FACT_TYPE] = typed ? (int64_t)buffer->view.type : HALO_FACT_UNKNOWN,
                                  [FACT_OP] = halo_op_number(c->call.op)};
    int64_t most[FACTS + 1][2] = {[FACTS] = {status != HALO_OK}};
    for (int i = 0; i < FACTS; i++) {
        most[i][0] = facts[i];
        most[i][1] = facts[i] == HALO_FACT_UNKNOWN ? HALO_FACT_UNKNOWN : ~facts[i];
    }
    halo_failure own;
    own.status = HALO_OK;
    (void)halo_failure_keep(&own, status);
    HALO_TRY(halo_group_reduce(group, most, 2 * FACTS + 1, MPI_INT64_T, MPI_MAX));
    bool well = !most[FACTS][0];
    for (int i = 0; i < FACTS; i++) well = well && (most[i][0] == HALO_FACT_UNKNOWN || most[i][0] == ~most[i][1]);
    if (well) return HALO_OK;

    halo_dispute dispute = {.index = FACTS};
    status = halo_group_compare(group, halo_failure_raise(&own), facts, FACTS, &dispute);
    return status == HALO_ERR_MISMATCH && dispute.index < FACTS ? explain(&dispute) : status;
}

/* A rank that has failed waits too, since the agreement is itself a collective that must keep its place. */
static halo_status await_turn(halo_request *request, halo_status status) {
    halo_failure failure;
    failure.status = HALO_OK;
    (void)halo_failure_keep(&failure, status);
    halo_waiter waiter = {0};
    for (bool may = false;; (void)halo_wait_round(&waiter))
        if (halo_failure_keep(&failure, halo_request_may_post(request, &may)) != HALO_OK || may) break;
    return halo_failure_raise(&failure);
}

/* After the agreement every rank is here and needs nothing more of any other, so MPI may block. */
static halo_status run(halo_context *ctx, const char *name, const collective *c) {
    halo_request request;
    halo_group group;
    const halo_status entered = enter(&request, ctx, c, &group);
    halo_status status = halo_refusal_take();
    if (status == HALO_OK) status = entered == HALO_OK ? prepare(&request, c, &group) : entered;
    if (group.size > 0) status = await_turn(&request, status);
    if (group.size > 1) status = agree(&group, status, &request, c);
    if (status == HALO_OK) {
        halo_request_post(&request, true);
        status = halo_request_finish(&request, NULL);
    }
    halo_request_close(&request);
    if (status == HALO_OK) return HALO_OK;
    return halo_group_report(&group, ctx ? (halo_log_level)ctx->options.log : halo_log_default(), name, status);
}

static halo_status begin(halo_context *ctx, const char *name, const collective *c, halo_request **out) {
    halo_request *request;
    halo_group group;
    halo_status status = halo_request_create(out, &request);
    if (status != HALO_OK) return halo_context_report(ctx, name, status);
    status = enter(request, ctx, c, &group);
    if (status == HALO_OK) status = prepare(request, c, &group);
    return halo_context_report(ctx, name, halo_request_hand_over(request, status, out));
}

halo_status halo_message_bcast(halo_context *ctx, const halo_view *view, int64_t count, MPI_Datatype datatype, int root,
                               MPI_Comm comm, void *stream) {
    return run(ctx, __func__, COLLECTIVE(HALO_CALL_BCAST, view, view, MPI_OP_NULL, root));
}

halo_status halo_message_ibcast(halo_context *ctx, const halo_view *view, int64_t count, MPI_Datatype datatype,
                                int root, MPI_Comm comm, void *stream, halo_request **request) {
    return begin(ctx, __func__, COLLECTIVE(HALO_CALL_BCAST, view, view, MPI_OP_NULL, root), request);
}

halo_status halo_message_reduce(halo_context *ctx, const halo_view *send, const halo_view *recv, int64_t count,
                                MPI_Datatype datatype, MPI_Op op, int root, MPI_Comm comm, void *stream) {
    return run(ctx, __func__, COLLECTIVE(HALO_CALL_REDUCE, send, recv, op, root));
}

halo_status halo_message_ireduce(halo_context *ctx, const halo_view *send, const halo_view *recv, int64_t count,
                                 MPI_Datatype datatype, MPI_Op op, int root, MPI_Comm comm, void *stream,
                                 halo_request **request) {
    return begin(ctx, __func__, COLLECTIVE(HALO_CALL_REDUCE, send, recv, op, root), request);
}

halo_status halo_message_allreduce(halo_context *ctx, const halo_view *send, const halo_view *recv, int64_t count,
                                   MPI_Datatype datatype, MPI_Op op, MPI_Comm comm, void *stream) {
    return run(ctx, __func__, COLLECTIVE(HALO_CALL_ALLREDUCE, send, recv, op, 0));
}

halo_status halo_message_iallreduce(halo_context *ctx, const halo_view *send, const halo_view *recv, int64_t count,
                                    MPI_Datatype datatype, MPI_Op op, MPI_Comm comm, void *stream,
                                    halo_request **request) {
    return begin(ctx, __func__, COLLECTIVE(HALO_CALL_ALLREDUCE, send, recv, op, 0), request);
}

halo_status halo_message_gather(halo_context *ctx, const halo_view *send, const halo_view *recv, int64_t count,
                                MPI_Datatype datatype, int root, MPI_Comm comm, void *stream) {
    return run(ctx, __func__, COLLECTIVE(HALO_CALL_GATHER, send, recv, MPI_OP_NULL, root));
}

halo_status halo_message_igather(halo_context *ctx, const halo_view *send, const halo_view *recv, int64_t count,
                                 MPI_Datatype datatype, int root, MPI_Comm comm, void *stream, halo_request **request) {
    return begin(ctx, __func__, COLLECTIVE(HALO_CALL_GATHER, send, recv, MPI_OP_NULL, root), request);
}

halo_status halo_message_scatter(halo_context *ctx, const halo_view *send, const halo_view *recv, int64_t count,
                                 MPI_Datatype datatype, int root, MPI_Comm comm, void *stream) {
    return run(ctx, __func__, COLLECTIVE(HALO_CALL_SCATTER, send, recv, MPI_OP_NULL, root));
}

halo_status halo_message_iscatter(halo_context *ctx, const halo_view *send, const halo_view *recv, int64_t count,
                                  MPI_Datatype datatype, int root, MPI_Comm comm, void *stream,
                                  halo_request **request) {
    return begin(ctx, __func__, COLLECTIVE(HALO_CALL_SCATTER, send, recv, MPI_OP_NULL, root), request);
}

halo_status halo_message_alltoall(halo_context *ctx, const halo_view *send, const halo_view *recv, int64_t count,
                                  MPI_Datatype datatype, MPI_Comm comm, void *stream) {
    return run(ctx, __func__, COLLECTIVE(HALO_CALL_ALLTOALL, send, recv, MPI_OP_NULL, 0));
}

halo_status halo_message_ialltoall(halo_context *ctx, const halo_view *send, const halo_view *recv, int64_t count,
                                   MPI_Datatype datatype, MPI_Comm comm, void *stream, halo_request **request) {
    return begin(ctx, __func__, COLLECTIVE(HALO_CALL_ALLTOALL, send, recv, MPI_OP_NULL, 0), request);
}
