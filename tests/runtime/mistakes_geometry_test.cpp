// Mistakes in operations, directions, walls, folds, lists and counts.
#include "runtime/mistakes.hpp"

using namespace oracle;

namespace {

halo_status add_entries(decltype(halo_field_add_send) add, halo_field *list, int peer, const Index &entries) {
    return add(list, peer, 0, HALO_TYPE_I64, static_cast<int64_t>(entries.size()), entries.data());
}

} // namespace

TEST_CASE_METHOD(Mistakes, "An operation that means nothing for the type is refused", "[mistakes]") {
    const auto reversed = [](halo_datatype type, halo_op op) {
        return [=](Draft &d) {
            d.field(type);
            (void)halo_plan_set_reverse(d.plan, op);
        };
    };
    at_commit(argument, {"BYTE", "salinity"}, reversed(HALO_TYPE_BYTE, HALO_OP_SUM));
    at_commit(argument, {"C64", "MIN"}, reversed(HALO_TYPE_C64, HALO_OP_MIN));
    at_commit(argument, {"C128", "MAX"}, reversed(HALO_TYPE_C128, HALO_OP_MAX));
    at_commit(argument, {"BYTE"},
              [](Draft &d) { (void)halo_field_set_shared(d.field(HALO_TYPE_BYTE), HALO_SHARED_SUM); });
    at_once({"17"}, [](Draft &d) { return halo_plan_set_reverse(d.plan, halo_op(17)); });
    at_once({"17"}, [](Draft &d) { return halo_field_set_shared(d.field(), halo_shared(17)); });
}

TEST_CASE_METHOD(Mistakes, "Bad depths and directions are refused", "[mistakes]") {
    const auto direction = [](const Ints &sides, const Ints &components, const Index &extent = {7, 8, 4}) {
        return [=](Draft &d) {
            return halo_field_add_direction(d.field(HALO_TYPE_F64, extent), sides.data(),
                                            static_cast<int>(components.size()),
                                            components.empty() ? nullptr : components.data());
        };
    };
    at_once({"salinity", "17"}, [](Draft &d) { return halo_field_set_depth(d.field(), Ints{1, 17}.data(), nullptr); });
    at_once({"-2"}, [](Draft &d) { return halo_field_set_depth(d.field(), Ints{1, 1}.data(), Ints{-2, 1}.data()); });
    at_once({"salinity"}, direction({0, 0}, {}));
    at_once({"17"}, direction({17, 0}, {}));
    at_once({"17"}, direction({1, 0}, {0, 17}));
    at_once({"3"}, direction({1, 0}, {3, 3}));
    at_once({"salinity"}, direction({1, 0}, {0}, {7, 8}));
    at_once({"salinity"}, [&](Draft &d) {
        ok(direction({1, -1}, {})(d));
        return halo_field_add_direction(d.last, Ints{1, -1}.data(), 0, nullptr);
    });
    at_once({}, [](Draft &d) { return halo_field_set_depth(d.list(), Ints{0, 0}.data(), nullptr); });
}

TEST_CASE_METHOD(Mistakes, "Bad walls and vectors are refused", "[mistakes]") {
    const auto wall = [](int axis, halo_side side, halo_wall kind, halo_datatype type = HALO_TYPE_F64) {
        return [=](Draft &d) { return halo_field_set_wall(d.field(type), axis, side, kind, nullptr); };
    };
    at_once({"salinity", "periodic"}, wall(1, HALO_SIDE_LOW, HALO_WALL_MIRROR));
    at_once({"17"}, wall(17, HALO_SIDE_LOW, HALO_WALL_MIRROR));
    at_once({"17"}, wall(0, halo_side(17), HALO_WALL_MIRROR));
    at_once({"17"}, wall(0, HALO_SIDE_LOW, halo_wall(17)));
    at_once({"NULL"}, wall(0, HALO_SIDE_LOW, HALO_WALL_CONSTANT));
    at_once({"U32"}, wall(0, HALO_SIDE_LOW, HALO_WALL_MIRROR_ODD, HALO_TYPE_U32));
    at_once({"fold"}, [&](Draft &d) {
        d.grid->add_fold({0, HALO_SIDE_HIGH, 1, HALO_PIVOT_CORNER});
        return wall(0, HALO_SIDE_HIGH, HALO_WALL_NEAREST)(d);
    });

    const auto vector = [](Draft &d, const std::vector<halo_field *> &components) {
        return halo_plan_set_vector(d.plan, static_cast<int>(components.size()), components.data());
    };
    Draft other(ctx);
    at_once({"U8"}, [&](Draft &d) { return vector(d, {d.field(HALO_TYPE_U8)}); });
    at_once({"axis 0 already"}, [&](Draft &d) {
        ok(vector(d, {d.field()}));
        return vector(d, {nullptr, d.last});
    });
    at_once({"3"}, [&](Draft &d) { return vector(d, {d.field(), d.field(), d.field()}); });
    at_once({}, [&](Draft &d) { return vector(d, {d.list()}); });
    at_once({"plan"}, [&](Draft &d) { return vector(d, {other.field()}); });
}

TEST_CASE_METHOD(Mistakes, "A fold on an axis that cannot have one is refused", "[mistakes]") {
    const SharedGrid grid = split_grid(ctx, {6, 8, 13, 6}, {0, 1, 1, 0});
    const auto fold = [&](int axis, halo_side side, int along, halo_pivot pivot = HALO_PIVOT_CORNER) {
        return [=] { return halo_grid_add_fold(grid->handle, axis, side, along, pivot); };
    };
    refused(fold(2, HALO_SIDE_LOW, 1), argument, {"2", "periodic"});
    refused(fold(0, HALO_SIDE_LOW, 3), argument, {"3", "periodic"});
    refused(fold(0, HALO_SIDE_LOW, 2), argument, {"13"});
    refused(fold(0, HALO_SIDE_LOW, 0), argument);
    refused(fold(17, HALO_SIDE_LOW, 1), argument, {"17"});
    refused(fold(0, HALO_SIDE_LOW, -17), argument, {"-17"});
    refused(fold(0, halo_side(17), 1), argument, {"17"});
    refused(fold(0, HALO_SIDE_LOW, 1, halo_pivot(17)), argument, {"17"});
    ok(fold(0, HALO_SIDE_LOW, 1)());
    refused(fold(0, HALO_SIDE_LOW, 1, HALO_PIVOT_CENTER), argument);
}

TEST_CASE_METHOD(Mistakes, "Bad lists are refused with the offending index", "[mistakes]") {
    at_once({"4711", "10"}, [](Draft &d) { return add_entries(halo_field_add_send, d.list(), 0, {1, 4711}); });
    at_once({"10"}, [](Draft &d) { return add_entries(halo_field_add_recv, d.list(), 0, {10}); });
    at_once({"-17"}, [](Draft &d) { return add_entries(halo_field_add_recv, d.list(), 0, {-17}); });
    at_once({"17"}, [](Draft &d) { return add_entries(halo_field_add_send, d.list(), 17, {1}); });
    at_once({}, [](Draft &d) { return add_entries(halo_field_add_send, d.field(), 0, {1}); });
    at_once({"F32"}, [](Draft &d) { return halo_field_add_send(d.list(), 0, 0, HALO_TYPE_F32, 1, Index{0}.data()); });
    at_once({"-17"}, [](Draft &d) { return halo_field_add_send(d.list(), 0, 0, HALO_TYPE_I64, -17, Index{0}.data()); });
    const auto both_ways = [](const Index &from_next, const Index &from_previous) {
        return [=](Draft &d) {
            d.list(100);
            for (const int peer : {next_rank(), previous_rank()})
                ok(add_entries(halo_field_add_send, d.last, peer, {1, 50, 3}));
            (void)add_entries(halo_field_add_recv, d.last, next_rank(), on_1(from_next, {10, 11, 12}));
            (void)add_entries(halo_field_add_recv, d.last, previous_rank(), on_1(from_previous, {20, 21, 22}));
        };
    };
    at_commit(argument, {"rank 1", "73"}, both_ways({73, 5, 73}, {6, 7, 8}));
    at_commit(argument, {"rank 1", "73"}, both_ways({73, 5, 9}, {6, 73, 8}));
    at_commit(argument, {"rank 1", "50"}, both_ways({73, 50, 9}, {6, 7, 8}));
}

TEST_CASE_METHOD(Mistakes, "A number with two owners, or with none, is refused", "[mistakes]") {
    const int64_t own = my_rank();
    at_commit(mismatch, {"4711", "rank 1", "rank 2"}, [&](Draft &d) {
        ok(d.numbered({own, own == 0 ? 99 : 4711}, {}));
    });
    at_commit(mismatch, {"4711", "rank 1"}, [&](Draft &d) { ok(d.numbered({own}, {on_1(4711, 0)})); });
    at_commit(argument, {"4711", "rank 1"}, [&](Draft &d) {
        (void)d.numbered(on_1<Index>({4711, 9, 4711}, {own}), {});
    });
    at_once({"-17"}, [](Draft &d) { return d.numbered({-17}, {}); });
    at_once({"-17"}, [](Draft &d) { return d.numbered({1}, {-17}); });
    at_once({"19"}, [](Draft &d) { return d.numbered({1}, {0}, 17); });
}

TEST_CASE_METHOD(Mistakes, "Only a contiguous face of a forward plan can be variable", "[mistakes]") {
    const auto variable = [](int64_t send_step, int64_t receive_step, bool reverse) {
        return [=](Draft &d) {
            (void)d.recv(halo_view_slice(d.array({8}), 0, 0, 4, on_1<int64_t>(receive_step, 1)), previous_rank(), 0);
            (void)d.send(halo_view_slice(d.array({8}), 0, 0, 4, on_1<int64_t>(send_step, 1)), next_rank(), 0);
            (void)halo_field_set_count(d.last, 2);
            if (reverse) (void)halo_plan_set_reverse(d.plan, HALO_OP_SUM);
        };
    };
    at_commit(HALO_ERR_UNSUPPORTED, {"rank 1", "contiguous"}, variable(2, 1, false));
    at_commit(HALO_ERR_UNSUPPORTED, {"rank 1", "contiguous"}, variable(1, 2, false));
    at_commit(HALO_ERR_UNSUPPORTED, {"revers"}, variable(1, 1, true));
    at_once({}, [](Draft &d) { return halo_field_set_count(d.field(), 1); });
    at_once({"17", "4"}, [](Draft &d) {
        ok(d.send(d.array({4}), 0, 0));
        return halo_field_set_count(d.last, 17);
    });
}
