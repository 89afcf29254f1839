// How copies are shared among GPU threads. Nothing runs, so the copies may be of any size.
#include "kernels/source.hpp"

namespace {

List one_move(halo_datatype type, const List::Extents &extents, const halo_end &to, const halo_end &from) {
    List list(0, 1, 1);
    list.add(type, extents, to, {from});
    return list;
}

halo_end end_at(int slot, int64_t offset, int64_t outer, int64_t inner) {
    return {slot, false, offset, {outer, inner}, nullptr};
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
    CHECK(huge.source().find("start(args, at, 1) + (i0 * 280012LL + i1 * 3LL)") != std::string::npos);
    CHECK(huge.source().find("start(args, at, 0) + (i0 * 70003 + i1 * 1)") != std::string::npos);
}

TEST_CASE("more work than one launch can hold is refused") {
    const List list = one_move(HALO_TYPE_BYTE, {int64_t{1} << 36}, end_at(1, 0, 1, 0), end_at(0, 0, 2, 0));
    halo_gpu_layout layout;
    REQUIRE_FAILS(halo_gpu_layout_init(&layout, list.copies.data(), 1), HALO_ERR_UNSUPPORTED, "split the plan");
    halo_gpu_layout_clear(&layout);
}
