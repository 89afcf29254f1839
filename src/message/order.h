/* MPI's order among calls, some of which wait for a GPU. */
#ifndef HALO_MESSAGE_ORDER_H
#define HALO_MESSAGE_ORDER_H

#include "message/call.h"

/* Whether its buffers are ready, and no call that it must follow is queued. */
halo_status halo_request_may_post(halo_request *request, bool *may);

/* Posts it now, or else queues it for a later round of progress. A failure is kept in the request. */
void halo_request_start(halo_request *request);

/* Whether a started request is its owner's alone again. */
bool halo_request_has_left_queue(halo_request *request);

#endif
