#include "spread.h"

#include <string.h>

size_t size_of(halo_datatype type) {
    static const size_t sizes[] = {0, 1, 1, 2, 4, 8, 1, 2, 4, 8, 2, 4, 8, 8, 16};
    return sizes[type];
}

/* The axes come in any order, and some run backwards or have gaps. */
static void lay_out(halo_view *view, buffer *memory, bool dense, uint64_t *seed) {
    const int start = dense ? 2 : draw(seed, 3), turn = dense ? 2 : 1 + draw(seed, 2);
    int64_t bytes = (int64_t)size_of(view->type), offset = 0;
    for (int i = 0; i < 3; i++) {
        const int axis = (start + i * turn) % 3;
        if (!dense && draw(seed, 5) == 0) bytes *= 2;
        view->stride[axis] = !dense && draw(seed, 4) == 0 ? -bytes : bytes;
        if (view->stride[axis] < 0) offset += (view->extent[axis] - 1) * bytes;
        bytes *= view->extent[axis];
    }
    *memory = buffer_create((size_t)bytes + 1, place != ON_HOST);
    memset(memory->host, 0x55, memory->bytes);
    buffer_upload(memory);
    view->data = memory->data + (bytes > 0 ? offset : 0);
}

spread spread_create(const halo_grid *grid, array_kind kind, uint64_t seed) {
    spread made = {.kind = kind, .views = {{.type = kind.type, .ndim = 3, .extent = {0, 0, kind.levels}}}};
    OK(halo_grid_block_count(grid, &made.nblocks));
    CHECK(made.nblocks <= MOST_BLOCKS);
    for (int block = 0; block < made.nblocks; block++) {
        halo_view *view = &made.views[block];
        *view = made.views[0];
        OK(halo_grid_block(grid, block, made.first[block], view->extent));
        OK(halo_grid_block_patch(grid, block, &made.patch[block]));
        const bool is_empty = view->extent[0] == 0 || view->extent[1] == 0;
        for (int axis = 0; axis < 2 && !is_empty; axis++)
            view->extent[axis] += 2 * kind.width + (kind.points[axis] == HALO_POINTS_BOTH);
        lay_out(view, &made.memory[block], kind.dense, &seed);
    }
    return made;
}

void spread_destroy(const spread *array) {
    for (int block = 0; block < array->nblocks; block++) buffer_destroy(&array->memory[block]);
}

void spread_visit(const spread *array, void (*visit)(void *user, const element *each), void *user) {
    const int width = array->kind.width;
    for (int block = 0; block < array->nblocks; block++) {
        const halo_view *view = &array->views[block];
        const buffer *memory = &array->memory[block];
        buffer_download(memory);
        for (int64_t n = 0; n < view->extent[0] * view->extent[1] * view->extent[2]; n++) {
            element each = {block, array->patch[block], .type = view->type};
            char *data = memory->host + ((char *)view->data - memory->data);
            int64_t rest = n;
            for (int axis = 2; axis >= 0; rest /= view->extent[axis--]) {
                const int64_t at = rest % view->extent[axis];
                data += at * view->stride[axis];
                each.index[axis] = axis == 2 ? at : array->first[block][axis] + at - width;
                each.is_ghost |= axis < 2 && (at < width || at >= view->extent[axis] - width);
            }
            each.data = data;
            visit(user, &each);
        }
        buffer_upload(memory);
    }
}

halo_grid *make_strips(halo_context *ctx, const int64_t cells[2], const int periodic[2]) {
    int64_t first[MOST_BLOCKS][2] = {0}, count[MOST_BLOCKS][2] = {0};
    int nblocks = 0;
    for (int64_t row = 0; row < cells[1]; row += 2) {
        if (row / 2 % (nranks > 1 ? nranks - 1 : 1) != rank) continue;
        first[nblocks][1] = row;
        count[nblocks][0] = cells[0];
        count[nblocks++][1] = row + 1 < cells[1] ? 2 : 1;
    }
    halo_grid *grid;
    OK(halo_grid_create_blocks(ctx, 2, cells, periodic, nblocks, first[0], count[0], &grid));
    return grid;
}
