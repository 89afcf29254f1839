/* The entries of messages, collectives and requests. See entries.h. */

/**
 * @file
 * One-off messages and collectives on arrays and sections, or a `type(halo_view)`, in array element order.
 *
 * `comm`, `datatype`, `op` and `status` are those of `mpi_f08`, or integers. `count` is in the array's elements, or in
 * items of `datatype` if that is given; without it the whole array counts. `stream` is a `type(c_ptr)` or an integer.
 * See `halo/message.h` for the rules.
 *
 * A nonblocking call uses its arrays in place until its request is complete, so they need the attribute `asynchronous`
 * or `target`. They are `intent(inout)`, so that the compiler refuses what would be a temporary.
 */
#ifndef HALO_FORTRAN_SHIM_MESSAGE_H
#define HALO_FORTRAN_SHIM_MESSAGE_H

#include "fortran/shim/entries.h"

#define HALO_F08_MESSAGE_PARAMETERS                                                                                    \
    HALO_F08_OPTIONAL const halo_f08_descriptor *count, HALO_F08_OPTIONAL const halo_f08_int *datatype,                \
        HALO_F08_OPTIONAL const halo_f08_descriptor *stream, HALO_F08_OUTCOME_PARAMETERS

typedef enum {
    HALO_F08_SEND,
    HALO_F08_RECV,
    HALO_F08_BCAST,
    HALO_F08_REDUCE,
    HALO_F08_ALLREDUCE,
    HALO_F08_GATHER,
    HALO_F08_SCATTER,
    HALO_F08_ALLTOALL
} halo_f08_call;

/* Any of them, with NULL for what it does not take. It is nonblocking if it has a `request`. */
void halo_f08_message_call(halo_f08_call kind, halo_context *const *ctx,
                           HALO_F08_OPTIONAL const halo_f08_kept_array *send,
                           HALO_F08_OPTIONAL const halo_f08_kept_array *recv,
                           HALO_F08_OPTIONAL const halo_f08_int *peer, HALO_F08_OPTIONAL const halo_f08_int *tag,
                           HALO_F08_OPTIONAL const halo_f08_int *op, const halo_f08_int *comm,
                           HALO_F08_OPTIONAL halo_request **request, HALO_F08_OPTIONAL const halo_f08_variable *status,
                           HALO_F08_MESSAGE_PARAMETERS);

/** As `MPI_Send`. */
HALO_API void halo_f08_message_send(halo_context *const *ctx, const halo_f08_read_array *array,
                                    const halo_f08_int *peer, const halo_f08_int *tag, const halo_f08_int *comm,
                                    HALO_F08_MESSAGE_PARAMETERS);

/** As `MPI_Isend`. */
HALO_API void halo_f08_message_isend(halo_context *const *ctx, const halo_f08_kept_array *array,
                                     const halo_f08_int *peer, const halo_f08_int *tag, const halo_f08_int *comm,
                                     halo_request **request, HALO_F08_MESSAGE_PARAMETERS);

/** As `MPI_Recv`. */
HALO_API void halo_f08_message_recv(halo_context *const *ctx, const halo_f08_written_array *array,
                                    const halo_f08_int *peer, const halo_f08_int *tag, const halo_f08_int *comm,
                                    HALO_F08_OPTIONAL const halo_f08_variable *status, HALO_F08_MESSAGE_PARAMETERS);

/** As `MPI_Irecv`. */
HALO_API void halo_f08_message_irecv(halo_context *const *ctx, const halo_f08_kept_array *array,
                                     const halo_f08_int *peer, const halo_f08_int *tag, const halo_f08_int *comm,
                                     halo_request **request, HALO_F08_MESSAGE_PARAMETERS);

/** As `MPI_Bcast`. *Collective.* */
HALO_API void halo_f08_message_bcast(halo_context *const *ctx, const halo_f08_written_array *array,
                                     const halo_f08_int *root, const halo_f08_int *comm, HALO_F08_MESSAGE_PARAMETERS);

/** As `MPI_Ibcast`. */
HALO_API void halo_f08_message_ibcast(halo_context *const *ctx, const halo_f08_kept_array *array,
                                      const halo_f08_int *root, const halo_f08_int *comm, halo_request **request,
                                      HALO_F08_MESSAGE_PARAMETERS);

/** As `MPI_Reduce`. *Collective.* The root leaves out `send` to work in place. */
HALO_API void halo_f08_message_reduce(halo_context *const *ctx, HALO_F08_OPTIONAL const halo_f08_read_array *send,
                                      HALO_F08_OPTIONAL const halo_f08_written_array *recv, const halo_f08_int *op,
                                      const halo_f08_int *root, const halo_f08_int *comm, HALO_F08_MESSAGE_PARAMETERS);

/** As `MPI_Ireduce`. The root leaves out `send` to work in place. */
HALO_API void halo_f08_message_ireduce(halo_context *const *ctx, HALO_F08_OPTIONAL const halo_f08_kept_array *send,
                                       HALO_F08_OPTIONAL const halo_f08_kept_array *recv, const halo_f08_int *op,
                                       const halo_f08_int *root, const halo_f08_int *comm, halo_request **request,
                                       HALO_F08_MESSAGE_PARAMETERS);

/** As `MPI_Allreduce`. *Collective.* Leave out `send` to work in place. */
HALO_API void halo_f08_message_allreduce(halo_context *const *ctx, HALO_F08_OPTIONAL const halo_f08_read_array *send,
                                         HALO_F08_OPTIONAL const halo_f08_written_array *recv, const halo_f08_int *op,
                                         const halo_f08_int *comm, HALO_F08_MESSAGE_PARAMETERS);

/** As `MPI_Iallreduce`. Leave out `send` to work in place. */
HALO_API void halo_f08_message_iallreduce(halo_context *const *ctx, HALO_F08_OPTIONAL const halo_f08_kept_array *send,
                                          HALO_F08_OPTIONAL const halo_f08_kept_array *recv, const halo_f08_int *op,
                                          const halo_f08_int *comm, halo_request **request,
                                          HALO_F08_MESSAGE_PARAMETERS);

/** As `MPI_Gather`. *Collective.* The root leaves out `send` to work in place. */
HALO_API void halo_f08_message_gather(halo_context *const *ctx, HALO_F08_OPTIONAL const halo_f08_read_array *send,
                                      HALO_F08_OPTIONAL const halo_f08_written_array *recv, const halo_f08_int *root,
                                      const halo_f08_int *comm, HALO_F08_MESSAGE_PARAMETERS);

/** As `MPI_Igather`. The root leaves out `send` to work in place. */
HALO_API void halo_f08_message_igather(halo_context *const *ctx, HALO_F08_OPTIONAL const halo_f08_kept_array *send,
                                       HALO_F08_OPTIONAL const halo_f08_kept_array *recv, const halo_f08_int *root,
                                       const halo_f08_int *comm, halo_request **request, HALO_F08_MESSAGE_PARAMETERS);

/** As `MPI_Scatter`. *Collective.* The root leaves out `recv` to work in place. */
HALO_API void halo_f08_message_scatter(halo_context *const *ctx, HALO_F08_OPTIONAL const halo_f08_read_array *send,
                                       HALO_F08_OPTIONAL const halo_f08_written_array *recv, const halo_f08_int *root,
                                       const halo_f08_int *comm, HALO_F08_MESSAGE_PARAMETERS);

/** As `MPI_Iscatter`. The root leaves out `recv` to work in place. */
HALO_API void halo_f08_message_iscatter(halo_context *const *ctx, HALO_F08_OPTIONAL const halo_f08_kept_array *send,
                                        HALO_F08_OPTIONAL const halo_f08_kept_array *recv, const halo_f08_int *root,
                                        const halo_f08_int *comm, halo_request **request, HALO_F08_MESSAGE_PARAMETERS);

/** As `MPI_Alltoall`. *Collective.* Leave out `send` to work in place. */
HALO_API void halo_f08_message_alltoall(halo_context *const *ctx, HALO_F08_OPTIONAL const halo_f08_read_array *send,
                                        HALO_F08_OPTIONAL const halo_f08_written_array *recv, const halo_f08_int *comm,
                                        HALO_F08_MESSAGE_PARAMETERS);

/** As `MPI_Ialltoall`. Leave out `send` to work in place. */
HALO_API void halo_f08_message_ialltoall(halo_context *const *ctx, HALO_F08_OPTIONAL const halo_f08_kept_array *send,
                                         HALO_F08_OPTIONAL const halo_f08_kept_array *recv, const halo_f08_int *comm,
                                         halo_request **request, HALO_F08_MESSAGE_PARAMETERS);

/** As `MPI_Sendrecv`. */
HALO_API void halo_f08_message_sendrecv(
    halo_context *const *ctx, const halo_f08_read_array *send, const halo_f08_int *to, const halo_f08_int *send_tag,
    const halo_f08_written_array *recv, const halo_f08_int *from, const halo_f08_int *recv_tag,
    const halo_f08_int *comm, HALO_F08_OPTIONAL const halo_f08_variable *status,
    HALO_F08_OPTIONAL const halo_f08_descriptor *send_count, HALO_F08_OPTIONAL const halo_f08_int *send_datatype,
    HALO_F08_OPTIONAL const halo_f08_descriptor *recv_count, HALO_F08_OPTIONAL const halo_f08_int *recv_datatype,
    HALO_F08_OPTIONAL const halo_f08_descriptor *stream, HALO_F08_OUTCOME_PARAMETERS);

/** Makes progress, and sets the logical `done` to whether the request is complete. It is then null. */
HALO_API void halo_f08_request_test(halo_f08_pending_request *request, const halo_f08_variable *done,
                                    HALO_F08_OPTIONAL const halo_f08_variable *status, HALO_F08_OUTCOME_PARAMETERS);

/** Waits until a request is complete. */
HALO_API void halo_f08_request_wait(halo_f08_pending_request *request,
                                    HALO_F08_OPTIONAL const halo_f08_variable *status, HALO_F08_OUTCOME_PARAMETERS);

/** Completes all the requests, even if some fail, and reports the first failure. */
HALO_API void halo_f08_request_wait_all(const halo_f08_request_list *requests,
                                        HALO_F08_OPTIONAL const halo_f08_variable *statuses,
                                        HALO_F08_OUTCOME_PARAMETERS);

/**
 * Copies between two arrays of one type and size, of any shapes, in array element order. A copy on the device runs
 * after the call returns, so the arrays are `intent(inout)`.
 */
HALO_API void halo_f08_view_copy(halo_context *const *ctx, const halo_f08_kept_array *to,
                                 const halo_f08_kept_array *from, HALO_F08_OPTIONAL const halo_f08_descriptor *stream,
                                 HALO_F08_OUTCOME_PARAMETERS);

#endif
