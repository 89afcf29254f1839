// What the vendors' documents say of their drivers, and an exchange must allow for. The simulator behaves so.
#include "gpu/scene.hpp"
#include "support/process.hpp"

#include <cstring>
#include <dlfcn.h>
#include <halo/message.h>
#include <optional>
#include <utility>

namespace {

const Cells small = {5, 6, 7}, slab_cells = {2, 16, 600};
const Widths slabs = {1, 0, 0};

halo_view doubles(void *data, int64_t count) {
    return halo_view_dense(data, HALO_TYPE_F64, 1, &count, HALO_ORDER_C);
}

} // namespace

TEST_CASE("start does not wait for its stream if the array is pinned memory that is named DEVICE", "[.documents]") {
    Scene scene("gpu_ipc=off,gpu_aware=off");
    Exchange exchange(scene, slab_cells, 0, 1, {{slabs, HALO_TYPE_F64, TEST_GPU_PINNED, 0, 0, HALO_MEMORY_DEVICE}});
    exchange.commit();
    exchange.load(0, scene.stream);
    REQUIRE(counted([&] { REQUIRE_OK(halo_plan_start(exchange.plan, scene.stream)); }).waits == 0);
    REQUIRE(counted([&] { REQUIRE_OK(halo_plan_finish(exchange.plan, scene.stream)); }).waits == 0);
    exchange.save(0, scene.stream);
    test_gpu_stream_sync(scene.stream);
    exchange.check(0);
}

TEST_CASE("nor does a variable face or a message in such memory", "[.documents]") {
    Scene scene("gpu_ipc=off,gpu_aware=off");
    auto *values = static_cast<double *>(test_gpu_alloc(TEST_GPU_PINNED, 2 * sizeof(double)));
    halo_view out = doubles(values, 1), in = doubles(values + 1, 1);
    out.memory = in.memory = HALO_MEMORY_DEVICE;
    values[0] = my_rank();
    oracle::Plan plan = oracle::make_plan(scene.context);
    halo_field *faces[2] = {};
    halo_plan_add_send(plan, &out, oracle::next_rank(), 0, &faces[0]);
    halo_plan_add_recv(plan, &in, oracle::previous_rank(), 0, &faces[1]);
    REQUIRE_OK(halo_field_set_count(faces[0], 1));
    REQUIRE_OK(halo_plan_commit(plan, nullptr));
    const auto send = [&] {
        REQUIRE_OK(halo_message_sendrecv(scene.context, &out, 1, MPI_DOUBLE, oracle::next_rank(), 0, &in, 1, MPI_DOUBLE,
                                         oracle::previous_rank(), 0, oracle::world(), scene.stream, nullptr));
    };
    send();
    for (const auto &way :
         std::vector<std::function<void()>>{send, [&] { REQUIRE_OK(halo_plan_exchange(plan, scene.stream)); }}) {
        values[1] = -1;
        REQUIRE(counted(way).waits == 0);
        test_gpu_stream_sync(scene.stream);
        REQUIRE(values[1] == oracle::previous_rank());
    }
    plan.reset();
    test_gpu_free(TEST_GPU_PINNED, values);
}

TEST_CASE("an IPC handle exposes nothing else, and destroy does not wait to close it", "[.documents]") {
    const std::string mode = GENERATE("host_free=off", "host_free=on");
    Scene scene(mode);
    Exchange exchange(scene, small, 0, 1);
    const test_gpu_counters made = counted([&] { exchange.commit(); });
    REQUIRE(made.live_ipc_mappings == 1);
    exchange.run_and_check(scene.stream);
    REQUIRE(counted([&] { REQUIRE_OK(halo_plan_destroy(std::exchange(exchange.plan, nullptr))); }).waits == 0);
    REQUIRE(made.exposed_bytes == 0);
}

TEST_CASE("where kernels write the memory of malloc, the host follows the stream that it is given", "[.pageable]") {
    Scene scene("");
    std::vector<double> cells = {0, 1, 2, 0}, copied(4);
    const halo_view view = doubles(cells.data(), 4), target = doubles(copied.data(), 4);
    const auto write_later = [&](double value) {
        const std::pair<double *, double> store = {&cells[1], value};
        test_gpu_delay(scene.stream, 0.02);
        const auto kernel = [](void *argument) {
            const auto [place, number] = *static_cast<std::pair<double *, double> *>(argument);
            *place = number;
        };
        test_gpu_task(scene.stream, kernel, &store, sizeof store);
    };
    const int64_t count = 2;
    const int one = 1;
    halo_grid *grid = nullptr;
    REQUIRE_OK(halo_grid_create(scene.context, 1, &count, &one, nullptr, &grid));
    write_later(5);
    REQUIRE_OK(halo_grid_update(grid, 1, &view, &one, nullptr, HALO_STENCIL_BOX, scene.stream));
    CHECK(cells[3] == 5);
    write_later(6);
    REQUIRE_OK(halo_view_copy(scene.context, &target, &view, scene.stream));
    CHECK(copied[1] == 6);
    write_later(7);
    REQUIRE_OK(halo_message_sendrecv(scene.context, &view, 4, MPI_DOUBLE, 0, 0, &target, 4, MPI_DOUBLE, 0, 0,
                                     MPI_COMM_SELF, scene.stream, nullptr));
    CHECK(copied[1] == 7);
    test_gpu_stream_sync(scene.stream);
    REQUIRE_OK(halo_grid_destroy(grid));
}

TEST_CASE("the program's own HIP error outlasts a commit and an exchange", "[.documents]") {
    if (std::strcmp(test_gpu_vendor(), "hip") != 0) return;
    const auto set_device = reinterpret_cast<int (*)(int)>(test_gpu_function("hipSetDevice"));
    const auto last_error = reinterpret_cast<int (*)()>(test_gpu_function("hipGetLastError"));
    Scene scene("");
    Exchange exchange(scene, small, 0, 1);
    const int own = set_device(99);
    REQUIRE(own != 0);
    exchange.commit();
    test_gpu_delay(scene.stream, 0.01);
    exchange.run_and_check(scene.stream);
    REQUIRE(last_error() == own);

    // Asking about the host's memory is a failure in some versions. It must neither clear an error nor leave one.
    double values[2] = {};
    const halo_view from = doubles(values, 1), to = doubles(values + 1, 1);
    for (const bool failed : {true, false}) {
        if (failed) set_device(99);
        REQUIRE_OK(halo_view_copy(scene.context, &to, &from, nullptr));
        REQUIRE((last_error() != 0) == failed);
    }
}

TEST_CASE("the program may destroy or capture a stream as soon as a call has returned", "[.documents]") {
    const bool destroys = GENERATE(true, false);
    Scene scene("gpu_ipc=off,transport=mpi");
    Exchange exchange(scene, slab_cells, 0, 2, {{slabs}});
    exchange.commit();
    auto *data = static_cast<double *>(test_gpu_alloc(TEST_GPU_PLAIN, 64));
    const halo_view from = doubles(data, 4), to = doubles(data + 1, 4);
    void *passing = test_gpu_stream_create();
    exchange.run(0, passing);
    REQUIRE_OK(halo_view_copy(scene.context, &to, &from, passing));
    exchange.load(1, passing);
    test_gpu_delay(passing, 0.01);
    REQUIRE_OK(halo_plan_start(exchange.plan, passing));
    destroys ? test_gpu_stream_destroy(passing) : test_gpu_capture_begin(passing);

    REQUIRE_OK(halo_plan_finish(exchange.plan, scene.stream));
    exchange.save(1, scene.stream);
    REQUIRE_OK(halo_view_copy(scene.context, &to, &from, scene.stream));
    if (!destroys) {
        void *graph = test_gpu_capture_end(passing);
        REQUIRE(graph != nullptr);
        test_gpu_graph_destroy(graph);
        test_gpu_stream_destroy(passing);
    }
    test_gpu_sync();
    for (int round = 0; round < 2; round++) exchange.check(round);
    test_gpu_free(TEST_GPU_PLAIN, data);
}

TEST_CASE("a blocking exchange that has timed out no longer uses its stream", "[.documents]") {
    Scene scene("");
    Exchange exchange(scene, small, 0, 1);
    exchange.commit(my_rank() == 0 ? "timeout=0.01" : nullptr);
    void *passing = test_gpu_stream_create();
    exchange.load(0, passing);
    test_gpu_delay(passing, 0.05);
    if (my_rank() == 0) REQUIRE_FAILS(halo_plan_exchange(exchange.plan, passing), HALO_ERR_TIMEOUT, "rank 1");
    oracle::barrier();
    if (my_rank() != 0) REQUIRE_OK(halo_plan_start(exchange.plan, passing));
    test_gpu_stream_destroy(passing);
    halo_status status = HALO_ERR_TIMEOUT;
    while (status == HALO_ERR_TIMEOUT) status = halo_plan_finish(exchange.plan, scene.stream);
    REQUIRE_OK(status);
    exchange.save(0, scene.stream);
    test_gpu_stream_sync(scene.stream);
    exchange.check(0);
}

TEST_CASE("the default stream is refused during a capture, which harms neither that nor the plan", "[.documents]") {
    Scene scene("");
    Exchange exchange(scene, small, 0, 1);
    exchange.commit();
    void *blocking = test_gpu_blocking_stream_create();
    test_gpu_capture_begin(blocking);
    const halo_status status = halo_plan_exchange(exchange.plan, nullptr);
    void *graph = test_gpu_capture_end(blocking);
    REQUIRE_FAILS(status, HALO_ERR_UNSUPPORTED, "default stream");
    REQUIRE(graph != nullptr);
    test_gpu_graph_destroy(graph);
    test_gpu_stream_destroy(blocking);
    exchange.run_and_check(nullptr);
}

TEST_CASE("MPI is given a face in place only from a plain allocation, also after a rebind", "[.documents]") {
    const test_gpu_memory other = GENERATE(TEST_GPU_POOL, TEST_GPU_MANAGED);
    Scene scene("gpu_ipc=off,transport=mpi");
    Exchange plain(scene, slab_cells, 0, 1, {{slabs}}),
        second(scene, slab_cells, 0, 1, {{slabs, HALO_TYPE_F64, other}});
    for (Exchange *exchange : {&plain, &second}) {
        exchange->commit();
        exchange->run_and_check(scene.stream);
    }
    REQUIRE(plain.says("in place") == (std::strcmp(test_gpu_vendor(), "cuda") == 0));
    REQUIRE(!second.says("in place"));

    halo_field *field = nullptr;
    const halo_view view = second.arrays[0]->view();
    REQUIRE_OK(halo_plan_field(plain.plan, 0, &field));
    REQUIRE_OK(halo_field_rebind(field, &view));
    second.load(0, scene.stream);
    REQUIRE_OK(halo_plan_exchange(plain.plan, scene.stream));
    second.save(0, scene.stream);
    test_gpu_stream_sync(scene.stream);
    second.check(0);
}

TEST_CASE("so is a variable face", "[.documents]") {
    Scene scene("gpu_ipc=off,transport=mpi");
    double values[2] = {static_cast<double>(my_rank()), -1};
    oracle::Plan plan = oracle::make_plan(scene.context);
    halo_field *faces[2] = {};
    for (const test_gpu_memory kind : {TEST_GPU_PLAIN, TEST_GPU_POOL}) {
        auto *data = static_cast<double *>(test_gpu_alloc(kind, sizeof values));
        const halo_view views[] = {doubles(data, 1), doubles(data + 1, 1)};
        if (kind == TEST_GPU_PLAIN) {
            halo_plan_add_send(plan, &views[0], oracle::next_rank(), 0, &faces[0]);
            halo_plan_add_recv(plan, &views[1], oracle::previous_rank(), 0, &faces[1]);
            REQUIRE_OK(halo_field_set_count(faces[0], 1));
            REQUIRE_OK(halo_plan_commit(plan, nullptr));
        }
        for (int i = 0; i < 2; i++) REQUIRE_OK(halo_field_rebind(faces[i], &views[i]));
        values[1] = -1;
        test_gpu_upload(data, values, sizeof values, scene.stream);
        REQUIRE(counted([&] { REQUIRE_OK(halo_plan_exchange(plan, scene.stream)); }).mpi_buffers == 2);
        test_gpu_download(values, data, sizeof values, scene.stream);
        REQUIRE(values[1] == oracle::previous_rank());
        test_gpu_free(kind, data);
    }
}

TEST_CASE("a message's GPU is current while MPI has it, and pool memory is packed", "[.documents]") {
    const test_gpu_memory kind = GENERATE(TEST_GPU_PLAIN, TEST_GPU_POOL);
    test_gpu_choose(0);
    Scene scene("");
    double value = my_rank();
    const halo_view view = doubles(test_gpu_alloc(kind, sizeof value), 1);
    test_gpu_upload(view.data, &value, sizeof value, scene.stream);
    test_gpu_choose(1);
    const test_gpu_counters cost = counted(
        [&] { REQUIRE_OK(halo_message_bcast(scene.context, &view, 1, MPI_DOUBLE, 1, oracle::world(), scene.stream)); });
    REQUIRE(cost.mpi_buffers == 1);
    REQUIRE(test_gpu_current() == 1);
    test_gpu_choose(0);
    test_gpu_download(&value, view.data, sizeof value, scene.stream);
    REQUIRE(value == 1);
    test_gpu_free(kind, view.data);
}

TEST_CASE("no stream waits for a thread that is in a GPU-aware MPI", "[.documents]") {
    // The streams of a plan that goes through shared memory do wait for the thread, which must then keep out of MPI.
    const bool has_other = GENERATE(false, true);
    Scene scene("host_free=on");
    Exchange exchange(scene, small, 0, 3), other(scene, small, 0, 1);
    exchange.commit("transport=mpi");
    if (has_other) other.commit("gpu_ipc=off");
    const test_gpu_counters cost = counted([&] {
        test_gpu_delay(scene.stream, 0.01);
        for (int round = 0; round < exchange.rounds; round++) exchange.run(round, scene.stream);
        // A free keeps the driver's lock until the queued exchanges have run.
        test_gpu_free(TEST_GPU_PLAIN, test_gpu_alloc(TEST_GPU_PLAIN, 1));
    });
    if (has_other) REQUIRE(cost.thread_calls == 0);
    REQUIRE(exchange.says("finish waits on the host"));
    for (int round = 0; round < exchange.rounds; round++) exchange.check(round);
}

TEST_CASE("the thread still moves such a plan's messages between start and finish", "[.documents]") {
    Scene scene("host_free=on,transport=mpi");
    Exchange exchange(scene, small, 0, 1);
    exchange.commit("timeout=5");
    exchange.load(0, scene.stream);
    test_gpu_delay(scene.stream, 0.01);
    REQUIRE_OK(halo_plan_start(exchange.plan, scene.stream));
    if (my_rank() == 0) MPI_Barrier(oracle::world());
    REQUIRE_OK(halo_plan_finish(exchange.plan, scene.stream));
    if (my_rank() != 0) MPI_Barrier(oracle::world());
    exchange.save(0, scene.stream);
    test_gpu_stream_sync(scene.stream);
    exchange.check(0);
}

TEST_CASE("whether finish waits on the host depends on the rank's own MPI, and on gpu_aware", "[.documents]") {
    const oracle::Variable answers("SIM_MPI_AWARE", "yes,no");
    Scene scene("host_free=on,transport=mpi");
    for (const bool asks : {true, false}) {
        Exchange exchange(scene, small, 0, 2);
        exchange.commit(asks ? "gpu_aware=auto" : "gpu_aware=off");
        REQUIRE(exchange.says("finish waits on the host") == (asks && my_rank() == 0));
        exchange.run_and_check(scene.stream);
    }
}

TEST_CASE("Open MPI's yes does not count over a UCX that has no module for the GPU", "[.documents]") {
#ifdef OPEN_MPI
    if (!dlopen("libucp.so.0", RTLD_LAZY)) return;
    for (const char *pml : {"ucx", "^ob1", "ob1", "^ucx"}) {
        INFO(pml);
        const oracle::Variable chosen("OMPI_MCA_pml", pml);
        Scene scene("gpu_ipc=off,transport=mpi");
        Exchange exchange(scene, small, 0, 1);
        exchange.commit();
        REQUIRE(exchange.says("UCX that has no module") == (pml == std::string("ucx") || pml == std::string("^ob1")));
    }
#endif
}

TEST_CASE("a host-free plan that waits for its peer holds up no other plan", "[.documents]") {
    const std::string route = GENERATE("gpu_ipc=on", "gpu_ipc=off");
    Scene scene(route);
    void *other = test_gpu_stream_create();
    Exchange waiting(scene, small, 0, 1);
    waiting.commit("host_free=on");
    // One of these would share a stream with it.
    std::optional<Exchange> ordinary[4];
    for (auto &each : ordinary) each.emplace(scene, small, 0, 1).commit("timeout=5");
    if (my_rank() == 0) {
        waiting.load(0, other);
        REQUIRE_OK(halo_plan_start(waiting.plan, other));
        REQUIRE_OK(halo_plan_finish(waiting.plan, other));
        waiting.save(0, other);
    }
    for (auto &each : ordinary) {
        each->load(0, scene.stream);
        REQUIRE_OK(halo_plan_start(each->plan, scene.stream));
        REQUIRE_OK(halo_plan_finish(each->plan, scene.stream));
        each->save(0, scene.stream);
    }
    if (my_rank() != 0) waiting.run(0, other);
    test_gpu_sync();
    test_gpu_stream_destroy(other);
    waiting.check(0);
    for (auto &each : ordinary) each->check(0);
}
