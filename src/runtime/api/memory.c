/* Memory for the program's arrays. */
#include "device/device.h"
#include "runtime/context.h"

#include <search.h>
#include <stdlib.h>

/*
 * Arrays that all start on a page would meet in the same cache sets, and a stencil reads several at once. So
 * successive allocations start a few cache lines further in.
 */
enum { STAGGER_BYTES = 5 * HALO_CACHE_LINE, STAGGER_STEPS = 12 };

/* Faces are sparse, so on small pages they miss the TLB every few rows. */
enum { HUGE_FROM_BYTES = 256 << 10 };

struct halo_allocation {
    void *data;
    halo_device *device; /* for device memory */
    halo_lease lease;    /* for shared memory */
    void *heap;          /* where memory cannot be shared */
};

static halo_status obtain_host(halo_context *ctx, size_t bytes, halo_allocation *allocation) {
    pthread_mutex_lock(&ctx->lock);
    const size_t lead = ctx->allocations_made++ % STAGGER_STEPS * STAGGER_BYTES;
    pthread_mutex_unlock(&ctx->lock);
    if (bytes > PTRDIFF_MAX) return HALO_FAIL(HALO_ERR_MEMORY, "out of memory for %zu bytes", bytes);

    halo_arena *arena = &ctx->node.arena;
    halo_lease lease;
    if (halo_arena_lease(arena, lead + bytes, &lease) == HALO_OK) {
        if (bytes >= HUGE_FROM_BYTES) halo_mapping_prefer_huge(&arena->mapping, lease.offset, lease.bytes);
        if (halo_mapping_reserve(&arena->mapping, lease.offset, lease.bytes) == HALO_OK) {
            allocation->lease = lease;
            allocation->data = halo_arena_at(arena, lease.offset) + lead;
            return HALO_OK;
        }
        halo_arena_return(arena, lease);
    }
    allocation->heap = halo_buffer_alloc(lead + bytes);
    if (!allocation->heap) return HALO_ERR_MEMORY;
    allocation->data = (char *)allocation->heap + lead;
    return HALO_OK;
}

static halo_status obtain_device(size_t bytes, halo_allocation *allocation) {
    halo_standard_descriptors_reserve(); /* this may start the GPU's driver */
    const halo_status status = halo_device_current(&allocation->device);
    halo_standard_descriptors_release();
    HALO_TRY(status);
    return allocation->device->ops->alloc(allocation->device, HALO_SPACE_DEVICE, bytes, &allocation->data);
}

static halo_status give_back(halo_context *ctx, halo_allocation *allocation) {
    halo_device *device = allocation->device;
    const halo_status status = device ? device->ops->free(device, HALO_SPACE_DEVICE, allocation->data) : HALO_OK;
    if (allocation->lease.bytes != 0) halo_arena_return(&ctx->node.arena, allocation->lease);
    free(allocation->heap);
    free(allocation);
    return status;
}

static int by_address(const void *left, const void *right) {
    const halo_allocation *a = left, *b = right;
    return (uintptr_t)a->data < (uintptr_t)b->data ? -1 : a->data != b->data;
}

static halo_status list(halo_context *ctx, halo_allocation *allocation) {
    pthread_mutex_lock(&ctx->lock);
    const bool listed = tsearch(allocation, &ctx->allocations, by_address) != NULL;
    pthread_mutex_unlock(&ctx->lock);
    return listed ? HALO_OK : HALO_FAIL(HALO_ERR_MEMORY, "out of memory for the table of allocations");
}

/* NULL if there is none at that address. */
static halo_allocation *unlist(halo_context *ctx, void *data) {
    const halo_allocation key = {.data = data};
    pthread_mutex_lock(&ctx->lock);
    halo_allocation *const *found = (halo_allocation *const *)tfind(&key, &ctx->allocations, by_address);
    halo_allocation *allocation = found ? *found : NULL;
    (void)tdelete(&key, &ctx->allocations, by_address);
    pthread_mutex_unlock(&ctx->lock);
    return allocation;
}

static halo_status allocate(halo_context *ctx, size_t bytes, halo_memory memory, void **data) {
    HALO_REQUIRE(ctx);
    HALO_REQUIRE(data);
    HALO_TRY(halo_fork_require_parent());
    if ((unsigned)memory > HALO_MEMORY_DEVICE) return HALO_FAIL(HALO_ERR_ARGUMENT, "%d is no halo_memory", memory);
    if (bytes == 0) {
        *data = NULL;
        return HALO_OK;
    }
    halo_allocation *allocation = halo_calloc(1, sizeof *allocation);
    if (!allocation) return HALO_ERR_MEMORY;
    const halo_status status =
        memory == HALO_MEMORY_DEVICE ? obtain_device(bytes, allocation) : obtain_host(ctx, bytes, allocation);
    if (status != HALO_OK) {
        free(allocation);
        return status;
    }
    if (list(ctx, allocation) != HALO_OK) {
        (void)give_back(ctx, allocation);
        return HALO_ERR_MEMORY;
    }
    *data = allocation->data;
    (void)halo_context_retain(ctx);
    return HALO_OK;
}

halo_status halo_memory_alloc(halo_context *ctx, size_t bytes, halo_memory memory, void **data) {
    return halo_context_report(ctx, __func__, allocate(ctx, bytes, memory, data));
}

halo_status halo_memory_free(halo_context *ctx, void *data) {
    if (!data || halo_is_forked_child()) return HALO_OK;
    if (!ctx) return HALO_REPORT(HALO_FAIL(HALO_ERR_ARGUMENT, "`ctx` is NULL"));
    halo_allocation *allocation = unlist(ctx, data);
    if (!allocation)
        return halo_context_report(ctx, __func__,
                                   HALO_FAIL(HALO_ERR_ARGUMENT,
                                             "%p is not from halo_memory_alloc on this context, or is already freed",
                                             data));
    const halo_status status = halo_context_report(ctx, __func__, give_back(ctx, allocation));
    halo_context_release(ctx);
    return status;
}
