// Random scenarios. Every rank draws the same one from the same numbers.
#ifndef HALO_TESTS_ORACLE_GENERATE_HPP
#define HALO_TESTS_ORACLE_GENERATE_HPP

#include "support/oracle/random.hpp"
#include "support/oracle/scenario.hpp"

#include <functional>

namespace oracle {

// What a scenario may hold. Flags, to be joined with |.
enum Feature : unsigned {
    split_grids = 1U << 0,
    block_grids = 1U << 1,
    faces = 1U << 2,
    variable_counts = 1U << 3,
    long_rows = 1U << 4,
    reversal = 1U << 5,
    staggering = 1U << 6,
    directions = 1U << 7, // and depths
    walls = 1U << 8,      // and holes
    folds = 1U << 9,      // and vectors
    lists = 1U << 10,
    numbered_lists = 1U << 11,
    only_i64 = 1U << 12,
    only_floating = 1U << 13,
    only_sums = 1U << 14,
    models = 1U << 15,    // with the features above: every kind of point, pivot, wall and owner, and antiperiodic axes
    cut_boxes = 1U << 16, // turned patches. Neither this nor the next goes with another kind of grid
    cubes = 1U << 17,

    grids = split_grids | block_grids,
    all_geometry = grids | faces | staggering | directions | walls | folds | lists | numbered_lists
};

// Collective.
SharedGrid draw_grid(halo_context *ctx, Random &random, unsigned features);
Scenario draw_scenario(halo_context *ctx, Random &random, unsigned features);

// The steps of draw_scenario(), which follow the scenario's operation.
halo_datatype draw_type(const Scenario &scenario, Random &random, unsigned features);
Index draw_further_axes(Random &random, int most);
void draw_fields(halo_context *ctx, Scenario &scenario, Random &random, unsigned features);
void draw_patch_fields(halo_context *ctx, Scenario &scenario, Random &random, unsigned features);
void draw_directions(Random &random, const Field &field, Choices &choices);
void draw_faces(Scenario &scenario, Random &random, unsigned features);
void draw_lists(Scenario &scenario, Random &random, unsigned features);
void draw_numbered(Scenario &scenario, Random &random, unsigned features);

// Tiles a box by up to `cuts` cuts, each through one of its pieces.
std::vector<Block> cut_box(Random &random, const Index &cells, int cuts);

// Runs TEST_CASES cases, with the seeds from TEST_SEED on. A failure says how to repeat its case.
// Cases that `cost` several times the usual are that much fewer.
void for_each_seed(const std::function<void(Random &)> &run_case, int cost = 1);

} // namespace oracle

#endif
