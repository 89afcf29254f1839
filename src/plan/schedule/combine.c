/*
 * A copy writes each element once, so the terms that meet in an array are cut into parts that each have one list of
 * sources. Term a for elements 0 to 5 and term b for elements 4 to 7 of u give three copies in a reverse plan:
 *
 *     u[0..3] = u + a        u[4..5] = u + a + b        u[6..7] = u + b
 *
 * The terms are first sorted by their keys, which depend on no layout or message size. That fixes the order of each
 * sum.
 */
#include "plan/schedule/combine.h"

#include "plan/schedule/aliases.h"
#include "plan/schedule/gather.h"
#include "plan/spec/footprint.h"

#include <stdlib.h>

typedef struct {
    const halo_spec *spec;
    halo_schedule *schedule;
    const halo_term *terms;
    halo_end *sources; /* room for all terms and one more */
} combiner;

static halo_status add_part(void *user, const halo_box *part, const size_t members[], size_t nmembers) {
    const combiner *c = user;
    if (nmembers == 0 || (nmembers == 1 && c->terms[members[0]].itself)) return HALO_OK;
    halo_copy copy = halo_copy_to(c->spec, c->terms[0].base, part, NULL);
    copy.op = c->spec->reverse ? c->spec->reverse : HALO_OP_SUM;
    copy.from = c->sources;
    halo_term_add_value(&c->terms[members[0]], &copy);

    /* A summed point has its own value among its terms, in the place that all of its holders give it. */
    bool own_first = c->spec->reverse != 0;
    for (size_t i = 0; i < nmembers; i++) own_first = own_first && !c->terms[members[i]].itself;
    if (own_first) copy.from[copy.nfrom++] = copy.to;
    for (size_t i = 0; i < nmembers; i++) {
        const halo_term *term = &c->terms[members[i]];
        halo_box within = *part;
        for (int axis = 0; axis < term->ndim; axis++) within.first[axis] -= term->box.first[axis];
        copy.from[copy.nfrom++] = term->itself ? copy.to : halo_end_advance(term->from, term->ndim, &within);
    }
    return halo_schedule_add(c->schedule, &copy);
}

static halo_status combine_boxes(const halo_spec *spec, const halo_term terms[], size_t count,
                                 halo_schedule *schedule) {
    combiner c = {spec, schedule, terms, halo_calloc(count + 1, sizeof(halo_end))};
    halo_box *boxes = halo_calloc(count, sizeof *boxes), bound = terms[0].box;
    halo_status status = HALO_ERR_MEMORY;
    if (boxes && c.sources) {
        for (size_t i = 0; i < count; i++) {
            boxes[i] = terms[i].box;
            halo_box_enclose(terms[0].ndim, &bound, &boxes[i]);
        }
        status = halo_box_partition(terms[0].ndim, &bound, boxes, count, add_part, &c);
    }
    free(boxes);
    free(c.sources);
    return status;
}

/* Whether the terms meet only where their boxes do. A grid's view that repeats elements is refused later. */
static bool meet_as_boxes(const halo_spec *spec, const halo_term terms[], size_t count) {
    const int array = terms[0].base;
    if (halo_array_entry(spec, array)->grid) return true;
    for (size_t i = 0; i < count; i++)
        if (!halo_term_fits_base(spec, &terms[i]) || terms[i].index || terms[i].from.index) return false;
    return !halo_view_may_repeat(&spec->arrays.items[array].view);
}

static int compare_terms(const void *first, const void *second) {
    const halo_term *a = first, *b = second;
    if (a->base != b->base) return a->base < b->base ? -1 : 1;
    const int differs = a->key[0] == b->key[0];
    return (a->key[differs] > b->key[differs]) - (a->key[differs] < b->key[differs]);
}

halo_status halo_terms_combine(const halo_spec *spec, halo_term_list *terms, halo_schedule *schedule) {
    HALO_TRY(halo_terms_find_bases(spec, terms, schedule));
    if (terms->count == 0) return HALO_OK;
    qsort(terms->items, terms->count, sizeof(halo_term), compare_terms);
    for (size_t first = 0, end = 0; first < terms->count; first = end) {
        const halo_term *group = &terms->items[first];
        while (end < terms->count && terms->items[end].base == group->base) end++;
        HALO_TRY(meet_as_boxes(spec, group, end - first) ? combine_boxes(spec, group, end - first, schedule)
                                                         : halo_terms_gather(spec, group, end - first, schedule));
    }
    return HALO_OK;
}
