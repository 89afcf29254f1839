#include "support/oracle/links.hpp"

#include <map>

namespace oracle {

namespace {

int64_t entry_size(const Array &array) {
    return product({array.extent.begin() + 1, array.extent.end()});
}

int64_t element_count(const Scenario &scenario, const End &end) {
    const Array &array = scenario.arrays[end.array];
    return end.entries ? static_cast<int64_t>(end.entries->size()) * entry_size(array) : product(array.extent);
}

Element element_of(const Scenario &scenario, const End &end, int64_t number) {
    if (!end.entries) return {end.array, number};
    const int64_t size = entry_size(scenario.arrays[end.array]);
    return {end.array, (*end.entries)[number / size] * size + number % size};
}

void link_transfer(const Scenario &scenario, const End &send, const End &recv, Links &out) {
    if (send.array < 0 || recv.array < 0 || (scenario.reverse ? send : recv).rank != my_rank()) return;
    const int64_t count = element_count(scenario, send);
    for (int64_t i = 0; i < count; i++)
        out.links.push_back({element_of(scenario, recv, i), element_of(scenario, send, i), false});
}

void link_numbered(const Scenario &scenario, const std::vector<Numbering> &parts, Links &out) {
    std::map<int64_t, End> owners;
    for (int rank = 0; rank < rank_count(); rank++) {
        int64_t entry = 0;
        for (const int64_t number : parts[rank].owned) owners[number] = {rank, parts[rank].array, Index{entry++}};
    }
    for (int rank = 0; rank < rank_count(); rank++) {
        auto entry = static_cast<int64_t>(parts[rank].owned.size());
        for (const int64_t number : parts[rank].ghosts)
            link_transfer(scenario, owners.at(number), {rank, parts[rank].array, Index{entry++}}, out);
    }
}

} // namespace

Links link_scenario(const Scenario &scenario) {
    Links out;
    for (const Field &field : scenario.fields)
        for (size_t block = 0; block < field.arrays.size(); block++)
            if (field.arrays[block] >= 0 && (scenario.reverse || field.grid->blocks[block].rank == my_rank()))
                link_block(scenario, field, static_cast<int>(block), out);
    for (const Transfer &transfer : scenario.transfers) link_transfer(scenario, transfer.send, transfer.recv, out);
    for (const auto &parts : scenario.numbered) link_numbered(scenario, parts, out);
    return out;
}

} // namespace oracle
