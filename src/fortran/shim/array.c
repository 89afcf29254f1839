#include "fortran/shim/array.h"

#include "fortran/shim/error.h"

#include <inttypes.h>
#include <string.h>

_Static_assert(sizeof(halo_f08_array) <= sizeof((halo_f08_view){0}.bytes), "an array fits in a type(halo_view)");

static const char mark[4] = {'h', 'a', 'l', 'o'};

halo_f08_array halo_f08_view_unpack(const halo_f08_view *view) {
    halo_f08_array array;
    memcpy(&array, view->bytes, sizeof array);
    return array;
}

halo_f08_view halo_f08_view_pack(const halo_f08_array *array) {
    halo_f08_view view = {0};
    memcpy(view.mark, mark, sizeof mark);
    memcpy(view.bytes, array, sizeof *array);
    return view;
}

bool halo_f08_arrangement_read(int nleading, const halo_f08_descriptor *axes, bool reversed, const halo_f08_int *memory,
                               halo_f08_arrangement *arrangement) {
    *arrangement = (halo_f08_arrangement){.reversed = reversed,
                                          .memory = (halo_memory)halo_f08_read_int(memory, HALO_MEMORY_AUTO)};
    int given[HALO_MAX_DIMS] = {1, 2, 3, 4, 5, 6, 7, 8};
    if (halo_f08_given(axes) && !halo_f08_read_per_axis("axes", axes, nleading, given)) return false;
    unsigned seen = 0;
    for (int i = 0; i < nleading; i++) {
        if (given[i] < 1 || given[i] > HALO_MAX_DIMS)
            return halo_f08_refuse("`axes` holds %d, but axes are numbered from 1 to the array's rank", given[i]);
        if (seen & 1U << given[i]) return halo_f08_refuse("`axes` holds %d twice", given[i]);
        seen |= 1U << given[i];
        arrangement->leading[i] = given[i] - 1;
    }
    arrangement->nleading = nleading;
    return true;
}

static bool holds_views(const halo_f08_descriptor *argument) {
    if (argument->elem_len != sizeof(halo_f08_view) || argument->rank > 1) return false;
    return halo_f08_length(argument) == 0 || !argument->base_addr ||
           memcmp(argument->base_addr, mark, sizeof mark) == 0;
}

int64_t halo_f08_array_count(const halo_f08_descriptor *argument) {
    if (!halo_f08_given(argument)) return 0;
    return holds_views(argument) ? halo_f08_length(argument) : 1;
}

static halo_datatype datatype_of(const halo_f08_descriptor *argument) {
    static const halo_datatype types[HALO_F08_ADDRESS + 1][17] = {
        [HALO_F08_INTEGER] = {[1] = HALO_TYPE_I8, [2] = HALO_TYPE_I16, [4] = HALO_TYPE_I32, [8] = HALO_TYPE_I64},
        [HALO_F08_LOGICAL] = {[1] = HALO_TYPE_U8, [2] = HALO_TYPE_U16, [4] = HALO_TYPE_U32, [8] = HALO_TYPE_U64},
        [HALO_F08_REAL] = {[4] = HALO_TYPE_F32, [8] = HALO_TYPE_F64},
        [HALO_F08_COMPLEX] = {[8] = HALO_TYPE_C64, [16] = HALO_TYPE_C128},
    };
    if (argument->elem_len > 16) return HALO_TYPE_BYTE;
    const halo_datatype type = types[halo_f08_classify(argument)][argument->elem_len];
    return type ? type : HALO_TYPE_BYTE;
}

bool halo_f08_array_read(const halo_f08_descriptor *argument, int64_t index, halo_f08_array *array) {
    if (holds_views(argument)) {
        if (index >= halo_f08_array_count(argument)) return halo_f08_refuse("the list of views is empty");
        *array = halo_f08_view_unpack(halo_f08_element(argument, index));
        return array->view.type != 0 || array->view.ndim != 0 || halo_f08_refuse("the view was never given a value");
    }
    const int rank = (int)argument->rank;
    const halo_datatype type = datatype_of(argument);
    const bool record = type == HALO_TYPE_BYTE;
    if (rank + record > HALO_MAX_DIMS)
        return halo_f08_refuse("the array has rank %d, but the most for its type is %d", rank, HALO_MAX_DIMS - record);
    if (rank == 0 && halo_f08_classify(argument) == HALO_F08_ADDRESS)
        return halo_f08_refuse("a type(c_ptr) is no array: give it a type and extents with halo_view_dense, or pass "
                               "a stream as `stream=`");

    *array = (halo_f08_array){{.data = argument->base_addr, .type = type, .ndim = rank + record}, rank};
    const bool dense = halo_f08_lacks_strides(argument);
    uint64_t dense_stride = argument->elem_len;
    for (int axis = 0; axis < rank; axis++) {
        array->view.extent[axis] = halo_f08_extent(argument, axis);
        array->view.stride[axis] = dense ? (int64_t)dense_stride : argument->dim[axis].sm;
        dense_stride *= (uint64_t)array->view.extent[axis];
    }
    if (record) {
        array->view.extent[rank] = (int64_t)argument->elem_len;
        array->view.stride[rank] = 1;
    }
    return true;
}

static bool check_count(const halo_f08_descriptor *argument, int count) {
    const int64_t given = halo_f08_array_count(argument);
    if (given == count) return true;
    if (given == 0) return halo_f08_refuse("the array is absent or not allocated");
    return halo_f08_refuse("%" PRId64 " arrays or views were given where this rank needs %d; a rank with several "
                           "blocks passes a list of type(halo_view), one for each",
                           given, count);
}

static bool check_size_is_known(const halo_f08_descriptor *argument) {
    if (argument->rank == 0 || argument->dim[argument->rank - 1].extent != -1) return true;
    return halo_f08_refuse("the array's last extent is -1, which marks an assumed size: give that axis bounds, "
                           "such as (1:n), or (1:0) for none");
}

bool halo_f08_array_read_one(const halo_f08_descriptor *argument, halo_f08_array *array) {
    return check_count(argument, 1) && check_size_is_known(argument) && halo_f08_array_read(argument, 0, array);
}

bool halo_f08_array_fits(const halo_f08_array *array, const halo_f08_arrangement *arrangement) {
    for (int i = 0; i < arrangement->nleading; i++)
        if (arrangement->leading[i] >= array->rank) return false;
    return true;
}

bool halo_f08_array_arrange(const halo_f08_array *array, const halo_f08_arrangement *arrangement, halo_view *view) {
    *view = array->view;
    /* C knows why a view is invalid. */
    if (view->ndim < 0) return true;
    if (array->rank < arrangement->nleading)
        return halo_f08_refuse("the array has rank %d, but needs %d or more", array->rank, arrangement->nleading);
    if (!halo_f08_array_fits(array, arrangement))
        return halo_f08_refuse("`axes` names an axis beyond the array's rank, which is %d", array->rank);

    int order[HALO_MAX_DIMS], count = 0;
    unsigned taken = 0;
    for (; count < arrangement->nleading; count++) {
        order[count] = arrangement->leading[count];
        taken |= 1U << order[count];
    }
    for (int i = 0; i < array->rank; i++) {
        const int axis = arrangement->reversed ? array->rank - 1 - i : i;
        if (!(taken & 1U << axis)) order[count++] = axis;
    }
    for (int i = 0; i < count; i++) {
        view->extent[i] = array->view.extent[order[i]];
        view->stride[i] = array->view.stride[order[i]];
    }
    if (arrangement->memory != HALO_MEMORY_AUTO) view->memory = arrangement->memory;
    return true;
}

bool halo_f08_array_views(const halo_f08_descriptor *argument, const halo_f08_arrangement *arrangement, int count,
                          halo_view views[]) {
    if (!check_count(argument, count)) return false;
    /* C checks the extents of the leading axes, where -1 may also be that of an empty block's section. */
    bool last_leads = false;
    for (int i = 0; i < arrangement->nleading; i++) last_leads |= arrangement->leading[i] == argument->rank - 1;
    if (!last_leads && !check_size_is_known(argument)) return false;
    for (int i = 0; i < count; i++) {
        halo_f08_array array = {0};
        if (!halo_f08_array_read(argument, i, &array) || !halo_f08_array_arrange(&array, arrangement, &views[i]))
            return false;
    }
    return true;
}
