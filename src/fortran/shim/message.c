/* Fortran's arguments of messages and requests, as C's. */
#include "fortran/shim/message.h"

#include "fortran/shim/error.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Where Open MPI and MPICH keep Fortran's MPI_IN_PLACE, which would otherwise pass for an array of one integer. */
extern int mpi_fortran_in_place_ __attribute__((weak)), MPIR_F08_MPI_IN_PLACE __attribute__((weak));
extern void *MPIR_F_MPI_IN_PLACE __attribute__((weak));

typedef struct {
    halo_view storage;
    const halo_view *view; /* NULL if absent or refused */
    int64_t record_bytes;  /* of an element that C sees as bytes; else 1 */
} operand;

/* Outside MPI's lifetime its conversions would abort, where halo says what is wrong. */
static bool mpi_has_ended(void) {
    int finalised = 0;
    MPI_Finalized(&finalised);
    return finalised;
}

/* An integer, or a type of mpi_f08, which holds just that. */
static bool read_handle(const char *name, const halo_f08_descriptor *argument, MPI_Fint *handle) {
    if (!halo_f08_present(argument) || mpi_has_ended()) return false;
    const halo_f08_class given = halo_f08_classify(argument);
    if (argument->rank != 0 || argument->elem_len != sizeof *handle ||
        (given != HALO_F08_INTEGER && given != HALO_F08_OTHER))
        return halo_f08_refuse("`%s` must be one of MPI's handles: a type of mpi_f08, or a default integer", name);
    memcpy(handle, argument->base_addr, sizeof *handle);
    return true;
}

static MPI_Comm read_comm(halo_context *const *ctx, const halo_f08_descriptor *argument) {
    MPI_Fint handle = 0;
    int initialised = *ctx != NULL;
    if (!initialised) MPI_Initialized(&initialised);
    return initialised && read_handle("comm", argument, &handle) ? MPI_Comm_f2c(handle) : MPI_COMM_NULL;
}

static MPI_Datatype read_datatype(MPI_Comm comm, const halo_f08_descriptor *argument) {
    MPI_Fint handle = 0;
    return comm != MPI_COMM_NULL && read_handle("datatype", argument, &handle) ? MPI_Type_f2c(handle)
                                                                               : MPI_DATATYPE_NULL;
}

static MPI_Op read_op(MPI_Comm comm, const halo_f08_descriptor *argument) {
    MPI_Fint handle = 0;
    return comm != MPI_COMM_NULL && read_handle("op", argument, &handle) ? MPI_Op_f2c(handle) : MPI_OP_NULL;
}

static bool is_in_place(const void *address) {
    return address && (address == &mpi_fortran_in_place_ || address == &MPIR_F08_MPI_IN_PLACE ||
                       (&MPIR_F_MPI_IN_PLACE && address == MPIR_F_MPI_IN_PLACE));
}

static void read_operand(const halo_f08_descriptor *argument, bool optional, operand *result) {
    *result = (operand){.record_bytes = 1};
    if (optional && (!halo_f08_present(argument) || is_in_place(argument->base_addr))) return;
    halo_f08_array array;
    if (!halo_f08_array_read_one(argument, &array) ||
        !halo_f08_array_arrange(&array, &(halo_f08_arrangement){.reversed = true}, &result->storage))
        return;
    result->view = &result->storage;
    if (array.view.ndim > array.rank) result->record_bytes = array.view.extent[array.rank];
}

static int64_t read_count(const halo_f08_descriptor *argument, MPI_Datatype datatype, const operand *array) {
    if (!halo_f08_present(argument) || !halo_f08_check_integers("count", argument)) return HALO_COUNT_ALL;
    if (argument->rank != 0) return halo_f08_refuse("`count` must be one integer");
    const int64_t count = halo_f08_integer(argument, 0);
    int64_t items = count;
    if (count > 0 && datatype == MPI_DATATYPE_NULL && __builtin_mul_overflow(count, array->record_bytes, &items))
        halo_f08_refuse("`count` is %" PRId64 ", which no array holds", count);
    return items;
}

/* Where `count` statuses go, or NULL. Both of Fortran's forms of a status are the same row of integers. */
static MPI_Fint *read_statuses(const halo_f08_descriptor *argument, int64_t count) {
    if (!halo_f08_present(argument) || argument->base_addr == MPI_F_STATUS_IGNORE ||
        argument->base_addr == MPI_F_STATUSES_IGNORE)
        return NULL;
    int64_t bytes = (int64_t)argument->elem_len;
    bool dense = true;
    for (int axis = 0; axis < argument->rank; bytes *= halo_f08_extent(argument, axis++))
        if (halo_f08_extent(argument, axis) > 1 && argument->dim[axis].sm != bytes) dense = false;
    if ((dense || halo_f08_lacks_strides(argument)) && bytes >= count * (int64_t)sizeof(MPI_Status))
        return argument->base_addr;
    halo_f08_refuse("the status argument must be contiguous, with room for %" PRId64 " of MPI's statuses", count);
    return NULL;
}

static void store_status(const MPI_Status *status, MPI_Fint *statuses, int64_t index) {
    if (statuses && !mpi_has_ended()) MPI_Status_c2f(status, statuses + index * (sizeof *status / sizeof *statuses));
}

/* Whether a call that ended so has filled its status. */
static bool has_status(halo_status outcome) {
    return outcome != HALO_ERR_ARGUMENT && outcome != HALO_ERR_STATE;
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
                           const halo_f08_descriptor *recv, const int *peer, const int *tag,
                           const halo_f08_descriptor *op, const halo_f08_descriptor *comm, halo_request **request,
                           const halo_f08_descriptor *status, HALO_F08_MESSAGE_PARAMETERS) {
    operand out, in;
    read_operand(send, kind != HALO_F08_SEND, &out);
    read_operand(recv, kind != HALO_F08_RECV && kind != HALO_F08_BCAST, &in);
    arguments a = {
        *ctx, out.view, in.view, .peer = peer ? *peer : 0, .tag = tag ? *tag : 0, .comm = read_comm(ctx, comm)};
    a.datatype = read_datatype(a.comm, datatype);
    a.op = read_op(a.comm, op);
    /* Only the root of a scatter uses `send`. */
    a.count = read_count(count, a.datatype, in.view && (kind == HALO_F08_SCATTER || !out.view) ? &in : &out);
    (void)halo_f08_read_stream(stream, &a.stream);
    MPI_Fint *statuses = read_statuses(status, 1);
    /* The other ranks of a blocking collective are waiting for this one. */
    if (kind > HALO_F08_RECV && !request) halo_f08_share_fault();
    if (request) *request = NULL;

    MPI_Status received = {0};
    const halo_status outcome = halo_f08_fault() ? HALO_ERR_ARGUMENT : dispatch(kind, a, request, &received);
    if (has_status(outcome)) store_status(&received, statuses, 0);
    halo_f08_settle(name_of(kind, request), outcome, stat, errmsg);
}

void halo_f08_message_sendrecv(halo_context *const *ctx, const halo_f08_descriptor *send, const int *to,
                               const int *send_tag, const halo_f08_descriptor *recv, const int *from,
                               const int *recv_tag, const halo_f08_descriptor *comm, const halo_f08_descriptor *status,
                               const halo_f08_descriptor *send_count, const halo_f08_descriptor *send_datatype,
                               const halo_f08_descriptor *recv_count, const halo_f08_descriptor *recv_datatype,
                               const halo_f08_descriptor *stream, HALO_F08_OUTCOME_PARAMETERS) {
    operand out, in;
    read_operand(send, false, &out);
    read_operand(recv, false, &in);
    MPI_Comm among = read_comm(ctx, comm);
    MPI_Datatype out_type = read_datatype(among, send_datatype), in_type = read_datatype(among, recv_datatype);
    const int64_t out_count = read_count(send_count, out_type, &out), in_count = read_count(recv_count, in_type, &in);
    void *queue;
    (void)halo_f08_read_stream(stream, &queue);
    MPI_Fint *statuses = read_statuses(status, 1);
    MPI_Status received = {0};
    halo_status outcome = HALO_ERR_ARGUMENT;
    if (!halo_f08_fault())
        outcome = halo_message_sendrecv(*ctx, out.view, out_count, out_type, *to, *send_tag, in.view, in_count, in_type,
                                        *from, *recv_tag, among, queue, &received);
    if (has_status(outcome)) store_status(&received, statuses, 0);
    halo_f08_settle("halo_message_sendrecv", outcome, stat, errmsg);
}

void halo_f08_request_test(halo_request **request, const halo_f08_descriptor *done, const halo_f08_descriptor *status,
                           HALO_F08_OUTCOME_PARAMETERS) {
    MPI_Fint *statuses = read_statuses(status, 1);
    if (halo_f08_classify(done) != HALO_F08_LOGICAL || halo_f08_length(done) != 1)
        halo_f08_refuse("`done` must be one logical");
    halo_status outcome = HALO_OK;
    if (!halo_f08_fault()) {
        MPI_Status received = {0};
        int complete = 0;
        outcome = halo_request_test(request, &complete, statuses ? &received : NULL);
        if (complete) store_status(&received, statuses, 0);
        const int64_t flag = complete;
        const bool big_end_first = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;
        memcpy(done->base_addr, (const char *)&flag + (big_end_first ? sizeof flag - done->elem_len : 0),
               done->elem_len);
    }
    halo_f08_settle("halo_request_test", outcome, stat, errmsg);
}

void halo_f08_request_wait(halo_request **request, const halo_f08_descriptor *status, HALO_F08_OUTCOME_PARAMETERS) {
    MPI_Fint *statuses = read_statuses(status, 1);
    MPI_Status received = {0};
    const halo_status outcome =
        halo_f08_fault() ? HALO_ERR_ARGUMENT : halo_request_wait(request, statuses ? &received : NULL);
    if (has_status(outcome)) store_status(&received, statuses, 0);
    halo_f08_settle("halo_request_wait", outcome, stat, errmsg);
}

/* The requests may be a section, so C gets a dense copy. */
void halo_f08_request_wait_all(const halo_f08_descriptor *requests, const halo_f08_descriptor *statuses,
                               HALO_F08_OUTCOME_PARAMETERS) {
    const int count = (int)halo_f08_length(requests);
    MPI_Fint *room = read_statuses(statuses, count);
    halo_request **handles = halo_f08_allocate(count * sizeof(halo_request *));
    MPI_Status *received = room ? halo_f08_allocate(count * sizeof *received) : NULL;
    halo_status outcome = HALO_OK;
    if (handles && !halo_f08_fault()) {
        for (int i = 0; i < count; i++) handles[i] = *(halo_request *const *)halo_f08_element(requests, i);
        outcome = halo_request_wait_all(count, handles, received);
        for (int i = 0; i < count; i++) {
            *(halo_request **)halo_f08_element(requests, i) = handles[i];
            if (received) store_status(&received[i], room, i);
        }
    }
    free(handles);
    free(received);
    halo_f08_settle("halo_request_wait_all", outcome, stat, errmsg);
}

void halo_f08_view_copy(halo_context *const *ctx, const halo_f08_descriptor *to, const halo_f08_descriptor *from,
                        const halo_f08_descriptor *stream, HALO_F08_OUTCOME_PARAMETERS) {
    operand target, source;
    read_operand(to, false, &target);
    read_operand(from, false, &source);
    void *queue;
    (void)halo_f08_read_stream(stream, &queue);
    const halo_status outcome = halo_f08_fault() ? HALO_OK : halo_view_copy(*ctx, target.view, source.view, queue);
    halo_f08_settle("halo_view_copy", outcome, stat, errmsg);
}
