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
void *__real_memmove(void *to, const void *from, size_t bytes);

// An insertion into a sorted array does its work here.
void *__wrap_memmove(void *to, const void *from, size_t bytes) {
    Cost::all_steps += bytes / 32;
    return __real_memmove(to, from, bytes);
}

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

// Face i takes every `step(i)`-th element of one array, from `first(i)`. Faces that are sent make a reverse plan.
template <class Step, class First>
Cost cost_of_strides(int count, halo_flow flow, Step step, First first, int64_t extent = 3) {
    World world(2);
    int64_t array = 0;
    const halo_view other = dense(nullptr, {extent});
    for (int i = 0; i < count; i++) {
        halo_view face = dense(reinterpret_cast<void *>(uintptr_t(&array) + 8 * first(i)), {extent}); // NOLINT
        face.stride[0] = 8 * step(int64_t{i});
        REQUIRE_OK(halo_spec_add_face(world[0].spec, flow, &face, 1, i));
        REQUIRE_OK(halo_spec_add_face(world[1].spec, halo_flow(!flow), &other, 0, i));
    }
    for (int rank = 0; flow == HALO_FLOW_SEND && rank < 2; rank++)
        REQUIRE_OK(halo_spec_set_reverse(world[rank].spec, HALO_OP_SUM));
    REQUIRE_OK(world.commit());
    return world[0].cost;
}

// A reverse plan combines into the columns of one matrix, and reads those of another. Then the two trade places.
Cost cost_of_rebinding(int count, bool own_strides) {
    World world(1);
    Numbers matrices[] = {Numbers(8 * size_t(count)), Numbers(8 * size_t(count))};
    for (int i = 0; i < 2 * count; i++) {
        halo_view column = dense(&matrices[i % 2][i / 2], {2});
        column.stride[0] = 8 * (int64_t{count} + (own_strides ? i / 2 : 0));
        REQUIRE_OK(halo_spec_add_face(world[0].spec, halo_flow(i % 2), &column, 0, i / 2));
    }
    REQUIRE_OK(halo_spec_set_reverse(world[0].spec, HALO_OP_SUM));
    REQUIRE_OK(world.commit());
    halo_array *arrays = halo_spec_arrays(world[0].spec, nullptr);
    for (int i = 0; i < 2 * count; i += 2) std::swap(arrays[i].view.data, arrays[i + 1].view.data);
    const auto check = [&] { return halo_schedule_check_aliases(&world[0].schedule, world[0].spec); };
    Cost cost;
    REQUIRE_OK(cost.add(check));
    arrays[2 * count - 2].view.data = arrays[2 * count - 4].view.data;
    REQUIRE_FAILS(check(), HALO_ERR_ARGUMENT, "overlap as they did not");
    return cost;
}

// The first letters of a rank that sends to the upper half of its peers, and receives from the lower half.
Cost cost_of_peers(int count) {
    Rank rank(count, count + 1);
    const halo_view face = dense(nullptr, {1});
    for (int peer = 0; peer < count; peer++)
        REQUIRE_OK(halo_spec_add_face(rank.spec, halo_flow(peer < count / 2), &face, peer, 0));
    REQUIRE_OK(halo_planner_create(rank.spec, nullptr, nullptr, &rank.planner));
    REQUIRE_OK(rank.cost.add([&] { return halo_planner_step(rank.planner, &rank.inbox, &rank.outbox); }));
    REQUIRE(rank.outbox.count == size_t(count));
    return rank.cost;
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

TEST_CASE("work grows in step with faces that each have a stride of their own") {
    const auto interleaved = [](int count) {
        return cost_of_strides(
            count, HALO_FLOW_RECV, [&](int64_t i) { return 3 * count + i; }, [](int i) { return i; });
    };
    check_growth("strides with no common divisor", interleaved(300), interleaved(3000), 16, 20);
    const auto columns = [](int count) {
        return cost_of_strides(
            count, HALO_FLOW_RECV, [&](int64_t i) { return count * (i + 1); }, [](int i) { return i; }, 10000);
    };
    check_growth("long columns with different steps", columns(300), columns(3000), 16, 20);
    const auto meeting = [](int count) {
        return cost_of_strides(
            count, HALO_FLOW_SEND, [](int64_t i) { return i + 1; }, [](int) { return 0; });
    };
    check_growth("faces that are all combined into one element", meeting(300), meeting(3000), 16, 20);
}

TEST_CASE("the check after a rebind grows in step with the faces, and allocates nothing") {
    const bool own_strides = GENERATE(false, true);
    const Cost small = cost_of_rebinding(300, own_strides), large = cost_of_rebinding(3000, own_strides);
    REQUIRE(small.steps > 0);
    CHECK(large.steps / small.steps <= 16);
    CHECK(large.requested == 0);
}

TEST_CASE("writing letters grows in step with the peers") {
    check_growth("peers", cost_of_peers(1000), cost_of_peers(10000), 12, 20);
}

TEST_CASE("an index of a list costs a few steps, in any order") {
    const auto cost_of_lists = [](int count) {
        World world(2);
        const Ints entries = Dice(1).shuffled(9000);
        const halo_view view = dense(nullptr, {9000, 3});
        for (int rank = 0; rank < 2; rank++) {
            REQUIRE_OK(halo_spec_add_list(world[rank].spec, &view));
            for (const halo_flow flow : {HALO_FLOW_SEND, HALO_FLOW_RECV})
                REQUIRE_OK(halo_spec_add_indices(world[rank].spec, 0, flow, !rank, 0, HALO_TYPE_I32, count,
                                                 &entries[size_t(flow) * count]));
        }
        REQUIRE_OK(world.commit());
        return world[0].cost.steps;
    };
    CHECK((cost_of_lists(4000) - cost_of_lists(2000)) / 4000 < 6);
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

TEST_CASE("work and memory grow in step with the patches, also where one face has all the joins") {
    check_growth("a ring of patches", cost_of_patches(300, false), cost_of_patches(3000, false), 14, 20);
    check_growth("a comb", cost_of_patches(300, true), cost_of_patches(3000, true), 14, 20);
}

TEST_CASE("10,000 patches take at most 20 times the work of 1,000", "[.][stress]") {
    for (const bool comb : {false, true})
        check_growth("patches", cost_of_patches(1000, comb), cost_of_patches(10000, comb), 20, 20);
}
