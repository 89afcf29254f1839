#include "transport/ucx_worker.h"

#include "core/descriptors.h"
#include "core/progress.h"
#include "core/signals.h"
#include "core/sorted.h"
#include "core/thread.h"
#include "device/loader.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>
#include <ucp/api/ucp.h>

/* Loaded on demand: UCX hooks the allocator and the signals of every process that holds it. */
#define FUNCTIONS(X)                                                                                                   \
    X(ucs_status_string)                                                                                               \
    X(ucp_init_version)                                                                                                \
    X(ucp_context_query)                                                                                               \
    X(ucp_cleanup)                                                                                                     \
    X(ucp_worker_create)                                                                                               \
    X(ucp_worker_destroy)                                                                                              \
    X(ucp_worker_get_address)                                                                                          \
    X(ucp_worker_release_address)                                                                                      \
    X(ucp_worker_progress)                                                                                             \
    X(ucp_worker_flush_nbx)                                                                                            \
    X(ucp_ep_create)                                                                                                   \
    X(ucp_mem_map)                                                                                                     \
    X(ucp_mem_unmap)                                                                                                   \
    X(ucp_tag_send_nbx)                                                                                                \
    X(ucp_tag_send_sync_nbx)                                                                                           \
    X(ucp_tag_recv_nbx)                                                                                                \
    X(ucp_request_check_status)                                                                                        \
    X(ucp_tag_recv_request_test)                                                                                       \
    X(ucp_request_cancel)                                                                                              \
    X(ucp_request_free)

static struct { FUNCTIONS(HALO_MEMBER) } api;

typedef struct {
    int rank;
    ucp_ep_h handle;
    ucs_status_t failure;
    double failed_at;
} endpoint;

/* Seconds. The last message of a peer that has ended may still be on the way, by another connection. */
static const double GRACE = 1;

struct halo_ucx {
    halo_work work;       /* listed while there are users, so that every wait answers the peers */
    pthread_mutex_t lock; /* around every call on the worker */
    pthread_mutex_t users_lock;
    int users;
    int in_flight;   /* requests */
    int quiet_looks; /* by the sweeper, since anything happened */
    bool swept;      /* the sweeper runs */
    pthread_t sweeper;
    pthread_cond_t closing;
    ucp_context_h context;
    ucp_worker_h worker;
    ucp_address_t *address;
    size_t address_bytes;
    uint64_t memory_types;
    HALO_ARRAY(endpoint) endpoints;  /* by rank; changed under the lock */
    HALO_ARRAY(ucp_mem_h) abandoned; /* the registrations of messages that were given up on their way */
    bool any_failed;
};

typedef struct {
    halo_channel head;
    halo_ucx *ucx;
    ucp_ep_h endpoint;
    ucp_tag_t tag;
    bool one_way, may_take_device;
    void *request; /* NULL once the message is through */
    void *pinned;
    ucp_mem_h registration;
} ucx_channel;

static halo_status status_of(ucs_status_t status, const char *call) {
    return status == UCS_OK ? HALO_OK
                            : HALO_FAIL(HALO_ERR_TRANSPORT, "%s failed: %s", call, api.ucs_status_string(status));
}

#define UCX(function, ...) status_of(api.function(__VA_ARGS__), #function)

static bool advance(halo_work *work, halo_runner runner) {
    halo_ucx *ucx = (halo_ucx *)work;
    /* UCX may call the GPU runtime, which the progress thread does only for a plan that allows it. */
    if (runner == HALO_RUNNER_THREAD || pthread_mutex_trylock(&ucx->lock) != 0) return false;
    const bool moved = api.ucp_worker_progress(ucx->worker) > 0;
    pthread_mutex_unlock(&ucx->lock);
    return moved;
}

/*
 * A request can end while UCX still has its acknowledgement, or its last bytes, in a queue. The program may then
 * block outside halo on the peer that waits for those, and a flush could wait in turn for a peer that has left. So a
 * thread looks after a worker that has no requests.
 */
static void *sweep(void *argument) {
    enum { BRISK_LOOKS = 500, BRISK_NANOSECONDS = 2000000, SLOW_NANOSECONDS = 100000000, SECOND = 1000000000 };
    halo_ucx *ucx = argument;
    pthread_mutex_lock(&ucx->lock);
    while (ucx->swept) {
        while (ucx->in_flight == 0 && api.ucp_worker_progress(ucx->worker) > 0) ucx->quiet_looks = 0;
        if (ucx->quiet_looks < BRISK_LOOKS) ucx->quiet_looks++;
        struct timespec until;
        (void)clock_gettime(CLOCK_REALTIME, &until);
        until.tv_nsec += ucx->quiet_looks < BRISK_LOOKS ? BRISK_NANOSECONDS : SLOW_NANOSECONDS;
        until = (struct timespec){until.tv_sec + until.tv_nsec / SECOND, until.tv_nsec % SECOND};
        (void)pthread_cond_timedwait(&ucx->closing, &ucx->lock, &until);
    }
    pthread_mutex_unlock(&ucx->lock);
    return NULL;
}

static halo_status start_worker(halo_ucx *ucx) {
    const ucp_params_t wanted = {.field_mask = UCP_PARAM_FIELD_FEATURES, .features = UCP_FEATURE_TAG};
    HALO_TRY(UCX(ucp_init_version, UCP_API_MAJOR, UCP_API_MINOR, &wanted, NULL, &ucx->context));
    ucp_context_attr_t offered = {.field_mask = UCP_ATTR_FIELD_MEMORY_TYPES};
    HALO_TRY(UCX(ucp_context_query, ucx->context, &offered));
    ucx->memory_types = offered.memory_types;
    const ucp_worker_params_t worker = {.field_mask = UCP_WORKER_PARAM_FIELD_THREAD_MODE,
                                        .thread_mode = UCS_THREAD_MODE_SERIALIZED};
    HALO_TRY(UCX(ucp_worker_create, ucx->context, &worker, &ucx->worker));
    HALO_TRY(UCX(ucp_worker_get_address, ucx->worker, &ucx->address, &ucx->address_bytes));
    ucx->swept = true;
    const halo_status status = halo_thread_start(&ucx->sweeper, "halo-ucx", sweep, ucx);
    if (status != HALO_OK) ucx->swept = false;
    return status;
}

halo_status halo_ucx_open(halo_ucx **made) {
    static const char *const files[] = {"libucp.so.0", HALO_UCX_FILE, NULL};
    static const char *const symbols[] = {FUNCTIONS(HALO_SYMBOL) NULL};
    static halo_loader loader = {.files = files, .symbols = symbols, .table = &api};
    halo_ucx *ucx = halo_calloc(1, sizeof *ucx);
    if (!ucx) return HALO_ERR_MEMORY;
    /* Until it is closed, because UCX opens sockets and files whenever a peer connects. */
    halo_standard_descriptors_reserve();
    ucx->work.advance = advance;
    ucx->closing = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    ucx->lock = ucx->users_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    const sigset_t mask = halo_signals_block(); /* for the thread that UCX itself starts */
    const bool started = halo_loader_open(&loader) == HALO_OK && start_worker(ucx) == HALO_OK;
    halo_signals_restore(&mask);
    if (started) {
        *made = ucx;
        return HALO_OK;
    }
    halo_ucx_close(ucx);
    return HALO_FAIL(HALO_ERR_UNSUPPORTED, "transport=ucx cannot work here: %s", halo_last_error());
}

void halo_ucx_close(halo_ucx *ucx) {
    if (!ucx) return;
    if (ucx->swept) {
        pthread_mutex_lock(&ucx->lock);
        ucx->swept = false;
        pthread_cond_signal(&ucx->closing);
        pthread_mutex_unlock(&ucx->lock);
        pthread_join(ucx->sweeper, NULL);
    }
    if (ucx->address) api.ucp_worker_release_address(ucx->worker, ucx->address);
    /* This takes the endpoints with it. Closing them one by one would wait for the peers. */
    if (ucx->worker) api.ucp_worker_destroy(ucx->worker);
    /* UCX aborts if one is left. */
    for (size_t i = 0; i < ucx->abandoned.count; i++) (void)api.ucp_mem_unmap(ucx->context, ucx->abandoned.items[i]);
    free((void *)ucx->abandoned.items);
    if (ucx->context) api.ucp_cleanup(ucx->context);
    halo_standard_descriptors_release();
    free(ucx->endpoints.items);
    free(ucx);
}

void halo_ucx_use(halo_ucx *ucx, bool used) {
    pthread_mutex_lock(&ucx->users_lock);
    if (used && ucx->users++ == 0) halo_work_add(&ucx->work);
    if (!used && --ucx->users == 0) halo_work_remove(&ucx->work);
    pthread_mutex_unlock(&ucx->users_lock);
}

const void *halo_ucx_address(const halo_ucx *ucx, size_t *bytes) {
    *bytes = ucx->address_bytes;
    return ucx->address;
}

static int by_rank(const void *rank, const void *item) {
    return *(const int *)rank - ((const endpoint *)item)->rank;
}

static const endpoint *endpoint_to(const halo_ucx *ucx, int rank) {
    const size_t place = HALO_PLACE(&ucx->endpoints, &rank, by_rank);
    const bool found = place < ucx->endpoints.count && ucx->endpoints.items[place].rank == rank;
    return found ? &ucx->endpoints.items[place] : NULL;
}

/* UCX calls this from ucp_worker_progress(), and so under the lock. */
static void note_failure(void *argument, ucp_ep_h handle, ucs_status_t failure) {
    halo_ucx *ucx = argument;
    for (endpoint *peer = ucx->endpoints.items; peer < ucx->endpoints.items + ucx->endpoints.count; peer++)
        if (peer->handle == handle) *peer = (endpoint){peer->rank, handle, failure, halo_seconds()};
    ucx->any_failed = true;
}

static halo_status add_endpoint(halo_ucx *ucx, int rank, const ucp_ep_params_t *peer) {
    HALO_TRY(halo_reserve(&ucx->endpoints.items, &ucx->endpoints.capacity, ucx->endpoints.count + 1, sizeof(endpoint)));
    endpoint made = {rank, NULL, UCS_OK, 0};
    HALO_TRY(UCX(ucp_ep_create, ucx->worker, peer, &made.handle));
    const size_t place = HALO_PLACE(&ucx->endpoints, &rank, by_rank);
    return HALO_INSERT(&ucx->endpoints, place, made);
}

halo_status halo_ucx_connect(halo_ucx *ucx, int rank, const void *address, bool remote) {
    if (endpoint_to(ucx, rank)) return HALO_OK;
    /* To watch a peer, UCX gives up its shared memory and some GPU transports. On the node, the arena shows a death. */
    const ucp_ep_params_t peer = {.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS | UCP_EP_PARAM_FIELD_ERR_HANDLER |
                                                UCP_EP_PARAM_FIELD_ERR_HANDLING_MODE,
                                  .address = address,
                                  .err_mode = remote ? UCP_ERR_HANDLING_MODE_PEER : UCP_ERR_HANDLING_MODE_NONE,
                                  .err_handler = {note_failure, ucx}};
    pthread_mutex_lock(&ucx->lock);
    const halo_status status = add_endpoint(ucx, rank, &peer);
    pthread_mutex_unlock(&ucx->lock);
    return status;
}

halo_status halo_ucx_flush(halo_ucx *ucx, halo_group_alarm *alarm) {
    halo_status heard = HALO_OK;
    pthread_mutex_lock(&ucx->lock);
    void *request = api.ucp_worker_flush_nbx(ucx->worker, &(ucp_request_param_t){0});
    ucs_status_t status = UCS_PTR_STATUS(request);
    for (halo_waiter waiter = {0}; status == UCS_INPROGRESS && heard == HALO_OK;
         status = api.ucp_request_check_status(request)) {
        pthread_mutex_unlock(&ucx->lock);
        if (halo_wait_round(&waiter)) heard = halo_group_alarm_hear(alarm);
        pthread_mutex_lock(&ucx->lock);
    }
    if (UCS_PTR_IS_PTR(request)) api.ucp_request_free(request);
    pthread_mutex_unlock(&ucx->lock);
    return heard == HALO_OK ? status_of(status, "ucp_worker_flush_nbx") : heard;
}

static halo_status message_failure(const ucx_channel *channel, ucs_status_t status) {
    const bool lost = status == UCS_ERR_CONNECTION_RESET || status == UCS_ERR_ENDPOINT_TIMEOUT;
    return HALO_FAIL(HALO_ERR_TRANSPORT,
                     lost ? "rank %d has died, or cannot be reached (UCX: %s)"
                          : "a UCX message to or from rank %d failed: %s",
                     channel->head.peer, api.ucs_status_string(status));
}

static halo_status start(ucx_channel *channel, void *data, size_t bytes) {
    halo_ucx *ucx = channel->ucx;
    /* A receive always gets a request, which is where its length is found. */
    ucp_request_param_t how = {.op_attr_mask = channel->head.sends ? 0 : UCP_OP_ATTR_FLAG_NO_IMM_CMPL,
                               .memh = channel->registration};
    if (channel->registration && data == channel->pinned) how.op_attr_mask |= UCP_OP_ATTR_FIELD_MEMH;
    pthread_mutex_lock(&ucx->lock);
    void *request = !channel->head.sends
                        ? api.ucp_tag_recv_nbx(ucx->worker, data, bytes, channel->tag, UINT64_MAX, &how)
                    : channel->one_way ? api.ucp_tag_send_sync_nbx(channel->endpoint, data, bytes, channel->tag, &how)
                                       : api.ucp_tag_send_nbx(channel->endpoint, data, bytes, channel->tag, &how);
    ucx->in_flight += UCS_PTR_IS_PTR(request);
    ucx->quiet_looks = 0;
    pthread_mutex_unlock(&ucx->lock);
    if (UCS_PTR_IS_ERR(request)) return message_failure(channel, UCS_PTR_STATUS(request));
    channel->request = request;
    return HALO_OK;
}

static halo_status publish(halo_channel *head, const void *data, size_t length) {
    return start((ucx_channel *)head, (void *)data, length);
}

static halo_status post(halo_channel *head, void *data) {
    return start((ucx_channel *)head, data, head->bytes);
}

static ucs_status_t look(ucx_channel *channel) {
    if (channel->head.sends) return api.ucp_request_check_status(channel->request);
    ucp_tag_recv_info_t envelope = {0};
    const ucs_status_t status = api.ucp_tag_recv_request_test(channel->request, &envelope);
    channel->head.length = envelope.length;
    return status;
}

static ucs_status_t try_to_end(ucx_channel *channel) {
    if (!channel->request) return UCS_OK;
    pthread_mutex_lock(&channel->ucx->lock);
    if (look(channel) == UCS_INPROGRESS) (void)api.ucp_worker_progress(channel->ucx->worker);
    ucs_status_t status = look(channel);
    if (status != UCS_INPROGRESS) {
        api.ucp_request_free(channel->request);
        channel->ucx->in_flight--;
        channel->request = NULL;
    } else if (channel->ucx->any_failed) {
        /* A receive belongs to no endpoint, so UCX would let it wait for ever. */
        const endpoint *peer = endpoint_to(channel->ucx, channel->head.peer);
        if (peer->failure != UCS_OK && halo_seconds() - peer->failed_at > GRACE) status = peer->failure;
    }
    pthread_mutex_unlock(&channel->ucx->lock);
    return status;
}

static halo_status poll(halo_channel *head, bool *done) {
    const ucs_status_t status = try_to_end((ucx_channel *)head);
    *done = status == UCS_OK;
    return status == UCS_OK || status == UCS_INPROGRESS ? HALO_OK : message_failure((ucx_channel *)head, status);
}

/* Memory that cannot be registered still travels, only more slowly. */
static void pin(halo_channel *head, void *data) {
    ucx_channel *channel = (ucx_channel *)head;
    halo_ucx *ucx = channel->ucx;
    const ucp_mem_map_params_t range = {.field_mask = UCP_MEM_MAP_PARAM_FIELD_ADDRESS | UCP_MEM_MAP_PARAM_FIELD_LENGTH,
                                        .address = data,
                                        .length = head->bytes};
    pthread_mutex_lock(&ucx->lock);
    if (channel->registration) (void)api.ucp_mem_unmap(ucx->context, channel->registration);
    if (!data || api.ucp_mem_map(ucx->context, &range, &channel->registration) != UCS_OK) channel->registration = NULL;
    channel->pinned = data;
    pthread_mutex_unlock(&ucx->lock);
}

static bool cancel(halo_channel *head) {
    ucx_channel *channel = (ucx_channel *)head;
    if (!channel->request) return true;
    pthread_mutex_lock(&channel->ucx->lock);
    api.ucp_request_cancel(channel->ucx->worker, channel->request);
    const bool ended = api.ucp_request_check_status(channel->request) != UCS_INPROGRESS;
    api.ucp_request_free(channel->request);
    channel->ucx->in_flight--;
    /* Like its buffer, the registration of a message that is still on its way must stay. */
    if (!ended && channel->registration) (void)HALO_PUSH(&channel->ucx->abandoned, channel->registration);
    if (!ended) channel->registration = NULL;
    pthread_mutex_unlock(&channel->ucx->lock);
    channel->request = NULL;
    return ended;
}

static void fit(halo_channel *head, size_t bytes, bool one_way) {
    (void)bytes;
    ((ucx_channel *)head)->one_way = one_way;
}

static const char *refuses_device(const halo_channel *head, halo_vendor vendor) {
    const ucx_channel *channel = (const ucx_channel *)head;
    const uint64_t type = UCS_BIT(vendor == HALO_VENDOR_CUDA ? UCS_MEMORY_TYPE_CUDA : UCS_MEMORY_TYPE_ROCM);
    if (channel->may_take_device && channel->ucx->memory_types & type) return NULL;
    return "UCX does not take this device's buffers, or gpu_aware=off";
}

halo_channel *halo_ucx_channel(halo_pool *pool, const halo_channel *wanted, halo_ucx *ucx, uint64_t tag, bool one_way,
                               bool may_take_device) {
    static const halo_channel_ops ops = {
        "ucx",      .publish = publish, .post = post,     .poll = poll,
        .pin = pin, .fit = fit,         .cancel = cancel, .refuses_device = refuses_device};
    ucx_channel channel = {*wanted, ucx,     endpoint_to(ucx, wanted->peer)->handle,
                           tag,     one_way, .may_take_device = may_take_device};
    channel.head.ops = &ops;
    return halo_pool_copy(pool, &channel, 1, sizeof channel);
}
