/*
 * Signalling between two GPUs. In exchange n, each end of a link runs four kernels in order:
 *
 *   pack into slot n % 2 of the peer;  post n;  await the peer's n;  unpack its own slot n % 2
 *
 * One counter is both signal and credit: an end that has posted n has packed n, and has unpacked n - 1. So once the
 * wait for n is over, the peer's other slot is free for n + 1. The count and the choice of slot are kept on the device,
 * so every exchange is the same launches, which a graph can repeat.
 *
 * A kernel that waits would keep its GPU from a rank that takes turns with it. Such an end has its stream wait for a
 * bell in shared memory instead. docs/signalling.md has the whole protocol, and tests/transport/signal.pml its model.
 */
#ifndef HALO_KERNELS_GPU_SIGNAL_H
#define HALO_KERNELS_GPU_SIGNAL_H

#include "device/device.h"
#include "kernels/gpu_signal_format.h"

/* The text of the kernel. */
const char *halo_gpu_signal_source(void);

/* Compiles and loads it, once for each device. Any thread may ask. */
halo_status halo_gpu_signal_get(halo_device *device, halo_kernel **kernel);

/* Enqueues one launch. A copy reaches any memory that kernels do, and unlike the driver's never makes the host wait. */
halo_status halo_gpu_signal_launch(halo_device *device, halo_kernel *kernel,
                                   const struct halo_gpu_signal_arguments *arguments, void *stream);

#endif
