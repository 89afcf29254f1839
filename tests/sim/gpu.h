/*
 * What a test needs of a GPU, alike on the simulator and on a real CUDA or HIP device. Link `halo_test_gpu`.
 *
 * It loads the vendor's library itself and shares no code with `src`. TEST_GPU=cuda or hip names the vendor;
 * otherwise it is the first with a GPU. A call that fails prints the reason and aborts.
 */
#ifndef HALO_TESTS_SIM_GPU_H
#define HALO_TESTS_SIM_GPU_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Loads the driver and makes the first GPU current on this thread. Gives NULL, or why there is no GPU. */
const char *test_gpu_open(void);

/* As test_gpu_open(), but with no GPU it prints why and exits: with 77, or with 1 if TEST_GPU names a vendor. */
void test_gpu_require(void);

/* This thread's current GPU, or -1. It loads the driver, but makes no GPU current. */
int test_gpu_current(void);
void test_gpu_choose(int ordinal);
int test_gpu_devices(void);

/* "cuda" or "hip". */
const char *test_gpu_vendor(void);
bool test_gpu_is_simulated(void);

/* The address of one of the vendor's functions. */
void *test_gpu_function(const char *name);

typedef enum { TEST_GPU_PLAIN, TEST_GPU_MANAGED, TEST_GPU_POOL, TEST_GPU_PINNED } test_gpu_memory;

/* Aligned to 256 bytes, with unspecified contents. Zero bytes give NULL. A free waits for the whole device. */
void *test_gpu_alloc(test_gpu_memory kind, size_t bytes);
void test_gpu_free(test_gpu_memory kind, void *data);

/* These run after what is on `stream`, wait for that stream alone, and take any host memory. */
void test_gpu_upload(void *device, const void *host, size_t bytes, void *stream);
void test_gpu_download(void *host, const void *device, size_t bytes, void *stream);

/* Only enqueues. Both ends are memory from test_gpu_alloc(), of any kind. */
void test_gpu_copy(void *to, const void *from, size_t bytes, void *stream);

/* A stream is the vendor's own handle, and is not tied to the default stream, NULL. */
void *test_gpu_stream_create(void);
void *test_gpu_blocking_stream_create(void); /* this one is */
void test_gpu_stream_destroy(void *stream);
void test_gpu_stream_sync(void *stream);
bool test_gpu_stream_is_idle(void *stream);

/* Waits for every stream. */
void test_gpu_sync(void);

/* Keeps `stream` busy for so long: with a copy behind it, this is a slow kernel. */
void test_gpu_delay(void *stream, double seconds);

/*
 * Runs task(copy of the `bytes` at `argument`) on a host thread, in stream order. It may not call the driver.
 * With test_gpu_translate() it is the host twin of a kernel. Only the simulator can capture it.
 */
void test_gpu_task(void *stream, void (*task)(void *argument), const void *argument, size_t bytes);

/* Between begin and end, work on `stream` goes into a graph. End gives NULL if the capture was broken. */
void test_gpu_capture_begin(void *stream);
void *test_gpu_capture_end(void *stream);
void test_gpu_graph_launch(void *graph, void *stream);
void test_gpu_graph_destroy(void *graph);

/* The rest needs the simulator. */

/* Where the host can reach `bytes` of device memory; it aborts if they are not all in one allocation. */
void *test_gpu_translate(const void *device, size_t bytes);

/* Totals of this process, whoever made the calls. Work counts when it is enqueued. */
typedef struct {
    int64_t calls;        /* into the driver or the compiler */
    int64_t thread_calls; /* those not from the main thread */
    int64_t waits;        /* those that made the host wait for a stream or the device, frees included */
    int64_t mpi_buffers;  /* device addresses that MPI was given */
    int64_t launches, compiles, allocations;
    int64_t records, events_seen;         /* of events; and queries that found one done */
    int64_t exposed_bytes;                /* that IPC handles share besides their allocations */
    int64_t bytes_up, bytes_down;         /* by copies from and to host memory */
    int64_t live_allocations, live_bytes; /* device and pinned */
    int64_t live_streams, live_events, live_ipc_mappings;
} test_gpu_counters;

test_gpu_counters test_gpu_count(void);

/*
 * Lets `skip` calls whose name holds `name` pass, such as "IpcOpenMemHandle" or "" for any, then fails the next
 * `count` of them. A count of 0 switches it off.
 */
void test_gpu_fail(const char *name, int skip, int count);

/* The last call that failed since test_gpu_fail(), or NULL. */
const char *test_gpu_failed(void);

#ifdef __cplusplus
}
#endif

#endif
