#include "job.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { SPINS_BEFORE_YIELD = 4096, PAUSES_BEFORE_YIELD = 1 << 15 };

job_facts job;

static MPI_Comm node;
static MPI_Win window;
static atomic_llong *arrivals; /* shared by the node; NULL where MPI has no shared windows */
static long long arrivals_due;

static void share_counter(void) {
    void *base;
    MPI_Aint bytes;
    int unit;
    MPI_Comm_set_errhandler(node, MPI_ERRORS_RETURN);
    const bool shared =
        MPI_Win_allocate_shared(job.node_rank ? 0 : CACHE_LINE, 1, MPI_INFO_NULL, node, &base, &window) == MPI_SUCCESS;
    if (job_sum(!shared)) {
        window = MPI_WIN_NULL;
        return;
    }
    MPI_Win_shared_query(window, 0, &bytes, &unit, &base);
    arrivals = base;
    if (job.node_rank == 0) atomic_store(arrivals, 0);
    MPI_Barrier(node);
}

static int release(MPI_Comm self, int key, void *value, void *extra) {
    (void)self, (void)key, (void)value, (void)extra;
    if (window != MPI_WIN_NULL) MPI_Win_free(&window);
    return MPI_Comm_free(&node);
}

void job_start(bool thread_multiple) {
    int provided, key;
    MPI_Init_thread(NULL, NULL, thread_multiple ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &job.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &job.size);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &job.node_rank);
    MPI_Comm_size(node, &job.node_size);
    job.thread_multiple = provided == MPI_THREAD_MULTIPLE;
    share_counter();
    /* MPI_Finalize deletes this attribute first, whoever calls it. */
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, release, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    MPI_Comm_free_keyval(&key);
}

void job_require_memory(double bytes) {
    const double installed = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    const double share = job_max(bytes * job.node_size / installed);
    if (share > 1)
        cli_refuse("the arrays need %.3g GiB on a rank, which comes to %.3g times the memory of a node",
                   bytes / (1 << 30), share);
}

static void *allocated(void *data, int64_t count, size_t size) {
    if (!data) cli_abort("rank %d has no memory for %lld items of %zu bytes", job.rank, (long long)count, size);
    return data;
}

void *job_resize(void *data, int64_t count, size_t size) {
    return allocated(realloc(data, count ? count * size : 1), count, size);
}

void *job_alloc(int64_t count, size_t size) {
    const size_t bytes = (count * size / CACHE_LINE + 1) * CACHE_LINE;
    return memset(allocated(aligned_alloc(CACHE_LINE, bytes), count, size), 0, bytes);
}

double job_max(double value) {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return value;
}

int64_t job_sum(int64_t value) {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    return value;
}

static void give_way(void) {
    /* A peer may be waiting for bytes that this rank's MPI has queued. */
    int found;
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, node, &found, MPI_STATUS_IGNORE);
    sched_yield();
}

static void meet(void) {
    arrivals_due += job.node_size;
    atomic_fetch_add(arrivals, 1);
    for (int64_t spins = 0; atomic_load(arrivals) < arrivals_due; spins++)
        if (spins >= SPINS_BEFORE_YIELD) give_way();
}

void job_line_up(void) {
    if (!arrivals || job.node_size < job.size) MPI_Barrier(MPI_COMM_WORLD);
    if (!arrivals) return;
    /* A rank that waited long leaves from inside a system call, and so late. The second meeting is short for all. */
    meet();
    meet();
}

/* A window that outgrows its file system hangs MPI, or kills the rank that touches it. Containers often allow 64 MiB.
 */
static bool has_room_to_share(int64_t bytes) {
    const double needed = 1.1 * (double)job_sum(bytes);
    struct statvfs room;
    return !job_sum(statvfs("/dev/shm", &room) == 0 && needed > (double)room.f_bavail * (double)room.f_frsize);
}

MPI_Win job_share(int64_t bytes) {
    if (!arrivals || job.node_size < job.size || !has_room_to_share(bytes)) return MPI_WIN_NULL;
    MPI_Info info;
    MPI_Win shared;
    void *base;
    MPI_Info_create(&info);
    MPI_Info_set(info, "alloc_shared_noncontig", "true");
    MPI_Win_allocate_shared(bytes + JOB_SHARE_ALIGNMENT, 1, info, MPI_COMM_WORLD, &base, &shared);
    MPI_Info_free(&info);
    return shared;
}

void *job_share_of(MPI_Win shared, int rank) {
    char *base;
    MPI_Aint bytes;
    int unit;
    MPI_Win_shared_query(shared, rank, &bytes, &unit, (void *)&base);
    return base + -(uintptr_t)base % JOB_SHARE_ALIGNMENT;
}

void job_unshare(MPI_Win *shared) {
    if (*shared != MPI_WIN_NULL) MPI_Win_free(shared);
}

void job_await(const atomic_llong *counter, long long value) {
    for (int64_t spins = 0; atomic_load_explicit(counter, memory_order_acquire) < value; spins++) {
#ifdef __x86_64__
        __builtin_ia32_pause();
#endif
        if (spins >= PAUSES_BEFORE_YIELD) give_way();
    }
}
