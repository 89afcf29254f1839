// halo_grid_update(), against the oracle.
#include "runtime/contract.hpp"
#include "support/oracle/generate.hpp"
#include "support/oracle/trial.hpp"

using namespace oracle;

namespace {

Scenario draw_combination(Random &random, const SharedGrid &grid) {
    Ints lo(grid->ndim()), hi(grid->ndim());
    for (Ints *widths : {&lo, &hi})
        for (int &width : *widths) width = random.below(grid->ndim() > 3 ? 2 : 3);
    const auto choices = everywhere(lo, hi, random.pick({HALO_STENCIL_STAR, HALO_STENCIL_BOX}));
    Scenario scenario;
    for (int count = random.between(1, 3); count > 0; count--)
        scenario.add_field({grid, draw_type(scenario, random, 0), choices, draw_further_axes(random, 2)});
    return scenario;
}

// What stands for an empty block, or for none.
halo_view placeholder(const Field &field) {
    Index extent(field.grid->ndim());
    extent.insert(extent.end(), field.further.begin(), field.further.end());
    return halo_view_dense(nullptr, field.type, static_cast<int>(extent.size()), extent.data(), HALO_ORDER_C);
}

void update_and_verify(Arrays &arrays, int64_t round) {
    const std::vector<Field> &fields = arrays.scenario().fields;
    const Grid &grid = *fields[0].grid;
    std::vector<halo_view> views;
    for (const Field &field : fields) {
        const size_t before = views.size();
        for (size_t block = 0; block < grid.blocks.size(); block++)
            if (grid.blocks[block].rank == my_rank())
                views.push_back(field.arrays[block] < 0 ? placeholder(field) : arrays.view(field.arrays[block]));
        if (views.size() == before) views.push_back(placeholder(field));
    }
    const Choices &choices = fields[0].choices[0];
    const Note note(text(arrays.scenario()));
    arrays.fill(round);
    ok(halo_grid_update(grid.handle, static_cast<int>(fields.size()), views.data(), choices.lo.data(),
                        choices.hi.data(), choices.stencil, arrays.stream()));
    arrays.verify_exchanged(round);
}

// Now and then a rank, by itself, moves its arrays, or replaces them by ones of another layout and kind of memory.
void check_updates(const char *options) {
    const Context ctx = make_context(options);
    for_each_seed([&](Random &random) {
        const SharedGrid grid = draw_grid(ctx, random, random.one_in(4) ? grids | folds : grids);
        std::vector<std::unique_ptr<Arrays>> combinations(3);
        for (auto &arrays : combinations) {
            const Scenario scenario = draw_combination(random, grid);
            arrays = std::make_unique<Arrays>(ctx, scenario, random.bits());
        }
        Random own(mix(random.bits(), my_rank()));
        for (int round = 0; round < 8; round++) {
            auto &arrays = combinations[random.below(combinations.size())];
            if (own.one_in(3)) arrays->move(0);
            if (own.one_in(2 * rank_count())) arrays = std::make_unique<Arrays>(ctx, arrays->scenario(), own.bits());
            update_and_verify(*arrays, round);
        }
    });
}

} // namespace

TEST_CASE("Updates fill ghosts while addresses and layouts change on single ranks", "[oracle]") {
    REQUIRE_NOTHROW(check_updates(""));
}

TEST_CASE("Updates stay right when the cache is too small for their combinations", "[oracle]") {
    REQUIRE_NOTHROW(check_updates("update_cache=2"));
}

TEST_CASE("Under check=on, ranks that disagree in a known update are told, and go on", "[mistakes]") {
    const Context ctx = make_context("check=on");
    Line line(ctx);
    const auto update = [&](halo_stencil stencil, const halo_view *view) {
        return halo_grid_update(line.grid->handle, 1, view, &Line::width, nullptr, stencil, nullptr);
    };
    halo_view integers = line.view;
    integers.type = HALO_TYPE_I64;
    const bool odd_one = my_rank() == 1;
    const Call other_stencil = [&] { return update(odd_one ? HALO_STENCIL_STAR : HALO_STENCIL_BOX, &line.view); };
    const Call other_type = [&] { return update(HALO_STENCIL_BOX, odd_one ? &integers : &line.view); };
    ok(update(HALO_STENCIL_BOX, &line.view));

    // At first the odd rank's combination is new to it, and then it is known.
    for (int round = 0; round < 2; round++) {
        refused_together(other_stencil, HALO_ERR_MISMATCH, {"stencil", "rank 1"});
        refused_together(other_type, HALO_ERR_MISMATCH, {"type", "rank 1"});
        ok(update(HALO_STENCIL_STAR, &line.view));
        ok(update(HALO_STENCIL_BOX, &integers));
    }
    refused_together([&] { return update(HALO_STENCIL_BOX, odd_one ? nullptr : &line.view); }, HALO_ERR_ARGUMENT,
                     {"rank 1", "`views` is NULL"});
    line.fill(2);
    ok(update(HALO_STENCIL_BOX, &line.view));
    line.require_exchanged(2);
}
