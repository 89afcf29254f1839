/* Loads a vendor's libraries and opens a GPU. */
#include "gpu_driver.h"

#include "device/dl.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The usual places of the toolkits that the build did not find. */
#ifndef HALO_CUDA_LIBRARY_DIR
#define HALO_CUDA_LIBRARY_DIR "/usr/local/cuda/lib64"
#endif
#ifndef HALO_HIP_LIBRARY_DIR
#define HALO_HIP_LIBRARY_DIR "/opt/rocm/lib"
#endif

gpu_driver_table gpu_driver;

static gpu_vendor vendor_in_use;
static char device_name[128];
static char last_error[2048];

static const gpu_symbol driver_symbols[] = {
    {&gpu_driver.device_count, "cuDeviceGetCount", "hipGetDeviceCount"},
    {&gpu_driver.device_get, "cuDeviceGet", "hipDeviceGet"},
    {&gpu_driver.device_name, "cuDeviceGetName", "hipDeviceGetName"},
    {&gpu_driver.alloc, "cuMemAlloc_v2", "hipMalloc"},
    {&gpu_driver.free, "cuMemFree_v2", "hipFree"},
    {&gpu_driver.alloc_pinned, "cuMemHostAlloc", "hipHostMalloc"},
    {&gpu_driver.free_pinned, "cuMemFreeHost", "hipHostFree"},
    {&gpu_driver.copy[GPU_UPLOAD], "cuMemcpyHtoDAsync_v2", "hipMemcpyHtoDAsync"},
    {&gpu_driver.copy[GPU_DOWNLOAD], "cuMemcpyDtoHAsync_v2", "hipMemcpyDtoHAsync"},
    {&gpu_driver.copy[GPU_ON_DEVICE], "cuMemcpyDtoDAsync_v2", "hipMemcpyDtoDAsync"},
    {&gpu_driver.copy_3d, "cuMemcpy3DAsync_v2", "hipMemcpy3DAsync"},
    {&gpu_driver.fill, "cuMemsetD8Async", "hipMemsetD8Async"},
    {&gpu_driver.stream_create, "cuStreamCreate", "hipStreamCreateWithFlags"},
    {&gpu_driver.stream_wait, "cuStreamSynchronize", "hipStreamSynchronize"},
    {&gpu_driver.stream_destroy, "cuStreamDestroy_v2", "hipStreamDestroy"},
    {&gpu_driver.event_create, "cuEventCreate", "hipEventCreateWithFlags"},
    {&gpu_driver.event_record, "cuEventRecord", "hipEventRecord"},
    {&gpu_driver.event_wait, "cuEventSynchronize", "hipEventSynchronize"},
    {&gpu_driver.event_milliseconds, "cuEventElapsedTime", "hipEventElapsedTime"},
    {&gpu_driver.event_destroy, "cuEventDestroy_v2", "hipEventDestroy"},
    {&gpu_driver.module_load, "cuModuleLoadData", "hipModuleLoadData"},
    {&gpu_driver.module_function, "cuModuleGetFunction", "hipModuleGetFunction"},
    {&gpu_driver.launch, "cuLaunchKernel", "hipModuleLaunchKernel"},
    {&gpu_driver.cuda_attribute, "cuDeviceGetAttribute", NULL},
    {&gpu_driver.cuda_context_retain, "cuDevicePrimaryCtxRetain", NULL},
    {&gpu_driver.cuda_context_set, "cuCtxSetCurrent", NULL},
    {&gpu_driver.cuda_error_name, "cuGetErrorName", NULL},
    {&gpu_driver.hip_device_set, NULL, "hipSetDevice"},
    {&gpu_driver.hip_error_name, NULL, "hipGetErrorName"},
    {&gpu_driver.init, "cuInit", "hipInit"},
};

bool gpu_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(last_error, sizeof last_error, format, arguments);
    va_end(arguments);
    return false;
}

bool gpu_check(int result, const char *action) {
    if (result == 0) return true;
    const char *name = NULL;
    if (vendor_in_use == GPU_CUDA) gpu_driver.cuda_error_name(result, &name);
    if (vendor_in_use == GPU_HIP) name = gpu_driver.hip_error_name(result);
    return gpu_fail("cannot %s: %s (%d)", action, name ? name : "unknown error", result);
}

bool gpu_load(gpu_vendor vendor, const char *const names[], const gpu_symbol symbols[], size_t count) {
    enum { MOST_SYMBOLS = 64 };
    assert(count <= MOST_SYMBOLS);
    const char *wanted[MOST_SYMBOLS + 1] = {NULL};
    void *slots[MOST_SYMBOLS], *addresses[MOST_SYMBOLS];
    size_t used = 0;
    for (size_t i = 0; i < count; i++) {
        wanted[used] = vendor == GPU_CUDA ? symbols[i].cuda : symbols[i].hip;
        if (wanted[used]) slots[used++] = symbols[i].slot;
    }
    const char *folder = vendor == GPU_CUDA ? HALO_CUDA_LIBRARY_DIR : HALO_HIP_LIBRARY_DIR;
    char message[HALO_DL_MESSAGE_BYTES];
    if (!halo_dl_open(&(halo_dl_library){names, folder, wanted, addresses}, true, message))
        return gpu_fail("%s%s", message, names[1] ? ", and no other version loads" : "");
    for (size_t i = 0; i < used; i++) memcpy(slots[i], &addresses[i], sizeof addresses[i]);
    return true;
}

bool gpu_load_compiler(gpu_vendor vendor, const gpu_symbol symbols[], size_t count) {
    static const char *const cuda[] = {"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2", "libnvrtc.so", NULL};
    /* Up to ROCm 6 the runtime itself holds hiprtc. */
    static const char *const hip[] = {"libhiprtc.so.7", "libamdhip64.so.6", "libamdhip64.so.5", NULL};
    if (vendor == GPU_CUDA) halo_dl_open_nvrtc_builtins();
    return gpu_load(vendor, vendor == GPU_CUDA ? cuda : hip, symbols, count);
}

static bool make_current(int ordinal) {
    if (vendor_in_use == GPU_HIP) return gpu_check(gpu_driver.hip_device_set(ordinal), "select the GPU");
    void *context = NULL;
    return gpu_check(gpu_driver.cuda_context_retain(&context, gpu_driver.device), "make a context") &&
           gpu_check(gpu_driver.cuda_context_set(context), "select the GPU");
}

static bool start_vendor(gpu_vendor vendor, int index) {
    static const char *const cuda[] = {"libcuda.so.1", NULL};
    static const char *const hip[] = {"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5", NULL};
    if (!gpu_load(vendor, vendor == GPU_CUDA ? cuda : hip, driver_symbols,
                  sizeof driver_symbols / sizeof *driver_symbols))
        return false;
    vendor_in_use = vendor;
    int count = 0;
    if (!gpu_check(gpu_driver.init(0), "start the driver") || !gpu_check(gpu_driver.device_count(&count), "count GPUs"))
        return false;
    if (count == 0) return gpu_fail("no GPU is visible");
    return gpu_check(gpu_driver.device_get(&gpu_driver.device, index % count), "find the GPU") &&
           make_current(index % count) &&
           gpu_check(gpu_driver.device_name(device_name, sizeof device_name, gpu_driver.device), "name the GPU");
}

static bool open_vendor(gpu_vendor vendor, int index) {
    const bool is_open = start_vendor(vendor, index);
    if (!is_open) vendor_in_use = GPU_ANY;
    return is_open;
}

bool gpu_open(gpu_vendor wanted, int index) {
    if (wanted != GPU_ANY) return open_vendor(wanted, index);
    if (open_vendor(GPU_CUDA, index)) return true;
    char cuda[256];
    char hip[256];
    snprintf(cuda, sizeof cuda, "%.255s", last_error);
    if (open_vendor(GPU_HIP, index)) return true;
    snprintf(hip, sizeof hip, "%.255s", last_error);
    return gpu_fail("there is no GPU to use (CUDA: %s; HIP: %s)", cuda, hip);
}

const char *gpu_error(void) {
    return last_error;
}

gpu_vendor gpu_vendor_in_use(void) {
    return vendor_in_use;
}

const char *gpu_name(void) {
    return device_name;
}
