// What an exchange and a commit do without. The linker routes the allocations of halo's objects through this file,
// and MPI's profiling interface its collectives.
#include "support/catch.hpp"
#include "support/oracle/generate.hpp"
#include "support/oracle/trial.hpp"

#include <atomic>
#include <sys/types.h>

using namespace oracle;

namespace {
std::atomic<int64_t> allocations, collectives, from_all;
}

#define COUNT_ALLOCATION(type, name, parameters, arguments)                                                            \
    extern "C" type __real_##name parameters;                                                                          \
    extern "C" type __wrap_##name parameters {                                                                         \
        allocations++;                                                                                                 \
        return __real_##name arguments;                                                                                \
    }

#define COUNT_MPI(counter, name, parameters, arguments)                                                                \
    extern "C" int name parameters {                                                                                   \
        (counter)++;                                                                                                   \
        return P##name arguments;                                                                                      \
    }

COUNT_ALLOCATION(void *, malloc, (size_t bytes), (bytes))
COUNT_ALLOCATION(void *, calloc, (size_t count, size_t size), (count, size))
COUNT_ALLOCATION(void *, realloc, (void *old, size_t bytes), (old, bytes))
COUNT_ALLOCATION(void *, aligned_alloc, (size_t unit, size_t bytes), (unit, bytes))
COUNT_ALLOCATION(int, posix_memalign, (void **data, size_t unit, size_t bytes), (data, unit, bytes))
COUNT_ALLOCATION(void *, mmap, (void *at, size_t bytes, int access, int flags, int file, off_t offset),
                 (at, bytes, access, flags, file, offset))

COUNT_MPI(collectives, MPI_Barrier, (MPI_Comm comm), (comm))
COUNT_MPI(collectives, MPI_Ibarrier, (MPI_Comm comm, MPI_Request *request), (comm, request))
COUNT_MPI(collectives, MPI_Allreduce,
          (const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm),
          (in, out, count, type, op, comm))
COUNT_MPI(collectives, MPI_Iallreduce,
          (const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm, MPI_Request *request),
          (in, out, count, type, op, comm, request))
COUNT_MPI(collectives, MPI_Ibcast,
          (void *data, int count, MPI_Datatype type, int root, MPI_Comm comm, MPI_Request *request),
          (data, count, type, root, comm, request))

// The collectives in which each rank gets something from every other, blocking and not.
#define COUNT_BOTH(name, nonblocking, ...)                                                                             \
    COUNT_MPI(from_all, name, (__VA_ARGS__, MPI_Comm comm), (ARGUMENTS, comm))                                         \
    COUNT_MPI(from_all, nonblocking, (__VA_ARGS__, MPI_Comm comm, MPI_Request * request), (ARGUMENTS, comm, request))

#define ARGUMENTS in, sent, in_type, out, received, out_type
COUNT_BOTH(MPI_Alltoall, MPI_Ialltoall, const void *in, int sent, MPI_Datatype in_type, void *out, int received,
           MPI_Datatype out_type)
COUNT_BOTH(MPI_Allgather, MPI_Iallgather, const void *in, int sent, MPI_Datatype in_type, void *out, int received,
           MPI_Datatype out_type)
#undef ARGUMENTS
#define ARGUMENTS in, sent, in_type, out, received, at, out_type
COUNT_BOTH(MPI_Allgatherv, MPI_Iallgatherv, const void *in, int sent, MPI_Datatype in_type, void *out,
           const int received[], const int at[], MPI_Datatype out_type)
#undef ARGUMENTS
#define ARGUMENTS in, sent, from, in_type, out, received, at, out_type
COUNT_BOTH(MPI_Alltoallv, MPI_Ialltoallv, const void *in, const int sent[], const int from[], MPI_Datatype in_type,
           void *out, const int received[], const int at[], MPI_Datatype out_type)

namespace {

// Also shows that the counters count: `prepare` must move both.
void require_free_of_both(const std::function<void()> &prepare, const std::function<void()> &exchange) {
    allocations = collectives = 0;
    prepare();
    REQUIRE((allocations > 0 && collectives > 0));
    for (int round = 0; round < 4; round++) exchange();
    allocations = collectives = from_all = 0;
    for (int round = 0; round < 6; round++) exchange();
    collectives += from_all;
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

TEST_CASE("Set-up calls no collective in which a rank hears from all others", "[allocations]") {
    from_all = 0;
    Ints ranks(rank_count(), my_rank());
    MPI_Allgather(MPI_IN_PLACE, 1, MPI_INT, ranks.data(), 1, MPI_INT, world());
    REQUIRE(from_all-- == 1);
    const Context ctx = make_context();
    REQUIRE(from_all == 0);
    for_each_seed([&](Random &random) {
        const Scenario scenario = draw_scenario(ctx, random, all_geometry);
        from_all = 0;
        const Trial trial(ctx, scenario);
        REQUIRE(from_all == 0);
    });
}
