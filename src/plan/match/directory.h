/* The directory, which tells the holders of numbered ghosts who owns them. */
#ifndef HALO_PLAN_MATCH_DIRECTORY_H
#define HALO_PLAN_MATCH_DIRECTORY_H

#include "core/drafts.h"
#include "core/sort.h"
#include "plan/match/common.h"
#include "plan/match/matches.h"

/* For each numbered ghost: its owner as the key, and its entry there as the item. It starts zeroed. */
typedef struct {
    size_t *first; /* by group: the place of its first ghost */
    halo_keyed *found;
} halo_ghost_owners;

void halo_ghost_owners_clear(halo_ghost_owners *owners);

/* Three steps, with a delivery between them. The last one reads the answers, and then asks the owners. */
halo_status halo_directory_enrol(const halo_common *common, halo_drafts *outbox);
halo_status halo_directory_answer(const halo_common *common, const halo_mail *inbox, halo_drafts *outbox);
halo_status halo_directory_read(const halo_common *common, const halo_mail *inbox, halo_ghost_owners *owners);
halo_status halo_directory_ask(const halo_common *common, halo_matches *matches, int group,
                               const halo_ghost_owners *owners, halo_drafts *outbox);

#endif
