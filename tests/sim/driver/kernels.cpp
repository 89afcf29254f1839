// Runs kernels, one call for each GPU thread, and checks every load and store that they make.
#include "sim/driver/internal.hpp"
#include "sim/driver/prelude.hpp"

#include <algorithm>
#include <cfenv>
#include <cstring>
#include <dlfcn.h>
#include <list>
#include <mutex>
#include <sys/mman.h>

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

// Every other launch runs backwards, so that a result which depends on the order of threads shows.
void run(const Function &function, unsigned blocks, unsigned threads, Parameters &parameters) {
    static bool backwards = false;
    const sim_kernel &kernel = *function.kernel;
    void *values[std::size(sim_kernel{}.bytes)];
    for (unsigned i = 0; i < kernel.count; i++) values[i] = parameters.bytes + parameters.offset[i];

    const std::lock_guard<std::mutex> lock(running.mutex);
    const uint64_t total = uint64_t{blocks} * threads;
    if (total >= UINT32_MAX - running.thread) violation("too many kernel threads to tell apart");
    std::vector<std::shared_ptr<Allocation>> used;
    running.device = function.device;
    running.first_thread = running.thread + 1;
    running.stack = static_cast<const char *>(__builtin_frame_address(0));
    running.used = &used;
    running.recent[0] = running.recent[1] = nullptr;
    backwards = !backwards;
    // A GPU knows nothing of the floating-point environment that this thread has from the program.
    std::fenv_t inherited;
    std::fegetenv(&inherited);
    std::fesetenv(FE_DFL_ENV);
    for (unsigned b = 0; b < blocks; b++) {
        for (unsigned t = 0; t < threads; t++) {
            *kernel.state = {
                {backwards ? threads - 1 - t : t}, {backwards ? blocks - 1 - b : b}, {threads}, {blocks}, reach};
            running.thread++;
            kernel.run(values);
        }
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
        violation("only launches of one dimension, with no shared memory, are simulated");
    }
    enqueue(stream, [=, values = gather(*function.kernel, launch)] { run(function, blocks, threads, *values); });
    counters.launches++;
}

} // namespace sim
