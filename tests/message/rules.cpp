// Order, progress, errors and resources.
#include "message/arrays.hpp"

#include "sim/gpu.h"

#include <algorithm>
#include <functional>
#include <list>
#include <utility>

namespace {

const MPI_Datatype own = MPI_DATATYPE_NULL;
constexpr int64_t all = HALO_COUNT_ALL;
int handled, commits;

void count_truncations(MPI_Comm *, int *code, ...) {
    int kind = 0;
    MPI_Error_class(*code, &kind);
    handled += kind == MPI_ERR_TRUNCATE;
}

halo_status exchange(World &w, const halo_view *from, const halo_view *to) {
    return halo_message_sendrecv(w.ctx, from, all, own, w.next, 0, to, all, own, w.previous, 0, w.comm, w.stream,
                                 nullptr);
}

// What the previous rank holds in its array.
Bytes from_previous(const World &w, const Array &array) {
    Bytes bytes = array.elements();
    MPI_Sendrecv_replace(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, w.next, 0, w.previous, 0,
                         MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return bytes;
}

} // namespace

// Counts what halo asks of MPI.
int MPI_Type_commit(MPI_Datatype *type) {
    commits++;
    return PMPI_Type_commit(type);
}

TEST_CASE("Calls keep their order behind a busy stream") {
    World w;
    constexpr int count = 8;
    std::list<Array> sent, received, shared;
    for (int i = 0; i < count; i++) {
        sent.emplace_back(w, HALO_TYPE_I32, 6, i % 2 ? Memory::host : Memory::device);
        received.emplace_back(w, HALO_TYPE_I32, 6, i % 3 ? Memory::host : Memory::device, Layout::contiguous)
            .expect(from_previous(w, sent.back()));
        Bytes root =
            shared.emplace_back(w, HALO_TYPE_I32, 6, (i + w.rank) % 2 ? Memory::host : Memory::device).elements();
        MPI_Bcast(root.data(), 24, MPI_BYTE, 0, MPI_COMM_WORLD);
        shared.back().expect(root);
    }
    w.delay(0.2);
    halo_request *requests[3 * count] = {}, **request = requests;
    for (Array &array : received)
        REQUIRE_OK(halo_message_irecv(w.ctx, array.view(), all, own, MPI_ANY_SOURCE, MPI_ANY_TAG, w.comm, w.stream,
                                      request++));
    int tag = 0;
    for (Array &array : sent)
        REQUIRE_OK(halo_message_isend(w.ctx, array.view(), all, own, w.next, tag++, w.comm, w.stream, request++));
    for (Array &array : shared)
        REQUIRE_OK(&array == &shared.back()
                       ? halo_message_bcast(w.ctx, array.view(), all, own, 0, w.comm, w.stream)
                       : halo_message_ibcast(w.ctx, array.view(), all, own, 0, w.comm, w.stream, request++));
    MPI_Status statuses[3 * count];
    REQUIRE_OK(halo_request_wait_all(3 * count, requests, statuses));
    for (int i = 0; i < count; i++) REQUIRE((statuses[i].MPI_TAG == i && statuses[i].MPI_ERROR == MPI_SUCCESS));
    for (const Array &array : received) REQUIRE(array.is_as_expected());
    for (const Array &array : shared) REQUIRE(array.is_as_expected());
}

TEST_CASE("A blocking call moves the plans that are started") {
    World w("transport=shm,single_copy=off,chunk=4096,progress=inline,timeout=20");
    const bool collective = GENERATE(false, true);
    // Far more than a ring holds, or on a GPU not yet packed: it arrives only if its sender keeps moving it.
    Array face(w, HALO_TYPE_F64, 20000, Memory::device, Layout::strided), token(w, HALO_TYPE_I32, 1, Memory::host);
    halo_plan *plan = nullptr;
    REQUIRE_OK(halo_plan_create(w.ctx, &plan));
    if (w.rank == 0) REQUIRE_OK(halo_plan_add_send(plan, face.view(), 1, 0, nullptr));
    if (w.rank == 1) REQUIRE_OK(halo_plan_add_recv(plan, face.view(), 0, 0, nullptr));
    REQUIRE_OK(halo_plan_commit(plan, nullptr));
    for (int step = 0; step < 4; step++) {
        w.delay();
        REQUIRE_OK(halo_plan_start(plan, w.stream));
        if (w.rank != 0) REQUIRE_OK(halo_plan_finish(plan, w.stream));
        if (collective)
            REQUIRE_OK(halo_message_allreduce(w.ctx, nullptr, token.view(), all, own, MPI_MAX, w.comm, nullptr));
        else if (w.rank == 0)
            REQUIRE_OK(halo_message_recv(w.ctx, token.view(), all, own, 1, 0, w.comm, nullptr, nullptr));
        else if (w.rank == 1)
            REQUIRE_OK(halo_message_send(w.ctx, token.view(), all, own, 0, 0, w.comm, nullptr));
        if (w.rank == 0) REQUIRE_OK(halo_plan_finish(plan, w.stream));
    }
    REQUIRE_OK(halo_plan_destroy(plan));
}

TEST_CASE("A longer message goes to the communicator's error handler") {
    World w(GENERATE("message_strategy=datatype", "message_strategy=pack"));
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(count_truncations, &handler);
    MPI_Comm_set_errhandler(w.comm, handler);
    MPI_Errhandler_free(&handler);
    Array from(w, HALO_TYPE_I32, 5), to(w, HALO_TYPE_I32, 4, Memory::device, Layout::strided);
#if defined(MPICH_VERSION) || defined(MPI_ABI_VERSION)
    // MPICH takes an error for settled once the program's own handler has returned, so halo cannot see it.
    handled = 0;
    (void)exchange(w, from.view(), to.view());
    REQUIRE(handled == 1);
    MPI_Comm_set_errhandler(w.comm, MPI_ERRORS_RETURN);
    const int handlings = 0;
#else
    const int handlings = 1;
#endif
    for (const bool blocking : {true, false}) {
        handled = 0;
        halo_request *requests[2] = {};
        MPI_Status statuses[2];
        REQUIRE_OK(halo_message_isend(w.ctx, from.view(), all, own, w.next, 0, w.comm, w.stream, &requests[1]));
        if (blocking) {
            REQUIRE_FAILS(halo_message_recv(w.ctx, to.view(), all, own, w.previous, 0, w.comm, w.stream, statuses),
                          HALO_ERR_MISMATCH, "longer than the 4 items");
            REQUIRE_OK(halo_request_wait(&requests[1], nullptr));
        } else {
            REQUIRE_OK(halo_message_irecv(w.ctx, to.view(), 3, own, w.previous, 0, w.comm, w.stream, requests));
            REQUIRE_FAILS(halo_request_wait_all(2, requests, statuses), HALO_ERR_MISMATCH, "longer than the 3 items");
            REQUIRE(statuses[1].MPI_ERROR == MPI_SUCCESS);
        }
        REQUIRE((handled == handlings && statuses[0].MPI_ERROR != MPI_SUCCESS && !requests[0] && !requests[1]));
    }
}

TEST_CASE("Bad arguments are refused, with their values") {
    World w;
    Array array(w, HALO_TYPE_C64, 7), other(w, HALO_TYPE_C64, 6);
    const auto send = [&](const halo_view *view, int64_t count, MPI_Datatype type, int peer, int tag) {
        return halo_message_send(w.ctx, view, count, type, peer, tag, w.comm, w.stream);
    };
    const halo_view *view = array.view();
    const halo_status bad = HALO_ERR_ARGUMENT;
    REQUIRE_FAILS(send(nullptr, all, own, 0, 0), bad, "`view` is NULL");
    REQUIRE_FAILS(send(view, 8, own, 0, 0), bad, "8 items of 8 bytes do not fit in `view`, which has 7 elements");
    REQUIRE_FAILS(send(view, INT64_MAX, own, 0, 0), bad, "do not fit");
    REQUIRE_FAILS(send(view, -2, own, 0, 0), bad, "the count is -2");
    REQUIRE_FAILS(send(view, all, MPI_C_DOUBLE_COMPLEX, 0, 0), bad, "no whole number of items of 16 bytes");
    REQUIRE_FAILS(send(view, all, own, w.size, 0), bad, "the peer is " + std::to_string(w.size));
    REQUIRE_FAILS(send(view, all, own, 0, MPI_ANY_TAG), bad, "the tag is " + std::to_string(MPI_ANY_TAG));
    REQUIRE_FAILS(halo_message_send(w.ctx, view, all, own, 0, 0, MPI_COMM_NULL, nullptr), bad, "MPI_COMM_NULL");
    REQUIRE_FAILS(halo_message_isend(w.ctx, view, all, own, 0, 0, w.comm, nullptr, nullptr), bad, "`request` is NULL");
    REQUIRE_FAILS(halo_view_copy(w.ctx, view, other.view(), nullptr), bad, "7 elements of C64, but `from` has 6");
    REQUIRE_FAILS(halo_message_allreduce(w.ctx, nullptr, view, all, own, MPI_MAX, w.comm, w.stream), bad,
                  "no MPI_MAX for C64");
    REQUIRE_FAILS(halo_message_allreduce(w.ctx, view, view, all, own, MPI_SUM, w.comm, w.stream), bad, "overlap");
    REQUIRE_FAILS(halo_message_alltoall(w.ctx, nullptr, view, all, own, w.comm, w.stream), bad, "shared equally");
    REQUIRE_FAILS(halo_message_bcast(w.ctx, view, all, own, w.size, w.comm, w.stream), bad,
                  "the root is " + std::to_string(w.size));
    REQUIRE_FAILS(halo_message_allreduce(w.ctx, nullptr, view, all, own, MPI_OP_NULL, w.comm, w.stream), bad,
                  "MPI_OP_NULL");
    REQUIRE_FAILS(halo_message_allreduce(w.ctx, other.view(), view, all, own, MPI_SUM, w.comm, w.stream), bad,
                  "`send` is 6 items");
    MPI_Datatype flat;
    MPI_Type_create_resized(MPI_FLOAT, 0, 0, &flat);
    MPI_Type_commit(&flat);
    REQUIRE_FAILS(send(view, all, flat, 0, 0), bad, "an extent of 0 bytes");
    MPI_Type_free(&flat);
    halo_view repeated = *view;
    std::fill_n(repeated.stride, repeated.ndim, 0);
    REQUIRE_FAILS(exchange(w, view, &repeated), bad, "`recv`: it would be written");
    int arrived = 0;
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, w.comm, &arrived, MPI_STATUS_IGNORE);
    REQUIRE(!arrived);
}

TEST_CASE("A blocking collective fails on every rank or on none") {
    World w;
    Array array(w, HALO_TYPE_I32, 6);
    const auto bcast = [&](int64_t count, int root) {
        return halo_message_bcast(w.ctx, array.view(), count, own, root, w.comm, w.stream);
    };
    REQUIRE_FAILS(bcast(w.rank == 1 ? 7 : 6, 0), HALO_ERR_ARGUMENT, "on rank 1: 7 items");
    REQUIRE_FAILS(bcast(w.rank == 1 ? 5 : 6, 0), HALO_ERR_MISMATCH, "24 on rank 0, but 20 on rank 1");
    REQUIRE_FAILS(bcast(6, w.rank), HALO_ERR_MISMATCH, "the root");
    Array reals(w, HALO_TYPE_F32, 6), sum(w, HALO_TYPE_I32, 6);
    const auto allreduce = [&](const halo_view *send, const Array &recv, MPI_Op op) {
        return halo_message_allreduce(w.ctx, send, recv.view(), all, own, op, w.comm, w.stream);
    };
    const bool odd = w.rank == 1;
    REQUIRE_FAILS(allreduce(nullptr, array, odd ? MPI_MAX : MPI_SUM), HALO_ERR_MISMATCH,
                  "the operation: MPI_SUM on rank 0, but MPI_MAX on rank 1");
    REQUIRE_FAILS(allreduce(nullptr, odd ? reals : array, MPI_SUM), HALO_ERR_MISMATCH,
                  "the type: I32 on rank 0, but F32 on rank 1");
    REQUIRE_FAILS(allreduce(odd ? sum.view() : nullptr, array, MPI_SUM), HALO_ERR_MISMATCH,
                  "in place: yes on rank 0, but no on rank 1");
    REQUIRE_FAILS(odd ? bcast(6, 0) : allreduce(nullptr, array, MPI_SUM), HALO_ERR_MISMATCH,
                  "the collective: allreduce on rank 0, but bcast on rank 1");
    REQUIRE(array.is_as_expected());
    REQUIRE_OK(bcast(6, 0));
}

TEST_CASE("A wrapper's reason reaches every rank through its next collective call, and no later one") {
    World w;
    Array array(w, HALO_TYPE_I32, 6);
    halo_plan *plan = nullptr, *spoiled = nullptr;
    halo_context *ctx = nullptr;
    halo_grid *grid = nullptr;
    const int64_t cells = 8;
    const int periodic = 0;
    REQUIRE_OK(halo_plan_create(w.ctx, &plan));
    REQUIRE_OK(halo_plan_create(w.ctx, &spoiled));
    REQUIRE_OK(halo_plan_commit(plan, nullptr));
    const std::function<halo_status()> calls[] = {
        [&] { return halo_context_create(w.comm, "log=off", &ctx); },
        [&] { return halo_grid_create(w.ctx, 1, &cells, &periodic, nullptr, &grid); },
        [&] { return halo_plan_stat_summary(plan, HALO_STAT_EXCHANGES, nullptr, nullptr, nullptr); },
        [&] { return halo_message_allreduce(w.ctx, nullptr, array.view(), all, own, MPI_MAX, w.comm, w.stream); }};
    for (const auto &call : calls) {
        if (w.rank == 1) halo_collective_fail("the first reason"), halo_collective_fail("the second");
        REQUIRE_OK(exchange(w, array.view(), array.view()));
        REQUIRE_FAILS(call(), HALO_ERR_ARGUMENT, "on rank 1: the first reason");
        REQUIRE_OK(call());
    }
    if (w.rank == 1) halo_collective_fail(nullptr);
    REQUIRE_FAILS(halo_plan_commit(spoiled, nullptr), HALO_ERR_ARGUMENT, "on rank 1: `reason` is NULL");
    halo_collective_fail("with no plan");
    REQUIRE_FAILS(halo_plan_commit(nullptr, nullptr), HALO_ERR_ARGUMENT, "`plan` is NULL");
    REQUIRE_OK(calls[2]());
    REQUIRE_OK(halo_plan_destroy(plan));
    REQUIRE_OK(halo_plan_destroy(spoiled));
    REQUIRE_OK(halo_grid_destroy(grid));
    REQUIRE_OK(halo_context_destroy(ctx));
}

TEST_CASE("A send of a repeated element leaves the last error alone") {
    World w;
    int value = w.rank + 1, received[3] = {};
    const halo_view repeated = {&value, HALO_TYPE_I32, HALO_MEMORY_HOST, 1, 0, {3}, {0}};
    REQUIRE_FAILS(halo_request_wait(nullptr, nullptr), HALO_ERR_ARGUMENT, "`request` is NULL");
    const std::string before = halo_last_error();
    MPI_Request request;
    MPI_Irecv(received, 3, MPI_INT32_T, w.previous, 0, w.comm, &request);
    REQUIRE_OK(halo_message_send(w.ctx, &repeated, all, own, w.next, 0, w.comm, nullptr));
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    REQUIRE(halo_last_error() == before);
    REQUIRE(std::count(received, received + 3, w.previous + 1) == 3);
    REQUIRE_FAILS(halo_message_recv(w.ctx, &repeated, all, own, MPI_PROC_NULL, 0, w.comm, nullptr, nullptr),
                  HALO_ERR_ARGUMENT, "it would be written");
}

TEST_CASE("A receive from nobody, or one that is cancelled, writes nothing") {
    World w;
    Array array(w, HALO_TYPE_I32, 6, Memory::device, GENERATE(Layout::contiguous, Layout::strided));
    MPI_Status status;
    REQUIRE_OK(halo_message_recv(w.ctx, array.view(), all, own, MPI_PROC_NULL, 0, w.comm, w.stream, &status));
    REQUIRE(status.MPI_SOURCE == MPI_PROC_NULL);
    halo_request *request = nullptr;
    w.delay();
    REQUIRE_OK(halo_message_irecv(w.ctx, array.view(), all, own, MPI_ANY_SOURCE, 0, w.comm, w.stream, &request));
    REQUIRE_OK(halo_request_cancel(request));
    REQUIRE_OK(halo_request_wait(&request, &status));
    int cancelled = 0;
    MPI_Test_cancelled(&status, &cancelled);
    REQUIRE((cancelled && array.is_as_expected()));
}

TEST_CASE("A request outlives its context") {
    World w;
    Array from(w, HALO_TYPE_I32, 6, Memory::device, Layout::strided), to(w, HALO_TYPE_I32, 6);
    to.expect(from_previous(w, from));
    halo_request *requests[2];
    REQUIRE_OK(halo_message_irecv(w.ctx, to.view(), all, own, w.previous, 0, w.comm, w.stream, &requests[0]));
    REQUIRE_OK(halo_message_isend(w.ctx, from.view(), all, own, w.next, 0, w.comm, w.stream, &requests[1]));
    REQUIRE_OK(halo_context_destroy(std::exchange(w.ctx, nullptr)));
    REQUIRE_OK(halo_request_wait_all(2, requests, MPI_STATUSES_IGNORE));
    REQUIRE(to.is_as_expected());
}

TEST_CASE("A layout's datatype is committed once, and only if the strategy wants one") {
    const auto [options, row, expected] = GENERATE(table<const char *, int, int>(
        {{"message_strategy=datatype", 1, 1}, {"message_strategy=pack", 2048, 0}, {"", 1, 0}, {"", 2048, 1}}));
    World w(options);
    std::vector<double> memory(2 * 4 * 4 * 4096);
    halo_view from = {memory.data(), HALO_TYPE_F64, HALO_MEMORY_HOST, 3, 0, {3, 3, row}, {1 << 17, 1 << 15, 8}};
    halo_view to = from;
    to.data = &memory[memory.size() / 2];
    commits = 0;
    for (int i = 0; i < 3; i++) REQUIRE_OK(exchange(w, &from, &to));
    REQUIRE(commits == expected);
}

TEST_CASE("On a GPU, temporaries are reused, nothing waits for the stream, and failures are reported", "[.simulated]") {
    const test_gpu_counters start = (test_gpu_require(), test_gpu_count());
    {
        World w;
        Array from(w, HALO_TYPE_I32, 60, Memory::device, Layout::strided);
        Array to(w, HALO_TYPE_I32, 60, Memory::device, Layout::contiguous);
        REQUIRE_OK(exchange(w, from.view(), to.view()));
        const test_gpu_counters before = test_gpu_count();
        for (int i = 0; i < 3; i++) REQUIRE_OK(exchange(w, from.view(), to.view()));
        const test_gpu_counters after = test_gpu_count();
        REQUIRE((after.allocations == before.allocations && after.waits == before.waits));
        REQUIRE(after.launches - before.launches == 3);
        // A contiguous view is copied only where MPI does not take it.
        REQUIRE(after.bytes_up - before.bytes_up == (after.mpi_buffers > 0 ? 0 : 3 * 240));

        halo_request *request = nullptr;
        w.delay(0.5);
        REQUIRE_OK(halo_message_isend(w.ctx, from.view(), all, own, w.next, 0, w.comm, w.stream, &request));
        REQUIRE(!test_gpu_stream_is_idle(w.stream));
        REQUIRE_OK(halo_message_recv(w.ctx, to.view(), all, own, w.previous, 0, w.comm, w.stream, nullptr));
        REQUIRE_OK(halo_request_wait(&request, nullptr));

        test_gpu_fail("Launch", 0, w.rank == 0);
        REQUIRE_FAILS(halo_message_bcast(w.ctx, from.view(), all, own, 0, w.comm, w.stream), HALO_ERR_DEVICE, "rank 0");
        // This send is queued behind the stream when the driver fails.
        w.delay(0.5);
        REQUIRE_OK(halo_message_isend(w.ctx, from.view(), all, own, w.next, 0, w.comm, w.stream, &request));
        test_gpu_fail("EventQuery", 0, 1);
        REQUIRE_FAILS(halo_request_wait(&request, nullptr), HALO_ERR_DEVICE, "EventQuery");
        // A temporary that finds no memory is tried again, once the spare ones are freed.
        for (const int failures : {1, 2}) {
            Array large(w, HALO_TYPE_I32, 5000 << failures, Memory::device, Layout::strided);
            test_gpu_fail("lloc", 0, failures); // cuMemAlloc, hipMalloc and their like
            const halo_status status = halo_message_bcast(w.ctx, large.view(), all, own, 0, w.comm, w.stream);
            REQUIRE(status == (failures == 1 ? HALO_OK : HALO_ERR_MEMORY));
        }
        test_gpu_capture_begin(w.stream);
        REQUIRE_FAILS(exchange(w, from.view(), to.view()), HALO_ERR_UNSUPPORTED, "captured");
        test_gpu_graph_destroy(test_gpu_capture_end(w.stream));
    }
    const test_gpu_counters end = test_gpu_count();
    REQUIRE((end.live_allocations == start.live_allocations && end.live_events == start.live_events &&
             end.live_streams == start.live_streams));
}

TEST_CASE("Counts beyond an int", "[.large]") {
    World w;
    const int64_t count = (int64_t{1} << 31) + 5, step = 1000003;
    Bytes memory(count + 1);
    const halo_view view = halo_view_dense(memory.data(), HALO_TYPE_U8, 1, &count, HALO_ORDER_C);
    const auto fill = [&](int value) {
        for (int64_t i = count - 1; i >= 0; i -= step) memory[i] = static_cast<unsigned char>(value + i % 7);
    };
    const auto holds = [&](int value, int times) {
        bool right = memory[count] == 0;
        for (int64_t i = count - 1; i >= 0; i -= step) right = right && memory[i] == value + times * (i % 7);
        return right;
    };
    fill(w.rank + 1);
    if (w.rank == 0) REQUIRE_OK(halo_message_send(w.ctx, &view, all, own, 1, 0, w.comm, nullptr));
    if (w.rank == 1) REQUIRE_OK(halo_message_recv(w.ctx, &view, all, own, 0, 0, w.comm, nullptr, nullptr));
    REQUIRE(holds(1, 1));
    fill(w.rank + 1);
    REQUIRE_OK(halo_message_bcast(w.ctx, &view, all, own, 1, w.comm, nullptr));
    REQUIRE(holds(2, 1));
    halo_request *request = nullptr;
    REQUIRE_OK(halo_message_iallreduce(w.ctx, nullptr, &view, all, own, MPI_SUM, w.comm, nullptr, &request));
    REQUIRE_OK(halo_request_wait(&request, nullptr));
    REQUIRE(holds(4, 2));
}
