// What is refused about patches, joins and the settings that models use.
#include "runtime/contract.hpp"

#include <array>
#include <deque>

using namespace oracle;

namespace {

constexpr halo_status argument = HALO_ERR_ARGUMENT, mismatch = HALO_ERR_MISMATCH;

template <class T>
T on_1(T there, T elsewhere) {
    return my_rank() == 1 ? there : elsewhere;
}

// Two patches, of 4 by 6 and 6 by 4 cells, and a plan to be built on them.
struct TwoPatches {
    TwoPatches() {
        halo_grid *made = nullptr;
        ok(halo_grid_create_patches(ctx, 2, 2, Index{4, 6, 6, 4}.data(), &made));
        grid.reset(made);
    }

    halo_status join(const Index &range, const Index &donor_range, const Ints &transform, int donor = 1) const {
        return halo_grid_add_join(grid, 0, range.data(), donor, donor_range.data(), transform.data());
    }

    void turn() const { ok(join({4, 0, 4, 6}, {6, 0, 0, 0}, {2, -1})); }

    halo_field *add(const Ints &points = {0, 0}, halo_datatype type = HALO_TYPE_F64) {
        int nblocks = 0;
        ok(halo_grid_block_count(grid, &nblocks));
        std::vector<halo_view> views;
        for (int block = 0; block < nblocks; block++) {
            Index extent(2);
            ok(halo_grid_block(grid, block, nullptr, extent.data()));
            for (int axis = 0; axis < 2; axis++) extent[axis] += points[axis] == HALO_POINTS_BOTH ? 3 : 2;
            views.push_back(view_of(arrays.emplace_back(product(extent)), extent));
            views.back().type = type;
        }
        halo_field *field = nullptr;
        ok(halo_plan_add_staggered(plan, grid, views.data(), points.data(), Ints{1, 1}.data(), nullptr,
                                   HALO_STENCIL_BOX, &field));
        return field;
    }

    void set_vector(halo_field *u, halo_field *v) const { ok(halo_plan_set_vector(plan, 2, std::array{u, v}.data())); }

    void commit_fails(halo_status status, const Words &words, int line = __builtin_LINE()) const {
        refused_together([&] { return halo_plan_commit(plan, nullptr); }, status, words, line);
    }

    Context ctx = make_context();
    Handle<halo_grid> grid;
    Plan plan = make_plan(ctx);
    std::deque<std::vector<double>> arrays;
};

} // namespace

TEST_CASE("Patches that are wrong, or that differ between ranks, are refused on all", "[mistakes]") {
    const Context ctx = make_context();
    halo_grid *grid = nullptr;
    const auto create = [&](int ndim, int npatches, const Index &cells) -> Call {
        return [=, &ctx, &grid] { return halo_grid_create_patches(ctx, ndim, npatches, cells.data(), &grid); };
    };
    const auto blocks = [&](int patch, const Index &first, const Index &count) -> Call {
        return [=, &ctx, &grid] {
            return halo_grid_create_patch_blocks(ctx, 1, 2, Index{4, 6}.data(), 1, &patch, first.data(), count.data(),
                                                 &grid);
        };
    };
    refused_together(create(4, 1, {1, 1, 1, 1}), argument, {"`ndim` is 4"});
    refused_together(create(1, on_1(0, 1), {1}), argument, {"`npatches` is 0"});
    refused_together(create(1, 2, {3, on_1(0, 3)}), argument, {"patch 1", "0 cells"});
    refused_together(create(2, 1, {int64_t{1} << 40, int64_t{1} << 40}), argument, {"overflows"});
    refused_together(create(1, on_1(1, 2), {3, 3}), mismatch, {"`npatches`", "rank 1"});
    refused_together(create(2, 2, {3, 3, on_1(5, 3), 3}), mismatch, {"patch 1 on axis 0", "5 on rank 1"});
    const Call ordinary = [&] { return halo_grid_create(ctx, 1, Index{3}.data(), Ints{0}.data(), nullptr, &grid); };
    REQUIRE(on_1(ordinary, create(1, 1, {3}))() == mismatch);
    REQUIRE(std::string(halo_last_error()).find("rank 1 an ordinary one") != std::string::npos);
    refused_together([&] { return halo_grid_create_cube(ctx, 0, &grid); }, argument, {"0 cells"});
    refused_together(blocks(on_1(2, 0), {0}, {0}), argument, {"patch 2"});
    refused_together(blocks(0, {0}, {on_1(5, 0)}), argument, {"patch 0", "count 5"});
    refused_together(blocks(1, {my_rank()}, {2}), mismatch, {"overlap", "of patch 1"});
    REQUIRE(grid == nullptr);
    require_usable(ctx);
}

TEST_CASE_METHOD(TwoPatches, "A wrong join is named with its values, and changes nothing", "[mistakes]") {
    const Index east{4, 0, 4, 6}, south{6, 0, 0, 0};
    refused([&] { return join(east, south, {2, -1}, 2); }, argument, {"join 0", "no patch 2"});
    refused([&] { return join({4, 0, 4, 7}, south, {2, -1}); }, argument, {"(4, 7)", "leaves the patch"});
    refused([&] { return join({3, 0, 3, 6}, south, {2, -1}); }, argument, {"(3, 0)", "not on a face"});
    refused([&] { return join(east, {6, 0, 0, 1}, {2, -1}); }, argument, {"`donor_range`", "no piece of a face"});
    refused([&] { return join(east, {5, 0, 0, 0}, {2, -1}); }, argument, {"differ in size", "6 cells", "meet 5"});
    refused([&] { return join(east, south, {2, 2}); }, argument, {"(2, 2)", "no signed permutation"});
    refused([&] { return join(east, south, {INT32_MIN, 1}); }, argument, {"no signed permutation"});
    refused([&] { return join(east, south, {2, 1}); }, argument, {"(2, 1)", "axis 1 run against"});
    refused([&] { return join(east, south, {-2, -1}); }, argument, {"(-2, -1)", "axis 0 run along"});
    refused([&] { return join({4, 0, 4, 4}, {4, 2, 4, 6}, {-1, 2}, 0); }, argument, {"overlap on one face"});
    refused([&] { return halo_grid_add_join(grid, 0, east.data(), 1, south.data(), nullptr); }, argument,
            {"`transform`"});
    refused([&] { return halo_grid_join_cube(grid); }, argument, {"6 patches", "has 2"});
    refused([&] { return halo_grid_add_fold(grid, 0, HALO_SIDE_LOW, 1, HALO_PIVOT_CORNER); }, argument, {"patches"});
    turn();
    refused(
        [&] {
            return join({0, 1, 0, 2}, {3, 0, 4, 0}, {-2, 1});
        },
        argument, {"join 1", "`donor_range`", "overlaps join 0"});
    ok(join({0, 1, 0, 2}, {3, 4, 4, 4}, {2, 1}));
    add();
    ok(halo_plan_commit(plan, nullptr));

    const Line line(ctx);
    refused([&] { return halo_grid_add_join(line.grid->handle, 0, east.data(), 0, east.data(), Ints{1}.data()); },
            argument, {"not made of patches"});
}

TEST_CASE_METHOD(TwoPatches, "Questions about patches are checked", "[mistakes]") {
    Index cells(2);
    int number = 0;
    refused([&] { return halo_grid_patch_cells(grid, 2, cells.data()); }, argument, {"no patch 2"});
    refused([&] { return halo_grid_patch_owner(grid, -1, cells.data(), &number); }, argument, {"no patch -1"});
    refused([&] { return halo_grid_block_patch(grid, 2, &number); }, argument, {"no block 2"});
    refused([&] { return halo_grid_patch_count(nullptr, &number); }, argument, {"`grid`"});
    ok(halo_grid_patch_owner(grid, 1, Index{0, 4}.data(), &number));
    CHECK(number == MPI_PROC_NULL);
    const Line line(ctx);
    ok(halo_grid_block_patch(line.grid->handle, 0, &number));
    CHECK(number == 0);
}

TEST_CASE_METHOD(TwoPatches, "Joins and partners that differ between ranks are a mismatch", "[mistakes]") {
    SECTION("a value") {
        turn();
        ok(join({0, 1, 0, 2}, on_1<Index>({3, 4, 4, 4}, {2, 4, 3, 4}), {2, 1}));
        add();
        commit_fails(mismatch, {"join 1", "first node of `donor_range` on axis 0", "3 on rank 1"});
    }
    SECTION("a missing join") {
        if (my_rank() != 1) turn();
        add();
        commit_fails(mismatch, {"join 0 of its grid is missing", "0 joins on rank 1"});
    }
    SECTION("a missing join that is not the last") {
        if (my_rank() != 1) turn();
        ok(join({0, 1, 0, 2}, {3, 4, 4, 4}, {2, 1}));
        add();
        commit_fails(mismatch, {"join 0", "first node of `range` on axis 0", "0 on rank 1", "number of joins"});
    }
    SECTION("a join that one rank gets wrong") {
        REQUIRE(join({4, 0, 4, on_1(5, 6)}, {6, 0, 0, 0}, {2, -1}) == on_1(argument, HALO_OK));
        ok(join({0, 1, 0, 2}, {3, 4, 4, 4}, {2, 1}));
        add();
        commit_fails(mismatch, {"rank 1", "join 0, of patch 0 to patch 1", "(4, 5)", "differ in size"});
    }
    SECTION("a pair against a vector") {
        turn();
        halo_field *const both[] = {add(), add()};
        ok(on_1(halo_plan_set_pair, halo_plan_set_vector)(plan, 2, both));
        commit_fails(mismatch, {"of a pair on rank 1"});
    }
    SECTION("pivots") {
        halo_field *field = add();
        if (my_rank() == 1) ok(halo_field_set_zero_pivots(field));
        commit_fails(mismatch, {"zeroes its pivots on rank 1"});
    }
}

TEST_CASE_METHOD(TwoPatches, "A field that a turn leaves without values is refused at commit", "[mistakes]") {
    turn();
    SECTION("a staggered scalar") {
        add({1, 0});
        commit_fails(argument, {"join 0", "(BOTH, CENTER) into (CENTER, BOTH)", "no partner"});
    }
    SECTION("a lone component") {
        ok(halo_field_set_component(add(), 0));
        commit_fails(argument, {"join 0", "axis 0 into axis 1", "no partner"});
    }
    SECTION("a partner with other points") {
        halo_field *u = add({1, 0});
        set_vector(u, add({1, 0}));
        commit_fails(argument, {"its partner, field 1, has (BOTH, CENTER)"});
    }
    SECTION("a partner of another type") {
        halo_field *u = add();
        set_vector(u, add({0, 0}, HALO_TYPE_I64));
        commit_fails(argument, {"F64", "I64"});
    }
    SECTION("a partner with another rule for shared points") {
        halo_field *u = add({1, 0});
        set_vector(u, add({0, 1}));
        ok(halo_field_set_shared(u, HALO_SHARED_SUM));
        commit_fails(argument, {"shared points"});
    }
    SECTION("points that neither side holds") {
        ok(join({0, 0, 0, 4}, {0, 0, 0, 4}, {-1, 2}));
        add({HALO_POINTS_HIGH, HALO_POINTS_HIGH});
        commit_fails(argument, {"join 1", "two low faces"});
    }
}

TEST_CASE_METHOD(TwoPatches, "Settings that do not fit a field are refused", "[mistakes]") {
    halo_field *u = add(), *bits = add({0, 0}, HALO_TYPE_U64), *halves = add({0, 0}, HALO_TYPE_F16);
    const double value = 1;
    const auto wall = [&](halo_field *field, int patch, halo_wall kind, const void *given) -> Call {
        return [=] { return halo_field_set_patch_wall(field, patch, 0, HALO_SIDE_LOW, kind, given); };
    };
    refused(wall(u, 2, HALO_WALL_MIRROR, nullptr), argument, {"no patch 2"});
    refused(wall(u, 0, HALO_WALL_MIRROR_VALUE, nullptr), argument, {"`value`"});
    refused(wall(bits, 0, HALO_WALL_MIRROR_VALUE, &value), argument, {"U64 has no sign"});
    refused(wall(halves, 0, HALO_WALL_MIRROR_VALUE, &value), HALO_ERR_UNSUPPORTED, {"F16"});
    refused([&] { return halo_field_set_antiperiodic(u, 0); }, argument, {"not periodic"});
    refused([&] { return halo_field_set_component(u, 2); }, argument, {"`axis` is 2"});
    refused([&] { return halo_field_set_component(bits, 0); }, argument, {"U64 has no sign"});
    ok(halo_plan_set_pair(plan, 1, &u));
    refused([&] { return halo_field_set_component(u, 0); }, argument, {"both of a vector and of a pair"});
}
