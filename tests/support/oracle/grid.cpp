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

// Each rank in turn tells the others what halo gave it.
std::vector<Block> gather_patch_blocks(const Grid &grid) {
    std::vector<Block> blocks;
    for (int rank = 0; rank < rank_count(); rank++) {
        int count = 0;
        ok(halo_grid_block_count(grid.handle, &count));
        MPI_Bcast(&count, 1, MPI_INT, rank, world());
        for (int number = 0; number < count; number++) {
            Block block{rank, Index(grid.ndim()), Index(grid.ndim())};
            if (rank == my_rank()) ok(halo_grid_block(grid.handle, number, block.first.data(), block.count.data()));
            if (rank == my_rank()) ok(halo_grid_block_patch(grid.handle, number, &block.patch));
            MPI_Bcast(block.first.data(), grid.ndim(), MPI_INT64_T, rank, world());
            MPI_Bcast(block.count.data(), grid.ndim(), MPI_INT64_T, rank, world());
            MPI_Bcast(&block.patch, 1, MPI_INT, rank, world());
            blocks.push_back(block);
        }
    }
    return blocks;
}

} // namespace

int Grid::block_of(const int64_t cell[], int patch) const {
    for (size_t number = 0; number < blocks.size(); number++) {
        const Block &block = blocks[number];
        int axis = 0;
        while (axis < ndim() && cell[axis] >= block.first[axis] && cell[axis] < block.first[axis] + block.count[axis])
            axis++;
        if (axis == ndim() && block.patch == patch) return static_cast<int>(number);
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

SharedGrid patch_grid(halo_context *ctx, Grid grid) {
    Index cells, first, count;
    Ints patch;
    for (const Patch &each : grid.patches) cells.insert(cells.end(), each.cells.begin(), each.cells.end());
    for (const Block &block : grid.blocks) {
        if (block.rank != my_rank()) continue;
        patch.push_back(block.patch);
        first.insert(first.end(), block.first.begin(), block.first.end());
        count.insert(count.end(), block.count.begin(), block.count.end());
    }
    const int npatches = static_cast<int>(grid.patches.size());
    halo_grid *handle = nullptr;
    ok(grid.blocks.empty()
           ? halo_grid_create_patches(ctx, grid.ndim(), npatches, cells.data(), &handle)
           : halo_grid_create_patch_blocks(ctx, grid.ndim(), npatches, cells.data(), static_cast<int>(patch.size()),
                                           patch.data(), first.data(), count.data(), &handle));
    grid.handle.reset(handle);
    if (grid.blocks.empty()) grid.blocks = gather_patch_blocks(grid);
    return std::make_shared<Grid>(std::move(grid));
}

std::string text(const Grid &grid) {
    static const char *const pivots[] = {"", " about a centre", " about a corner", " about a side", " over a pole"};
    std::string words = "grid of " + text(grid.cells) + " cells, periodic " + text(grid.periodic);
    for (const Fold &fold : grid.folds)
        words += ", axis " + std::to_string(fold.axis) + (fold.side == HALO_SIDE_LOW ? " low" : " high") +
                 " folded along " + std::to_string(fold.along) + pivots[fold.pivot];
    for (const Patch &patch : grid.patches) {
        words += "\n  patch of " + text(patch.cells) + " at half cell " +
                 text(Index(&patch.origin[0], &patch.origin[3])) + ", axes";
        for (const Heading heading : patch.axes)
            words += (heading.sign < 0 ? " -" : " +") + std::to_string(heading.axis);
    }
    for (const Block &block : grid.blocks)
        words += "\n  rank " + std::to_string(block.rank) + ": first " + text(block.first) + " count " +
                 text(block.count) + (grid.patches.empty() ? "" : " in patch " + std::to_string(block.patch));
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
