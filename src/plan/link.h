/* A link is one end of a piece that travels: a box or a list of entries of one array, and the rank at the other end. */
#ifndef HALO_PLAN_LINK_H
#define HALO_PLAN_LINK_H

#include "plan/fields.h"

enum { HALO_GROUP_FACES = -1 };

/*
 * The piece has the axes of the link's view, and the box's extents except where it is repeated. Links hold indices
 * and no strides, so they outlast a change of layout.
 */
typedef struct {
    int peer, array;
    int group; /* the same at both ends: the field's number among those that all ranks add, or HALO_GROUP_FACES */
    int ndim;
    halo_box box;
    const int64_t *index;               /* if not NULL, axis 0 of the box counts in this list */
    int64_t key[2];                     /* orders the pieces that are combined into one point of a grid */
    unsigned char order[HALO_MAX_DIMS]; /* the axes as the piece travels, slowest first */
    unsigned char flipped;              /* a bit for each axis on which the box runs against the piece */
    unsigned char repeated;             /* and for each on which one layer of the piece fills the box */
    bool negate;                        /* at the end that receives */
    bool itself;                        /* both ends are the same points: one copy in their sum */
    bool same_shape;                    /* at the other end */
    bool variable;
    bool in_place, peer_in_place; /* each end could do without a buffer, with the layouts at commit */
} halo_link;

typedef HALO_ARRAY(halo_link) halo_link_list;

/* A link for the whole of an array, in index order. */
halo_link halo_link_of(const halo_spec *spec, int array, int peer, int group);

/* Narrows such a link to the entries in `index`, which must outlive it. */
void halo_link_select(halo_link *link, const int64_t index[], int64_t count);

/* Lists the axes of a view from the largest stride to the smallest. */
void halo_view_memory_order(const halo_view *view, unsigned char order[HALO_MAX_DIMS]);

const halo_view *halo_link_view(const halo_spec *spec, const halo_link *link);
const halo_spec_entry *halo_array_entry(const halo_spec *spec, int array);
const char *halo_array_label(const halo_spec *spec, int array);
int halo_link_element_bytes(const halo_spec *spec, const halo_link *link);

/* The piece's extents in the order of travel; and its number of elements. */
void halo_link_shape(const halo_link *link, int64_t shape[HALO_MAX_DIMS]);
int64_t halo_link_count(const halo_link *link);

/* Where a box of an array lies. */
halo_end halo_array_end(const halo_spec *spec, int array, const halo_box *box, const int64_t *index);

/* Moves an end to the first element of a box; and makes it run backwards over `count` elements of an axis. */
halo_end halo_end_advance(halo_end end, int ndim, const halo_box *box);
void halo_end_flip(halo_end *end, int axis, int64_t count);

/* Where the piece lies in its array; and where it lies in a slot that holds it densely from `offset`. */
halo_end halo_link_end(const halo_spec *spec, const halo_link *link);
halo_end halo_link_dense_end(const halo_spec *spec, const halo_link *link, int slot, int64_t offset);

/* How many elements of the piece follow one another in the array, as they do in travel. */
int64_t halo_link_row(const halo_spec *spec, const halo_link *link);

/* Whether what arrives in an array is combined; and whether what leaves it might also be combined into. */
bool halo_array_combines(const halo_spec *spec, int array);
bool halo_array_is_volatile(const halo_spec *spec, int array);

/* Whether the piece can be received into, or sent from, the array as it is. */
bool halo_link_fits_in_place(const halo_spec *spec, const halo_link *link, halo_flow flow);

/* A box of a piece, and the number of its first element in travel. */
typedef struct {
    halo_box box;
    int64_t position;
} halo_piece_part;

/* Splits the elements from `begin` up to `end`, counted in travel, into boxes. Returns their number. */
int halo_link_split(const halo_link *link, int64_t begin, int64_t end, halo_piece_part parts[HALO_MAX_RUN_BOXES]);

#endif
