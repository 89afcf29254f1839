// Plans on a GPU that outlive their context, or MPI.
#include "gpu/scene.hpp"
#include "support/process.hpp"

#include <optional>
#include <utility>

namespace {

const Cells small = {5, 6, 7};

void destroy_context(Scene &scene) {
    REQUIRE_OK(halo_context_destroy(std::exchange(scene.context, nullptr)));
}

// The end of any context frees the exported memory that no peer can have open any more.
void sweep() {
    oracle::barrier();
    oracle::make_context().reset();
    oracle::barrier();
}

} // namespace

TEST_CASE("a plan that outlives its context frees its IPC memory, once its peer has let go", "[.lifetimes]") {
    const test_gpu_counters kept = counted([] {
        Scene scene("");
        std::optional<Exchange> exchange(std::in_place, scene, small, 0, 2);
        exchange->commit();
        REQUIRE(test_gpu_count().live_ipc_mappings > 0);
        destroy_context(scene);
        exchange->run_and_check(scene.stream);
        if (my_rank() == 0) exchange.reset();
        // The simulator aborts if this frees what rank 1 still has open.
        sweep();
        exchange.reset();
        sweep();
    });
    for (const auto live : lives) REQUIRE(kept.*live == 0);
}

// These two end MPI, so each needs a run of its own.
TEST_CASE("MPI_Finalize lets the exchanges that host-free mode has queued arrive", "[.queued]") {
    const oracle::Variable unaware("SIM_MPI_AWARE", "no");
    Scene scene("host_free=on,transport=mpi");
    Exchange exchange(scene, small, 0, 3);
    exchange.commit();
    Gate gate(scene.stream);
    test_gpu_delay(scene.stream, 0.1);
    for (int round = 0; round < exchange.rounds; round++) exchange.run(round, scene.stream);
    destroy_context(scene);
    gate.open();
    MPI_Finalize();

    REQUIRE_OK(halo_plan_destroy(std::exchange(exchange.plan, nullptr)));
    test_gpu_stream_sync(scene.stream);
    for (int round = 0; round < exchange.rounds; round++) exchange.check(round);
}

TEST_CASE("a plan that timed out before it had packed is destroyed after MPI_Finalize", "[.timed_out]") {
    const test_gpu_counters kept = counted([] {
        Scene scene("transport=mpi");
        Exchange exchange(scene, small, 0, 1);
        exchange.commit("timeout=0.01");
        Gate gate(scene.stream);
        if (my_rank() == 0) REQUIRE_FAILS(halo_plan_exchange(exchange.plan, scene.stream), HALO_ERR_TIMEOUT, "rank 1");
        oracle::barrier();
        MPI_Finalize();

        // Now the message is ready to be sent, and MPI would abort the process that tried.
        gate.open();
        test_gpu_sync();
        REQUIRE_OK(halo_plan_destroy(std::exchange(exchange.plan, nullptr)));
    });
    REQUIRE(kept.live_streams == 0);
    REQUIRE(kept.live_events == 0);
}
