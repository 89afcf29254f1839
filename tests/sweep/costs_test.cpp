// What a sweep costs in memory. The linker routes the allocations of halo's objects through this file.
#include "support/catch.hpp"
#include "support/oracle/generate.hpp"
#include "support/oracle/trial.hpp"

#include <algorithm>
#include <atomic>
#include <sys/types.h>

using namespace oracle;

namespace {
std::atomic<int64_t> allocations;
}

#define COUNT_ALLOCATION(type, name, parameters, arguments)                                                            \
    extern "C" type __real_##name parameters;                                                                          \
    extern "C" type __wrap_##name parameters {                                                                         \
        allocations++;                                                                                                 \
        return __real_##name arguments;                                                                                \
    }

COUNT_ALLOCATION(void *, malloc, (size_t bytes), (bytes))
COUNT_ALLOCATION(void *, calloc, (size_t count, size_t size), (count, size))
COUNT_ALLOCATION(void *, realloc, (void *old, size_t bytes), (old, bytes))
COUNT_ALLOCATION(void *, aligned_alloc, (size_t unit, size_t bytes), (unit, bytes))
COUNT_ALLOCATION(int, posix_memalign, (void **data, size_t unit, size_t bytes), (data, unit, bytes))
COUNT_ALLOCATION(void *, mmap, (void *at, size_t bytes, int access, int flags, int file, off_t offset),
                 (at, bytes, access, flags, file, offset))

namespace {

constexpr int no_sweep = -1;

struct Committed {
    Committed(halo_context *ctx, const Arrays &given, int sweep_axis)
        : arrays(given), axis(sweep_axis), plan(make_plan(ctx)), added(add_to_plan(plan, arrays)) {
        if (axis != no_sweep) ok(halo_plan_set_sweep(plan, axis));
        ok(halo_plan_commit(plan, arrays.scenario().options.c_str()));
    }

    double buffer_bytes() const {
        double bytes = 0;
        ok(halo_plan_stat(plan, HALO_STAT_BUFFER_BYTES, &bytes));
        return bytes;
    }

    void on_each_layer(decltype(halo_field_ready) call) const {
        for (const Added &own : added)
            for (size_t block = 0; block < own.arrays.size(); block++)
                for (int64_t layer = 0; own.arrays[block] >= 0 && layer < arrays.view(own.arrays[block]).extent[axis];
                     layer++)
                    ok(call(own.field, static_cast<int>(block), layer, 1));
    }

    const Arrays &arrays;
    int axis;
    Plan plan;
    std::vector<Added> added;
};

// Gives `check` random arrays, and an axis of their grids.
void for_random_arrays(const std::function<void(halo_context *, Arrays &, int)> &check) {
    const Context ctx = make_context();
    for (const unsigned features : {grids | directions, grids | staggering | walls | folds, grids | long_rows})
        for_each_seed([&](Random &random) {
            const Scenario scenario = draw_scenario(ctx, random, features);
            size_t axes = HALO_MAX_DIMS;
            for (const auto &field : scenario.fields) axes = std::min(axes, field.grid->cells.size());
            const int axis = random.below(static_cast<int>(axes));
            const Note note(text(scenario) + "\nswept along axis " + std::to_string(axis));
            Arrays arrays(ctx, scenario, random.bits());
            arrays.fill(0);
            check(ctx, arrays, axis);
        });
}

} // namespace

TEST_CASE("A sweep allocates nothing, from its first begin", "[allocations]") {
    for_random_arrays([](halo_context *ctx, Arrays &arrays, int axis) {
        allocations = 0;
        const Committed swept(ctx, arrays, axis);
        REQUIRE(allocations > 0);
        for (int round = 1; round <= 3; round++) {
            arrays.fill(round);
            allocations = 0;
            ok(halo_plan_begin(swept.plan));
            swept.on_each_layer(halo_field_ready);
            swept.on_each_layer(halo_field_await);
            ok(halo_plan_finish(swept.plan, nullptr));
            REQUIRE(allocations == 0);
            arrays.verify_exchanged(round);
        }
    });
}

// These need single_copy=off: a plain plan needs no buffer for what its peer reads in place.
TEST_CASE("A sweep has at most twice the buffers of a plain plan", "[buffers]") {
    for_random_arrays([](halo_context *ctx, Arrays &arrays, int axis) {
        CHECK(Committed(ctx, arrays, axis).buffer_bytes() <= 2 * Committed(ctx, arrays, no_sweep).buffer_bytes());
    });
}

TEST_CASE("So has one of large faces, whichever axes are cut and swept", "[buffers]") {
    const Context ctx = make_context();
    for (int cut = 0; cut < 3; cut++) {
        Index cells(3, 96);
        Ints ranks(3, 1);
        cells[cut] = int64_t{4} * (ranks[cut] = rank_count());
        for (const Ints &widths : {Ints{1, 1, 1}, Ints{2, 2, 2}, Ints{2, 0, 0}}) {
            Scenario scenario;
            scenario.add_field({split_grid(ctx, cells, {1, 1, 1}, ranks), HALO_TYPE_F64, everywhere(widths)},
                               Layouts::contiguous);
            const Arrays arrays(ctx, scenario, 1);
            const double plain = Committed(ctx, arrays, no_sweep).buffer_bytes();
            for (int axis = 0; axis < 3; axis++) {
                CAPTURE(cut, axis, widths);
                CHECK(Committed(ctx, arrays, axis).buffer_bytes() <= 2 * plain);
            }
        }
    }
}
