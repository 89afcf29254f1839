/* Contexts share communicators, so they share the queue. */
#include "message/order.h"

#include "message/post.h"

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

static bool has_turn(const halo_request *request) {
    if (queued == 0) return true;
    pthread_mutex_lock(&queue_lock);
    const halo_request *other = oldest;
    while (other && other != request && !must_follow(&request->call, &other->call)) other = other->next;
    pthread_mutex_unlock(&queue_lock);
    return !other || other == request;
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
    halo_request **link = &oldest;
    while (*link != request) link = &(*link)->next;
    *link = request->next;
    if (!request->next) end = link;
    queued--;
    pthread_mutex_unlock(&queue_lock);
}

halo_status halo_request_may_post(halo_request *request, bool *may) {
    *may = has_turn(request);
    if (*may) HALO_TRY(halo_buffer_poll(&request->out, may));
    return *may ? halo_buffer_poll(&request->in, may) : HALO_OK;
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
