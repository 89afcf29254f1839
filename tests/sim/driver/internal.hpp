// What the parts of the simulated driver share.
#ifndef HALO_TESTS_SIM_INTERNAL_HPP
#define HALO_TESTS_SIM_INTERNAL_HPP

#include "sim/driver/core.hpp"

#include <memory>
#include <vector>

namespace sim {

// Guarded by the driver's lock.
extern test_gpu_counters counters;

// Outside a call: runs `body` under the driver's lock.
void locked(const std::function<void()> &body);

// Within a call: lets other threads call the driver while `body` runs.
void unlocked(const std::function<void()> &body);

// A call that MPI makes about a buffer, on `device` or else -1. It is never made to fail.
void call_from_mpi(int device);

// A kernel spins for a moment. Gives the time in nanoseconds.
unsigned long long kernel_waits(int device);

// Marks this thread as one that runs streams, from which the driver may not be called.
void become_worker();

// Work on a queue. A queue is one thread, which exists while there is work.
struct Work;
struct Queue;
using Mark = std::shared_ptr<Work>;
std::shared_ptr<Queue> queue_create();
Mark queue_push(const std::shared_ptr<Queue> &queue, std::vector<Mark> after, std::function<void()> body);
bool is_done(const Mark &mark);
void wait_for(const Mark &mark);
void wait_for_all_queues();
double seconds_when_done(const Mark &mark);

// Adds work to a stream, or to its capture.
void enqueue(void *stream, std::function<void()> body);
int device_of_stream(void *stream);

// Fails, and breaks every capture under way, as the calls do that the vendors hold unsafe during one.
void refuse_during_capture();

// Waits for the device without letting go of the driver's lock, as freeing memory and loading code may.
void stall();

struct Allocation {
    Location where;
    char *address = nullptr, *host = nullptr;
    size_t bytes = 0;
    uint64_t offset = 0;               // in the file that holds it
    struct Sharing *sharing = nullptr; // a page before `host`; null if that is registered
    uint32_t *writers = nullptr;       // for each byte, the kernel thread that last wrote it

    bool holds(const void *data, size_t size) const {
        const auto at = reinterpret_cast<uintptr_t>(data) - reinterpret_cast<uintptr_t>(address);
        return at < bytes && size <= bytes - at;
    }
    char *reach(const void *data) const { return host + (static_cast<const char *>(data) - address); }
    ~Allocation();
};

// The allocation that holds `data`, or null. Any thread may ask.
std::shared_ptr<Allocation> find(const void *data);

// Where the host reaches `bytes` at `data`. It is a violation if they are not in one allocation.
char *translate(const void *data, size_t bytes);

// Pages that read as zero.
void *map_zeros(size_t bytes, int protection);

// Never destroyed, because queues may still run while the process exits.
template <class T>
T &immortal() {
    static T *const object = new T;
    return *object;
}

} // namespace sim

#endif
