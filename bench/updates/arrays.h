/* The arrays of the updates mode: a few sets of temporaries on a periodic grid, which the call sites use in turn. */
#ifndef BENCH_UPDATES_ARRAYS_H
#define BENCH_UPDATES_ARRAYS_H

#include "race.h"

enum { TEMPORARY_SETS = 3 };

typedef struct {
    int64_t cells[3], first[2], whole[2]; /* the third axis is of levels, and has no ghosts */
    int width[2], fields;
    halo_view *views; /* `fields` for each set */
    int set;          /* in use */
    double stamp;
} temporaries;

/* The arrays are in Fortran's order. */
void temporaries_create(temporaries *all, const halo_grid *grid);
void temporaries_destroy(const temporaries *all);

/* Goes on to the next set, and writes the cells that it sends. */
void temporaries_rewrite(temporaries *all);

/* The same, for every cell and ghost. */
void temporaries_fill(temporaries *all);

/* The elements that differ from their owner's: of the ghosts, or of all. */
int64_t temporaries_count_wrong(const temporaries *all, bool only_ghosts);

static inline const halo_view *temporaries_views(const temporaries *all) {
    return all->views + (size_t)all->set * (size_t)all->fields;
}

#endif
