/* A shadow is a host copy of a block's array. An exchange runs on it, and what that changes is stale. */
#ifndef HALO_RUNTIME_AUDIT_SHADOW_H
#define HALO_RUNTIME_AUDIT_SHADOW_H

#include "plan/spec/fields.h"
#include "runtime/audit/sheets.h"

#include <halo/audit.h>

/* It starts zeroed. */
typedef struct {
    halo_view view;
    int field, block, patch;
    int64_t origin[HALO_MAX_DIMS]; /* the global index of the view's first element */
    int nboxes;
    halo_box boxes[2 * HALO_MAX_DIMS]; /* all that an exchange may write */
    char *before, *after;              /* the elements of those, box by box in index order */
} halo_shadow;

/* Copies an array of a spec that is not empty. `device` holds it, unless it is a host array. */
halo_status halo_shadow_take(halo_shadow *shadow, const halo_spec *spec, int array, halo_fetcher *fetcher,
                             halo_device *device);
void halo_shadow_clear(halo_shadow *shadow);

/* It starts zeroed. */
typedef struct {
    halo_stale stale; /* without the rank and the owner */
    halo_datatype type;
    int ndim;
    char is[16], should_be[16];
} halo_finding;

/* After the exchange: adds its stale elements to a finding, whose first one it replaces if it has an earlier one. */
void halo_shadow_compare(const halo_shadow *shadow, halo_finding *finding);

/* The numbers by which stale elements are ordered. */
enum { HALO_STALE_KEYS = 2 + HALO_MAX_DIMS };
void halo_stale_keys(const halo_stale *stale, int64_t keys[HALO_STALE_KEYS]);

#endif
