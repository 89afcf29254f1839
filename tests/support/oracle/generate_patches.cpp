// Random grids of patches, and fields on them.
#include "support/oracle/generate.hpp"

#include <algorithm>
#include <numeric>

namespace oracle {

namespace {

// How the patches of a box may lie in it. Fewer turns allow more kinds of points.
enum class Turns { any, no_flips };

Patch draw_patch(Random &random, const Block &piece, Turns turns) {
    Patch patch{};
    Ints order(piece.count.size());
    std::iota(order.begin(), order.end(), 0);
    random.shuffle(order);
    for (const int axis : order) {
        const bool flipped = turns == Turns::any && random.one_in(2);
        patch.cells.push_back(piece.count[axis]);
        patch.axes.push_back({axis, flipped ? -1 : 1});
        patch.origin[axis] = 2 * (piece.first[axis] + (flipped ? piece.count[axis] : 0));
    }
    return patch;
}

// A way from the space of one patch to that of another: place x is sign * x + shift.
struct Motion {
    Position shift{};
    std::array<int, 3> sign{1, 1, 1};

    Position operator()(Position place) const {
        for (size_t axis = 0; axis < sign.size(); axis++) place[axis] = sign[axis] * place[axis] + shift[axis];
        return place;
    }
};

class Joiner {
public:
    Joiner(Random &random, const Grid &grid, const std::vector<Block> &pieces)
        : random_(random), grid_(grid), pieces_(pieces) {}

    void join_pair(int a, int b) {
        for (int axis = 0; axis < grid_.ndim(); axis++) {
            Motion wrap;
            join(a, b, axis, wrap);
            wrap.shift[axis] = -2 * grid_.cells[axis];
            if (grid_.periodic[axis] != 0) join(a, b, axis, wrap);
        }
        for (const Fold &fold : grid_.folds) {
            Motion turn;
            turn.sign[fold.axis] = turn.sign[fold.along] = -1;
            turn.shift[fold.axis] = 4 * grid_.cells[fold.axis];
            turn.shift[fold.along] = 2 * grid_.cells[fold.along];
            if (a <= b) join(a, b, fold.axis, turn);
        }
    }

private:
    Random &random_;
    const Grid &grid_;
    const std::vector<Block> &pieces_;

    // Joins the high side of piece a to piece b, where the motion lays it on a side of that.
    void join(int a, int b, int normal, const Motion &motion) {
        Position corners[2] = {};
        for (int axis = 0; axis < grid_.ndim(); axis++) {
            const auto back = [&](int64_t node) { return (2 * node - motion.shift[axis]) * motion.sign[axis]; };
            const int64_t one = back(pieces_[b].first[axis]),
                          other = back(pieces_[b].first[axis] + pieces_[b].count[axis]);
            const int64_t end = 2 * (pieces_[a].first[axis] + pieces_[a].count[axis]);
            corners[0][axis] = std::max(2 * pieces_[a].first[axis], std::min(one, other));
            corners[1][axis] = std::min(end, std::max(one, other));
            if (axis == normal ? std::min(one, other) != end : corners[0][axis] >= corners[1][axis]) return;
            if (random_.one_in(2)) std::swap(corners[0][axis], corners[1][axis]);
        }
        const int patches[] = {a, b}, first = random_.below(2);
        Index ranges[2];
        for (const Position &corner : corners)
            for (int side = 0; side < 2; side++) {
                const Position own =
                    grid_.patches[patches[side]].from_space(side == 0 ? corner : motion(corner)).value();
                for (int axis = 0; axis < grid_.ndim(); axis++) ranges[side].push_back(own[axis] / 2);
            }
        Ints transform;
        for (const Heading heading : grid_.patches[patches[first]].axes) {
            const Heading there = grid_.patches[patches[1 - first]].own(heading * motion.sign[heading.axis]);
            transform.push_back(there.sign * (there.axis + 1));
        }
        ok(halo_grid_add_join(grid_.handle, patches[first], ranges[first].data(), patches[1 - first],
                              ranges[1 - first].data(), transform.data()));
    }
};

// The program's own blocks, with holes; or none, which leaves the split to halo.
std::vector<Block> draw_patch_blocks(Random &random, const std::vector<Patch> &patches) {
    std::vector<Block> blocks;
    if (random.one_in(2)) return blocks;
    const bool holes = random.one_in(3);
    for (size_t patch = 0; patch < patches.size(); patch++)
        for (Block &block : cut_box(random, patches[patch].cells, random.below(4))) {
            block.rank = random.below(rank_count());
            block.patch = static_cast<int>(patch);
            if (blocks.empty() || !holes || !random.one_in(4)) blocks.push_back(block);
        }
    random.shuffle(blocks);
    return blocks;
}

SharedGrid draw_cut_box(halo_context *ctx, Random &random, Turns turns) {
    const int ndim = random.pick({1, 2, 2, 2, 3, 3});
    Grid box{};
    for (int axis = 0; axis < ndim; axis++) {
        box.cells.push_back(random.between(1, ndim == 3 ? 5 : 10));
        box.periodic.push_back(random.below(2));
    }
    if (ndim > 1 && random.one_in(4)) {
        box.folds.push_back({1, HALO_SIDE_HIGH, 0, HALO_PIVOT_CORNER});
        box.cells[0] += box.cells[0] % 2;
        box.periodic[0] = 1;
        box.periodic[1] = 0;
    }
    const std::vector<Block> pieces = cut_box(random, box.cells, random.between(0, 9));
    for (const Block &piece : pieces) box.patches.push_back(draw_patch(random, piece, turns));
    box.blocks = draw_patch_blocks(random, box.patches);
    SharedGrid grid = patch_grid(ctx, std::move(box));
    Joiner joiner(random, *grid, pieces);
    for (int a = 0; a < static_cast<int>(pieces.size()); a++)
        for (int b = 0; b < static_cast<int>(pieces.size()); b++) joiner.join_pair(a, b);
    return grid;
}

SharedGrid draw_cube(halo_context *ctx, Random &random) {
    const int64_t n = random.between(2, 7);
    Grid cube{{n, n}, {0, 0}, {}, {}, {}, cube_panels(n)};
    cube.blocks = draw_patch_blocks(random, cube.patches);
    SharedGrid grid = patch_grid(ctx, std::move(cube));
    ok(halo_grid_join_cube(grid->handle));
    return grid;
}

// Walls that do not commute go on one axis only, since each patch applies them in the order of its own axes.
std::vector<Wall> draw_box_walls(Random &random, const Field &field, bool vector) {
    const Grid &grid = *field.grid;
    const int special = random.one_in(2) && !vector ? random.below(grid.ndim()) : -1;
    const bool sign = has_sign(field.type);
    std::vector<Wall> walls;
    for (int end = 0; end < 2 * grid.ndim(); end++) {
        halo_wall kind = random.pick({HALO_WALL_NONE, HALO_WALL_NEAREST, HALO_WALL_MIRROR, HALO_WALL_MIRROR});
        if (sign && (special < 0 || special == end / 2) && random.one_in(3)) kind = HALO_WALL_MIRROR_ODD;
        if (special == end / 2 && random.one_in(2))
            kind =
                sign && field.type != HALO_TYPE_F16 && random.one_in(2) ? HALO_WALL_MIRROR_VALUE : HALO_WALL_CONSTANT;
        if (grid.periodic[end / 2] != 0 || (end == 3 && !grid.folds.empty())) kind = HALO_WALL_NONE;
        walls.push_back({kind, draw_value(field.type, Numbers::whole, random.bits())});
    }
    return walls;
}

Choices draw_patch_choices(Random &random, const Field &field, const Choices &common) {
    const Grid &grid = *field.grid;
    const int64_t most = grid.is_cube() ? std::min<int64_t>(4, grid.cells[0] - 1) : grid.ndim() == 3 ? 2 : 5;
    Choices choices = common;
    for (int axis = 0; axis < grid.ndim(); axis++) {
        choices.lo.push_back(random.between(0, most));
        choices.hi.push_back(random.one_in(2) ? choices.lo.back() : random.between(0, most));
    }
    choices.stencil = random.one_in(5) ? HALO_STENCIL_STAR : HALO_STENCIL_BOX;
    if (random.one_in(5)) draw_directions(random, field, choices);
    return choices;
}

// A scalar, or all the components of a vector or a pair: each has `own` points on its axis, and `across` on the others.
void draw_group(Scenario &scenario, Random &random, const SharedGrid &grid, Turns turns, unsigned features,
                bool vector) {
    Field field{grid, draw_type(scenario, random, features), {}};
    if (vector) scenario.pair = !has_sign(field.type) || random.one_in(4);
    field.further = draw_further_axes(random, 2);
    int side = HALO_POINTS_BOTH;
    if (turns == Turns::no_flips) side = grid->folds.empty() && random.one_in(2) ? HALO_POINTS_LOW : HALO_POINTS_HIGH;
    const int own = random.one_in(2) ? side : 0, across = !vector ? own : random.one_in(2) ? side : 0;
    field.shared = random.pick({HALO_SHARED_KEEP, HALO_SHARED_OWNER, HALO_SHARED_OWNER_BELOW, HALO_SHARED_SUM});
    if (field.type == HALO_TYPE_BYTE && field.shared == HALO_SHARED_SUM) field.shared = HALO_SHARED_KEEP;
    // A vector at a fold's pivot has either sign, by the way that leads there.
    field.zero_pivots = (vector && !grid->folds.empty()) || random.one_in(4);
    Choices common{};
    // Beyond a fold, the points that only one of the walls holds lie on the other.
    const bool walled = !grid->is_cube() && (grid->folds.empty() || turns == Turns::any);
    if (walled && random.one_in(2)) common.walls = draw_box_walls(random, field, vector);
    if (random.one_in(2)) common.hole = draw_value(field.type, Numbers::whole, random.bits());
    for (int component = 0; component < (vector ? grid->ndim() : 1); component++) {
        field.component = vector ? component : -1;
        field.staggered.assign(grid->ndim(), across);
        field.staggered[component] = own;
        field.choices.clear();
        for (int rank = 0; rank < rank_count(); rank++)
            field.choices.push_back(draw_patch_choices(random, field, common));
        scenario.add_field(field);
    }
}

} // namespace

void draw_patch_fields(halo_context *ctx, Scenario &scenario, Random &random, unsigned features) {
    const Turns turns = random.one_in(4) ? Turns::no_flips : Turns::any;
    const SharedGrid grid = (features & cubes) != 0 ? draw_cube(ctx, random) : draw_cut_box(ctx, random, turns);
    const int what = random.between(1, 3);
    if ((what & 1) != 0) draw_group(scenario, random, grid, turns, features, false);
    if ((what & 2) != 0) draw_group(scenario, random, grid, turns, features, true);
}

} // namespace oracle
