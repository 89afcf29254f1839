/* A term is a source for a box of an array. Alone it is a copy; terms that meet are combined first. */
#ifndef HALO_PLAN_TERMS_H
#define HALO_PLAN_TERMS_H

#include "plan/link.h"
#include "plan/schedule.h"

typedef struct {
    int array, ndim;
    int base; /* the array through which it is written */
    halo_box box;
    const int64_t *index; /* as in a link */
    halo_end from;        /* with the axes of the box */
    bool itself;          /* the source is the box */
    int64_t key[2];       /* its place among the terms that it meets */
} halo_term;

typedef HALO_ARRAY(halo_term) halo_term_list;

/* For a part of a link that receives. `piece` says where the whole piece lies. */
halo_term halo_term_of(const halo_link *link, const halo_box *part, const halo_end *piece);

/* A copy to a box of an array, still without sources. */
halo_copy halo_copy_to(const halo_spec *spec, int array, const halo_box *box, const int64_t *index);

/* Appends a copy, simplified, with its indices in `pool`. Long runs of indices become copies of their own. */
halo_status halo_copy_emit(halo_copy_list *list, halo_pool *pool, const halo_copy *copy);

halo_status halo_term_emit(const halo_spec *spec, halo_term *term, halo_copy_list *list, halo_pool *pool);

/* Appends a copy to an array to the schedule's local or unpack list, as its sources demand. */
halo_status halo_schedule_add(halo_schedule *schedule, const halo_copy *copy);

/* Gives the terms of faces and lists that lie over one another the first of those arrays as their base. */
halo_status halo_terms_tie(const halo_spec *spec, halo_term_list *terms, halo_schedule *schedule);

/* Adds copies that write each element once, with its terms in order. It reorders the terms. */
halo_status halo_terms_combine(const halo_spec *spec, halo_term_list *terms, halo_schedule *schedule);

/* The same for the sorted terms of one base, which meet entry by entry or element by element. */
halo_status halo_terms_gather(const halo_spec *spec, const halo_term terms[], size_t count, halo_schedule *schedule);

/* From the `data` of `base` to that of `array`, in bytes. */
static inline int64_t halo_array_distance(const halo_spec *spec, int base, int array) {
    return (int64_t)((uintptr_t)spec->arrays.items[array].view.data - (uintptr_t)spec->arrays.items[base].view.data);
}

/* Whether a term's box means the same elements in its base as in its own array. */
static inline bool halo_term_fits_base(const halo_spec *spec, const halo_term *term) {
    return halo_array_distance(spec, term->base, term->array) == 0 &&
           halo_view_same_layout(&spec->arrays.items[term->base].view, &spec->arrays.items[term->array].view);
}

#endif
