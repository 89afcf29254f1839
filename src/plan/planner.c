/*
 * The rounds of planning. With numbered fields, two come first: ranks enrol their numbers in the directory, which
 * answers. Then ranks ask for their ghosts and announce their faces. Last, each pair settles how to cut its traffic.
 */
#include "plan/planning.h"
#include "plan/sort.h"

#include <stdlib.h>

enum { STEP_ENROL, STEP_ANSWER, STEP_ASK, STEP_SERVE, STEP_CUT };

static halo_status prepare(halo_planner *planner) {
    for (int field = 0; field < halo_spec_field_count(planner->spec); field++) {
        const halo_field_kind kind = halo_spec_field(planner->spec, field)->kind;
        if (kind == HALO_FIELD_NUMBERED) planner->numbered = true;
        if (kind == HALO_FIELD_NUMBERED || kind == HALO_FIELD_GRID)
            HALO_TRY(HALO_PUSH(&planner->common, (halo_common_field){.field = field}));
    }
    return halo_facts_list(planner);
}

halo_status halo_planner_create(const halo_spec *spec, halo_cuts_fn *cuts, void *user, halo_planner **planner) {
    HALO_TRY(halo_spec_check(spec));
    halo_planner *made = halo_calloc(1, sizeof *made);
    if (!made) return HALO_ERR_MEMORY;
    *made = (halo_planner){.spec = spec, .cuts = cuts, .user = user};
    const halo_status status = prepare(made);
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
        free(planner->traffic[flow].links.items);
        free(planner->traffic[flow].fragments.items);
        free(planner->traffic[flow].parcels.items);
    }
    for (size_t i = 0; i < planner->common.count; i++) free(planner->common.items[i].owners);
    free(planner->common.items);
    free(planner->fills.items);
    halo_pool_clear(&planner->pool);
    free(planner);
}

int halo_planner_rounds(const halo_planner *planner) {
    return STEP_CUT - (planner->numbered ? STEP_ENROL : STEP_ASK);
}

static halo_status ask(halo_planner *planner, const halo_mail *inbox, halo_mail *outbox) {
    if (planner->numbered) HALO_TRY(halo_directory_read(planner, inbox));
    for (int group = 0; group < (int)planner->common.count; group++)
        HALO_TRY(halo_planner_entry(planner, group)->grid ? halo_ghosts_ask(planner, group, outbox)
                                                          : halo_directory_ask(planner, group, outbox));
    return halo_faces_announce(planner->spec, outbox);
}

static uint64_t peer_of(const void *link, const void *user) {
    (void)user;
    return (uint64_t)((const halo_link *)link)->peer;
}

static size_t end_of_peer(const halo_link_list *links, size_t first) {
    size_t end = first;
    while (end < links->count && links->items[end].peer == links->items[first].peer) end++;
    return end;
}

/* A letter of terms holds the writer's cuts, then whether each of its sends, and of its receives, fits in place. */
static halo_status write_terms(halo_planner *planner, halo_flow flow, halo_mail *outbox) {
    halo_link_list *links = &planner->traffic[flow].links;
    HALO_TRIM(links);
    HALO_TRY(HALO_SORT(links, peer_of, NULL));
    for (size_t i = 0; i < links->count; i++) {
        halo_link *link = &links->items[i];
        if (link->peer == planner->spec->rank) continue;
        if (!halo_mail_find(outbox, link->peer)) {
            const halo_cuts cuts = planner->cuts(planner->user, link->peer);
            HALO_TRY(halo_mail_write(outbox, link->peer, &cuts, sizeof cuts));
        }
        link->in_place = halo_link_fits_in_place(planner->spec, link, flow);
        HALO_TRY(halo_mail_write(outbox, link->peer, &link->in_place, sizeof link->in_place));
    }
    return HALO_OK;
}

static halo_status serve(halo_planner *planner, const halo_mail *inbox, halo_mail *outbox) {
    HALO_TRY(halo_requests_serve(planner, inbox));
    HALO_TRY(write_terms(planner, HALO_FLOW_SEND, outbox));
    return write_terms(planner, HALO_FLOW_RECV, outbox);
}

static halo_status cut(halo_planner *planner, halo_flow flow, const halo_mail *inbox) {
    halo_traffic *traffic = &planner->traffic[flow];
    for (size_t first = 0, end = 0; first < traffic->links.count; first = end) {
        end = end_of_peer(&traffic->links, first);
        const int peer = traffic->links.items[first].peer;
        if (peer == planner->spec->rank) continue;
        halo_reader letter = halo_letter_open(halo_mail_find(inbox, peer));
        halo_cuts cuts;
        HALO_TRY(halo_note_read(&letter, &cuts, sizeof cuts));
        if (flow == HALO_FLOW_RECV) cuts = planner->cuts(planner->user, peer);
        const size_t bytes = (end - first) * sizeof(bool);
        if (flow == HALO_FLOW_SEND && letter.left > bytes)
            letter = (halo_reader){letter.at + letter.left - bytes, bytes};
        for (size_t i = first; i < end; i++)
            HALO_TRY(halo_note_read(&letter, &traffic->links.items[i].peer_in_place, sizeof(bool)));
        HALO_TRY(halo_traffic_cut(traffic, planner->spec, first, end, cuts));
    }
    return HALO_OK;
}

halo_status halo_planner_step(halo_planner *planner, const halo_mail *inbox, halo_mail *outbox) {
    switch (STEP_CUT - halo_planner_rounds(planner) + planner->steps++) {
    case STEP_ENROL: return halo_directory_enrol(planner, outbox);
    case STEP_ANSWER: return halo_directory_answer(planner, inbox, outbox);
    case STEP_ASK: return ask(planner, inbox, outbox);
    case STEP_SERVE: return serve(planner, inbox, outbox);
    default: HALO_TRY(cut(planner, HALO_FLOW_SEND, inbox)); return cut(planner, HALO_FLOW_RECV, inbox);
    }
}
