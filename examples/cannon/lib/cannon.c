/* Sets a multiply up. */
#include "state.h"
#include "threads.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_valid(const cannon_problem *p, int ranks) {
    if (p->m < 0 || p->n < 0 || p->k < 0 || p->block < 0)
        return cannon_fail("sizes cannot be negative: m = %d, n = %d, k = %d, block = %d", p->m, p->n, p->k, p->block);
    if (p->type != HALO_TYPE_F32 && p->type != HALO_TYPE_F64 && !cannon_is_complex(p->type))
        return cannon_fail("type %d is none of F32, F64, C64 and C128", (int)p->type);
    if ((p->grid[0] || p->grid[1]) && (p->grid[0] < 1 || (int64_t)p->grid[0] * p->grid[1] != ranks))
        return cannon_fail("a grid of %d by %d does not have %d ranks", p->grid[0], p->grid[1], ranks);
    if (p->threads < 0) return cannon_fail("the number of threads cannot be negative: %d", p->threads);
    if (!cannon_sizes_are_valid(p->m_blocks, "M", p->m) || !cannon_sizes_are_valid(p->n_blocks, "N", p->n) ||
        !cannon_sizes_are_valid(p->k_blocks, "K", p->k))
        return false;
    const int lists = (p->m_blocks.count > 0) + (p->n_blocks.count > 0) + (p->k_blocks.count > 0);
    if (!p->block && lists % 3)
        return cannon_fail("only %d of M, N and K have a list of block sizes, so `block` cannot be 0", lists);
    if (!(p->filter >= 0) || (p->filter > 0 && !p->block && !lists))
        return cannon_fail("a filter of %g needs sparse matrices, and cannot be negative", p->filter);
    return true;
}

/* The problem's lists become the axes' own copies. */
static bool cut_axes(cannon *c) {
    cannon_axis *const axes[] = {&c->layout.m, &c->layout.n, &c->layout.k};
    cannon_sizes *const lists[] = {&c->problem.m_blocks, &c->problem.n_blocks, &c->problem.k_blocks};
    const bool has_side = c->problem.block > 0;
    for (int i = 0; i < 3; i++) {
        if (!cannon_axis_cut(axes[i], *lists[i])) return false;
        lists[i]->sizes = axes[i]->sizes;
        if (!has_side && axes[i]->block > c->problem.block) c->problem.block = axes[i]->block;
    }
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
    *store = (cannon_store){.rows = cannon_row_axis(c, matrix),
                            .columns = cannon_column_axis(c, matrix),
                            .element_bytes = size,
                            .bytes_left = &c->bytes_left};
    const bool sparse = c->problem.block > 0;
    const int rows = sparse ? store->rows->block : cannon_axis_length(store->rows, matrix == CANNON_B ? 0 : row);
    const int columns =
        sparse ? store->columns->block : cannon_axis_length(store->columns, matrix == CANNON_A ? 0 : column);
    const int64_t most = (int64_t)rows * columns;
    if (most > INT64_MAX / 2 / (int64_t)size)
        return cannon_fail("a block of %d by %d is too large for any memory", rows, columns);
    if (sparse) return true;
    if (matrix != CANNON_C) c->rings[matrix].most_elements = most;
    return cannon_store_move(store, c->ctx, c->problem.on_gpu ? CANNON_PINNED : CANNON_SHARED, most * size) &&
           (cannon_store_elements(store, row, column) == 0 || cannon_store_touch(store, row, column) >= 0);
}

static bool create_stores(cannon *c) {
    for (cannon_matrix matrix = CANNON_A; matrix <= CANNON_C; matrix++) {
        c->stores[matrix] = calloc(cannon_store_count(c, matrix), sizeof(cannon_store));
        if (!c->stores[matrix]) return cannon_fail("no memory for the lists of blocks");
        for (int i = 0; i < cannon_store_count(c, matrix); i++)
            if (!create_store(c, matrix, i)) return false;
    }
    if (c->problem.block && !(c->stacks = calloc(c->problem.threads, sizeof *c->stacks)))
        return cannon_fail("no memory for the stacks of products");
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
    c->problem.threads = cannon_threads(problem->threads);
    c->bytes_left = problem->most_bytes > 0 ? problem->most_bytes : INFINITY;
    c->processor = problem->on_gpu ? &cannon_gpu : &cannon_host;
    if (!cannon_halo_ok(halo_context_create(comm, NULL, &c->ctx)) ||
        !cannon_agree(comm, arrange_rings(c) && cut_axes(c) && create_stores(c))) {
        cannon_destroy(c);
        return false;
    }
    *created = c;
    return true;
}

const cannon_problem *cannon_problem_of(const cannon *c) {
    return &c->problem;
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
    int64_t most[2] = {0, 0};
    for (int i = 0; i < ring->held; i++) {
        if (stores[i].count > most[0]) most[0] = stores[i].count;
        if (stores[i].elements > most[1]) most[1] = stores[i].elements;
    }
    MPI_Comm members = MPI_COMM_NULL;
    MPI_Comm_split(c->comm, ring->first_rank, 0, &members);
    MPI_Allreduce(MPI_IN_PLACE, most, 2, MPI_INT64_T, MPI_MAX, members);
    MPI_Comm_free(&members);
    ring->most_blocks = most[0];
    ring->most_elements = most[1];
}

static bool fill_own_panels(cannon *c, cannon_matrix matrix) {
    cannon_ring *ring = &c->rings[matrix];
    for (int i = 0; i < ring->held; i++) {
        cannon_store *store = &c->stores[matrix][i];
        cannon_panel *panel = &ring->own[i];
        panel->elements = store->elements;
        if (!ring->most_blocks) continue;
        panel->blocks = store->count;
        panel->index = calloc(ring->most_blocks, sizeof *panel->index);
        if (!panel->index) return cannon_fail("no memory for the index of a panel of %s", ring->name);
        if (store->count) memcpy(panel->index, store->entries, store->count * sizeof *panel->index);
        qsort(panel->index, store->count, sizeof *panel->index, by_row_and_column);
        if (ring->size > 1 && !c->problem.on_gpu &&
            !cannon_store_move(store, c->ctx, CANNON_SHARED, ring->most_elements * store->element_bytes))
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

bool cannon_close(cannon *c) {
    if (!c) return true;
    if (c->processor->close) c->processor->close(c);
    for (int i = 0; i < 2; i++) cannon_ring_free(&c->rings[i], c->ctx);
    for (cannon_matrix matrix = CANNON_A; matrix <= CANNON_C; matrix++) {
        for (int i = 0; c->stores[matrix] && i < cannon_store_count(c, matrix); i++)
            cannon_store_free(&c->stores[matrix][i], c->ctx);
        free(c->stores[matrix]);
    }
    const halo_status status = halo_context_destroy(c->ctx);
    MPI_Comm_free(&c->comm);
    for (int i = 0; c->stacks && i < c->problem.threads; i++) {
        free(c->stacks[i].space.data);
        free(c->stacks[i].packed.data);
    }
    free(c->stacks);
    free(c->band.factors.data);
    free(c->band.rows.data);
    cannon_axis_free(&c->layout.m);
    cannon_axis_free(&c->layout.n);
    cannon_axis_free(&c->layout.k);
    free(c);
    return status == HALO_OK;
}

void cannon_destroy(cannon *c) {
    (void)cannon_close(c);
}
