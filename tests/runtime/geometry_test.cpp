// Splits and layouts on which halo exchanges are known to go wrong. These need six ranks.
#include "runtime/contract.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

using namespace oracle;

namespace {

// The array of a rank on a periodic line whose cells hold their index, after an exchange.
Index exchanged_line(int64_t cells, int width) {
    const Context ctx = make_context();
    const SharedGrid grid = split_grid(ctx, {cells}, {1}, {rank_count()});
    Scenario scenario;
    scenario.add_field({grid, HALO_TYPE_I64, everywhere({width})});
    Trial trial(ctx, scenario);
    const Block &block = grid->blocks[my_rank()];
    std::vector<Value> values(block.count[0] + width + width, Value{99});
    for (int64_t i = 0; i < block.count[0]; i++) values[width + i] = {static_cast<uint64_t>(block.first[0] + i)};
    Index result;
    const Contents contents = trial.apply({{my_rank(), values}});
    for (const Value &value : contents.at(my_rank())) result.push_back(static_cast<int64_t>(value[0]));
    return result;
}

void check_split(const Index &cells, const Ints &ranks, const Ints &lo, const Ints &hi = {},
                 const std::vector<Layout> &layouts = {}) {
    on_ranks(static_cast<int>(product({ranks.begin(), ranks.end()})), [&] {
        const Context ctx = make_context();
        for (const int periodic : {1, 0}) {
            Scenario scenario;
            scenario.add_field(
                {split_grid(ctx, cells, Ints(cells.size(), periodic), ranks), HALO_TYPE_F64, everywhere(lo, hi)});
            for (size_t rank = 0; rank < layouts.size(); rank++) scenario.arrays[rank].layout = layouts[rank];
            REQUIRE_NOTHROW(check_scenario(ctx, scenario));
        }
    });
}

// Cells `first` up to `first + count` of a ring after 50 steps. `fill_ghosts` is given the array of each step.
std::vector<double> diffuse(int64_t first, int64_t count,
                            const std::function<void(std::vector<double> &)> &fill_ghosts) {
    std::vector<double> u(count + 2), next(count + 2);
    for (int64_t i = 0; i < count; i++) u[i + 1] = std::sin(0.37 * static_cast<double>(first + i));
    for (int step = 0; step < 50; step++) {
        fill_ghosts(u);
        for (int64_t i = 1; i <= count; i++) next[i] = u[i] + 0.3 * (u[i - 1] - 2 * u[i] + u[i + 1]);
        u.swap(next);
    }
    return {u.begin() + 1, u.end() - 1};
}

// One generation of a square block with one ghost layer. Returns the cells that live.
int64_t life_step(const Bytes &now, Bytes &next, int64_t side) {
    const int64_t pitch = side + 2;
    // For each cell, the live ones in the 3 x 3 square around it.
    std::map<int64_t, int> around;
    const unsigned char *end = now.data() + now.size();
    for (const unsigned char *at = now.data();
         (at = static_cast<const unsigned char *>(std::memchr(at, 1, end - at))) != nullptr; at++) {
        const int64_t row = (at - now.data()) / pitch, column = (at - now.data()) % pitch;
        for (int64_t r = std::max<int64_t>(row - 1, 1); r <= std::min(row + 1, side); r++)
            for (int64_t c = std::max<int64_t>(column - 1, 1); c <= std::min(column + 1, side); c++)
                around[r * pitch + c]++;
    }
    std::memset(next.data(), 0, next.size());
    int64_t alive = 0;
    for (const auto &[cell, count] : around) {
        next[cell] = count == 3 || (count == 4 && now[cell] == 1) ? 1 : 0;
        alive += next[cell];
    }
    return alive;
}

} // namespace

TEST_CASE("A periodic axis works with one rank, and with one neighbour on both sides", "[geometry]") {
    on_ranks(1, [] { REQUIRE(exchanged_line(8, 1) == Index{7, 0, 1, 2, 3, 4, 5, 6, 7, 0}); });
    on_ranks(2, [] {
        REQUIRE(exchanged_line(8, 1) == (my_rank() == 0 ? Index{7, 0, 1, 2, 3, 4} : Index{3, 4, 5, 6, 7, 0}));
    });
}

TEST_CASE("Ghosts wider than a block, or than the grid, reach as far as they need", "[geometry]") {
    on_ranks(4, [] {
        Index expected{3, 4, 5, 6, 7, 0, 1, 2, 3, 4, 5, 6};
        for (int64_t &cell : expected) cell = (cell + my_rank() + my_rank()) % 8;
        REQUIRE(exchanged_line(8, 5) == expected);
    });
    on_ranks(1, [] { REQUIRE(exchanged_line(4, 6) == Index{2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1}); });
}

TEST_CASE("An axis may have one cell", "[geometry]") {
    check_split({16, 16, 1}, {2, 2, 1}, {1, 1, 1});
}

TEST_CASE("Empty ranks between two blocks pass NULL", "[geometry]") {
    on_ranks(4, [] {
        const Context ctx = make_context();
        Scenario scenario;
        scenario.add_field({block_grid(ctx, {6}, {1}, {{0, {0}, {3}}, {1, {3}, {0}}, {2, {3}, {0}}, {3, {3}, {3}}}),
                            HALO_TYPE_F64, everywhere({1})});
        REQUIRE_NOTHROW(check_scenario(ctx, scenario));
    });
}

TEST_CASE("Diffusion on an uneven split gives the serial bits", "[geometry][host]") {
    constexpr int64_t cells = 501;
    const std::vector<double> serial = diffuse(0, cells, [](std::vector<double> &u) {
        u[0] = u[cells];
        u[cells + 1] = u[1];
    });
    for (const int ranks : {2, 3, 4})
        on_ranks(ranks, [&] {
            const Context ctx = make_context();
            const SharedGrid grid = split_grid(ctx, {cells}, {1});
            const int64_t first = grid->blocks[my_rank()].first[0], count = grid->blocks[my_rank()].count[0];
            const std::vector<double> part = diffuse(first, count, [&](std::vector<double> &u) {
                const halo_view view = view_of(u);
                ok(halo_grid_update(grid->handle, 1, &view, &Line::width, nullptr, HALO_STENCIL_STAR, nullptr));
            });
            REQUIRE(part == std::vector<double>(serial.begin() + first, serial.begin() + first + count));
        });
}

TEST_CASE("Corners are right where blocks are one cell wide", "[geometry]") {
    check_split({4, 3}, {2, 3}, {1, 1});
}

TEST_CASE("Each side has its own width", "[geometry]") {
    check_split({8, 8, 8}, {2, 1, 2}, {2, 0, 1}, {0, 3, 3});
}

TEST_CASE("Padding around a view stays as it was", "[geometry]") {
    check_split({10, 5}, {2, 1}, {1, 1}, {}, std::vector<Layout>(2, Layout{{}, {4, 1}, {5, 1}}));
}

TEST_CASE("Neighbours may be in C order, in Fortran order and reversed", "[geometry]") {
    check_split({9, 5}, {3, 1}, {2, 1}, {}, {Layout{}, Layout{{1, 0}}, Layout{{}, {}, {}, {1, 1}}});
}

TEST_CASE("One rank alone moves from halo's memory to a misaligned heap array, and back", "[geometry][host]") {
    on_ranks(2, [] {
        const Context ctx = make_context();
        Scenario scenario;
        scenario.add_field({split_grid(ctx, {8, 8192}, {1, 0}, {2, 1}), HALO_TYPE_F64, everywhere({2, 1})},
                           Layouts::contiguous);
        Trial trial(ctx, scenario);
        const char *routes = nullptr;
        ok(halo_plan_describe(trial.plan(), &routes));
        REQUIRE(count_of("single copy", routes) > 0);
        trial.move(0, Memory::halo_host, 0);
        for (const Memory memory : {Memory::halo_host, Memory::heap, Memory::halo_host}) {
            if (my_rank() == 1) trial.move(0, memory, memory == Memory::heap ? 8 : 0);
            REQUIRE_NOTHROW(trial.run(3));
        }
    });
}

// Messages of a megabyte are cut into chunks, shared among threads and staged, which smaller ones are not.
TEST_CASE("Fields with large faces are exchanged across each axis, in either direction", "[bulk]") {
    const Context ctx = make_context();
    for (int axis = 0; axis < 3; axis++) {
        Index cells(3, 128);
        Ints ranks(3, 1);
        cells[axis] = 2 * int64_t{rank_count()};
        ranks[axis] = rank_count();
        const SharedGrid grid = split_grid(ctx, cells, {1, 1, 1}, ranks);
        Scenario scenario;
        scenario.add_field({grid, HALO_TYPE_C128, everywhere({2, 2, 2})}, Layouts::contiguous);
        scenario.add_field({grid, HALO_TYPE_F32, everywhere({1, 1, 1}, {}, HALO_STENCIL_STAR)});
        if (axis == 1) scenario.reverse = HALO_OP_SUM;
        const Note note(text(scenario));
        REQUIRE_NOTHROW(Trial(ctx, scenario, axis).run_roughly(2));
    }
}

TEST_CASE("Large ghosts and faces may be contiguous at either end or both, in any memory", "[geometry][host]") {
    on_ranks(2, [] {
        const Context ctx = make_context();
        const SharedGrid grid = split_grid(ctx, {8, 8192}, {0, 0}, {2, 1});
        for (const int padded_ranks : {0, 1, 2, 3}) {
            Scenario scenario;
            scenario.add_field({grid, HALO_TYPE_F64, everywhere({3, 0})});
            scenario.transfers.push_back({{0, scenario.add_array(0, HALO_TYPE_F32, {5, 8192})},
                                          {1, scenario.add_array(1, HALO_TYPE_F32, {5, 8192})}});
            for (Array &array : scenario.arrays) {
                array.group = 0;
                array.layout = (padded_ranks >> array.rank & 1) != 0 ? Layout{{}, {0, 2}, {0, 2}} : Layout{};
            }
            const Note note(text(scenario));
            Trial trial(ctx, scenario);
            for (const int heap_ranks : {0, 1, 2, 3}) {
                trial.move(0, (heap_ranks >> my_rank() & 1) != 0 ? Memory::heap : Memory::halo_host);
                REQUIRE_NOTHROW(trial.run(2));
            }
        }
    });
}

TEST_CASE("A grid may have eight axes", "[geometry]") {
    check_split({2, 1, 2, 1, 1, 3, 1, 2}, {2, 1, 1, 1, 1, 2, 1, 1}, {1, 0, 1, 0, 1, 1, 0, 1}, {1, 1, 0, 0, 0, 1, 1, 0});
}

// The pattern starts on the corner of four blocks. Its six gliders stay within 280 cells of there.
TEST_CASE("Life's R-pentomino has 116 cells at generation 1103", "[geometry][host]") {
    on_ranks(4, [] {
        constexpr int64_t half = 290, pitch = half + 2;
        const Context ctx = make_context();
        const SharedGrid grid = split_grid(ctx, {2 * half, 2 * half}, {0, 0}, {2, 2});
        const Index &first = grid->blocks[my_rank()].first;
        Bytes now(pitch * pitch), next(now);
        for (const Index &offset : {Index{-1, 0}, {-1, 1}, {0, -1}, {0, 0}, {1, 0}})
            if (const Index cell{half + offset[0], half + offset[1]}; grid->block_of(cell.data()) == my_rank())
                now[(cell[0] - first[0] + 1) * pitch + cell[1] - first[1] + 1] = 1;

        halo_view view = halo_view_dense(now.data(), HALO_TYPE_U8, 2, Index{pitch, pitch}.data(), HALO_ORDER_C);
        const Plan plan = make_plan(ctx);
        halo_field *field = nullptr;
        ok(halo_plan_add_field(plan, grid->handle, &view, Ints{1, 1}.data(), nullptr, HALO_STENCIL_BOX, &field));
        ok(halo_plan_commit(plan, nullptr));
        int64_t alive = 0;
        for (int generation = 1; generation <= 1103; generation++) {
            ok(halo_plan_exchange(plan, nullptr));
            alive = life_step(now, next, half);
            now.swap(next);
            view.data = now.data();
            ok(halo_field_rebind(field, &view));
        }
        REQUIRE(sum_over_ranks(alive) == 116);
    });
}
