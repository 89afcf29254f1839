/* Sixteen partial sums run on from row to row, so that no addition waits for another. */
#include "plain.h"

#ifdef __x86_64__
#define CLONES __attribute__((target_clones("avx2", "default")))
#else
#define CLONES
#endif

#define VECTOR(Total, terms, i)                                                                                        \
    (vector) {                                                                                                         \
        (Total)(terms)[i], (Total)(terms)[(i) + 1], (Total)(terms)[(i) + 2], (Total)(terms)[(i) + 3]                   \
    }

#define DEFINE_SUM(name, Term, Total)                                                                                  \
    CLONES static double name(const halo_view *view, int width) {                                                      \
        typedef Total vector __attribute__((vector_size(4 * sizeof(Total))));                                          \
        const int64_t count = view->extent[0] - width - width;                                                         \
        vector a = {0}, b = {0}, c = {0}, d = {0};                                                                     \
        Total odd[3] = {0};                                                                                            \
        for (int64_t k = 0; k < view->extent[2]; k++) {                                                                \
            for (int64_t j = width; j < view->extent[1] - width; j++) {                                                \
                const Term *row = (const Term *)view->data + (k * view->extent[1] + j) * view->extent[0] + width;      \
                for (const Term *end = row + count / 16 * 16; row < end; row += 16)                                    \
                    a += VECTOR(Total, row, 0), b += VECTOR(Total, row, 4), c += VECTOR(Total, row, 8),                \
                        d += VECTOR(Total, row, 12);                                                                   \
                if (count & 8) a += VECTOR(Total, row, 0), b += VECTOR(Total, row, 4), row += 8;                       \
                if (count & 4) c += VECTOR(Total, row, 0), row += 4;                                                   \
                if (count & 2) odd[0] += row[0], odd[1] += row[1], row += 2;                                           \
                if (count & 1) odd[2] += row[0];                                                                       \
            }                                                                                                          \
        }                                                                                                              \
        a += b + c + d;                                                                                                \
        return (double)(a[0] + a[1] + a[2] + a[3] + odd[0] + odd[1] + odd[2]);                                         \
    }

DEFINE_SUM(sum_doubles, double, double)
DEFINE_SUM(sum_floats, float, double)
DEFINE_SUM(sum_integers, int32_t, int64_t)

double plain_sum(const halo_view *view, int width) {
    if (view->type == HALO_TYPE_F64) return sum_doubles(view, width);
    return view->type == HALO_TYPE_F32 ? sum_floats(view, width) : sum_integers(view, width);
}
