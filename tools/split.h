/* How halo would split a grid among ranks that need not exist. */
#ifndef HALO_TOOLS_SPLIT_H
#define HALO_TOOLS_SPLIT_H

#include <halo/halo.h>

/* Room for a line that has two numbers for each axis. */
enum { SPLIT_TEXT_BYTES = 64 * (HALO_MAX_DIMS + 1) };
enum { SPLIT_LISTED_RANKS = 64 };

typedef struct {
    int64_t first[HALO_MAX_DIMS], count[HALO_MAX_DIMS];
} split_block;

typedef struct {
    int ndim, ranks, ranks_per_node;
    halo_order order;
    int64_t cells[HALO_MAX_DIMS];
    int periodic[HALO_MAX_DIMS], wanted[HALO_MAX_DIMS];

    split_block *blocks;       /* by rank */
    int pieces[HALO_MAX_DIMS]; /* the blocks on each axis that are not empty */
} split;

/* Fills `blocks`, which the caller frees, and `pieces`. */
halo_status split_compute(split *self);

int64_t split_volume(const split *self, const split_block *block);

/* "C cells on R ranks, as P blocks". */
void split_heading(const split *self, char text[SPLIT_TEXT_BYTES]);
void split_print(const split *self);

/* What comes before any table of ranks, and what comes after it. */
void split_print_loads(const char *heading, int64_t least, int64_t most);
void split_print_unlisted(int ranks);

/* `title` may be NULL. */
void split_draw(const split *self, const char *title, const char *path);

#endif
