/*
 * Any two moves of one shape are a single move with a further axis of two, whose strides are the distances between
 * them. So the two opposite edges of a block become one step. Done twice, four corners become one step of 2 x 2 rows.
 */
#include "kernels/host_fold.h"

enum { SEARCH = 16 }; /* steps; keeps the work linear */

static bool has_free_axis(const halo_step *step) {
    const halo_sweep *sweep = &step->sweep;
    return step->is_move && sweep->count[0] == 1 && !sweep->index[0] && !sweep->index[1];
}

static int64_t distance(const halo_sweep *a, const halo_sweep *b, int end) {
    return b->origins.offset[end] - a->origins.offset[end];
}

/* The halves of a pair share their strides, and so must be equally far apart. */
static bool can_fold(const halo_step *first, const halo_step *second) {
    const halo_sweep *a = &first->sweep, *b = &second->sweep;
    if (first->loop != second->loop || a->row != b->row || a->count[1] != b->count[1] || !has_free_axis(second))
        return false;
    for (int e = 0; e < first->nends; e++)
        if (a->origins.slot[e] != b->origins.slot[e] || a->stride[e][1] != b->stride[e][1] ||
            distance(a, b, e) != distance(a, b, e % 2))
            return false;
    return true;
}

static void fold_into(halo_step *first, const halo_step *second) {
    halo_sweep *sweep = &first->sweep;
    const int axis = sweep->count[1] == 1 ? 1 : 0;
    sweep->count[axis] = 2;
    for (int e = 0; e < first->nends; e++) sweep->stride[e][axis] = distance(sweep, &second->sweep, e);
}

static size_t fold_once(halo_step steps[], size_t count) {
    size_t kept = 0;
    for (const halo_step *next = steps; next < steps + count; next++) {
        size_t mate = kept > SEARCH ? kept - SEARCH : 0;
        while (mate < kept && !(has_free_axis(&steps[mate]) && can_fold(&steps[mate], next))) mate++;
        if (mate < kept)
            fold_into(&steps[mate], next);
        else
            steps[kept++] = *next;
    }
    return kept;
}

size_t halo_steps_fold(halo_step steps[], size_t count) {
    return fold_once(steps, fold_once(steps, count));
}
