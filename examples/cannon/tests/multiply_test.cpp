// The library, on the host or, with TEST_CANNON_GPU, on a GPU.
#include "check.h"
#include "fixture.hpp"

#include <array>
#include <cmath>
#include <set>

namespace {

constexpr halo_datatype types[] = {HALO_TYPE_F32, HALO_TYPE_F64, HALO_TYPE_C64, HALO_TYPE_C128};

} // namespace

TEST_CASE("every type is exact, dense and sparse", "[exact]") {
    for (const halo_datatype type : types)
        for (const int block : {0, 4}) require_exact(problem_of(23, 19, 29, type, block));
}

TEST_CASE("every grid is exact", "[shapes]") {
    for (int rows = 1; rows <= rank_count(); rows++) {
        if (rank_count() % rows != 0) continue;
        for (const int block : {0, 3}) {
            cannon_problem problem = problem_of(17, 22, 31, HALO_TYPE_F64, block);
            problem.grid[0] = rows;
            problem.grid[1] = rank_count() / rows;
            problem.transpose = block == 0 ? CANNON_TRANSPOSE_YES : CANNON_TRANSPOSE_NO;
            require_exact(problem);
        }
    }
}

TEST_CASE("shapes that leave ranks empty are exact", "[shapes]") {
    using Shape = std::array<int, 3>;
    int count = 0;
    for (const Shape &s : {Shape{1, 1, 1}, Shape{2, 2, 40}, Shape{12, 9, 2}, Shape{5, 4, 0}, Shape{0, 3, 3}})
        for (const int block : {0, 5}) require_exact(problem_of(s[0], s[1], s[2], types[count++ % 4], block), 90);
    require_exact(problem_of(9, 9, 9, HALO_TYPE_F64, 2), 0);
}

TEST_CASE("a step that takes several pieces is exact", "[shapes]") {
    require_exact(problem_of(3, 4, 800 * rank_count(), HALO_TYPE_C64));
    require_exact(problem_of(40, 36, 50, HALO_TYPE_F64, 1), 85);
}

TEST_CASE("beta = 0 does not read C", "[host]") {
    Fixture f(problem_of(9, 9, 9, HALO_TYPE_F64));
    for (int64_t i = 0; i < cannon_block_count(f.c, CANNON_C); i++)
        cannon_set(HALO_TYPE_F64, cannon_block_at(f.c, CANNON_C, i).data, 0, {NAN, 0});
    f.multiply(1, 0);
    REQUIRE(f.count_wrong(CANNON_C, [&](int i, int j) { return f.product(i, j, 0); }) == 0);
}

TEST_CASE("the filter skips the products below it, and no others", "[exact]") {
    for (const halo_datatype type : {HALO_TYPE_F64, HALO_TYPE_C64}) {
        cannon_problem problem = problem_of(14, 13, 19, type, 2);
        problem.filter = 22.7; // its square is no whole number, so no two norms multiply to it
        Fixture f(problem, 70);
        const cannon_stats stats = f.multiply(1, 0);
        REQUIRE(sum_over_ranks(stats.skipped) > 0);
        REQUIRE(sum_over_ranks(stats.products) > 0);
        REQUIRE(f.count_wrong(CANNON_C, [&](int i, int j) { return f.product(i, j, problem.filter); }) == 0);
        const auto unfiltered = [&](int i, int j) { return f.product(i, j, 0); };
        REQUIRE(f.count_wrong(CANNON_C, unfiltered) > 0);
        REQUIRE(f.count_wrong(CANNON_C, unfiltered, 10 * problem.filter) == 0);
    }
}

TEST_CASE("only the blocks that exist are stored and sent", "[host]") {
    cannon_problem problem = problem_of(48, 48, 48, HALO_TYPE_F64, 4);
    problem.grid[0] = 1;
    problem.grid[1] = rank_count();
    Fixture f(problem, 15);
    const cannon_stats stats = f.multiply(1, 0);
    int64_t in_a = 0, products = 0;
    std::set<int> in_c;
    for (int i = 0; i < 48; i += 4) {
        for (int l = 0; l < 48; l += 4) {
            if (!f.exists(CANNON_A, i, l)) continue;
            in_a++;
            for (int j = 0; j < 48; j += 4)
                if (f.exists(CANNON_B, l, j)) products++, in_c.insert(i * 48 + j);
        }
    }
    REQUIRE(sum_over_ranks(cannon_block_count(f.c, CANNON_A)) == in_a);
    REQUIRE(sum_over_ranks(cannon_block_count(f.c, CANNON_C)) == int64_t(in_c.size()));
    REQUIRE(sum_over_ranks(stats.products) == products);
    const int64_t block_bytes = 16 * 8, index_bytes = 24;
    REQUIRE(sum_over_ranks(stats.bytes_sent) == in_a * (block_bytes + index_bytes) * (rank_count() - 1));
}

TEST_CASE("large panels travel in place", "[host]") {
    cannon_problem problem = problem_of(2048, rank_count(), 256 * rank_count(), HALO_TYPE_F64);
    problem.grid[0] = 1;
    problem.grid[1] = rank_count();
    cannon *c = nullptr;
    REQUIRE_TRUE(cannon_create(MPI_COMM_WORLD, &problem, &c));
    REQUIRE_TRUE(cannon_commit(c));
    const int64_t panel = 2048 * 256 * 8, buffers = std::min(rank_count() - 1, 2);
    CHECK(cannon_buffer_bytes(c) >= buffers * panel);
    CHECK(cannon_buffer_bytes(c) < buffers * panel + panel / 2);
    cannon_destroy(c);
}

TEST_CASE("the check passes a right result, and finds one wrong element", "[host]") {
    for (const double error : {0.0, 0.25, double{NAN}}) {
        CAPTURE(error);
        Fixture f(problem_of(21, 20, 19, HALO_TYPE_C64, error > 0 ? 4 : 0), 100);
        check *test = nullptr;
        REQUIRE_TRUE(check_begin(f.c, {0.1, 0.3}, {0.7, 0}, &test));
        f.multiply({0.1, 0.3}, 0.7);
        const cannon_block block = cannon_block_find(f.c, CANNON_C, 20, 19);
        if (block.data != nullptr)
            static_cast<float *>(block.data)[2 * (20 - block.row + (19 - block.column) * block.stride) + 1] +=
                float(error);
        const check_result result = check_end(test, f.c, 0, 0);
        REQUIRE(result.passed == (error == 0));
        if (!result.passed) REQUIRE(result.row == 20);
    }
}

TEST_CASE("blocks beyond the limit on memory are refused", "[host]") {
    cannon_problem problem = problem_of(2, 6, 2, HALO_TYPE_F64, 2);
    problem.most_bytes = 2 * 32;
    cannon *c = nullptr;
    cannon_block block{};
    REQUIRE_TRUE(cannon_create(MPI_COMM_SELF, &problem, &c));
    for (const int column : {0, 1, 2}) REQUIRE_TRUE(cannon_block_touch(c, CANNON_B, 0, column, &block));
    REQUIRE((!cannon_block_touch(c, CANNON_B, 0, 4, &block) && reason_has("no memory for another block of 2 by 2")));
    cannon_destroy(c);
}

TEST_CASE("mistakes are refused with a reason", "[host]") {
    cannon *c = nullptr;
    cannon_problem problem = problem_of(4, 4, my_rank() == rank_count() - 1 ? -4 : 4, HALO_TYPE_F64);
    REQUIRE((!cannon_create(MPI_COMM_WORLD, &problem, &c) && reason_has("k = -4")));
    problem = problem_of(4, 4, 4, HALO_TYPE_I32);
    REQUIRE((!cannon_create(MPI_COMM_WORLD, &problem, &c) && reason_has("none of F32")));
    problem = problem_of(4, 4, 4, HALO_TYPE_F32, 2);
    problem.grid[0] = problem.grid[1] = 5;
    REQUIRE((!cannon_create(MPI_COMM_WORLD, &problem, &c) && reason_has("5 by 5")));

    Fixture f(problem_of(4, 4, 4, HALO_TYPE_F32, 2), 0);
    cannon_block block{};
    REQUIRE((!cannon_block_touch(f.c, CANNON_C, 4, 0, &block) && reason_has("(4, 0) is outside")));
    if (my_rank() == 0) REQUIRE((!cannon_block_touch(f.c, CANNON_A, 0, 0, &block) && reason_has("after commit")));
    REQUIRE((!cannon_multiply(f.c, {1, 1}, {0, 0}, nullptr) && reason_has("real alpha")));
}
