// Failures that need no injection, and that ordinary runs never meet.
#include "faults/sweep.hpp"

#include <cmath>

using namespace faults;
using namespace oracle;

namespace {

halo_status update(const Line &line, const halo_view &view, halo_stencil stencil = HALO_STENCIL_BOX) {
    return halo_grid_update(line.grid->handle, 1, &view, &Line::width, nullptr, stencil, nullptr);
}

void require_update(Line &line, int round) {
    line.fill(round);
    REQUIRE_OK(update(line, line.view));
    line.require_exchanged(round);
}

} // namespace

TEST_CASE("A first update on which the ranks differ fails on all of them", "[rare]") {
    const Context ctx = make_context();
    Line line(ctx);
    refused_together([&] { return update(line, line.view, my_rank() == 1 ? HALO_STENCIL_STAR : HALO_STENCIL_BOX); },
                     HALO_ERR_MISMATCH, {"stencil", "rank 1"});
    const halo_view scalar = halo_view_dense(line.u.data(), HALO_TYPE_F64, 0, Index{1}.data(), HALO_ORDER_C);
    refused_together([&] { return update(line, my_rank() == 1 ? scalar : line.view); }, HALO_ERR_ARGUMENT,
                     {"0 axes", "rank 1"});
    require_update(line, 1);
}

TEST_CASE("An allocation may fail when a cached update meets a new layout", "[rare]") {
    const auto relay = [](Attempt &attempt) {
        const Context ctx = make_context();
        Line line(ctx);
        require_update(line, 1);
        const halo_view backwards = halo_view_slice(line.view, 0, 5, 6, -1);
        const Outcome outcome = attempt.alone([&] { return update(line, backwards); });
        if (attempt.struck()) {
            REQUIRE(outcome.status == (my_rank() == victim() ? HALO_ERR_MEMORY : HALO_ERR_ARGUMENT));
            if (my_rank() != victim()) REQUIRE(count_of("rank " + std::to_string(victim()), outcome.sentence) == 1);
        }
        require_update(line, 2);
    };
    REQUIRE(sweep(Kind::heap, relay) > 1);
}

TEST_CASE("An update that times out leaves the array alone from then on, and tells the late rank", "[rare]") {
    const Context ctx = make_context("timeout=2,log=off");
    Line line(ctx);
    require_update(line, 1);
    if (my_rank() != 1) {
        REQUIRE_FAILS(update(line, line.view), HALO_ERR_TIMEOUT, "rank 1");
        line.fill(2);
    }
    const std::vector<double> returned = line.u;
    barrier();
    if (my_rank() == 1) {
        // What the peers sent before they gave up is still there.
        halo_status status = update(line, line.view);
        if (status == HALO_OK) status = update(line, line.view);
        REQUIRE_FAILS(status, HALO_ERR_TRANSPORT, "has failed on rank");
    }
    barrier();
    require_usable(ctx);
    if (my_rank() != 1) REQUIRE(line.u == returned);
}

TEST_CASE("A check poisons and watches faces that travel in place", "[rare]") {
    const Context ctx = make_context("check=on,transport=mpi,log=off");
    std::vector<double> sent(20000, my_rank()), received(20000);
    const halo_view from = view_of(sent), to = view_of(received);
    const Plan plan = make_plan(ctx);
    REQUIRE_OK(halo_plan_add_send(plan, &from, my_rank() == 0 ? 1 : MPI_PROC_NULL, 0, nullptr));
    REQUIRE_OK(halo_plan_add_recv(plan, &to, my_rank() == 1 ? 0 : MPI_PROC_NULL, 0, nullptr));
    REQUIRE_OK(halo_plan_commit(plan, nullptr));
    if (my_rank() == 1) {
        REQUIRE_OK(halo_plan_start(plan, nullptr));
        REQUIRE(std::isnan(received.back()));
    }
    barrier();
    if (my_rank() == 1) REQUIRE_OK(halo_plan_finish(plan, nullptr));
    if (my_rank() != 0) return;
    REQUIRE_OK(halo_plan_start(plan, nullptr));
    for (int done = 0; done == 0;) ok(halo_plan_test(plan, &done));
    sent.back() = 7;
    REQUIRE_FAILS(halo_plan_finish(plan, nullptr), HALO_ERR_ARGUMENT, "changed cells");
}

TEST_CASE("Ranks may not differ in the kind of grid or in the size of the cache", "[rare]") {
    halo_context *made = nullptr;
    refused_together([&] { return halo_context_create(world(), my_rank() == 1 ? "update_cache=3" : "", &made); },
                     HALO_ERR_MISMATCH, {"update_cache", "rank 1"});
    const Context ctx = make_context();
    const int64_t cells = 6, first = 0;
    const int periodic = 0;
    halo_grid *grid = nullptr;
    const halo_status status = my_rank() == 1
                                   ? halo_grid_create_blocks(ctx, 1, &cells, &periodic, 1, &first, &cells, &grid)
                                   : halo_grid_create(ctx, 1, &cells, &periodic, nullptr, &grid);
    REQUIRE_FAILS(status, HALO_ERR_MISMATCH, "of rank 0 and rank 1, one gives its own blocks");
    require_usable(ctx);
}

TEST_CASE("A context refuses a plan beyond its limit, and takes it once another is gone", "[limit]") {
    constexpr size_t limit = 16384;
    const Context ctx = make_context();
    std::vector<Plan> plans;
    while (plans.size() < limit) {
        plans.push_back(make_plan(ctx));
        ok(halo_plan_commit(plans.back(), nullptr));
    }
    refused_together([&] { return halo_plan_commit(make_plan(ctx), nullptr); }, HALO_ERR_UNSUPPORTED, {"16384 plans"});
    plans.pop_back();
    require_usable(ctx);
}
