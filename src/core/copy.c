#include "core/copy.h"

#include <stdlib.h>

/* End 0 is the destination; the sources follow. */
static halo_end *end_of(halo_copy *copy, int end) {
    return end == 0 ? &copy->to : &copy->from[end - 1];
}

int64_t halo_copy_count(const halo_copy *copy) {
    int64_t count = 1;
    for (int axis = 0; axis < copy->ndim; axis++) count *= copy->extent[axis];
    return count;
}

int64_t halo_copy_bytes(const halo_copy *copy) {
    return halo_copy_count(copy) * halo_datatype_info(copy->type)->size;
}

bool halo_copy_is_move(const halo_copy *copy) {
    return copy->nfrom == 1 && !copy->from[0].negate && !copy->adds;
}

bool halo_copy_is_indexed(const halo_copy *copy) {
    bool indexed = copy->to.index;
    for (int i = 0; i < copy->nfrom; i++) indexed = indexed || copy->from[i].index;
    return indexed;
}

static void swap(int64_t *a, int64_t *b) {
    const int64_t old = *a;
    *a = *b;
    *b = old;
}

static void swap_axes(halo_copy *copy, int a, int b) {
    swap(&copy->extent[a], &copy->extent[b]);
    for (int e = 0; e <= copy->nfrom; e++) swap(&end_of(copy, e)->stride[a], &end_of(copy, e)->stride[b]);
}

static void remove_axis(halo_copy *copy, int axis) {
    for (; axis + 1 < copy->ndim; axis++) swap_axes(copy, axis, axis + 1);
    copy->ndim--;
    copy->extent[axis] = 0;
    for (int e = 0; e <= copy->nfrom; e++) end_of(copy, e)->stride[axis] = 0;
}

static void flip_axis(halo_copy *copy, int axis) {
    for (int e = 0; e <= copy->nfrom; e++) {
        halo_end *end = end_of(copy, e);
        end->offset += (copy->extent[axis] - 1) * end->stride[axis];
        end->stride[axis] = -end->stride[axis];
    }
}

/* Whether one step on `axis` is, at every end, one step beyond the last on the next axis. */
static bool continues(halo_copy *copy, int axis) {
    for (int e = 0; e <= copy->nfrom; e++) {
        const halo_end *end = end_of(copy, e);
        if (end->stride[axis] != end->stride[axis + 1] * copy->extent[axis + 1]) return false;
    }
    return true;
}

void halo_copy_simplify(halo_copy *copy) {
    const int first = halo_copy_is_indexed(copy) ? 1 : 0;
    for (int axis = copy->ndim - 1; axis >= first; axis--) {
        if (copy->extent[axis] == 1 && copy->ndim > 1)
            remove_axis(copy, axis);
        else if (copy->extent[axis] > 1 && copy->to.stride[axis] < 0)
            flip_axis(copy, axis);
    }
    for (int sorted = first + 1; sorted < copy->ndim; sorted++)
        for (int axis = sorted; axis > first && copy->to.stride[axis - 1] < copy->to.stride[axis]; axis--)
            swap_axes(copy, axis - 1, axis);
    for (int axis = copy->ndim - 2; axis >= first; axis--) {
        if (!continues(copy, axis)) continue;
        copy->extent[axis + 1] *= copy->extent[axis];
        remove_axis(copy, axis);
    }
    if (first == 0 && copy->extent[0] == 1)
        for (int e = 0; e <= copy->nfrom; e++) end_of(copy, e)->stride[0] = halo_datatype_info(copy->type)->size;
}

halo_status halo_copy_append(halo_copy_list *list, halo_pool *pool, const halo_copy *copy) {
    halo_copy own = *copy;
    own.from = halo_pool_copy(pool, copy->from, (size_t)copy->nfrom, sizeof *own.from);
    return own.from ? HALO_PUSH(list, own) : HALO_ERR_MEMORY;
}

void halo_copy_narrow(halo_copy *copy, int axis, int64_t first, int64_t count) {
    for (int e = 0; e <= copy->nfrom; e++) {
        halo_end *end = end_of(copy, e);
        if (axis == 0 && end->index)
            end->index += first;
        else
            end->offset += first * end->stride[axis];
    }
    copy->extent[axis] = count;
}

int halo_run_split(int ndim, const int64_t extent[], int64_t begin, int64_t end,
                   halo_run_box boxes[HALO_MAX_RUN_BOXES]) {
    int64_t step[HALO_MAX_DIMS];
    step[ndim - 1] = 1;
    for (int axis = ndim - 1; axis > 0; axis--) step[axis - 1] = step[axis] * extent[axis];

    int nboxes = 0;
    for (int64_t at = begin; at < end; nboxes++) {
        /* The box runs along the slowest axis on which `at` starts a whole step that fits. */
        int along = 0;
        while (along < ndim - 1 && (at % step[along] != 0 || step[along] > end - at)) along++;
        halo_run_box *box = &boxes[nboxes];
        *box = (halo_run_box){.position = at - begin};
        for (int axis = 0; axis < ndim; axis++) {
            box->first[axis] = at / step[axis] % extent[axis];
            box->count[axis] = axis < along ? 1 : extent[axis] - box->first[axis];
        }
        if (box->count[along] > (end - at) / step[along]) box->count[along] = (end - at) / step[along];
        at += box->count[along] * step[along];
    }
    return nboxes;
}
