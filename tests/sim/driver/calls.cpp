// The driver's lock, its counters and its injected failures.
#include "sim/driver/internal.hpp"

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <sys/syscall.h>
#include <unistd.h>

namespace sim {

test_gpu_counters counters;

namespace {

std::mutex driver;
thread_local int current = -1;
thread_local bool is_worker = false;

struct {
    char name[64];
    int skip, count;
    const char *last;
} failure;

void count(const char *name) {
    thread_local const bool is_main = syscall(SYS_gettid) == getpid();
    counters.calls++;
    counters.thread_calls += !is_main;
    if (is_worker) violation("%s was called from a host function on a stream", name);
}

bool is_due_to_fail(const char *name) {
    if (failure.count == 0 || !std::strstr(name, failure.name) || failure.skip-- > 0) return false;
    failure.skip = 0;
    failure.count--;
    failure.last = name;
    return true;
}

// These do their work even when they report a failure, as when it is an earlier kernel's.
bool gives_back(const char *name) {
    for (const char *verb : {"Free", "Destroy", "Close", "Unload", "Unregister", "Pop"}) {
        if (std::strstr(name, verb)) return true;
    }
    return false;
}

} // namespace

void violation(const char *format, ...) {
    char sentence[512];
    va_list arguments;
    va_start(arguments, format);
    std::vsnprintf(sentence, sizeof sentence, format, arguments);
    va_end(arguments);
    std::fprintf(stderr, "simulated GPU: %s\n", sentence);
    std::abort();
}

long setting(const char *name, long otherwise) {
    const char *text = std::getenv(name);
    return text && *text ? std::strtol(text, nullptr, 10) : otherwise;
}

Error call(const char *name, int device, const std::function<void()> &body) {
    if (is_worker) count(name);
    const std::lock_guard<std::mutex> lock(driver);
    count(name);
    current = device;
    const bool fails = is_due_to_fail(name);
    try {
        if (!fails || gives_back(name)) body();
    } catch (Error error) {
        return error;
    }
    if (!fails) return Error::none;
    return std::strstr(name, "lloc") ? Error::memory : Error::injected;
}

void note_current(int device) {
    current = device;
}

void call_from_mpi(int device) {
    const std::lock_guard<std::mutex> lock(driver);
    count("a GPU-aware MPI");
    if (device < 0) return;
    if (device != current) violation("MPI is given memory of GPU %d, but GPU %d is current", device, current);
    counters.mpi_buffers++;
}

void locked(const std::function<void()> &body) {
    const std::lock_guard<std::mutex> lock(driver);
    body();
}

void unlocked(const std::function<void()> &body) {
    driver.unlock();
    body();
    driver.lock();
}

void become_worker() {
    is_worker = true;
}

int current_device() {
    require(current >= 0, Error::context);
    return current;
}

int device_count() {
    static const int devices = static_cast<int>(setting("SIM_DEVICES", 1));
    return devices;
}

bool has_flags() {
    return setting("SIM_FLAGS", 1) != 0;
}

bool reaches_pageable() {
    return setting("SIM_PAGEABLE", 0) != 0;
}

void describe_pci(int device, char *id, int bytes) {
    require(device >= 0 && device < device_count(), Error::device);
    std::snprintf(id, bytes, "0000:%02X:00.0", 0x1a + 0x10 * device);
}

} // namespace sim

extern "C" test_gpu_counters sim_count() {
    const std::lock_guard<std::mutex> lock(sim::driver);
    return sim::counters;
}

extern "C" void sim_fail(const char *name, int skip, int count) {
    const std::lock_guard<std::mutex> lock(sim::driver);
    sim::failure = {"", skip, count, nullptr};
    std::snprintf(sim::failure.name, sizeof sim::failure.name, "%s", name);
}

extern "C" const char *sim_failed() {
    const std::lock_guard<std::mutex> lock(sim::driver);
    return sim::failure.last;
}
