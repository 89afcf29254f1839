/* A term is a source for a box of an array. Alone it is a copy; terms that meet are combined first. */
#ifndef HALO_PLAN_SCHEDULE_TERMS_H
#define HALO_PLAN_SCHEDULE_TERMS_H

#include "plan/ghosts/piece.h"
#include "plan/schedule/schedule.h"

typedef struct {
    int array, ndim;
    int base; /* the array through which it is written */
    halo_box box;
    const int64_t *index;       /* as in a piece */
    halo_end from;              /* with the axes of the box */
    bool itself;                /* the source is the box */
    const unsigned char *added; /* unless NULL, a value that is added last */
    int64_t key[2];             /* its place among the terms that it meets */
} halo_term;

typedef HALO_ARRAY(halo_term) halo_term_list;

/* For a part of a piece that receives. `place` says where the whole piece lies. */
halo_term halo_term_of(const halo_piece *piece, const halo_box *part, const halo_end *place);

static inline void halo_term_add_value(const halo_term *term, halo_copy *copy) {
    copy->adds = term->added != NULL;
    for (int byte = 0; copy->adds && byte < HALO_MAX_TYPE_BYTES; byte++) copy->value[byte] = term->added[byte];
}

/* Appends a copy, simplified, with its indices in `pool`. Long runs of indices become copies of their own. */
halo_status halo_copy_emit(halo_copy_list *list, halo_pool *pool, const halo_copy *copy);

halo_status halo_term_emit(const halo_spec *spec, halo_term *term, halo_copy_list *list, halo_pool *pool);

/* Appends a copy to an array to the schedule's local or unpack list, as its sources demand. */
halo_status halo_schedule_add(halo_schedule *schedule, const halo_copy *copy);

/* Whether a term's box means the same elements in its base as in its own array. */
static inline bool halo_term_fits_base(const halo_spec *spec, const halo_term *term) {
    return halo_array_distance(spec, term->base, term->array) == 0 &&
           halo_view_same_layout(&spec->arrays.items[term->base].view, &spec->arrays.items[term->array].view);
}

#endif
