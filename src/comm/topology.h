/* What hwloc knows of the node. The functions take the topology, so that tests can give them synthetic ones. */
#ifndef HALO_COMM_TOPOLOGY_H
#define HALO_COMM_TOPOLOGY_H

#include "core/status.h"

#include <hwloc.h>
#include <sched.h>

/* This machine's, loaded once and without I/O devices; NULL if hwloc cannot read it. */
hwloc_topology_t halo_topology_local(void);

/* The one NUMA domain that all of `cpus` are in, or -1. */
int halo_topology_numa(hwloc_topology_t topology, const cpu_set_t *cpus);

/*
 * A processor for the progress thread of the rank that is bound to `own`, or -1 if none is spare. `taken` holds the
 * bindings of all ranks on the node. Idle cores come before idle hardware threads, and near ones before far ones.
 */
int halo_topology_spare(hwloc_topology_t topology, const cpu_set_t *own, const cpu_set_t *taken);

/* Which of `count` GPUs, given by PCI address, is nearest `cpus`. `turn` spreads ranks over equally near ones. */
int halo_topology_nearest(hwloc_topology_t topology, const cpu_set_t *cpus, int count, char pci_ids[][32], int turn);

/* This machine's with its I/O devices, or NULL. Destroy it with hwloc. */
hwloc_topology_t halo_topology_with_devices(void);

#endif
