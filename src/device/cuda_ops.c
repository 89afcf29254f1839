/* The operations on one NVIDIA GPU. */
#include "device/cuda_calls.h"

#include <stdlib.h>
#include <string.h>

_Static_assert(sizeof(CUipcMemHandle) == sizeof(halo_ipc_handle), "a handle is copied whole");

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
    if (scope->previous >= 0) halo_cuda.cuCtxPopCurrent(&popped);
    entered = scope->outer;
}

HALO_ADAPTER_SCOPE

#define CALL_ON(device, function, ...) HALO_WITHIN(device, halo_cuda_check(halo_cuda.function(__VA_ARGS__), #function))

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
    return HALO_WITHIN(device, halo_cuda_check(halo_cuda.cuCtxSynchronize(), "cuCtxSynchronize"));
}

static halo_status check_capture(CUresult result) {
    if (result == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT) return halo_adapter_refuse_default_stream();
    return halo_cuda_check(result, "cuStreamIsCapturing");
}

static halo_status stream_is_capturing(halo_device *device, void *stream, bool *capturing) {
    CUstreamCaptureStatus state = CU_STREAM_CAPTURE_STATUS_NONE;
    HALO_TRY(HALO_WITHIN(device, check_capture(halo_cuda.cuStreamIsCapturing(stream, &state))));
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
    const CUresult result = event ? halo_cuda.cuEventQuery((CUevent)event) : halo_cuda.cuStreamQuery(stream);
    halo_cuda.cuThreadExchangeStreamCaptureMode(&mode);
    *done = result == CUDA_SUCCESS;
    return result == CUDA_ERROR_NOT_READY ? HALO_OK : halo_cuda_check(result, event ? "cuEventQuery" : "cuStreamQuery");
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
        halo_cuda.cuModuleUnload(module);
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

const halo_device_ops halo_cuda_ops = HALO_ADAPTER_OPS(stream_batch);
