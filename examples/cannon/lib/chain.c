/* What a chain of sparse products needs: a result loses its negligible blocks, and becomes the next one's factor. */
#include "state.h"

#include <stdlib.h>
#include <string.h>

bool cannon_drop(cannon *c, double least, cannon_loss *loss) {
    if (!c->problem.block || !(least >= 0))
        return cannon_fail("dropping blocks below %g needs sparse matrices, and a limit that is not negative", least);
    cannon_store *store = c->stores[CANNON_C];
    cannon_store_measure(store, c->problem.type, c->problem.threads, store->entries);
    const cannon_loss lost = cannon_store_drop(store, least);
    if (loss) *loss = lost;
    return true;
}

/* The blocks for one peer, or from one: each has its two numbers, and then its values. */
typedef struct {
    char *data;
    int64_t bytes;
} message;

typedef struct {
    const cannon *from;
    cannon *to;
    cannon_matrix source, target;
    int ranks;
    int64_t *sizes;    /* by peer, and as many again for what comes from each */
    message *messages; /* likewise */
    halo_plan *plan;
} copy;

static bool are_cut_alike(const cannon_axis *x, const cannon_axis *y, const char *what) {
    if (x->extent != y->extent) return cannon_fail("cannot copy %d %s to %d", x->extent, what, y->extent);
    bool alike = x->block == y->block && x->count == y->count;
    for (int i = 0; alike && (x->sizes || y->sizes) && i < x->count; i++)
        alike = cannon_axis_stored(x, i) == cannon_axis_stored(y, i);
    return alike ||
           cannon_fail("cannot copy %s in %d blocks of up to %d to %s that are cut otherwise, in %d of up to %d", what,
                       x->count, x->block, what, y->count, y->block);
}

static bool is_possible(const copy *job) {
    const cannon *from = job->from;
    const cannon *to = job->to;
    int relation = MPI_UNEQUAL;
    MPI_Comm_compare(from->comm, to->comm, &relation);
    if (relation == MPI_UNEQUAL) return cannon_fail("cannot copy between multiplies that have different ranks");
    if (!from->problem.block || !to->problem.block) return cannon_fail("only sparse matrices can be copied");
    if (from->problem.type != to->problem.type)
        return cannon_fail("cannot copy type %d to type %d", (int)from->problem.type, (int)to->problem.type);
    return are_cut_alike(cannon_row_axis(from, job->source), cannon_row_axis(to, job->target), "rows") &&
           are_cut_alike(cannon_column_axis(from, job->source), cannon_column_axis(to, job->target), "columns");
}

/* Adds each block to the message for its new owner. Messages that have no memory yet only count. */
static void pack(copy *job) {
    for (int i = 0; i < cannon_store_count(job->from, job->source); i++) {
        const cannon_store *store = &job->from->stores[job->source][i];
        for (const cannon_entry *entry = store->entries; entry && entry < store->entries + store->count; entry++) {
            message *out = &job->messages[cannon_block_owner(job->to, job->target, entry->row, entry->column)];
            const int numbers[] = {entry->row, entry->column};
            const size_t bytes = cannon_store_elements(store, entry->row, entry->column) * store->element_bytes;
            if (out->data) {
                memcpy(out->data + out->bytes, numbers, sizeof numbers);
                memcpy(out->data + out->bytes + sizeof numbers, store->values + entry->offset * store->element_bytes,
                       bytes);
            }
            out->bytes += (int64_t)(sizeof numbers + bytes);
        }
    }
}

static bool unpack(const copy *job, const char *data, int64_t size) {
    const cannon_store *store = job->to->stores[job->target];
    for (int64_t at = 0; at < size;) {
        int numbers[2];
        memcpy(numbers, data + at, sizeof numbers);
        cannon_block block;
        if (!cannon_block_touch(job->to, job->target, cannon_axis_first(store->rows, numbers[0]),
                                cannon_axis_first(store->columns, numbers[1]), &block))
            return false;
        const size_t bytes = cannon_store_elements(store, numbers[0], numbers[1]) * store->element_bytes;
        memcpy(block.data, data + at + sizeof numbers, bytes);
        at += (int64_t)(sizeof numbers + bytes);
    }
    return true;
}

/* This rank's own blocks stay in the message that it packs for itself. */
static bool describe(copy *job) {
    if (!cannon_halo_ok(halo_plan_create(job->to->ctx, &job->plan))) return false;
    for (int i = 0; i < 2 * job->ranks; i++) {
        const int peer = i % job->ranks;
        const bool sends = i < job->ranks;
        if (job->sizes[i] == 0 || (peer == job->to->rank && !sends)) continue;
        job->messages[i] = (message){malloc(job->sizes[i]), 0};
        if (!job->messages[i].data)
            return cannon_fail("no memory to copy %lld bytes of blocks", (long long)job->sizes[i]);
        const int64_t words = job->sizes[i] / (int64_t)sizeof(int32_t);
        halo_view face = halo_view_dense(job->messages[i].data, HALO_TYPE_I32, 1, &words, HALO_ORDER_C);
        face.memory = HALO_MEMORY_HOST;
        if (peer != job->to->rank &&
            !cannon_halo_ok((sends ? halo_plan_add_send : halo_plan_add_recv)(job->plan, &face, peer, 0, NULL)))
            return false;
    }
    return true;
}

static bool move_blocks(copy *job) {
    pack(job);
    for (int peer = 0; peer < job->ranks; peer++) job->sizes[peer] = job->messages[peer].bytes;
    MPI_Alltoall(job->sizes, 1, MPI_INT64_T, job->sizes + job->ranks, 1, MPI_INT64_T, job->to->comm);
    if (!cannon_agree(job->to->comm, describe(job))) return false;
    pack(job);
    bool ok = cannon_halo_ok(halo_plan_commit(job->plan, NULL)) && cannon_halo_ok(halo_plan_start(job->plan, NULL)) &&
              cannon_halo_ok(halo_plan_finish(job->plan, NULL));
    for (int peer = 0; ok && peer < job->ranks; peer++) {
        const int i = peer == job->to->rank ? peer : job->ranks + peer;
        ok = unpack(job, job->messages[i].data, job->sizes[i]);
    }
    return cannon_agree(job->to->comm, ok);
}

bool cannon_copy(const cannon *from, cannon_matrix source, cannon *to, cannon_matrix target) {
    copy job = {.from = from, .to = to, .source = source, .target = target};
    MPI_Comm_size(to->comm, &job.ranks);
    job.sizes = calloc(2 * (size_t)job.ranks, sizeof *job.sizes);
    job.messages = calloc(2 * (size_t)job.ranks, sizeof *job.messages);
    const bool has_memory = job.sizes && job.messages;
    const bool ok = cannon_agree(to->comm, has_memory ? is_possible(&job) : cannon_fail("no memory for a copy")) &&
                    has_memory && move_blocks(&job);
    halo_plan_destroy(job.plan);
    for (int i = 0; job.messages && i < 2 * job.ranks; i++) free(job.messages[i].data);
    free(job.messages);
    free(job.sizes);
    return ok;
}
