// Mistakes in grids, views, fields, faces and options.
#include "runtime/mistakes.hpp"

#include <climits>

using namespace oracle;

TEST_CASE_METHOD(Mistakes, "A bad grid is refused with its values", "[mistakes]") {
    split(argument, {"rank 1", "-17"}, {on_1(-17, 8)}, {0});
    split(argument, {"rank 1", "0"}, {8, on_1(0, 8)}, {0, 0});
    split(argument, {"rank 1", "23"}, {8}, {on_1(23, 1)});
    split(argument, {"rank 1", "9"}, Index(on_1(9, 8), 2), Ints(9));
    split(argument, {"rank 1", "-4"}, {8}, {0}, {on_1(-4, 0)});
    split(argument, {"3"}, {8, 8}, {0, 0}, {2, 2});
    split(argument, {"3"}, {8, 8}, {0, 0}, {2, 0});
    split(argument, {}, {8, 8, 8}, {0, 0, 0}, {INT_MAX, INT_MAX, INT_MAX});
    split(argument, {std::to_string(INT64_MAX)}, {INT64_MAX, INT64_MAX}, {1, 1});
}

TEST_CASE_METHOD(Mistakes, "Grids that differ between ranks are a mismatch", "[mistakes]") {
    split(mismatch, {"rank 1", "123", "456"}, {on_1(123, 456)}, {0});
    split(mismatch, {"rank 1", "periodic"}, {8}, {on_1(1, 0)});
    split(mismatch, {"rank 1"}, Index(on_1(2, 3), 8), {0, 0, 0});
    split(mismatch, {"rank 1"}, {8, 8}, {0, 0}, on_1<Ints>({1, 3}, {3, 1}));
    blocks(mismatch, {"rank 1", "123", "456"}, {my_rank()}, {1}, on_1(123, 456));
}

TEST_CASE_METHOD(Mistakes, "Blocks that overlap or leave the grid are refused", "[mistakes]") {
    const int64_t first = 100 * int64_t{my_rank()};
    blocks(mismatch, {"rank 0", "rank 1", "overlap"}, {on_1<int64_t>(99, first)}, {100});
    blocks(argument, {"rank 1", "overlap"}, {first, first + on_1(9, 10)}, {10, 10});
    blocks(argument, {"rank 1", "995"}, {on_1<int64_t>(995, first)}, {10});
    blocks(argument, {"rank 1", "-3"}, {on_1<int64_t>(-3, first)}, {2});
    blocks(argument, {"rank 1", "-7"}, {first}, {on_1(-7, 7)});
    blocks(argument, {"rank 1"}, {first}, {on_1<int64_t>(INT64_MAX, 7)});
}

TEST_CASE_METHOD(Mistakes, "A view that does not fit its block is refused with both extents", "[mistakes]") {
    at_once({"axis 1", "19", "8"}, [](Draft &d) { return d.add(d.array({7, 19})); });
    at_once({"axis 0", "6", "7"}, [](Draft &d) { return d.add(d.array({6, 8})); });
    at_once({"1", "2"}, [](Draft &d) { return d.add(d.array({56})); });
    at_once({"-1"}, [](Draft &d) { return d.add(d.array({3, 8}), {-1, 1}); });
    at_once({"17"}, [](Draft &d) { return d.add(d.array({7, 8}), {1, 1}, halo_stencil(17)); });
    at_once({"step 0"}, [](Draft &d) { return d.add(halo_view_slice(d.array({7, 8}), 0, 0, 7, 0)); });
    at_once({"5"}, [](Draft &d) {
        const halo_view view = d.array({8, 8});
        return halo_plan_add_staggered(d.plan, d.grid->handle, &view, Ints{5, 0}.data(), Ints{1, 1}.data(), nullptr,
                                       HALO_STENCIL_BOX, nullptr);
    });
}

TEST_CASE_METHOD(Mistakes, "Misaligned, unbound and overflowing views are refused", "[mistakes]") {
    const auto changed = [](void (*change)(halo_view &)) {
        return [change](Draft &d) {
            halo_view view = d.array({7, 8});
            change(view);
            return d.add(view);
        };
    };
    at_once({"aligned"}, changed([](halo_view &v) { v.data = static_cast<char *>(v.data) + 4; }));
    at_once({"NULL"}, changed([](halo_view &v) { v.data = nullptr; }));
    at_once({"overflow"}, changed([](halo_view &v) { v.stride[0] = INT64_MAX / 8 * 8; }));
    at_once({"overflow"}, [](Draft &d) {
        halo_view view = d.array({1, 1});
        view.extent[0] = view.extent[1] = int64_t{1} << 40;
        return d.send(view, 0, 0);
    });
}

TEST_CASE_METHOD(Mistakes, "A grid of another context is refused", "[mistakes]") {
    const Context other = make_context();
    const SharedGrid foreign = Draft(other).grid;
    at_once({"context"}, [&](Draft &d) {
        const halo_view view = d.array({7, 8});
        return halo_plan_add_field(d.plan, foreign->handle, &view, Ints{1, 1}.data(), nullptr, HALO_STENCIL_BOX,
                                   nullptr);
    });
}

TEST_CASE_METHOD(Mistakes, "Fields that differ between ranks are a mismatch", "[mistakes]") {
    at_commit(mismatch, {"rank 1", "salinity", "I64", "F64"},
              [](Draft &d) { d.field(on_1(HALO_TYPE_I64, HALO_TYPE_F64)); });
    at_commit(mismatch, {"rank 1", "salinity", "13", "17"}, [](Draft &d) {
        d.field(HALO_TYPE_F64, {7, 8, on_1(13, 17)});
    });
    at_commit(mismatch, {"rank 1"}, [](Draft &d) { d.field(HALO_TYPE_F64, on_1<Index>({7, 8, 2, 3}, {7, 8, 3, 2})); });
    at_commit(mismatch, {"rank 1", "2", "3"}, [](Draft &d) {
        for (int count = on_1(2, 3); count > 0; count--) d.field();
    });
    at_commit(mismatch, {"rank 1"}, [](Draft &d) {
        if (my_rank() != 1) d.field();
    });
    at_commit(mismatch, {"rank 1", "salinity"},
              [](Draft &d) { ok(halo_field_set_shared(d.field(), on_1(HALO_SHARED_SUM, HALO_SHARED_OWNER))); });
    at_commit(mismatch, {"rank 1"}, [](Draft &d) {
        const halo_view view = d.array({7, on_1(9, 8)});
        ok(halo_plan_add_staggered(d.plan, d.grid->handle, &view, Ints{0, on_1(1, 0)}.data(), Ints{1, 1}.data(),
                                   nullptr, HALO_STENCIL_BOX, nullptr));
    });
}

TEST_CASE_METHOD(Mistakes, "Fields on different grids, or on differently folded ones, are a mismatch", "[mistakes]") {
    const SharedGrid periodic = split_grid(ctx, {5 * int64_t{rank_count()}, 6}, {1, 1}, {rank_count(), 1});
    at_commit(mismatch, {"rank 1"}, [&](Draft &d) {
        d.grid = on_1(periodic, d.grid);
        d.field();
    });
    at_commit(mismatch, {"rank 1"}, [](Draft &d) {
        d.grid->add_fold({0, HALO_SIDE_HIGH, 1, on_1(HALO_PIVOT_CENTER, HALO_PIVOT_CORNER)});
        d.field();
    });
}

TEST_CASE_METHOD(Mistakes, "Directions and options that differ between ranks are a mismatch", "[mistakes]") {
    at_commit(mismatch, {"rank 1"}, [](Draft &d) {
        d.field();
        if (my_rank() == 1) ok(halo_plan_set_reverse(d.plan, HALO_OP_SUM));
    });
    at_commit(mismatch, {"rank 1", "MIN", "MAX"}, [](Draft &d) {
        d.field();
        ok(halo_plan_set_reverse(d.plan, on_1(HALO_OP_MIN, HALO_OP_MAX)));
    });
    for (const std::string key : {"check", "tune", "stats"})
        at_commit(mismatch, {"rank 1", key}, [&](Draft &d) { d.options = key + on_1("=on", "=off"); });
    const Variable unset("HALO_TRANSPORT", nullptr);
    at_commit(mismatch, {"rank 1", "mpi", "shm"}, [](Draft &d) {
        d.field();
        d.options = on_1("transport=mpi", "transport=shm");
    });
}

TEST_CASE_METHOD(Mistakes, "A rank's overlap outranks options that differ", "[mistakes]") {
    at_commit(argument, {"rank 1"}, [](Draft &d) {
        const halo_view view = d.array({7, 8});
        ok(d.add(view));
        ok(d.add(on_1(view, d.array({7, 8}))));
        d.options = my_rank() == 2 ? "stats=on" : "stats=off";
    });
}

TEST_CASE_METHOD(Mistakes, "A wrapper's own error fails the commit everywhere", "[mistakes]") {
    at_once({"100% wrong"}, [](Draft &d) { return halo_plan_fail(d.plan, "100% wrong"); });
}

TEST_CASE_METHOD(Mistakes, "Ranks that fail in different ways still agree on one failure", "[mistakes]") {
    at_commit(argument, {"rank 1", "-5"}, [](Draft &d) {
        if (my_rank() == 0) d.field();
        if (my_rank() == 1) (void)d.send(d.array({4}), 0, -5);
        if (my_rank() == 1) (void)d.send(d.array({4}), 0, -6);
        if (my_rank() == 2) d.options = "bogus=1";
    });
}

TEST_CASE_METHOD(Mistakes, "A width that wraps a periodic axis billions of times is refused", "[mistakes]") {
    const Limit cap(RLIMIT_DATA, data_bytes() + (256 << 20));
    const SharedGrid grid = block_grid(ctx, {1}, {1}, {{1, {0}, {1}}});
    at_commit(argument, {"rank 1"}, [&](Draft &d) {
        halo_view view =
            halo_view_dense(nullptr, HALO_TYPE_BYTE, 1, Index{2 * int64_t{INT_MAX} + 1}.data(), HALO_ORDER_C);
        view.memory = HALO_MEMORY_HOST;
        d.grid = grid;
        (void)d.add(view, {on_1(INT_MAX, 1)});
    });
}

TEST_CASE_METHOD(Mistakes, "A bad peer or tag is refused", "[mistakes]") {
    at_once({"3"}, [](Draft &d) { return d.send(d.array({4}), rank_count(), 0); });
    at_once({"-77"}, [](Draft &d) { return d.recv(d.array({4}), -77, 0); });
    at_once({}, [](Draft &d) { return d.recv(d.array({4}), MPI_ANY_SOURCE, 0); });
    at_once({"-5"}, [](Draft &d) { return d.send(d.array({4}), 0, -5); });
}

TEST_CASE_METHOD(Mistakes, "Faces that do not match are a mismatch", "[mistakes]") {
    const auto pair = [](int sends, int receives, int64_t count = 13, halo_datatype type = HALO_TYPE_F64) {
        return [=](Draft &d) {
            for (int i = 0; i < sends && my_rank() == 1; i++) ok(d.send(d.array({13}), 2, 4711));
            for (int i = 0; i < receives && my_rank() == 2; i++) ok(d.recv(d.array({count}, type), 1, 4711));
        };
    };
    at_commit(mismatch, {"rank 1", "rank 2", "4711"}, pair(1, 0));
    at_commit(mismatch, {"rank 1", "rank 2", "4711"}, pair(0, 1));
    at_commit(mismatch, {"rank 1", "rank 2", "4711"}, pair(2, 1));
    at_commit(mismatch, {"rank 1", "rank 2", "4711"}, pair(1, 2));
    at_commit(mismatch, {"rank 1", "rank 2", "13", "17"}, pair(1, 1, 17));
    at_commit(mismatch, {"rank 1", "rank 2", "13"}, pair(1, 1, 0));
    at_commit(mismatch, {"rank 1", "rank 2", "F64", "C64"}, pair(1, 1, 13, HALO_TYPE_C64));
}

TEST_CASE_METHOD(Mistakes, "Elements that a plan would write twice, or read and write, are refused", "[mistakes]") {
    const auto around_ring = [](int64_t first_sent, int64_t first_received, int64_t step) {
        return [=](Draft &d) {
            const halo_view all = d.array({40});
            for (const int tag : {0, 1}) {
                const int64_t sent = tag == 0 ? 0 : on_1<int64_t>(first_sent, 0);
                const int64_t received = tag == 0 ? 20 : on_1<int64_t>(first_received, 30);
                (void)d.send(halo_view_slice(all, 0, sent, 4, step), next_rank(), tag);
                (void)d.recv(halo_view_slice(all, 0, received, 4, step), previous_rank(), tag);
            }
        };
    };
    at_commit(argument, {"rank 1"}, around_ring(0, 23, 1));
    at_commit(argument, {"rank 1"}, around_ring(0, 22, 2));
    at_commit(argument, {"rank 1"}, around_ring(17, 30, 1));
    at_commit(argument, {"rank 1", "salinity"}, [](Draft &d) {
        d.field();
        (void)d.add(on_1(view_of(d.memory[0], {7, 8}), d.array({7, 8})));
    });
    at_commit(argument, {"rank 1"}, [](Draft &d) {
        halo_view repeating = d.array({4});
        repeating.stride[0] = on_1(0, 8);
        ok(d.send(d.array({4}), next_rank(), 0));
        (void)d.recv(repeating, previous_rank(), 0);
    });
}

TEST_CASE_METHOD(Mistakes, "Updates that differ between ranks are a mismatch, and the grid stays usable",
                 "[mistakes]") {
    Draft d(ctx);
    const auto update = [&](const halo_view &view, int count = 1) {
        return [=, &d] {
            return halo_grid_update(d.grid->handle, count, &view, Ints{1, 1}.data(), nullptr, HALO_STENCIL_BOX,
                                    nullptr);
        };
    };
    refused_together(update(d.array({7, 8}, on_1(HALO_TYPE_I64, HALO_TYPE_F64))), mismatch, {"rank 1", "I64", "F64"});
    refused_together(update(d.array({7, on_1(19, 8)})), argument, {"rank 1", "19"});
    refused_together(update(d.array({7, 8}), on_1(0, 1)), argument, {"rank 1"});
    REQUIRE_OK(update(d.array({7, 8}))());
}

TEST_CASE_METHOD(Mistakes, "The views of a field's blocks must agree in type and further axes", "[mistakes]") {
    const SharedGrid grid = block_grid(ctx, {8}, {0}, {{1, {0}, {4}}, {1, {4}, {4}}});
    const auto add = [&](const Index &extent, halo_datatype type) {
        return [=](Draft &d) {
            const halo_view views[] = {d.array({6, 3}), d.array(extent, type)};
            return halo_plan_add_field(d.plan, grid->handle, views, Ints{1}.data(), nullptr, HALO_STENCIL_BOX, nullptr);
        };
    };
    at_once({"block 1", "type F32", "has F64"}, add({6, 3}, HALO_TYPE_F32));
    at_once({"block 1", "further axes", "17"}, add({6, 17}, HALO_TYPE_F64));
}

TEST_CASE_METHOD(Mistakes, "A refused rebind names the axis that differs, or the memory that is missing",
                 "[mistakes]") {
    Draft d(ctx);
    halo_field *field = d.field();
    ok(halo_plan_commit(d.plan, nullptr));
    const halo_view narrow = halo_view_slice(d.array({7, 8}), 1, 0, 5, 1);
    refused([&] { return halo_field_rebind(field, &narrow); }, argument, {"salinity", "axis 1 had extent 8"});
    halo_view nowhere = d.array({7, 8});
    nowhere.data = nullptr;
    refused([&] { return halo_field_rebind(field, &nowhere); }, argument, {"NULL", "HOST or DEVICE"});
    ok(halo_plan_exchange(d.plan, nullptr));
}

TEST_CASE_METHOD(Mistakes, "A variable face that a rank sends to itself may not overlap its copy", "[mistakes]") {
    at_commit(argument, {"rank 1", "overlap"}, [](Draft &d) {
        const halo_view both = d.array({8});
        ok(d.recv(halo_view_slice(both, 0, on_1(3, 4), 4, 1), my_rank(), 0));
        ok(d.send(halo_view_slice(both, 0, 0, 4, 1), my_rank(), 0));
        ok(halo_field_set_count(d.last, 2));
    });

    Draft d(ctx);
    const halo_view sent = d.array({4});
    ok(d.send(sent, my_rank(), 0));
    ok(halo_field_set_count(d.last, 2));
    ok(d.recv(d.array({4}), my_rank(), 0));
    ok(halo_plan_commit(d.plan, "check=on"));
    ok(halo_field_rebind(d.last, &sent));
    refused([&] { return halo_plan_start(d.plan, nullptr); }, argument, {"overlap"});
}

TEST_CASE_METHOD(Mistakes, "Only a variable face takes a count, and only a face has one", "[mistakes]") {
    Draft d(ctx);
    halo_field *field = d.field();
    ok(d.recv(d.array({4}), previous_rank(), 0));
    ok(d.send(d.array({4}), next_rank(), 0));
    ok(halo_plan_commit(d.plan, nullptr));
    int64_t count = 0;
    refused([&] { return halo_field_set_count(d.last, 2); }, HALO_ERR_STATE, {"not variable"});
    refused([&] { return halo_field_count(field, &count); }, argument, {"salinity", "not a face"});
    ok(halo_plan_exchange(d.plan, nullptr));
}

TEST_CASE_METHOD(Mistakes, "A bad order, rank or number of entries is refused", "[mistakes]") {
    const int64_t cells = 9;
    const int periodic = 0;
    int64_t first = 0, count = 0;
    const auto preview = [&](halo_order order, int rank) {
        return [&, order, rank] {
            return halo_grid_preview(1, &cells, &periodic, nullptr, order, 3, 3, rank, &first, &count);
        };
    };
    refused(preview(halo_order(17), 0), argument, {"17", "halo_order"});
    refused(preview(HALO_ORDER_C, 3), argument, {"no rank 3"});
    at_once({"-41"}, [](Draft &d) {
        const halo_view view = d.array({4});
        return halo_plan_add_numbered(d.plan, &view, HALO_TYPE_I64, -41, Index(4).data(), 45, Index(45).data(),
                                      nullptr);
    });
}
