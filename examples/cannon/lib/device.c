#include "device.h"

#include "kernels.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

static size_t panel_bytes(const cannon *c, cannon_matrix matrix) {
    return c->rings[matrix].most_elements * halo_datatype_size(c->problem.type);
}

static bool open_sparse(cannon *c) {
    cannon_device *device = c->device;
    const size_t addresses = 3 * sizeof(void *) * CANNON_ADDRESSES;
    if (!gpu_alloc(addresses, &device->addresses) || !gpu_alloc_pinned(addresses, &device->host_addresses))
        return false;
    if (c->problem.filter == 0) return true;
    const int64_t a = c->rings[CANNON_A].most_blocks;
    const int64_t b = c->rings[CANNON_B].most_blocks;
    const size_t norms = (a > b ? a : b) * sizeof(double);
    return cannon_build_norm() && gpu_alloc(CANNON_NORM_ROOM * norms, &device->norms) &&
           gpu_alloc_pinned(norms, &device->host_norms);
}

/* A and B gain no more blocks, so what the kernels must know of them goes up once. */
static bool upload_shapes(cannon *c, cannon_matrix matrix) {
    const cannon_store *stores = c->stores[matrix];
    const size_t bytes = cannon_block_count(c, matrix) * sizeof(cannon_shape);
    const bool has_kernels = c->problem.filter > 0 || (matrix == CANNON_B && c->device->transposes);
    if (!has_kernels || bytes == 0 || !(stores->rows->sizes || stores->columns->sizes)) return true;
    cannon_shape *shapes = malloc(bytes);
    if (!shapes) return cannon_fail("no memory for the shapes of the blocks of %s", c->rings[matrix].name);
    cannon_shape *next = shapes;
    for (const cannon_store *store = stores; store < stores + c->rings[matrix].held; store++) {
        for (int64_t slot = 0; slot < store->count; slot++) {
            const cannon_entry *entry = &store->entries[slot];
            *next++ = (cannon_shape){entry->offset, cannon_axis_stored(store->rows, entry->row),
                                     cannon_axis_stored(store->columns, entry->column)};
        }
    }
    const bool ok = gpu_alloc(bytes, &c->device->shapes[matrix]) &&
                    gpu_copy(GPU_UPLOAD, c->device->shapes[matrix], shapes, bytes, c->stream) &&
                    gpu_stream_wait(c->stream);
    free(shapes);
    return cannon_gpu_ok(ok);
}

/* Makes room on the GPU for every block that C has on the host. A sparse C grows by half at a time. */
static bool reserve_result(cannon *c) {
    cannon_device *device = c->device;
    const cannon_store *store = c->stores[CANNON_C];
    if (store->elements <= device->room) return true;
    void *larger = NULL;
    if (!cannon_gpu_ok(gpu_alloc(store->room * store->element_bytes, &larger))) return false;
    const bool ok =
        gpu_copy(GPU_ON_DEVICE, larger, device->result, device->elements * store->element_bytes, c->stream) &&
        gpu_stream_wait(c->stream);
    gpu_free(device->result);
    device->result = larger;
    device->room = store->room;
    return cannon_gpu_ok(ok);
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
    if (!cannon_gpu_ok(gpu_stream_create(&c->stream) && cannon_blas_create(c->stream, &device->blas) &&
                       gpu_event_create(&device->marks[0]) && gpu_event_create(&device->marks[1]) &&
                       gpu_event_create(&device->loaded) && gpu_event_create(&device->multiplied)))
        return false;
    if (device->transposes &&
        !cannon_gpu_ok(cannon_build_transpose() && gpu_alloc(panel_bytes(c, CANNON_B), &device->scratch)))
        return false;
    if (c->problem.block &&
        !(cannon_gpu_ok(open_sparse(c)) && upload_shapes(c, CANNON_A) && upload_shapes(c, CANNON_B)))
        return false;
    return reserve_result(c);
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
    gpu_free(device->shapes[CANNON_A]);
    gpu_free(device->shapes[CANNON_B]);
    gpu_free(device->result);
    gpu_free(device->addresses);
    gpu_free_pinned(device->host_norms);
    gpu_free_pinned(device->host_addresses);
    gpu_event_destroy(device->marks[0]);
    gpu_event_destroy(device->marks[1]);
    gpu_event_destroy(device->loaded);
    gpu_event_destroy(device->multiplied);
    gpu_stream_destroy(c->stream);
    free(device->order.data);
    free(device);
}

/* The blocks of one of this rank's panels, with their values at this address. */
static cannon_blocks blocks_of(const cannon *c, cannon_matrix matrix, int index, const void *values) {
    const cannon_store *store = &c->stores[matrix][index];
    const cannon_shape *shapes = c->device->shapes[matrix];
    for (int i = 0; shapes && i < index; i++) shapes += c->stores[matrix][i].count;
    if (shapes) return (cannon_blocks){values, shapes, store->count, store->rows->block, store->columns->block};
    return (cannon_blocks){values, NULL, store->count, cannon_axis_stored(store->rows, store->entries->row),
                           cannon_axis_stored(store->columns, store->entries->column)};
}

/* The host decides which products to run, so the norms come back, and then travel in the index. */
static bool compute_norms(cannon *c, const cannon_store *store, cannon_blocks blocks, cannon_panel *panel) {
    cannon_device *device = c->device;
    if (!cannon_norms_on_gpu(c->problem.type, blocks, device->norms, c->stream) ||
        !gpu_copy(GPU_DOWNLOAD, device->host_norms, device->norms, store->count * sizeof(double), c->stream) ||
        !gpu_stream_wait(c->stream))
        return false;
    const double *norms = device->host_norms;
    for (cannon_entry *entry = panel->index; entry < panel->index + panel->blocks; entry++)
        entry->norm = norms[cannon_store_slot(store, entry->row, entry->column)];
    return true;
}

static bool load_panel(cannon *c, cannon_matrix matrix, int index) {
    const cannon_store *store = &c->stores[matrix][index];
    cannon_panel *panel = &c->rings[matrix].own[index];
    if (store->count == 0) return true;
    const bool transposes = matrix == CANNON_B && c->device->transposes;
    void *landing = transposes ? c->device->scratch : panel->values;
    const cannon_blocks blocks = blocks_of(c, matrix, index, landing);
    return gpu_copy(GPU_UPLOAD, landing, store->values, cannon_store_bytes(store), c->stream) &&
           (!transposes || cannon_transpose_on_gpu(c->problem.type, blocks, panel->values, c->stream)) &&
           (c->problem.filter == 0 || compute_norms(c, store, blocks, panel));
}

/* The blocks that the host has added to C since the last call start as zeros. */
static bool clear_new_blocks(cannon *c) {
    cannon_device *device = c->device;
    const cannon_store *store = c->stores[CANNON_C];
    const size_t known = device->elements * store->element_bytes;
    if (device->elements == store->elements) return true;
    if (!reserve_result(c)) return false;
    device->elements = store->elements;
    return cannon_gpu_ok(gpu_zero((char *)device->result + known, cannon_store_bytes(store) - known, c->stream));
}

/* The host's copy of a sparse C moves when it grows, so the upload must have ended by then. */
static bool upload_result(cannon *c) {
    const cannon_store *store = c->stores[CANNON_C];
    if (!reserve_result(c)) return false;
    c->device->elements = store->elements;
    return cannon_gpu_ok(gpu_copy(GPU_UPLOAD, c->device->result, store->values, cannon_store_bytes(store), c->stream) &&
                         (!c->problem.block || gpu_stream_wait(c->stream)));
}

static bool device_load(cannon *c, bool c_is_zero) {
    for (cannon_matrix matrix = CANNON_A; matrix <= CANNON_B; matrix++)
        for (int i = 0; i < c->rings[matrix].held; i++)
            if (!cannon_gpu_ok(load_panel(c, matrix, i))) return false;
    c->device->elements = 0;
    return (c_is_zero || upload_result(c)) && cannon_gpu_ok(gpu_event_record(c->device->loaded, c->stream)) &&
           clear_new_blocks(c);
}

static bool device_unload(cannon *c) {
    const cannon_device *device = c->device;
    const cannon_store *store = c->stores[CANNON_C];
    return cannon_gpu_ok(gpu_event_record(device->multiplied, c->stream) &&
                         gpu_copy(GPU_DOWNLOAD, store->values, device->result, cannon_store_bytes(store), c->stream) &&
                         gpu_event_seconds(device->loaded, device->multiplied, &c->stats.device_seconds));
}

/* A GPU takes whole panels: the host is free for the shifts meanwhile. */
static bool device_multiply_dense(cannon *c, const void *a, const void *b, int depth, int first, int count) {
    (void)first, (void)count;
    const cannon_store *store = c->stores[CANNON_C];
    const cannon_gemm gemm = {c->problem.type,
                              cannon_axis_length(store->rows, store->entries->row),
                              cannon_axis_length(store->columns, store->entries->column),
                              depth,
                              c->device->transposes,
                              &c->alpha,
                              &c->one};
    return cannon_gpu_ok(cannon_blas_gemm(c->device->blas, &gemm, a, b, c->device->result));
}

static bool device_multiply_sparse(cannon *c, int count, const void *a, const void *b) {
    bool ok = clear_new_blocks(c);
    for (int i = 0; ok && i < count; i++) ok = cannon_run_batches(c, &c->stacks[i], a, b);
    return ok;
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
    return cannon_gpu_ok(ok);
}

static bool device_drain(cannon *c) {
    return cannon_gpu_ok(gpu_stream_wait(c->stream) && read_marks(c));
}

const cannon_processor cannon_gpu = {
    .open = device_open,
    .close = device_close,
    .load = device_load,
    .unload = device_unload,
    .multiply_dense = device_multiply_dense,
    .most_depth = INT_MAX,
    .multiply_sparse = device_multiply_sparse,
    .stack = {.products = 1 << 17, .flops = 1e12, .factor_bytes = INFINITY, .least = 0.5},
    .mark = device_mark,
    .drain = device_drain};
