/* Sets a multiply up, and shows the caller its blocks. */
#include "state.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const cannon_axis *row_axis(const cannon *c, cannon_matrix matrix) {
    return matrix == CANNON_B ? &c->layout.k : &c->layout.m;
}

static const cannon_axis *column_axis(const cannon *c, cannon_matrix matrix) {
    return matrix == CANNON_A ? &c->layout.k : &c->layout.n;
}

static int store_count(const cannon *c, cannon_matrix matrix) {
    return matrix == CANNON_C ? 1 : c->rings[matrix].held;
}

static bool is_valid(const cannon_problem *p, int ranks) {
    if (p->m < 0 || p->n < 0 || p->k < 0 || p->block < 0)
        return cannon_fail("sizes cannot be negative: m = %d, n = %d, k = %d, block = %d", p->m, p->n, p->k, p->block);
    if (p->type != HALO_TYPE_F32 && p->type != HALO_TYPE_F64 && !cannon_is_complex(p->type))
        return cannon_fail("type %d is none of F32, F64, C64 and C128", (int)p->type);
    if ((p->grid[0] || p->grid[1]) && (p->grid[0] < 1 || (int64_t)p->grid[0] * p->grid[1] != ranks))
        return cannon_fail("a grid of %d by %d does not have %d ranks", p->grid[0], p->grid[1], ranks);
    if (!(p->filter >= 0) || (p->filter > 0 && !p->block))
        return cannon_fail("a filter of %g needs sparse matrices, and cannot be negative", p->filter);
    return true;
}

/* Each ring leads by the slices that the other ring's earlier ranks hold, so the two always agree on the slice. */
static bool arrange_rings(cannon *c) {
    const int rows = c->layout.m.parts;
    const int columns = c->layout.n.parts;
    const int row = c->rank / columns;
    const int column = c->rank % columns;
    c->rings[CANNON_A] =
        (cannon_ring){.name = "A", .size = columns, .place = column, .first_rank = row * columns, .rank_stride = 1};
    c->rings[CANNON_B] =
        (cannon_ring){.name = "B", .size = rows, .place = row, .first_rank = column, .rank_stride = columns};
    for (int i = 0; i < 2; i++) {
        cannon_ring *ring = &c->rings[i];
        const cannon_ring *other = &c->rings[1 - i];
        ring->steps = c->layout.k.parts;
        ring->held = ring->steps / ring->size;
        ring->lead = ring->steps / other->size * other->place;
        ring->type = c->problem.type;
        ring->memory = c->problem.on_gpu ? HALO_MEMORY_DEVICE : HALO_MEMORY_HOST;
        ring->own = calloc(ring->held, sizeof *ring->own);
        ring->buffers = calloc(ring->held + 1, sizeof *ring->buffers);
        if (!ring->own || !ring->buffers) return cannon_fail("no memory for the panels of %s", ring->name);
    }
    return true;
}

/* A dense store gets its one block at once, with room for the deepest panel, which is the first. */
static bool create_store(cannon *c, cannon_matrix matrix, int index) {
    const int slice = matrix == CANNON_C ? 0 : c->rings[matrix].place * c->rings[matrix].held + index;
    const int row = matrix == CANNON_B ? slice : c->rings[CANNON_B].place;
    const int column = matrix == CANNON_A ? slice : c->rings[CANNON_A].place;
    const size_t size = halo_datatype_size(c->problem.type);
    cannon_store *store = &c->stores[matrix][index];
    store->bytes_left = &c->bytes_left;
    store->rows = cannon_axis_stored(row_axis(c, matrix), row);
    store->columns = cannon_axis_stored(column_axis(c, matrix), column);
    const int64_t most = (int64_t)cannon_axis_stored(row_axis(c, matrix), matrix == CANNON_B ? 0 : row) *
                         cannon_axis_stored(column_axis(c, matrix), matrix == CANNON_A ? 0 : column);
    if (most > INT64_MAX / 2 / (int64_t)size)
        return cannon_fail("a block of %d by %d is too large for any memory", store->rows, store->columns);
    store->block_bytes = size * store->rows * store->columns;
    if (c->problem.block) return true;
    if (matrix != CANNON_C) c->rings[matrix].most_elements = most;
    return cannon_store_move(store, c->ctx, c->problem.on_gpu ? CANNON_PINNED : CANNON_SHARED, most * size) &&
           (store->block_bytes == 0 || cannon_store_touch(store, row, column) >= 0);
}

static bool create_stores(cannon *c) {
    for (cannon_matrix matrix = CANNON_A; matrix <= CANNON_C; matrix++) {
        c->stores[matrix] = calloc(store_count(c, matrix), sizeof(cannon_store));
        if (!c->stores[matrix]) return cannon_fail("no memory for the lists of blocks");
        for (int i = 0; i < store_count(c, matrix); i++)
            if (!create_store(c, matrix, i)) return false;
    }
    if (c->problem.block && !(c->stack = malloc(CANNON_STACK * sizeof *c->stack)))
        return cannon_fail("no memory for the stack of products");
    return true;
}

bool cannon_create(MPI_Comm comm, const cannon_problem *problem, cannon **created) {
    int ranks = 0;
    MPI_Comm_size(comm, &ranks);
    cannon *c = calloc(1, sizeof *c);
    if (!cannon_agree(comm, c ? is_valid(problem, ranks) : cannon_fail("no memory for a multiply")) || !c) {
        free(c);
        return false;
    }
    MPI_Comm_dup(comm, &c->comm);
    MPI_Comm_rank(comm, &c->rank);
    c->layout = cannon_layout_of(problem, ranks);
    c->problem = *problem;
    c->problem.grid[0] = c->layout.m.parts;
    c->problem.grid[1] = c->layout.n.parts;
    c->bytes_left = problem->most_bytes > 0 ? problem->most_bytes : INFINITY;
    c->processor = problem->on_gpu ? &cannon_gpu : &cannon_host;
    if (!cannon_halo_ok(halo_context_create(comm, NULL, &c->ctx)) ||
        !cannon_agree(comm, arrange_rings(c) && create_stores(c))) {
        cannon_destroy(c);
        return false;
    }
    *created = c;
    return true;
}

const cannon_problem *cannon_problem_of(const cannon *c) {
    return &c->problem;
}

/* The store in which a block's owner keeps it. */
static cannon_store *store_of(const cannon *c, cannon_matrix matrix, int row, int column) {
    return &c->stores[matrix][(matrix == CANNON_A ? column : row) % store_count(c, matrix)];
}

/* `row` and `column` are block numbers. */
static cannon_block describe_block(const cannon *c, cannon_matrix matrix, int row, int column) {
    const cannon_axis *rows = row_axis(c, matrix);
    const cannon_axis *columns = column_axis(c, matrix);
    const int grid_row = row % rows->parts / (matrix == CANNON_B ? store_count(c, matrix) : 1);
    const int grid_column = column % columns->parts / (matrix == CANNON_A ? store_count(c, matrix) : 1);
    cannon_block block = {.row = cannon_axis_first(rows, row),
                          .column = cannon_axis_first(columns, column),
                          .rows = cannon_axis_length(rows, row),
                          .columns = cannon_axis_length(columns, column),
                          .owner = grid_row * c->layout.n.parts + grid_column,
                          .stride = cannon_axis_stored(rows, row)};
    const cannon_store *store = store_of(c, matrix, row, column);
    const int64_t slot = block.owner == c->rank ? cannon_store_find(store, row, column) : -1;
    if (slot >= 0) block.data = store->values + slot * store->block_bytes;
    return block;
}

int64_t cannon_block_count(const cannon *c, cannon_matrix matrix) {
    int64_t count = 0;
    for (int i = 0; i < store_count(c, matrix); i++) count += c->stores[matrix][i].count;
    return count;
}

cannon_block cannon_block_at(const cannon *c, cannon_matrix matrix, int64_t index) {
    const cannon_store *store = c->stores[matrix];
    for (; index >= store->count; store++) index -= store->count;
    return describe_block(c, matrix, store->entries[index].row, store->entries[index].column);
}

cannon_block cannon_block_find(const cannon *c, cannon_matrix matrix, int row, int column) {
    return describe_block(c, matrix, cannon_axis_number(row_axis(c, matrix), row),
                          cannon_axis_number(column_axis(c, matrix), column));
}

bool cannon_block_touch(cannon *c, cannon_matrix matrix, int row, int column, cannon_block *block) {
    const cannon_axis *rows = row_axis(c, matrix);
    const cannon_axis *columns = column_axis(c, matrix);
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

static int by_row_and_column(const void *left, const void *right) {
    const cannon_entry *x = left;
    const cannon_entry *y = right;
    return x->row != y->row ? x->row - y->row : x->column - y->column;
}

/* Collective. A sparse ring's faces are planned for its fullest panel. */
static void find_fullest_panel(cannon *c, cannon_matrix matrix) {
    cannon_ring *ring = &c->rings[matrix];
    const cannon_store *stores = c->stores[matrix];
    for (int i = 0; i < ring->held; i++)
        if (stores[i].count > ring->most_blocks) ring->most_blocks = stores[i].count;
    MPI_Comm members = MPI_COMM_NULL;
    MPI_Comm_split(c->comm, ring->first_rank, 0, &members);
    MPI_Allreduce(MPI_IN_PLACE, &ring->most_blocks, 1, MPI_INT64_T, MPI_MAX, members);
    MPI_Comm_free(&members);
    ring->most_elements = ring->most_blocks * stores->rows * stores->columns;
}

static bool fill_own_panels(cannon *c, cannon_matrix matrix) {
    cannon_ring *ring = &c->rings[matrix];
    for (int i = 0; i < ring->held; i++) {
        cannon_store *store = &c->stores[matrix][i];
        cannon_panel *panel = &ring->own[i];
        panel->elements = store->count * store->rows * store->columns;
        if (!ring->most_blocks) continue;
        panel->blocks = store->count;
        panel->index = calloc(ring->most_blocks, sizeof *panel->index);
        if (!panel->index) return cannon_fail("no memory for the index of a panel of %s", ring->name);
        if (store->count) memcpy(panel->index, store->entries, store->count * sizeof *panel->index);
        qsort(panel->index, store->count, sizeof *panel->index, by_row_and_column);
        if (ring->size > 1 && !c->problem.on_gpu &&
            !cannon_store_move(store, c->ctx, CANNON_SHARED, ring->most_blocks * store->block_bytes))
            return false;
    }
    return true;
}

bool cannon_commit(cannon *c) {
    if (c->committed) return cannon_fail("the multiply is committed already");
    if (c->problem.block) {
        find_fullest_panel(c, CANNON_A);
        find_fullest_panel(c, CANNON_B);
    }
    const bool built = fill_own_panels(c, CANNON_A) && fill_own_panels(c, CANNON_B) && c->processor->open(c) &&
                       cannon_ring_build(&c->rings[CANNON_A], c->ctx) && cannon_ring_build(&c->rings[CANNON_B], c->ctx);
    c->committed = cannon_agree(c->comm, built) && cannon_ring_commit(&c->rings[CANNON_A]) &&
                   cannon_ring_commit(&c->rings[CANNON_B]);
    return c->committed;
}

int64_t cannon_buffer_bytes(const cannon *c) {
    return c->committed ? cannon_ring_buffer_bytes(&c->rings[CANNON_A]) + cannon_ring_buffer_bytes(&c->rings[CANNON_B])
                        : 0;
}

bool cannon_destroy(cannon *c) {
    if (!c) return true;
    if (c->processor->close) c->processor->close(c);
    for (int i = 0; i < 2; i++) cannon_ring_free(&c->rings[i], c->ctx);
    for (cannon_matrix matrix = CANNON_A; matrix <= CANNON_C; matrix++) {
        for (int i = 0; c->stores[matrix] && i < store_count(c, matrix); i++)
            cannon_store_free(&c->stores[matrix][i], c->ctx);
        free(c->stores[matrix]);
    }
    const halo_status status = halo_context_destroy(c->ctx);
    MPI_Comm_free(&c->comm);
    free(c->stack);
    free(c);
    return status == HALO_OK;
}
