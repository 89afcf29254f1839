/* The vendors' run-time compilers, NVRTC and hiprtc. They need no GPU. */
#ifndef HALO_DEVICE_COMPILER_H
#define HALO_DEVICE_COMPILER_H

#include "device/ops.h"

/*
 * "sm_90" gives a cubin, "compute_90" PTX text, and "gfx90a" a code object. Arithmetic is never contracted.
 * HALO_ERR_UNSUPPORTED says that the compiler was not built or does not load; HALO_ERR_DEVICE quotes its log.
 */
halo_status halo_device_compile(halo_vendor vendor, const char *architecture, const char *source, halo_code *code);

#endif
