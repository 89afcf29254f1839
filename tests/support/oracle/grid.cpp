#include "support/oracle/grid.hpp"

namespace oracle {

namespace {

std::vector<Block> gather_blocks(const Grid &grid) {
    const int ndim = grid.ndim();
    Index mine(2 * static_cast<size_t>(ndim)), all(mine.size() * rank_count());
    ok(halo_grid_block(grid.handle, 0, mine.data(), &mine[ndim]));
    MPI_Allgather(mine.data(), 2 * ndim, MPI_INT64_T, all.data(), 2 * ndim, MPI_INT64_T, world());
    std::vector<Block> blocks;
    for (auto at = all.begin(); at != all.end(); at += ndim + ndim)
        blocks.push_back({static_cast<int>(blocks.size()), {at, at + ndim}, {at + ndim, at + ndim + ndim}});
    return blocks;
}

bool overlap(const Block &a, const Block &b) {
    for (size_t axis = 0; axis < a.first.size(); axis++)
        if (std::max(a.first[axis], b.first[axis]) >=
            std::min(a.first[axis] + a.count[axis], b.first[axis] + b.count[axis]))
            return false;
    return true;
}

bool blocks_tile(const Grid &grid) {
    int64_t cells = 0;
    for (const Block &block : grid.blocks) {
        cells += product(block.count);
        for (int axis = 0; axis < grid.ndim(); axis++)
            if (block.first[axis] < 0 || block.first[axis] + block.count[axis] > grid.cells[axis]) return false;
        for (const Block &other : grid.blocks)
            if (&other != &block && overlap(block, other)) return false;
    }
    return cells == product(grid.cells);
}

} // namespace

int Grid::block_of(const int64_t cell[]) const {
    for (size_t number = 0; number < blocks.size(); number++) {
        const Block &block = blocks[number];
        int axis = 0;
        while (axis < ndim() && cell[axis] >= block.first[axis] && cell[axis] < block.first[axis] + block.count[axis])
            axis++;
        if (axis == ndim()) return static_cast<int>(number);
    }
    return -1;
}

void Grid::add_fold(const Fold &fold) {
    ok(halo_grid_add_fold(handle, fold.axis, fold.side, fold.along, fold.pivot));
    folds.push_back(fold);
}

SharedGrid split_grid(halo_context *ctx, const Index &cells, const Ints &periodic, const Ints &ranks) {
    SharedGrid grid(new Grid{cells, periodic, {}, {}, {}});
    halo_grid *handle = nullptr;
    ok(halo_grid_create(ctx, grid->ndim(), cells.data(), periodic.data(), ranks.empty() ? nullptr : ranks.data(),
                        &handle));
    grid->handle.reset(handle);
    grid->blocks = gather_blocks(*grid);
    if (!blocks_tile(*grid)) fail("with ranks " + text(ranks) + ", the blocks do not tile the " + text(*grid));
    return grid;
}

SharedGrid block_grid(halo_context *ctx, const Index &cells, const Ints &periodic, const std::vector<Block> &blocks) {
    SharedGrid grid(new Grid{cells, periodic, blocks, {}, {}});
    Index first, count;
    for (const Block &block : blocks) {
        if (block.rank != my_rank()) continue;
        first.insert(first.end(), block.first.begin(), block.first.end());
        count.insert(count.end(), block.count.begin(), block.count.end());
    }
    halo_grid *handle = nullptr;
    ok(halo_grid_create_blocks(ctx, grid->ndim(), cells.data(), periodic.data(),
                               static_cast<int>(first.size() / cells.size()), first.data(), count.data(), &handle));
    grid->handle.reset(handle);
    return grid;
}

std::string text(const Grid &grid) {
    std::string words = "grid of " + text(grid.cells) + " cells, periodic " + text(grid.periodic);
    for (const Fold &fold : grid.folds)
        words += ", axis " + std::to_string(fold.axis) + (fold.side == HALO_SIDE_LOW ? " low" : " high") +
                 " folded along " + std::to_string(fold.along) +
                 (fold.pivot == HALO_PIVOT_CENTER ? " about a centre" : " about a corner");
    for (const Block &block : grid.blocks)
        words +=
            "\n  rank " + std::to_string(block.rank) + ": first " + text(block.first) + " count " + text(block.count);
    return words;
}

bool next_index(int64_t index[], const Index &extent) {
    for (size_t axis = extent.size(); axis-- > 0;) {
        if (++index[axis] < extent[axis]) return true;
        index[axis] = 0;
    }
    return false;
}

} // namespace oracle
