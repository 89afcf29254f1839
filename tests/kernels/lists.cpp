#include "kernels/lists.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace {

int64_t size_of(halo_datatype type) {
    return halo_datatype_info(type)->size;
}

std::vector<halo_op> operations_of(halo_datatype type) {
    if (halo_datatype_info(type)->kind == HALO_CLASS_NONE) return {};
    if (halo_datatype_info(type)->kind == HALO_CLASS_COMPLEX) return {HALO_OP_SUM};
    return {HALO_OP_SUM, HALO_OP_MIN, HALO_OP_MAX};
}

// A number of `bytes` bytes. Read as a real it is often special, or near enough to others for sums to round.
uint64_t edgy_number(std::mt19937_64 &random, int bytes) {
    const int bits = 8 * bytes, digits = bytes == 8 ? 52 : bytes == 4 ? 23 : bytes == 2 ? 10 : 3;
    const uint64_t top = uint64_t{1} << (bits - 1), fraction = (uint64_t{1} << digits) - 1;
    const uint64_t infinity = (top - 1) & ~fraction, one = infinity >> 1 & infinity;
    const uint64_t any = random(), sign = any & top, tail = any & fraction;
    const uint64_t edges[] = {0, 0, 1, tail, infinity, infinity - 1, infinity | tail, top - 1, any, any};
    const uint64_t choice = random() % 24;
    return sign | (choice < std::size(edges) ? edges[choice] : one + (choice % 5 << digits) + tail);
}

} // namespace

int64_t List::between(int64_t least, int64_t most) {
    return least + static_cast<int64_t>(random() % static_cast<uint64_t>(most - least + 1));
}

halo_datatype List::any_type() {
    return static_cast<halo_datatype>(between(HALO_TYPE_BYTE, HALO_TYPE_C128));
}

halo_end List::place(halo_datatype type, const Extents &extents, halo_end end, int slot) {
    int64_t low = 0, high = size_of(type);
    for (size_t axis = 0; axis < extents.size(); axis++) {
        const bool indexed = axis == 0 && end.index;
        const int64_t last = indexed ? *std::max_element(end.index, end.index + extents[0]) : extents[axis] - 1;
        (end.stride[axis] < 0 ? low : high) += last * end.stride[axis];
    }
    const int align = halo_datatype_info(type)->align;
    const int64_t start = (slots[slot].bytes + 15) / 16 * 16 + (between(0, 3) == 0 ? between(0, 15) * align : 0);
    end.slot = slot;
    end.offset = start - low;
    slots[slot] = {end.offset + high, std::max(slots[slot].align, align)};
    return end;
}

const int64_t *List::make_index(int64_t count, int64_t range) {
    std::vector<int64_t> &index = indices.emplace_back(range);
    std::iota(index.begin(), index.end(), 0);
    for (int64_t i = 0; i < count; i++) std::swap(index[i], index[between(i, range - 1)]);
    index.resize(count);
    return index.data();
}

halo_end List::carve(halo_datatype type, const Extents &extents, int slot, Layout layout) {
    const int ndim = static_cast<int>(extents.size());
    const bool scrambled = layout == Layout::scrambled || (layout == Layout::indexed && between(0, 2) == 0);
    std::vector<int> order(ndim);
    std::iota(order.rbegin(), order.rend(), 0);
    for (int i = 0; scrambled && i < ndim; i++) std::swap(order[i], order[between(i, ndim - 1)]);

    halo_end end{};
    int64_t span = size_of(type);
    for (const int axis : order) {
        if (layout == Layout::repeating && between(0, 1)) continue;
        int64_t count = extents[axis];
        if (layout == Layout::indexed && axis == 0) {
            count += between(0, count);
            end.index = make_index(extents[0], count);
        }
        if (scrambled && between(0, 3) == 0) span += halo_datatype_info(type)->align * between(1, 3);
        end.stride[axis] = scrambled && between(0, 3) == 0 ? -span : span;
        span *= layout == Layout::padded && ndim <= 4 ? count + between(0, 4) : count;
    }
    return place(type, extents, end, slot);
}

void List::add(halo_datatype type, const Extents &extents, const halo_end &to, std::vector<halo_end> from, halo_op op) {
    halo_copy copy{};
    copy.type = type;
    copy.op = op;
    copy.ndim = static_cast<int>(extents.size());
    copy.nfrom = static_cast<int>(from.size());
    std::copy(extents.begin(), extents.end(), copy.extent);
    copy.to = to;
    copy.from = sources.emplace_back(std::move(from)).data();
    for (unsigned char &byte : copy.value) byte = static_cast<unsigned char>(random());
    halo_copy_simplify(&copy);
    copies.push_back(copy);
}

List::Extents List::any_extents(int64_t most) {
    Extents extents(between(0, 7) == 0 ? between(4, HALO_MAX_DIMS) : between(1, 3));
    int64_t left = between(0, 2) == 0 ? between(1, 40) : between(1, most);
    for (size_t axis = extents.size() - 1; axis > 0; axis--) {
        const int64_t longest = extents.size() > 3 ? 3 : between(0, 1) ? 4 : 80;
        extents[axis] = longest > 4 && between(0, 1) ? 16 * between(1, 5) : between(1, longest);
        left = std::max<int64_t>(left / extents[axis], 1);
    }
    extents[0] = left;
    return extents;
}

void List::add_random(int64_t most, bool may_index) {
    const halo_datatype type = any_type();
    const Extents extents = any_extents(most);
    const std::vector<halo_op> ops = operations_of(type);
    const int64_t kind = between(0, 9);
    const int64_t nfrom = kind == 0 ? 0 : kind < 7 || ops.empty() ? 1 : between(2, 5);
    const halo_op op = ops.empty() ? HALO_OP_SUM : ops[between(0, static_cast<int64_t>(ops.size()) - 1)];
    const bool negating = nfrom > 0 && !ops.empty() && between(0, 3) == 0, indexing = may_index && between(0, 2) == 0;
    const int64_t own = nfrom > 1 || negating ? between(-nfrom, nfrom) : -1; // the end that is `to` again, if above 0
    const auto any_slot = [&] { return static_cast<int>(between(0, static_cast<int64_t>(slots.size()) - 1)); };

    const Layout layouts[] = {Layout::dense,     Layout::dense,     Layout::padded,   Layout::padded,
                              Layout::scrambled, Layout::scrambled, Layout::repeating};
    std::vector<halo_end> ends;
    for (int64_t e = 0; e <= nfrom; e++) {
        const Layout layout = indexing && between(0, 1) ? Layout::indexed : layouts[between(0, e > 0 ? 6 : 5)];
        ends.push_back(e > 0 && e == own ? ends[0] : carve(type, extents, any_slot(), layout));
        ends.back().negate = e > 0 && negating && between(0, 2);
    }
    for (int64_t repeats = between(0, 2) ? 0 : between(1, 4);; repeats--) {
        add(type, extents, ends[0], {ends.begin() + 1, ends.end()}, op);
        if (repeats == 0) break;
        for (halo_end &end : ends) end = place(type, extents, end, any_slot());
    }
}

void List::add_ghosts(halo_datatype type, const Extents &cells, int64_t width, int array, int buffer, bool unpack) {
    const int64_t size = size_of(type), row = (cells[2] + 2 * width) * size, plane = (cells[1] + 2 * width) * row;
    const int64_t strides[] = {plane, row, size};
    slots[array] = {(cells[0] + 2 * width) * plane, halo_datatype_info(type)->align};
    slots[buffer].align = std::max(slots[buffer].align, slots[array].align);
    for (int direction = 0; direction < 27; direction++) {
        if (direction == 13) continue;
        const int sides[] = {direction / 9, direction / 3 % 3, direction % 3};
        Extents extents(3);
        halo_end box{}, packed{};
        int64_t bytes = size;
        for (int axis = 2; axis >= 0; axis--) {
            const int64_t firsts[] = {unpack ? 0 : width, width, cells[axis] + (unpack ? width : 0)};
            extents[axis] = sides[axis] == 1 ? cells[axis] : width;
            box.stride[axis] = strides[axis];
            box.offset += firsts[sides[axis]] * strides[axis];
            packed.stride[axis] = bytes;
            bytes *= extents[axis];
        }
        box.slot = array;
        packed.slot = buffer;
        packed.offset = (slots[buffer].bytes + 15) / 16 * 16;
        slots[buffer].bytes = packed.offset + bytes;
        add(type, extents, unpack ? box : packed, {unpack ? packed : box});
    }
}

List random_list(uint64_t seed, int draws, int64_t most, bool may_index) {
    List list(seed, 4, 2);
    for (int i = 0; i < draws; i++) list.add_random(most, may_index);
    return list;
}

List arithmetic_list(uint64_t seed, int64_t length) {
    List list(seed, HALO_TYPE_C128 + 1, 0);
    const List::Extents extents = {3, length};
    for (int slot = HALO_TYPE_I8; slot <= HALO_TYPE_C128; slot++) {
        const auto type = static_cast<halo_datatype>(slot);
        const auto end = [&](Layout layout) { return list.carve(type, extents, slot, layout); };
        for (const halo_op op : operations_of(type)) {
            const halo_end to = end(Layout::padded);
            list.add(type, extents, to, {to, end(Layout::dense), end(Layout::dense)}, op);
        }
        halo_end negated = end(Layout::padded);
        negated.negate = true;
        list.add(type, extents, end(Layout::padded), {negated});
    }
    return list;
}

List fields_list(int fields, int64_t cells, bool unpack) {
    const halo_datatype types[] = {HALO_TYPE_F64, HALO_TYPE_F32, HALO_TYPE_F64};
    List list(0, fields, 2);
    for (int i = 0; i < fields; i++)
        list.add_ghosts(types[i % 3], {cells, cells, cells}, i % 3 == 2 ? 1 : 2, i, fields + i % 2, unpack);
    return list;
}

Memory::Memory(const List &list, uint64_t seed, bool shifted) {
    std::mt19937_64 random(seed);
    size_t end = 0;
    for (const List::Slot &slot : list.slots) {
        starts.push_back((end + 63) / 64 * 64 + (shifted ? random() % 16 * slot.align : 0));
        end = starts.back() + slot.bytes;
    }
    bytes.resize((end + 127) / 64 * 64);
    for (size_t at = 0; at < bytes.size(); at += 8) {
        const uint64_t word = random();
        std::memcpy(&bytes[at], &word, 8);
    }
    for (const halo_copy &copy : list.copies) {
        if (halo_copy_is_move(&copy)) continue;
        const int part = halo_datatype_info(copy.type)->align;
        std::vector<char> numbers(halo_copy_bytes(&copy));
        halo_end dense{};
        dense.slot = static_cast<int>(starts.size());
        int64_t stride = size_of(copy.type);
        for (int axis = copy.ndim - 1; axis >= 0; stride *= copy.extent[axis--]) dense.stride[axis] = stride;
        std::vector<char *> base = bases(bytes.data());
        base.push_back(numbers.data());
        for (int i = 0; i < copy.nfrom; i++) {
            for (size_t at = 0; at < numbers.size(); at += part) {
                const uint64_t number = edgy_number(random, part);
                std::memcpy(&numbers[at], &number, part);
            }
            halo_copy scatter = copy;
            scatter.to = copy.from[i];
            scatter.nfrom = 1;
            scatter.from = &dense;
            halo_host_copy_plain(&scatter, base.data());
        }
    }
}

std::vector<char *> Memory::bases(void *address) const {
    std::vector<char *> base;
    base.reserve(starts.size());
    for (const size_t start : starts) base.push_back(static_cast<char *>(address) + start);
    return base;
}

std::vector<char> Memory::expected(const List &list) const {
    std::vector<char> result = bytes;
    const std::vector<char *> base = bases(result.data());
    for (const halo_copy &copy : list.copies) halo_host_copy_plain(&copy, base.data());
    return result;
}

std::string Memory::difference(const std::vector<char> &got, const std::vector<char> &wanted) const {
    if (std::memcmp(got.data(), wanted.data(), bytes.size()) == 0) return "";
    const size_t at = std::mismatch(got.begin(), got.end(), wanted.begin()).first - got.begin();
    const size_t slot = std::upper_bound(starts.begin() + 1, starts.end(), at) - starts.begin() - 1;
    return "byte " + std::to_string(static_cast<int64_t>(at - starts[slot])) + " of slot " + std::to_string(slot) +
           " is " + std::to_string(got[at] & 255) + ", not " + std::to_string(wanted[at] & 255);
}
