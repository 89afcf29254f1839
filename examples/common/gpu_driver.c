/* Loads a vendor's libraries and opens a GPU. */
#include "gpu_driver.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Where a library is looked for when the system's search does not find it. */
#ifndef GPU_CUDA_FOLDER
#define GPU_CUDA_FOLDER "/usr/local/cuda/lib64"
#endif
#ifndef GPU_HIP_FOLDER
#define GPU_HIP_FOLDER "/opt/rocm/lib"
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

static void *open_library(gpu_vendor vendor, const char *name) {
    void *library = dlopen(name, RTLD_NOW);
    if (library) return library;
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", vendor == GPU_CUDA ? GPU_CUDA_FOLDER : GPU_HIP_FOLDER, name);
    return dlopen(path, RTLD_NOW);
}

static const char *symbol_name(gpu_vendor vendor, const gpu_symbol *symbol) {
    return vendor == GPU_CUDA ? symbol->cuda : symbol->hip;
}

bool gpu_load(gpu_vendor vendor, const char *const names[], const gpu_symbol symbols[], size_t count) {
    for (const char *const *name = names; *name; name++) {
        void *library = open_library(vendor, *name);
        if (!library || !dlsym(library, symbol_name(vendor, &symbols[count - 1]))) continue;
        for (size_t i = 0; i < count; i++) {
            const char *wanted = symbol_name(vendor, &symbols[i]);
            void *address = wanted ? dlsym(library, wanted) : NULL;
            if (wanted && !address) return gpu_fail("%s has no %s", *name, wanted);
            memcpy(symbols[i].slot, &address, sizeof address);
        }
        return true;
    }
    return gpu_fail("cannot load %s%s", names[0], names[1] ? " or another version of it" : "");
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
