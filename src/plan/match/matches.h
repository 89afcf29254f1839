/* What matching finds. A pair of ranks has the same pieces in the same order at both ends. */
#ifndef HALO_PLAN_MATCH_MATCHES_H
#define HALO_PLAN_MATCH_MATCHES_H

#include "plan/ghosts/ghosts.h"

typedef struct {
    halo_piece_list pieces[2]; /* by the flow in an exchange */
    halo_fill_list fills;
    halo_pool pool; /* for the pieces' indices */
} halo_matches;

/* The pieces that have this flow in a forward plan. */
static inline halo_piece_list *halo_matches_pieces(halo_matches *matches, const halo_spec *spec, halo_flow forward) {
    return &matches->pieces[spec->reverse ? forward == HALO_FLOW_SEND : forward];
}

#endif
