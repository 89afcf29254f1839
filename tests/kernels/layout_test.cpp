// How copies are shared among GPU threads. Nothing runs, so the copies may be of any size.
#include "kernels/gpu_turns.hpp"
#include "kernels/source.hpp"

#include <map>
#include <set>

namespace {

List one_move(halo_datatype type, const List::Extents &extents, const halo_end &to, const halo_end &from) {
    List list(0, 1, 1);
    list.add(type, extents, to, {from});
    return list;
}

halo_end end_at(int slot, int64_t offset, int64_t outer, int64_t inner) {
    return {slot, false, offset, {outer, inner}, nullptr};
}

int64_t tile_field(const int64_t *shape, int axis, int field) {
    return shape[HALO_SHAPE_TILE + axis] >> 16 * field & 0xffff;
}

// Where unit `number` of the first tile lies, in one end's numbering: at that end, or in shared memory.
int64_t tile_offset(const int64_t *shape, int end, int64_t number, bool in_shared) {
    int64_t offset = 0;
    for (int axis = 0; axis < shape[HALO_SHAPE_NDIM]; axis++)
        offset += number / tile_field(shape, axis, HALO_TILE_STEP + end) % tile_field(shape, axis, HALO_TILE_EXTENT) *
                  (in_shared ? tile_field(shape, axis, HALO_TILE_PITCH) * shape[HALO_SHAPE_WIDTH]
                             : halo_gpu_shape_end(shape, end)[HALO_END_STRIDE + axis]);
    return offset;
}

// The share of the bytes that the warps use, in the sectors of 32 bytes that they touch.
double sector_use(const int64_t *shape, int end) {
    std::set<std::pair<int64_t, int64_t>> touched;
    for (int64_t number = 0; number < shape[HALO_SHAPE_TILE_UNITS]; number++)
        touched.emplace(number / 32, tile_offset(shape, end, number, false) / 32);
    return double(shape[HALO_SHAPE_TILE_UNITS] * shape[HALO_SHAPE_WIDTH]) / double(32 * touched.size());
}

// The most units on one bank of shared memory, among threads that together access 128 bytes.
int bank_conflicts(const int64_t *shape, int end) {
    std::map<std::pair<int64_t, int64_t>, int> on_bank;
    int most = 0;
    for (int64_t number = 0; number < shape[HALO_SHAPE_TILE_UNITS]; number++)
        most = std::max(
            most, ++on_bank[{number * shape[HALO_SHAPE_WIDTH] / 128, tile_offset(shape, end, number, true) % 128}]);
    return most;
}

} // namespace

TEST_CASE("fields of one shape share code, however many they are") {
    const Generated few(fields_list(3, 16, false).copies), more(fields_list(12, 16, false).copies);
    CHECK(few.source() == more.source());
    const Generated many(fields_list(500, 16, false).copies);
    CHECK(many.ngroups == few.ngroups);
    CHECK(halo_gpu_source_obstacle(&many) == nullptr);
}

TEST_CASE("tiny copies share blocks") {
    List list(0, 2, 0);
    for (int64_t i = 0; i < 1000; i++) list.add(HALO_TYPE_F64, {1}, end_at(0, 16 * i, 8, 0), {end_at(1, 16 * i, 8, 0)});
    CHECK(Generated(list.copies).blocks == 4);
}

TEST_CASE("the packed side has whole accesses of 16 bytes when the array cannot") {
    const Generated made(one_move(HALO_TYPE_F64, {9, 64}, end_at(0, 8, 528, 8), end_at(1, 0, 512, 8)).copies);
    CHECK(made.shape(0)[HALO_SHAPE_WIDTH] == 16);
    CHECK(halo_gpu_shape_end(made.shape(0), 0)[HALO_END_ACCESS] == 8);
    CHECK(halo_gpu_shape_end(made.shape(0), 1)[HALO_END_ACCESS] == 16);
}

TEST_CASE("threads follow the buffer through a transposition") {
    for (const int64_t pitch : {40, 48}) {
        const Generated made(one_move(HALO_TYPE_F32, {7, 10}, end_at(0, 0, pitch, 4), end_at(1, 0, 4, 28)).copies);
        CHECK(halo_gpu_shape_end(made.shape(0), 1)[HALO_END_STRIDE + 1] == 4);
    }
}

TEST_CASE("a ragged end does not narrow a long row") {
    const Generated made(one_move(HALO_TYPE_BYTE, {16003}, end_at(0, 0, 1, 0), end_at(1, 0, 1, 0)).copies);
    REQUIRE(made.ngroups == 2);
    CHECK(made.items(0) == 3);
    CHECK(made.items(1) == 1000);
}

TEST_CASE("a huge copy is cut until its items fit 32 bits, and only a wide span needs 64") {
    const int64_t rows = 70001, length = 70003;
    const Generated huge(
        one_move(HALO_TYPE_BYTE, {rows, length}, end_at(1, 0, length, 1), end_at(0, 0, 4 * length, 3)).copies);
    int64_t items = 0;
    for (size_t group = 0; group < huge.ngroups; group++) {
        CHECK(huge.items(group) <= HALO_GPU_MAX_ITEMS);
        items += huge.items(group);
    }
    CHECK(items == rows * length);
    CHECK(huge.source().find("end1 + (i0 * 280012LL + i1 * 3LL)") != std::string::npos);
    CHECK(huge.source().find("end0 + (i0 * 70003 + i1 * 1)") != std::string::npos);
}

TEST_CASE("more work than one launch can hold is refused") {
    const List list = one_move(HALO_TYPE_BYTE, {int64_t{1} << 36}, end_at(1, 0, 1, 0), end_at(0, 0, 2, 0));
    halo_gpu_layout layout;
    REQUIRE_FAILS(halo_gpu_layout_init(&layout, list.copies.data(), 1), HALO_ERR_UNSUPPORTED, "split the plan");
    halo_gpu_layout_clear(&layout);
}

TEST_CASE("the two faces of the fastest axis go in one pass, also for two peers") {
    List list(0, 2, 2);
    for (int array = 0; array < 2; array++)
        for (int side = 0; side < 2; side++)
            list.add(HALO_TYPE_F64, {2000, 2}, end_at(2 + side, 32000 * array, 16, 8),
                     {end_at(array, side ? 16 : 1024, 1056, 8)});
    list.add(HALO_TYPE_F64, {2000, 2}, end_at(2, 64000, 16, 8), {end_at(0, 2000 * 1056, 1056, 8)});
    const Generated made(list.copies);
    REQUIRE(made.ngroups == 2);
    CHECK(made.shape(0)[HALO_SHAPE_WAYS] == 1);
    CHECK(made.shape(1)[HALO_SHAPE_WAYS] == 2);
    REQUIRE(made.copies(1) == 4);
    const int64_t *places = made.table.items + (made.table.items[HALO_GROUP_WORDS + 1] >> 32);
    for (int copy = 0; copy < 4; copy++) {
        const int64_t *source = places + HALO_PLACE_WORDS * (2 * copy + 1);
        CHECK(made.bases.items[source[0]].slot == copy / 2);
        CHECK(source[1] == (copy % 2 ? 1024 : 16));
    }
}

TEST_CASE("a transpose uses whole sectors at both ends, with no conflict in shared memory") {
    for (const halo_datatype type : {HALO_TYPE_F32, HALO_TYPE_F64, HALO_TYPE_C128}) {
        CAPTURE(type);
        const Generated made(transpose_list(type, 256, 128).copies);
        REQUIRE(made.tiled_groups() == 1);
        CHECK(made.blocks * made.shape(0)[HALO_SHAPE_TILE_UNITS] == 256 * 128);
        for (int end = 0; end < 2; end++) {
            CHECK(sector_use(made.shape(0), end) == 1);
            CHECK(bank_conflicts(made.shape(0), end) == 1);
        }
    }
}

TEST_CASE("a thin turned face fills its blocks, and is coalesced at both ends") {
    for (const bool packs : {false, true}) {
        List list(0, 1, 1);
        const List::Extents extents = {80, 96, 3};
        const halo_end array = end_in_order(list, HALO_TYPE_F64, extents, 0, {1, 2, 0}, 4);
        const halo_end buffer = end_in_order(list, HALO_TYPE_F64, extents, 1, {2, 1, 0});
        list.add(HALO_TYPE_F64, extents, packs ? buffer : array, {packs ? array : buffer});
        const Generated made(list.copies);
        REQUIRE(made.tiled_groups() == 1);
        CHECK(made.blocks <= 30);
        for (int end = 0; end < 2; end++) CHECK(sector_use(made.shape(0), end) > 0.85);
    }
}

TEST_CASE("only a copy that gains by it is turned in tiles") {
    CHECK(Generated(fields_list(3, 64, false).copies).tiled_groups() == 0);
    CHECK(Generated(transpose_list(HALO_TYPE_F64, 9, 9).copies).tiled_groups() == 0);
    for (const int64_t components : {3, 8}) {
        List list(0, 1, 1);
        const List::Extents extents = {64, 64, components};
        const halo_end to = end_in_order(list, HALO_TYPE_F64, extents, 0, {2, 1, 0});
        list.add(HALO_TYPE_F64, extents, to, {end_in_order(list, HALO_TYPE_F64, extents, 1, {2, 0, 1})});
        CHECK(Generated(list.copies).tiled_groups() == (components == 3));
    }
}
