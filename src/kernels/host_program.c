/*
 * Orders copies for the cache. The low and high faces of the fastest axis share cache lines, so they are paired
 * into one loop. The other copies of an array share lines and pages with them, so all are cut into bands of the
 * array, and run band by band.
 */
#include "kernels/host.h"
#include "kernels/host_fold.h"
#include "kernels/host_step.h"
#include "kernels/host_threads.h"

#include <stdlib.h>

enum {
    BAND_BYTES = 256 << 10,     /* of cache lines touched: within a core's second-level cache */
    THREAD_BYTES = 256 << 10,   /* less than this is not worth waking a thread for */
    STREAMING_BYTES = 16 << 10, /* fewer would only wait for the fence */
    PARTNER_SEARCH = 64         /* copies; keeps pairing linear */
};

/* Steps that must run in order, on one thread. */
typedef struct {
    size_t first_step;
    int64_t cost_before;
} unit;

struct halo_host_program {
    halo_step *steps;
    unit *units; /* one more than `nunits`, to mark the end */
    size_t nsteps, nunits;
};

/* A range on one axis of a copy and of its partner. */
typedef struct {
    const halo_copy *copy, *partner;
    int array;
    int64_t band, first, count;
    size_t order;
    bool uncached;
    int axis;
} slice;

typedef HALO_ARRAY(slice) slice_list;

static const halo_end *array_end(const halo_copy *copy, int narrays) {
    return copy->to.slot < narrays || copy->nfrom == 0 ? &copy->to : copy->from;
}

/* Roughly the bytes of cache lines that it touches in its array. */
static int64_t cost_of(const halo_copy *copy) {
    const int64_t row = halo_copy_row(copy);
    return halo_copy_bytes(copy) / row * (row + HALO_CACHE_LINE);
}

static int by_place(const void *left, const void *right) {
    const slice *a = left, *b = right;
    if (a->array != b->array) return a->array < b->array ? -1 : 1;
    if (a->band != b->band) return a->band < b->band ? -1 : 1;
    return a->order < b->order ? -1 : a->order > b->order;
}

/* The lower of the two goes first, so that the loop moves through the array in one direction. */
static void pair_with(slice *whole, slice *other, int narrays) {
    const bool is_lower = array_end(other->copy, narrays)->offset < array_end(whole->copy, narrays)->offset;
    whole->partner = is_lower ? whole->copy : other->copy;
    if (is_lower) whole->copy = other->copy;
    other->copy = NULL;
}

/* Gives each copy the nearest one of its shape in the same array as a partner, and drops the partners. */
static void pair_up(slice_list *wholes, int narrays) {
    size_t kept = 0;
    for (size_t i = 0; i < wholes->count; i++) {
        slice whole = wholes->items[i], *best = NULL;
        if (!whole.copy) continue;
        int64_t least = INT64_MAX;
        const size_t end = halo_copy_row(whole.copy) <= HALO_SHORT_ROW ? i + PARTNER_SEARCH : i;
        for (size_t k = i + 1; k < wholes->count && k < end && wholes->items[k].array == whole.array; k++) {
            slice *other = &wholes->items[k];
            if (!other->copy || !halo_step_can_pair(whole.copy, other->copy)) continue;
            const int64_t apart =
                llabs(array_end(other->copy, narrays)->offset - array_end(whole.copy, narrays)->offset);
            if (apart < least) least = apart, best = other;
        }
        if (best) pair_with(&whole, best, narrays);
        wholes->items[kept++] = whole;
    }
    wholes->count = kept;
}

/* The width of the bands for the copies of one array, as a whole number of planes; 0 if one band is enough. */
static int64_t band_width(const slice wholes[], size_t count, int narrays) {
    int64_t cost = 0, plane = 1, low = INT64_MAX, high = INT64_MIN;
    for (size_t i = 0; i < count; i++) {
        const halo_end *end = array_end(wholes[i].copy, narrays);
        const int64_t last = end->offset + (wholes[i].copy->extent[0] - 1) * end->stride[0];
        cost += cost_of(wholes[i].copy);
        if (end->stride[0] > plane) plane = end->stride[0];
        if (end->offset < low) low = end->offset;
        if (last > high) high = last;
    }
    if (cost < 2 * BAND_BYTES) return 0;
    const int64_t planes = (high - low) / plane / (cost / BAND_BYTES);
    return (planes > 1 ? planes : 1) * plane;
}

/* A transposition is cut only to be shared among threads: across its planes, or else into many rows. */
static halo_status cut_turned(slice whole, int turn_axis, slice_list *slices) {
    enum { FEWEST_ROWS = 512 };
    const halo_copy *copy = whole.copy;
    const int naxes = copy->ndim - (halo_copy_row(copy) > halo_datatype_info(copy->type)->size);
    whole.axis = turn_axis == 0 && naxes > 2;
    const int64_t extent = copy->extent[whole.axis];
    int64_t step = extent / (halo_copy_bytes(copy) / (4 * BAND_BYTES) + 1) + 1;
    if (naxes == 2 && step < FEWEST_ROWS) step = FEWEST_ROWS;
    for (; whole.first < extent; whole.first += step) {
        whole.count = extent - whole.first < step ? extent - whole.first : step;
        HALO_TRY(HALO_PUSH(slices, whole));
    }
    return HALO_OK;
}

static halo_status cut(slice whole, int64_t width, int narrays, slice_list *slices) {
    const int turn_axis = halo_copy_turn_axis(whole.copy);
    if (turn_axis >= 0) return cut_turned(whole, turn_axis, slices);
    const halo_end *end = array_end(whole.copy, narrays);
    const int64_t stride = end->stride[0], extent = whole.count;
    if (width == 0 || stride <= 0) return HALO_PUSH(slices, whole);
    /* A copy with few, large slices gains nothing by cutting them finer than a band. */
    const int64_t most = extent / (cost_of(whole.copy) / BAND_BYTES + 1) + 1;
    for (slice part = whole; part.first < extent; part.first += part.count) {
        const int64_t place = end->offset + part.first * stride + HALO_MAX_VIEW_BYTES / width * width;
        part.band = place / width;
        part.count = ((part.band + 1) * width - place + stride - 1) / stride;
        if (whole.copy->ndim == 1 && part.count < most) part.count = most;
        if (part.count > extent - part.first) part.count = extent - part.first;
        HALO_TRY(HALO_PUSH(slices, part));
    }
    return HALO_OK;
}

static halo_status make_slices(const halo_copy copies[], size_t count, int narrays, slice_list *slices) {
    slice_list wholes = {halo_calloc(count, sizeof(slice)), count, count};
    if (!wholes.items) return HALO_ERR_MEMORY;
    for (size_t i = 0; i < count; i++)
        wholes.items[i] = (slice){&copies[i],          NULL, array_end(&copies[i], narrays)->slot,          0, 0,
                                  copies[i].extent[0], i,    halo_copy_outgrows_cache(&copies[i], narrays), 0};
    qsort(wholes.items, count, sizeof(slice), by_place);
    pair_up(&wholes, narrays);

    halo_status status = HALO_OK;
    for (size_t first = 0, last = 0; first < wholes.count; first = last) {
        while (last < wholes.count && wholes.items[last].array == wholes.items[first].array) last++;
        const int64_t width = band_width(&wholes.items[first], last - first, narrays);
        for (size_t i = first; i < last && status == HALO_OK; i++)
            status = cut(wholes.items[i], width, narrays, slices);
    }
    free(wholes.items);
    if (slices->count > 1) qsort(slices->items, slices->count, sizeof(slice), by_place);
    return status;
}

static halo_status narrowed(halo_pool *pool, const halo_copy *whole, const slice *part, halo_copy *copy) {
    *copy = *whole;
    copy->from = halo_pool_copy(pool, whole->from, (size_t)whole->nfrom, sizeof(halo_end));
    if (!copy->from) return HALO_ERR_MEMORY;
    halo_copy_narrow(copy, part->axis, part->first, part->count);
    return HALO_OK;
}

/* Gives a step its own duplicates of what it refers to. */
static halo_status keep(halo_pool *pool, halo_step *step) {
    step->repeats = halo_pool_copy(pool, step->repeats, (size_t)step->nrepeats, sizeof(halo_repeat));
    if (!step->repeats) return HALO_ERR_MEMORY;
    if (!step->copy) return HALO_OK;
    halo_copy *copy = halo_pool_copy(pool, step->copy, 1, sizeof *copy);
    if (copy) copy->from = halo_pool_copy(pool, copy->from, (size_t)copy->nfrom, sizeof(halo_end));
    step->copy = copy;
    return copy && copy->from ? HALO_OK : HALO_ERR_MEMORY;
}

static halo_status add_unit(halo_host_program *program, const slice *part, halo_pool *pool, halo_pool *scratch) {
    halo_copy copy, partner;
    HALO_TRY(narrowed(scratch, part->copy, part, &copy));
    if (part->partner) HALO_TRY(narrowed(scratch, part->partner, part, &partner));

    unit next = program->units[program->nunits];
    for (int pass = 0, passes = halo_step_count(&copy); pass < passes; pass++) {
        halo_repeat repeats[HALO_MAX_DIMS];
        halo_step *step = &program->steps[next.first_step++];
        *step = halo_step_make_slice(&copy, part->partner ? &partner : NULL, pass, part->uncached, repeats);
        if (step->turns && halo_bytes_outgrow_cache(halo_copy_bytes(part->copy))) halo_step_bypass(step);
        HALO_TRY(keep(pool, step));
        next.cost_before += cost_of(&copy);
    }
    program->units[++program->nunits] = next;
    program->nsteps = next.first_step;
    return HALO_OK;
}

static halo_status compile(const slice_list *slices, halo_pool *pool, halo_host_program *program) {
    size_t nsteps = 0;
    for (size_t i = 0; i < slices->count; i++)
        nsteps += slices->items[i].copy->nfrom > 1 ? (size_t)slices->items[i].copy->nfrom - 1 : 1;
    program->steps = halo_pool_alloc(pool, nsteps, sizeof(halo_step));
    program->units = halo_pool_alloc(pool, slices->count + 1, sizeof(unit));
    halo_status status = program->steps && program->units ? HALO_OK : HALO_ERR_MEMORY;
    halo_pool scratch = {0};
    for (size_t i = 0; i < slices->count && status == HALO_OK; i++)
        status = add_unit(program, &slices->items[i], pool, &scratch);
    halo_pool_clear(&scratch);
    return status;
}

/* For a program that is too small to share among threads, and so needs only one unit. */
static void fold(halo_host_program *program) {
    if (program->nunits < 2) return;
    program->nsteps = halo_steps_fold(program->steps, program->nsteps);
    program->units[1] = (unit){program->nsteps, program->units[program->nunits].cost_before};
    program->nunits = 1;
}

halo_status halo_host_program_create(halo_pool *pool, const halo_copy copies[], size_t count, int narrays,
                                     halo_host_program **program) {
    halo_host_program *made = halo_pool_alloc(pool, 1, sizeof *made);
    if (!made) return HALO_ERR_MEMORY;
    slice_list slices = {0};
    halo_status status = make_slices(copies, count, narrays, &slices);
    if (status == HALO_OK) status = compile(&slices, pool, made);
    if (status == HALO_OK && made->units[made->nunits].cost_before < THREAD_BYTES) fold(made);
    free(slices.items);
    if (status == HALO_OK) *program = made;
    return status;
}

static halo_loop *streaming_loop(const halo_step *step) {
    const bool fits = step->is_move && step->nends == 2 && step->origins.offset[0] % 8 == 0;
    return fits ? halo_loop_for_streaming(&step->sweep) : NULL;
}

halo_status halo_host_program_streaming(halo_pool *pool, const halo_host_program *program,
                                        halo_host_program **streaming) {
    const size_t nsteps = program->nsteps;
    int64_t bytes = 0;
    for (const halo_step *step = program->steps; step < program->steps + nsteps; step++)
        if (streaming_loop(step)) bytes += step->sweep.row * step->sweep.count[0] * step->sweep.count[1];
    *streaming = NULL;
    if (bytes < STREAMING_BYTES) return HALO_OK;
    halo_host_program *made = halo_pool_copy(pool, program, 1, sizeof *made);
    if (!made || !(made->steps = halo_pool_copy(pool, program->steps, nsteps, sizeof(halo_step))))
        return HALO_ERR_MEMORY;
    for (halo_step *step = made->steps; step < made->steps + nsteps; step++)
        if (streaming_loop(step)) step->loop = streaming_loop(step);
    *streaming = made;
    return HALO_OK;
}

void halo_host_program_bypass(halo_host_program *program, int narrays) {
    for (halo_step *step = program->steps; step < program->steps + program->nsteps; step++)
        if (step->origins.slot[0] < narrays) halo_step_bypass(step);
}

typedef struct {
    const halo_host_program *program;
    char *const *base;
} job;

/* The first step of a share, so that all shares cost about the same. */
static size_t share_start(const halo_host_program *program, int share, int shares) {
    const unit *end = &program->units[program->nunits], *at = program->units;
    if (share == shares) return end->first_step;
    while (at->cost_before < end->cost_before / shares * share) at++;
    return at->first_step;
}

static void run_steps(const halo_host_program *program, size_t first, size_t end, char *const base[]) {
    for (const halo_step *step = program->steps + first, *stop = program->steps + end; step < stop; step++)
        halo_step_run(step, base);
}

static void run_share(void *argument, int share, int shares) {
    const job *work = argument;
    const halo_host_program *program = work->program;
    run_steps(program, share_start(program, share, shares), share_start(program, share + 1, shares), work->base);
}

void halo_host_program_run(const halo_host_program *program, char *const base[], int threads) {
    const int64_t worthwhile = threads > 1 ? program->units[program->nunits].cost_before / THREAD_BYTES : 1;
    if (worthwhile > 1)
        halo_host_threads_run(run_share, &(job){program, base}, worthwhile < threads ? (int)worthwhile : threads);
    else
        run_steps(program, 0, program->nsteps, base);
}

void halo_host_copy(const halo_copy *copy, char *const base[]) {
    halo_repeat repeats[HALO_MAX_DIMS];
    for (int pass = 0, passes = halo_step_count(copy); pass < passes; pass++) {
        const halo_step step = halo_step_make(copy, NULL, pass, repeats);
        halo_step_run(&step, base);
    }
}
