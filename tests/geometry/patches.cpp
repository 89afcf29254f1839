// Patches, and the settings that models use, through the C++ interface. It runs on two ranks.
#include "../cxx/check.hpp"

namespace {

using Values = std::vector<double>;

// Rank r has patch r, of 2 by 1 cells. The first one's east face is the second one's north face, backwards.
void turned_join(const halo::context &ctx) {
    const std::vector<std::vector<int64_t>> cells{{2, 1}, {1, 2}};
    halo::grid grid = halo::grid::of_patch_blocks(ctx, cells, {{rank, {{0, 0}, cells[size_t(rank)]}}});
    grid.add_join(0, {{2, 0}, {2, 1}}, 1, {{0, 2}, {1, 2}}, {-2, 1});
    CHECK(grid.patch_count() == 2 && grid.block_patch() == rank && grid.patch_cells(1) == cells[1]);
    CHECK(grid.patch_owner(other, {0, 0}) == other);
    CHECK_THROWS(grid.add_join(0, {{2}, {2, 1}}, 1, {{0, 2}, {1, 2}}, {-2, 1}), HALO_ERR_ARGUMENT, "range.first");

    // Each has ghosts along its long axis only.
    const halo::widths along = rank == 0 ? halo::widths{1, 0} : halo::widths{0, 1};
    const int64_t extent[] = {rank == 0 ? 4 : 1, rank == 0 ? 1 : 4};
    std::vector<Values> arrays;
    std::vector<halo::field> fields;
    halo::plan plan(ctx);
    for (int i = 0; i < 4; i++) {
        const double base = 100 * rank + 10 * i;
        arrays.push_back({0, base + 1, base + 2, 0});
        const halo::view view(halo_view_dense(arrays.back().data(), HALO_TYPE_F64, 2, extent, HALO_ORDER_C));
        fields.push_back(plan.add_field(grid, view, along));
    }
    plan.set_vector({fields[0], fields[1]});
    fields[2].set_pair_component(0);
    plan.set_pair({fields[2], fields[3]});
    fields[0].set_patch_wall_value(0, 0, HALO_SIDE_LOW, 5.0, HALO_WALL_MIRROR_VALUE);
    fields[0].set_patch_wall(1, 1, HALO_SIDE_LOW, HALO_WALL_MIRROR_CENTER);
    plan.commit();
    plan.exchange();
    CHECK(arrays[0] == (rank == 0 ? Values{9, 1, 2, -112} : Values{102, 101, 102, 12}));
    CHECK(arrays[1][3] == (rank == 0 ? 102 : -2) && arrays[2][3] == (rank == 0 ? 132 : 32));
}

void cubes(const halo::context &ctx) {
    const std::vector<std::vector<int64_t>> cells(6, {4, 4});
    const halo::grid cube = halo::grid::cube(ctx, 4);
    halo::grid joined = halo::grid::of_patches(ctx, cells);
    joined.join_cube();
    CHECK_THROWS(joined.join_cube(), HALO_ERR_ARGUMENT, "overlaps join 0");
    const std::vector<halo::patch_box> blocks = halo::grid::preview_patches(cells, 2, rank);
    CHECK(blocks.size() == 3 && cube.block_count() == 3);
    CHECK(blocks[2].patch == cube.block_patch(2) && blocks[2].cells.count == cube.block(2).count);
    CHECK_THROWS(halo::grid::of_patches(ctx, {{4, 4}, {4}}), HALO_ERR_ARGUMENT, "`cells` has 1 items");
}

// A shell of one cell for each panel and two levels. A wind is scattered from rank 0, ghosts included.
void scattered_wind(const halo::context &ctx) {
    const std::vector<std::vector<int64_t>> cells(6, {1, 1, 2});
    std::vector<halo::patch_box> all;
    for (int panel = 0; rank == 0 && panel < 6; panel++) all.push_back({panel, {{0, 0, 0}, cells[0]}});
    const halo::grid whole = halo::grid::of_patch_blocks(ctx, cells, all);
    halo::grid shell = halo::grid::of_patches(ctx, cells);
    shell.join_cube();
    double given[2][6][1][1][2], wind[2][3][3][3][2] = {};
    halo::plan plan(ctx);
    std::vector<halo::field> components;
    for (int axis = 0; axis < 2; axis++) {
        std::vector<halo::view> sources;
        for (int panel = 0; panel < 6; panel++) {
            for (int level = 0; level < 2; level++) given[axis][panel][0][0][level] = 100 * axis + 10 * panel + level;
            if (rank == 0) sources.emplace_back(given[axis][panel]);
        }
        components.push_back(plan.add_field(shell, {wind[axis][0], wind[axis][1], wind[axis][2]}, {1, 1, 0}));
        components.back().set_source(plan.add_field(whole, sources, 0));
    }
    plan.set_vector(components);
    plan.commit();
    plan.exchange();
    // The second block is panel 1 or 4. Its u, then the ghosts to the east and the north, and a corner.
    const auto &u = wind[0][1];
    CHECK(Values{u[1][1][1], u[2][1][1], u[1][2][1], u[2][2][1]} ==
          (rank == 0 ? Values{11, 131, 21, 0} : Values{41, 51, -101, 0}));
}

void model_settings(const halo::context &ctx) {
    const halo::grid ring(ctx, {4}, {1});
    halo::grid folded(ctx, {2, 2}, {0, 1}, {1, 2});
    folded.add_fold(0, HALO_SIDE_HIGH, 1, HALO_PIVOT_CORNER);
    Values u{0, 2.0 * rank + 1, 2.0 * rank + 2, 0};
    double v[4][1] = {{0}, {1.0 + rank}, {5}, {0}};
    halo::plan plan(ctx);
    plan.add_field(ring, u, 1).set_antiperiodic(0);
    const halo::field corner = plan.add_staggered(folded, v, {HALO_POINTS_HIGH, HALO_POINTS_HIGH}, {1, 0});
    corner.set_component(0);
    corner.set_zero_pivots();
    corner.set_wall_value(0, HALO_SIDE_LOW, 7.0);
    plan.commit();
    plan.exchange();
    CHECK(u == (rank == 0 ? Values{-4, 1, 2, 3} : Values{2, 3, 4, -1}));
    CHECK(v[0][0] == 7 && v[2][0] == 0 && v[3][0] == -1 - rank);
}

} // namespace

int main() {
    return run([](const halo::context &ctx) {
        turned_join(ctx);
        cubes(ctx);
        scattered_wind(ctx);
        model_settings(ctx);
    });
}
