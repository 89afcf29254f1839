/* The calls that tests need have the same parameters in CUDA's driver API and in HIP, so one table serves both. */
#include "sim/gpu.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { NOT_READY = 600, NON_BLOCKING = 1, ATTACH_GLOBAL = 1, HIP_ANY_DIRECTION = 4 };

typedef void stream_callback(void *stream, int status, void *data);

/* clang-format off */
#define FUNCTIONS(X)                                                                                                   \
    X(init, "cuInit", "hipInit", unsigned)                                                                             \
    X(count, "cuDeviceGetCount", "hipGetDeviceCount", int *)                                                           \
    X(get_device, "cuCtxGetDevice", "hipGetDevice", int *)                                                             \
    X(set_device, NULL, "hipSetDevice", int)                                                                           \
    X(retain_context, "cuDevicePrimaryCtxRetain", NULL, void **, int)                                                  \
    X(set_context, "cuCtxSetCurrent", NULL, void *)                                                                    \
    X(sync, "cuCtxSynchronize", "hipDeviceSynchronize", void)                                                          \
    X(alloc, "cuMemAlloc_v2", "hipMalloc", void **, size_t)                                                            \
    X(alloc_managed, "cuMemAllocManaged", "hipMallocManaged", void **, size_t, unsigned)                               \
    X(alloc_pool, "cuMemAllocAsync", "hipMallocAsync", void **, size_t, void *)                                        \
    X(alloc_pinned, "cuMemHostAlloc", "hipHostMalloc", void **, size_t, unsigned)                                      \
    X(release, "cuMemFree_v2", "hipFree", void *)                                                                      \
    X(release_pool, "cuMemFreeAsync", "hipFreeAsync", void *, void *)                                                  \
    X(release_pinned, "cuMemFreeHost", "hipHostFree", void *)                                                          \
    X(cuda_copy, "cuMemcpyAsync", NULL, void *, const void *, size_t, void *)                                          \
    X(hip_copy, NULL, "hipMemcpyAsync", void *, const void *, size_t, int, void *)                                     \
    X(stream_create, "cuStreamCreate", "hipStreamCreateWithFlags", void **, unsigned)                                  \
    X(stream_destroy, "cuStreamDestroy_v2", "hipStreamDestroy", void *)                                                \
    X(stream_sync, "cuStreamSynchronize", "hipStreamSynchronize", void *)                                              \
    X(stream_query, "cuStreamQuery", "hipStreamQuery", void *)                                                         \
    X(callback, "cuStreamAddCallback", "hipStreamAddCallback", void *, stream_callback *, void *, unsigned)            \
    X(capture_begin, "cuStreamBeginCapture_v2", "hipStreamBeginCapture", void *, int)                                  \
    X(capture_end, "cuStreamEndCapture", "hipStreamEndCapture", void *, void **)                                       \
    X(instantiate, "cuGraphInstantiateWithFlags", "hipGraphInstantiateWithFlags", void **, void *, unsigned long long) \
    X(graph_destroy, "cuGraphDestroy", "hipGraphDestroy", void *)                                                      \
    X(instance_launch, "cuGraphLaunch", "hipGraphLaunch", void *, void *)                                              \
    X(instance_destroy, "cuGraphExecDestroy", "hipGraphExecDestroy", void *)

#define MEMBER(name, cuda, hip, ...) int (*(name))(__VA_ARGS__);
#define SYMBOL(name, cuda, hip, ...) {&gpu.name, {cuda, hip}},
static struct { FUNCTIONS(MEMBER) } gpu;
static const struct { void *slot; const char *names[2]; } symbols[] = {FUNCTIONS(SYMBOL)};
/* clang-format on */

static struct {
    void *(*translate)(const void *, size_t);
    test_gpu_counters (*count)(void);
    void (*fail)(const char *, int, int);
    const char *(*failed)(void);
    bool (*capture_task)(void *, void (*)(void *), const void *, size_t);
} sim;

static const char *const vendors[] = {"cuda", "hip"};
static const char *const files[] = {"libcuda.so.1", TEST_HIP_LIBRARY};
static bool is_loaded, is_hip;
static char reasons[1024] = "no GPU";
static _Thread_local bool has_device;

static void check(int result, const char *call) {
    if (result == 0) return;
    fprintf(stderr, "the test's own call of %s failed with %s error %d\n", call, vendors[is_hip], result);
    abort();
}

#define CALL(function, ...) (test_gpu_require(), check(gpu.function(__VA_ARGS__), #function))

static bool look_up(void *library, const char *name, void *slot) {
    void *address = name ? dlsym(library, name) : NULL;
    memcpy(slot, &address, sizeof address);
    return address || !name;
}

/* Gives NULL, or what is wrong. */
static const char *load_vendor(void) {
    void *library = dlopen(files[is_hip], RTLD_LAZY);
    if (!library) return dlerror();
    for (size_t i = 0; i < sizeof symbols / sizeof symbols[0]; i++) {
        if (!look_up(library, symbols[i].names[is_hip], symbols[i].slot)) return dlerror();
    }
    int count = 0;
    if (gpu.init(0) != 0 || gpu.count(&count) != 0 || count == 0) return "the driver finds no device";
    look_up(library, "sim_translate", &sim.translate);
    look_up(library, "sim_count", &sim.count);
    look_up(library, "sim_fail", &sim.fail);
    look_up(library, "sim_failed", &sim.failed);
    look_up(library, "sim_capture_task", &sim.capture_task);
    return NULL;
}

static bool load(void) {
    static bool tried;
    if (tried) return is_loaded;
    tried = true;
    const char *wanted = getenv("TEST_GPU");
    for (int i = 0; i < 2 && !is_loaded; i++) {
        if (wanted && strcmp(wanted, vendors[i]) != 0) continue;
        is_hip = i == 1;
        const char *reason = load_vendor();
        const size_t used = strlen(reasons);
        if (reason) snprintf(reasons + used, sizeof reasons - used, "; %s: %s", vendors[i], reason);
        is_loaded = !reason;
    }
    return is_loaded;
}

static void load_or_exit(void) {
    if (load()) return;
    printf("%s\n", reasons);
    exit(getenv("TEST_GPU") ? 1 : 77);
}

int test_gpu_current(void) {
    int ordinal = -1;
    load_or_exit();
    return gpu.get_device(&ordinal) == 0 ? ordinal : -1;
}

void test_gpu_choose(int ordinal) {
    void *context = NULL;
    load_or_exit();
    if (!is_hip) check(gpu.retain_context(&context, ordinal), "retain_context");
    check(is_hip ? gpu.set_device(ordinal) : gpu.set_context(context), "set_device");
    has_device = true;
}

int test_gpu_devices(void) {
    int count = 0;
    load_or_exit();
    check(gpu.count(&count), "count");
    return count;
}

const char *test_gpu_open(void) {
    if (!load()) return reasons;
    if (!has_device && test_gpu_current() < 0) test_gpu_choose(0);
    has_device = true;
    return NULL;
}

void test_gpu_require(void) {
    load_or_exit();
    test_gpu_open();
}

const char *test_gpu_vendor(void) {
    load_or_exit();
    return vendors[is_hip];
}

bool test_gpu_is_simulated(void) {
    return load() && sim.count;
}

void *test_gpu_function(const char *name) {
    load_or_exit();
    return dlsym(dlopen(files[is_hip], RTLD_LAZY), name);
}

void *test_gpu_alloc(test_gpu_memory kind, size_t bytes) {
    void *data = NULL;
    if (bytes == 0) return NULL;
    switch (kind) {
    case TEST_GPU_PLAIN: CALL(alloc, &data, bytes); break;
    case TEST_GPU_MANAGED: CALL(alloc_managed, &data, bytes, ATTACH_GLOBAL); break;
    case TEST_GPU_PINNED: CALL(alloc_pinned, &data, bytes, 0); break;
    case TEST_GPU_POOL:
        CALL(alloc_pool, &data, bytes, NULL);
        CALL(stream_sync, NULL);
        break;
    }
    return data;
}

void test_gpu_free(test_gpu_memory kind, void *data) {
    if (!data) return;
    if (kind == TEST_GPU_POOL) {
        test_gpu_sync();
        CALL(release_pool, data, NULL);
        CALL(stream_sync, NULL);
    } else if (kind == TEST_GPU_PINNED) {
        CALL(release_pinned, data);
    } else {
        CALL(release, data);
    }
}

void test_gpu_copy(void *to, const void *from, size_t bytes, void *stream) {
    test_gpu_require();
    if (bytes == 0) return;
    check(is_hip ? gpu.hip_copy(to, from, bytes, HIP_ANY_DIRECTION, stream) : gpu.cuda_copy(to, from, bytes, stream),
          "copy");
}

void test_gpu_upload(void *device, const void *host, size_t bytes, void *stream) {
    test_gpu_copy(device, host, bytes, stream);
    test_gpu_stream_sync(stream);
}

void test_gpu_download(void *host, const void *device, size_t bytes, void *stream) {
    test_gpu_copy(host, device, bytes, stream);
    test_gpu_stream_sync(stream);
}

void *test_gpu_stream_create(void) {
    void *stream = NULL;
    CALL(stream_create, &stream, NON_BLOCKING);
    return stream;
}

void *test_gpu_blocking_stream_create(void) {
    void *stream = NULL;
    CALL(stream_create, &stream, 0);
    return stream;
}

void test_gpu_stream_destroy(void *stream) {
    CALL(stream_destroy, stream);
}

void test_gpu_stream_sync(void *stream) {
    CALL(stream_sync, stream);
}

bool test_gpu_stream_is_idle(void *stream) {
    test_gpu_require();
    const int result = gpu.stream_query(stream);
    if (result != NOT_READY) check(result, "stream_query");
    return result == 0;
}

void test_gpu_sync(void) {
    test_gpu_require();
    check(gpu.sync(), "sync");
}

typedef struct {
    void (*task)(void *argument);
    max_align_t argument[];
} queued_task;

static void run_task(void *stream, int status, void *data) {
    (void)stream;
    queued_task *queued = data;
    check(status, "work that came before a task");
    queued->task(queued->argument);
    free(queued);
}

void test_gpu_task(void *stream, void (*task)(void *argument), const void *argument, size_t bytes) {
    if (test_gpu_is_simulated() && sim.capture_task(stream, task, argument, bytes)) return;
    queued_task *queued = malloc(sizeof *queued + bytes);
    if (!queued) abort();
    queued->task = task;
    if (bytes) memcpy(queued->argument, argument, bytes);
    CALL(callback, stream, run_task, queued, 0);
}

static void sleep_task(void *duration) {
    while (nanosleep(duration, duration) != 0) continue;
}

void test_gpu_delay(void *stream, double seconds) {
    const time_t whole = (time_t)seconds;
    const struct timespec duration = {whole, (long)((seconds - (double)whole) * 1e9)};
    test_gpu_task(stream, sleep_task, &duration, sizeof duration);
}

void test_gpu_capture_begin(void *stream) {
    CALL(capture_begin, stream, 0);
}

void *test_gpu_capture_end(void *stream) {
    void *graph = NULL, *instance = NULL;
    test_gpu_require();
    if (gpu.capture_end(stream, &graph) != 0) return NULL;
    CALL(instantiate, &instance, graph, 0);
    CALL(graph_destroy, graph);
    return instance;
}

void test_gpu_graph_launch(void *graph, void *stream) {
    CALL(instance_launch, graph, stream);
}

void test_gpu_graph_destroy(void *graph) {
    CALL(instance_destroy, graph);
}

static void require_simulator(const char *call) {
    if (test_gpu_is_simulated()) return;
    fprintf(stderr, "%s needs the simulated GPU\n", call);
    abort();
}

void *test_gpu_translate(const void *device, size_t bytes) {
    require_simulator(__func__);
    return sim.translate(device, bytes);
}

test_gpu_counters test_gpu_count(void) {
    require_simulator(__func__);
    return sim.count();
}

void test_gpu_fail(const char *name, int skip, int count) {
    require_simulator(__func__);
    sim.fail(name, skip, count);
}

const char *test_gpu_failed(void) {
    require_simulator(__func__);
    return sim.failed();
}
