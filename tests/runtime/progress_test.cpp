// Who waits for whom, and what a wait says. These need three ranks. They show order by messages, never by a clock.
#include "runtime/contract.hpp"

#include <atomic>
#include <thread>

using namespace oracle;

namespace {

Scenario one_way(int from, int to, int64_t count, Layouts layouts = Layouts::contiguous) {
    Scenario scenario;
    scenario.transfers.push_back({{from, scenario.add_array(from, HALO_TYPE_F64, {count}, layouts)},
                                  {to, scenario.add_array(to, HALO_TYPE_F64, {count}, layouts)}});
    return scenario;
}

Scenario ring(int64_t count) {
    Scenario scenario;
    scenario.add_ring(HALO_TYPE_F64, count, Layouts::any);
    return scenario;
}

void poll_until_done(halo_plan *plan) {
    for (int done = 0; done == 0;) ok(halo_plan_test(plan, &done));
}

// A flag that ranks on one node can watch without calling MPI, which would move halo's messages.
class Flag {
public:
    Flag() {
        MPI_Aint bytes = sizeof *flag_;
        int unit = 1;
        MPI_Win_allocate_shared(bytes, unit, MPI_INFO_NULL, world(), static_cast<void *>(&flag_), &window_);
        flag_->store(0);
        MPI_Win_shared_query(window_, 0, &bytes, &unit, static_cast<void *>(&flag_));
        barrier();
    }
    ~Flag() {
        if (std::uncaught_exceptions() == 0) MPI_Win_free(&window_);
    }

    void raise() { flag_->store(1); }

    bool rises() const {
        for (int naps = 0; naps < 60000 && flag_->load() == 0; naps++) sleep_for(1e-3);
        return flag_->load() != 0;
    }

private:
    MPI_Win window_ = MPI_WIN_NULL;
    std::atomic<int64_t> *flag_ = nullptr;
};

} // namespace

TEST_CASE("Ranks run two plans in opposite orders, past the program's wildcard receive", "[progress]") {
    const Context ctx = make_context();
    int stray = 0, matched = 0;
    MPI_Request wildcard = MPI_REQUEST_NULL;
    MPI_Irecv(&stray, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, world(), &wildcard);
    for (const int64_t count : {3, 100000}) {
        Trial a(ctx, ring(count)), b(ctx, ring(count + 1));
        Trial &first = my_rank() % 2 == 0 ? a : b, &second = my_rank() % 2 == 0 ? b : a;
        for (int round = 0; round < 3; round++) {
            first.start();
            second.start();
            first.finish();
            second.finish();
        }
    }
    MPI_Test(&wildcard, &matched, MPI_STATUS_IGNORE);
    REQUIRE(matched == 0);
    MPI_Cancel(&wildcard);
    MPI_Wait(&wildcard, MPI_STATUS_IGNORE);
    barrier();
}

TEST_CASE("A wait moves every started plan, also those of another context", "[progress]") {
    const Context one = make_context("chunk=4k"), other = make_context();
    Trial large(one, one_way(0, 1, 300000, Layouts::any)), reply(other, one_way(1, 0, 1));
    // Rank 1 replies only once it has all of the large face, and rank 0 waits for the reply first.
    large.start();
    if (my_rank() != 0) large.finish();
    REQUIRE_NOTHROW(reply.run());
    if (my_rank() == 0) large.finish();
}

TEST_CASE("A collective call moves the plans that are in flight", "[progress]") {
    const Context ctx = make_context("chunk=4k");
    Trial large(ctx, one_way(0, 1, 300000, Layouts::any));
    const Line line(ctx);
    double most = 0;
    const std::function<void()> calls[] = {
        [&] { line.commit(); }, [&] { make_context(); },
        [&] {
            halo_grid *grid = nullptr;
            ok(halo_grid_create(ctx, 1, Index{9}.data(), Ints{0}.data(), nullptr, &grid));
            ok(halo_grid_destroy(grid));
        },
        [&] { ok(halo_plan_stat_summary(large.plan(), HALO_STAT_EXCHANGES, nullptr, nullptr, &most)); }};
    for (const auto &call : calls) {
        large.start();
        if (my_rank() != 0) large.finish();
        REQUIRE_NOTHROW(call());
        if (my_rank() == 0) large.finish();
    }
}

TEST_CASE("Calls that are not collective wait for no peer", "[progress]") {
    const Context ctx = make_context();
    Line line(ctx);
    Plan used = line.commit(), running = line.commit();
    line.exchange(used);
    line.fill(2);
    if (my_rank() != 0) wait_for(0);

    std::make_unique<Buffer>(ctx, Memory::halo_host, 1 << 20).reset();
    line.add_to(make_plan(ctx));
    used.reset();
    line.grid.reset();
    const char *text = nullptr;
    ok(halo_context_describe(ctx, &text));
    ok(halo_plan_describe(running, &text));
    ok(halo_plan_start(running, nullptr));
    int done = -1;
    ok(halo_plan_test(running, &done));
    if (my_rank() == 0) {
        REQUIRE(done == 0);
        for (int rank = 1; rank < rank_count(); rank++) signal_to(rank);
    }
    ok(halo_plan_finish(running, nullptr));
    line.require_exchanged(2);
}

TEST_CASE("Test alone completes an exchange, and finish is still due", "[progress]") {
    const Context ctx = make_context("chunk=4k");
    Trial trial(ctx, ring(50000));
    trial.start();
    poll_until_done(trial.plan());
    int done = 0;
    refused([&] { return halo_plan_start(trial.plan(), nullptr); }, HALO_ERR_STATE);
    ok(halo_plan_test(trial.plan(), &done));
    REQUIRE(done == 1);
    // Done means that finish needs no peer: the ranks take turns.
    barrier();
    if (my_rank() != 0) wait_for(previous_rank());
    trial.finish();
    if (next_rank() != 0) signal_to(next_rank());
    barrier();
}

TEST_CASE("A rank with nothing to exchange need not call", "[progress]") {
    const Context ctx = make_context();
    Trial trial(ctx, one_way(0, 1, 10));
    if (my_rank() < 2) REQUIRE_NOTHROW(trial.run(20));
}

TEST_CASE("A sender that runs ahead of a dawdling receiver loses nothing and piles nothing up", "[progress]") {
    const Context ctx = make_context();
    Trial trial(ctx, one_way(0, 1, 400));
    trial.run(10);
    const Holdings before = holdings();
    for (int round = 0; round < 1000 && my_rank() < 2; round++) {
        if (my_rank() == 1 && round % 250 == 0) {
            // MPI is given the time to take in whatever was sent.
            for (int probes = 0, found = 0; probes < 500; probes++, sleep_for(1e-5))
                MPI_Iprobe(0, 0, world(), &found, MPI_STATUS_IGNORE);
            REQUIRE(holdings().bytes - before.bytes < 1 << 20);
        }
        trial.run();
    }
    REQUIRE(holdings().bytes - before.bytes < 1 << 20);
}

TEST_CASE("A sender may destroy its plan and free its array as soon as it has finished", "[progress]") {
    const Context ctx = make_context();
    for (const int64_t count : {10, 100000}) {
        auto trial = std::make_unique<Trial>(ctx, one_way(0, 1, count));
        if (my_rank() == 1) sleep_for(0.02);
        trial->start();
        if (my_rank() != 1) {
            trial->finish();
            trial.reset();
        }
        // The next plan must not be given what the receiver still reads.
        const Plan next = make_plan(ctx);
        std::vector<double> face(count, my_rank());
        const halo_view view = view_of(face);
        if (my_rank() < 2)
            ok((my_rank() == 0 ? halo_plan_add_send : halo_plan_add_recv)(next, &view, 1 - my_rank(), 0, nullptr));
        ok(halo_plan_commit(next, nullptr));
        ok(halo_plan_exchange(next, nullptr));
        if (my_rank() == 1) trial->finish();
        REQUIRE(face.back() == (my_rank() < 2 ? 0 : my_rank()));
    }
}

// More acknowledgements than a queue of UCX holds are due at once, while their reader is away.
TEST_CASE("A receiver that has finished may block outside halo, and its sender still finishes", "[progress]") {
    on_ranks(2, [] {
        const Context ctx = make_context("timeout=30");
        std::vector<std::unique_ptr<Trial>> trials(200);
        for (auto &trial : trials) trial = std::make_unique<Trial>(ctx, one_way(0, 1, 8));
        Trial behind_them(ctx, one_way(0, 1, 1));
        const auto start_all = [&] {
            for (auto &trial : trials) trial->start();
        };
        if (my_rank() == 0) {
            start_all();
            behind_them.run();
            signal_to(1);
            wait_for(1);
        } else {
            behind_them.run();
            wait_for(0);
            start_all();
            signal_to(0);
        }
        for (auto &trial : trials) REQUIRE_NOTHROW(trial->finish());
        barrier();
    });
}

TEST_CASE("A timeout names each missing rank, and the exchange can still finish", "[progress]") {
    const Context ctx = make_context();
    Line line(ctx);
    const Plan plan = line.commit(my_rank() == 0 ? "timeout=0.05" : nullptr);
    ok(halo_plan_set_name(plan, "tracers"));
    const auto finish = [&] { return halo_plan_finish(plan, nullptr); };
    const int last = rank_count() - 1;
    line.fill(1);
    if (my_rank() != 0) wait_for(0);
    ok(halo_plan_start(plan, nullptr));
    if (my_rank() == 0) {
        refused(finish, HALO_ERR_TIMEOUT, {"rank 1", "rank " + std::to_string(last), "tracers"});
        refused([&] { return halo_plan_start(plan, nullptr); }, HALO_ERR_STATE);
        for (int rank = 1; rank < last; rank++) signal_to(rank);
        stderr_of([&] {
            for (int tries = 0;
                 tries < 600 && (finish() != HALO_ERR_TIMEOUT || count_of("rank 1", halo_last_error()) != 0);)
                tries++;
        });
        refused(finish, HALO_ERR_TIMEOUT, {"rank " + std::to_string(last)});
        REQUIRE(count_of("rank 1", halo_last_error()) == 0);
        signal_to(last);
    }
    poll_until_done(plan);
    ok(finish());
    line.require_exchanged(1);
}

TEST_CASE("An exchange that times out leaves its plan started", "[progress]") {
    const Context ctx = make_context();
    Line line(ctx);
    const Plan plan = line.commit(my_rank() == 0 ? "timeout=0.01" : nullptr);
    line.fill(1);
    if (my_rank() == 0) {
        refused([&] { return halo_plan_exchange(plan, nullptr); }, HALO_ERR_TIMEOUT, {"rank 1"});
        refused([&] { return halo_plan_destroy(plan); }, HALO_ERR_STATE);
    }
    barrier();
    if (my_rank() != 0) ok(halo_plan_start(plan, nullptr));
    poll_until_done(plan);
    ok(halo_plan_finish(plan, nullptr));
    line.require_exchanged(1);
}

TEST_CASE("A stalled finish says once whom it waits for, and keeps waiting", "[progress]") {
    const Context ctx = make_context();
    Scenario scenario = one_way(2, 0, 1);
    scenario.options = my_rank() == 0 ? "stall=0.01,timeout=0.2" : "";
    Trial trial(ctx, scenario);
    ok(halo_plan_set_name(trial.plan(), "tracers"));
    if (my_rank() == 2) wait_for(0);
    trial.start();
    if (my_rank() == 0) {
        // The timeout, twenty stalls later, shows that the wait went on.
        halo_status status = HALO_OK;
        std::string printed = stderr_of([&] { status = halo_plan_finish(trial.plan(), nullptr); });
        REQUIRE(status == HALO_ERR_TIMEOUT);
        printed.resize(printed.find(halo_last_error()));
        INFO(printed);
        REQUIRE(count_of("\n", printed) == 1);
        REQUIRE(count_of("tracers", printed) == 1);
        REQUIRE(count_of("rank 2", printed) == 1);
        signal_to(2);
        poll_until_done(trial.plan());
    }
    trial.finish();
}

TEST_CASE("Without MPI_THREAD_MULTIPLE, a progress thread is refused only if it would call MPI", "[single]") {
    const Variable unset("HALO_TRANSPORT", nullptr);
    const Context ctx = make_context();
    Line line(ctx);
    const Plan plan = make_plan(ctx);
    line.add_to(plan);
    refused_together([&] { return halo_plan_commit(plan, "transport=mpi,progress=thread"); }, HALO_ERR_UNSUPPORTED,
                     {"MPI_THREAD_MULTIPLE"});
    line.exchange(line.commit("transport=shm,progress=thread"));
}

TEST_CASE("A progress thread delivers large faces while the program is away", "[threads]") {
    on_ranks(2, [] {
        const Context ctx = make_context("progress=thread");
        constexpr int64_t count = (32 << 20) / sizeof(double);
        // Every other element, so that there is packing to do.
        std::vector<double> out(2 * count, 1 + my_rank()), in(count);
        const halo_view sent = halo_view_slice(view_of(out), 0, 0, count, 2), received = view_of(in);
        const Plan plan = make_plan(ctx);
        ok(halo_plan_add_send(plan, &sent, next_rank(), 0, nullptr));
        ok(halo_plan_add_recv(plan, &received, next_rank(), 0, nullptr));
        ok(halo_plan_commit(plan, nullptr));
        Flag finished;
        ok(halo_plan_start(plan, nullptr));
        if (my_rank() == 0) REQUIRE(finished.rises());
        ok(halo_plan_finish(plan, nullptr));
        finished.raise();
        REQUIRE(in == std::vector<double>(count, 1 + next_rank()));
    });
}

TEST_CASE("Four threads of each rank run a plan each", "[threads]") {
    on_ranks(2, [] {
        const Context ctx = make_context();
        std::vector<std::unique_ptr<Trial>> trials;
        for (const int64_t count : {1, 100, 101, 10000})
            trials.push_back(std::make_unique<Trial>(ctx, ring(count), count));
        std::atomic<int> passed{0};
        std::vector<std::thread> threads;
        for (auto &trial : trials)
            threads.emplace_back([&] {
                trial->run_roughly(100);
                trial.reset();
                passed++;
            });
        for (std::thread &thread : threads) thread.join();
        REQUIRE(passed == 4);
    });
}

// The time limit of this test in ctest tells seconds from minutes.
TEST_CASE("More ranks than cores get through a thousand exchanges", "[crowded]") {
    const Confinement two_cores(2);
    const Context ctx = make_context();
    Line line(ctx);
    const Plan plan = line.commit();
    for (int round = 0; round < 1000; round++) line.exchange(plan, round);
}

// It needs a process of its own, because halo reads the topology once.
TEST_CASE("On a machine with cores to spare, each rank's progress thread takes one", "[.spare]") {
    const Variable machine("HWLOC_SYNTHETIC", "core:1024 pu:1"), not_this_one("HWLOC_THISSYSTEM", "0");
    const Confinement one_core(1);
    const Context ctx = make_context("progress=thread");
    Line line(ctx);
    const Plan plan = line.commit();
    const char *text = nullptr;
    ok(halo_plan_describe(plan, &text));
    REQUIRE(count_of("progress: thread, on processor", text) == 1);
    for (int round = 0; round < 20; round++) line.exchange(plan, round);
}
