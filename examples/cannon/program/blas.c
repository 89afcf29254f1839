/*
 * OpenBLAS maps a buffer for each thread, and if that fails it tries again for ever. Its threads start, and do so, as
 * the library is loaded. So under `ulimit -v` it is loaded with one thread, gets more only where there is room for
 * them, and takes all its buffers before the matrices can take that room.
 */
#include "blas.h"

#include "failure.h"
#include "threads.h"

#include <cblas.h>
#include <dlfcn.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

/* A buffer has 128 MiB on x86-64. The rest is for a thread's stack. */
enum { THREAD_BYTES = 144 << 20 };

/* Null with any other BLAS. */
static struct {
    char *(*config)(void);
    int (*threads)(void);
    void (*set_threads)(int count);
} openblas;

static bool is_limited;
static int own_cores;
static cpu_set_t own_processors;

static bool has_limit(int resource) {
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

/* OpenBLAS starts no more threads than the process has processors. It is too early here to change the environment. */
static void before_libraries(void) {
    is_limited = has_limit(RLIMIT_AS) || has_limit(RLIMIT_DATA);
    if (!is_limited || sched_getaffinity(0, sizeof own_processors, &own_processors) != 0) return;
    int first = 0;
    while (!CPU_ISSET(first, &own_processors)) first++;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(first, &one);
    (void)sched_setaffinity(0, sizeof one, &one);
}

__attribute__((used, section(".preinit_array"))) static void (*const preinit)(void) = before_libraries;

__attribute__((constructor)) static void after_libraries(void) {
    if (is_limited) (void)sched_setaffinity(0, sizeof own_processors, &own_processors);
}

static void look_up(void *slot, const char *name) {
    void *address = dlsym(RTLD_DEFAULT, name);
    memcpy(slot, &address, sizeof address);
}

static bool has_room(size_t bytes) {
    void *trial = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return trial != MAP_FAILED && munmap(trial, bytes) == 0;
}

/* Further threads may take a quarter of the room. */
static int threads_that_fit(int wanted) {
    while (wanted > 1 && !has_room((size_t)THREAD_BYTES * 4 * wanted)) wanted--;
    return wanted;
}

/* A long sum waits for every thread, and a product of this size needs the caller's buffer. */
static void take_buffers(void) {
    enum { SIDE = 160 };
    static double a[SIDE * SIDE], c[SIDE * SIDE];
    cblas_daxpy(SIDE * SIDE, 1, a, 1, c, 1);
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, SIDE, SIDE, SIDE, 1, a, SIDE, a, SIDE, 1, c, SIDE);
}

bool blas_start(int cores) {
    own_cores = cores;
    look_up(&openblas.config, "openblas_get_config");
    look_up(&openblas.threads, "openblas_get_num_threads");
    look_up(&openblas.set_threads, "openblas_set_num_threads");
    if (!openblas.threads || !openblas.set_threads) return true;
    const char *named = getenv("OPENBLAS_NUM_THREADS");
    if (!named) named = getenv("OMP_NUM_THREADS");
    if (!is_limited) {
        if (!named && cores < openblas.threads()) openblas.set_threads(cores);
        return true;
    }
    if (!has_room(THREAD_BYTES))
        return cannon_fail("out of memory: the process's limit leaves no room for the %d MiB that OpenBLAS needs",
                           THREAD_BYTES >> 20);
    const long wanted = named ? strtol(named, NULL, 10) : cores;
    const int most = CPU_COUNT(&own_processors);
    openblas.set_threads(most > 0 ? threads_that_fit(wanted > 0 && wanted < most ? (int)wanted : most) : 1);
    take_buffers();
    return true;
}

int blas_team(void) {
    if (is_limited) return 1;
    const int most = cannon_threads(0);
    const int share = openblas.threads ? openblas.threads() : own_cores;
    return getenv("OMP_NUM_THREADS") || most < share ? most : share;
}

void blas_yield_to_team(bool yields) {
    static int before;
    const bool has_openmp = cannon_threads(2) == 2;
    if (!has_openmp || is_limited || !openblas.threads || !openblas.set_threads) return;
    if (yields) before = openblas.threads();
    if (before > 1) openblas.set_threads(yields ? 1 : before);
}

const char *blas_describe(void) {
    static char text[256];
    if (!openblas.config || !openblas.threads) return "CBLAS";
    snprintf(text, sizeof text, "%s, threads per rank: %d", openblas.config(), openblas.threads());
    return text;
}
