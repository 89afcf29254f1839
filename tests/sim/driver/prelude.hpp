// Comes before a kernel's text when it is compiled for the host. The driver includes it for the two structures.
#ifndef HALO_TESTS_SIM_PRELUDE_HPP
#define HALO_TESTS_SIM_PRELUDE_HPP

using size_t = decltype(sizeof 0);

// One for each compiled text, which the driver sets before it calls a kernel for one thread.
struct sim_thread {
    struct {
        unsigned x;
    } thread, block, threads, blocks;
    void *(*reach)(const void *data, size_t bytes, size_t alignment, bool store);
    void *(*share)(void *array, size_t size, size_t at, size_t bytes, bool store);
    void (*barrier)();
    unsigned long long (*pause)();
};

struct sim_kernel {
    sim_thread *state;
    void (*run)(void **parameters);
    unsigned most_threads, count;
    size_t bytes[32], alignment[32];
};

#ifdef HALO_SIMULATED
#define __global__
#define __device__
#define __host__
#define __forceinline__ inline
#define __launch_bounds__(...)

#define sqrt __builtin_sqrt

static sim_thread sim_state;
#define threadIdx sim_state.thread
#define blockIdx sim_state.block
#define blockDim sim_state.threads
#define gridDim sim_state.blocks

#define HALO_LOAD(type, pointer) (*(type const *)sim_state.reach(pointer, sizeof(type), alignof(type), false))
#define HALO_STORE(type, pointer, ...)                                                                                 \
    (*(type *)sim_state.reach(pointer, sizeof(type), alignof(type), true) = (__VA_ARGS__))

// One block runs at a time. Shared memory may be used directly, but only these accesses of it are checked.
#define __shared__ static
#define __syncthreads() sim_state.barrier()
#define HALO_SHARED(type, array, at, store) (*(type *)sim_state.share(array, sizeof(array), at, sizeof(type), store))

// For a kernel that waits, and has no barrier: lets other kernels run, and gives the time in nanoseconds.
#define HALO_PAUSE() sim_state.pause()

template <auto kernel>
struct sim_entry;
template <class... Parameter, void (*kernel)(Parameter...)>
struct sim_entry<kernel> {
    explicit sim_entry(const Parameter &...values) { kernel(values...); }

    // Braces evaluate from left to right.
    static void run(void **values) { sim_entry{*static_cast<const Parameter *>(*values++)...}; }

    static constexpr sim_kernel describe(unsigned most_threads = 1024, unsigned = 0) {
        return {&sim_state, run, most_threads, sizeof...(Parameter), {sizeof(Parameter)...}, {alignof(Parameter)...}};
    }
};
#endif

#endif
