/* Pointing a plan at other arrays. Only the addresses of its slots change. */
#ifndef HALO_RUNTIME_API_REBIND_H
#define HALO_RUNTIME_API_REBIND_H

#include "runtime/api/handles.h"

/*
 * Ends a series of rebinds, which are checked together because the arrays may overlap in between. If the faces of a
 * reverse plan now overlap in another way than its program allows for, it gets another program.
 */
halo_status halo_plan_accept_arrays(halo_plan *plan);

#endif
