// The vendors' real compilers on the generated source. TEST_ARCHITECTURE names the target, such as sm_90 or gfx90a.
#include "kernels/code.hpp"
#include "kernels/gpu_turns.hpp"
#include "kernels/schedules.hpp"
#include "kernels/source.hpp"

extern "C" {
#include "kernels/gpu_signal.h"
}

namespace {

std::string target() {
    const char *architecture = getenv("TEST_ARCHITECTURE");
    REQUIRE(architecture != nullptr);
    return architecture;
}

// Returns whether the list has a kernel of its own.
bool check_compiles(const std::vector<halo_copy> &copies) {
    const Generated made(copies);
    if (halo_gpu_source_obstacle(&made)) return false;
    CHECK(local_bytes(target(), made.source()) == 0);
    return true;
}

void check_random(uint64_t first, uint64_t plans, uint64_t lists) {
    uint64_t specialised = 0;
    for (uint64_t seed = first; seed < first + plans; seed++) {
        CAPTURE(seed);
        const RandomSchedule schedule(seed);
        for (const std::vector<halo_copy> &copies : schedule.lists()) specialised += check_compiles(copies);
    }
    CHECK(specialised >= plans);
    for (uint64_t seed = first; seed < first + lists; seed++) {
        CAPTURE(seed);
        CHECK(check_compiles(random_list(seed, 8, 100000, false).copies));
    }
}

} // namespace

TEST_CASE("local memory and narrow stores are noticed") {
    const std::string source =
        "extern \"C\" __global__ void k(int *p) { volatile int a[300]; a[p[0]] = 1; *p = a[7]; }";
    CHECK(local_bytes(target(), source) >= 1200);
    CHECK(count_accesses(target(), source).narrow_stores > 0);
    CHECK(count_accesses(target(), source).wide_loads == 0);
}

TEST_CASE("the table-driven kernel keeps to registers") {
    CHECK(local_bytes(target(), Generated::table_source()) == 0);
}

TEST_CASE("the kernel that signals keeps to registers") {
    CHECK(local_bytes(target(), halo_gpu_signal_source()) == 0);
}

TEST_CASE("aligned ghosts move 16 bytes at a time") {
    const Generated made(fields_list(1, 128, false).copies);
    int units = 0;
    for (size_t group = 0; group < made.ngroups; group++) units += int(made.shape(group)[HALO_SHAPE_BATCH]);
    const Accesses count = count_accesses(target(), made.source());
    CHECK(count.narrow_stores == 0);
    CHECK(count.wide_stores >= HALO_GPU_BATCH);
    CHECK(count.wide_loads >= units);
}

TEST_CASE("a thread reads its copy's places once, however many units it moves") {
    List list(0, 1, 1);
    list.add(HALO_TYPE_F64, {500, 64}, {1, false, 0, {512, 8}, nullptr}, {{0, false, 0, {1056, 8}, nullptr}});
    const Accesses count = count_accesses(target(), Generated(list.copies).source());
    CHECK(count.wide_stores == HALO_GPU_BATCH);
    // A compiler may read a place in two halves.
    CHECK(count.loads <= HALO_GPU_BATCH + 2 * HALO_PLACE_WORDS);
}

TEST_CASE("only a kernel with tiles has shared memory, and its shapes have one tile between them") {
    const Generated turned(turns_list(1, 4).copies);
    REQUIRE(turned.tiled_groups() > 1);
    CHECK(local_bytes(target(), turned.source()) == 0);
    CHECK(shared_bytes(target(), turned.source()) == HALO_GPU_TILE_BYTES);
    CHECK(shared_bytes(target(), Generated(transpose_list(HALO_TYPE_F64, 9, 9).copies).source()) == 0);
}

TEST_CASE("a copy that adds a value compiles") {
    List list = transpose_list(HALO_TYPE_F64, 40, 40);
    list.copies[0].adds = true;
    CHECK(check_compiles(list.copies));
}

TEST_CASE("a sample of plans and lists compiles") {
    check_random(1, 2, 1);
}

TEST_CASE("the largest kernels compile", "[stress]") {
    const Accesses count = count_accesses(target(), Generated::table_source());
    CHECK(count.wide_loads > HALO_GPU_BATCH);
    CHECK(count.wide_stores > HALO_GPU_BATCH);
    CHECK(check_compiles(fields_list(500, 128, true).copies));
    for (const int64_t length : {1, 64}) CHECK(check_compiles(arithmetic_list(0, length).copies));
}

TEST_CASE("hundreds of plans and lists compile", "[stress]") {
    check_random(100, 200, 100);
}

TEST_CASE("random turns compile", "[stress]") {
    for (uint64_t seed = 100; seed < 130; seed++) CHECK(check_compiles(turns_list(seed, 6).copies));
}
