/* NVRTC, CUDA's run-time compiler. */
#include "device/adapter.h"

#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* clang-format off */
#define FUNCTIONS(X)                                                                                                   \
    X(nvrtcGetErrorString) X(nvrtcCreateProgram) X(nvrtcDestroyProgram) X(nvrtcCompileProgram)                         \
    X(nvrtcGetProgramLogSize) X(nvrtcGetProgramLog) X(nvrtcGetCUBINSize) X(nvrtcGetCUBIN)                              \
    X(nvrtcGetPTXSize) X(nvrtcGetPTX) X(nvrtcGetNumSupportedArchs) X(nvrtcGetSupportedArchs)

static struct { FUNCTIONS(HALO_MEMBER) } nvrtc;
static const char *const symbols[] = {FUNCTIONS(HALO_SYMBOL) NULL};
/* clang-format on */

static const char *const files[] = {HALO_NVRTC_SONAME, NULL};
static halo_loader loader = {files, HALO_CUDA_LIBRARY_DIR, symbols, &nvrtc, false};

static halo_status check(nvrtcResult result, const char *call) {
    if (result == NVRTC_SUCCESS) return HALO_OK;
    return halo_adapter_fail(call, (int)result, nvrtc.nvrtcGetErrorString(result), result == NVRTC_ERROR_OUT_OF_MEMORY);
}

#define CALL(function, ...) check(nvrtc.function(__VA_ARGS__), #function)

/* One of a program's outputs. */
static halo_status fetch(nvrtcProgram program, nvrtcResult (*get_size)(nvrtcProgram, size_t *),
                         nvrtcResult (*get)(nvrtcProgram, char *), halo_code *output) {
    size_t size = 0;
    HALO_TRY(check(get_size(program, &size), "reading the size of NVRTC's output"));
    HALO_TRY(halo_code_alloc(output, size));
    const halo_status status = check(get(program, output->bytes), "reading NVRTC's output");
    if (status != HALO_OK) free(output->bytes);
    return status;
}

static halo_status compile(nvrtcProgram program, const char *architecture, halo_code *code) {
    char target[96];
    snprintf(target, sizeof target, "--gpu-architecture=%s", architecture);
    const char *const options[] = {target, "--std=c++17", "--fmad=false"};
    const halo_status status = CALL(nvrtcCompileProgram, program, 3, options);
    if (status != HALO_OK) {
        halo_code log;
        HALO_TRY(fetch(program, nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog, &log));
        return halo_code_fail(status, architecture, &log);
    }
    if (strncmp(architecture, "sm_", 3) == 0) return fetch(program, nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN, code);
    return fetch(program, nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX, code);
}

halo_status halo_nvrtc_compile(const char *architecture, const char *source, halo_code *code) {
    nvrtcProgram program = NULL;
    HALO_TRY(halo_loader_open(&loader));
    halo_dl_open_nvrtc_builtins();
    HALO_TRY(CALL(nvrtcCreateProgram, &program, source, "halo.cu", 0, NULL, NULL));
    const halo_status status = compile(program, architecture, code);
    nvrtc.nvrtcDestroyProgram(&program);
    return status;
}

halo_status halo_nvrtc_compile_for(const halo_device *device, const char *source, halo_code *code) {
    enum { MOST = 256 };
    const long wanted = strtol(device->architecture + strlen("sm_"), NULL, 10);
    int count = 0, known[MOST], best = 0;
    HALO_TRY(halo_loader_open(&loader));
    HALO_TRY(CALL(nvrtcGetNumSupportedArchs, &count));
    if (count > MOST) count = 0;
    if (count > 0) HALO_TRY(CALL(nvrtcGetSupportedArchs, known));
    for (int i = 0; i < count; i++) {
        if (known[i] <= wanted && known[i] > best) best = known[i];
    }
    char older[32];
    snprintf(older, sizeof older, "compute_%d", best);
    return halo_nvrtc_compile(best == wanted || best == 0 ? device->architecture : older, source, code);
}
