// The kernel of gpu_signal.h. Each link has a thread of its own, and no thread waits for another.

typedef unsigned char u8;
typedef unsigned u32;
typedef unsigned long long u64;

#define INLINE static __device__ __forceinline__

#ifndef HALO_LOAD
#define HALO_LOAD(type, pointer) (*(type const *)(pointer))
#define HALO_STORE(type, pointer, value) (*(type *)(pointer) = (value))
#endif

// READ and WRITE are relaxed atomics at the scope of the system, and FENCE orders them and all else at that scope.
#if defined(HALO_SIMULATED)
#define READ(type, pointer) __atomic_load_n(&HALO_LOAD(type, pointer), __ATOMIC_RELAXED)
#define WRITE(type, pointer, value)                                                                                    \
    __atomic_store_n((type *)sim_state.reach(pointer, sizeof(type), alignof(type), true), value, __ATOMIC_RELAXED)
#define FENCE() __atomic_thread_fence(__ATOMIC_SEQ_CST)
#define NANOSECONDS() HALO_PAUSE()
enum { POLLS_BETWEEN_LOOKS = 1 };
#elif defined(__HIPCC_RTC__)
#define READ(type, pointer) __atomic_load_n((type *)(pointer), __ATOMIC_RELAXED)
#define WRITE(type, pointer, value) __atomic_store_n((type *)(pointer), value, __ATOMIC_RELAXED)
#define FENCE() __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "")
// The constant clock runs at 100 MHz at most, so a timeout is never early.
#if defined(__GFX11__) || defined(__GFX12__)
#define NANOSECONDS() (10 * (u64)wall_clock64())
#else
#define NANOSECONDS() (10 * (u64)__builtin_amdgcn_s_memrealtime())
#endif
enum { POLLS_BETWEEN_LOOKS = 256 };
#else
#define READ(type, pointer) (*(volatile type *)(pointer))
#define WRITE(type, pointer, value) (*(volatile type *)(pointer) = (value))
#define FENCE() __threadfence_system()
INLINE u64 NANOSECONDS() {
    u64 now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}
enum { POLLS_BETWEEN_LOOKS = 256 };
#endif

typedef char *address;
typedef halo_gpu_signal_arguments arguments;

INLINE void post(halo_gpu_link *entry) {
    const halo_gpu_link link = HALO_LOAD(halo_gpu_link, entry);
    const u32 number = link.posted + 1;
    if (link.has_bell) {
        // In this order, the host never takes a wait that has ended for one that goes on.
        WRITE(u32, &link.state->waiting, 0);
        WRITE(u32, &link.state->number, number);
        FENCE();
        WRITE(u8, &link.state->bell[link.posted % 2], 0);
    }
    FENCE();
    if (link.peer_has_bell)
        WRITE(u8, &link.peer_state->bell[number % 2], 1);
    else
        WRITE(u32, link.peer_counter, number);

    // The receives of this exchange are yet to be unpacked, and the sends of the next to be packed.
    HALO_STORE(u32, &entry->posted, number);
    for (u32 i = 0; i < link.nslots; i++) {
        const u32 turn = (i < link.nsends ? number + 1 : number) % 2;
        const address slot = HALO_LOAD(address, &link.slots[i].slot[turn]);
        HALO_STORE(address, &link.slots[i].current, slot);
    }
}

INLINE bool poll(const halo_gpu_link &link) {
    for (int i = 0; i < POLLS_BETWEEN_LOOKS; i++)
        if ((int)(READ(u32, link.counter) - link.posted) >= 0) return true;
    return false;
}

// Threads that run in lockstep leave a loop together, so one that said only then that its wait is over would have the
// host blame its peer for another's delay.
INLINE bool goes_on(const halo_gpu_link &link) {
    const bool waits = !poll(link) && READ(u32, link.state->bell) == 0;
    WRITE(u32, &link.state->waiting, waits);
    return waits;
}

// Only a wait that is not over at once touches the host's memory.
INLINE void keep_waiting(const halo_gpu_link &link, const arguments &args) {
    halo_gpu_link_state *state = link.state;
    WRITE(u32, &state->number, link.posted);
    FENCE();
    WRITE(u32, &state->waiting, 1);
    for (const u64 since = NANOSECONDS(); goes_on(link);) {
        const u64 waited = NANOSECONDS() - since;
        if (args.stall != 0 && waited >= args.stall) WRITE(u32, &state->stalled, link.posted);
        if (args.timeout == 0 || waited < args.timeout) continue;
        WRITE(u8, &link.peer_state->bell[HALO_BELL_PEER_STOPPED], 1);
        FENCE();
        WRITE(u8, &state->bell[HALO_BELL_STOPPED], HALO_STOP_TIMED_OUT);
    }
}

INLINE void await(const halo_gpu_link *entry, const arguments &args) {
    const halo_gpu_link link = HALO_LOAD(halo_gpu_link, entry);
    if (!poll(link)) keep_waiting(link, args);
    FENCE();
}

struct alignas(16) unit {
    u64 low, high;
};

INLINE void copy(const arguments &args, u64 thread, u64 threads) {
    const u64 units = ((u64)args.to | (u64)args.from) % sizeof(unit) == 0 ? args.count / sizeof(unit) : 0;
    for (u64 i = thread; i < units; i += threads) {
        const unit value = HALO_LOAD(unit, args.from + i * sizeof(unit));
        HALO_STORE(unit, args.to + i * sizeof(unit), value);
    }
    for (u64 i = units * sizeof(unit) + thread; i < args.count; i += threads) {
        const u8 value = HALO_LOAD(u8, args.from + i);
        HALO_STORE(u8, args.to + i, value);
    }
}

extern "C" __global__ void halo_signal(const arguments args) {
    const u64 thread = (u64)blockIdx.x * blockDim.x + threadIdx.x;
    if (args.action == HALO_SIGNAL_COPY)
        copy(args, thread, (u64)gridDim.x * blockDim.x);
    else if (thread < args.count && args.action == HALO_SIGNAL_POST)
        post(args.links + thread);
    else if (thread < args.count)
        await(args.links + thread, args);
}
