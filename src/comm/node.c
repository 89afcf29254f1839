#include "comm/node.h"

#include "core/integers.h"
#include "core/progress.h"
#include "core/thread.h"

#include <stdlib.h>
#include <string.h>

static int by_place(const void *left, const void *right) {
    const halo_place *a = left, *b = right;
    return a->node != b->node ? a->node - b->node : a->numa != b->numa ? a->numa - b->numa : a->rank - b->rank;
}

halo_status halo_seats_assign(halo_place places[], int nranks, int rank, halo_seats *seats) {
    qsort(places, (size_t)nranks, sizeof places[0], by_place);
    *seats = (halo_seats){.per_node = nranks, .per_numa = nranks};
    bool in_order = true;
    for (int seat = 0; seat < nranks; seat++) {
        const halo_place *here = &places[seat], *before = seat ? here - 1 : here;
        if (here->node != before->node) seats->per_node = (int)halo_int_gcd(seats->per_node, seat);
        if (here->node != before->node || here->numa != before->numa)
            seats->per_numa = (int)halo_int_gcd(seats->per_numa, seat);
        if (here->rank == rank) seats->seat = seat;
        if (here->rank != seat) in_order = false;
    }
    if (in_order) return HALO_OK;
    seats->rank_at = halo_calloc((size_t)nranks, sizeof(int));
    if (!seats->rank_at) return HALO_ERR_MEMORY;
    for (int seat = 0; seat < nranks; seat++) seats->rank_at[seat] = places[seat].rank;
    return HALO_OK;
}

static cpu_set_t taken_by_all(const halo_node *node) {
    cpu_set_t taken;
    CPU_ZERO(&taken);
    for (int i = 0; i < node->count; i++) CPU_OR(&taken, &taken, &node->members[i].cpus);
    return taken;
}

/* The first member surveys the machine for all. */
static halo_status share_topology(halo_node *node, halo_group *group, halo_group *local, int with_devices) {
    HALO_TRY(halo_group_reduce(local, &with_devices, 1, MPI_INT, MPI_MAX));
    const halo_survey survey = node->self == 0 ? *halo_topology_survey(with_devices) : (halo_survey){0};
    for (int i = 0; i < node->count; i++)
        node->members[i].numa = halo_topology_numa(survey.topology, &node->members[i].cpus);
    size_t facts[2] = {0};
    if (survey.xml) facts[0] = strlen(survey.xml) + 1, facts[1] = hwloc_topology_is_thissystem(survey.topology) != 0;
    HALO_TRY(halo_group_broadcast(local, node->members, (size_t)node->count * sizeof(halo_member), 0));
    HALO_TRY(halo_group_broadcast(local, facts, sizeof facts, 0));
    const size_t bytes = facts[0];
    node->real = facts[1];
    if (bytes > 0) node->topology = halo_calloc(bytes, 1);
    if (survey.xml && node->topology) memcpy(node->topology, survey.xml, bytes);
    HALO_TRY(halo_group_agree(group, bytes > 0 && !node->topology ? HALO_ERR_MEMORY : HALO_OK));
    return halo_group_broadcast(local, node->topology, bytes, 0);
}

static halo_status meet(halo_node *node, halo_group *group, MPI_Comm comm, bool with_devices) {
    halo_status status = HALO_MPI(MPI_Comm_size(comm, &node->count));
    if (status == HALO_OK) status = HALO_MPI(MPI_Comm_rank(comm, &node->self));
    if (status == HALO_OK) node->members = halo_calloc((size_t)node->count, sizeof(halo_member));
    if (node->members) node->mappings = halo_calloc((size_t)node->count, sizeof(halo_mapping));
    if (status == HALO_OK && !node->mappings) status = HALO_ERR_MEMORY;
    status = halo_group_agree(group, status);
    if (status != HALO_OK || !node->mappings) return status;

    (void)halo_failure_keep(&node->no_arena, halo_arena_open(&node->arena, node->count));
    halo_member *self = &node->members[node->self];
    self->rank = group->rank;
    self->arena = node->arena.address;
    self->cpus = halo_rank_processors();
    halo_group local = {comm, node->self, node->count, .alarm = group->alarm};
    HALO_TRY(halo_group_merge(&local, node->members, (size_t)node->count * sizeof *self));
    return share_topology(node, group, &local, with_devices);
}

halo_status halo_node_open(halo_node *node, halo_group *group, bool with_devices, halo_status status) {
    *node = (halo_node){.arena.lock = PTHREAD_MUTEX_INITIALIZER};
    HALO_TRY(halo_group_agree(group, status));
    status = meet(node, group, group->local, with_devices);
    if (status == HALO_OK) (void)MPI_Comm_free(&group->local);
    if (status != HALO_OK || !node->members) return status;

    const halo_place own = {node->members[0].rank, node->members[node->self].numa, group->rank};
    int job_rank, job_size;
    node->whole = halo_mpi_job(&job_rank, &job_size) == HALO_OK && job_size <= group->size;
    const cpu_set_t taken = taken_by_all(node);
    if (node->count > CPU_COUNT(&taken)) halo_progress_set_crowded();

    void *places;
    size_t count;
    HALO_TRY(halo_group_gather(group, HALO_OK, &own, 1, sizeof own, &places, &count));
    status = halo_seats_assign(places, group->size, group->rank, &node->seats);
    free(places);
    return halo_group_agree(group, status);
}

void halo_node_close(halo_node *node) {
    for (int i = 0; node->mappings && i < node->count; i++) halo_mapping_detach(&node->mappings[i]);
    halo_arena_close(&node->arena);
    free(node->mappings);
    free(node->members);
    free(node->topology);
    free(node->seats.rank_at);
}

static int by_rank(const void *rank, const void *member) {
    return *(const int *)rank - ((const halo_member *)member)->rank;
}

int halo_node_find(const halo_node *node, int rank) {
    const halo_member *member = bsearch(&rank, node->members, (size_t)node->count, sizeof *member, by_rank);
    return member ? (int)(member - node->members) : -1;
}

halo_status halo_node_attach(halo_node *node, int member, halo_mapping **mapping) {
    const halo_arena_address *address = &node->members[member].arena;
    if (address->bytes == 0)
        return HALO_FAIL(HALO_ERR_UNSUPPORTED, "rank %d has no shared memory", node->members[member].rank);
    if (!node->mappings[member].table) HALO_TRY(halo_mapping_attach(&node->mappings[member], address));
    *mapping = &node->mappings[member];
    return HALO_OK;
}

int halo_node_spare_processor(const halo_node *node, hwloc_topology_t topology) {
    cpu_set_t taken = taken_by_all(node);
    int own = -1;
    for (int i = 0; i < node->count && node->whole; i++) {
        const int spare = halo_topology_spare(topology, &node->members[i].cpus, &taken);
        if (spare < 0) return -1;
        CPU_SET(spare, &taken);
        if (i == node->self) own = spare;
    }
    return own;
}

int halo_node_nearest_gpu(const halo_node *node, hwloc_topology_t topology, int count, char pci_ids[][32]) {
    const cpu_set_t *own = &node->members[node->self].cpus;
    const int favourite = halo_topology_nearest(topology, own, count, pci_ids, 0);
    int turn = 0;
    for (int i = 0; i < node->self; i++)
        turn += halo_topology_nearest(topology, &node->members[i].cpus, count, pci_ids, 0) == favourite;
    return halo_topology_nearest(topology, own, count, pci_ids, turn);
}
