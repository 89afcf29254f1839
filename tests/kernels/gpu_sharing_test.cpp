// The ranks of a job compile each kernel once between them. Only the simulator counts that.
#include "sim/gpu.h"
#include "support/catch.hpp"
#include "support/world.hpp"

#include <array>

namespace {

using oracle::my_rank;
using oracle::rank_count;

// Every other number of a row goes to the next rank, and lands in every third. The length decides the shapes.
struct Ring {
    Ring(int64_t to_send, int64_t to_receive, bool with_gpu = true)
        : sent(to_send), received(to_receive), on_gpu(with_gpu), plan(oracle::make_plan(context)) {
        for (size_t i = 0; i < host.size(); i++) host[i] = 1000 * my_rank() + int(i);
        data = on_gpu ? static_cast<int *>(test_gpu_alloc(TEST_GPU_PLAIN, sizeof host)) : host.data();
        if (on_gpu) test_gpu_upload(data, host.data(), sizeof host, nullptr);
        const int64_t extent = host.size();
        const halo_view all = halo_view_dense(data, HALO_TYPE_I32, 1, &extent, HALO_ORDER_C);
        const halo_view from = halo_view_slice(all, 0, 0, sent, 2), to = halo_view_slice(all, 0, 100, received, 3);
        REQUIRE_OK(halo_plan_add_send(plan, &from, oracle::next_rank(), 0, nullptr));
        REQUIRE_OK(halo_plan_add_recv(plan, &to, oracle::previous_rank(), 0, nullptr));
    }
    Ring(const Ring &) = delete;
    ~Ring() {
        if (on_gpu) test_gpu_free(TEST_GPU_PLAIN, data);
    }

    // Commits and exchanges. Returns this rank's number of compilations.
    int64_t run() {
        const int64_t before = test_gpu_count().compiles;
        REQUIRE_OK(halo_plan_commit(plan, nullptr));
        REQUIRE_OK(halo_plan_exchange(plan, nullptr));
        if (on_gpu) test_gpu_download(host.data(), data, sizeof host, nullptr);
        for (int i = 0; i < received; i++) REQUIRE(host[100 + 3 * i] == 1000 * oracle::previous_rank() + 2 * i);
        return test_gpu_count().compiles - before;
    }

    int64_t sent, received;
    bool on_gpu;
    std::array<int, 256> host{};
    int *data = nullptr;
    const oracle::Context context = oracle::make_context("log=off");
    const oracle::Plan plan;
};

} // namespace

TEST_CASE("a kernel is compiled once in a job") {
    test_gpu_require();
    REQUIRE(rank_count() == 3);
    INFO("the pack, the unpack and the table-driven kernel, side by side");
    CHECK(Ring(10, 10).run() == 1);
    CHECK(Ring(10, 10).run() == 0);

    INFO("ranks 0 and 1 share a pack, ranks 1 and 2 an unpack, and two kernels are one rank's own");
    const int64_t lengths[] = {11, 11, 12};
    CHECK(oracle::sum_over_ranks(Ring(lengths[my_rank()], lengths[oracle::previous_rank()]).run()) == 4);

    INFO("a rank with host arrays compiles nothing");
    const int64_t compiled = Ring(13, 13, my_rank() != 0).run();
    CHECK(compiled == (my_rank() != 0));

    INFO("a failure of the one that compiles, or of one that loads, reaches all");
    for (const char *call : {"CompileProgram", "ModuleLoad"}) {
        const Ring ring(14, 14);
        test_gpu_fail(call, 0, my_rank() == 1);
        REQUIRE_FAILS(halo_plan_commit(ring.plan, nullptr), HALO_ERR_DEVICE, "on rank 1");
        test_gpu_fail("", 0, 0);
    }

    INFO("only the rank that failed to load lacks them now");
    CHECK(Ring(14, 14).run() == (my_rank() == 1 ? 2 : 0));
}

TEST_CASE("GPUs of different architectures do not share code", "[.unlike]") {
    setenv("SIM_CAPABILITY", my_rank() == 0 ? "80" : "90", 1);
    test_gpu_require();
    const int64_t compiled = Ring(10, 10).run();
    CHECK(oracle::sum_over_ranks(compiled) == 6);
    if (my_rank() == 0) CHECK(compiled == 3);
}
