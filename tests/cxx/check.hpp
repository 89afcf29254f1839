// What the tests of the C++ interface share. They run on two ranks.
#ifndef HALO_TESTS_CXX_CHECK_HPP
#define HALO_TESTS_CXX_CHECK_HPP

#include <halo/halo.hpp>

#include <cstdio>

inline int rank, other;

inline void require(bool holds, const char *what, int line) {
    if (holds) return;
    std::fprintf(stderr, "FAILED on rank %d, line %d: %s\n", rank, line, what);
    MPI_Abort(MPI_COMM_WORLD, 1);
}

template <class Call>
bool throws(Call call, halo_status status, const char *words) {
    try {
        call();
    } catch (const halo::error &error) {
        std::printf("%s\n", error.what());
        return error.status() == status && std::string(error.what()).find(words) != std::string::npos;
    }
    return false;
}

#define CHECK(...) require((__VA_ARGS__), #__VA_ARGS__, __LINE__)
#define CHECK_THROWS(call, status, words) CHECK(throws([&] { call; }, status, words))

template <class Tests>
int run(Tests tests) {
    MPI_Init(nullptr, nullptr);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    other = 1 - rank;
    const halo::context ctx(MPI_COMM_WORLD, "log=off");
    tests(ctx);
    return MPI_Finalize();
}

// `array` has 5 by 6 elements, which `at(i, j)` reaches. It takes part in a plan, in messages and in a collective.
template <class Array, class At>
void exercise(const halo::context &ctx, const Array &array, At at) {
    const auto value = [](int row, int column) { return 10 * ((row + 6) % 6) + (column + 4) % 4; };
    const auto for_all = [](auto visit) {
        for (int i = 0; i < 5; i++)
            for (int j = 0; j < 6; j++) visit(i, j);
    };
    for_all([&](int i, int j) { at(i, j) = i % 4 && j % 5 ? value(3 * rank + i - 1, j - 1) : -1; });
    const halo::grid grid(ctx, {6, 4}, {1, 1}, {2, 1});
    halo::plan plan(ctx);
    plan.add_field(grid, array, 1);
    plan.commit();
    plan.exchange();
    for_all([&](int i, int j) { CHECK(at(i, j) == value(3 * rank + i - 1, j - 1)); });

    const halo::communicator comm(ctx, MPI_COMM_WORLD);
    int plain[5][6];
    halo::request sent = comm.isend(array, other);
    MPI_Recv(plain, 30, MPI_INT, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    sent.wait();
    for_all([&](int i, int j) { CHECK(plain[i][j] == value(3 * other + i - 1, j - 1)); });

    comm.allreduce(plain, array, MPI_SUM);
    for_all([&](int i, int j) { CHECK(at(i, j) == value(i - 1, j - 1) + value(i + 2, j - 1)); });
}

#endif
