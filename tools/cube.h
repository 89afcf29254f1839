/* How halo would split a cubed sphere among ranks that need not exist. */
#ifndef HALO_TOOLS_CUBE_H
#define HALO_TOOLS_CUBE_H

#include <halo/halo.h>

typedef struct {
    int rank, panel;
    int64_t first[2], count[2];
} cube_block;

typedef struct {
    int64_t n;
    int ranks, ranks_per_node;

    cube_block *blocks; /* in the order of their ranks */
    int nblocks;
    int64_t least, most; /* cells on a rank */
} cube_split;

/* Fills the members from `blocks` on. The caller frees `blocks`. */
halo_status cube_compute(cube_split *self);

void cube_print(const cube_split *self);

/* `title` may be NULL. */
void cube_draw(const cube_split *self, const char *title, const char *path);

#endif
