#include "comm/node.h"

#include "core/integers.h"
#include "core/progress.h"
#include "core/thread.h"

#include <stdlib.h>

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

static halo_status meet(halo_node *node, halo_group *group, MPI_Comm comm) {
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
    self->numa = halo_topology_numa(halo_topology_local(), &self->cpus);
    return HALO_MPI_INSIST(MPI_Allgather(MPI_IN_PLACE, 0, MPI_BYTE, node->members, sizeof *self, MPI_BYTE, comm));
}

halo_status halo_node_open(halo_node *node, halo_group *group, halo_status status) {
    *node = (halo_node){.arena.lock = PTHREAD_MUTEX_INITIALIZER};
    HALO_TRY(halo_group_agree(group, status));
    MPI_Comm comm;
    HALO_TRY(
        HALO_MPI_INSIST(MPI_Comm_split_type(group->comm, MPI_COMM_TYPE_SHARED, group->rank, MPI_INFO_NULL, &comm)));
    status = meet(node, group, comm);
    (void)MPI_Comm_free(&comm);
    if (status != HALO_OK || !node->members) return status;

    const halo_place own = {node->members[0].rank, node->members[node->self].numa, group->rank};
    int world;
    node->whole = MPI_Comm_size(MPI_COMM_WORLD, &world) == MPI_SUCCESS && world <= group->size;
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
