#include "fixture.hpp"

#include "gpu.h"

#include <algorithm>
#include <cstdlib>

void open_gpu() {
    if (gpu_vendor_in_use() != GPU_ANY) return;
    const char *name = std::getenv("TEST_GPU");
    const gpu_vendor vendor = name == nullptr ? GPU_ANY : name == std::string("hip") ? GPU_HIP : GPU_CUDA;
    if (!gpu_open(vendor, 0)) FAIL(gpu_error());
}

cannon_problem problem_of(int m, int n, int k, halo_datatype type, int block) {
    cannon_problem problem{};
    problem.m = m;
    problem.n = n;
    problem.k = k;
    problem.type = type;
    problem.block = block;
    problem.threads = 1;
    problem.on_gpu = std::getenv("TEST_CANNON_GPU") != nullptr;
    if (problem.on_gpu) open_gpu();
    return problem;
}

static unsigned scramble(int salt, int row, int column) {
    const unsigned x = (salt * 7919U + row) * 2654435761U + column * 40503U;
    return (x ^ x >> 15) * 2246822519U >> 12;
}

Cuts::Cuts(int extent, int side, cannon_sizes list) {
    for (int block = 0; int(number.size()) < extent && (side > 0 || list.count > 0); block++) {
        number.resize(std::min<size_t>(extent, number.size() + (list.count > 0 ? list.sizes[block] : side)), block);
        first.push_back(int(number.size()));
    }
}

Fixture::Fixture(const cannon_problem &wanted, int percent) : problem(wanted), percent_(percent) {
    REQUIRE_TRUE(cannon_create(MPI_COMM_WORLD, &wanted, &c));
    problem = *cannon_problem_of(c);
    m_ = Cuts(wanted.m, wanted.block, wanted.m_blocks);
    n_ = Cuts(wanted.n, wanted.block, wanted.n_blocks);
    k_ = Cuts(wanted.k, wanted.block, wanted.k_blocks);
    for (const cannon_matrix matrix : {CANNON_A, CANNON_B, CANNON_C}) fill(matrix);
    REQUIRE_TRUE(cannon_commit(c));
}

void Fixture::fill(cannon_matrix matrix) {
    for (int j = 0; j < columns(matrix); j++) {
        for (int i = 0; i < rows(matrix); i++) {
            cannon_block block{};
            if (exists(matrix, i, j) && !cannon_block_touch(c, matrix, i, j, &block)) FAIL(cannon_error());
            if (block.data == nullptr) continue;
            const Number x = given(matrix, i, j);
            cannon_set(problem.type, block.data, i - block.row + (j - block.column) * block.stride,
                       {x.real(), x.imag()});
        }
    }
}

cannon_stats Fixture::multiply(Number alpha, Number beta, decltype(cannon_multiply) *call) {
    cannon_stats stats{};
    REQUIRE_TRUE(call(c, {alpha.real(), alpha.imag()}, {beta.real(), beta.imag()}, &stats));
    return stats;
}

bool Fixture::exists(cannon_matrix matrix, int row, int column) const {
    if (problem.block == 0) return true;
    return int(scramble(matrix, row_cuts(matrix).number[row], column_cuts(matrix).number[column]) % 100) < percent_;
}

Number Fixture::given(cannon_matrix matrix, int row, int column) const {
    if (!exists(matrix, row, column)) return 0;
    const double im = cannon_is_complex(problem.type) ? scramble(matrix + 6, row, column) % 5 - 2.0 : 0;
    return {scramble(matrix + 3, row, column) % 9 - 4.0, im};
}

double Fixture::norm(cannon_matrix matrix, int row, int column) const {
    const Cuts &down = row_cuts(matrix), &across = column_cuts(matrix);
    double squares = 0;
    for (int i = down.first[down.number[row]]; i < down.first[down.number[row] + 1]; i++)
        for (int j = across.first[across.number[column]]; j < across.first[across.number[column] + 1]; j++)
            squares += std::norm(given(matrix, i, j));
    return std::sqrt(squares);
}

Number Fixture::product(int row, int column, double filter) const {
    Number sum = 0;
    for (int l = 0; l < problem.k; l++)
        if (filter == 0 || norm(CANNON_A, row, l) * norm(CANNON_B, l, column) >= filter)
            sum += given(CANNON_A, row, l) * given(CANNON_B, l, column);
    return sum;
}

int64_t Fixture::count_wrong(cannon_matrix matrix, const std::function<Number(int, int)> &expected,
                             double tolerance) const {
    int64_t right = 0;
    for (int j = 0; j < columns(matrix); j++) {
        for (int i = 0; i < rows(matrix); i++) {
            const cannon_block block = cannon_block_find(c, matrix, i, j);
            if (block.owner != my_rank()) continue;
            cannon_scalar x{};
            if (block.data != nullptr)
                x = cannon_get(problem.type, block.data, i - block.row + (j - block.column) * block.stride);
            if (std::abs(Number(x.re, x.im) - expected(i, j)) <= tolerance) right++;
        }
    }
    return int64_t{rows(matrix)} * columns(matrix) - sum_over_ranks(right);
}

int64_t Fixture::stored_bytes(cannon_matrix matrix) const {
    int64_t elements = 0;
    for (int64_t i = 0; i < cannon_block_count(c, matrix); i++) {
        const cannon_block block = cannon_block_at(c, matrix, i);
        elements += block.stride * (problem.block != 0 ? std::min(problem.block, columns(matrix)) : block.columns);
    }
    return elements * int64_t(halo_datatype_size(problem.type));
}

// The second multiply shows that A and B kept their values, and that the plans run again.
void require_exact(const cannon_problem &problem, int percent) {
    CAPTURE(problem.m, problem.n, problem.k, problem.type, problem.block, problem.grid[0], percent);
    Fixture f(problem, percent);
    const Number alpha(2, cannon_is_complex(problem.type) ? -1 : 0), beta(-3, alpha.imag());
    f.multiply(alpha, beta);
    REQUIRE(f.count_wrong(CANNON_C, [&](int i, int j) {
        return alpha * f.product(i, j, 0) + beta * f.given(CANNON_C, i, j);
    }) == 0);
    const cannon_stats stats = f.multiply(1, 0, cannon_multiply_apart);
    REQUIRE(f.count_wrong(CANNON_C, [&](int i, int j) { return f.product(i, j, 0); }) == 0);
    if (f.problem.block != 0) return;
    REQUIRE(sum_over_ranks(int64_t(stats.flops)) ==
            int64_t{cannon_is_complex(problem.type) ? 8 : 2} * problem.m * problem.n * problem.k);
}

bool reason_has(const char *words) {
    return std::string(cannon_error()).find(words) != std::string::npos;
}
