/*
 * The rounds of planning. With numbered fields, two come first: ranks enrol their numbers in the directory, which
 * answers. Then ranks ask for their ghosts and announce their faces. Last, each pair settles how to cut its traffic.
 */
#include "plan/planner.h"

#include "plan/ghosts/overlap.h"
#include "plan/match/directory.h"
#include "plan/match/faces.h"
#include "plan/match/facts.h"
#include "plan/match/join_facts.h"
#include "plan/match/requests.h"
#include "plan/schedule/build.h"
#include "plan/schedule/direct.h"
#include "plan/schedule/limits.h"
#include "plan/spec/check.h"

#include <assert.h>
#include <stdlib.h>

enum { STEP_ENROL, STEP_ANSWER, STEP_ASK, STEP_SERVE, STEP_CUT };

struct halo_planner {
    halo_common common;
    halo_limits limits;
    int step; /* the next */
    halo_fact_list facts[HALO_FACT_SETS];
    halo_matches matches;
    halo_traffic traffic[2]; /* by flow; it takes over the pieces once all are matched */
};

halo_status halo_spec_check(const halo_spec *spec) {
    HALO_TRY(halo_spec_check_fields(spec));
    return halo_spec_check_overlap(spec);
}

static halo_status prepare(halo_planner *planner, const halo_spec *spec) {
    HALO_TRY(halo_common_list(spec, &planner->common));
    planner->step = STEP_CUT - halo_planner_rounds(planner);
    return halo_facts_list(&planner->common, &planner->facts[0], &planner->facts[1]);
}

halo_status halo_planner_create(const halo_spec *spec, halo_cuts_fn *cuts, void *user, halo_planner **planner) {
    HALO_TRY(halo_spec_check(spec));
    halo_planner *made = halo_calloc(1, sizeof *made);
    if (!made) return HALO_ERR_MEMORY;
    made->limits = (halo_limits){cuts, user};
    const halo_status status = prepare(made, spec);
    if (status == HALO_OK)
        *planner = made;
    else
        halo_planner_destroy(made);
    return status;
}

void halo_planner_destroy(halo_planner *planner) {
    if (!planner) return;
    for (int set = 0; set < HALO_FACT_SETS; set++) free(planner->facts[set].items);
    for (int flow = 0; flow < 2; flow++) {
        free(planner->matches.pieces[flow].items);
        free(planner->traffic[flow].pieces.items);
        free(planner->traffic[flow].fragments.items);
        free(planner->traffic[flow].messages.items);
    }
    free(planner->common.fields.items);
    free(planner->matches.fills.items);
    halo_pool_clear(&planner->matches.pool);
    free(planner);
}

const int64_t *halo_planner_facts(const halo_planner *planner, int set, size_t *count) {
    *count = planner->facts[set].count;
    return planner->facts[set].items;
}

halo_status halo_planner_explain(const halo_planner *planner, int set, const halo_dispute *dispute) {
    return halo_facts_explain(&planner->common, set, dispute);
}

bool halo_planner_has_details(const halo_planner *planner, int set, const halo_dispute *dispute) {
    return halo_facts_disputed_joins(&planner->common, set, dispute) != NULL;
}

halo_status halo_planner_details(const halo_planner *planner, int set, const halo_dispute *dispute,
                                 const int64_t **details, size_t *count) {
    return halo_join_facts(halo_facts_disputed_joins(&planner->common, set, dispute), dispute, details, count);
}

halo_status halo_planner_explain_detail(const halo_planner *planner, int set, const halo_dispute *dispute,
                                        const halo_dispute *detail) {
    return halo_join_facts_explain(halo_facts_disputed_joins(&planner->common, set, dispute), dispute, detail);
}

int halo_planner_rounds(const halo_planner *planner) {
    return STEP_CUT - (planner->common.numbered ? STEP_ENROL : STEP_ASK);
}

static halo_status ask(halo_planner *planner, const halo_mail *inbox, halo_drafts *outbox) {
    const halo_common *common = &planner->common;
    halo_ghost_owners owners = {0};
    halo_status status = common->numbered ? halo_directory_read(common, inbox, &owners) : HALO_OK;
    for (int group = 0; group < halo_common_count(common) && status == HALO_OK; group++)
        status = halo_common_entry(common, group)->grid
                     ? halo_request_ghosts(common, &planner->matches, group, outbox)
                     : halo_directory_ask(common, &planner->matches, group, &owners, outbox);
    halo_ghost_owners_clear(&owners);
    return status == HALO_OK ? halo_faces_announce(common->spec, outbox) : status;
}

static halo_status serve(halo_planner *planner, const halo_mail *inbox, halo_drafts *outbox) {
    HALO_TRY(halo_requests_serve(&planner->common, &planner->matches, inbox));
    for (int flow = 0; flow < 2; flow++) {
        planner->traffic[flow].pieces = planner->matches.pieces[flow];
        planner->matches.pieces[flow] = (halo_piece_list){0};
    }
    return halo_limits_write(&planner->limits, planner->common.spec, planner->traffic, outbox);
}

static halo_status step(halo_planner *planner, const halo_mail *inbox, halo_drafts *outbox) {
    assert(planner->step <= STEP_CUT);
    switch (planner->step++) {
    case STEP_ENROL: return halo_directory_enrol(&planner->common, outbox);
    case STEP_ANSWER: return halo_directory_answer(&planner->common, inbox, outbox);
    case STEP_ASK: return ask(planner, inbox, outbox);
    case STEP_SERVE: return serve(planner, inbox, outbox);
    default: return halo_limits_apply(&planner->limits, planner->common.spec, planner->traffic, inbox);
    }
}

halo_status halo_planner_step(halo_planner *planner, const halo_mail *inbox, halo_mail *outbox) {
    halo_drafts drafts = {0};
    halo_status status = step(planner, inbox, &drafts);
    if (status == HALO_OK) status = halo_drafts_post(&drafts, outbox);
    halo_drafts_clear(&drafts);
    return status;
}

halo_status halo_planner_schedule(const halo_planner *planner, halo_schedule *schedule) {
    assert(planner->step > STEP_CUT);
    return halo_schedule_build(planner->common.spec, planner->traffic, &planner->matches.fills, schedule);
}

halo_status halo_planner_offer_direct(const halo_planner *planner, const halo_schedule *schedule, int send,
                                      int capacity, int arrays[], int *narrays, halo_mail *outbox) {
    return halo_direct_offer(planner->common.spec, &planner->traffic[HALO_FLOW_SEND], schedule, send, capacity, arrays,
                             narrays, outbox);
}

halo_status halo_planner_accept_direct(const halo_planner *planner, const halo_schedule *schedule, int recv,
                                       halo_reader *letter, int first_slot, halo_pool *pool, halo_copy_list *copies,
                                       int *narrays, int64_t *span) {
    return halo_direct_accept(planner->common.spec, &planner->traffic[HALO_FLOW_RECV], schedule, recv, letter,
                              first_slot, pool, copies, narrays, span);
}
