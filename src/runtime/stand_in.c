#include "runtime/stand_in.h"

#include <stdlib.h>

enum { ON_HEAP, SHARED, ON_DEVICE, KINDS, ALIGN = 256 };

/* With no blocks yet, it only adds up their sizes. */
static void lay_out(const halo_plan *plan, halo_engine *engine, char *const blocks[KINDS], size_t used[KINDS]) {
    int narrays;
    const halo_array *arrays = halo_spec_arrays(plan->spec, &narrays);
    for (int i = 0; i < narrays; i++) {
        if (arrays[i].ignored) continue;
        const halo_view *view = &arrays[i].view;
        const int kind = engine->users[i] == HALO_BY_DEVICE                               ? ON_DEVICE
                         : halo_mapping_holds(&plan->ctx->node.arena.mapping, view->data) ? SHARED
                                                                                          : ON_HEAP;
        int64_t low, high;
        halo_view_bounds(view, &low, &high);
        const size_t before = halo_round_up((size_t)-low, ALIGN);
        if (blocks[kind]) engine->base[i] = blocks[kind] + used[kind] + before;
        used[kind] += before + halo_round_up((size_t)high, ALIGN);
    }
}

halo_status halo_stand_in_bind(halo_stand_in *memory, const halo_plan *plan, halo_engine *engine) {
    halo_arena *arena = &plan->ctx->node.arena;
    if (engine->schedule.aliases.count > 0) return HALO_FAIL(HALO_ERR_UNSUPPORTED, "faces that overlap have no stand-in");
    memory->ctx = plan->ctx;
    memory->device = engine->device;
    char *blocks[KINDS] = {0};
    size_t bytes[KINDS] = {0};
    lay_out(plan, engine, blocks, bytes);

    /* Untouched pages cost nothing, and an exchange touches few. */
    if (!(blocks[ON_HEAP] = memory->heap = halo_calloc(bytes[ON_HEAP], 1))) return HALO_ERR_MEMORY;
    if (bytes[SHARED] != 0) {
        HALO_TRY(halo_arena_lease(arena, bytes[SHARED], &memory->shared));
        HALO_TRY(halo_mapping_reserve(&arena->mapping, memory->shared.offset, memory->shared.bytes));
        blocks[SHARED] = arena->mapping.base + memory->shared.offset;
    }
    if (bytes[ON_DEVICE] != 0)
        HALO_TRY(engine->device->ops->alloc(engine->device, HALO_SPACE_DEVICE, bytes[ON_DEVICE], &memory->on_device));
    blocks[ON_DEVICE] = memory->on_device;
    lay_out(plan, engine, blocks, (size_t[KINDS]){0});
    return HALO_OK;
}

void halo_stand_in_free(halo_stand_in *memory) {
    free(memory->heap);
    if (memory->shared.bytes != 0) halo_arena_return(&memory->ctx->node.arena, memory->shared);
    if (memory->on_device) (void)memory->device->ops->free(memory->device, HALO_SPACE_DEVICE, memory->on_device);
    *memory = (halo_stand_in){0};
}
