#include "plan/match/facts.h"

#include <inttypes.h>
#include <stdio.h>

enum { PLAN_FIELDS, PLAN_REVERSE };

enum {
    FIELD_KIND,
    FIELD_GRID,
    FIELD_LOW_FOLD,
    FIELD_HIGH_FOLD,
    FIELD_JOIN_COUNT,
    FIELD_JOINS,
    FIELD_STAGGERED,
    FIELD_SHARED,
    FIELD_SOURCE,
    FIELD_ANTIPERIODIC,
    FIELD_ZERO_PIVOTS,
    FIELD_COMPONENT,
    FIELD_PARTNERS,
    FIELD_TYPE = FIELD_PARTNERS + HALO_PATCH_DIMS,
    FIELD_FURTHER_AXES,
    FIELD_FURTHER,
    FIELD_FACTS = FIELD_FURTHER + HALO_MAX_DIMS - 1
};

/* 0 for none, else the digits pivot, axis, along. */
static int64_t fold_fact(const halo_grid_field *grid, int end) {
    for (int axis = 0; axis < grid->ndim; axis++) {
        const halo_join *fold = halo_domain_fold_at(grid->domain, axis, end);
        if (fold) return 100 * (int)fold->pivot + 10 * axis + fold->along;
    }
    return 0;
}

/* Only among patches can a component take the values of another, so elsewhere it is each rank's own choice. */
static void list_patches(const halo_common *common, const halo_grid_field *grid, int64_t facts[FIELD_FACTS]) {
    const halo_joins *joins = halo_domain_joins(grid->domain);
    facts[FIELD_JOIN_COUNT] = (int64_t)joins->interfaces.count;
    facts[FIELD_JOINS] = (int64_t)(joins->digest % INT64_MAX);
    facts[FIELD_COMPONENT] = grid->is_pair ? -(grid->vector_axis + 1) : grid->vector_axis + 1;
    for (int axis = 0; axis < HALO_PATCH_DIMS; axis++)
        facts[FIELD_PARTNERS + axis] = grid->partners[axis] < 0 ? -1 : halo_common_group(common, grid->partners[axis]);
}

static void list_field(const halo_common *common, const halo_spec_entry *entry, int64_t facts[FIELD_FACTS]) {
    facts[FIELD_KIND] = entry->info.kind;
    /* A field and its source may lie on different ranks, and must still agree. */
    const halo_spec_entry *typed = entry->type == 0 && entry->source ? entry->source : entry;
    facts[FIELD_TYPE] = typed->type;
    facts[FIELD_FURTHER_AXES] = typed->nfurther;
    for (int i = 0; i < typed->nfurther; i++) facts[FIELD_FURTHER + i] = typed->further[i];
    for (int fact = FIELD_TYPE; typed->type == 0 && fact < FIELD_FACTS; fact++) facts[fact] = HALO_FACT_UNKNOWN;
    const halo_grid_field *grid = entry->grid;
    if (!grid) return;
    facts[FIELD_GRID] = grid->id;
    facts[FIELD_LOW_FOLD] = fold_fact(grid, 0);
    facts[FIELD_HIGH_FOLD] = fold_fact(grid, 1);
    facts[FIELD_SHARED] = grid->shared;
    for (int axis = 0; axis < grid->ndim; axis++) facts[FIELD_STAGGERED] |= grid->staggered[axis] << 2 * axis;
    facts[FIELD_ANTIPERIODIC] = grid->antiperiodic;
    facts[FIELD_ZERO_PIVOTS] = grid->zero_pivots;
    if (halo_domain_has_patches(grid->domain)) list_patches(common, grid, facts);
}

halo_status halo_facts_list(const halo_common *common, halo_fact_list *plan, halo_fact_list *fields) {
    HALO_TRY(HALO_PUSH(plan, (int64_t)halo_common_count(common)));
    HALO_TRY(HALO_PUSH(plan, common->spec->reverse));
    for (int group = 0; group < halo_common_count(common); group++) {
        int64_t facts[FIELD_FACTS] = {0};
        list_field(common, halo_common_entry(common, group), facts);
        facts[FIELD_SOURCE] = halo_common_entry(common, group)->source ? halo_common_giver(common, group) : -1;
        for (int fact = 0; fact < FIELD_FACTS; fact++) HALO_TRY(HALO_PUSH(fields, facts[fact]));
    }
    return HALO_OK;
}

static halo_tuple describe_plan(size_t fact, int64_t value) {
    halo_tuple words = {"is forward"};
    if (fact == PLAN_FIELDS)
        (void)snprintf(words.chars, sizeof words, "has %" PRId64 " grid or numbered fields", value);
    else if (value != 0)
        (void)snprintf(words.chars, sizeof words, "is reversed with %s", halo_op_name((halo_op)value));
    return words;
}

#define SAY(...) (void)snprintf(words.chars, sizeof words, __VA_ARGS__)

static halo_tuple describe_fold(int end, int value) {
    static const char *const pivots[] = {"", "CENTER", "CORNER", "SIDE", "POLE"};
    halo_tuple words;
    if (value == 0)
        SAY("has no fold at a %s end", halo_end_name(end));
    else
        SAY("has a %s fold at the %s end of axis " HALO_INDEX "%d, along axis " HALO_INDEX "%d,", pivots[value / 100],
            halo_end_name(end), value / 10 % 10, value % 10);
    return words;
}

/* Unpacks a number of `bits` for each axis. */
static halo_tuple describe_axes(const halo_spec_entry *entry, int64_t value, int bits) {
    int64_t numbers[HALO_MAX_DIMS];
    for (int axis = 0; axis < HALO_MAX_DIMS; axis++) numbers[axis] = value >> bits * axis & ((1 << bits) - 1);
    return halo_tuple_of(entry->grid->ndim, numbers);
}

static halo_tuple describe_role(const halo_common *common, int fact, int64_t value) {
    halo_tuple words;
    if (fact == FIELD_COMPONENT && value == 0)
        SAY("is a scalar");
    else if (fact == FIELD_COMPONENT)
        SAY("is component " HALO_INDEX "%lld of a %s", llabs(value) - 1, value < 0 ? "pair" : "vector");
    else
        SAY("has %.80s as its partner for axis " HALO_INDEX "%d",
            value < 0 ? "nothing" : halo_entry_label(halo_common_entry(common, (int)value)), fact - FIELD_PARTNERS);
    return words;
}

static halo_tuple describe_field(const halo_common *common, const halo_spec_entry *entry, int fact, int64_t value) {
    static const char *const shared[] = {"KEEP", "OWNER", "SUM", "OWNER_BELOW"};
    if (fact >= FIELD_COMPONENT && fact < FIELD_TYPE) return describe_role(common, fact, value);
    halo_tuple words;
    switch (fact) {
    case FIELD_KIND: SAY("is %s", value == HALO_FIELD_GRID ? "a field on a grid" : "a numbered field"); break;
    case FIELD_GRID: SAY("lies on grid %" PRId64, value); break;
    case FIELD_LOW_FOLD:
    case FIELD_HIGH_FOLD: return describe_fold(fact == FIELD_HIGH_FOLD, (int)value);
    case FIELD_STAGGERED: SAY("is staggered as %.32s", describe_axes(entry, value, 2).chars); break;
    case FIELD_ANTIPERIODIC: SAY("is antiperiodic as %.32s", describe_axes(entry, value, 1).chars); break;
    case FIELD_ZERO_PIVOTS: SAY("%s its pivots", value ? "zeroes" : "keeps"); break;
    case FIELD_SHARED: SAY("treats shared points as %s", shared[value]); break;
    case FIELD_SOURCE:
        if (value < 0) SAY("has no source");
        if (value >= 0) SAY("has the grid or numbered field " HALO_INDEX "%" PRId64 " as its source", value);
        break;
    case FIELD_TYPE: SAY("has type %s", halo_datatype_info((halo_datatype)value)->name); break;
    case FIELD_FURTHER_AXES: SAY("has %" PRId64 " further axes", value); break;
    default: SAY("has extent %" PRId64 " on further axis " HALO_INDEX "%d", value, fact - FIELD_FURTHER);
    }
    return words;
}

halo_status halo_facts_explain(const halo_common *common, int set, const halo_dispute *dispute) {
    const int group = (int)(dispute->index / FIELD_FACTS), fact = (int)(dispute->index % FIELD_FACTS);
    halo_tuple words[2];
    for (int i = 0; i < 2; i++)
        words[i] = set == 0 ? describe_plan(dispute->index, dispute->value[i])
                            : describe_field(common, halo_common_entry(common, group), fact, dispute->value[i]);
    const bool either = set != 0 && fact >= FIELD_TYPE && halo_common_entry(common, group)->source;
    return HALO_FAIL(HALO_ERR_MISMATCH, "%s%s %s on rank %d, but %s on rank %d",
                     set == 0 ? "the plan" : halo_entry_label(halo_common_entry(common, group)),
                     either ? ", or its source," : "", words[0].chars, dispute->rank[0], words[1].chars,
                     dispute->rank[1]);
}

bool halo_facts_dispute_join_count(const halo_dispute *dispute) {
    return dispute->index % FIELD_FACTS == FIELD_JOIN_COUNT;
}

const halo_spec_entry *halo_facts_disputed_joins(const halo_common *common, int set, const halo_dispute *dispute) {
    if (set == 0 || (dispute->index % FIELD_FACTS != FIELD_JOINS && !halo_facts_dispute_join_count(dispute)))
        return NULL;
    return halo_common_entry(common, (int)(dispute->index / FIELD_FACTS));
}
