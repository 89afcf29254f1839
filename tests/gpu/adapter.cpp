// The table of device operations, through whichever adapter the machine's driver calls for.
#include "sim/gpu.h"
#include "support/catch.hpp"

extern "C" {
#include "device/device.h"
}

#include <cstdlib>
#include <cstring>
#include <link.h>
#include <numeric>
#include <thread>
#include <vector>

namespace {

const char *const source = R"(
#ifndef HALO_LOAD
#define HALO_LOAD(type, pointer) (*(const type *)(pointer))
#define HALO_STORE(type, pointer, value) (*(type *)(pointer) = (value))
#endif
struct job { int *data; int count, factor; };
extern "C" __global__ void __launch_bounds__(64) scale(const job j) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < j.count) HALO_STORE(int, j.data + i, HALO_LOAD(int, j.data + i) * j.factor);
})";

struct Job {
    int *data;
    int count, factor;
};

halo_device *current_device() {
    halo_device *device = nullptr;
    test_gpu_require();
    REQUIRE_OK(halo_device_current(&device));
    return device;
}

halo_device *holder(const void *data) {
    halo_device *device = nullptr;
    REQUIRE_OK(halo_device_of(data, &device));
    return device;
}

int loaded_libraries() {
    int count = 0;
    dl_iterate_phdr([](dl_phdr_info *, size_t, void *so_far) { return ++*static_cast<int *>(so_far), 0; }, &count);
    return count;
}

template <class T>
T *allocate(halo_device *device, halo_space space, size_t count) {
    void *data = nullptr;
    REQUIRE_OK(device->ops->alloc(device, space, count * sizeof(T), &data));
    REQUIRE(reinterpret_cast<uintptr_t>(data) % 256 == 0);
    return static_cast<T *>(data);
}

bool is_done(halo_device *device, halo_event *event) {
    bool done = false;
    REQUIRE_OK(device->ops->event_query(device, event, &done));
    return done;
}

void upload_scale_and_download(halo_device *device) {
    constexpr int count = 1000;
    const halo_device_ops &ops = *device->ops;
    int *host = allocate<int>(device, HALO_SPACE_PINNED, count),
        *data = allocate<int>(device, HALO_SPACE_DEVICE, count);
    void *stream = nullptr;
    halo_event *event = nullptr;
    halo_kernel *kernel = nullptr;
    REQUIRE_OK(ops.stream_create(device, &stream));
    REQUIRE_OK(ops.event_create(device, &event));
    REQUIRE_OK(ops.kernel_build(device, source, "scale", &kernel));
    REQUIRE(is_done(device, event));
    REQUIRE(holder(data) == device);

    std::iota(host, host + count, 0);
    Job job = {data, count, 3};
    REQUIRE_OK(ops.copy(device, data, host, count * sizeof(int), stream));
    REQUIRE_OK(ops.kernel_launch(device, kernel, 16, 64, &job, sizeof job, stream));
    job.factor = 0;
    REQUIRE_OK(ops.copy(device, host, data, count * sizeof(int), stream));
    REQUIRE_OK(ops.event_record(device, event, stream));
    while (!is_done(device, event)) std::this_thread::yield();
    REQUIRE(std::accumulate(host, host + count, 0) == 3 * count * (count - 1) / 2);

    REQUIRE_OK(ops.event_destroy(device, event));
    REQUIRE_OK(ops.stream_destroy(device, stream));
    REQUIRE_OK(ops.free(device, HALO_SPACE_DEVICE, data));
    REQUIRE_OK(ops.free(device, HALO_SPACE_PINNED, host));
}

} // namespace

// This comes first, while the process has loaded no driver.
TEST_CASE("asking about an address loads no runtime, and one that is loaded later is noticed") {
    int local = 0;
    const int before = loaded_libraries();
    REQUIRE(holder(&local) == nullptr);
    REQUIRE(loaded_libraries() == before);
    void *data = test_gpu_alloc(TEST_GPU_PLAIN, 64);
    REQUIRE(holder(data) != nullptr);
    test_gpu_free(TEST_GPU_PLAIN, data);
}

TEST_CASE("device, managed and pool memory belong to the device, and no other does") {
    halo_device *device = current_device();
    REQUIRE((device->vendor == HALO_VENDOR_HIP) == (std::strcmp(test_gpu_vendor(), "hip") == 0));
    for (const auto kind : {TEST_GPU_PLAIN, TEST_GPU_MANAGED, TEST_GPU_POOL, TEST_GPU_PINNED}) {
        char *data = static_cast<char *>(test_gpu_alloc(kind, 1000));
        REQUIRE(holder(data) == (kind == TEST_GPU_PINNED ? nullptr : device));
        REQUIRE(holder(data + 999) == holder(data));
        test_gpu_free(kind, data);
    }
    REQUIRE(holder(std::vector<int>(9).data()) == nullptr);
    REQUIRE(holder(nullptr) == nullptr);
}

TEST_CASE("copies, a kernel and an event follow their stream, from any thread") {
    halo_device *device = current_device();
    upload_scale_and_download(device);
    std::thread(upload_scale_and_download, device).join();
}

TEST_CASE("a stream writes a flag and waits for another") {
    halo_device *device = current_device();
    if (!device->has_flags) {
        WARN("skipped: this GPU's streams cannot wait for flags");
        return;
    }
    uint32_t *flags = allocate<uint32_t>(device, HALO_SPACE_PINNED, 2);
    void *stream = test_gpu_stream_create();
    flags[0] = 0;
    flags[1] = 9;
    REQUIRE_OK(device->ops->stream_write_flag(device, stream, &flags[0], 7));
    REQUIRE_OK(device->ops->stream_wait_flag(device, stream, &flags[1], 8));
    while (__atomic_load_n(&flags[0], __ATOMIC_ACQUIRE) != 7) std::this_thread::yield();
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    REQUIRE_FALSE(test_gpu_stream_is_idle(stream));
    __atomic_store_n(&flags[1], 8, __ATOMIC_RELEASE);
    test_gpu_stream_sync(stream);
    test_gpu_stream_destroy(stream);
    REQUIRE_OK(device->ops->free(device, HALO_SPACE_PINNED, flags));
}

TEST_CASE("a capture is seen, and a query does not break it") {
    halo_device *device = current_device();
    void *stream = test_gpu_stream_create();
    halo_event *event = nullptr;
    bool capturing = true;
    REQUIRE_OK(device->ops->event_create(device, &event));
    REQUIRE_OK(device->ops->stream_is_capturing(device, nullptr, &capturing));
    REQUIRE_FALSE(capturing);
    test_gpu_capture_begin(stream);
    REQUIRE_OK(device->ops->stream_is_capturing(device, stream, &capturing));
    REQUIRE(capturing);
    REQUIRE(is_done(device, event));
    void *graph = test_gpu_capture_end(stream);
    REQUIRE(graph != nullptr);
    test_gpu_graph_destroy(graph);
    test_gpu_stream_destroy(stream);
    REQUIRE_OK(device->ops->event_destroy(device, event));
}

TEST_CASE("failures name the call and its cause") {
    halo_device *device = current_device();
    void *data = nullptr;
    halo_kernel *kernel = nullptr;
    REQUIRE_FAILS(device->ops->alloc(device, HALO_SPACE_DEVICE, size_t{1} << 50, &data), HALO_ERR_MEMORY,
                  "1125899906842624 bytes of device memory");
    REQUIRE_FAILS(device->ops->kernel_build(device, "nonsense x;", "x", &kernel), HALO_ERR_DEVICE, "nonsense");
    REQUIRE_FAILS(device->ops->kernel_build(device, source, "absent", &kernel), HALO_ERR_DEVICE, "ModuleGetFunction");
    REQUIRE_FAILS(halo_device_select(HALO_MAX_DEVICES), HALO_ERR_ARGUMENT, "no GPU 64");
}

TEST_CASE("an operation works on its own device, and leaves the thread's current", "[.several]") {
    int count = 0;
    char pci_ids[HALO_MAX_DEVICES][32];
    REQUIRE_OK(halo_device_list(&count, pci_ids));
    REQUIRE(count == 3);
    REQUIRE(test_gpu_current() <= 0);

    REQUIRE_OK(halo_device_select(2));
    REQUIRE_OK(halo_device_select(1));
    REQUIRE(test_gpu_current() == 2);
    halo_device *selected = current_device(), *elsewhere = nullptr;
    REQUIRE(std::string(selected->pci_id) == pci_ids[2]);
    std::thread([&] { halo_device_current(&elsewhere); }).join();
    REQUIRE(elsewhere == selected);

    void *pool = test_gpu_alloc(TEST_GPU_POOL, 64);
    test_gpu_choose(1);
    REQUIRE(current_device()->ordinal == 1);
    REQUIRE(holder(pool) == selected);
    upload_scale_and_download(selected);
    REQUIRE(test_gpu_current() == 1);
}

TEST_CASE("a driver with no device says so, and takes every address for the host's", "[.none]") {
    halo_device *device = nullptr;
    REQUIRE_FAILS(halo_device_current(&device), HALO_ERR_UNSUPPORTED, "no GPU: ");
    REQUIRE(holder(&device) == nullptr);
}

// A library that lacked one of an adapter's symbols would not get as far as its first call.
TEST_CASE("the installed libraries have every symbol, and say cleanly if there is no GPU", "[.installed]") {
    halo_device *device = nullptr;
    if (halo_device_current(&device) != HALO_OK) {
        REQUIRE_FAILS(halo_device_current(&device), HALO_ERR_UNSUPPORTED, std::getenv("TEST_REASON"));
    }
    REQUIRE(holder(&device) == nullptr);
}
