// Random grids, and fields on them.
#include "support/oracle/generate.hpp"

#include <algorithm>

namespace oracle {

namespace {

// Cutting one block at a time makes T-junctions; a cut at a block's end makes an empty one.
std::vector<Block> draw_blocks(Random &random, const Index &cells, int cut_axes) {
    std::vector<Block> blocks{{0, Index(cells.size()), cells}};
    for (int cuts = random.between(0, 2 * rank_count() + 3); cuts > 0; cuts--) {
        Block &low = blocks[random.below(blocks.size())];
        const int axis = random.below(cut_axes);
        const bool leave_empty = random.one_in(8);
        if (low.count[axis] < 2 && !leave_empty) continue;
        Block high = low;
        low.count[axis] = leave_empty ? 0 : random.between(1, low.count[axis] - 1);
        high.first[axis] += low.count[axis];
        high.count[axis] -= low.count[axis];
        blocks.push_back(high);
    }
    random.shuffle(blocks);
    if (random.one_in(2)) blocks.resize(blocks.size() - random.between(0, (blocks.size() + 1) / 3));
    for (Block &block : blocks) block.rank = random.below(rank_count());
    return blocks;
}

Ints draw_ranks(Random &random, int ndim, int cut_axes) {
    Ints ranks(ndim, 1);
    for (int left = rank_count(), factor = 2; left > 1; factor++)
        for (; left % factor == 0; left /= factor) ranks[random.below(cut_axes)] *= factor;
    if (random.one_in(5)) return {};
    for (int &count : ranks)
        if (random.one_in(5)) count = 0;
    return ranks;
}

// Widths are mostly small, and now and then wider than the whole grid.
Ints draw_widths(Random &random, int ndim) {
    Ints widths(ndim);
    for (int &width : widths)
        width = ndim > 3 ? random.below(2) : ndim < 3 && random.one_in(8) ? random.between(4, 11) : random.below(4);
    return widths;
}

halo_wall draw_model_wall(Random &random, const Field &field, int axis) {
    const auto wall = halo_wall(random.between(HALO_WALL_MIRROR_CENTER, HALO_WALL_MIRROR_VALUE));
    if (wall == HALO_WALL_MIRROR_VALUE ? field.type == HALO_TYPE_F16 : field.grid->cells[axis] == 1)
        return HALO_WALL_MIRROR;
    return wall == HALO_WALL_MIRROR_CENTER || has_sign(field.type) ? wall : HALO_WALL_NEAREST;
}

void draw_walls(Random &random, const Field &field, Choices &choices, unsigned features) {
    const Grid &grid = *field.grid;
    const auto value = [&] { return draw_value(field.type, Numbers::whole, random.bits()); };
    for (int axis = 0; axis < grid.ndim(); axis++)
        for (const halo_side side : {HALO_SIDE_LOW, HALO_SIDE_HIGH}) {
            const auto here = [&](const Fold &fold) { return fold.axis == axis && fold.side == side; };
            const bool open = grid.periodic[axis] != 0 || std::any_of(grid.folds.begin(), grid.folds.end(), here);
            const int last = has_sign(field.type) ? HALO_WALL_MIRROR_ODD : HALO_WALL_MIRROR;
            choices.walls.push_back({open ? HALO_WALL_NONE : halo_wall(random.between(0, last)), value()});
            if ((features & models) != 0 && !open && random.one_in(2))
                choices.walls.back().kind = draw_model_wall(random, field, axis);
        }
    if (random.one_in(2)) choices.hole = value();
}

Choices draw_choices(Random &random, const Field &field, unsigned features) {
    Choices choices;
    choices.lo = draw_widths(random, field.grid->ndim());
    choices.hi = random.one_in(2) ? choices.lo : draw_widths(random, field.grid->ndim());
    choices.stencil = random.one_in(3) ? HALO_STENCIL_STAR : HALO_STENCIL_BOX;
    if ((features & directions) != 0 && !random.one_in(3)) draw_directions(random, field, choices);
    if ((features & walls) != 0 && !random.one_in(5)) draw_walls(random, field, choices, features);
    return choices;
}

void draw_model_settings(Random &random, Field &field) {
    const Grid &grid = *field.grid;
    for (int &points : field.staggered) points = random.between(HALO_POINTS_CENTER, HALO_POINTS_LOW);
    if (field.shared == HALO_SHARED_OWNER && random.one_in(2)) field.shared = HALO_SHARED_OWNER_BELOW;
    field.zero_pivots = random.one_in(3);
    for (int axis = 0; axis < grid.ndim() && has_sign(field.type); axis++) {
        const bool free = grid.periodic[axis] != 0 && (grid.folds.empty() || grid.folds[0].along != axis);
        field.antiperiodic.push_back(free ? random.below(2) : 0);
    }
}

Field draw_field(const Scenario &scenario, Random &random, const SharedGrid &grid, unsigned features) {
    Field field{grid, draw_type(scenario, random, features), {}};
    if ((features & long_rows) == 0) field.further = draw_further_axes(random, HALO_MAX_DIMS - grid->ndim());
    if (field.further.size() == 2 && random.one_in(20)) field.further[1] = 0;
    if ((features & staggering) != 0 && !random.one_in(5))
        for (int axis = 0; axis < grid->ndim(); axis++) field.staggered.push_back(random.below(2));
    if (!field.staggered.empty() || !grid->folds.empty())
        field.shared =
            halo_shared(random.between(0, field.type == HALO_TYPE_BYTE ? HALO_SHARED_OWNER : HALO_SHARED_SUM));
    if ((features & models) != 0) draw_model_settings(random, field);
    const bool alike = random.one_in(2);
    for (int rank = 0; rank < rank_count(); rank++)
        field.choices.push_back(alike && rank > 0 ? field.choices[0] : draw_choices(random, field, features));
    return field;
}

} // namespace

void draw_directions(Random &random, const Field &field, Choices &choices) {
    if (random.one_in(2))
        for (size_t axis = 0; axis < choices.lo.size(); axis++) {
            choices.depth_lo.push_back(random.between(0, choices.lo[axis]));
            choices.depth_hi.push_back(random.between(0, choices.hi[axis]));
        }
    for (int tries = random.one_in(2) ? random.between(1, 12) : 0; tries > 0; tries--) {
        Direction direction{Ints(choices.lo.size()), {}};
        for (int &side : direction.sides) side = random.between(-1, 1);
        for (int component = 0; !field.further.empty() && component < field.further[0]; component++)
            if (random.one_in(2)) direction.components.push_back(component);
        random.shuffle(direction.components);
        const auto same = [&](const Direction &other) { return other.sides == direction.sides; };
        if (direction.sides != Ints(choices.lo.size()) &&
            std::none_of(choices.directions.begin(), choices.directions.end(), same))
            choices.directions.push_back(direction);
    }
}

std::vector<Block> cut_box(Random &random, const Index &cells, int cuts) {
    std::vector<Block> pieces{{0, Index(cells.size()), cells}};
    for (; cuts > 0; cuts--) {
        Block &low = pieces[random.below(pieces.size())];
        const int axis = random.below(cells.size());
        if (low.count[axis] < 2) continue;
        Block high = low;
        low.count[axis] = random.between(1, low.count[axis] - 1);
        high.first[axis] += low.count[axis];
        high.count[axis] -= low.count[axis];
        pieces.push_back(high);
    }
    return pieces;
}

SharedGrid draw_grid(halo_context *ctx, Random &random, unsigned features) {
    const bool long_last = (features & long_rows) != 0, folded = (features & folds) != 0 && !random.one_in(6);
    const int ndim = long_last || folded ? random.pick({2, 2, 3}) : random.pick({1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 5});
    Index cells;
    Ints periodic;
    for (int axis = 0; axis < ndim; axis++) {
        cells.push_back(random.between(1, ndim > 3 ? 4 : ndim == 3 ? 7 : 9 + rank_count()));
        periodic.push_back(random.below(2));
    }
    if (long_last) cells.back() = ndim == 2 ? random.between(500, 4000) : random.between(130, 600);

    const int axis = random.below(ndim), along = (axis + random.between(1, std::max(1, ndim - 1))) % ndim;
    if (folded) {
        periodic[axis] = 0;
        periodic[along] = 1;
        cells[axis] = std::max<int64_t>(cells[axis], 2);
        cells[along] += cells[along] % 2;
    }
    const int cut_axes = long_last && !random.one_in(4) ? ndim - 1 : ndim;
    const bool split = (features & grids) == grids ? random.one_in(2) : (features & split_grids) != 0;
    SharedGrid grid = split ? split_grid(ctx, cells, periodic, draw_ranks(random, ndim, cut_axes))
                            : block_grid(ctx, cells, periodic, draw_blocks(random, cells, cut_axes));
    const int sides = folded ? random.pick<int>({HALO_SIDE_LOW, HALO_SIDE_HIGH, HALO_SIDE_HIGH, 3}) : 0;
    for (const halo_side side : {HALO_SIDE_LOW, HALO_SIDE_HIGH})
        if ((sides & side) != 0)
            grid->add_fold({axis, side, along,
                            halo_pivot(random.between(
                                HALO_PIVOT_CENTER, (features & models) != 0 ? HALO_PIVOT_POLE : HALO_PIVOT_CORNER))});
    return grid;
}

void draw_fields(halo_context *ctx, Scenario &scenario, Random &random, unsigned features) {
    const SharedGrid grid = draw_grid(ctx, random, features);
    const int first_component = random.below(grid->ndim());
    for (int number = 0, count = random.pick({1, 1, 2, 3}); number < count; number++) {
        Field field = draw_field(scenario, random, grid, features);
        if ((features & folds) != 0 && has_sign(field.type) && number < grid->ndim() && !random.one_in(3))
            field.component = (first_component + number) % grid->ndim();
        const bool rows = (features & long_rows) != 0 && !random.one_in(6);
        scenario.add_field(field, rows ? Layouts::long_rows : Layouts::any);
        if (!rows && random.one_in(6)) scenario.add_interleaved_field();
    }
}

} // namespace oracle
