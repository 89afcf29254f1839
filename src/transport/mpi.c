#include "transport/mpi.h"

#include "comm/awareness.h"

#include <limits.h>

/* For each vendor, why MPI is given none of its device memory; NULL if every rank's MPI takes it. */
typedef struct {
    const char *refusal[HALO_VENDOR_HIP + 1];
} mpi_state;

typedef struct {
    halo_channel head;
    MPI_Comm comm;
    int tag;
    bool one_way; /* nothing comes back from the peer that would keep the sender from running ahead */
    bool failed;  /* MPI_Test has, and is not asked again */
    MPI_Request request;
    const mpi_state *state;
} mpi_channel;

static halo_status start(mpi_channel *channel, void *data, int count, MPI_Datatype type) {
    const int peer = channel->head.peer;
    if (!channel->head.sends)
        return HALO_MPI(MPI_Irecv(data, count, type, peer, channel->tag, channel->comm, &channel->request));
    if (channel->one_way)
        return HALO_MPI(MPI_Issend(data, count, type, peer, channel->tag, channel->comm, &channel->request));
    return HALO_MPI(MPI_Isend(data, count, type, peer, channel->tag, channel->comm, &channel->request));
}

/* Only a variable face, which is never cut, can be too long for an int. Its type is still one contiguous run. */
static halo_status start_huge(mpi_channel *channel, void *data, size_t bytes) {
    enum { BLOCK = 1 << 30 };
    MPI_Datatype parts[2] = {MPI_DATATYPE_NULL, MPI_BYTE}, whole;
    const int counts[2] = {(int)(bytes / BLOCK), (int)(bytes % BLOCK)};
    const MPI_Aint offsets[2] = {0, (MPI_Aint)(bytes - bytes % BLOCK)};
    HALO_TRY(HALO_MPI(MPI_Type_contiguous(BLOCK, MPI_BYTE, &parts[0])));
    halo_status status = HALO_MPI(MPI_Type_create_struct(2, counts, offsets, parts, &whole));
    (void)MPI_Type_free(&parts[0]);
    HALO_TRY(status);
    status = HALO_MPI(MPI_Type_commit(&whole));
    if (status == HALO_OK) status = start(channel, data, 1, whole);
    (void)MPI_Type_free(&whole);
    return status;
}

static halo_status start_bytes(halo_channel *head, void *data, size_t bytes) {
    mpi_channel *channel = (mpi_channel *)head;
    return bytes <= INT_MAX ? start(channel, data, (int)bytes, MPI_BYTE) : start_huge(channel, data, bytes);
}

static halo_status post(halo_channel *head, void *data) {
    return start_bytes(head, data, head->bytes);
}

static halo_status publish(halo_channel *head, const void *data, size_t length) {
    return start_bytes(head, (void *)data, length);
}

static halo_status poll(halo_channel *head, bool *done) {
    MPI_Status envelope;
    int ended;
    mpi_channel *channel = (mpi_channel *)head;
    const int code = MPI_Test(&channel->request, &ended, &envelope);
    if (code != MPI_SUCCESS) {
        channel->failed = true;
        return halo_mpi_status(code, "MPI_Test");
    }
    *done = ended;
    if (!ended || head->sends) return HALO_OK;
    MPI_Count bytes;
    HALO_TRY(HALO_MPI(MPI_Get_elements_x(&envelope, MPI_BYTE, &bytes)));
    head->length = (size_t)bytes;
    return HALO_OK;
}

static bool cancel(halo_channel *head) {
    mpi_channel *channel = (mpi_channel *)head;
    if (channel->request == MPI_REQUEST_NULL || !halo_mpi_alive()) return true;
    int ended = 0;
    if (!head->sends) (void)MPI_Cancel(&channel->request);
    if (!channel->failed) (void)MPI_Test(&channel->request, &ended, MPI_STATUS_IGNORE);
    if (!ended) (void)MPI_Request_free(&channel->request);
    return ended;
}

static void fit(halo_channel *head, size_t bytes, bool one_way) {
    (void)bytes;
    ((mpi_channel *)head)->one_way = one_way;
}

static const char *refuses_device(const halo_channel *head, halo_vendor vendor) {
    return ((const mpi_channel *)head)->state->refusal[vendor];
}

#define OPERATIONS                                                                                                     \
    "mpi", .calls_mpi = true, .publish = publish, .post = post, .poll = poll, .fit = fit, .cancel = cancel,            \
           .refuses_device = refuses_device

static const halo_channel_ops one_tag = {OPERATIONS, .in_order = true}, own_tag = {OPERATIONS};

halo_channel *halo_mpi_channel(halo_pool *pool, const halo_channel *wanted, MPI_Comm comm, int tag) {
    mpi_channel channel = {*wanted, comm, tag, .request = MPI_REQUEST_NULL};
    channel.head.ops = &one_tag;
    return halo_pool_copy(pool, &channel, 1, sizeof channel);
}

/* Messages with tags of their own can leave in any order, as the chunks of a sweep need. */
static bool has_tag_for_each(const halo_connections *all, halo_messages range) {
    enum { MOST_TAGS = 256 }; /* MPI searches its receives one by one */
    const int count = range.end - range.first;
    return count > 1 && count <= MOST_TAGS &&
           halo_mpi_tag_limit(all->network->group->comm, HALO_LEAST_TAG_LIMIT) >= count * HALO_TAG_RANGE - 1;
}

static halo_status open_channels(halo_connections *all, const mpi_state *state, halo_messages range, bool one_way) {
    const bool any_order = has_tag_for_each(all, range);
    for (int i = range.first; i < range.end; i++) {
        if (all->channels[i]->ops) continue;
        mpi_channel *made = (mpi_channel *)halo_mpi_channel(&all->pool, all->channels[i], all->network->group->comm,
                                                            halo_connections_tag(all, HALO_TAG_DATA));
        if (!made) return HALO_ERR_MEMORY;
        if (any_order) made->tag += (i - range.first) * HALO_TAG_RANGE, made->head.ops = &own_tag;
        made->one_way = one_way;
        made->state = state;
        all->channels[i] = &made->head;
    }
    return HALO_OK;
}

static halo_status connect(halo_connections *all, void *state, const halo_mail *inbox, halo_mail *outbox) {
    (void)inbox, (void)outbox;
    for (const halo_peer *peer = all->peers; peer < all->peers + all->npeers; peer++) {
        HALO_TRY(open_channels(all, state, peer->sends, halo_messages_are_none(peer->recvs)));
        HALO_TRY(open_channels(all, state, peer->recvs, false));
    }
    return HALO_OK;
}

/* Asking MPI takes longer than the rest of a small commit, so a context asks once. */
static halo_awareness awareness_of(const halo_connections *all, halo_vendor vendor) {
    halo_awareness given = {0};
    halo_awareness *answer = all->options->gpu_aware == HALO_SWITCH_AUTO ? &all->network->asked[vendor] : &given;
    if (!answer->reason) answer->aware = halo_mpi_is_gpu_aware(vendor, all->options->gpu_aware, &answer->reason);
    return *answer;
}

/* A bit for each vendor whose buffers this rank's MPI does not take. */
static unsigned survey(const halo_connections *all, void *state) {
    unsigned refusals = 0;
    for (halo_vendor vendor = HALO_VENDOR_CUDA; vendor <= HALO_VENDOR_HIP; vendor++) {
        const halo_awareness own = awareness_of(all, vendor);
        ((mpi_state *)state)->refusal[vendor] = own.aware ? NULL : own.reason;
        refusals |= (unsigned)!own.aware << vendor;
    }
    return refusals;
}

static bool applies(const halo_connections *all, void *state, unsigned refusals) {
    (void)all;
    for (halo_vendor vendor = HALO_VENDOR_CUDA; vendor <= HALO_VENDOR_HIP; vendor++) {
        const char **refusal = &((mpi_state *)state)->refusal[vendor];
        if (refusals >> vendor & 1 && !*refusal) *refusal = "another rank's MPI says no";
    }
    return true;
}

const halo_transport halo_mpi_transport = {
    .state_bytes = sizeof(mpi_state), .survey = survey, .applies = applies, .setup = {connect}};
