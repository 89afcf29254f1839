/*
 * A piece is some elements that travel together from one array to another. Each of the two ranks keeps a record of
 * its own end: a box or a list of entries of one array, and the rank at the other end.
 */
#ifndef HALO_PLAN_GHOSTS_PIECE_H
#define HALO_PLAN_GHOSTS_PIECE_H

#include "plan/spec/arrays.h"
#include "plan/spec/spec.h"

enum { HALO_GROUP_FACES = -1 };

/* Places in a piece's `order`: see schedule/turns.h. The axis at `from` moves to `to`, and `last` is the later turned
 * one. */
typedef struct {
    unsigned char from, to, last;
} halo_turn_note;

/*
 * A piece has the axes of its array's view, and the box's extents except where it is repeated. Pieces hold indices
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
    bool adds;                          /* `added`, at the end that receives, after any sign and sum */
    bool itself;                        /* both ends are the same points: one copy in their sum */
    bool same_shape;                    /* at the other end */
    bool variable;
    bool in_place, peer_in_place; /* each end could do without a buffer, with the layouts at commit */
    bool bulk;                    /* it fills a field from its source */
    halo_turn_note turn;
    unsigned char added[HALO_MAX_TYPE_BYTES];
} halo_piece;

typedef HALO_ARRAY(halo_piece) halo_piece_list;

/* A piece for the whole of an array, in index order. */
halo_piece halo_piece_of(const halo_spec *spec, int array, int peer, int group);

/* Narrows such a piece to the entries in `index`, which must outlive it. */
void halo_piece_select(halo_piece *piece, const int64_t index[], int64_t count);

halo_piece halo_face_piece(const halo_spec *spec, const halo_face *face);

const halo_view *halo_piece_view(const halo_spec *spec, const halo_piece *piece);
int halo_piece_element_bytes(const halo_spec *spec, const halo_piece *piece);

/* The piece's extents in the order of travel; and its number of elements. */
void halo_piece_shape(const halo_piece *piece, int64_t shape[HALO_MAX_DIMS]);
int64_t halo_piece_count(const halo_piece *piece);

/* Where the piece lies in its array; and where it lies in a slot that holds it densely from `offset`. */
halo_end halo_piece_end(const halo_spec *spec, const halo_piece *piece);
halo_end halo_piece_dense_end(const halo_spec *spec, const halo_piece *piece, int slot, int64_t offset);

/* Where the piece lies in its array, by the axes of its `other` end, which has the same shape but may be turned. */
halo_end halo_piece_end_for(const halo_spec *spec, const halo_piece *piece, const halo_piece *other);

/* How many elements of the piece follow one another in the array, as they do in travel. */
int64_t halo_piece_row(const halo_spec *spec, const halo_piece *piece);

/* Whether the piece can be received into, or sent from, the array as it is. */
bool halo_piece_fits_in_place(const halo_spec *spec, const halo_piece *piece, halo_flow flow);

/* A box of a piece, and the number of its first element in travel. */
typedef struct {
    halo_box box;
    int64_t position;
} halo_piece_part;

/* Splits the elements from `begin` up to `end`, counted in travel, into boxes. Returns their number. */
int halo_piece_split(const halo_piece *piece, int64_t begin, int64_t end, halo_piece_part parts[HALO_MAX_RUN_BOXES]);

#endif
