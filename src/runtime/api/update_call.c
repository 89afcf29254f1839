#include "runtime/api/update_call.h"

#include "plan/spec/pattern.h"
#include "runtime/api/pattern.h"
#include "runtime/meeting.h"

#include <halo/pattern.h>
#include <stdlib.h>
#include <string.h>

static uint64_t mix(uint64_t hash, uint64_t value) {
    hash = (hash ^ value) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 32;
}

static uint64_t hash_name(const char *name) {
    if (!name) return 0;
    uint64_t hash = strlen(name), word = 0;
    size_t left = hash;
    for (; left >= sizeof word; left -= sizeof word, name += sizeof word) {
        memcpy(&word, name, sizeof word);
        hash = mix(hash, word);
    }
    for (word = 1; left > 0; left--) word = word << 8 | (unsigned char)*name++;
    return mix(hash, word);
}

uint64_t halo_update_hash(const halo_update_call *call) {
    uint64_t hash = mix(hash_name(call->name), (uint64_t)call->depth << 32 ^ (uint64_t)call->lane << 8 ^
                                                   (uint64_t)call->op << 4 ^ (uint64_t)call->stencil);
    for (int axis = 0; call->lo && axis < call->ndim; axis++)
        hash = mix(hash, (uint64_t)call->lo[axis] << 32 ^ (uint64_t)call->hi[axis]);
    for (int i = 0; i < call->narrays; i++) {
        const halo_view *view = halo_update_views(call, i);
        uint64_t kind = (uint64_t)view->type;
        for (int axis = call->ndim; axis < view->ndim && axis < HALO_MAX_DIMS; axis++)
            kind = kind * 1021 + (uint64_t)view->extent[axis];
        hash = mix(hash, kind << 40 ^ kind >> 24 ^ (call->like ? (uintptr_t)call->like[i] : 0));
    }
    return hash;
}

bool halo_update_is_like(const halo_update_call *known, const halo_update_call *call) {
    if (known->narrays != call->narrays || known->depth != call->depth || known->op != call->op ||
        known->stencil != call->stencil || known->lane != call->lane || !known->like != !call->like)
        return false;
    for (int axis = 0; call->lo && axis < call->ndim; axis++)
        if (known->lo[axis] != call->lo[axis] || known->hi[axis] != call->hi[axis]) return false;
    for (int i = 0; i < call->narrays; i++) {
        const halo_view *was = halo_update_views(known, i), *is = halo_update_views(call, i);
        if (was->type != is->type || was->ndim != is->ndim || (call->like && known->like[i] != call->like[i]))
            return false;
        for (int axis = call->ndim; axis < was->ndim; axis++)
            if (was->extent[axis] != is->extent[axis]) return false;
    }
    return true;
}

/* The facts of a call, and those of each array, in the order in which a difference is the most telling. */
enum { GRID, NAME, NARRAYS, OP, DEPTH, STENCIL, WIDTHS, LANE = WIDTHS + 2 * HALO_MAX_DIMS, NUMBER, CALL_FACTS };
enum { PATTERN, COMPONENT, TYPE, RANK, FURTHER, ARRAY_FACTS = FURTHER + HALO_MAX_DIMS - 1 };

enum { NAME_BYTES = 200 };

typedef struct {
    char chars[NAME_BYTES + 8];
} words;

#define SAY(...) ((void)snprintf(said.chars, sizeof said.chars, __VA_ARGS__), said)

static void list_call(const halo_update_call *call, int64_t number, int64_t facts[CALL_FACTS]) {
    facts[NAME] = (int64_t)(hash_name(call->name) >> 2);
    facts[NARRAYS] = call->narrays;
    facts[OP] = call->op;
    facts[DEPTH] = call->depth;
    facts[STENCIL] = call->stencil;
    for (int axis = 0; call->lo && axis < call->ndim; axis++)
        facts[WIDTHS + 2 * axis] = call->lo[axis], facts[WIDTHS + 2 * axis + 1] = call->hi[axis];
    facts[LANE] = call->lane;
    facts[NUMBER] = number;
}

static void list_array(const halo_update_call *call, int array, int64_t facts[ARRAY_FACTS]) {
    const halo_view *view = halo_update_views(call, array);
    if (call->like) {
        const halo_grid_field *settings = halo_pattern_settings(call->like[array]->plan->spec);
        facts[PATTERN] = call->like[array]->plan->pattern->number;
        facts[COMPONENT] = (settings->is_pair ? -1 : 1) * (int64_t)(settings->vector_axis + 1);
    }
    facts[TYPE] = view->type;
    facts[RANK] = view->ndim;
    for (int axis = call->ndim; axis < view->ndim; axis++) facts[FURTHER + axis - call->ndim] = view->extent[axis];
}

static words name_of(const char *name) {
    words said;
    return name ? SAY("\"%.*s\"", NAME_BYTES, name) : SAY("not given");
}

static words call_value(size_t fact, int64_t value) {
    static const char *const ops[] = {"forward", "SUM in reverse", "MIN in reverse", "MAX in reverse"};
    static const char *const stencils[] = {"that of the patterns", "STAR", "BOX"};
    words said;
    if (fact == OP) return SAY("%s", ops[value]);
    if (fact == STENCIL) return SAY("%s", stencils[value]);
    if (fact == DEPTH && value == HALO_DEPTH_ALL) return SAY("not given");
    return SAY("%s%lld", fact == GRID || fact == LANE || fact == NUMBER ? HALO_INDEX : "", (long long)value);
}

static words call_subject(size_t fact) {
    static const char *const subjects[CALL_FACTS] = {"the grid",
                                                     "the name",
                                                     "the number of arrays",
                                                     "the operation",
                                                     "the depth",
                                                     "the stencil",
                                                     [LANE] = "the first set of buffers that no update in flight holds",
                                                     [NUMBER] = "the update's number on this grid"};
    words said;
    if (subjects[fact]) return SAY("%s", subjects[fact]);
    return SAY("the width at the %s end of axis " HALO_INDEX "%zu", (fact - WIDTHS) % 2 ? "high" : "low",
               (fact - WIDTHS) / 2);
}

static halo_status differ(words subject, words first, words second, const int ranks[2]) {
    return HALO_FAIL(HALO_ERR_MISMATCH, "%s is %s on rank %d, but %s on rank %d; all ranks must make the same update",
                     subject.chars, first.chars, ranks[0], second.chars, ranks[1]);
}

static halo_status explain_call(const halo_dispute *dispute) {
    return differ(call_subject(dispute->index), call_value(dispute->index, dispute->value[0]),
                  call_value(dispute->index, dispute->value[1]), dispute->rank);
}

static words array_value(size_t fact, int64_t value) {
    words said;
    if (fact == COMPONENT && value == 0) return SAY("a scalar's");
    if (fact == COMPONENT)
        return SAY("that of component " HALO_INDEX "%lld of a %s", llabs(value) - 1, value < 0 ? "pair" : "vector");
    if (fact == TYPE) return SAY("%s", halo_datatype_info((halo_datatype)value)->name);
    return SAY("%s%lld", fact == PATTERN ? "pattern " HALO_INDEX : "", (long long)value);
}

static halo_status explain_array(const halo_dispute *dispute) {
    static const char *const subjects[] = {"the pattern", "the pattern", "the type", "the number of axes"};
    const size_t array = dispute->index / ARRAY_FACTS, fact = dispute->index % ARRAY_FACTS;
    words said;
    return differ(fact < FURTHER ? SAY("%s of array " HALO_INDEX "%zu", subjects[fact], array)
                                 : SAY("the extent of further axis " HALO_INDEX "%zu of array " HALO_INDEX "%zu",
                                       fact - FURTHER, array),
                  array_value(fact, dispute->value[0]), array_value(fact, dispute->value[1]), dispute->rank);
}

static halo_status compare_calls(halo_group *group, halo_status status, const halo_update_call *call, int64_t grid,
                                 int64_t *number) {
    int64_t facts[CALL_FACTS] = {grid};
    if (status == HALO_OK) list_call(call, *number, facts);
    halo_dispute dispute = {.index = CALL_FACTS};
    status = halo_group_compare(group, status, facts, CALL_FACTS, &dispute);
    if (dispute.index == CALL_FACTS) return status;
    if (dispute.index == NUMBER) return halo_group_reduce(group, number, 1, MPI_INT64_T, MPI_MAX);
    if (dispute.index != NAME) return explain_call(&dispute);
    words names[2] = {name_of(call->name), name_of(call->name)};
    for (int i = 0; i < 2; i++) HALO_TRY(halo_group_broadcast(group, &names[i], sizeof names[i], dispute.rank[i]));
    return differ(call_subject(NAME), names[0], names[1], dispute.rank);
}

/* Equal calls are known to all ranks or to none, unless they have disagreed on what is in flight. */
static halo_status compare_arrays(halo_group *group, const halo_update_call *call, halo_update_place place) {
    const size_t of_arrays = (size_t)call->narrays * ARRAY_FACTS, count = of_arrays + 2;
    int64_t *facts = halo_calloc(count, sizeof *facts);
    for (int i = 0; facts && i < call->narrays; i++) list_array(call, i, facts + (size_t)i * ARRAY_FACTS);
    if (facts) facts[of_arrays] = place.site, facts[of_arrays + 1] = place.plan;
    halo_dispute dispute = {.index = count};
    const halo_status status = halo_group_compare(group, facts ? HALO_OK : HALO_ERR_MEMORY, facts, count, &dispute);
    free(facts);
    if (dispute.index == count) return status;
    if (dispute.index < of_arrays) return explain_array(&dispute);
    return HALO_FAIL(status,
                     "rank %d and rank %d have made other updates, or other changes to the grid, before this one",
                     dispute.rank[0], dispute.rank[1]);
}

/* A disagreement that the plan does not mind would still make later calls hit on some ranks and miss on others. */
halo_status halo_update_meet(halo_context *ctx, halo_status status, const halo_update_call *call,
                             halo_update_place place, int64_t *number) {
    HALO_TRY(halo_context_enter(ctx, HALO_MEET_UPDATE, status));
    HALO_TRY(compare_calls(&ctx->group, status, call, place.grid, number));
    return compare_arrays(&ctx->group, call, place);
}

static bool find_dispute(const int64_t first[], const int64_t second[], size_t count, halo_dispute *dispute) {
    for (size_t i = 0; i < count; i++) {
        if (first[i] == second[i]) continue;
        dispute->index += i;
        dispute->value[0] = first[i], dispute->value[1] = second[i];
        return true;
    }
    return false;
}

halo_status halo_update_explain(const halo_update_call calls[2], const int64_t numbers[2], const int ranks[2]) {
    int64_t facts[2][CALL_FACTS] = {0};
    for (int i = 0; i < 2; i++) list_call(&calls[i], numbers[i], facts[i]);
    halo_dispute dispute = {.rank = {ranks[0], ranks[1]}};
    const bool found = find_dispute(facts[0], facts[1], CALL_FACTS, &dispute);
    if (found && dispute.index == NAME)
        return differ(call_subject(NAME), name_of(calls[0].name), name_of(calls[1].name), ranks);
    if (found && dispute.index != NUMBER) return explain_call(&dispute);
    for (int array = 0; array < calls[0].narrays; array++) {
        int64_t own[2][ARRAY_FACTS] = {0};
        for (int i = 0; i < 2; i++) list_array(&calls[i], array, own[i]);
        halo_dispute within = {.index = (size_t)array * ARRAY_FACTS, .rank = {ranks[0], ranks[1]}};
        if (find_dispute(own[0], own[1], ARRAY_FACTS, &within)) return explain_array(&within);
    }
    return found ? explain_call(&dispute) : HALO_ERR_MISMATCH;
}
