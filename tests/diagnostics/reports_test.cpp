// What halo prints and writes about a run: the summary, the timeline, and the choice of tuning.
#include "runtime/contract.hpp"

#include <cstdlib>
#include <fstream>
#include <regex>

using namespace oracle;

TEST_CASE("The summary at the end has the least, mean and greatest of each figure, also of a destroyed plan") {
    Context ctx = make_context("stats=on");
    {
        std::vector<double> out(10 * (my_rank() + 1)), in(10 * (previous_rank() + 1));
        const halo_view sent = view_of(out), received = view_of(in);
        const Plan plan = make_plan(ctx);
        REQUIRE_OK(halo_plan_set_name(plan, "100%s"));
        REQUIRE_OK(halo_plan_add_send(plan, &sent, next_rank(), 0, nullptr));
        REQUIRE_OK(halo_plan_add_recv(plan, &received, previous_rank(), 0, nullptr));
        REQUIRE_OK(halo_plan_commit(plan, nullptr));
        for (int i = 0; i < 2; i++) REQUIRE_OK(halo_plan_exchange(plan, nullptr));
    }
    const std::string printed = stderr_of([&] { ctx.reset(); });
    INFO(printed);
    REQUIRE(count_of("plan \"100%s\", over 3 ranks", printed) == (my_rank() == 0));
    REQUIRE(std::regex_search(printed, std::regex("exchanges +2 +2 +2\n +bytes sent +160 +320 +480\n")) ==
            (my_rank() == 0));
}

TEST_CASE("The trace is JSON with every rank's phases, and a plan's name stays text") {
    const std::string path = setting("TEST_FOLDER", ".") + "/My Trace.json";
    if (my_rank() == 0) std::ofstream(path) << std::string(1 << 20, 'x');
    {
        const Context ctx = make_context("trace=" + path);
        Line line(ctx);
        const Plan plan = line.commit();
        REQUIRE_OK(halo_plan_set_name(plan, "a\"b\\c\n\xc3\xa9\xff"));
        for (int round = 0; round < 500; round++) {
            if (my_rank() == 0 && round == 0) sleep_for(0.2);
            line.exchange(plan, round);
        }
    }
    if (my_rank() != 0) return;
    const std::string command = "env -u LD_PRELOAD python3 '" + setting("TEST_READ_TRACE", "") + "' '" + path + "'";
    REQUIRE(std::system(command.c_str()) == 0); // NOLINT(cert-env33-c,concurrency-mt-unsafe)
}

TEST_CASE("A trace that cannot be written is refused before the run") {
    halo_context *ctx = nullptr;
    refused_together([&] { return halo_context_create(world(), "trace=/no/such/folder/t.json", &ctx); },
                     HALO_ERR_ARGUMENT, {"/no/such/folder/t.json"});
}

TEST_CASE("A trace that finds the disk full fails the context's end on every rank") {
    halo_context *ctx = make_context("trace=/dev/full").release();
    refused_together([&] { return halo_context_destroy(ctx); }, HALO_ERR_UNSUPPORTED, {"trace", "No space"});
}

TEST_CASE("Tuning leaves the arrays alone, and all ranks keep one choice that can be given as options") {
    const Context ctx = make_context();
    Line line(ctx);
    line.fill(1);
    const std::vector<double> before = line.u;
    Plan plan;
    const std::string printed = stderr_of([&] { plan = line.commit("tune=on"); });
    REQUIRE(line.u == before);
    double exchanges = -1;
    REQUIRE_OK(halo_plan_stat(plan, HALO_STAT_EXCHANGES, &exchanges));
    REQUIRE(exchanges == 0);
    line.exchange(plan, 2);

    const char *description = nullptr;
    REQUIRE_OK(halo_plan_describe(plan, &description));
    std::cmatch found;
    REQUIRE(std::regex_search(description, found, std::regex("tuned: (transport=.*)")));
    const std::string choice = found[1];
    const auto hash = int64_t(std::hash<std::string>()(choice) >> 8);
    REQUIRE(sum_over_ranks(hash) == rank_count() * hash);
    REQUIRE(count_of('"' + choice + '"', printed) == (my_rank() == 0));
    line.exchange(line.commit(choice.c_str()), 3);
}
