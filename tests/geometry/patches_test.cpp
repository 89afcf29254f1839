// Patches against the space that they were cut from.
#include "runtime/contract.hpp"
#include "support/oracle/generate.hpp"

#include <cmath>
#include <deque>

using namespace oracle;

namespace {

// Modulo 2^64, over all ranks.
uint64_t dot(const Contents &a, const Contents &b) {
    uint64_t sum = 0;
    for (const auto &[array, values] : a)
        for (size_t i = 0; i < values.size(); i++) sum += values[i][0] * b.at(array)[i][0];
    return static_cast<uint64_t>(sum_over_ranks(static_cast<int64_t>(sum)));
}

Contents zero_where_different(Contents contents, const Contents &other) {
    for (auto &[array, values] : contents)
        for (size_t i = 0; i < values.size(); i++)
            if (values[i] != other.at(array)[i]) values[i] = {};
    return contents;
}

// A forward plan is x -> Hx + c where x is zero on the ghosts, and they keep y in reverse.
void check_adjoint(unsigned features) {
    const Context ctx = make_context();
    for_each_seed([&](Random &random) {
        Scenario scenario = draw_scenario(ctx, random, features | only_i64);
        const Note note(text(scenario));
        Trial forward(ctx, scenario, random.bits());
        scenario.reverse = HALO_OP_SUM;
        Trial reverse(ctx, scenario, random.bits());
        const Contents any = forward.arrays().draw(1, Numbers::any_bits),
                       y = forward.arrays().draw(2, Numbers::any_bits);
        const Contents x = zero_where_different(any, forward.apply(any));
        const uint64_t affine = dot(forward.apply(x), y),
                       constant = dot(forward.apply(zero_where_different(any, y)), y);
        if (affine - constant != dot(x, reverse.apply(y))) fail("<Hx, y> is not <x, H'y>");
    });
}

constexpr int64_t side = 8;
constexpr int width = 3;
constexpr double untouched = 1e30;

// A smooth function of the position on the cube, or with a component, a smooth wind along that axis of the panel.
double smooth(const Patch &panel, const Position &own, int component) {
    Position at = panel.to_space(own);
    Heading heading = panel.axes[std::max(component, 0)];
    for (int axis = 0; axis < 2; axis++) {
        const int64_t beyond = std::max(-own[axis], own[axis] - 2 * side);
        if (beyond <= 0) continue;
        const Heading out = panel.axes[axis] * (own[axis] < 0 ? -1 : 1), up = panel.outward.value();
        at[out.axis] -= out.sign * beyond;
        at[up.axis] -= up.sign * beyond;
        heading = over_edge(heading, up, out);
    }
    const double x = 0.1 * double(at[0]), y = 0.1 * double(at[1]), z = 0.1 * double(at[2]);
    // The wind's part across an edge is zero on it, so that both panels have one value there.
    const auto across = double(at[heading.axis] * (2 * side - at[heading.axis]));
    const double wind[] = {std::sin(y) + z * x, std::cos(x + z), x - y * z};
    return component < 0 ? std::exp(x) * std::sin(y + 2 * z) : heading.sign * across * wind[heading.axis];
}

// A field of the cube on this rank's blocks, with that function in its own points.
struct Smooth {
    Smooth(halo_plan *plan, halo_grid *grid, const Ints &points, int component) {
        int nblocks = 0;
        ok(halo_grid_block_count(grid, &nblocks));
        std::vector<halo_view> views;
        for (int block = 0; block < nblocks; block++) views.push_back(add_block(grid, block, points, component));
        ok(halo_plan_add_staggered(plan, grid, views.data(), points.data(), Ints{width, width}.data(), nullptr,
                                   HALO_STENCIL_BOX, &field));
    }

    halo_view add_block(halo_grid *grid, int block, const Ints &points, int component) {
        Index first(2), extent(2), at(2);
        int patch = 0;
        ok(halo_grid_block(grid, block, first.data(), extent.data()));
        ok(halo_grid_block_patch(grid, block, &patch));
        for (int axis = 0; axis < 2; axis++) extent[axis] += points[axis] + 2 * width;
        const Patch panel = cube_panels(side)[patch];
        values.emplace_back();
        expected.emplace_back();
        do {
            Position own{};
            int outside = 0, ghost = 0;
            for (int axis = 0; axis < 2; axis++) {
                own[axis] = 2 * (first[axis] + at[axis] - width) + 1 - points[axis];
                outside += own[axis] < 0 || own[axis] > 2 * side ? 1 : 0;
                ghost += at[axis] < width || at[axis] >= extent[axis] - width ? 1 : 0;
            }
            expected.back().push_back(outside == 2 ? untouched : smooth(panel, own, component));
            values.back().push_back(ghost > 0 ? untouched : expected.back().back());
        } while (next_index(at.data(), extent));
        return view_of(values.back(), extent);
    }

    halo_field *field = nullptr;
    std::deque<std::vector<double>> values, expected;
};

// Patches of 2 by 2 cells on rank 0, whose cells hold 10 * (patch + 1) + 2 i + j. Returns the first patch's array.
std::vector<double> first_of_squares(int npatches, halo_wall wall, const std::function<void(halo_grid *)> &join) {
    const Context ctx = make_context();
    halo_grid *made = nullptr;
    ok(halo_grid_create_patches(ctx, 2, npatches, Index(2 * size_t(npatches), 2).data(), &made));
    const Handle<halo_grid> grid(made);
    join(grid);
    std::deque<std::vector<double>> arrays;
    std::vector<halo_view> views;
    for (int patch = 0; patch < npatches; patch++) {
        const double base = 10 * (patch + 1);
        arrays.push_back({0, 0, 0, 0, 0, base, base + 1, 0, 0, base + 2, base + 3, 0, 0, 0, 0, 0});
        views.push_back(view_of(arrays.back(), {4, 4}));
    }
    const Plan plan = make_plan(ctx);
    halo_field *field = nullptr;
    ok(halo_plan_add_field(plan, grid, views.data(), Ints{1, 1}.data(), nullptr, HALO_STENCIL_BOX, &field));
    for (int end = 0; end < 4; end++) ok(halo_field_set_wall(field, end / 2, halo_side(1 + end % 2), wall, nullptr));
    ok(halo_plan_commit(plan, nullptr));
    ok(halo_plan_exchange(plan, nullptr));
    return arrays[0];
}

void join_east(halo_grid *grid, int patch, int donor) {
    ok(halo_grid_add_join(grid, patch, Index{2, 0, 2, 2}.data(), donor, Index{0, 0, 0, 2}.data(), Ints{1, 2}.data()));
}

void join_north(halo_grid *grid, int patch, int donor) {
    ok(halo_grid_add_join(grid, patch, Index{0, 2, 2, 2}.data(), donor, Index{0, 0, 2, 0}.data(), Ints{1, 2}.data()));
}

} // namespace

TEST_CASE("A box that is cut into turned patches has the ghosts of the uncut box", "[oracle][specialised]") {
    REQUIRE_NOTHROW(check_random_scenarios(cut_boxes));
    REQUIRE_NOTHROW(check_random_scenarios(cut_boxes | reversal));
}

TEST_CASE("Scalars, vectors and pairs go over the edges of a cube", "[oracle][cube]") {
    REQUIRE_NOTHROW(check_random_scenarios(cubes));
    REQUIRE_NOTHROW(check_random_scenarios(cubes | reversal));
}

TEST_CASE("On patches, reverse is the adjoint of forward", "[oracle]") {
    REQUIRE_NOTHROW(check_adjoint(cut_boxes));
    REQUIRE_NOTHROW(check_adjoint(cubes));
}

TEST_CASE("A smooth function and a wind on A, C and D grids are right in every ghost of a cube", "[folds][cube]") {
    const Context ctx = make_context();
    halo_grid *made = nullptr;
    ok(halo_grid_create_cube(ctx, side, &made));
    const Handle<halo_grid> grid(made);
    const Plan plan = make_plan(ctx);
    std::deque<Smooth> fields;
    for (const Ints &points : {Ints{0, 0}, Ints{1, 1}}) fields.emplace_back(plan, grid, points, -1);
    for (const Ints &points : {Ints{0, 0}, Ints{1, 0}, Ints{0, 1}}) {
        halo_field *const wind[] = {fields.emplace_back(plan, grid, points, 0).field,
                                    fields.emplace_back(plan, grid, Ints{points[1], points[0]}, 1).field};
        ok(halo_plan_set_vector(plan, 2, wind));
    }
    ok(halo_plan_commit(plan, nullptr));
    ok(halo_plan_exchange(plan, nullptr));
    for (size_t field = 0; field < fields.size(); field++) {
        INFO("field " << field);
        CHECK(fields[field].values == fields[field].expected);
    }
    double messages = 0;
    ok(halo_plan_stat(plan, HALO_STAT_MESSAGES_SENT, &messages));
    CHECK(messages <= rank_count() - 1);
}

TEST_CASE("A corner ghost is filled if the orders that reach a cell agree", "[cases]") {
    using Values = std::vector<double>;
    on_ranks(1, [] {
        const auto l_shape = [](halo_grid *grid) { join_east(grid, 0, 1), join_north(grid, 1, 2); };
        CHECK(first_of_squares(3, HALO_WALL_NONE, l_shape) ==
              Values{0, 0, 0, 0, 0, 10, 11, 0, 0, 12, 13, 0, 0, 20, 21, 30});
        CHECK(first_of_squares(3, HALO_WALL_MIRROR, l_shape) ==
              Values{10, 10, 11, 11, 10, 10, 11, 11, 12, 12, 13, 13, 20, 20, 21, 30});
        const auto five_round_a_node = [&](halo_grid *grid) {
            l_shape(grid), join_north(grid, 0, 3), join_east(grid, 3, 4);
        };
        CHECK(first_of_squares(5, HALO_WALL_MIRROR, five_round_a_node) ==
              Values{10, 10, 11, 40, 10, 10, 11, 40, 12, 12, 13, 42, 20, 20, 21, 0});
        const auto wake = [](halo_grid *grid) {
            ok(halo_grid_add_join(grid, 0, Index{0, 0, 1, 0}.data(), 0, Index{2, 0, 1, 0}.data(), Ints{-1, -2}.data()));
        };
        CHECK(first_of_squares(1, HALO_WALL_NONE, wake) ==
              Values{0, 0, 0, 0, 12, 10, 11, 0, 10, 12, 13, 0, 0, 0, 0, 0});
    });
}
