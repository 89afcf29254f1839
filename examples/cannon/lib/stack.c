#include "state.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

/* A block of B that comes from memory serves up to BAND_ROWS products. Lookups in C are announced AHEAD of time. */
enum { BAND_ROWS = 8, AHEAD = 12, LINE = 64 };

static bool no_memory(size_t bytes) {
    return cannon_fail("this rank has no memory for a stack of products, which needs %zu bytes", bytes);
}

bool cannon_space_reserve(cannon_space *space, size_t bytes) {
    if (space->data && bytes <= space->bytes) return true;
    free(space->data);
    space->bytes = (bytes + bytes / 4) / LINE * LINE + LINE;
    space->data = aligned_alloc(LINE, space->bytes);
    return space->data || no_memory(bytes);
}

/*
 * A row of B's panel ends where the next begins. One more closes the list. The rows' numbers are also cut into equal
 * ranges, at most one for each row, so that a search need not pass through the whole list.
 */
typedef struct {
    int row;
    int range_start; /* in the list's element i: the place of the first row in range i, or after it */
    const cannon_entry *first;
} panel_row;

static void index_rows(cannon_band *band, int64_t span) {
    panel_row *rows = band->rows.data;
    while ((span - 1) >> band->range_bits >= band->row_count) band->range_bits++;
    for (int range = 0, at = 0; range <= band->row_count; range++) {
        while (at < band->row_count && (int64_t)(rows[at].row - rows->row) >> band->range_bits < range) at++;
        rows[range].range_start = at;
    }
}

bool cannon_band_begin(cannon_band *band, const cannon_panel *a, const cannon_panel *b) {
    *band = (cannon_band){.a = a, .taken = b->blocks ? 0 : a->blocks, .factors = band->factors, .rows = band->rows};
    if (!cannon_band_has_more(band)) return true;
    const cannon_entry *end = b->index + b->blocks;
    const int64_t span = (int64_t)end[-1].row - b->index->row + 1;
    if (!cannon_space_reserve(&band->rows, ((span < b->blocks ? span : b->blocks) + 1) * sizeof(panel_row)))
        return false;
    panel_row *rows = band->rows.data;
    for (const cannon_entry *entry = b->index; entry < end; entry++)
        if (entry == b->index || entry->row != entry[-1].row)
            rows[band->row_count++] = (panel_row){entry->row, 0, entry};
    rows[band->row_count] = (panel_row){INT_MAX, 0, end};
    index_rows(band, span);
    return true;
}

bool cannon_band_has_more(const cannon_band *band) {
    return band->pieces_cut < band->pieces || band->taken < band->a->blocks;
}

/* This row of B's panel, or another if it has no blocks. */
static const panel_row *find_row(const cannon_band *band, int row) {
    const panel_row *rows = band->rows.data;
    const int64_t range = (int64_t)(row - rows->row) >> band->range_bits;
    if (row < rows->row || range >= band->row_count) return rows;
    const panel_row *low = rows + rows[range].range_start;
    for (int64_t count = rows[range + 1].range_start - rows[range].range_start; count > 0; count /= 2)
        low += (count - count / 2) & -(int64_t)(low[count / 2].row < row);
    return low;
}

static bool add_factor(cannon_band *band, cannon_factor factor) {
    cannon_space *space = &band->factors;
    if ((band->count + 1) * sizeof factor > space->bytes) {
        const size_t bytes = 2 * (band->count + 1) * sizeof factor;
        void *larger = realloc(space->data, bytes);
        if (!larger) return no_memory(bytes);
        *space = (cannon_space){larger, bytes};
    }
    ((cannon_factor *)space->data)[band->count++] = factor;
    if (factor.block->column < band->least) band->least = factor.block->column;
    if (factor.block->column > band->most) band->most = factor.block->column;
    return true;
}

static double flops_per_term(const cannon *c) {
    return cannon_is_complex(c->problem.type) ? 8 : 2;
}

/* Takes the next block row of A, and adds the work of its factors to `work`. */
static bool take_row(cannon *c, cannon_stack_limits *work) {
    cannon_band *band = &c->band;
    const cannon_entry *index = band->a->index;
    const int row = index[band->taken].row;
    while (band->taken < band->a->blocks && index[band->taken].row == row) {
        const cannon_entry *block = &index[band->taken++];
        const panel_row *partners = find_row(band, block->column);
        if (partners->row != block->column) continue;
        const cannon_entry *first = partners[0].first;
        const cannon_entry *end = partners[1].first;
        const cannon_factor factor = {.block = block,
                                      .first = first,
                                      .end = end,
                                      .row = row,
                                      .rows = cannon_axis_stored(&c->layout.m, row),
                                      .depth = cannon_axis_stored(&c->layout.k, block->column),
                                      .area = (double)cannon_axis_length(&c->layout.m, row) *
                                              cannon_axis_length(&c->layout.k, block->column)};
        if (!add_factor(band, factor)) return false;
        work->products += (double)(end - first);
        work->flops += flops_per_term(c) * factor.area * c->layout.n.block * (double)(end - first);
        work->factor_bytes += factor.area * (double)c->stores[CANNON_A]->element_bytes;
    }
    return true;
}

static bool take_band(cannon *c) {
    cannon_band *band = &c->band;
    const cannon_stack_limits *most = &c->processor->stack;
    cannon_stack_limits work = {0};
    double stacks = 0;
    band->count = band->most = band->pieces_cut = 0;
    band->least = INT_MAX;
    for (int rows = 0; band->taken < band->a->blocks && (rows < BAND_ROWS || stacks < most->least); rows++) {
        if (!take_row(c, &work)) return false;
        stacks = fmax(work.products / most->products,
                      fmax(work.flops / most->flops, work.factor_bytes / most->factor_bytes));
    }
    band->pieces = (int)fmax(1, fmin(ceil(stacks), (double)band->most - band->least + 1));
    return true;
}

bool cannon_stack_cut(cannon *c, cannon_stack *stack) {
    cannon_band *band = &c->band;
    if (band->pieces_cut == band->pieces && !take_band(c)) return false;
    const int piece = band->pieces_cut++;
    const int64_t span = (int64_t)band->most - band->least + 1;
    const int64_t low = band->least + span * piece / band->pieces;
    const int64_t high = band->least + span * (piece + 1) / band->pieces;
    const cannon_factor *all = band->factors.data;
    int64_t factors = 0;
    int64_t products = 0;
    for (int64_t i = 0; i < band->count; i++)
        if (all[i].block->column >= low && all[i].block->column < high)
            factors++, products += all[i].end - all[i].first;
    const size_t per_product = 2 * sizeof(cannon_product) + sizeof(cannon_target);
    if (!cannon_space_reserve(&stack->space, factors * sizeof *all + products * per_product)) return false;
    stack->factors = stack->space.data;
    stack->products = (cannon_product *)(stack->factors + factors);
    stack->spare = stack->products + products;
    stack->targets = (cannon_target *)(stack->spare + products);
    stack->continues = piece > 0;
    stack->factor_count = 0;
    for (int64_t i = 0; i < band->count; i++)
        if (all[i].block->column >= low && all[i].block->column < high) stack->factors[stack->factor_count++] = all[i];
    return true;
}

/* A factor all of whose products are filtered out leaves the stack. */
static void list_products(cannon_stack *stack, double filter) {
    cannon_product *next = stack->products;
    uint32_t kept = 0;
    int64_t skipped = 0;
    double dropped = 0;
    for (const cannon_factor *factor = stack->factors; factor < stack->factors + stack->factor_count; factor++) {
        const cannon_product *before = next;
        const double norm = factor->block->norm;
        for (const cannon_entry *b = factor->first, *end = factor->end; b < end; b++) {
            if (norm * b->norm < filter)
                skipped++, dropped += norm * b->norm;
            else
                *next++ = (cannon_product){b->column, kept, b->offset};
        }
        if (next > before) stack->factors[kept++] = *factor;
    }
    stack->factor_count = kept;
    stack->product_count = next - stack->products;
    stack->stats = (cannon_stats){.products = stack->product_count, .skipped = skipped, .dropped = dropped};
}

/* Each product writes its target anew. A branch at the end of a target would be mispredicted, and cost more. */
static void list_targets(const cannon *c, cannon_stack *stack) {
    const cannon_axis columns = c->layout.n;
    const cannon_factor *factors = stack->factors;
    const cannon_product *products = stack->products;
    cannon_target *targets = stack->targets;
    uint64_t last = UINT64_MAX;
    int64_t count = 0;
    int64_t first = 0;
    double terms = 0;
    for (int64_t i = 0, end = stack->product_count; i < end; i++) {
        const cannon_factor *factor = &factors[products[i].index];
        const uint64_t place = (uint64_t)products[i].key << 32 | (uint32_t)factor->row;
        const int64_t begins = place != last;
        last = place;
        count += begins;
        first += (i - first) & -begins;
        targets[count - 1] = (cannon_target){factor->row, (int)products[i].key, (int)(i + 1 - first), false, first, -1};
        terms += factor->area * cannon_axis_length(&columns, (int)products[i].key);
    }
    stack->target_count = count;
    stack->stats.flops = flops_per_term(c) * terms;
}

static void expect_later_target(const cannon *c, const cannon_stack *stack, int64_t i) {
    if (i + AHEAD < stack->target_count)
        cannon_store_expect(c->stores[CANNON_C], stack->targets[i + AHEAD].row, stack->targets[i + AHEAD].column);
}

void cannon_stack_list(const cannon *c, cannon_stack *stack) {
    list_products(stack, c->problem.filter);
    cannon_sort(&stack->products, &stack->spare, stack->product_count);
    list_targets(c, stack);
    /* Placing looks for them anyway, so this pays only where threads share it. */
    for (int64_t i = 0; c->problem.threads > 1 && i < stack->target_count; i++) {
        cannon_target *target = &stack->targets[i];
        expect_later_target(c, stack, i);
        target->offset = cannon_store_find(c->stores[CANNON_C], target->row, target->column);
    }
}

bool cannon_stack_place(cannon *c, cannon_stack *stack) {
    for (int64_t i = 0; i < stack->target_count; i++) {
        cannon_target *target = &stack->targets[i];
        if (target->offset >= 0) continue;
        expect_later_target(c, stack, i);
        target->offset = cannon_store_claim(c->stores[CANNON_C], target->row, target->column, &target->is_new);
        if (target->offset < 0) return false;
    }
    c->stats.products += stack->stats.products;
    c->stats.skipped += stack->stats.skipped;
    c->stats.dropped += stack->stats.dropped;
    c->stats.flops += stack->stats.flops;
    return true;
}
