/* Checksums and sums: each rank adds up the points that it owns, and one reduction adds up the ranks. */
#include "plan/ghosts/owned.h"
#include "plan/spec/arrays.h"
#include "plan/spec/pattern.h"
#include "plan/spec/spec.h"
#include "runtime/api/locate.h"
#include "runtime/api/pattern.h"
#include "runtime/audit/checksum.h"
#include "runtime/audit/integers.h"
#include "runtime/audit/reals.h"
#include "runtime/audit/tally.h"
#include "runtime/meeting.h"

#include <halo/audit.h>

enum { SUM_WORDS = sizeof(halo_exact) / sizeof(int64_t) };

typedef struct {
    halo_meeting call;
    const halo_view *views;
    void *stream;
    halo_datatype type;
    void *result;
    const int *lo, *hi;
    bool has_pattern;
    halo_field *pattern;
} request;

typedef struct {
    const request *given;
    halo_fetcher fetcher;
    uint64_t checksum;
    halo_exact sums[2];

    /* Of the block in hand. */
    const halo_view *view;
    halo_device *device;
    int ndim, patch;
    int64_t origin[HALO_MAX_DIMS]; /* the global index of the view's first element */
} total;

static void add_part(void *user, const halo_view *part, const halo_box *box) {
    total *self = user;
    if (self->given->call == HALO_MEET_CHECKSUM) {
        int64_t first[HALO_MAX_DIMS];
        for (int axis = 0; axis < part->ndim; axis++) first[axis] = self->origin[axis] + box->first[axis];
        self->checksum += halo_checksum_of(part, self->patch, first);
    } else if (halo_datatype_info(part->type)->kind >= HALO_CLASS_REAL) {
        halo_exact_add_reals(self->sums, part);
    } else {
        halo_exact_add_integers(self->sums, part);
    }
}

static halo_status add_points(void *user, const halo_box *points) {
    total *self = user;
    halo_box box;
    (void)halo_view_box(self->view, &box);
    for (int axis = 0; axis < self->ndim; axis++) {
        box.first[axis] = points->first[axis] - self->origin[axis];
        box.count[axis] = points->count[axis];
    }
    return halo_fetcher_visit(&self->fetcher, self->device, self->view, &box, add_part, self);
}

static halo_status add_block(total *self, const halo_grid_field *grid, int block, const halo_view *view) {
    if (halo_view_count(view) == 0) return HALO_OK;
    if (!view->data) return HALO_REFUSE("block " HALO_INDEX "%d has no data: its address is NULL", block);
    halo_memory memory;
    self->device = NULL;
    HALO_TRY(halo_view_locate(view, &memory, &self->device));
    if (memory == HALO_MEMORY_DEVICE && !self->device) HALO_TRY(halo_device_current(&self->device));
    const halo_box points = halo_grid_field_points(grid, block);
    for (int axis = 0; axis < grid->ndim; axis++) self->origin[axis] = points.first[axis] - grid->width[0][axis];
    self->view = view;
    self->ndim = grid->ndim;
    self->patch = halo_domain_block(grid->domain, block)->patch;
    return halo_grid_field_owned(grid, block, add_points, self);
}

/* Of a pattern it takes only what says who owns a point, so that its walls and signs need not suit the type. */
static halo_status describe(const halo_grid *grid, const request *given, halo_spec *spec) {
    static const int no_ghosts[HALO_MAX_DIMS];
    if (!given->has_pattern)
        return halo_spec_add_grid(spec, grid->domain, grid->id, given->views, NULL, given->lo ? given->lo : no_ghosts,
                                  given->lo ? given->hi : NULL, HALO_STENCIL_BOX);
    HALO_TRY(halo_pattern_require(given->pattern, grid));
    const halo_grid_field *like = halo_pattern_settings(given->pattern->plan->spec);
    HALO_TRY(halo_spec_add_grid(spec, grid->domain, grid->id, given->views, like->staggered, like->width[0],
                                like->width[1], HALO_STENCIL_BOX));
    spec->fields.items[0]->grid->shared = like->shared;
    spec->fields.items[0]->grid->vector_axis = like->vector_axis;
    return HALO_OK;
}

/* `terms` is 0 on a rank with no cells. */
static halo_status check_types(halo_datatype terms, halo_datatype result) {
    const halo_type_info *from = halo_datatype_info(terms), *to = halo_datatype_info(result);
    if (to->kind == HALO_CLASS_NONE) return HALO_REFUSE("the result's type is %d, which is no type of number", result);
    if (terms == HALO_TYPE_BYTE) return HALO_REFUSE("the array has type BYTE, which cannot be summed");
    if (from->kind >= HALO_CLASS_REAL && to->kind < from->kind)
        return HALO_REFUSE("the array has type %s, so its sum cannot have type %s", from->name, to->name);
    return HALO_OK;
}

static halo_status add_blocks(const halo_grid *grid, total *self, halo_spec *spec) {
    const request *given = self->given;
    const bool sums = given->call == HALO_MEET_SUM;
    if (!given->result) return HALO_REFUSE("`%s` is NULL", sums ? "sum" : "checksum");
    HALO_TRY(describe(grid, given, spec));
    const halo_spec_entry *entry = spec->fields.items[0];
    if (sums) HALO_TRY(check_types(entry->type, given->type));
    for (int block = 0; block < entry->info.narrays; block++)
        if (!spec->arrays.items[block].ignored) HALO_TRY(add_block(self, entry->grid, block, &given->views[block]));
    return HALO_OK;
}

static halo_status deliver_sum(halo_group *group, total *self) {
    const request *given = self->given;
    const halo_type_info *type = halo_datatype_info(given->type);
    if (type->kind == HALO_CLASS_COMPLEX) {
        halo_exact_carry(&self->sums[1]);
        HALO_TRY(halo_group_reduce(group, &self->sums[1], SUM_WORDS, MPI_UINT64_T, MPI_SUM));
        const halo_datatype part = given->type == HALO_TYPE_C64 ? HALO_TYPE_F32 : HALO_TYPE_F64;
        (void)halo_exact_round(self->sums[0], part, given->result);
        (void)halo_exact_round(self->sums[1], part, (char *)given->result + type->size / 2);
        return HALO_OK;
    }
    if (halo_exact_round(self->sums[0], given->type, given->result)) return HALO_OK;
    double nearest;
    (void)halo_exact_round(self->sums[0], HALO_TYPE_F64, &nearest);
    group->speaker = 0;
    return HALO_REFUSE("the sum is about %.17g, which type %s cannot hold", nearest, type->name);
}

static halo_status add_up(const halo_grid *grid, const request *given, halo_status status, halo_spec **spec) {
    halo_group *group = &grid->ctx->group;
    HALO_TRY(halo_context_enter(grid->ctx, given->call, status));
    total self = {.given = given, .fetcher = {.stream = given->stream}};
    if (status == HALO_OK) status = halo_spec_create(group->rank, group->size, spec);
    if (status == HALO_OK) status = add_blocks(grid, &self, *spec);
    halo_fetcher_clear(&self.fetcher);

    halo_tally_call call = {grid->id, -1, given->type, status == HALO_OK ? (*spec)->fields.items[0] : NULL};
    if (status == HALO_OK && given->has_pattern) call.pattern = given->pattern->plan->pattern->number;
    if (given->call == HALO_MEET_CHECKSUM) {
        HALO_TRY(halo_tally(group, status, &call, &self.checksum, 1));
        memcpy(given->result, &self.checksum, sizeof self.checksum);
        return HALO_OK;
    }
    halo_exact_carry(&self.sums[0]);
    HALO_TRY(halo_tally(group, status, &call, &self.sums[0], SUM_WORDS));
    return deliver_sum(group, &self);
}

static halo_status run(const char *name, const halo_grid *grid, const request *given) {
    halo_status status = halo_refusal_take();
    if (!grid) return halo_report_default(name, HALO_REFUSE("`grid` is NULL"));
    halo_spec *spec = NULL;
    status = add_up(grid, given, status, &spec);
    if (spec) halo_spec_destroy(spec);
    return halo_context_report_once(grid->ctx, name, status);
}

halo_status halo_grid_checksum(halo_grid *grid, const halo_view views[], const int lo[], const int hi[], void *stream,
                               uint64_t *checksum) {
    return run(__func__, grid,
               &(request){HALO_MEET_CHECKSUM, views, stream, HALO_TYPE_U64, checksum, .lo = lo, .hi = hi});
}

halo_status halo_grid_checksum_like(halo_grid *grid, const halo_view views[], halo_field *pattern, void *stream,
                                    uint64_t *checksum) {
    return run(__func__, grid,
               &(request){HALO_MEET_CHECKSUM, views, stream, HALO_TYPE_U64, checksum, .has_pattern = true, pattern});
}

halo_status halo_grid_sum(halo_grid *grid, const halo_view views[], const int lo[], const int hi[], void *stream,
                          halo_datatype type, void *sum) {
    return run(__func__, grid, &(request){HALO_MEET_SUM, views, stream, type, sum, .lo = lo, .hi = hi});
}

halo_status halo_grid_sum_like(halo_grid *grid, const halo_view views[], halo_field *pattern, void *stream,
                               halo_datatype type, void *sum) {
    return run(__func__, grid, &(request){HALO_MEET_SUM, views, stream, type, sum, .has_pattern = true, pattern});
}
