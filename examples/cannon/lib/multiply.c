/* Cannon's algorithm. */
#include "state.h"

#include <string.h>

/* Only the host's time inside halo is lost: a GPU works on meanwhile, and its marks tell how long it idled. */
static void count_wait(cannon *c, double since) {
    if (!c->processor->mark) c->stats.wait_seconds += MPI_Wtime() - since;
}

static bool start_shifts(cannon *c, int step) {
    const double since = MPI_Wtime();
    const bool ok = cannon_ring_start(&c->rings[CANNON_A], step, c->stream, &c->stats.bytes_sent) &&
                    cannon_ring_start(&c->rings[CANNON_B], step, c->stream, &c->stats.bytes_sent);
    count_wait(c, since);
    return ok;
}

static bool finish_shifts(cannon *c) {
    if (!c->rings[CANNON_A].started && !c->rings[CANNON_B].started) return true;
    bool (*mark)(cannon *, bool) = c->processor->mark;
    const double since = MPI_Wtime();
    const bool ok = (!mark || mark(c, false)) && cannon_ring_finish(&c->rings[CANNON_A], c->stream) &&
                    cannon_ring_finish(&c->rings[CANNON_B], c->stream) && (!mark || mark(c, true));
    count_wait(c, since);
    return ok;
}

/* Most MPIs move nothing while the program computes, so the shifts get a turn between the pieces of a step. */
static bool between_pieces(cannon *c, int step, double fraction) {
    if (c->problem.progress) c->problem.progress((step + fraction) / c->layout.k.parts, c->problem.argument);
    const double since = MPI_Wtime();
    const bool ok = cannon_ring_progress(&c->rings[CANNON_A]) && cannon_ring_progress(&c->rings[CANNON_B]);
    count_wait(c, since);
    return ok;
}

static void count_flops(cannon *c, int m, int n, int k) {
    c->stats.flops += (cannon_is_complex(c->problem.type) ? 8.0 : 2.0) * m * n * k;
}

static bool multiply_dense(cannon *c, int step, const cannon_panel *a, const cannon_panel *b) {
    const cannon_store *result = c->stores[CANNON_C];
    const int depth = cannon_axis_length(&c->layout.k, cannon_ring_slice(&c->rings[CANNON_A], step));
    if (result->count == 0) return true;
    count_flops(c, result->rows, result->columns, depth);
    for (int first = 0; first < depth;) {
        const int count = depth - first < c->processor->most_depth ? depth - first : c->processor->most_depth;
        if (!c->processor->multiply_dense(c, a->values, b->values, depth, first, count)) return false;
        first += count;
        if (!between_pieces(c, step, (double)first / depth)) return false;
    }
    return true;
}

/* The first block of a panel in this block row or a later one. */
static const cannon_entry *first_in_row(const cannon_panel *panel, int row) {
    int64_t low = 0;
    for (int64_t high = panel->blocks; low < high;) {
        const int64_t middle = (low + high) / 2;
        if (panel->index[middle].row < row)
            low = middle + 1;
        else
            high = middle;
    }
    return panel->index + low;
}

static bool push_product(cannon *c, const cannon_entry *a, const cannon_entry *b) {
    if (a->norm * b->norm < c->problem.filter) {
        c->stats.skipped++;
        c->stats.dropped += a->norm * b->norm;
        return true;
    }
    const int64_t slot = cannon_store_touch(c->stores[CANNON_C], a->row, b->column);
    c->stack[c->stacked++] = (cannon_product){a->slot, b->slot, slot};
    c->stats.products++;
    count_flops(c, cannon_axis_length(&c->layout.m, a->row), cannon_axis_length(&c->layout.n, b->column),
                cannon_axis_length(&c->layout.k, b->row));
    return slot >= 0;
}

static bool run_stack(cannon *c, const cannon_panel *a, const cannon_panel *b) {
    const bool ok = c->stacked == 0 || c->processor->multiply_sparse(c, a->values, b->values);
    c->stacked = 0;
    c->flops_run = c->stats.flops;
    return ok;
}

/* Block row by block row, so that the row of C that is being summed stays in cache. */
static bool multiply_sparse(cannon *c, int step, const cannon_panel *a, const cannon_panel *b) {
    for (int64_t i = 0; i < a->blocks && b->blocks > 0; i++) {
        const cannon_entry *left = &a->index[i];
        const cannon_entry *end = first_in_row(b, left->column + 1);
        for (const cannon_entry *right = first_in_row(b, left->column); right < end; right++) {
            if (!push_product(c, left, right)) return false;
            const bool full = c->stacked == CANNON_STACK || c->stats.flops - c->flops_run >= c->processor->most_flops;
            if (full && !(run_stack(c, a, b) && between_pieces(c, step, (double)i / (double)a->blocks))) return false;
        }
    }
    return run_stack(c, a, b) && between_pieces(c, step, 1);
}

static bool multiply_panels(cannon *c, int step) {
    const cannon_panel *a = cannon_ring_panel(&c->rings[CANNON_A], step);
    const cannon_panel *b = cannon_ring_panel(&c->rings[CANNON_B], step);
    return c->problem.block ? multiply_sparse(c, step, a, b) : multiply_dense(c, step, a, b);
}

static void scale_result(cannon *c, cannon_scalar beta) {
    const halo_datatype type = c->problem.type;
    cannon_store *result = c->stores[CANNON_C];
    if (result->count == 0 || (beta.re == 1 && beta.im == 0)) return;
    if (!cannon_is_zero(beta)) {
        for (int64_t i = 0; i < result->count * result->rows * result->columns; i++)
            cannon_set(type, result->values, i, cannon_times(beta, cannon_get(type, result->values, i)));
    } else if (c->problem.block) {
        cannon_store_clear(result);
    } else if (!c->problem.on_gpu) {
        memset(result->values, 0, result->block_bytes);
    }
}

static bool begin(cannon *c, cannon_scalar alpha, cannon_scalar beta) {
    if (!c->committed) return cannon_fail("the multiply is not committed");
    if (!cannon_is_complex(c->problem.type) && (alpha.im != 0 || beta.im != 0))
        return cannon_fail("real matrices need a real alpha and beta");
    c->stats = (cannon_stats){0};
    c->flops_run = 0;
    cannon_set(c->problem.type, &c->alpha, 0, alpha);
    cannon_set(c->problem.type, &c->one, 0, (cannon_scalar){1, 0});
    scale_result(c, beta);
    return true;
}

static bool load_and_skew(cannon *c, cannon_scalar beta) {
    return c->processor->load(c, cannon_is_zero(beta)) && start_shifts(c, CANNON_SKEW) && finish_shifts(c);
}

static bool drain(cannon *c) {
    return !c->processor->drain || c->processor->drain(c);
}

static bool unload(cannon *c) {
    return (!c->processor->unload || c->processor->unload(c)) && drain(c);
}

bool cannon_multiply(cannon *c, cannon_scalar alpha, cannon_scalar beta, cannon_stats *stats) {
    const double since = MPI_Wtime();
    bool ok = begin(c, alpha, beta) && load_and_skew(c, beta);
    for (int step = 0; ok && step < c->layout.k.parts; step++)
        ok = start_shifts(c, step) && multiply_panels(c, step) && finish_shifts(c);
    ok = ok && unload(c);
    c->stats.seconds = MPI_Wtime() - since;
    if (stats) *stats = c->stats;
    return ok;
}

bool cannon_multiply_apart(cannon *c, cannon_scalar alpha, cannon_scalar beta, cannon_stats *stats) {
    double since = MPI_Wtime();
    bool ok = begin(c, alpha, beta);
    c->stats.seconds = MPI_Wtime() - since;
    ok = ok && load_and_skew(c, beta);
    for (int step = 0; ok && step < c->layout.k.parts; step++) {
        ok = start_shifts(c, step) && finish_shifts(c) && drain(c);
        since = MPI_Wtime();
        ok = ok && multiply_panels(c, step) && drain(c);
        c->stats.seconds += MPI_Wtime() - since;
    }
    ok = ok && unload(c);
    if (stats) *stats = c->stats;
    return ok;
}
