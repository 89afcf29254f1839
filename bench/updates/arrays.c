#include "updates/arrays.h"

#include <stdlib.h>

void temporaries_create(temporaries *all, const halo_grid *grid) {
    cli_check(halo_grid_shape(grid, NULL, all->whole, NULL));
    cli_check(halo_grid_block(grid, 0, all->first, NULL));
    const int64_t extent[3] = {all->cells[0] + 2 * (int64_t)all->width[0], all->cells[1] + 2 * (int64_t)all->width[1],
                               all->cells[2]};
    all->views = job_alloc((int64_t)TEMPORARY_SETS * all->fields, sizeof(halo_view));
    for (int i = 0; i < TEMPORARY_SETS * all->fields; i++)
        all->views[i] = halo_view_dense(job_alloc(extent[0] * extent[1] * extent[2], sizeof(double)), HALO_TYPE_F64, 3,
                                        extent, HALO_ORDER_FORTRAN);
}

void temporaries_destroy(const temporaries *all) {
    for (int i = 0; i < TEMPORARY_SETS * all->fields; i++) free(all->views[i].data);
    free(all->views);
}

typedef enum { WRITE_SENT, WRITE_ALL, READ_GHOSTS, READ_ALL } pass;

static int64_t global_index(const temporaries *all, int axis, int64_t index) {
    const int64_t global = all->first[axis] + index;
    return global < 0 ? global + all->whole[axis] : global >= all->whole[axis] ? global - all->whole[axis] : global;
}

/* Row `j` of a plane. A pass over what is sent or received jumps over the middle of a row that has none of it. */
static int64_t walk_row(const temporaries *all, pass what, double *row, int64_t j, double value) {
    const int64_t cells = all->cells[0], width = all->width[0];
    const bool is_own = j >= 0 && j < all->cells[1];
    const bool is_inner = j >= all->width[1] && j < all->cells[1] - all->width[1];
    const int64_t outer = what == WRITE_SENT ? 0 : width, inner = width - outer;
    const bool jumps = (what == WRITE_SENT && is_inner) || (what == READ_GHOSTS && is_own);
    int64_t wrong = 0;
    for (int64_t i = -outer; i < cells + outer && (is_own || what != WRITE_SENT); i++) {
        if (jumps && i == inner && i < cells - inner) i = cells - inner;
        if (i == cells + outer) break;
        const double wanted = value + (double)global_index(all, 0, i);
        if (what >= READ_GHOSTS)
            wrong += row[i] != wanted;
        else
            row[i] = is_own && i >= 0 && i < cells ? wanted : -1;
    }
    return wrong;
}

static int64_t walk(const temporaries *all, pass what) {
    int64_t wrong = 0;
    for (int field = 0; field < all->fields; field++) {
        const halo_view *view = &temporaries_views(all)[field];
        double *row = (double *)view->data + all->width[0];
        for (int64_t k = 0; k < all->cells[2]; k++) {
            for (int64_t j = -all->width[1]; j < all->cells[1] + all->width[1]; j++, row += view->extent[0]) {
                const int64_t number = (field * all->cells[2] + k) * all->whole[1] + global_index(all, 1, j);
                wrong += walk_row(all, what, row, j, all->stamp + (double)(number * all->whole[0]));
            }
        }
    }
    return wrong;
}

static void write_next(temporaries *all, pass what) {
    all->set = (all->set + 1) % TEMPORARY_SETS;
    all->stamp += 0.5;
    (void)walk(all, what);
}

void temporaries_rewrite(temporaries *all) {
    write_next(all, WRITE_SENT);
}

void temporaries_fill(temporaries *all) {
    write_next(all, WRITE_ALL);
}

int64_t temporaries_count_wrong(const temporaries *all, bool only_ghosts) {
    return walk(all, only_ghosts ? READ_GHOSTS : READ_ALL);
}
