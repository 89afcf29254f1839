// Gather and scatter, moves among patches, and the split into pencils.
#include "moves/spread.hpp"
#include "support/catch.hpp"

using namespace moves;
using namespace oracle;

namespace {

// Arrays of two axes for the blocks of a grid, or for its whole patches, in which every element has its own value.
struct Planes {
    std::vector<std::vector<double>> values;
    std::vector<halo_view> views;

    void add(const int64_t count[], const int points[], int width, halo_order order, double seed) {
        int64_t extent[2];
        for (int axis = 0; axis < 2; axis++)
            extent[axis] = count[axis] + (points[axis] == HALO_POINTS_BOTH) + 2 * width;
        std::vector<double> &own = values.emplace_back(extent[0] * extent[1]);
        for (size_t i = 0; i < own.size(); i++) own[i] = seed == 0 ? 0 : seed + double(1000 * values.size() + i);
        views.push_back(halo_view_dense(own.data(), HALO_TYPE_F64, 2, extent, order));
    }
};

Planes blocks_of(const halo_grid *grid, const int points[], int width) {
    Planes made;
    int nblocks = 0;
    ok(halo_grid_block_count(grid, &nblocks));
    for (int block = 0; block < nblocks; block++) {
        int64_t count[2];
        ok(halo_grid_block(grid, block, nullptr, count));
        made.add(count, points, width, HALO_ORDER_C, 0);
    }
    return made;
}

Planes patches_of(const halo_grid *grid, const int points[], double seed) {
    Planes made;
    int npatches = 0;
    ok(halo_grid_patch_count(grid, &npatches));
    for (int patch = 0; patch < npatches; patch++) {
        int64_t cells[2];
        ok(halo_grid_patch_cells(grid, patch, cells));
        made.add(cells, points, 0, HALO_ORDER_FORTRAN, seed);
    }
    return made;
}

Handle<halo_grid> make_cube(halo_context *ctx, int64_t n) {
    halo_grid *grid = nullptr;
    ok(halo_grid_create_cube(ctx, n, &grid));
    return Handle<halo_grid>(grid);
}

Handle<halo_grid> make_tripolar(halo_context *ctx, halo_pivot pivot) {
    const int64_t cells[] = {12, 7};
    const int periodic[] = {1, 0};
    halo_grid *grid = nullptr;
    ok(halo_grid_create(ctx, 2, cells, periodic, nullptr, &grid));
    ok(halo_grid_add_fold(grid, 1, HALO_SIDE_HIGH, 0, pivot));
    return Handle<halo_grid>(grid);
}

constexpr int centres[2] = {0, 0}, two[2] = {2, 2}, none[2] = {0, 0};

} // namespace

TEST_CASE("random blocks are gathered to any rank, and scattered with their ghosts", "[gather][any_memory]") {
    const Context ctx = make_context();
    for (uint64_t seed = 0; seed < (default_placement() == Placement::host ? 12 : 2); seed++) {
        CAPTURE(seed);
        Random random(seed);
        Shape shape = random_shape(random);
        shape.staggered.assign(shape.cells.size(), 0);
        const Split split = random_split(random, shape, true);
        const int root = random.below(rank_count());
        const auto grid = make_grid(ctx, shape, split);
        Spread blocks(ctx, shape, split, seed, true);
        Spread whole(ctx, shape, {{root, Index(shape.cells.size()), shape.cells}}, seed + 1, false);
        const auto differs = [&](const Element &e, uint64_t value) {
            return (load(shape, e.bytes) ^ value) << (64 - 8 * shape.size) != 0;
        };
        blocks.visit([&](const Element &e) { store(shape, e.bytes, value_at(shape, e.at, !e.own)); });
        whole.visit([&](const Element &e) { store(shape, e.bytes, 3); });
        blocks.upload(), whole.upload();
        REQUIRE_OK(halo_grid_gather(grid, blocks.views.data(), blocks.lo.data(), blocks.hi.data(), whole.views.data(),
                                    root, nullptr));
        whole.download();
        int64_t wrong = 0;
        whole.visit([&](const Element &e) {
            wrong += differs(e, holds(shape, split, e.at, false) ? value_at(shape, e.at, 0) : 3);
            store(shape, e.bytes, value_at(shape, e.at, 5));
        });
        whole.upload();
        REQUIRE_OK(halo_grid_scatter(grid, blocks.views.data(), blocks.lo.data(), blocks.hi.data(), whole.views.data(),
                                     root, nullptr));
        blocks.download();
        const Split all = {{0, Index(shape.cells.size()), shape.cells}};
        blocks.visit([&](const Element &e) {
            wrong += differs(e, value_at(shape, e.at, holds(shape, all, e.at, true) ? 5 : 1));
        });
        REQUIRE(sum_over_ranks(wrong) == 0);
    }
}

TEST_CASE("a scatter and a gather keep every bit, on folds and on a cube", "[gather]") {
    const int geometry = GENERATE(0, 1, 2);
    const int points[] = {GENERATE(0, 1, 2), GENERATE(0, 1, 2)};
    CAPTURE(geometry, points[0], points[1]);
    const Context ctx = make_context();
    const auto grid =
        geometry == 2 ? make_cube(ctx, 5) : make_tripolar(ctx, geometry ? HALO_PIVOT_CENTER : HALO_PIVOT_CORNER);
    halo_field *like = nullptr;
    ok(halo_grid_add_pattern(grid, points, two, nullptr, HALO_STENCIL_BOX, &like));
    ok(halo_field_set_shared(like, HALO_SHARED_SUM));
    if (points[0] + points[1] > 0) ok(halo_field_set_component(like, 0));
    Planes blocks = blocks_of(grid, points, 2), whole = patches_of(grid, points, 0.5),
           again = patches_of(grid, points, 0);
    REQUIRE_OK(halo_grid_scatter_like(grid, blocks.views.data(), like, whole.views.data(), 1, nullptr));
    REQUIRE_OK(halo_grid_gather_like(grid, blocks.views.data(), like, again.views.data(), 2, nullptr));
    CHECK((my_rank() != 2 || again.values == whole.values));
}

TEST_CASE("a vector's ghosts come across turned joins from the source of its partner", "[gather]") {
    const Context ctx = make_context("log=off,chunk=64");
    const int points[2][2] = {{HALO_POINTS_BOTH, 0}, {0, HALO_POINTS_BOTH}};
    const halo_shared shared = GENERATE(HALO_SHARED_KEEP, HALO_SHARED_OWNER);
    const auto cube = make_cube(ctx, 9);
    const Index cells(12, 9), first(12, 0);
    const int panels[] = {0, 1, 2, 3, 4, 5};
    halo_grid *made = nullptr;
    ok(halo_grid_create_patch_blocks(ctx, 2, 6, cells.data(), my_rank() == 1 ? 6 : 0, panels, first.data(),
                                     cells.data(), &made));
    const Handle<halo_grid> whole_cube(made);
    const Planes wholes[] = {patches_of(cube, points[0], 0.25), patches_of(cube, points[1], 0.5)};

    // With `sources` of 0 the plan is an ordinary exchange.
    const auto run = [&](Planes(&blocks)[2], int sources, bool fills) {
        const Plan plan = make_plan(ctx);
        halo_field *fields[2], *source = nullptr;
        for (int k = 0; k < 2; k++) {
            ok(halo_plan_add_staggered(plan, cube, blocks[k].views.data(), points[k], two, nullptr, HALO_STENCIL_BOX,
                                       &fields[k]));
            ok(fills ? halo_field_set_shared(fields[k], shared) : halo_field_set_depth(fields[k], none, nullptr));
            if (k >= sources) continue;
            ok(halo_plan_add_staggered(plan, whole_cube, wholes[k].views.data(), points[k], none, nullptr,
                                       HALO_STENCIL_BOX, &source));
            ok(halo_field_set_source(fields[k], source));
        }
        ok(halo_plan_set_vector(plan, 2, fields));
        const halo_status status = halo_plan_commit(plan, nullptr);
        return status == HALO_OK ? halo_plan_exchange(plan, nullptr) : status;
    };
    Planes at_once[] = {blocks_of(cube, points[0], 2), blocks_of(cube, points[1], 2)};
    Planes in_two_steps[] = {blocks_of(cube, points[0], 2), blocks_of(cube, points[1], 2)};
    REQUIRE_OK(run(at_once, 2, true));
    REQUIRE_OK(run(in_two_steps, 2, false));
    CHECK(at_once[0].values != in_two_steps[0].values);
    REQUIRE_OK(run(in_two_steps, 0, true));
    for (int k = 0; k < 2; k++) CHECK(at_once[k].values == in_two_steps[k].values);
    REQUIRE_FAILS(run(at_once, 1, true), HALO_ERR_ARGUMENT, "both need a source");
}

TEST_CASE("a mistake in a gather fails it on every rank", "[gather]") {
    const Context ctx = make_context("log=off");
    const auto grid = make_tripolar(ctx, HALO_PIVOT_CORNER);
    const Planes blocks = blocks_of(grid, centres, 0);
    Planes whole = patches_of(grid, centres, 0);
    const auto gather = [&](const halo_view *to, int root) {
        return halo_grid_gather(grid, blocks.views.data(), nullptr, nullptr, to, root, nullptr);
    };
    REQUIRE_FAILS(gather(whole.views.data(), 3), HALO_ERR_ARGUMENT, "`root` is 3, but the ranks are 0 to 2");
    REQUIRE_FAILS(gather(whole.views.data(), my_rank() / 2), HALO_ERR_MISMATCH, "but 1 on rank 2");
    REQUIRE_FAILS(gather(nullptr, 1), HALO_ERR_ARGUMENT, "the root needs it");
    REQUIRE_FAILS(gather(blocks.views.data(), 1), HALO_ERR_ARGUMENT, "`whole`: ");
    REQUIRE_FAILS(halo_grid_gather_like(grid, blocks.views.data(), nullptr, whole.views.data(), 0, nullptr),
                  HALO_ERR_ARGUMENT, "the pattern is NULL");
    const auto call = my_rank() == 0 ? halo_grid_scatter : halo_grid_gather;
    REQUIRE_FAILS(call(grid, blocks.views.data(), nullptr, nullptr, whole.views.data(), 0, nullptr), HALO_ERR_MISMATCH,
                  "halo_grid_scatter");
    REQUIRE_OK(gather(my_rank() == 1 ? whole.views.data() : nullptr, 1));
    whole.views[0].type = HALO_TYPE_I64;
    REQUIRE_FAILS(gather(whole.views.data(), 0), HALO_ERR_ARGUMENT, "type I64");
}

TEST_CASE("pencils are split as 2DECOMP splits them", "[pencils]") {
    const Context ctx = make_context("log=off");
    const int64_t cells[] = {7, 17, 2};
    const int periodic[] = {1, 0, 1};
    const Ints ranks = GENERATE(Ints{2, 3}, Ints{0, 3}, Ints{2, 0}, Ints{0, 0});
    halo_grid *pencils[3] = {};
    REQUIRE_OK(halo_grid_create_pencils(ctx, cells, periodic, ranks.data(), pencils));
    const int row = my_rank() / 3, column = my_rank() % 3;
    const Index x_by_row[] = {{0, 3}, {3, 4}}, y_by_row[] = {{0, 8}, {8, 9}};
    const Index y_by_column[] = {{0, 5}, {5, 6}, {11, 6}}, z_by_column[] = {{0, 0}, {0, 1}, {1, 1}};
    const Index wanted[3][3] = {{{0, 7}, y_by_row[row], z_by_column[column]},
                                {x_by_row[row], {0, 17}, z_by_column[column]},
                                {x_by_row[row], y_by_column[column], {0, 2}}};
    for (int along = 0; along < 3; along++) {
        const Handle<halo_grid> grid(pencils[along]);
        int64_t first[3], count[3];
        ok(halo_grid_block(grid, 0, first, count));
        for (int axis = 0; axis < 3; axis++) CHECK(Index{first[axis], count[axis]} == wanted[along][axis]);
    }
}

TEST_CASE("pencils need a grid of ranks that fits, on every rank alike", "[pencils]") {
    const Context ctx = make_context("log=off");
    const int64_t cells[] = {4, 4, 4};
    const int periodic[3] = {};
    halo_grid *pencils[3] = {};
    for (const Ints &ranks : {Ints{4, 0}, Ints{0, 7}, Ints{-2, -3}, Ints{7, 0}, Ints{2, 2}})
        REQUIRE_FAILS(halo_grid_create_pencils(ctx, cells, periodic, ranks.data(), pencils), HALO_ERR_ARGUMENT,
                      "does not fit the 6 ranks");
    const int own[] = {my_rank() == 4 ? 3 : 2, 0};
    REQUIRE_FAILS(halo_grid_create_pencils(ctx, cells, periodic, own, pencils), HALO_ERR_MISMATCH, "3 on rank 4");
    CHECK(pencils[0] == nullptr);
}
