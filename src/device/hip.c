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
    X(hipStreamWriteValue32) X(hipStreamWaitValue32)                                                                   \
    X(hipEventCreateWithFlags) X(hipEventDestroy) X(hipEventRecord) X(hipEventQuery)                                   \
    X(hipModuleLoadData) X(hipModuleUnload) X(hipModuleGetFunction) X(hipModuleLaunchKernel)                           \
    X(hipIpcGetMemHandle) X(hipIpcOpenMemHandle) X(hipIpcCloseMemHandle)

static struct { FUNCTIONS(HALO_MEMBER) } hip;
static const char *const symbols[] = {FUNCTIONS(HALO_SYMBOL) NULL};
/* clang-format on */

static const char *const files[] = {"libamdhip64.so." HALO_STRING(HIP_VERSION_MAJOR), NULL};
static halo_loader loader = {files, HALO_HIP_LIBRARY_DIR, symbols, &hip, false};

_Static_assert(sizeof(hipIpcMemHandle_t) == sizeof(halo_ipc_handle), "a handle is copied whole");

/* HIP keeps every result but success for the program's next hipGetLastError(), where halo's do not belong. */
static hipError_t forget(hipError_t result) {
    if (result != hipSuccess) (void)hip.hipGetLastError();
    return result;
}

static halo_status check(hipError_t result, const char *call) {
    if (forget(result) == hipSuccess) return HALO_OK;
    return halo_adapter_fail(call, (int)result, hip.hipGetErrorName(result), result == hipErrorOutOfMemory);
}

#define CALL(function, ...) check(hip.function(__VA_ARGS__), #function)

static _Thread_local int previous;

static bool enter(const halo_device *device) {
    if (CALL(hipGetDevice, &previous) != HALO_OK) return false;
    return previous == device->ordinal || CALL(hipSetDevice, device->ordinal) == HALO_OK;
}

static halo_status leave(const halo_device *device, halo_status status) {
    if (previous != device->ordinal) forget(hip.hipSetDevice(previous));
    return status;
}

/* One call with the device current. */
#define CALL_ON(device, function, ...)                                                                                 \
    (enter(device) ? leave(device, check(hip.function(__VA_ARGS__), #function)) : HALO_ERR_DEVICE)

static halo_status memory_alloc(halo_device *device, halo_space space, size_t bytes, void **data) {
    const unsigned pinning = hipHostMallocPortable | hipHostMallocMapped | hipHostMallocCoherent;
    void *made = NULL;
    const halo_status status = space == HALO_SPACE_DEVICE ? CALL_ON(device, hipMalloc, &made, bytes)
                                                          : CALL_ON(device, hipHostMalloc, &made, bytes, pinning);
    if (status == HALO_OK) *data = made;
    return halo_adapter_allocated(status, space, bytes);
}

static halo_status memory_free(halo_device *device, halo_space space, void *data) {
    if (!data) return HALO_OK;
    if (space == HALO_SPACE_DEVICE) return CALL_ON(device, hipFree, data);
    return CALL_ON(device, hipHostFree, data);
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

static halo_status stream_is_capturing(halo_device *device, void *stream, bool *capturing) {
    hipStreamCaptureStatus state = hipStreamCaptureStatusNone;
    HALO_TRY(CALL_ON(device, hipStreamIsCapturing, stream, &state));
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

/* In the default mode, a query would break a capture that is under way on any other stream. */
static halo_status event_query(halo_device *device, halo_event *event, bool *done) {
    hipStreamCaptureMode mode = hipStreamCaptureModeRelaxed;
    if (!enter(device)) return HALO_ERR_DEVICE;
    const halo_status status = CALL(hipThreadExchangeStreamCaptureMode, &mode);
    if (status != HALO_OK) return leave(device, status);
    const hipError_t result = forget(hip.hipEventQuery((hipEvent_t)event));
    forget(hip.hipThreadExchangeStreamCaptureMode(&mode));
    *done = result == hipSuccess;
    return leave(device, result == hipErrorNotReady ? HALO_OK : check(result, "hipEventQuery"));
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
    if (status == HALO_OK) status = enter(device) ? leave(device, module_load(&code, name, kernel)) : HALO_ERR_DEVICE;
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
    const hipError_t result = forget(hip.hipPointerGetAttributes(&found, data));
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
    int flags = 0;
    HALO_TRY(CALL(hipGetDeviceProperties, &properties, device->ordinal));
    HALO_TRY(CALL(hipDeviceGetAttribute, &flags, hipDeviceAttributeCanUseStreamWaitValue, device->ordinal));
    snprintf(device->name, sizeof device->name, "%.*s", (int)sizeof device->name - 1, properties.name);
    /* The whole target, such as gfx90a:sramecc+:xnack-, so that the code matches the device's modes. */
    snprintf(device->architecture, sizeof device->architecture, "%.*s", (int)sizeof device->architecture - 1,
             properties.gcnArchName);
    device->has_flags = flags != 0;
    return HALO_OK;
}

static const halo_device_ops ops = HALO_ADAPTER_OPS;
const halo_adapter halo_hip_adapter = HALO_ADAPTER("HIP", HALO_VENDOR_HIP, halo_hiprtc_compile);
