// Each call of the driver fails in turn, on one rank: every rank gets a clean error or the right values, and the
// process ends up holding what it held before.
#include "gpu/scene.hpp"

namespace {

constexpr int victim = 0;

struct Outcome {
    halo_status status = HALO_OK;
    std::string sentence;
    bool committed = false;

    bool note(halo_status returned) {
        if (status == HALO_OK && returned != HALO_OK) status = returned, sentence = halo_last_error();
        return status == HALO_OK;
    }
};

bool on_any_rank(bool flag) {
    return oracle::sum_over_ranks(flag) != 0;
}

void require_only_destroyable(halo_plan *plan, void *stream) {
    int done = 0;
    REQUIRE_FAILS(halo_plan_start(plan, stream), HALO_ERR_STATE, "can only be destroyed");
    REQUIRE_FAILS(halo_plan_test(plan, &done), HALO_ERR_STATE, "can only be destroyed");
    REQUIRE_FAILS(halo_plan_finish(plan, stream), HALO_ERR_STATE, "can only be destroyed");
}

// A context's whole life, with two exchanges of the arrays of `model`.
Outcome live(const Exchange &model, const std::string &options, void *stream) {
    const int periodic[] = {1, 1, 1}, ranks[] = {rank_count(), 1, 1};
    const int64_t cells[] = {rank_count(), 2, 4096};
    halo_context *context = nullptr;
    halo_grid *grid = nullptr;
    halo_plan *plan = nullptr;
    Outcome outcome;
    REQUIRE_OK(halo_context_create(MPI_COMM_WORLD, ("timeout=20,log=off," + options).c_str(), &context));
    REQUIRE_OK(halo_grid_create(context, 3, cells, periodic, ranks, &grid));
    REQUIRE_OK(halo_plan_create(context, &plan));
    for (const auto &array : model.arrays) {
        const halo_view view = array->view();
        halo_plan_add_field(plan, grid, &view, array->widths(), nullptr, HALO_STENCIL_BOX, nullptr);
    }
    outcome.committed = outcome.note(halo_plan_commit(plan, nullptr));
    REQUIRE(on_any_rank(outcome.committed) == outcome.committed);
    for (int round = 0; round < 2 && outcome.status == HALO_OK; round++) outcome.note(halo_plan_exchange(plan, stream));
    REQUIRE(outcome.status != HALO_ERR_TIMEOUT);
    if (outcome.status != HALO_OK) require_only_destroyable(plan, stream);
    outcome.note(halo_plan_destroy(plan));
    REQUIRE_OK(halo_grid_destroy(grid));
    outcome.note(halo_context_destroy(context));
    return outcome;
}

// Fails the call after `skip` whose name holds `name`. Gives false if there was none.
bool survive(Exchange &model, const std::string &options, void *stream, const std::string &name, int skip) {
    Outcome outcome;
    std::string failed;
    model.load(0, stream);
    const test_gpu_counters kept = counted([&] {
        test_gpu_fail(name.c_str(), skip, my_rank() == victim);
        outcome = live(model, options, stream);
        if (test_gpu_failed()) failed = test_gpu_failed();
        test_gpu_fail("", 0, 0);
    });
    INFO("after " << skip << " of \"" << name << "\", " << failed << " failed: " << outcome.sentence);
    model.save(0, stream);
    test_gpu_sync();
    if (!on_any_rank(outcome.status != HALO_OK)) model.check(0);
    if (outcome.status != HALO_OK && my_rank() == victim) {
        REQUIRE((outcome.status == HALO_ERR_DEVICE || outcome.status == HALO_ERR_MEMORY));
        REQUIRE(outcome.sentence.find("failed with error") != std::string::npos);
    }
    // What cannot reach its device cannot be freed there.
    if (failed != "cuCtxGetCurrent" && failed != "hipGetDevice") {
        REQUIRE(kept.live_streams == 0);
        REQUIRE(kept.live_events == 0);
        REQUIRE(kept.live_ipc_mappings == 0);
        // MPI cannot take back a send, so a plan that failed with one pending keeps its pinned and its device block.
        const bool may_be_sending =
            outcome.committed && outcome.status != HALO_OK && options.find("=mpi") != std::string::npos;
        REQUIRE(kept.live_allocations <= (may_be_sending ? 2 : 0));
    }
    return on_any_rank(!failed.empty());
}

} // namespace

TEST_CASE("each call of the driver fails in turn", "[.failures]") {
    const std::vector<std::string> once = {"rtc",     "Module",  "Pointer", "lloc",        "Free",        "Priority",
                                           "Create",  "Destroy", "Ipc",     "IsCapturing", "EventRecord", "WaitEvent",
                                           "Value32", "Launch",  "Memcpy",  "egister",     "Batch"};
    on_each_route([&](const Route &route, Scene &scene) {
        // The pinned route makes the same calls whatever then carries its bytes.
        if (route.way == Way::pinned && route.options.find("aware=off,transport") == std::string::npos) return;
        if (!route.is_plain()) return;
        // Faces of 64 KiB, which travel in place, and small ones, which are packed.
        Exchange model(scene, {1, 2, 4096}, 0, 1, {{{1, 0, 0}}, {{0, 0, 1}, HALO_TYPE_U8}, {{1, 0, 0}, HALO_TYPE_U8}});
        int failures = 0;
        for (const std::string &name : once) {
            for (int skip = 0; survive(model, route.options, scene.stream, name, skip); skip++) failures++;
        }
        // Waiting repeats these without limit, so only some are failed. A rank that cannot reach its device cannot
        // close a peer's memory, whose free the simulator then takes for a violation.
        std::vector<std::string> repeated = {"EventQuery", "CaptureMode"};
        if (route.way != Way::ipc || rank_count() == 1) repeated.insert(repeated.end(), {"GetCurrent", "hipGetDevice"});
        for (const std::string &name : repeated) {
            for (int skip = 0; skip < 40 && survive(model, route.options, scene.stream, name, skip); skip += 3)
                failures++;
        }
        REQUIRE(failures > 20);
    });
}

TEST_CASE("a device that is lost for good leaves no rank waiting", "[.failures]") {
    Scene scene("");
    Exchange model(scene, {1, 2, 4096}, 0, 1, {{{1, 0, 0}}, {{1, 0, 0}, HALO_TYPE_U8}});
    for (int skip = 0; skip < 100; skip += 4) {
        test_gpu_fail("", skip, my_rank() == victim ? INT32_MAX : 0);
        const Outcome outcome = live(model, "gpu_ipc=off,gpu_aware=off", scene.stream);
        test_gpu_fail("", 0, 0);
        test_gpu_sync();
        if (skip == 0) REQUIRE(outcome.status == HALO_ERR_DEVICE);
    }
}

TEST_CASE("an exchange that has failed in finish is moved no further", "[.failures]") {
    if (rank_count() == 1) return;
    Scene scene("log=off");
    Exchange exchange(scene, {5, 6, 7}, 0, 1);
    exchange.commit();
    exchange.load(0, scene.stream);
    if (my_rank() == victim) {
        REQUIRE_OK(halo_plan_start(exchange.plan, scene.stream));
        test_gpu_fail("IsCapturing", 0, 1);
        REQUIRE_FAILS(halo_plan_finish(exchange.plan, scene.stream), HALO_ERR_DEVICE, "IsCapturing");
    }
    // The waits of a collective call move all that is in flight.
    Exchange other(scene, {5, 6, 7}, 0, 1);
    other.commit();
    other.run_and_check(scene.stream);
}
