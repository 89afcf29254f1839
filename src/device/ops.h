/*
 * One typed table of GPU operations, behind which CUDA and HIP look the same. The vendors' libraries are loaded
 * with dlopen. Every operation may be called from any thread, works on the device that it is given, and leaves the
 * thread's current device as it found it. A failure is HALO_ERR_DEVICE or HALO_ERR_MEMORY, with an error message.
 */
#ifndef HALO_DEVICE_OPS_H
#define HALO_DEVICE_OPS_H

#include "core/status.h"

#include <stdbool.h>

typedef struct halo_device halo_device;
typedef struct halo_event halo_event;
typedef struct halo_kernel halo_kernel;

typedef enum { HALO_VENDOR_CUDA = 1, HALO_VENDOR_HIP } halo_vendor;

typedef enum {
    HALO_SPACE_DEVICE, /* a plain allocation, which IPC can export */
    HALO_SPACE_PINNED, /* host memory that is coherent with the device, and has the same address there */
    HALO_SPACE_POLLED  /* as HALO_SPACE_DEVICE, but a running kernel sees what another GPU writes there */
} halo_space;

typedef struct {
    unsigned char bytes[64];
} halo_ipc_handle;

/* Released by free(code.bytes). A zero follows the `size` bytes. */
typedef struct {
    char *bytes;
    size_t size;
} halo_code;

/* An IPC handle shows a peer all the pages of this size that its allocation touches. */
enum { HALO_IPC_GRANULE = 2 << 20 };

/* What it takes to undo an `enter`. */
typedef struct {
    const halo_device *outer;
    int previous; /* -1 if the device was current already */
} halo_scope;

/* One step of a batch: a write of a flag, or a wait until it is at least `value`. */
typedef struct {
    uint32_t *flag;
    uint32_t value;
    bool waits;
} halo_flag_step;

/* A stream is the vendor's handle as users pass it; NULL is the default stream. */
typedef struct {
    /* Keeps the device current on this thread, as a GPU-aware MPI needs it, and saves each operation from asking. */
    halo_status (*enter)(halo_device *device, halo_scope *scope);
    void (*leave)(const halo_scope *scope);

    /* Aligned to 256 bytes. Freeing may wait for the whole device. */
    halo_status (*alloc)(halo_device *device, halo_space space, size_t bytes, void **data);
    halo_status (*free)(halo_device *device, halo_space space, void *data);

    /* Pins whole pages of the host's, and gives their address on the device. Unpinning may wait for the device. */
    halo_status (*pin)(halo_device *device, void *pages, size_t bytes, void **on_device);
    halo_status (*unpin)(halo_device *device, void *pages);

    /* Whether `data` is known to lie in a plain allocation: not in pool, virtual, managed or host memory. */
    halo_status (*is_plain)(halo_device *device, const void *data, bool *plain);

    /* In stream order. It only enqueues if one end is device memory, and the other device or pinned memory. */
    halo_status (*copy)(halo_device *device, void *to, const void *from, size_t bytes, void *stream);

    /* Of the highest priority, and not tied to the default stream. */
    halo_status (*stream_create)(halo_device *device, void **stream);
    halo_status (*stream_destroy)(halo_device *device, void *stream);
    halo_status (*stream_wait_event)(halo_device *device, void *stream, halo_event *event);
    halo_status (*stream_query)(halo_device *device, void *stream, bool *idle);
    halo_status (*synchronize)(halo_device *device);

    /* HALO_ERR_UNSUPPORTED, which harms nothing, says that another stream's capture has this one out of use. */
    halo_status (*stream_is_capturing)(halo_device *device, void *stream, bool *capturing);

    /* Flags are in pinned memory. A write follows all that the stream wrote before; a wait is for equality. */
    halo_status (*stream_write_flag)(halo_device *device, void *stream, uint32_t *flag, uint32_t value);
    halo_status (*stream_wait_flag)(halo_device *device, void *stream, uint32_t *flag, uint32_t value);

    /* Only if the device `takes_turns`. The steps run in order, and a graph can capture them. */
    halo_status (*stream_batch)(halo_device *device, void *stream, const halo_flag_step steps[], int count);

    /*
     * An event that was never recorded is done. Once one is done, the host and other GPUs see what preceded it. HIP
     * looks at the stream of its last record, so use it only while that stream exists and has begun no capture since.
     */
    halo_status (*event_create)(halo_device *device, halo_event **event);
    halo_status (*event_destroy)(halo_device *device, halo_event *event);
    halo_status (*event_record)(halo_device *device, halo_event *event, void *stream);
    halo_status (*event_query)(halo_device *device, halo_event *event, bool *done);

    /* Compiles `source` and loads its extern "C" kernel `name` in full. The kernel lives as long as the process. */
    halo_status (*kernel_build)(halo_device *device, const char *source, const char *name, halo_kernel **kernel);

    /* Its two halves. Code serves any device of the same architecture. Loading releases it, also on failure. */
    halo_status (*kernel_compile)(halo_device *device, const char *source, halo_code *code);
    halo_status (*kernel_load)(halo_device *device, halo_code code, const char *name, halo_kernel **kernel);

    /* A one-dimensional launch of a kernel with one parameter, a structure of `bytes` bytes that is read now. */
    halo_status (*kernel_launch)(halo_device *device, halo_kernel *kernel, uint32_t blocks, uint32_t threads,
                                 const void *parameter, size_t bytes, void *stream);

    /* `data` starts an allocation. A process opens a handle once, and never its own. Closing waits for the device. */
    halo_status (*ipc_export)(halo_device *device, void *data, halo_ipc_handle *handle);
    halo_status (*ipc_open)(halo_device *device, const halo_ipc_handle *handle, void **data);
    halo_status (*ipc_close)(halo_device *device, void *data);
} halo_device_ops;

/* One GPU, in the context that the program uses for it. There is one object for each, which is never freed. */
struct halo_device {
    const halo_device_ops *ops;
    halo_vendor vendor;
    int ordinal;
    bool has_flags;        /* whether streams can write and wait for flags */
    bool takes_turns;      /* it runs the kernels of one process at a time */
    bool reaches_pageable; /* its kernels can use the memory of malloc */
    char name[128];
    char architecture[64]; /* such as "sm_90" or "gfx90a" */
    char pci_id[32];       /* such as "0000:3b:00.0" */
};

#endif
