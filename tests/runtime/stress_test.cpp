// Sizes and counts beyond what CI has time for. MPI's profiling interface gives this program the least tag limit
// that MPI allows, and counts its communicators.
#include "runtime/contract.hpp"
#include "support/oracle/generate.hpp"

#include <atomic>
#include <sys/mman.h>

using namespace oracle;

namespace {

int tag_limit = 32767;
std::atomic<int> highest_tag, communicators;

int seen(int tag) {
    if (tag > highest_tag) highest_tag = tag;
    return tag;
}

} // namespace

extern "C" {

int MPI_Comm_get_attr(MPI_Comm comm, int key, void *value, int *found) {
    if (key != MPI_TAG_UB) return PMPI_Comm_get_attr(comm, key, value, found);
    *static_cast<int **>(value) = &tag_limit;
    *found = 1;
    return MPI_SUCCESS;
}

int MPI_Irecv(void *data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm, MPI_Request *request) {
    return PMPI_Irecv(data, count, type, peer, seen(tag), comm, request);
}

int MPI_Recv_init(void *data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm, MPI_Request *request) {
    return PMPI_Recv_init(data, count, type, peer, seen(tag), comm, request);
}

int MPI_Comm_dup(MPI_Comm comm, MPI_Comm *copy) {
    communicators++;
    return PMPI_Comm_dup(comm, copy);
}

int MPI_Comm_dup_with_info(MPI_Comm comm, MPI_Info info, MPI_Comm *copy) {
    communicators++;
    return PMPI_Comm_dup_with_info(comm, info, copy);
}

int MPI_Comm_idup(MPI_Comm comm, MPI_Comm *copy, MPI_Request *request) {
    communicators++;
    return PMPI_Comm_idup(comm, copy, request);
}
}

namespace {

// Zeroed memory of which only the pages that are touched exist.
class Sparse {
public:
    explicit Sparse(size_t bytes)
        : bytes_(bytes),
          data_(mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)) {
        if (data_ == MAP_FAILED) fail("there is no room for " + std::to_string(bytes) + " bytes");
    }
    ~Sparse() { munmap(data_, bytes_); }
    uint64_t *words() const { return static_cast<uint64_t *>(data_); }

private:
    size_t bytes_;
    void *data_;
};

void send_from_0_to_1(const halo_view &view) {
    const Context ctx = make_context();
    const Plan plan = make_plan(ctx);
    ok((my_rank() == 0 ? halo_plan_add_send : halo_plan_add_recv)(plan, &view, 1 - my_rank(), 0, nullptr));
    ok(halo_plan_commit(plan, nullptr));
    ok(halo_plan_exchange(plan, nullptr));
}

void require_flat(const Holdings &before, int64_t slack_bytes) {
    const Holdings now = holdings();
    INFO("bytes held: " << before.bytes << ", then " << now.bytes);
    REQUIRE(now.bytes - before.bytes < slack_bytes);
    REQUIRE(now.mappings - before.mappings < 64);
    REQUIRE(now.descriptors - before.descriptors < 32);
}

} // namespace

TEST_CASE("A face may have more than 2^31 bytes", "[huge]") {
    on_ranks(2, [] {
        const int64_t bytes = (int64_t{1} << 31) + 8, count = bytes / 8;
        const Sparse memory(bytes + 8);
        uint64_t *words = memory.words();
        for (int64_t i = 0; i <= count && my_rank() == 0; i++) words[i] = ~i;
        send_from_0_to_1(halo_view_dense(words, HALO_TYPE_BYTE, 1, &bytes, HALO_ORDER_C));
        int64_t right = 0;
        while (right < count && words[right] == static_cast<uint64_t>(~right)) right++;
        REQUIRE(right == count);
        if (my_rank() == 1) REQUIRE(words[count] == 0);
    });
}

TEST_CASE("A variable face, which is never cut, may have more than 2^31 bytes", "[huge]") {
    on_ranks(2, [] {
        const int64_t most = (int64_t{1} << 28) + 2;
        const Sparse memory(8 * most);
        uint64_t *words = memory.words();
        const halo_view view = halo_view_dense(words, HALO_TYPE_U64, 1, &most, HALO_ORDER_C);
        const Context ctx = make_context();
        const Plan plan = make_plan(ctx);
        halo_field *face = nullptr;
        ok((my_rank() == 0 ? halo_plan_add_send : halo_plan_add_recv)(plan, &view, 1 - my_rank(), 0, &face));
        if (my_rank() == 0) ok(halo_field_set_count(face, 0));
        ok(halo_plan_commit(plan, nullptr));
        // The counts rise, so what lies beyond each is still zero.
        for (const int64_t count : {int64_t{5}, most - 1}) {
            for (int64_t i = 0; i <= count && my_rank() == 0; i++) words[i] = count + i;
            if (my_rank() == 0) ok(halo_field_set_count(face, count));
            ok(halo_plan_exchange(plan, nullptr));
            if (my_rank() == 0) continue;
            int64_t received = -1, right = 0;
            ok(halo_field_count(face, &received));
            while (right < count && words[right] == static_cast<uint64_t>(count + right)) right++;
            REQUIRE(Index{received, right} == Index{count, count});
            REQUIRE(words[count] == 0);
        }
    });
}

TEST_CASE("A stride may be above 2^32 bytes, of either sign", "[huge]") {
    on_ranks(2, [] {
        const int64_t pitch = (int64_t{1} << 29) + 3;
        const Sparse memory(8 * (2 * pitch + 8));
        uint64_t *words = memory.words();
        halo_view view = halo_view_dense(words, HALO_TYPE_U64, 2, Index{3, pitch}.data(), HALO_ORDER_C);
        view = halo_view_slice(view, 1, 0, 4, 1);
        if (my_rank() == 1) view = halo_view_slice(view, 0, 2, 3, -1);
        for (int i = 0; i < 15 && my_rank() == 0; i++) words[i / 5 * pitch + i % 5] = 100 + i;
        send_from_0_to_1(view);
        for (int i = 0; i < 15 && my_rank() == 1; i++)
            REQUIRE(words[(2 - i / 5) * pitch + i % 5] == (i % 5 == 4 ? 0U : 100U + i));
    });
}

TEST_CASE("A table of blocks beyond 2 GiB is refused on every rank", "[blocks]") {
    const Context ctx = make_context();
    const int count = (1 << 24) / rank_count();
    const Index zeros(count);
    halo_grid *grid = nullptr;
    refused_together(
        [&] {
            return halo_grid_create_blocks(ctx, 1, Index{8}.data(), Ints{0}.data(), count, zeros.data(), zeros.data(),
                                           &grid);
        },
        HALO_ERR_UNSUPPORTED, {"2 GiB"});
    require_usable(ctx);
}

TEST_CASE("Tags are reused: 100,000 exchanges and 40,000 plans pass one old plan", "[many]") {
    const Context ctx = make_context();
    Line old_line(ctx), line(ctx);
    const Plan old = old_line.commit();
    Holdings warm{};
    for (int made = 0; made < 40000; made++) {
        if (made == 1000) warm = holdings();
        old_line.fill(made);
        ok(halo_plan_start(old, nullptr));
        const Plan plan = line.commit();
        for (int round = 0; round < 1 + made % 2; round++) line.exchange(plan, -made - round);
        ok(halo_plan_finish(old, nullptr));
        old_line.require_exchanged(made);
    }
    require_flat(warm, 1 << 20);
    REQUIRE(highest_tag <= tag_limit);
}

TEST_CASE("5,000 live plans share communicators, descriptors and mappings", "[many]") {
    const Context ctx = make_context();
    Line line(ctx);
    const Holdings before = holdings();
    const int communicators_before = communicators;
    REQUIRE(communicators_before > 0);
    std::vector<Plan> plans(5000);
    for (Plan &plan : plans) plan = line.commit();
    int round = 0;
    for (const Plan &plan : plans) line.exchange(plan, round++);
    REQUIRE(communicators == communicators_before);
    require_flat(before, 5000 * (64 << 10));
}

// The same 64 scenarios come round again and again, so that the memory that they need stays the same.
TEST_CASE("A soak with delays, rebinds and plans made and destroyed ends with no wrong byte and flat memory",
          "[soak]") {
    constexpr int scenario_count = 64;
    const int64_t exchanges = setting("TEST_EXCHANGES", 1000000), seed = setting("TEST_SEED", 1);
    const Note repeat("To repeat, run this test on " + std::to_string(rank_count()) +
                      " ranks with TEST_SEED=" + std::to_string(seed));
    const Context ctx = make_context();
    Random random(seed), own(mix(seed, my_rank()));
    std::vector<std::unique_ptr<Trial>> trials(4);
    const auto renew = [&](size_t slot, int number) {
        Random drawn(mix(seed, number));
        const unsigned features = drawn.pick<unsigned>({faces | variable_counts, lists, faces | reversal,
                                                        numbered_lists, grids, grids | walls | staggering | reversal});
        trials[slot] = std::make_unique<Trial>(ctx, draw_scenario(ctx, drawn, features), drawn.bits());
    };
    const auto settled_holdings = [&] {
        for (size_t slot = 0; slot < trials.size(); slot++) renew(slot, static_cast<int>(slot));
        return holdings();
    };
    Holdings warm = settled_holdings();
    for (int64_t step = 0, steps = exchanges / 4; step < steps; step++) {
        if (step == steps / 4) warm = settled_holdings();
        if (random.one_in(25)) {
            const int slot = random.below(trials.size());
            renew(slot, random.below(scenario_count));
        }
        Ints order{0, 1, 2, 3};
        own.shuffle(order);
        for (const int slot : order) {
            if (own.one_in(20)) trials[slot]->move_some();
            trials[slot]->start();
        }
        if (own.one_in(8)) trials[0]->dawdle();
        own.shuffle(order);
        for (const int slot : order) trials[slot]->finish();
    }
    settled_holdings();
    require_flat(warm, 4 << 20);
}
