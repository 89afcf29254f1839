// halo's shared memory in a process that closes descriptors, forks, locks its memory or has limits.
#include "runtime/contract.hpp"

#include <algorithm>
#include <cstdio>
#include <fcntl.h>
#include <filesystem>
#include <fstream>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace oracle;

namespace {

constexpr int64_t mib = 1 << 20;

struct HaloArray {
    HaloArray(halo_context *ctx, int64_t size)
        : buffer(ctx, Memory::halo_host, static_cast<size_t>(size)), data(buffer.data()), bytes(size) {}
    void fill(int value) const { std::fill_n(data, bytes, value); }
    bool holds(int value) const { return std::count(data, data + bytes, value) == bytes; }

    Buffer buffer;
    unsigned char *data;
    int64_t bytes;
};

// Each rank sends the start of an array to the next, by the single copy.
struct Shift {
    static constexpr int64_t count = 100000;

    Shift(halo_context *ctx, const HaloArray &first, const char *options = nullptr) : plan(make_plan(ctx)) {
        const halo_view from = view(first.data), to = view(received.data());
        ok(halo_plan_add_send(plan, &from, next_rank(), 0, &sent));
        ok(halo_plan_add_recv(plan, &to, previous_rank(), 0, nullptr));
        ok(halo_plan_commit(plan, options));
    }

    static halo_view view(void *data) { return halo_view_dense(data, HALO_TYPE_U8, 1, &count, HALO_ORDER_C); }

    void prepare(const HaloArray &array) {
        const halo_view from = view(array.data);
        ok(halo_field_rebind(sent, &from));
        std::fill_n(array.data, count, ++round + my_rank());
    }

    bool is_right() const { return received == Bytes(count, static_cast<unsigned char>(round + previous_rank())); }

    void run(const HaloArray &array) {
        prepare(array);
        ok(halo_plan_exchange(plan, nullptr));
        REQUIRE(is_right());
    }

    Bytes received = Bytes(count);
    Plan plan;
    halo_field *sent = nullptr;
    int round = 0;
};

struct Mapped {
    uintptr_t start, end;
    std::string flags;
};

std::vector<Mapped> halo_mappings() {
    std::vector<Mapped> all;
    std::ifstream smaps("/proc/self/smaps");
    bool ours = false;
    for (std::string line; std::getline(smaps, line);) {
        if (count_of("/memfd:halo", line) == 1) {
            all.push_back(
                {std::stoull(line, nullptr, 16), std::stoull(line.substr(line.find('-') + 1), nullptr, 16), ""});
            ours = true;
        } else if (ours && count_of("VmFlags:", line) == 1) {
            all.back().flags = line;
            ours = false;
        }
    }
    return all;
}

int64_t mapped_bytes(const char *unless_flagged = " none") {
    int64_t bytes = 0;
    for (const Mapped &each : halo_mappings())
        if (count_of(unless_flagged, each.flags) == 0) bytes += static_cast<int64_t>(each.end - each.start);
    return bytes;
}

std::string flags_at(const void *data) {
    const auto address = reinterpret_cast<uintptr_t>(data);
    for (const Mapped &each : halo_mappings())
        if (each.start <= address && address < each.end) return each.flags;
    fail("the memory is not shared");
}

Ints descriptors_of(const std::string &name) {
    Ints numbers;
    std::error_code closed_meanwhile;
    for (const auto &entry : std::filesystem::directory_iterator("/proc/self/fd"))
        if (count_of(name, std::filesystem::read_symlink(entry, closed_meanwhile)) == 1)
            numbers.push_back(std::stoi(entry.path().filename()));
    return numbers;
}

rlim_t address_space() {
    rlim_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    return pages * static_cast<rlim_t>(sysconf(_SC_PAGESIZE));
}

// The program puts a file of its own under each of halo's descriptors.
struct Takeover {
    explicit Takeover(const std::string &name) : numbers(descriptors_of(name)) {
        REQUIRE((!numbers.empty() && file != nullptr));
        REQUIRE(write(fileno(file), contents.data(), contents.size()) == 3 * mib);
        for (const int number : numbers) dup2(fileno(file), number);
    }

    void require_intact() const {
        for (const int number : numbers) {
            Bytes found(contents.size() + 1);
            REQUIRE(pread(number, found.data(), found.size(), 0) == 3 * mib);
            REQUIRE(std::equal(contents.begin(), contents.end(), found.begin()));
            close(number);
        }
        (void)std::fclose(file);
    }

    Ints numbers;
    std::FILE *file = std::tmpfile();
    Bytes contents = Bytes(3 * mib, 'p');
};

bool succeeds_in_child(const std::function<bool()> &action) {
    const pid_t child = fork();
    if (child == 0) {
        alarm(20);
        _exit(action() ? 0 : 1);
    }
    int outcome = 1;
    return waitpid(child, &outcome, 0) == child && outcome == 0;
}

} // namespace

TEST_CASE("halo takes no standard descriptor that the program has closed", "[shared_memory][standard]") {
    for (const char *options : {"", "trace=/dev/null"}) {
        Ints saved;
        for (int number = 0; number < 3; number++) saved.push_back(dup(number));
        for (int number = 0; number < 3; number++) close(number);
        int taken = 0, left_open = 0;
        {
            const Context ctx = make_context(options);
            Line line(ctx);
            const Plan plan = line.commit();
            line.exchange(plan);
            for (int number = 0; number < 3; number++)
                taken += fcntl(number, F_GETFL) != -1 && (fcntl(number, F_GETFL) & O_PATH) == 0;
        }
        for (int number = 0; number < 3; number++) {
            left_open += fcntl(number, F_GETFL) != -1;
            dup2(saved[number], number);
            close(saved[number]);
        }
        INFO(options);
        REQUIRE(taken == 0);
        REQUIRE(left_open == 0);
    }
}

TEST_CASE("Nor one that it closes between a context's creation and a commit", "[shared_memory][standard]") {
    const Context ctx = make_context();
    Line line(ctx);
    const int saved = dup(STDIN_FILENO);
    close(STDIN_FILENO);
    const Plan plan = line.commit();
    line.exchange(plan);
    const int flags = fcntl(STDIN_FILENO, F_GETFL);
    dup2(saved, STDIN_FILENO);
    close(saved);
    REQUIRE((flags == -1 || (flags & O_PATH) != 0));
}

TEST_CASE("A program may put its own files under halo's descriptors", "[shared_memory]") {
    Context ctx = make_context("transport=shm");
    auto early = std::make_unique<HaloArray>(ctx, mib), unseen = std::make_unique<HaloArray>(ctx, 5 * mib);
    auto shift = std::make_unique<Shift>(ctx, *early);
    const Takeover takeover("/memfd:halo");
    barrier();
    shift->run(*unseen);
    shift->run(HaloArray(ctx, 6 * mib));
    unseen.reset();
    // For longer than it takes to notice a death.
    if (my_rank() == 1) sleep_for(1.3);
    shift->run(*early);
    shift.reset();
    early.reset();
    ctx.reset();
    takeover.require_intact();
}

TEST_CASE("Nothing that a forked child does with halo reaches its parent", "[shared_memory]") {
    const Context ctx = make_context("transport=shm,threads=2,progress=thread,log=off");
    const HaloArray small(ctx, mib), large(ctx, 5 * mib);
    Shift shift(ctx, small);
    Line line(ctx);
    const auto update = [&] {
        return halo_grid_update(line.grid->handle, 1, &line.view, &Line::width, nullptr, HALO_STENCIL_BOX, nullptr);
    };
    ok(update());
    shift.run(small);
    small.fill(7);
    large.fill(8);

    REQUIRE(succeeds_in_child([&] {
        void *more = nullptr;
        halo_context *other = nullptr;
        const bool inherited = small.holds(7) && large.holds(8);
        small.fill(0);
        large.fill(0);
        return inherited && halo_plan_exchange(shift.plan, nullptr) == HALO_ERR_STATE &&
               count_of("forked", halo_last_error()) == 1 && update() == HALO_ERR_STATE &&
               halo_memory_alloc(ctx, 100, HALO_MEMORY_HOST, &more) == HALO_ERR_STATE &&
               halo_context_create(world(), nullptr, &other) == HALO_ERR_STATE &&
               halo_memory_free(ctx, small.data) == HALO_OK && halo_memory_free(ctx, large.data) == HALO_OK &&
               halo_plan_destroy(shift.plan) == HALO_OK && halo_grid_destroy(line.grid->handle) == HALO_OK &&
               halo_context_destroy(ctx) == HALO_OK;
    }));
    REQUIRE((small.holds(7) && large.holds(8)));
    shift.run(large);
    line.fill(1);
    ok(update());
    line.require_exchanged(1);
}

TEST_CASE("What is mapped, and what a core dump holds, follows what is used", "[shared_memory]") {
    const Context ctx = make_context("transport=shm"), idle = make_context();
    REQUIRE(mapped_bytes() < mib);
    {
        const HaloArray first(ctx, 20 * mib);
        Shift shift(ctx, first);
        for (int round = 0; round < 4; round++) shift.run(HaloArray(ctx, (21 + 2 * round) * mib));
        shift.run(first);
        // This rank's array, and the peer's with the last that it has freed.
        REQUIRE(mapped_bytes() < (22 + 22 + 28 + 8) * mib);
        REQUIRE(count_of(" dd", flags_at(first.data)) == 0);
        REQUIRE(mapped_bytes(" dd") < (22 + 4) * mib);
    }
    REQUIRE(mapped_bytes() < 8 * mib);
}

TEST_CASE("Locked memory is in proportion to use, and is freed", "[shared_memory]") {
    const Context ctx = make_context();
    const int64_t before = holdings().bytes; // with those of a peer's arena
    barrier();
    {
        const HaloArray array(ctx, 5 * mib);
        REQUIRE(mapped_bytes() < 7 * mib);
        // Under a sanitizer this does nothing, and nor does halo's munlock().
        if (mlock(array.data, array.bytes) != 0) REQUIRE((errno == ENOMEM || errno == EPERM));
    }
    barrier();
    REQUIRE(holdings().bytes - before < mib);
}

TEST_CASE("Arrays that a peer cannot map go through the ring, or give a status", "[shared_memory]") {
    const Context ctx = make_context("transport=shm,log=off");
    const HaloArray first(ctx, 40 * mib), second(ctx, 40 * mib), small(ctx, mib);
    Shift warm(ctx, small);
    const Limit tight(RLIMIT_AS, my_rank() == 1 ? address_space() + 30 * mib : RLIM_INFINITY);
    Shift(ctx, first).run(first);

    warm.prepare(second);
    const halo_status status = halo_plan_exchange(warm.plan, nullptr);
    if (my_rank() == 1) REQUIRE_FAILS(status, HALO_ERR_MEMORY, "the arrays of rank 0");
    if (my_rank() == 0) REQUIRE(status == HALO_ERR_TRANSPORT);
    if (status == HALO_OK) REQUIRE(warm.is_right());
    barrier();
}

TEST_CASE("A rank that has failed takes back the array that it lent", "[shared_memory]") {
    const Context ctx = make_context("transport=shm,log=off");
    const HaloArray small(ctx, mib), large(ctx, 40 * mib);
    Shift shift(ctx, small);
    shift.run(small);
    shift.prepare(my_rank() == 0 ? large : small);
    barrier();
    if (my_rank() == 1) {
        const Limit tight(RLIMIT_AS, address_space() + 30 * mib);
        REQUIRE(halo_plan_exchange(shift.plan, nullptr) == HALO_ERR_MEMORY);
        small.fill(0);
        signal_to(2);
    } else {
        if (my_rank() == 2) wait_for(1);
        REQUIRE(halo_plan_exchange(shift.plan, nullptr) == HALO_ERR_TRANSPORT);
    }
    barrier();
}

TEST_CASE("Contexts leave a limited address space to the program", "[shared_memory]") {
    const Context first = make_context();
    const Limit tight(RLIMIT_AS, address_space() + 800 * mib);
    std::vector<Context> contexts;
    for (int i = 0; i < 6; i++) require_usable(contexts.emplace_back(make_context("transport=shm")));
    void *most = mmap(nullptr, 600 * mib, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(most != MAP_FAILED);
    munmap(most, 600 * mib);
}

TEST_CASE("Large arrays ask for huge pages in the way of older kernels too", "[shared_memory]") {
    const Context ctx = make_context();
    const HaloArray array(ctx, 5 * mib);
    const bool kernel_has_them = std::filesystem::exists("/sys/kernel/mm/transparent_hugepage");
    REQUIRE(count_of(" hg", flags_at(array.data)) == (kernel_has_them ? 1 : 0));

    const char *text = nullptr;
    ok(halo_context_describe(ctx, &text));
    REQUIRE(count_of("  huge pages: ", text) == 1);
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    ok(halo_context_describe(ctx, &text));
    prctl(PR_SET_THP_DISABLE, 0, 0, 0, 0);
    REQUIRE(count_of("  huge pages: no: ", text) == 1);
}
