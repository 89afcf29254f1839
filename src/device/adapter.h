/* What a vendor's adapter gives to device.c, and what the adapters share. */
#ifndef HALO_DEVICE_ADAPTER_H
#define HALO_DEVICE_ADAPTER_H

#include "device/loader.h"
#include "device/ops.h"

/* Tells one halo_device from another. */
typedef struct {
    int ordinal;       /* -1 for no device */
    void *context;     /* CUDA's; NULL on HIP */
    uint64_t lifetime; /* changes when a context is reset, or another is made at its address */
} halo_place;

typedef struct {
    halo_device device;
    halo_place place;
} halo_placed_device;

/* All but `compile` need `loader` to be ready. */
typedef struct {
    const char *name;
    halo_vendor vendor;
    const halo_device_ops *ops;
    halo_loader *loader;

    /* Starts the runtime. */
    halo_status (*count)(int *count);
    halo_status (*pci_id)(int ordinal, char id[32]);

    /* Each leaves `place` alone where there is no device: for host memory, or if the program has chosen none. */
    halo_status (*place_of_address)(const void *data, halo_place *place);
    halo_status (*place_of_thread)(halo_place *place);

    halo_status (*place_of_ordinal)(int ordinal, halo_place *place);
    halo_status (*make_current)(const halo_place *place);

    /* Fills in the name, the architecture and the abilities. */
    halo_status (*describe)(halo_device *device);
    halo_status (*compile)(const char *architecture, const char *source, halo_code *code);
} halo_adapter;

/* The two tables, from static functions that each adapter names alike. */
#define HALO_ADAPTER_OPS(its_batch)                                                                                    \
    {                                                                                                                  \
        .enter = enter, .leave = leave, .alloc = memory_alloc, .free = memory_free, .pin = pin, .unpin = unpin,        \
        .is_plain = is_plain, .copy = copy, .stream_create = stream_create, .stream_destroy = stream_destroy,          \
        .stream_query = stream_query, .synchronize = synchronize, .stream_is_capturing = stream_is_capturing,          \
        .stream_wait_event = stream_wait_event, .stream_write_flag = stream_write_flag,                                \
        .stream_wait_flag = stream_wait_flag, .stream_batch = (its_batch), .event_create = event_create,               \
        .event_destroy = event_destroy, .event_record = event_record, .event_query = event_query,                      \
        .kernel_build = kernel_build, .kernel_compile = kernel_compile, .kernel_load = kernel_load,                    \
        .kernel_launch = kernel_launch, .ipc_export = ipc_export, .ipc_open = ipc_open, .ipc_close = ipc_close         \
    }
#define HALO_ADAPTER(its_name, its_vendor, its_ops, its_loader, its_compiler)                                          \
    {                                                                                                                  \
        .name = (its_name), .vendor = (its_vendor), .ops = (its_ops), .loader = (its_loader), .count = count_devices,  \
        .pci_id = pci_id, .place_of_address = place_of_address, .place_of_thread = place_of_thread,                    \
        .place_of_ordinal = place_of_ordinal, .make_current = make_current, .describe = describe,                      \
        .compile = (its_compiler)                                                                                      \
    }

/* After HALO_ADAPTER_SCOPE, HALO_WITHIN() evaluates a status with the device current. It does not nest. */
#define HALO_ADAPTER_SCOPE                                                                                             \
    static _Thread_local halo_scope call_scope;                                                                        \
    static halo_status leave_with(halo_status status) {                                                                \
        leave(&call_scope);                                                                                            \
        return status;                                                                                                 \
    }
#define HALO_WITHIN(device, status) (enter(device, &call_scope) == HALO_OK ? leave_with(status) : HALO_ERR_DEVICE)

extern const halo_adapter halo_cuda_adapter, halo_hip_adapter;

halo_status halo_nvrtc_compile(const char *architecture, const char *source, halo_code *code);
halo_status halo_hiprtc_compile(const char *architecture, const char *source, halo_code *code);

/* As halo_nvrtc_compile() for a GPU's "sm_XY", but gives PTX for the driver to finish if NVRTC is older than it. */
halo_status halo_nvrtc_compile_for(const halo_device *device, const char *source, halo_code *code);

/* The failure of a vendor's call. `reason` may be NULL. */
halo_status halo_adapter_fail(const char *call, int result, const char *reason, bool out_of_memory);

/* The refusal of the default stream during the capture of a stream that is tied to it. */
halo_status halo_adapter_refuse_default_stream(void);

/* Adds the size to the error message of a failed allocation. */
halo_status halo_adapter_allocated(halo_status status, halo_space space, size_t bytes);

/* Makes room for `size` bytes of code, or of a log. */
halo_status halo_code_alloc(halo_code *code, size_t size);

/* Adds a compiler's log to the error message of its failure, and frees the log. */
halo_status halo_code_fail(halo_status status, const char *architecture, halo_code *log);

#endif
