#include "fortran/shim/gather.h"

#include "fortran/shim/error.h"
#include "fortran/shim/ghosts.h"

#include <stdlib.h>

/* The arguments, as they arrive. */
typedef struct {
    bool gathers;
    const halo_f08_descriptor *array, *whole, *like, *stream;
    const halo_f08_int *root;
    halo_f08_ghost_arguments ghosts;
} arguments;

static const halo_f08_descriptor *if_allocated(const halo_f08_descriptor *array) {
    return array && array->base_addr ? array : NULL;
}

/* NULL if the rank passes none, which C refuses if it has cells. */
static halo_view *read_blocks(const halo_grid *grid, const halo_f08_descriptor *array, const halo_f08_ghosts *request) {
    if (halo_f08_grid_is_vacant(grid, request)) return NULL;
    halo_view *views = halo_f08_allocate((size_t)request->nblocks * sizeof *views);
    if (views) (void)halo_f08_array_views(if_allocated(array), &request->arrangement, request->nblocks, views);
    return views;
}

/* Only C knows which rank is the root, so an argument that does not fit is left for it to refuse. */
static halo_view *read_whole(const halo_grid *grid, const halo_f08_descriptor *whole, const halo_f08_ghosts *request) {
    int npatches = 1;
    (void)halo_grid_patch_count(grid, &npatches);
    if (!if_allocated(whole) || halo_f08_array_count(whole) != npatches) return NULL;
    halo_f08_arrangement arrangement = request->arrangement;
    arrangement.memory = HALO_MEMORY_AUTO;
    halo_view *views = halo_f08_allocate((size_t)npatches * sizeof *views);
    halo_f08_array array;
    for (int patch = 0; views && patch < npatches && halo_f08_array_read(whole, patch, &array); patch++) {
        views[patch] = array.view;
        if (halo_f08_array_fits(&array, &arrangement))
            (void)halo_f08_array_arrange(&array, &arrangement, &views[patch]);
    }
    return views;
}

static halo_field *read_pattern(const halo_f08_descriptor *like) {
    if (like->rank == 0 || (like->rank == 1 && halo_f08_length(like) == 1))
        return ((const halo_f08_field *)halo_f08_element(like, 0))->handle;
    halo_f08_refuse("`like` must be one pattern");
    return NULL;
}

static halo_status move(halo_grid *grid, const arguments *given) {
    const halo_f08_ghost_arguments *ghosts = &given->ghosts;
    const bool has_pattern = halo_f08_present(given->like);
    const bool has_widths = halo_f08_given(ghosts->width) || halo_f08_given(ghosts->lo) || halo_f08_given(ghosts->hi);
    halo_f08_ghosts request;
    halo_view *views = NULL, *whole = NULL;
    void *stream = NULL;
    if (halo_f08_ghosts_read(grid, ghosts, has_pattern || !has_widths, &request)) {
        views = read_blocks(grid, given->array, &request);
        whole = read_whole(grid, given->whole, &request);
    }
    (void)halo_f08_read_stream(given->stream, &stream);
    halo_field *pattern = has_pattern ? read_pattern(given->like) : NULL;
    const int root = halo_f08_read_int(given->root, 0);
    halo_status status = HALO_OK;
    if (grid) halo_f08_share_fault();
    if (grid && has_pattern)
        status = (given->gathers ? halo_grid_gather_like : halo_grid_scatter_like)(grid, views, pattern, whole, root,
                                                                                   stream);
    else if (grid)
        status = (given->gathers ? halo_grid_gather : halo_grid_scatter)(grid, views, request.lo, request.hi, whole,
                                                                         root, stream);
    free(views);
    free(whole);
    return status;
}

#define PERFORM(name, gathers, width, lo, hi)                                                                          \
    halo_f08_enter();                                                                                                  \
    const arguments given = {gathers, array, whole, like, stream, root, {width, lo, hi, NULL, axes, memory}};          \
    halo_f08_settle(name, move(*grid, &given), stat, errmsg)

void halo_f08_grid_gather(halo_grid *const *grid, HALO_F08_WHOLE_PARAMETERS, HALO_F08_WIDTH_PARAMETERS,
                          HALO_F08_ROOT_PARAMETERS, HALO_F08_OUTCOME_PARAMETERS) {
    PERFORM("halo_grid_gather", true, width, lo, hi);
}

void halo_f08_grid_scatter(halo_grid *const *grid, HALO_F08_WHOLE_PARAMETERS, HALO_F08_WIDTH_PARAMETERS,
                           HALO_F08_ROOT_PARAMETERS, HALO_F08_OUTCOME_PARAMETERS) {
    PERFORM("halo_grid_scatter", false, width, lo, hi);
}

void halo_f08_grid_gather_like(halo_grid *const *grid, HALO_F08_WHOLE_PARAMETERS, const halo_f08_field_list *like,
                               HALO_F08_ROOT_PARAMETERS, HALO_F08_OUTCOME_PARAMETERS) {
    PERFORM("halo_grid_gather_like", true, NULL, NULL, NULL);
}

void halo_f08_grid_scatter_like(halo_grid *const *grid, HALO_F08_WHOLE_PARAMETERS, const halo_f08_field_list *like,
                                HALO_F08_ROOT_PARAMETERS, HALO_F08_OUTCOME_PARAMETERS) {
    PERFORM("halo_grid_scatter_like", false, NULL, NULL, NULL);
}
