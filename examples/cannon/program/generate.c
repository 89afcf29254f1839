#include "generate.h"

#include "layout.h"

#include <math.h>

typedef enum { REAL_PART, IMAGINARY_PART, PATTERN, SCALE, PURPOSES } purpose;

/* The finaliser of SplitMix64. */
static uint64_t mix(uint64_t x) {
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9U;
    x = (x ^ x >> 27) * 0x94d049bb133111ebU;
    return x ^ x >> 31;
}

double generate_random(uint64_t stream, int64_t row, int64_t column) {
    return (double)(mix(mix(stream + 0x9e3779b97f4a7c15U) ^ ((uint64_t)column << 32 | (uint64_t)row)) >> 11) * 0x1p-53;
}

static uint64_t stream_for(const generate_recipe *recipe, cannon_matrix matrix, purpose use) {
    return mix((uint64_t)recipe->seed) + (uint64_t)matrix * PURPOSES + use;
}

static double value_at(const generate_recipe *recipe, uint64_t stream, int row, int column) {
    const double random = generate_random(stream, row, column);
    return recipe->values == GENERATE_INTEGERS ? (int)(9 * random) - 4 : 2 * random - 1;
}

static void fill_block(const cannon_problem *problem, cannon_matrix matrix, const generate_recipe *recipe,
                       cannon_block block) {
    const uint64_t re = stream_for(recipe, matrix, REAL_PART);
    const uint64_t im = stream_for(recipe, matrix, IMAGINARY_PART);
    const double scale = problem->block && recipe->values == GENERATE_GRADED
                             ? pow(1e-6, generate_random(stream_for(recipe, matrix, SCALE), block.row, block.column))
                             : 1;
    for (int j = 0; j < block.columns; j++) {
        for (int i = 0; i < block.rows; i++) {
            cannon_scalar x = {scale * value_at(recipe, re, block.row + i, block.column + j), 0};
            if (cannon_is_complex(problem->type)) x.im = scale * value_at(recipe, im, block.row + i, block.column + j);
            cannon_set(problem->type, block.data, i + j * block.stride, x);
        }
    }
}

/* Draws the gap to each next block, so that the blocks which do not exist cost no time. */
static bool touch_pattern(cannon *c, cannon_matrix matrix, const generate_recipe *recipe) {
    const cannon_axis *rows = cannon_row_axis(c, matrix);
    const cannon_axis *columns = cannon_column_axis(c, matrix);
    const uint64_t stream = stream_for(recipe, matrix, PATTERN);
    const double log_absent = log1p(-recipe->occupancy);
    for (int j = 0; j < columns->count; j++) {
        const int column = cannon_axis_first(columns, j);
        for (int i = 0; i < rows->count; i++) {
            const double gap = floor(log1p(-generate_random(stream, cannon_axis_first(rows, i), column)) / log_absent);
            if (!(gap < rows->count - i)) break;
            i += (int)gap;
            cannon_block block;
            if (!cannon_block_touch(c, matrix, cannon_axis_first(rows, i), column, &block)) return false;
        }
    }
    return true;
}

bool generate_matrix(cannon *c, cannon_matrix matrix, const generate_recipe *recipe) {
    const cannon_problem *problem = cannon_problem_of(c);
    if (problem->block && recipe->occupancy > 0 && !touch_pattern(c, matrix, recipe)) return false;
    const int64_t count = cannon_block_count(c, matrix);
    for (int64_t i = 0; i < count; i++) fill_block(problem, matrix, recipe, cannon_block_at(c, matrix, i));
    return true;
}
