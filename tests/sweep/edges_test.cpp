// A sweep among the rest of a plan's life, and at the edges of its sizes. Two ranks.
#include "sweep/slab.hpp"

#include <atomic>

using namespace oracle;

TEST_CASE("Start sends what threads that may not call MPI have made ready", "[edges]") {
    const Context ctx = make_context();
    const Slab s(ctx, "transport=mpi,timeout=2");
    ok(halo_plan_begin(s.plan));
    std::async(std::launch::async, [&] {
        for (int64_t layer = 1; layer <= s.layers; layer++) s.write(layer);
    }).get();
    ok(halo_plan_start(s.plan, nullptr));
    if (my_rank() == 1) CHECK(halo_field_await(s.field, 0, 1, 1) == HALO_OK);
    MPI_Barrier(world());
    ok(halo_plan_finish(s.plan, nullptr));
    CHECK(s.has_side_ghosts(1));
}

TEST_CASE("An await may follow a whole exchange that has timed out", "[edges]") {
    const Context ctx = make_context();
    const Slab s(ctx, "timeout=0.05");
    std::fill_n(s.u, s.storage.size(), Slab::value(1, my_rank()));
    if (my_rank() == 0) {
        refused([&] { return halo_plan_exchange(s.plan, nullptr); }, HALO_ERR_TIMEOUT);
        signal_to(1);
    } else {
        wait_for(0);
        ok(halo_plan_start(s.plan, nullptr));
    }
    barrier();
    CHECK(halo_field_await(s.field, 0, 1, 1) == HALO_OK);
    CHECK(s.has_side_ghosts(1));
    ok(halo_plan_finish(s.plan, nullptr));
}

TEST_CASE("An array with no elements takes the same loop as any other", "[edges]") {
    const Context ctx = make_context();
    const int64_t columns = GENERATE(1, 2), tracers = 2 - columns, layers = 4;
    const SharedGrid grid = split_grid(ctx, {layers, columns}, {1, 1}, {1, 2});
    int64_t first[2], count[2];
    ok(halo_grid_block(grid->handle, 0, first, count));
    std::vector<double> u((layers + 2) * 3);
    const halo_view view = view_of(u, {count[0] + 2, count[1] + 2, tracers});
    const Plan plan = make_plan(ctx);
    halo_field *field = nullptr;
    ok(halo_plan_add_field(plan, grid->handle, &view, Ints{1, 1}.data(), nullptr, HALO_STENCIL_BOX, &field));
    ok(halo_plan_set_sweep(plan, 0));
    ok(halo_plan_commit(plan, nullptr));
    ok(halo_plan_begin(plan));
    for (int64_t layer = 1; layer <= count[0]; layer++) CHECK(halo_field_ready(field, 0, layer, 1) == HALO_OK);
    for (int64_t layer = 1; layer <= count[0]; layer++) CHECK(halo_field_await(field, 0, layer - 1, 3) == HALO_OK);
    ok(halo_plan_finish(plan, nullptr));
}

TEST_CASE("A sweep follows a rebind, and is not rebound or destroyed in flight", "[edges]") {
    const Context ctx = make_context();
    Slab s(ctx, GENERATE("transport=shm", "transport=mpi"));
    std::vector<double> other(s.storage.size());
    const halo_view view = view_of(other, {s.layers + 2, s.width});
    s.begin_and_write();
    refused([&] { return halo_field_rebind(s.field, &view); }, HALO_ERR_STATE, {"started"});
    refused([&] { return halo_plan_destroy(s.plan); }, HALO_ERR_STATE, {"started"});
    ok(halo_plan_finish(s.plan, nullptr));
    ok(halo_field_rebind(s.field, &view));
    s.storage.swap(other);
    s.u = s.storage.data();
    s.begin_and_write();
    ok(halo_field_await(s.field, 0, 3, 1));
    CHECK(s.has_side_ghosts(3));
    ok(halo_plan_finish(s.plan, nullptr));
}

TEST_CASE("One thread tests two plans while a team sweeps from one to the other", "[edges]") {
    enum { TEAM = 3, STEPS = 6 };
    const Context ctx = make_context();
    const char *options = GENERATE("transport=shm,chunk=256", "transport=mpi,chunk=256");
    const Slab even(ctx, options, 1, 200), odd(ctx, options, 1, 200);
    even.begin_and_write();
    for (int step = 0; step < STEPS; step++) {
        const Slab &old = step % 2 == 0 ? even : odd, &next = step % 2 == 0 ? odd : even;
        std::fill_n(next.u, next.storage.size(), 0);
        int done = 0;
        while (done == 0) ok(halo_plan_test(old.plan, &done));
        ok(halo_plan_begin(next.plan));
        std::atomic<int> working{TEAM}, wrong{0};
        const auto sweep = [&](int thread) {
            for (int64_t layer = 1 + thread; layer <= old.layers; layer += TEAM) {
                wrong += halo_field_await(old.field, 0, layer - 1, 3) != HALO_OK || !old.has_side_ghosts(layer);
                next.write(layer);
            }
            working--;
        };
        std::vector<std::future<void>> team(TEAM);
        for (int thread = 0; thread < TEAM; thread++) team[thread] = std::async(std::launch::async, sweep, thread);
        while (working > 0) ok(halo_plan_test(old.plan, &done)), ok(halo_plan_test(next.plan, &done));
        for (auto &member : team) member.get();
        CHECK(wrong == 0);
        ok(halo_plan_finish(old.plan, nullptr));
    }
    ok(halo_plan_finish(even.plan, nullptr));
}
