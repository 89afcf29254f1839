/* The inside of a planner, and its stages. */
#ifndef HALO_PLAN_PLANNING_H
#define HALO_PLAN_PLANNING_H

#include "plan/link.h"
#include "plan/planner.h"
#include "plan/sort.h"

/* Ghosts that take a constant. */
typedef struct {
    int array;
    halo_box box;
    halo_value value;
} halo_fill;

/* The elements of a link from `begin` up to `end`, which lie in a message from `offset`. */
typedef struct {
    size_t link;
    int64_t begin, end, offset;
} halo_fragment;

/* The contents of a message: a run of fragments. */
typedef struct {
    int peer;
    int64_t bytes;
    size_t first, count;
    bool alone; /* it holds one fragment, so that an end can be in place */
} halo_parcel;

/* One direction. A pair of ranks has the same links in the same order at both ends, and so has a rank with itself. */
typedef struct {
    halo_link_list links; /* by peer, once they are matched */
    HALO_ARRAY(halo_fragment) fragments;
    HALO_ARRAY(halo_parcel) parcels;
} halo_traffic;

/* A field that every rank adds. Its place among them is its group. */
typedef struct {
    int field;
    halo_keyed *owners; /* while the directory is read: for each numbered ghost, its owner and its entry there */
} halo_common_field;

struct halo_planner {
    const halo_spec *spec;
    halo_cuts_fn *cuts;
    void *user;
    int steps; /* taken so far */
    bool numbered;
    HALO_ARRAY(halo_common_field) common;
    HALO_ARRAY(int64_t) facts[HALO_FACT_SETS];
    halo_traffic traffic[2]; /* by the flow in an exchange */
    HALO_ARRAY(halo_fill) fills;
    halo_pool pool;
};

/* The links that have this flow in a forward plan. */
static inline halo_link_list *halo_planner_links(halo_planner *planner, halo_flow forward) {
    return &planner->traffic[planner->spec->reverse ? forward == HALO_FLOW_SEND : forward].links;
}

static inline const halo_spec_entry *halo_planner_entry(const halo_planner *planner, int group) {
    return planner->spec->fields.items[planner->common.items[group].field];
}

/*
 * The overlaps that show without any peer, and so must be found before a mismatch is: those among a forward plan's
 * ghosts, faces and lists. What else a plan reads or writes depends on what its peers ask for.
 */
halo_status halo_spec_check_overlap(const halo_spec *spec);

halo_status halo_facts_list(halo_planner *planner);

/* The directory of numbered fields takes three steps. The last one ends in requests. */
halo_status halo_directory_enrol(const halo_planner *planner, halo_mail *outbox);
halo_status halo_directory_answer(const halo_planner *planner, const halo_mail *inbox, halo_mail *outbox);
halo_status halo_directory_read(halo_planner *planner, const halo_mail *inbox);
halo_status halo_directory_ask(halo_planner *planner, int group, halo_mail *outbox);

/* Asks the holders for the ghosts and the shared points of a grid field. */
halo_status halo_ghosts_ask(halo_planner *planner, int group, halo_mail *outbox);

/* A letter of requests is a series of notes, each after one byte that gives its kind. */
typedef enum { HALO_NOTE_BOX, HALO_NOTE_ENTRIES, HALO_NOTE_FACE } halo_note_kind;

halo_status halo_note_write(halo_mail *outbox, int peer, halo_note_kind kind, const void *note, size_t bytes);
halo_status halo_note_read(halo_reader *letter, void *note, size_t bytes);

/* Keeps a link, and asks its peer for a box of a block, counted from the block's first point; or for entries. */
halo_status halo_request_box(halo_planner *planner, const halo_link *link, int block, const halo_box *box,
                             halo_mail *outbox);
halo_status halo_request_entries(halo_planner *planner, const halo_link *link, const int64_t entries[],
                                 halo_mail *outbox);

/* Makes a link for each request, and for each face that has its match. */
halo_status halo_requests_serve(halo_planner *planner, const halo_mail *inbox);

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

halo_link halo_face_link(const halo_spec *spec, const halo_face *face);

halo_status halo_faces_announce(const halo_spec *spec, halo_mail *outbox);

/* `theirs` are the peers' notes on faces of the other flow, in the order received. */
halo_status halo_faces_match(halo_planner *planner, halo_flow flow, const halo_face_notes *theirs);

/* Appends the messages for links `first` up to `end`, which are all those of one peer. */
halo_status halo_traffic_cut(halo_traffic *traffic, const halo_spec *spec, size_t first, size_t end, halo_cuts cuts);

#endif
