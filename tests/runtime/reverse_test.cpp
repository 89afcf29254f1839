// What reverse plans promise beyond the oracle's exact sums.
#include "support/catch.hpp"
#include "support/oracle/generate.hpp"
#include "support/oracle/trial.hpp"

using namespace oracle;

namespace {

// Modulo 2^64, over all ranks.
int64_t dot(const Contents &a, const Contents &b) {
    uint64_t sum = 0;
    for (const auto &[array, values] : a) {
        const Value *other = b.at(array).data();
        for (const Value &value : values) sum += value[0] * (*other++)[0];
    }
    return sum_over_ranks(static_cast<int64_t>(sum));
}

// Sets to zero the elements of `contents` that differ from `other`.
Contents zero_where_different(Contents contents, const Contents &other) {
    for (auto &[array, values] : contents) {
        const Value *beside = other.at(array).data();
        for (Value &value : values)
            if (value != *beside++) value = {};
    }
    return contents;
}

// Element i of rank 0 is combined with element i of every rank, through faces. Bits, so that no NaN is lost.
Index combine_on_rank_0(halo_context *ctx, halo_datatype type, halo_op op, const Index &own, const Index &last_rank) {
    Scenario scenario;
    scenario.reverse = op;
    const Index extent{static_cast<int64_t>(own.size())};
    const int last = rank_count() - 1;
    scenario.transfers.push_back(
        {{0, scenario.add_array(0, type, extent)}, {last, scenario.add_array(last, type, extent)}});
    Trial trial(ctx, scenario);
    Contents contents = trial.arrays().draw(0, Numbers::whole);
    for (auto &[array, values] : contents)
        for (size_t i = 0; i < values.size(); i++)
            values[i] = {static_cast<uint64_t>((array == 0 ? own : last_rank)[i])};
    contents = trial.apply(contents);
    Index result(own.size());
    for (size_t i = 0; my_rank() == 0 && i < own.size(); i++) result[i] = static_cast<int64_t>(contents[0][i][0]);
    MPI_Bcast(result.data(), static_cast<int>(result.size()), MPI_INT64_T, 0, world());
    return result;
}

} // namespace

// This needs no oracle. A forward plan is x -> Hx + c where x is zero on the ghosts, and they keep y in reverse.
TEST_CASE("Reverse is the adjoint of forward, exactly, on integers", "[oracle]") {
    const Context ctx = make_context();
    for_each_seed([&](Random &random) {
        Scenario scenario = draw_scenario(ctx, random, all_geometry | only_i64);
        const Note note(text(scenario));
        Trial forward(ctx, scenario, random.bits());
        scenario.reverse = HALO_OP_SUM;
        Trial reverse(ctx, scenario, random.bits());

        const Contents any = forward.arrays().draw(1, Numbers::any_bits),
                       y = forward.arrays().draw(2, Numbers::any_bits);
        const Contents x = zero_where_different(any, forward.apply(any));
        const int64_t affine = dot(forward.apply(x), y);
        const int64_t constant = dot(forward.apply(zero_where_different(any, y)), y);
        if (static_cast<uint64_t>(affine) - constant != static_cast<uint64_t>(dot(x, reverse.apply(y))))
            fail("<Hx, y> is not <x, H'y>");
    });
}

TEST_CASE("Inexact sums have the same bits on every transport, layout and device, under any delays", "[oracle]") {
    const Context ctx = make_context();
    for_each_seed([&](Random &random) {
        const unsigned direction = random.one_in(4) ? 0 : reversal | only_sums;
        Scenario scenario = draw_scenario(ctx, random, all_geometry | only_floating | direction);
        const Note note(text(scenario));
        Trial first(ctx, scenario, random.bits(), Placement::host);
        const Contents values = first.arrays().draw(1, Numbers::rough), sums = first.apply(values);
        for (const char *options : {"transport=mpi", "transport=shm,chunk=128", "transport=auto,single_copy=off"}) {
            const Note with(options);
            scenario.options = options;
            Trial other(ctx, scenario, random.bits());
            for (int repeat = 0; repeat < 2; repeat++) other.arrays().compare(other.apply(values), sums);
        }
    });
}

TEST_CASE("Faces that are combined into may come to overlap, and part again, at any rebind", "[oracle]") {
    constexpr int64_t count = 100, size = 4 * count;
    const Context ctx = make_context();
    const bool device = default_placement() == Placement::device;
    Buffer buffer(ctx, device ? Memory::device : Memory::heap, size);
    const auto face = [&](int64_t first) {
        halo_view view =
            halo_view_dense(first < 0 ? nullptr : buffer.data() + first, HALO_TYPE_U8, 1, &count, HALO_ORDER_C);
        view.memory = device ? HALO_MEMORY_DEVICE : HALO_MEMORY_HOST;
        return view;
    };
    const Plan plan = make_plan(ctx);
    const halo_view unbound = face(-1), contributed = face(3 * count);
    halo_field *sums[2] = {};
    for (int tag = 0; tag < 2; tag++) {
        ok(halo_plan_add_send(plan, &unbound, tag ? next_rank() : my_rank(), tag, &sums[tag]));
        ok(halo_plan_add_recv(plan, &contributed, tag ? previous_rank() : my_rank(), tag, nullptr));
    }
    ok(halo_plan_set_reverse(plan, HALO_OP_SUM));
    ok(halo_plan_commit(plan, nullptr));

    const bool host_free = device && rank_count() > 1 && setting("HALO_HOST_FREE", "off") == "on";
    for (const Index &firsts : {Index{0, 100}, {0, 99}, {50, 149}, {7, 7}, {200, 0}, {250, 300}}) {
        Bytes values(size, 1 + my_rank()), expected = values;
        for (int tag = 0; tag < 2; tag++) {
            const halo_view moved = face(firsts[tag]);
            ok(halo_field_rebind(sums[tag], &moved));
            for (int64_t i = 0; i < count; i++) expected[firsts[tag] + i] += 1 + (tag ? next_rank() : my_rank());
        }
        if (host_free && std::abs(firsts[0] - firsts[1]) < count) {
            REQUIRE_FAILS(halo_plan_start(plan, nullptr), HALO_ERR_UNSUPPORTED, "overlap as they did not");
            continue;
        }
        buffer.write(values, nullptr);
        ok(halo_plan_exchange(plan, nullptr));
        REQUIRE((buffer.take(nullptr) == expected));
    }
}

TEST_CASE("MIN and MAX propagate NaN, and put -0 below +0", "[oracle]") {
    struct Bits {
        halo_datatype type;
        int64_t one, infinity, nan, minus_zero;
    };
    const Context ctx = make_context();
    for (const Bits &b : {Bits{HALO_TYPE_F16, 0x3c00, 0x7c00, 0x7e00, 0x8000},
                          Bits{HALO_TYPE_F32, 0x3f800000, 0x7f800000, 0x7fc00000, 0x80000000},
                          Bits{HALO_TYPE_F64, 0x3ffLL << 52, 0x7ffLL << 52, 0xfffLL << 51, INT64_MIN}}) {
        const Index left{b.nan, b.one, 0, b.minus_zero, b.infinity}, right{b.one, b.nan, b.minus_zero, 0, b.one};
        const Index least{b.nan, b.nan, b.minus_zero, b.minus_zero, b.one}, most{b.nan, b.nan, 0, 0, b.infinity};
        REQUIRE(combine_on_rank_0(ctx, b.type, HALO_OP_MIN, left, right) == least);
        REQUIRE(combine_on_rank_0(ctx, b.type, HALO_OP_MAX, left, right) == most);
    }
}

TEST_CASE("Integer sums wrap, and half-precision sums round to even", "[oracle]") {
    const Context ctx = make_context();
    REQUIRE(combine_on_rank_0(ctx, HALO_TYPE_I8, HALO_OP_SUM, {127, 0x80}, {1, 0xff}) == Index{0x80, 127});
    REQUIRE(combine_on_rank_0(ctx, HALO_TYPE_I64, HALO_OP_SUM, {INT64_MAX}, {1}) == Index{INT64_MIN});
    // 2048 + 1, 2050 + 1, 65504 + 16, and two of the smallest subnormal number.
    REQUIRE(combine_on_rank_0(ctx, HALO_TYPE_F16, HALO_OP_SUM, {0x6800, 0x6801, 0x7bff, 1},
                              {0x3c00, 0x3c00, 0x4c00, 1}) == Index{0x6800, 0x6802, 0x7c00, 2});
}
