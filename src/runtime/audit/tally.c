/*
 * Each of n ranks hashes its facts to two words, a and b. If all are equal, n times the sum of a * b is the sum of a
 * times the sum of b. Otherwise that is about as likely as any equation modulo 2^64. Only a failure takes more steps.
 */
#include "runtime/audit/tally.h"

#include "runtime/audit/checksum.h"

#include <assert.h>

/* A rank with no cells knows only the facts before TYPE. */
enum { GRID, PATTERN, RESULT, SHARED, POINTS, TYPE = POINTS + HALO_MAX_DIMS, NFURTHER, FURTHER };
enum { FACTS = FURTHER + HALO_MAX_DIMS };

typedef struct {
    uint64_t n, a, b, ab;
} moments;

static moments moments_of(const int64_t facts[], int count) {
    uint64_t a = 1;
    for (int i = 0; i < count; i++) a += halo_scramble((uint64_t)facts[i] + (uint64_t)(i + 1) * 0x9e3779b97f4a7c15U);
    const uint64_t b = halo_scramble(a);
    return (moments){1, a, b, a * b};
}

static bool are_alike(const moments *sums) {
    return sums->n * sums->ab == sums->a * sums->b;
}

static void list_facts(const halo_tally_call *call, int64_t facts[FACTS]) {
    const halo_spec_entry *array = call->array;
    facts[GRID] = call->grid;
    facts[PATTERN] = call->pattern;
    facts[RESULT] = call->result;
    facts[SHARED] = array->grid->shared;
    for (int axis = 0; axis < array->grid->ndim; axis++) facts[POINTS + axis] = array->grid->staggered[axis];
    facts[TYPE] = array->type;
    facts[NFURTHER] = array->nfurther;
    for (int axis = 0; axis < array->nfurther; axis++) facts[FURTHER + axis] = array->further[axis];
    for (int i = TYPE; array->type == 0 && i < FACTS; i++) facts[i] = HALO_FACT_UNKNOWN;
}

static halo_status explain(const halo_dispute *dispute) {
    const int *rank = dispute->rank;
    const size_t fact = dispute->index;
    if (fact == TYPE || fact == RESULT)
        return HALO_FAIL(HALO_ERR_MISMATCH, "the %s has type %s on rank %d, but %s on rank %d",
                         fact == TYPE ? "array" : "result", halo_datatype_info((halo_datatype)dispute->value[0])->name,
                         rank[0], halo_datatype_info((halo_datatype)dispute->value[1])->name, rank[1]);
    if (fact > TYPE)
        return HALO_FAIL(HALO_ERR_MISMATCH, "%s is %lld on rank %d, but %lld on rank %d",
                         fact == NFURTHER ? "the number of further axes" : "the extent of a further axis",
                         (long long)dispute->value[0], rank[0], (long long)dispute->value[1], rank[1]);
    return HALO_FAIL(HALO_ERR_MISMATCH, "rank %d and rank %d give different %s", rank[0], rank[1],
                     fact == GRID ? "grids" : "patterns");
}

halo_status halo_tally(halo_group *group, halo_status status, const halo_tally_call *call, void *words, int count) {
    assert(count <= HALO_TALLY_WORDS);
    struct {
        moments call, elements;
        uint64_t words[HALO_TALLY_WORDS];
    } sums = {0};
    int64_t facts[FACTS] = {0};
    halo_failure own;
    own.status = HALO_OK;
    if (status == HALO_OK) {
        list_facts(call, facts);
        sums.call = moments_of(facts, TYPE);
        if (call->array->type != 0) sums.elements = moments_of(facts + TYPE, FACTS - TYPE);
        memcpy(sums.words, words, (size_t)count * sizeof(uint64_t));
    } else {
        (void)halo_failure_keep(&own, status);
    }
    const int length = (int)(2 * sizeof(moments) / sizeof(uint64_t)) + count;
    HALO_TRY(halo_group_reduce(group, &sums, length, MPI_UINT64_T, MPI_SUM));
    memcpy(words, sums.words, (size_t)count * sizeof(uint64_t));
    if (sums.call.n == (uint64_t)group->size && are_alike(&sums.call) && are_alike(&sums.elements)) return HALO_OK;

    halo_dispute dispute = {.index = FACTS};
    status = halo_group_compare(group, status == HALO_OK ? HALO_OK : halo_failure_raise(&own), facts, FACTS, &dispute);
    assert(status != HALO_OK);
    return dispute.index < FACTS ? explain(&dispute) : status;
}
