#include "check.h"

#include "cli.h"
#include "probe.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 4, DETAIL_BYTES = 512 };

/* How a plan's description shows a way for device arrays, and what comes before the reason that it was not taken. */
typedef struct {
    const char *name, *words, *refusal;
} device_way;

static const device_way pinned = {"pinned memory", "through pinned host memory", NULL};
static const device_way buffers = {"device buffers", "device buffers", "given host memory only: "};
static const device_way ipc = {"IPC", "device to device", "no IPC: "};
static const device_way signalled = {"IPC with signals on the device", "signalled on the device", "no IPC: "};

typedef struct {
    probe_memory memory;
    const char *options;
    const device_way *wanted; /* NULL on the host */
} route;

/* No row sets gpu_aware=on: an MPI that cannot take device buffers would crash. */
static const route routes[] = {
    {PROBE_MALLOC, "transport=mpi", NULL},
    {PROBE_MALLOC, "transport=shm", NULL},
    {PROBE_SHARED, "transport=shm,single_copy=on", NULL},
    {PROBE_MALLOC, "transport=ucx", NULL},
    {PROBE_MALLOC, "progress=thread", NULL},
    {PROBE_DEVICE, "gpu_ipc=off,gpu_aware=off", &pinned},
    {PROBE_DEVICE, "gpu_ipc=off,transport=mpi", &buffers},
    {PROBE_DEVICE, "gpu_ipc=off,transport=ucx", &buffers},
    {PROBE_DEVICE, "gpu_ipc=on", &ipc},
    {PROBE_DEVICE, "host_free=on", &signalled},
};

static void print_line(const route *way, const char *verdict, const char *detail) {
    if (!cli_is_root()) return;
    printf("%-6s  %-28s  %s%s\n", way->memory == PROBE_DEVICE ? "device" : "host", way->options, verdict, detail);
    fflush(stdout);
}

/* Counts a description's lines about messages: those that take another way, and those that take this one. */
static void count_messages(const char *description, const device_way *way, int counts[2]) {
    for (const char *line = description, *end; (end = strchr(line, '\n')); line = end + 1) {
        const char *start = line + strspn(line, " ");
        if (strncmp(start, "send ", strlen("send ")) == 0 || strncmp(start, "receive ", strlen("receive ")) == 0)
            counts[memmem(start, (size_t)(end - start), way->words, strlen(way->words)) != NULL]++;
    }
}

/* Says whether the messages of all ranks took that way, and if not, gives the reason of one. Collective. */
static void describe_way(const probe *exchange, const device_way *way, char detail[DETAIL_BYTES]) {
    const char *description;
    cli_check(halo_plan_describe(exchange->plan, &description));
    int counts[2] = {0};
    count_messages(description, way, counts);
    int speaker = counts[0] ? exchange->rank : INT_MAX;
    MPI_Allreduce(MPI_IN_PLACE, &speaker, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, counts, 2, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (speaker == INT_MAX) {
        if (counts[1]) (void)snprintf(detail, DETAIL_BYTES, ", by %s", way->name);
        return;
    }
    const char *refusal = way->refusal ? strstr(description, way->refusal) : NULL;
    const char *reason = refusal ? refusal + strlen(way->refusal) : "the plan gives no reason";
    (void)snprintf(detail, DETAIL_BYTES, ", but not %sby %s: %.*s", counts[1] ? "all " : "", way->name,
                   (int)strcspn(reason, "\n"), reason);
    MPI_Bcast(detail, DETAIL_BYTES, MPI_CHAR, speaker, MPI_COMM_WORLD);
}

static bool verify(const route *way, probe *exchange) {
    int64_t wrong = 0;
    for (int round = 0; round < ROUNDS; round++) wrong += probe_run(exchange, round);
    char detail[DETAIL_BYTES] = "";
    if (wrong)
        (void)snprintf(detail, sizeof detail, ": %" PRId64 " wrong elements", wrong);
    else if (way->wanted)
        describe_way(exchange, way->wanted, detail);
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
    if (no_gpu) print_line(&(route){PROBE_DEVICE, "any", NULL}, "not usable: ", no_gpu);
    int ranks;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (ranks == 1) puts("With one rank nothing leaves the process. To check the routes between ranks, use mpirun.");
    return passed;
}
