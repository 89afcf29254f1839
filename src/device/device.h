/* Finding GPUs, and marking ranges for their profilers. */
#ifndef HALO_DEVICE_DEVICE_H
#define HALO_DEVICE_DEVICE_H

#include "device/ops.h"

/*
 * The device that holds a device or managed allocation, or NULL for any other address. It asks only a runtime
 * that the process has loaded, loads none, and takes some tens of nanoseconds where there is none.
 */
halo_status halo_device_of(const void *data, halo_device **device);

/* False if halo_device_of() would give NULL for every address, at the cost of one such call. */
bool halo_device_may_hold_any(void);

/*
 * The calling thread's current device, else the selected one, else the first. It prefers a runtime that the
 * process has loaded, and loads one otherwise. HALO_ERR_UNSUPPORTED says that none was built, loads or has a GPU.
 */
halo_status halo_device_current(halo_device **device);

/*
 * To be called before the host touches arrays in a call that was given `stream`. Where the current GPU's kernels can
 * write the host's memory, it waits for that stream, and moves the work in flight meanwhile. It loads no runtime.
 * A stream that is being captured is HALO_ERR_UNSUPPORTED there.
 */
halo_status halo_device_await_writers(void *stream);

enum { HALO_MAX_DEVICES = 64 };

/* The PCI addresses of the visible GPUs, without making a context on any. Fails as halo_device_current(). */
halo_status halo_device_list(int *count, char pci_ids[HALO_MAX_DEVICES][32]);

/* Makes a GPU of that list current for the calling thread, unless the program has chosen one. */
halo_status halo_device_select(int ordinal);

/* A named range for an attached NVTX or ROCTx profiler. Without one, these return at once. */
void halo_range_push(const char *name);
void halo_range_pop(void);

#endif
