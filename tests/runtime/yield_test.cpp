// A rank that waits gives up a crowded core. The linker routes halo's calls of sched_yield through this file.
#include "runtime/contract.hpp"

#include <atomic>

using namespace oracle;

namespace {
std::atomic<int> yields;
}

extern "C" {

int __real_sched_yield();

int __wrap_sched_yield() {
    yields++;
    return __real_sched_yield();
}
}

TEST_CASE("With more ranks than cores, a loop of tests yields the core", "[yield]") {
    constexpr int tests = 100;
    const Confinement one_core(1);
    const Context ctx = make_context();
    Line line(ctx);
    const Plan plan = line.commit();
    line.fill(1);
    if (my_rank() != 0) wait_for(0);
    ok(halo_plan_start(plan, nullptr));
    if (my_rank() == 0) {
        yields = 0;
        for (int done = 0, left = tests; left > 0; left--) ok(halo_plan_test(plan, &done));
        REQUIRE(yields > tests / 2);
        for (int rank = 1; rank < rank_count(); rank++) signal_to(rank);
    }
    ok(halo_plan_finish(plan, nullptr));
    line.require_exchanged(1);
}
