#include "comm/group.h"

#include "core/alloc.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

halo_status halo_group_open(halo_group *group, MPI_Comm comm) {
    *group = (halo_group){.comm = MPI_COMM_NULL};
    HALO_TRY(halo_mpi_require());
    if (comm == MPI_COMM_NULL) return HALO_FAIL(HALO_ERR_ARGUMENT, "the communicator is MPI_COMM_NULL");
    int inter;
    HALO_TRY(HALO_MPI_INSIST(MPI_Comm_test_inter(comm, &inter)));
    HALO_TRY(HALO_MPI_INSIST(MPI_Comm_rank(comm, &group->rank)));
    HALO_TRY(HALO_MPI_INSIST(MPI_Comm_size(comm, &group->size)));
    if (inter) return HALO_FAIL(HALO_ERR_ARGUMENT, "the communicator is an intercommunicator");

    /* The barrier moves other plans until every rank is here; after it, a blocking call holds up nobody. */
    MPI_Request request;
    HALO_TRY(HALO_MPI_COLLECTIVE(&request, MPI_Ibarrier, comm));
    HALO_TRY(HALO_MPI_INSIST(MPI_Comm_dup(comm, &group->comm)));
    const halo_status status = HALO_MPI_INSIST(MPI_Comm_set_errhandler(group->comm, MPI_ERRORS_RETURN));
    if (status != HALO_OK) halo_group_close(group);
    return status;
}

void halo_group_close(halo_group *group) {
    if (group->comm != MPI_COMM_NULL && halo_mpi_alive()) {
        /* MPICH aborts if a message is left, such as the alarm of a plan that failed after its context's end. */
        int left = 0;
        (void)MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, group->comm, &left, MPI_STATUS_IGNORE);
        if (!left) (void)MPI_Comm_free(&group->comm);
    }
    group->comm = MPI_COMM_NULL;
}

halo_status halo_group_reduce(halo_group *group, void *values, int count, MPI_Datatype type, MPI_Op op) {
    MPI_Request request;
    return HALO_MPI_COLLECTIVE(&request, MPI_Iallreduce, MPI_IN_PLACE, values, count, type, op, group->comm);
}

static halo_status broadcast(halo_group *group, void *data, int bytes, int root) {
    MPI_Request request;
    return HALO_MPI_COLLECTIVE(&request, MPI_Ibcast, data, bytes, MPI_BYTE, root, group->comm);
}

/* A vote is its gravity, then the complement of the rank. 0 is a success. */
enum { GRAVITY_MISMATCH = 1, GRAVITY_OWN = 2 };

void halo_vote_cast(halo_group *group, halo_status status, halo_vote *vote) {
    group->speaker = group->rank;
    vote->worst = 0;
    vote->failure.status = HALO_OK;
    if (status == HALO_OK) return;
    if (group->size > 1) halo_error_set("on rank %d: %s", group->rank, halo_error_get());
    (void)halo_failure_keep(&vote->failure, status);
    const int64_t gravity = status == HALO_ERR_MISMATCH ? GRAVITY_MISMATCH : GRAVITY_OWN;
    vote->worst = gravity << 32 | (INT_MAX - group->rank);
}

halo_status halo_vote_count(halo_group *group, halo_vote *vote) {
    if (vote->worst == 0) return HALO_OK;
    group->speaker = INT_MAX - (int)(vote->worst & INT_MAX);
    HALO_TRY(broadcast(group, &vote->failure, sizeof vote->failure, group->speaker));
    return halo_failure_raise(&vote->failure);
}

halo_status halo_group_agree(halo_group *group, halo_status status) {
    return halo_group_compare(group, status, NULL, 0, NULL);
}

/* Names the lowest rank that holds each of the dispute's values, and puts the lower rank first. */
static halo_status find_witnesses(halo_group *group, int64_t own, halo_dispute *dispute) {
    for (int i = 0; i < 2; i++) dispute->rank[i] = own == dispute->value[i] ? group->rank : INT_MAX;
    HALO_TRY(halo_group_reduce(group, dispute->rank, 2, MPI_INT, MPI_MIN));
    if (dispute->rank[0] > dispute->rank[1])
        *dispute = (halo_dispute){
            dispute->index, {dispute->rank[1], dispute->rank[0]}, {dispute->value[1], dispute->value[0]}};
    group->speaker = dispute->rank[1];
    return HALO_ERR_MISMATCH;
}

halo_status halo_group_compare(halo_group *group, halo_status status, const int64_t facts[], size_t count,
                               halo_dispute *dispute) {
    enum { BATCH = 1024 };
    halo_vote vote;
    halo_vote_cast(group, status, &vote);
    size_t first = 0;
    do {
        /* The greatest complement is the complement of the least, so one reduction finds both. The vote comes last. */
        int64_t most[BATCH + 1][2];
        const int length = count - first < BATCH ? (int)(count - first) : BATCH;
        for (int i = 0; i < length; i++) {
            most[i][0] = status == HALO_OK ? facts[first + i] : HALO_FACT_UNKNOWN;
            most[i][1] = most[i][0] == HALO_FACT_UNKNOWN ? HALO_FACT_UNKNOWN : ~most[i][0];
        }
        most[length][0] = vote.worst;
        HALO_TRY(halo_group_reduce(group, most, 2 * length + 1, MPI_INT64_T, MPI_MAX));
        vote.worst = most[length][0];
        HALO_TRY(halo_vote_count(group, &vote));
        for (int i = 0; i < length; i++) {
            if (most[i][0] == HALO_FACT_UNKNOWN || most[i][0] == ~most[i][1]) continue;
            *dispute = (halo_dispute){.index = first + i, .value = {~most[i][1], most[i][0]}};
            return find_witnesses(group, facts[first + i], dispute);
        }
        first += BATCH;
    } while (first < count);
    return HALO_OK;
}

/* `bytes` and `offsets` have a place for each rank. */
static halo_status gather(halo_group *group, const void *items, size_t own, int bytes[], int offsets[], void **all,
                          size_t *total) {
    MPI_Request request;
    bytes[group->rank] = own < INT_MAX ? (int)own : INT_MAX;
    HALO_TRY(HALO_MPI_COLLECTIVE(&request, MPI_Iallgather, MPI_IN_PLACE, 1, MPI_INT, bytes, 1, MPI_INT, group->comm));
    *total = 0;
    for (int rank = 0; rank < group->size; rank++) {
        offsets[rank] = (int)*total;
        *total += (size_t)bytes[rank];
    }
    halo_status status = HALO_OK;
    if (*total >= INT_MAX)
        status = HALO_FAIL(HALO_ERR_UNSUPPORTED, "the ranks would share %zu bytes; the limit is 2 GiB", *total);
    else if (!(*all = halo_calloc(*total, 1)))
        status = HALO_ERR_MEMORY;
    else if (own != 0)
        memcpy((char *)*all + offsets[group->rank], items, own);
    HALO_TRY(halo_group_agree(group, status));
    return HALO_MPI_COLLECTIVE(&request, MPI_Iallgatherv, MPI_IN_PLACE, 0, MPI_BYTE, *all, bytes, offsets, MPI_BYTE,
                               group->comm);
}

halo_status halo_group_gather(halo_group *group, halo_status status, const void *items, size_t count, size_t size,
                              void **all, size_t *total) {
    int *counts = status == HALO_OK ? halo_calloc(2 * (size_t)group->size, sizeof(int)) : NULL;
    if (status == HALO_OK && !counts) status = HALO_ERR_MEMORY;
    *all = NULL;
    status = halo_group_agree(group, status);
    if (status == HALO_OK && counts)
        status = gather(group, items, count * size, counts, counts + group->size, all, total);
    free(counts);
    if (status == HALO_OK) {
        *total /= size;
    } else {
        free(*all);
        *all = NULL;
    }
    return status;
}

halo_status halo_group_report(const halo_group *group, halo_log_level level, const char *call, halo_status status) {
    return halo_report(group->speaker == group->rank ? level : HALO_LOG_OFF, call, status);
}
