// Large inputs for the planner, and what they cost it.
#ifndef HALO_TESTS_PLAN_LOADS_HPP
#define HALO_TESTS_PLAN_LOADS_HPP

#include "plan/world.hpp"

#include <set>

// Fields on three axes, with one layer of ghosts and corners.
void add_fields(Rank &rank, const Domain &domain, int fields = 1);

// The owners of a block and of the cells around it.
std::set<int> neighbours(const Domain &domain, int block = 0);

// Plans the last rank's part of a periodic grid, beside its neighbours, and no other rank.
struct Neighbourhood {
    Neighbourhood(const Ints &ranks, int64_t block, int fields);

    int nranks;
    World world;
    Rank &rank;
};

// A cube of side^3 blocks of 4^3 cells, dealt to the ranks in runs.
std::vector<halo_block> cube_of_blocks(int64_t side, int nranks);
Domain domain_of(const std::vector<halo_block> &blocks, int64_t side, int rank);

Cost cost_of_placing(int nranks);

// With `planned`, one rank holds all the blocks and plans a field on them.
Cost cost_of_blocks(int64_t side, bool planned);

// One rank joins `count` small patches, in a shuffled order, and plans a field on them. They form a ring, or with
// `comb` each is joined to one face of a long patch.
Cost cost_of_patches(int count, bool comb);

// Two ranks with shuffled numbers, each of which has a ghost of every number of the other.
Cost cost_of_numbers(int count);

// Every other column of one matrix is sent to the next.
Cost cost_of_faces(int count);

#endif
