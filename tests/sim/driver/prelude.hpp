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
