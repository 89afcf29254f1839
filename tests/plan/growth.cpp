// How the planner's work and memory grow. This program's copy of the planner counts the basic blocks that it runs and
// the bytes that it allocates, so the results are the same on every run, however busy the machine is.
#include "plan/loads.hpp"

#include <climits>

// NOLINTBEGIN(bugprone-reserved-identifier): the compiler and the linker choose these names.
extern "C" {

void __sanitizer_cov_trace_pc() {
    Cost::all_steps++;
}

void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *data, size_t bytes);
int __real_posix_memalign(void **data, size_t alignment, size_t bytes);

void *__wrap_calloc(size_t count, size_t size) {
    Cost::all_requested += count * size;
    return __real_calloc(count, size);
}

void *__wrap_realloc(void *data, size_t bytes) {
    Cost::all_requested += bytes;
    return __real_realloc(data, bytes);
}

int __wrap_posix_memalign(void **data, size_t alignment, size_t bytes) {
    Cost::all_requested += bytes;
    return __real_posix_memalign(data, alignment, bytes);
}
}
// NOLINTEND(bugprone-reserved-identifier)

namespace {

void check_growth(const char *what, const Cost &small, const Cost &large, double most_steps, double most_bytes) {
    INFO(what);
    REQUIRE(small.steps > 0);
    REQUIRE(small.requested > 0);
    CHECK(large.steps / small.steps <= most_steps);
    CHECK(large.requested / small.requested <= most_bytes);
}

Cost cost_of_fields(const Ints &ranks, int64_t block, int fields) {
    return Neighbourhood(ranks, block, fields).rank.cost;
}

} // namespace

TEST_CASE("a rank's work and memory do not grow with the ranks or the cells") {
    const Cost many = cost_of_fields({16, 16, 16}, 64, 1);
    check_growth("from 7 peers to 26", cost_of_fields({2, 2, 2}, 64, 1), many, 1.5, 1.5);
    check_growth("a million ranks", many, cost_of_fields({128, 128, 64}, 64, 1), 1.02, 1.02);
    check_growth("ten times the cells", many, cost_of_fields({16, 16, 16}, 138, 1), 1.02, 1.02);
}

TEST_CASE("choosing a split depends on the divisors of the ranks, and is not repeated") {
    const Cost thousands = cost_of_placing(4096), million = cost_of_placing(1 << 20);
    check_growth("256 times the ranks", thousands, million, 10, 3);

    const halo_shape shape = shape_of({4096, 4096, 4096}, {1, 1, 1});
    Cost again;
    REQUIRE_OK(again.add([&] { return split(shape, {}, 7, 1 << 20, 128, 16) ? HALO_OK : HALO_ERR_MEMORY; }));
    CHECK(again.steps < million.steps / 100);
}

// Arrays that double in size may ask for up to twice their share, and the depth of a tree grows.
TEST_CASE("work and memory grow in step with the fields, blocks, faces and numbers") {
    check_growth("fields", cost_of_fields({16, 16, 16}, 64, 10), cost_of_fields({16, 16, 16}, 64, 100), 11, 20);
    check_growth("a grid of 10^5 blocks", cost_of_blocks(22, false), cost_of_blocks(47, false), 14, 14);
    check_growth("a field on blocks", cost_of_blocks(6, true), cost_of_blocks(13, true), 15, 20);
    check_growth("faces", cost_of_faces(1000), cost_of_faces(10000), 14, 20);
    check_growth("shuffled numbers", cost_of_numbers(20000), cost_of_numbers(200000), 11, 20);
}

TEST_CASE("a million shuffled numbers take ten times the work of 10^5", "[.stress]") {
    check_growth("shuffled numbers", cost_of_numbers(100000), cost_of_numbers(1000000), 11, 20);
}

TEST_CASE("input beyond the limits is refused with next to no work or memory") {
    World world(2);
    Cost cost;
    const auto add_wide = [&](int periodic) {
        const int width[] = {INT_MAX};
        const halo_view view = dense(nullptr, {2 * int64_t{INT_MAX} + 1});
        const Domain domain = split(shape_of({1}, {periodic}), {}, 0, 1);
        return halo_spec_add_grid(world[0].spec, domain.get(), 1, &view, nullptr, width, width, HALO_STENCIL_BOX);
    };
    SECTION("periodic images") {
        REQUIRE_FAILS(cost.add([&] { return add_wide(1); }), HALO_ERR_ARGUMENT, "limit of 131072");
    }
    SECTION("mirror images") {
        REQUIRE_OK(add_wide(0));
        for (const halo_side side : {HALO_SIDE_LOW, HALO_SIDE_HIGH})
            REQUIRE_OK(halo_spec_set_wall(world[0].spec, 0, 0, side, HALO_WALL_MIRROR, nullptr));
        REQUIRE_FAILS(cost.add([&] { return world.commit(); }), HALO_ERR_ARGUMENT, "limit of 131072");
    }
    SECTION("messages") {
        const halo_view face = dense(nullptr, {int64_t{1} << 52});
        for (int rank = 0; rank < 2; rank++)
            REQUIRE_OK(halo_spec_add_face(world[rank].spec, halo_flow(rank), &face, !rank, 0));
        REQUIRE_FAILS(cost.add([&] { return world.commit(); }), HALO_ERR_ARGUMENT, "1048576 messages");
    }
    CHECK(cost.steps > 0);
    CHECK(cost.steps < 20000);
    CHECK(cost.requested < 64 << 10);
}
