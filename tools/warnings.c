#include "warnings.h"

#include "cli.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WARNING_BYTES = 1400 };

typedef struct {
    const char *context, *plan; /* halo's descriptions */
    cpu_set_t cpus;
    int ranks_here;    /* on this node */
    int cpus_here;     /* of all those ranks */
    int ranks_sharing; /* that may run where this one does, itself included */
} situation;

/* Writes a warning, if one is due. */
typedef void warner(const situation *rank, char *text);

static const char *after(const char *text, const char *label) {
    const char *found = strstr(text, label);
    return found ? found + strlen(label) : NULL;
}

/* Such as "0-3,8". */
static cpu_set_t read_cpus(const char *list) {
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    for (char *end = NULL; list; list = *end == ',' ? end + 1 : NULL) {
        const long first = strtol(list, &end, 10), last = *end == '-' ? strtol(end + 1, &end, 10) : first;
        for (long cpu = first; cpu <= last; cpu++) CPU_SET(cpu, &cpus);
    }
    return cpus;
}

/* Whether all are hardware threads of one core. */
static bool are_one_core(const cpu_set_t *cpus) {
    int first = 0;
    while (first < CPU_SETSIZE && !CPU_ISSET(first, cpus)) first++;
    char path[96], list[256];
    (void)snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%d/topology/thread_siblings_list", first);
    FILE *file = fopen(path, "r");
    cpu_set_t core = read_cpus(file ? fgets(list, sizeof list, file) : NULL);
    if (file) (void)fclose(file);
    CPU_AND(&core, &core, cpus);
    return CPU_EQUAL(&core, cpus);
}

static void shared_memory(const situation *rank, char *text) {
    const char *reason = after(rank->context, "shared memory: no: ");
    if (reason && rank->ranks_here > 1)
        (void)snprintf(text, WARNING_BYTES,
                       "has no shared memory, so messages within its node take a slower route: %.*s",
                       (int)strcspn(reason, "\n"), reason);
}

static void binding(const situation *rank, char *text) {
    if (rank->ranks_here > rank->cpus_here)
        (void)snprintf(text, WARNING_BYTES,
                       "is one of %d ranks on %d processor%s, so they take turns. Start fewer on each node",
                       rank->ranks_here, rank->cpus_here, rank->cpus_here == 1 ? "" : "s");
    else if (rank->ranks_sharing > 1)
        (void)snprintf(text, WARNING_BYTES,
                       "is not bound to cores of its own, so it may move away from its caches and its memory. Use "
                       "mpirun --bind-to core, or srun --cpu-bind=cores");
}

static void threads_of(const char *variable, const situation *rank, char *text) {
    const char *value = getenv(variable);
    const long threads = value ? strtol(value, NULL, 10) : 1;
    const int count = CPU_COUNT(&rank->cpus), own = count > rank->ranks_sharing ? count / rank->ranks_sharing : 1;
    const bool one_core = own == 1 || are_one_core(&rank->cpus);
    if (threads > (one_core ? 1 : own))
        (void)snprintf(
            text, WARNING_BYTES,
            "has %d %s for the %ld threads of %s. Use mpirun --map-by slot:PE=%ld, or srun --cpus-per-task=%ld",
            one_core ? 1 : own, one_core ? "core" : "processors", threads, variable, threads, threads);
}

static void openmp_threads(const situation *rank, char *text) {
    threads_of("OMP_NUM_THREADS", rank, text);
}

static void copy_threads(const situation *rank, char *text) {
    threads_of("HALO_THREADS", rank, text);
}

static void progress_thread(const situation *rank, char *text) {
    if (strstr(rank->plan, "with no spare core") && CPU_COUNT(&rank->cpus) <= rank->ranks_sharing)
        (void)snprintf(text, WARNING_BYTES,
                       "shares its processor with its progress thread. Leave a core free for each rank, or set "
                       "progress=inline");
}

static void look_at_node(situation *rank) {
    MPI_Comm node;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &rank->ranks_here);
    int users[CPU_SETSIZE];
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) users[cpu] = CPU_ISSET(cpu, &rank->cpus) != 0;
    MPI_Allreduce(MPI_IN_PLACE, users, CPU_SETSIZE, MPI_INT, MPI_SUM, node);
    MPI_Comm_free(&node);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        rank->cpus_here += users[cpu] > 0;
        if (CPU_ISSET(cpu, &rank->cpus) && users[cpu] > rank->ranks_sharing) rank->ranks_sharing = users[cpu];
    }
}

void print_warnings(const probe *host) {
    static warner *const warners[] = {shared_memory, binding, openmp_threads, copy_threads, progress_thread};
    situation rank = {.ranks_sharing = 1};
    cli_check(halo_context_describe(host->ctx, &rank.context));
    cli_check(halo_plan_describe(host->plan, &rank.plan));
    rank.cpus = read_cpus(after(rank.context, "processors: "));
    look_at_node(&rank);
    const char *heading = "\nWarnings\n";
    for (size_t i = 0; i < sizeof warners / sizeof warners[0]; i++) {
        char text[WARNING_BYTES] = "";
        warners[i](&rank, text);
        int count = *text != '\0', first = count ? host->rank : host->ranks;
        MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        if (count == 0) continue;
        MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
        MPI_Bcast(text, sizeof text, MPI_CHAR, first, MPI_COMM_WORLD);
        if (cli_is_root()) printf("%s  rank %d %s. (%d of %d ranks)\n", heading, first, text, count, host->ranks);
        heading = "";
    }
}
