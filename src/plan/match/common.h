/* The fields that every rank adds, in the same order: those on grids, and the numbered ones. */
#ifndef HALO_PLAN_MATCH_COMMON_H
#define HALO_PLAN_MATCH_COMMON_H

#include "plan/spec/fields.h"
#include "plan/spec/spec.h"

#include <stdlib.h>

/* A field's place among them is its group. */
typedef struct {
    const halo_spec *spec;
    HALO_ARRAY(int) fields;
    bool numbered; /* one of them is */
} halo_common;

/* Release with free(common->fields.items), also after a failure. */
halo_status halo_common_list(const halo_spec *spec, halo_common *common);

/* The group whose arrays fill this one's: that of its source, or itself. */
int halo_common_giver(const halo_common *common, int group);

/* The group of a field that is among them. */
int halo_common_group(const halo_common *common, int field);

static inline int halo_common_count(const halo_common *common) {
    return (int)common->fields.count;
}

static inline const halo_spec_entry *halo_common_entry(const halo_common *common, int group) {
    return common->spec->fields.items[common->fields.items[group]];
}

#endif
