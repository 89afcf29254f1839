// Moves between random splits and layouts, against values that are worked out from each element's place.
#include "moves/spread.hpp"
#include "support/catch.hpp"

#include <algorithm>
#include <map>

using namespace moves;
using namespace oracle;

namespace {

constexpr uint64_t untouched = 0x5c5c5c5c5c5c5c5c;

// Small chunks and few bytes in flight, so that small arrays fill the queues.
std::string random_options(Random &random) {
    return random.pick<const char *>({"", "chunk=64", "chunk=200,in_flight=1k", "chunk=1k,in_flight=256",
                                      "chunk=2k,single_copy=off", "chunk=512,in_flight=4k"});
}

void for_each_seed(const std::function<void(halo_context *, uint64_t)> &test) {
    const Context ctx = make_context();
    const int64_t first = setting("TEST_SEED", int64_t{0}) + 100 * int64_t{rank_count()};
    for (int64_t seed = first; seed < first + setting("TEST_CASES", int64_t{10}); seed++) {
        const Note note("seed " + std::to_string(seed));
        CAPTURE(seed);
        test(ctx, uint64_t(seed));
    }
}

struct Move {
    Random random;
    Shape shape;
    Split from_split, to_split;
    Handle<halo_grid> from_grid, to_grid;
    Spread from, to;
    bool mirrors; // odd ones, at both ends of each axis that is neither periodic nor staggered

    Move(halo_context *ctx, uint64_t seed, bool holes)
        : random(seed), shape(random_shape(random)), from_split(random_split(random, shape, holes)),
          to_split(random_split(random, shape, holes)), from_grid(make_grid(ctx, shape, from_split)),
          to_grid(make_grid(ctx, shape, to_split)), from(ctx, shape, from_split, random.bits(), seed % 2 == 0),
          to(ctx, shape, to_split, random.bits(), seed % 3 != 0), mirrors(random.one_in(2)) {}

    bool is_mirrored(size_t axis) const { return mirrors && !shape.periodic[axis] && !shape.staggered[axis]; }

    Plan plan(halo_context *ctx, bool reverse) {
        Plan made = make_plan(ctx);
        halo_field *source = random.one_in(2) ? from.add_to(made, from_grid) : nullptr;
        halo_field *field = to.add_to(made, to_grid);
        ok(halo_field_set_source(field, source ? source : from.add_to(made, from_grid)));
        for (size_t axis = 0; axis < shape.cells.size(); axis++)
            for (const halo_side side : {HALO_SIDE_LOW, HALO_SIDE_HIGH})
                if (is_mirrored(axis)) ok(halo_field_set_wall(field, int(axis), side, HALO_WALL_MIRROR_ODD, nullptr));
        if (reverse) ok(halo_plan_set_reverse(made, HALO_OP_SUM));
        ok(halo_plan_commit(made, random_options(random).c_str()));
        return made;
    }

    void exchange(halo_plan *plan) {
        from.upload(), to.upload();
        ok(halo_plan_start(plan, nullptr));
        ok(halo_plan_finish(plan, nullptr));
        from.download(), to.download();
    }

    // The source's ghosts hold other values than their places do, so that reading one shows.
    uint64_t source_value(const Element &e, uint64_t salt) const { return value_at(shape, e.at, salt + !e.own); }

    void fill_for_forward(uint64_t salt, uint64_t rest) {
        from.visit([&](const Element &e) { store(shape, e.bytes, source_value(e, salt)); });
        to.visit([&](const Element &e) { store(shape, e.bytes, rest); });
    }

    uint64_t expected(const Element &e, uint64_t salt) const {
        Index at = e.at;
        uint64_t sign = 1;
        for (size_t axis = 0; axis < shape.cells.size(); axis++) {
            if (!is_mirrored(axis) || (at[axis] >= 0 && at[axis] < shape.cells[axis])) continue;
            at[axis] = (at[axis] < 0 ? 0 : 2 * shape.cells[axis]) - 1 - at[axis];
            sign = -sign;
        }
        if (to.stencil == HALO_STENCIL_STAR && e.ghost_axes > 1) return untouched;
        return holds(shape, from_split, at, !e.own) ? sign * value_at(shape, at, salt) : untouched;
    }

    bool differs(const Element &e, uint64_t value) const {
        return (load(shape, e.bytes) ^ value) << (64 - 8 * shape.size) != 0;
    }
};

uint64_t sum_of_all(uint64_t own) {
    MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_UINT64_T, MPI_SUM, world());
    return own;
}

} // namespace

TEST_CASE("a field's cells and ghosts are filled from its source, which is only read", "[random]") {
    for_each_seed([](halo_context *ctx, uint64_t seed) {
        Move move(ctx, seed, true);
        const Plan plan = move.plan(ctx, false);
        for (const uint64_t salt : {10, 20, 30}) {
            move.fill_for_forward(salt, untouched);
            move.exchange(plan);
            int64_t wrong = !move.to.gaps_are_intact() + !move.from.gaps_are_intact();
            move.to.visit([&](const Element &e) { wrong += move.differs(e, move.expected(e, salt)); });
            move.from.visit([&](const Element &e) { wrong += move.differs(e, move.source_value(e, salt)); });
            REQUIRE(sum_over_ranks(wrong) == 0);
        }
    });
}

TEST_CASE("there and back is the identity", "[random]") {
    for_each_seed([](halo_context *ctx, uint64_t seed) {
        Move move(ctx, seed + 50, false);
        const Plan there = move.plan(ctx, false), back = make_plan(ctx);
        halo_field *field = move.from.add_to(back, move.from_grid);
        ok(halo_field_set_source(field, move.to.add_to(back, move.to_grid)));
        ok(halo_plan_commit(back, random_options(move.random).c_str()));
        move.fill_for_forward(1, untouched);
        move.exchange(there);
        move.from.visit([&](const Element &e) { store(move.shape, e.bytes, untouched); });
        move.exchange(back);
        int64_t wrong = 0;
        move.from.visit([&](const Element &e) { wrong += e.own && move.differs(e, move.source_value(e, 1)); });
        REQUIRE(sum_over_ranks(wrong) == 0);
    });
}

// Integers wrap, so the two products are equal to the last bit.
TEST_CASE("a reverse move passes the dot-product test", "[random]") {
    for_each_seed([](halo_context *ctx, uint64_t seed) {
        Move move(ctx, seed, true);
        const Shape &shape = move.shape;
        const Plan forward = move.plan(ctx, false), reverse = move.plan(ctx, true);
        const uint64_t x = mix(seed, my_rank()), y = x + 1;
        uint64_t left = 0, right = 0, n = 0;
        move.from.visit([&](const Element &e) { store(shape, e.bytes, mix(x, n++)); });
        move.to.visit([&](const Element &e) { store(shape, e.bytes, 0); });
        move.exchange(forward);
        n = 0;
        move.to.visit([&](const Element &e) {
            left += load(shape, e.bytes) * mix(y, n);
            store(shape, e.bytes, mix(y, n++));
        });
        move.from.visit([&](const Element &e) { store(shape, e.bytes, 7); });
        move.exchange(reverse);
        n = 0;
        move.from.visit([&](const Element &e) { right += (load(shape, e.bytes) - 7) * mix(x, n++); });
        REQUIRE(sum_of_all(left - right) << (64 - 8 * shape.size) == 0);
    });
}

TEST_CASE("numbered entries and ghosts come from a source's owned entries, and go back in reverse", "[random]") {
    for_each_seed([](halo_context *ctx, uint64_t seed) {
        Random random(seed);
        const int count = random.between(1, 1500), owners = random.between(1, rank_count());
        // Some numbers are lacking, and one that several ranks want is counted as often.
        Index source_numbers, wanted;
        std::map<int64_t, int64_t> takers;
        for (int64_t i = 0; i < count; i++) {
            const int64_t number = i * (seed % 2 ? 1 : 977);
            if (random.below(owners) == my_rank() && number % 11 != 3) source_numbers.push_back(number);
            for (int copies = random.between(0, 2); copies > 0; copies--, takers[number]++)
                if (random.below(rank_count()) == my_rank()) wanted.push_back(number);
        }
        Random own(mix(seed, my_rank()));
        if (seed % 3 != 0) own.shuffle(source_numbers), own.shuffle(wanted);
        const int64_t nsource = int64_t(source_numbers.size()), nwanted = int64_t(wanted.size());
        const int64_t nowned = own.between(0, nwanted), stray = 0;
        Index from(size_t(nsource) + 1, -5), to(wanted.size(), -1);
        const std::string options = random_options(random);
        const auto run = [&](bool reverse) {
            const Plan plan = make_plan(ctx);
            const int64_t with_ghost = nsource + 1;
            const halo_view a = halo_view_dense(from.data(), HALO_TYPE_I64, 1, &with_ghost, HALO_ORDER_C),
                            b = halo_view_dense(to.data(), HALO_TYPE_I64, 1, &nwanted, HALO_ORDER_C);
            halo_field *source = nullptr, *field = nullptr;
            ok(halo_plan_add_numbered(plan, nwanted ? &b : nullptr, HALO_TYPE_I64, nowned, wanted.data(),
                                      nwanted - nowned, wanted.data() + nowned, &field));
            ok(halo_plan_add_numbered(plan, &a, HALO_TYPE_I64, nsource, source_numbers.data(), 1, &stray, &source));
            ok(halo_field_set_source(field, source));
            if (reverse) ok(halo_plan_set_reverse(plan, HALO_OP_SUM));
            ok(halo_plan_commit(plan, options.c_str()));
            ok(halo_plan_exchange(plan, nullptr));
        };
        std::copy(source_numbers.begin(), source_numbers.end(), from.begin());
        run(false);
        int64_t wrong = 0;
        for (size_t i = 0; i < wanted.size(); i++) wrong += to[i] != (wanted[i] % 11 == 3 ? -1 : wanted[i]);
        run(true);
        for (size_t i = 0; i < source_numbers.size(); i++)
            wrong += from[i] != source_numbers[i] * (1 + takers[source_numbers[i]]);
        REQUIRE(sum_over_ranks(wrong + (from.back() != -5)) == 0);
    });
}
