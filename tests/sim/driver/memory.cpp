// Memory. A device address maps nothing, so the host faults on it; the bytes are in a file that is mapped elsewhere,
// and that another process can map too.
#include "sim/driver/internal.hpp"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <map>
#include <mutex>
#include <sys/mman.h>
#include <thread>
#include <unistd.h>

namespace sim {

struct Sharing {
    std::atomic<bool> alive;
    std::atomic<pid_t> importers[256];
};

namespace {

struct Handle {
    uint64_t magic, offset, bytes;
    pid_t owner;
    int file, device;
};
static_assert(sizeof(Handle) <= handle_bytes);
constexpr uint64_t magic = 0x68616c6f2d697063;

struct Memory {
    std::mutex mutex;
    std::map<const char *, std::shared_ptr<Allocation>, std::greater<>> allocations;
};
auto &memory = immortal<Memory>();

const size_t page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
auto &registered = immortal<std::map<char *, std::shared_ptr<Allocation>>>();
std::atomic<int> taking_turns{-1}; // a device that another process is known to use too
int file = -1;
uint64_t file_end = 0;

// With a header page in front. Behind it there is room for an address that is one past the end.
size_t span(size_t bytes) {
    return (bytes / page + 2) * page;
}

bool faults(Kind kind) {
    return kind != Kind::managed && kind != Kind::pinned;
}

std::shared_ptr<Allocation> map(Kind kind, int from, uint64_t offset, size_t bytes) {
    const int device = current_device();
    void *mapped = mmap(nullptr, span(bytes), PROT_READ | PROT_WRITE, MAP_SHARED, from, static_cast<off_t>(offset));
    require(mapped != MAP_FAILED, Error::memory);
    auto made = std::make_shared<Allocation>();
    made->where = {kind, device};
    made->bytes = bytes;
    made->offset = offset;
    made->sharing = static_cast<Sharing *>(mapped);
    made->host = static_cast<char *>(mapped) + page;
    made->address = faults(kind) ? static_cast<char *>(map_zeros(span(bytes), PROT_NONE)) : made->host;
    const std::lock_guard<std::mutex> lock(memory.mutex);
    return memory.allocations[made->address] = made;
}

void forget(const Allocation &allocation) {
    const std::lock_guard<std::mutex> lock(memory.mutex);
    memory.allocations.erase(allocation.address);
}

std::shared_ptr<Allocation> starting_at(void *data, std::initializer_list<Kind> kinds) {
    auto found = find(data);
    require(found && found->address == data && std::count(kinds.begin(), kinds.end(), found->where.kind) != 0);
    return found;
}

void count_as_freed(const Allocation &allocation) {
    counters.live_allocations--;
    counters.live_bytes -= static_cast<int64_t>(allocation.bytes);
}

bool replace_importer(Sharing &sharing, pid_t from, pid_t to) {
    return std::any_of(std::begin(sharing.importers), std::end(sharing.importers), [&](std::atomic<pid_t> &slot) {
        pid_t expected = from;
        return slot.compare_exchange_strong(expected, to);
    });
}

} // namespace

Allocation::~Allocation() {
    if (sharing && where.kind != Kind::imported) {
        fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(offset),
                  static_cast<off_t>(span(bytes)));
    }
    if (writers) munmap(writers, bytes * sizeof *writers);
    if (address != host) munmap(address, span(bytes));
    if (sharing) munmap(sharing, span(bytes));
}

void *map_zeros(size_t bytes, int protection) {
    void *pages = mmap(nullptr, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED) violation("the host cannot map %zu bytes", bytes);
    return pages;
}

std::shared_ptr<Allocation> find(const void *data) {
    const std::lock_guard<std::mutex> lock(memory.mutex);
    const auto below = memory.allocations.lower_bound(static_cast<const char *>(data));
    return below != memory.allocations.end() && below->second->holds(data, 1) ? below->second : nullptr;
}

char *translate(const void *data, size_t bytes) {
    const auto found = find(data);
    if (!found || !found->holds(data, bytes)) violation("%zu bytes at %p are not in one allocation", bytes, data);
    return found->reach(data);
}

void *reach_from_mpi(const void *data) {
    const auto found = find(data);
    const Location where = found ? found->where : Location{};
    if (where.kind == Kind::pool || where.kind == Kind::managed) violation("MPI is given pool or managed memory");
    call_from_mpi(where.on_device() ? where.device : -1);
    return where.on_device() ? found->reach(data) : const_cast<void *>(data);
}

unsigned long long kernel_waits(int device) {
    if (device == taking_turns) violation("a kernel waits, and keeps GPU %d from a process that shares it", device);
    std::this_thread::sleep_for(std::chrono::microseconds(100));
    return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Location locate(const void *data) {
    const auto found = find(data);
    return found ? found->where : Location{};
}

size_t memory_left() {
    return memory_bytes - static_cast<size_t>(counters.live_bytes);
}

void *allocate(Kind kind, size_t bytes) {
    require(bytes > 0);
    require(bytes <= memory_left(), Error::memory);
    refuse_during_capture();
    if (file < 0) file = memfd_create("simulated-gpu", MFD_CLOEXEC);
    require(ftruncate(file, static_cast<off_t>(file_end + span(bytes))) == 0, Error::memory);
    const auto made = map(kind, file, file_end, bytes);
    file_end += span(bytes);
    made->sharing->alive = true;
    // New memory is not zero. The limit spares arenas and huge arrays of which little is used.
    std::memset(made->host, 0xa5, std::min(bytes, size_t{1} << 18));
    counters.allocations++;
    counters.live_allocations++;
    counters.live_bytes += static_cast<int64_t>(bytes);
    return made->address;
}

void release(void *data, bool pinned) {
    current_device();
    if (!data) return;
    const auto freed =
        pinned ? starting_at(data, {Kind::pinned}) : starting_at(data, {Kind::plain, Kind::pool, Kind::managed});
    stall();
    freed->sharing->alive = false;
    for (const pid_t importer : freed->sharing->importers) {
        if (importer != 0 && kill(importer, 0) == 0) violation("%p is freed while process %d maps it", data, importer);
    }
    count_as_freed(*freed);
    forget(*freed);
}

void release_on(void *stream, void *data) {
    const auto freed = starting_at(data, {Kind::pool});
    enqueue(stream, [freed] { forget(*freed); });
    count_as_freed(*freed);
}

// The device gets another address for it, as the vendors allow.
void host_register(void *pages, size_t bytes) {
    char *const first = static_cast<char *>(pages);
    require(bytes > 0 && bytes % page == 0 && reinterpret_cast<uintptr_t>(pages) % page == 0);
    const auto next = registered.lower_bound(first + bytes);
    require(next == registered.begin() || std::prev(next)->first + std::prev(next)->second->bytes <= first,
            Error::mapped);
    refuse_during_capture();
    auto made = std::make_shared<Allocation>();
    made->where = {Kind::registered, current_device()};
    made->bytes = bytes;
    made->host = first;
    made->address = static_cast<char *>(map_zeros(span(bytes), PROT_NONE));
    counters.live_allocations++;
    const std::lock_guard<std::mutex> lock(memory.mutex);
    registered[first] = memory.allocations[made->address] = made;
}

void *host_on_device(void *pages) {
    require(registered.count(static_cast<char *>(pages)) != 0);
    return registered[static_cast<char *>(pages)]->address;
}

void host_unregister(void *pages) {
    const auto unpinned = find(host_on_device(pages));
    stall();
    counters.live_allocations--;
    registered.erase(unpinned->host);
    forget(*unpinned);
}

void ipc_export(void *data, void *handle) {
    const auto exported = starting_at(data, {Kind::plain});
    require(exported->where.device == current_device());
    // A small allocation is part of a larger block, all of which a handle shares.
    constexpr size_t block = 2 << 20;
    counters.exposed_bytes += static_cast<int64_t>((block - exported->bytes % block) % block);
    const Handle made = {magic, exported->offset, exported->bytes, getpid(), file, current_device()};
    std::memset(handle, 0, handle_bytes);
    std::memcpy(handle, &made, sizeof made);
}

void *ipc_open(const void *bytes, bool takes_turns) {
    Handle handle;
    std::memcpy(&handle, bytes, sizeof handle);
    require(handle.magic == magic, Error::handle);
    require(handle.owner != getpid(), Error::context);
    current_device();
    const std::string path = "/proc/" + std::to_string(handle.owner) + "/fd/" + std::to_string(handle.file);
    const int theirs = open(path.c_str(), O_RDWR | O_CLOEXEC);
    require(theirs >= 0, Error::handle);
    const auto opened = map(Kind::imported, theirs, handle.offset, handle.bytes);
    close(theirs);
    if (replace_importer(*opened->sharing, getpid(), getpid()) || !replace_importer(*opened->sharing, 0, getpid())) {
        forget(*opened);
        throw Error::mapped;
    }
    if (!opened->sharing->alive) violation("a handle is opened after process %d freed its memory", handle.owner);
    if (takes_turns && handle.device == current_device()) taking_turns = handle.device;
    counters.live_ipc_mappings++;
    return opened->address;
}

void ipc_close(void *data) {
    current_device();
    const auto closed = starting_at(data, {Kind::imported});
    stall();
    replace_importer(*closed->sharing, getpid(), 0);
    counters.live_ipc_mappings--;
    forget(*closed);
}

} // namespace sim

extern "C" void *sim_translate(const void *data, size_t bytes) {
    return bytes == 0 && !sim::find(data) ? nullptr : sim::translate(data, bytes);
}
