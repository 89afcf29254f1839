/* The adapter for CUDA's driver API: it finds the GPUs, and the one that a thread or an address belongs to. */
#include "device/cuda_calls.h"

#include <stdio.h>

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
    const CUresult result = halo_cuda.cuPointerGetAttributes(4, wanted, values, address(data));
    /* A driver that is not running has given out no memory. */
    if (result == CUDA_ERROR_NOT_INITIALIZED || result == CUDA_ERROR_DEINITIALIZED ||
        result == CUDA_ERROR_STUB_LIBRARY || result == CUDA_ERROR_NO_DEVICE) {
        return HALO_OK;
    }
    HALO_TRY(halo_cuda_check(result, "cuPointerGetAttributes"));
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

const halo_adapter halo_cuda_adapter =
    HALO_ADAPTER("CUDA", HALO_VENDOR_CUDA, &halo_cuda_ops, &halo_cuda_loader, halo_nvrtc_compile);
