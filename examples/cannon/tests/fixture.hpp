// A multiply of small integers, with its result worked out element by element.
#ifndef CANNON_TESTS_FIXTURE_HPP
#define CANNON_TESTS_FIXTURE_HPP

#include "cannon.h"
#include "support/catch.hpp"
#include "support/world.hpp"

#include <complex>
#include <functional>
#include <vector>

#define REQUIRE_TRUE(call)                                                                                             \
    do {                                                                                                               \
        if (!(call)) FAIL(#call ": " << cannon_error());                                                               \
        SUCCEED();                                                                                                     \
    } while (0)

using Number = std::complex<double>;

using oracle::my_rank;
using oracle::rank_count;
using oracle::sum_over_ranks;

// Opens the GPU that TEST_GPU names, or any.
void open_gpu();

// On the GPU if TEST_CANNON_GPU is set.
cannon_problem problem_of(int m, int n, int k, halo_datatype type, int block = 0);

// The blocks along one dimension.
struct Cuts {
    Cuts() = default;
    Cuts(int extent, int side, cannon_sizes list);

    std::vector<int> number;   // by index
    std::vector<int> first{0}; // by number, and the extent last
};

class Fixture {
public:
    // Of a sparse matrix's blocks, about `percent` in a hundred exist.
    explicit Fixture(const cannon_problem &wanted, int percent = 50);
    Fixture(const Fixture &) = delete;
    ~Fixture() { cannon_destroy(c); }

    cannon_stats multiply(Number alpha, Number beta, decltype(cannon_multiply) *call = cannon_multiply);

    // The element that the matrix was given.
    Number given(cannon_matrix matrix, int row, int column) const;

    // An element of A B, without the pairs of blocks whose norms multiply to less than `filter`.
    Number product(int row, int column, double filter) const;

    // The elements of a matrix, over all ranks, that are further than `tolerance` from what is expected.
    int64_t count_wrong(cannon_matrix matrix, const std::function<Number(int, int)> &expected,
                        double tolerance = 0) const;

    // The bytes of this rank's blocks.
    int64_t stored_bytes(cannon_matrix matrix) const;

    bool exists(cannon_matrix matrix, int row, int column) const;

    cannon *c = nullptr;
    cannon_problem problem;

private:
    int rows(cannon_matrix matrix) const { return matrix == CANNON_B ? problem.k : problem.m; }
    int columns(cannon_matrix matrix) const { return matrix == CANNON_A ? problem.k : problem.n; }
    const Cuts &row_cuts(cannon_matrix matrix) const { return matrix == CANNON_B ? k_ : m_; }
    const Cuts &column_cuts(cannon_matrix matrix) const { return matrix == CANNON_A ? k_ : n_; }
    double norm(cannon_matrix matrix, int row, int column) const;
    void fill(cannon_matrix matrix);

    int percent_;
    Cuts m_, n_, k_;
};

// Multiplies twice, and requires every element to be exact.
void require_exact(const cannon_problem &problem, int percent = 50);

bool reason_has(const char *words);

#endif
