// Placement, and planning for many ranks, blocks, fields and cells. "[figures]" prints the manual's numbers.
#include "plan/loads.hpp"

#include <algorithm>
#include <cstdio>
#include <numeric>
#include <set>

namespace {

constexpr int ones[] = {1, 1, 1};

// The faces of cells that lie between groups of `group` ranks, over the whole grid.
int64_t faces_between(const Domain &domain, const Ints &blocks, int group) {
    const halo_shape *shape = halo_domain_shape(domain.get());
    const int64_t *size = halo_domain_block(domain.get(), 0)->count;
    int64_t faces = 0;
    for (Numbers cell : indices_of(Numbers(blocks.begin(), blocks.end()))) {
        for (int a = 0; a < shape->ndim; a++) cell[a] *= size[a];
        for (int a = 0; a < shape->ndim; a++) {
            Numbers next = cell;
            next[a] += size[a];
            const int one = halo_domain_owner(domain.get(), cell.data()),
                      other = halo_domain_owner(domain.get(), next.data());
            if (other >= 0 && one / group != other / group) faces += size[0] * size[1] * size[2] / size[a];
        }
    }
    return faces;
}

// For grids that the blocks divide.
Ints blocks_of(const Domain &domain) {
    const halo_shape *shape = halo_domain_shape(domain.get());
    Ints blocks;
    for (int a = 0; a < shape->ndim; a++)
        blocks.push_back(int(shape->cells[a] / halo_domain_block(domain.get(), 0)->count[a]));
    return blocks;
}

// 64 nodes of 128 ranks, in NUMA domains of 16. MPI_Dims_create() gives 8,192 ranks as 32 x 16 x 16.
Numbers faces_on_cluster(const Numbers &cells, int group) {
    const halo_shape shape = shape_of(cells, {1, 1, 1});
    const Domain placed = split(shape, {}, 0, 8192, 128, 16), plain = split(shape, {32, 16, 16}, 0, 8192);
    return {faces_between(placed, blocks_of(placed), group), faces_between(plain, blocks_of(plain), group)};
}

// The shortest time of several runs, and the memory of one more.
void print_cost(const char *what, int runs, const std::function<Cost()> &run) {
    double best = 1e9;
    for (int i = 0; i < runs; i++) best = std::min(best, run().seconds);
    Cost::weighs = true;
    std::printf("%-44s %10.3f ms %10.0f KiB\n", what, 1e3 * best, run().bytes / 1024);
    Cost::weighs = false;
}

} // namespace

TEST_CASE("an even split tiles the grid, wherever the ranks sit") {
    for (unsigned seed = 0; seed < 60; seed++) {
        INFO("seed " << seed);
        Dice dice(seed);
        const int per_numa = dice.roll(1, 3), per_node = per_numa * dice.roll(1, 3),
                  nranks = per_node * dice.roll(1, 4);
        const Numbers cells{dice.roll(1, 9), dice.roll(1, 9), dice.roll(1, 9)};
        const halo_shape shape = shape_of(cells, {0, 1, 0});
        const Ints rank_at = dice.shuffled(nranks), ranks{0, dice.one_in(3) ? per_node : 0, 0};
        std::vector<Domain> domains;
        int64_t covered = 0;
        for (int seat = 0; seat < nranks; seat++) {
            const halo_seating seating{nranks, per_node, per_numa, seat, rank_at.data()};
            halo_domain *made;
            REQUIRE_OK(halo_domain_split(&shape, ranks.data(), HALO_ORDER_C, rank_at[seat], &seating, &made));
            const halo_block *block = halo_domain_block(domains.emplace_back(own(made)).get(), 0);
            for (Numbers cell : indices_of(Numbers(block->count, block->count + 3))) {
                for (int a = 0; a < 3; a++) cell[a] += block->first[a];
                cell[1] -= 2 * cells[1];
                covered += halo_domain_owner(domains[0].get(), cell.data()) == rank_at[seat];
            }
        }
        REQUIRE(covered == cells[0] * cells[1] * cells[2]);
        REQUIRE(halo_domain_owner(domains[0].get(), Numbers{cells[0], 0, 0}.data()) == -1);
    }
}

TEST_CASE("ranks that are given lie as in a Cartesian communicator, and the first blocks are larger") {
    const halo_shape shape = shape_of({5, 7}, {0, 0});
    const Domain domain = split(shape, {2, 3}, 4, 6, 2);
    const halo_block *block = halo_domain_block(domain.get(), 0);
    CHECK(Numbers{block->first[0], block->first[1], block->count[0], block->count[1]} == Numbers{3, 3, 2, 2});
}

TEST_CASE("placement cuts small surfaces, spares the fastest axis and leaves no block empty") {
    const auto blocks = [](const Numbers &cells, int nranks) {
        return blocks_of(split(shape_of(cells, Ints(cells.size())), {}, 0, nranks, nranks));
    };
    CHECK(blocks({64, 64, 64}, 2) == Ints{2, 1, 1});
    CHECK(blocks({64, 64, 64}, 8) == Ints{2, 2, 2});
    CHECK(blocks({12, 1200}, 6) == Ints{1, 6});
    CHECK(blocks({4, 5}, 5) == Ints{1, 5});

    const halo_shape square = shape_of({8, 8}, {1, 1});
    const halo_seating seating{2, 2, 2, 0, nullptr};
    halo_domain *fortran;
    REQUIRE_OK(halo_domain_split(&square, nullptr, HALO_ORDER_FORTRAN, 0, &seating, &fortran));
    CHECK(blocks_of(own(fortran)) == Ints{1, 2});
}

TEST_CASE("a remembered split is not given for another question") {
    const auto after_a_square = [](const Numbers &cells, const Ints &periodic, const Ints &ranks, int nranks) {
        REQUIRE(blocks_of(split(shape_of({8, 8}, {0, 0}), {}, 0, 2, 2)) == Ints{2, 1});
        return blocks_of(split(shape_of(cells, periodic), ranks, 0, nranks, nranks));
    };
    CHECK(after_a_square({8, 80}, {0, 0}, {}, 2) == Ints{1, 2});
    CHECK(after_a_square({8, 8}, {1, 0}, {}, 2) == Ints{1, 2});
    CHECK(after_a_square({8, 8}, {0, 0}, {1, 0}, 2) == Ints{1, 2});
    CHECK(after_a_square({8, 8}, {0, 0}, {}, 4) == Ints{2, 2});
}

TEST_CASE("nodes get cubes, where rank order gives them slabs") {
    const int64_t plane = 2048 * 2048;
    CHECK(faces_on_cluster({2048, 2048, 2048}, 128) == Numbers{12 * plane, 34 * plane});
    CHECK(faces_on_cluster({2048, 2048, 2048}, 16) == Numbers{24 * plane, 48 * plane});
}

TEST_CASE("a rank's plan and letters do not grow with the ranks or the cells, and in step with the fields") {
    const Neighbourhood few({2, 2, 2}, 8, 1), many({16, 16, 16}, 8, 1), million({128, 128, 64}, 8, 1);
    const Neighbourhood large({16, 16, 16}, 80, 1), crowded({16, 16, 16}, 8, 10);
    for (const Neighbourhood *one : {&few, &many, &million, &large}) {
        CHECK(one->rank.copies() == 2 * 26);
        CHECK(one->rank.schedule.nsends == (one == &few ? 7 : 26));
        CHECK(one->rank.letters <= 2 * 26);
        CHECK(one->rank.letter_bytes <= many.rank.letter_bytes);
    }
    CHECK(crowded.rank.copies() == 10 * many.rank.copies());
    CHECK(crowded.rank.schedule.nsends == 26);
    CHECK(crowded.rank.letter_bytes <= 10 * many.rank.letter_bytes);

    const Domain placed = split(shape_of({1024, 1024, 512}, {1, 1, 1}), {}, 777777, 1 << 20, 128, 16);
    CHECK(neighbours(placed).size() == 27);
}

TEST_CASE("a star's images of the grid add up over the axes, and a box's multiply") {
    const Domain domain = split(shape_of({1, 1, 1}, {1, 1, 1}), {}, 0, 1);
    const halo_view view = dense(nullptr, {61, 61, 61});
    const int width[] = {30, 30, 30};
    World star(1), corner(1);
    for (World *world : {&star, &corner})
        REQUIRE_OK(
            halo_spec_add_grid((*world)[0].spec, domain.get(), 1, &view, nullptr, width, width, HALO_STENCIL_STAR));
    REQUIRE_OK(star.commit());
    CHECK(star[0].copies() == 6 * 30);
    REQUIRE_OK(halo_spec_add_direction(corner[0].spec, 0, ones, 0, nullptr));
    REQUIRE_FAILS(corner.commit(), HALO_ERR_ARGUMENT, "131072");
}

TEST_CASE("a rank among 10^5 blocks asks only its neighbours") {
    const std::vector<halo_block> blocks = cube_of_blocks(47, 1000);
    const Domain domain = domain_of(blocks, 47, 500);
    World world(1000);
    add_fields(world[500], domain);
    std::set<int> near;
    for (int block = 0; block < halo_domain_block_count(domain.get()); block++) near.merge(neighbours(domain, block));

    Rank &rank = world[500];
    REQUIRE_OK(halo_planner_create(rank.spec, nullptr, nullptr, &rank.planner));
    REQUIRE_OK(halo_planner_step(rank.planner, &rank.inbox, &rank.outbox));
    std::set<int> asked;
    for (size_t i = 0; i < rank.outbox.count; i++) asked.insert(rank.outbox.items[i].peer);
    CHECK(asked == near);
}

TEST_CASE("the directory spreads its numbers, and each rank hears from few") {
    const int nranks = 64;
    const int64_t nowned = 8192, first_of_next = GENERATE(int64_t{8192}, int64_t{1} << 32);
    World world(nranks);
    for (int rank = 0; rank < nranks; rank++) {
        Numbers owned(nowned), ghosts(100);
        std::iota(owned.begin(), owned.end(), rank * first_of_next);
        std::iota(ghosts.begin(), ghosts.end(), (rank + 1) % nranks * first_of_next);
        const halo_view view = dense(nullptr, {nowned + 100});
        REQUIRE_OK(
            halo_spec_add_numbered(world[rank].spec, &view, HALO_TYPE_I64, nowned, owned.data(), 100, ghosts.data()));
    }
    REQUIRE_OK(world.commit());
    for (int rank = 0; rank < nranks; rank++) {
        REQUIRE(world[rank].letters < nranks / 3);
        REQUIRE(world[rank].letter_bytes < 8 * nowned / 2);
        REQUIRE(world[rank].copies() == 2);
    }
}

TEST_CASE("the cost of planning", "[.figures]") {
    const auto field = [](const char *what, const Ints &ranks, int64_t block, int fields) {
        print_cost(what, 20, [&] { return Neighbourhood(ranks, block, fields).rank.cost; });
    };
    field("a field on 8 ranks", {2, 2, 2}, 64, 1);
    field("a field on 4,096 ranks", {16, 16, 16}, 64, 1);
    field("a field on 1,048,576 ranks", {128, 128, 64}, 64, 1);
    field("a field of ten times the cells, on 4,096", {16, 16, 16}, 138, 1);
    field("10 fields on 4,096 ranks", {16, 16, 16}, 64, 10);
    field("100 fields on 4,096 ranks", {16, 16, 16}, 64, 100);
    print_cost("placing 8 ranks", 9, [] { return cost_of_placing(8); });
    print_cost("placing 4,096 ranks", 9, [] { return cost_of_placing(4096); });
    print_cost("placing 1,048,576 ranks", 9, [] { return cost_of_placing(1 << 20); });
    print_cost("a grid of 10,648 blocks", 3, [] { return cost_of_blocks(22, false); });
    print_cost("a grid of 103,823 blocks", 3, [] { return cost_of_blocks(47, false); });
    print_cost("a field on 1,000 blocks of one rank", 3, [] { return cost_of_blocks(10, true); });
    print_cost("a field on 10,648 blocks of one rank", 2, [] { return cost_of_blocks(22, true); });
    print_cost("1,000 interleaved faces", 3, [] { return cost_of_faces(1000); });
    print_cost("10,000 interleaved faces", 3, [] { return cost_of_faces(10000); });
    print_cost("10^5 shuffled numbers and ghosts", 3, [] { return cost_of_numbers(100000); });
    print_cost("10^6 shuffled numbers and ghosts", 2, [] { return cost_of_numbers(1000000); });
    for (const Numbers &cells : {Numbers{2048, 2048, 2048}, Numbers{4096, 4096, 256}}) {
        for (const int group : {128, 16}) {
            const Numbers faces = faces_on_cluster(cells, group);
            std::printf("%d x %d x %d doubles, between groups of %d: %.0f MiB placed, %.0f MiB in rank order\n",
                        int(cells[0]), int(cells[1]), int(cells[2]), group, double(faces[0]) * 16 / 0x100000,
                        double(faces[1]) * 16 / 0x100000);
        }
    }
}
