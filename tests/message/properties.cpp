// Random views, against plain MPI on contiguous copies.
#include "message/arrays.hpp"

namespace {

int rounds() {
    return on_gpu() ? 60 : 300;
}

halo_datatype any_type(World &world) {
    return static_cast<halo_datatype>(pick(world.shared, HALO_TYPE_BYTE, HALO_TYPE_C128));
}

// Now and then beyond MPI's eager limit.
int any_count(World &world) {
    return pick(world.shared, 0, 15) == 0 ? 360 * pick(world.shared, 1, 12) : pick(world.shared, 0, 48);
}

void complete(World &world, halo_request *request, MPI_Status *status = nullptr) {
    if (pick(world.own, 0, 1)) REQUIRE_OK(halo_request_wait(&request, status));
    for (int done = 0; request && !done;)
        if (halo_request_test(&request, &done, status) != HALO_OK) FAIL(halo_last_error());
    REQUIRE(request == nullptr);
}

// Not commutative: it composes the maps x -> a x + b, with a and b the halves of an element.
void compose(void *first, void *second, int *count, MPI_Datatype *) {
    auto *in = static_cast<uint16_t *>(first), *out = static_cast<uint16_t *>(second);
    for (int i = 0; i < 2 * *count; i += 2) {
        out[i + 1] = static_cast<uint16_t>(1U * out[i] * in[i + 1] + out[i + 1]);
        out[i] = static_cast<uint16_t>(1U * out[i] * in[i]);
    }
}

} // namespace

TEST_CASE("A view is sent and received as the buffer of its elements") {
    World w(GENERATE("message_strategy=auto", "message_strategy=datatype", "message_strategy=pack"));
    for (int round = 0; round < rounds(); round++) {
        CAPTURE(round);
        const halo_datatype type = any_type(w);
        const int size = static_cast<int>(halo_datatype_size(type)), count = any_count(w);
        const int unsent = pick(w.own, 0, 1) * pick(w.own, 0, 7), unfilled = pick(w.own, 0, 1) * pick(w.own, 0, 7);
        Array from(w, type, count + unsent), to(w, type, count + unfilled);
        const int64_t send_count = unsent ? count : HALO_COUNT_ALL;
        const int source = pick(w.own, 0, 1) ? w.previous : MPI_ANY_SOURCE, tag = pick(w.own, 0, 1) ? 3 : MPI_ANY_TAG;

        Bytes sent = from.elements(), expected(count * size), plain(count * size);
        MPI_Sendrecv(sent.data(), count * size, MPI_BYTE, w.next, 0, expected.data(), count * size, MPI_BYTE,
                     w.previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        halo_request *request = nullptr;
        MPI_Request other = MPI_REQUEST_NULL;
        MPI_Status status;
        const int way = pick(w.own, 0, 4);
        CAPTURE(way, from, to);
        if (way == 0) {
            REQUIRE_OK(halo_message_sendrecv(w.ctx, from.view(), send_count, MPI_DATATYPE_NULL, w.next, 3, to.view(),
                                             HALO_COUNT_ALL, MPI_DATATYPE_NULL, source, tag, w.comm, w.stream,
                                             &status));
        } else if (way <= 2) {
            if (way == 1) MPI_Isend(sent.data(), count * size, MPI_BYTE, w.next, 3, w.comm, &other);
            if (way == 2)
                REQUIRE_OK(halo_message_isend(w.ctx, from.view(), send_count, MPI_DATATYPE_NULL, w.next, 3, w.comm,
                                              w.stream, &request));
            REQUIRE_OK(halo_message_recv(w.ctx, to.view(), HALO_COUNT_ALL, MPI_DATATYPE_NULL, source, tag, w.comm,
                                         w.stream, &status));
            complete(w, request);
            MPI_Wait(&other, MPI_STATUS_IGNORE);
        } else {
            if (way == 3) MPI_Irecv(plain.data(), count * size, MPI_BYTE, source, tag, w.comm, &other);
            if (way == 4)
                REQUIRE_OK(halo_message_irecv(w.ctx, to.view(), HALO_COUNT_ALL, MPI_DATATYPE_NULL, source, tag, w.comm,
                                              w.stream, &request));
            REQUIRE_OK(
                halo_message_send(w.ctx, from.view(), send_count, MPI_DATATYPE_NULL, w.next, 3, w.comm, w.stream));
            way == 3 ? void(MPI_Wait(&other, &status)) : complete(w, request, &status);
        }

        int bytes = -1;
        MPI_Get_count(&status, MPI_BYTE, &bytes);
        REQUIRE((bytes == count * size && status.MPI_SOURCE == w.previous && status.MPI_TAG == 3));
        if (way == 3)
            REQUIRE(plain == expected);
        else
            to.expect(expected);
        REQUIRE(to.is_as_expected(way == 3));
        REQUIRE(from.is_as_expected());
    }
}

TEST_CASE("A derived datatype applies to the sequence of a view's elements") {
    World w;
    for (int round = 0; round < rounds() / 3; round++) {
        const int count = pick(w.shared, 1, 5), lengths[] = {2, 1}, places[] = {pick(w.own, 1, 4), 0};
        MPI_Datatype gapped;
        MPI_Type_indexed(2, lengths, places, MPI_INT32_T, &gapped);
        MPI_Type_commit(&gapped);
        const int reach = places[0] + 2;
        Array from(w, HALO_TYPE_I32, count * reach + 1), to(w, HALO_TYPE_I32, (count + 1) * reach);
        Bytes sent = from.elements(), expected = to.elements();
        MPI_Sendrecv(sent.data(), count, gapped, w.next, 0, expected.data(), count + 1, gapped, w.previous, 0, w.comm,
                     MPI_STATUS_IGNORE);
        MPI_Status status;
        REQUIRE_OK(halo_message_sendrecv(w.ctx, from.view(), count, gapped, w.next, 1, to.view(), HALO_COUNT_ALL,
                                         gapped, w.previous, 1, w.comm, w.stream, &status));
        int received = 0;
        MPI_Get_count(&status, gapped, &received);
        REQUIRE(received == count);
        to.expect(expected);
        REQUIRE(to.is_as_expected());
        MPI_Type_free(&gapped);
    }
}

TEST_CASE("A message may end inside an element, or replace the view that it came from") {
    World w(GENERATE("message_strategy=datatype", "message_strategy=pack"));
    for (int round = 0; round < 10; round++) {
        Array array(w, HALO_TYPE_F64, 1200);
        const int bytes = round % 2 ? 9600 : pick(w.shared, 1, 100);
        Bytes expected = array.elements();
        MPI_Sendrecv_replace(expected.data(), bytes, MPI_BYTE, w.next, 0, w.previous, 0, w.comm, MPI_STATUS_IGNORE);
        REQUIRE_OK(halo_message_sendrecv(w.ctx, array.view(), bytes, MPI_BYTE, w.next, 1, array.view(), 9600, MPI_BYTE,
                                         w.previous, 1, w.comm, w.stream, nullptr));
        array.expect(expected);
        REQUIRE(array.is_as_expected());
    }
}

// Runs a collective in either form, and the same one of MPI on the contiguous copies.
#define BOTH(name, plain, ...)                                                                                         \
    do {                                                                                                               \
        MPI_##plain;                                                                                                   \
        if (blocking)                                                                                                  \
            REQUIRE_OK(halo_message_##name(w.ctx, __VA_ARGS__, w.comm, w.stream));                                     \
        else                                                                                                           \
            REQUIRE_OK(halo_message_i##name(w.ctx, __VA_ARGS__, w.comm, w.stream, &request));                          \
    } while (0)

TEST_CASE("Collectives give what MPI gives on contiguous copies") {
    enum { BCAST, REDUCE, ALLREDUCE, GATHER, SCATTER, ALLTOALL };
    World w;
    MPI_Op own_op;
    MPI_Op_create(compose, 0, &own_op);
    for (int round = 0; round < rounds() * 2; round++) {
        const int kind = round % 6, n = any_count(w), root = pick(w.shared, 0, w.size - 1);
        const bool blocking = pick(w.shared, 0, 1), whole = pick(w.shared, 0, 1), rootless = kind % 3 == 2;
        const bool in_place = pick(w.shared, 0, 2) == 0 && (rootless || w.rank == root) && kind != BCAST;
        CAPTURE(round, n, blocking, whole, in_place);
        const MPI_Op ops[] = {MPI_SUM, MPI_BXOR, own_op}, op = ops[pick(w.shared, 0, 2)];
        const int64_t count = whole ? HALO_COUNT_ALL : n, spare = whole ? 0 : pick(w.own, 0, 5);
        Array from(w, HALO_TYPE_U32, (kind >= SCATTER ? n * w.size : n) + spare);
        Array to(w, HALO_TYPE_U32, (kind == GATHER || kind == ALLTOALL ? n * w.size : n) + spare);
        Bytes sent = from.elements(), expected = to.elements();
        sent.reserve(1), expected.reserve(1);
        void *out = in_place && kind != SCATTER ? MPI_IN_PLACE : sent.data();
        void *in = in_place && kind == SCATTER ? MPI_IN_PLACE : expected.data();
        const halo_view *send = out == MPI_IN_PLACE || (kind == SCATTER && w.rank != root) ? nullptr : from.view();
        const halo_view *recv = in == MPI_IN_PLACE || (kind == GATHER && w.rank != root) ? nullptr : to.view();

        const MPI_Datatype u32 = MPI_UINT32_T, own = MPI_DATATYPE_NULL;
        const MPI_Comm all = MPI_COMM_WORLD;
        halo_request *request = nullptr;
        if (kind == BCAST) BOTH(bcast, Bcast(in, n, u32, root, all), recv, count, own, root);
        if (kind == REDUCE) BOTH(reduce, Reduce(out, in, n, u32, op, root, all), send, recv, count, own, op, root);
        if (kind == ALLREDUCE) BOTH(allreduce, Allreduce(out, in, n, u32, op, all), send, recv, count, own, op);
        if (kind == GATHER) BOTH(gather, Gather(out, n, u32, in, n, u32, root, all), send, recv, count, own, root);
        if (kind == SCATTER) BOTH(scatter, Scatter(out, n, u32, in, n, u32, root, all), send, recv, count, own, root);
        if (kind == ALLTOALL) BOTH(alltoall, Alltoall(out, n, u32, in, n, u32, all), send, recv, count, own);
        complete(w, request);
        to.expect(expected);
        REQUIRE(to.is_as_expected());
        REQUIRE(from.is_as_expected());
    }
    MPI_Op_free(&own_op);
}

TEST_CASE("A view is copied to any other of as many elements") {
    World w;
    for (int round = 0; round < rounds() * 2; round++) {
        const halo_datatype type = any_type(w);
        const int count = any_count(w);
        Array from(w, type, count), between(w, type, count), to(w, type, count);
        REQUIRE_OK(halo_view_copy(w.ctx, between.view(), from.view(), w.stream));
        REQUIRE_OK(halo_view_copy(w.ctx, to.view(), between.view(), w.stream));
        between.expect(from.elements());
        to.expect(from.elements());
        REQUIRE((to.is_as_expected() && between.is_as_expected() && from.is_as_expected()));
    }
}

TEST_CASE("A view is copied onto itself, reversed") {
    World w;
    Array array(w, HALO_TYPE_U8, 60, Memory::device);
    halo_view reversed = *array.view();
    for (int axis = 0; axis < reversed.ndim; axis++)
        reversed = halo_view_slice(reversed, axis, reversed.extent[axis] - 1, reversed.extent[axis], -1);
    REQUIRE_OK(halo_view_copy(w.ctx, &reversed, array.view(), w.stream));
    const Bytes before = array.elements();
    array.expect(Bytes(before.rbegin(), before.rend()));
    REQUIRE(array.is_as_expected());
}
