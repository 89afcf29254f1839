// Follows each point of a block's array, by its global position, to whatever fills it.
#include "support/oracle/holders.hpp"
#include "support/oracle/links.hpp"

#include <algorithm>
#include <utility>

namespace oracle {

namespace {

class BlockLinker {
public:
    BlockLinker(const Scenario &scenario, const Field &field, int block, Links &out)
        : scenario_(scenario), field_(field), grid_(*field.grid), block_(grid_.blocks[block]),
          choices_(field.choices[block_.rank]), array_(field.arrays[block]), ndim_(grid_.ndim()),
          point_size_(product(field.further)), out_(out) {}

    void link_all() {
        const Index &all = scenario_.arrays[array_].extent;
        const Index extent(all.begin(), all.begin() + ndim_);
        Position index{};
        do {
            link_point(index);
            point_++;
        } while (next_index(index.data(), extent));
    }

private:
    const Scenario &scenario_;
    const Field &field_;
    const Grid &grid_;
    const Block &block_;
    const Choices &choices_;
    const int array_, ndim_;
    const int64_t point_size_;
    Links &out_;
    int64_t point_ = 0;
    const Ints *components_ = nullptr;
    std::optional<Value> constant_, added_; // of the walls on the point's way

    int64_t length(int axis) const { return 2 * grid_.cells[axis]; }

    const Patch *patch() const { return grid_.patches.empty() ? nullptr : &grid_.patches[block_.patch]; }

    // The field's points on an axis of the grid, or of the box that the patches were cut from.
    int points_on(int axis) const { return field_.points(patch() == nullptr ? axis : patch()->own({axis, 1}).axis); }

    const Fold *fold_crossed(const Position &at, int axis) const {
        for (const Fold &fold : grid_.folds) {
            const int64_t line = line_of(grid_, fold);
            if (fold.axis == axis && (fold.side == HALO_SIDE_LOW ? at[axis] < line : at[axis] > line)) return &fold;
        }
        return nullptr;
    }

    // False if the point lies on the mirror, and so has no value.
    bool reflect(Image &image, int axis, const Wall &wall, bool high) {
        const bool inset = wall.kind == HALO_WALL_MIRROR_CENTER || wall.kind == HALO_WALL_MIRROR_CENTER_ODD;
        const int64_t line = (high ? length(axis) : 0) + (!inset ? 0 : high ? -1 : 1);
        if (image.at[axis] == line) return false;
        image.at[axis] = 2 * line - image.at[axis];
        if (wall.kind == HALO_WALL_MIRROR_VALUE && !constant_) {
            const Value twice = combined(field_.type, HALO_OP_SUM, wall.value, wall.value);
            const Value term = image.negate ? negated(field_.type, twice) : twice;
            added_ = added_ ? combined(field_.type, HALO_OP_SUM, *added_, term) : term;
        }
        image.negate ^= wall.kind != HALO_WALL_MIRROR && wall.kind != HALO_WALL_MIRROR_CENTER;
        return true;
    }

    // Brings an axis that is not periodic into the grid. False if the point is left alone.
    bool bring_inside(Image &image, int axis) {
        const int points = points_on(axis);
        for (int64_t &x = image.at[axis];;) {
            if (const Fold *fold = fold_crossed(image.at, axis)) {
                image = turned(field_, image, *fold);
                continue;
            }
            if (x + lean_of(points) >= 0 && x + lean_of(points) <= length(axis)) return true;
            const bool high = x > 0;
            const Wall wall = choices_.walls.empty() ? Wall{} : choices_.walls[2 * axis + (high ? 1 : 0)];
            if (wall.kind == HALO_WALL_NONE) return false;
            if (wall.kind == HALO_WALL_CONSTANT && !constant_)
                constant_ = image.negate ? negated(field_.type, wall.value) : wall.value;
            if (wall.kind == HALO_WALL_CONSTANT || wall.kind == HALO_WALL_NEAREST)
                x = offset_of(points) + (!high ? 0 : length(axis) - (points == HALO_POINTS_BOTH ? 0 : 2));
            else if (!reflect(image, axis, wall, high))
                return false;
        }
    }

    // Lays a ghost that sticks out over an edge of the cube down on the next panel. False beyond two edges.
    bool bend_onto_cube(Image &image, const Position &own) const {
        bool bent = false;
        for (int axis = 0; axis < ndim_; axis++) {
            const int64_t cell = own[axis] + lean_of(field_.points(axis));
            if (cell >= 0 && cell <= length(axis)) continue;
            if (std::exchange(bent, true)) return false;
            const Heading out = patch()->axes[axis] * (cell < 0 ? -1 : 1), up = image.outward.value();
            const int64_t beyond = cell < 0 ? -own[axis] : own[axis] - length(axis);
            image.at[out.axis] -= out.sign * beyond;
            image.at[up.axis] -= up.sign * beyond;
            if (image.heading) image.heading = over_edge(*image.heading, up, out);
            image.outward = out;
        }
        return true;
    }

    template <class Function>
    void for_each_component(Function visit) const {
        for (int64_t i = 0; i < point_size_; i++)
            if (components_ == nullptr || components_->empty() ||
                std::count(components_->begin(), components_->end(), i / (point_size_ / field_.further[0])) != 0)
                visit(Element{array_, point_ * point_size_ + i}, i);
    }

    void fill_with(const Value &value) const {
        for_each_component([&](Element to, int64_t) { out_.constants.push_back({to, value}); });
    }

    void fill_from(const Image &image) const {
        std::vector<Holder> holders = holders_of(scenario_, field_, image);
        if (added_ && !holders.empty())
            for_each_component([&](Element to, int64_t) { out_.added.push_back({to, *added_}); });
        if (holders.empty() && choices_.hole && has_cell(scenario_, field_, image)) fill_with(*choices_.hole);
        if (holders.size() > 1 && field_.shared != HALO_SHARED_SUM) holders.resize(1);
        for (const Holder &holder : holders)
            for_each_component([&](Element to, int64_t i) {
                const Element from{holder.array, holder.point * point_size_ + i};
                // A point is a term of its own sum, and in reverse it keeps its value anyway.
                if (!(from == to) || (holders.size() > 1 && !scenario_.reverse))
                    out_.links.push_back({to, from, holder.negate});
            });
    }

    // A later axis sees the result of the earlier ones, so the way back takes the last axis first.
    void follow(Image image, bool only_pivots) {
        constant_ = added_ = std::nullopt;
        for (int axis = ndim_ - 1; axis >= 0 && !grid_.is_cube(); axis--)
            if (grid_.periodic[axis] == 0 && !bring_inside(image, axis)) return;
        for (int axis = 0; axis < ndim_; axis++) {
            const int64_t x = image.at[axis];
            if (grid_.periodic[axis] != 0) image.at[axis] = modulo(x, length(axis));
            image.negate ^= field_.is_antiperiodic(axis) && (x - image.at[axis]) / length(axis) % 2 != 0;
        }
        if (!constant_ && field_.zero_pivots && is_pivot(field_, image)) constant_ = Value{};
        if (constant_)
            fill_with(added_ ? combined(field_.type, HALO_OP_SUM, *constant_, *added_) : *constant_);
        else if (!only_pivots)
            fill_from(image);
    }

    // `beyond` counts the layers outside the block: negative below it.
    bool ghost_is_wanted(const Position &beyond) {
        Ints sides(ndim_);
        for (int axis = 0; axis < ndim_; axis++) {
            sides[axis] = beyond[axis] < 0 ? -1 : beyond[axis] > 0 ? 1 : 0;
            if (!choices_.depth_lo.empty() &&
                (-beyond[axis] > choices_.depth_lo[axis] || beyond[axis] > choices_.depth_hi[axis]))
                return false;
        }
        if (choices_.directions.empty())
            return choices_.stencil == HALO_STENCIL_BOX || std::count(sides.begin(), sides.end(), 0) == ndim_ - 1;
        for (const Direction &direction : choices_.directions)
            if (direction.sides == sides) components_ = &direction.components;
        return components_ != nullptr;
    }

    void link_point(const Position &index) {
        Position own{}, beyond{};
        for (int axis = 0; axis < ndim_; axis++) {
            const int64_t local = index[axis] - choices_.lo[axis], last = block_.count[axis] + field_.stagger(axis) - 1;
            beyond[axis] = local - std::clamp<int64_t>(local, 0, last);
            own[axis] = 2 * (block_.first[axis] + local) + offset_of(field_.points(axis));
        }
        Image image{own, false};
        if (patch() != nullptr) image = {patch()->to_space(own), false, {}, patch()->outward};
        if (patch() != nullptr && field_.component >= 0) image.heading = patch()->axes[field_.component];
        if (grid_.is_cube() && !bend_onto_cube(image, own)) return;
        bool keeps = beyond == Position{} && field_.shared == HALO_SHARED_KEEP;
        for (int axis = 0; axis < ndim_; axis++) keeps = keeps && fold_crossed(image.at, axis) == nullptr;
        components_ = nullptr;
        if (beyond == Position{} ? !keeps || field_.zero_pivots : ghost_is_wanted(beyond)) follow(image, keeps);
    }
};

} // namespace

void link_block(const Scenario &scenario, const Field &field, int block, Links &out) {
    BlockLinker(scenario, field, block, out).link_all();
}

} // namespace oracle
