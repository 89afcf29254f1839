// What commit and destroy cost. This program's copy of the runtime counts the basic blocks that it runs, so the results
// are the same however busy the machine is. The linker routes its reservations of shared memory through this file, and
// MPI's profiling interface its collectives.
#include "runtime/contract.hpp"
#include "support/oracle/generate.hpp"

#include <numeric>
#include <sys/types.h>

using namespace oracle;

namespace {
int64_t steps, reserved_bytes, collectives;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the compiler and the linker choose these names.
extern "C" {

void __sanitizer_cov_trace_pc() {
    steps++;
}

int __real_fallocate(int file, int mode, off_t offset, off_t bytes);

int __wrap_fallocate(int file, int mode, off_t offset, off_t bytes) {
    if (mode == 0) reserved_bytes += bytes;
    return __real_fallocate(file, mode, offset, bytes);
}

int MPI_Iallreduce(const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm,
                   MPI_Request *request) {
    collectives++;
    return PMPI_Iallreduce(in, out, count, type, op, comm, request);
}

int MPI_Ibarrier(MPI_Comm comm, MPI_Request *request) {
    collectives++;
    return PMPI_Ibarrier(comm, request);
}
}
// NOLINTEND(bugprone-reserved-identifier)

namespace {

int64_t increase_of(const int64_t &counter, const std::function<void()> &action) {
    const int64_t before = counter;
    action();
    return counter - before;
}

// Sends every other one of its first entries to the next rank, and receives as many after them.
struct Lists {
    Lists(halo_context *ctx, int64_t entries) : count(entries), u(3 * entries), plan(make_plan(ctx)) {
        Index sent(count), received(count);
        for (int64_t i = 0; i < count; i++) sent[i] = 2 * i;
        std::iota(received.begin(), received.end(), 2 * count);
        const halo_view view = view_of(u);
        halo_field *list = nullptr;
        ok(halo_plan_add_list(plan, &view, &list));
        ok(halo_field_add_send(list, next_rank(), 0, HALO_TYPE_I64, count, sent.data()));
        ok(halo_field_add_recv(list, previous_rank(), 0, HALO_TYPE_I64, count, received.data()));
        ok(halo_plan_commit(plan, nullptr));
    }

    void exchange(int round) {
        for (int64_t i = 0; i < 2 * count; i++) u[i] = value(my_rank(), i, round);
        ok(halo_plan_exchange(plan, nullptr));
        for (int64_t i = 0; i < count; i++)
            if (u[2 * count + i] != value(previous_rank(), 2 * i, round))
                fail("entry " + std::to_string(i) + " is wrong");
    }

    static double value(int rank, int64_t entry, int round) { return 1e9 * round + 1e8 * rank + double(entry); }

    int64_t count;
    std::vector<double> u;
    Plan plan;
};

int64_t steps_to_commit_messages(halo_context *ctx, int64_t messages) {
    const int64_t count = 128 * messages;
    std::vector<double> u(2 * count);
    const halo_view even = halo_view_slice(view_of(u), 0, 0, count, 2),
                    odd = halo_view_slice(view_of(u), 0, 1, count, 2);
    const Plan plan = make_plan(ctx);
    ok(halo_plan_add_send(plan, &even, next_rank(), 0, nullptr));
    ok(halo_plan_add_recv(plan, &odd, previous_rank(), 0, nullptr));
    return increase_of(steps, [&] { ok(halo_plan_commit(plan, "chunk=1k")); });
}

int64_t steps_to_destroy(halo_context *ctx, int count) {
    std::vector<Lists> live;
    live.reserve(count);
    for (int i = 0; i < count; i++) live.emplace_back(ctx, 2);
    // Plans that shared a number would take one another's messages.
    for (int i = 0; i < count; i++) live[i].exchange(i);
    return increase_of(steps, [&] { live.clear(); });
}

} // namespace

TEST_CASE("Commit's work grows as the number of messages does") {
    const Context ctx = make_context();
    const int64_t few = steps_to_commit_messages(ctx, 200), many = steps_to_commit_messages(ctx, 2000);
    REQUIRE(few > 200);
    REQUIRE(many <= 15 * few);
}

TEST_CASE("The work of destroying live plans grows as their number does") {
    const Context ctx = make_context();
    const int64_t few = steps_to_destroy(ctx, 40), many = steps_to_destroy(ctx, 400);
    REQUIRE(few > 40);
    REQUIRE(many <= 11 * few);
}

TEST_CASE("Commit makes few collective calls") {
    const Context ctx = make_context();
    const Line line(ctx);
    REQUIRE(increase_of(collectives, [&] { const Lists lists(ctx, 10); }) == 6);
    REQUIRE(increase_of(collectives, [&] { line.commit(); }) == 8);
}

TEST_CASE("Plans that live briefly take over the rings of those before") {
    const Context ctx = make_context();
    const auto live = [&](int round, int64_t count) {
        Lists lists(ctx, count);
        // Both odd and even numbers, so that a ring is left with either slot the newer.
        for (int step = 0; step < 1 + round % 4; step++) lists.exchange(10 * round + step);
    };
    REQUIRE(increase_of(reserved_bytes, [&] { live(0, 5000); }) > 5000 * 8);
    for (int round = 1; round < 12; round++)
        REQUIRE(increase_of(reserved_bytes, [&] { live(round, 5000 - round * 37 % 200); }) == 0);
}

TEST_CASE("A context keeps at most 16 MiB of the rings of destroyed plans") {
    const Context ctx = make_context();
    const int64_t before = holdings().bytes;
    {
        std::vector<Lists> live;
        live.reserve(8);
        for (int i = 0; i < 8; i++) live.emplace_back(ctx, 1 << 18);
        REQUIRE(holdings().bytes - before > 32 << 20);
    }
    // Each rank holds the files of both its neighbours too.
    require_usable(ctx);
    barrier();
    REQUIRE(holdings().bytes - before <= rank_count() * (16 << 20));
}

// No faces: those that a rank sends to itself may need a buffer, and the statistics do not count their bytes.
TEST_CASE("Buffers stay within twice the bytes sent and received") {
    constexpr int padding = 512; // for each message: alignment, and a ring's control block
    const Context ctx = make_context(GENERATE("transport=shm", "transport=mpi"));
    for_each_seed([&](Random &random) {
        const Scenario scenario = draw_scenario(ctx, random, grids | long_rows);
        const Note note(text(scenario));
        Trial trial(ctx, scenario, random.bits());
        trial.run(1);
        const auto stat = [&](halo_stat which) {
            double value = 0;
            ok(halo_plan_stat(trial.plan(), which, &value));
            return value;
        };
        const auto messages = double(sum_over_ranks(int64_t(stat(HALO_STAT_MESSAGES_SENT))));
        REQUIRE(stat(HALO_STAT_BUFFER_BYTES) <=
                2 * (stat(HALO_STAT_BYTES_SENT) + stat(HALO_STAT_BYTES_RECEIVED)) + padding * messages);
    });
}
