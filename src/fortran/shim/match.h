/* Which of a plan's fields the arrays of a start or a finish stand for. */
#ifndef HALO_FORTRAN_SHIM_MATCH_H
#define HALO_FORTRAN_SHIM_MATCH_H

#include "fortran/shim/binding.h"

/*
 * Takes the arrays in order. One that is laid out like the first field not yet accounted for is offered to that
 * field. Any other must hold fields as sections, where they are bound, and accounts for those. An absent one passes
 * over a field. No field may be left over, unless the call has no room for more arrays.
 */
bool halo_f08_match(const halo_f08_plan *plan, int narrays, const halo_f08_descriptor *const arrays[]);

#endif
