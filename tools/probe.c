#include "probe.h"

#include "cli.h"
#include "gpu.h"

#include <stdio.h>
#include <stdlib.h>

/* For each peer there is a sheet to send and one to receive. Two faces of it travel, of long and of short rows. */
enum { ROWS = 64, COLUMNS = 1024, SHEET = ROWS * COLUMNS, LONG_FIRST = 8, LONG_COUNT = 1000, SHORT_COUNT = 2 };

static void check_gpu(bool success) {
    if (!success) cli_abort("%s", gpu_error());
}

const char *probe_open_gpu(void) {
    static char reason[512];
    int rank, failed;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    failed = gpu_open(GPU_ANY, cli_rank_on_node()) ? INT_MAX : rank;
    if (failed == rank) (void)snprintf(reason, sizeof reason, "rank %d: %s", rank, gpu_error());
    MPI_Allreduce(MPI_IN_PLACE, &failed, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (failed == INT_MAX) return NULL;
    MPI_Bcast(reason, sizeof reason, MPI_CHAR, failed, MPI_COMM_WORLD);
    return reason;
}

static int peer_of(const probe *self, int peer, int direction) {
    return (int)((self->rank + self->ranks + direction * (INT64_C(1) << peer)) % self->ranks);
}

/* A failure is kept by the plan, and comes back from its commit on every rank. */
static void add_faces(probe *self, int sheet_number) {
    const halo_view sheet = halo_view_dense(self->data + sheet_number * (int64_t)SHEET, HALO_TYPE_I64, 2,
                                            (int64_t[]){ROWS, COLUMNS}, HALO_ORDER_C);
    const halo_view faces[] = {halo_view_slice(sheet, 1, LONG_FIRST, LONG_COUNT, 1),
                               halo_view_slice(sheet, 1, 0, SHORT_COUNT, 1)};
    for (int tag = 0; tag < 2; tag++) {
        if (sheet_number % 2 == 0)
            (void)halo_plan_add_send(self->plan, &faces[tag], peer_of(self, sheet_number / 2, 1), tag, NULL);
        else
            (void)halo_plan_add_recv(self->plan, &faces[tag], peer_of(self, sheet_number / 2, -1), tag, NULL);
    }
}

static void check_halo(halo_status status) {
    if (status != HALO_OK) cli_abort("%s", halo_last_error());
}

halo_status probe_create(probe *self, const char *options, probe_memory memory) {
    *self = (probe){.memory = memory, .peers = 1};
    MPI_Comm_rank(MPI_COMM_WORLD, &self->rank);
    MPI_Comm_size(MPI_COMM_WORLD, &self->ranks);
    while (INT64_C(1) << self->peers < self->ranks) self->peers++;
    self->bytes = 2 * (size_t)self->peers * SHEET * sizeof(int64_t);

    const halo_status status = halo_context_create(MPI_COMM_WORLD, options, &self->ctx);
    if (status != HALO_OK) return status;
    if (memory != PROBE_MALLOC)
        check_halo(halo_memory_alloc(self->ctx, self->bytes,
                                     memory == PROBE_DEVICE ? HALO_MEMORY_DEVICE : HALO_MEMORY_HOST,
                                     (void **)&self->data));
    self->host = memory == PROBE_SHARED ? self->data : malloc(self->bytes);
    if (!self->host) cli_abort("no memory for %zu bytes", self->bytes);
    if (memory == PROBE_MALLOC) self->data = self->host;

    check_halo(halo_plan_create(self->ctx, &self->plan));
    (void)halo_plan_set_name(self->plan, "probe");
    for (int sheet = 0; sheet < 2 * self->peers; sheet++) add_faces(self, sheet);
    return halo_plan_commit(self->plan, NULL);
}

/* Differs for each rank, round and element. */
static int64_t stamp(int rank, int round, int64_t element) {
    return (int64_t)rank << 32 | (int64_t)round << 24 | element;
}

static int64_t expected(const probe *self, int round, int64_t element) {
    const int sheet = (int)(element / SHEET), column = (int)(element % COLUMNS);
    const bool travels = column < SHORT_COUNT || (column >= LONG_FIRST && column < LONG_FIRST + LONG_COUNT);
    if (sheet % 2 == 0 || !travels) return stamp(self->rank, round, element);
    return stamp(peer_of(self, sheet / 2, -1), round, element - SHEET);
}

int64_t probe_run(probe *self, int round) {
    const int64_t elements = (int64_t)(self->bytes / sizeof(int64_t));
    const bool on_gpu = self->memory == PROBE_DEVICE;
    for (int64_t i = 0; i < elements; i++) self->host[i] = stamp(self->rank, round, i);
    if (on_gpu) check_gpu(gpu_copy(GPU_UPLOAD, self->data, self->host, self->bytes, NULL));
    check_halo(halo_plan_exchange(self->plan, NULL));
    if (on_gpu) check_gpu(gpu_copy(GPU_DOWNLOAD, self->host, self->data, self->bytes, NULL) && gpu_stream_wait(NULL));

    int64_t wrong = 0;
    for (int64_t i = 0; i < elements; i++) wrong += self->host[i] != expected(self, round, i);
    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    return wrong;
}

void probe_destroy(probe *self) {
    check_halo(halo_plan_destroy(self->plan));
    if (self->memory != PROBE_SHARED) free(self->host);
    if (self->memory != PROBE_MALLOC && self->ctx) check_halo(halo_memory_free(self->ctx, self->data));
    check_halo(halo_context_destroy(self->ctx));
}
