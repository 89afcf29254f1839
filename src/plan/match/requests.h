/* The letters in which ranks ask for their ghosts. */
#ifndef HALO_PLAN_MATCH_REQUESTS_H
#define HALO_PLAN_MATCH_REQUESTS_H

#include "core/drafts.h"
#include "plan/match/common.h"
#include "plan/match/matches.h"

/* Asks the holders for the ghosts and the shared points of a grid field, and keeps the pieces that they will send. */
halo_status halo_request_ghosts(const halo_common *common, halo_matches *matches, int group, halo_drafts *outbox);

/* Keeps a piece, and asks its peer for the entries that fill it. */
halo_status halo_request_entries(const halo_common *common, halo_matches *matches, const halo_piece *piece,
                                 const int64_t entries[], halo_drafts *outbox);

/* Makes a piece for each request, and for each face that has its match. */
halo_status halo_requests_serve(const halo_common *common, halo_matches *matches, const halo_mail *inbox);

#endif
