#include "comm/topology.h"

#include <pthread.h>
#include <string.h>

static hwloc_topology_t load(enum hwloc_type_filter_e io) {
    hwloc_topology_t topology;
    if (hwloc_topology_init(&topology) != 0) return NULL;
    (void)hwloc_topology_set_io_types_filter(topology, io);
    /* Under a batch system, each rank may be confined to its own processors. */
    (void)hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
    /* These would load a GPU runtime or move the thread; the operating system's tables are enough. */
    const char *const unwanted[] = {"x86", "cuda", "nvml", "rsmi", "opencl", "gl", "levelzero"};
    for (size_t i = 0; i < sizeof unwanted / sizeof unwanted[0]; i++)
        (void)hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, unwanted[i]);
    if (hwloc_topology_load(topology) == 0) return topology;
    hwloc_topology_destroy(topology);
    return NULL;
}

const halo_survey *halo_topology_survey(bool with_devices) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static halo_survey surveys[2];
    halo_survey *survey = &surveys[with_devices];
    pthread_mutex_lock(&lock);
    if (!survey->topology) {
        int bytes;
        survey->topology = load(with_devices ? HWLOC_TYPE_FILTER_KEEP_IMPORTANT : HWLOC_TYPE_FILTER_KEEP_NONE);
        if (survey->topology && hwloc_topology_export_xmlbuffer(survey->topology, &survey->xml, &bytes, 0) != 0)
            survey->xml = NULL;
    }
    pthread_mutex_unlock(&lock);
    return survey;
}

hwloc_topology_t halo_topology_parse(const char *xml, bool real) {
    hwloc_topology_t topology;
    if (!xml || hwloc_topology_init(&topology) != 0) return NULL;
    (void)hwloc_topology_set_io_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_ALL);
    if (real)
        (void)hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_IS_THISSYSTEM |
                                                     HWLOC_TOPOLOGY_FLAG_THISSYSTEM_ALLOWED_RESOURCES);
    if (hwloc_topology_set_xmlbuffer(topology, xml, (int)strlen(xml) + 1) == 0 && hwloc_topology_load(topology) == 0)
        return topology;
    hwloc_topology_destroy(topology);
    return NULL;
}

/* How many of `cpus` are under an object. */
static int count_under(hwloc_obj_t object, const cpu_set_t *cpus) {
    int count = 0;
    for (int cpu = hwloc_bitmap_first(object->cpuset); cpu >= 0 && cpu < CPU_SETSIZE;
         cpu = hwloc_bitmap_next(object->cpuset, cpu))
        count += CPU_ISSET(cpu, cpus) != 0;
    return count;
}

/* The processors under the smallest object that holds `object` and any of `cpus`: fewer means nearer. */
static int distance(hwloc_obj_t object, const cpu_set_t *cpus) {
    while (object->parent && count_under(object, cpus) == 0) object = object->parent;
    return hwloc_bitmap_weight(object->cpuset);
}

int halo_topology_numa(hwloc_topology_t topology, const cpu_set_t *cpus) {
    hwloc_obj_t domain = NULL;
    while (topology && (domain = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_NUMANODE, domain)))
        if (count_under(domain, cpus) == CPU_COUNT(cpus)) return (int)domain->logical_index;
    return -1;
}

/* Of the places with the least cost, number `turn`, counted cyclically; -1 if every cost is negative. */
static int take_turn(const int cost[], int count, int turn) {
    int least = -1, ties = 0;
    for (int i = 0; i < count; i++) {
        if (cost[i] >= 0 && (least < 0 || cost[i] < least)) least = cost[i], ties = 0;
        ties += cost[i] == least;
    }
    if (least < 0 || ties == 0) return -1;
    int place = -1;
    for (int left = turn % ties; left >= 0; left -= cost[place] == least) place++;
    return place;
}

int halo_topology_spare(hwloc_topology_t topology, const cpu_set_t *own, const cpu_set_t *taken) {
    int cost[CPU_SETSIZE];
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) cost[cpu] = -1;
    for (hwloc_obj_t unit = NULL; topology && (unit = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_PU, unit));) {
        const int cpu = (int)unit->os_index;
        if (cpu < 0 || cpu >= CPU_SETSIZE || CPU_ISSET(cpu, taken)) continue;
        hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_CORE, unit);
        const bool busy = core && count_under(core, taken) > 0;
        if (busy || !core || hwloc_bitmap_first(core->cpuset) == cpu)
            cost[cpu] = (busy ? CPU_SETSIZE : 0) + distance(unit, own);
    }
    return take_turn(cost, CPU_SETSIZE, 0);
}

int halo_topology_nearest(hwloc_topology_t topology, const cpu_set_t *cpus, int count, char pci_ids[][32], int turn) {
    int cost[CPU_SETSIZE];
    for (int i = 0; i < count; i++) {
        hwloc_obj_t gpu = topology ? hwloc_get_pcidev_by_busidstring(topology, pci_ids[i]) : NULL;
        cost[i] = gpu ? distance(hwloc_get_non_io_ancestor_obj(topology, gpu), cpus) : CPU_SETSIZE;
    }
    return take_turn(cost, count, turn);
}
