#include "plan/match/facts.h"

#include <inttypes.h>
#include <stdio.h>

enum { PLAN_FIELDS, PLAN_REVERSE };

enum {
    FIELD_KIND,
    FIELD_GRID,
    FIELD_LOW_FOLD,
    FIELD_HIGH_FOLD,
    FIELD_STAGGERED,
    FIELD_SHARED,
    FIELD_SOURCE,
    FIELD_TYPE,
    FIELD_FURTHER_AXES,
    FIELD_FURTHER,
    FIELD_FACTS = FIELD_FURTHER + HALO_MAX_DIMS - 1
};

/* 0 for none, else the digits pivot, axis, along. */
static int64_t fold_fact(const halo_grid_field *grid, int end) {
    for (int axis = 0; axis < grid->ndim; axis++) {
        const halo_fold *fold = halo_domain_fold_at(grid->domain, axis, end);
        if (fold) return 100 * (int)fold->pivot + 10 * axis + fold->along;
    }
    return 0;
}

static void list_field(const halo_spec_entry *entry, int64_t facts[FIELD_FACTS]) {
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
    for (int axis = 0; axis < grid->ndim; axis++) facts[FIELD_STAGGERED] |= grid->staggered[axis] << axis;
}

halo_status halo_facts_list(const halo_common *common, halo_fact_list *plan, halo_fact_list *fields) {
    HALO_TRY(HALO_PUSH(plan, (int64_t)halo_common_count(common)));
    HALO_TRY(HALO_PUSH(plan, common->spec->reverse));
    for (int group = 0; group < halo_common_count(common); group++) {
        int64_t facts[FIELD_FACTS] = {0};
        list_field(halo_common_entry(common, group), facts);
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
    halo_tuple words;
    if (value == 0)
        SAY("has no fold at a %s end", halo_end_name(end));
    else
        SAY("has a %s fold at the %s end of axis " HALO_INDEX "%d, along axis " HALO_INDEX "%d,",
            value / 100 == HALO_PIVOT_CENTER ? "CENTER" : "CORNER", halo_end_name(end), value / 10 % 10, value % 10);
    return words;
}

static halo_tuple describe_field(const halo_spec_entry *entry, int fact, int64_t value) {
    static const char *const shared[] = {"KEEP", "OWNER", "SUM"};
    int64_t staggered[HALO_MAX_DIMS];
    for (int axis = 0; axis < HALO_MAX_DIMS; axis++) staggered[axis] = value >> axis & 1;
    halo_tuple words;
    switch (fact) {
    case FIELD_KIND: SAY("is %s", value == HALO_FIELD_GRID ? "a field on a grid" : "a numbered field"); break;
    case FIELD_GRID: SAY("lies on grid %" PRId64, value); break;
    case FIELD_LOW_FOLD:
    case FIELD_HIGH_FOLD: return describe_fold(fact == FIELD_HIGH_FOLD, (int)value);
    case FIELD_STAGGERED: SAY("is staggered as %.32s", halo_tuple_of(entry->grid->ndim, staggered).chars); break;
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
                            : describe_field(halo_common_entry(common, group), fact, dispute->value[i]);
    const bool either = set != 0 && fact >= FIELD_TYPE && halo_common_entry(common, group)->source;
    return HALO_FAIL(HALO_ERR_MISMATCH, "%s%s %s on rank %d, but %s on rank %d",
                     set == 0 ? "the plan" : halo_entry_label(halo_common_entry(common, group)),
                     either ? ", or its source," : "", words[0].chars, dispute->rank[0], words[1].chars,
                     dispute->rank[1]);
}
