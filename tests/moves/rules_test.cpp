// What a move refuses, what it keeps to, and how much memory it takes.
#include "moves/spread.hpp"
#include "support/catch.hpp"

#include <numeric>

using namespace moves;
using namespace oracle;

namespace {

constexpr int none[2] = {0, 0};

// A square grid in slabs of one axis, and this rank's slab, in which each element holds its cell's number.
struct Slabs {
    Handle<halo_grid> grid;
    int64_t first[2], count[2];
    std::vector<double> values;
    halo_view view;

    Slabs(halo_context *ctx, int64_t n, int axis, halo_order order = HALO_ORDER_C) {
        const int64_t cells[] = {n, n};
        const int ranks[] = {axis == 0 ? rank_count() : 1, axis == 1 ? rank_count() : 1};
        halo_grid *made = nullptr;
        ok(halo_grid_create(ctx, 2, cells, none, ranks, &made));
        grid.reset(made);
        ok(halo_grid_block(grid, 0, first, count));
        values.resize(size_t(count[0] * count[1]));
        view = halo_view_dense(values.data(), HALO_TYPE_F64, 2, count, order);
    }

    halo_field *add_to(halo_plan *plan) const {
        halo_field *field = nullptr;
        ok(halo_plan_add_field(plan, grid, &view, none, nullptr, HALO_STENCIL_BOX, &field));
        return field;
    }

    // Returns how many held something else.
    int64_t number() {
        int64_t changed = 0;
        for (int64_t i = 0; i < count[0]; i++)
            for (int64_t j = 0; j < count[1]; j++) {
                double &value = values.data()[(i * view.stride[0] + j * view.stride[1]) / 8];
                const auto wanted = double((first[0] + i) * 10000 + first[1] + j + 1);
                changed += value != wanted;
                value = wanted;
            }
        return changed;
    }
};

struct Fixture {
    Context ctx = make_context("log=off");
    Plan plan = make_plan(ctx);
    Slabs rows{ctx, 12, 0}, columns{ctx, 12, 1};

    halo_status commit() {
        halo_field *source = rows.add_to(plan);
        ok(halo_field_set_source(columns.add_to(plan), source));
        return halo_plan_commit(plan, nullptr);
    }
};

} // namespace

TEST_CASE_METHOD(Fixture, "a field and its source need the same cells", "[rules]") {
    columns = Slabs(ctx, 13, 1);
    REQUIRE_FAILS(commit(), HALO_ERR_ARGUMENT, "the cells (13, 13), but that of its source, field 0, has (12, 12)");
}

TEST_CASE_METHOD(Fixture, "a field and its source need the same type", "[rules]") {
    columns.view.type = HALO_TYPE_I64;
    REQUIRE_FAILS(commit(), HALO_ERR_ARGUMENT, "type I64, but its source, field 0, has F64");
}

TEST_CASE_METHOD(Fixture, "they need the same type also where no rank holds both", "[rules]") {
    const Shape shape{{4}, {}, {0}, {0}};
    Shape other = shape;
    other.type = HALO_TYPE_I32, other.size = 4;
    const Split first = {{0, {0}, {4}}}, second = {{1, {0}, {4}}};
    const Spread from(ctx, shape, first, 0, false), to(ctx, other, second, 0, false);
    halo_field *source = from.add_to(plan, make_grid(ctx, shape, first));
    ok(halo_field_set_source(to.add_to(plan, make_grid(ctx, other, second)), source));
    REQUIRE_FAILS(halo_plan_commit(plan, nullptr), HALO_ERR_MISMATCH, "field 1, or its source, has type I");
}

TEST_CASE_METHOD(Fixture, "arrays that overlap on one rank fail on all", "[rules]") {
    if (GENERATE(false, true)) ok(halo_plan_set_reverse(plan, HALO_OP_SUM));
    if (my_rank() == 1) columns.view.data = rows.view.data;
    REQUIRE_FAILS(commit(), HALO_ERR_ARGUMENT, "On rank 1 their views start at");
}

TEST_CASE_METHOD(Fixture, "a field may trade arrays with its source, but not be rebound onto it", "[rules]") {
    halo_field *source = rows.add_to(plan), *field = columns.add_to(plan);
    ok(halo_field_set_source(field, source));
    ok(halo_plan_commit(plan, nullptr));
    columns.view.data = rows.values.data();
    ok(halo_field_rebind(field, &columns.view));
    REQUIRE_FAILS(halo_plan_exchange(plan, nullptr), HALO_ERR_ARGUMENT, "field 1 and field 0 overlap");
    rows.values.swap(columns.values);
    rows.view.data = rows.values.data();
    ok(halo_field_rebind(source, &rows.view));
    rows.number();
    ok(halo_plan_exchange(plan, nullptr));
    CHECK(columns.number() == 0);
}

TEST_CASE_METHOD(Fixture, "what a move writes is all rim", "[rules]") {
    halo_field *source = rows.add_to(plan), *field = columns.add_to(plan);
    ok(halo_field_set_source(field, source));
    const bool reverse = GENERATE(false, true);
    if (reverse) ok(halo_plan_set_reverse(plan, HALO_OP_SUM));
    int64_t first[8], count[8];
    int nboxes = 0;
    ok(halo_field_interior(reverse ? source : field, 0, first, count));
    CHECK(count[0] * count[1] == 0);
    ok(halo_field_rim(reverse ? source : field, 0, &nboxes, first, count));
    CHECK(nboxes == 1);
    CHECK(size_t(count[0] * count[1]) == (reverse ? rows : columns).values.size());
}

TEST_CASE_METHOD(Fixture, "every rank must name the source", "[rules]") {
    halo_field *source = rows.add_to(plan), *field = columns.add_to(plan);
    if (my_rank() != 2) ok(halo_field_set_source(field, source));
    REQUIRE_FAILS(halo_plan_commit(plan, nullptr), HALO_ERR_MISMATCH, "has no source on rank 2");
}

TEST_CASE_METHOD(Fixture, "a source is another field of the plan, of the same kind, with no source", "[rules]") {
    const Plan other = make_plan(ctx);
    halo_field *a = rows.add_to(plan), *b = columns.add_to(plan), *c = columns.add_to(plan), *face = nullptr;
    ok(halo_plan_add_send(plan, &rows.view, MPI_PROC_NULL, 0, &face));
    ok(halo_field_set_source(b, a));
    REQUIRE_FAILS(halo_field_set_source(a, a), HALO_ERR_ARGUMENT, "its own source");
    REQUIRE_FAILS(halo_field_set_source(c, nullptr), HALO_ERR_ARGUMENT, "`source` is NULL");
    REQUIRE_FAILS(halo_field_set_source(c, rows.add_to(other)), HALO_ERR_ARGUMENT, "another plan");
    REQUIRE_FAILS(halo_field_set_source(c, face), HALO_ERR_ARGUMENT, "is not");
    REQUIRE_FAILS(halo_field_set_source(face, a), HALO_ERR_ARGUMENT, "can have no source");
    REQUIRE_FAILS(halo_field_set_source(b, c), HALO_ERR_ARGUMENT, "a source already");
    REQUIRE_FAILS(halo_field_set_source(c, b), HALO_ERR_ARGUMENT, "both read and written");
    REQUIRE_FAILS(halo_field_set_source(a, c), HALO_ERR_ARGUMENT, "both read and written");
    REQUIRE_FAILS(halo_plan_commit(plan, nullptr), HALO_ERR_ARGUMENT, "its own source");
}

TEST_CASE("a large move takes a few buffers, and moves finish in any order", "[rules]") {
    const std::string transport = GENERATE("shm", "mpi");
    const Context ctx = make_context("in_flight=1m,transport=" + transport);
    Slabs rows(ctx, 2050, 0), columns[] = {{ctx, 2050, 1}, {ctx, 2050, 1, HALO_ORDER_FORTRAN}};
    rows.number();
    const Plan plans[] = {make_plan(ctx), make_plan(ctx)};
    for (int i = 0; i < 2; i++) {
        halo_field *source = rows.add_to(plans[i]);
        ok(halo_field_set_source(columns[i].add_to(plans[i]), source));
        ok(halo_plan_commit(plans[i], nullptr));
        double bytes = 0;
        ok(halo_plan_stat(plans[i], HALO_STAT_BUFFER_BYTES, &bytes));
        CHECK(bytes <= 2.1 * (1 << 20));
    }
    for (int i = 0; i < 2; i++) ok(halo_plan_start(plans[(i + my_rank()) % 2], nullptr));
    for (int i = 0; i < 2; i++) ok(halo_plan_finish(plans[(i + my_rank() / 2) % 2], nullptr));
    CHECK(columns[0].number() == 0);
    CHECK(columns[1].number() == 0);
}

TEST_CASE_METHOD(Fixture, "one source serves several fields, beside faces, and is rebound", "[rules]") {
    Slabs turned(ctx, 12, 1, HALO_ORDER_FORTRAN), later(ctx, 12, 0);
    halo_field *source = rows.add_to(plan);
    for (const Slabs *slabs : {&columns, &turned}) ok(halo_field_set_source(slabs->add_to(plan), source));
    const int64_t one = 1;
    int sent = my_rank(), received = -1;
    const halo_view out = halo_view_dense(&sent, HALO_TYPE_I32, 1, &one, HALO_ORDER_C),
                    in = halo_view_dense(&received, HALO_TYPE_I32, 1, &one, HALO_ORDER_C);
    ok(halo_plan_add_send(plan, &out, next_rank(), 0, nullptr));
    ok(halo_plan_add_recv(plan, &in, previous_rank(), 0, nullptr));
    ok(halo_plan_commit(plan, "chunk=64"));
    later.number();
    ok(halo_field_rebind(source, &later.view));
    ok(halo_plan_exchange(plan, nullptr));
    CHECK(columns.number() + turned.number() == 0);
    CHECK(received == previous_rank());
}

TEST_CASE("device arrays go through a few buffers too", "[device]") {
    const std::string route = GENERATE("gpu_ipc=on", "gpu_ipc=off", "transport=mpi");
    CAPTURE(route);
    const Context ctx = make_context("chunk=32k,in_flight=128k," + route);
    const Shape shape{{1024, 576}, {}, {0, 0}, {0, 0}};
    const Split rows = {{0, {0, 0}, {512, 576}}, {1, {512, 0}, {512, 576}}};
    const Split columns = {{0, {0, 0}, {1024, 288}}, {1, {0, 288}, {1024, 288}}};
    Spread from(ctx, shape, rows, 1, false), to(ctx, shape, columns, 2, false);
    const Plan plan = make_plan(ctx);
    halo_field *source = from.add_to(plan, make_grid(ctx, shape, rows));
    ok(halo_field_set_source(to.add_to(plan, make_grid(ctx, shape, columns)), source));
    ok(halo_plan_commit(plan, nullptr));
    double bytes = 0;
    ok(halo_plan_stat(plan, HALO_STAT_BUFFER_BYTES, &bytes));
    // Memory is exported in units of 2 MiB. Without pacing, these would be 4 MiB and over 2 MiB.
    CHECK(bytes < (route == "gpu_ipc=on" ? 2100 : 500) << 10);
    from.visit([&](const Element &e) { store(shape, e.bytes, value_at(shape, e.at, 0)); });
    from.upload();
    ok(halo_plan_exchange(plan, nullptr));
    to.download();
    int64_t wrong = 0;
    to.visit([&](const Element &e) { wrong += load(shape, e.bytes) != value_at(shape, e.at, 0); });
    CHECK(wrong == 0);
}

TEST_CASE_METHOD(Fixture, "wide mirrored ghosts are turned in strips that run backwards", "[rules]") {
    const int width[] = {11, 11};
    const int64_t extent[] = {columns.count[0] + 22, columns.count[1] + 22};
    std::vector<double> values(size_t(extent[0] * extent[1]));
    const halo_view view = halo_view_dense(values.data(), HALO_TYPE_F64, 2, extent, HALO_ORDER_FORTRAN);
    halo_field *field = nullptr;
    ok(halo_plan_add_field(plan, columns.grid, &view, width, nullptr, HALO_STENCIL_BOX, &field));
    for (int end = 0; end < 4; end++)
        ok(halo_field_set_wall(field, end / 2, end % 2 ? HALO_SIDE_HIGH : HALO_SIDE_LOW, HALO_WALL_MIRROR, nullptr));
    ok(halo_field_set_source(field, rows.add_to(plan)));
    ok(halo_plan_commit(plan, "chunk=64"));
    rows.number();
    ok(halo_plan_exchange(plan, nullptr));
    const auto image = [](int64_t cell) { return cell < 0 ? -1 - cell : cell < 12 ? cell : 23 - cell; };
    int64_t wrong = 0;
    for (int64_t j = 0; j < extent[1]; j++)
        for (int64_t i = 0; i < extent[0]; i++)
            wrong += values[j * extent[0] + i] != double(image(i - 11) * 10000 + image(columns.first[1] + j - 11) + 1);
    CHECK(wrong == 0);
}
