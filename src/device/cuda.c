/* The adapter for CUDA's driver API. */
#include "device/adapter.h"

#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* clang-format off */
#if CUDA_VERSION >= 12000
#define FUNCTIONS_OF_12(X) X(cuCtxGetId)
#else
#define FUNCTIONS_OF_12(X)
#endif

#define FUNCTIONS(X)                                                                                                   \
    X(cuInit) X(cuGetErrorName) X(cuPointerGetAttributes) X(cuThreadExchangeStreamCaptureMode)                         \
    X(cuDeviceGetCount) X(cuDeviceGet) X(cuDeviceGetName) X(cuDeviceGetAttribute) X(cuDeviceGetPCIBusId)               \
    X(cuDevicePrimaryCtxRetain) X(cuCtxGetCurrent) X(cuCtxSetCurrent) X(cuCtxPushCurrent) X(cuCtxPopCurrent)           \
    X(cuCtxGetDevice) X(cuCtxGetStreamPriorityRange) X(cuCtxSynchronize)                                               \
    X(cuMemAlloc) X(cuMemFree) X(cuMemHostAlloc) X(cuMemFreeHost) X(cuMemcpyAsync)                                     \
    X(cuStreamCreateWithPriority) X(cuStreamDestroy) X(cuStreamIsCapturing) X(cuStreamWaitEvent)                       \
    X(cuMemHostRegister) X(cuMemHostUnregister) X(cuMemHostGetDevicePointer)                                           \
    X(cuStreamWriteValue32) X(cuStreamWaitValue32) X(cuStreamBatchMemOp) X(cuStreamQuery)                              \
    X(cuEventCreate) X(cuEventDestroy) X(cuEventRecord) X(cuEventQuery)                                                \
    X(cuModuleLoadData) X(cuModuleUnload) X(cuModuleGetFunction) X(cuLaunchKernel)                                     \
    X(cuIpcGetMemHandle) X(cuIpcOpenMemHandle) X(cuIpcCloseMemHandle) FUNCTIONS_OF_12(X)

static struct { FUNCTIONS(HALO_MEMBER) } cuda;
static const char *const symbols[] = {FUNCTIONS(HALO_SYMBOL) NULL};
/* clang-format on */

static const char *const files[] = {"libcuda.so.1", NULL};
static halo_loader loader = {files, NULL, symbols, &cuda, false};

_Static_assert(sizeof(CUipcMemHandle) == sizeof(halo_ipc_handle), "a handle is copied whole");

static halo_status check(CUresult result, const char *call) {
    if (result == CUDA_SUCCESS) return HALO_OK;
    const char *reason = result == CUDA_ERROR_STUB_LIBRARY ? "this libcuda is the toolkit's stub, not a driver" : NULL;
    if (!reason) cuda.cuGetErrorName(result, &reason);
    return halo_adapter_fail(call, (int)result, reason, result == CUDA_ERROR_OUT_OF_MEMORY);
}

#define CALL(function, ...) check(cuda.function(__VA_ARGS__), #function)

static _Thread_local const halo_device *entered;

static halo_status enter(halo_device *device, halo_scope *scope) {
    CUcontext wanted = ((const halo_placed_device *)device)->place.context, current = wanted;
    if (entered != device) HALO_TRY(CALL(cuCtxGetCurrent, &current));
    if (current != wanted) HALO_TRY(CALL(cuCtxPushCurrent, wanted));
    *scope = (halo_scope){entered, current != wanted ? 0 : -1};
    entered = device;
    return HALO_OK;
}

static void leave(const halo_scope *scope) {
    CUcontext popped = NULL;
    if (scope->previous >= 0) cuda.cuCtxPopCurrent(&popped);
    entered = scope->outer;
}

HALO_ADAPTER_SCOPE

#define CALL_ON(device, function, ...) HALO_WITHIN(device, check(cuda.function(__VA_ARGS__), #function))

static CUdeviceptr address(const void *data) {
    return (CUdeviceptr)(uintptr_t)data;
}

static void *pointer(CUdeviceptr data) {
    return (void *)(uintptr_t)data;
}

static halo_status memory_alloc(halo_device *device, halo_space space, size_t bytes, void **data) {
    const unsigned pinning = CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP;
    CUdeviceptr plain = 0;
    void *pinned = NULL;
    const halo_status status = space != HALO_SPACE_PINNED ? CALL_ON(device, cuMemAlloc, &plain, bytes)
                                                          : CALL_ON(device, cuMemHostAlloc, &pinned, bytes, pinning);
    if (status == HALO_OK) *data = pinned ? pinned : pointer(plain);
    return halo_adapter_allocated(status, space, bytes);
}

static halo_status memory_free(halo_device *device, halo_space space, void *data) {
    if (!data) return HALO_OK;
    if (space != HALO_SPACE_PINNED) return CALL_ON(device, cuMemFree, address(data));
    return CALL_ON(device, cuMemFreeHost, data);
}

static halo_status unpin(halo_device *device, void *pages) {
    return CALL_ON(device, cuMemHostUnregister, pages);
}

static halo_status pin(halo_device *device, void *pages, size_t bytes, void **on_device) {
    CUdeviceptr mapped = 0;
    HALO_TRY(CALL_ON(device, cuMemHostRegister, pages, bytes, CU_MEMHOSTREGISTER_DEVICEMAP));
    const halo_status status = CALL_ON(device, cuMemHostGetDevicePointer, &mapped, pages, 0);
    if (status == HALO_OK) *on_device = pointer(mapped);
    if (status != HALO_OK) (void)unpin(device, pages);
    return status;
}

static halo_status is_plain(halo_device *device, const void *data, bool *plain) {
    (void)device;
    unsigned exportable = 0;
    CUpointer_attribute wanted = CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE;
    HALO_TRY(CALL(cuPointerGetAttributes, 1, &wanted, (void *[]){&exportable}, address(data)));
    *plain = exportable != 0;
    return HALO_OK;
}

static halo_status copy(halo_device *device, void *to, const void *from, size_t bytes, void *stream) {
    return CALL_ON(device, cuMemcpyAsync, address(to), address(from), bytes, stream);
}

static halo_status stream_create(halo_device *device, void **stream) {
    int least = 0, greatest = 0;
    CUstream made = NULL;
    HALO_TRY(CALL_ON(device, cuCtxGetStreamPriorityRange, &least, &greatest));
    HALO_TRY(CALL_ON(device, cuStreamCreateWithPriority, &made, CU_STREAM_NON_BLOCKING, greatest));
    *stream = made;
    return HALO_OK;
}

static halo_status stream_destroy(halo_device *device, void *stream) {
    return CALL_ON(device, cuStreamDestroy, stream);
}

static halo_status synchronize(halo_device *device) {
    return HALO_WITHIN(device, check(cuda.cuCtxSynchronize(), "cuCtxSynchronize"));
}

static halo_status check_capture(CUresult result) {
    if (result == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT) return halo_adapter_refuse_default_stream();
    return check(result, "cuStreamIsCapturing");
}

static halo_status stream_is_capturing(halo_device *device, void *stream, bool *capturing) {
    CUstreamCaptureStatus state = CU_STREAM_CAPTURE_STATUS_NONE;
    HALO_TRY(HALO_WITHIN(device, check_capture(cuda.cuStreamIsCapturing(stream, &state))));
    *capturing = state != CU_STREAM_CAPTURE_STATUS_NONE;
    return HALO_OK;
}

static halo_status stream_wait_event(halo_device *device, void *stream, halo_event *event) {
    return CALL_ON(device, cuStreamWaitEvent, stream, (CUevent)event, 0);
}

static halo_status stream_write_flag(halo_device *device, void *stream, uint32_t *flag, uint32_t value) {
    return CALL_ON(device, cuStreamWriteValue32, stream, address(flag), value, CU_STREAM_WRITE_VALUE_DEFAULT);
}

static halo_status stream_wait_flag(halo_device *device, void *stream, uint32_t *flag, uint32_t value) {
    return CALL_ON(device, cuStreamWaitValue32, stream, address(flag), value, CU_STREAM_WAIT_VALUE_EQ);
}

static halo_status stream_batch(halo_device *device, void *stream, const halo_flag_step steps[], int count) {
    enum { MOST = 255 };
    for (int first = 0; first < count; first += MOST) {
        CUstreamBatchMemOpParams batch[MOST];
        const int size = count - first < MOST ? count - first : MOST;
        memset(batch, 0, (size_t)size * sizeof batch[0]);
        for (int i = 0; i < size; i++) {
            const halo_flag_step *step = &steps[first + i];
            if (step->waits)
                batch[i].waitValue = (struct CUstreamMemOpWaitValueParams_st){CU_STREAM_MEM_OP_WAIT_VALUE_32,
                                                                              address(step->flag),
                                                                              {step->value},
                                                                              .flags = CU_STREAM_WAIT_VALUE_GEQ};
            else
                batch[i].writeValue = (struct CUstreamMemOpWriteValueParams_st){CU_STREAM_MEM_OP_WRITE_VALUE_32,
                                                                                address(step->flag),
                                                                                {step->value},
                                                                                .flags = CU_STREAM_WRITE_VALUE_DEFAULT};
        }
        HALO_TRY(CALL_ON(device, cuStreamBatchMemOp, stream, (unsigned)size, batch, 0));
    }
    return HALO_OK;
}

static halo_status event_create(halo_device *device, halo_event **event) {
    CUevent made = NULL;
    HALO_TRY(CALL_ON(device, cuEventCreate, &made, CU_EVENT_DISABLE_TIMING));
    *event = (halo_event *)made;
    return HALO_OK;
}

static halo_status event_destroy(halo_device *device, halo_event *event) {
    return CALL_ON(device, cuEventDestroy, (CUevent)event);
}

static halo_status event_record(halo_device *device, halo_event *event, void *stream) {
    return CALL_ON(device, cuEventRecord, (CUevent)event, stream);
}

/* Asks the event, or else the stream. In the default mode, that would break a capture on any other stream. */
static halo_status query(halo_event *event, void *stream, bool *done) {
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    HALO_TRY(CALL(cuThreadExchangeStreamCaptureMode, &mode));
    const CUresult result = event ? cuda.cuEventQuery((CUevent)event) : cuda.cuStreamQuery(stream);
    cuda.cuThreadExchangeStreamCaptureMode(&mode);
    *done = result == CUDA_SUCCESS;
    return result == CUDA_ERROR_NOT_READY ? HALO_OK : check(result, event ? "cuEventQuery" : "cuStreamQuery");
}

static halo_status event_query(halo_device *device, halo_event *event, bool *done) {
    return HALO_WITHIN(device, query(event, NULL, done));
}

static halo_status stream_query(halo_device *device, void *stream, bool *idle) {
    return HALO_WITHIN(device, query(NULL, stream, idle));
}

/* Under lazy loading, asking for the function is what loads it. */
static halo_status module_load(const halo_code *code, const char *name, halo_kernel **kernel) {
    CUmodule module = NULL;
    CUfunction function = NULL;
    HALO_TRY(CALL(cuModuleLoadData, &module, code->bytes));
    const halo_status status = CALL(cuModuleGetFunction, &function, module, name);
    if (status == HALO_OK) {
        *kernel = (halo_kernel *)function;
    } else {
        cuda.cuModuleUnload(module);
    }
    return status;
}

static halo_status kernel_load(halo_device *device, halo_code code, const char *name, halo_kernel **kernel) {
    const halo_status status = HALO_WITHIN(device, module_load(&code, name, kernel));
    free(code.bytes);
    return status;
}

static halo_status kernel_compile(halo_device *device, const char *source, halo_code *code) {
    return halo_nvrtc_compile_for(device, source, code);
}

static halo_status kernel_build(halo_device *device, const char *source, const char *name, halo_kernel **kernel) {
    halo_code code;
    HALO_TRY(kernel_compile(device, source, &code));
    return kernel_load(device, code, name, kernel);
}

static halo_status kernel_launch(halo_device *device, halo_kernel *kernel, uint32_t blocks, uint32_t threads,
                                 const void *parameter, size_t bytes, void *stream) {
    (void)bytes;
    void *parameters[] = {(void *)parameter};
    return CALL_ON(device, cuLaunchKernel, (CUfunction)kernel, blocks, 1, 1, threads, 1, 1, 0, stream, parameters,
                   NULL);
}

static halo_status ipc_export(halo_device *device, void *data, halo_ipc_handle *handle) {
    CUipcMemHandle exported = {{0}};
    HALO_TRY(CALL_ON(device, cuIpcGetMemHandle, &exported, address(data)));
    memcpy(handle, &exported, sizeof exported);
    return HALO_OK;
}

static halo_status ipc_open(halo_device *device, const halo_ipc_handle *handle, void **data) {
    CUipcMemHandle exported;
    CUdeviceptr opened = 0;
    memcpy(&exported, handle, sizeof exported);
    HALO_TRY(CALL_ON(device, cuIpcOpenMemHandle, &opened, exported, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS));
    *data = pointer(opened);
    return HALO_OK;
}

static halo_status ipc_close(halo_device *device, void *data) {
    return CALL_ON(device, cuIpcCloseMemHandle, address(data));
}

static halo_status count_devices(int *count) {
    HALO_TRY(CALL(cuInit, 0));
    return CALL(cuDeviceGetCount, count);
}

static halo_status pci_id(int ordinal, char id[32]) {
    CUdevice gpu = 0;
    HALO_TRY(CALL(cuDeviceGet, &gpu, ordinal));
    return CALL(cuDeviceGetPCIBusId, id, 32, gpu);
}

static halo_status place_of_context(int ordinal, CUcontext context, halo_place *place) {
    unsigned long long lifetime = 0;
#if CUDA_VERSION >= 12000
    HALO_TRY(CALL(cuCtxGetId, context, &lifetime));
#endif
    *place = (halo_place){ordinal, context, lifetime};
    return HALO_OK;
}

static halo_status place_of_thread(halo_place *place) {
    CUcontext context = NULL;
    CUdevice gpu = 0; /* a device's handle is its ordinal */
    HALO_TRY(CALL(cuCtxGetCurrent, &context));
    if (!context) return HALO_OK;
    HALO_TRY(CALL(cuCtxGetDevice, &gpu));
    return place_of_context(gpu, context, place);
}

/* The primary context, which is the one that the CUDA runtime uses. It is never released. */
static halo_status place_of_ordinal(int ordinal, halo_place *place) {
    CUdevice gpu = 0;
    CUcontext context = NULL;
    HALO_TRY(CALL(cuDeviceGet, &gpu, ordinal));
    HALO_TRY(CALL(cuDevicePrimaryCtxRetain, &context, gpu));
    return place_of_context(ordinal, context, place);
}

static halo_status place_of_address(const void *data, halo_place *place) {
    unsigned type = 0, managed = 0;
    int ordinal = -1;
    CUcontext context = NULL;
    CUpointer_attribute wanted[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                    CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_CONTEXT};
    void *values[] = {&type, &managed, &ordinal, &context};
    const CUresult result = cuda.cuPointerGetAttributes(4, wanted, values, address(data));
    /* A driver that is not running has given out no memory. */
    if (result == CUDA_ERROR_NOT_INITIALIZED || result == CUDA_ERROR_DEINITIALIZED ||
        result == CUDA_ERROR_STUB_LIBRARY || result == CUDA_ERROR_NO_DEVICE) {
        return HALO_OK;
    }
    HALO_TRY(check(result, "cuPointerGetAttributes"));
    if (type != CU_MEMORYTYPE_DEVICE && !managed) return HALO_OK;
    if (context) return place_of_context(ordinal, context, place);

    /* Pools and virtual memory belong to a device, and to none of its contexts. */
    HALO_TRY(place_of_thread(place));
    return place->ordinal == ordinal ? HALO_OK : place_of_ordinal(ordinal, place);
}

static halo_status make_current(const halo_place *place) {
    return CALL(cuCtxSetCurrent, place->context);
}

static halo_status describe(halo_device *device) {
    CUdevice gpu = 0;
    int major = 0, minor = 0, flags = 0, pageable = 0;
    HALO_TRY(CALL(cuDeviceGet, &gpu, device->ordinal));
    HALO_TRY(CALL(cuDeviceGetName, device->name, (int)sizeof device->name, gpu));
    HALO_TRY(CALL(cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, gpu));
    HALO_TRY(CALL(cuDeviceGetAttribute, &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, gpu));
    HALO_TRY(CALL(cuDeviceGetAttribute, &pageable, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, gpu));
#if CUDA_VERSION >= 12000
    /* The 32-bit operations have no attribute of their own; these imply them. */
    HALO_TRY(CALL(cuDeviceGetAttribute, &flags, CU_DEVICE_ATTRIBUTE_CAN_USE_64_BIT_STREAM_MEM_OPS, gpu));
#endif
    snprintf(device->architecture, sizeof device->architecture, "sm_%d%d", major, minor);
    device->has_flags = flags != 0;
    device->takes_turns = true;
    device->reaches_pageable = pageable != 0;
    return HALO_OK;
}

static const halo_device_ops ops = HALO_ADAPTER_OPS(stream_batch);
const halo_adapter halo_cuda_adapter = HALO_ADAPTER("CUDA", HALO_VENDOR_CUDA, halo_nvrtc_compile);
