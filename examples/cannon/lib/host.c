#include "host.h"

#include "state.h"
#include "threads.h"

#include <cblas.h>
#include <string.h>

/* A thread takes this part of its even share of a stack at a time. */
enum { TURNS = 8 };

void cannon_host_gemm(halo_datatype type, int m, int n, int k, const cannon_element *alpha, const void *a,
                      const void *b, int b_stride, void *result) {
    static const float single_one[2] = {1, 0};
    static const double one[2] = {1, 0};
    switch (type) {
    case HALO_TYPE_F32:
        cblas_sgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, m, n, k, alpha->singles[0], a, m, b, b_stride, 1, result,
                    m);
        break;
    case HALO_TYPE_F64:
        cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, m, n, k, alpha->doubles[0], a, m, b, b_stride, 1, result,
                    m);
        break;
    case HALO_TYPE_C64:
        cblas_cgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, m, n, k, alpha, a, m, b, b_stride, single_one, result,
                    m);
        break;
    default: cblas_zgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, m, n, k, alpha, a, m, b, b_stride, one, result, m);
    }
}

static bool host_open(cannon *c) {
    for (cannon_matrix matrix = CANNON_A; matrix <= CANNON_B; matrix++)
        for (int i = 0; i < c->rings[matrix].held; i++) c->rings[matrix].own[i].values = c->stores[matrix][i].values;
    return true;
}

static bool host_load(cannon *c, bool c_is_zero) {
    (void)c_is_zero;
    for (cannon_matrix matrix = CANNON_A; matrix <= CANNON_B && c->problem.filter > 0; matrix++)
        for (int i = 0; i < c->rings[matrix].held; i++)
            cannon_store_measure(&c->stores[matrix][i], c->problem.type, c->problem.threads,
                                 c->rings[matrix].own[i].index);
    return true;
}

static bool host_multiply_dense(cannon *c, const void *a, const void *b, int depth, int first, int count) {
    const cannon_store *result = c->stores[CANNON_C];
    const size_t offset = first * result->element_bytes;
    const int rows = cannon_axis_length(result->rows, result->entries->row);
    cannon_host_gemm(c->problem.type, rows, cannon_axis_length(result->columns, result->entries->column), count,
                     &c->alpha, (const char *)a + offset * rows, (const char *)b + offset, depth, result->values);
    return true;
}

static void multiply_by_blas(const cannon *c, const cannon_stack *stack, const cannon_target *target, const char *a,
                             const char *b) {
    const cannon_store *store = c->stores[CANNON_C];
    const size_t size = store->element_bytes;
    const int columns = cannon_axis_stored(store->columns, target->column);
    char *result = store->values + target->offset * size;
    if (target->is_new) memset(result, 0, cannon_store_elements(store, target->row, target->column) * size);
    for (int i = 0; i < target->count; i++) {
        const cannon_product *product = &stack->products[target->first + i];
        const cannon_factor *factor = &stack->factors[product->index];
        cannon_host_gemm(c->problem.type, factor->rows, columns, factor->depth, &c->alpha,
                         a + factor->block->offset * size, b + product->offset * size, factor->depth, result);
    }
}

/* Where most targets have one product, no block of B comes twice, and each would be a miss that nothing hides. */
__attribute__((always_inline)) static inline void prefetch_later_product(const cannon *c, const cannon_stack *stack,
                                                                         int64_t target, const char *b) {
    enum { AHEAD = 8, BYTES = 256, LINE = 64 };
    if (stack->product_count >= 2 * stack->target_count || target + AHEAD >= stack->target_count) return;
    const cannon_product *product = &stack->products[stack->targets[target + AHEAD].first];
    const char *block = b + product->offset * c->stores[CANNON_B]->element_bytes;
    for (int at = 0; at < BYTES; at += LINE) __builtin_prefetch(block + at);
}

/* Every thread of the team calls this. One of them does all of a target's sum, so their number changes no bit. */
static void share_stack(const cannon *c, const cannon_stack *stack, bool has_small, const char *a, const char *b) {
    if (stack->continues) {
        CANNON_OMP(barrier)
    }
    CANNON_OMP(for schedule(dynamic, stack->target_count / c->problem.threads / TURNS + 1) nowait)
    for (int64_t i = 0; i < stack->target_count; i++) {
        prefetch_later_product(c, stack, i, b);
        if (!has_small || !cannon_small_multiply(c, stack, &stack->targets[i], b))
            multiply_by_blas(c, stack, &stack->targets[i], a, b);
    }
}

static bool host_multiply_sparse(cannon *c, int count, const void *a, const void *b) {
    const bool has_small = cannon_small_serves(c);
    for (int i = 0; has_small && i < count; i++)
        if (!cannon_small_reserve(c, &c->stacks[i])) return false;
    CANNON_OMP(parallel num_threads(c->problem.threads)) {
        if (has_small) {
            CANNON_OMP(for)
            for (int i = 0; i < count; i++) cannon_small_pack(c, &c->stacks[i], a);
        }
        for (int i = 0; i < count; i++) share_stack(c, &c->stacks[i], has_small, a, b);
    }
    return true;
}

/* A BLAS cuts K into pieces of a few hundred itself, so cutting it here costs nothing; cutting M or N would. */
const cannon_processor cannon_host = {
    .open = host_open,
    .load = host_load,
    .multiply_dense = host_multiply_dense,
    .most_depth = 768,
    .multiply_sparse = host_multiply_sparse,
    .stack = {.products = 1 << 17, .flops = 2e9, .factor_bytes = 2 << 20, .least = 0.03}};
