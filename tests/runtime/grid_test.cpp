// What a grid and its fields say about themselves.
#include "runtime/contract.hpp"
#include "support/oracle/generate.hpp"

#include <algorithm>

using namespace oracle;

namespace {

Block preview(const Index &cells, const Ints &ranks, halo_order order, int nranks, int per_node, int rank) {
    Block block{rank, cells, cells};
    ok(halo_grid_preview(static_cast<int>(cells.size()), cells.data(), Ints(cells.size(), 1).data(),
                         ranks.empty() ? nullptr : ranks.data(), order, nranks, per_node, rank, block.first.data(),
                         block.count.data()));
    return block;
}

void require_blocks_reported(const Grid &grid) {
    int number = 0, nblocks = -1;
    for (const Block &block : grid.blocks) {
        if (block.rank != my_rank()) continue;
        Index first(grid.ndim()), count(grid.ndim());
        ok(halo_grid_block(grid.handle, number, first.data(), nullptr));
        ok(halo_grid_block(grid.handle, number++, nullptr, count.data()));
        REQUIRE(first == block.first);
        REQUIRE(count == block.count);
    }
    ok(halo_grid_block_count(grid.handle, &nblocks));
    REQUIRE(nblocks == number);
    for (const int beyond : {-1, nblocks})
        refused([&] { return halo_grid_block(grid.handle, beyond, nullptr, nullptr); }, HALO_ERR_ARGUMENT,
                {std::to_string(beyond)});
}

void require_owners_reported(const Grid &grid, Random &random) {
    for (int tries = 0; tries < 100; tries++) {
        Index cell, wrapped;
        for (int axis = 0; axis < grid.ndim(); axis++) {
            wrapped.push_back(random.between(0, grid.cells[axis] - 1));
            cell.push_back(wrapped[axis] + (random.one_in(4) ? grid.cells[axis] * random.between(-3, 3) : 0));
            if (grid.periodic[axis] == 0) wrapped[axis] = cell[axis];
        }
        const int block = grid.block_of(wrapped.data());
        int rank = -99;
        ok(halo_grid_owner(grid.handle, cell.data(), &rank));
        if (rank != (block < 0 ? MPI_PROC_NULL : grid.blocks[block].rank))
            fail("cell " + text(cell) + " is said to belong to rank " + std::to_string(rank));
    }
}

bool holds(const int64_t first[], const int64_t count[], const Index &index) {
    for (size_t axis = 0; axis < index.size(); axis++)
        if (index[axis] < first[axis] || index[axis] >= first[axis] + count[axis]) return false;
    return true;
}

// Each point of the block lies in one box, and in the interior just if the stencil stays inside the block from there.
void require_interior_and_rim(const Field &field, const Block &block, const halo_field *handle, int number) {
    const Choices &choices = field.choices[my_rank()];
    const Ints &below = choices.depth_lo.empty() ? choices.lo : choices.depth_lo;
    const Ints &above = choices.depth_hi.empty() ? choices.hi : choices.depth_hi;
    const size_t ndim = block.count.size();
    Index first((2 * ndim + 1) * ndim), count(first.size()), points = block.count, local(ndim), index(ndim);
    int nboxes = -1;
    ok(halo_field_interior(handle, number, first.data(), count.data()));
    ok(halo_field_rim(handle, number, &nboxes, &first[ndim], &count[ndim]));
    for (size_t axis = 0; axis < ndim && !block.empty(); axis++) points[axis] += field.stagger(static_cast<int>(axis));

    int64_t covered = 0;
    for (int box = 0; box <= nboxes; box++) {
        const int64_t volume = product({&count[box * ndim], &count[box * ndim] + ndim});
        if (volume < (box == 0 ? 0 : 1)) fail("a box of the rim is empty");
        covered += volume;
    }
    REQUIRE(covered == product(points));
    for (bool more = !block.empty(); more; more = next_index(local.data(), points)) {
        bool inner = true;
        for (size_t axis = 0; axis < ndim; axis++) {
            index[axis] = choices.lo[axis] + local[axis];
            inner = inner && local[axis] >= below[axis] && local[axis] + above[axis] < points[axis];
        }
        int boxes = 0;
        for (int box = 0; box <= nboxes; box++) boxes += holds(&first[box * ndim], &count[box * ndim], index) ? 1 : 0;
        if (boxes != 1 || holds(first.data(), count.data(), index) != inner)
            fail("element " + text(index) + " of block " + std::to_string(number) + " is in the wrong boxes");
    }
}

} // namespace

TEST_CASE("With ranks given in full, blocks lie as in MPI_Cart_create and the first ones are larger", "[geometry]") {
    on_ranks(6, [] {
        const Context ctx = make_context();
        for (const Ints &ranks : {Ints{2, 3, 1}, {3, 1, 2}, {1, 6, 1}}) {
            const Index cells{7, 5, 9};
            const Ints periodic{1, 0, 1};
            MPI_Comm cart = MPI_COMM_NULL;
            Ints coordinates(3);
            MPI_Cart_create(world(), 3, ranks.data(), periodic.data(), 0, &cart);
            MPI_Cart_coords(cart, my_rank(), 3, coordinates.data());
            MPI_Comm_free(&cart);
            // Deals the cells out, one to each block in turn.
            Index first(3), count(3);
            for (int axis = 0; axis < 3; axis++)
                for (int cell = 0; cell < cells[axis]; cell++) {
                    if (cell % ranks[axis] < coordinates[axis]) first[axis]++;
                    if (cell % ranks[axis] == coordinates[axis]) count[axis]++;
                }
            for (const Block &block : {Block(split_grid(ctx, cells, periodic, ranks)->blocks[my_rank()]),
                                       preview(cells, ranks, HALO_ORDER_C, 6, 2, my_rank())}) {
                REQUIRE(block.first == first);
                REQUIRE(block.count == count);
            }
        }
    });
}

TEST_CASE("Where splits tie, halo does not cut the fastest axis", "[geometry]") {
    on_ranks(2, [] {
        const Context ctx = make_context();
        const Index cells{8, 8};
        REQUIRE(split_grid(ctx, cells, {1, 1})->blocks[0].count == Index{4, 8});
        for (const halo_order order : {HALO_ORDER_C, HALO_ORDER_FORTRAN}) {
            halo_grid *grid = nullptr;
            Index count(2);
            ok(halo_grid_create_ordered(ctx, 2, cells.data(), Ints{1, 1}.data(), nullptr, order, &grid));
            ok(halo_grid_block(Handle<halo_grid>(grid), 0, nullptr, count.data()));
            REQUIRE(count == (order == HALO_ORDER_C ? Index{4, 8} : Index{8, 4}));
            REQUIRE(preview(cells, {}, order, 2, 2, my_rank()).count == count);
        }
    });
}

TEST_CASE("The ranks of a node get blocks that make a cube", "[geometry]") {
    for (const int node : {0, 5}) {
        Index least(3, 96), most(3, 0);
        for (int rank = 8 * node; rank < 8 * node + 8; rank++) {
            const Block block = preview({96, 96, 96}, {}, HALO_ORDER_C, 216, 8, rank);
            for (int axis = 0; axis < 3; axis++) {
                least[axis] = std::min(least[axis], block.first[axis]);
                most[axis] = std::max(most[axis], block.first[axis] + block.count[axis]);
            }
        }
        for (int axis = 0; axis < 3; axis++) REQUIRE(most[axis] - least[axis] == 32);
    }
}

TEST_CASE("A grid reports its shape, its blocks and the owner of any cell", "[queries]") {
    const Context ctx = make_context();
    for_each_seed([&](Random &random) {
        const SharedGrid grid = draw_grid(ctx, random, grids);
        const Note note(text(*grid));
        int ndim = 0;
        Index cells(grid->ndim());
        Ints periodic(grid->ndim());
        ok(halo_grid_shape(grid->handle, &ndim, nullptr, nullptr));
        ok(halo_grid_shape(grid->handle, nullptr, cells.data(), periodic.data()));
        REQUIRE((ndim == grid->ndim() && cells == grid->cells && periodic == grid->periodic));
        require_blocks_reported(*grid);
        require_owners_reported(*grid, random);
    });
}

TEST_CASE("The interior reads no ghost, and the rim is the rest of the block", "[queries]") {
    const Context ctx = make_context();
    for_each_seed([&](Random &random) {
        Scenario scenario = draw_scenario(ctx, random, grids | staggering | directions);
        for (Field &field : scenario.fields) {
            field.shared = HALO_SHARED_KEEP;
            for (Choices &choices : field.choices) choices.directions.clear();
        }
        const Note note(text(scenario));
        const Trial trial(ctx, scenario);
        int index = 0;
        for (const Field &field : scenario.fields) {
            halo_field *handle = nullptr;
            ok(halo_plan_field(trial.plan(), index++, &handle));
            int number = 0;
            for (const Block &block : field.grid->blocks)
                if (block.rank == my_rank()) require_interior_and_rim(field, block, handle, number++);
            Index first(HALO_MAX_DIMS), count(HALO_MAX_DIMS);
            refused([&] { return halo_field_interior(handle, number, first.data(), count.data()); }, HALO_ERR_ARGUMENT,
                    {std::to_string(number)});
        }
    });
}

TEST_CASE("A grid may have more cells than 32 bits count", "[queries]") {
    const Context ctx = make_context();
    const int64_t far = int64_t{1} << 40;
    Scenario scenario;
    scenario.add_field(
        {block_grid(ctx, {far, 3}, {1, 0}, {{0, {0, 0}, {4, 3}}, {rank_count() - 1, {far - 5, 0}, {5, 3}}}),
         HALO_TYPE_F32, everywhere({2, 1})});
    REQUIRE_NOTHROW(check_scenario(ctx, scenario));
}
