// Random grid fields against a model that follows the headers' rules point by point.
#include "plan/world.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <deque>
#include <optional>
#include <set>
#include <utility>

namespace {

constexpr int components = 3;
constexpr int64_t hole_value = 77;

struct Block {
    halo_block cells;
    Numbers extent;
    halo_view view;
    Numbers memory;
};

// What each rank chooses for itself.
struct Choices {
    Ints width[2], depth[2];
    halo_stencil stencil;
    std::map<Ints, Ints> directions;
};

// A point of a block, by its index on the grid's axes of the view.
using Point = std::pair<size_t, Numbers>;

struct Sources {
    std::map<Point, int> signs;
    std::optional<int64_t> constant;
};

struct Case {
    explicit Case(unsigned seed);
    void cut(Dice &dice, halo_block block, int depth);
    Choices choose(Dice &dice) const;

    bool cross(Numbers &place, int axis, int &sign, std::optional<int64_t> &constant) const;
    void turn(Numbers &place, int end, int &sign) const;
    void add_holders(const Numbers &place, int sign, std::vector<std::pair<Point, int>> &holders) const;
    bool wanted(const Block &block, const Numbers &index, int component) const;
    Sources sources(size_t block, const Numbers &index, int component) const;

    void add_field(World &world, int rank, Dice &dice, halo_datatype type);
    Numbers run(unsigned layout_seed, halo_datatype type, const Numbers &before);

    int ndim, nranks, fold_axis = -1, along = -1, vector_axis;
    Numbers cells;
    Ints periodic, staggered, walls[2];
    int pivots[2] = {0, 0};
    bool holes, reverse;
    halo_shared shared;
    std::deque<Block> blocks;
    std::vector<Choices> choices;
};

Case::Case(unsigned seed) {
    Dice dice(seed);
    ndim = dice.one_in(20) ? 4 : dice.roll(1, 3);
    nranks = dice.roll(1, 4);
    if (ndim > 1 && dice.one_in(2)) {
        const Ints axes = dice.shuffled(ndim);
        fold_axis = axes[0];
        along = axes[1];
        for (int &pivot : pivots) pivot = dice.roll(0, 2);
    }
    halo_block all{};
    for (int axis = 0; axis < ndim; axis++) {
        cells.push_back(axis == along ? 2 * dice.roll(1, 3) : dice.roll(1, 4) + (axis == fold_axis && pivots[0] == 1));
        periodic.push_back(axis == along || (axis != fold_axis && dice.one_in(2)));
        staggered.push_back(dice.roll(0, 1));
        for (int end = 0; end < 2; end++)
            walls[end].push_back(periodic[axis] || (axis == fold_axis && pivots[end]) ? 0 : dice.roll(0, 4));
        all.count[axis] = cells[axis];
    }
    vector_axis = dice.roll(-1, ndim - 1);
    holes = dice.one_in(2);
    reverse = dice.one_in(3);
    shared = halo_shared(dice.roll(0, 2));
    cut(dice, all, dice.roll(0, 3));
    std::stable_sort(blocks.begin(), blocks.end(), [](auto &a, auto &b) { return a.cells.rank < b.cells.rank; });
    for (int rank = 0; rank < nranks; rank++) choices.push_back(choose(dice));
    for (Block &block : blocks) {
        const Choices &c = choices[block.cells.rank];
        const bool empty = std::count(block.cells.count, block.cells.count + ndim, 0) > 0;
        for (int a = 0; a < ndim; a++)
            block.extent.push_back(empty ? 0 : c.width[0][a] + block.cells.count[a] + staggered[a] + c.width[1][a]);
    }
}

void Case::cut(Dice &dice, halo_block block, int depth) {
    block.rank = dice.roll(0, nranks - 1);
    if (depth == 0) {
        if (!dice.one_in(6)) blocks.push_back({block, {}, {}, {}});
        return;
    }
    const int axis = dice.roll(0, ndim - 1), count = int(block.count[axis]);
    halo_block low = block;
    low.count[axis] = dice.roll(count > 1, count - (count > 1));
    block.first[axis] += low.count[axis];
    block.count[axis] -= low.count[axis];
    cut(dice, low, depth - 1);
    cut(dice, block, depth - 1);
}

Choices Case::choose(Dice &dice) const {
    Choices c;
    c.stencil = dice.one_in(4) ? HALO_STENCIL_STAR : HALO_STENCIL_BOX;
    for (int end = 0; end < 2; end++) {
        for (int axis = 0; axis < ndim; axis++) {
            c.width[end].push_back(dice.roll(0, ndim > 2 ? 5 - ndim : 6));
            c.depth[end].push_back(dice.one_in(4) ? dice.roll(0, c.width[end][axis]) : c.width[end][axis]);
        }
    }
    for (int count = dice.one_in(4) ? 5 : 0; count > 0; count--) {
        Ints side, chosen = dice.shuffled(components);
        for (int axis = 0; axis < ndim; axis++) side.push_back(dice.roll(-1, 1));
        chosen.resize(size_t(dice.roll(0, components)));
        if (side != Ints(size_t(ndim))) c.directions[side] = chosen;
    }
    return c;
}

// Places are counted in half cells, so that cell centres are odd.
void Case::turn(Numbers &place, int end, int &sign) const {
    const int64_t period = 2 * cells[along];
    place[along] = ((2 * (pivots[end] == HALO_PIVOT_CENTER) - place[along]) % period + period) % period;
    if (vector_axis == along || vector_axis == fold_axis) sign = -sign;
}

int64_t edge(const Case &c, int axis, int end) {
    const int inset = axis == c.fold_axis && c.pivots[end] == HALO_PIVOT_CENTER;
    return end ? 2 * c.cells[axis] - inset : inset;
}

int64_t wall_value(int axis, int end) {
    return 100 + 10 * axis + end;
}

// False if the place is left alone.
bool Case::cross(Numbers &place, int axis, int &sign, std::optional<int64_t> &constant) const {
    int64_t &x = place[axis];
    while (!periodic[axis] && (x < edge(*this, axis, 0) || x > edge(*this, axis, 1))) {
        const int end = x > edge(*this, axis, 1), wall = walls[end][axis];
        const bool fold = axis == fold_axis && pivots[end];
        if (!fold && wall == HALO_WALL_NONE) return false;
        if (fold) turn(place, end, sign);
        if (wall == HALO_WALL_MIRROR_ODD) sign = -sign;
        if (wall == HALO_WALL_CONSTANT && !constant) constant = sign * wall_value(axis, end);
        if (wall == HALO_WALL_CONSTANT || wall == HALO_WALL_NEAREST)
            x = edge(*this, axis, end) + (staggered[axis] ? 0 : end ? -1 : 1);
        else
            x = 2 * edge(*this, axis, end) - x;
    }
    return true;
}

void Case::add_holders(const Numbers &place, int sign, std::vector<std::pair<Point, int>> &holders) const {
    Numbers around;
    for (int axis = 0; axis < ndim; axis++) around.push_back(1 + staggered[axis]);
    for (const Numbers &below : indices_of(around)) {
        for (size_t b = 0; b < blocks.size(); b++) {
            const halo_block &block = blocks[b].cells;
            Numbers index;
            for (int a = 0; a < ndim; a++) {
                const int64_t cell = place[a] / 2 - below[a] + (periodic[a] && place[a] / 2 < below[a] ? cells[a] : 0);
                if (cell >= block.first[a] && cell < block.first[a] + block.count[a])
                    index.push_back(cell + below[a] - block.first[a] + choices[block.rank].width[0][a]);
            }
            if (int(index.size()) == ndim) holders.push_back({{b, index}, sign});
        }
    }
}

bool Case::wanted(const Block &block, const Numbers &index, int component) const {
    const Choices &c = choices[block.cells.rank];
    Ints side;
    for (int a = 0; a < ndim; a++) {
        const int64_t below = c.width[0][a] - index[a], above = index[a] - (block.extent[a] - c.width[1][a] - 1);
        if (below > c.depth[0][a] || above > c.depth[1][a]) return false;
        side.push_back(below > 0 ? -1 : above > 0);
    }
    const auto moved = ndim - std::count(side.begin(), side.end(), 0);
    if (moved == 0) {
        if (shared != HALO_SHARED_KEEP || fold_axis < 0) return shared != HALO_SHARED_KEEP;
        const int a = fold_axis;
        const int64_t x = 2 * (block.cells.first[a] + index[a] - c.width[0][a]) + !staggered[a];
        return x < edge(*this, a, 0) || x > edge(*this, a, 1);
    }
    if (c.directions.empty()) return c.stencil == HALO_STENCIL_BOX || moved == 1;
    const auto found = c.directions.find(side);
    return found != c.directions.end() && std::count(found->second.begin(), found->second.end(), component) > 0;
}

Sources Case::sources(size_t b, const Numbers &index, int component) const {
    const Block &block = blocks[b];
    if (!wanted(block, index, component)) return {};
    Numbers place;
    for (int a = 0; a < ndim; a++)
        place.push_back(2 * (block.cells.first[a] + index[a] - choices[block.cells.rank].width[0][a]) + !staggered[a]);
    Sources found;
    int sign = 1;
    for (int axis = ndim - 1; axis >= 0; axis--)
        if (!cross(place, axis, sign, found.constant)) return {};
    if (found.constant) return found;
    for (int a = 0; a < ndim; a++)
        if (periodic[a]) place[a] = (place[a] % (2 * cells[a]) + 2 * cells[a]) % (2 * cells[a]);

    std::map<Numbers, int> twins{{place, sign}};
    for (int end = 0; end < 2; end++) {
        if (!pivots[end] || place[fold_axis] != edge(*this, fold_axis, end)) continue;
        turn(place, end, sign);
        twins.emplace(place, sign);
    }
    std::vector<std::pair<Point, int>> holders;
    for (const auto &[twin, twin_sign] : twins) add_holders(twin, twin_sign, holders);
    if (holders.empty() && holes) found.constant = hole_value;
    if (!holders.empty() && shared != HALO_SHARED_SUM) holders.resize(1);
    found.signs.insert(holders.begin(), holders.end());
    return found;
}

void Case::add_field(World &world, int rank, Dice &dice, halo_datatype type) {
    std::vector<halo_block> all;
    std::vector<halo_view> views;
    for (Block &block : blocks) {
        all.push_back(block.cells);
        if (block.cells.rank != rank) continue;
        Numbers extent = block.extent;
        extent.push_back(components);
        block.view = scattered(dice, block.memory, extent);
        block.view.type = type;
        if (dice.one_in(6)) block.view.memory = HALO_MEMORY_DEVICE;
        views.push_back(block.view);
    }
    const halo_shape shape = shape_of(cells, periodic);
    halo_domain *made;
    REQUIRE_OK(halo_domain_from_blocks(&shape, all.data(), all.size(), rank, &made));
    Domain domain = own(made);
    for (int end = 0; end < 2; end++) {
        if (!pivots[end]) continue;
        REQUIRE_OK(
            halo_domain_fold(domain.get(), fold_axis, halo_side(1 + end), along, halo_pivot(pivots[end]), &made));
        domain = own(made);
    }

    halo_spec *spec = world[rank].spec;
    const Choices &c = choices[rank];
    REQUIRE_OK(halo_spec_add_grid(spec, domain.get(), 1, views.data(), staggered.data(), c.width[0].data(),
                                  c.width[1].data(), c.stencil));
    REQUIRE_OK(halo_spec_set_depth(spec, 0, c.depth[0].data(), c.depth[1].data()));
    for (const auto &[side, chosen] : c.directions)
        REQUIRE_OK(
            halo_spec_add_direction(spec, 0, side.data(), int(chosen.size()), chosen.empty() ? &ndim : chosen.data()));
    for (int i = 0; i < 2 * ndim; i++) {
        const int64_t value = wall_value(i / 2, i % 2);
        if (const int wall = walls[i % 2][i / 2])
            REQUIRE_OK(halo_spec_set_wall(spec, 0, i / 2, halo_side(1 + i % 2), halo_wall(wall), &value));
    }
    if (holes) REQUIRE_OK(halo_spec_set_hole(spec, 0, &hole_value));
    REQUIRE_OK(halo_spec_set_shared(spec, 0, shared));
    Ints vector(size_t(ndim), -1);
    if (vector_axis >= 0) vector[vector_axis] = 0;
    REQUIRE_OK(halo_spec_set_vector(spec, ndim, vector.data()));
    if (reverse) REQUIRE_OK(halo_spec_set_reverse(spec, HALO_OP_SUM));
    world[rank].cuts = dice.cuts();
}

// Values lie block by block, in index order.
Numbers Case::run(unsigned layout_seed, halo_datatype type, const Numbers &before) {
    Dice dice(layout_seed);
    World world(nranks);
    for (int rank = 0; rank < nranks; rank++) add_field(world, rank, dice, type);
    REQUIRE_OK(world.commit());
    std::vector<int64_t *> elements;
    for (Block &block : blocks)
        for (const Numbers &index : indices_of(Numbers(block.view.extent, block.view.extent + ndim + 1)))
            elements.push_back(&element(block.view, index));
    for (size_t i = 0; i < elements.size(); i++) *elements[i] = before[i];
    world.exchange();
    Numbers after;
    for (int64_t *value : elements) after.push_back(std::exchange(*value, -7));
    for (const Block &block : blocks) REQUIRE(block.memory == Numbers(block.memory.size(), -7));
    return after;
}

// Numbers the points as Case::run() does.
std::map<Point, size_t> number_points(const Case &c) {
    std::map<Point, size_t> numbers;
    for (size_t b = 0; b < c.blocks.size(); b++)
        for (const Numbers &index : indices_of(c.blocks[b].extent))
            numbers.emplace(Point{b, index}, numbers.size() * components);
    return numbers;
}

Numbers predict(const Case &c, const std::map<Point, size_t> &numbers, const Numbers &before) {
    Numbers after = before;
    for (const auto &[point, number] : numbers) {
        for (int k = 0; k < components; k++) {
            const Sources found = c.sources(point.first, point.second, k);
            if (!c.reverse && (found.constant || !found.signs.empty())) after[number + k] = found.constant.value_or(0);
            for (const auto &[source, sign] : found.signs) {
                if (!c.reverse) after[number + k] += sign * before[numbers.at(source) + k];
                if (c.reverse && source != point) after[numbers.at(source) + k] += sign * before[number + k];
            }
        }
    }
    return after;
}

void check_against_model(unsigned first_seed, unsigned end_seed) {
    for (unsigned seed = first_seed; seed < end_seed; seed++) {
        INFO("seed " << seed);
        Case c(seed);
        const auto numbers = number_points(c);
        Dice dice(seed);
        Numbers before(numbers.size() * components);
        for (int64_t &value : before) value = dice.roll(1, 1000000000);
        REQUIRE((c.run(seed, HALO_TYPE_I64, before) == predict(c, numbers, before)));
    }
}

} // namespace

TEST_CASE("grid fields follow the rules, forward and in reverse") {
    check_against_model(0, 300);
}

TEST_CASE("many more grid fields follow the rules", "[.stress]") {
    check_against_model(300, 10000);
}

TEST_CASE("sums have the same bits for any layout, memory and cuts, and in every copy of a point") {
    for (unsigned seed = 0; seed < 80; seed++) {
        INFO("seed " << seed);
        Case c(seed);
        c.reverse = seed % 2 == 0;
        if (!c.reverse) c.shared = HALO_SHARED_SUM;
        const auto numbers = number_points(c);
        Dice dice(seed);
        Numbers before(numbers.size() * components);
        for (int64_t &bits : before) {
            const double value = std::ldexp(1.0 / dice.roll(3, 999), dice.roll(-9, 9));
            std::memcpy(&bits, &value, sizeof bits);
        }
        const Numbers after = c.run(1, HALO_TYPE_F64, before);
        REQUIRE((c.run(2 + seed, HALO_TYPE_F64, before) == after));
        for (const auto &[point, number] : numbers) {
            const auto copies = c.sources(point.first, point.second, 0).signs;
            if (copies.count(point) == 0) continue;
            for (const auto &[copy, sign] : copies)
                if (after[numbers.at(copy)] != (after[number] ^ (sign < 0 ? INT64_MIN : 0))) FAIL("two copies differ");
        }
    }
}

TEST_CASE("the interior and the rim tile a block, and the interior reads nothing that is written") {
    World world(1);
    const Domain domain = split(shape_of({6, 7}, {1, 1}), {}, 0, 1);
    const int staggered[] = {0, 1}, lo[] = {2, 1}, hi[] = {1, 3}, up[] = {0, 1};
    const halo_view view = dense(nullptr, {9, 12});
    halo_spec *spec = world[0].spec;
    REQUIRE_OK(halo_spec_add_grid(spec, domain.get(), 1, &view, staggered, lo, hi, HALO_STENCIL_BOX));
    const auto interior = [&] {
        Numbers box(4), first(8), count(8);
        int nboxes;
        REQUIRE_OK(halo_spec_interior(spec, 0, 0, &box[0], &box[2]));
        REQUIRE_OK(halo_spec_rim(spec, 0, 0, &nboxes, first.data(), count.data()));
        std::multiset<Numbers> seen, all;
        for (const Numbers &at : indices_of({box[2], box[3]})) seen.insert({box[0] + at[0], box[1] + at[1]});
        for (int i = 0; i < 2 * nboxes; i += 2)
            for (const Numbers &at : indices_of({count[i], count[i + 1]}))
                seen.insert({first[i] + at[0], first[i + 1] + at[1]});
        for (const Numbers &at : indices_of({6, 8})) all.insert({2 + at[0], 1 + at[1]});
        REQUIRE((seen == all));
        return box;
    };
    CHECK(interior() == Numbers{4, 2, 3, 4});
    REQUIRE_OK(halo_spec_set_shared(spec, 0, HALO_SHARED_SUM));
    CHECK(interior() == Numbers{4, 3, 3, 2});
    REQUIRE_OK(halo_spec_add_direction(spec, 0, up, 0, nullptr));
    CHECK(interior() == Numbers{2, 2, 6, 3});
}

TEST_CASE("an odd mirror negates a constant of every signed type") {
    const auto corner = [](halo_datatype type, auto value) {
        World world(1);
        const Domain domain = split(shape_of({1, 1}, {0, 0}), {}, 0, 1);
        const int lo[] = {1, 1};
        const halo_view view = dense(nullptr, {3, 3}, type);
        REQUIRE_OK(halo_spec_add_grid(world[0].spec, domain.get(), 1, &view, nullptr, lo, lo, HALO_STENCIL_BOX));
        REQUIRE_OK(halo_spec_set_wall(world[0].spec, 0, 0, HALO_SIDE_LOW, HALO_WALL_CONSTANT, &value));
        REQUIRE_OK(halo_spec_set_wall(world[0].spec, 0, 1, HALO_SIDE_LOW, HALO_WALL_MIRROR_ODD, nullptr));
        REQUIRE_OK(world.commit());
        const halo_copy_list &copies = world[0].schedule.local;
        for (size_t i = 0; i < copies.count; i++)
            if (copies.items[i].to.offset == 0) std::memcpy(&value, copies.items[i].value, sizeof value);
        return value;
    };
    CHECK(corner(HALO_TYPE_I8, int8_t{-128}) == -128);
    CHECK(corner(HALO_TYPE_I32, int32_t{65536}) == -65536);
    CHECK(corner(HALO_TYPE_F16, uint16_t{0x3c00}) == 0xbc00);
    CHECK(corner(HALO_TYPE_F64, 2.5) == -2.5);
    CHECK(corner(HALO_TYPE_C64, std::array{1.0F, -2.0F}) == std::array{-1.0F, 2.0F});
}
