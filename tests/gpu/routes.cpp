// What an exchange asks of the driver and of MPI, which only the simulator can count.
#include "gpu/scene.hpp"
#include "support/process.hpp"

#include <algorithm>

namespace {

const Cells small = {5, 6, 7};

// One exchange and one wait for it, after a warm-up.
test_gpu_counters cost_of_exchange(Exchange &exchange, Scene &scene) {
    exchange.run_and_check(scene.stream);
    return counted([&] {
        REQUIRE_OK(halo_plan_exchange(exchange.plan, scene.stream));
        test_gpu_stream_sync(scene.stream);
    });
}

} // namespace

TEST_CASE("each route is the one that its options ask for", "[routes]") {
    on_each_route([](const Route &route, Scene &scene) {
        Exchange exchange(scene, small, 0, 2);
        exchange.commit();
        INFO(exchange.describe());
        const test_gpu_counters cost = cost_of_exchange(exchange, scene);
        REQUIRE((test_gpu_count().live_ipc_mappings > 0) == (route.way == Way::ipc));
        REQUIRE((cost.mpi_buffers > 0) == (route.way == Way::aware));
        REQUIRE(exchange.says("through pinned") == (route.way == Way::pinned));
        REQUIRE(exchange.says("no IPC") == (route.way != Way::ipc));
        REQUIRE(cost.allocations == 0);
        REQUIRE(cost.compiles == 0);
        REQUIRE(cost.waits == 1);
        if (route.host_free) REQUIRE(cost.thread_calls == 0);
    });
}

TEST_CASE("an exchange is two launches that copy, however many fields there are and whichever axis is split",
          "[routes]") {
    const std::vector<ArrayKind> many = {
        {}, {}, {{2, 1, 0}, HALO_TYPE_F32}, {{1, 3, 1}, HALO_TYPE_U8}, {{1, 1, 2}, HALO_TYPE_I16}};
    on_each_route([&](const Route &route, Scene &scene) {
        if (!route.is_plain()) return;
        // One more posts, and another waits, unless the stream does: these ranks share a GPU.
        const int signals = !route.host_free || route.way != Way::ipc  ? 0
                            : std::string(test_gpu_vendor()) == "cuda" ? 1
                                                                       : 2;
        for (int axis = 0; axis < 3; axis++) {
            Exchange exchange(scene, {6, 6, 6}, axis, 1, axis == 1 ? std::vector<ArrayKind>{{}} : many);
            exchange.commit();
            REQUIRE(cost_of_exchange(exchange, scene).launches == (rank_count() == 1 ? 1 : 2 + signals));
        }
    });
}

TEST_CASE("start never waits for the stream, and in host-free mode nor does finish", "[routes]") {
    on_each_route([](const Route &route, Scene &scene) {
        Exchange exchange(scene, small, 0, route.host_free ? 20 : 1);
        exchange.commit();
        Gate gate(scene.stream);
        for (int round = 0; round < exchange.rounds; round++) {
            exchange.load(round, scene.stream);
            REQUIRE_OK(halo_plan_start(exchange.plan, scene.stream));
            if (!route.host_free) gate.open();
            REQUIRE_OK(halo_plan_finish(exchange.plan, scene.stream));
            exchange.save(round, scene.stream);
        }
        oracle::barrier();
        gate.open();
        // A free keeps the driver's lock until the queued exchanges have run.
        if (route.host_free) test_gpu_free(TEST_GPU_PLAIN, test_gpu_alloc(TEST_GPU_PLAIN, 1));
        test_gpu_stream_sync(scene.stream);
        for (int round = 0; round < exchange.rounds; round++) exchange.check(round);
    });
}

// Not for a single queue, in which everything waits for everything.
TEST_CASE("a plan does not wait for the stream of another", "[.streams]") {
    on_each_route([](const Route &route, Scene &scene) {
        if (!route.is_plain()) return;
        void *other_stream = test_gpu_stream_create();
        Exchange held(scene, small, 0, 1), running(scene, small, 0, 2);
        held.commit();
        running.commit();
        Gate gate(other_stream);
        held.load(0, other_stream);
        REQUIRE_OK(halo_plan_start(held.plan, other_stream));
        running.run_and_check(scene.stream);
        gate.open();
        REQUIRE_OK(halo_plan_finish(held.plan, other_stream));
        held.save(0, other_stream);
        test_gpu_stream_sync(other_stream);
        held.check(0);
        test_gpu_stream_destroy(other_stream);
    });
}

TEST_CASE("MPI is given device memory only if every rank is sure that it takes it", "[routes]") {
    const std::string answers = GENERATE("yes", "no", "fail", "yes,no", "no,yes", "yes,fail");
    INFO(answers);
    const oracle::Variable aware("SIM_MPI_AWARE", answers.c_str());
    Scene scene("gpu_ipc=off,transport=mpi");
    Exchange exchange(scene, small, 0, 2);
    exchange.commit();
    const int64_t buffers = cost_of_exchange(exchange, scene).mpi_buffers;
    if (rank_count() == 2 || answers.find(',') == std::string::npos) REQUIRE((buffers > 0) == (answers == "yes"));
}

TEST_CASE("if one rank cannot export or open a handle, both fall back and say why", "[routes]") {
    const std::string call = GENERATE("IpcOpenMemHandle", "IpcGetMemHandle");
    const std::string mode = GENERATE("host_free=off", "host_free=on");
    INFO(call << " with " << mode);
    Scene scene(mode);
    Exchange exchange(scene, small, 0, 3);
    test_gpu_fail(call.c_str(), 0, my_rank() == 1 ? 1000 : 0);
    exchange.commit();
    test_gpu_fail("", 0, 0);
    exchange.run_and_check(scene.stream);
    INFO(exchange.describe());
    if (my_rank() <= 1) REQUIRE(exchange.says("no IPC"));
}

TEST_CASE("memory levels off over 200 cycles of allocate, plan, exchange and free", "[.cycles]") {
    on_each_route([](const Route &route, Scene &scene) {
        if (!route.is_plain()) return;
        test_gpu_counters early = {}, late = {};
        for (int cycle = 0; cycle < 200; cycle++) {
            Exchange exchange(scene, {1, 8, 512}, 0, 1, {{{1, 0, 0}}});
            exchange.commit();
            exchange.run_and_check(scene.stream);
            test_gpu_counters &most = cycle < 20 ? early : late;
            for (const auto live : lives) most.*live = std::max(most.*live, test_gpu_count().*live);
        }
        for (const auto live : lives) REQUIRE(late.*live <= early.*live);
    });
}

TEST_CASE("40 fields on 16 blocks compile at commit and never after, with no home to write to", "[.blocks]") {
    constexpr int fields = 40, rounds = 2;
    const int blocks = 16 / rank_count(), periodic[] = {1, 1, 1};
    const Cells cells = {16, 16, 3};
    std::vector<int64_t> first, count;
    for (int block = my_rank(); block < 16; block += rank_count()) {
        first.insert(first.end(), {block / 4 * 4, block % 4 * 4, 0});
        count.insert(count.end(), {4, 4, 3});
    }
    Scene scene("");
    Exchange exchange(scene, {1, 1, 1}, 0, rounds, {});
    halo_grid *grid = nullptr;
    REQUIRE_OK(
        halo_grid_create_blocks(scene.context, 3, cells.data(), periodic, blocks, first.data(), count.data(), &grid));
    for (int field = 0; field < fields; field++) {
        const ArrayKind kind = {{1, 1, field % 2}, field % 3 ? HALO_TYPE_F64 : HALO_TYPE_F32, TEST_GPU_PLAIN, 0, field};
        std::vector<halo_view> views;
        for (int block = 0; block < blocks; block++) {
            views.push_back(
                exchange.arrays.emplace_back(std::make_unique<Array>(grid, block, cells, rounds, kind))->view());
        }
        REQUIRE_OK(halo_plan_add_field(exchange.plan, grid, views.data(), kind.widths.data(), nullptr, HALO_STENCIL_BOX,
                                       nullptr));
    }
    REQUIRE_OK(halo_plan_commit(exchange.plan, nullptr));
    REQUIRE_OK(halo_grid_destroy(grid));
    if (!test_gpu_is_simulated()) return exchange.run_and_check(scene.stream);
    const test_gpu_counters cost = counted([&] { exchange.run_and_check(scene.stream); });
    REQUIRE(cost.compiles == 0);
    REQUIRE(cost.launches == 2 * rounds);
}

TEST_CASE("a variable face that a rank sends to itself is refused between host and device", "[routes]") {
    const Scene scene("");
    double on_host = 0;
    const halo_view from = halo_view_dense(&on_host, HALO_TYPE_F64, 0, nullptr, HALO_ORDER_C);
    const halo_view to = halo_view_dense(test_gpu_alloc(TEST_GPU_PLAIN, 8), HALO_TYPE_F64, 0, nullptr, HALO_ORDER_C);
    const oracle::Plan plan = oracle::make_plan(scene.context);
    halo_field *face = nullptr;
    REQUIRE_OK(halo_plan_add_recv(plan, &to, my_rank(), 0, nullptr));
    REQUIRE_OK(halo_plan_add_send(plan, &from, my_rank(), 0, &face));
    REQUIRE_OK(halo_field_set_count(face, 1));
    REQUIRE_FAILS(halo_plan_commit(plan, nullptr), HALO_ERR_UNSUPPORTED, "one kind of memory");
    test_gpu_free(TEST_GPU_PLAIN, to.data);
}

TEST_CASE("tuning on a GPU leaves the arrays alone, and chooses how to unpack", "[routes]") {
    Scene scene("log=error");
    Exchange exchange(scene, {5, 6, 7}, 0, 2);
    exchange.load(0, scene.stream);
    test_gpu_stream_sync(scene.stream);
    exchange.commit("tune=on,gpu_specialize=off");
    exchange.save(0, scene.stream);
    test_gpu_stream_sync(scene.stream);
    exchange.check(0, false);
    REQUIRE(exchange.describe().find("gpu_unpack=") != std::string::npos);
    exchange.run_and_check(scene.stream);
}
