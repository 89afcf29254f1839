/* The entries of messages, collectives and requests. See entries.h. */
#ifndef HALO_FORTRAN_SHIM_MESSAGE_H
#define HALO_FORTRAN_SHIM_MESSAGE_H

#include "fortran/shim/entries.h"

#define HALO_F08_MESSAGE_PARAMETERS                                                                                    \
    const halo_f08_descriptor *count, const halo_f08_descriptor *datatype, const halo_f08_descriptor *stream,          \
        HALO_F08_OUTCOME_PARAMETERS

/* plain_message.F90 has the same list. */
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
void halo_f08_message_call(halo_f08_call kind, halo_context *const *ctx, const halo_f08_descriptor *send,
                           const halo_f08_descriptor *recv, const int *peer, const int *tag,
                           const halo_f08_descriptor *op, const halo_f08_descriptor *comm, halo_request **request,
                           const halo_f08_descriptor *status, HALO_F08_MESSAGE_PARAMETERS);

HALO_API void halo_f08_message_send(halo_context *const *ctx, const halo_f08_descriptor *array, const int *peer,
                                    const int *tag, const halo_f08_descriptor *comm, HALO_F08_MESSAGE_PARAMETERS);
HALO_API void halo_f08_message_isend(halo_context *const *ctx, const halo_f08_descriptor *array, const int *peer,
                                     const int *tag, const halo_f08_descriptor *comm, halo_request **request,
                                     HALO_F08_MESSAGE_PARAMETERS);
HALO_API void halo_f08_message_recv(halo_context *const *ctx, const halo_f08_descriptor *array, const int *peer,
                                    const int *tag, const halo_f08_descriptor *comm, const halo_f08_descriptor *status,
                                    HALO_F08_MESSAGE_PARAMETERS);
HALO_API void halo_f08_message_irecv(halo_context *const *ctx, const halo_f08_descriptor *array, const int *peer,
                                     const int *tag, const halo_f08_descriptor *comm, halo_request **request,
                                     HALO_F08_MESSAGE_PARAMETERS);
HALO_API void halo_f08_message_bcast(halo_context *const *ctx, const halo_f08_descriptor *array, const int *root,
                                     const halo_f08_descriptor *comm, HALO_F08_MESSAGE_PARAMETERS);
HALO_API void halo_f08_message_ibcast(halo_context *const *ctx, const halo_f08_descriptor *array, const int *root,
                                      const halo_f08_descriptor *comm, halo_request **request,
                                      HALO_F08_MESSAGE_PARAMETERS);
HALO_API void halo_f08_message_reduce(halo_context *const *ctx, const halo_f08_descriptor *send,
                                      const halo_f08_descriptor *recv, const halo_f08_descriptor *op, const int *root,
                                      const halo_f08_descriptor *comm, HALO_F08_MESSAGE_PARAMETERS);
HALO_API void halo_f08_message_ireduce(halo_context *const *ctx, const halo_f08_descriptor *send,
                                       const halo_f08_descriptor *recv, const halo_f08_descriptor *op, const int *root,
                                       const halo_f08_descriptor *comm, halo_request **request,
                                       HALO_F08_MESSAGE_PARAMETERS);
HALO_API void halo_f08_message_allreduce(halo_context *const *ctx, const halo_f08_descriptor *send,
                                         const halo_f08_descriptor *recv, const halo_f08_descriptor *op,
                                         const halo_f08_descriptor *comm, HALO_F08_MESSAGE_PARAMETERS);
HALO_API void halo_f08_message_iallreduce(halo_context *const *ctx, const halo_f08_descriptor *send,
                                          const halo_f08_descriptor *recv, const halo_f08_descriptor *op,
                                          const halo_f08_descriptor *comm, halo_request **request,
                                          HALO_F08_MESSAGE_PARAMETERS);
HALO_API void halo_f08_message_gather(halo_context *const *ctx, const halo_f08_descriptor *send,
                                      const halo_f08_descriptor *recv, const int *root, const halo_f08_descriptor *comm,
                                      HALO_F08_MESSAGE_PARAMETERS);
HALO_API void halo_f08_message_igather(halo_context *const *ctx, const halo_f08_descriptor *send,
                                       const halo_f08_descriptor *recv, const int *root,
                                       const halo_f08_descriptor *comm, halo_request **request,
                                       HALO_F08_MESSAGE_PARAMETERS);
HALO_API void halo_f08_message_scatter(halo_context *const *ctx, const halo_f08_descriptor *send,
                                       const halo_f08_descriptor *recv, const int *root,
                                       const halo_f08_descriptor *comm, HALO_F08_MESSAGE_PARAMETERS);
HALO_API void halo_f08_message_iscatter(halo_context *const *ctx, const halo_f08_descriptor *send,
                                        const halo_f08_descriptor *recv, const int *root,
                                        const halo_f08_descriptor *comm, halo_request **request,
                                        HALO_F08_MESSAGE_PARAMETERS);
HALO_API void halo_f08_message_alltoall(halo_context *const *ctx, const halo_f08_descriptor *send,
                                        const halo_f08_descriptor *recv, const halo_f08_descriptor *comm,
                                        HALO_F08_MESSAGE_PARAMETERS);
HALO_API void halo_f08_message_ialltoall(halo_context *const *ctx, const halo_f08_descriptor *send,
                                         const halo_f08_descriptor *recv, const halo_f08_descriptor *comm,
                                         halo_request **request, HALO_F08_MESSAGE_PARAMETERS);
HALO_API void halo_f08_message_sendrecv(halo_context *const *ctx, const halo_f08_descriptor *send, const int *to,
                                        const int *send_tag, const halo_f08_descriptor *recv, const int *from,
                                        const int *recv_tag, const halo_f08_descriptor *comm,
                                        const halo_f08_descriptor *status, const halo_f08_descriptor *send_count,
                                        const halo_f08_descriptor *send_datatype, const halo_f08_descriptor *recv_count,
                                        const halo_f08_descriptor *recv_datatype, const halo_f08_descriptor *stream,
                                        HALO_F08_OUTCOME_PARAMETERS);

HALO_API void halo_f08_request_test(halo_request **request, const halo_f08_descriptor *done,
                                    const halo_f08_descriptor *status, HALO_F08_OUTCOME_PARAMETERS);
HALO_API void halo_f08_request_wait(halo_request **request, const halo_f08_descriptor *status,
                                    HALO_F08_OUTCOME_PARAMETERS);
HALO_API void halo_f08_request_wait_all(const halo_f08_descriptor *requests, const halo_f08_descriptor *statuses,
                                        HALO_F08_OUTCOME_PARAMETERS);
HALO_API void halo_f08_view_copy(halo_context *const *ctx, const halo_f08_descriptor *to,
                                 const halo_f08_descriptor *from, const halo_f08_descriptor *stream,
                                 HALO_F08_OUTCOME_PARAMETERS);

#endif
