/* Contexts share communicators, so they share the queue. */
#include "message/order.h"

#include "message/post.h"

#include <limits.h>

static pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER;
static halo_request *oldest, **end = &oldest;
static atomic_int queued;

/* Only calls that MPI keeps in order wait for one another. */
static bool must_follow(const halo_call *later, const halo_call *earlier) {
    if (later->comm != earlier->comm) return false;
    if (later->kind > HALO_CALL_RECV) return earlier->kind > HALO_CALL_RECV;
    return later->kind == earlier->kind &&
           (later->peer == earlier->peer || later->peer == MPI_ANY_SOURCE || earlier->peer == MPI_ANY_SOURCE) &&
           (later->kind == HALO_CALL_SEND || later->tag == earlier->tag || later->tag == MPI_ANY_TAG ||
            earlier->tag == MPI_ANY_TAG);
}

/* Whether it need follow none of the `most` oldest calls. */
static bool has_turn(const halo_request *request, int most) {
    if (queued == 0) return true;
    pthread_mutex_lock(&queue_lock);
    bool follows = false;
    for (const halo_request *other = oldest; other && other != request && !follows && most-- > 0; other = other->next)
        follows = must_follow(&request->call, &other->call);
    pthread_mutex_unlock(&queue_lock);
    return !follows;
}

static void enqueue(halo_request *request) {
    pthread_mutex_lock(&queue_lock);
    *end = request;
    end = &request->next;
    queued++;
    pthread_mutex_unlock(&queue_lock);
}

static void dequeue(halo_request *request) {
    pthread_mutex_lock(&queue_lock);
    halo_request **place = &oldest;
    while (*place != request) place = &(*place)->next;
    *place = request->next;
    if (!request->next) end = place;
    queued--;
    pthread_mutex_unlock(&queue_lock);
}

/*
 * The oldest call often settles it without a question to the GPU. The whole queue comes last, so that many calls that
 * wait for one stream do not each go through all the others.
 */
halo_status halo_request_may_post(halo_request *request, bool *may) {
    *may = has_turn(request, 1);
    if (*may) HALO_TRY(halo_buffer_poll(&request->out, may));
    if (*may) HALO_TRY(halo_buffer_poll(&request->in, may));
    *may = *may && has_turn(request, INT_MAX);
    return HALO_OK;
}

/* Says whether it is queued no longer. */
static bool try_post(halo_request *request) {
    bool may = false;
    const halo_status status = halo_request_may_post(request, &may);
    if (status != HALO_OK)
        halo_request_fail(request, status);
    else if (may)
        halo_request_post(request, false);
    return status != HALO_OK || may;
}

/* The progress thread may call neither the GPU's runtime nor, at every thread level, MPI. */
static bool advance(halo_work *work, halo_runner runner) {
    halo_request *request = (halo_request *)work;
    if (runner != HALO_RUNNER_CALLER || request->stage != HALO_STAGE_QUEUED || halo_mpi_has_ended()) return false;
    if (!try_post(request)) return false;
    dequeue(request);
    return true;
}

void halo_request_start(halo_request *request) {
    if (try_post(request)) return;
    request->deferred = true;
    request->work.advance = advance;
    enqueue(request);
    halo_work_add(&request->work);
}

bool halo_request_has_left_queue(halo_request *request) {
    if (!request->deferred) return true;
    if (request->stage == HALO_STAGE_QUEUED) return false;
    halo_work_remove(&request->work);
    request->deferred = false;
    return true;
}
