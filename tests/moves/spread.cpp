#include "moves/spread.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace moves {

using namespace oracle;

namespace {

constexpr unsigned char gap = 0xa5;

void bisect(Random &random, const Block &block, int depth, Split &split) {
    const size_t axis = random.below(block.count.size());
    if (depth == 0) return split.push_back(block);
    Block low = block, high = block;
    low.count[axis] = random.between(0, block.count[axis]);
    high.first[axis] += low.count[axis];
    high.count[axis] -= low.count[axis];
    for (const Block &half : {low, high}) bisect(random, half, random.between(depth / 2, depth - 1), split);
}

Split pencils(Random &random, const Block &whole) {
    int rows = random.between(1, rank_count());
    while (rank_count() % rows != 0) rows--;
    const size_t axes[] = {size_t(random.below(whole.count.size())), size_t(random.below(whole.count.size()))};
    Split split(rank_count(), whole);
    for (int rank = 0; rank < rank_count(); rank++) {
        const int64_t parts[] = {rows, rank_count() / rows}, place[] = {rank % rows, rank / rows};
        Block &block = split[rank];
        block.rank = rank;
        for (int i = 0; i < 2; i++) {
            const int64_t count = block.count[axes[i]], first = count * place[i] / parts[i];
            block.first[axes[i]] += first;
            block.count[axes[i]] = count * (place[i] + 1) / parts[i] - first;
        }
    }
    return split;
}

Memory random_memory(Random &random) {
    const Placement placement = default_placement();
    if (placement == Placement::device || (placement == Placement::mixed && !random.one_in(3))) return Memory::device;
    return random.pick({Memory::heap, Memory::halo_host});
}

// Gives the view strides in any order and direction, perhaps with gaps. Returns the bytes, and the first element's.
std::pair<int64_t, int64_t> lay_out(Random &random, halo_view &view, int64_t size) {
    Ints order(view.ndim);
    std::iota(order.begin(), order.end(), 0);
    random.shuffle(order);
    int64_t stride = size, origin = 0;
    for (const int axis : order) {
        if (random.one_in(8)) stride += size * random.between(1, 3);
        const bool backwards = random.one_in(8);
        view.stride[axis] = backwards ? -stride : stride;
        if (backwards) origin += (view.extent[axis] - 1) * stride;
        stride *= view.extent[axis];
    }
    return {stride, origin};
}

} // namespace

Shape random_shape(Random &random) {
    Shape shape;
    const int ndim = random.pick({1, 2, 2, 3, 3, 3, 4});
    const int most[] = {0, 3000, 90, 20, 7};
    const bool staggered = random.one_in(3);
    for (int axis = 0; axis < ndim; axis++) {
        shape.cells.push_back(random.between(3, most[ndim]));
        shape.periodic.push_back(random.one_in(2));
        shape.staggered.push_back(staggered && random.one_in(2));
    }
    if (random.one_in(3)) shape.further.push_back(random.between(1, 3));
    const halo_datatype types[] = {HALO_TYPE_I8, HALO_TYPE_I16, HALO_TYPE_I32, HALO_TYPE_I64};
    const int choice = random.below(4);
    shape.type = types[choice];
    shape.size = size_t{1} << choice;
    return shape;
}

Split random_split(Random &random, const Shape &shape, bool holes) {
    const Block whole{0, Index(shape.cells.size()), shape.cells};
    if (random.one_in(2)) return pencils(random, whole);
    Split split;
    bisect(random, whole, random.between(0, 5), split);
    const int first = random.below(rank_count()), count = random.between(1, rank_count());
    for (Block &block : split) block.rank = (first + random.below(count)) % rank_count();
    if (holes && split.size() > 1 && random.one_in(2)) split.erase(split.begin() + random.below(split.size()));
    return split;
}

Handle<halo_grid> make_grid(halo_context *ctx, const Shape &shape, const Split &split) {
    Index first, count;
    for (const Block &block : split) {
        if (block.rank != my_rank()) continue;
        first.insert(first.end(), block.first.begin(), block.first.end());
        count.insert(count.end(), block.count.begin(), block.count.end());
    }
    const int ndim = int(shape.cells.size());
    halo_grid *grid = nullptr;
    ok(halo_grid_create_blocks(ctx, ndim, shape.cells.data(), shape.periodic.data(), int(first.size()) / ndim,
                               first.data(), count.data(), &grid));
    return Handle<halo_grid>(grid);
}

Spread::Spread(halo_context *ctx, const Shape &shape, const Split &split, uint64_t seed, bool ghosts) : shape_(shape) {
    Random random(mix(seed, my_rank()));
    for (size_t axis = 0; axis < shape.cells.size(); axis++) {
        lo.push_back(ghosts ? random.between(0, 2) : 0);
        hi.push_back(ghosts ? random.between(0, 2) : 0);
    }
    if (random.one_in(4)) stencil = HALO_STENCIL_STAR;
    const Memory memory = random_memory(random);
    for (const Block &block : split) {
        if (block.rank != my_rank()) continue;
        halo_view &view = views.emplace_back();
        view.type = shape.type;
        for (size_t axis = 0; axis < shape.cells.size(); axis++)
            view.extent[view.ndim++] = lo[axis] + block.count[axis] + shape.staggered[axis] + hi[axis];
        for (const int64_t extent : shape.further) view.extent[view.ndim++] = extent;
        Array &array = arrays_.emplace_back(Array{block, nullptr, {}});
        if (product(block.count) == 0) continue;
        const auto [bytes, origin] = lay_out(random, view, int64_t(shape.size));
        array.buffer = std::make_unique<Buffer>(ctx, memory, bytes);
        array.copy.assign(bytes, gap);
        view.data = array.buffer->data() + origin;
    }
}

halo_field *Spread::add_to(halo_plan *plan, const halo_grid *grid) const {
    halo_field *field = nullptr;
    ok(halo_plan_add_staggered(plan, grid, views.data(), shape_.staggered.data(), lo.data(), hi.data(), stencil,
                               &field));
    return field;
}

void Spread::visit(const std::function<void(const Element &)> &visitor) {
    for (size_t i = 0; i < arrays_.size(); i++) {
        Array &array = arrays_[i];
        const halo_view &view = views[i];
        if (!array.buffer) continue;
        Element element{Index(view.ndim), false, 0, nullptr};
        for (int64_t number = 0, count = product(Index(view.extent, view.extent + view.ndim)); number < count;
             number++) {
            element.bytes = array.copy.data() + (static_cast<unsigned char *>(view.data) - array.buffer->data());
            element.ghost_axes = 0;
            int64_t rest = number;
            for (size_t axis = 0; axis < element.at.size(); rest /= view.extent[axis++]) {
                const int64_t index = element.at[axis] = rest % view.extent[axis];
                element.bytes += index * view.stride[axis];
                if (axis >= lo.size()) continue;
                element.at[axis] += array.block.first[axis] - lo[axis];
                element.ghost_axes += index < lo[axis] || index >= view.extent[axis] - hi[axis];
            }
            element.own = element.ghost_axes == 0;
            visitor(element);
        }
    }
}

void Spread::upload() {
    for (Array &array : arrays_)
        if (array.buffer) array.buffer->write(array.copy, nullptr);
}

void Spread::download() {
    for (Array &array : arrays_)
        if (array.buffer) array.copy = array.buffer->take(nullptr);
}

bool Spread::gaps_are_intact() {
    std::vector<Bytes> kept;
    for (const Array &array : arrays_) kept.push_back(array.copy);
    visit([&](const Element &element) { std::memset(element.bytes, gap, shape_.size); });
    bool intact = true;
    for (size_t i = 0; i < arrays_.size(); i++) {
        Bytes &copy = arrays_[i].copy;
        intact = intact && size_t(std::count(copy.begin(), copy.end(), gap)) == copy.size();
        copy = kept[i];
    }
    return intact;
}

uint64_t load(const Shape &shape, const unsigned char *bytes) {
    uint64_t value = 0;
    for (size_t i = 0; i < shape.size; i++)
        value |= uint64_t{bytes[__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? i : shape.size - 1 - i]} << 8 * i;
    return value;
}

void store(const Shape &shape, unsigned char *bytes, uint64_t value) {
    for (size_t i = 0; i < shape.size; i++)
        bytes[__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? i : shape.size - 1 - i] = (unsigned char)(value >> 8 * i);
}

uint64_t value_at(const Shape &shape, const Index &at, uint64_t salt) {
    for (size_t axis = 0; axis < at.size(); axis++) {
        const int64_t period = axis < shape.cells.size() && shape.periodic[axis] ? shape.cells[axis] : 0;
        salt = mix(salt, period ? (at[axis] + period) % period : at[axis]);
    }
    return salt;
}

bool holds(const Shape &shape, const Split &split, const Index &at, bool wraps) {
    return std::any_of(split.begin(), split.end(), [&](const Block &block) {
        for (size_t axis = 0; axis < shape.cells.size(); axis++) {
            const int64_t period = wraps && shape.periodic[axis] ? shape.cells[axis] : 0;
            bool inside = false;
            for (const int64_t point : {at[axis] - period, at[axis], at[axis] + period})
                inside |=
                    point >= block.first[axis] && point < block.first[axis] + block.count[axis] + shape.staggered[axis];
            if (!inside || block.count[axis] == 0) return false;
        }
        return true;
    });
}

} // namespace moves
