#include "message/request.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

halo_status halo_request_init(halo_request *request, halo_context *ctx, halo_call call) {
    /* Clearing the error message too would cost as much as a short message. */
    memset(request, 0, offsetof(halo_request, failure.text));
    request->ctx = ctx;
    request->call = call;
    request->parts = &request->only_part;
    HALO_REQUIRE(ctx);
    HALO_TRY(halo_mpi_require_unended());
    return call.comm && call.comm != MPI_COMM_NULL ? HALO_OK : HALO_FAIL(HALO_ERR_ARGUMENT, "`comm` is MPI_COMM_NULL");
}

halo_status halo_request_open(halo_request *request, void *stream) {
    const int nparts = halo_request_count_parts(request);
    if (nparts > 1 && !(request->parts = halo_calloc((size_t)nparts, sizeof(MPI_Request)))) return HALO_ERR_MEMORY;
    HALO_TRY(halo_buffer_open(&request->out, request->ctx, stream));
    return halo_buffer_open(&request->in, request->ctx, stream);
}

void halo_request_close(halo_request *request) {
    halo_buffer_close(&request->out);
    halo_buffer_close(&request->in);
    if (request->parts != &request->only_part) free(request->parts);
}

halo_status halo_request_create(halo_request **out, halo_request **request) {
    if (!out) return HALO_FAIL(HALO_ERR_ARGUMENT, "`request` is NULL");
    *request = halo_calloc(1, sizeof **request);
    return *request ? HALO_OK : HALO_ERR_MEMORY;
}

halo_status halo_request_hand_over(halo_request *request, halo_status status, halo_request **out) {
    if (status == HALO_OK) {
        halo_request_start(request);
        if (!request->deferred && request->nparts == 0) status = halo_failure_raise(&request->failure);
    }
    if (status == HALO_OK) {
        halo_context_retain(request->ctx);
        *out = request;
    } else {
        halo_request_close(request);
        free(request);
    }
    return status;
}

/* Says whether MPI is done with every part. */
static bool poll_mpi(halo_request *request, bool may_block) {
    halo_scope scope;
    const halo_device *device = request->nparts > 0 ? halo_request_enter(request, &scope) : NULL;
    for (; request->nparts > 0; request->nparts--) {
        MPI_Request *part = &request->parts[request->nparts - 1];
        int done = 1;
        const int code = may_block ? MPI_Wait(part, &request->status) : MPI_Test(part, &done, &request->status);
        if (code == MPI_SUCCESS && !done) break;
        halo_request_note(request, code);
    }
    if (device) device->ops->leave(&scope);
    return request->nparts == 0;
}

static halo_status deliver(halo_request *request) {
    MPI_Count bytes = request->in.bytes;
    if (request->call.kind == HALO_CALL_RECV) {
        int cancelled = 0;
        if (request->cancelled) HALO_TRY(HALO_MPI(MPI_Test_cancelled(&request->status, &cancelled)));
        if (cancelled) return HALO_OK;
        HALO_TRY(HALO_MPI(MPI_Get_elements_x(&request->status, MPI_BYTE, &bytes)));
    }
    return halo_buffer_deliver(&request->in, bytes);
}

/* The stages after MPI's: the unpack follows what was on the stream at the call, and the request follows the unpack. */
static halo_status unpack(halo_request *request, bool *done) {
    halo_temporary *temporary = request->in.temporary;
    HALO_TRY(halo_temporary_poll(temporary));
    if (!temporary->busy && request->stage == HALO_STAGE_POSTED) {
        atomic_store_explicit(&request->stage, HALO_STAGE_DELIVERED, memory_order_relaxed);
        HALO_TRY(deliver(request));
    }
    *done = !temporary->busy;
    return HALO_OK;
}

/* Does what its owner can do for a request, and says whether it is complete. */
static bool step(halo_request *request, bool may_block) {
    if (!halo_request_has_left_queue(request) || !poll_mpi(request, may_block)) return false;
    bool done = true;
    if (request->in.packed && request->failure.status == HALO_OK)
        (void)halo_failure_keep(&request->failure, unpack(request, &done));
    return done;
}

static bool is_wanted(const MPI_Status *status) {
    return status && status != MPI_STATUS_IGNORE;
}

static halo_status conclude(const halo_request *request, MPI_Status *status) {
    const bool failed = request->failure.status != HALO_OK;
    if (is_wanted(status)) {
        *status = request->status;
        status->MPI_ERROR = failed && request->error == MPI_SUCCESS ? MPI_ERR_OTHER : request->error;
    }
    return failed ? halo_failure_raise(&request->failure) : HALO_OK;
}

halo_status halo_request_finish(halo_request *request, MPI_Status *status) {
    halo_waiter waiter = {0};
    while (!step(request, halo_progress_is_idle())) (void)halo_wait_round(&waiter);
    return conclude(request, status);
}

static void release(halo_request **request) {
    halo_context *ctx = (*request)->ctx;
    halo_request_close(*request);
    free(*request);
    *request = NULL;
    halo_context_release(ctx);
}

static halo_status give_empty_status(MPI_Status *status) {
    MPI_Request none = MPI_REQUEST_NULL;
    if (!is_wanted(status)) return HALO_OK;
    HALO_TRY(halo_mpi_require_unended());
    status->MPI_ERROR = MPI_SUCCESS;
    return HALO_MPI(MPI_Wait(&none, status));
}

/* Tests a request of the user's, or waits for it if `done` is NULL, on behalf of the public function `call`. */
static halo_status complete(const char *call, halo_request **request, int *done, MPI_Status *status) {
    if (!request) return halo_report_default(call, HALO_FAIL(HALO_ERR_ARGUMENT, "`request` is NULL"));
    if (done) *done = !*request;
    if (!*request) return halo_report_default(call, give_empty_status(status));
    const halo_context *ctx = (*request)->ctx;
    HALO_TRY(halo_context_report(ctx, call, halo_mpi_require_unended()));
    if (done) {
        (void)halo_progress_all(HALO_RUNNER_CALLER);
        *done = step(*request, false);
        if (!*done) return HALO_OK;
    }
    const halo_status outcome =
        halo_context_report(ctx, call, done ? conclude(*request, status) : halo_request_finish(*request, status));
    release(request);
    return outcome;
}

halo_status halo_request_test(halo_request **request, int *done, MPI_Status *status) {
    if (!done) return HALO_REPORT(HALO_FAIL(HALO_ERR_ARGUMENT, "`done` is NULL"));
    return complete(__func__, request, done, status);
}

halo_status halo_request_wait(halo_request **request, MPI_Status *status) {
    return complete(__func__, request, NULL, status);
}

halo_status halo_request_wait_all(int count, halo_request *requests[], MPI_Status statuses[]) {
    if (count < 0) return HALO_REPORT(HALO_FAIL(HALO_ERR_ARGUMENT, "`count` is %d, not 0 or more", count));
    if (count > 0 && !requests) return HALO_REPORT(HALO_FAIL(HALO_ERR_ARGUMENT, "`requests` is NULL"));
    halo_failure first;
    first.status = HALO_OK;
    for (int i = 0; i < count; i++) {
        MPI_Status *status = statuses && statuses != MPI_STATUSES_IGNORE ? &statuses[i] : NULL;
        (void)halo_failure_keep(&first, complete(__func__, &requests[i], NULL, status));
    }
    return halo_failure_raise(&first);
}

halo_status halo_request_withdraw(halo_request *request) {
    HALO_TRY(halo_mpi_require_unended());
    if (request->call.kind != HALO_CALL_RECV) return HALO_OK;
    halo_work_lock(&request->work);
    const bool posted = request->nparts > 0 && !request->cancelled;
    request->cancelled = true;
    halo_work_unlock(&request->work);
    return posted ? HALO_MPI(MPI_Cancel(request->parts)) : HALO_OK;
}

halo_status halo_request_cancel(halo_request *request) {
    return request ? halo_context_report(request->ctx, __func__, halo_request_withdraw(request)) : HALO_OK;
}
