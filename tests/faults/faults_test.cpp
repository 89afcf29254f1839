// Whichever call fails, halo falls back and is still right, or fails cleanly. HALO_TRANSPORT chooses the transport.
#include "faults/sweep.hpp"
#include "support/oracle/generate.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>

using namespace faults;
using namespace oracle;

namespace {

using Draw = std::function<Scenario(halo_context *)>;

// Three blocks and a hole.
SharedGrid uneven_grid(halo_context *ctx) {
    return block_grid(ctx, {8, 6}, {1, 0}, {{0, {0, 0}, {3, 6}}, {1, {3, 0}, {5, 2}}, {2, {3, 2}, {3, 4}}});
}

// Long rows for the single copy, blocks with staggered points, a face, a list and global numbers.
Scenario mixture(halo_context *ctx) {
    Scenario scenario;
    scenario.add_field({split_grid(ctx, {6, 700}, {1, 1}, {0, 1}), HALO_TYPE_F64, everywhere({1, 1})},
                       Layouts::long_rows);
    scenario.add_field({uneven_grid(ctx), HALO_TYPE_I32, everywhere({1, 1}), {2}, {1, 0}});
    scenario.add_ring(HALO_TYPE_I64, 10, Layouts::any);
    scenario.numbered.emplace_back();
    for (int rank = 0; rank < rank_count(); rank++) {
        const int next = (rank + 1) % rank_count();
        scenario.transfers.push_back({{rank, scenario.add_array(rank, HALO_TYPE_F32, {5}), Index{4, 0, 4}},
                                      {next, scenario.add_array(next, HALO_TYPE_F32, {4}), Index{1, 3, 0}},
                                      9});
        scenario.numbered[0].push_back(
            {{rank, rank + 100}, {next + 100}, scenario.add_array(rank, HALO_TYPE_I64, {3})});
    }
    return scenario;
}

Scenario mixture_with_all_on(halo_context *ctx) {
    Scenario scenario = mixture(ctx);
    scenario.reverse = HALO_OP_SUM;
    scenario.options = "check=on,threads=3,progress=thread";
    return scenario;
}

// After an add has failed, the rank goes straight to commit, as a program would.
halo_status add_and_commit(halo_plan *plan, const Arrays &arrays) {
    stderr_of([&] {
        try {
            add_to_plan(plan, arrays);
        } catch (const std::runtime_error &) { // NOLINT(bugprone-empty-catch): the plan remembers it
        }
    });
    return halo_plan_commit(plan, arrays.scenario().options.c_str());
}

void exchange(halo_plan *plan, Arrays &arrays, int round) {
    arrays.fill(round);
    ok(halo_plan_exchange(plan, arrays.stream()));
    arrays.verify_exchanged(round);
}

// Each attempt has a new context, because a context maps its peers and connects to them only once.
int64_t sweep_commit(Kind kind, const Draw &draw) {
    return sweep(kind, [&](Attempt &attempt) {
        halo_context *ctx = attempt.context();
        Arrays arrays(ctx, draw(ctx), 1);
        arrays.move(0, Memory::halo_host);
        arrays.fill(0);
        const Plan plan = make_plan(ctx);
        const bool committed = attempt.together([&] { return add_and_commit(plan, arrays); });
        arrays.verify_untouched(0);
        if (committed)
            exchange(plan, arrays, 1);
        else if (!attempt.alarmed())
            require_usable(ctx);
    });
}

// An exchange is not collective, so a rank that has all its ghosts may know of no failure.
void require_right_or_told(Attempt &attempt, const Outcome &outcome, const std::function<void()> &verify) {
    attempt.blocks_allowed = 2;
    attempt.communicators_allowed = 1;
    if (outcome.status == HALO_OK) return verify();
    INFO(outcome.sentence);
    REQUIRE(outcome.status == HALO_ERR_TRANSPORT);
    REQUIRE(count_of(my_rank() == victim() ? "MPI_" : "rank ", outcome.sentence) > 0);
}

} // namespace

TEST_CASE("Any call may fail while a context is created", "[context]") {
    const auto create = [](Attempt &attempt) {
        halo_context *made = nullptr;
        halo_status status = HALO_OK;
        const bool created =
            attempt.together([&] { return status = halo_context_create(world(), "timeout=100", &made); });
        REQUIRE((made != nullptr) == (status == HALO_OK));
        halo_context *ctx = attempt.adopt(made);
        if (!created) return;
        const Variable any("HALO_TRANSPORT", "auto"); // a named one may be refused now
        require_usable(ctx);
    };
    // MPI comes twice: some calls are made only until they have once succeeded, which shifts the numbers.
    for (const Kind kind : {Kind::mpi, Kind::mpi, Kind::heap, Kind::system}) REQUIRE(sweep(kind, create) > 3);
}

TEST_CASE("A call in which no alarm can be heard may fail on every rank", "[context]") {
    const Variable silence("HALO_LOG", "off");
    Words failed;
    for (int64_t point = 0;; point++) {
        halo_context *made = nullptr;
        arm(Kind::opening, point);
        const halo_status status = halo_context_create(world(), nullptr, &made);
        const char *name = disarm();
        const Context ctx(made);
        if (name == nullptr) break;
        REQUIRE_FAILS(status, HALO_ERR_TRANSPORT, name);
        REQUIRE(made == nullptr);
        REQUIRE(!retried());
        failed.emplace_back(name);
        barrier();
    }
    REQUIRE(failed == Words{"MPI_Comm_test_inter", "MPI_Comm_rank", "MPI_Comm_size", "MPI_Ibarrier", "MPI_Test",
                            "MPI_Comm_dup_with_info", "MPI_Comm_split_type"});
}

TEST_CASE("A rank that cannot listen for an alarm raises one, which ends the waits of exchanges too", "[context]") {
    Context ctx = make_context("log=off");
    Line line(ctx);
    const Plan plan = line.commit();
    barrier();
    if (my_rank() == victim()) {
        arm(Kind::listening, 0);
        REQUIRE_FAILS(halo_plan_commit(make_plan(ctx), nullptr), HALO_ERR_TRANSPORT, "MPI_Iprobe");
        disarm();
        REQUIRE(!retried());
    } else {
        REQUIRE_FAILS(halo_plan_exchange(plan, nullptr), HALO_ERR_TRANSPORT, "has failed on rank");
        REQUIRE_FAILS(halo_plan_commit(make_plan(ctx), nullptr), HALO_ERR_TRANSPORT, "MPI_Iprobe");
    }
    REQUIRE_FAILS(halo_context_destroy(ctx.release()), HALO_ERR_TRANSPORT, "MPI_Iprobe");
}

TEST_CASE("Any call may fail while a grid is created", "[grids]") {
    const bool of_blocks = GENERATE(false, true);
    const auto create = [&](Attempt &attempt) {
        halo_context *ctx = attempt.context();
        const int64_t cells = 4 * int64_t{rank_count()}, first = 4 * int64_t{my_rank()}, count = 4, last = cells - 1;
        const int periodic = 1, ranks = rank_count();
        halo_grid *made = nullptr;
        const Call call = [&] {
            return of_blocks ? halo_grid_create_blocks(ctx, 1, &cells, &periodic, 1, &first, &count, &made)
                             : halo_grid_create(ctx, 1, &cells, &periodic, &ranks, &made);
        };
        if (!attempt.together(call)) {
            if (attempt.alarmed()) return ok(halo_grid_destroy(made));
            REQUIRE(made == nullptr);
            REQUIRE_OK(call());
        }
        int owner = -1;
        REQUIRE_OK(halo_grid_owner(Handle<halo_grid>(made), &last, &owner));
        REQUIRE(owner == ranks - 1);
    };
    for (const Kind kind : {Kind::heap, Kind::mpi}) REQUIRE(sweep(kind, create) > 1);
}

TEST_CASE("Any call may fail in the calls that are a rank's own", "[own]") {
    const auto prepare = [](Attempt &attempt) {
        halo_context *ctx = attempt.context();
        const SharedGrid grid = split_grid(ctx, {6, 6}, {1, 0});
        constexpr size_t bytes = 1 << 20;
        void *data = nullptr;
        halo_plan *plan = nullptr;
        const char *words = nullptr;
        const Outcome outcome = attempt.alone([&] {
            halo_status status = halo_memory_alloc(ctx, bytes, HALO_MEMORY_HOST, &data);
            if (status == HALO_OK) status = halo_grid_add_fold(grid->handle, 1, HALO_SIDE_HIGH, 0, HALO_PIVOT_CORNER);
            if (status == HALO_OK) status = halo_plan_create(ctx, &plan);
            if (status == HALO_OK) status = halo_plan_set_name(plan, "tracers");
            return status == HALO_OK ? halo_context_describe(ctx, &words) : status;
        });
        REQUIRE((outcome.status == HALO_OK || (outcome.status == HALO_ERR_MEMORY && my_rank() == victim())));
        if (data != nullptr) std::fill_n(static_cast<char *>(data), bytes, 1);
        REQUIRE_OK(halo_memory_free(ctx, data));
        REQUIRE_OK(halo_plan_destroy(plan));
    };
    for (const Kind kind : {Kind::heap, Kind::system}) REQUIRE(sweep(kind, prepare) > 1);
}

TEST_CASE("Any call may fail while a plan is built and committed", "[commit]") {
    for (const Kind kind : {Kind::heap, Kind::system, Kind::mpi, Kind::message})
        REQUIRE(sweep_commit(kind, mixture) > 1);
}

TEST_CASE("The same for a reverse plan with checks and threads", "[threaded]") {
    for (const Kind kind : {Kind::heap, Kind::system}) REQUIRE(sweep_commit(kind, mixture_with_all_on) > 1);
}

TEST_CASE("Any allocation may fail while long letters arrive", "[letters]") {
    const auto many_numbers = [](halo_context *) {
        constexpr int64_t count = 10000;
        Scenario scenario;
        scenario.numbered.emplace_back(rank_count());
        for (int rank = 0; rank < 2; rank++) {
            Numbering &part = scenario.numbered[0][rank];
            for (int64_t i = 0; i < count; i++) (rank == 0 ? part.ghosts : part.owned).push_back(7 * i % count);
            part.array = scenario.add_array(rank, HALO_TYPE_I32, {count}, Layouts::contiguous);
        }
        return scenario;
    };
    REQUIRE(sweep_commit(Kind::heap, many_numbers) > 1);
}

TEST_CASE("A candidate of tuning that cannot be built only loses", "[tune]") {
    const auto tuned = [](halo_context *ctx) {
        Scenario scenario;
        scenario.add_field({split_grid(ctx, {12}, {1}), HALO_TYPE_F64, everywhere({1})});
        scenario.options = "tune=on,chunk=64k";
        return scenario;
    };
    REQUIRE(sweep_commit(Kind::heap, tuned) > 1);
}

TEST_CASE("Any call may fail while statistics and a trace are gathered", "[reports]") {
    std::string folder = std::filesystem::temp_directory_path() / "halo-XXXXXX";
    REQUIRE(mkdtemp(folder.data()) != nullptr);
    const auto report = [&](Attempt &attempt) {
        Context ctx = make_context("stats=on,trace=" + folder + "/trace");
        require_usable(ctx);
        stderr_of([&] { attempt.together([&] { return halo_context_destroy(ctx.release()); }); });
    };
    for (const Kind kind : {Kind::heap, Kind::mpi}) REQUIRE(sweep(kind, report) > 1);
    std::filesystem::remove_all(folder);
}

TEST_CASE("Any allocation may fail for random plans", "[random]") {
    for (const unsigned features : {+all_geometry, all_geometry | reversal})
        for_each_seed([&](const Random &seeded) {
            const auto draw = [&](halo_context *ctx) {
                Random random = seeded;
                return draw_scenario(ctx, random, features);
            };
            REQUIRE(sweep_commit(Kind::heap, draw) > 1);
        });
}

TEST_CASE("Any call may fail in a grid's first update", "[update]") {
    const Kind kind = GENERATE(Kind::heap, Kind::system, Kind::mpi);
    const auto update = [&](Attempt &attempt) {
        halo_context *ctx = attempt.context();
        Line line(ctx);
        line.fill(1);
        const Call call = [&] {
            return halo_grid_update(line.grid->handle, 1, &line.view, &Line::width, nullptr, HALO_STENCIL_BOX, nullptr);
        };
        if (kind == Kind::mpi)
            return require_right_or_told(attempt, attempt.alone(call), [&] { line.require_exchanged(1); });
        if (!attempt.together(call)) REQUIRE_OK(call());
        line.require_exchanged(1);
    };
    REQUIRE(sweep(kind, update) > 1);
}

TEST_CASE("When an MPI call fails in an exchange, no peer is left waiting", "[exchange]") {
    const Kind kind = GENERATE(Kind::mpi, Kind::message);
    const std::string options = GENERATE("transport=mpi", "transport=mpi,progress=thread", "transport=shm,check=on");
    const auto run = [&](Attempt &attempt) {
        halo_context *ctx = attempt.context(options);
        Line line(ctx);
        const Plan plan = line.commit();
        line.fill(1);
        Outcome outcome = attempt.alone([&] { return halo_plan_exchange(plan, nullptr); });
        require_right_or_told(attempt, outcome, [&] { line.require_exchanged(1); });
        // The others find out in a later exchange.
        const bool failed = sum_over_ranks(outcome.status) != 0;

        for (int round = 2; failed && outcome.status == HALO_OK; round++) {
            REQUIRE(round < 5);
            line.fill(round);
            outcome = {halo_plan_exchange(plan, nullptr), halo_last_error()};
            require_right_or_told(attempt, outcome, [&] { line.require_exchanged(round); });
        }
        if (failed) REQUIRE(halo_plan_start(plan, nullptr) == HALO_ERR_STATE);
        require_usable(ctx);
    };
    REQUIRE(sweep(kind, run) > 1);
}
