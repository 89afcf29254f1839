#include "support/oracle/scenario.hpp"

#include <algorithm>

namespace oracle {

using std::to_string;

int Scenario::add_array(int rank, halo_datatype type, const Index &extent, Layouts layouts) {
    const int number = static_cast<int>(arrays.size());
    arrays.push_back({rank, type, extent, number, layouts});
    return number;
}

void Scenario::add_field(Field field, Layouts layouts) {
    const int group = static_cast<int>(arrays.size());
    field.arrays.clear();
    for (const Block &block : field.grid->blocks) {
        const Choices &choices = field.choices[block.rank];
        Index extent = block.count;
        for (int axis = 0; axis < field.grid->ndim(); axis++)
            extent[axis] += choices.lo[axis] + field.stagger(axis) + choices.hi[axis];
        extent.insert(extent.end(), field.further.begin(), field.further.end());
        field.arrays.push_back(block.empty() ? -1 : add_array(block.rank, field.type, extent, layouts));
        if (!block.empty()) arrays.back().group = group;
    }
    fields.push_back(std::move(field));
}

void Scenario::add_interleaved_field() {
    const Field first = fields.back();
    add_field(first);
    fields.back().component = -1;
    for (size_t block = 0; block < first.arrays.size(); block++) {
        const int a = first.arrays[block], b = fields.back().arrays[block];
        if (a < 0) continue;
        arrays[a].partner = b;
        arrays[b].partner = a;
        arrays[b].group = arrays[a].group;
    }
}

void Scenario::add_ring(halo_datatype type, int64_t count, Layouts layouts) {
    for (int from = 0; from < rank_count(); from++) {
        const int to = (from + 1) % rank_count();
        transfers.push_back(
            {{from, add_array(from, type, {count}, layouts)}, {to, add_array(to, type, {count}, layouts)}});
    }
}

static bool adds_at_walls(const Field &field) {
    for (const Choices &choices : field.choices)
        for (const Wall &wall : choices.walls)
            if (wall.kind == HALO_WALL_MIRROR_VALUE) return true;
    return false;
}

bool Scenario::combines() const {
    return reverse || std::any_of(fields.begin(), fields.end(),
                                  [](auto &f) { return f.shared == HALO_SHARED_SUM || adds_at_walls(f); });
}

std::vector<Choices> everywhere(const Ints &lo, const Ints &hi, halo_stencil stencil) {
    return std::vector<Choices>(rank_count(), Choices{lo, hi.empty() ? lo : hi, stencil});
}

namespace {

std::string text(const Choices &choices) {
    static const char *const walls[] = {"none", "constant", "nearest",    "mirror",
                                        "odd",  "centre",   "odd centre", "value"};
    std::string words = "lo " + oracle::text(choices.lo) + " hi " + oracle::text(choices.hi) +
                        (choices.stencil == HALO_STENCIL_BOX ? " box" : " star");
    if (!choices.depth_lo.empty()) words += " depth " + oracle::text(choices.depth_lo) + oracle::text(choices.depth_hi);
    for (const Direction &direction : choices.directions)
        words += " direction " + oracle::text(direction.sides) + oracle::text(direction.components);
    for (size_t end = 0; end < choices.walls.size(); end++)
        words += std::string(end == 0 ? " walls " : end % 2 == 0 ? ", " : "/") + walls[choices.walls[end].kind];
    return words + (choices.hole ? " hole" : "");
}

std::string text(const Field &field) {
    static const char *const shared[] = {"keep", "owner", "sum", "owner below"};
    std::string words = name_of(field.type) + " further " + oracle::text(field.further) + " staggered " +
                        oracle::text(field.staggered) + " shared " + shared[field.shared] + " component " +
                        to_string(field.component) + " arrays " + oracle::text(field.arrays) + " antiperiodic " +
                        oracle::text(field.antiperiodic) + (field.zero_pivots ? " zero pivots" : "");
    for (size_t rank = 0; rank < field.choices.size(); rank++)
        words += "\n  rank " + to_string(rank) + ": " + text(field.choices[rank]);
    return words;
}

std::string text(const Scenario &scenario, const End &end) {
    if (end.array < 0) return "nobody";
    const Array &array = scenario.arrays[end.array];
    return "rank " + to_string(end.rank) + " array " + to_string(end.array) + " " + name_of(array.type) +
           oracle::text(array.extent) + (end.entries ? " entries " + oracle::text(*end.entries) : "");
}

} // namespace

std::string text(const Scenario &scenario) {
    static const char *const ops[] = {"", "reverse sum", "reverse min", "reverse max"};
    std::string words = std::string(scenario.reverse ? ops[*scenario.reverse] : "forward") + ", options \"" +
                        scenario.options + "\"" + (scenario.pair ? ", a pair" : "");
    const Grid *grid = nullptr;
    for (const Field &field : scenario.fields) {
        if (field.grid.get() != grid) words += "\n" + text(*field.grid);
        grid = field.grid.get();
        words += "\nfield " + text(field);
    }
    for (const Transfer &transfer : scenario.transfers)
        words += "\ntag " + to_string(transfer.tag) + (transfer.variable ? ", variable: " : ": ") +
                 text(scenario, transfer.send) + " to " + text(scenario, transfer.recv);
    for (const auto &parts : scenario.numbered) {
        words += "\nnumbered field";
        for (const Numbering &part : parts)
            words +=
                "\n  array " + to_string(part.array) + " owns " + text(part.owned) + " ghosts " + text(part.ghosts);
    }
    return words;
}

} // namespace oracle
