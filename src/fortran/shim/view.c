/* The operations of type(halo_view). Axes and elements are numbered from 0 here. */
#include "fortran/shim/entries.h"

#include "fortran/shim/error.h"

static halo_f08_view pack(halo_view view, int rank) {
    return halo_f08_view_pack(&(halo_f08_array){view, rank});
}

void halo_f08_view_dense(void *data, int type, int rank, const int64_t extent[], int order, int memory,
                         halo_f08_view *result) {
    halo_view view = halo_view_dense(data, (halo_datatype)type, rank, extent, (halo_order)order);
    view.memory = (halo_memory)memory;
    *result = pack(view, rank);
}

/* The view without a record's bytes, which are not the program's to slice or permute. */
static halo_view elements(const halo_f08_array *array) {
    halo_view view = array->view;
    if (view.ndim > array->rank) view.ndim = array->rank;
    return view;
}

static halo_f08_view restore(const halo_f08_array *array, halo_view view) {
    if (view.ndim >= 0) view.ndim = array->view.ndim;
    return pack(view, array->rank);
}

void halo_f08_view_slice(halo_f08_view *view, int axis, int64_t first, int64_t count, int64_t step) {
    const halo_f08_array array = halo_f08_view_unpack(view);
    *view = restore(&array, halo_view_slice(elements(&array), axis, first, count, step));
}

void halo_f08_view_permute(halo_f08_view *view, int count, const int axes[]) {
    const halo_f08_array array = halo_f08_view_unpack(view);
    if (array.view.ndim < 0) return;
    if (count != array.rank)
        halo_f08_refuse("`axes` has %d elements, but the view has rank %d", count, array.rank);
    else
        *view = restore(&array, halo_view_permute(elements(&array), axes));
}

halo_f08_view halo_f08_view_of(const halo_f08_kept_array *array, const halo_f08_int *memory,
                               HALO_F08_OUTCOME_PARAMETERS) {
    halo_f08_enter();
    halo_f08_array whole = {0};
    if (halo_f08_array_read_one(array, &whole))
        whole.view.memory = (halo_memory)halo_f08_read_int(memory, (int)whole.view.memory);
    halo_f08_settle("halo_view_of", HALO_OK, stat, errmsg);
    return halo_f08_view_pack(&whole);
}

halo_status halo_f08_view_span(const halo_f08_view *view, int64_t *offset, int64_t *bytes) {
    const halo_f08_array array = halo_f08_view_unpack(view);
    return halo_view_span(&array.view, offset, bytes);
}

halo_status halo_f08_view_is_contiguous(const halo_f08_view *view, int *contiguous) {
    const halo_f08_array array = halo_f08_view_unpack(view);
    halo_view ordered;
    (void)halo_f08_array_arrange(&array, &(halo_f08_arrangement){.reversed = true}, &ordered);
    return halo_view_is_contiguous(&ordered, contiguous);
}
