/* What the loops for short rows share: the sizes that are specialised, and the move of one row. */
#ifndef HALO_KERNELS_HOST_ROW_H
#define HALO_KERNELS_HOST_ROW_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* X(unit, exact). The sizes with loops of their own come first; the rest fall to the largest unit that fits. */
#define HALO_SHORT_ROWS(X)                                                                                             \
    X(1, 1) X(2, 1) X(4, 1) X(8, 1) X(12, 1) X(16, 1) X(24, 1) X(32, 1) X(32, 0) X(16, 0) X(8, 0) X(4, 0) X(2, 0)

/* A row's place in that list. */
static inline int halo_short_row_kind(int64_t row) {
#define HALO_FITS(unit, exact) (exact) ? row == (unit) : row > (unit),
    const bool fits[] = {HALO_SHORT_ROWS(HALO_FITS)};
#undef HALO_FITS
    int kind = 0;
    while (!fits[kind]) kind++;
    return kind;
}

/* A row of exactly `unit` bytes, or else of between one and two units, as two moves that overlap. */
static inline __attribute__((always_inline)) void halo_move_row(char *to, const char *from, int64_t row, size_t unit,
                                                                bool exact) {
    memcpy(to, from, unit);
    if (!exact) memcpy(to + row - unit, from + row - unit, unit);
}

#endif
