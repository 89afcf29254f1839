// What crosses between host and GPU, as the simulator counts it; the kernels; and the programs' GPU loader.
#include "fixture.hpp"
#include "gpu.h"
#include "gpu_driver.h"
#include "kernels.h"
#include "sim/gpu.h"

#include <cstdlib>
#include <numeric>
#include <vector>

namespace {

struct Traffic {
    int64_t up, down;
    cannon_stats stats;
};

Traffic count_multiply(Fixture &f, Number beta) {
    const test_gpu_counters before = test_gpu_count();
    const cannon_stats stats = f.multiply(1, beta);
    const test_gpu_counters after = test_gpu_count();
    return {after.bytes_up - before.bytes_up, after.bytes_down - before.bytes_down, stats};
}

} // namespace

TEST_CASE("A and B go up once, and C comes back once", "[direct]") {
    test_gpu_require();
    Fixture f(problem_of(23, 19, 29, HALO_TYPE_C128));
    const int64_t operands = f.stored_bytes(CANNON_A) + f.stored_bytes(CANNON_B), result = f.stored_bytes(CANNON_C);
    for (const double beta : {0, 2}) {
        const Traffic traffic = count_multiply(f, beta);
        REQUIRE(traffic.up == operands + (beta == 0 ? 0 : result));
        REQUIRE(traffic.down == result);
    }
}

TEST_CASE("a sparse multiply adds only norms and addresses to that", "[direct]") {
    test_gpu_require();
    cannon_problem problem = problem_of(23, 19, 29, HALO_TYPE_F64, 3);
    problem.filter = 50;
    Fixture f(problem);
    const Traffic traffic = count_multiply(f, 0);
    const int64_t blocks = cannon_block_count(f.c, CANNON_A) + cannon_block_count(f.c, CANNON_B);
    REQUIRE(traffic.up == f.stored_bytes(CANNON_A) + f.stored_bytes(CANNON_B) + 3 * 8 * traffic.stats.products);
    REQUIRE(traffic.down == f.stored_bytes(CANNON_C) + 8 * blocks);
}

TEST_CASE("an MPI that is not GPU-aware takes each shift through the host", "[staged]") {
    test_gpu_require();
    Fixture f(problem_of(24, 24, 36, HALO_TYPE_F64));
    const Traffic traffic = count_multiply(f, 0);
    const int64_t shifted = sum_over_ranks(traffic.stats.bytes_sent);
    REQUIRE(shifted > 0);
    REQUIRE(sum_over_ranks(traffic.up) == 2 * 24 * 36 * 8 + shifted);
    REQUIRE(sum_over_ranks(traffic.down) == 24 * 24 * 8 + shifted);
}

TEST_CASE("the norm kernel agrees with its twin, where squares would overflow or vanish", "[kernels]") {
    open_gpu();
    const std::vector<double> pairs = {3, -4, 0, 0, 3e200, 4e200, -3e-200, 4e-200};
    const std::vector<double> lengths = {5, 0, 5e200, 5e-200};
    for (const int root : {1, 3, 7}) { // these take one, two and three launches
        const int rows = 2 * root * root;
        std::vector<double> values(4 * rows), norms(4);
        for (int i = 0; i < 4 * rows; i++) values[i] = pairs[i / rows * 2 + i % 2];
        const size_t bytes = values.size() * 8;
        void *on_gpu = nullptr, *results = nullptr;
        REQUIRE((cannon_build_norm() && gpu_alloc(bytes, &on_gpu) && gpu_alloc(32 * CANNON_NORM_ROOM, &results) &&
                 gpu_copy(GPU_UPLOAD, on_gpu, values.data(), bytes, nullptr) &&
                 cannon_norms_on_gpu(HALO_TYPE_F64, {on_gpu, nullptr, 4, rows, 1}, static_cast<double *>(results),
                                     nullptr) &&
                 gpu_copy(GPU_DOWNLOAD, norms.data(), results, 32, nullptr) && gpu_stream_wait(nullptr)));
        for (size_t i = 0; i < 4; i++) {
            const double expected = root * lengths[i];
            REQUIRE(std::abs(norms[i] - expected) <= 1e-14 * expected);
            REQUIRE(std::abs(cannon_norm_on_host(HALO_TYPE_F64, &values[rows * i], bytes / 4) - expected) <=
                    1e-14 * expected);
        }
        gpu_free(on_gpu);
        gpu_free(results);
    }
}

TEST_CASE("the 3-D copy follows each end's pitch and rows", "[kernels]") {
    open_gpu();
    std::vector<char> from(8 * 4 * 2), to(3 * 2 * 2);
    std::iota(from.begin(), from.end(), 0);
    void *first = nullptr, *second = nullptr;
    REQUIRE((gpu_alloc(64, &first) && gpu_alloc(64, &second) &&
             gpu_copy_3d(GPU_UPLOAD, {first, 4, 3}, {from.data(), 8, 4}, 3, 2, 2, nullptr) &&
             gpu_copy_3d(GPU_ON_DEVICE, {second, 8, 2}, {first, 4, 3}, 3, 2, 2, nullptr) &&
             gpu_copy_3d(GPU_DOWNLOAD, {to.data(), 3, 2}, {second, 8, 2}, 3, 2, 2, nullptr) &&
             gpu_stream_wait(nullptr)));
    REQUIRE(to == std::vector<char>{0, 1, 2, 8, 9, 10, 32, 33, 34, 40, 41, 42});
    gpu_free(first);
    gpu_free(second);
}

TEST_CASE("the vendor's own compiler takes both kernels", "[rtc]") {
    const bool hip = std::getenv("TEST_RTC") == std::string("hip");
    int (*create)(void **, const char *, const char *, int, const char *const *, const char *const *) = nullptr;
    int (*compile)(void *, int, const char *const *) = nullptr;
    int (*destroy)(void **) = nullptr;
    const gpu_symbol symbols[] = {{&create, "nvrtcCreateProgram", "hiprtcCreateProgram"},
                                  {&compile, "nvrtcCompileProgram", "hiprtcCompileProgram"},
                                  {&destroy, "nvrtcDestroyProgram", "hiprtcDestroyProgram"}};
    if (!gpu_load_compiler(hip ? GPU_HIP : GPU_CUDA, symbols, 3)) FAIL(gpu_error());
    const std::string text = std::string(gpu_kernel_prelude) + cannon_norm_source + cannon_transpose_source;
    const char *const architecture = hip ? "--gpu-architecture=gfx90a" : "--gpu-architecture=sm_90";
    void *program = nullptr;
    REQUIRE(create(&program, text.c_str(), "cannon", 0, nullptr, nullptr) == 0);
    REQUIRE(compile(program, 1, &architecture) == 0);
    destroy(&program);
}

TEST_CASE("a GPU that could not be opened is not taken for open", "[faults]") {
    test_gpu_require();
    const bool hip = test_gpu_vendor() == std::string("hip");
    test_gpu_fail("GetName", 0, 1);
    REQUIRE(!gpu_open(hip ? GPU_HIP : GPU_CUDA, 0));
    test_gpu_fail("", 0, 0);
    REQUIRE(gpu_vendor_in_use() == GPU_ANY);
}

TEST_CASE("an allocation that fails on one rank fails the set-up on all, and leaks nothing", "[faults]") {
    test_gpu_require();
    cannon_problem problem = problem_of(8, 8, 8, HALO_TYPE_F64, 4);
    const int sizes[] = {3, 5};
    problem.k_blocks = {2, sizes};
    problem.filter = 1;
    int failures = 0;
    for (bool injected = true; injected; failures++) {
        const int64_t before = test_gpu_count().live_allocations;
        cannon *c = nullptr;
        cannon_block block{};
        REQUIRE_TRUE(cannon_create(MPI_COMM_WORLD, &problem, &c));
        for (const cannon_matrix matrix : {CANNON_A, CANNON_B, CANNON_C}) cannon_block_touch(c, matrix, 0, 0, &block);
        test_gpu_fail(test_gpu_vendor() == std::string("hip") ? "alloc" : "Alloc", failures, my_rank() == 0 ? 1 : 0);
        const int64_t committed = sum_over_ranks(cannon_commit(c) ? 1 : 0);
        injected = sum_over_ranks(test_gpu_failed() != nullptr ? 1 : 0) > 0;
        test_gpu_fail("", 0, 0);
        cannon_destroy(c);
        CAPTURE(failures);
        REQUIRE((committed == rank_count() || (injected && committed == 0)));
        REQUIRE(test_gpu_count().live_allocations == before);
    }
    REQUIRE(failures > 8);
}
