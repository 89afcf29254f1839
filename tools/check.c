#include "check.h"

#include "cli.h"
#include "probe.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 4 };

typedef struct {
    probe_memory memory;
    const char *options;
} route;

/* No row sets gpu_aware=on: an MPI that cannot take device buffers would crash. */
static const route routes[] = {
    {PROBE_MALLOC, "transport=mpi"},
    {PROBE_MALLOC, "transport=shm"},
    {PROBE_SHARED, "transport=shm,single_copy=on"},
    {PROBE_MALLOC, "transport=ucx"},
    {PROBE_MALLOC, "progress=thread"},
    {PROBE_DEVICE, "gpu_ipc=off,gpu_aware=off"},
    {PROBE_DEVICE, "gpu_ipc=off,transport=mpi"},
    {PROBE_DEVICE, "gpu_ipc=off,transport=ucx"},
    {PROBE_DEVICE, "gpu_ipc=on"},
    {PROBE_DEVICE, "host_free=on"},
};

static void print_line(const route *way, const char *verdict, const char *detail) {
    if (!cli_is_root()) return;
    printf("%-6s  %-28s  %s%s\n", way->memory == PROBE_DEVICE ? "device" : "host", way->options, verdict, detail);
    fflush(stdout);
}

static bool verify(const route *way, probe *exchange) {
    int64_t wrong = 0;
    for (int round = 0; round < ROUNDS; round++) wrong += probe_run(exchange, round);
    char detail[64] = "";
    if (wrong) (void)snprintf(detail, sizeof detail, ": %" PRId64 " wrong elements", wrong);
    print_line(way, wrong ? "FAILED" : "ok", detail);
    return !wrong;
}

static bool check_route(const route *way) {
    char options[128];
    (void)snprintf(options, sizeof options, "log=off,timeout=60,%s", way->options);
    probe exchange;
    const halo_status status = probe_create(&exchange, options, way->memory);
    bool passed = status == HALO_ERR_UNSUPPORTED;
    if (status == HALO_OK)
        passed = verify(way, &exchange);
    else
        print_line(way, passed ? "not usable: " : "FAILED: ", halo_last_error());
    probe_destroy(&exchange);
    return passed;
}

bool check_routes(void) {
    /* These would override the rows. HALO_GPU_AWARE stays, as the only way to vouch for an MPI that cannot say. */
    static const char *const overrides[] = {"HALO_TRANSPORT", "HALO_SINGLE_COPY", "HALO_PROGRESS", "HALO_GPU_IPC",
                                            "HALO_HOST_FREE"};
    for (size_t i = 0; i < sizeof overrides / sizeof overrides[0]; i++) unsetenv(overrides[i]);

    const char *no_gpu = probe_open_gpu();
    bool passed = true;
    for (size_t i = 0; i < sizeof routes / sizeof routes[0]; i++)
        if (routes[i].memory != PROBE_DEVICE || !no_gpu) passed &= check_route(&routes[i]);
    if (no_gpu) print_line(&(route){PROBE_DEVICE, "any"}, "not usable: ", no_gpu);
    int ranks;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (ranks == 1) puts("With one rank nothing leaves the process. To check the routes between ranks, use mpirun.");
    return passed;
}
