#include "runtime/commit/stand_in.h"

#include <stdlib.h>

enum { ON_HEAP, SHARED, ON_DEVICE, KINDS, ALIGN = 256 };

/* With no blocks yet, it only adds up their sizes. */
static void lay_out(const halo_arena *arena, const halo_spec *spec, halo_exchange *exchange, char *const blocks[KINDS],
                    size_t used[KINDS]) {
    int narrays;
    const halo_array *arrays = halo_spec_arrays(spec, &narrays);
    for (int i = 0; i < narrays; i++) {
        if (arrays[i].ignored) continue;
        const halo_view *view = &arrays[i].view;
        const int kind = exchange->program->users[i] == HALO_BY_DEVICE     ? ON_DEVICE
                         : halo_mapping_holds(&arena->mapping, view->data) ? SHARED
                                                                           : ON_HEAP;
        int64_t low, high;
        halo_view_bounds(view, &low, &high);
        const size_t before = halo_round_up((size_t)-low, ALIGN);
        if (blocks[kind]) exchange->base[i] = blocks[kind] + used[kind] + before;
        used[kind] += before + halo_round_up((size_t)high, ALIGN);
    }
}

halo_status halo_stand_in_bind(halo_stand_in *memory, const halo_spec *spec, halo_exchange *exchange) {
    halo_arena *arena = memory->arena = &exchange->program->connections->network->node->arena;
    if (exchange->program->schedule.aliases.count > 0)
        return HALO_FAIL(HALO_ERR_UNSUPPORTED, "faces that overlap have no stand-in");
    memory->device = exchange->program->device;
    char *blocks[KINDS] = {0};
    size_t bytes[KINDS] = {0};
    lay_out(arena, spec, exchange, blocks, bytes);

    /* Untouched pages cost nothing, and an exchange touches few. */
    if (!(blocks[ON_HEAP] = memory->heap = halo_calloc(bytes[ON_HEAP], 1))) return HALO_ERR_MEMORY;
    if (bytes[SHARED] != 0) {
        HALO_TRY(halo_arena_lease(arena, bytes[SHARED], &memory->shared));
        HALO_TRY(halo_mapping_reserve(&arena->mapping, memory->shared.offset, memory->shared.bytes));
        blocks[SHARED] = halo_arena_at(arena, memory->shared.offset);
    }
    if (bytes[ON_DEVICE] != 0)
        HALO_TRY(memory->device->ops->alloc(memory->device, HALO_SPACE_DEVICE, bytes[ON_DEVICE], &memory->on_device));
    blocks[ON_DEVICE] = memory->on_device;
    lay_out(arena, spec, exchange, blocks, (size_t[KINDS]){0});
    return HALO_OK;
}

void halo_stand_in_free(halo_stand_in *memory) {
    free(memory->heap);
    if (memory->shared.bytes != 0) halo_arena_return(memory->arena, memory->shared);
    if (memory->on_device) (void)memory->device->ops->free(memory->device, HALO_SPACE_DEVICE, memory->on_device);
    *memory = (halo_stand_in){0};
}
