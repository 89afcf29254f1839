// Exchanges keep stream order and give the right values, on the simulator and on a real GPU alike.
#include "gpu/scene.hpp"

namespace {

constexpr double slow = 0.005; // seconds

// Split on the slowest axis with no other ghosts, faces are contiguous, and could travel in place.
const ArrayKind slabs = {{1, 0, 0}};
const Cells slab_cells = {2, 16, 600}, small = {5, 6, 7};

void plans_in_flight(Scene &scene, const std::vector<int64_t> &message_bytes, int rounds) {
    std::vector<std::unique_ptr<Exchange>> exchanges;
    std::vector<void *> streams;
    for (const int64_t bytes : message_bytes) {
        const ArrayKind kind = {{0, 1, 0}, HALO_TYPE_F64, TEST_GPU_PLAIN, 0, static_cast<int>(exchanges.size())};
        exchanges.push_back(std::make_unique<Exchange>(scene, Cells{2, 1, bytes / 32}, 1, rounds, std::vector{kind}));
        exchanges.back()->commit(bytes > (1 << 20) ? "chunk=1m" : nullptr);
        streams.push_back(streams.size() % 2 ? test_gpu_stream_create() : scene.stream);
    }
    const size_t count = exchanges.size();
    for (int round = 0; round < rounds; round++) {
        for (size_t i = 0; i < count; i++) {
            exchanges[i]->load(round, streams[i]);
            REQUIRE_OK(halo_plan_start(exchanges[i]->plan, streams[i]));
        }
        // In reverse, but every other rank changes its mind each round.
        for (size_t turn = 0; turn < count; turn++) {
            const size_t i = my_rank() % 2 && round % 2 ? turn : count - 1 - turn;
            REQUIRE_OK(halo_plan_finish(exchanges[i]->plan, streams[i]));
            exchanges[i]->save(round, streams[i]);
        }
    }
    test_gpu_sync();
    for (size_t i = 0; i < count; i++) {
        for (int round = 0; round < rounds; round++) exchanges[i]->check(round);
        if (streams[i] != scene.stream) test_gpu_stream_destroy(streams[i]);
    }
}

} // namespace

TEST_CASE("start waits for a slow kernel that writes the field", "[order]") {
    on_each_route([](const Route &, Scene &scene) {
        Exchange boxes(scene, small, 2, 2), faces(scene, slab_cells, 0, 2, {slabs});
        for (Exchange *exchange : {&boxes, &faces}) {
            exchange->commit();
            for (int round = 0; round < 2; round++) {
                void *stream = round == 0 ? scene.stream : nullptr;
                test_gpu_delay(stream, slow);
                exchange->run(round, stream);
                test_gpu_stream_sync(stream);
                exchange->check(round);
            }
        }
    });
}

TEST_CASE("a slow kernel that still reads the ghosts sees only the old ones", "[order]") {
    on_each_route([](const Route &, Scene &scene) {
        Exchange boxes(scene, small, 2, 2), faces(scene, slab_cells, 0, 2, {slabs});
        for (Exchange *exchange : {&boxes, &faces}) {
            exchange->commit();
            exchange->load(0, scene.stream);
            if (my_rank() == 0) test_gpu_delay(scene.stream, 2 * slow);
            exchange->save(0, scene.stream);
            REQUIRE_OK(halo_plan_exchange(exchange->plan, scene.stream));
            exchange->run(1, scene.stream);
            test_gpu_stream_sync(scene.stream);
            exchange->check(0, false);
            exchange->check(1);
        }
    });
}

TEST_CASE("finish may be given another stream than start", "[order]") {
    on_each_route([](const Route &, Scene &scene) {
        void *streams[] = {scene.stream, test_gpu_stream_create()};
        Exchange exchange(scene, small, 1, 3);
        exchange.commit();
        for (int round = 0; round < exchange.rounds; round++) {
            void *first = streams[round % 2], *second = streams[1 - round % 2];
            if (round % rank_count() == my_rank()) test_gpu_delay(first, slow);
            exchange.load(round, first);
            REQUIRE_OK(halo_plan_start(exchange.plan, first));
            REQUIRE_OK(halo_plan_finish(exchange.plan, second));
            exchange.save(round, second);
        }
        test_gpu_sync();
        for (int round = 0; round < exchange.rounds; round++) exchange.check(round);
        test_gpu_stream_destroy(streams[1]);
    });
}

TEST_CASE("a rank whose GPU lags keeps every round's values", "[order]") {
    on_each_route([](const Route &, Scene &scene) {
        Exchange exchange(scene, small, 0, 12);
        exchange.commit();
        for (int round = 0; round < exchange.rounds; round++) {
            exchange.load(round, scene.stream);
            REQUIRE_OK(halo_plan_start(exchange.plan, scene.stream));
            if (my_rank() == 0 && round % 4 == 0) test_gpu_delay(scene.stream, slow);
            REQUIRE_OK(halo_plan_finish(exchange.plan, scene.stream));
            exchange.save(round, scene.stream);
        }
        test_gpu_stream_sync(scene.stream);
        for (int round = 0; round < exchange.rounds; round++) exchange.check(round);
    });
}

TEST_CASE("four plans are in flight, and finish in other orders", "[order]") {
    on_each_route([](const Route &, Scene &scene) { plans_in_flight(scene, {64, 1024, 8192, 65536}, 3); });
}

TEST_CASE("four plans of up to 16 MiB are in flight", "[.large]") {
    on_each_route([](const Route &route, Scene &scene) {
        if (route.is_plain()) plans_in_flight(scene, {64, 4096, 1 << 18, 1 << 24}, 2);
    });
}

TEST_CASE("plain, managed, pool and interior pointers give the same result", "[order]") {
    on_each_route([](const Route &, Scene &scene) {
        std::vector<ArrayKind> kinds;
        for (const auto memory : {TEST_GPU_PLAIN, TEST_GPU_MANAGED, TEST_GPU_POOL}) {
            for (const size_t offset : {0, 4104}) kinds.push_back({slabs.widths, HALO_TYPE_F64, memory, offset});
        }
        Exchange together(scene, {2, 4, 16}, 0, 2, kinds), alone(scene, slab_cells, 0, 1, {kinds.back()});
        for (Exchange *exchange : {&together, &alone}) {
            exchange->commit();
            exchange->run_and_check(scene.stream);
        }
    });
}

TEST_CASE("pinned memory that is named DEVICE is exchanged in stream order", "[order]") {
    on_each_route([](const Route &route, Scene &scene) {
        if (!route.is_plain()) return;
        Exchange exchange(scene, slab_cells, 0, 2,
                          {{slabs.widths, HALO_TYPE_F64, TEST_GPU_PINNED, 0, 0, HALO_MEMORY_DEVICE}});
        exchange.commit();
        test_gpu_delay(scene.stream, slow);
        exchange.run_and_check(scene.stream);
    });
}

TEST_CASE("a device field may have no address until its first start", "[order]") {
    on_each_route([](const Route &route, Scene &scene) {
        if (!route.is_plain()) return;
        Exchange exchange(scene, slab_cells, 0, 2, {slabs});
        const halo_view bound = exchange.arrays[0]->view();
        halo_view unbound = bound;
        unbound.data = nullptr;
        unbound.memory = HALO_MEMORY_DEVICE;
        halo_field *field = nullptr;
        REQUIRE_OK(halo_plan_add_field(exchange.plan, exchange.grid, &unbound, slabs.widths.data(), nullptr,
                                       HALO_STENCIL_BOX, &field));
        REQUIRE_OK(halo_plan_commit(exchange.plan, nullptr));
        REQUIRE_FAILS(halo_plan_start(exchange.plan, scene.stream), HALO_ERR_ARGUMENT, "NULL");
        REQUIRE_OK(halo_field_rebind(field, &bound));
        exchange.run_and_check(scene.stream);
    });
}

TEST_CASE("a plan mixes host and device fields, and ranks differ in which is which", "[order]") {
    on_each_route([](const Route &route, Scene &scene) {
        const auto odd = my_rank() % 2 ? TEST_GPU_PINNED : TEST_GPU_PLAIN;
        Exchange mixed(
            scene, small, 1, 3,
            {{{2, 1, 1}, HALO_TYPE_I16}, {{1, 1, 1}, HALO_TYPE_F64, TEST_GPU_PINNED}, {{1, 2, 0}, HALO_TYPE_U8, odd}});
        if (route.host_free) {
            REQUIRE_FAILS(mixed.try_commit(), HALO_ERR_UNSUPPORTED, "host");
            return;
        }
        Exchange split(scene, small, 1, 3, {{{1, 1, 1}, HALO_TYPE_F32, odd}});
        for (Exchange *exchange : {&mixed, &split}) {
            exchange->commit();
            exchange->run_and_check(scene.stream);
        }
    });
}

TEST_CASE("arrays are swapped by rebind while earlier exchanges are queued", "[order]") {
    on_each_route([](const Route &, Scene &scene) {
        constexpr int rounds = 6;
        Exchange exchange(scene, small, 2, rounds);
        Exchange spare(scene, small, 2, rounds, {{{1, 1, 1}, HALO_TYPE_F64, TEST_GPU_PLAIN, 8, 5}});
        halo_field *field = nullptr;
        exchange.commit();
        REQUIRE_OK(halo_plan_field(exchange.plan, 0, &field));
        test_gpu_delay(scene.stream, slow);
        for (int round = 0; round < rounds; round++) {
            Exchange &holder = round % 2 ? spare : exchange;
            const halo_view view = holder.arrays[0]->view();
            holder.load(round, scene.stream);
            REQUIRE_OK(halo_field_rebind(field, &view));
            REQUIRE_OK(halo_plan_exchange(exchange.plan, scene.stream));
            holder.save(round, scene.stream);
        }
        test_gpu_stream_sync(scene.stream);
        for (int round = 0; round < rounds; round++) (round % 2 ? spare : exchange).check(round);
    });
}

TEST_CASE("a capture is replayed rightly or refused, and one that stays on the rank is never refused", "[order]") {
    on_each_route([](const Route &, Scene &scene) {
        Exchange exchange(scene, small, 0, 4);
        exchange.commit();
        exchange.run(0, scene.stream);
        test_gpu_stream_sync(scene.stream);

        test_gpu_capture_begin(scene.stream);
        const halo_status status = halo_plan_exchange(exchange.plan, scene.stream);
        void *graph = test_gpu_capture_end(scene.stream);
        REQUIRE(graph != nullptr);
        if (rank_count() == 1) REQUIRE_OK(status);
        if (status != HALO_OK) REQUIRE_FAILS(status, HALO_ERR_UNSUPPORTED, "captur");
        for (int round = 1; round < 3 && status == HALO_OK; round++) {
            exchange.load(round, scene.stream);
            test_gpu_graph_launch(graph, scene.stream);
            exchange.save(round, scene.stream);
            test_gpu_stream_sync(scene.stream);
            exchange.check(round);
        }
        test_gpu_graph_destroy(graph);
        exchange.run_and_check(scene.stream);
    });
}

TEST_CASE("a capture of finish alone is refused, and the plan can still finish", "[order]") {
    Scene scene("");
    Exchange exchange(scene, small, 0, 1);
    exchange.commit();
    exchange.load(0, scene.stream);
    REQUIRE_OK(halo_plan_start(exchange.plan, scene.stream));
    void *other = test_gpu_stream_create();
    test_gpu_capture_begin(other);
    REQUIRE_FAILS(halo_plan_finish(exchange.plan, other), HALO_ERR_UNSUPPORTED, "start and finish together");
    test_gpu_graph_destroy(test_gpu_capture_end(other));
    test_gpu_stream_destroy(other);
    REQUIRE_OK(halo_plan_finish(exchange.plan, scene.stream));
    exchange.save(0, scene.stream);
    test_gpu_stream_sync(scene.stream);
    exchange.check(0);
}
