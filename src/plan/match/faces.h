/* Matching faces and lists. Both ends describe theirs, so both see a mistake. */
#ifndef HALO_PLAN_MATCH_FACES_H
#define HALO_PLAN_MATCH_FACES_H

#include "core/drafts.h"
#include "plan/match/matches.h"

/* What a rank tells a peer about a face or a list. */
typedef struct {
    int writer, field, tag, ndim;
    halo_flow flow;
    halo_datatype type;
    int64_t extent[HALO_MAX_DIMS];
    unsigned char order[HALO_MAX_DIMS]; /* in memory */
    bool index_order;                   /* it cannot travel in another order */
    bool contiguous, variable;
} halo_face_note;

typedef HALO_ARRAY(halo_face_note) halo_face_notes;

halo_status halo_faces_announce(const halo_spec *spec, halo_drafts *outbox);

/* `theirs` are the peers' notes on faces of the other flow, in the order received. */
halo_status halo_faces_match(const halo_spec *spec, halo_matches *matches, halo_flow flow,
                             const halo_face_notes *theirs);

#endif
