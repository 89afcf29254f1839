/* The local multiply on a GPU. Everything goes on one stream, beside which halo shifts the panels. */
#include "gpu.h"
#include "gpu_blas.h"
#include "kernels.h"
#include "state.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

typedef struct cannon_device {
    void *blas;
    bool transposes;
    void *scratch; /* a panel of B before it is transposed */
    void *norms, *host_norms;

    void *result;
    int64_t room, count; /* the blocks of C that `result` has room for, and that it has */

    void *addresses, *host_addresses; /* of the stack's blocks: all of A's, all of B's, all of C's */
    int *uses;                        /* by slot of C, how often the stack has named it so far */
    int batch_of[CANNON_STACK], batch_end[CANNON_STACK + 1];

    void *marks[2];
    bool marked;
} cannon_device;

static bool gpu_ok(bool ok) {
    return ok || cannon_fail("%s", gpu_error());
}

static size_t panel_bytes(const cannon *c, cannon_matrix matrix) {
    return c->rings[matrix].most_elements * halo_datatype_size(c->problem.type);
}

static bool open_sparse(cannon *c) {
    cannon_device *device = c->device;
    const size_t addresses = 3 * sizeof(void *) * CANNON_STACK;
    if (!gpu_alloc(addresses, &device->addresses) || !gpu_alloc_pinned(addresses, &device->host_addresses))
        return false;
    if (c->problem.filter == 0) return true;
    const int64_t a = c->rings[CANNON_A].most_blocks;
    const int64_t b = c->rings[CANNON_B].most_blocks;
    const size_t norms = (a > b ? a : b) * sizeof(double);
    return cannon_build_norm() && gpu_alloc(norms, &device->norms) && gpu_alloc_pinned(norms, &device->host_norms);
}

/* Makes room on the GPU for every block that C has on the host. A sparse C grows by half at a time. */
static bool reserve_result(cannon *c) {
    cannon_device *device = c->device;
    const cannon_store *store = c->stores[CANNON_C];
    if (store->count <= device->room) return true;
    free(device->uses);
    device->uses = calloc(store->room, sizeof *device->uses);
    if (!device->uses) return cannon_fail("no memory to sort the products for %lld blocks", (long long)store->room);
    void *larger = NULL;
    if (!gpu_ok(gpu_alloc(store->room * store->block_bytes, &larger))) return false;
    const bool ok = gpu_copy(GPU_ON_DEVICE, larger, device->result, device->count * store->block_bytes, c->stream) &&
                    gpu_stream_wait(c->stream);
    gpu_free(device->result);
    device->result = larger;
    device->room = store->room;
    return gpu_ok(ok);
}

static bool device_open(cannon *c) {
    if (gpu_vendor_in_use() == GPU_ANY) return cannon_fail("no GPU is open");
    cannon_device *device = c->device = calloc(1, sizeof *device);
    if (!device) return cannon_fail("no memory for the GPU's state");
    device->transposes = c->problem.transpose == CANNON_TRANSPOSE_AUTO ? c->problem.block > 0
                                                                       : c->problem.transpose == CANNON_TRANSPOSE_YES;
    for (cannon_matrix matrix = CANNON_A; matrix <= CANNON_B; matrix++)
        for (int i = 0; i < c->rings[matrix].held; i++)
            if (!cannon_halo_ok(halo_memory_alloc(c->ctx, panel_bytes(c, matrix), HALO_MEMORY_DEVICE,
                                                  &c->rings[matrix].own[i].values)))
                return false;
    if (!gpu_ok(gpu_stream_create(&c->stream) && cannon_blas_create(c->stream, &device->blas) &&
                gpu_event_create(&device->marks[0]) && gpu_event_create(&device->marks[1])))
        return false;
    if (device->transposes &&
        !gpu_ok(cannon_build_transpose() && gpu_alloc(panel_bytes(c, CANNON_B), &device->scratch)))
        return false;
    return (!c->problem.block || gpu_ok(open_sparse(c))) && reserve_result(c);
}

static void device_close(cannon *c) {
    cannon_device *device = c->device;
    if (!device) return;
    if (c->stream) gpu_stream_wait(c->stream);
    for (cannon_matrix matrix = CANNON_A; matrix <= CANNON_B; matrix++)
        for (int i = 0; i < c->rings[matrix].held; i++) halo_memory_free(c->ctx, c->rings[matrix].own[i].values);
    cannon_blas_destroy(device->blas);
    gpu_free(device->scratch);
    gpu_free(device->norms);
    gpu_free(device->result);
    gpu_free(device->addresses);
    gpu_free_pinned(device->host_norms);
    gpu_free_pinned(device->host_addresses);
    gpu_event_destroy(device->marks[0]);
    gpu_event_destroy(device->marks[1]);
    gpu_stream_destroy(c->stream);
    free(device->uses);
    free(device);
}

/* The host decides which products to run, so the norms come back, and then travel in the index. */
static bool compute_norms(cannon *c, const cannon_store *store, cannon_panel *panel) {
    cannon_device *device = c->device;
    if (!cannon_norms_on_gpu(c->problem.type, store, panel->values, device->norms, c->stream) ||
        !gpu_copy(GPU_DOWNLOAD, device->host_norms, device->norms, store->count * sizeof(double), c->stream) ||
        !gpu_stream_wait(c->stream))
        return false;
    const double *norms = device->host_norms;
    for (int64_t i = 0; i < panel->blocks; i++) panel->index[i].norm = norms[panel->index[i].slot];
    return true;
}

static bool load_panel(cannon *c, cannon_matrix matrix, int index) {
    const cannon_store *store = &c->stores[matrix][index];
    cannon_panel *panel = &c->rings[matrix].own[index];
    const bool transposes = matrix == CANNON_B && c->device->transposes;
    void *landing = transposes ? c->device->scratch : panel->values;
    return gpu_copy(GPU_UPLOAD, landing, store->values, store->count * store->block_bytes, c->stream) &&
           (!transposes || cannon_transpose_on_gpu(c->problem.type, store, landing, panel->values, c->stream)) &&
           (c->problem.filter == 0 || compute_norms(c, store, panel));
}

/* The blocks that the host has added to C since the last call start as zeros. */
static bool clear_new_blocks(cannon *c) {
    cannon_device *device = c->device;
    const cannon_store *store = c->stores[CANNON_C];
    const int64_t known = device->count;
    if (known == store->count) return true;
    if (!reserve_result(c)) return false;
    device->count = store->count;
    return gpu_ok(gpu_zero((char *)device->result + known * store->block_bytes,
                           (store->count - known) * store->block_bytes, c->stream));
}

static bool device_load(cannon *c, bool c_is_zero) {
    for (cannon_matrix matrix = CANNON_A; matrix <= CANNON_B; matrix++)
        for (int i = 0; i < c->rings[matrix].held; i++)
            if (!gpu_ok(load_panel(c, matrix, i))) return false;
    const cannon_store *store = c->stores[CANNON_C];
    c->device->count = 0;
    if (c_is_zero) return clear_new_blocks(c);
    if (!reserve_result(c)) return false;
    c->device->count = store->count;
    /* The host's copy of a sparse C moves when it grows, so the upload must have ended by then. */
    return gpu_ok(
        gpu_copy(GPU_UPLOAD, c->device->result, store->values, store->count * store->block_bytes, c->stream) &&
        (!c->problem.block || gpu_stream_wait(c->stream)));
}

static bool device_unload(cannon *c) {
    const cannon_store *store = c->stores[CANNON_C];
    return gpu_ok(
        gpu_copy(GPU_DOWNLOAD, store->values, c->device->result, store->count * store->block_bytes, c->stream));
}

static cannon_gemm gemm_of(const cannon *c, int depth) {
    const cannon_store *store = c->stores[CANNON_C];
    return (cannon_gemm){c->problem.type,       store->rows, store->columns, depth,
                         c->device->transposes, &c->alpha,   &c->one};
}

/* A GPU takes whole panels: the host is free for the shifts meanwhile. */
static bool device_multiply_dense(cannon *c, const void *a, const void *b, int depth, int first, int count) {
    (void)first, (void)count;
    const cannon_gemm gemm = gemm_of(c, depth);
    return gpu_ok(cannon_blas_gemm(c->device->blas, &gemm, a, b, c->device->result));
}

/*
 * The products of a batch run at once, so each needs its own block of C: batch r has every block's r-th product.
 * Sorts the stack's addresses by batch, and returns the number of batches.
 */
static int sort_into_batches(cannon *c, const char *a, const char *b) {
    cannon_device *device = c->device;
    const int count = c->stacked;
    int batches = 0;
    memset(device->batch_end, 0, (count + 1) * sizeof *device->batch_end);
    for (int i = 0; i < count; i++) {
        const int batch = device->batch_of[i] = device->uses[c->stack[i].c]++;
        device->batch_end[batch + 1]++;
        if (batch == batches) batches++;
    }
    for (int batch = 1; batch < batches; batch++) device->batch_end[batch] += device->batch_end[batch - 1];
    const char **addresses = device->host_addresses;
    for (int i = 0; i < count; i++) {
        const cannon_product *product = &c->stack[i];
        const int at = device->batch_end[device->batch_of[i]]++;
        addresses[at] = a + product->a * c->stores[CANNON_A]->block_bytes;
        addresses[count + at] = b + product->b * c->stores[CANNON_B]->block_bytes;
        addresses[2 * count + at] = (char *)device->result + product->c * c->stores[CANNON_C]->block_bytes;
        device->uses[product->c] = 0;
    }
    return batches;
}

/* The wait frees the list of addresses. The host then gathers the next stack while the GPU runs this one. */
static bool device_multiply_sparse(cannon *c, const void *a, const void *b) {
    cannon_device *device = c->device;
    if (!gpu_ok(gpu_stream_wait(c->stream)) || !clear_new_blocks(c)) return false;
    const int count = c->stacked;
    const int batches = sort_into_batches(c, a, b);
    const cannon_gemm gemm = gemm_of(c, c->layout.k.block);
    void **addresses = device->addresses;
    bool ok = gpu_copy(GPU_UPLOAD, addresses, device->host_addresses, 3 * sizeof(void *) * count, c->stream);
    for (int batch = 0, first = 0; ok && batch < batches; first = device->batch_end[batch++])
        ok = cannon_blas_gemm_batch(device->blas, &gemm, addresses + first, addresses + count + first,
                                    addresses + 2 * count + first, device->batch_end[batch] - first);
    return gpu_ok(ok);
}

/* A pair of marks is read as late as possible, when the GPU has its next work already. */
static bool read_marks(cannon *c) {
    cannon_device *device = c->device;
    double idle = 0;
    if (device->marked && !gpu_event_seconds(device->marks[0], device->marks[1], &idle)) return false;
    device->marked = false;
    c->stats.wait_seconds += idle;
    return true;
}

static bool device_mark(cannon *c, bool after) {
    const bool ok = read_marks(c) && gpu_event_record(c->device->marks[after], c->stream);
    c->device->marked = after;
    return gpu_ok(ok);
}

static bool device_drain(cannon *c) {
    return gpu_ok(gpu_stream_wait(c->stream) && read_marks(c));
}

const cannon_processor cannon_gpu = {.open = device_open,
                                     .close = device_close,
                                     .load = device_load,
                                     .unload = device_unload,
                                     .multiply_dense = device_multiply_dense,
                                     .most_depth = INT_MAX,
                                     .multiply_sparse = device_multiply_sparse,
                                     .most_flops = 1e12,
                                     .mark = device_mark,
                                     .drain = device_drain};
