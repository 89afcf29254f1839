/* The adapter for HIP on AMD GPUs. HIP's ABI changes with its major version, so only the header's is loaded. */
#include "core/alloc.h"
#include "device/adapter.h"

#include <hip/hip_runtime_api.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* clang-format off */
#define FUNCTIONS(X)                                                                                                   \
    X(hipGetErrorName) X(hipGetLastError) X(hipPointerGetAttributes) X(hipThreadExchangeStreamCaptureMode)             \
    X(hipGetDeviceCount) X(hipGetDevice) X(hipSetDevice) X(hipGetDeviceProperties) X(hipDeviceGetAttribute)            \
    X(hipDeviceGetPCIBusId) X(hipDeviceGetStreamPriorityRange)                                                         \
    X(hipMalloc) X(hipFree) X(hipHostMalloc) X(hipHostFree) X(hipMemcpyAsync)                                          \
    X(hipStreamCreateWithPriority) X(hipStreamDestroy) X(hipStreamIsCapturing) X(hipStreamWaitEvent)                   \
    X(hipExtMallocWithFlags) X(hipHostRegister) X(hipHostUnregister) X(hipHostGetDevicePointer) X(hipPeekAtLastError)  \
    X(hipStreamWriteValue32) X(hipStreamWaitValue32) X(hipStreamQuery) X(hipDeviceSynchronize)                         \
    X(hipEventCreateWithFlags) X(hipEventDestroy) X(hipEventRecord) X(hipEventQuery)                                   \
    X(hipModuleLoadData) X(hipModuleUnload) X(hipModuleGetFunction) X(hipModuleLaunchKernel)                           \
    X(hipIpcGetMemHandle) X(hipIpcOpenMemHandle) X(hipIpcCloseMemHandle)

static struct { FUNCTIONS(HALO_MEMBER) } hip;
static const char *const symbols[] = {FUNCTIONS(HALO_SYMBOL) NULL};
/* clang-format on */

static const char *const files[] = {"libamdhip64.so." HALO_STRING(HIP_VERSION_MAJOR), NULL};
static halo_loader loader = {files, HALO_HIP_LIBRARY_DIR, symbols, &hip, false};

_Static_assert(sizeof(hipIpcMemHandle_t) == sizeof(halo_ipc_handle), "a handle is copied whole");

/*
 * HIP keeps a failure for the program's next hipGetLastError(), where halo's do not belong. But some versions keep not
 * every result, and what they hold is then still the program's own.
 */
static hipError_t forget(hipError_t result) {
    if (result != hipSuccess && hip.hipPeekAtLastError() == result) (void)hip.hipGetLastError();
    return result;
}

static halo_status check(hipError_t result, const char *call) {
    if (forget(result) == hipSuccess) return HALO_OK;
    return halo_adapter_fail(call, (int)result, hip.hipGetErrorName(result), result == hipErrorOutOfMemory);
}

#define CALL(function, ...) check(hip.function(__VA_ARGS__), #function)

static _Thread_local const halo_device *entered;

static halo_status enter(halo_device *device, halo_scope *scope) {
    int current = device->ordinal;
    if (entered != device) HALO_TRY(CALL(hipGetDevice, &current));
    if (current != device->ordinal) HALO_TRY(CALL(hipSetDevice, device->ordinal));
    *scope = (halo_scope){entered, current != device->ordinal ? current : -1};
    entered = device;
    return HALO_OK;
}

static void leave(const halo_scope *scope) {
    if (scope->previous >= 0) forget(hip.hipSetDevice(scope->previous));
    entered = scope->outer;
}

HALO_ADAPTER_SCOPE

#define CALL_ON(device, function, ...) HALO_WITHIN(device, check(hip.function(__VA_ARGS__), #function))

static halo_status memory_alloc(halo_device *device, halo_space space, size_t bytes, void **data) {
    const unsigned pinning = hipHostMallocPortable | hipHostMallocMapped | hipHostMallocCoherent;
    void *made = NULL;
    const halo_status status = space == HALO_SPACE_DEVICE ? CALL_ON(device, hipMalloc, &made, bytes)
                               : space == HALO_SPACE_PINNED
                                   ? CALL_ON(device, hipHostMalloc, &made, bytes, pinning)
                                   : CALL_ON(device, hipExtMallocWithFlags, &made, bytes, hipDeviceMallocFinegrained);
    if (status == HALO_OK) *data = made;
    return halo_adapter_allocated(status, space, bytes);
}

static halo_status memory_free(halo_device *device, halo_space space, void *data) {
    if (!data) return HALO_OK;
    if (space != HALO_SPACE_PINNED) return CALL_ON(device, hipFree, data);
    return CALL_ON(device, hipHostFree, data);
}

static halo_status unpin(halo_device *device, void *pages) {
    return CALL_ON(device, hipHostUnregister, pages);
}

static halo_status pin(halo_device *device, void *pages, size_t bytes, void **on_device) {
    HALO_TRY(CALL_ON(device, hipHostRegister, pages, bytes, hipHostRegisterMapped));
    const halo_status status = CALL_ON(device, hipHostGetDevicePointer, on_device, pages, 0);
    if (status != HALO_OK) (void)unpin(device, pages);
    return status;
}

/* HIP's attributes do not tell a plain allocation from a pool's. */
static halo_status is_plain(halo_device *device, const void *data, bool *plain) {
    (void)device, (void)data;
    *plain = false;
    return HALO_OK;
}

static halo_status copy(halo_device *device, void *to, const void *from, size_t bytes, void *stream) {
    return CALL_ON(device, hipMemcpyAsync, to, from, bytes, hipMemcpyDefault, stream);
}

static halo_status stream_create(halo_device *device, void **stream) {
    int least = 0, greatest = 0;
    hipStream_t made = NULL;
    HALO_TRY(CALL_ON(device, hipDeviceGetStreamPriorityRange, &least, &greatest));
    HALO_TRY(CALL_ON(device, hipStreamCreateWithPriority, &made, hipStreamNonBlocking, greatest));
    *stream = made;
    return HALO_OK;
}

static halo_status stream_destroy(halo_device *device, void *stream) {
    return CALL_ON(device, hipStreamDestroy, stream);
}

static halo_status synchronize(halo_device *device) {
    return HALO_WITHIN(device, check(hip.hipDeviceSynchronize(), "hipDeviceSynchronize"));
}

static halo_status check_capture(hipError_t result) {
    const halo_status status = check(result, "hipStreamIsCapturing");
    return result == hipErrorStreamCaptureImplicit ? halo_adapter_refuse_default_stream() : status;
}

static halo_status stream_is_capturing(halo_device *device, void *stream, bool *capturing) {
    hipStreamCaptureStatus state = hipStreamCaptureStatusNone;
    HALO_TRY(HALO_WITHIN(device, check_capture(hip.hipStreamIsCapturing(stream, &state))));
    *capturing = state != hipStreamCaptureStatusNone;
    return HALO_OK;
}

static halo_status stream_wait_event(halo_device *device, void *stream, halo_event *event) {
    return CALL_ON(device, hipStreamWaitEvent, stream, (hipEvent_t)event, 0);
}

static halo_status stream_write_flag(halo_device *device, void *stream, uint32_t *flag, uint32_t value) {
    return CALL_ON(device, hipStreamWriteValue32, stream, flag, value, 0);
}

static halo_status stream_wait_flag(halo_device *device, void *stream, uint32_t *flag, uint32_t value) {
    return CALL_ON(device, hipStreamWaitValue32, stream, flag, value, hipStreamWaitValueEq, UINT32_MAX);
}

static halo_status event_create(halo_device *device, halo_event **event) {
    hipEvent_t made = NULL;
    HALO_TRY(CALL_ON(device, hipEventCreateWithFlags, &made, hipEventDisableTiming | hipEventReleaseToSystem));
    *event = (halo_event *)made;
    return HALO_OK;
}

static halo_status event_destroy(halo_device *device, halo_event *event) {
    return CALL_ON(device, hipEventDestroy, (hipEvent_t)event);
}

static halo_status event_record(halo_device *device, halo_event *event, void *stream) {
    return CALL_ON(device, hipEventRecord, (hipEvent_t)event, stream);
}

/* Asks the event, or else the stream. In the default mode, that would break a capture on any other stream. */
static halo_status query(halo_event *event, void *stream, bool *done) {
    hipStreamCaptureMode mode = hipStreamCaptureModeRelaxed;
    HALO_TRY(CALL(hipThreadExchangeStreamCaptureMode, &mode));
    const hipError_t result = forget(event ? hip.hipEventQuery((hipEvent_t)event) : hip.hipStreamQuery(stream));
    forget(hip.hipThreadExchangeStreamCaptureMode(&mode));
    *done = result == hipSuccess;
    return result == hipErrorNotReady ? HALO_OK : check(result, event ? "hipEventQuery" : "hipStreamQuery");
}

static halo_status event_query(halo_device *device, halo_event *event, bool *done) {
    return HALO_WITHIN(device, query(event, NULL, done));
}

static halo_status stream_query(halo_device *device, void *stream, bool *idle) {
    return HALO_WITHIN(device, query(NULL, stream, idle));
}

static halo_status module_load(const halo_code *code, const char *name, halo_kernel **kernel) {
    hipModule_t module = NULL;
    hipFunction_t function = NULL;
    HALO_TRY(CALL(hipModuleLoadData, &module, code->bytes));
    const halo_status status = CALL(hipModuleGetFunction, &function, module, name);
    if (status == HALO_OK) {
        *kernel = (halo_kernel *)function;
    } else {
        forget(hip.hipModuleUnload(module));
    }
    return status;
}

/* A module points into the code that it was loaded from, so that lives as long as the kernel. */
static halo_status kernel_load(halo_device *device, halo_code code, const char *name, halo_kernel **kernel) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static HALO_ARRAY(char *) loaded;
    pthread_mutex_lock(&lock);
    halo_status status = halo_reserve(&loaded.items, &loaded.capacity, loaded.count + 1, sizeof code.bytes);
    if (status == HALO_OK) status = HALO_WITHIN(device, module_load(&code, name, kernel));
    if (status == HALO_OK) loaded.items[loaded.count++] = code.bytes;
    pthread_mutex_unlock(&lock);
    if (status != HALO_OK) free(code.bytes);
    return status;
}

static halo_status kernel_compile(halo_device *device, const char *source, halo_code *code) {
    return halo_hiprtc_compile(device->architecture, source, code);
}

static halo_status kernel_build(halo_device *device, const char *source, const char *name, halo_kernel **kernel) {
    halo_code code;
    HALO_TRY(kernel_compile(device, source, &code));
    return kernel_load(device, code, name, kernel);
}

/* ROCm 5.2 documents only this way to pass parameters. */
static halo_status kernel_launch(halo_device *device, halo_kernel *kernel, uint32_t blocks, uint32_t threads,
                                 const void *parameter, size_t bytes, void *stream) {
    void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, (void *)parameter, HIP_LAUNCH_PARAM_BUFFER_SIZE, &bytes,
                     HIP_LAUNCH_PARAM_END};
    return CALL_ON(device, hipModuleLaunchKernel, (hipFunction_t)kernel, blocks, 1, 1, threads, 1, 1, 0, stream, NULL,
                   extra);
}

static halo_status ipc_export(halo_device *device, void *data, halo_ipc_handle *handle) {
    hipIpcMemHandle_t exported = {{0}};
    HALO_TRY(CALL_ON(device, hipIpcGetMemHandle, &exported, data));
    memcpy(handle, &exported, sizeof exported);
    return HALO_OK;
}

static halo_status ipc_open(halo_device *device, const halo_ipc_handle *handle, void **data) {
    hipIpcMemHandle_t exported;
    void *opened = NULL;
    memcpy(&exported, handle, sizeof exported);
    HALO_TRY(CALL_ON(device, hipIpcOpenMemHandle, &opened, exported, hipIpcMemLazyEnablePeerAccess));
    *data = opened;
    return HALO_OK;
}

static halo_status ipc_close(halo_device *device, void *data) {
    return CALL_ON(device, hipIpcCloseMemHandle, data);
}

static halo_status count_devices(int *count) {
    return CALL(hipGetDeviceCount, count);
}

static halo_status pci_id(int ordinal, char id[32]) {
    return CALL(hipDeviceGetPCIBusId, id, 32, ordinal);
}

/* Every thread starts on device 0, so HIP cannot tell a choice of that one from none. */
static halo_status place_of_thread(halo_place *place) {
    int ordinal = 0;
    HALO_TRY(CALL(hipGetDevice, &ordinal));
    if (ordinal != 0) place->ordinal = ordinal;
    return HALO_OK;
}

static halo_status place_of_ordinal(int ordinal, halo_place *place) {
    place->ordinal = ordinal;
    return HALO_OK;
}

static halo_status place_of_address(const void *data, halo_place *place) {
    hipPointerAttribute_t found = {0};
    /* A failure here is expected. It may replace the program's own error, which must not then become a success. */
    const bool had_error = hip.hipPeekAtLastError() != hipSuccess;
    const hipError_t result = hip.hipPointerGetAttributes(&found, data);
    if (!had_error) forget(result);
    /* The first is how ROCm 5 answers for memory that it does not know; the others say that there is no GPU. */
    if (result == hipErrorInvalidValue || result == hipErrorNoDevice || result == hipErrorInvalidDevice ||
        result == hipErrorInsufficientDriver || result == hipErrorNotInitialized || result == hipErrorDeinitialized) {
        return HALO_OK;
    }
    HALO_TRY(check(result, "hipPointerGetAttributes"));
#if HIP_VERSION_MAJOR >= 6
    const hipMemoryType type = found.type;
#else
    const hipMemoryType type = found.memoryType;
#endif
    if (type == hipMemoryTypeDevice || found.isManaged) place->ordinal = found.device;
    return HALO_OK;
}

static halo_status make_current(const halo_place *place) {
    return CALL(hipSetDevice, place->ordinal);
}

static halo_status describe(halo_device *device) {
    hipDeviceProp_t properties;
    int flags = 0, pageable = 0;
    HALO_TRY(CALL(hipGetDeviceProperties, &properties, device->ordinal));
    HALO_TRY(CALL(hipDeviceGetAttribute, &flags, hipDeviceAttributeCanUseStreamWaitValue, device->ordinal));
    HALO_TRY(CALL(hipDeviceGetAttribute, &pageable, hipDeviceAttributePageableMemoryAccess, device->ordinal));
    snprintf(device->name, sizeof device->name, "%.*s", (int)sizeof device->name - 1, properties.name);
    /* The whole target, such as gfx90a:sramecc+:xnack-, so that the code matches the device's modes. */
    snprintf(device->architecture, sizeof device->architecture, "%.*s", (int)sizeof device->architecture - 1,
             properties.gcnArchName);
    device->has_flags = flags != 0;
    device->reaches_pageable = pageable != 0;
    return HALO_OK;
}

static const halo_device_ops ops = HALO_ADAPTER_OPS(NULL);
const halo_adapter halo_hip_adapter = HALO_ADAPTER("HIP", HALO_VENDOR_HIP, &ops, &loader, halo_hiprtc_compile);
