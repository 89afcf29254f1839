// Patterns and updates from C++.
#include "cxx/check.hpp"

namespace {

// Four cells of a line of eight, with two ghosts on each side.
template <class T>
std::vector<T> cells() {
    std::vector<T> made(8, -1);
    for (int i = 0; i < 4; i++) made[2 + i] = static_cast<T>(4 * rank + i + 1);
    return made;
}

template <class T>
bool is(const std::vector<T> &found, const std::vector<T> &on_0, const std::vector<T> &on_1) {
    return found == (rank == 0 ? on_0 : on_1);
}

void test_updates(const halo::context &ctx) {
    halo::grid grid(ctx, {8}, {0});
    const halo::pattern plain(grid, 2), walled(grid, {HALO_POINTS_CENTER}, 2);
    walled.set_wall_value(0, HALO_SIDE_LOW, 9.0);

    auto t = cells<double>();
    auto k = cells<int>();
    halo::update_like(grid, {t, k}, {plain, walled}, 1, "tracers");
    CHECK(is<double>(t, {-1, -1, 1, 2, 3, 4, 5, -1}, {-1, 4, 5, 6, 7, 8, -1, -1}));
    CHECK(is<int>(k, {-1, 9, 1, 2, 3, 4, 5, -1}, {-1, 4, 5, 6, 7, 8, -1, -1}));
    halo::update_reverse(grid, t, {plain}, HALO_OP_SUM, 1);
    CHECK(is<double>(t, {-1, -1, 1, 2, 3, 8, 5, -1}, {-1, 4, 10, 6, 7, 8, -1, -1}));

    t = cells<double>();
    auto s = cells<double>();
    {
        halo::update first(grid, t, {plain}), second(grid, s, {plain});
        while (!first.test()) continue;
        first.end();
        CHECK_THROWS(first.end(), HALO_ERR_ARGUMENT, "NULL");
    }
    CHECK(s == t && is<double>(t, {-1, -1, 1, 2, 3, 4, 5, 6}, {3, 4, 5, 6, 7, 8, -1, -1}));

    k = cells<int>();
    halo::plan plan(ctx);
    plan.add_like(grid, k, walled).set_wall_value(0, HALO_SIDE_HIGH, 3);
    plan.commit();
    plan.exchange();
    CHECK(is<int>(k, {9, 9, 1, 2, 3, 4, 5, 6}, {3, 4, 5, 6, 7, 8, 3, 3}));

    CHECK_THROWS(halo::update_like(grid, {t, s}, {plain}), HALO_ERR_ARGUMENT, "`arrays` has 2 items, but needs 1");
    CHECK_THROWS(halo::pattern(grid, {0, 0}, 1), HALO_ERR_ARGUMENT, "`points` has 2 items");
    CHECK_THROWS(plain.set_shared(HALO_SHARED_SUM), HALO_ERR_STATE, "first use");
}

} // namespace

int main() {
    return run(test_updates);
}
