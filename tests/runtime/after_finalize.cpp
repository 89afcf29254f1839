// Uses halo before MPI_Init and after MPI_Finalize, where a Catch2 suite cannot be. The exit code is the result.
#include "support/oracle/trial.hpp"

#include <stdexcept>

using namespace oracle;

namespace {

void require_state_error(halo_status status) {
    if (status != HALO_ERR_STATE)
        throw std::runtime_error(std::string("MPI is not running, but ") + halo_status_name(status));
}

} // namespace

int main(int argc, char **argv) {
    halo_context *never = nullptr;
    require_state_error(halo_context_create(MPI_COMM_WORLD, "log=off", &never));
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);

    Context ctx = make_context("log=off");
    Scenario scenario;
    scenario.add_field({split_grid(ctx, {8, 4000}, {1, 1}), HALO_TYPE_F64, everywhere({1, 1})}, Layouts::long_rows);
    scenario.add_ring(HALO_TYPE_I32, 10, Layouts::any);
    Trial destroyed_last(ctx, scenario, 1);
    auto destroyed_first = std::make_unique<Trial>(ctx, scenario, 2);
    static const auto *const never_destroyed = new Trial(ctx, scenario, 3);
    const Plan uncommitted = make_plan(ctx);
    destroyed_last.run(3);
    destroyed_first->run(3);
    Trial unfinished(ctx, scenario, 4);
    unfinished.start();
    int done = 0;
    while (done == 0) ok(halo_plan_test(unfinished.plan(), &done));
    MPI_Finalize();

    require_state_error(halo_plan_test(unfinished.plan(), &done));
    require_state_error(halo_plan_finish(unfinished.plan(), nullptr));
    require_state_error(halo_plan_start(never_destroyed->plan(), nullptr));
    require_state_error(halo_plan_commit(uncommitted, nullptr));
    require_state_error(halo_context_create(MPI_COMM_WORLD, "log=off", &never));
    halo_grid *grid = nullptr;
    require_state_error(halo_grid_create(ctx, 1, Index{8}.data(), Ints{0}.data(), nullptr, &grid));
    destroyed_first.reset();
    ctx.reset();
    return 0;
}
