/* The inside of a spec. */
#ifndef HALO_PLAN_SPEC_FIELDS_H
#define HALO_PLAN_SPEC_FIELDS_H

#include "plan/spec/grid_field.h"
#include "plan/spec/types.h"

typedef struct {
    int64_t nowned, nghosts;
    const int64_t *owned, *ghosts;
} halo_numbering;

typedef struct halo_spec_entry {
    halo_field_info info;
    char number_label[24], *name_label;
    halo_datatype type; /* 0 if this rank has no view to tell */
    int nfurther;
    int64_t further[HALO_MAX_DIMS];
    halo_grid_field *grid;
    halo_numbering numbering;
    const struct halo_spec_entry *source; /* that fills all of it, or NULL */
    bool is_source;
    int number; /* only of a source */
} halo_spec_entry;

/* A face, or one list of a list field. */
typedef struct {
    int field, peer, tag;
    const int64_t *index; /* NULL for a face */
    int64_t count;        /* of indices */
    bool consecutive;     /* each index is one more than the last */
} halo_face;

typedef HALO_ARRAY(halo_face) halo_face_list;

struct halo_spec {
    int rank, nranks;
    halo_op reverse; /* 0 for a forward plan */
    HALO_ARRAY(halo_spec_entry *) fields;
    HALO_ARRAY(halo_array) arrays;
    halo_face_list faces[2]; /* by flow; none for HALO_PEER_NONE */
    halo_pool pool;
};

static inline const char *halo_op_name(halo_op op) {
    return op == HALO_OP_SUM ? "SUM" : op == HALO_OP_MIN ? "MIN" : "MAX";
}

static inline const char *halo_entry_label(const halo_spec_entry *entry) {
    return entry->name_label ? entry->name_label : entry->number_label;
}

/* On failure, puts the field's label before the error message. The field may be the one that is being added. */
halo_status halo_spec_blame(const halo_spec *spec, int field, halo_status status);

bool halo_entries_are_consecutive(const int64_t index[], int64_t count);

/* Checks a view that will be used. */
halo_status halo_spec_check_view(const halo_view *view);

/* Notes the type of a view, and its axes after the first `leading`. */
void halo_spec_note_element(halo_spec_entry *entry, const halo_view *view, int leading);

/* Appends a field, with `entry->info.narrays` arrays that are still ignored, or changes nothing. */
halo_status halo_spec_append(halo_spec *spec, const halo_spec_entry *entry, halo_array **arrays);

/* Refuses a field of another kind. `wanted` describes the right one. */
halo_status halo_spec_find(const halo_spec *spec, int field, halo_field_kind kind, const char *wanted,
                           halo_spec_entry **entry);

static inline halo_status halo_spec_find_grid(const halo_spec *spec, int field, halo_spec_entry **entry) {
    return halo_spec_find(spec, field, HALO_FIELD_GRID, "a field on a grid", entry);
}

/* Refuses a type that has no sign. `use` says what needs one. */
halo_status halo_entry_check_signed(const halo_spec_entry *entry, const char *use);

#endif
