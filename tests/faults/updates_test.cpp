// Shortages while a grid's updates outgrow the buffers that they share.
#include "faults/sweep.hpp"

using namespace faults;
using namespace oracle;

TEST_CASE("Any allocation may fail while a lane grows, and the smaller updates go on", "[update]") {
    const Kind kind = GENERATE(Kind::heap, Kind::system);
    const auto grow = [&](Attempt &attempt) {
        Line line(attempt.context());
        halo_grid *grid = line.grid->handle;
        halo_field *like = nullptr;
        ok(halo_grid_add_pattern(grid, nullptr, &Line::width, nullptr, HALO_STENCIL_BOX, &like));
        const auto small = [&](int round) {
            line.fill(round);
            REQUIRE_OK(halo_grid_update_like(grid, 1, &line.view, &like, 1, nullptr, nullptr));
            line.require_exchanged(round);
        };
        small(1);
        std::vector<double> wide(line.u.size() * 2000, my_rank());
        const halo_view view = view_of(wide, {static_cast<int64_t>(line.u.size()), 2000});
        const Call large = [&] {
            const halo_status status = halo_grid_update_like(grid, 1, &view, &like, 1, "large", nullptr);
            return status != HALO_OK ? status : halo_grid_update_like(grid, 1, &view, &like, 1, "again", nullptr);
        };
        if (!attempt.together(large)) {
            small(2);
            REQUIRE_OK(large());
        }
        REQUIRE(wide.back() == (my_rank() + 1) % rank_count());
        small(3);
    };
    REQUIRE(sweep(kind, grow) > 1);
}
