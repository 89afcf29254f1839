// The simulator notices the faults that it is there to notice. Each is committed in a process of its own.
#include "sim/gpu.h"
#include "support/catch.hpp"

extern "C" {
#include "device/device.h"
}

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <sys/resource.h>
#include <unistd.h>

namespace {

const char *const source = R"(
struct job { char *data; int load_step, store_step; };
extern "C" __global__ void stride(const job j) {
    HALO_STORE(int, j.data + threadIdx.x * j.store_step, HALO_LOAD(int, j.data + threadIdx.x * j.load_step));
}
extern "C" __global__ void swap(const job j) {
    __shared__ int cells[4];
    HALO_SHARED(int, cells, threadIdx.x * j.store_step, true) = 1;
    if (3 - threadIdx.x < j.load_step) __syncthreads();
    else if (j.load_step) return;
    HALO_STORE(int, j.data + 4 * threadIdx.x, HALO_SHARED(int, cells, 12 - 4 * threadIdx.x, false));
})";

// For "swap", `load_step` is the number of threads that reach the barrier.
void launch(void *data, int load_step, int store_step, const char *name = "stride") {
    const struct {
        void *data;
        int load_step, store_step;
    } job = {data, load_step, store_step};
    halo_device *device = nullptr;
    halo_kernel *kernel = nullptr;
    REQUIRE_OK(halo_device_current(&device));
    REQUIRE_OK(device->ops->kernel_build(device, source, name, &kernel));
    REQUIRE_OK(device->ops->kernel_launch(device, kernel, 1, 4, &job, sizeof job, nullptr));
    test_gpu_sync();
}

void *device_bytes(size_t bytes) {
    return test_gpu_alloc(TEST_GPU_PLAIN, bytes);
}

void use_destroyed_stream() {
    void *stream = test_gpu_stream_create();
    test_gpu_stream_destroy(stream);
    test_gpu_stream_sync(stream);
}

void call_from_task() {
    test_gpu_task(
        nullptr, [](void *) { test_gpu_sync(); }, nullptr, 0);
    test_gpu_sync();
}

// By the words that the process must die with.
const std::map<std::string, void (*)()> faults = {
    {"SIGSEGV", [] { *static_cast<volatile char *>(device_bytes(16)) = 1; }},
    {"out of bounds", [] { launch(device_bytes(15), 4, 4); }},
    {"loads 4 bytes at", [] { launch(std::calloc(16, 1), 4, 4); }},
    {"misaligned", [] { launch(device_bytes(32), 6, 6); }},
    {"another thread wrote", [] { launch(device_bytes(16), 4, 0); }},
    {"has yet to write", [] { launch(device_bytes(16), 0, 4, "swap"); }},
    {"no barrier between", [] { launch(device_bytes(16), 4, 0, "swap"); }},
    {"reach a barrier", [] { launch(device_bytes(16), 3, 4, "swap"); }},
    {"has been destroyed", use_destroyed_stream},
    {"from a host function", call_from_task},
};

} // namespace

// What each child of the next test runs.
TEST_CASE("commit", "[.]") {
    const rlimit no_core = {0, 0};
    setrlimit(RLIMIT_CORE, &no_core);
    faults.at(std::getenv("FAULT"))();
}

TEST_CASE("a fault ends the process, and is named") {
    launch(device_bytes(16), 4, 4);
    launch(device_bytes(16), 4, 4, "swap");
    for (const auto &[words, fault] : faults) {
        setenv("FAULT", words.c_str(), 1);
        FILE *child = popen(("/proc/" + std::to_string(getpid()) + "/exe commit 2>&1").c_str(), "r");
        std::string output;
        for (int c; (c = std::fgetc(child)) != EOF;) output += static_cast<char>(c);
        INFO(words << ": " << output);
        REQUIRE(pclose(child) != 0);
        REQUIRE(output.find(words) != std::string::npos);
    }
}

TEST_CASE("a stream overtakes another, unless there is a single queue") {
    void *slow = test_gpu_stream_create(), *fast = test_gpu_stream_create();
    const bool single_queue = std::getenv("SIM_SINGLE_QUEUE") != nullptr;
    static std::atomic<bool> released;
    released = single_queue;
    test_gpu_delay(slow, 0.05);
    const auto wait = [](void *) {
        while (!released) usleep(1000);
    };
    test_gpu_task(slow, wait, nullptr, 0);
    test_gpu_delay(fast, 0);
    test_gpu_stream_sync(fast);
    REQUIRE(test_gpu_stream_is_idle(slow) == single_queue);
    released = true;
}

TEST_CASE("a free waits for the device, and a free during a capture breaks it") {
    void *stream = test_gpu_stream_create(), *data = device_bytes(16);
    test_gpu_delay(stream, 0.02);
    test_gpu_free(TEST_GPU_PLAIN, device_bytes(16));
    REQUIRE(test_gpu_stream_is_idle(stream));

    halo_device *device = nullptr;
    REQUIRE_OK(halo_device_current(&device));
    test_gpu_capture_begin(stream);
    REQUIRE_FAILS(device->ops->free(device, HALO_SPACE_DEVICE, data), HALO_ERR_DEVICE, "Free");
    REQUIRE(test_gpu_capture_end(stream) == nullptr);
}

TEST_CASE("IPC takes only the start of a plain allocation, and only from another process") {
    halo_device *device = nullptr;
    halo_ipc_handle handle;
    void *opened = nullptr;
    char *plain = static_cast<char *>(device_bytes(512));
    REQUIRE_OK(halo_device_current(&device));
    for (void *data :
         {static_cast<void *>(plain + 256), test_gpu_alloc(TEST_GPU_MANAGED, 8), test_gpu_alloc(TEST_GPU_POOL, 8)}) {
        REQUIRE_FAILS(device->ops->ipc_export(device, data, &handle), HALO_ERR_DEVICE, "IpcGetMemHandle");
    }
    REQUIRE_OK(device->ops->ipc_export(device, plain, &handle));
    REQUIRE_FAILS(device->ops->ipc_open(device, &handle, &opened), HALO_ERR_DEVICE, "IpcOpenMemHandle");
}
