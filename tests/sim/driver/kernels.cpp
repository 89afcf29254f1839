// Runs kernels, one call for each GPU thread, and checks every load and store that they make.
#include "sim/driver/internal.hpp"
#include "sim/driver/prelude.hpp"

#include <algorithm>
#include <cfenv>
#include <cstring>
#include <dlfcn.h>
#include <list>
#include <map>
#include <mutex>
#include <sys/mman.h>
#include <tuple>
#include <ucontext.h>

namespace sim {
namespace {

constexpr size_t most_parameter_bytes = 4096;

struct Function {
    const sim_kernel *kernel;
    int device;
};

struct Module {
    void *library;
    int device;
    std::list<Function> functions;
};

struct alignas(64) Parameters {
    char bytes[most_parameter_bytes];
    size_t offset[std::size(sim_kernel{}.bytes)];
};

// The kernel that is running. Threads are numbered on from one launch to the next.
struct {
    std::mutex mutex;
    int device = 0;
    uint32_t first_thread = 1, thread = 0;
    const char *stack = nullptr;
    std::vector<std::shared_ptr<Allocation>> *used = nullptr;
    Allocation *recent[2] = {};
} running;

Allocation &holder(const void *data, size_t bytes, bool store) {
    if (running.recent[store] && running.recent[store]->holds(data, bytes)) return *running.recent[store];
    const auto found = find(data);
    if (!found || !found->holds(data, bytes)) {
        violation("a kernel %s %zu bytes at %p, out of bounds", store ? "stores" : "loads", bytes, data);
    }
    const bool is_everywhere = found->where.kind == Kind::pinned || found->where.kind == Kind::managed;
    if (!is_everywhere && found->where.device != running.device) {
        violation("a kernel on GPU %d uses memory of GPU %d", running.device, found->where.device);
    }
    if (!found->writers) {
        found->writers = static_cast<uint32_t *>(map_zeros(found->bytes * sizeof(uint32_t), PROT_READ | PROT_WRITE));
    }
    if (std::find(running.used->begin(), running.used->end(), found) == running.used->end()) {
        running.used->push_back(found);
    }
    return *(running.recent[store] = found.get());
}

void *reach(const void *data, size_t bytes, size_t alignment, bool store) {
    if (reinterpret_cast<uintptr_t>(data) % alignment != 0) {
        violation("a kernel %s %zu bytes at %p, misaligned", store ? "stores" : "loads", bytes, data);
    }
    // A kernel's own parameters and variables are on this stack.
    if (data >= __builtin_frame_address(0) && data < running.stack) return const_cast<void *>(data);
    Allocation &allocation = holder(data, bytes, store);
    uint32_t *writers = allocation.writers + (static_cast<const char *>(data) - allocation.address);
    const uint32_t first = running.first_thread, self = running.thread;
    bool races = false;
    for (size_t i = 0; i < bytes; i++) races |= (writers[i] >= first) & (writers[i] != self);
    if (races) violation("a kernel %s a byte at %p that another thread wrote", store ? "stores" : "loads", data);
    if (store) std::fill_n(writers, bytes, self);
    return allocation.reach(data);
}

constexpr size_t most_threads = 1024, stack_bytes = 64 << 10;

// Who last used a byte of shared memory, and in which phase of the block.
struct SharedByte {
    unsigned writer = 0, written = 0, reader = 0, read = 0;
    bool has_several_readers = false;
};

// The block that is running. Its threads are plain calls, one after another, unless the first meets a barrier. The
// others then get stacks of their own, and each runs as far as that barrier before the first goes on.
struct {
    const sim_kernel *kernel = nullptr;
    void **values = nullptr;
    bool backwards = false; // every other launch, so that a result which depends on the order of threads shows
    unsigned turn = 0;      // the running thread's place in that order
    uint32_t first_thread = 0;
    unsigned phase = 0; // one more than the barriers that it has passed
    bool has_stacks = false, thread_waits = false;
    const char *first_stack = nullptr;
    char *stacks = nullptr;
    ucontext_t contexts[most_threads];
} block;

auto &shared_bytes = immortal<std::map<const void *, std::vector<SharedByte>>>();

void give_turn(unsigned turn) {
    sim_thread &state = *block.kernel->state;
    block.turn = turn;
    state.thread.x = block.backwards ? state.threads.x - 1 - turn : turn;
    running.thread = block.first_thread + turn;
    running.stack = block.has_stacks && turn > 0 ? block.stacks + (turn + 1) * stack_bytes : block.first_stack;
}

void make_stack(unsigned turn) {
    if (!block.stacks)
        block.stacks = static_cast<char *>(map_zeros(most_threads * stack_bytes, PROT_READ | PROT_WRITE));
    ucontext_t &context = block.contexts[turn];
    getcontext(&context);
    context.uc_stack = {block.stacks + turn * stack_bytes, 0, stack_bytes};
    context.uc_link = &block.contexts[0];
    makecontext(
        &context, [] { block.kernel->run(block.values); }, 0);
}

// Runs the other threads to where the first is: a barrier, or the end.
void catch_up(bool to_barrier) {
    for (unsigned turn = 1; turn < block.kernel->state->threads.x; turn++) {
        if (block.phase == 1) make_stack(turn);
        give_turn(turn);
        block.thread_waits = false;
        swapcontext(&block.contexts[0], &block.contexts[turn]);
        if (block.thread_waits != to_barrier) violation("only some threads of a block reach a barrier");
    }
    give_turn(0);
    block.phase++;
}

void barrier() {
    if (block.turn == 0) {
        block.has_stacks = true;
        return catch_up(true);
    }
    if (!block.has_stacks) violation("only some threads of a block reach a barrier");
    block.thread_waits = true;
    swapcontext(&block.contexts[block.turn], &block.contexts[0]);
}

void *share(void *array, size_t size, size_t at, size_t bytes, bool store) {
    if (at >= size || bytes > size - at || at % bytes != 0)
        violation("a kernel uses %zu bytes at %zu of its %zu of shared memory", bytes, at, size);
    std::vector<SharedByte> &all = shared_bytes[array];
    all.resize(size);
    const unsigned self = block.turn, phase = block.phase;
    for (SharedByte *byte = all.data() + at, *end = byte + bytes; byte < end; byte++) {
        const bool others_read = byte->read == phase && (byte->reader != self || byte->has_several_readers);
        if (!store && !byte->written) violation("a kernel loads shared memory that its block has yet to write");
        if ((byte->written == phase && byte->writer != self) || (store && others_read))
            violation("two threads use a byte of shared memory with no barrier between them");
        *byte = store ? SharedByte{self, phase} : SharedByte{byte->writer, byte->written, self, phase, others_read};
    }
    return static_cast<char *>(array) + at;
}

void run_block(unsigned threads) {
    block.first_thread = running.thread + 1;
    block.phase = 1;
    block.has_stacks = false;
    shared_bytes.clear();
    for (unsigned turn = 0; turn < threads && !block.has_stacks; turn++) {
        give_turn(turn);
        block.kernel->run(block.values);
    }
    if (block.has_stacks) catch_up(false);
    running.thread = block.first_thread + threads - 1;
}

// Other kernels run meanwhile. This thread goes on under a new number, as if it were a launch of its own.
unsigned long long pause() {
    if (block.has_stacks) violation("a kernel that has barriers waits");
    const auto kept = std::tuple(running.device, running.used, block.kernel, block.values, block.backwards, block.turn,
                                 block.first_stack);
    const sim_thread state = *block.kernel->state;
    running.mutex.unlock();
    const auto now = kernel_waits(std::get<0>(kept));
    running.mutex.lock();
    std::tie(running.device, running.used, block.kernel, block.values, block.backwards, block.turn, block.first_stack) =
        kept;
    *block.kernel->state = state;
    block.has_stacks = false;
    running.first_thread = block.first_thread = running.thread + 1;
    running.recent[0] = running.recent[1] = nullptr;
    give_turn(block.turn);
    return now;
}

void run(const Function &function, unsigned blocks, unsigned threads, Parameters &parameters) {
    const sim_kernel &kernel = *function.kernel;
    void *values[std::size(sim_kernel{}.bytes)];
    for (unsigned i = 0; i < kernel.count; i++) values[i] = parameters.bytes + parameters.offset[i];

    const std::lock_guard<std::mutex> lock(running.mutex);
    const uint64_t total = uint64_t{blocks} * threads;
    if (total >= UINT32_MAX - running.thread) violation("too many kernel threads to tell apart");
    std::vector<std::shared_ptr<Allocation>> used;
    running.device = function.device;
    running.first_thread = running.thread + 1;
    running.used = &used;
    running.recent[0] = running.recent[1] = nullptr;
    block.kernel = &kernel;
    block.values = values;
    block.first_stack = static_cast<const char *>(__builtin_frame_address(0));
    block.backwards = !block.backwards;
    // A GPU knows nothing of the floating-point environment that this thread has from the program.
    std::fenv_t inherited;
    std::fegetenv(&inherited);
    std::fesetenv(FE_DFL_ENV);
    for (unsigned b = 0; b < blocks; b++) {
        *kernel.state = {{0},  {block.backwards ? blocks - 1 - b : b}, {threads}, {blocks}, reach, share, barrier,
                         pause};
        run_block(threads);
    }
    std::fesetenv(&inherited);
    running.used = nullptr;
}

// Lays the parameters out as the device does, from either of the two ways to pass them.
std::shared_ptr<Parameters> gather(const sim_kernel &kernel, const Launch &launch) {
    auto parameters = std::make_shared<Parameters>();
    size_t end = 0;
    require(!launch.parameters || !launch.extra);
    for (unsigned i = 0; i < kernel.count; i++) {
        parameters->offset[i] = (end + kernel.alignment[i] - 1) / kernel.alignment[i] * kernel.alignment[i];
        end = parameters->offset[i] + kernel.bytes[i];
        require(end <= most_parameter_bytes);
        if (launch.parameters)
            std::memcpy(parameters->bytes + parameters->offset[i], launch.parameters[i], kernel.bytes[i]);
    }
    if (launch.parameters || end == 0) return parameters;

    void *buffer = nullptr, *size = nullptr;
    for (void **item = launch.extra; item && *item != launch.extra_end; item += 2) {
        const auto key = reinterpret_cast<uintptr_t>(*item);
        require(key == 1 || key == 2);
        (key == 1 ? buffer : size) = item[1];
    }
    require(buffer && size);
    const size_t given = *static_cast<size_t *>(size);
    if (given != end) violation("a kernel takes %zu bytes of parameters, but is given %zu", end, given);
    std::memcpy(parameters->bytes, buffer, end);
    return parameters;
}

auto &modules = immortal<std::list<Module>>();

} // namespace

void *module_load(const void *code, const std::string &architecture) {
    const int device = current_device();
    const char *text = static_cast<const char *>(code);
    require(text && std::strncmp(text, architecture.c_str(), architecture.size()) == 0, Error::image);
    stall();
    void *library = dlopen(std::strchr(text, ' ') + 1, RTLD_NOW | RTLD_LOCAL);
    if (!library) violation("%s", dlerror());
    return &modules.emplace_back(Module{library, device, {}});
}

void module_unload(void *module) {
    stall();
    dlclose(static_cast<Module *>(module)->library);
    modules.remove_if([&](const Module &each) { return &each == module; });
}

void *module_function(void *handle, const char *name) {
    Module &module = *static_cast<Module *>(handle);
    const void *kernel = dlsym(module.library, (std::string("sim_entry_") + name).c_str());
    require(kernel && dlsym(module.library, name), Error::not_found);
    return &module.functions.emplace_back(Function{static_cast<const sim_kernel *>(kernel), module.device});
}

void launch(void *handle, const Launch &launch, void *stream) {
    require(handle != nullptr, Error::handle);
    const Function function = *static_cast<Function *>(handle);
    const unsigned blocks = launch.blocks[0], threads = launch.threads[0];
    require(function.device == current_device() && function.device == device_of_stream(stream), Error::handle);
    require(blocks >= 1 && blocks <= INT32_MAX && threads >= 1 && threads <= function.kernel->most_threads);
    if (launch.blocks[1] * launch.blocks[2] * launch.threads[1] * launch.threads[2] != 1 || launch.shared_bytes != 0) {
        violation("only launches of one dimension, with no dynamic shared memory, are simulated");
    }
    enqueue(stream, [=, values = gather(*function.kernel, launch)] { run(function, blocks, threads, *values); });
    counters.launches++;
}

} // namespace sim
