/*
 * A stack as batched GEMMs. The products of a batch run at once, so they need one shape, and each its own block of C.
 * Hence they are sorted by turn, and then by shape: turn r has the r-th product of every target.
 */
#include "device.h"

enum { DEPTH, COLUMNS, ROWS, TURN, KEYS };

/* In the sorted order, a product's `index` names its target, and its `offset` is its place on the stack. */
static int key_of(const cannon *c, const cannon_stack *stack, const cannon_product *item, int key) {
    const cannon_target *target = &stack->targets[item->index];
    if (key == TURN) return (int)(item->offset - target->first);
    if (key == COLUMNS) return cannon_axis_stored(&c->layout.n, target->column);
    const cannon_factor *factor = &stack->factors[stack->products[item->offset].index];
    return key == ROWS ? factor->rows : factor->depth;
}

static bool has_lists(const cannon *c) {
    return c->layout.m.sizes || c->layout.n.sizes || c->layout.k.sizes;
}

static const cannon_product *sort_into_batches(const cannon *c, const cannon_stack *stack) {
    cannon_product *order = c->device->order.data;
    cannon_product *spare = order + stack->product_count;
    for (int64_t t = 0; t < stack->target_count; t++)
        for (int64_t i = stack->targets[t].first; i < stack->targets[t].first + stack->targets[t].count; i++)
            order[i] = (cannon_product){0, (uint32_t)t, i};
    for (int key = has_lists(c) ? 0 : TURN; key < KEYS; key++) {
        for (int64_t i = 0; i < stack->product_count; i++) order[i].key = key_of(c, stack, &order[i], key);
        cannon_sort(&order, &spare, stack->product_count);
    }
    return order;
}

/* The wait frees the list of addresses. The host then prepares the next products while the GPU runs these. */
static bool upload_addresses(const cannon *c, const cannon_stack *stack, const cannon_product *order, int count,
                             const char *a, const char *b) {
    const cannon_device *device = c->device;
    const size_t size = c->stores[CANNON_C]->element_bytes;
    const char **addresses = device->host_addresses;
    if (!gpu_stream_wait(c->stream)) return false;
    for (int i = 0; i < count; i++) {
        const cannon_product *product = &stack->products[order[i].offset];
        addresses[i] = a + stack->factors[product->index].block->offset * size;
        addresses[count + i] = b + product->offset * size;
        addresses[2 * count + i] = (char *)device->result + stack->targets[order[i].index].offset * size;
    }
    return gpu_copy(GPU_UPLOAD, device->addresses, addresses, 3 * sizeof(void *) * count, c->stream);
}

static bool share_a_batch(const cannon *c, const cannon_stack *stack, const cannon_product *x,
                          const cannon_product *y) {
    bool same = x->key == y->key;
    for (int key = 0; same && has_lists(c) && key < TURN; key++)
        same = key_of(c, stack, x, key) == key_of(c, stack, y, key);
    return same;
}

static bool launch_batches(const cannon *c, const cannon_stack *stack, const cannon_product *order, int count) {
    void **addresses = c->device->addresses;
    for (int first = 0, end = 0; first < count; first = end) {
        const cannon_product *item = &order[first];
        while (end < count && share_a_batch(c, stack, item, &order[end])) end++;
        const cannon_gemm gemm = {c->problem.type,
                                  key_of(c, stack, item, ROWS),
                                  key_of(c, stack, item, COLUMNS),
                                  key_of(c, stack, item, DEPTH),
                                  c->device->transposes,
                                  &c->alpha,
                                  &c->one};
        if (!cannon_blas_gemm_batch(c->device->blas, &gemm, addresses + first, addresses + count + first,
                                    addresses + 2 * count + first, end - first))
            return false;
    }
    return true;
}

bool cannon_run_batches(cannon *c, const cannon_stack *stack, const char *a, const char *b) {
    if (!cannon_space_reserve(&c->device->order, 2 * sizeof(cannon_product) * stack->product_count)) return false;
    const cannon_product *order = sort_into_batches(c, stack);
    for (int64_t left = stack->product_count; left > 0;) {
        const int count = left < CANNON_ADDRESSES ? (int)left : CANNON_ADDRESSES;
        if (!cannon_gpu_ok(upload_addresses(c, stack, order, count, a, b) && launch_batches(c, stack, order, count)))
            return false;
        order += count;
        left -= count;
    }
    return true;
}
