// Ranks in one process: their letters are handed over, and their schedules run by a small interpreter.
#ifndef HALO_TESTS_PLAN_WORLD_HPP
#define HALO_TESTS_PLAN_WORLD_HPP

#include "support/catch.hpp"

extern "C" {
#include "plan/planner.h"
}

#include <functional>
#include <map>
#include <memory>
#include <random>
#include <vector>

using Numbers = std::vector<int64_t>;
using Ints = std::vector<int>;
using Domain = std::shared_ptr<halo_domain>;

struct Dice {
    explicit Dice(unsigned seed) : engine(seed) {}
    int roll(int low, int high) { return low + int(engine() % unsigned(high - low + 1)); }
    bool one_in(int n) { return roll(1, n) == 1; }
    Ints shuffled(int count);
    halo_cuts cuts();
    std::mt19937 engine;
};

Domain own(halo_domain *domain);
halo_shape shape_of(const Numbers &cells, const Ints &periodic);

// With `ranks` empty, halo chooses.
Domain split(const halo_shape &shape, const Ints &ranks, int rank, int nranks, int per_node = 1, int per_numa = 0);

halo_view dense(void *data, const Numbers &extent, halo_datatype type = HALO_TYPE_I64);

// A view of `memory` with its axes in any order, with gaps, and some of them backwards.
halo_view scattered(Dice &dice, Numbers &memory, const Numbers &extent);

// Every index of a box from 0, last axis fastest.
std::vector<Numbers> indices_of(const Numbers &extent);
int64_t &element(const halo_view &view, const Numbers &index);

// Runs copies of I64 or F64. It fails the test if one of them reads or writes what another writes.
void interpret(const halo_copy_list &copies, const std::vector<char *> &base);

// The processor time that some calls take, and the heap memory that they keep, where the C library tells.
struct Cost {
    halo_status add(const std::function<halo_status()> &call);
    double seconds = 0, bytes = 0;
    static bool weighs; // asking about the heap is slow

    // Basic blocks run and bytes allocated, in a program that keeps the totals: see growth.cpp.
    double steps = 0, requested = 0;
    static inline uint64_t all_steps, all_requested;
};

struct Rank {
    Rank(int rank, int nranks);
    Rank(const Rank &) = delete;
    ~Rank();

    // An array's address, for each slot that is one.
    std::vector<char *> bases() const;
    size_t copies() const { return schedule.pack.count + schedule.local.count + schedule.unpack.count; }

    halo_spec *spec = nullptr;
    halo_planner *planner = nullptr;
    halo_schedule schedule{};
    halo_cuts cuts{1 << 20, 1 << 12, 1 << 30};
    halo_mail inbox{}, outbox{};
    size_t letters = 0, letter_bytes = 0; // received, over all rounds
    Cost cost;
};

class World {
public:
    explicit World(int nranks) : nranks_(nranks) {}

    // A rank exists from its first use.
    Rank &operator[](int rank) { return ranks_.try_emplace(rank, rank, nranks_).first->second; }

    // Plans for all ranks. It stops at the first failure, as commit does.
    halo_status commit();

    // Plans for one rank, with the help of the ranks that exist, which must include its peers.
    halo_status commit_one(int rank);

    void exchange();

private:
    halo_status agree(int set);
    void deliver();
    halo_status plan(int only);

    int nranks_;
    std::map<int, Rank> ranks_;
};

#endif
