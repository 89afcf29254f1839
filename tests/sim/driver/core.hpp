// A simulated GPU driver, with no vendor in it. cuda.cpp and hip.cpp put the vendors' entry points on it.
//
// What a vendor documents as an error is thrown as an Error and returned. What it leaves undefined is a violation,
// which aborts, so that no test can pass over it.
#ifndef HALO_TESTS_SIM_CORE_HPP
#define HALO_TESTS_SIM_CORE_HPP

#include "sim/gpu.h"

#include <functional>
#include <string>

namespace sim {

enum class Error {
    none,
    injected,
    uninitialised,
    no_device,
    device,
    context,
    value,
    handle,
    memory,
    not_ready,
    not_found,
    unsupported,
    image,
    mapped,
    capture_unsupported,
    capture_invalidated,
    capture_isolation,
    capture_unjoined,
    capture_implicit,
    captured_event
};

inline void require(bool condition, Error otherwise = Error::value) {
    if (!condition) throw otherwise;
}

[[noreturn]] void violation(const char *format, ...) __attribute__((format(printf, 1, 2)));

// The number in an environment variable.
long setting(const char *name, long otherwise);

// Runs an entry point under the driver's lock, with `device` current (-1 for none). Counts it, and fails it if asked.
Error call(const char *name, int device, const std::function<void()> &body);

// After a call that may have changed this thread's current device.
void note_current(int device);

// Within a call: the current device, which there must be.
int current_device();
int device_count();
bool has_flags();
bool reaches_pageable();
void describe_pci(int device, char *id, int bytes);

// Memory.
enum class Kind { pageable, plain, pool, imported, managed, pinned, registered };
struct Location {
    Kind kind = Kind::pageable;
    int device = -1;
    bool on_device() const { return kind != Kind::pageable && kind != Kind::pinned; }
};
constexpr size_t memory_bytes = size_t{64} << 30, handle_bytes = 64;

Location locate(const void *data);
size_t memory_left();
void *allocate(Kind kind, size_t bytes);
void release(void *data, bool pinned);
void release_on(void *stream, void *data);
void host_register(void *pages, size_t bytes);
void *host_on_device(void *pages);
void host_unregister(void *pages);
void ipc_export(void *data, void *handle);
void *ipc_open(const void *handle, bool takes_turns); // as CUDA's GPUs do between processes
void ipc_close(void *data);

// Where a GPU-aware MPI reaches `data`. Like a real one, it asks the driver about every buffer. Like some, it takes
// only plain allocations, and only with their device current.
void *reach_from_mpi(const void *data);

// Copies of `depth` slices of `height` rows of `width` bytes.
struct Rows {
    const void *data;
    size_t pitch = 0, slice = 0;
};
enum class Direction { any, up, down, across };
void copy(void *stream, Direction direction, Rows to, Rows from, size_t width, size_t height = 1, size_t depth = 1);
void fill(void *stream, void *data, unsigned char value, size_t bytes);

// Streams and events. A null stream is the device's default one, which blocking streams take turns with.
void *stream_create(bool blocking);
void stream_destroy(void *stream);
void stream_query(void *stream);
void stream_sync(void *stream);
void stream_wait(void *stream, void *event);
void stream_callback(void *stream, std::function<void()> callback);
void flag_write(void *stream, void *flag, uint32_t value);
void flag_wait(void *stream, void *flag, std::function<bool(uint32_t)> is_met);
void device_sync();

void *event_create(bool timed);
void event_destroy(void *event);
void event_record(void *event, void *stream);
void event_check_stream(void *event); // HIP looks at the stream on which it was recorded
void event_query(void *event);
void event_sync(void *event);
float event_milliseconds(void *start, void *end);

// Graphs. The states and modes are numbered as both vendors number them.
enum { capture_none, capture_active, capture_broken };
enum { mode_global, mode_thread, mode_relaxed };
int capture_state(void *stream);
int capture_mode_exchange(int mode);
void capture_begin(void *stream);
void *capture_end(void *stream);
void *graph_copy(void *graph);
void graph_launch(void *graph, void *stream);
void graph_destroy(void *graph);

// Kernels. A program is compiled by the host's compiler, and its code is the name of the resulting library.
struct Program {
    std::string source, log, code;
};
bool compile(Program &program, const std::string &architecture);
void *module_load(const void *code, const std::string &architecture);
void module_unload(void *module);
void *module_function(void *module, const char *name);

struct Launch {
    unsigned blocks[3], threads[3], shared_bytes;
    void **parameters, **extra;
    void *extra_end;
};
void launch(void *function, const Launch &launch, void *stream);

} // namespace sim

#endif
