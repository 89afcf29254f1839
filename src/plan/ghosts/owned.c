#include "plan/ghosts/owned.h"

#include "plan/ghosts/holders.h"
#include "plan/ghosts/resolve.h"

#include <string.h>

typedef struct {
    halo_finder finder;
    int block;
    halo_owned_fn *visit;
    void *user;
} search;

static halo_status keep_own(void *user, const halo_image *image, const halo_owner *owner, int64_t turn) {
    const search *s = user;
    (void)turn;
    return halo_image_is_itself(s->finder.grid, s->block, image, owner) ? s->visit(s->user, &image->points) : HALO_OK;
}

static halo_status find_owners(void *user, const halo_image *image) {
    search *s = user;
    return image->crossed ? HALO_OK : halo_image_find_holders(&s->finder, image, keep_own, s);
}

halo_status halo_grid_field_owned(const halo_grid_field *grid, int block, halo_owned_fn *visit, void *user) {
    halo_grid_field bare = {.domain = grid->domain,
                            .ndim = grid->ndim,
                            .shared = grid->shared == HALO_SHARED_OWNER_BELOW ? grid->shared : HALO_SHARED_OWNER,
                            .vector_axis = grid->vector_axis};
    memcpy(bare.staggered, grid->staggered, sizeof bare.staggered);
    const halo_box points = halo_grid_field_points(&bare, block), core = halo_grid_field_core(&bare, block);
    halo_box shell[2 * HALO_MAX_DIMS];
    const int count = halo_box_shell(grid->ndim, &points, &core, shell);
    search s = {{.grid = &bare}, block, visit, user};
    halo_status status = halo_box_is_empty(grid->ndim, &core) ? HALO_OK : visit(user, &core);
    for (int i = 0; i < count && status == HALO_OK; i++)
        status =
            halo_image_resolve(&s.finder, halo_domain_block(grid->domain, block)->patch, &shell[i], find_owners, &s);
    halo_finder_clear(&s.finder);
    return status;
}
