// Mistakes end in one status and one sentence on every rank, and leave the context usable. These need three ranks.
#include "runtime/contract.hpp"

#include <climits>

using namespace oracle;

namespace {

// Rank 1 makes the mistakes.
template <class T>
T on_1(T wrong, T right) {
    return my_rank() == 1 ? wrong : right;
}

// A grid with 5 x 6 cells per rank, periodic on axis 1, and a building plan.
struct Draft {
    explicit Draft(halo_context *context)
        : ctx(context), grid(split_grid(ctx, {5 * int64_t{rank_count()}, 6}, {0, 1}, {rank_count(), 1})),
          plan(make_plan(ctx)) {}

    // Each is in memory of its own.
    halo_view array(const Index &extent, halo_datatype type = HALO_TYPE_F64) {
        memory.emplace_back(2 * product(extent) + 1);
        return halo_view_dense(memory.back().data(), type, static_cast<int>(extent.size()), extent.data(),
                               HALO_ORDER_C);
    }

    halo_status add(const halo_view &view, const Ints &lo = {1, 1}, halo_stencil stencil = HALO_STENCIL_BOX) {
        return halo_plan_add_field(plan, grid->handle, &view, lo.data(), nullptr, stencil, &last);
    }

    halo_field *field(halo_datatype type = HALO_TYPE_F64, const Index &extent = {7, 8}) {
        ok(add(array(extent, type)));
        ok(halo_field_set_name(last, "salinity"));
        return last;
    }

    halo_status send(const halo_view &view, int peer, int tag) {
        return halo_plan_add_send(plan, &view, peer, tag, &last);
    }
    halo_status recv(const halo_view &view, int peer, int tag) {
        return halo_plan_add_recv(plan, &view, peer, tag, &last);
    }

    halo_field *list(int64_t entries = 10) {
        const halo_view view = array({entries});
        ok(halo_plan_add_list(plan, &view, &last));
        return last;
    }

    halo_status numbered(const Index &owned, const Index &ghosts, int64_t surplus = 0) {
        const auto nowned = static_cast<int64_t>(owned.size()), nghosts = static_cast<int64_t>(ghosts.size());
        const halo_view view = array({nowned + nghosts + surplus});
        return halo_plan_add_numbered(plan, &view, HALO_TYPE_I64, nowned, owned.data(), nghosts, ghosts.data(), &last);
    }

    halo_context *ctx;
    SharedGrid grid;
    Plan plan;
    std::vector<std::vector<double>> memory;
    halo_field *last = nullptr;
    std::string options;
};

struct Mistakes {
    Context ctx = make_context();

    // Every rank describes its part, and the commit fails.
    void at_commit(halo_status status, const Words &words, const std::function<void(Draft &)> &describe,
                   int line = __builtin_LINE()) const {
        Draft draft(ctx);
        stderr_of([&] { describe(draft); });
        refused_together([&] { return halo_plan_commit(draft.plan, draft.options.c_str()); }, status, words, line);
        require_usable(ctx);
    }

    // Rank 1's call is refused at once. Its own error outranks the mismatch that it causes.
    void at_once(const Words &words, const std::function<halo_status(Draft &)> &call,
                 int line = __builtin_LINE()) const {
        const auto describe = [&](Draft &draft) {
            if (my_rank() == 1) refused([&] { return call(draft); }, HALO_ERR_ARGUMENT, words, line);
            draft.field();
        };
        Words with_rank = words;
        with_rank.emplace_back("rank 1");
        at_commit(HALO_ERR_ARGUMENT, with_rank, describe, line);
    }

    void split(halo_status status, const Words &words, const Index &cells, const Ints &periodic, const Ints &ranks = {},
               int line = __builtin_LINE()) const {
        halo_grid *grid = nullptr;
        const auto create = [&] {
            return halo_grid_create(ctx, static_cast<int>(cells.size()), cells.data(), periodic.data(),
                                    ranks.empty() ? nullptr : ranks.data(), &grid);
        };
        refused_together(create, status, words, line);
        require_usable(ctx);
    }

    void blocks(halo_status status, const Words &words, const Index &first, const Index &count, int64_t cells = 1000,
                int line = __builtin_LINE()) const {
        halo_grid *grid = nullptr;
        const auto create = [&] {
            return halo_grid_create_blocks(ctx, 1, &cells, Ints{1}.data(), static_cast<int>(first.size()), first.data(),
                                           count.data(), &grid);
        };
        refused_together(create, status, words, line);
        require_usable(ctx);
    }
};

constexpr halo_status argument = HALO_ERR_ARGUMENT, mismatch = HALO_ERR_MISMATCH;

halo_status add_entries(decltype(halo_field_add_send) add, halo_field *list, int peer, const Index &entries) {
    return add(list, peer, 0, HALO_TYPE_I64, static_cast<int64_t>(entries.size()), entries.data());
}

} // namespace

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
