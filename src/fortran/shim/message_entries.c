/* Each message and collective, as a case of halo_f08_message_call(). */
#include "fortran/shim/message.h"

void halo_f08_message_send(halo_context *const *ctx, const halo_f08_descriptor *array, const halo_f08_int *peer,
                           const halo_f08_int *tag, const halo_f08_int *comm, HALO_F08_MESSAGE_PARAMETERS) {
    halo_f08_message_call(HALO_F08_SEND, ctx, array, NULL, peer, tag, NULL, comm, NULL, NULL, count, datatype, stream,
                          stat, errmsg);
}

void halo_f08_message_isend(halo_context *const *ctx, const halo_f08_descriptor *array, const halo_f08_int *peer,
                            const halo_f08_int *tag, const halo_f08_int *comm, halo_request **request,
                            HALO_F08_MESSAGE_PARAMETERS) {
    halo_f08_message_call(HALO_F08_SEND, ctx, array, NULL, peer, tag, NULL, comm, request, NULL, count, datatype,
                          stream, stat, errmsg);
}

void halo_f08_message_recv(halo_context *const *ctx, const halo_f08_descriptor *array, const halo_f08_int *peer,
                           const halo_f08_int *tag, const halo_f08_int *comm, const halo_f08_descriptor *status,
                           HALO_F08_MESSAGE_PARAMETERS) {
    halo_f08_message_call(HALO_F08_RECV, ctx, NULL, array, peer, tag, NULL, comm, NULL, status, count, datatype, stream,
                          stat, errmsg);
}

void halo_f08_message_irecv(halo_context *const *ctx, const halo_f08_descriptor *array, const halo_f08_int *peer,
                            const halo_f08_int *tag, const halo_f08_int *comm, halo_request **request,
                            HALO_F08_MESSAGE_PARAMETERS) {
    halo_f08_message_call(HALO_F08_RECV, ctx, NULL, array, peer, tag, NULL, comm, request, NULL, count, datatype,
                          stream, stat, errmsg);
}

void halo_f08_message_bcast(halo_context *const *ctx, const halo_f08_descriptor *array, const halo_f08_int *root,
                            const halo_f08_int *comm, HALO_F08_MESSAGE_PARAMETERS) {
    halo_f08_message_call(HALO_F08_BCAST, ctx, NULL, array, root, NULL, NULL, comm, NULL, NULL, count, datatype, stream,
                          stat, errmsg);
}

void halo_f08_message_ibcast(halo_context *const *ctx, const halo_f08_descriptor *array, const halo_f08_int *root,
                             const halo_f08_int *comm, halo_request **request, HALO_F08_MESSAGE_PARAMETERS) {
    halo_f08_message_call(HALO_F08_BCAST, ctx, NULL, array, root, NULL, NULL, comm, request, NULL, count, datatype,
                          stream, stat, errmsg);
}

void halo_f08_message_reduce(halo_context *const *ctx, const halo_f08_descriptor *send, const halo_f08_descriptor *recv,
                             const halo_f08_int *op, const halo_f08_int *root, const halo_f08_int *comm,
                             HALO_F08_MESSAGE_PARAMETERS) {
    halo_f08_message_call(HALO_F08_REDUCE, ctx, send, recv, root, NULL, op, comm, NULL, NULL, count, datatype, stream,
                          stat, errmsg);
}

void halo_f08_message_ireduce(halo_context *const *ctx, const halo_f08_descriptor *send,
                              const halo_f08_descriptor *recv, const halo_f08_int *op, const halo_f08_int *root,
                              const halo_f08_int *comm, halo_request **request, HALO_F08_MESSAGE_PARAMETERS) {
    halo_f08_message_call(HALO_F08_REDUCE, ctx, send, recv, root, NULL, op, comm, request, NULL, count, datatype,
                          stream, stat, errmsg);
}

void halo_f08_message_allreduce(halo_context *const *ctx, const halo_f08_descriptor *send,
                                const halo_f08_descriptor *recv, const halo_f08_int *op, const halo_f08_int *comm,
                                HALO_F08_MESSAGE_PARAMETERS) {
    halo_f08_message_call(HALO_F08_ALLREDUCE, ctx, send, recv, NULL, NULL, op, comm, NULL, NULL, count, datatype,
                          stream, stat, errmsg);
}

void halo_f08_message_iallreduce(halo_context *const *ctx, const halo_f08_descriptor *send,
                                 const halo_f08_descriptor *recv, const halo_f08_int *op, const halo_f08_int *comm,
                                 halo_request **request, HALO_F08_MESSAGE_PARAMETERS) {
    halo_f08_message_call(HALO_F08_ALLREDUCE, ctx, send, recv, NULL, NULL, op, comm, request, NULL, count, datatype,
                          stream, stat, errmsg);
}

void halo_f08_message_gather(halo_context *const *ctx, const halo_f08_descriptor *send, const halo_f08_descriptor *recv,
                             const halo_f08_int *root, const halo_f08_int *comm, HALO_F08_MESSAGE_PARAMETERS) {
    halo_f08_message_call(HALO_F08_GATHER, ctx, send, recv, root, NULL, NULL, comm, NULL, NULL, count, datatype, stream,
                          stat, errmsg);
}

void halo_f08_message_igather(halo_context *const *ctx, const halo_f08_descriptor *send,
                              const halo_f08_descriptor *recv, const halo_f08_int *root, const halo_f08_int *comm,
                              halo_request **request, HALO_F08_MESSAGE_PARAMETERS) {
    halo_f08_message_call(HALO_F08_GATHER, ctx, send, recv, root, NULL, NULL, comm, request, NULL, count, datatype,
                          stream, stat, errmsg);
}

void halo_f08_message_scatter(halo_context *const *ctx, const halo_f08_descriptor *send,
                              const halo_f08_descriptor *recv, const halo_f08_int *root, const halo_f08_int *comm,
                              HALO_F08_MESSAGE_PARAMETERS) {
    halo_f08_message_call(HALO_F08_SCATTER, ctx, send, recv, root, NULL, NULL, comm, NULL, NULL, count, datatype,
                          stream, stat, errmsg);
}

void halo_f08_message_iscatter(halo_context *const *ctx, const halo_f08_descriptor *send,
                               const halo_f08_descriptor *recv, const halo_f08_int *root, const halo_f08_int *comm,
                               halo_request **request, HALO_F08_MESSAGE_PARAMETERS) {
    halo_f08_message_call(HALO_F08_SCATTER, ctx, send, recv, root, NULL, NULL, comm, request, NULL, count, datatype,
                          stream, stat, errmsg);
}

void halo_f08_message_alltoall(halo_context *const *ctx, const halo_f08_descriptor *send,
                               const halo_f08_descriptor *recv, const halo_f08_int *comm, HALO_F08_MESSAGE_PARAMETERS) {
    halo_f08_message_call(HALO_F08_ALLTOALL, ctx, send, recv, NULL, NULL, NULL, comm, NULL, NULL, count, datatype,
                          stream, stat, errmsg);
}

void halo_f08_message_ialltoall(halo_context *const *ctx, const halo_f08_descriptor *send,
                                const halo_f08_descriptor *recv, const halo_f08_int *comm, halo_request **request,
                                HALO_F08_MESSAGE_PARAMETERS) {
    halo_f08_message_call(HALO_F08_ALLTOALL, ctx, send, recv, NULL, NULL, NULL, comm, request, NULL, count, datatype,
                          stream, stat, errmsg);
}
