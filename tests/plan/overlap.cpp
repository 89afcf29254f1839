// Overlaps that are refused, and interleavings that are not.
#include "plan/world.hpp"

extern "C" {
#include "plan/spec/pairs.h"
#include "plan/spec/rows.h"
}

#include <algorithm>
#include <set>

namespace {

halo_footprint random_footprint(Dice &dice, std::multiset<int64_t> &bytes) {
    const halo_datatype type = dice.one_in(2) ? HALO_TYPE_I8 : HALO_TYPE_I32;
    const int64_t address = 1000 + dice.roll(0, 100);
    Numbers extent, stride;
    for (int axes = dice.roll(1, 3); axes > 0; axes--) {
        extent.push_back(dice.roll(1, 4));
        stride.push_back(int64_t{dice.roll(-10, 10)} * dice.roll(1, 4));
    }
    for (const Numbers &at : indices_of(extent)) {
        int64_t first = address;
        for (size_t axis = 0; axis < at.size(); axis++) first += at[axis] * stride[axis];
        for (int byte = 0; byte < halo_datatype_info(type)->size; byte++) bytes.insert(first + byte);
    }
    return halo_footprint_of(uint64_t(address), type, int(extent.size()), extent.data(), stride.data());
}

halo_status note_pair(void *pairs, const halo_footprint *a, const halo_footprint *b) {
    static_cast<std::multiset<std::pair<int, int>> *>(pairs)->insert(std::minmax(a->array, b->array));
    return HALO_OK;
}

// Rank 0 sends and receives the given faces; its peer, which may be itself, has the other ends.
halo_status commit_faces(const std::vector<halo_view> &sent, const std::vector<halo_view> &received, int peer = 1,
                         int64_t in_place = 1 << 20) {
    World world(2);
    world[0].cuts.in_place = world[1].cuts.in_place = in_place;
    for (const halo_flow flow : {HALO_FLOW_SEND, HALO_FLOW_RECV}) {
        for (const halo_view &view : flow == HALO_FLOW_SEND ? sent : received) {
            const halo_view other = dense(nullptr, {halo_view_count(&view)}, view.type);
            HALO_TRY(halo_spec_add_face(world[0].spec, flow, &view, peer, flow));
            HALO_TRY(halo_spec_add_face(world[peer].spec, halo_flow(!flow), &other, 0, flow));
        }
    }
    return world.commit();
}

} // namespace

TEST_CASE("footprints overlap exactly when they share a byte") {
    Dice dice(1);
    for (int round = 0; round < 30; round++) {
        std::vector<std::multiset<int64_t>> bytes(30);
        std::vector<halo_footprint> all;
        for (auto &own : bytes) {
            all.push_back(random_footprint(dice, own));
            all.back().array = int(all.size()) - 1;
            all.back().written = dice.one_in(2);
            const bool repeats = std::adjacent_find(own.begin(), own.end()) != own.end();
            REQUIRE(halo_footprint_repeats(&all.back()) == (repeats ? HALO_OVERLAP_YES : HALO_OVERLAP_NO));
        }
        std::multiset<std::pair<int, int>> pairs;
        const halo_footprint_list list{all.data(), all.size(), all.size()};
        REQUIRE_OK(halo_footprints_pair(&list, note_pair, &pairs));
        for (int a = 0; a < 30; a++) {
            for (int b = a + 1; b < 30; b++) {
                const bool meet =
                    std::any_of(bytes[a].begin(), bytes[a].end(), [&](int64_t x) { return bytes[b].count(x); });
                if (halo_footprints_overlap(&all[a], &all[b]) != (meet ? HALO_OVERLAP_YES : HALO_OVERLAP_NO))
                    FAIL("round " << round << ": wrong answer for " << a << " and " << b);
                if (meet && (all[a].written || all[b].written) && pairs.count({a, b}) != 1)
                    FAIL("round " << round << ": " << a << " and " << b << " are not paired once");
            }
        }
    }
}

TEST_CASE("going row by row connects the written footprints that meet, and finds each read that meets one") {
    constexpr int count = 12;
    Dice dice(2);
    for (int round = 0; round < 500; round++) {
        std::vector<std::multiset<int64_t>> bytes(count);
        std::vector<halo_footprint> all;
        for (auto &own : bytes) {
            all.push_back(random_footprint(dice, own));
            all.back().array = int(all.size()) - 1;
            all.back().written = dice.one_in(3);
        }
        std::multiset<std::pair<int, int>> pairs;
        const halo_footprint_list list{all.data(), all.size(), all.size()};
        Numbers memory(halo_rows_bytes(count) / sizeof(int64_t) + 1, -1);
        REQUIRE_OK(halo_rows_pair(&list, memory.data(), note_pair, &pairs));

        const auto meet = [&](int a, int b) {
            return std::any_of(bytes[a].begin(), bytes[a].end(), [&](int64_t x) { return bytes[b].count(x); });
        };
        // Goes from a written footprint through visited pairs that meet, and never on through one that is read.
        const std::function<void(int, std::set<int> &)> spread = [&](int from, std::set<int> &reached) {
            if (!reached.insert(from).second || !all[from].written) return;
            for (int to = 0; to < count; to++)
                if (pairs.count(std::minmax(from, to)) && meet(from, to)) spread(to, reached);
        };
        for (int a = 0; a < count; a++) {
            std::set<int> reached;
            spread(a, reached);
            for (int b = 0; b < count && all[a].written; b++)
                if (meet(a, b) && !reached.count(b)) FAIL("round " << round << ": " << a << " misses " << b);
        }
    }
}

TEST_CASE("interleaved footprints are not compared pair by pair") {
    const int64_t columns = 10000, extent[] = {50, 20}, stride[] = {8 * columns * 21, 8 * columns};
    std::vector<halo_footprint> all;
    for (int64_t column = 0; column < columns; column++) {
        all.push_back(halo_footprint_of(uint64_t(4096 + 8 * column), HALO_TYPE_F64, 2, extent, stride));
        all.back().written = true;
    }
    std::multiset<std::pair<int, int>> pairs;
    const halo_footprint_list list{all.data(), all.size(), all.size()};
    REQUIRE_OK(halo_footprints_pair(&list, note_pair, &pairs));
    CHECK(pairs.empty());
}

TEST_CASE("footprints that are written many times over are not compared pair by pair") {
    const int64_t stride = 8;
    std::vector<halo_footprint> all;
    for (int i = 0; i < 1000; i++) {
        const int64_t extent = 4 + i % 2;
        all.push_back(halo_footprint_of(4096, HALO_TYPE_F64, 1, &extent, &stride));
        all.back().written = true;
    }
    std::multiset<std::pair<int, int>> pairs;
    const halo_footprint_list list{all.data(), all.size(), all.size()};
    REQUIRE_OK(halo_footprints_pair(&list, note_pair, &pairs));
    CHECK(pairs.size() == 999);
}

TEST_CASE("a rank's own mistake outranks a mismatch that planning would meet first") {
    Numbers memory(3);
    const halo_view view = dense(memory.data(), {3});
    World faces(2), numbers(2);
    for (int tag = 0; tag < 2; tag++) REQUIRE_OK(halo_spec_add_face(faces[1].spec, HALO_FLOW_RECV, &view, 0, tag));
    REQUIRE_FAILS(faces.commit(), HALO_ERR_ARGUMENT, "field 0 and field 1 overlap");

    for (int rank = 0; rank < 2; rank++)
        REQUIRE_OK(halo_spec_add_numbered(numbers[rank].spec, &view, HALO_TYPE_I32, 2,
                                          Ints{5 + 4 * rank, 6 + 3 * rank}.data(), 1, Ints{2}.data()));
    REQUIRE_FAILS(numbers.commit(), HALO_ERR_ARGUMENT, "number 9 has two owners: entry 0 of rank 1");
}

TEST_CASE("overlapping ghosts outrank a mismatch, and arrays that only share memory do not") {
    // Rank 1 has 4 x 4 cells. Rank 0 disagrees on the fields, or sends a face that nobody receives.
    const bool fields_differ = GENERATE(false, true), overlapping = GENERATE(false, true);
    Numbers memory(7 * 6);
    const halo_view all = dense(memory.data(), {6, 6}), unbound = dense(nullptr, {6, 6});
    const int width[] = {1, 1}, up[] = {1, 0}, down[] = {-1, 0}, staggered[] = {1, 0};
    World world(2);
    halo_spec *spec = world[1].spec;
    const auto add_field = [&](const halo_view &view, const int *points = nullptr) {
        for (int rank = fields_differ; rank < 2; rank++) {
            halo_view own = view;
            if (rank == 0) own.data = nullptr;
            const Domain domain = split(shape_of({8, 4}, {1, 0}), {2, 1}, rank, 2);
            REQUIRE_OK(
                halo_spec_add_grid(world[rank].spec, domain.get(), 1, &own, points, width, width, HALO_STENCIL_BOX));
            if (points) REQUIRE_OK(halo_spec_set_shared(world[rank].spec, 1, HALO_SHARED_SUM));
        }
    };
    const auto add_face = [&](halo_flow flow, int axis, int place) {
        const halo_view face = halo_view_slice(all, axis, place, 1, 1);
        REQUIRE_OK(halo_spec_add_face(spec, flow, &face, 0, 0));
    };
    REQUIRE_OK(halo_spec_add_face(world[0].spec, HALO_FLOW_SEND, &unbound, 1, 9));
    add_face(HALO_FLOW_SEND, 0, 3);
    SECTION("an array that is added twice") {
        add_field(all);
        add_field(all);
        REQUIRE_OK(halo_spec_add_direction(spec, 1, up, 0, nullptr));
        REQUIRE_OK(halo_spec_add_direction(spec, 2, overlapping ? up : down, 0, nullptr));
    }
    SECTION("a face that is sent from ghosts") {
        add_field(all);
        add_face(HALO_FLOW_SEND, 0, overlapping ? 0 : 1);
    }
    SECTION("a face that is sent from beyond a wall") {
        add_field(all);
        if (overlapping) REQUIRE_OK(halo_spec_set_wall(spec, 1, 1, HALO_SIDE_LOW, HALO_WALL_CONSTANT, memory.data()));
    }
    SECTION("a face that is received onto numbered ghosts") {
        const halo_view entries = dense(memory.data(), {2, 6});
        REQUIRE_OK(halo_spec_add_numbered(spec, &entries, HALO_TYPE_I32, 1, up, 1, up));
        add_face(HALO_FLOW_RECV, 0, overlapping ? 1 : 2);
    }
    SECTION("a list that is received onto ghosts") {
        add_field(all);
        const halo_view entries = dense(memory.data(), {36});
        REQUIRE_OK(halo_spec_add_list(spec, &entries));
        REQUIRE_OK(halo_spec_add_indices(spec, 2, HALO_FLOW_RECV, 0, 1, HALO_TYPE_I32, 3,
                                         Ints{14, 6, overlapping ? 2 : 11}.data()));
    }
    SECTION("summed points, which may be sent") {
        add_field(dense(memory.data(), {7, 6}), staggered);
        add_face(overlapping ? HALO_FLOW_RECV : HALO_FLOW_SEND, 0, 1);
    }
    const halo_status status = world.commit();
    INFO(halo_last_error());
    CHECK(status == (overlapping ? HALO_ERR_ARGUMENT : HALO_ERR_MISMATCH));
}

TEST_CASE("faces may be interleaved, and may not be written over") {
    Numbers memory(64);
    const halo_view all = dense(memory.data(), {8, 8});
    const auto row = [&](int i) { return halo_view_slice(all, 0, i, 1, 1); };
    const auto column = [&](int j) { return halo_view_slice(all, 1, j, 1, 1); };
    const int peer = GENERATE(0, 1), in_place = GENERATE(1, 1000);
    const auto commit = [&](const std::vector<halo_view> &sent, const std::vector<halo_view> &received) {
        return commit_faces(sent, received, peer, in_place);
    };
    REQUIRE_OK(commit({column(1), column(1), column(6)}, {column(0), column(7)}));
    REQUIRE_FAILS(commit({}, {row(0), column(7)}), HALO_ERR_ARGUMENT, "elements that the second also writes");
    REQUIRE_FAILS(commit({row(3)}, {column(0)}), HALO_ERR_ARGUMENT, "elements that the second reads");
    REQUIRE_FAILS(commit({row(3)}, {row(3)}), HALO_ERR_ARGUMENT, "overlap");

    halo_view repeated = all;
    repeated.stride[0] = GENERATE(0, 56);
    REQUIRE_OK(commit({repeated}, {}));
    REQUIRE_FAILS(commit({}, {repeated}), HALO_ERR_ARGUMENT, "overlap");
}

TEST_CASE("a grid's array may be added twice only for other ghosts") {
    Numbers memory(6 * 6 * 2);
    const auto commit = [&](int second_component, bool same_direction) {
        World world(1);
        const Domain domain = split(shape_of({4, 4}, {1, 1}), {}, 0, 1);
        for (int field = 0; field < 2; field++) {
            const halo_view view = halo_view_slice(dense(memory.data(), {6, 6, 2}), 2, field * second_component, 1, 1);
            const int width[] = {1, 1}, direction[] = {0, field == 0 || same_direction ? 1 : -1};
            HALO_TRY(
                halo_spec_add_grid(world[0].spec, domain.get(), 1, &view, nullptr, width, width, HALO_STENCIL_BOX));
            HALO_TRY(halo_spec_add_direction(world[0].spec, field, direction, 0, nullptr));
        }
        return world.commit();
    };
    REQUIRE_OK(commit(1, true));
    REQUIRE_OK(commit(0, false));
    REQUIRE_FAILS(commit(0, true), HALO_ERR_ARGUMENT, "field 0 and field 1 overlap");
}

TEST_CASE("a list's entry is received once, and then not sent") {
    Numbers memory(10);
    const auto commit = [&](const Numbers &sent, const Numbers &received, int fields) {
        World world(1);
        const halo_view view = dense(memory.data(), {10});
        for (int i = 0; i < fields; i++) HALO_TRY(halo_spec_add_list(world[0].spec, &view));
        HALO_TRY(halo_spec_add_indices(world[0].spec, 0, HALO_FLOW_SEND, 0, 5, HALO_TYPE_I64, 3, sent.data()));
        HALO_TRY(
            halo_spec_add_indices(world[0].spec, fields - 1, HALO_FLOW_RECV, 0, 5, HALO_TYPE_I64, 3, received.data()));
        return world.commit();
    };
    REQUIRE_OK(commit({1, 8, 1}, {9, 0, 4}, 1));
    REQUIRE_OK(commit({1, 8, 1}, {9, 0, 4}, 2));
    REQUIRE_FAILS(commit({1, 8, 1}, {9, 0, 9}, 1), HALO_ERR_ARGUMENT,
                  "entry 9, which is received from rank 0 with tag 5");
    REQUIRE_FAILS(commit({1, 8, 1}, {9, 0, 8}, 1), HALO_ERR_ARGUMENT, "and also sent to rank 0");
    REQUIRE_FAILS(commit({1, 8, 1}, {9, 0, 8}, 2), HALO_ERR_ARGUMENT, "field 1 and field 0 overlap");
}

TEST_CASE("lists that share an entry are refused, whether they are runs, dense or sparse") {
    const int64_t entries = GENERATE(int64_t{300}, int64_t{1} << 40);
    Dice dice(3);
    int refused = 0;
    for (int round = 0; round < 500; round++) {
        World world(1);
        const halo_view view = dense(nullptr, {entries});
        std::set<int64_t> received[2];
        bool shared = false;
        for (int field = 0; field < 2; field++) REQUIRE_OK(halo_spec_add_list(world[0].spec, &view));
        for (const halo_flow flow : {HALO_FLOW_RECV, HALO_FLOW_RECV, HALO_FLOW_SEND, HALO_FLOW_SEND}) {
            const int field = dice.roll(0, 1), run = dice.roll(0, 1), first = dice.roll(0, 160);
            Numbers list(dice.roll(0, run ? 140 : 6));
            for (size_t i = 0; i < list.size(); i++) {
                list[i] = run ? first + int64_t(i) : dice.roll(0, 299);
                shared = shared || received[field].count(list[i]);
                if (flow == HALO_FLOW_RECV) received[field].insert(list[i]);
            }
            REQUIRE_OK(halo_spec_add_indices(world[0].spec, field, flow, 0, 0, HALO_TYPE_I64, int64_t(list.size()),
                                             list.data()));
        }
        REQUIRE(halo_spec_check(world[0].spec) == (shared ? HALO_ERR_ARGUMENT : HALO_OK));
        refused += shared;
    }
    CHECK((refused > 100 && refused < 400));
}
