/* Named ranges for NVIDIA's and AMD's profilers. */
#include "device/device.h"
#include "device/loader.h"

#include <pthread.h>

/* NVTX is a header, which loads the profiler that the environment names. */
#ifdef HALO_HAVE_NVTX
#include <nvtx3/nvToolsExt.h>
#endif

/* ROCTx is a library, which the profiler or the program has loaded. Its header comes with the profiler. */
static struct {
    int (*push)(const char *name);
    int (*pop)(void);
} roctx;

static const char *const files[] = {"librocprofiler-sdk-roctx.so.1", "librocprofiler-sdk-roctx.so.0", "libroctx64.so.4",
                                    "libroctx64.so.1", NULL};
static const char *const symbols[] = {"roctxRangePushA", "roctxRangePop", NULL};
static halo_loader loader = {files, NULL, symbols, &roctx, false};

static pthread_once_t once = PTHREAD_ONCE_INIT;
static bool has_roctx;

static void find_roctx(void) {
    has_roctx = halo_loader_attach(&loader);
}

void halo_range_push(const char *name) {
    pthread_once(&once, find_roctx);
    if (has_roctx) roctx.push(name);
#ifdef HALO_HAVE_NVTX
    nvtxRangePushA(name);
#endif
}

void halo_range_pop(void) {
    if (has_roctx) roctx.pop();
#ifdef HALO_HAVE_NVTX
    nvtxRangePop();
#endif
}
