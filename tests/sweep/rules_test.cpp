// What a sweep refuses, and when its messages leave. Two ranks.
#include "sweep/slab.hpp"

#include <cmath>
#include <halo/halo.hpp>

using namespace oracle;

TEST_CASE("Misused layers are named, and the exchange goes on", "[rules]") {
    const Context ctx = make_context();
    const Slab s(ctx, "");
    refused([&] { return halo_field_ready(s.field, 0, 3, 1); }, HALO_ERR_STATE, {"layer 3", "salt", "idle"});
    refused([&] { return halo_field_await(s.field, 0, 3, 1); }, HALO_ERR_STATE, {"layer 3", "salt", "idle"});
    ok(halo_plan_begin(s.plan));
    refused([&] { return halo_plan_begin(s.plan); }, HALO_ERR_STATE, {"started"});
    refused([&] { return halo_plan_exchange(s.plan, nullptr); }, HALO_ERR_STATE, {"started"});
    for (const auto call : {halo_field_ready, halo_field_await}) {
        refused([&] { return call(nullptr, 0, 1, 1); }, HALO_ERR_ARGUMENT, {"`field`"});
        refused([&] { return call(s.field, 1, 1, 1); }, HALO_ERR_ARGUMENT, {"salt", "block 1"});
        refused([&] { return call(s.field, 0, -1, 2); }, HALO_ERR_ARGUMENT, {"salt", "layer -1"});
        refused([&] { return call(s.field, 0, 8, 3); }, HALO_ERR_ARGUMENT, {"salt", "layer 10"});
        refused([&] { return call(s.field, 0, INT64_MAX, INT64_MAX); }, HALO_ERR_ARGUMENT, {"salt"});
        refused([&] { return call(s.field, 0, 1, -1); }, HALO_ERR_ARGUMENT, {"salt", "-1"});
        ok(call(s.field, 0, 5, 0));
    }
    s.write(4);
    refused([&] { return halo_field_ready(s.field, 0, 2, 4); }, HALO_ERR_STATE, {"layer 4", "salt", "ready already"});
    for (const int64_t layer : {8, 1, 2, 3, 5, 7}) s.write(layer);
    refused([&] { return halo_field_await(s.field, 0, 0, 2); }, HALO_ERR_STATE, {"layer 6", "salt", "not ready"});
    s.write(6);
    ok(halo_field_await(s.field, 0, 2, 1));
    CHECK(s.has_side_ghosts(2));
    ok(halo_plan_start(s.plan, nullptr));
    refused([&] { return halo_plan_start(s.plan, nullptr); }, HALO_ERR_STATE, {"started"});
    ok(halo_plan_finish(s.plan, nullptr));
    for (int64_t layer = 1; layer <= s.layers; layer++) CHECK(s.has_side_ghosts(layer));

    ok(halo_plan_start(s.plan, nullptr));
    refused([&] { return halo_field_ready(s.field, 0, 2, 1); }, HALO_ERR_STATE, {"layer 2", "halo_plan_begin"});
    ok(halo_plan_finish(s.plan, nullptr));
}

TEST_CASE("Only forward plans of fields on grids sweep", "[rules]") {
    const Context ctx = make_context();
    Line line(ctx);
    const auto commit_with = [&](int axis, const std::function<void(halo_plan *)> &more) {
        const Plan plan = make_plan(ctx);
        line.add_to(plan);
        more(plan);
        if (my_rank() == 1) ok(halo_plan_set_sweep(plan, axis));
        return halo_plan_commit(plan, nullptr);
    };
    const auto reverse = [](halo_plan *plan) { ok(halo_plan_set_reverse(plan, HALO_OP_SUM)); };
    const auto face = [&](halo_plan *plan) { ok(halo_plan_add_send(plan, &line.view, MPI_PROC_NULL, 0, nullptr)); };
    refused_together([&] { return commit_with(0, reverse); }, HALO_ERR_UNSUPPORTED, {"reverse"});
    refused_together([&] { return commit_with(0, face); }, HALO_ERR_UNSUPPORTED, {"field 1", "no grid"});
    refused_together([&] { return commit_with(1, [](halo_plan *) {}); }, HALO_ERR_ARGUMENT, {"axis 1", "field 0"});
    refused([&] { return halo_plan_set_sweep(make_plan(ctx), -1); }, HALO_ERR_ARGUMENT, {"axis -1"});

    const Plan plain = line.commit();
    halo_field *field = nullptr;
    ok(halo_plan_field(plain, 0, &field));
    refused([&] { return halo_plan_set_sweep(plain, 0); }, HALO_ERR_STATE);
    refused([&] { return halo_plan_begin(plain); }, HALO_ERR_STATE, {"halo_plan_set_sweep"});
    refused([&] { return halo_field_await(field, 0, 0, 1); }, HALO_ERR_STATE, {"halo_plan_set_sweep"});
    line.exchange(plain);
}

TEST_CASE("The checking mode reports a write to a layer that is ready", "[rules]") {
    const Context ctx = make_context();
    const Slab s(ctx, "check=on");
    s.begin_and_write();
    CHECK(std::isnan(s.u[3 * s.width]));
    ok(halo_field_await(s.field, 0, 0, 10));
    s.u[5 * s.width + 2] += 1;
    refused([&] { return halo_plan_finish(s.plan, nullptr); }, HALO_ERR_ARGUMENT,
            {"layer 5", "salt", "after it was ready"});
}

TEST_CASE("A chunk leaves once its layers are ready, in either direction", "[rules]") {
    const Context ctx = make_context();
    const bool upward = GENERATE(true, false);
    const std::string transport = GENERATE("transport=mpi", "transport=shm");
    const bool small = GENERATE(true, false);
    const Slab s(ctx, (transport + (small ? ",chunk=256" : "")).c_str(), 1, small ? 64 : 9000);
    const auto nth = [&](int64_t n) { return upward ? n : s.layers + 1 - n; };
    ok(halo_plan_begin(s.plan));
    for (int64_t n = 1; n <= s.layers; n++) {
        if (my_rank() == 0 && n == s.layers / 2) wait_for(1);
        s.write(nth(n));
    }
    ok(halo_field_await(s.field, 0, nth(1), 1));
    CHECK(s.has_side_ghosts(nth(1)));
    if (my_rank() == 1) signal_to(0);
    ok(halo_plan_finish(s.plan, nullptr));
    CHECK(s.has_side_ghosts(nth(s.layers)));
}

TEST_CASE("A thread that may not call MPI awaits only what has arrived or is on the node", "[rules]") {
    const Context ctx = make_context();
    const Slab near(ctx, "transport=shm"), far(ctx, "transport=mpi");
    near.begin_and_write();
    CHECK(on_other_thread([&] { return halo_field_await(near.field, 0, 0, 10); }) == HALO_OK);
    CHECK(near.has_side_ghosts(1));
    ok(halo_plan_finish(near.plan, nullptr));

    if (my_rank() == 1) wait_for(0);
    far.begin_and_write();
    if (my_rank() == 0) {
        CHECK(on_other_thread([&] { return halo_field_await(far.field, 0, 1, 1); }) == HALO_ERR_STATE);
        signal_to(1);
    }
    for (int done = 0; done == 0;) ok(halo_plan_test(far.plan, &done));
    CHECK(!far.has_side_ghosts(1));
    CHECK(on_other_thread([&] { return halo_field_await(far.field, 0, 1, 1); }) == HALO_OK);
    CHECK(far.has_side_ghosts(1));
    ok(halo_plan_finish(far.plan, nullptr));
}

TEST_CASE("An await for a late peer times out, and can be made again", "[rules]") {
    const Context ctx = make_context();
    const Slab s(ctx, "timeout=0.05");
    if (my_rank() == 1) wait_for(0);
    s.begin_and_write();
    if (my_rank() == 0) {
        refused([&] { return halo_field_await(s.field, 0, 1, 1); }, HALO_ERR_TIMEOUT, {"layer 1", "rank 1"});
        refused([&] { return halo_plan_finish(s.plan, nullptr); }, HALO_ERR_TIMEOUT, {"rank 1"});
        signal_to(1);
    }
    barrier();
    ok(halo_plan_finish(s.plan, nullptr));
    CHECK(s.has_side_ghosts(1));
}

TEST_CASE("A peer that reads the arrays in place waits for their layers, and needs no await to let them go",
          "[rules]") {
    const Context ctx = make_context();
    const Slab s(ctx, "", 0, 8, GENERATE(1000, 10000), true);
    const Line line(ctx);
    const Plan other = line.commit();
    std::fill_n(s.u, s.storage.size(), 0);
    ok(halo_plan_begin(s.plan));
    barrier();
    for (int64_t layer = 1; layer <= s.layers; layer++) s.write(layer);
    if (my_rank() == 0) ok(halo_plan_finish(s.plan, nullptr));
    ok(halo_plan_exchange(other, nullptr));
    if (my_rank() == 1) ok(halo_plan_finish(s.plan, nullptr));
    CHECK(s.u[1] == Slab::value(s.layers, next_rank()));
    CHECK(s.u[(s.layers + 1) * s.width + 1] == Slab::value(1, next_rank()));
}

TEST_CASE("A view whose axes do not nest is swept as a whole", "[rules]") {
    const Context ctx = make_context();
    const SharedGrid grid = split_grid(ctx, {3, 2}, {1, 1}, {1, 2});
    std::vector<double> u(32, -1);
    halo_view view = view_of(u, {5, 3});
    view.stride[0] = 3 * sizeof(double), view.stride[1] = 5 * sizeof(double);
    const Plan plan = make_plan(ctx);
    halo_field *field = nullptr;
    ok(halo_plan_add_field(plan, grid->handle, &view, Ints{1, 1}.data(), nullptr, HALO_STENCIL_BOX, &field));
    ok(halo_plan_set_sweep(plan, 0));
    ok(halo_plan_commit(plan, nullptr));
    ok(halo_plan_begin(plan));
    for (int i = 1; i <= 3; i++) {
        u[3 * i + 5] = 10 * my_rank() + i;
        ok(halo_field_ready(field, 0, i, 1));
    }
    for (int i = 4; i >= 0; i--) {
        ok(halo_field_await(field, 0, i, 1));
        for (int j = 0; j < 3; j++)
            CHECK(u[3 * i + 5 * j] == 10 * (j == 1 ? my_rank() : next_rank()) + (i + 2) % 3 + 1);
    }
    ok(halo_plan_finish(plan, nullptr));
}

TEST_CASE("C++ sweeps", "[rules]") {
    const halo::context ctx(world());
    const halo::grid grid(ctx, {4}, {1});
    double u[4] = {};
    halo::plan plan(ctx);
    const halo::field field = plan.add_field(grid, u, 1);
    plan.set_sweep(0);
    plan.commit();
    plan.begin();
    u[1] = u[2] = 1 + my_rank();
    field.ready(1);
    CHECK_THROWS_AS(field.await(0, 4), halo::error);
    field.ready(2);
    field.await(0, 4);
    CHECK(u[0] == 1 + next_rank());
    plan.finish();
}
