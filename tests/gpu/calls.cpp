// How many calls an exchange makes into the driver, those that only ask for the current device included.
#include "gpu/scene.hpp"

namespace {

// The second has contiguous faces that are larger than a chunk.
const std::pair<Cells, ArrayKind> shapes[] = {{{5, 6, 7}, {}}, {{1, 264, 1024}, {{1, 0, 0}}}};

test_gpu_counters cost_of(Exchange &exchange, void *stream, bool blocking) {
    const auto run = [&] {
        REQUIRE_OK(blocking ? halo_plan_exchange(exchange.plan, stream) : halo_plan_start(exchange.plan, stream));
        if (!blocking) REQUIRE_OK(halo_plan_finish(exchange.plan, stream));
    };
    exchange.load(0, stream);
    run();
    const test_gpu_counters cost = counted(run);
    exchange.save(0, stream);
    test_gpu_stream_sync(stream);
    exchange.check(0);
    return cost;
}

} // namespace

TEST_CASE("a blocking exchange on one rank is at most 4 calls, with no event", "[.calls]") {
    if (rank_count() > 1) return;
    Scene scene("");
    for (const auto &[cells, kind] : shapes) {
        Exchange exchange(scene, cells, 0, 1, {kind});
        exchange.commit();
        const test_gpu_counters cost = cost_of(exchange, scene.stream, true);
        REQUIRE(cost.calls <= 4);
        REQUIRE(cost.launches == 1);
        REQUIRE(cost.records == 0);
    }
}

TEST_CASE("an exchange over IPC in host-free mode is at most 12 calls, whatever its size", "[.calls]") {
    if (rank_count() == 1) return;
    test_gpu_choose(my_rank() % 2);
    Scene scene("host_free=on");
    for (const auto &[cells, kind] : shapes) {
        Exchange exchange(scene, cells, 0, 1, {kind});
        exchange.commit();
        REQUIRE(cost_of(exchange, scene.stream, false).calls <= 12);
        if (cells[0] > 1) REQUIRE(cost_of(exchange, scene.stream, true).calls <= 9);
    }
}

TEST_CASE("nor do two peers, or a GPU that is shared, take more", "[signals]") {
    if (!test_gpu_is_simulated()) return;
    choose_gpu_by_pairs();
    Scene scene("host_free=on");
    Exchange exchange(scene, {5, 6, 7}, 0, 1);
    exchange.commit("chunk=256");
    REQUIRE(cost_of(exchange, scene.stream, false).calls <= 12);
}

TEST_CASE("IPC messages are not cut into chunks", "[.calls]") {
    if (rank_count() == 1) return;
    test_gpu_choose(my_rank() % 2);
    Scene scene("");
    Exchange exchange(scene, shapes[1].first, 0, 1, {shapes[1].second});
    exchange.commit();
    INFO(exchange.describe());
    REQUIRE(exchange.says("send 4325376 bytes in 2 messages by ipc"));
}

TEST_CASE("the packing is launched before any event is queried, and none is seen done twice", "[.calls]") {
    if (rank_count() == 1) return;
    test_gpu_choose(my_rank() % 2);
    Scene scene("chunk=256");
    Exchange exchange(scene, {5, 6, 7}, 0, 1);
    exchange.commit();
    REQUIRE(cost_of(exchange, scene.stream, true).events_seen <= 2);
    oracle::barrier();
    // With every query failing, the launch shows that none came before it.
    const test_gpu_counters cost = counted([&] {
        test_gpu_fail("EventQuery", 0, 1);
        REQUIRE(halo_plan_exchange(exchange.plan, scene.stream) == HALO_ERR_DEVICE);
    });
    REQUIRE(cost.launches == 1);
}

TEST_CASE("long local copies have a launch of their own, and large copies a stream for each direction", "[.calls]") {
    if (rank_count() == 1) return;
    test_gpu_choose(my_rank() % 2);
    Scene scene("gpu_ipc=off,gpu_aware=off");
    Exchange small(scene, {5, 6, 7}, 0, 1), large(scene, {8, 192, 192}, 0, 1, {{{1, 2, 2}}});
    const int64_t few = counted([&] { small.commit(); }).live_streams;
    REQUIRE(counted([&] { large.commit(); }).live_streams == few + 2);
    REQUIRE(cost_of(small, scene.stream, true).launches == 2);
    REQUIRE(cost_of(large, scene.stream, true).launches == 3);
}
