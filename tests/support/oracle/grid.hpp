// A grid, with the blocks of every rank.
#ifndef HALO_TESTS_ORACLE_GRID_HPP
#define HALO_TESTS_ORACLE_GRID_HPP

#include "support/world.hpp"

namespace oracle {

struct Block {
    int rank;
    Index first, count;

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

    int ndim() const { return static_cast<int>(cells.size()); }

    // The number of the block that holds a cell, or -1. Nothing wraps.
    int block_of(const int64_t cell[]) const;

    void add_fold(const Fold &fold);
};

using SharedGrid = std::shared_ptr<Grid>;

// Collective. halo splits the grid, and the blocks are checked to tile it. `ranks` may be empty.
SharedGrid split_grid(halo_context *ctx, const Index &cells, const Ints &periodic, const Ints &ranks = {});

// Collective. `blocks` are those of all ranks.
SharedGrid block_grid(halo_context *ctx, const Index &cells, const Ints &periodic, const std::vector<Block> &blocks);

std::string text(const Grid &grid);

// Steps through a box in index order. False once it is back at the start.
bool next_index(int64_t index[], const Index &extent);

} // namespace oracle

#endif
