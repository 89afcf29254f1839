/* Cannon's algorithm. */
#include "state.h"
#include "threads.h"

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

static bool multiply_dense(cannon *c, int step, const cannon_panel *a, const cannon_panel *b) {
    const cannon_store *result = c->stores[CANNON_C];
    const int depth = cannon_axis_length(&c->layout.k, cannon_ring_slice(&c->rings[CANNON_A], step));
    if (result->count == 0) return true;
    c->stats.flops += (cannon_is_complex(c->problem.type) ? 8.0 : 2.0) * (double)result->elements * depth;
    for (int first = 0; first < depth;) {
        const int count = depth - first < c->processor->most_depth ? depth - first : c->processor->most_depth;
        if (!c->processor->multiply_dense(c, a->values, b->values, depth, first, count)) return false;
        first += count;
        if (!between_pieces(c, step, (double)first / depth)) return false;
    }
    return true;
}

/* Each thread lists one stack, and then all of them run these. */
static bool multiply_stacks(cannon *c, const cannon_panel *a, const cannon_panel *b) {
    int count = 0;
    for (; count < c->problem.threads && cannon_band_has_more(&c->band); count++)
        if (!cannon_stack_cut(c, &c->stacks[count])) return false;
    CANNON_OMP(parallel for num_threads(c->problem.threads) if (count > 1))
    for (int i = 0; i < count; i++) cannon_stack_list(c, &c->stacks[i]);
    for (int i = 0; i < count; i++)
        if (!cannon_stack_place(c, &c->stacks[i])) return false;
    return c->processor->multiply_sparse(c, count, a->values, b->values);
}

static bool multiply_sparse(cannon *c, int step, const cannon_panel *a, const cannon_panel *b) {
    if (!cannon_band_begin(&c->band, a, b)) return false;
    while (cannon_band_has_more(&c->band))
        if (!multiply_stacks(c, a, b) || !between_pieces(c, step, (double)c->band.taken / (double)a->blocks))
            return false;
    return true;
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
        for (int64_t i = 0; i < result->elements; i++)
            cannon_set(type, result->values, i, cannon_times(beta, cannon_get(type, result->values, i)));
    } else if (c->problem.block) {
        cannon_store_clear(result);
    } else if (!c->problem.on_gpu) {
        memset(result->values, 0, cannon_store_bytes(result));
    }
}

static bool begin(cannon *c, cannon_scalar alpha, cannon_scalar beta) {
    if (!c->committed) return cannon_fail("the multiply is not committed");
    if (!cannon_is_complex(c->problem.type) && (alpha.im != 0 || beta.im != 0))
        return cannon_fail("real matrices need a real alpha and beta");
    c->stats = (cannon_stats){0};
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
