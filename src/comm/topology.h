/* What hwloc knows of the node. The functions take the topology, so that tests can give them synthetic ones. */
#ifndef HALO_COMM_TOPOLOGY_H
#define HALO_COMM_TOPOLOGY_H

#include "core/status.h"

#include <hwloc.h>
#include <sched.h>
#include <stdbool.h>

/* This machine's, with the processors that this process may not use. What hwloc cannot give is NULL. */
typedef struct {
    hwloc_topology_t topology;
    char *xml;
} halo_survey;

/*
 * Reads the operating system's tables, once. That takes seconds if all ranks of a large node do it together, so one
 * does, and gives the others the XML.
 */
const halo_survey *halo_topology_survey(bool with_devices);

/*
 * The part of a survey's XML that this process may use: all of it unless the machine is `real`, since hwloc's variables
 * can make one up. NULL on failure, or for no XML. Destroy it with hwloc.
 */
hwloc_topology_t halo_topology_parse(const char *xml, bool real);

/* The one NUMA domain that all of `cpus` are in, or -1. */
int halo_topology_numa(hwloc_topology_t topology, const cpu_set_t *cpus);

/*
 * A processor for the progress thread of the rank that is bound to `own`, or -1 if none is spare. `taken` holds the
 * bindings of all ranks on the node. Idle cores come before idle hardware threads, and near ones before far ones.
 */
int halo_topology_spare(hwloc_topology_t topology, const cpu_set_t *own, const cpu_set_t *taken);

/* Which of `count` GPUs, given by PCI address, is nearest `cpus`. `turn` spreads ranks over equally near ones. */
int halo_topology_nearest(hwloc_topology_t topology, const cpu_set_t *cpus, int count, char pci_ids[][32], int turn);

#endif
