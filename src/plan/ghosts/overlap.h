/* Refusing a spec whose ghosts, faces and lists lie over one another. */
#ifndef HALO_PLAN_GHOSTS_OVERLAP_H
#define HALO_PLAN_GHOSTS_OVERLAP_H

#include "plan/spec/spec.h"

/*
 * The overlaps that show without any peer, and so must be found before a mismatch is: those among a forward plan's
 * ghosts, faces and lists. What else a plan reads or writes depends on what its peers ask for.
 */
halo_status halo_spec_check_overlap(const halo_spec *spec);

#endif
