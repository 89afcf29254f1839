// Nodes with several GPUs, GPUs with no flags, and profilers.
#include "gpu/scene.hpp"

#include <algorithm>
#include <cstdlib>
#include <dlfcn.h>

// This comes first: halo looks for a profiler once.
TEST_CASE("an attached profiler sees a range for start and one for finish", "[.ranges]") {
    void *profiler = dlopen(TEST_PROFILER, RTLD_NOW);
    REQUIRE(profiler != nullptr);
    setenv("NVTX_INJECTION64_PATH", TEST_PROFILER, 1);
    Scene scene("");
    Exchange exchange(scene, {5, 6, 7}, 0, 1);
    exchange.commit();
    exchange.run_and_check(scene.stream);

    const std::string ranges = static_cast<const char *>(dlsym(profiler, "profiler_roctx_ranges"));
    INFO(ranges);
    REQUIRE(ranges.find("finish") != std::string::npos);
    REQUIRE(ranges.find("start") < ranges.find("finish"));
    REQUIRE(std::count(ranges.begin(), ranges.end(), '(') == std::count(ranges.begin(), ranges.end(), ')'));
    if (dlsym(profiler, "InitializeInjectionNvtx2")) {
        REQUIRE(static_cast<const char *>(dlsym(profiler, "profiler_nvtx_ranges")) == ranges);
    }
}

TEST_CASE("gpu_select deals out the GPUs, unless the program has chosen", "[.several]") {
    oracle::make_context();
    REQUIRE(test_gpu_current() <= 0);

    oracle::make_context("gpu_select=nearest");
    // Two ranks on one GPU would carry, and leave fewer bits.
    REQUIRE(__builtin_popcountll(oracle::sum_over_ranks(1 << test_gpu_current())) == rank_count());

    test_gpu_choose(2);
    oracle::make_context("gpu_select=nearest");
    REQUIRE(test_gpu_current() == 2);
}

TEST_CASE("a plan belongs to the GPU that holds its arrays, whichever is current", "[.several]") {
    test_gpu_choose(my_rank());
    on_each_route([](const Route &, Scene &scene) {
        Exchange exchange(scene, {5, 6, 7}, 0, 2);
        test_gpu_choose(2);
        exchange.commit();
        exchange.run_and_check(scene.stream);
        REQUIRE(test_gpu_current() == 2);
        test_gpu_choose(my_rank());
    });
}

TEST_CASE("a plan whose arrays are on two GPUs is refused on every rank", "[.several]") {
    test_gpu_choose(0);
    Scene scene("");
    Exchange exchange(scene, {4, 4, 4}, 0, 1);
    test_gpu_choose(my_rank() == 1 ? 1 : 0);
    exchange.arrays.push_back(std::make_unique<Array>(exchange.grid, 0, Cells{4 * rank_count(), 4, 4}, 1));
    REQUIRE(exchange.try_commit() != HALO_OK);
    REQUIRE(std::string(halo_last_error()).find("GPU") != std::string::npos);
}

TEST_CASE("a copy or a collective between two GPUs is refused", "[.several]") {
    const Scene scene("");
    halo_view views[2];
    for (const int gpu : {0, 1}) {
        test_gpu_choose(gpu);
        views[gpu] = halo_view_dense(test_gpu_alloc(TEST_GPU_PLAIN, 8), HALO_TYPE_F64, 0, nullptr, HALO_ORDER_C);
    }
    REQUIRE_FAILS(halo_view_copy(scene.context, &views[0], &views[1], nullptr), HALO_ERR_UNSUPPORTED,
                  "GPU 0, but `from` on GPU 1");
    REQUIRE_FAILS(halo_message_allreduce(scene.context, &views[0], &views[1], HALO_COUNT_ALL, MPI_DATATYPE_NULL,
                                         MPI_SUM, MPI_COMM_WORLD, nullptr),
                  HALO_ERR_UNSUPPORTED, "GPU 0, but `recv` on GPU 1");
    for (const halo_view &view : views) test_gpu_free(TEST_GPU_PLAIN, view.data);
}

TEST_CASE("host-free mode is refused where streams cannot wait for flags", "[.flagless]") {
    Scene scene("");
    Exchange refused(scene, {5, 6, 7}, 0, 1), accepted(scene, {5, 6, 7}, 0, 1);
    REQUIRE_FAILS(refused.try_commit("host_free=on,gpu_ipc=off"), HALO_ERR_UNSUPPORTED, "flag");
    accepted.commit();
    accepted.run_and_check(scene.stream);
}

TEST_CASE("without MPI_THREAD_MULTIPLE, host-free mode is refused only if MPI carries the data", "[.single_thread]") {
    Scene scene("host_free=on");
    Exchange refused(scene, {5, 6, 7}, 0, 1), accepted(scene, {5, 6, 7}, 0, 3);
    REQUIRE_FAILS(refused.try_commit("transport=mpi,gpu_ipc=off"), HALO_ERR_UNSUPPORTED, "MPI_THREAD_MULTIPLE");
    accepted.commit();
    accepted.run_and_check(scene.stream);
}
