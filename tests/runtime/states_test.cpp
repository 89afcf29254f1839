// Every call in each state that it does not serve, and with NULL for each argument that it needs.
#include "runtime/contract.hpp"

using namespace oracle;

namespace {

enum State : unsigned { building = 1, idle = 2, started = 4, failed = 8, committed = idle | started };

// A building plan with a field, a variable face and a list, and good arguments for any call on it.
struct Subject {
    explicit Subject(halo_context *context) : ctx(context), line(ctx), grid(line.grid->handle), plan(make_plan(ctx)) {
        field = line.add_to(plan);
        ok(halo_plan_add_send(plan, &spare, MPI_PROC_NULL, 0, &face));
        ok(halo_field_set_count(face, 1));
        ok(halo_plan_add_list(plan, &spare, &list));
    }

    halo_context *ctx;
    Line line;
    halo_grid *grid;
    Plan plan;
    std::vector<double> values = std::vector<double>(6);
    halo_view spare = view_of(values);
    halo_field *field = nullptr, *face = nullptr, *list = nullptr, *out = nullptr;
    halo_grid *new_grid = nullptr;
    const char *text = nullptr;
    int one = 1, zero = 0, number = 0;
    int64_t cell = 1, origin = 0, first[2] = {}, count[2] = {};
    double value = 0;
    void *data = nullptr;
};

constexpr halo_stencil box = HALO_STENCIL_BOX;
constexpr halo_datatype i64 = HALO_TYPE_I64;

struct Row {
    unsigned states;
    const char *text;
    halo_status (*call)(Subject &s);
};

#define ROW(states, ...)                                                                                               \
    Row {                                                                                                              \
        states, #__VA_ARGS__, []([[maybe_unused]] Subject &s) { return __VA_ARGS__; }                                  \
    }

// With the states that allow each.
const Row stateful_calls[] = {
    ROW(building, halo_plan_add_field(s.plan, s.grid, &s.spare, &s.one, nullptr, box, nullptr)),
    ROW(building, halo_plan_add_staggered(s.plan, s.grid, &s.spare, &s.zero, &s.one, nullptr, box, nullptr)),
    ROW(building, halo_plan_add_send(s.plan, &s.spare, 0, 0, nullptr)),
    ROW(building, halo_plan_add_recv(s.plan, &s.spare, 0, 0, nullptr)),
    ROW(building, halo_plan_add_list(s.plan, &s.spare, &s.out)),
    ROW(building, halo_plan_add_numbered(s.plan, nullptr, i64, 0, nullptr, 0, nullptr, nullptr)),
    ROW(building, halo_plan_set_vector(s.plan, 1, &s.field)),
    ROW(building, halo_plan_set_reverse(s.plan, HALO_OP_SUM)),
    ROW(building, halo_plan_fail(s.plan, "late")),
    ROW(building, halo_field_add_send(s.list, 0, 0, i64, 1, &s.cell)),
    ROW(building, halo_field_add_recv(s.list, 0, 0, i64, 1, &s.cell)),
    ROW(building, halo_field_set_depth(s.field, &s.zero, nullptr)),
    ROW(building, halo_field_add_direction(s.field, &s.one, 0, nullptr)),
    ROW(building, halo_field_set_wall(s.field, 0, HALO_SIDE_LOW, HALO_WALL_NEAREST, nullptr)),
    ROW(building, halo_field_set_hole(s.field, &s.value)),
    ROW(building, halo_field_set_shared(s.field, HALO_SHARED_SUM)),
    ROW(building | idle, halo_field_set_count(s.face, 2)),
    ROW(idle, halo_field_count(s.face, &s.cell)),
    ROW(idle, halo_field_rebind(s.field, &s.spare)),
    ROW(idle, halo_plan_rebind_array(s.plan, &s.line.view, s.spare.data)),
    ROW(idle, halo_plan_rebind_arrays(s.plan, 1, &s.line.view, &s.spare.data)),
    ROW(idle, halo_plan_start(s.plan, nullptr)),
    ROW(idle, halo_plan_exchange(s.plan, nullptr)),
    ROW(started, halo_plan_test(s.plan, &s.number)),
    ROW(started, halo_plan_finish(s.plan, nullptr)),
    ROW(committed, halo_plan_describe(s.plan, &s.text)),
    ROW(committed, halo_plan_stat(s.plan, HALO_STAT_EXCHANGES, &s.value)),
    ROW(~started, halo_plan_set_name(s.plan, "late")),
    ROW(~started, halo_field_set_name(s.field, "late")),
    ROW(~started, halo_plan_destroy(s.plan)),
};

void require_refused_in(State state, Subject &subject) {
    for (const Row &row : stateful_calls) {
        INFO(row.text << " in state " << state);
        if ((row.states & state) == 0) refused([&] { return row.call(subject); }, HALO_ERR_STATE);
    }
    if (state != building) refused_together([&] { return halo_plan_commit(subject.plan, nullptr); }, HALO_ERR_STATE);
    if ((state & committed) == 0)
        refused_together(
            [&] { return halo_plan_stat_summary(subject.plan, HALO_STAT_EXCHANGES, &subject.value, nullptr, nullptr); },
            HALO_ERR_STATE);
    ok(halo_field_interior(subject.field, 0, subject.first, subject.count));
    ok(halo_field_rim(subject.field, 0, &subject.number, subject.first, subject.count));
}

// With the state to try each in. None of these leaves a trace.
const Row calls_with_null[] = {
    ROW(idle, halo_context_describe(nullptr, &s.text)),
    ROW(idle, halo_context_describe(s.ctx, nullptr)),
    ROW(idle, halo_memory_alloc(nullptr, 8, HALO_MEMORY_HOST, &s.data)),
    ROW(idle, halo_memory_alloc(s.ctx, 8, HALO_MEMORY_HOST, nullptr)),
    ROW(idle, halo_memory_free(nullptr, &s.value)),
    ROW(idle, halo_grid_create(nullptr, 1, &s.cell, &s.one, nullptr, &s.new_grid)),
    ROW(idle, halo_grid_create_ordered(nullptr, 1, &s.cell, &s.one, nullptr, HALO_ORDER_C, &s.new_grid)),
    ROW(idle, halo_grid_create_blocks(nullptr, 1, &s.cell, &s.one, 0, nullptr, nullptr, &s.new_grid)),
    ROW(idle, halo_grid_add_fold(nullptr, 0, HALO_SIDE_LOW, 1, HALO_PIVOT_CORNER)),
    ROW(idle, halo_grid_shape(nullptr, &s.number, nullptr, nullptr)),
    ROW(idle, halo_grid_block_count(nullptr, &s.number)),
    ROW(idle, halo_grid_block_count(s.grid, nullptr)),
    ROW(idle, halo_grid_block(nullptr, 0, s.first, s.count)),
    ROW(idle, halo_grid_owner(nullptr, &s.cell, &s.number)),
    ROW(idle, halo_grid_owner(s.grid, nullptr, &s.number)),
    ROW(idle, halo_grid_owner(s.grid, &s.cell, nullptr)),
    ROW(idle, halo_grid_preview(1, nullptr, &s.one, nullptr, HALO_ORDER_C, 1, 1, 0, s.first, s.count)),
    ROW(idle, halo_grid_preview(1, &s.cell, nullptr, nullptr, HALO_ORDER_C, 1, 1, 0, s.first, s.count)),
    ROW(idle, halo_grid_update(nullptr, 1, &s.spare, &s.one, nullptr, box, nullptr)),
    ROW(idle, halo_plan_create(nullptr, reinterpret_cast<halo_plan **>(&s.data))),
    ROW(idle, halo_plan_create(s.ctx, nullptr)),
    ROW(idle, halo_plan_set_name(nullptr, "name")),
    ROW(idle, halo_plan_set_name(s.plan, nullptr)),
    ROW(idle, halo_plan_add_field(nullptr, s.grid, &s.spare, &s.one, nullptr, box, nullptr)),
    ROW(idle, halo_plan_add_staggered(nullptr, s.grid, &s.spare, &s.zero, &s.one, nullptr, box, nullptr)),
    ROW(idle, halo_plan_add_send(nullptr, &s.spare, 0, 0, nullptr)),
    ROW(idle, halo_plan_add_recv(nullptr, &s.spare, 0, 0, nullptr)),
    ROW(idle, halo_plan_add_list(nullptr, &s.spare, &s.out)),
    ROW(idle, halo_plan_add_numbered(nullptr, nullptr, i64, 0, nullptr, 0, nullptr, nullptr)),
    ROW(idle, halo_plan_set_vector(nullptr, 1, &s.field)),
    ROW(idle, halo_plan_set_reverse(nullptr, HALO_OP_SUM)),
    ROW(idle, halo_plan_fail(nullptr, "reason")),
    ROW(idle, halo_plan_commit(nullptr, nullptr)),
    ROW(idle, halo_plan_describe(nullptr, &s.text)),
    ROW(idle, halo_plan_describe(s.plan, nullptr)),
    ROW(idle, halo_plan_field_count(nullptr, &s.number)),
    ROW(idle, halo_plan_field_count(s.plan, nullptr)),
    ROW(idle, halo_plan_field(nullptr, 0, &s.out)),
    ROW(idle, halo_plan_field(s.plan, 0, nullptr)),
    ROW(idle, halo_plan_rebind_array(nullptr, &s.line.view, s.spare.data)),
    ROW(idle, halo_plan_rebind_array(s.plan, nullptr, s.spare.data)),
    ROW(idle, halo_plan_rebind_array(s.plan, &s.line.view, nullptr)),
    ROW(idle, halo_plan_rebind_arrays(nullptr, 1, &s.line.view, &s.spare.data)),
    ROW(idle, halo_plan_rebind_arrays(s.plan, 1, nullptr, &s.spare.data)),
    ROW(idle, halo_plan_rebind_arrays(s.plan, 1, &s.line.view, nullptr)),
    ROW(idle, halo_plan_start(nullptr, nullptr)),
    ROW(idle, halo_plan_exchange(nullptr, nullptr)),
    ROW(started, halo_plan_test(nullptr, &s.number)),
    ROW(started, halo_plan_test(s.plan, nullptr)),
    ROW(started, halo_plan_finish(nullptr, nullptr)),
    ROW(idle, halo_plan_stat(nullptr, HALO_STAT_EXCHANGES, &s.value)),
    ROW(idle, halo_plan_stat(s.plan, HALO_STAT_EXCHANGES, nullptr)),
    ROW(idle, halo_plan_stat_summary(nullptr, HALO_STAT_EXCHANGES, &s.value, nullptr, nullptr)),
    ROW(idle, halo_field_set_name(nullptr, "name")),
    ROW(idle, halo_field_set_name(s.field, nullptr)),
    ROW(idle, halo_field_rebind(nullptr, &s.spare)),
    ROW(idle, halo_field_rebind(s.field, nullptr)),
    ROW(idle, halo_field_interior(nullptr, 0, s.first, s.count)),
    ROW(idle, halo_field_interior(s.field, 0, nullptr, s.count)),
    ROW(idle, halo_field_interior(s.field, 0, s.first, nullptr)),
    ROW(idle, halo_field_rim(nullptr, 0, &s.number, s.first, s.count)),
    ROW(idle, halo_field_rim(s.field, 0, nullptr, s.first, s.count)),
    ROW(idle, halo_field_rim(s.field, 0, &s.number, nullptr, s.count)),
    ROW(idle, halo_field_rim(s.field, 0, &s.number, s.first, nullptr)),
    ROW(idle, halo_field_set_depth(nullptr, &s.one, nullptr)),
    ROW(idle, halo_field_add_direction(nullptr, &s.one, 0, nullptr)),
    ROW(idle, halo_field_set_wall(nullptr, 0, HALO_SIDE_LOW, HALO_WALL_NEAREST, nullptr)),
    ROW(idle, halo_field_set_hole(nullptr, &s.value)),
    ROW(idle, halo_field_set_shared(nullptr, HALO_SHARED_SUM)),
    ROW(idle, halo_field_set_count(nullptr, 1)),
    ROW(idle, halo_field_count(nullptr, &s.cell)),
    ROW(idle, halo_field_count(s.face, nullptr)),
    ROW(idle, halo_field_add_send(nullptr, 0, 0, i64, 1, &s.cell)),
    ROW(idle, halo_field_add_recv(nullptr, 0, 0, i64, 1, &s.cell)),
};

// The plan remembers these.
const Row additions_with_null[] = {
    ROW(building, halo_plan_add_field(s.plan, nullptr, &s.spare, &s.one, nullptr, box, nullptr)),
    ROW(building, halo_plan_add_field(s.plan, s.grid, nullptr, &s.one, nullptr, box, nullptr)),
    ROW(building, halo_plan_add_field(s.plan, s.grid, &s.spare, nullptr, &s.one, box, nullptr)),
    ROW(building, halo_plan_add_staggered(s.plan, nullptr, &s.spare, &s.zero, &s.one, nullptr, box, nullptr)),
    ROW(building, halo_plan_add_staggered(s.plan, s.grid, nullptr, &s.zero, &s.one, nullptr, box, nullptr)),
    ROW(building, halo_plan_add_staggered(s.plan, s.grid, &s.spare, nullptr, &s.one, nullptr, box, nullptr)),
    ROW(building, halo_plan_add_staggered(s.plan, s.grid, &s.spare, &s.zero, nullptr, nullptr, box, nullptr)),
    ROW(building, halo_plan_add_send(s.plan, nullptr, 0, 0, nullptr)),
    ROW(building, halo_plan_add_recv(s.plan, nullptr, 0, 0, nullptr)),
    ROW(building, halo_plan_add_list(s.plan, nullptr, &s.out)),
    ROW(building, halo_plan_add_numbered(s.plan, nullptr, i64, 1, &s.cell, 0, nullptr, nullptr)),
    ROW(building, halo_plan_add_numbered(s.plan, &s.spare, i64, 6, nullptr, 0, nullptr, nullptr)),
    ROW(building, halo_plan_add_numbered(s.plan, &s.spare, i64, 0, nullptr, 6, nullptr, nullptr)),
    ROW(building, halo_plan_set_vector(s.plan, 1, nullptr)),
    ROW(building, halo_plan_fail(s.plan, nullptr)),
    ROW(building, halo_field_add_send(s.list, 0, 0, i64, 1, nullptr)),
    ROW(building, halo_field_add_recv(s.list, 0, 0, i64, 1, nullptr)),
    ROW(building, halo_field_set_depth(s.field, nullptr, &s.one)),
    ROW(building, halo_field_add_direction(s.field, nullptr, 0, nullptr)),
    ROW(building, halo_field_set_hole(s.field, nullptr)),
    ROW(building, halo_field_set_hole_record(s.field, 1, nullptr)),
    ROW(building, halo_field_set_wall_record(s.field, 0, HALO_SIDE_LOW, 1, nullptr)),
};

template <class T>
T *unless(bool null, T *pointer) {
    return null ? nullptr : pointer;
}

} // namespace

TEST_CASE("A call in the wrong state is refused and changes nothing", "[states]") {
    const Context ctx = make_context();
    Subject subject(ctx);
    require_refused_in(building, subject);
    ok(halo_plan_commit(subject.plan, nullptr));
    require_refused_in(idle, subject);
    subject.line.fill(1);
    ok(halo_plan_start(subject.plan, nullptr));
    require_refused_in(started, subject);
    ok(halo_plan_finish(subject.plan, nullptr));
    subject.line.require_exchanged(1);
    require_refused_in(idle, subject);
    subject.line.exchange(subject.plan, 2);
    ok(halo_plan_field_count(subject.plan, &subject.number));
    REQUIRE(subject.number == 3);
}

TEST_CASE("After a failed commit a plan can only be destroyed", "[states]") {
    const Context ctx = make_context();
    Subject subject(ctx);
    if (my_rank() == 0) ok(halo_plan_add_send(subject.plan, &subject.spare, 1, 0, nullptr));
    refused_together([&] { return halo_plan_commit(subject.plan, nullptr); }, HALO_ERR_MISMATCH);
    require_refused_in(failed, subject);
}

TEST_CASE("After a transport error a plan can only be destroyed", "[states]") {
    const Context ctx = make_context("check=on");
    Subject subject(ctx);
    ok(halo_plan_commit(subject.plan, nullptr));
    // The check fails the plan on rank 0, for which the others then wait.
    ok(halo_plan_start(subject.plan, nullptr));
    if (my_rank() == 0) {
        subject.line.u[1]++;
        refused([&] { return halo_plan_finish(subject.plan, nullptr); }, HALO_ERR_ARGUMENT, {"changed"});
    } else {
        ok(halo_plan_finish(subject.plan, nullptr));
        refused([&] { return halo_plan_exchange(subject.plan, nullptr); }, HALO_ERR_TRANSPORT, {"has failed on rank"});
    }
    require_refused_in(failed, subject);
    require_usable(ctx);
}

TEST_CASE("A rank that commits a plan twice fails the commit of its peers, and keeps its plan", "[states]") {
    const Context ctx = make_context();
    Line line(ctx);
    const Plan old = line.commit(), fresh = make_plan(ctx);
    line.add_to(fresh);
    refused_together([&] { return halo_plan_commit(my_rank() == 1 ? old : fresh, nullptr); }, HALO_ERR_STATE,
                     {"rank 1"});
    line.exchange(old);
}

TEST_CASE("NULL for a handle, an input or an output is refused", "[states]") {
    const Context ctx = make_context();
    Subject subject(ctx);
    ok(halo_plan_commit(subject.plan, nullptr));
    for (const Row &row : calls_with_null) {
        INFO(row.text);
        if (row.states == started) ok(halo_plan_start(subject.plan, nullptr));
        refused([&] { return row.call(subject); }, HALO_ERR_ARGUMENT, {"NULL"});
        if (row.states == started) ok(halo_plan_finish(subject.plan, nullptr));
    }
    subject.line.exchange(subject.plan);
}

TEST_CASE("NULL in one rank's addition fails the commit of all", "[states]") {
    const Context ctx = make_context();
    for (const Row &row : additions_with_null) {
        INFO(row.text);
        Subject subject(ctx);
        if (my_rank() == 1) refused([&] { return row.call(subject); }, HALO_ERR_ARGUMENT, {"NULL"});
        REQUIRE(subject.out == nullptr);
        refused_together([&] { return halo_plan_commit(subject.plan, nullptr); }, HALO_ERR_ARGUMENT,
                         {"rank 1", "NULL"});
    }
}

TEST_CASE("NULL in one rank's collective call fails it on all", "[states]") {
    const Context ctx = make_context();
    Subject s(ctx);
    halo_context *other = nullptr;
    const auto check = [](int arguments, const std::function<halo_status(int)> &call) {
        for (int argument = 1; argument <= arguments; argument++) {
            INFO("NULL number " << argument);
            refused_together([&] { return call(my_rank() == 1 ? argument : 0); }, HALO_ERR_ARGUMENT,
                             {"rank 1", "NULL"});
        }
    };
    check(1, [&](int n) { return halo_context_create(world(), nullptr, unless(n == 1, &other)); });
    check(3, [&](int n) {
        return halo_grid_create(ctx, 1, unless(n == 1, &s.cell), unless(n == 2, &s.one), nullptr,
                                unless(n == 3, &s.new_grid));
    });
    check(3, [&](int n) {
        return halo_grid_create_ordered(ctx, 1, unless(n == 1, &s.cell), unless(n == 2, &s.one), nullptr,
                                        HALO_ORDER_FORTRAN, unless(n == 3, &s.new_grid));
    });
    check(5, [&](int n) {
        return halo_grid_create_blocks(ctx, 1, unless(n == 1, &s.cell), unless(n == 2, &s.one), 1,
                                       unless(n == 3, &s.origin), unless(n == 4, &s.origin),
                                       unless(n == 5, &s.new_grid));
    });
    check(2, [&](int n) {
        return halo_grid_update(s.grid, 1, unless(n == 1, &s.spare), unless(n == 2, &s.one), nullptr, box, nullptr);
    });
    REQUIRE(other == nullptr);
    REQUIRE(s.new_grid == nullptr);
    require_usable(ctx);
}
