/**
 * @file
 * One-off messages and collectives on any view, with no plan, on the program's own communicators and tags. The
 * context lends its options and temporaries, and need not span the communicator.
 *
 * A view behaves as the contiguous buffer of its elements would, in index order with the last axis fastest. `count`
 * items of `datatype` are taken from the start of that buffer, and must fit in it. `MPI_DATATYPE_NULL` means the
 * view's own type, and ::HALO_COUNT_ALL as many items as fit. A receive with a derived datatype may rewrite the gaps
 * between its items with the values that they had at the call.
 *
 * `stream` is a `cudaStream_t` or `hipStream_t`, NULL for the default one; host views ignore it. A device view is
 * read or written only after what is on the stream at the call. Once a call or its request is complete, the view
 * is ready for the host and for every stream. No message may be captured in a graph. On a GPU whose kernels can use
 * the memory of malloc, any call on a host view first waits for a stream that is not NULL.
 *
 * halo's calls keep MPI's order among themselves. One on a device view reaches MPI only when its stream has run,
 * and the later calls that must follow it wait their turn. So a plain MPI call is ordered after these only once
 * their requests are complete, and until then their communicators, datatypes and operations must not be freed.
 *
 * A bad argument is refused before anything is sent. An error that MPI finds goes to the communicator's error
 * handler; if that returns, a message longer than its receive gives ::HALO_ERR_MISMATCH, and any other error
 * ::HALO_ERR_TRANSPORT. Every wait here moves all started plans and requests.
 */
#ifndef HALO_MESSAGE_H
#define HALO_MESSAGE_H

#include <halo/mpi.h>
#include <halo/view.h>

/** As a count: the whole view. */
#define HALO_COUNT_ALL (-1)

/** A call in flight, and its temporaries. The views' memory must stay allocated and untouched until it is complete. */
typedef struct halo_request halo_request;

/** As `MPI_Send`. The other end may be a plain `MPI_Recv`. */
HALO_API halo_status halo_message_send(halo_context *ctx, const halo_view *view, int64_t count, MPI_Datatype datatype,
                                       int peer, int tag, MPI_Comm comm, void *stream);

/** Starts halo_message_send(). It waits neither for a peer nor for the stream. */
HALO_API halo_status halo_message_isend(halo_context *ctx, const halo_view *view, int64_t count, MPI_Datatype datatype,
                                        int peer, int tag, MPI_Comm comm, void *stream, halo_request **request);

/**
 * As `MPI_Recv`, with its wildcards. A shorter message fills only the first elements. `status` may be NULL or
 * `MPI_STATUS_IGNORE`.
 */
HALO_API halo_status halo_message_recv(halo_context *ctx, const halo_view *view, int64_t count, MPI_Datatype datatype,
                                       int peer, int tag, MPI_Comm comm, void *stream, MPI_Status *status);

/** Starts halo_message_recv(). */
HALO_API halo_status halo_message_irecv(halo_context *ctx, const halo_view *view, int64_t count, MPI_Datatype datatype,
                                        int peer, int tag, MPI_Comm comm, void *stream, halo_request **request);

/** As `MPI_Sendrecv`. The two views share no element, or else start at the same one, as in `MPI_Sendrecv_replace`. */
HALO_API halo_status halo_message_sendrecv(halo_context *ctx, const halo_view *send, int64_t send_count,
                                           MPI_Datatype send_datatype, int to, int send_tag, const halo_view *recv,
                                           int64_t recv_count, MPI_Datatype recv_datatype, int from, int recv_tag,
                                           MPI_Comm comm, void *stream, MPI_Status *status);

/**
 * @name Collectives
 *
 * `comm` is an intracommunicator. `count` is one rank's share, which may begin and end anywhere in a view; with
 * ::HALO_COUNT_ALL the shares fill the views exactly. A view that a rank does not use may be NULL, and NULL also
 * stands for `MPI_IN_PLACE`.
 *
 * The blocking forms are *collective* over `comm` as halo's other calls are: the ranks first compare their
 * arguments, and then all fail or none. So every rank calls halo.
 *
 * A nonblocking form is exactly the MPI call of that name, which other ranks may make directly. It compares nothing:
 * a rank whose arguments are refused has not joined, and the others wait until it does.
 * @{
 */

/** As `MPI_Bcast`. */
HALO_API halo_status halo_message_bcast(halo_context *ctx, const halo_view *view, int64_t count, MPI_Datatype datatype,
                                        int root, MPI_Comm comm, void *stream);

/** As `MPI_Ibcast`. */
HALO_API halo_status halo_message_ibcast(halo_context *ctx, const halo_view *view, int64_t count, MPI_Datatype datatype,
                                         int root, MPI_Comm comm, void *stream, halo_request **request);

/** As `MPI_Reduce`, with any operation, which runs on the host. `send` NULL on the root means in place. */
HALO_API halo_status halo_message_reduce(halo_context *ctx, const halo_view *send, const halo_view *recv, int64_t count,
                                         MPI_Datatype datatype, MPI_Op op, int root, MPI_Comm comm, void *stream);

/** As `MPI_Ireduce`. */
HALO_API halo_status halo_message_ireduce(halo_context *ctx, const halo_view *send, const halo_view *recv,
                                          int64_t count, MPI_Datatype datatype, MPI_Op op, int root, MPI_Comm comm,
                                          void *stream, halo_request **request);

/** As `MPI_Allreduce`. `send` NULL on every rank means in place. */
HALO_API halo_status halo_message_allreduce(halo_context *ctx, const halo_view *send, const halo_view *recv,
                                            int64_t count, MPI_Datatype datatype, MPI_Op op, MPI_Comm comm,
                                            void *stream);

/** As `MPI_Iallreduce`. */
HALO_API halo_status halo_message_iallreduce(halo_context *ctx, const halo_view *send, const halo_view *recv,
                                             int64_t count, MPI_Datatype datatype, MPI_Op op, MPI_Comm comm,
                                             void *stream, halo_request **request);

/** As `MPI_Gather`. `send` NULL on the root means in place. */
HALO_API halo_status halo_message_gather(halo_context *ctx, const halo_view *send, const halo_view *recv, int64_t count,
                                         MPI_Datatype datatype, int root, MPI_Comm comm, void *stream);

/** As `MPI_Igather`. */
HALO_API halo_status halo_message_igather(halo_context *ctx, const halo_view *send, const halo_view *recv,
                                          int64_t count, MPI_Datatype datatype, int root, MPI_Comm comm, void *stream,
                                          halo_request **request);

/** As `MPI_Scatter`. `recv` NULL on the root means in place. */
HALO_API halo_status halo_message_scatter(halo_context *ctx, const halo_view *send, const halo_view *recv,
                                          int64_t count, MPI_Datatype datatype, int root, MPI_Comm comm, void *stream);

/** As `MPI_Iscatter`. */
HALO_API halo_status halo_message_iscatter(halo_context *ctx, const halo_view *send, const halo_view *recv,
                                           int64_t count, MPI_Datatype datatype, int root, MPI_Comm comm, void *stream,
                                           halo_request **request);

/** As `MPI_Alltoall`. `send` NULL on every rank means in place. */
HALO_API halo_status halo_message_alltoall(halo_context *ctx, const halo_view *send, const halo_view *recv,
                                           int64_t count, MPI_Datatype datatype, MPI_Comm comm, void *stream);

/** As `MPI_Ialltoall`. */
HALO_API halo_status halo_message_ialltoall(halo_context *ctx, const halo_view *send, const halo_view *recv,
                                            int64_t count, MPI_Datatype datatype, MPI_Comm comm, void *stream,
                                            halo_request **request);

/** @} */

/**
 * Makes progress, and sets `*done` to 1 if the request is complete, with or without an error; else to 0. It is then
 * freed, `*request` becomes NULL, and `status`, unless it is NULL, is filled. A NULL request is complete.
 */
HALO_API halo_status halo_request_test(halo_request **request, int *done, MPI_Status *status);

/** Waits until a request is complete: see halo_request_test(). */
HALO_API halo_status halo_request_wait(halo_request **request, MPI_Status *status);

/**
 * Completes all the requests, even if some fail, and returns the first failure. `statuses` may be NULL; the
 * `MPI_ERROR` of each tells how its request ended.
 */
HALO_API halo_status halo_request_wait_all(int count, halo_request *requests[], MPI_Status statuses[]);

/** As `MPI_Cancel`, for a receive; any other request runs on. It must still be completed. */
HALO_API halo_status halo_request_cancel(halo_request *request);

/**
 * Copies between two views of the same type and number of elements, of any shapes, which pair up in index order:
 * a pack, an unpack or a deep copy. The views may overlap. Device views lie on one GPU.
 *
 * A device view is read or written in stream order, and a host view before the call returns. So only a copy from
 * the device to the host waits for the stream.
 */
HALO_API halo_status halo_view_copy(halo_context *ctx, const halo_view *to, const halo_view *from, void *stream);

#endif
