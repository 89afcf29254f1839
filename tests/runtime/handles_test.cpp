// Lifetimes, options, names, descriptions and figures.
#include "runtime/contract.hpp"

#include <algorithm>
#include <thread>

using namespace oracle;

namespace {

std::string description(const halo_plan *plan) {
    const char *text = nullptr;
    ok(halo_plan_describe(plan, &text));
    return text;
}

double stat(const halo_plan *plan, halo_stat which) {
    double value = -1;
    ok(halo_plan_stat(plan, which, &value));
    return value;
}

// Each rank sends 100 * (rank + 1) doubles to the next, in `parts` faces, and some to itself.
Scenario uneven_ring(int parts) {
    Scenario scenario;
    for (int from = 0; from < rank_count(); from++)
        for (int part = 0; part <= parts; part++) {
            const int to = part == parts ? from : (from + 1) % rank_count();
            const Index extent{100 * (from + 1) / parts};
            scenario.transfers.push_back({{from, scenario.add_array(from, HALO_TYPE_F64, extent)},
                                          {to, scenario.add_array(to, HALO_TYPE_F64, extent)}});
        }
    return scenario;
}

// Whether a call that fails on a plan prints anything.
bool plan_is_loud(const char *of_context, const char *of_commit) {
    const Context ctx = make_context(of_context);
    const Plan plan = Line(ctx).commit(of_commit);
    const std::string printed = stderr_of([&] { REQUIRE(halo_plan_finish(plan, nullptr) == HALO_ERR_STATE); });
    REQUIRE(count_of("halo_plan_finish", halo_last_error()) == 1);
    return !printed.empty();
}

} // namespace

TEST_CASE("Handles may be destroyed in any order, and a plan runs without the others", "[handles]") {
    Ints order{0, 1, 2, 3};
    do {
        Context ctx = make_context();
        Line line(ctx);
        Plan plan = line.commit();
        auto memory = std::make_unique<Buffer>(ctx, Memory::halo_host, 4096);
        for (const int step : order) {
            if (step == 0) ctx.reset();
            if (step == 1) line.grid.reset();
            if (step == 2) plan.reset();
            if (step == 3) memory.reset();
            if (plan) line.exchange(plan, step);
            if (memory) memory->data()[4095] = 1;
        }
    } while (std::next_permutation(order.begin(), order.end()));
}

TEST_CASE("A context may be destroyed while its plan is in flight", "[handles]") {
    Context ctx = make_context();
    Line line(ctx);
    const Plan plan = line.commit();
    line.fill(1);
    ok(halo_plan_start(plan, nullptr));
    ctx.reset();
    ok(halo_plan_finish(plan, nullptr));
    line.require_exchanged(1);
}

TEST_CASE("Destroying NULL does nothing", "[handles]") {
    REQUIRE_OK(halo_context_destroy(nullptr));
    REQUIRE_OK(halo_grid_destroy(nullptr));
    REQUIRE_OK(halo_plan_destroy(nullptr));
}

TEST_CASE("A plan copies what it needs from its grid, views, widths and names", "[handles]") {
    const Context ctx = make_context();
    Line line(ctx);
    const Plan plan = make_plan(ctx);
    int width = 1;
    std::string name = "salinity";
    halo_field *field = nullptr;
    ok(halo_plan_add_field(plan, line.grid->handle, &line.view, &width, &width, HALO_STENCIL_STAR, &field));
    ok(halo_field_set_name(field, name.c_str()));
    ok(halo_plan_set_name(plan, name.replace(0, 8, "%s%n%s%d").c_str()));
    name.replace(0, 8, "replaced");
    width = 99;
    line.view = {};
    line.grid.reset();
    ok(halo_plan_commit(plan, nullptr));
    line.exchange(plan);
    REQUIRE(count_of("%s%n%s%d", description(plan)) > 0);
    refused([&] { return halo_field_rebind(field, &line.view); }, HALO_ERR_ARGUMENT, {"salinity"});
}

TEST_CASE("A context outlives its communicator, and leaves the program's error handler alone", "[handles]") {
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_dup(world(), &comm);
    halo_context *made = nullptr;
    ok(halo_context_create(comm, nullptr, &made));
    const Context ctx(made);
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    MPI_Comm_get_errhandler(comm, &handler);
    REQUIRE((handler == MPI_ERRORS_ARE_FATAL));
    MPI_Errhandler_free(&handler);
    MPI_Comm_free(&comm);
    require_usable(ctx);
}

TEST_CASE("A null communicator and an intercommunicator are refused", "[handles]") {
    halo_context *ctx = nullptr;
    refused([&] { return halo_context_create(MPI_COMM_NULL, nullptr, &ctx); }, HALO_ERR_ARGUMENT, {"MPI_COMM_NULL"});
    MPI_Comm half = MPI_COMM_NULL, between = MPI_COMM_NULL;
    MPI_Comm_split(world(), my_rank() % 2, 0, &half);
    MPI_Intercomm_create(half, 0, world(), 1 - my_rank() % 2, 0, &between);
    refused([&] { return halo_context_create(between, nullptr, &ctx); }, HALO_ERR_ARGUMENT, {"intercommunicator"});
    MPI_Comm_free(&between);
    MPI_Comm_free(&half);
}

TEST_CASE("A plan with nothing in it commits and runs", "[handles]") {
    const Context ctx = make_context();
    const Plan plan = make_plan(ctx);
    ok(halo_plan_commit(plan, nullptr));
    ok(halo_plan_exchange(plan, nullptr));
    REQUIRE(stat(plan, HALO_STAT_EXCHANGES) == 1);
}

TEST_CASE("A plan hands out its fields in the order added", "[handles]") {
    const Context ctx = make_context();
    const Line line(ctx);
    const Plan plan = make_plan(ctx);
    std::vector<halo_field *> added(40), found(40);
    added[0] = line.add_to(plan);
    for (size_t i = 1; i < added.size(); i++) ok(halo_plan_add_send(plan, &line.view, MPI_PROC_NULL, 0, &added[i]));
    int count = 0;
    ok(halo_plan_field_count(plan, &count));
    REQUIRE(count == 40);
    for (int i = 0; i < count; i++) ok(halo_plan_field(plan, i, &found[i]));
    REQUIRE(found == added);
    for (const int index : {-1, 40})
        refused([&] { return halo_plan_field(plan, index, found.data()); }, HALO_ERR_ARGUMENT, {std::to_string(index)});
}

TEST_CASE("One rank's unknown option fails the call everywhere, and names the nearest", "[handles]") {
    halo_context *made = nullptr;
    refused_together([&] { return halo_context_create(world(), my_rank() == 1 ? "transprot=mpi" : "", &made); },
                     HALO_ERR_ARGUMENT, {"rank 1", "transprot", "transport"});
    REQUIRE(stderr_of([&] {
                REQUIRE(halo_context_create(world(), "bogus=1,log=off", &made) == HALO_ERR_ARGUMENT);
            }).empty());
    const Context ctx = make_context();
    const Plan plan = make_plan(ctx);
    const Variable wrong("HALO_PROGRESS", my_rank() == 2 ? "inlin" : nullptr);
    refused_together([&] { return halo_plan_commit(plan, nullptr); }, HALO_ERR_ARGUMENT,
                     {"rank 2", "HALO_PROGRESS", "inline"});
}

TEST_CASE("A plan inherits its context's options, commit overrides them, and the environment wins", "[handles]") {
    REQUIRE(plan_is_loud("", nullptr));
    REQUIRE_FALSE(plan_is_loud(" LOG = Off ,, ", nullptr));
    REQUIRE(plan_is_loud("log=off", "log=error"));
    REQUIRE_FALSE(plan_is_loud("log=debug,log=error", "log=off"));
    {
        const Variable quiet("HALO_LOG", "off"), foreign("HALO_WIDTH", "3");
        REQUIRE_FALSE(plan_is_loud("log=error", "log=error"));
    }
    REQUIRE(plan_is_loud("", nullptr));
}

TEST_CASE("Success prints nothing, unless the log is asked for", "[handles]") {
    const auto printed = [](const char *options) { return stderr_of([&] { require_usable(make_context(options)); }); };
    const size_t by_default = printed("").size(), info = printed("log=info").size();
    REQUIRE(printed("log=debug").size() > info);
    REQUIRE(sum_over_ranks(static_cast<int64_t>(info)) > 0);
    REQUIRE(by_default == 0);
    make_context();
}

TEST_CASE("Options that change only speed may differ between ranks", "[handles]") {
    const Context ctx = make_context(my_rank() == 1 ? "single_copy=off,threads=2,stall=0" : "");
    Scenario scenario;
    scenario.add_ring(HALO_TYPE_F64, 50000, Layouts::contiguous);
    scenario.options = my_rank() == 1 ? "chunk=4k,log=error" : "";
    REQUIRE_NOTHROW(check_scenario(ctx, scenario));
}

TEST_CASE("Each thread has its own last error", "[handles]") {
    refused([] { return halo_plan_start(nullptr, nullptr); }, HALO_ERR_ARGUMENT, {"halo_plan_start"});
    std::string at_first, after_failure;
    stderr_of([&] {
        std::thread([&] {
            at_first = halo_last_error();
            (void)halo_view_span(nullptr, nullptr, nullptr);
            after_failure = halo_last_error();
        }).join();
    });
    REQUIRE(at_first.empty());
    REQUIRE(count_of("halo_view_span", after_failure) == 1);
    require_usable(make_context());
    REQUIRE(count_of("halo_plan_start", halo_last_error()) == 1);
}

TEST_CASE("A plan describes its peers, bytes and routes, and a named transport is the one used", "[handles]") {
    const Variable unset("HALO_TRANSPORT", nullptr);
    const Context ctx = make_context();
    for (const std::string transport : {"mpi", "shm"}) {
        Scenario scenario = uneven_ring(1);
        scenario.options = "transport=" + transport;
        const Trial trial(ctx, scenario);
        const std::string text = description(trial.plan());
        INFO(text);
        for (const std::string &word :
             {"rank " + std::to_string(next_rank()), "rank " + std::to_string(previous_rank()),
              std::to_string(800 * (my_rank() + 1)), transport})
            REQUIRE(count_of(word, text) > 0);
        if (transport == "mpi") REQUIRE(count_of("shm", text) == 0);
    }
    const char *text = nullptr;
    ok(halo_context_describe(ctx, &text));
    REQUIRE(count_of("MPI", text) > 0);
}

TEST_CASE("A plan counts exchanges, bytes to other ranks, and one message per peer", "[handles]") {
    const Context ctx = make_context();
    Trial trial(ctx, uneven_ring(4));
    REQUIRE(stat(trial.plan(), HALO_STAT_EXCHANGES) == 0);
    trial.run(5);
    REQUIRE(stat(trial.plan(), HALO_STAT_EXCHANGES) == 5);
    REQUIRE(stat(trial.plan(), HALO_STAT_BYTES_SENT) == 5 * 800 * (my_rank() + 1));
    REQUIRE(stat(trial.plan(), HALO_STAT_BYTES_RECEIVED) == 5 * 800 * (previous_rank() + 1));
    REQUIRE(stat(trial.plan(), HALO_STAT_MESSAGES_SENT) == 5);
    REQUIRE(stat(trial.plan(), HALO_STAT_BUFFER_BYTES) >= 800);
    REQUIRE(stat(trial.plan(), HALO_STAT_COMMIT_SECONDS) > 0);
    REQUIRE(stat(trial.plan(), HALO_STAT_PACK_SECONDS) == 0);

    double least = 0, mean = 0, most = 0;
    ok(halo_plan_stat_summary(trial.plan(), HALO_STAT_BYTES_SENT, &least, &mean, &most));
    REQUIRE(std::vector<double>{least, mean, most} ==
            std::vector<double>{4000, 2000.0 * (rank_count() + 1), 4000.0 * rank_count()});
    refused([&] { return halo_plan_stat(trial.plan(), halo_stat(17), &mean); }, HALO_ERR_ARGUMENT, {"17"});
    const auto summary = [&](halo_stat on_rank_1) {
        return [&, on_rank_1] {
            return halo_plan_stat_summary(trial.plan(), my_rank() == 1 ? on_rank_1 : HALO_STAT_EXCHANGES, nullptr,
                                          &mean, nullptr);
        };
    };
    refused_together(summary(halo_stat(17)), HALO_ERR_ARGUMENT, {"rank 1", "17"});
    refused_together(summary(HALO_STAT_BYTES_SENT), HALO_ERR_MISMATCH, {"rank 1"});
}

TEST_CASE("Each chunk counts as a message, and the option stats times the phases", "[handles]") {
    const Context ctx = make_context();
    Scenario scenario;
    scenario.add_ring(HALO_TYPE_F64, 1024, Layouts::any);
    for (Array &array : scenario.arrays) array.layout = Layout{{}, {}, {}, {}, 8};
    scenario.options = "chunk=1k,stats=on";
    Trial trial(ctx, scenario);
    trial.run(3);
    REQUIRE(stat(trial.plan(), HALO_STAT_MESSAGES_SENT) == 3 * 8);
    REQUIRE(stat(trial.plan(), HALO_STAT_PACK_SECONDS) > 0);
    REQUIRE(stat(trial.plan(), HALO_STAT_UNPACK_SECONDS) > 0);
    REQUIRE(stat(trial.plan(), HALO_STAT_WAIT_SECONDS) >= 0);
}
