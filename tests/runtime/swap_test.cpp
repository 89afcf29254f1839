// Arrays that trade places in a plan, and ranks with nothing to move.
#include "runtime/contract.hpp"

using namespace oracle;

namespace {

// A plan that sends element 0 of array 0 round the ring, into element 1 of array 1.
struct Shift {
    Shift() {
        const halo_view sent = cell(0, 0), received = cell(1, 1);
        ok(halo_plan_add_send(plan, &sent, next_rank(), 0, &send));
        ok(halo_plan_add_recv(plan, &received, previous_rank(), 0, &recv));
        ok(halo_plan_commit(plan, nullptr));
    }

    halo_view cell(int array, int index) { return halo_view_slice(view_of(arrays[array]), 0, index, 1, 1); }

    halo_status move(int from, int to) {
        const halo_view view = view_of(arrays[from]);
        return halo_plan_rebind_array(plan, &view, arrays[to].data());
    }

    halo_status move_together(const Ints &from, const Ints &to) {
        std::vector<halo_view> views;
        std::vector<void *> addresses;
        for (const int array : from) views.push_back(view_of(arrays[array]));
        for (const int array : to) addresses.push_back(arrays[array].data());
        return halo_plan_rebind_arrays(plan, int(views.size()), views.data(), addresses.data());
    }

    void require_goes(int from, int to) {
        for (int i = 0; i < 4; i++) arrays[i][0] = 10 * my_rank() + i, arrays[i][1] = -1;
        ok(halo_plan_exchange(plan, nullptr));
        for (int i = 0; i < 4; i++) REQUIRE(arrays[i][1] == (i == to ? 10 * previous_rank() + from : -1));
    }

    std::vector<std::vector<double>> arrays{4, std::vector<double>(2)};
    const Context ctx = make_context();
    const Plan plan = make_plan(ctx);
    halo_field *send = nullptr, *recv = nullptr;
};

} // namespace

TEST_CASE_METHOD(Shift, "One call lets arrays trade places, or moves none", "[access]") {
    ok(move_together({0, 1}, {1, 0}));
    require_goes(1, 0);
    ok(move_together({1, 0}, {0, 2}));
    ok(move_together({0, 2}, {2, 3}));
    ok(move_together({}, {}));
    refused([&] { return move_together({2, 1}, {0, 3}); }, HALO_ERR_ARGUMENT, {"array 1", "nothing"});
    refused([&] { return move_together({2, 2}, {0, 1}); }, HALO_ERR_ARGUMENT, {"two of the arrays"});
    refused([&] { return halo_plan_rebind_arrays(plan, -1, nullptr, nullptr); }, HALO_ERR_ARGUMENT, {"-1"});
    require_goes(2, 3);
}

TEST_CASE_METHOD(Shift, "The second of two calls that swap arrays is refused", "[access]") {
    int shared = 1;
    SECTION("at once") {
        ok(move(0, 1));
    }
    SECTION("after an exchange") {
        require_goes(0, 1);
        ok(move(0, 1));
    }
    SECTION("after other moves") {
        ok(move(0, 2));
        ok(move(1, 3));
        ok(move(2, shared = 3));
    }
    SECTION("if the first moved a face") {
        const halo_view there = cell(1, 0);
        ok(halo_field_rebind(send, &there));
    }
    refused([&] { return move(shared, 0); }, HALO_ERR_ARGUMENT, {"halo_plan_rebind_arrays"});
}

TEST_CASE("So it is on a rank where one of the two arrays has no neighbour", "[access]") {
    const Context ctx = make_context();
    Line line(ctx);
    std::vector<double> other(line.u.size());
    const halo_view at_wall = view_of(other);
    const Plan plan = make_plan(ctx);
    line.add_to(plan);
    ok(halo_plan_add_recv(plan, &at_wall, MPI_PROC_NULL, 0, nullptr));
    ok(halo_plan_commit(plan, nullptr));
    ok(halo_plan_rebind_array(plan, &line.view, other.data()));
    refused([&] { return halo_plan_rebind_array(plan, &at_wall, line.u.data()); }, HALO_ERR_ARGUMENT,
            {"halo_plan_rebind_arrays"});
}

TEST_CASE("An empty face at the end of an array does not count as lying in the next", "[access]") {
    const Context ctx = make_context();
    std::vector<double> both(20);
    const auto part = [&](int64_t first, int64_t count) {
        return halo_view_dense(&both[first], HALO_TYPE_F64, 1, &count, HALO_ORDER_C);
    };
    const halo_view sent = part(1, 1), received = part(9, 1), empty = part(10, 0), u = part(0, 10), v = part(10, 10);
    const Plan plan = make_plan(ctx);
    ok(halo_plan_add_send(plan, &sent, my_rank(), 0, nullptr));
    ok(halo_plan_add_recv(plan, &received, my_rank(), 0, nullptr));
    ok(halo_plan_add_recv(plan, &empty, MPI_PROC_NULL, 1, nullptr));
    ok(halo_plan_commit(plan, nullptr));
    ok(halo_plan_rebind_array(plan, &u, v.data));
    ok(halo_plan_rebind_array(plan, &v, u.data));
    both[1] = 7;
    ok(halo_plan_exchange(plan, nullptr));
    REQUIRE(both[9] == 7);
}

TEST_CASE_METHOD(Shift, "Moves that leave no doubt may follow one another", "[access]") {
    ok(move(0, 2));
    ok(move(1, 0));
    ok(move(2, 1));
    require_goes(1, 0);

    ok(move(0, 1));
    require_goes(1, 1);
    ok(move(1, 2));
    ok(move(2, 3));
    require_goes(3, 3);

    const halo_view same = cell(3, 0), faces[] = {cell(1, 0), cell(1, 1)};
    ok(halo_field_rebind(send, &same));
    ok(move(3, 0));
    ok(halo_field_rebind(send, &faces[0]));
    ok(halo_field_rebind(recv, &faces[1]));
    ok(move(1, 2));
    require_goes(2, 2);
}

TEST_CASE("A rank with no neighbours has nothing to move", "[access]") {
    const Context ctx = make_context();
    std::vector<double> a(4), b(4), c(4), none;
    const halo_view of_a = view_of(a), of_b = view_of(b), of_c = view_of(c), empty = view_of(none);
    Line line(ctx);
    const Plan bare = make_plan(ctx), at_walls = make_plan(ctx), mixed = make_plan(ctx);
    for (halo_plan *plan : {at_walls.get(), mixed.get()})
        ok(halo_plan_add_recv(plan, &of_a, MPI_PROC_NULL, 0, nullptr));
    line.add_to(mixed);
    for (halo_plan *plan : {bare.get(), at_walls.get(), mixed.get()}) {
        ok(halo_plan_commit(plan, nullptr));
        ok(halo_plan_rebind_array(plan, &of_a, b.data()));
        ok(halo_plan_rebind_array(plan, &of_b, a.data()));
        ok(halo_plan_rebind_array(plan, &empty, nullptr));
        ok(halo_plan_exchange(plan, nullptr));
    }
    refused([&] { return halo_plan_rebind_array(mixed, &of_c, a.data()); }, HALO_ERR_ARGUMENT, {"nothing"});
    line.exchange(mixed);
}
