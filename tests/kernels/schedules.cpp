#include "kernels/schedules.hpp"

#include "kernels/lists.hpp"
#include "support/catch.hpp"

namespace {

halo_cuts whole_messages(void *, int) {
    return {INT32_MAX, INT32_MAX, INT32_MAX};
}

void add_field(List &dice, halo_spec *spec, halo_domain *domain, bool reverse) {
    const int ndim = halo_domain_shape(domain)->ndim, components = dice.between(0, 3) == 0;
    const halo_datatype type = reverse ? halo_datatype(dice.between(HALO_TYPE_I8, HALO_TYPE_F64)) : dice.any_type();
    int lo[HALO_MAX_DIMS], hi[HALO_MAX_DIMS];
    int64_t extents[HALO_MAX_DIMS];
    for (int axis = 0; axis < ndim; axis++) {
        lo[axis] = int(dice.between(1, 3));
        hi[axis] = dice.between(0, 3) ? lo[axis] : int(dice.between(0, 3));
        extents[axis] = lo[axis] + halo_domain_block(domain, 0)->count[axis] + hi[axis];
    }
    extents[ndim] = dice.between(2, 5);
    const halo_order order = dice.between(0, 1) ? HALO_ORDER_C : HALO_ORDER_FORTRAN;
    halo_view view = halo_view_dense(nullptr, type, ndim + components, extents, order);
    view.memory = HALO_MEMORY_DEVICE;
    const halo_stencil stencil = dice.between(0, 1) ? HALO_STENCIL_BOX : HALO_STENCIL_STAR;
    REQUIRE_OK(halo_spec_add_grid(spec, domain, 0, &view, nullptr, lo, hi, stencil));
}

// Every rank makes the same draws.
halo_spec *make_spec(uint64_t seed, int rank, int nranks) {
    List dice(seed, 0, 0);
    halo_shape shape = {dice.between(0, 2) ? 3 : int(dice.between(1, 2)), {}, {}};
    for (int axis = 0; axis < shape.ndim; axis++) {
        shape.cells[axis] = dice.between(0, 1) ? dice.between(8, 200) : 16 * dice.between(1, 16);
        shape.periodic[axis] = axis == 0 || dice.between(0, 3);
    }
    const halo_seating seating = {nranks, nranks, nranks, rank, nullptr};
    halo_domain *domain = nullptr;
    REQUIRE_OK(halo_domain_split(&shape, nullptr, HALO_ORDER_C, rank, &seating, &domain));
    halo_spec *spec = nullptr;
    REQUIRE_OK(halo_spec_create(rank, nranks, &spec));
    const bool reverse = dice.between(0, 2) == 0;
    if (reverse) REQUIRE_OK(halo_spec_set_reverse(spec, halo_op(dice.between(HALO_OP_SUM, HALO_OP_MAX))));
    for (int64_t fields = dice.between(1, 2); fields > 0; fields--) add_field(dice, spec, domain, reverse);
    halo_domain_release(domain);
    return spec;
}

void deliver_rounds(const std::vector<halo_planner *> &planners) {
    std::vector<halo_mail> inboxes(planners.size());
    for (int round = 0; round <= halo_planner_rounds(planners[0]); round++) {
        std::vector<halo_mail> next(planners.size());
        for (size_t rank = 0; rank < planners.size(); rank++) {
            halo_mail outbox{};
            REQUIRE_OK(halo_planner_step(planners[rank], &inboxes[rank], &outbox));
            for (size_t i = 0; i < outbox.count; i++) {
                const halo_letter &letter = outbox.items[i];
                REQUIRE_OK(halo_mail_write(&next[letter.peer], int(rank), letter.bytes.items, letter.bytes.count));
            }
            halo_mail_clear(&outbox);
            halo_mail_clear(&inboxes[rank]);
        }
        inboxes = next;
    }
}

} // namespace

RandomSchedule::RandomSchedule(uint64_t seed) : halo_schedule{} {
    const int nranks = 1 << seed % 4;
    std::vector<halo_spec *> specs(nranks);
    std::vector<halo_planner *> planners(nranks);
    for (int rank = 0; rank < nranks; rank++) {
        specs[rank] = make_spec(seed, rank, nranks);
        REQUIRE_OK(halo_planner_create(specs[rank], whole_messages, nullptr, &planners[rank]));
    }
    deliver_rounds(planners);
    REQUIRE_OK(halo_planner_schedule(planners[0], this));
    for (halo_planner *planner : planners) halo_planner_destroy(planner);
    for (halo_spec *spec : specs) halo_spec_destroy(spec);
}

std::vector<std::vector<halo_copy>> RandomSchedule::lists() const {
    std::vector<std::vector<halo_copy>> found;
    for (const halo_copy_list *list : {&pack, &local, &unpack})
        if (list->count > 0) found.emplace_back(list->items, list->items + list->count);
    return found;
}
