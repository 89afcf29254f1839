/* Kernels, compiled at run time by NVRTC or hiprtc. */
#include "gpu_driver.h"

#include <stdio.h>
#include <stdlib.h>

enum { CUDA_CAPABILITY_MAJOR = 75, CUDA_CAPABILITY_MINOR = 76 };

const char gpu_kernel_prelude[] = "#ifndef HALO_LOAD\n"
                                  "#define HALO_LOAD(type, pointer) (*(const type *)(pointer))\n"
                                  "#define HALO_STORE(type, pointer, value) (*(type *)(pointer) = (value))\n"
                                  "#endif\n";

static struct {
    int (*create)(void **program, const char *source, const char *name, int nheaders, const char *const *headers,
                  const char *const *header_names);
    int (*compile)(void *program, int noptions, const char *const *options);
    int (*log_size)(void *program, size_t *bytes);
    int (*log)(void *program, char *text);
    int (*code_size)(void *program, size_t *bytes);
    int (*code)(void *program, char *code);
    int (*destroy)(void **program);
} rtc;

static bool load_compiler(void) {
    static const gpu_symbol symbols[] = {
        {&rtc.compile, "nvrtcCompileProgram", "hiprtcCompileProgram"},
        {&rtc.log_size, "nvrtcGetProgramLogSize", "hiprtcGetProgramLogSize"},
        {&rtc.log, "nvrtcGetProgramLog", "hiprtcGetProgramLog"},
        {&rtc.code_size, "nvrtcGetCUBINSize", "hiprtcGetCodeSize"},
        {&rtc.code, "nvrtcGetCUBIN", "hiprtcGetCode"},
        {&rtc.destroy, "nvrtcDestroyProgram", "hiprtcDestroyProgram"},
        {&rtc.create, "nvrtcCreateProgram", "hiprtcCreateProgram"},
    };
    return rtc.create || gpu_load_compiler(gpu_vendor_in_use(), symbols, sizeof symbols / sizeof *symbols);
}

/* One of a program's outputs, for the caller to free, or NULL. */
static char *fetch(void *program, int (*size)(void *, size_t *), int (*get)(void *, char *)) {
    size_t bytes = 0;
    char *output = size(program, &bytes) == 0 ? calloc(bytes + 1, 1) : NULL;
    if (output && get(program, output) == 0) return output;
    free(output);
    return NULL;
}

/* NVRTC must be told the architecture; hiprtc compiles for the current GPU. */
static int compile(void *program) {
    if (gpu_vendor_in_use() == GPU_HIP) return rtc.compile(program, 1, (const char *[]){"-O3"});
    int major = 0;
    int minor = 0;
    gpu_driver.cuda_attribute(&major, CUDA_CAPABILITY_MAJOR, gpu_driver.device);
    gpu_driver.cuda_attribute(&minor, CUDA_CAPABILITY_MINOR, gpu_driver.device);
    char architecture[64];
    snprintf(architecture, sizeof architecture, "--gpu-architecture=sm_%d%d", major, minor);
    return rtc.compile(program, 1, (const char *[]){architecture});
}

static bool build(void *program, const char *name, void **kernel) {
    if (compile(program) != 0) {
        char *log = fetch(program, rtc.log_size, rtc.log);
        gpu_fail("cannot compile the kernel %s: %s", name, log ? log : "the compiler left no log");
        free(log);
        return false;
    }
    char *code = fetch(program, rtc.code_size, rtc.code);
    if (!code) return gpu_fail("the compiler gave no code for the kernel %s", name);
    void *module = NULL;
    bool ok = gpu_check(gpu_driver.module_load(&module, code), "load a kernel") &&
              gpu_check(gpu_driver.module_function(kernel, module, name), "find a kernel");
    free(code);
    return ok;
}

bool gpu_kernel_build(const char *source, const char *name, void **kernel) {
    char *text = NULL;
    if (!load_compiler()) return false;
    if (asprintf(&text, "%s%s", gpu_kernel_prelude, source) < 0)
        return gpu_fail("no memory for the source of %s", name);
    void *program = NULL;
    int result = rtc.create(&program, text, name, 0, NULL, NULL);
    bool ok = result == 0 ? build(program, name, kernel) : gpu_fail("cannot start the compiler: error %d", result);
    if (result == 0) rtc.destroy(&program);
    free(text);
    return ok;
}

bool gpu_kernel_launch(void *kernel, unsigned blocks, unsigned threads, const void *parameter, size_t bytes,
                       void *stream) {
    /* The keys of the parameter buffer and of its size, and the end of the list, on which the vendors differ. */
    void *extra[] = {(void *)1, (void *)parameter, (void *)2, &bytes,
                     gpu_vendor_in_use() == GPU_HIP ? (void *)3 : NULL};
    return blocks == 0 ||
           gpu_check(gpu_driver.launch(kernel, blocks, 1, 1, threads, 1, 1, 0, stream, NULL, extra), "launch a kernel");
}
