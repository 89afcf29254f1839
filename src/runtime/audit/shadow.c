#include "runtime/audit/shadow.h"

#include "plan/spec/arrays.h"

#include <stdlib.h>

static void copy_part(void *user, const halo_view *part, const halo_box *box) {
    const halo_view to = halo_view_part(user, box);
    halo_view_assign(&to, part);
}

static size_t bytes_of(const halo_view *view, const halo_box *box) {
    return (size_t)(halo_box_count(view->ndim, box) * halo_datatype_info(view->type)->size);
}

static void save_boxes(const halo_shadow *shadow, char *data) {
    for (const halo_box *box = shadow->boxes; box < shadow->boxes + shadow->nboxes; box++) {
        const halo_view from = halo_view_part(&shadow->view, box);
        const halo_view to = halo_view_dense(data, from.type, from.ndim, from.extent, HALO_ORDER_C);
        halo_view_assign(&to, &from);
        data += bytes_of(&from, box);
    }
}

/* Lists the view without the block's core, and gives the bytes of that. */
static size_t find_boxes(halo_shadow *shadow, const halo_grid_field *grid, const halo_view *view) {
    const halo_box points = halo_grid_field_points(grid, shadow->block);
    const halo_box core = halo_grid_field_core(grid, shadow->block);
    halo_box whole;
    (void)halo_view_box(view, &whole);
    halo_box inner = whole;
    for (int axis = 0; axis < grid->ndim; axis++) {
        shadow->origin[axis] = points.first[axis] - grid->width[0][axis];
        inner.first[axis] = core.first[axis] - shadow->origin[axis];
        inner.count[axis] = core.count[axis];
    }
    shadow->nboxes = halo_box_shell(view->ndim, &whole, &inner, shadow->boxes);
    size_t bytes = 0;
    for (int i = 0; i < shadow->nboxes; i++) bytes += bytes_of(view, &shadow->boxes[i]);
    return bytes;
}

halo_status halo_shadow_take(halo_shadow *shadow, const halo_spec *spec, int array, halo_fetcher *fetcher,
                             halo_device *device) {
    const halo_view *view = &spec->arrays.items[array].view;
    const halo_spec_entry *entry = halo_array_entry(spec, array);
    shadow->field = spec->arrays.items[array].field;
    shadow->block = array - entry->info.first_array;
    shadow->patch = halo_domain_block(entry->grid->domain, shadow->block)->patch;
    halo_box whole;
    (void)halo_view_box(view, &whole);
    const size_t all = bytes_of(view, &whole), outer = find_boxes(shadow, entry->grid, view);
    char *data = halo_buffer_alloc(all + 2 * outer);
    if (!data) return HALO_ERR_MEMORY;
    shadow->view = halo_view_packed_like(view, data);
    shadow->before = data + all;
    shadow->after = shadow->before + outer;
    HALO_TRY(halo_fetcher_visit(fetcher, view->memory == HALO_MEMORY_DEVICE ? device : NULL, view, &whole, copy_part,
                                &shadow->view));
    save_boxes(shadow, shadow->before);
    return HALO_OK;
}

void halo_shadow_clear(halo_shadow *shadow) {
    free(shadow->view.data);
    *shadow = (halo_shadow){0};
}

/* By their bits, since a comparison may trap on a NaN, or take a subnormal number for zero. */
static bool reals_agree(const char *a, const char *b, int size) {
    const uint64_t magnitude = UINT64_MAX >> (65 - 8 * size);
    const uint64_t infinity = size == 8 ? UINT64_C(0x7ff) << 52 : size == 4 ? 0xff << 23 : 0x1f << 10;
    const uint64_t x = halo_load_bits(a, size), y = halo_load_bits(b, size);
    return x == y || ((x | y) & magnitude) == 0 || ((x & magnitude) > infinity && (y & magnitude) > infinity);
}

static bool agree(const char *a, const char *b, const halo_type_info *type) {
    const int half = type->size / 2;
    if (type->kind == HALO_CLASS_COMPLEX) return reals_agree(a, b, half) && reals_agree(a + half, b + half, half);
    if (type->kind == HALO_CLASS_REAL) return reals_agree(a, b, type->size);
    return memcmp(a, b, (size_t)type->size) == 0;
}

void halo_stale_keys(const halo_stale *stale, int64_t keys[HALO_STALE_KEYS]) {
    keys[0] = stale->array;
    keys[1] = stale->patch;
    memcpy(keys + 2, stale->index, sizeof stale->index);
}

static bool comes_before(const halo_stale *a, const halo_stale *b) {
    int64_t keys[2][HALO_STALE_KEYS];
    halo_stale_keys(a, keys[0]);
    halo_stale_keys(b, keys[1]);
    for (int i = 0; i < HALO_STALE_KEYS; i++)
        if (keys[0][i] != keys[1][i]) return keys[0][i] < keys[1][i];
    return false;
}

/* Element `number` of a box, which was saved at `offset`. */
static void offer(const halo_shadow *shadow, const halo_box *box, int64_t number, size_t offset,
                  halo_finding *finding) {
    halo_stale stale = {finding->stale.count, shadow->field, .block = shadow->block, .patch = shadow->patch};
    for (int axis = shadow->view.ndim - 1; axis >= 0; number /= box->count[axis--])
        stale.index[axis] = shadow->origin[axis] + box->first[axis] + number % box->count[axis];
    if (stale.count > 0 && !comes_before(&stale, &finding->stale)) return;
    *finding = (halo_finding){.stale = stale, .type = shadow->view.type, .ndim = shadow->view.ndim};
    const size_t size = (size_t)halo_datatype_info(finding->type)->size;
    memcpy(finding->is, shadow->before + offset, size);
    memcpy(finding->should_be, shadow->after + offset, size);
}

void halo_shadow_compare(const halo_shadow *shadow, halo_finding *finding) {
    save_boxes(shadow, shadow->after);
    if (memcmp(shadow->before, shadow->after, (size_t)(shadow->after - shadow->before)) == 0) return;
    const halo_type_info *type = halo_datatype_info(shadow->view.type);
    size_t offset = 0;
    for (const halo_box *box = shadow->boxes; box < shadow->boxes + shadow->nboxes; box++) {
        const int64_t count = halo_box_count(shadow->view.ndim, box), earlier = finding->stale.count;
        for (int64_t i = 0; i < count; i++, offset += (size_t)type->size) {
            if (agree(shadow->before + offset, shadow->after + offset, type)) continue;
            if (finding->stale.count == earlier) offer(shadow, box, i, offset, finding);
            finding->stale.count++;
        }
    }
}
