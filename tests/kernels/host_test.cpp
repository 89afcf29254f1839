// The tuned host loops against the plain twin.
#include "kernels/lists.hpp"
#include "support/catch.hpp"

extern "C" {
#include "kernels/host_fold.h"
}

#include <climits>

namespace {

struct Threads {
    Threads() { REQUIRE_OK(halo_host_threads_reserve(3)); }
    ~Threads() { halo_host_threads_release(); }
};

void check_host(const List &list, uint64_t seed) {
    CAPTURE(seed);
    const Memory memory(list, seed, seed % 2 == 1);
    const std::vector<char> wanted = memory.expected(list);

    std::vector<char> got = memory.bytes;
    const std::vector<char *> base = memory.bases(got.data());
    for (const halo_copy &copy : list.copies) halo_host_copy(&copy, base.data());
    REQUIRE(memory.difference(got, wanted) == "");

    halo_pool pool{};
    halo_host_program *program = nullptr;
    REQUIRE_OK(halo_host_program_create(&pool, list.copies.data(), list.copies.size(), list.narrays, &program));
    for (const int threads : {1, 3}) {
        CAPTURE(threads);
        std::copy(memory.bytes.begin(), memory.bytes.end(), got.begin());
        halo_host_program_run(program, base.data(), threads);
        CHECK(memory.difference(got, wanted) == "");
    }

    // So many arrays outgrow any cache, which selects the loops that prefetch.
    REQUIRE_OK(halo_host_program_create(&pool, list.copies.data(), list.copies.size(), INT_MAX, &program));
    std::copy(memory.bytes.begin(), memory.bytes.end(), got.begin());
    halo_host_program_run(program, base.data(), 1);
    CHECK(memory.difference(got, wanted) == "");
    halo_pool_clear(&pool);
}

} // namespace

TEST_CASE("streaming stores pack the same bytes as the plain twin") {
    const int64_t words = GENERATE(9, 10, 16, 17, 31, 130), offset = GENERATE(0, 8), rows = 300,
                  pitch = 8 * (words + 3);
    std::vector<uint64_t> array(size_t(rows * pitch / 8)), got(size_t(rows * words + 3), 7), wanted = got;
    for (size_t i = 0; i < array.size(); i++) array[i] = i * 0x9e3779b97f4a7c15U;
    halo_end from = {0, false, 8, {pitch, 8}, nullptr};
    const halo_copy copy = {
        HALO_TYPE_U64, HALO_OP_SUM, 2, 1, false, {rows, words}, {1, false, offset, {8 * words, 8}, nullptr}, &from, {}};

    halo_pool pool{};
    halo_host_program *ordinary = nullptr, *streaming = nullptr;
    REQUIRE_OK(halo_host_program_create(&pool, &copy, 1, 1, &ordinary));
    REQUIRE_OK(halo_host_program_streaming(&pool, ordinary, &streaming));
#ifdef __x86_64__
    REQUIRE(streaming != nullptr);
#endif
    char *base[] = {reinterpret_cast<char *>(array.data()), reinterpret_cast<char *>(got.data())};
    halo_host_program_run(streaming != nullptr ? streaming : ordinary, base, 1);
    base[1] = reinterpret_cast<char *>(wanted.data());
    halo_host_copy_plain(&copy, base);
    REQUIRE(got == wanted);
    halo_pool_clear(&pool);
}

TEST_CASE_METHOD(Threads, "host kernels run random lists") {
    for (uint64_t seed = 0; seed < 300; seed++) check_host(random_list(seed, 8, 600, true), seed);
}

TEST_CASE_METHOD(Threads, "host kernels run random lists of several megabytes") {
    for (uint64_t seed = 0; seed < 4; seed++) check_host(random_list(seed, 16, 60000, true), seed);
}

TEST_CASE_METHOD(Threads, "host kernels combine and negate every type") {
    for (const int64_t length : {1, 2, 3, 4, 7, 33, 500}) check_host(arithmetic_list(length, length), length);
}

TEST_CASE_METHOD(Threads, "host kernels move rows of every size, alone, in pairs and by index") {
    for (int64_t row = 1; row <= 4200; row += row < 300 ? 1 : 65) {
        List list(row, 4, 1);
        const List::Extents extents = {3, 19, row};
        const auto end = [&](int slot, Layout layout) { return list.carve(HALO_TYPE_BYTE, extents, slot, layout); };
        for (const int array : {0, 1}) {
            halo_end side = list.carve(HALO_TYPE_BYTE, {3, 19, 2 * row + 5}, array, Layout::padded);
            for (int i = 0; i < 2; i++, side.offset += row + 5) {
                const halo_end packed = end(4, Layout::dense);
                list.add(HALO_TYPE_BYTE, extents, array ? side : packed, {array ? packed : side});
            }
        }
        list.add(HALO_TYPE_BYTE, extents, end(2, Layout::padded), {end(2, Layout::padded)});
        list.add(HALO_TYPE_BYTE, {19, row}, list.carve(HALO_TYPE_BYTE, {19, row}, 4, Layout::dense),
                 {list.carve(HALO_TYPE_BYTE, {19, row}, 3, Layout::padded)});
        const List::Extents rows = {row % 2 == 0 ? 43 : 21, row};
        for (const auto &[to, from] : {std::pair{Layout::indexed, Layout::dense},
                                       {Layout::dense, Layout::indexed},
                                       {Layout::indexed, Layout::indexed}}) {
            const halo_end target = list.carve(HALO_TYPE_BYTE, rows, 2, to);
            list.add(HALO_TYPE_BYTE, rows, target, {list.carve(HALO_TYPE_BYTE, rows, 4, from)});
        }
        check_host(list, row);
    }
}

TEST_CASE_METHOD(Threads, "host kernels pack and unpack the ghosts of blocks") {
    for (uint64_t seed = 0; seed < 60; seed++) {
        List list(seed, 2, 1);
        const int64_t most = seed < 4 ? 70 : 12, least = seed < 4 ? 50 : 4;
        for (const int array : {0, 1}) {
            const halo_datatype type = list.any_type();
            const List::Extents cells = {list.between(least, most), list.between(least, most), list.between(4, most)};
            list.add_ghosts(type, cells, list.between(1, 4), array, 2, seed / 2 % 2 == 1);
        }
        check_host(list, seed);
    }
    check_host(fields_list(6, 64, false), 0);
    check_host(fields_list(6, 64, true), 1);
}

TEST_CASE("the opposite faces, edges and corners of a small block fold into few steps") {
    List list(0, 1, 1);
    list.add_ghosts(HALO_TYPE_F64, {5, 6, 20}, 1, 0, 1, GENERATE(false, true));
    std::vector<halo_step> steps;
    halo_repeat unused[HALO_MAX_DIMS];
    for (const halo_copy &copy : list.copies) steps.push_back(halo_step_make(&copy, nullptr, 0, unused));
    steps.resize(halo_steps_fold(steps.data(), steps.size()));
    CHECK(steps.size() <= 14);

    const Memory memory(list, 0, false);
    std::vector<char> got = memory.bytes;
    for (const halo_step &step : steps) halo_step_run(&step, memory.bases(got.data()).data());
    CHECK(memory.difference(got, memory.expected(list)) == "");
}

TEST_CASE("a copy outgrows the cache by the memory that it reaches across, in all arrays") {
    const std::vector<int64_t> near = {0, 7, 3, 9}, far = {0, 7, 1 << 20, 9};
    halo_end from = {0, false, 0, {8}, near.data()};
    const halo_copy copy = {HALO_TYPE_F64, HALO_OP_SUM, 1, 1, false, {4}, {1, false, 0, {8}, nullptr}, &from, {}};
    CHECK_FALSE(halo_copy_outgrows_cache(&copy, 1));
    from.index = far.data();
    CHECK(halo_copy_outgrows_cache(&copy, 1));
    from = {0, false, 0, {-(1 << 18)}, nullptr};
    CHECK_FALSE(halo_copy_outgrows_cache(&copy, 1));
    CHECK(halo_copy_outgrows_cache(&copy, 16));
}

TEST_CASE_METHOD(Threads, "pairs of rows fold only if their halves are equally far apart") {
    List list(0, 1, 1);
    const List::Extents extents = {3, 1};
    const halo_end array = list.carve(HALO_TYPE_F64, {3, 1024}, 0, Layout::dense);
    for (const int64_t offset : {0, 16, 4096, 4096 + GENERATE(16, 32)}) {
        halo_end column = array;
        column.offset += offset;
        list.add(HALO_TYPE_F64, extents, list.carve(HALO_TYPE_F64, extents, 1, Layout::dense), {column});
    }
    check_host(list, 0);
}

TEST_CASE_METHOD(Threads, "host kernels fill the ghosts at both ends of rows, from a buffer or from the rows") {
    const int64_t planes = GENERATE(1, 40);
    for (int64_t rows = 7; rows <= 26; rows++)
        for (const bool periodic : {false, true}) {
            List list(rows, 1, 1);
            const List::Extents extents = {planes, rows};
            const halo_end array = list.carve(HALO_TYPE_F64, {extents[0], rows + 1, 6}, 0, Layout::dense);
            const auto column = [&](int64_t index) {
                halo_end end = array;
                end.offset += 8 * index;
                return end;
            };
            for (const int64_t ghost : {5, 0}) {
                const halo_end packed = list.carve(HALO_TYPE_F64, {extents[0], rows + 1}, 1, Layout::dense);
                list.add(HALO_TYPE_F64, extents, column(ghost), {periodic ? column(ghost == 0 ? 4 : 1) : packed});
            }
            check_host(list, rows);
        }
}
