/* A grid split evenly among the ranks, and the boxes that this rank exchanges. Axis 0 is fastest. */
#ifndef BENCH_GRID_LAYOUT_H
#define BENCH_GRID_LAYOUT_H

#include "elements.h"

typedef struct {
    int ndim;
    int64_t cells[HALO_MAX_DIMS]; /* of the whole grid */
    int ranks[HALO_MAX_DIMS], width[HALO_MAX_DIMS], periodic[HALO_MAX_DIMS];
    int fields;
    const element_type *type;
    halo_stencil stencil;
} grid_shape;

typedef struct {
    grid_shape shape;
    int place[HALO_MAX_DIMS]; /* among the ranks, which lie as in MPI_Cart_create */
    int64_t first[HALO_MAX_DIMS], count[HALO_MAX_DIMS];
    int64_t extent[HALO_MAX_DIMS], stride[HALO_MAX_DIMS]; /* of an array, ghosts included; strides in bytes */
    int64_t bytes;
} layout;

/* A box of ghosts that one block fills in another. Corners are indices into each one's array. */
typedef struct {
    int peer;
    int64_t from[HALO_MAX_DIMS], to[HALO_MAX_DIMS], count[HALO_MAX_DIMS];
} piece;

typedef struct {
    piece *at;
    int count;
} pieces;

typedef enum {
    PIECES_RECEIVED,
    PIECES_SENT,
    PIECES_ALONE /* the ghosts that are received, but as periodic images of the block itself */
} pieces_kind;

layout layout_create(const grid_shape *shape, int rank);
/* The first cell of the block at `place` on an axis; the grid's end for the place after the last. */
int64_t layout_first(const grid_shape *shape, int axis, int place);

/* Sorted by peer, this rank included. Two ranks list the pieces between them in the same order. Free `at`. */
pieces layout_pieces(const layout *block, pieces_kind kind);
/* The end of the run of pieces that share the peer of piece `first`. */
int layout_peer_end(const pieces *list, int first);
int64_t layout_cells(const layout *block, const pieces *list);

/* A box is one strip, or several if it has more than three axes. */
int64_t layout_strip_count(const layout *block, const int64_t count[]);
strip layout_strip(const layout *block, const int64_t corner[], const int64_t count[], int64_t index);

#endif
