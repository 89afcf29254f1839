// Stands in for libamdhip64 and libhiprtc. ROCm's headers check each prototype.
#include "sim/driver/rtc.hpp"

#include <cstdio>
#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>
#include <utility>

using namespace sim;

namespace {

#define MEANS(error, result)                                                                                           \
    { Error::error, result, #result }
const struct {
    Error error;
    hipError_t result;
    const char *name;
} results[] = {MEANS(none, hipSuccess),
               MEANS(injected, hipErrorUnknown),
               MEANS(no_device, hipErrorNoDevice),
               MEANS(device, hipErrorInvalidDevice),
               MEANS(context, hipErrorInvalidContext),
               MEANS(value, hipErrorInvalidValue),
               MEANS(handle, hipErrorInvalidHandle),
               MEANS(memory, hipErrorOutOfMemory),
               MEANS(not_ready, hipErrorNotReady),
               MEANS(not_found, hipErrorNotFound),
               MEANS(unsupported, hipErrorNotSupported),
               MEANS(image, hipErrorNoBinaryForGpu),
               MEANS(mapped, hipErrorAlreadyMapped),
               MEANS(capture_unsupported, hipErrorStreamCaptureUnsupported),
               MEANS(capture_invalidated, hipErrorStreamCaptureInvalidated),
               MEANS(capture_isolation, hipErrorStreamCaptureIsolation),
               MEANS(capture_unjoined, hipErrorStreamCaptureUnjoined),
               MEANS(capture_implicit, hipErrorStreamCaptureImplicit),
               MEANS(captured_event, hipErrorCapturedEvent)};

const char *const architecture = "gfx90a:sramecc+:xnack-";
thread_local int current = 0;
thread_local hipError_t last_error = hipSuccess;

hipError_t entry(const char *name, const std::function<void()> &body) {
    const Error error = call(name, current, [&] {
        require(device_count() > 0, Error::no_device);
        body();
    });
    note_current(current);
    if (error == Error::none) return hipSuccess;
    // As in ROCm 7, this is no error, and leaves the last one in place.
    if (error == Error::not_ready) return hipErrorNotReady;
    last_error = hipErrorUnknown;
    for (const auto &known : results) {
        if (known.error == error) last_error = known.result;
    }
    return last_error;
}

int valid(int device) {
    require(device >= 0 && device < device_count(), Error::device);
    return device;
}

template <class Handle>
void give(Handle *to, void *handle) {
    require(to != nullptr);
    *to = static_cast<Handle>(handle);
}

// Unlike CUDA, HIP answers a request for nothing with a null pointer.
void *allocate_or_null(Kind kind, size_t bytes) {
    return bytes == 0 ? nullptr : allocate(kind, bytes);
}

void describe(hipDeviceProp_t &properties) {
    properties = {};
    snprintf(properties.name, sizeof properties.name, "Simulated GPU");
    snprintf(properties.gcnArchName, sizeof properties.gcnArchName, "%s", architecture);
}

int attribute(hipDeviceAttribute_t which) {
    if (which == hipDeviceAttributePageableMemoryAccess) return reaches_pageable();
    if (which != hipDeviceAttributeCanUseStreamWaitValue) violation("device attribute %d is not simulated", which);
    return has_flags();
}

// Managed memory is reported as the host's, as ROCm 5 does.
void describe(hipPointerAttribute_t &found, Location where) {
    found = {};
    found.device = where.device;
    found.isManaged = where.kind == Kind::managed;
    const hipMemoryType type = where.on_device() && !found.isManaged ? hipMemoryTypeDevice : hipMemoryTypeHost;
#if HIP_VERSION_MAJOR >= 6
    found.type = where.kind == Kind::pageable ? hipMemoryTypeUnregistered : type;
#else
    require(where.kind != Kind::pageable);
    found.memoryType = type;
#endif
}

Direction direction(hipMemcpyKind kind) {
    if (kind == hipMemcpyHostToDevice) return Direction::up;
    if (kind == hipMemcpyDeviceToHost) return Direction::down;
    return kind == hipMemcpyDeviceToDevice ? Direction::across : Direction::any;
}

Rows rows(const hipPitchedPtr &array, const hipPos &at, const hipExtent &extent) {
    require(array.pitch >= at.x + extent.width && (extent.depth <= 1 || array.ysize >= at.y + extent.height));
    const size_t slice = array.pitch * array.ysize;
    return {static_cast<char *>(array.ptr) + at.z * slice + at.y * array.pitch + at.x, array.pitch, slice};
}

void copy_3d(const hipMemcpy3DParms &c, hipStream_t stream) {
    require(!c.srcArray && !c.dstArray);
    copy(stream, direction(c.kind), rows(c.dstPtr, c.dstPos, c.extent), rows(c.srcPtr, c.srcPos, c.extent),
         c.extent.width, c.extent.height, c.extent.depth);
}

hipStream_t uncaptured(hipStream_t stream) {
    if (capture_state(stream) != capture_none)
        violation("HIP may run a flag operation at once instead of capturing it");
    return stream;
}

void wait_value(hipStream_t stream, void *flag, uint32_t value, unsigned how, uint32_t mask) {
    require(how == hipStreamWaitValueEq || how == hipStreamWaitValueGte);
    flag_wait(uncaptured(stream), flag, [=](uint32_t seen) {
        return how == hipStreamWaitValueEq ? (seen & mask) == value : (seen & mask) >= value;
    });
}

void *create_event(unsigned flags) {
    const unsigned releases = hipEventReleaseToDevice | hipEventReleaseToSystem;
    require((flags & ~(releases | hipEventBlockingSync | hipEventDisableTiming)) == 0 &&
            (flags & releases) != releases);
    return event_create(!(flags & hipEventDisableTiming));
}

// The type of a function's parameter, for those whose constness differs between releases.
template <class Result, class First, class Second, class... Rest>
Second second_of(Result (*)(First, Second, Rest...));
template <class Result, class A, class B, class Third>
Third third_of(Result (*)(A, B, Third));
template <class Result, class A, class B, class C, class D, class E>
E fifth_of(Result (*)(A, B, C, D, E, E));
using Uploaded = decltype(second_of(hipMemcpyHtoDAsync));
using Downloaded = decltype(second_of(hipMemcpyDtoHAsync));
using Options = decltype(third_of(hiprtcCompileProgram));
using Headers = decltype(fifth_of(hiprtcCreateProgram));

} // namespace

hipError_t hipGetLastError() {
    return std::exchange(last_error, hipSuccess);
}

hipError_t hipPeekAtLastError() {
    return last_error;
}

const char *hipGetErrorName(hipError_t hip_error) {
    for (const auto &known : results) {
        if (known.result == hip_error) return known.name;
    }
    return "hipErrorUnknown";
}

const char *hiprtcGetErrorString(hiprtcResult result) {
    return rtc::describe(result);
}

#define ENTRY(function, parameters, ...)                                                                               \
    hipError_t function parameters {                                                                                   \
        return entry(#function, [&] { __VA_ARGS__; });                                                                 \
    }
#define RTC_ENTRY(function, parameters, action, ...)                                                                   \
    hiprtcResult function parameters {                                                                                 \
        return static_cast<hiprtcResult>(rtc::action(#function, __VA_ARGS__));                                         \
    }

// clang-format off
ENTRY(hipInit, (unsigned flags), require(flags == 0))
ENTRY(hipGetDeviceCount, (int *count), *count = device_count())
ENTRY(hipGetDevice, (int *device), *device = current)
ENTRY(hipSetDevice, (int device), current = valid(device))
ENTRY(hipDeviceGet, (hipDevice_t *device, int ordinal), *device = valid(ordinal))
ENTRY(hipDeviceGetName, (char *name, int size, hipDevice_t device),
      valid(device); snprintf(name, size, "Simulated GPU"))
ENTRY(hipDeviceGetPCIBusId, (char *id, int size, int device), describe_pci(device, id, size))
ENTRY(hipGetDeviceProperties, (hipDeviceProp_t *properties, int device), valid(device); describe(*properties))
ENTRY(hipDeviceGetAttribute, (int *value, hipDeviceAttribute_t which, int device),
      valid(device); *value = attribute(which))
ENTRY(hipDeviceGetStreamPriorityRange, (int *least, int *greatest), *least = 1; *greatest = -1)
ENTRY(hipDeviceSynchronize, (), device_sync())

ENTRY(hipMalloc, (void **data, size_t bytes), give(data, allocate_or_null(Kind::plain, bytes)))
ENTRY(hipMallocManaged, (void **data, size_t bytes, unsigned flags),
      require(flags == hipMemAttachGlobal); give(data, allocate(Kind::managed, bytes)))
ENTRY(hipMallocAsync, (void **data, size_t bytes, hipStream_t), give(data, allocate_or_null(Kind::pool, bytes)))
ENTRY(hipHostMalloc, (void **data, size_t bytes, unsigned flags),
      require(!(flags & hipHostMallocCoherent) || !(flags & hipHostMallocNonCoherent));
      give(data, allocate_or_null(Kind::pinned, bytes)))
ENTRY(hipExtMallocWithFlags, (void **data, size_t bytes, unsigned flags),
      require(flags == hipDeviceMallocFinegrained); give(data, allocate_or_null(Kind::plain, bytes)))
ENTRY(hipHostRegister, (void *pages, size_t bytes, unsigned flags),
      require(flags == hipHostRegisterMapped); host_register(pages, bytes))
ENTRY(hipHostGetDevicePointer, (void **data, void *pages, unsigned flags),
      require(!flags); give(data, host_on_device(pages)))
ENTRY(hipHostUnregister, (void *pages), host_unregister(pages))
ENTRY(hipFree, (void *data), release(data, false))
ENTRY(hipFreeAsync, (void *data, hipStream_t stream), release_on(stream, data))
ENTRY(hipHostFree, (void *data), release(data, true))
ENTRY(hipPointerGetAttributes, (hipPointerAttribute_t *found, const void *data), describe(*found, locate(data)))
ENTRY(hipIpcGetMemHandle, (hipIpcMemHandle_t *handle, void *data), ipc_export(data, handle))
ENTRY(hipIpcOpenMemHandle, (void **data, hipIpcMemHandle_t handle, unsigned flags),
      require(flags == hipIpcMemLazyEnablePeerAccess); give(data, ipc_open(&handle, false)))
ENTRY(hipIpcCloseMemHandle, (void *data), ipc_close(data))

ENTRY(hipMemcpyAsync, (void *to, const void *from, size_t bytes, hipMemcpyKind kind, hipStream_t stream),
      copy(stream, direction(kind), {to}, {from}, bytes))
ENTRY(hipMemcpyHtoDAsync, (hipDeviceptr_t to, Uploaded from, size_t bytes, hipStream_t stream),
      copy(stream, Direction::up, {to}, {from}, bytes))
ENTRY(hipMemcpyDtoHAsync, (void *to, Downloaded from, size_t bytes, hipStream_t stream),
      copy(stream, Direction::down, {to}, {from}, bytes))
ENTRY(hipMemcpyDtoDAsync, (hipDeviceptr_t to, hipDeviceptr_t from, size_t bytes, hipStream_t stream),
      copy(stream, Direction::across, {to}, {from}, bytes))
ENTRY(hipMemcpy3DAsync, (const hipMemcpy3DParms *copy, hipStream_t stream), copy_3d(*copy, stream))
ENTRY(hipMemsetD8Async, (hipDeviceptr_t data, unsigned char value, size_t bytes, hipStream_t stream),
      fill(stream, data, value, bytes))

ENTRY(hipStreamCreateWithFlags, (hipStream_t *stream, unsigned flags),
      require(flags <= 1); give(stream, stream_create(!flags)))
ENTRY(hipStreamCreateWithPriority, (hipStream_t *stream, unsigned flags, int),
      require(flags <= 1); give(stream, stream_create(!flags)))
ENTRY(hipStreamDestroy, (hipStream_t stream), stream_destroy(stream))
ENTRY(hipStreamQuery, (hipStream_t stream), stream_query(stream))
ENTRY(hipStreamSynchronize, (hipStream_t stream), stream_sync(stream))
ENTRY(hipStreamWaitEvent, (hipStream_t stream, hipEvent_t event, unsigned flags),
      require(!flags); stream_wait(stream, event))
ENTRY(hipStreamAddCallback, (hipStream_t stream, hipStreamCallback_t callback, void *data, unsigned flags),
      require(!flags); stream_callback(stream, [=] { callback(stream, hipSuccess, data); }))
ENTRY(hipStreamWriteValue32, (hipStream_t stream, void *flag, uint32_t value, unsigned),
      flag_write(uncaptured(stream), flag, value))
ENTRY(hipStreamWaitValue32, (hipStream_t stream, void *flag, uint32_t value, unsigned how, uint32_t mask),
      wait_value(stream, flag, value, how, mask))

ENTRY(hipEventCreateWithFlags, (hipEvent_t *event, unsigned flags), give(event, create_event(flags)))
ENTRY(hipEventDestroy, (hipEvent_t event), event_destroy(event))
ENTRY(hipEventRecord, (hipEvent_t event, hipStream_t stream), event_record(event, stream))
ENTRY(hipEventQuery, (hipEvent_t event), event_check_stream(event); event_query(event))
ENTRY(hipEventSynchronize, (hipEvent_t event), event_sync(event))
ENTRY(hipEventElapsedTime, (float *time, hipEvent_t start, hipEvent_t end), *time = event_milliseconds(start, end))

ENTRY(hipStreamIsCapturing, (hipStream_t stream, hipStreamCaptureStatus *state),
      *state = static_cast<hipStreamCaptureStatus>(capture_state(stream)))
ENTRY(hipThreadExchangeStreamCaptureMode, (hipStreamCaptureMode *mode),
      *mode = static_cast<hipStreamCaptureMode>(capture_mode_exchange(*mode)))
ENTRY(hipStreamBeginCapture, (hipStream_t stream, hipStreamCaptureMode), capture_begin(stream))
ENTRY(hipStreamEndCapture, (hipStream_t stream, hipGraph_t *graph), give(graph, capture_end(stream)))
ENTRY(hipGraphInstantiateWithFlags, (hipGraphExec_t *made, hipGraph_t graph, unsigned long long),
      give(made, graph_copy(graph)))
ENTRY(hipGraphLaunch, (hipGraphExec_t graph, hipStream_t stream), graph_launch(graph, stream))
ENTRY(hipGraphExecDestroy, (hipGraphExec_t graph), graph_destroy(graph))
ENTRY(hipGraphDestroy, (hipGraph_t graph), graph_destroy(graph))

ENTRY(hipModuleLoadData, (hipModule_t *module, const void *image), give(module, module_load(image, "gfx90a")))
ENTRY(hipModuleUnload, (hipModule_t module), module_unload(module))
ENTRY(hipModuleGetFunction, (hipFunction_t *function, hipModule_t module, const char *name),
      give(function, module_function(module, name)))
ENTRY(hipModuleLaunchKernel, (hipFunction_t function, unsigned bx, unsigned by, unsigned bz, unsigned tx, unsigned ty,
                              unsigned tz, unsigned shared, hipStream_t stream, void **parameters, void **extra),
      require(uint64_t{bx} * tx <= UINT32_MAX);
      launch(function, {{bx, by, bz}, {tx, ty, tz}, shared, parameters, extra, HIP_LAUNCH_PARAM_END}, stream))

RTC_ENTRY(hiprtcCreateProgram, (hiprtcProgram *made, const char *source, const char *, int headers, Headers, Headers),
          create, made, source, headers)
RTC_ENTRY(hiprtcDestroyProgram, (hiprtcProgram *program), destroy, program)
RTC_ENTRY(hiprtcCompileProgram, (hiprtcProgram program, int count, Options options),
          compile, program, count, options, architecture)
RTC_ENTRY(hiprtcGetProgramLogSize, (hiprtcProgram program, size_t *bytes), size, program, &Program::log, bytes)
RTC_ENTRY(hiprtcGetProgramLog, (hiprtcProgram program, char *log), get, program, &Program::log, log)
RTC_ENTRY(hiprtcGetCodeSize, (hiprtcProgram program, size_t *bytes), size, program, &Program::code, bytes)
RTC_ENTRY(hiprtcGetCode, (hiprtcProgram program, char *code), get, program, &Program::code, code)
// clang-format on
