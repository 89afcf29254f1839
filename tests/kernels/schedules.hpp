// The lists of copies that real plans give.
#ifndef HALO_TESTS_KERNELS_SCHEDULES_HPP
#define HALO_TESTS_KERNELS_SCHEDULES_HPP

extern "C" {
#include "plan/planner.h"
}

#include <cstdint>
#include <vector>

// Rank 0's schedule for random fields on a random grid of a few ranks, which are all planned in this process.
struct RandomSchedule : halo_schedule {
    explicit RandomSchedule(uint64_t seed);
    RandomSchedule(const RandomSchedule &) = delete;
    ~RandomSchedule() { halo_schedule_clear(this); }

    // Those of pack, local and unpack that are not empty.
    std::vector<std::vector<halo_copy>> lists() const;
};

#endif
