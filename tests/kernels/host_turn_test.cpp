// The transposing copy, and the stores that bypass the caches, against the plain twin.
#include "kernels/lists.hpp"
#include "support/catch.hpp"

extern "C" {
#include "kernels/host_step.h"
}

#include <algorithm>
#include <climits>

namespace {

void check_both_ways(const List &list, uint64_t seed) {
    CAPTURE(seed);
    const Memory memory(list, seed, seed % 2 == 1);
    const std::vector<char> wanted = memory.expected(list);
    halo_pool pool{};
    halo_host_program *program = nullptr;
    REQUIRE_OK(halo_host_program_create(&pool, list.copies.data(), list.copies.size(), list.narrays, &program));
    for (const bool bypasses : {false, true}) {
        CAPTURE(bypasses);
        if (bypasses) halo_host_program_bypass(program, INT_MAX);
        std::vector<char> got = memory.bytes;
        halo_host_program_run(program, memory.bases(got.data()).data(), 1);
        CHECK(memory.difference(got, wanted) == "");
    }
    halo_pool_clear(&pool);
}

// An end of `extents` whose axes lie in memory in `order`, slowest first.
halo_end carve_in_order(List &list, halo_datatype type, const List::Extents &extents, const std::vector<int> &order,
                        int slot, Layout layout) {
    List::Extents stored;
    for (const int axis : order) stored.push_back(extents[size_t(axis)]);
    const halo_end carved = list.carve(type, stored, slot, layout);
    halo_end end = carved;
    for (size_t i = 0; i < order.size(); i++) end.stride[order[i]] = carved.stride[i];
    return end;
}

bool has_sign(halo_datatype type) {
    const halo_type_class kind = halo_datatype_info(type)->kind;
    return kind != HALO_CLASS_NONE && kind != HALO_CLASS_UNSIGNED;
}

bool turns(const halo_copy &copy) {
    halo_repeat repeats[HALO_MAX_DIMS];
    return halo_step_make(&copy, nullptr, 0, repeats).turns;
}

} // namespace

TEST_CASE("transpositions of every type, shape, direction and sign match the plain twin") {
    const std::vector<int> orders[] = {{0, 2, 1, 3}, {2, 1, 0, 3}, {1, 2, 0, 3}, {2, 0, 1, 3}};
    int turned = 0;
    for (uint64_t seed = 0; seed < 400; seed++) {
        List list(seed, 2, 0);
        const halo_datatype type = list.any_type();
        const int64_t size = halo_datatype_info(type)->size, along = list.between(2, seed % 3 ? 700 / size : 5);
        List::Extents extents = {list.between(2, 3), list.between(2, seed % 50 ? 40 : 600), along,
                                 seed % 5 ? 1 : list.between(2, 3)};
        const std::vector<int> &order = orders[seed / 2 % 4];
        if (order[2] == 0) std::swap(extents[0], extents[1]);
        if (extents[3] == 1) extents.pop_back();
        const auto layout = [&] { return list.between(0, 1) && extents.size() == 3 ? Layout::padded : Layout::dense; };
        const halo_end to = list.carve(type, extents, 0, layout());
        halo_end from = carve_in_order(list, type, extents, {order.data(), order.data() + extents.size()}, 1, layout());
        for (size_t axis = 0; axis < 3; axis++) {
            if (list.between(0, 3) != 0) continue;
            from.offset += (extents[axis] - 1) * from.stride[axis];
            from.stride[axis] = -from.stride[axis];
        }
        from.negate = has_sign(type) && list.between(0, 1) == 1;
        list.add(type, extents, to, {from});
        turned += turns(list.copies[0]);
        check_both_ways(list, seed);
    }
    CHECK(turned > 300);
}

TEST_CASE("thin faces are turned both ways, at every length, direction and sign") {
    const halo_datatype type = GENERATE(HALO_TYPE_I32, HALO_TYPE_F32, HALO_TYPE_F64, HALO_TYPE_I64, HALO_TYPE_C64);
    for (uint64_t seed = 0; seed < 96; seed++) {
        List list(seed, 2, 0);
        const int64_t layers = 2 + int64_t(seed % 3), levels = list.between(1, 3);
        List::Extents extents = {levels, layers, list.between(2, 70)};
        if (seed % 2) std::swap(extents[1], extents[2]);
        const auto layout = [&] { return list.between(0, 2) ? Layout::padded : Layout::dense; };
        const halo_end to = list.carve(type, extents, 0, layout());
        halo_end from = carve_in_order(list, type, extents, {0, 2, 1}, 1, layout());
        for (size_t axis = 0; axis < 3; axis++) {
            if (list.between(0, 1) != 0) continue;
            from.offset += (extents[axis] - 1) * from.stride[axis];
            from.stride[axis] = -from.stride[axis];
        }
        from.negate = seed / 6 % 2 == 1;
        list.add(type, extents, to, {from});
        check_both_ways(list, seed);
    }
}

TEST_CASE("a turned source is added to its destination as the plain twin adds it") {
    const halo_datatype type = GENERATE(HALO_TYPE_F32, HALO_TYPE_F64, HALO_TYPE_C64, HALO_TYPE_C128);
    for (uint64_t seed = 0; seed < 8; seed++) {
        List list(seed, 2, 0);
        const List::Extents extents = {list.between(2, 30), list.between(2, 4), list.between(2, 70)};
        const halo_end to = list.carve(type, extents, 0, Layout::padded);
        list.add(type, extents, to, {to, carve_in_order(list, type, extents, {2, 1, 0}, 1, Layout::dense)});
        REQUIRE(halo_copy_turn_axis(list.copies.data()) >= 0);
        check_both_ways(list, seed);
    }
}

TEST_CASE("a source whose rows are a large power of two apart is turned through a tile") {
    const halo_datatype type = GENERATE(HALO_TYPE_I8, HALO_TYPE_F16, HALO_TYPE_F32, HALO_TYPE_C64);
    const int64_t size = halo_datatype_info(type)->size;
    for (uint64_t seed = 0; seed < 2; seed++) {
        List list(seed, 2, 0);
        const List::Extents extents = {128 / size, 448 / size};
        halo_end from = carve_in_order(list, type, {8192 / size, extents[1]}, {1, 0}, 1, Layout::dense);
        from.negate = seed == 1;
        list.add(type, extents, list.carve(type, extents, 0, Layout::dense), {from});
        REQUIRE(turns(list.copies[0]));
        check_both_ways(list, seed);
    }
}

TEST_CASE("long rows bypass the caches at every length and alignment") {
    for (int64_t row = 250; row < 5000; row += row < 330 ? 1 : 997) {
        List list(uint64_t(row), 2, 0);
        const List::Extents extents = {2, 3, 4, row};
        const halo_end to = list.carve(HALO_TYPE_BYTE, extents, 0, Layout::padded);
        list.add(HALO_TYPE_BYTE, extents, to, {list.carve(HALO_TYPE_BYTE, extents, 1, Layout::padded)});
        check_both_ways(list, uint64_t(row));
    }
}

TEST_CASE("a transposed copy that adds a wall's value still adds it") {
    List list(0, 2, 0);
    const List::Extents extents = {9, 20};
    const halo_end to = list.carve(HALO_TYPE_I32, extents, 0, Layout::dense);
    list.add(HALO_TYPE_I32, extents, to, {carve_in_order(list, HALO_TYPE_I32, extents, {1, 0}, 1, Layout::dense)});
    list.copies[0].adds = true;
    list.copies[0].value[0] = 5;
    check_both_ways(list, 0);
}
