// Follows each point of a block's array, by its global position, to whatever fills it.
#include "support/oracle/links.hpp"

#include <algorithm>

namespace oracle {

namespace {

// In half cells: the centre of cell i is at 2i + 1, and its low side at 2i.
using Position = std::array<int64_t, HALO_MAX_DIMS>;

int64_t modulo(int64_t a, int64_t n) {
    return (a % n + n) % n;
}

// A position, and whether the way there changed the sign.
struct Image {
    Position at;
    bool negate;
};

// A point that a block holds and that is no ghost.
struct Holder {
    int array;
    int64_t point;
    bool negate;
};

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

    int64_t length(int axis) const { return 2 * grid_.cells[axis]; }

    int64_t line_of(const Fold &fold) const {
        const int inset = fold.pivot == HALO_PIVOT_CENTER ? 1 : 0;
        return fold.side == HALO_SIDE_LOW ? inset : length(fold.axis) - inset;
    }

    const Fold *fold_crossed(const Position &at, int axis) const {
        for (const Fold &fold : grid_.folds)
            if (fold.axis == axis && (fold.side == HALO_SIDE_LOW ? at[axis] < line_of(fold) : at[axis] > line_of(fold)))
                return &fold;
        return nullptr;
    }

    Image turned(Image image, const Fold &fold) const {
        const int64_t pivot = fold.pivot == HALO_PIVOT_CENTER ? 1 : 0;
        image.at[fold.axis] = 2 * line_of(fold) - image.at[fold.axis];
        image.at[fold.along] = modulo(2 * pivot - image.at[fold.along], length(fold.along));
        image.negate ^= field_.component == fold.axis || field_.component == fold.along;
        return image;
    }

    // Brings one axis into the grid. Returns the wall that ends the way, if one does.
    std::optional<Wall> bring_inside(Image &image, int axis) const {
        int64_t &x = image.at[axis];
        if (grid_.periodic[axis] != 0) x = modulo(x, length(axis));
        for (;;) {
            if (const Fold *fold = fold_crossed(image.at, axis)) {
                image = turned(image, *fold);
                continue;
            }
            if (x >= 0 && x <= length(axis)) return {};
            const bool high = x > 0;
            const Wall wall = choices_.walls.empty() ? Wall{} : choices_.walls[2 * axis + (high ? 1 : 0)];
            if (wall.kind == HALO_WALL_NONE || wall.kind == HALO_WALL_CONSTANT) return wall;
            const int64_t edge = high ? length(axis) : 0, inset = 1 - field_.stagger(axis);
            x = wall.kind == HALO_WALL_NEAREST ? edge + (high ? -inset : inset) : 2 * edge - x;
            image.negate ^= wall.kind == HALO_WALL_MIRROR_ODD;
        }
    }

    // The holders among the cells around one place, in the order that decides the owner.
    void add_holders(const Image &place, std::vector<Holder> &holders) const {
        Index cells_around(ndim_);
        for (int axis = 0; axis < ndim_; axis++) cells_around[axis] = 1 + field_.stagger(axis);
        Position back{};
        do {
            Position cell{};
            for (int axis = 0; axis < ndim_; axis++) {
                cell[axis] = place.at[axis] / 2 - back[axis];
                if (grid_.periodic[axis] != 0) cell[axis] = modulo(cell[axis], grid_.cells[axis]);
            }
            const int number = grid_.block_of(cell.data());
            if (number < 0) continue;
            const Block &block = grid_.blocks[number];
            Holder holder{field_.arrays[number], 0, place.negate};
            for (int axis = 0; axis < ndim_; axis++)
                holder.point = holder.point * scenario_.arrays[holder.array].extent[axis] +
                               field_.choices[block.rank].lo[axis] + cell[axis] - block.first[axis] + back[axis];
            const auto same = [&](const Holder &h) { return h.array == holder.array && h.point == holder.point; };
            if (std::none_of(holders.begin(), holders.end(), same)) holders.push_back(holder);
        } while (next_index(back.data(), cells_around));
    }

    // The owner comes first.
    std::vector<Holder> holders_of(const Image &image) const {
        std::vector<Image> places{image};
        for (const Fold &fold : grid_.folds) {
            const Image twin = turned(image, fold);
            if (image.at[fold.axis] == line_of(fold) && twin.at != image.at)
                places.insert(twin.at[fold.along] < image.at[fold.along] ? places.begin() : places.end(), twin);
        }
        std::vector<Holder> holders;
        for (const Image &place : places) add_holders(place, holders);
        return holders;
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
        std::vector<Holder> holders = holders_of(image);
        if (holders.empty() && choices_.hole) fill_with(*choices_.hole);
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
    void follow(Image image) const {
        std::optional<Value> constant;
        for (int axis = ndim_ - 1; axis >= 0; axis--) {
            const std::optional<Wall> wall = bring_inside(image, axis);
            if (wall && wall->kind == HALO_WALL_NONE) return;
            if (wall && !constant) constant = image.negate ? negated(field_.type, wall->value) : wall->value;
        }
        if (constant)
            fill_with(*constant);
        else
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
        Image image{};
        Position beyond{};
        bool over_fold = false;
        for (int axis = 0; axis < ndim_; axis++) {
            const int64_t local = index[axis] - choices_.lo[axis], last = block_.count[axis] + field_.stagger(axis) - 1;
            beyond[axis] = local - std::clamp<int64_t>(local, 0, last);
            image.at[axis] = 2 * (block_.first[axis] + local) + 1 - field_.stagger(axis);
            over_fold = over_fold || fold_crossed(image.at, axis) != nullptr;
        }
        components_ = nullptr;
        if (beyond == Position{} ? over_fold || field_.shared != HALO_SHARED_KEEP : ghost_is_wanted(beyond))
            follow(image);
    }
};

} // namespace

void link_block(const Scenario &scenario, const Field &field, int block, Links &out) {
    BlockLinker(scenario, field, block, out).link_all();
}

} // namespace oracle
