#include "banded.h"

#include "generate.h"
#include "layout.h"

#include <math.h>
#include <stdlib.h>

/*
 * The diagonal has 1 or -1, at random. The rest of a row falls off with the distance, and adds up to less than
 * COUPLING, so by Gershgorin's theorem every eigenvalue is within that of 1 or of -1.
 */
static const double COUPLING = 0.9;

double banded_element(const banded_matrix *h, int row, int column) {
    const int distance = abs(row - column);
    if (distance > h->band) return 0;
    const double random = 2 * generate_random((uint64_t)h->seed, row < column ? row : column, distance) - 1;
    if (distance == 0) return copysign(1, random);
    return random * COUPLING * (h->band + 1.0 - distance) / (h->band * (h->band + 1.0));
}

bool banded_fill(const banded_matrix *h, cannon *c) {
    const cannon_axis *axis = cannon_row_axis(c, CANNON_C);
    for (int number = 0; number < axis->count; number++) {
        const int column = cannon_axis_first(axis, number);
        const int64_t end = (int64_t)column + cannon_axis_length(axis, number) + h->band;
        cannon_block block;
        for (int row = column > h->band ? column - h->band : 0; row < end && row < h->size;
             row = block.row + block.rows) {
            if (!cannon_block_touch(c, CANNON_C, row, column, &block)) return false;
            double *data = block.data;
            for (int j = 0; data && j < block.columns; j++)
                for (int i = 0; i < block.rows; i++)
                    data[i + j * block.stride] = banded_element(h, block.row + i, block.column + j) / (1 + COUPLING);
        }
    }
    return true;
}
