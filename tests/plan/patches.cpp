// The split of patches, and the points that blocks own.
#include "plan/world.hpp"

extern "C" {
#include "plan/ghosts/owned.h"
}

#include <algorithm>
#include <numeric>

namespace {

struct Split {
    Numbers loads, covered; // by seat, and by patch
    std::vector<halo_block> blocks;
};

Split split_patches(int ndim, const Numbers &cells, int nseats) {
    const halo_patches patches{ndim, int(cells.size()) / ndim, cells.data()};
    Split made{Numbers(size_t(nseats)), Numbers(size_t(patches.count)), {}};
    const auto keep = [](void *user, int seat, int patch, const halo_box *box) {
        halo_block block{seat, {}, {}, patch};
        std::copy_n(box->first, HALO_MAX_DIMS, block.first);
        std::copy_n(box->count, HALO_MAX_DIMS, block.count);
        static_cast<Split *>(user)->blocks.push_back(block);
        return HALO_OK;
    };
    REQUIRE_OK(halo_patches_split(&patches, nseats, -1, keep, &made));
    for (const halo_block &block : made.blocks) {
        const halo_box box = halo_block_box(&block);
        made.loads[size_t(block.rank)] += halo_box_count(ndim, &box);
        made.covered[size_t(block.patch)] += halo_box_count(ndim, &box);
    }
    return made;
}

double imbalance(const Numbers &loads) {
    const double mean = double(std::accumulate(loads.begin(), loads.end(), int64_t{0})) / double(loads.size());
    const auto [least, most] = std::minmax_element(loads.begin(), loads.end());
    return std::max(1 - double(*least) / mean, double(*most) / mean - 1);
}

int64_t count_owned(const Domain &domain, const Ints &points, halo_shared shared) {
    halo_grid_field field{};
    field.domain = domain.get();
    field.ndim = int(points.size());
    field.shared = shared;
    field.vector_axis = -1;
    std::copy(points.begin(), points.end(), field.staggered);
    int64_t count = 0;
    const auto add = [](void *user, const halo_box *box) {
        *static_cast<int64_t *>(user) += halo_box_count(2, box);
        return HALO_OK;
    };
    for (int block = 0; block < halo_domain_block_count(domain.get()); block++)
        REQUIRE_OK(halo_grid_field_owned(&field, block, add, &count));
    return count;
}

} // namespace

TEST_CASE("patches are shared out whole, and within 10% of evenly from 10,000 cells a rank") {
    double worst = 0;
    for (unsigned seed = 0; seed < 1500; seed++) {
        Dice dice(seed);
        const int ndim = dice.one_in(2) ? 3 : dice.roll(1, 3), longest = ndim == 1 ? 90000 : ndim == 2 ? 900 : 130;
        Numbers cells, sizes(size_t(dice.one_in(8) ? 60 : dice.roll(1, 7)), 1);
        for (int64_t &size : sizes)
            for (int axis = 0; axis < ndim; axis++)
                size *= cells.emplace_back(dice.roll(1, dice.one_in(9) ? 4 : longest));
        const int most = int(std::accumulate(sizes.begin(), sizes.end(), int64_t{0}) / 10000);
        if (most == 0) continue;
        const Split made = split_patches(ndim, cells, dice.one_in(2) ? most : dice.roll(1, most));
        INFO("seed " << seed);
        REQUIRE(made.covered == sizes);
        worst = std::max(worst, imbalance(made.loads));
    }
    CHECK(worst <= 0.1);
}

TEST_CASE("a cube on 6 k^2 ranks gets equal squares, and more ranks than cells leave some without") {
    for (const int k : {1, 2, 3, 4, 5, 6, 10}) {
        const Split made = split_patches(2, Numbers(12, 120), 6 * k * k);
        REQUIRE(made.blocks.size() == size_t(6 * k * k));
        CHECK(std::all_of(made.blocks.begin(), made.blocks.end(), [&](const halo_block &block) {
            return block.count[0] == 120 / k && block.count[1] == 120 / k;
        }));
    }
    CHECK(split_patches(2, {2, 3, 1, 1}, 50).covered == Numbers{6, 1});
    CHECK(split_patches(1, {int64_t{1} << 60, 1, int64_t{1} << 60}, 7).covered[1] == 1);
}

// By Euler's formula a cube has 2 more nodes than cells.
TEST_CASE("each place of a cube is owned once") {
    const Numbers cells(12, 5);
    const halo_patches patches{2, 6, cells.data()};
    for (const int nranks : {1, 7, 24})
        for (const halo_shared shared : {HALO_SHARED_KEEP, HALO_SHARED_SUM, HALO_SHARED_OWNER_BELOW}) {
            int64_t centres = 0, sides = 0, nodes = 0;
            for (int rank = 0; rank < nranks; rank++) {
                const halo_seating seating{nranks, 1, 1, rank, nullptr};
                halo_domain *made = nullptr;
                REQUIRE_OK(halo_domain_split_patches(&patches, rank, &seating, &made));
                REQUIRE_OK(halo_domain_join_cube(&made));
                const Domain domain = own(made);
                centres += count_owned(domain, {0, 0}, shared);
                sides += count_owned(domain, {1, 0}, shared) + count_owned(domain, {0, 1}, shared);
                nodes += count_owned(domain, {1, 1}, shared);
            }
            CHECK(Numbers{centres, sides, nodes} == Numbers{150, 300, 152});
        }
}

// On 8 by 4 cells. A line of 8 points has 4 places, or 5 if two of them are pivots.
TEST_CASE("each place of a folded grid is owned once") {
    const int center = HALO_POINTS_CENTER, both = HALO_POINTS_BOTH, high = HALO_POINTS_HIGH;
    const auto places = [](halo_pivot pivot, const Ints &points) {
        int64_t count = 0;
        for (int rank = 0; rank < 6; rank++) {
            halo_domain *folded = nullptr;
            const Domain plain = split(shape_of({8, 4}, {1, 0}), {3, 2}, rank, 6);
            REQUIRE_OK(halo_domain_fold(plain.get(), 1, HALO_SIDE_HIGH, 0, pivot, &folded));
            count += count_owned(own(folded), points, HALO_SHARED_KEEP);
        }
        return count;
    };
    CHECK(places(HALO_PIVOT_CENTER, {center, center}) == 24 + 5);
    CHECK(places(HALO_PIVOT_CENTER, {high, center}) == 24 + 4);
    CHECK(places(HALO_PIVOT_CENTER, {center, high}) == 24);
    CHECK(places(HALO_PIVOT_CENTER, {both, both}) == 32);
    CHECK(places(HALO_PIVOT_CORNER, {center, center}) == 32);
    CHECK(places(HALO_PIVOT_CORNER, {high, high}) == 24 + 5);
    CHECK(places(HALO_PIVOT_CORNER, {center, both}) == 32 + 4);
}
