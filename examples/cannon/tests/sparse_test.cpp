// Blocks of several sizes, threads, and chains of products.
#include "check.h"
#include "fixture.hpp"

#include <numeric>

namespace {

using Sizes = std::vector<int>;

// The lists must outlive the problem.
cannon_problem listed(const Sizes &m, const Sizes &n, const Sizes &k, halo_datatype type) {
    const auto sum = [](const Sizes &sizes) { return std::accumulate(sizes.begin(), sizes.end(), 0); };
    cannon_problem problem = problem_of(sum(m), sum(n), sum(k), type);
    problem.m_blocks = {int(m.size()), m.data()};
    problem.n_blocks = {int(n.size()), n.data()};
    problem.k_blocks = {int(k.size()), k.data()};
    return problem;
}

const Sizes rows = {13, 5, 5, 1, 4}, columns = {2, 9, 5, 3}, depths = {5, 1, 13, 5, 2, 3, 4};

// The places and the bytes of this rank's blocks of C, in their order.
std::string bits_of(const cannon *c) {
    std::string bits;
    for (int64_t i = 0; i < cannon_block_count(c, CANNON_C); i++) {
        const cannon_block block = cannon_block_at(c, CANNON_C, i);
        bits += std::to_string(block.row) + "," + std::to_string(block.column);
        bits.append(static_cast<const char *>(block.data),
                    block.stride * block.columns * halo_datatype_size(cannon_problem_of(c)->type));
    }
    return bits;
}

} // namespace

TEST_CASE("listed sizes are exact in every type, with and without a filter", "[exact]") {
    for (const halo_datatype type : {HALO_TYPE_F32, HALO_TYPE_F64, HALO_TYPE_C64, HALO_TYPE_C128})
        require_exact(listed(rows, columns, depths, type), 70);
    cannon_problem problem = listed(rows, columns, depths, HALO_TYPE_F64);
    problem.filter = 100.3;
    Fixture f(problem, 80);
    const cannon_stats stats = f.multiply(1, 0);
    REQUIRE(sum_over_ranks(stats.skipped) > 0);
    REQUIRE(sum_over_ranks(stats.products) > 0);
    REQUIRE(f.count_wrong(CANNON_C, [&](int i, int j) { return f.product(i, j, problem.filter); }) == 0);
}

TEST_CASE("a list may stand beside one side, and small blocks beside large ones", "[shapes]") {
    cannon_problem problem = problem_of(10, 11, 33, HALO_TYPE_F64, 4);
    problem.k_blocks = {int(depths.size()), depths.data()};
    require_exact(problem);
    require_exact(listed({65, 2}, {3, 1}, {65, 64}, HALO_TYPE_F64), 100);
    require_exact(listed({3}, {65, 2}, {3, 65}, HALO_TYPE_F32), 100);
}

TEST_CASE("each rank gets its share of each size, and flops count the true sizes", "[host]") {
    Sizes water;
    for (int i = 0; i < rank_count(); i++) water.insert(water.end(), {13, 5});
    cannon_problem problem = listed(water, columns, depths, HALO_TYPE_F64);
    problem.grid[0] = rank_count();
    problem.grid[1] = 1;
    Fixture f(problem, 100);
    REQUIRE(f.problem.block == 13);
    REQUIRE(f.multiply(1, 0).flops == 2 * 18 * 19 * 33);
}

TEST_CASE("bad lists are refused", "[host]") {
    cannon *c = nullptr;
    cannon_problem problem = listed(rows, columns, depths, HALO_TYPE_F64);
    problem.n = 20;
    REQUIRE((!cannon_create(MPI_COMM_WORLD, &problem, &c) && reason_has("along N add up to 19, but N is 20")));
    problem.n_blocks = {};
    REQUIRE((!cannon_create(MPI_COMM_WORLD, &problem, &c) && reason_has("only 2 of")));
    const int sizes[] = {21, -1};
    problem.n_blocks = {2, sizes};
    REQUIRE((!cannon_create(MPI_COMM_WORLD, &problem, &c) && reason_has("block 1 along N has a size of -1")));
}

// Its bands are cut along K, and its columns need two passes of the sort.
TEST_CASE("a wide product is exact on several threads", "[threads]") {
    cannon_problem problem = problem_of(9, 2500, 24, HALO_TYPE_F32, 1);
    problem.threads = 3;
    Fixture f(problem, 90);
    f.multiply(1, 2);
    REQUIRE(f.count_wrong(CANNON_C, [&](int i, int j) { return f.product(i, j, 0) + 2.0 * f.given(CANNON_C, i, j); }) ==
            0);
}

TEST_CASE("the number of threads changes no bit", "[threads]") {
    for (const halo_datatype type : {HALO_TYPE_F64, HALO_TYPE_C64}) {
        std::string first;
        for (const int threads : {1, 2, 5}) {
            cannon_problem problem = problem_of(60, 400, 400, type, 2);
            problem.threads = threads;
            Fixture f(problem, 95);
            f.multiply(1.0 / 3, 0.7); // which round at every step
            if (threads == 1) first = bits_of(f.c);
            REQUIRE((bits_of(f.c) == first));
        }
    }
}

TEST_CASE("a drop takes the blocks below its limit, and the check allows for no more than that", "[host]") {
    cannon_problem problem = problem_of(12, 14, 3, HALO_TYPE_F64, 1);
    problem.filter = 0.5;
    for (const double least : {5.0, 1e9}) {
        Fixture f(problem, 100);
        check *test = nullptr;
        REQUIRE_TRUE(check_begin(f.c, {1, 0}, {0, 0}, &test));
        f.multiply(1, 0);
        const int64_t before = cannon_block_count(f.c, CANNON_C);
        cannon_loss loss{};
        REQUIRE_TRUE(cannon_drop(f.c, least, &loss));
        REQUIRE(sum_over_ranks(loss.blocks) > 0);
        REQUIRE(loss.blocks == before - cannon_block_count(f.c, CANNON_C));
        const auto kept = [&](int i, int j) { return std::abs(f.product(i, j, 0)) < least ? 0 : f.product(i, j, 0); };
        REQUIRE(f.count_wrong(CANNON_C, kept) == 0);
        REQUIRE(check_end(test, f.c, 0, loss.norms).passed == (least == 5));
        f.multiply(1, 1);
        REQUIRE(f.count_wrong(CANNON_C, [&](int i, int j) { return f.product(i, j, 0) + kept(i, j); }) == 0);
    }
}

TEST_CASE("one product becomes the factors of the next, on another grid", "[shapes]") {
    Fixture f(listed(rows, rows, depths, HALO_TYPE_C128), 40);
    f.multiply(1, 0);
    cannon_problem problem = listed(rows, rows, rows, HALO_TYPE_C128);
    problem.grid[0] = rank_count();
    problem.grid[1] = 1;
    Fixture next(problem, 0);
    cannon_destroy(next.c);
    next.c = nullptr;
    REQUIRE_TRUE(cannon_create(MPI_COMM_WORLD, &problem, &next.c));
    REQUIRE((!cannon_copy(f.c, CANNON_A, next.c, CANNON_A) && reason_has("33 columns to 28")));
    std::vector<Number> product(28 * 28);
    for (int i = 0; i < 28 * 28; i++) product[i] = f.product(i / 28, i % 28, 0);
    REQUIRE_TRUE(cannon_copy(f.c, CANNON_C, next.c, CANNON_A) && cannon_copy(f.c, CANNON_C, next.c, CANNON_B));
    REQUIRE_TRUE(cannon_commit(next.c));
    next.multiply(1, 0);
    REQUIRE(next.count_wrong(CANNON_C, [&](int i, int j) {
        Number sum = 0;
        for (int l = 0; l < 28; l++) sum += product[i * 28 + l] * product[l * 28 + j];
        return sum;
    }) == 0);

    Fixture other(listed({5, 13, 5, 1, 4}, rows, rows, HALO_TYPE_C128), 0);
    REQUIRE((!cannon_copy(f.c, CANNON_C, other.c, CANNON_C) && reason_has("cut otherwise")));
    REQUIRE((!cannon_copy(next.c, CANNON_C, f.c, CANNON_A) && reason_has("28 columns to 33")));
}
