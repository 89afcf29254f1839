/* Sums whose exact values are known. */
#include "spread.h"

#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

__extension__ typedef __int128 wide;

static halo_context *context;

/* Every rank has all the terms, and gives its block of them. */
static halo_status sum_terms(halo_datatype type, const void *terms, int64_t total, halo_datatype result, void *sum) {
    halo_grid *grid;
    int64_t first, count;
    OK(halo_grid_create(context, 1, &total, (int[]){0}, NULL, &grid));
    OK(halo_grid_block(grid, 0, &first, &count));
    const buffer memory = buffer_create((size_t)count * size_of(type) + 1, place != ON_HOST);
    memcpy(memory.host, (const char *)terms + (size_t)first * size_of(type), memory.bytes - 1);
    buffer_upload(&memory);
    const halo_view view = halo_view_dense(memory.data, type, 1, &count, HALO_ORDER_C);
    const halo_status status = halo_grid_sum(grid, &view, NULL, NULL, stream, result, sum);
    buffer_destroy(&memory);
    OK(halo_grid_destroy(grid));
    return status;
}

static bool gives(halo_datatype type, const void *terms, int64_t count, halo_datatype result, const void *expected) {
    char sum[16];
    OK(sum_terms(type, terms, count, result, sum));
    return memcmp(sum, expected, size_of(result)) == 0;
}

#define TERMS(type, c, ...) HALO_TYPE_##type, (const c[]){__VA_ARGS__}, sizeof(c[]){__VA_ARGS__} / sizeof(c)
#define GIVES(terms, type, c, expected) CHECK(gives(terms, HALO_TYPE_##type, &(c){expected}))
#define SUM_IS(expected, ...) GIVES(TERMS(F64, double, __VA_ARGS__), F64, double, expected)

static void test_reals(void) {
    SUM_IS(1, 1e300, 1, -1e300);
    SUM_IS(1, 1, 0x1p-53);
    SUM_IS(1 + 0x1p-52, 1, 0x1p-53, 0x1p-1074);
    SUM_IS(-1 - 0x1p-51, -1, -0x1p-52, -0x1p-53);
    SUM_IS(2, 2, -0x1p-53);
    SUM_IS(0x3p-1074, 0x1p-1074, 1, 0x2p-1074, -1);
    SUM_IS(DBL_MIN, DBL_MIN / 2, DBL_MIN / 2);
    SUM_IS(0, -0.0, -0.0);
    SUM_IS(DBL_MAX, DBL_MAX, DBL_MAX, -DBL_MAX, 0x1p969);
    SUM_IS(-INFINITY, -DBL_MAX, -0x1p970);
    SUM_IS(-INFINITY, DBL_MAX, DBL_MAX, -INFINITY);
    SUM_IS(NAN, INFINITY, 1, -INFINITY);
    SUM_IS(NAN, INFINITY, -NAN);
    GIVES(TERMS(U64, uint64_t, UINT64_MAX, 1), F32, float, 0x1p64F);
    GIVES(TERMS(F64, double, 1, 0x1p-24, 0x1p-99), F32, float, 1 + 0x1p-23F); /* not by way of a double */
    GIVES(TERMS(F64, double, 0x1p-150, 0x1p-999), F32, float, 0x1p-149F);
    GIVES(TERMS(F64, double, 1e39), F32, float, INFINITY);
    GIVES(TERMS(F32, float, FLT_MAX, FLT_MAX, 0, 0, 0, 0, 0, 0), F64, double, 2.0 * FLT_MAX);
    GIVES(TERMS(F32, float, 1, 2, 3, INFINITY, 5, 6, 7, 8), F32, float, INFINITY);
    GIVES(TERMS(F16, uint16_t, 0x3c00, 0x0001, 0xc000), F64, double, -1 + 0x1p-24);
    GIVES(TERMS(F16, uint16_t, 0x3c00, 0x3c00, 0x3c00), F16, uint16_t, 0x4200);
    GIVES(TERMS(F16, uint16_t, 0xfc00, 0x7bff), F64, double, -INFINITY);
    CHECK(gives(HALO_TYPE_C64, (float[]){1, INFINITY, 2, 1, 4, 1}, 3, HALO_TYPE_C128, (double[]){7, INFINITY}));
    CHECK(gives(HALO_TYPE_C128, (double[]){1, -1, 2, -3}, 2, HALO_TYPE_C64, (float[]){3, -4}));
}

static void test_integers(void) {
    GIVES(TERMS(I8, int8_t, -128, -128, 127), I16, int16_t, -129);
    GIVES(TERMS(I16, int16_t, -100, -28), I8, int8_t, -128);
    GIVES(TERMS(U32, uint32_t, UINT32_MAX, 1), U64, uint64_t, UINT64_C(1) << 32);
    GIVES(TERMS(I64, int64_t, INT64_MIN, INT64_MIN, INT64_MAX, 1), I64, int64_t, INT64_MIN);
    int64_t sum = 7;
    FAILS(sum_terms(TERMS(I64, int64_t, INT64_MAX, 1), HALO_TYPE_I64, &sum), HALO_ERR_ARGUMENT, "I64 cannot hold");
    FAILS(sum_terms(TERMS(U64, uint64_t, UINT64_MAX, 1), HALO_TYPE_U64, &sum), HALO_ERR_ARGUMENT, "1.8446");
    FAILS(sum_terms(TERMS(I32, int32_t, 1, -2), HALO_TYPE_U32, &sum), HALO_ERR_ARGUMENT, "-1, which type U32");
    CHECK(sum == 7);
}

/* The program's mode has no say, and its flags stay clear. */
static void test_modes(void) {
    const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    for (int i = 0; i < 3; i++) {
        fenv_t before;
        CHECK(fegetenv(&before) == 0 && fesetround(modes[i]) == 0);
#ifdef __x86_64__
        _mm_setcsr(_mm_getcsr() | 0x8040); /* both flushes */
#endif
        test_reals();
        CHECK(fegetround() == modes[i] && fesetenv(&before) == 0);
    }
    halo_grid *grid;
    OK(halo_grid_create(context, 1, (int64_t[]){INT64_C(8) * nranks}, (int[]){0}, NULL, &grid));
    double terms[8] = {1, 1e-30, INFINITY, 1e300, 1e308, 1e308, -INFINITY}, sum;
    const halo_view view = halo_view_dense(terms, HALO_TYPE_F64, 1, (int64_t[]){8}, HALO_ORDER_C);
    CHECK(feclearexcept(FE_ALL_EXCEPT) == 0);
    OK(halo_grid_sum(grid, &view, NULL, NULL, NULL, HALO_TYPE_F64, &sum));
    CHECK(fetestexcept(FE_INVALID | FE_OVERFLOW) == 0 && isnan(sum));
    OK(halo_grid_destroy(grid));
}

/* Multiples of 2^scale with a range that changes along the array, and pairs of any size that cancel. */
static void make_terms(double terms[], int count, int parts, int bits, int scale, wide exact[2], uint64_t *seed) {
    const int pairs = draw(seed, 3) == 0 ? count / 4 / parts * parts : 0, calm = draw(seed, 3);
    for (int i = 0, range = 1; i < count - 2 * pairs; i++) {
        if (calm && draw(seed, 3000) == 0) range = 1 + draw(seed, calm == 1 ? 20 : 55);
        const int64_t digits = ((int64_t)draw(seed, 1 << 27) << 26 | draw(seed, 1 << 26)) >> (53 - bits);
        const int shift = draw(seed, range), sign = draw(seed, 4) ? 1 : -1;
        terms[i] = ldexp(sign * (double)digits, shift + scale);
        exact[i % parts] += sign * ((wide)digits << shift);
    }
    for (int i = count - 2 * pairs; i < count - pairs; i++) {
        const int exponent = bits == 53 ? draw(seed, 2070) - 1074 : draw(seed, 250) - 149;
        terms[i] = ldexp(draw(seed, 1 << 24), draw(seed, 2) ? exponent : 0);
        terms[i + pairs] = -terms[i];
    }
}

static void test_long_sums(void) {
    enum { MOST = 60000 };
    static double terms[MOST];
    static float singles[MOST];
    uint64_t seed = 5;
    for (int round = 0; round < (place == ON_HOST ? 80 : 4); round++) {
        const int parts = 1 + round % 2, single = round / 2 % 2, scale = single ? -100 : draw(&seed, 1800) - 1000;
        const int count = 1 + draw(&seed, round % 5 == 4 ? 100 : MOST / 2);
        wide exact[2] = {0};
        make_terms(terms, count * parts, parts, single ? 24 : 53, scale, exact, &seed);
        for (int i = 0; single && i < count * parts; i++) singles[i] = (float)terms[i];
        const halo_datatype types[2][2] = {{HALO_TYPE_F64, HALO_TYPE_C128}, {HALO_TYPE_F32, HALO_TYPE_C64}};
        CHECK(gives(types[single][parts - 1], single ? (void *)singles : terms, count, HALO_TYPE_C128,
                    (double[]){ldexp((double)exact[0], scale), ldexp((double)exact[1], scale)}));
    }
}

/* Terms that are too far apart for floating point, and so many of one size that their total outgrows 64 bits. */
static void test_wide_and_alike(void) {
    enum { COUNT = 1 << 16 };
    static double terms[COUNT];
    for (int i = 0; i < COUNT; i++) terms[i] = i % 64 == 0 ? (i % 128 ? 1e200 : -1e200) : i % 64 < 33 ? 2 - 0x1p-52 : 0;
    CHECK(gives(HALO_TYPE_F64, terms, COUNT, HALO_TYPE_F64, &(double){COUNT * (1 - 0x1p-53)}));
}

static void test_long_integers(void) {
    enum { COUNT = 140001 };
    static uint64_t words[COUNT];
    uint64_t seed = 6;
    for (int i = 0; i < 2 * COUNT; i++) words[i / 2] = words[i / 2] << 32 | (uint64_t)draw(&seed, 1 << 30) << 2;
    for (halo_datatype type = HALO_TYPE_I8; type <= HALO_TYPE_U64; type++) {
        const int bits = 8 * (int)size_of(type);
        wide exact = 0;
        for (int i = 0; i < COUNT; i++) {
            const void *all = words;
            const uint64_t term = bits == 8    ? ((const uint8_t *)all)[i]
                                  : bits == 16 ? ((const uint16_t *)all)[i]
                                  : bits == 32 ? ((const uint32_t *)all)[i]
                                               : words[i];
            exact += term - ((wide)(type <= HALO_TYPE_I64 && term >> (bits - 1)) << bits);
        }
        CHECK(gives(type, words, COUNT, HALO_TYPE_F64, &(double){(double)exact}));
    }
}

void test_numbers(halo_context *ctx) {
    context = ctx;
    test_reals();
    test_integers();
    if (place == ON_HOST) test_modes();
    test_long_sums();
    test_wide_and_alike();
    if (place == ON_HOST) test_long_integers();
}
