// Rewriting a copy must keep the pairs of addresses that it connects.
#include "support/catch.hpp"
#include "support/oracle/grid.hpp"
#include "support/oracle/random.hpp"

#include <algorithm>
#include <numeric>

extern "C" {
#include "core/copy.h"
}

using namespace oracle;

namespace {

const int64_t entries[] = {7, 0, 3, 9};

// For each element, its offset at the destination and at each source.
std::vector<Index> pairs_of(const halo_copy &copy) {
    std::vector<Index> pairs;
    Index at(copy.ndim);
    do {
        Index &offsets = pairs.emplace_back();
        for (int e = -1; e < copy.nfrom; e++) {
            const halo_end &end = e < 0 ? copy.to : copy.from[e];
            const int64_t first = (end.index == nullptr ? at[0] : end.index[at[0]]) * end.stride[0];
            offsets.push_back(std::inner_product(at.begin() + 1, at.end(), end.stride + 1, end.offset + first));
        }
    } while (next_index(at.data(), {copy.extent, copy.extent + copy.ndim}));
    std::sort(pairs.begin(), pairs.end());
    return pairs;
}

halo_end draw_end(Random &random, const halo_copy &copy, Ints order) {
    halo_end end{};
    if (random.one_in(4)) random.shuffle(order);
    int64_t stride = 4;
    for (const int axis : order) {
        end.stride[axis] = random.one_in(5) ? -stride : stride;
        stride *= copy.extent[axis] + (random.one_in(4) ? 1 : 0);
    }
    if (random.one_in(8)) end.index = entries;
    return end;
}

halo_copy draw_copy(Random &random, halo_end sources[2]) {
    halo_copy copy{};
    copy.type = HALO_TYPE_F32;
    copy.ndim = random.between(1, 4);
    copy.nfrom = random.between(0, 2);
    copy.from = sources;
    Ints order;
    for (int axis = 0; axis < copy.ndim; order.push_back(axis++)) copy.extent[axis] = random.between(1, 4);
    random.shuffle(order);
    for (halo_end *end : {&copy.to, &sources[0], &sources[1]}) *end = draw_end(random, copy, order);
    return copy;
}

} // namespace

TEST_CASE("Simplifying a copy keeps its effect, and orders its axes") {
    Random random(1);
    for (int tries = 0; tries < 500; tries++) {
        halo_end sources[2];
        halo_copy copy = draw_copy(random, sources);
        const std::vector<Index> before = pairs_of(copy);
        halo_copy_simplify(&copy);
        REQUIRE((pairs_of(copy) == before && halo_copy_bytes(&copy) == 4 * static_cast<int64_t>(before.size())));
        const int first = halo_copy_is_indexed(&copy) ? 1 : 0;
        REQUIRE(std::is_sorted(copy.to.stride + first, copy.to.stride + copy.ndim, std::greater<>()));
        if (copy.ndim > first) REQUIRE(copy.to.stride[copy.ndim - 1] > 0);
    }
}

TEST_CASE("A copy between like dense arrays becomes one row") {
    halo_end source{0, false, 16, {-8, 24, 0, 96}, nullptr};
    halo_copy copy{HALO_TYPE_F64, HALO_OP_SUM, 4, 1, false, {3, 4, 1, 5}, source, &source, {}};
    halo_copy_simplify(&copy);
    REQUIRE(Index{copy.ndim, copy.extent[0], copy.to.stride[0], copy.to.offset, source.offset} ==
            Index{1, 60, 8, 0, 0});
    REQUIRE(halo_copy_is_move(&copy));
    source.negate = true;
    REQUIRE_FALSE(halo_copy_is_move(&copy));
}

TEST_CASE("Two narrowed copies make up the whole, and an appended copy has sources of its own") {
    Random random(2);
    for (int tries = 0; tries < 200; tries++) {
        halo_end sources[2];
        const halo_copy copy = draw_copy(random, sources);
        const int axis = random.below(copy.ndim);
        if (copy.extent[axis] == 1) continue;
        const int cut = random.between(1, copy.extent[axis] - 1);
        halo_copy_list list{};
        halo_pool pool{};
        for (int part = 0; part < 2; part++) REQUIRE_OK(halo_copy_append(&list, &pool, &copy));
        halo_copy_narrow(&list.items[0], axis, 0, cut);
        halo_copy_narrow(&list.items[1], axis, cut, copy.extent[axis] - cut);
        std::vector<Index> both = pairs_of(list.items[0]);
        for (const Index &pair : pairs_of(list.items[1])) both.push_back(pair);
        std::sort(both.begin(), both.end());
        REQUIRE((both == pairs_of(copy)));
        free(list.items);
        halo_pool_clear(&pool);
    }
}

TEST_CASE("Every run of an array splits into a few boxes of consecutive elements") {
    const Index extent{3, 2, 1, 4};
    for (int64_t begin = 0; begin <= 24; begin++)
        for (int64_t end = begin; end <= 24; end++) {
            halo_run_box boxes[HALO_MAX_RUN_BOXES];
            const int nboxes = halo_run_split(4, extent.data(), begin, end, boxes);
            int64_t next = begin;
            bool in_order = nboxes <= 7;
            for (const halo_run_box *box = boxes; box < boxes + nboxes; box++) {
                in_order = in_order && box->position == next - begin;
                Index at(4);
                do {
                    int64_t position = 0;
                    for (int axis = 0; axis < 4; axis++)
                        position = position * extent[axis] + box->first[axis] + at[axis];
                    in_order = position == next++ && in_order;
                } while (next_index(at.data(), {box->count, box->count + 4}));
            }
            REQUIRE((in_order && next == end));
        }
}
