/* Adding real and complex numbers to exact sums, at nearly the speed of a plain sum. */
#ifndef HALO_RUNTIME_AUDIT_REALS_H
#define HALO_RUNTIME_AUDIT_REALS_H

#include "runtime/audit/exact.h"

/* Adds a host view that is not empty. Imaginary parts go to `sums[1]`. It leaves the floating-point state as it was. */
void halo_exact_add_reals(halo_exact sums[2], const halo_view *view);

#endif
