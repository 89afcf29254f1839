// A grid, with the blocks of every rank.
#ifndef HALO_TESTS_ORACLE_GRID_HPP
#define HALO_TESTS_ORACLE_GRID_HPP

#include "support/oracle/patches.hpp"

namespace oracle {

struct Block {
    int rank;
    Index first, count;
    int patch = 0;

    bool empty() const { return product(count) == 0; }
};

struct Fold {
    int axis;
    halo_side side;
    int along;
    halo_pivot pivot;
};

struct Grid {
    Index cells;
    Ints periodic;
    std::vector<Block> blocks;
    std::vector<Fold> folds;
    Handle<halo_grid> handle;
    std::vector<Patch> patches = {}; // if any, the members above describe the space that they lie in

    int ndim() const { return static_cast<int>(cells.size()); }
    bool is_cube() const { return !patches.empty() && patches[0].outward; }

    // The number of the block that holds a cell, or -1. Nothing wraps.
    int block_of(const int64_t cell[], int patch = 0) const;

    void add_fold(const Fold &fold);
};

using SharedGrid = std::shared_ptr<Grid>;

// Collective. halo splits the grid, and the blocks are checked to tile it. `ranks` may be empty.
SharedGrid split_grid(halo_context *ctx, const Index &cells, const Ints &periodic, const Ints &ranks = {});

// Collective. `blocks` are those of all ranks.
SharedGrid block_grid(halo_context *ctx, const Index &cells, const Ints &periodic, const std::vector<Block> &blocks);

// Collective. It gives `grid` its handle, with no joins yet. If it has no blocks, halo splits the patches.
SharedGrid patch_grid(halo_context *ctx, Grid grid);

std::string text(const Grid &grid);

// Steps through a box in index order. False once it is back at the start.
bool next_index(int64_t index[], const Index &extent);

} // namespace oracle

#endif
