/* Adding integers to an exact sum. */
#ifndef HALO_RUNTIME_AUDIT_INTEGERS_H
#define HALO_RUNTIME_AUDIT_INTEGERS_H

#include "runtime/audit/exact.h"

/* Adds a host view that is not empty. */
void halo_exact_add_integers(halo_exact *sum, const halo_view *view);

#endif
