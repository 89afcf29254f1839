// Shared memory that is refused or runs out. The linker routes halo's calls for it through this file.
#include "runtime/contract.hpp"
#include "sim/gpu.h"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <iostream>
#include <sys/socket.h>
#include <unistd.h>

using namespace oracle;

namespace {

bool refuse_files = false;
bool refuse_proc = false;
int64_t refused_sends = 0; // the next ones, with this error
int send_error = 0;
int64_t reservations_left = INT64_MAX;
int refusals = 0;

int refuse(int error) {
    refusals++;
    errno = error;
    return -1;
}

Scenario long_rows_and_a_ring(halo_context *ctx) {
    Scenario scenario;
    scenario.add_field({split_grid(ctx, {12, 4000}, {1, 1}, {0, 1}), HALO_TYPE_F64, everywhere({2, 1})},
                       Layouts::long_rows);
    scenario.add_ring(HALO_TYPE_I32, 10, Layouts::any);
    return scenario;
}

void check_with_halo_memory(halo_context *ctx) {
    Trial trial(ctx, long_rows_and_a_ring(ctx));
    trial.move(0, Memory::halo_host);
    trial.run(3);
}

int times_described(halo_context *ctx, const char *words) {
    const char *text = nullptr;
    ok(halo_context_describe(ctx, &text));
    return count_of(words, text);
}

void require_shared_memory() {
    Context ctx;
    REQUIRE(stderr_of([&] { ctx = make_context(); }).empty());
    REQUIRE(times_described(ctx, "shared memory: yes") == 1);
    Scenario scenario = long_rows_and_a_ring(ctx);
    scenario.options = "transport=shm";
    Trial trial(ctx, scenario);
    trial.move(0, Memory::halo_host);
    trial.run(3);
}

} // namespace

extern "C" {

int __real_memfd_create(const char *name, unsigned flags);
int __real_fallocate(int file, int mode, off_t offset, off_t bytes);
ssize_t __real_readlink(const char *path, char *target, size_t bytes);
ssize_t __real_sendmsg(int connection, const msghdr *message, int flags);

ssize_t __wrap_readlink(const char *path, char *target, size_t bytes) {
    return refuse_proc ? refuse(EACCES) : __real_readlink(path, target, bytes);
}

ssize_t __wrap_sendmsg(int connection, const msghdr *message, int flags) {
    return refused_sends-- > 0 ? refuse(send_error) : __real_sendmsg(connection, message, flags);
}

int __wrap_memfd_create(const char *name, unsigned flags) {
    return refuse_files ? refuse(EPERM) : __real_memfd_create(name, flags);
}

int __wrap_fallocate(int file, int mode, off_t offset, off_t bytes) {
    return mode == 0 && reservations_left-- <= 0 ? refuse(ENOSPC) : __real_fallocate(file, mode, offset, bytes);
}
}

TEST_CASE("Where one rank is refused shared memory, auto falls back and shm is refused", "[shortage]") {
    refusals = 0;
    refuse_files = my_rank() == 1;
    const Context ctx = make_context();
    check_with_halo_memory(ctx);
    const Line line(ctx);
    const Plan plan = make_plan(ctx);
    line.add_to(plan);
    refused_together([&] { return halo_plan_commit(plan, "transport=shm"); }, HALO_ERR_UNSUPPORTED, {"rank 1"});
    refuse_files = false;
    REQUIRE(sum_over_ranks(refusals) > 0);
}

TEST_CASE("Shared memory may run out on one rank at any step", "[shortage]") {
    int64_t granted = 0;
    do {
        INFO("after " << granted << " reservations");
        refusals = 0;
        reservations_left = my_rank() == 1 ? granted : INT64_MAX;
        granted++;
        REQUIRE_NOTHROW(check_with_halo_memory(make_context("log=error")));
    } while (sum_over_ranks(refusals) != 0);
    reservations_left = INT64_MAX;
    REQUIRE(granted > 1);
}

TEST_CASE("Where one rank has no room for its rings, shm is refused", "[shortage]") {
    const Context ctx = make_context();
    const Line line(ctx);
    const Plan plan = make_plan(ctx);
    line.add_to(plan);
    reservations_left = my_rank() == 1 ? 0 : INT64_MAX;
    refused_together([&] { return halo_plan_commit(plan, "transport=shm"); }, HALO_ERR_MEMORY, {"rank 1", "rings"});
    reservations_left = INT64_MAX;
    require_usable(ctx);
}

TEST_CASE("halo leaves the last half of the file descriptors to the program", "[shortage]") {
    const int lowest_free = dup(STDERR_FILENO);
    close(lowest_free);
    const Limit few(RLIMIT_NOFILE, 2 * static_cast<rlim_t>(lowest_free));
    const Context ctx = make_context();
    const char *text = nullptr;
    ok(halo_context_describe(ctx, &text));
    REQUIRE(count_of("half of the file descriptors", text) == 1);
    check_with_halo_memory(ctx);
}

TEST_CASE("Ranks in separate user namespaces share memory", "[.namespaces]") {
    require_shared_memory();
}

TEST_CASE("Where /proc is closed, descriptors go over sockets, also if some must wait their turn", "[shortage]") {
    refusals = 0;
    refuse_proc = true;
    send_error = ETOOMANYREFS;
    refused_sends = my_rank() == 1 ? 1 : 0;
    require_shared_memory();
    refuse_proc = false;
    REQUIRE((refusals > 0 && refused_sends < 0));
}

TEST_CASE("Where sockets fail too, one rank warns, and none says that shared memory works", "[shortage]") {
    refuse_proc = my_rank() == 1;
    send_error = EPERM;
    refused_sends = INT64_MAX;
    Context ctx;
    const std::string printed = stderr_of([&] {
        ctx = make_context();
        check_with_halo_memory(ctx);
    });
    refuse_proc = false;
    refused_sends = 0;
    REQUIRE(sum_over_ranks(count_of("halo warn: ranks on one node cannot share memory", printed)) == 1);
    REQUIRE(times_described(ctx, "shared memory: no: rank ") == 1);
}

TEST_CASE("A limit on the size of files raises no signal", "[shortage]") {
    for (const rlim_t bytes : {1 << 20, 5 << 20}) {
        const Limit small(RLIMIT_FSIZE, bytes);
        const Context ctx = make_context("log=error");
        const Buffer large(ctx, Memory::halo_host, 8 << 20);
        large.data()[(8 << 20) - 1] = 1;
        REQUIRE_NOTHROW(check_with_halo_memory(ctx));
    }
}

// killed.cmake runs this, and then looks for the files.
TEST_CASE("The ranks name the shared files that halo has mapped, and kill themselves", "[.killed]") {
    const std::set<std::string> before = shared_files();
    const Context ctx = make_context("transport=shm");
    Trial trial(ctx, long_rows_and_a_ring(ctx));
    trial.move(0, Memory::halo_host);
    trial.run();
    trial.start();
    for (const std::string &file : shared_files())
        if (before.count(file) == 0) std::cout << "mapped: " + file + "\n" << std::flush;
    barrier();
    (void)std::raise(SIGKILL);
}

// With room for IPC's control blocks alone, the messages to one peer go by mpi, by ipc, and by mpi again. The first
// waits for the device, and the last is ready at once.
TEST_CASE("Messages by MPI keep their order around those by IPC", "[.mixed_routes]") {
    constexpr int faces = 4;
    constexpr int64_t count = 3 << 16;
    const Context ctx = make_context("chunk=512k,gpu_aware=off");
    const Plan plan = make_plan(ctx);
    std::vector<std::vector<double>> values(faces);
    std::vector<void *> on_device;
    for (int face = 0; face < faces; face++) {
        values[face].assign(2 * count, my_rank() == 0 ? face : -1);
        halo_view view = halo_view_slice(view_of(values[face]), 0, 0, count - face % 2 * count / 3, 2);
        if (face == 1 || (face == 0 && my_rank() == 0)) {
            on_device.push_back(view.data = test_gpu_alloc(TEST_GPU_PLAIN, 2 * count * sizeof(double)));
            test_gpu_upload(view.data, values[face].data(), 2 * count * sizeof(double), nullptr);
        }
        ok((my_rank() == 0 ? halo_plan_add_send : halo_plan_add_recv)(plan, &view, 1 - my_rank(), face, nullptr));
    }
    reservations_left = 1;
    ok(halo_plan_commit(plan, nullptr));
    reservations_left = INT64_MAX;
    const char *routes = nullptr;
    ok(halo_plan_describe(plan, &routes));
    REQUIRE(std::string(routes).find("by mpi") < std::string(routes).find("by ipc"));
    REQUIRE(std::string(routes).rfind("by mpi") > std::string(routes).find("by ipc"));
    for (int round = 0; round < 10; round++) {
        ok(halo_plan_exchange(plan, nullptr));
        for (const int face : {0, 2, 3})
            REQUIRE(std::count(values[face].begin(), values[face].end(), face) >= count - face % 2 * count / 3);
    }
    test_gpu_sync();
    for (void *data : on_device) test_gpu_free(TEST_GPU_PLAIN, data);
}
