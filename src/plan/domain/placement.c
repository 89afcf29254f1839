/*
 * Every cost is a sum over the axes, so the best split is found axis by axis. The state is how many parts of each
 * level are left for the remaining axes. The work depends on the divisors of the number of ranks, not on its size.
 *
 * For 12 ranks on one node, axis 0 may take 1, 2, 3, 4, 6 or 12 parts. If it takes 3, the best way to give 4 parts to
 * the later axes does not depend on how the 3 were used, so it is worked out once and kept.
 */
#include "plan/domain/placement.h"

#include "core/alloc.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* Most important first. */
enum { COST_EMPTY, COST_NODES, COST_NUMA, COST_RANKS, COST_SPEED, COSTS };

/* A face across the fastest axis is made of short rows, which cost more to copy. */
static const double short_row_cost = 1.5;

typedef struct {
    bool known, possible;
    int parts[HALO_LEVELS];
    double cost[COSTS];
} choice;

typedef struct {
    const halo_shape *shape;
    const int *ranks;
    halo_order order;
    HALO_ARRAY(int) divisors[HALO_LEVELS]; /* rising */
    choice *choices;                       /* by axis and state */
} search;

static halo_status list_divisors(search *s, int level, int number) {
    for (int divisor = 1; divisor <= number / divisor; divisor++)
        if (number % divisor == 0) HALO_TRY(HALO_PUSH(&s->divisors[level], divisor));
    for (size_t i = s->divisors[level].count; i-- > 0;) {
        const int small = s->divisors[level].items[i];
        if (number / small != small) HALO_TRY(HALO_PUSH(&s->divisors[level], number / small));
    }
    return HALO_OK;
}

static choice *choice_at(const search *s, int axis, const int left[]) {
    size_t at = (size_t)axis;
    for (int level = 0; level < HALO_LEVELS; level++) {
        size_t place = 0;
        while (place < s->divisors[level].count && s->divisors[level].items[place] != left[level]) place++;
        at = at * s->divisors[level].count + place;
    }
    return &s->choices[at];
}

/* The area of the cuts across an axis, as a share of the grid's volume. */
static double surface(const halo_shape *shape, int axis, int parts) {
    return parts == 1 ? 0 : (double)(parts - 1 + shape->periodic[axis]) / (double)shape->cells[axis];
}

static void add_costs(const search *s, int axis, choice *c) {
    const int domains = c->parts[0] * c->parts[1], blocks = domains * c->parts[2];
    const int speed = s->order == HALO_ORDER_C ? axis : s->shape->ndim - 1 - axis;
    if (blocks > s->shape->cells[axis]) c->cost[COST_EMPTY] += blocks / (double)s->shape->cells[axis];
    c->cost[COST_NODES] += surface(s->shape, axis, c->parts[0]);
    c->cost[COST_NUMA] += surface(s->shape, axis, domains);
    c->cost[COST_RANKS] += surface(s->shape, axis, blocks) * (speed == s->shape->ndim - 1 ? short_row_cost : 1);
    c->cost[COST_SPEED] += (double)speed * ((double)c->parts[0] + domains + blocks);
}

/* Sums that differ only by rounding are an alias. */
static bool cheaper(const choice *a, const choice *b) {
    for (int i = 0; i < COSTS; i++) {
        const double slack = 1e-12 * (a->cost[i] + b->cost[i]);
        if (a->cost[i] < b->cost[i] - slack) return true;
        if (a->cost[i] > b->cost[i] + slack) return false;
    }
    return false;
}

static const choice *best_choice(const search *s, int axis, const int left[]);

/* Tries every number of parts on `axis`, for `level` and those after it. */
static void try_parts(const search *s, int axis, const int left[], int level, int parts[], choice *best) {
    const bool last = axis == s->shape->ndim - 1;
    if (level < HALO_LEVELS) {
        for (size_t i = 0; i < s->divisors[level].count; i++) {
            parts[level] = s->divisors[level].items[i];
            if (last ? parts[level] == left[level] : left[level] % parts[level] == 0)
                try_parts(s, axis, left, level + 1, parts, best);
        }
        return;
    }
    if (s->ranks[axis] != 0 && s->ranks[axis] != parts[0] * parts[1] * parts[2]) return;
    const int rest[] = {left[0] / parts[0], left[1] / parts[1], left[2] / parts[2]};
    choice tried = last ? (choice){.known = true, .possible = true} : *best_choice(s, axis + 1, rest);
    for (int i = 0; i < HALO_LEVELS; i++) tried.parts[i] = parts[i];
    add_costs(s, axis, &tried);
    if (tried.possible && (!best->possible || cheaper(&tried, best))) *best = tried;
}

static const choice *best_choice(const search *s, int axis, const int left[]) {
    choice *best = choice_at(s, axis, left);
    if (!best->known) try_parts(s, axis, left, 0, (int[HALO_LEVELS]){0}, best);
    best->known = true;
    return best;
}

static halo_status choose(search *s, int left[], halo_placement *placement) {
    size_t states = (size_t)s->shape->ndim;
    for (int level = 0; level < HALO_LEVELS; level++) {
        HALO_TRY(list_divisors(s, level, left[level]));
        states *= s->divisors[level].count;
    }
    s->choices = halo_calloc(states, sizeof *s->choices);
    if (!s->choices) return HALO_ERR_MEMORY;
    placement->ndim = s->shape->ndim;
    for (int axis = 0; axis < s->shape->ndim; axis++) {
        const choice *best = best_choice(s, axis, left);
        for (int level = 0; level < HALO_LEVELS; level++) {
            placement->parts[level][axis] = best->parts[level];
            left[level] /= best->parts[level];
        }
    }
    return HALO_OK;
}

/* It has no padding, so it can be compared as bytes. */
typedef struct {
    int64_t ndim, order, parts[HALO_LEVELS];
    int64_t cells[HALO_MAX_DIMS], periodic[HALO_MAX_DIMS], ranks[HALO_MAX_DIMS];
} question;

static question question_of(const search *s, const int left[]) {
    question asked = {.ndim = s->shape->ndim, .order = s->order, .parts = {left[0], left[1], left[2]}};
    for (int axis = 0; axis < s->shape->ndim; axis++) {
        asked.cells[axis] = s->shape->cells[axis];
        asked.periodic[axis] = s->shape->periodic[axis];
        asked.ranks[axis] = s->ranks[axis];
    }
    return asked;
}

halo_status halo_placement_choose(const halo_shape *shape, const int ranks[], halo_order order,
                                  const halo_seating *seating, halo_placement *placement) {
    search s = {.shape = shape, .ranks = ranks, .order = order};
    int left[] = {seating->nranks / seating->per_node, seating->per_node / seating->per_numa, seating->per_numa};

    /* A preview of a large job asks the same for each of its ranks. */
    static _Thread_local question last;
    static _Thread_local halo_placement answer;
    const question asked = question_of(&s, left);
    const halo_status status = memcmp(&asked, &last, sizeof asked) == 0 ? HALO_OK : choose(&s, left, &answer);
    for (int level = 0; level < HALO_LEVELS; level++) free(s.divisors[level].items);
    free(s.choices);
    HALO_TRY(status);
    last = asked;
    *placement = answer;
    return HALO_OK;
}

int halo_placement_blocks(const halo_placement *placement, int axis) {
    return placement->parts[0][axis] * placement->parts[1][axis] * placement->parts[2][axis];
}

int halo_placement_seat(const halo_placement *placement, const int place[]) {
    int rest[HALO_MAX_DIMS], seat = 0, weight = 1;
    memcpy(rest, place, (size_t)placement->ndim * sizeof *place);
    for (int level = HALO_LEVELS - 1; level >= 0; level--) {
        for (int axis = placement->ndim - 1; axis >= 0; axis--) {
            const int parts = placement->parts[level][axis];
            if (parts == 1) continue;
            seat += rest[axis] % parts * weight;
            rest[axis] /= parts;
            weight *= parts;
        }
    }
    return seat;
}

void halo_placement_place(const halo_placement *placement, int seat, int place[]) {
    int weight[HALO_MAX_DIMS];
    for (int axis = 0; axis < placement->ndim; axis++) {
        place[axis] = 0;
        weight[axis] = 1;
    }
    for (int level = HALO_LEVELS - 1; level >= 0; level--) {
        for (int axis = placement->ndim - 1; axis >= 0; axis--) {
            const int parts = placement->parts[level][axis];
            place[axis] += seat % parts * weight[axis];
            seat /= parts;
            weight[axis] *= parts;
        }
    }
}
