/* hiprtc, HIP's run-time compiler. */
#include "device/adapter.h"

#include <hip/hip_version.h>
#include <hip/hiprtc.h>
#include <stdio.h>
#include <stdlib.h>

/* clang-format off */
#define FUNCTIONS(X)                                                                                                   \
    X(hiprtcGetErrorString) X(hiprtcCreateProgram) X(hiprtcDestroyProgram) X(hiprtcCompileProgram)                     \
    X(hiprtcGetProgramLogSize) X(hiprtcGetProgramLog) X(hiprtcGetCodeSize) X(hiprtcGetCode)

static struct { FUNCTIONS(HALO_MEMBER) } hiprtc;
static const char *const symbols[] = {FUNCTIONS(HALO_SYMBOL) NULL};
/* clang-format on */

/* It is part of the runtime's library up to ROCm 6, and only in its own from 7. */
#if HIP_VERSION_MAJOR >= 7
#define COMPILER "libhiprtc.so." HALO_STRING(HIP_VERSION_MAJOR)
#else
#define COMPILER "libamdhip64.so." HALO_STRING(HIP_VERSION_MAJOR)
#endif
static const char *const files[] = {COMPILER, NULL};
static halo_loader loader = {files, HALO_HIP_LIBRARY_DIR, symbols, &hiprtc, false};

static halo_status check(hiprtcResult result, const char *call) {
    if (result == HIPRTC_SUCCESS) return HALO_OK;
    return halo_adapter_fail(call, (int)result, hiprtc.hiprtcGetErrorString(result),
                             result == HIPRTC_ERROR_OUT_OF_MEMORY);
}

#define CALL(function, ...) check(hiprtc.function(__VA_ARGS__), #function)

/* One of a program's outputs. */
static halo_status fetch(hiprtcProgram program, hiprtcResult (*get_size)(hiprtcProgram, size_t *),
                         hiprtcResult (*get)(hiprtcProgram, char *), halo_code *output) {
    size_t size = 0;
    HALO_TRY(check(get_size(program, &size), "reading the size of hiprtc's output"));
    HALO_TRY(halo_code_alloc(output, size));
    const halo_status status = check(get(program, output->bytes), "reading hiprtc's output");
    if (status != HALO_OK) free(output->bytes);
    return status;
}

static halo_status compile(hiprtcProgram program, const char *architecture, halo_code *code) {
    char target[96];
    snprintf(target, sizeof target, "--gpu-architecture=%s", architecture);
    const char *options[] = {target, "-std=c++17", "-O3", "-ffp-contract=off"};
    const halo_status status = CALL(hiprtcCompileProgram, program, 4, options);
    if (status == HALO_OK) return fetch(program, hiprtc.hiprtcGetCodeSize, hiprtc.hiprtcGetCode, code);
    halo_code log;
    HALO_TRY(fetch(program, hiprtc.hiprtcGetProgramLogSize, hiprtc.hiprtcGetProgramLog, &log));
    return halo_code_fail(status, architecture, &log);
}

halo_status halo_hiprtc_compile(const char *architecture, const char *source, halo_code *code) {
    hiprtcProgram program = NULL;
    HALO_TRY(halo_loader_open(&loader));
    HALO_TRY(CALL(hiprtcCreateProgram, &program, source, "halo.hip", 0, NULL, NULL));
    const halo_status status = compile(program, architecture, code);
    hiprtc.hiprtcDestroyProgram(&program);
    return status;
}
