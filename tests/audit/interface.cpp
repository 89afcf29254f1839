// Checksums, sums and stale ghosts from C++.
#include "cxx/check.hpp"

#include <complex>

namespace {

void test_audit(const halo::context &ctx) {
    halo::grid grid(ctx, {4}, {0});
    const halo::pattern like(grid, 1);
    std::vector<int> k = {-1, 2 * rank + 1, 2 * rank + 2, -1};
    const std::vector<int> bare = {k[1], k[2]};
    std::vector<double> t(4, 0.25);

    CHECK(halo::checksum(grid, k, 1) == halo::checksum(grid, bare, 0));
    CHECK(halo::checksum(grid, k, 1) == halo::checksum_like(grid, k, like));
    CHECK(halo::checksum(grid, k, 1) != halo::checksum(grid, t, 1));
    const std::vector<halo::view> blocks = {k};
    CHECK(halo::sum(grid, blocks, 1) == 10 && halo::sum(grid, halo::views(k), 1) == 10);
    CHECK(halo::sum<int>(grid, k, 1) == 10 && halo::sum_like(grid, t, like) == 1);
    CHECK(halo::sum_like<std::complex<float>>(grid, k, like) == 10.0F);
    CHECK_THROWS(halo::sum<int>(grid, t, 1), HALO_ERR_ARGUMENT, "cannot have type I32");
    CHECK_THROWS(halo::sum(grid, {t, t}, 1), HALO_ERR_ARGUMENT, "`arrays` has 2 items");

    const halo_stale stale = halo::find_stale(grid, {t, k}, 1);
    CHECK(stale.count == 2 && stale.array == 1 && stale.index[0] == 1 && stale.rank == 1 && stale.owner == 0);
    CHECK(halo::find_stale_like(grid, k, {like}, 0).count == 0);
    CHECK_THROWS(halo::check_ghosts(grid, k, 1), HALO_ERR_STATE, "2 ghosts are stale");
    CHECK_THROWS(halo::check_ghosts_like(grid, k, {like}), HALO_ERR_STATE, "holds -1, but should hold 2");
    halo::update_like(grid, k, {like});
    halo::check_ghosts_like(grid, {t, k}, {like, like});
}

} // namespace

int main() {
    return run(test_audit);
}
