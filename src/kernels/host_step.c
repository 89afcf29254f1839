#include "kernels/host_step.h"

#include "kernels/host_plain.h"
#include "kernels/host_turn.h"

#include <stdlib.h>
#include <string.h>

/* Whether the last axis is contiguous at every end, and so part of a row. */
static bool has_rows(const halo_copy *copy) {
    const int last = copy->ndim - 1, size = halo_datatype_info(copy->type)->size;
    bool rows = copy->nfrom > 0 && copy->to.stride[last] == size && (last > 0 || !halo_copy_is_indexed(copy));
    for (int i = 0; i < copy->nfrom; i++) rows = rows && copy->from[i].stride[last] == size;
    return rows;
}

int64_t halo_copy_row(const halo_copy *copy) {
    return halo_datatype_info(copy->type)->size * (has_rows(copy) ? copy->extent[copy->ndim - 1] : 1);
}

static bool same_strides(const halo_end *a, const halo_end *b, int ndim) {
    return memcmp(a->stride, b->stride, (size_t)ndim * sizeof a->stride[0]) == 0;
}

static bool is_destination(const halo_copy *copy, const halo_end *from) {
    return from->slot == copy->to.slot && from->offset == copy->to.offset && from->index == copy->to.index &&
           same_strides(from, &copy->to, copy->ndim);
}

static halo_copy_fn *sum_loop(const halo_copy *copy) {
    const bool sums = copy->adds || (copy->nfrom > 1 && copy->op == HALO_OP_SUM);
    return sums && !halo_copy_is_indexed(copy) ? halo_loop_for_sum(copy->type) : NULL;
}

/* Combining into the destination, source by source, would overwrite it before a later turn of its own. */
static bool combines_in_passes(const halo_copy *copy) {
    enum { FEW_ELEMENTS = 4 }; /* a corner, where starting each pass would be all of the work */
    enum { MANY_SOURCES = 32 };
    if (copy->adds) return false;
    if (copy->nfrom > 2 && sum_loop(copy) && halo_copy_count(copy) <= FEW_ELEMENTS) return false;
    /* Preparing a pass looks at every source, which must not outweigh the pass. */
    if (copy->nfrom > MANY_SOURCES && copy->nfrom > halo_copy_count(copy)) return false;
    for (int i = 0; i < copy->nfrom; i++) {
        const halo_end *from = &copy->from[i];
        if (from->negate || (i >= 2 && from->slot == copy->to.slot && from->offset == copy->to.offset)) return false;
    }
    return halo_loop_for_combine(copy->type, copy->op) != NULL;
}

/* Whether a pass only adds one source to what the destination holds. */
static bool adds(const halo_copy *copy, int pass) {
    return copy->nfrom > 1 && copy->op == HALO_OP_SUM && (pass > 0 || is_destination(copy, copy->from)) &&
           halo_loop_for_add(copy->type, false) && combines_in_passes(copy) && !halo_copy_is_indexed(copy);
}

int halo_copy_turn_axis(const halo_copy *copy) {
    const bool has_loop = copy->nfrom == 1 || (copy->nfrom == 2 && adds(copy, 0));
    return has_loop ? halo_turn_axis(copy, copy->ndim - has_rows(copy), halo_copy_row(copy)) : -1;
}

int halo_step_count(const halo_copy *copy) {
    return copy->nfrom > 1 && combines_in_passes(copy) ? copy->nfrom - 1 : 1;
}

static const halo_end *last_source(const halo_copy *copy) {
    return &copy->from[copy->nfrom - 1];
}

static bool has_pair_loop(const halo_copy *copy) {
    if (halo_copy_turn_axis(copy) >= 0) return false;
    return copy->nfrom == 2 ? adds(copy, 0) : halo_copy_is_move(copy) && !halo_copy_is_indexed(copy);
}

bool halo_step_can_pair(const halo_copy *a, const halo_copy *b) {
    return a->nfrom == b->nfrom && a->type == b->type && a->ndim == b->ndim &&
           memcmp(a->extent, b->extent, (size_t)a->ndim * sizeof a->extent[0]) == 0 && has_pair_loop(a) &&
           has_pair_loop(b) && same_strides(&a->to, &b->to, a->ndim) &&
           same_strides(last_source(a), last_source(b), a->ndim) && halo_copy_row(a) <= HALO_SHORT_ROW;
}

/*
 * The axes that are no part of a row, slowest first. An indexed axis comes last, for the loop to follow, and the
 * fastest axis of a turned source comes last but one.
 */
static int sweep_axes(const halo_copy *copy, int axes[HALO_MAX_DIMS]) {
    const int count = copy->ndim - has_rows(copy), shift = halo_copy_is_indexed(copy);
    for (int i = 0; i < count; i++) axes[i] = (i + shift) % count;
    for (int i = halo_copy_turn_axis(copy); i >= 0 && i < count - 2; i++) axes[i + 1] = axes[i], axes[i] = i + 1;
    return count;
}

static void lay_out(halo_step *step, const halo_copy *copy, const halo_end *const ends[], halo_repeat repeats[]) {
    int axes[HALO_MAX_DIMS];
    const int naxes = sweep_axes(copy, axes);
    step->sweep = (halo_sweep){.row = halo_copy_row(copy), .count = {1, 1}};
    step->nrepeats = naxes > 2 ? naxes - 2 : 0;
    step->repeats = repeats;
    for (int e = 0; e < step->nends; e++) {
        step->origins.slot[e] = ends[e]->slot;
        step->origins.offset[e] = ends[e]->offset;
        step->sweep.index[e] = ends[e]->index;
        for (int i = 0; i < naxes; i++) {
            const int level = i - (naxes - 2);
            *(level < 0 ? &repeats[i].count : &step->sweep.count[level]) = copy->extent[axes[i]];
            *(level < 0 ? &repeats[i].stride[e] : &step->sweep.stride[e][level]) = ends[e]->stride[axes[i]];
        }
    }
}

enum { AHEAD_BYTES = 2048 }; /* of cache lines on their way */

/* Far enough to hide a miss, whether the end is sparse or dense, and in the next planes if the inner axis is short. */
static int64_t distance_ahead(const halo_sweep *sweep, int end) {
    const int64_t step = llabs(sweep->stride[end][1]),
                  touched = step == 0 || step > sweep->row + HALO_CACHE_LINE ? sweep->row + HALO_CACHE_LINE : step;

    const int64_t rows = (AHEAD_BYTES + touched - 1) / touched, count = sweep->count[1];
    /* Beyond the end of a small buffer lie lines that another core is using. */
    if (sweep->count[0] * count <= 2 * rows) return 0;
    if (sweep->count[0] == 1 || count >= 2 * rows + 4) return rows * sweep->stride[end][1];
    return (rows + count - 1) / count * sweep->stride[end][0];
}

/* An index list is sampled, so that its length costs nothing. */
static int64_t index_range(const int64_t index[], int64_t count) {
    enum { SAMPLES = 8 };
    int64_t low = index[count - 1], high = low;
    for (int64_t i = 0; i < count; i += count / SAMPLES + 1) {
        if (index[i] < low) low = index[i];
        if (index[i] > high) high = index[i];
    }
    return high - low;
}

static int64_t reach(const halo_copy *copy, const halo_end *end) {
    int64_t bytes = 0;
    for (int axis = 0; axis < copy->ndim; axis++) {
        const int64_t steps =
            axis == 0 && end->index ? index_range(end->index, copy->extent[0]) : copy->extent[axis] - 1;
        bytes += steps * llabs(end->stride[axis]);
    }
    return bytes;
}

enum { CACHE_BYTES = 6 << 20 }; /* about one core's share of the last level */

bool halo_bytes_outgrow_cache(int64_t bytes) {
    return bytes > CACHE_BYTES;
}

bool halo_copy_outgrows_cache(const halo_copy *copy, int narrays) {
    const int64_t most = CACHE_BYTES / (narrays > 1 ? narrays : 1);
    return reach(copy, &copy->to) > most || (copy->nfrom > 0 && reach(copy, copy->from) > most);
}

static halo_loop *move_loop(const halo_sweep *sweep, bool pair) {
    if (sweep->index[0] || sweep->index[1]) return halo_loop_for_index(sweep);
    return sweep->row <= HALO_SHORT_ROW ? halo_loop_for_short_rows(sweep, pair) : halo_loop_for_long_rows(sweep);
}

static void choose_turn(halo_step *step, const halo_copy *copy) {
    if (copy->nfrom > 1) {
        step->loop = halo_loop_for_turned_add(copy->type);
        return;
    }
    halo_sweep sweep = step->sweep;
    sweep.negated = (unsigned char)(copy->from->negate ? copy->type : 0);
    for (int e = 0; e < 2; e++) sweep.ahead[e] = step->nrepeats > 0 ? step->repeats[step->nrepeats - 1].stride[e] : 0;
    halo_loop *loop = halo_loop_for_turn(&sweep, false);
    if (loop) step->loop = loop, step->sweep = sweep, step->turns = true;
}

void halo_step_bypass(halo_step *step) {
    halo_loop *loop = step->turns        ? halo_loop_for_turn(&step->sweep, true)
                      : step->only_moves ? halo_loop_for_bypass(&step->sweep)
                                         : NULL;
    if (loop) step->loop = loop;
    if (loop) step->sweep.uncached = true;
}

halo_step halo_step_make_slice(const halo_copy *copy, const halo_copy *partner, int pass, bool uncached,
                               halo_repeat repeats[HALO_MAX_DIMS]) {
    static const halo_end value = {.slot = HALO_SLOT_VALUE};
    const halo_end *ends[HALO_LOOP_ENDS] = {&copy->to, copy->nfrom ? copy->from : &value};
    halo_step step = {.nends = 2, .copy = copy->nfrom ? NULL : copy};
    if (partner) {
        ends[step.nends++] = &partner->to;
        ends[step.nends++] = last_source(partner);
    }
    if (adds(copy, pass)) {
        step.loop = halo_loop_for_add(copy->type, partner);
        ends[1] = &copy->from[pass + 1];
    } else if (copy->nfrom > 1) {
        if (combines_in_passes(copy)) step.loop = halo_loop_for_combine(copy->type, copy->op);
        if (pass > 0) ends[1] = &copy->to;
        ends[step.nends++] = &copy->from[pass + 1];
    } else if (ends[1]->negate || copy->adds) {
        if (!copy->adds) step.loop = halo_loop_for_negate(copy->type);
        ends[step.nends++] = ends[1];
    }
    lay_out(&step, copy, ends, repeats);
    for (int e = 0; e < step.nends; e++) step.sweep.ahead[e] = distance_ahead(&step.sweep, e);
    step.sweep.origins = step.origins;
    step.sweep.uncached = uncached;
    if (halo_copy_turn_axis(copy) >= 0) choose_turn(&step, copy);
    if (!step.loop && step.nends != 3) step.loop = move_loop(&step.sweep, partner);
    if (!step.loop) {
        step.copy = copy;
        step.whole = sum_loop(copy) ? sum_loop(copy) : halo_host_copy_plain;
    }
    step.is_one_sweep = !step.copy && step.nrepeats == 0;
    step.only_moves = halo_copy_is_move(copy) && !step.turns;
    step.is_move = step.is_one_sweep && step.only_moves;
    if (!step.is_one_sweep) step.sweep.origins = (halo_origins){.slot = {0, 1, 2, 3}};
    return step;
}

halo_step halo_step_make(const halo_copy *copy, const halo_copy *partner, int pass,
                         halo_repeat repeats[HALO_MAX_DIMS]) {
    halo_step step = halo_step_make_slice(copy, partner, pass, halo_copy_outgrows_cache(copy, 1), repeats);
    if (step.turns && halo_bytes_outgrow_cache(halo_copy_bytes(copy))) halo_step_bypass(&step);
    return step;
}

static void run_repeats(const halo_step *step, char *at[]) {
    int64_t done[HALO_MAX_DIMS] = {0};
    for (int axis = 0; axis >= 0;) {
        step->loop(&step->sweep, at);
        for (axis = step->nrepeats - 1; axis >= 0; axis--) {
            const halo_repeat *repeat = &step->repeats[axis];
            const int64_t steps = ++done[axis] < repeat->count ? 1 : 1 - repeat->count;
            for (int e = 0; e < step->nends; e++) at[e] += steps * repeat->stride[e];
            if (done[axis] < repeat->count) break;
            done[axis] = 0;
        }
    }
}

void halo_step_run_general(const halo_step *step, char *const base[]) {
    if (step->whole) {
        step->whole(step->copy, base);
        return;
    }
    char *at[HALO_LOOP_ENDS] = {0};
    for (int e = 0; e < step->nends; e++) {
        const int slot = step->origins.slot[e];
        at[e] = slot == HALO_SLOT_VALUE ? (char *)step->copy->value : base[slot] + step->origins.offset[e];
    }
    if (step->nrepeats == 0)
        step->loop(&step->sweep, at);
    else
        run_repeats(step, at);
}
