/*
 * Combining terms that meet in no regular way. Each destination is listed with its contributions, and those that take
 * from the same terms form one indexed copy. Term a for entries (7, 2, 5) of u and term b for entries (5, 9) give:
 *
 *     u[2, 7] = u + a[1, 0]        u[5] = u + a[2] + b[0]        u[9] = u + b[1]
 *
 * One sort brings the contributions to a destination together. A second, by a hash of their terms, brings like
 * destinations together.
 */
#include "plan/schedule/gather.h"

#include "core/sort.h"
#include "plan/spec/footprint.h"

#include <assert.h>
#include <stdlib.h>

typedef struct {
    size_t term;
    int64_t to, from; /* byte offsets in the base array, and in the term's source */
} contribution;

typedef struct {
    const halo_spec *spec;
    const halo_term *terms;
    size_t nterms, count;
    bool by_entry; /* only axis 0 is listed, and the others go whole; else every element is listed */
    contribution *contributions;
    halo_keyed *sorted;       /* the contributions by destination, then in order */
    halo_keyed *destinations; /* the place of each one's first contribution there, by the terms that it takes from */
    HALO_ARRAY(halo_end) sources;
    HALO_ARRAY(int64_t) indices;
} gatherer;

static bool meet_by_entry(const halo_spec *spec, const halo_term terms[], size_t count) {
    const halo_view *view = &spec->arrays.items[terms[0].base].view;
    for (size_t i = 0; i < count; i++) {
        if (!halo_term_fits_base(spec, &terms[i])) return false;
        for (int axis = 1; axis < view->ndim; axis++)
            if (terms[i].box.count[axis] != view->extent[axis]) return false;
    }
    return !halo_view_may_repeat(view);
}

static int listed_axes(const gatherer *g, const halo_term *term) {
    return g->by_entry ? 1 : term->ndim;
}

static int64_t offset_at(const halo_end *end, int ndim, const int64_t at[]) {
    int64_t offset = end->offset + (end->index ? end->index[at[0]] : at[0]) * end->stride[0];
    for (int axis = 1; axis < ndim; axis++) offset += at[axis] * end->stride[axis];
    return offset;
}

static void list_contributions(gatherer *g) {
    size_t next = 0;
    for (size_t t = 0; t < g->nterms; t++) {
        const halo_term *term = &g->terms[t];
        const int ndim = listed_axes(g, term);
        halo_end to = halo_array_end(g->spec, term->array, &term->box, term->index);
        to.offset += halo_array_distance(g->spec, term->base, term->array);
        int64_t at[HALO_MAX_DIMS] = {0};
        for (int axis = 0; axis >= 0; next++) {
            g->contributions[next] = (contribution){t, offset_at(&to, ndim, at), offset_at(&term->from, ndim, at)};
            g->sorted[next] = (halo_keyed){(uint64_t)g->contributions[next].to + (UINT64_C(1) << 63), next};
            for (axis = ndim - 1; axis >= 0 && ++at[axis] == term->box.count[axis]; axis--) at[axis] = 0;
        }
    }
}

/* The k-th contribution to the destination whose first has place `first`, or NULL. */
static const contribution *contribution_at(const gatherer *g, size_t first, size_t k) {
    if (first + k == g->count || g->sorted[first + k].key != g->sorted[first].key) return NULL;
    return &g->contributions[g->sorted[first + k].item];
}

static size_t list_destinations(gatherer *g) {
    size_t count = 0;
    for (size_t first = 0, k = 0; first < g->count; first += k) {
        uint64_t hash = 0;
        for (k = 0; contribution_at(g, first, k); k++)
            hash = halo_key_mix(hash + contribution_at(g, first, k)->term + 1);
        g->destinations[count++] = (halo_keyed){hash, first};
    }
    return count;
}

static bool same_terms(const gatherer *g, size_t one, size_t other) {
    for (size_t k = 0;; k++) {
        const contribution *a = contribution_at(g, one, k), *b = contribution_at(g, other, k);
        if (!a || !b) return a == b;
        if (a->term != b->term) return false;
    }
}

/* Makes byte offsets the index of an end, in the largest unit that they allow. */
static void set_index(halo_end *end, int64_t offsets[], size_t count) {
    int64_t lowest = offsets[0], unit = 0;
    for (size_t i = 1; i < count; i++) lowest = halo_int_min(lowest, offsets[i]);
    for (size_t i = 0; i < count; i++) unit = halo_int_gcd(offsets[i] - lowest, unit);
    for (size_t i = 0; i < count; i++) offsets[i] = (offsets[i] - lowest) / halo_int_max(unit, 1);
    end->offset = lowest;
    end->stride[0] = unit;
    end->index = offsets;
}

static halo_status add_copy(gatherer *g, const halo_keyed destinations[], size_t count, halo_schedule *schedule) {
    size_t nfrom = 1;
    while (contribution_at(g, destinations[0].item, nfrom - 1)) nfrom++;
    HALO_TRY(halo_reserve(&g->sources.items, &g->sources.capacity, nfrom, sizeof(halo_end)));
    HALO_TRY(halo_reserve(&g->indices.items, &g->indices.capacity, nfrom * count, sizeof(int64_t)));

    halo_copy copy = halo_copy_to(g->spec, g->terms[0].base, &g->terms[0].box, NULL);
    if (!g->by_entry) copy.ndim = 1;
    copy.extent[0] = (int64_t)count;
    copy.op = g->spec->reverse;
    copy.nfrom = (int)nfrom;
    copy.from = g->sources.items;
    for (size_t k = 0; k < nfrom; k++) {
        int64_t *offsets = g->indices.items + k * count;
        const size_t which = k == 0 ? 0 : k - 1;
        for (size_t i = 0; i < count; i++) {
            const contribution *c = contribution_at(g, destinations[i].item, which);
            offsets[i] = k == 0 ? c->to : c->from;
        }
        copy.from[k] = k == 0 ? copy.to : g->terms[contribution_at(g, destinations[0].item, which)->term].from;
        set_index(&copy.from[k], offsets, count);
        for (int axis = copy.ndim; axis < HALO_MAX_DIMS; axis++) copy.extent[axis] = copy.from[k].stride[axis] = 0;
    }
    copy.to = copy.from[0];
    return halo_schedule_add(schedule, &copy);
}

static halo_status gather(gatherer *g, halo_schedule *schedule) {
    for (size_t t = 0; t < g->nterms; t++)
        if (__builtin_add_overflow(g->count, halo_box_count(listed_axes(g, &g->terms[t]), &g->terms[t].box), &g->count))
            return HALO_FAIL(HALO_ERR_ARGUMENT, "the number of elements to combine overflows");
    g->contributions = halo_calloc(g->count, sizeof *g->contributions);
    g->sorted = halo_calloc(g->count, sizeof *g->sorted);
    g->destinations = halo_calloc(g->count, sizeof *g->destinations);
    if (!g->contributions || !g->sorted || !g->destinations) return HALO_ERR_MEMORY;

    list_contributions(g);
    HALO_TRY(halo_sort_keyed(g->sorted, g->count));
    const size_t count = list_destinations(g);
    HALO_TRY(halo_sort_keyed(g->destinations, count));
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && same_terms(g, g->destinations[first].item, g->destinations[end].item)) end++;
        HALO_TRY(add_copy(g, g->destinations + first, end - first, schedule));
    }
    return HALO_OK;
}

halo_status halo_terms_gather(const halo_spec *spec, const halo_term terms[], size_t count, halo_schedule *schedule) {
    /* Only faces, lists and numbered fields come here, and only a reverse plan combines into those. */
    assert(spec->reverse && count > 0);
    gatherer g = {.spec = spec, .terms = terms, .nterms = count, .by_entry = meet_by_entry(spec, terms, count)};
    const halo_status status = gather(&g, schedule);
    free(g.contributions);
    free(g.sorted);
    free(g.destinations);
    free(g.sources.items);
    free(g.indices.items);
    return status;
}
