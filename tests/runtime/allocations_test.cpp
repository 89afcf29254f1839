// A warm exchange only moves data. The linker routes the allocations of halo's objects through this file, and MPI's
// profiling interface its collectives.
#include "support/catch.hpp"
#include "support/oracle/generate.hpp"
#include "support/oracle/trial.hpp"

#include <atomic>
#include <sys/types.h>

using namespace oracle;

namespace {
std::atomic<int64_t> allocations, collectives;
}

#define COUNT_ALLOCATION(type, name, parameters, arguments)                                                            \
    extern "C" type __real_##name parameters;                                                                          \
    extern "C" type __wrap_##name parameters {                                                                         \
        allocations++;                                                                                                 \
        return __real_##name arguments;                                                                                \
    }

#define COUNT_COLLECTIVE(name, parameters, arguments)                                                                  \
    extern "C" int name parameters {                                                                                   \
        collectives++;                                                                                                 \
        return P##name arguments;                                                                                      \
    }

COUNT_ALLOCATION(void *, malloc, (size_t bytes), (bytes))
COUNT_ALLOCATION(void *, calloc, (size_t count, size_t size), (count, size))
COUNT_ALLOCATION(void *, realloc, (void *old, size_t bytes), (old, bytes))
COUNT_ALLOCATION(void *, aligned_alloc, (size_t unit, size_t bytes), (unit, bytes))
COUNT_ALLOCATION(int, posix_memalign, (void **data, size_t unit, size_t bytes), (data, unit, bytes))
COUNT_ALLOCATION(void *, mmap, (void *at, size_t bytes, int access, int flags, int file, off_t offset),
                 (at, bytes, access, flags, file, offset))

COUNT_COLLECTIVE(MPI_Barrier, (MPI_Comm comm), (comm))
COUNT_COLLECTIVE(MPI_Ibarrier, (MPI_Comm comm, MPI_Request *request), (comm, request))
COUNT_COLLECTIVE(MPI_Allreduce, (const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm),
                 (in, out, count, type, op, comm))
COUNT_COLLECTIVE(MPI_Iallreduce,
                 (const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm,
                  MPI_Request *request),
                 (in, out, count, type, op, comm, request))

namespace {

// Also shows that the counters count: `prepare` must move both.
void require_free_of_both(const std::function<void()> &prepare, const std::function<void()> &exchange) {
    allocations = collectives = 0;
    prepare();
    REQUIRE((allocations > 0 && collectives > 0));
    for (int round = 0; round < 4; round++) exchange();
    allocations = collectives = 0;
    for (int round = 0; round < 6; round++) exchange();
    if (allocations != 0 || collectives != 0)
        fail(std::to_string(allocations) + " allocations and " + std::to_string(collectives) + " collective calls");
}

} // namespace

TEST_CASE("A warm exchange allocates nothing and calls no collective", "[allocations]") {
    const Context ctx = make_context();
    for (const unsigned features :
         {+all_geometry, all_geometry | reversal, grids | faces | variable_counts | long_rows})
        for_each_seed([&](Random &random) {
            const Scenario scenario = draw_scenario(ctx, random, features);
            const Note note(text(scenario));
            std::optional<Trial> trial;
            require_free_of_both([&] { trial.emplace(ctx, scenario, random.bits()); }, [&] { trial->run(); });
        });
}

TEST_CASE("Nor does an update whose plan is in the cache, whichever of two arrays it is given", "[allocations]") {
    const Context ctx = make_context();
    Scenario scenario;
    const SharedGrid grid = split_grid(ctx, {12, 4000}, {1, 1}, {0, 1});
    scenario.add_field({grid, HALO_TYPE_F64, everywhere({1, 1})}, Layouts::contiguous);
    Arrays even(ctx, scenario, 1), odd(ctx, scenario, 2);
    int round = 0;
    const auto update = [&] {
        Arrays &arrays = ++round % 2 == 0 ? even : odd;
        const halo_view view = arrays.view(my_rank());
        arrays.fill(round);
        ok(halo_grid_update(grid->handle, 1, &view, Ints{1, 1}.data(), nullptr, HALO_STENCIL_BOX, arrays.stream()));
        arrays.verify_exchanged(round);
    };
    require_free_of_both(update, update);
}
