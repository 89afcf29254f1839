/*
 * Small real blocks, by the kernels that LIBXSMM generates for each shape.
 *
 * These run at the rate of a large GEMM only if the rows fill whole vectors, and they know no alpha. So a stack's
 * factors are copied once, with their columns padded: 23 rows become 24. A target's products are summed in a padded
 * block on the thread's stack, and only then does C gain alpha times that sum.
 */
#include "host.h"
#include "state.h"

#include <string.h>

#if defined(CANNON_WITH_XSMM) && defined(__x86_64__)

#include <libxsmm.h>
#include <stdatomic.h>

enum { SMALL = 64, VECTOR = 32, LINE = 64 };

/* The kernels return with the vector registers' upper halves in use, and an SSE instruction then stalls for long. */
#define WITH_AVX __attribute__((target("avx")))

typedef void (*kernel)(const void *a, const void *b, void *sum, ...);

/* The kernels for one shape of C's blocks: by whether they add to the sum or set it, and by the depth. */
typedef _Atomic(kernel) kernel_set[2][SMALL];

/* By the precision, the vectors of a column, and the columns. Each is generated when it is first needed. */
static kernel_set kernels[2][SMALL * sizeof(double) / VECTOR][SMALL];

const char *cannon_small_kernels(const cannon *c) {
    const cannon_layout *layout = &c->layout;
    const bool has_small =
        (layout->m.sizes || layout->m.block <= SMALL) && (layout->n.sizes || layout->n.block <= SMALL);
    const bool serves = c->problem.block && has_small && !c->problem.on_gpu && !cannon_is_complex(c->problem.type);
    return serves && __builtin_cpu_supports("avx") ? "LIBXSMM " LIBXSMM_CONFIG_VERSION : NULL;
}

static size_t padded_bytes(int rows, size_t size) {
    return (rows * size + VECTOR - 1) / VECTOR * VECTOR;
}

/* NULL if LIBXSMM makes none, as where a process may not generate code. */
static kernel generate(bool single, int rows, int columns, int depth, bool adds) {
    const int flags = LIBXSMM_GEMM_FLAG_NONE;
    const int prefetch = LIBXSMM_GEMM_PREFETCH_NONE;
    if (single)
        return (kernel)libxsmm_smmdispatch(rows, columns, depth, NULL, NULL, NULL, NULL, &(float){adds}, &flags,
                                           &prefetch);
    return (kernel)libxsmm_dmmdispatch(rows, columns, depth, NULL, NULL, NULL, NULL, &(double){adds}, &flags,
                                       &prefetch);
}

/* A product that has no kernel yet. */
__attribute__((noinline)) static void add_slowly(kernel_set *known, bool single, size_t column_bytes, int columns,
                                                 int depth, bool adds, const void *a, const void *b, void *sum) {
    const int rows = (int)(column_bytes / (single ? sizeof(float) : sizeof(double)));
    const kernel run = depth <= SMALL ? generate(single, rows, columns, depth, adds) : NULL;
    if (run) {
        atomic_store(&(*known)[adds][depth - 1], run);
        run(a, b, sum);
        return;
    }
    const halo_datatype type = single ? HALO_TYPE_F32 : HALO_TYPE_F64;
    cannon_element one;
    cannon_set(type, &one, 0, (cannon_scalar){1, 0});
    if (!adds) memset(sum, 0, column_bytes * columns);
    cannon_host_gemm(type, rows, columns, depth, &one, a, b, depth, sum);
}

/* result += alpha sum, or without the old values if the block is new. */
/* NOLINTBEGIN(bugprone-macro-parentheses): T is a type. */
#define DEFINE_FOLD(name, T)                                                                                           \
    WITH_AVX static inline void name(T *result, const T *sum, T alpha, int rows, int columns, bool is_new) {           \
        typedef T vector __attribute__((vector_size(VECTOR), aligned(sizeof(T)), may_alias));                          \
        enum { LANES = VECTOR / sizeof(T) };                                                                           \
        const int whole = rows / LANES * LANES;                                                                        \
        for (int j = 0; j < columns; j++, result += rows, sum += whole < rows ? whole + LANES : whole) {               \
            for (int i = 0; i < whole; i += LANES)                                                                     \
                *(vector *)&result[i] =                                                                                \
                    (is_new ? (vector){0} : *(vector *)&result[i]) + alpha * *(const vector *)&sum[i];                 \
            for (int i = whole; i < rows; i++) result[i] = (is_new ? 0 : result[i]) + alpha * sum[i];                  \
        }                                                                                                              \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_FOLD(fold_singles, float)
DEFINE_FOLD(fold_doubles, double)

bool cannon_small_reserve(const cannon *c, cannon_stack *stack) {
    size_t bytes = 0;
    for (cannon_factor *factor = stack->factors; factor < stack->factors + stack->factor_count; factor++) {
        factor->packed = bytes;
        if (factor->rows <= SMALL)
            bytes += padded_bytes(factor->rows, c->stores[CANNON_A]->element_bytes) * factor->depth;
    }
    return cannon_space_reserve(&stack->packed, bytes);
}

void cannon_small_pack(const cannon *c, const cannon_stack *stack, const char *a) {
    const size_t size = c->stores[CANNON_A]->element_bytes;
    for (const cannon_factor *factor = stack->factors; factor < stack->factors + stack->factor_count; factor++) {
        const size_t bytes = factor->rows * size;
        const size_t padded = padded_bytes(factor->rows, size);
        const char *from = a + factor->block->offset * size;
        char *to = (char *)stack->packed.data + factor->packed;
        if (factor->rows > SMALL) continue;
        if (padded == bytes) memcpy(to, from, bytes * factor->depth);
        for (int j = 0; padded > bytes && j < factor->depth; j++, from += bytes, to += padded) {
            memset(to + padded - VECTOR, 0, VECTOR);
            memcpy(to, from, bytes);
        }
    }
}

static void prefetch(const char *data, size_t bytes) {
    for (size_t at = 0; at < bytes; at += LINE) __builtin_prefetch(data + at, 0, 2);
}

WITH_AVX bool cannon_small_multiply(const cannon *c, const cannon_stack *stack, const cannon_target *target,
                                    const char *b) {
    const cannon_store *store = c->stores[CANNON_C];
    const int rows = cannon_axis_stored(store->rows, target->row);
    const int columns = cannon_axis_stored(store->columns, target->column);
    if (rows > SMALL || columns > SMALL) return false;
    const size_t size = store->element_bytes;
    const bool single = size == sizeof(float);
    void *result = store->values + target->offset * size;
    _Alignas(LINE) union {
        float singles[SMALL * SMALL];
        double doubles[SMALL * SMALL];
    } sum;
    prefetch(result, size * rows * columns);
    kernel_set *known = &kernels[single][padded_bytes(rows, size) / VECTOR - 1][columns - 1];
    const cannon_factor *factors = stack->factors;
    const char *packed = stack->packed.data;
    const cannon_product *product = &stack->products[target->first];
    const cannon_product *end = product + target->count;
    for (bool adds = false; product < end; product++, adds = true) {
        const cannon_factor *factor = &factors[product->index];
        const kernel run = factor->depth <= SMALL ? atomic_load(&(*known)[adds][factor->depth - 1]) : NULL;
        if (run)
            run(packed + factor->packed, b + product->offset * size, &sum);
        else
            add_slowly(known, single, padded_bytes(rows, size), columns, factor->depth, adds, packed + factor->packed,
                       b + product->offset * size, &sum);
    }
    if (single)
        fold_singles(result, sum.singles, c->alpha.singles[0], rows, columns, target->is_new);
    else
        fold_doubles(result, sum.doubles, c->alpha.doubles[0], rows, columns, target->is_new);
    return true;
}

#else

const char *cannon_small_kernels(const cannon *c) {
    (void)c;
    return NULL;
}

bool cannon_small_reserve(const cannon *c, cannon_stack *stack) {
    (void)c, (void)stack;
    return true;
}

void cannon_small_pack(const cannon *c, const cannon_stack *stack, const char *a) {
    (void)c, (void)stack, (void)a;
}

bool cannon_small_multiply(const cannon *c, const cannon_stack *stack, const cannon_target *target, const char *b) {
    (void)c, (void)stack, (void)target, (void)b;
    return false;
}

#endif

/* With alpha = 0, the BLAS reads neither A nor B, which may then hold anything. */
bool cannon_small_serves(const cannon *c) {
    return cannon_small_kernels(c) && !cannon_is_zero(cannon_get(c->problem.type, &c->alpha, 0));
}
