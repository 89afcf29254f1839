// Collective calls that ranks make in different orders, or late.
#include "runtime/contract.hpp"

using namespace oracle;

TEST_CASE("Ranks in different collective calls are told so, and the context stays usable") {
    const Context ctx = make_context();
    const Plan plan = make_plan(ctx);
    const int64_t cells = 8;
    const int periodic = 0;
    halo_grid *grid = nullptr;
    REQUIRE_FAILS(my_rank() == 1 ? halo_plan_commit(plan, nullptr)
                                 : halo_grid_create(ctx, 1, &cells, &periodic, nullptr, &grid),
                  HALO_ERR_MISMATCH, "rank 0 is in halo_grid_create, but rank 1 in halo_plan_commit");
    require_usable(ctx);
}

TEST_CASE("A rank that destroys the context too early leaves nobody waiting") {
    halo_context *ctx = make_context().release();
    const Plan plan = make_plan(ctx);
    if (my_rank() != 1)
        REQUIRE_FAILS(halo_plan_commit(plan, nullptr), HALO_ERR_MISMATCH, "rank 1 is in halo_context_destroy");
    REQUIRE_FAILS(halo_context_destroy(ctx), HALO_ERR_MISMATCH, my_rank() == 1 ? "in one order" : "already destroyed");
}

TEST_CASE("A collective call that stalls says so once, and keeps waiting") {
    const Context ctx = make_context("stall=0.05");
    const Plan plan = make_plan(ctx);
    barrier();
    if (my_rank() == 1) sleep_for(1);
    halo_status status = HALO_ERR_STATE;
    const std::string printed = stderr_of([&] { status = halo_plan_commit(plan, nullptr); });
    REQUIRE(status == HALO_OK);
    if (my_rank() != 1) REQUIRE(count_of("halo_plan_commit has waited", printed) == 1);
}
