/* Only one rank of the node lets hwloc read the machine. The machine is made up, and only that rank knows it. */
#include "line.h"

#include <dlfcn.h>
#include <hwloc.h>
#include <stdbool.h>
#include <string.h>

static bool watching;
static hwloc_topology_t given_xml;
static int surveys, imports;

static void find(const char *name, void *function) {
    void *symbol = dlsym(RTLD_NEXT, name);
    CHECK(symbol != NULL);
    memcpy(function, (const void *)&symbol, sizeof symbol);
}

int hwloc_topology_set_xmlbuffer(hwloc_topology_t topology, const char *buffer, int size) {
    int (*real)(hwloc_topology_t, const char *, int);
    find("hwloc_topology_set_xmlbuffer", (void *)&real);
    given_xml = topology;
    return real(topology, buffer, size);
}

int hwloc_topology_load(hwloc_topology_t topology) {
    int (*real)(hwloc_topology_t);
    find("hwloc_topology_load", (void *)&real);
    const bool imported = topology == given_xml;
    given_xml = NULL;
    if (!watching) return real(topology);
    if (!imported) CHECK(hwloc_topology_set_synthetic(topology, "package:1 numa:1 core:512 pu:2") == 0);
    CHECK(real(topology) == 0);
    if (imported) CHECK(hwloc_bitmap_weight(hwloc_topology_get_complete_cpuset(topology)) == 1024);
    ++*(imported ? &imports : &surveys);
    return 0;
}

int main(int argc, char **argv) {
    int provided, rank;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    /* MPI may load a topology of its own for the first of these. */
    MPI_Comm node;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    watching = true;
    for (int contexts = 0; contexts < 2; contexts++) {
        halo_context *ctx;
        const char *text;
        OK(halo_context_create(node, NULL, &ctx));
        OK(halo_context_describe(ctx, &text));
        CHECK(strstr(text, "(NUMA domain 0)") != NULL);
        halo_grid *line = make_line(ctx, node);
        exchange_on_line(ctx, line, "progress=thread");
        OK(halo_grid_destroy(line));
        OK(halo_context_destroy(ctx));
    }
    watching = false;
    CHECK(surveys == (rank == 0) && imports > 0);
    MPI_Comm_free(&node);
    return MPI_Finalize();
}
