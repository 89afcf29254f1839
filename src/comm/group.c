#include "comm/group.h"

#include "core/alloc.h"
#include "core/interrupt.h"
#include "core/progress.h"

#include <assert.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* A plain duplicate may inherit the program's promises to MPI, of which halo's own messages keep none. */
static halo_status deny_hints(MPI_Info *info) {
    static const char *const hints[] = {"mpi_assert_allow_overtaking", "mpi_assert_exact_length",
                                        "mpi_assert_no_any_source", "mpi_assert_no_any_tag"};
    MPI_Info made;
    HALO_TRY(HALO_MPI(MPI_Info_create(&made)));
    *info = made;
    for (size_t i = 0; i < sizeof hints / sizeof hints[0]; i++)
        HALO_TRY(HALO_MPI(MPI_Info_set(made, hints[i], "false")));
    return HALO_OK;
}

static halo_status finish(halo_group *group, MPI_Request *request, MPI_Status *envelope) {
    return halo_group_alarm_raise(group->alarm, halo_group_alarm_wait(group->alarm, request, 0, envelope));
}

/* Moves other plans until every rank is here. A barrier has no memory, so an interrupted one can be left to MPI. */
static halo_status await_all(MPI_Comm comm) {
    MPI_Request request;
    HALO_TRY(HALO_MPI(MPI_Ibarrier(comm, &request)));
    for (halo_waiter waiter = {0};;) {
        int done = 0;
        HALO_TRY(HALO_MPI(MPI_Test(&request, &done, MPI_STATUS_IGNORE)));
        if (done) return HALO_OK;
        if (halo_wait_round(&waiter)) HALO_TRY(halo_interrupt_check(HALO_ERR_TRANSPORT));
    }
}

/* What the ranks can still agree on goes to `own`. Any other failure is this rank's alone. */
static halo_status duplicate(halo_group *group, MPI_Comm comm, halo_failure *own) {
    HALO_TRY(halo_mpi_require_for(comm));
    if (comm == MPI_COMM_NULL) return HALO_FAIL(HALO_ERR_ARGUMENT, "the communicator is MPI_COMM_NULL");
    int inter;
    HALO_TRY(HALO_MPI(MPI_Comm_test_inter(comm, &inter)));
    HALO_TRY(HALO_MPI(MPI_Comm_rank(comm, &group->rank)));
    group->speaker = group->rank;
    HALO_TRY(HALO_MPI(MPI_Comm_size(comm, &group->size)));
    if (inter) return HALO_FAIL(HALO_ERR_ARGUMENT, "the communicator is an intercommunicator");

    HALO_TRY(await_all(comm)); /* after which a blocking call holds up nobody */
    MPI_Info info = MPI_INFO_NULL;
    (void)halo_failure_keep(own, deny_hints(&info));
    const halo_status status = HALO_MPI(MPI_Comm_dup_with_info(comm, info, &group->comm));
    if (info != MPI_INFO_NULL) (void)MPI_Info_free(&info);
    return status;
}

halo_status halo_group_open(halo_group *group, MPI_Comm comm, halo_status status) {
    *group = (halo_group){.comm = MPI_COMM_NULL, .local = MPI_COMM_NULL};
    halo_failure own = {0};
    (void)halo_failure_keep(&own, status);
    HALO_TRY(duplicate(group, comm, &own));
    (void)halo_failure_keep(&own, HALO_MPI(MPI_Comm_set_errhandler(group->comm, MPI_ERRORS_RETURN)));
    /* A blocking call hears no alarm, so it comes before any step that can raise one. */
    status =
        HALO_MPI(MPI_Comm_split_type(group->comm, MPI_COMM_TYPE_SHARED, group->rank, MPI_INFO_NULL, &group->local));
    if (status != HALO_OK) {
        (void)MPI_Comm_free(&group->comm);
        return status;
    }
    group->alarm = halo_group_alarm_create(group->comm, group->rank, group->size);
    if (!group->alarm) (void)halo_failure_keep(&own, HALO_ERR_MEMORY);
    status = halo_group_agree(group, halo_failure_raise(&own));
    if (status != HALO_OK) halo_group_close(group, false);
    return status;
}

void halo_group_close(halo_group *group, bool has_strays) {
    if (halo_group_alarm_raiser(group->alarm) >= 0) return;
    if (group->local != MPI_COMM_NULL) (void)MPI_Comm_free(&group->local);
    if (!has_strays && halo_mpi_alive()) {
        /* Such as the alarm of a plan that failed after its context's end. */
        int left = 0;
        (void)MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, group->comm, &left, MPI_STATUS_IGNORE);
        if (!left) (void)MPI_Comm_free(&group->comm);
    }
    halo_group_alarm_destroy(group->alarm);
    group->alarm = NULL;
}

/* A broadcast from `root` if `op` is MPI_OP_NULL, and otherwise a reduction. */
typedef struct {
    MPI_Datatype type;
    MPI_Op op;
    int root;
} collective;

static halo_status start(halo_group *group, const collective *call, void *data, int count, MPI_Request *request) {
    if (call->op == MPI_OP_NULL)
        return HALO_MPI_OR_ALARM(group->alarm, MPI_Ibcast(data, count, call->type, call->root, group->comm, request));
    return HALO_MPI_OR_ALARM(group->alarm,
                             MPI_Iallreduce(MPI_IN_PLACE, data, count, call->type, call->op, group->comm, request));
}

static halo_status run_in_pieces(halo_group *group, const collective *call, char *data, size_t count, size_t size) {
    void *piece = halo_group_alarm_piece(group->alarm);
    for (size_t length; count > 0; count -= length, data += length * size) {
        length = count < HALO_PIECE_BYTES / size ? count : HALO_PIECE_BYTES / size;
        MPI_Request request;
        if (piece) memcpy(piece, data, length * size);
        HALO_TRY(start(group, call, piece ? piece : data, (int)length, &request));
        HALO_TRY(finish(group, &request, MPI_STATUS_IGNORE));
        if (piece) memcpy(data, piece, length * size);
    }
    return HALO_OK;
}

halo_status halo_group_reduce(halo_group *group, void *values, int count, MPI_Datatype type, MPI_Op op) {
    int size = 1;
    HALO_TRY(HALO_MPI_OR_ALARM(group->alarm, MPI_Type_size(type, &size)));
    return run_in_pieces(group, &(collective){type, op, 0}, values, (size_t)count, (size_t)size);
}

halo_status halo_group_broadcast(halo_group *group, void *data, size_t bytes, int root) {
    return run_in_pieces(group, &(collective){MPI_BYTE, MPI_OP_NULL, root}, data, bytes, 1);
}

halo_status halo_group_merge(halo_group *group, void *table, size_t bytes) {
    return run_in_pieces(group, &(collective){MPI_BYTE, MPI_BOR, 0}, table, bytes, 1);
}

halo_status halo_group_send(halo_group *group, int peer, const void *data, size_t bytes) {
    assert(group->alarm && bytes <= HALO_PIECE_BYTES);
    void *piece = memcpy(halo_group_alarm_piece(group->alarm), data, bytes);
    MPI_Request request;
    HALO_TRY(HALO_MPI_OR_ALARM(group->alarm,
                               MPI_Issend(piece, (int)bytes, MPI_BYTE, peer, HALO_TAG_GATHER, group->comm, &request)));
    return finish(group, &request, MPI_STATUS_IGNORE);
}

halo_status halo_group_receive(halo_group *group, int peer, const void **data, size_t *bytes) {
    void *piece = halo_group_alarm_piece(group->alarm);
    MPI_Request request;
    MPI_Status envelope;
    int count = 0;
    HALO_TRY(HALO_MPI_OR_ALARM(
        group->alarm, MPI_Irecv(piece, HALO_PIECE_BYTES, MPI_BYTE, peer, HALO_TAG_GATHER, group->comm, &request)));
    HALO_TRY(finish(group, &request, &envelope));
    HALO_TRY(HALO_MPI_OR_ALARM(group->alarm, MPI_Get_count(&envelope, MPI_BYTE, &count)));
    *data = piece;
    *bytes = (size_t)count;
    return HALO_OK;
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
    HALO_TRY(halo_group_broadcast(group, &vote->failure, sizeof vote->failure, group->speaker));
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

/* `bytes` has a zero for each rank. */
static halo_status gather(halo_group *group, const void *items, size_t own, int bytes[], void **all, size_t *total) {
    bytes[group->rank] = own < INT_MAX ? (int)own : INT_MAX;
    HALO_TRY(halo_group_merge(group, bytes, (size_t)group->size * sizeof bytes[0]));
    size_t offset = *total = 0;
    for (int rank = 0; rank < group->size; rank++) {
        if (rank == group->rank) offset = *total;
        *total += (size_t)bytes[rank];
    }
    halo_status status = HALO_OK;
    if (*total >= INT_MAX)
        status = HALO_FAIL(HALO_ERR_UNSUPPORTED, "the ranks would share %zu bytes; the limit is 2 GiB", *total);
    else if (!(*all = halo_calloc(*total, 1)))
        status = HALO_ERR_MEMORY;
    else if (own != 0)
        memcpy((char *)*all + offset, items, own);
    HALO_TRY(halo_group_agree(group, status));
    return halo_group_merge(group, *all, *total);
}

halo_status halo_group_gather(halo_group *group, halo_status status, const void *items, size_t count, size_t size,
                              void **all, size_t *total) {
    int *counts = status == HALO_OK ? halo_calloc((size_t)group->size, sizeof(int)) : NULL;
    if (status == HALO_OK && !counts) status = HALO_ERR_MEMORY;
    *all = NULL;
    status = halo_group_agree(group, status);
    if (status == HALO_OK && counts) status = gather(group, items, count * size, counts, all, total);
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
    const int raiser = halo_group_alarm_raiser(group->alarm);
    return halo_report((raiser < 0 ? group->speaker : raiser) == group->rank ? level : HALO_LOG_OFF, call, status);
}
