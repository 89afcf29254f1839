// Which memory halo touches and when, halo's own memory, and rebinding.
#include "runtime/contract.hpp"

#include <cstring>
#include <sys/mman.h>

using namespace oracle;

namespace {

halo_view unbound(halo_view view) {
    view.data = nullptr;
    view.memory = HALO_MEMORY_HOST;
    return view;
}

// Sends the inner cells of a line's array as two faces, and receives its ghosts as a face and a list.
Plan plan_by_hand(const Line &line) {
    Plan plan = make_plan(line.context);
    const auto cell = [&](int64_t index) { return halo_view_slice(line.view, 0, index, 1, 1); };
    const halo_view low = cell(1), high = cell(4), below = cell(0);
    halo_field *list = nullptr;
    ok(halo_plan_add_send(plan, &low, previous_rank(), 0, nullptr));
    ok(halo_plan_add_send(plan, &high, next_rank(), 1, nullptr));
    ok(halo_plan_add_recv(plan, &below, previous_rank(), 1, nullptr));
    ok(halo_plan_add_list(plan, &line.view, &list));
    ok(halo_field_add_recv(list, next_rank(), 0, HALO_TYPE_I32, 1, Ints{5}.data()));
    ok(halo_plan_commit(plan, nullptr));
    return plan;
}

} // namespace

TEST_CASE("Only an exchange touches the arrays: commit and tuning never do", "[access]") {
    const Context ctx = make_context();
    const SharedGrid grid = split_grid(ctx, {4 * int64_t{rank_count()}, 4094}, {1, 1}, {rank_count(), 1});
    const Index extent{6, 4096};
    const size_t bytes = product(extent) * sizeof(double);
    void *forbidden = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(forbidden != MAP_FAILED);
    const halo_view view = halo_view_dense(forbidden, HALO_TYPE_F64, 2, extent.data(), HALO_ORDER_C);
    for (const char *options : {"", "tune=on,log=error", "check=on"}) {
        const Plan plan = make_plan(ctx);
        halo_field *field = nullptr;
        ok(halo_plan_add_field(plan, grid->handle, &view, Ints{1, 1}.data(), nullptr, HALO_STENCIL_BOX, &field));
        REQUIRE_OK(halo_plan_commit(plan, options));
        REQUIRE_OK(halo_field_rebind(field, &view));
    }
    munmap(forbidden, bytes);
}

TEST_CASE("In flight, the program may read what is sent and write what is neither sent nor filled", "[access]") {
    const Context ctx = make_context();
    Line line(ctx);
    const Plan plan = line.commit();
    line.fill(1);
    const std::vector<double> before = line.u;
    ok(halo_plan_start(plan, nullptr));
    REQUIRE((line.u[1] == before[1] && line.u[4] == before[4]));
    line.u[2] = line.u[3] = -5;
    ok(halo_plan_finish(plan, nullptr));
    REQUIRE((line.u[2] == -5 && line.u[3] == -5));
    line.u[2] = before[2];
    line.u[3] = before[3];
    line.require_exchanged(1);
}

TEST_CASE("Interleaved faces of one array are legal, and one face may go to many peers", "[access]") {
    const Context ctx = make_context();
    std::vector<double> u(12, my_rank());
    const auto third = [&](int64_t first) { return halo_view_slice(view_of(u), 0, first, 4, 3); };
    const halo_view sent = third(0), from_previous = third(1), from_next = third(2);
    const Plan plan = make_plan(ctx);
    ok(halo_plan_add_send(plan, &sent, next_rank(), 0, nullptr));
    ok(halo_plan_add_send(plan, &sent, previous_rank(), 1, nullptr));
    ok(halo_plan_add_recv(plan, &from_previous, previous_rank(), 0, nullptr));
    ok(halo_plan_add_recv(plan, &from_next, next_rank(), 1, nullptr));
    ok(halo_plan_commit(plan, nullptr));
    ok(halo_plan_exchange(plan, nullptr));
    for (int i = 0; i < 12; i++) REQUIRE(u[i] == Ints{my_rank(), previous_rank(), next_rank()}[i % 3]);
}

TEST_CASE("A stride of zero repeats an element when sent, and gathers every contribution in reverse", "[access]") {
    const Context ctx = make_context();
    for (const bool reverse : {false, true}) {
        std::vector<double> one{10.0 + my_rank()}, many{1, 2, 3, 4};
        halo_view repeated = view_of(one, {4});
        repeated.stride[0] = 0;
        const halo_view all = view_of(many);
        const Plan plan = make_plan(ctx);
        ok(halo_plan_add_send(plan, &repeated, next_rank(), 0, nullptr));
        ok(halo_plan_add_recv(plan, &all, previous_rank(), 0, nullptr));
        if (reverse) ok(halo_plan_set_reverse(plan, HALO_OP_SUM));
        ok(halo_plan_commit(plan, nullptr));
        ok(halo_plan_exchange(plan, nullptr));
        REQUIRE(one[0] == (reverse ? 20 : 10) + my_rank());
        REQUIRE(many[3] == (reverse ? 4 : 10 + previous_rank()));
    }
}

TEST_CASE("One element may take very many contributions", "[access]") {
    const Context ctx = make_context();
    const int64_t count = 100000;
    Index parts(count, 3), total{1};
    const halo_view from = halo_view_dense(parts.data(), HALO_TYPE_I64, 1, &count, HALO_ORDER_C);
    halo_view into = from;
    into.data = total.data();
    into.stride[0] = 0;
    const Plan plan = make_plan(ctx);
    ok(halo_plan_add_send(plan, &into, next_rank(), 0, nullptr));
    ok(halo_plan_add_recv(plan, &from, previous_rank(), 0, nullptr));
    ok(halo_plan_set_reverse(plan, HALO_OP_SUM));
    ok(halo_plan_commit(plan, nullptr));
    ok(halo_plan_exchange(plan, nullptr));
    REQUIRE(total[0] == 1 + 3 * count);
}

TEST_CASE("Combined contributions are read as they were at start", "[access]") {
    const Context ctx = make_context();
    for (const int64_t count : {3, 100000}) {
        // One face is both combined into and contributed, as at an interface between finite elements.
        std::vector<double> u(count, 1 << my_rank());
        const halo_view view = view_of(u);
        const Plan plan = make_plan(ctx);
        for (const int peer : {next_rank(), previous_rank()}) {
            ok(halo_plan_add_send(plan, &view, peer, 0, nullptr));
            ok(halo_plan_add_recv(plan, &view, peer, 0, nullptr));
        }
        ok(halo_plan_set_reverse(plan, HALO_OP_SUM));
        ok(halo_plan_commit(plan, "chunk=16k"));
        if (my_rank() == 1) sleep_for(0.02);
        ok(halo_plan_exchange(plan, nullptr));
        REQUIRE((u == std::vector<double>(count, (1 << my_rank()) + (1 << next_rank()) + (1 << previous_rank()))));
    }
}

TEST_CASE("Host fields ignore the stream", "[access]") {
    const Context ctx = make_context();
    Line line(ctx);
    line.fill(1);
    int no_stream = 0;
    ok(halo_plan_exchange(line.commit(), &no_stream));
    line.require_exchanged(1);
}

TEST_CASE("Data may be NULL until the first start", "[access]") {
    const Context ctx = make_context();
    Line line(ctx);
    const Plan plan = make_plan(ctx);
    line.view = unbound(line.view);
    halo_field *field = line.add_to(plan);
    ok(halo_field_set_name(field, "salinity"));
    ok(halo_plan_commit(plan, nullptr));
    refused([&] { return halo_plan_start(plan, nullptr); }, HALO_ERR_ARGUMENT, {"salinity", "NULL"});
    line.view = view_of(line.u);
    ok(halo_field_rebind(field, &line.view));
    line.exchange(plan);
}

TEST_CASE("A rebind to another type, shape or alignment is refused and changes nothing", "[access]") {
    const Context ctx = make_context();
    Line line(ctx);
    const Plan plan = make_plan(ctx);
    halo_field *field = line.add_to(plan);
    ok(halo_field_set_name(field, "salinity"));
    ok(halo_plan_commit(plan, nullptr));
    std::vector<double> other(20);
    const auto rebind = [&](void (*change)(halo_view &)) {
        return [&, change] {
            halo_view view = view_of(other, {6});
            change(view);
            return halo_field_rebind(field, &view);
        };
    };
    refused(rebind([](halo_view &v) { v.type = HALO_TYPE_I64; }), HALO_ERR_ARGUMENT, {"salinity", "I64", "F64"});
    refused(rebind([](halo_view &v) { v.extent[0] = 17; }), HALO_ERR_ARGUMENT, {"17", "6"});
    refused(rebind([](halo_view &v) { v.stride[0] = 24; }), HALO_ERR_ARGUMENT, {"24", "8"});
    refused(rebind([](halo_view &v) { v.ndim = 0; }), HALO_ERR_ARGUMENT);
    refused(rebind([](halo_view &v) { v.memory = HALO_MEMORY_DEVICE; }), HALO_ERR_ARGUMENT, {"memory"});
    refused(rebind([](halo_view &v) { v.data = static_cast<char *>(v.data) + 4; }), HALO_ERR_ARGUMENT, {"aligned"});
    line.exchange(plan);
}

TEST_CASE("A rebind that is refused for one block moves none", "[access]") {
    const Context ctx = make_context();
    std::vector<Block> blocks;
    for (int block = 0; block < 2 * rank_count(); block++) blocks.push_back({block / 2, {block}, {1}});
    Scenario scenario;
    scenario.add_field({block_grid(ctx, {2 * int64_t{rank_count()}}, {1}, blocks), HALO_TYPE_F64, everywhere({1})},
                       Layouts::contiguous);
    Trial trial(ctx, scenario);
    halo_field *field = nullptr;
    ok(halo_plan_field(trial.plan(), 0, &field));
    std::vector<double> fitting(3), too_long(4);
    const halo_view views[] = {view_of(fitting), view_of(too_long)};
    refused([&] { return halo_field_rebind(field, views); }, HALO_ERR_ARGUMENT, {"block 1"});
    trial.run();
}

TEST_CASE("One call moves every face and list of an array, and only those", "[access]") {
    const Context ctx = make_context();
    Line line(ctx);
    const Plan by_hand = plan_by_hand(line), of_field = line.commit();
    std::vector<double> other(6), unrelated(6);
    for (int round = 1; round <= 3; round++) {
        const halo_view old = view_of(line.u);
        line.u.swap(other);
        other.assign(6, -7);
        for (halo_plan *plan : {by_hand.get(), of_field.get()}) {
            ok(halo_plan_rebind_array(plan, &old, line.u.data()));
            line.exchange(plan, round);
        }
        REQUIRE(other == std::vector<double>(6, -7));
    }
    const auto move = [&](const halo_view &from, void *to) {
        return [&, from, to] { return halo_plan_rebind_array(by_hand, &from, to); };
    };
    refused(move(view_of(unrelated), other.data()), HALO_ERR_ARGUMENT);
    refused(move(view_of(line.u, {3}), other.data()), HALO_ERR_ARGUMENT, {"part"});
    refused(move(view_of(line.u), reinterpret_cast<char *>(other.data()) + 1), HALO_ERR_ARGUMENT, {"aligned"});
    line.exchange(by_hand);
}

TEST_CASE("A face counts what it sends and what it last received", "[access]") {
    const Context ctx = make_context();
    std::vector<double> out(9, 1), in(9), nothing(4);
    const halo_view views[] = {view_of(out), view_of(in), view_of(nothing)};
    halo_field *send = nullptr, *recv = nullptr, *silent = nullptr;
    const Plan plan = make_plan(ctx);
    ok(halo_plan_add_send(plan, &views[0], next_rank(), 0, &send));
    ok(halo_plan_add_recv(plan, &views[1], previous_rank(), 0, &recv));
    ok(halo_plan_add_recv(plan, &views[2], MPI_PROC_NULL, 0, &silent));
    ok(halo_field_set_count(send, 5));
    ok(halo_plan_commit(plan, nullptr));
    const auto counts = [&] {
        Index found;
        for (const halo_field *face : {send, recv, silent}) ok(halo_field_count(face, &found.emplace_back(-1)));
        return found;
    };
    REQUIRE(counts() == Index{5, 0, 0});
    for (const int64_t count : {-1, 10})
        refused([&] { return halo_field_set_count(send, count); }, HALO_ERR_ARGUMENT, {std::to_string(count)});
    refused([&] { return halo_field_set_count(recv, 1); }, HALO_ERR_ARGUMENT);
    ok(halo_plan_exchange(plan, nullptr));
    REQUIRE(counts() == Index{5, 5, 0});
    REQUIRE(in == std::vector<double>{1, 1, 1, 1, 1, 0, 0, 0, 0});
}

TEST_CASE("halo's memory is aligned, distinct and writable, and zero bytes give NULL", "[access]") {
    const Context ctx = make_context();
    std::vector<std::pair<void *, size_t>> blocks;
    for (const size_t bytes : {1, 64, 65, 4097, 3 << 20, 7}) {
        void *data = nullptr;
        ok(halo_memory_alloc(ctx, bytes, bytes % 2 == 0 ? HALO_MEMORY_HOST : HALO_MEMORY_AUTO, &data));
        REQUIRE(reinterpret_cast<uintptr_t>(data) % 64 == 0);
        blocks.emplace_back(std::memset(data, static_cast<int>(bytes % 251), bytes), bytes);
    }
    for (const auto &[data, bytes] : blocks) {
        REQUIRE(std::memcmp(data, Bytes(bytes, static_cast<unsigned char>(bytes % 251)).data(), bytes) == 0);
        ok(halo_memory_free(ctx, data));
    }
    void *data = &blocks;
    ok(halo_memory_alloc(ctx, 0, HALO_MEMORY_HOST, &data));
    REQUIRE(data == nullptr);
    REQUIRE_OK(halo_memory_free(ctx, nullptr));
}

TEST_CASE("Allocations may be freed in any order, and each only once", "[access]") {
    const Context ctx = make_context();
    Random random(1);
    std::vector<void *> live;
    for (int round = 0; round < 3; round++) {
        while (live.size() < 300)
            ok(halo_memory_alloc(ctx, 1 + random.below(9000), HALO_MEMORY_HOST, &live.emplace_back()));
        random.shuffle(live);
        for (; live.size() > (round < 2 ? 100U : 0U); live.pop_back()) {
            ok(halo_memory_free(ctx, live.back()));
            if (live.size() % 50 == 0) refused([&] { return halo_memory_free(ctx, live.back()); }, HALO_ERR_ARGUMENT);
        }
    }
}

TEST_CASE("A message from more arrays than can be lent is packed", "[access]") {
    const Variable transport("HALO_TRANSPORT", "shm");
    const Context ctx = make_context();
    for (const int count : {256, 257}) {
        const Plan plan = make_plan(ctx);
        std::vector<void *> rows(count);
        std::vector<std::vector<double>> arrived(count, std::vector<double>(32));
        for (int i = 0; i < count; i++) {
            ok(halo_memory_alloc(ctx, 32 * sizeof(double), HALO_MEMORY_HOST, &rows[i]));
            std::fill_n(static_cast<double *>(rows[i]), 32, 1000 * my_rank() + i);
            halo_view face = view_of(arrived[i]);
            ok(halo_plan_add_recv(plan, &face, previous_rank(), i, nullptr));
            face.data = rows[i];
            ok(halo_plan_add_send(plan, &face, next_rank(), i, nullptr));
        }
        ok(halo_plan_commit(plan, nullptr));
        const char *routes = nullptr;
        ok(halo_plan_describe(plan, &routes));
        REQUIRE(count_of("single copy", routes) == (count == 256 ? 2 : 0));
        ok(halo_plan_exchange(plan, nullptr));
        for (int i = 0; i < count; i++) {
            REQUIRE(arrived[i] == std::vector<double>(32, 1000 * previous_rank() + i));
            ok(halo_memory_free(ctx, rows[i]));
        }
    }
}

TEST_CASE("Impossible allocations and strange frees are refused", "[access]") {
    const Context ctx = make_context(), other = make_context();
    void *data = nullptr;
    for (const size_t bytes : {SIZE_MAX, SIZE_MAX - 4096, size_t{1} << 60})
        refused([&] { return halo_memory_alloc(ctx, bytes, HALO_MEMORY_HOST, &data); }, HALO_ERR_MEMORY);
    refused([&] { return halo_memory_alloc(ctx, 8, halo_memory(17), &data); }, HALO_ERR_ARGUMENT, {"17"});
    REQUIRE(data == nullptr);
    ok(halo_memory_alloc(ctx, 256, HALO_MEMORY_HOST, &data));
    refused([&] { return halo_memory_free(ctx, static_cast<char *>(data) + 64); }, HALO_ERR_ARGUMENT);
    refused([&] { return halo_memory_free(other, data); }, HALO_ERR_ARGUMENT);
    ok(halo_memory_free(ctx, data));
    refused([&] { return halo_memory_free(ctx, data); }, HALO_ERR_ARGUMENT);
}
