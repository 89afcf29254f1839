// The kinds of points, folds, walls and owners that ocean and atmosphere models have.
#include "runtime/contract.hpp"
#include "support/oracle/generate.hpp"

#include <numeric>

using namespace oracle;

namespace {

using Values = std::vector<double>;

// Every kind of point, as a scalar and as a component, in one plan. A scenario has one vector, so it takes several.
Scenario every_point(const SharedGrid &grid, int width, int kind_of_vector, halo_shared shared) {
    Scenario scenario;
    for (int kind = 0; kind < 16; kind++) {
        if (kind / 4 != kind_of_vector / 4) continue;
        Field field{grid, HALO_TYPE_F64, everywhere({width, width}), {}, {kind / 4, kind % 4}, shared};
        scenario.add_field(field);
        field.component = kind % 2;
        if (kind / 2 == kind_of_vector / 2) scenario.add_field(field);
    }
    return scenario;
}

// One block on one rank, whose array holds 1, 2, 3, ... in index order, ghosts included.
struct Alone {
    Alone(const Index &cells, const Ints &periodic) : grid(split_grid(ctx, cells, periodic)) {}

    halo_field *add(const Index &extent, const Ints &points, const Ints &width) {
        u.resize(product(extent));
        std::iota(u.begin(), u.end(), 1);
        const halo_view view = view_of(u, extent);
        halo_field *field = nullptr;
        ok(halo_plan_add_staggered(plan, grid->handle, &view, points.data(), width.data(), nullptr, HALO_STENCIL_BOX,
                                   &field));
        return field;
    }

    const Values &exchanged() {
        ok(halo_plan_commit(plan, nullptr));
        ok(halo_plan_exchange(plan, nullptr));
        return u;
    }

    Context ctx = make_context();
    SharedGrid grid;
    Plan plan = make_plan(ctx);
    Values u;
};

// The last two rows of the array of 4 by 2 cells, with a ghost row on each side, that is folded at its top.
Values top_rows(halo_pivot pivot, const Ints &points, const std::function<void(halo_field *)> &shape) {
    Alone alone({2, 4}, {0, 1});
    alone.grid->add_fold({0, HALO_SIDE_HIGH, 1, pivot});
    shape(alone.add({4, 4}, points, {1, 0}));
    return {alone.exchanged().begin() + 8, alone.u.cend()};
}

void as_owner(halo_field *field) {
    ok(halo_field_set_shared(field, HALO_SHARED_OWNER));
}

void as_vector(halo_field *field) {
    as_owner(field);
    ok(halo_field_set_component(field, 1));
}

Values between_walls(halo_wall wall, int points) {
    Alone alone({3}, {0});
    const double value = 10;
    halo_field *field = alone.add({7}, {points}, {2});
    for (const halo_side side : {HALO_SIDE_LOW, HALO_SIDE_HIGH}) ok(halo_field_set_wall(field, 0, side, wall, &value));
    return alone.exchanged();
}

} // namespace

TEST_CASE("Every kind of point meets every fold, with each sign and widths 1 to 4", "[folds]") {
    const Context ctx = make_context();
    int round = rank_count();
    for (const halo_pivot pivot : {HALO_PIVOT_CENTER, HALO_PIVOT_CORNER, HALO_PIVOT_SIDE, HALO_PIVOT_POLE}) {
        const SharedGrid grid = split_grid(ctx, {10, 6}, {1, 0});
        grid->add_fold({1, HALO_SIDE_HIGH, 0, pivot});
        grid->add_fold({1, HALO_SIDE_LOW, 0, pivot});
        for (int width = 1; width <= 4; width++)
            for (int kind = 0; kind < 16; kind += 2) {
                Scenario scenario = every_point(grid, width, kind, halo_shared(++round % 3 == 0 ? 0 : 1));
                if (round % 5 == 0) scenario.reverse = HALO_OP_SUM;
                const Note note(text(scenario));
                Trial(ctx, scenario).run();
            }
    }
    SUCCEED();
}

TEST_CASE("All kinds of points, pivots, walls and owners share one plan", "[oracle][specialised]") {
    REQUIRE_NOTHROW(check_random_scenarios(grids | staggering | directions | walls | folds | models));
}

TEST_CASE("All kinds of points, walls and owners meet on grids with no fold", "[oracle]") {
    REQUIRE_NOTHROW(check_random_scenarios(grids | staggering | walls | models));
}

TEST_CASE("All kinds of points, pivots, walls and owners share one reverse plan", "[oracle]") {
    REQUIRE_NOTHROW(check_random_scenarios(grids | staggering | directions | walls | folds | models | reversal));
}

// The block's rows hold 5 to 8 and 9 to 12.
TEST_CASE("Folds give the values that are worked out by hand", "[cases]") {
    on_ranks(1, [] {
        const int center = HALO_POINTS_CENTER, high = HALO_POINTS_HIGH;
        CHECK(top_rows(HALO_PIVOT_CENTER, {center, center}, as_owner) == Values{9, 10, 11, 10, 5, 8, 7, 6});
        CHECK(top_rows(HALO_PIVOT_CENTER, {center, high}, as_vector) == Values{9, 10, -10, -9, -8, -7, -6, -5});
        CHECK(top_rows(HALO_PIVOT_CENTER, {high, center}, as_vector) == Values{-5, -8, -7, -6, 13, 14, 15, 16});
        CHECK(top_rows(HALO_PIVOT_CORNER, {high, high}, as_vector) == Values{9, 10, -9, 12, -7, -6, -5, -8});
        CHECK(top_rows(HALO_PIVOT_SIDE, {center, center}, as_owner) == Values{9, 10, 10, 9, 8, 7, 6, 5});
        CHECK(top_rows(HALO_PIVOT_POLE, {center, center}, as_owner) == Values{9, 10, 11, 12, 11, 12, 9, 10});
        CHECK(top_rows(HALO_PIVOT_POLE, {center, center}, as_vector) == Values{9, 10, 11, 12, -11, -12, -9, -10});
        CHECK(top_rows(HALO_PIVOT_CORNER, {high, high}, halo_field_set_zero_pivots) == Values{9, 0, 11, 0, 7, 6, 5, 8});
    });
}

TEST_CASE("Walls, antiperiodic axes and owners give the values that are worked out by hand", "[cases]") {
    on_ranks(1, [] {
        CHECK(between_walls(HALO_WALL_MIRROR_CENTER, HALO_POINTS_CENTER) == Values{5, 4, 3, 4, 5, 4, 3});
        CHECK(between_walls(HALO_WALL_MIRROR_CENTER_ODD, HALO_POINTS_CENTER) == Values{-5, -4, 3, 4, 5, -4, -3});
        CHECK(between_walls(HALO_WALL_MIRROR_VALUE, HALO_POINTS_CENTER) == Values{16, 17, 3, 4, 5, 15, 16});
        CHECK(between_walls(HALO_WALL_MIRROR, HALO_POINTS_HIGH) == Values{3, 2, 3, 4, 5, 4, 3});
        CHECK(between_walls(HALO_WALL_CONSTANT, HALO_POINTS_HIGH) == Values{10, 10, 3, 4, 5, 10, 10});

        Alone ring({3}, {1}), below({3}, {1});
        ok(halo_field_set_antiperiodic(ring.add({11}, {HALO_POINTS_CENTER}, {4}), 0));
        CHECK(ring.exchanged() == Values{7, -5, -6, -7, 5, 6, 7, -5, -6, -7, 5});
        ok(halo_field_set_shared(below.add({6}, {HALO_POINTS_BOTH}, {1}), HALO_SHARED_OWNER_BELOW));
        CHECK(below.exchanged() == Values{4, 5, 3, 4, 5, 3});
    });
}
