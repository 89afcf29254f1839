#include "support/oracle/holders.hpp"

#include <algorithm>
#include <tuple>

namespace oracle {

namespace {

// A place in one patch's own axes, and the field that has it there.
struct Copy {
    int turn; // the first in which the patch has a cell beside it
    int patch;
    Position at;
    const Field *field;
    bool negate;
};

void add_holders(const Scenario &scenario, const Copy &copy, std::vector<Holder> &holders) {
    const Field &field = *copy.field;
    const Grid &grid = *field.grid;
    Index cells_around(grid.ndim());
    for (int axis = 0; axis < grid.ndim(); axis++) cells_around[axis] = 1 + field.stagger(axis);
    Position turn{};
    do {
        Position cell{}, back{};
        bool negate = copy.negate;
        for (int axis = 0; axis < grid.ndim(); axis++) {
            if (field.stagger(axis) != 0)
                back[axis] = field.shared == HALO_SHARED_OWNER_BELOW ? 1 - turn[axis] : turn[axis];
            cell[axis] = (copy.at[axis] - offset_of(field.points(axis))) / 2 - back[axis];
            if (!grid.patches.empty() || grid.periodic[axis] == 0 || cell[axis] >= 0) continue;
            cell[axis] += grid.cells[axis];
            negate ^= field.is_antiperiodic(axis);
        }
        const int number = grid.block_of(cell.data(), copy.patch);
        if (number < 0) continue;
        const Block &block = grid.blocks[number];
        Holder holder{field.arrays[number], 0, negate};
        for (int axis = 0; axis < grid.ndim(); axis++)
            holder.point = holder.point * scenario.arrays[holder.array].extent[axis] +
                           field.choices[block.rank].lo[axis] + cell[axis] - block.first[axis] + back[axis];
        const auto same = [&](const Holder &h) { return h.array == holder.array && h.point == holder.point; };
        if (std::none_of(holders.begin(), holders.end(), same)) holders.push_back(holder);
    } while (next_index(turn.data(), cells_around));
}

// The image, and its twin on a fold's line. The one with the lower array index comes first.
std::vector<Image> places_of(const Field &field, const Image &image) {
    std::vector<Image> places{image};
    for (const Fold &fold : field.grid->folds) {
        const Image twin = turned(field, image, fold);
        const auto index = [&](const Image &one) {
            return modulo(one.at[fold.along] - offset_of(field.points(fold.along)), 2 * field.grid->cells[fold.along]);
        };
        if (image.at[fold.axis] == line_of(*field.grid, fold) && twin.at != image.at)
            places.insert(index(twin) < index(image) ? places.begin() : places.end(), twin);
    }
    return places;
}

void add_copy(const Scenario &scenario, const Field &field, const Image &image, int number, std::vector<Copy> &copies) {
    const Patch &patch = field.grid->patches[number];
    const std::optional<Position> own = patch.from_space(image.at);
    if (!own) return;
    Copy copy{0, number, *own, &field, image.negate};
    if (image.heading) {
        const bool on_cube = image.outward && patch.outward;
        const Heading heading =
            patch.own(on_cube ? over_edge(*image.heading, *image.outward, *patch.outward) : *image.heading);
        copy.negate ^= heading.sign < 0 && !scenario.pair;
        copy.field = &*std::find_if(scenario.fields.begin(), scenario.fields.end(),
                                    [&](const Field &other) { return other.component == heading.axis; });
    }
    for (int axis = 0; axis < field.grid->ndim(); axis++) {
        const int64_t far = field.shared == HALO_SHARED_OWNER_BELOW ? 0 : 2 * patch.cells[axis];
        copy.turn = 2 * copy.turn + (copy.field->stagger(axis) != 0 && copy.at[axis] == far ? 1 : 0);
    }
    copies.push_back(copy);
}

std::vector<Copy> copies_among_patches(const Scenario &scenario, const Field &field, const Image &image) {
    const Grid &grid = *field.grid;
    std::vector<Image> places = places_of(field, image);
    for (int axis = 0; axis < grid.ndim(); axis++)
        for (size_t i = places.size(); grid.periodic[axis] != 0 && i-- > 0;) {
            if (places[i].at[axis] != 0) continue;
            places.push_back(places[i]);
            places.back().at[axis] = 2 * grid.cells[axis];
        }
    std::vector<Copy> copies;
    for (const Image &place : places)
        for (size_t patch = 0; patch < grid.patches.size(); patch++)
            add_copy(scenario, field, place, static_cast<int>(patch), copies);
    std::sort(copies.begin(), copies.end(), [](const Copy &a, const Copy &b) {
        return std::tie(a.turn, a.patch, a.at) < std::tie(b.turn, b.patch, b.at);
    });
    return copies;
}

} // namespace

int64_t line_of(const Grid &grid, const Fold &fold) {
    const int inset = fold.pivot == HALO_PIVOT_CENTER || fold.pivot == HALO_PIVOT_SIDE ? 1 : 0;
    return fold.side == HALO_SIDE_LOW ? inset : 2 * grid.cells[fold.axis] - inset;
}

// A half turn about the pivot; over a pole, half way round the sphere.
Image turned(const Field &field, Image image, const Fold &fold) {
    const int64_t pivot = fold.pivot == HALO_PIVOT_CENTER ? 1 : 0, length = 2 * field.grid->cells[fold.along];
    int64_t &along = image.at[fold.along];
    image.at[fold.axis] = 2 * line_of(*field.grid, fold) - image.at[fold.axis];
    along = modulo(fold.pivot == HALO_PIVOT_POLE ? along + length / 2 : 2 * pivot - along, length);
    if (!image.heading)
        image.negate ^= field.component == fold.axis || field.component == fold.along;
    else if (image.heading->axis == fold.axis || image.heading->axis == fold.along)
        image.heading = *image.heading * -1;
    return image;
}

bool is_pivot(const Field &field, const Image &image) {
    const Grid &grid = *field.grid;
    if (grid.is_cube())
        return std::all_of(image.at.begin(), image.at.end(), [&](int64_t x) { return x % (2 * grid.cells[0]) == 0; });
    return std::any_of(grid.folds.begin(), grid.folds.end(),
                       [&](const Fold &fold) { return turned(field, image, fold).at == image.at; });
}

bool has_cell(const Scenario &scenario, const Field &field, const Image &image) {
    if (!field.grid->is_cube()) return true;
    const std::vector<Copy> copies = copies_among_patches(scenario, field, image);
    return std::any_of(copies.begin(), copies.end(), [&](const Copy &copy) {
        const int64_t x = copy.at[0] + lean_of(copy.field->points(0)), y = copy.at[1] + lean_of(copy.field->points(1));
        return std::min(x, y) >= 0 && std::max(x, y) <= 2 * field.grid->cells[0];
    });
}

std::vector<Holder> holders_of(const Scenario &scenario, const Field &field, const Image &image) {
    std::vector<Holder> holders;
    if (field.grid->patches.empty())
        for (const Image &place : places_of(field, image))
            add_holders(scenario, {0, 0, place.at, &field, place.negate}, holders);
    else
        for (const Copy &copy : copies_among_patches(scenario, field, image)) add_holders(scenario, copy, holders);
    return holders;
}

} // namespace oracle
