#include "transport/mpi.h"

#include <limits.h>

typedef struct {
    halo_channel head;
    MPI_Comm comm;
    int tag;
    bool one_way;
    MPI_Request request;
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
    HALO_TRY(HALO_MPI(MPI_Test(&((mpi_channel *)head)->request, &ended, &envelope)));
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
    (void)MPI_Test(&channel->request, &ended, MPI_STATUS_IGNORE);
    if (!ended) (void)MPI_Request_free(&channel->request);
    return ended;
}

halo_channel *halo_mpi_channel(halo_pool *pool, halo_channel head, MPI_Comm comm, int tag, bool one_way) {
    static const halo_transport transport = {.name = "mpi",
                                             .calls_mpi = true,
                                             .in_order = true,
                                             .publish = publish,
                                             .post = post,
                                             .poll = poll,
                                             .cancel = cancel};
    head.transport = &transport;
    const mpi_channel channel = {head, comm, tag, one_way, .request = MPI_REQUEST_NULL};
    return halo_pool_copy(pool, &channel, 1, sizeof channel);
}
