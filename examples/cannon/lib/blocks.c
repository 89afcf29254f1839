/* Shows the caller its blocks. */
#include "state.h"

const cannon_axis *cannon_row_axis(const cannon *c, cannon_matrix matrix) {
    return matrix == CANNON_B ? &c->layout.k : &c->layout.m;
}

const cannon_axis *cannon_column_axis(const cannon *c, cannon_matrix matrix) {
    return matrix == CANNON_A ? &c->layout.k : &c->layout.n;
}

/* The store in which a block's owner keeps it. */
static cannon_store *store_of(const cannon *c, cannon_matrix matrix, int row, int column) {
    if (matrix == CANNON_C) return c->stores[matrix];
    const int slice = cannon_axis_part(&c->layout.k, matrix == CANNON_A ? column : row);
    return &c->stores[matrix][slice % cannon_store_count(c, matrix)];
}

int cannon_block_owner(const cannon *c, cannon_matrix matrix, int row, int column) {
    const int held = cannon_store_count(c, matrix);
    const int grid_row = cannon_axis_part(cannon_row_axis(c, matrix), row) / (matrix == CANNON_B ? held : 1);
    const int grid_column = cannon_axis_part(cannon_column_axis(c, matrix), column) / (matrix == CANNON_A ? held : 1);
    return grid_row * c->layout.n.parts + grid_column;
}

/* `row` and `column` are block numbers. */
static cannon_block describe_block(const cannon *c, cannon_matrix matrix, int row, int column) {
    const cannon_axis *rows = cannon_row_axis(c, matrix);
    const cannon_axis *columns = cannon_column_axis(c, matrix);
    cannon_block block = {.row = cannon_axis_first(rows, row),
                          .column = cannon_axis_first(columns, column),
                          .rows = cannon_axis_length(rows, row),
                          .columns = cannon_axis_length(columns, column),
                          .owner = cannon_block_owner(c, matrix, row, column),
                          .stride = cannon_axis_stored(rows, row)};
    const cannon_store *store = store_of(c, matrix, row, column);
    const int64_t offset = block.owner == c->rank ? cannon_store_find(store, row, column) : -1;
    if (offset >= 0) block.data = store->values + offset * store->element_bytes;
    return block;
}

int64_t cannon_block_count(const cannon *c, cannon_matrix matrix) {
    int64_t count = 0;
    for (int i = 0; i < cannon_store_count(c, matrix); i++) count += c->stores[matrix][i].count;
    return count;
}

cannon_block cannon_block_at(const cannon *c, cannon_matrix matrix, int64_t index) {
    const cannon_store *store = c->stores[matrix];
    for (; index >= store->count; store++) index -= store->count;
    return describe_block(c, matrix, store->entries[index].row, store->entries[index].column);
}

cannon_block cannon_block_find(const cannon *c, cannon_matrix matrix, int row, int column) {
    return describe_block(c, matrix, cannon_axis_number(cannon_row_axis(c, matrix), row),
                          cannon_axis_number(cannon_column_axis(c, matrix), column));
}

bool cannon_block_touch(cannon *c, cannon_matrix matrix, int row, int column, cannon_block *block) {
    const cannon_axis *rows = cannon_row_axis(c, matrix);
    const cannon_axis *columns = cannon_column_axis(c, matrix);
    if (row < 0 || row >= rows->extent || column < 0 || column >= columns->extent)
        return cannon_fail("element (%d, %d) is outside a matrix of %d by %d", row, column, rows->extent,
                           columns->extent);
    const int block_row = cannon_axis_number(rows, row);
    const int block_column = cannon_axis_number(columns, column);
    *block = describe_block(c, matrix, block_row, block_column);
    if (block->data || block->owner != c->rank) return true;
    if (c->committed && matrix != CANNON_C)
        return cannon_fail("%s has no block at (%d, %d), and gains none after commit", c->rings[matrix].name, row,
                           column);
    if (cannon_store_touch(store_of(c, matrix, block_row, block_column), block_row, block_column) < 0) return false;
    *block = describe_block(c, matrix, block_row, block_column);
    return true;
}
