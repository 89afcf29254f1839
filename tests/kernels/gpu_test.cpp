// The GPU kernels against the plain twin, on the simulator or on a real device.
#include "kernels/gpu_turns.hpp"
#include "kernels/source.hpp"
#include "sim/gpu.h"
#include "support/process.hpp"

extern "C" {
#include "kernels/gpu.h"
#include "kernels/gpu_tables.h"
}

#include <algorithm>
#include <atomic>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <memory>
#include <thread>
#include <unistd.h>

// Before C++23, GCC's <stdatomic.h> declares nothing for C++, and Clang's must follow the C++ headers.
#ifndef __clang__
using std::atomic_bool;
#endif

extern "C" {
#include "core/progress.h"
}

namespace {

using Program = std::unique_ptr<halo_gpu_program, decltype(&halo_gpu_program_destroy)>;

bool says(const Program &program, const char *words) {
    return std::string(halo_gpu_program_describe(program.get())).find(words) != std::string::npos;
}

// A list's memory on the device, and what the list should make of it.
struct Resident {
    Resident(const List &list, uint64_t seed, bool shifted, test_gpu_memory where = TEST_GPU_PLAIN)
        : memory(list, seed, shifted), wanted(memory.expected(list)), kind(where),
          data(test_gpu_alloc(kind, wanted.size())), base(memory.bases(data)) {
        reset();
    }
    Resident(const Resident &) = delete;
    ~Resident() { test_gpu_free(kind, data); }

    void reset() const { test_gpu_upload(data, memory.bytes.data(), wanted.size(), nullptr); }

    std::string difference(void *stream) const {
        std::vector<char> got(wanted.size());
        test_gpu_download(got.data(), data, got.size(), stream);
        return memory.difference(got, wanted);
    }

    const Memory memory;
    const std::vector<char> wanted;
    const test_gpu_memory kind;
    void *const data;
    const std::vector<char *> base;
};

struct Gpu {
    Gpu() {
        test_gpu_require();
        REQUIRE_OK(halo_device_current(&device));
        halo_options_init(&options);
        stream = test_gpu_stream_create();
    }
    ~Gpu() { test_gpu_stream_destroy(stream); }

    halo_status create(const List &list, halo_gpu_program **program) const {
        return halo_gpu_program_create(device, list.copies.data(), list.copies.size(), &options, stream, program);
    }

    Program build(const List &list) const {
        halo_gpu_program *program = nullptr;
        REQUIRE_OK(create(list, &program));
        return {program, halo_gpu_program_destroy};
    }

    void launch(const Program &program, const Resident &arrays) const {
        REQUIRE_OK(halo_gpu_program_launch(program.get(), arrays.base.data(), stream));
    }

    // With aligned bases, then with bases that only the table-driven kernel can take.
    void check(const List &list, uint64_t seed, const char *kind) const {
        CAPTURE(seed);
        const Program program = build(list);
        REQUIRE(says(program, kind));
        for (const bool shifted : {false, true}) {
            CAPTURE(shifted);
            const Resident arrays(list, seed, shifted, seed % 5 == 4 ? TEST_GPU_PINNED : TEST_GPU_PLAIN);
            launch(program, arrays);
            REQUIRE(arrays.difference(stream) == "");
        }
    }

    halo_device *device = nullptr;
    halo_options options{};
    void *stream = nullptr;
};

// One short move between each pair of `slots` slots.
List many_slots(int slots) {
    List list(0, slots, 0);
    const List::Extents extents = {5, 4};
    halo_end to = {0, false, 0, {48, 8}, nullptr}, from = {0, false, 16, {32, 8}, nullptr};
    for (int slot = 0; slot < slots; slot++) list.slots[slot] = {256, 8};
    for (to.slot = 0; to.slot < slots; to.slot += 2) {
        from.slot = to.slot + 1 < slots ? to.slot + 1 : 1;
        list.add(HALO_TYPE_F64, extents, to, {from});
    }
    return list;
}

// Work in flight that holds up a stream until it is given a turn, as a plan does whose peer waits for this rank.
struct Blocker : halo_work {
    explicit Blocker(void *held) : halo_work{}, stream(held) {
        advance = [](halo_work *work, halo_runner) { return !static_cast<Blocker *>(work)->had_turn.exchange(true); };
        halo_work_add(this);
        const auto hold = [](void *argument) {
            const std::atomic<bool> &released = **static_cast<std::atomic<bool> **>(argument);
            for (int i = 0; i < 5000 && !released; i++) usleep(1000);
        };
        const std::atomic<bool> *const flag = &had_turn;
        test_gpu_task(stream, hold, static_cast<const void *>(&flag), sizeof(void *));
    }
    Blocker(const Blocker &) = delete;
    ~Blocker() {
        halo_work_remove(this);
        test_gpu_stream_sync(stream);
    }

    void *stream;
    std::atomic<bool> had_turn{false};
};

} // namespace

TEST_CASE_METHOD(Gpu, "specialised kernels run random lists") {
    for (uint64_t seed = 0; seed < 2; seed++) check(random_list(seed, 24, 5000, false), seed, "specialised");
}

TEST_CASE_METHOD(Gpu, "the table-driven kernel runs random lists") {
    options.gpu_specialize = HALO_SWITCH_OFF;
    for (uint64_t seed = 0; seed < 40; seed++) check(random_list(seed, 12, 3000, true), seed, "is off");
    for (const int64_t length : {1, 6, 64, 1500}) check(arithmetic_list(length, length), length, "is off");
}

TEST_CASE_METHOD(Gpu, "specialised kernels combine and negate every type") {
    check(arithmetic_list(0, 256), 0, "specialised");
}

TEST_CASE_METHOD(Gpu, "both kernels add a value, as at a wall whose ghost is 2U - u") {
    List list(0, 2, 0);
    for (const halo_datatype type : {HALO_TYPE_I8, HALO_TYPE_I16, HALO_TYPE_I32, HALO_TYPE_I64, HALO_TYPE_F32,
                                     HALO_TYPE_F64, HALO_TYPE_C64, HALO_TYPE_C128}) {
        const List::Extents extents = {20, 32};
        for (int kind = 0; kind < 3; kind++) {
            const halo_end to = end_in_order(list, type, extents, 0, {1, 0});
            std::vector<halo_end> from = {kind == 2 ? end_in_order(list, type, extents, 1, {0, 1})
                                                    : end_in_order(list, type, extents, 1, {1, 0}, 0, 0)};
            from[0].negate = kind < 2;
            if (kind == 1) from.push_back(to);
            list.add(type, extents, to, from);
            halo_copy &copy = list.copies.back();
            copy.adds = true;
            // Near the sources in size, so that sums round.
            const float floats[] = {1.1F, -2.3F};
            const double doubles[] = {1.1, -2.3};
            if (type == HALO_TYPE_F32 || type == HALO_TYPE_C64) std::memcpy(copy.value, floats, sizeof floats);
            if (type == HALO_TYPE_F64 || type == HALO_TYPE_C128) std::memcpy(copy.value, doubles, sizeof doubles);
        }
    }
    check(list, 0, "specialised");
}

TEST_CASE_METHOD(Gpu, "both kernels turn tiles, in one launch with other copies") {
    int tiled = 0;
    for (uint64_t seed = 0; seed < 6; seed++) {
        options.gpu_specialize = seed < 2 ? HALO_SWITCH_ON : HALO_SWITCH_OFF;
        List list = turns_list(seed, 8);
        for (int i = 0; i < 3; i++) list.add_random(2000, false);
        tiled += Generated(list.copies).tiled_groups();
        check(list, seed, seed < 2 ? "specialised" : "is off");
    }
    CHECK(tiled >= 24);
}

TEST_CASE_METHOD(Gpu, "both kernels move long faces in pairs") {
    for (const bool unpack : {false, true}) {
        List list(0, 2, 1);
        for (int array = 0; array < 2; array++) list.add_ghosts(HALO_TYPE_F64, {21, 19, 5}, 3, array, 2, unpack);
        REQUIRE(Generated(list.copies).source().find("batch = 4, ways = 2") != std::string::npos);
        check(list, unpack, "specialised");
    }
}

TEST_CASE_METHOD(Gpu, "hundreds of random lists run", "[stress]") {
    for (uint64_t seed = 100; seed < 250; seed++) check(random_list(seed, 20, 30000, false), seed, "specialised");
    for (const int64_t length : {1, 2, 7, 20000}) check(arithmetic_list(length, length), length, "shape");
    for (uint64_t seed = 250; seed < 600; seed++) check(random_list(seed, 80, 3000, true), seed, "table-driven");
}

TEST_CASE_METHOD(Gpu, "hundreds of random turns run", "[stress]") {
    for (uint64_t seed = 100; seed < 130; seed++) check(turns_list(seed, 10), seed, "specialised");
}

TEST_CASE_METHOD(Gpu, "lists with indices or too many shapes are table-driven") {
    check(random_list(1, 150, 50, false), 1, "too varied");

    // The indices alone are more than one upload takes.
    List list(0, 2, 0);
    const List::Extents extents = {150000};
    const halo_end to = list.carve(HALO_TYPE_F32, extents, 0, Layout::dense);
    list.add(HALO_TYPE_F32, extents, to, {list.carve(HALO_TYPE_F32, extents, 1, Layout::indexed)});
    check(list, 0, "index lists");
}

TEST_CASE_METHOD(Gpu, "offsets may need more than 32 bits") {
    const int64_t apart = (int64_t{3} << 29) + 16;
    const char rows[3][16] = {"the first row", "the second row", "the third row"};
    char *const array = static_cast<char *>(test_gpu_alloc(TEST_GPU_PLAIN, 2 * apart + 256));
    char *const base[] = {array, array + 64};
    for (int64_t row = 0; row < 3; row++) test_gpu_upload(array + row * apart, rows[2 - row], 16, stream);
    List list(0, 2, 0);
    list.add(HALO_TYPE_BYTE, {3, 16}, {1, false, 0, {16, 1}, nullptr}, {{0, false, 2 * apart, {-apart, 1}, nullptr}});
    for (const int specialise : {HALO_SWITCH_ON, HALO_SWITCH_OFF}) {
        options.gpu_specialize = specialise;
        const Program program = build(list);
        char got[3][16] = {};
        test_gpu_upload(base[1], got, sizeof got, stream);
        REQUIRE_OK(halo_gpu_program_launch(program.get(), base, stream));
        test_gpu_download(got, base[1], sizeof got, stream);
        CHECK(std::memcmp(got, rows, sizeof got) == 0);
    }
    test_gpu_free(TEST_GPU_PLAIN, array);
}

TEST_CASE_METHOD(Gpu, "500 fields are one launch, and a second plan compiles nothing") {
    const List list = fields_list(500, 4, true);
    check(list, 0, "specialised");
    if (!test_gpu_is_simulated()) return;
    const int64_t compiles = test_gpu_count().compiles;
    const Program second = build(list);
    for (const bool shifted : {false, true}) {
        const Resident arrays(list, 0, shifted);
        const test_gpu_counters before = test_gpu_count();
        launch(second, arrays);
        const test_gpu_counters after = test_gpu_count();
        CHECK(after.launches == before.launches + 1);
        CHECK(after.allocations == before.allocations);
        CHECK(after.waits == before.waits);
        CHECK(after.compiles == compiles);
        test_gpu_stream_sync(stream);
    }
}

TEST_CASE_METHOD(Gpu, "pointers fill the arguments, then move to a table") {
    for (const int specialise : {HALO_SWITCH_ON, HALO_SWITCH_OFF}) {
        options.gpu_specialize = specialise;
        const int most = HALO_GPU_WORDS - (specialise == HALO_SWITCH_ON ? HALO_GROUP_WORDS : 0);
        for (const int slots : {most, most + 1}) {
            check(many_slots(slots), slots, "1 shape");
            CHECK(halo_gpu_program_can_capture(build(many_slots(slots)).get()) == (slots == most));
        }
    }
}

TEST_CASE_METHOD(Gpu, "queued launches each keep their own pointers") {
    const List list = many_slots(600);
    const Program program = build(list);
    std::deque<Resident> sets;
    for (int i = 0; i < 2 * HALO_GPU_BASE_SETS + 3; i++) sets.emplace_back(list, i, i % 3 == 0);

    SECTION("a few sets in turn never wait for the stream") {
        static std::atomic<bool> released;
        released = false;
        const auto hold = [](void *) {
            for (int i = 0; i < 20000 && !released; i++) usleep(1000);
        };
        test_gpu_task(stream, hold, "", 1);
        for (int i = 0; i < 3 * HALO_GPU_BASE_SETS; i++) launch(program, sets[i % HALO_GPU_BASE_SETS]);
        CHECK(!test_gpu_stream_is_idle(stream));
        released = true;
        for (int i = 0; i < HALO_GPU_BASE_SETS; i++) CHECK(sets[i].difference(stream) == "");
    }
    SECTION("more sets than stay on the device wait, and move other work meanwhile") {
        const Blocker blocker(stream);
        for (const Resident &arrays : sets) launch(program, arrays);
        CHECK(blocker.had_turn);
        for (const Resident &arrays : sets) CHECK(arrays.difference(stream) == "");
    }
}

TEST_CASE_METHOD(Gpu, "the wait for a table's upload moves other work") {
    const List list = many_slots(600);
    const Program compiled = build(list);
    const Blocker blocker(stream);
    const Program program = build(list);
    CHECK(blocker.had_turn);
}

TEST_CASE_METHOD(Gpu, "a captured launch keeps its pointers") {
    const List list = many_slots(HALO_GPU_WORDS - HALO_GROUP_WORDS);
    const Program program = build(list);
    const Resident captured(list, 0, false), later(list, 1, true);
    test_gpu_capture_begin(stream);
    launch(program, captured);
    void *graph = test_gpu_capture_end(stream);
    REQUIRE(graph != nullptr);
    launch(program, later);
    test_gpu_graph_launch(graph, stream);
    CHECK(captured.difference(stream) == "");
    CHECK(later.difference(stream) == "");
    test_gpu_graph_destroy(graph);
}

TEST_CASE_METHOD(Gpu, "one-off copies need no program") {
    for (uint64_t seed = 0; seed < 20; seed++) {
        CAPTURE(seed);
        List list = random_list(seed, int(2 + 2 * seed), 3000, false);
        const auto is_more = [](const halo_copy &copy) { return !halo_copy_is_move(&copy); };
        list.copies.erase(std::remove_if(list.copies.begin(), list.copies.end(), is_more), list.copies.end());
        const Resident arrays(list, seed, seed % 2 == 1);
        const int64_t allocations = test_gpu_is_simulated() ? test_gpu_count().allocations : 0;
        REQUIRE_OK(halo_gpu_copy(device, list.copies.data(), list.copies.size(), arrays.base.data(), stream));
        if (test_gpu_is_simulated()) CHECK(test_gpu_count().allocations == allocations);
        REQUIRE(arrays.difference(stream) == "");
    }
}

TEST_CASE_METHOD(Gpu, "threads that want one kernel compile it once") {
    const List list = many_slots(100);
    build(many_slots(600));
    const int64_t compiles = test_gpu_is_simulated() ? test_gpu_count().compiles : 0;
    std::vector<halo_gpu_program *> programs(4);
    std::vector<std::thread> threads;
    threads.reserve(programs.size());
    for (halo_gpu_program *&program : programs) threads.emplace_back([&] { create(list, &program); });
    for (std::thread &thread : threads) thread.join();
    if (test_gpu_is_simulated()) CHECK(test_gpu_count().compiles == compiles + 1);
    for (halo_gpu_program *made : programs) {
        REQUIRE(made != nullptr);
        const Program program(made, halo_gpu_program_destroy);
        const Resident arrays(list, 0, false);
        launch(program, arrays);
        CHECK(arrays.difference(stream) == "");
    }
}

TEST_CASE_METHOD(Gpu, "gpu_dump writes the source, or says why it cannot") {
    namespace fs = std::filesystem;
    const fs::path folder = fs::temp_directory_path() / ("halo-kernels-" + std::to_string(getpid()));
    const List list = many_slots(600);
    snprintf(options.gpu_dump, sizeof options.gpu_dump, "%s", folder.c_str());
    build(list);
    build(list);
    std::vector<std::string> texts;
    for (const fs::directory_entry &file : fs::directory_iterator(folder))
        std::getline(std::ifstream(file.path()), texts.emplace_back(), '\0');
    const auto past_the_limit = [&] {
        const oracle::Limit limit(RLIMIT_FSIZE, 4);
        return halo_gpu_source_dump(options.gpu_dump, "long", "more than four bytes");
    };
    REQUIRE_FAILS(past_the_limit(), HALO_ERR_ARGUMENT, "too large");
    fs::remove_all(folder);
    CHECK(texts.size() == 2);
    CHECK(std::count(texts.begin(), texts.end(), Generated(list.copies).source()) == 1);
    CHECK(std::count(texts.begin(), texts.end(), Generated::table_source()) == 1);

    snprintf(options.gpu_dump, sizeof options.gpu_dump, "%s/a/b", folder.c_str());
    halo_gpu_program *program = nullptr;
    REQUIRE_FAILS(create(list, &program), HALO_ERR_ARGUMENT, options.gpu_dump);
}

TEST_CASE_METHOD(Gpu, "a failed driver call is reported and leaks nothing") {
    if (!test_gpu_is_simulated()) {
        WARN("skipped: only the simulator can make calls fail");
        return;
    }
    const List list = many_slots(600);
    const Resident arrays(list, 0, false);
    build(list);
    for (const char *call : {"Alloc", "Malloc", "EventCreate", "Memcpy", "EventRecord", "EventQuery", "Launch"}) {
        for (int skip = 0; skip < 3; skip++) {
            CAPTURE(call, skip);
            const test_gpu_counters before = test_gpu_count();
            halo_gpu_program *program = nullptr;
            test_gpu_fail(call, skip, 1);
            halo_status status = create(list, &program);
            if (status == HALO_OK) status = halo_gpu_program_launch(program, arrays.base.data(), stream);
            CHECK((status != HALO_OK) == (test_gpu_failed() != nullptr));
            test_gpu_fail("", 0, 0);
            test_gpu_stream_sync(stream);
            halo_gpu_program_destroy(program);
            CHECK(test_gpu_count().live_allocations == before.live_allocations);
            CHECK(test_gpu_count().live_events == before.live_events);
        }
    }
}
