// Graphs that hold exchanges with peers, on the simulator and on a real GPU alike.
#include "gpu/scene.hpp"

namespace {

const Cells small = {5, 6, 7};

// A graph of what `body` enqueues.
class Graph {
public:
    Graph(void *stream, const std::function<void()> &body) {
        test_gpu_capture_begin(stream);
        body();
        graph_ = test_gpu_capture_end(stream);
        REQUIRE(graph_ != nullptr);
    }
    Graph(const Graph &) = delete;
    ~Graph() { test_gpu_graph_destroy(graph_); }

    void launch(void *stream) const { test_gpu_graph_launch(graph_, stream); }

private:
    void *graph_;
};

} // namespace

TEST_CASE("a graph of one exchange is launched many times, while its peers launch theirs or call halo", "[graph]") {
    const std::string options = GENERATE("gpu_specialize=on", "gpu_specialize=off,chunk=1k");
    INFO(options);
    choose_gpu_by_pairs();
    Scene scene("host_free=on," + options);
    // The large faces are contiguous, and would otherwise travel in place.
    const Cells cells = options == "gpu_specialize=on" ? Cells{1, 8, 1024} : small;
    Exchange exchange(scene, cells, 0, 7, {{{1, 0, 0}}, {{1, 1, 1}, HALO_TYPE_U8}});
    exchange.commit();
    const Graph graph(scene.stream, [&] { REQUIRE_OK(halo_plan_exchange(exchange.plan, scene.stream)); });
    for (int round = 0; round < exchange.rounds; round++) {
        if (round % 4 == my_rank()) test_gpu_delay(scene.stream, 0.01);
        exchange.load(round, scene.stream);
        if ((round + my_rank()) % 4 == 3)
            REQUIRE_OK(halo_plan_exchange(exchange.plan, scene.stream));
        else
            graph.launch(scene.stream);
        exchange.save(round, scene.stream);
    }
    test_gpu_stream_sync(scene.stream);
    for (int round = 0; round < exchange.rounds; round++) exchange.check(round);
}

TEST_CASE("a graph holds the starts and finishes of two plans, in orders that differ between ranks", "[graph]") {
    choose_gpu_by_pairs();
    Scene scene("host_free=on");
    Exchange a(scene, small, 0, 5), b(scene, small, 2, 5, {{{1, 2, 1}, HALO_TYPE_F32}});
    a.commit();
    b.commit();
    halo_plan *first = my_rank() % 2 ? a.plan : b.plan, *second = my_rank() % 2 ? b.plan : a.plan;
    const Graph graph(scene.stream, [&] {
        for (halo_plan *plan : {first, second}) REQUIRE_OK(halo_plan_start(plan, scene.stream));
        for (halo_plan *plan : {second, first}) REQUIRE_OK(halo_plan_finish(plan, scene.stream));
    });
    for (int round = 0; round < a.rounds; round++) {
        for (Exchange *exchange : {&a, &b}) exchange->load(round, scene.stream);
        graph.launch(scene.stream);
        for (Exchange *exchange : {&a, &b}) exchange->save(round, scene.stream);
    }
    test_gpu_stream_sync(scene.stream);
    for (int round = 0; round < a.rounds; round++) a.check(round), b.check(round);
    a.run_and_check(scene.stream);
}

TEST_CASE("a finish outside the capture of its start is refused, since it would unpack old values", "[graph]") {
    if (rank_count() == 1) return;
    choose_gpu_by_pairs();
    Scene scene("host_free=on");
    Exchange exchange(scene, small, 0, 2);
    exchange.commit();
    const Graph half(scene.stream, [&] { REQUIRE_OK(halo_plan_start(exchange.plan, scene.stream)); });
    REQUIRE_FAILS(halo_plan_finish(exchange.plan, scene.stream), HALO_ERR_UNSUPPORTED, "start and finish together");
    const Graph rest(scene.stream, [&] { REQUIRE_OK(halo_plan_finish(exchange.plan, scene.stream)); });
    exchange.run_and_check(scene.stream);
}

TEST_CASE("a capture with a peer that needs the host is refused, and says what would do", "[graph]") {
    if (rank_count() == 1) return;
    const std::string options = GENERATE("host_free=off", "host_free=on,gpu_ipc=off");
    choose_gpu_by_pairs();
    Scene scene(options);
    Exchange exchange(scene, small, 0, 2);
    exchange.commit();
    const Graph empty(scene.stream, [&] {
        REQUIRE_FAILS(halo_plan_exchange(exchange.plan, scene.stream), HALO_ERR_UNSUPPORTED, "IPC under host_free=on");
    });
    exchange.run_and_check(scene.stream);
}
