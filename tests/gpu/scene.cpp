#include "gpu/scene.hpp"

#include "support/process.hpp"

#include <cstdlib>
#include <cstring>

Scene::Scene(const std::string &options) : stream(test_gpu_stream_create()) {
    REQUIRE_OK(halo_context_create(MPI_COMM_WORLD, ("timeout=60,log=off," + options).c_str(), &context));
}

// After a failure the ranks are out of step, and the job is about to be ended.
Scene::~Scene() {
    if (std::uncaught_exceptions() != 0) return;
    test_gpu_stream_destroy(stream);
    CHECK(halo_context_destroy(context) == HALO_OK);
}

void on_each_route(const std::function<void(const Route &, Scene &)> &test) {
    const std::string pinned = "gpu_ipc=off,gpu_aware=off", aware = "gpu_ipc=off,transport=mpi";
    const std::string pipelined = ",chunk=1k,gpu_unpack=peer";
    const Route routes[] = {{Way::ipc, "gpu_ipc=on"},
                            {Way::ipc, "gpu_specialize=off" + pipelined},
                            {Way::pinned, pinned},
                            {Way::pinned, pinned + ",chunk=1k"},
                            {Way::pinned, pinned + ",transport=mpi"},
                            {Way::pinned, pinned + ",transport=mpi" + pipelined},
                            {Way::aware, aware},
                            {Way::aware, aware + pipelined}};
    bool ran = false;
    for (const bool host_free : {false, true}) {
        for (Route route : routes) {
            // A stream cannot wait for an MPI that is GPU-aware, and host-free mode gives it no device memory anyway.
            const oracle::Variable answer("SIM_MPI_AWARE", host_free ? "no" : "yes");
            if (host_free && route.way == Way::aware) route.way = Way::pinned;
            if (host_free) route.options += ",host_free=on";
            route.host_free = host_free;
            const char *only = std::getenv("TEST_ROUTE");
            if (only && route.options != only) continue;
            INFO("rank " << my_rank() << " with " << route.options);
            Scene scene(route.options);
            test(route, scene);
            ran = true;
            if (rank_count() == 1) break;
        }
    }
    REQUIRE(ran);
}

void choose_gpu_by_pairs() {
    test_gpu_choose(my_rank() / 2 % test_gpu_devices());
}

Exchange::Exchange(const Scene &scene, Cells cells, int axis, int its_rounds, const std::vector<ArrayKind> &kinds)
    : rounds(its_rounds) {
    const int periodic[] = {1, 1, 1};
    int ranks[] = {1, 1, 1};
    cells[axis] *= ranks[axis] = rank_count();
    REQUIRE_OK(halo_grid_create(scene.context, 3, cells.data(), periodic, ranks, &grid));
    REQUIRE_OK(halo_plan_create(scene.context, &plan));
    for (ArrayKind kind : kinds) {
        kind.seed += static_cast<int>(arrays.size());
        arrays.push_back(std::make_unique<Array>(grid, 0, cells, rounds, kind));
    }
}

Exchange::~Exchange() {
    if (std::uncaught_exceptions() != 0) {
        for (auto &array : arrays) static_cast<void>(array.release()); // a free would wait for a stuck stream
        return;
    }
    CHECK(halo_plan_destroy(plan) == HALO_OK);
    CHECK(halo_grid_destroy(grid) == HALO_OK);
}

// Commit reports an add that failed.
halo_status Exchange::try_commit(const char *options) {
    for (const auto &array : arrays) {
        const halo_view view = array->view();
        halo_plan_add_field(plan, grid, &view, array->widths(), nullptr, HALO_STENCIL_BOX, nullptr);
    }
    return halo_plan_commit(plan, options);
}

void Exchange::load(int round, void *stream) {
    for (auto &array : arrays) array->load(round, stream);
}

void Exchange::save(int round, void *stream) {
    for (auto &array : arrays) array->save(round, stream);
}

void Exchange::run(int round, void *stream) {
    load(round, stream);
    REQUIRE_OK(halo_plan_exchange(plan, stream));
    save(round, stream);
}

void Exchange::run_and_check(void *stream) {
    for (int round = 0; round < rounds; round++) run(round, stream);
    test_gpu_stream_sync(stream);
    for (int round = 0; round < rounds; round++) check(round);
}

void Exchange::check(int round, bool exchanged) const {
    for (size_t field = 0; field < arrays.size(); field++) {
        const std::string fault = arrays[field]->fault(round, exchanged);
        if (!fault.empty()) FAIL("field " << field << ": " << fault << "\n" << describe());
    }
    SUCCEED();
}

std::string Exchange::describe() const {
    const char *text = "";
    halo_plan_describe(plan, &text);
    return text;
}

Gate::Gate(void *stream) {
    using Share = decltype(is_open_);
    const auto wait = [](void *argument) {
        const std::unique_ptr<Share> is_open(*static_cast<Share **>(argument));
        while (!**is_open) oracle::sleep_for(2e-4);
    };
    // The stream may come to the gate after this object has gone.
    auto *share = new Share(is_open_);
    test_gpu_task(stream, wait, static_cast<void *>(&share), sizeof(Share *));
}

test_gpu_counters counted(const std::function<void()> &body) {
    constexpr size_t count = sizeof(test_gpu_counters) / sizeof(int64_t);
    int64_t before[count], after[count];
    test_gpu_counters counters = test_gpu_count();
    std::memcpy(before, &counters, sizeof counters);
    body();
    counters = test_gpu_count();
    std::memcpy(after, &counters, sizeof counters);
    for (size_t i = 0; i < count; i++) after[i] -= before[i];
    std::memcpy(&counters, after, sizeof counters);
    return counters;
}
