// Sources, gather, scatter and pencils from C++.
#include "cxx/check.hpp"

namespace {

using Numbers = std::vector<int>;

void test_gather(const halo::context &ctx) {
    halo::grid grid(ctx, {6}, {1});
    Numbers block = {-1, 3 * rank + 1, 3 * rank + 2, 3 * rank + 3, -1}, whole(rank == 1 ? 6 : 0);
    halo::gather(grid, block, 1, whole, 1);
    CHECK(rank == 0 || whole == Numbers{1, 2, 3, 4, 5, 6});
    for (int &value : whole) value *= 10;
    halo::scatter(grid, block, 1, whole, 1);
    CHECK(block == (rank == 0 ? Numbers{60, 10, 20, 30, 40} : Numbers{30, 40, 50, 60, 10}));

    const halo::pattern like(grid, {HALO_POINTS_BOTH}, 0);
    Numbers points(4), all = {0, 1, 2, 3, 4, 5, 6}, again(7);
    halo::scatter_like(grid, points, like, all);
    CHECK(points == Numbers{3 * rank, 3 * rank + 1, 3 * rank + 2, 3 * rank + 3});
    halo::gather_like(grid, points, like, again);
    CHECK(rank == 1 || again == all);
    CHECK_THROWS(halo::gather(grid, block, 1, {}), HALO_ERR_ARGUMENT, "the root needs it");
}

void test_pencils(const halo::context &ctx) {
    const auto grids = halo::pencils(ctx, {2, 2, 1}, {}, {2, 1});
    int along_x[2][1][1] = {{{10 * rank}}, {{10 * rank + 1}}}, along_y[1][2][1] = {};
    halo::plan plan(ctx);
    const halo::field source = plan.add_field(grids[0], along_x, 0);
    plan.add_field(grids[1], along_y, 0).set_source(source);
    plan.commit();
    plan.exchange();
    CHECK(along_y[0][0][0] == rank && along_y[0][1][0] == 10 + rank);
}

} // namespace

int main() {
    return run([](const halo::context &ctx) {
        test_gather(ctx);
        test_pencils(ctx);
    });
}
