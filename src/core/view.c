#include "core/view.h"

#include <inttypes.h>

/* An invalid view has a negative `ndim`, its cause in `reserved`, and the values seen in `extent`. */
enum { BAD_TYPE = 1, BAD_NDIM, BAD_ORDER, BAD_EXTENT, BAD_SIZE, BAD_NULL, BAD_AXIS, BAD_STEP, BAD_RANGE, BAD_AXES };

static const halo_type_info types[] = {
    {"no type", 0, 0, HALO_CLASS_NONE},
    [HALO_TYPE_BYTE] = {"BYTE", 1, 1, HALO_CLASS_NONE},
    [HALO_TYPE_I8] = {"I8", 1, 1, HALO_CLASS_SIGNED},
    [HALO_TYPE_I16] = {"I16", 2, 2, HALO_CLASS_SIGNED},
    [HALO_TYPE_I32] = {"I32", 4, 4, HALO_CLASS_SIGNED},
    [HALO_TYPE_I64] = {"I64", 8, 8, HALO_CLASS_SIGNED},
    [HALO_TYPE_U8] = {"U8", 1, 1, HALO_CLASS_UNSIGNED},
    [HALO_TYPE_U16] = {"U16", 2, 2, HALO_CLASS_UNSIGNED},
    [HALO_TYPE_U32] = {"U32", 4, 4, HALO_CLASS_UNSIGNED},
    [HALO_TYPE_U64] = {"U64", 8, 8, HALO_CLASS_UNSIGNED},
    [HALO_TYPE_F16] = {"F16", 2, 2, HALO_CLASS_REAL},
    [HALO_TYPE_F32] = {"F32", 4, 4, HALO_CLASS_REAL},
    [HALO_TYPE_F64] = {"F64", 8, 8, HALO_CLASS_REAL},
    [HALO_TYPE_C64] = {"C64", 8, 4, HALO_CLASS_COMPLEX},
    [HALO_TYPE_C128] = {"C128", 16, 8, HALO_CLASS_COMPLEX},
};

const halo_type_info *halo_datatype_info(halo_datatype type) {
    return &types[(unsigned)type <= HALO_TYPE_C128 ? type : 0];
}

size_t halo_datatype_size(halo_datatype type) {
    return (size_t)halo_datatype_info(type)->size;
}

static halo_view invalid(int cause, int64_t a, int64_t b) {
    return (halo_view){.ndim = -1, .reserved = cause, .extent = {a, b}};
}

static bool is_invalid(const halo_view *view) {
    return view->ndim < 0 || view->ndim > HALO_MAX_DIMS || view->reserved != 0;
}

halo_view halo_view_dense(void *data, halo_datatype type, int ndim, const int64_t extent[], halo_order order) {
    if (halo_datatype_size(type) == 0) return invalid(BAD_TYPE, type, 0);
    if (ndim < 0 || ndim > HALO_MAX_DIMS) return invalid(BAD_NDIM, ndim, 0);
    if (order != HALO_ORDER_C && order != HALO_ORDER_FORTRAN) return invalid(BAD_ORDER, order, 0);
    if (ndim > 0 && !extent) return invalid(BAD_NULL, 0, 0);

    halo_view view = {.data = data, .type = type, .ndim = ndim};
    int64_t stride = (int64_t)halo_datatype_size(type);
    for (int i = 0; i < ndim; i++) {
        const int axis = order == HALO_ORDER_C ? ndim - 1 - i : i;
        if (extent[axis] < 0) return invalid(BAD_EXTENT, axis, extent[axis]);
        if (extent[axis] > HALO_MAX_VIEW_BYTES / stride) return invalid(BAD_SIZE, axis, extent[axis]);
        view.extent[axis] = extent[axis];
        view.stride[axis] = stride;
        if (extent[axis] > 0) stride *= extent[axis];
    }
    return view;
}

halo_view halo_view_slice(halo_view view, int axis, int64_t first, int64_t count, int64_t step) {
    if (is_invalid(&view)) return view;
    if (axis < 0 || axis >= view.ndim) return invalid(BAD_AXIS, axis, view.ndim);
    if (step == 0) return invalid(BAD_STEP, axis, 0);

    const int64_t extent = view.extent[axis];
    int64_t last = first, offset = 0;
    const bool fits = count == 0 ? first >= 0 && first <= extent
                                 : count > 0 && first >= 0 && first < extent &&
                                       !__builtin_mul_overflow(count - 1, step, &last) &&
                                       !__builtin_add_overflow(first, last, &last) && last >= 0 && last < extent;
    if (!fits) return (halo_view){.ndim = -1, .reserved = BAD_RANGE, .extent = {axis, extent, first, count, step}};
    if (count > 0 && __builtin_mul_overflow(first, view.stride[axis], &offset)) return invalid(BAD_SIZE, axis, extent);
    if (count > 1 && __builtin_mul_overflow(step, view.stride[axis], &view.stride[axis]))
        return invalid(BAD_SIZE, axis, extent);

    /* A view whose data comes later keeps its NULL. */
    if (view.data) view.data = (char *)view.data + offset;
    view.extent[axis] = count;
    return view;
}

halo_view halo_view_permute(halo_view view, const int axes[]) {
    if (is_invalid(&view) || view.ndim == 0) return view;
    if (!axes) return invalid(BAD_NULL, 0, 0);
    halo_view permuted = view;
    unsigned seen = 0;
    for (int i = 0; i < view.ndim; i++) {
        if (axes[i] < 0 || axes[i] >= view.ndim) return invalid(BAD_AXIS, axes[i], view.ndim);
        if (seen & 1U << axes[i]) return invalid(BAD_AXES, axes[i], 0);
        seen |= 1U << axes[i];
        permuted.extent[i] = view.extent[axes[i]];
        permuted.stride[i] = view.stride[axes[i]];
    }
    return permuted;
}

#define REFUSE(...) HALO_FAIL(HALO_ERR_ARGUMENT, "the view is invalid: " __VA_ARGS__)

static halo_status explain(halo_view view) {
    const int64_t *seen = view.extent;
    switch (view.reserved) {
    case BAD_TYPE: return REFUSE("its type, %" PRId64 ", is no halo_datatype", seen[0]);
    case BAD_NDIM: return REFUSE("it has %" PRId64 " axes, not 0 to %d", seen[0], HALO_MAX_DIMS);
    case BAD_ORDER: return REFUSE("its order, %" PRId64 ", is no halo_order", seen[0]);
    case BAD_EXTENT: return REFUSE("axis " HALO_INDEX "%" PRId64 " has the negative extent %" PRId64, seen[0], seen[1]);
    case BAD_SIZE:
        return REFUSE("its size overflows 2^56 bytes at axis " HALO_INDEX "%" PRId64 ", of extent %" PRId64, seen[0],
                      seen[1]);
    case BAD_NULL: return REFUSE("it was made from a NULL list of extents or axes");
    case BAD_AXIS:
        return REFUSE("it was asked for axis " HALO_INDEX "%" PRId64 ", but had %" PRId64 " axes", seen[0], seen[1]);
    case BAD_STEP: return REFUSE("axis " HALO_INDEX "%" PRId64 " was sliced with step 0", seen[0]);
    case BAD_RANGE:
        return REFUSE("the slice with first " HALO_INDEX "%" PRId64 ", count %" PRId64 " and step %" PRId64
                      " does not fit axis " HALO_INDEX "%" PRId64 ", of extent %" PRId64,
                      seen[2], seen[3], seen[4], seen[0], seen[1]);
    case BAD_AXES: return REFUSE("its permutation names axis " HALO_INDEX "%" PRId64 " twice", seen[0]);
    default: return REFUSE("it has %d axes, not 0 to %d", view.ndim, HALO_MAX_DIMS);
    }
}

halo_status halo_view_check(const halo_view *view) {
    HALO_REQUIRE(view);
    if (view->ndim == -1) return explain(*view);
    if (view->ndim < 0 || view->ndim > HALO_MAX_DIMS) return explain(invalid(BAD_NDIM, view->ndim, 0));
    if (view->reserved != 0) return REFUSE("`reserved` is %d, not 0", view->reserved);
    const halo_type_info *type = halo_datatype_info(view->type);
    if (type->size == 0) return explain(invalid(BAD_TYPE, view->type, 0));
    if ((unsigned)view->memory > HALO_MEMORY_DEVICE) return REFUSE("its memory, %d, is no halo_memory", view->memory);

    int64_t bytes = type->size, span = type->size, misaligned = 0;
    for (int axis = 0; axis < view->ndim; axis++) {
        const int64_t extent = view->extent[axis], stride = view->stride[axis];
        if (extent < 0) return explain(invalid(BAD_EXTENT, axis, extent));
        if (extent <= 1) continue;
        int64_t reach;
        if (__builtin_mul_overflow(bytes, extent, &bytes) || __builtin_mul_overflow(stride, extent - 1, &reach) ||
            bytes > HALO_MAX_VIEW_BYTES || reach > HALO_MAX_VIEW_BYTES - span || reach < span - HALO_MAX_VIEW_BYTES)
            return explain(invalid(BAD_SIZE, axis, extent));
        span += reach < 0 ? -reach : reach;
        if (stride & (type->align - 1)) misaligned = stride;
    }
    if (misaligned == 0 && ((uintptr_t)view->data & (uintptr_t)(type->align - 1)) == 0) return HALO_OK;
    if (halo_view_count(view) == 0) return HALO_OK;
    if (misaligned != 0)
        return REFUSE("a stride of %" PRId64 " bytes is not aligned for %s, which needs %d; strides are in bytes",
                      misaligned, type->name, type->align);
    return REFUSE("its address %p is not aligned for %s, which needs %d bytes", view->data, type->name, type->align);
}

int64_t halo_view_count(const halo_view *view) {
    int64_t count = 1;
    for (int axis = 0; axis < view->ndim; axis++) count *= view->extent[axis];
    return count;
}

bool halo_view_contiguous(const halo_view *view) {
    int64_t stride = halo_datatype_info(view->type)->size;
    for (int axis = view->ndim - 1; axis >= 0; axis--) {
        if (view->extent[axis] > 1 && view->stride[axis] != stride) return halo_view_count(view) == 0;
        stride *= view->extent[axis];
    }
    return true;
}

void halo_view_bounds(const halo_view *view, int64_t *low, int64_t *high) {
    *low = *high = 0;
    if (halo_view_count(view) == 0) return;
    *high = halo_datatype_info(view->type)->size;
    for (int axis = 0; axis < view->ndim; axis++) {
        const int64_t reach = (view->extent[axis] - 1) * view->stride[axis];
        *(reach < 0 ? low : high) += reach;
    }
}

bool halo_view_same_layout(const halo_view *a, const halo_view *b) {
    if (a->type != b->type || a->ndim != b->ndim) return false;
    bool strides = true;
    for (int axis = 0; axis < a->ndim; axis++) {
        if (a->extent[axis] != b->extent[axis]) return false;
        if (a->extent[axis] > 1 && a->stride[axis] != b->stride[axis]) strides = false;
    }
    return strides || halo_view_count(a) == 0;
}

static halo_status view_span(const halo_view *view, int64_t *offset, int64_t *bytes) {
    HALO_TRY(halo_view_check(view));
    HALO_REQUIRE(offset);
    HALO_REQUIRE(bytes);
    int64_t high;
    halo_view_bounds(view, offset, &high);
    *bytes = high - *offset;
    return HALO_OK;
}

halo_status halo_view_span(const halo_view *view, int64_t *offset, int64_t *bytes) {
    return HALO_REPORT(view_span(view, offset, bytes));
}

static halo_status view_is_contiguous(const halo_view *view, int *contiguous) {
    HALO_TRY(halo_view_check(view));
    HALO_REQUIRE(contiguous);
    *contiguous = halo_view_contiguous(view);
    return HALO_OK;
}

halo_status halo_view_is_contiguous(const halo_view *view, int *contiguous) {
    return HALO_REPORT(view_is_contiguous(view, contiguous));
}
