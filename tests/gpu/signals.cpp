// GPUs that signal to each other: with no thread, beside other routes, and with peers that are late or gone.
#include "gpu/scene.hpp"
#include "support/process.hpp"

#include <filesystem>
#include <fstream>
#include <utility>

namespace {

const Cells small = {5, 6, 7};
constexpr int late = 1;

bool has_progress_thread() {
    for (const auto &task : std::filesystem::directory_iterator("/proc/self/task")) {
        std::string name;
        if (std::ifstream(task.path() / "comm") >> name && name == "halo-progress") return true;
    }
    return false;
}

// One exchange, a wait for the stream if asked, and the end of the plan. Gives the first failure.
std::pair<halo_status, std::string> run_to_the_end(Exchange &exchange, void *stream, bool waits) {
    halo_status status = halo_plan_exchange(exchange.plan, stream);
    std::string text = status == HALO_OK ? "" : halo_last_error();
    if (waits) test_gpu_stream_sync(stream);
    const halo_status destroyed = halo_plan_destroy(std::exchange(exchange.plan, nullptr));
    if (status == HALO_OK && destroyed != HALO_OK) status = destroyed, text = halo_last_error();
    test_gpu_stream_sync(stream);
    return {status, text};
}

} // namespace

TEST_CASE("a plan whose peers are all on IPC runs with no thread, and with no help from the host", "[signals]") {
    const std::string options = GENERATE("timeout=0", "progress=inline");
    choose_gpu_by_pairs();
    Scene scene("host_free=on," + options);
    Exchange exchange(scene, small, 1, 9);
    exchange.commit();
    REQUIRE(exchange.says("signalled on the device"));
    Gate gate(scene.stream);
    for (int round = 0; round < exchange.rounds; round++) exchange.run(round, scene.stream);
    REQUIRE(!has_progress_thread());
    oracle::barrier();
    gate.open();
    test_gpu_stream_sync(scene.stream);
    for (int round = 0; round < exchange.rounds; round++) exchange.check(round);
}

TEST_CASE("a sender that receives nothing does not overwrite what a slow peer has yet to unpack", "[signals]") {
    constexpr int rounds = 8, count = 3000;
    choose_gpu_by_pairs();
    Scene scene("host_free=on");
    auto *records = static_cast<int32_t *>(test_gpu_alloc(TEST_GPU_PINNED, sizeof(int32_t) * count * rounds));
    void *face = test_gpu_alloc(TEST_GPU_PLAIN, sizeof(int32_t) * count);
    const int64_t extent = count;
    const halo_view view = halo_view_dense(face, HALO_TYPE_I32, 1, &extent, HALO_ORDER_C);
    oracle::Plan plan = oracle::make_plan(scene.context);
    for (int rank = 1; rank < rank_count() && my_rank() == 0; rank++) halo_plan_add_send(plan, &view, rank, 0, nullptr);
    if (my_rank() > 0) halo_plan_add_recv(plan, &view, 0, 0, nullptr);
    REQUIRE_OK(halo_plan_commit(plan, nullptr));
    for (int i = 0; i < count * rounds; i++) records[i] = my_rank() == 0 ? i : -1;
    for (int32_t *record = records; record < records + ptrdiff_t{count} * rounds; record += count) {
        if (my_rank() == 0) test_gpu_copy(face, record, sizeof(int32_t) * count, scene.stream);
        if (my_rank() > 0) test_gpu_delay(scene.stream, 0.003 * my_rank());
        REQUIRE_OK(halo_plan_exchange(plan, scene.stream));
        if (my_rank() > 0) test_gpu_copy(record, face, sizeof(int32_t) * count, scene.stream);
    }
    test_gpu_stream_sync(scene.stream);
    int wrong = 0;
    for (int i = 0; i < count * rounds; i++) wrong += records[i] != i;
    REQUIRE(wrong == 0);
    plan.reset();
    test_gpu_free(TEST_GPU_PLAIN, face);
    test_gpu_free(TEST_GPU_PINNED, records);
}

TEST_CASE("a plan signals to some peers, and moves the messages of others", "[signals]") {
    const std::string last = GENERATE("host_free=on,gpu_ipc=off", "host_free=off");
    INFO(last);
    choose_gpu_by_pairs();
    const bool is_last = my_rank() == rank_count() - 1;
    Scene scene(is_last ? last : "host_free=on");
    Exchange exchange(scene, small, 0, 7);
    exchange.commit();
    REQUIRE(exchange.says("signalled on the device") == !is_last);
    test_gpu_delay(scene.stream, 0.005 * my_rank());
    exchange.run_and_check(scene.stream);
}

TEST_CASE("blocking exchanges on two streams follow one another, also with a capture between them", "[signals]") {
    const bool captures = GENERATE(false, true);
    choose_gpu_by_pairs();
    Scene scene("host_free=on");
    void *other = test_gpu_stream_create();
    Exchange exchange(scene, small, 0, 1),
        spare(scene, small, 0, 1, {{{1, 1, 1}, HALO_TYPE_F64, TEST_GPU_PLAIN, 0, 5}});
    exchange.commit();
    if (my_rank() == 0) test_gpu_delay(scene.stream, 0.05);
    exchange.run(0, scene.stream);
    if (captures) {
        test_gpu_capture_begin(other);
        REQUIRE_OK(halo_plan_exchange(exchange.plan, other));
        test_gpu_graph_destroy(test_gpu_capture_end(other));
    }
    halo_field *field = nullptr;
    const halo_view view = spare.arrays[0]->view();
    REQUIRE_OK(halo_plan_field(exchange.plan, 0, &field));
    REQUIRE_OK(halo_field_rebind(field, &view));
    spare.load(0, other);
    REQUIRE_OK(halo_plan_exchange(exchange.plan, other));
    spare.save(0, other);
    test_gpu_sync();
    test_gpu_stream_destroy(other);
    exchange.check(0);
    spare.check(0);
}

TEST_CASE("a late peer ends in a timeout that frees the stream, and then fails too", "[signals]") {
    // With no thread, only a call of halo's can end a stream's wait on a GPU that is shared.
    const bool in_the_program = GENERATE(true, false);
    choose_gpu_by_pairs();
    Scene scene("host_free=on");
    Exchange exchange(scene, small, 0, 1);
    exchange.commit(in_the_program ? "timeout=0.1" : "timeout=0.1,progress=inline");
    if (my_rank() == late) oracle::barrier();
    const auto [status, text] = run_to_the_end(exchange, scene.stream, in_the_program);
    if (my_rank() != late) oracle::barrier();
    INFO(text);
    const bool timed_out = status == HALO_ERR_TIMEOUT && text.find("waiting for rank") != std::string::npos;
    REQUIRE((timed_out || (status == HALO_ERR_TRANSPORT && text.find("has failed on rank") != std::string::npos)));
    REQUIRE(oracle::sum_over_ranks(timed_out && text.find("rank 1") != std::string::npos) > 0);
}

TEST_CASE("a late peer is named in one stall report, and the exchange then succeeds", "[signals]") {
    choose_gpu_by_pairs();
    Scene scene("host_free=on");
    Exchange exchange(scene, small, 0, 1);
    exchange.commit("timeout=0,stall=0.1,log=warn");
    exchange.load(0, scene.stream);
    if (my_rank() == late) oracle::sleep_for(0.5);
    const std::string log =
        oracle::stderr_of([&] { REQUIRE(run_to_the_end(exchange, scene.stream, false).first == HALO_OK); });
    INFO(log);
    if (my_rank() != late) REQUIRE(oracle::count_of("has waited", log) == 1);
    if (my_rank() != late) REQUIRE(log.find("rank 1") != std::string::npos);
    exchange.save(0, scene.stream);
    test_gpu_stream_sync(scene.stream);
    exchange.check(0);
}

TEST_CASE("a stall that ends while the program waits for its stream is reported by the next call", "[signals]") {
    if (!test_gpu_is_simulated()) return;
    choose_gpu_by_pairs();
    Scene scene("host_free=on");
    Exchange exchange(scene, small, 0, 1);
    exchange.commit("timeout=0,stall=0.02,log=warn");
    if (my_rank() == late) oracle::sleep_for(0.3);
    const std::string log =
        oracle::stderr_of([&] { REQUIRE(run_to_the_end(exchange, scene.stream, true).first == HALO_OK); });
    // Rank 2 has a GPU to itself, so a kernel does its waiting.
    if (my_rank() == 2) REQUIRE(oracle::count_of("has waited over 0.02 s for rank", log) == 1);
}

TEST_CASE("destroy returns, and says so, if the peer has gone", "[.dead]") {
    // The thread notices it even while the program waits for its stream.
    const bool has_thread = GENERATE(false, true);
    Scene scene(has_thread ? "host_free=on,timeout=0,progress=thread" : "host_free=on,timeout=0");
    Exchange exchange(scene, small, 0, 1);
    exchange.commit();
    REQUIRE_OK(halo_grid_destroy(std::exchange(exchange.grid, nullptr)));
    REQUIRE_OK(halo_context_destroy(std::exchange(scene.context, nullptr)));
    if (my_rank() == late) {
        REQUIRE_OK(halo_plan_destroy(std::exchange(exchange.plan, nullptr)));
    } else {
        const auto [status, text] = run_to_the_end(exchange, scene.stream, has_thread);
        INFO(text);
        REQUIRE(status == HALO_ERR_TRANSPORT);
        REQUIRE(text.find("rank 1 has died") != std::string::npos);
    }
    oracle::barrier();
}
