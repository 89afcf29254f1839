// Stands in for libcuda. The toolkit's header checks each prototype, and gives each function its versioned name.
#include "sim/driver/core.hpp"

#include <atomic>
#include <cstdio>
#include <cstring>
#include <cuda.h>

using namespace sim;

struct CUctx_st {};

namespace {

#define MEANS(error, result)                                                                                           \
    { Error::error, result, #result }
const struct {
    Error error;
    CUresult result;
    const char *name;
} results[] = {MEANS(none, CUDA_SUCCESS),
               MEANS(injected, CUDA_ERROR_UNKNOWN),
               MEANS(uninitialised, CUDA_ERROR_NOT_INITIALIZED),
               MEANS(no_device, CUDA_ERROR_NO_DEVICE),
               MEANS(device, CUDA_ERROR_INVALID_DEVICE),
               MEANS(context, CUDA_ERROR_INVALID_CONTEXT),
               MEANS(value, CUDA_ERROR_INVALID_VALUE),
               MEANS(handle, CUDA_ERROR_INVALID_HANDLE),
               MEANS(memory, CUDA_ERROR_OUT_OF_MEMORY),
               MEANS(not_ready, CUDA_ERROR_NOT_READY),
               MEANS(not_found, CUDA_ERROR_NOT_FOUND),
               MEANS(unsupported, CUDA_ERROR_NOT_SUPPORTED),
               MEANS(image, CUDA_ERROR_NO_BINARY_FOR_GPU),
               MEANS(mapped, CUDA_ERROR_ALREADY_MAPPED),
               MEANS(capture_unsupported, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED),
               MEANS(capture_invalidated, CUDA_ERROR_STREAM_CAPTURE_INVALIDATED),
               MEANS(capture_isolation, CUDA_ERROR_STREAM_CAPTURE_ISOLATION),
               MEANS(capture_unjoined, CUDA_ERROR_STREAM_CAPTURE_UNJOINED),
               MEANS(capture_implicit, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT),
               MEANS(captured_event, CUDA_ERROR_CAPTURED_EVENT)};

std::atomic<bool> initialised;
CUctx_st primary[64];
bool retained[64];
thread_local int stack[16], depth = 0; // of current contexts, as their devices

int top() {
    return depth > 0 ? stack[depth - 1] : -1;
}

CUresult entry(const char *name, const std::function<void()> &body) {
    const Error error = call(name, top(), [&] {
        require(initialised || std::strcmp(name, "cuInit") == 0, Error::uninitialised);
        body();
    });
    note_current(top());
    for (const auto &known : results) {
        if (known.error == error) return known.result;
    }
    return CUDA_ERROR_UNKNOWN;
}

int valid(CUdevice device) {
    require(device >= 0 && device < device_count(), Error::device);
    return device;
}

int device_of(CUcontext context) {
    require(context >= primary && context < primary + device_count() && retained[context - primary], Error::context);
    return static_cast<int>(context - primary);
}

void push(CUcontext context) {
    if (depth == static_cast<int>(std::size(stack))) violation("contexts are pushed and never popped");
    stack[depth] = device_of(context);
    depth++;
}

void *pointer(CUdeviceptr address) {
    return reinterpret_cast<void *>(address);
}

template <class Handle>
void give(Handle *to, void *handle) {
    require(to != nullptr);
    *to = reinterpret_cast<Handle>(handle);
}

// SIM_CAPABILITY=100 is a GPU that is newer than the compiler.
int capability() {
    return static_cast<int>(setting("SIM_CAPABILITY", 90));
}

int attribute(CUdevice_attribute which) {
    switch (which) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return capability() / 10;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return capability() % 10;
    case CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS: return reaches_pageable();
#if CUDA_VERSION >= 12000
    case CU_DEVICE_ATTRIBUTE_CAN_USE_64_BIT_STREAM_MEM_OPS: return has_flags();
#endif
    default: violation("device attribute %d is not simulated", which);
    }
}

void pointer_attribute(CUpointer_attribute which, void *value, Location where) {
    const bool known = where.kind != Kind::pageable;
    const unsigned type = where.on_device() ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST;
    switch (which) {
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE: *static_cast<unsigned *>(value) = known ? type : 0; break;
    case CU_POINTER_ATTRIBUTE_IS_MANAGED: *static_cast<unsigned *>(value) = where.kind == Kind::managed; break;
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: *static_cast<int *>(value) = known ? where.device : -2; break;
    case CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE:
        *static_cast<unsigned *>(value) = where.kind == Kind::plain;
        break;
    case CU_POINTER_ATTRIBUTE_CONTEXT:
        *static_cast<CUcontext *>(value) = known && where.kind != Kind::pool ? primary + where.device : nullptr;
        break;
    default: violation("pointer attribute %d is not simulated", which);
    }
}

Rows rows(CUmemorytype type, const void *host, CUdeviceptr device, size_t pitch, size_t height, size_t x, size_t y,
          size_t z) {
    require(type == CU_MEMORYTYPE_HOST || type == CU_MEMORYTYPE_DEVICE || type == CU_MEMORYTYPE_UNIFIED);
    const char *data = static_cast<const char *>(type == CU_MEMORYTYPE_HOST ? host : pointer(device));
    require(type != CU_MEMORYTYPE_DEVICE || locate(data).kind != Kind::pageable);
    return {data + (z * height + y) * pitch + x, pitch, pitch * height};
}

void copy_3d(const CUDA_MEMCPY3D &c, CUstream stream) {
    require(c.srcPitch >= c.srcXInBytes + c.WidthInBytes && c.dstPitch >= c.dstXInBytes + c.WidthInBytes);
    require(c.Depth <= 1 || (c.srcHeight >= c.srcY + c.Height && c.dstHeight >= c.dstY + c.Height));
    copy(stream, Direction::any,
         rows(c.dstMemoryType, c.dstHost, c.dstDevice, c.dstPitch, c.dstHeight, c.dstXInBytes, c.dstY, c.dstZ),
         rows(c.srcMemoryType, c.srcHost, c.srcDevice, c.srcPitch, c.srcHeight, c.srcXInBytes, c.srcY, c.srcZ),
         c.WidthInBytes, c.Height, c.Depth);
}

void wait_value(CUstream stream, CUdeviceptr flag, uint32_t value, unsigned how) {
    require(how == CU_STREAM_WAIT_VALUE_EQ || how == CU_STREAM_WAIT_VALUE_GEQ);
    flag_wait(stream, pointer(flag), [=](uint32_t seen) {
        return how == CU_STREAM_WAIT_VALUE_EQ ? seen == value : static_cast<int32_t>(seen - value) >= 0;
    });
}

void batch(CUstream stream, unsigned count, const CUstreamBatchMemOpParams steps[]) {
    require(count > 0 && count < 256);
    for (const auto *step = steps; step < steps + count; step++) {
        if (step->operation == CU_STREAM_MEM_OP_WAIT_VALUE_32) {
            wait_value(stream, step->waitValue.address, step->waitValue.value, step->waitValue.flags);
        } else {
            require(step->operation == CU_STREAM_MEM_OP_WRITE_VALUE_32 && step->writeValue.flags == 0);
            flag_write(stream, pointer(step->writeValue.address), step->writeValue.value);
        }
    }
}

// A cubin must be for this very GPU; PTX is compiled for any.
void *load(const void *image) {
    const bool is_ptx = image && std::strncmp(static_cast<const char *>(image), "compute_", 8) == 0;
    return module_load(image, is_ptx ? "compute_" : "sm_" + std::to_string(capability()) + " ");
}

} // namespace

CUresult cuGetErrorName(CUresult error, const char **pStr) {
    *pStr = nullptr;
    for (const auto &known : results) {
        if (known.result == error) *pStr = known.name;
    }
    return *pStr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

#define ENTRY(function, parameters, ...)                                                                               \
    CUresult function parameters {                                                                                     \
        return entry(#function, [&] { __VA_ARGS__; });                                                                 \
    }

// clang-format off
ENTRY(cuInit, (unsigned flags), require(flags == 0); require(device_count() > 0, Error::no_device); initialised = true)
ENTRY(cuDeviceGetCount, (int *count), *count = device_count())
ENTRY(cuDeviceGet, (CUdevice *device, int ordinal), *device = valid(ordinal))
ENTRY(cuDeviceGetName, (char *name, int size, CUdevice device), valid(device); snprintf(name, size, "Simulated GPU"))
ENTRY(cuDeviceGetPCIBusId, (char *id, int size, CUdevice device), describe_pci(device, id, size))
ENTRY(cuDeviceGetAttribute, (int *value, CUdevice_attribute which, CUdevice device),
      valid(device); *value = attribute(which))

ENTRY(cuDevicePrimaryCtxRetain, (CUcontext *context, CUdevice device),
      retained[valid(device)] = true; *context = primary + device)
ENTRY(cuCtxGetCurrent, (CUcontext *context), *context = depth > 0 ? primary + top() : nullptr)
ENTRY(cuCtxSetCurrent, (CUcontext context), depth -= depth > 0; if (context) push(context))
ENTRY(cuCtxPushCurrent, (CUcontext context), push(context))
ENTRY(cuCtxPopCurrent, (CUcontext *context), *context = primary + current_device(); depth--)
ENTRY(cuCtxGetDevice, (CUdevice *device), *device = current_device())
ENTRY(cuCtxGetStreamPriorityRange, (int *least, int *greatest), current_device(); *least = 0; *greatest = -5)
ENTRY(cuCtxSynchronize, (), device_sync())
#if CUDA_VERSION >= 12000
ENTRY(cuCtxGetId, (CUcontext context, unsigned long long *id), *id = 1 + device_of(context))
#endif

ENTRY(cuMemAlloc, (CUdeviceptr *data, size_t bytes), give(data, allocate(Kind::plain, bytes)))
ENTRY(cuMemAllocManaged, (CUdeviceptr *data, size_t bytes, unsigned flags),
      require(flags == CU_MEM_ATTACH_GLOBAL); give(data, allocate(Kind::managed, bytes)))
ENTRY(cuMemAllocAsync, (CUdeviceptr *data, size_t bytes, CUstream), give(data, allocate(Kind::pool, bytes)))
ENTRY(cuMemHostAlloc, (void **data, size_t bytes, unsigned flags),
      require(flags < 8); give(data, allocate(Kind::pinned, bytes)))
ENTRY(cuMemFree, (CUdeviceptr data), release(pointer(data), false))
ENTRY(cuMemFreeAsync, (CUdeviceptr data, CUstream stream), release_on(stream, pointer(data)))
ENTRY(cuMemFreeHost, (void *data), release(data, true))
ENTRY(cuMemHostRegister, (void *pages, size_t bytes, unsigned flags),
      require(flags == CU_MEMHOSTREGISTER_DEVICEMAP); host_register(pages, bytes))
ENTRY(cuMemHostGetDevicePointer, (CUdeviceptr *data, void *pages, unsigned flags),
      require(!flags); give(data, host_on_device(pages)))
ENTRY(cuMemHostUnregister, (void *pages), host_unregister(pages))
ENTRY(cuPointerGetAttributes, (unsigned count, CUpointer_attribute *which, void **values, CUdeviceptr data),
      for (unsigned i = 0; i < count; i++) pointer_attribute(which[i], values[i], locate(pointer(data))))
ENTRY(cuIpcGetMemHandle, (CUipcMemHandle *handle, CUdeviceptr data), ipc_export(pointer(data), handle))
ENTRY(cuIpcOpenMemHandle, (CUdeviceptr *data, CUipcMemHandle handle, unsigned flags),
      require(flags == CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS); give(data, ipc_open(&handle, true)))
ENTRY(cuIpcCloseMemHandle, (CUdeviceptr data), ipc_close(pointer(data)))

ENTRY(cuMemcpyAsync, (CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream),
      copy(stream, Direction::any, {pointer(to)}, {pointer(from)}, bytes))
ENTRY(cuMemcpyHtoDAsync, (CUdeviceptr to, const void *from, size_t bytes, CUstream stream),
      copy(stream, Direction::up, {pointer(to)}, {from}, bytes))
ENTRY(cuMemcpyDtoHAsync, (void *to, CUdeviceptr from, size_t bytes, CUstream stream),
      copy(stream, Direction::down, {to}, {pointer(from)}, bytes))
ENTRY(cuMemcpyDtoDAsync, (CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream),
      copy(stream, Direction::across, {pointer(to)}, {pointer(from)}, bytes))
ENTRY(cuMemcpy3DAsync, (const CUDA_MEMCPY3D *copy, CUstream stream), copy_3d(*copy, stream))
ENTRY(cuMemsetD8Async, (CUdeviceptr data, unsigned char value, size_t bytes, CUstream stream),
      fill(stream, pointer(data), value, bytes))

ENTRY(cuStreamCreate, (CUstream *stream, unsigned flags), require(flags <= 1); give(stream, stream_create(!flags)))
ENTRY(cuStreamCreateWithPriority, (CUstream *stream, unsigned flags, int),
      require(flags <= 1); give(stream, stream_create(!flags)))
ENTRY(cuStreamDestroy, (CUstream stream), stream_destroy(stream))
ENTRY(cuStreamQuery, (CUstream stream), stream_query(stream))
ENTRY(cuStreamSynchronize, (CUstream stream), stream_sync(stream))
ENTRY(cuStreamWaitEvent, (CUstream stream, CUevent event, unsigned flags), require(!flags); stream_wait(stream, event))
ENTRY(cuStreamAddCallback, (CUstream stream, CUstreamCallback callback, void *data, unsigned flags),
      require(!flags); stream_callback(stream, [=] { callback(stream, CUDA_SUCCESS, data); }))
ENTRY(cuStreamWriteValue32, (CUstream stream, CUdeviceptr flag, cuuint32_t value, unsigned flags),
      require(flags == CU_STREAM_WRITE_VALUE_DEFAULT); flag_write(stream, pointer(flag), value))
ENTRY(cuStreamWaitValue32, (CUstream stream, CUdeviceptr flag, cuuint32_t value, unsigned how),
      wait_value(stream, flag, value, how))
ENTRY(cuStreamBatchMemOp, (CUstream stream, unsigned count, CUstreamBatchMemOpParams *steps, unsigned flags),
      require(!flags); batch(stream, count, steps))

ENTRY(cuEventCreate, (CUevent *event, unsigned flags),
      require(flags < 4); give(event, event_create(!(flags & CU_EVENT_DISABLE_TIMING))))
ENTRY(cuEventDestroy, (CUevent event), event_destroy(event))
ENTRY(cuEventRecord, (CUevent event, CUstream stream), event_record(event, stream))
ENTRY(cuEventQuery, (CUevent event), event_query(event))
ENTRY(cuEventSynchronize, (CUevent event), event_sync(event))
ENTRY(cuEventElapsedTime, (float *time, CUevent start, CUevent end), *time = event_milliseconds(start, end))
#ifdef cuEventElapsedTime // drivers keep a function's earlier names
#undef cuEventElapsedTime
extern "C" ENTRY(cuEventElapsedTime, (float *time, CUevent start, CUevent end), *time = event_milliseconds(start, end))
#endif

ENTRY(cuStreamIsCapturing, (CUstream stream, CUstreamCaptureStatus *state),
      *state = static_cast<CUstreamCaptureStatus>(capture_state(stream)))
ENTRY(cuThreadExchangeStreamCaptureMode, (CUstreamCaptureMode *mode),
      *mode = static_cast<CUstreamCaptureMode>(capture_mode_exchange(*mode)))
ENTRY(cuStreamBeginCapture, (CUstream stream, CUstreamCaptureMode), capture_begin(stream))
ENTRY(cuStreamEndCapture, (CUstream stream, CUgraph *graph), give(graph, capture_end(stream)))
#if CUDA_VERSION >= 11040
ENTRY(cuGraphInstantiateWithFlags, (CUgraphExec *made, CUgraph graph, unsigned long long),
      give(made, graph_copy(graph)))
#endif
ENTRY(cuGraphLaunch, (CUgraphExec graph, CUstream stream), graph_launch(graph, stream))
ENTRY(cuGraphExecDestroy, (CUgraphExec graph), graph_destroy(graph))
ENTRY(cuGraphDestroy, (CUgraph graph), graph_destroy(graph))

ENTRY(cuModuleLoadData, (CUmodule *module, const void *image), give(module, load(image)))
ENTRY(cuModuleUnload, (CUmodule module), module_unload(module))
ENTRY(cuModuleGetFunction, (CUfunction *function, CUmodule module, const char *name),
      give(function, module_function(module, name)))
ENTRY(cuLaunchKernel, (CUfunction function, unsigned bx, unsigned by, unsigned bz, unsigned tx, unsigned ty,
                       unsigned tz, unsigned shared, CUstream stream, void **parameters, void **extra),
      launch(function, {{bx, by, bz}, {tx, ty, tz}, shared, parameters, extra, CU_LAUNCH_PARAM_END}, stream))
    // clang-format on
