/*
 * One call on its way: its buffers are opened, it waits for its stream and its turn (order.c), it is posted to MPI
 * (post.c), and what arrived is unpacked (request.c). A blocking call keeps its request on the stack.
 */
#ifndef HALO_MESSAGE_REQUEST_H
#define HALO_MESSAGE_REQUEST_H

#include "message/order.h"
#include "message/post.h"

/* Refuses a call with no context, communicator or MPI. The request can be closed in any case. */
halo_status halo_request_init(halo_request *request, halo_context *ctx, halo_call call);
halo_status halo_request_open(halo_request *request, void *stream);
void halo_request_close(halo_request *request);

/* For a nonblocking call: a request on the heap, to be initialised. */
halo_status halo_request_create(halo_request **out, halo_request **request);

/* Starts it and gives it to the user if `status` is HALO_OK and it starts well; otherwise frees it. */
halo_status halo_request_hand_over(halo_request *request, halo_status status, halo_request **out);

/* Waits until a request that was started or posted is complete. `status` may be NULL. */
halo_status halo_request_finish(halo_request *request, MPI_Status *status);

/* Cancels a receive, now or as soon as it is posted. */
halo_status halo_request_withdraw(halo_request *request);

#endif
