/* The three pencil grids of a grid of ranks. */
#include "runtime/api/handles.h"
#include "runtime/meeting.h"

#include <halo/move.h>

enum { AXES = 3 };

static halo_status choose_ranks(const int given[], int size, int ranks[2]) {
    const int rows = given ? given[0] : 0, columns = given ? given[1] : 0;
    ranks[0] = rows ? rows : columns > 0 && columns <= size ? size / columns : 1;
    for (int more = 2; rows == 0 && columns == 0 && more <= size / more; more++)
        if (size % more == 0) ranks[0] = more;
    ranks[1] = columns ? columns : size / ranks[0];
    if (rows >= 0 && columns >= 0 && (int64_t)ranks[0] * ranks[1] == size) return HALO_OK;
    return HALO_REFUSE("`ranks` is (%d, %d), which does not fit the %d ranks of the context", rows, columns, size);
}

static halo_status check(const halo_context *ctx, const int64_t cells[], const int periodic[], const int given[],
                         halo_grid *pencils[], int ranks[2]) {
    HALO_REQUIRE(pencils);
    halo_shape shape;
    HALO_TRY(halo_shape_init(&shape, AXES, cells, periodic));
    return choose_ranks(given, ctx->group.size, ranks);
}

/* Collective. */
static halo_status agree(halo_context *ctx, const int64_t cells[], const int periodic[], const int given[],
                         halo_grid *pencils[], int ranks[2]) {
    halo_status status = halo_refusal_take();
    HALO_TRY(halo_context_enter(ctx, HALO_MEET_PENCILS, status));
    if (status == HALO_OK) status = check(ctx, cells, periodic, given, pencils, ranks);
    halo_dispute dispute = {.index = 1};
    status = halo_group_compare(&ctx->group, status, &(int64_t){ranks[0]}, 1, &dispute);
    if (dispute.index == 1) return status;
    return HALO_FAIL(status, "there are %d rows of ranks on rank %d, but %d on rank %d", (int)dispute.value[0],
                     dispute.rank[0], (int)dispute.value[1], dispute.rank[1]);
}

/* Collective. Makes the grid of pencils along one axis, by a public call, which reports its own failure. */
static halo_status create(halo_context *ctx, const int64_t cells[], const int periodic[], const int ranks[2], int along,
                          halo_grid **grid) {
    const int place[] = {ctx->group.rank / ranks[1], ctx->group.rank % ranks[1]};
    int64_t first[AXES] = {0}, count[AXES] = {cells[0], cells[1], cells[2]};
    for (int cut = 0; cut < 2; cut++) {
        const int axis = cut + (cut >= along);
        const int64_t least = cells[axis] / ranks[cut], nsmall = ranks[cut] - cells[axis] % ranks[cut];
        first[axis] = place[cut] * least + halo_int_max(place[cut] - nsmall, 0);
        count[axis] = least + (place[cut] >= nsmall);
    }
    return halo_grid_create_blocks(ctx, AXES, cells, periodic, 1, first, count, grid);
}

halo_status halo_grid_create_pencils(halo_context *ctx, const int64_t cells[], const int periodic[], const int ranks[],
                                     halo_grid *pencils[]) {
    int chosen[2] = {1, 1};
    HALO_TRY(halo_context_report_once(ctx, __func__, agree(ctx, cells, periodic, ranks, pencils, chosen)));
    halo_grid *made[AXES] = {NULL};
    halo_status status = HALO_OK;
    for (int along = 0; along < AXES && status == HALO_OK; along++)
        status = create(ctx, cells, periodic, chosen, along, &made[along]);
    for (int along = 0; along < AXES; along++) {
        if (status == HALO_OK)
            pencils[along] = made[along];
        else
            (void)halo_grid_destroy(made[along]);
    }
    return status;
}
