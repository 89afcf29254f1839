#include "fortran/shim/audit.h"

#include "fortran/shim/error.h"
#include "fortran/shim/ghosts.h"

#include <stdlib.h>

/* The arguments, as they arrive. */
typedef struct {
    const halo_f08_descriptor *like, *stream;
    halo_f08_ghost_arguments ghosts;
} arguments;

/* One pattern may stand for all. */
static void read_patterns(const halo_f08_descriptor *given, int narrays, halo_field *like[]) {
    if (given->rank > 1 || (given->rank == 1 && halo_f08_length(given) != narrays)) {
        halo_f08_refuse("`like` must be one pattern, or a list with one for each of the %d arrays", narrays);
        return;
    }
    for (int i = 0; i < narrays; i++) like[i] = ((const halo_f08_field *)halo_f08_element(given, i))->handle;
}

/* Gives `each` views for each array. */
static halo_view *read_views(const halo_f08_descriptor *const arrays[], int narrays, const halo_f08_ghosts *request) {
    const size_t each = request->nblocks > 1 ? (size_t)request->nblocks : 1;
    halo_view *views = halo_f08_allocate((size_t)narrays * each * sizeof *views);
    for (int i = 0; views && i < narrays && !halo_f08_fault(); i++)
        (void)halo_f08_array_views(arrays[i], &request->arrangement, (int)each, views + (size_t)i * each);
    return views;
}

static halo_view read_result(bool sums, const halo_f08_descriptor *given) {
    halo_f08_array result = {0};
    const halo_f08_class kind = halo_f08_classify(given);
    const bool is_number = kind == HALO_F08_INTEGER || kind == HALO_F08_REAL || kind == HALO_F08_COMPLEX;
    const bool fits = given->rank == 0 && given->base_addr && is_number && halo_f08_array_read(given, 0, &result);
    if (sums && (!fits || result.view.type == HALO_TYPE_BYTE))
        halo_f08_refuse("`sum` must be one integer, or one real or complex number of single or double precision");
    if (!sums && (!fits || result.view.type != HALO_TYPE_I64))
        halo_f08_refuse("`checksum` must be one integer of 64 bits");
    return result.view;
}

static halo_status add_up(bool sums, halo_grid *grid, const halo_f08_descriptor *array,
                          const halo_f08_descriptor *variable, const arguments *given) {
    const halo_f08_ghost_arguments *ghosts = &given->ghosts;
    const bool has_pattern = halo_f08_present(given->like);
    const bool has_widths = halo_f08_given(ghosts->width) || halo_f08_given(ghosts->lo) || halo_f08_given(ghosts->hi);
    halo_f08_ghosts request;
    const bool known = halo_f08_ghosts_read(grid, ghosts, has_pattern || !has_widths, &request);
    if (!grid) return HALO_OK;
    halo_view *views = known && !halo_f08_grid_is_vacant(grid, &request) ? read_views(&array, 1, &request) : NULL;
    const halo_view result = read_result(sums, variable);
    void *stream = NULL;
    (void)halo_f08_read_stream(given->stream, &stream);
    halo_field *like = NULL;
    if (has_pattern) read_patterns(given->like, 1, &like);
    halo_f08_share_fault();
    halo_status status;
    if (sums)
        status = has_pattern ? halo_grid_sum_like(grid, views, like, stream, result.type, result.data)
                             : halo_grid_sum(grid, views, request.lo, request.hi, stream, result.type, result.data);
    else
        status = has_pattern ? halo_grid_checksum_like(grid, views, like, stream, result.data)
                             : halo_grid_checksum(grid, views, request.lo, request.hi, stream, result.data);
    free(views);
    return status;
}

#define ADD_UP(name, sums, variable, width, lo, hi)                                                                    \
    halo_f08_enter();                                                                                                  \
    const arguments given = {like, stream, {width, lo, hi, NULL, axes, memory}};                                       \
    halo_f08_settle(name, add_up(sums, *grid, array, variable, &given), stat, errmsg)

void halo_f08_grid_checksum(halo_grid *const *grid, const halo_f08_descriptor *array,
                            const halo_f08_descriptor *checksum, HALO_F08_WIDTH_PARAMETERS, HALO_F08_PLACE_PARAMETERS) {
    ADD_UP("halo_grid_checksum", false, checksum, width, lo, hi);
}

void halo_f08_grid_checksum_like(halo_grid *const *grid, const halo_f08_descriptor *array,
                                 const halo_f08_descriptor *checksum, const halo_f08_descriptor *like,
                                 HALO_F08_PLACE_PARAMETERS) {
    ADD_UP("halo_grid_checksum_like", false, checksum, NULL, NULL, NULL);
}

void halo_f08_grid_sum(halo_grid *const *grid, const halo_f08_descriptor *array, const halo_f08_descriptor *sum,
                       HALO_F08_WIDTH_PARAMETERS, HALO_F08_PLACE_PARAMETERS) {
    ADD_UP("halo_grid_sum", true, sum, width, lo, hi);
}

void halo_f08_grid_sum_like(halo_grid *const *grid, const halo_f08_descriptor *array, const halo_f08_descriptor *sum,
                            const halo_f08_descriptor *like, HALO_F08_PLACE_PARAMETERS) {
    ADD_UP("halo_grid_sum_like", true, sum, NULL, NULL, NULL);
}

static void count_from_one(halo_stale *stale, int ndim) {
    stale->array++, stale->block++, stale->patch++, stale->owner_patch++;
    for (int axis = 0; axis < ndim; axis++) stale->index[axis]++, stale->owner_index[axis]++;
}

static halo_status check(halo_grid *grid, const halo_f08_descriptor *const arrays[], int narrays,
                         const arguments *given, const halo_f08_int *depth, halo_stale *stale) {
    while (narrays > 1 && !arrays[narrays - 1]) narrays--;
    const bool has_patterns = halo_f08_present(given->like);
    halo_f08_ghosts request;
    const bool known = halo_f08_ghosts_read(grid, &given->ghosts, has_patterns, &request);
    if (!grid) return HALO_OK;
    if (depth && !has_patterns) halo_f08_refuse("`depth` needs `like`");
    halo_view *views = known ? read_views(arrays, narrays, &request) : NULL;
    void *stream = NULL;
    (void)halo_f08_read_stream(given->stream, &stream);
    halo_field *like[HALO_F08_UPDATE_ARRAYS] = {0};
    if (has_patterns) read_patterns(given->like, narrays, like);
    const int layers = halo_f08_read_int(depth, HALO_DEPTH_ALL);
    halo_f08_share_fault();
    const halo_status status =
        has_patterns
            ? halo_grid_check_ghosts_like(grid, narrays, views, like, layers, stream, stale)
            : halo_grid_check_ghosts(grid, narrays, views, request.lo, request.hi, request.stencil, stream, stale);
    if (status == HALO_OK && views && stale && stale->count > 0)
        count_from_one(stale, views[(size_t)stale->array * (size_t)(request.nblocks > 1 ? request.nblocks : 1)].ndim);
    free(views);
    return status;
}

#define CHECK(name, width, lo, hi, stencil, ...)                                                                       \
    halo_f08_enter();                                                                                                  \
    const arguments given = {like, stream, {width, lo, hi, stencil, axes, memory}};                                    \
    const halo_f08_descriptor *const arrays[] = {__VA_ARGS__};                                                         \
    halo_f08_settle(name, check(*grid, arrays, sizeof arrays / sizeof(void *), &given, depth, stale), stat, errmsg)

void halo_f08_grid_check_ghosts(halo_grid *const *grid, HALO_F08_CHECKED_PARAMETERS, HALO_F08_WIDTH_PARAMETERS,
                                const halo_f08_int *stencil, const halo_f08_int *depth, halo_stale *stale,
                                HALO_F08_PLACE_PARAMETERS) {
    CHECK("halo_grid_check_ghosts", width, lo, hi, stencil, HALO_F08_48(array));
}

void halo_f08_grid_check_ghosts_like(halo_grid *const *grid, HALO_F08_CHECKED_PARAMETERS,
                                     const halo_f08_descriptor *like, const halo_f08_int *depth, halo_stale *stale,
                                     HALO_F08_PLACE_PARAMETERS) {
    CHECK("halo_grid_check_ghosts_like", NULL, NULL, NULL, NULL, HALO_F08_48(array));
}

void halo_f08_grid_check_one(halo_grid *const *grid, const halo_f08_descriptor *array, HALO_F08_WIDTH_PARAMETERS,
                             const halo_f08_int *stencil, const halo_f08_int *depth, halo_stale *stale,
                             HALO_F08_PLACE_PARAMETERS) {
    CHECK("halo_grid_check_ghosts", width, lo, hi, stencil, array);
}
