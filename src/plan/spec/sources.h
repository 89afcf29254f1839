/* Fields that are filled from other fields. */
#ifndef HALO_PLAN_SPEC_SOURCES_H
#define HALO_PLAN_SPEC_SOURCES_H

#include "plan/spec/fields.h"

halo_status halo_spec_set_source(halo_spec *spec, int field, int source);

bool halo_spec_has_source(const halo_spec *spec);

/* Refuses a field that does not fit its source, as far as this rank can tell. */
halo_status halo_spec_check_source(const halo_spec_entry *entry);

/* Drops the settings of a grid field that a move of it alone cannot follow: sums, and ghosts that need a partner. */
void halo_spec_stand_alone(halo_spec *spec, int field);

/* The field whose arrays fill this one's: its source, or itself. */
static inline const halo_spec_entry *halo_entry_giver(const halo_spec_entry *entry) {
    return entry->source ? entry->source : entry;
}

#endif
