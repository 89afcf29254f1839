// Placement on machines that hwloc makes up.
#include "support/catch.hpp"

#include <hwloc.h>
#include <mpi.h>
#include <vector>

extern "C" {
#include "comm/node.h"
#include "comm/topology.h"
}

namespace {

struct Machine {
    hwloc_topology_t topology = nullptr;

    explicit Machine(const std::string &description) {
        hwloc_topology_init(&topology);
        hwloc_topology_set_io_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_ALL);
        if (description[0] == '<')
            REQUIRE(hwloc_topology_set_xmlbuffer(topology, description.c_str(), int(description.size() + 1)) == 0);
        else
            REQUIRE(hwloc_topology_set_synthetic(topology, description.c_str()) == 0);
        REQUIRE(hwloc_topology_load(topology) == 0);
    }
    ~Machine() { hwloc_topology_destroy(topology); }
    Machine(const Machine &) = delete;
    Machine &operator=(const Machine &) = delete;
};

cpu_set_t cpus(const std::vector<int> &numbers) {
    cpu_set_t set;
    CPU_ZERO(&set);
    for (const int cpu : numbers) CPU_SET(cpu, &set);
    return set;
}

// Processors 0 to 7 are in the first package, 8 to 15 in the second; each core has two.
const char *const two_sockets = "package:2 numa:1 core:4 pu:2";

int spare(const std::vector<int> &own, const std::vector<int> &taken) {
    const Machine machine(two_sockets);
    const cpu_set_t mine = cpus(own), all = cpus(taken);
    return halo_topology_spare(machine.topology, &mine, &all);
}

std::string object(const std::string &type, int index, int cpuset, int nodeset, const std::string &inside = "") {
    const std::string own = "\"0x" + std::to_string(cpuset) + "\"", nodes = "\"0x" + std::to_string(nodeset) + "\"";
    return "<object type=\"" + type + "\" os_index=\"" + std::to_string(index) + "\" cpuset=" + own +
           " complete_cpuset=" + own + " nodeset=" + nodes + " complete_nodeset=" + nodes + ">" + inside + "</object>";
}

std::string package_with_gpus(int index, const std::vector<std::string> &addresses) {
    const int bit = 1 << index;
    std::string inside = object("NUMANode", index, bit, bit) + object("PU", index, bit, bit);
    for (const std::string &address : addresses)
        inside +=
            R"(<object type="PCIDev" pci_busid=")" + address + R"(" pci_type="0302 [10de:2330] [10de:0000] a1"/>)";
    return object("Package", index, bit, bit, inside);
}

} // namespace

TEST_CASE("a rank is in a NUMA domain only if all its processors are") {
    const Machine machine(two_sockets);
    const cpu_set_t first = cpus({0, 7}), second = cpus({8}), both = cpus({7, 8});
    REQUIRE(halo_topology_numa(machine.topology, &first) == 0);
    REQUIRE(halo_topology_numa(machine.topology, &second) == 1);
    REQUIRE(halo_topology_numa(machine.topology, &both) == -1);
    REQUIRE(halo_topology_numa(nullptr, &first) == -1);
}

TEST_CASE("the progress thread takes the nearest idle core, then an idle hardware thread, then none") {
    REQUIRE(spare({8, 9}, {0, 1, 8, 9}) == 10);
    REQUIRE(spare({10, 11}, {8, 9, 10, 11}) == 12);

    REQUIRE(spare({0}, {0, 2, 4, 6, 8, 10, 12}) == 14);
    REQUIRE(spare({4}, {0, 2, 4, 6, 8, 10, 12, 14}) == 5);
    REQUIRE(spare({0, 1}, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}) == -1);
}

TEST_CASE("progress threads get spare processors only if each rank of the whole job can have its own") {
    const Machine machine("package:1 core:5 pu:1");
    halo_member members[3] = {};
    for (int i = 0; i < 3; i++) members[i].cpus = cpus({i});
    const auto spare_of = [&](int self, int count, bool whole) {
        halo_node node = {};
        node.members = members;
        node.self = self;
        node.count = count;
        node.whole = whole;
        return halo_node_spare_processor(&node, machine.topology);
    };
    REQUIRE(spare_of(0, 2, true) == 2);
    REQUIRE(spare_of(1, 2, true) == 3);
    REQUIRE(spare_of(0, 3, true) == -1);
    REQUIRE(spare_of(0, 2, false) == -1);
}

TEST_CASE("ranks take turns at the GPUs of their own package") {
    const Machine machine(
        R"(<?xml version="1.0" encoding="UTF-8"?>)"
        "\n"
        R"(<topology version="2.0">)" +
        object("Machine", 0, 3, 3,
               package_with_gpus(0, {"0000:10:00.0"}) + package_with_gpus(1, {"0000:90:00.0", "0000:a0:00.0"})) +
        "</topology>\n");
    char addresses[][32] = {"0000:90:00.0", "0000:10:00.0", "0000:a0:00.0"};
    const cpu_set_t first = cpus({0}), second = cpus({1});
    REQUIRE(halo_topology_nearest(machine.topology, &first, 3, addresses, 0) == 1);
    REQUIRE(halo_topology_nearest(machine.topology, &first, 3, addresses, 1) == 1);
    REQUIRE(halo_topology_nearest(machine.topology, &second, 3, addresses, 0) == 0);
    REQUIRE(halo_topology_nearest(machine.topology, &second, 3, addresses, 1) == 2);
    REQUIRE(halo_topology_nearest(nullptr, &first, 3, addresses, 4) == 1);

    halo_member members[3] = {};
    members[0].cpus = members[2].cpus = second;
    members[1].cpus = first;
    halo_node node = {};
    node.members = members;
    for (node.count = 3; node.self < 3; node.self++)
        REQUIRE(halo_node_nearest_gpu(&node, machine.topology, 3, addresses) == node.self);
}

TEST_CASE("ranks that the launcher dealt round robin are seated node by node") {
    std::vector<halo_place> places;
    places.reserve(8);
    for (int rank = 0; rank < 8; rank++) places.push_back({rank % 2, rank / 2 % 2, rank});
    halo_seats seats;
    REQUIRE_OK(halo_seats_assign(places.data(), 8, 2, &seats));
    REQUIRE(seats.per_node == 4);
    REQUIRE(seats.per_numa == 2);
    REQUIRE(seats.seat == 2);
    REQUIRE(std::vector<int>(seats.rank_at, seats.rank_at + 8) == std::vector<int>{0, 4, 2, 6, 1, 5, 3, 7});
    free(seats.rank_at);
}

TEST_CASE("nodes of unequal size are seated in groups that fit each") {
    std::vector<halo_place> places;
    places.reserve(10);
    for (int rank = 0; rank < 10; rank++) places.push_back({rank < 6 ? 0 : 6, -1, rank});
    halo_seats seats;
    REQUIRE_OK(halo_seats_assign(places.data(), 10, 7, &seats));
    REQUIRE(seats.per_node == 2);
    REQUIRE(seats.per_numa == 2);
    REQUIRE(seats.seat == 7);
    REQUIRE(seats.rank_at == nullptr);
}
