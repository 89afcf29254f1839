/* From each rank's stale elements to the first of all, its owner, and the words for it. */
#ifndef HALO_RUNTIME_AUDIT_VERDICT_H
#define HALO_RUNTIME_AUDIT_VERDICT_H

#include "comm/group.h"
#include "runtime/audit/shadow.h"

/* Collective, and an agreement on `status`. Replaces this rank's finding in the fields of `spec` by that of all. */
halo_status halo_finding_share(halo_group *group, halo_status status, const halo_spec *spec, halo_finding *finding);

/* Returns HALO_ERR_STATE, with a message that describes a finding. */
halo_status halo_finding_raise(const halo_spec *spec, const halo_finding *finding);

#endif
