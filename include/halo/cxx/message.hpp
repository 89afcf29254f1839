/**
 * @file
 * One-off messages and collectives. See message.h.
 */
#ifndef HALO_CXX_MESSAGE_HPP
#define HALO_CXX_MESSAGE_HPP

#include <halo/cxx/context.hpp>

#include <exception>

namespace halo {

/** What a call takes of a view: by default, all of its elements. */
struct items {
    /** The first `how_many` items of `type`, which by default is the view's own. */
    items(int64_t how_many = HALO_COUNT_ALL, MPI_Datatype type = MPI_DATATYPE_NULL) : count(how_many), datatype(type) {}

    int64_t count;         /**< In a collective, for each rank. */
    MPI_Datatype datatype; /**< Of one item. */
};

/**
 * Owns a ::halo_request, and keeps a `Kokkos::View` or a temporary array alive until it is complete. Its destructor
 * waits; while an exception is on its way, it cancels a receive first.
 */
class [[nodiscard]] request {
public:
    /** A request that is complete. */
    request() = default;

    /** Takes over another. */
    request(request &&other) noexcept { swap(other); }

    /** Completes this request, and takes over another. */
    request &operator=(request &&other) noexcept {
        request(std::move(other)).swap(*this);
        return *this;
    }

    ~request() {
        if (std::uncaught_exceptions() > exceptions_) (void)halo_request_cancel(handle_);
        (void)halo_request_wait(&handle_, nullptr);
    }

    /** The handle of C's; NULL once it is complete. */
    halo_request *get() const noexcept { return handle_; }

    /** See halo_request_test(). */
    bool test(MPI_Status *status = nullptr) {
        int done = 0;
        settle(halo_request_test(&handle_, &done, status));
        return done != 0;
    }

    /** See halo_request_wait(). */
    MPI_Status wait() {
        MPI_Status status;
        settle(halo_request_wait(&handle_, &status));
        return status;
    }

    /** See halo_request_cancel(). */
    void cancel() { check(halo_request_cancel(handle_)); }

private:
    friend class communicator;

    void swap(request &other) noexcept {
        std::swap(handle_, other.handle_);
        std::swap(owners_, other.owners_);
        std::swap(exceptions_, other.exceptions_);
    }

    void settle(halo_status status) {
        if (!handle_) owners_ = {};
        check(status);
    }

    halo_request *handle_ = nullptr;
    std::pair<std::shared_ptr<const void>, std::shared_ptr<const void>> owners_;
    int exceptions_ = std::uncaught_exceptions();
};

/** Completes every request of a range, even if some fail, and then throws the first failure. */
template <class Requests>
std::vector<MPI_Status> wait_all(Requests &requests) {
    std::vector<MPI_Status> statuses;
    std::exception_ptr first;
    for (request &each : requests) {
        try {
            statuses.push_back(each.wait());
        } catch (const error &) {
            if (!first) first = std::current_exception();
        }
    }
    if (first) std::rethrow_exception(first);
    return statuses;
}

/**
 * A context, an MPI communicator and a stream, none of which it owns. In a collective, `{}` stands for a view that a
 * rank does not use, and for `MPI_IN_PLACE`.
 */
class communicator {
public:
    /** It is cheap to make, and calls nothing. */
    communicator(const context &ctx, MPI_Comm comm, void *stream = nullptr)
        : ctx_(ctx.get()), comm_(comm), stream_(stream) {}

    /** See halo_message_recv(). */
    MPI_Status recv(const view &array, int peer, int tag = 0, items n = {}) const {
        MPI_Status status;
        check(halo_message_recv(ctx_, array.get(), n.count, n.datatype, peer, tag, comm_, stream_, &status));
        return status;
    }

    /** See halo_message_irecv(). */
    request irecv(const view &array, int peer, int tag = 0, items n = {}) const {
        return begin({array.owner(), {}}, halo_message_irecv, array.get(), n.count, n.datatype, peer, tag);
    }

    /** See halo_message_send(). */
    void send(const const_view &array, int peer, int tag = 0, items n = {}) const {
        check(halo_message_send(ctx_, array.get(), n.count, n.datatype, peer, tag, comm_, stream_));
    }

    /** See halo_message_isend(). */
    request isend(const const_view &array, int peer, int tag = 0, items n = {}) const {
        return begin({array.owner(), {}}, halo_message_isend, array.get(), n.count, n.datatype, peer, tag);
    }

    /** See halo_message_sendrecv(). */
    MPI_Status sendrecv(const const_view &out, int to, int send_tag, const view &in, int from, int recv_tag,
                        items sent = {}, items received = {}) const {
        MPI_Status status;
        check(halo_message_sendrecv(ctx_, out.get(), sent.count, sent.datatype, to, send_tag, in.get(), received.count,
                                    received.datatype, from, recv_tag, comm_, stream_, &status));
        return status;
    }

    /** See halo_message_bcast(). */
    void bcast(const view &array, int root, items n = {}) const {
        check(halo_message_bcast(ctx_, array.get(), n.count, n.datatype, root, comm_, stream_));
    }

    /** See halo_message_ibcast(). */
    request ibcast(const view &array, int root, items n = {}) const {
        return begin({array.owner(), {}}, halo_message_ibcast, array.get(), n.count, n.datatype, root);
    }

    /** See halo_message_reduce(). */
    void reduce(const const_view &from, const view &to, MPI_Op op, int root, items n = {}) const {
        check(halo_message_reduce(ctx_, from.get(), to.get(), n.count, n.datatype, op, root, comm_, stream_));
    }

    /** See halo_message_ireduce(). */
    request ireduce(const const_view &from, const view &to, MPI_Op op, int root, items n = {}) const {
        return begin({from.owner(), to.owner()}, halo_message_ireduce, from.get(), to.get(), n.count, n.datatype, op,
                     root);
    }

    /** See halo_message_allreduce(). */
    void allreduce(const const_view &from, const view &to, MPI_Op op, items n = {}) const {
        check(halo_message_allreduce(ctx_, from.get(), to.get(), n.count, n.datatype, op, comm_, stream_));
    }

    /** See halo_message_iallreduce(). */
    request iallreduce(const const_view &from, const view &to, MPI_Op op, items n = {}) const {
        return begin({from.owner(), to.owner()}, halo_message_iallreduce, from.get(), to.get(), n.count, n.datatype,
                     op);
    }

    /** See halo_message_gather(). */
    void gather(const const_view &from, const view &to, int root, items n = {}) const {
        check(halo_message_gather(ctx_, from.get(), to.get(), n.count, n.datatype, root, comm_, stream_));
    }

    /** See halo_message_igather(). */
    request igather(const const_view &from, const view &to, int root, items n = {}) const {
        return begin({from.owner(), to.owner()}, halo_message_igather, from.get(), to.get(), n.count, n.datatype, root);
    }

    /** See halo_message_scatter(). */
    void scatter(const const_view &from, const view &to, int root, items n = {}) const {
        check(halo_message_scatter(ctx_, from.get(), to.get(), n.count, n.datatype, root, comm_, stream_));
    }

    /** See halo_message_iscatter(). */
    request iscatter(const const_view &from, const view &to, int root, items n = {}) const {
        return begin({from.owner(), to.owner()}, halo_message_iscatter, from.get(), to.get(), n.count, n.datatype,
                     root);
    }

    /** See halo_message_alltoall(). */
    void alltoall(const const_view &from, const view &to, items n = {}) const {
        check(halo_message_alltoall(ctx_, from.get(), to.get(), n.count, n.datatype, comm_, stream_));
    }

    /** See halo_message_ialltoall(). */
    request ialltoall(const const_view &from, const view &to, items n = {}) const {
        return begin({from.owner(), to.owner()}, halo_message_ialltoall, from.get(), to.get(), n.count, n.datatype);
    }

private:
    template <class Call, class... Arguments>
    request begin(decltype(request::owners_) owners, Call call, Arguments... arguments) const {
        request started;
        started.owners_ = std::move(owners);
        check(call(ctx_, arguments..., comm_, stream_, &started.handle_));
        return started;
    }

    halo_context *ctx_;
    MPI_Comm comm_;
    void *stream_;
};

} // namespace halo

#endif
