#include "support/oracle/arrays.hpp"

#include "sim/gpu.h"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace oracle {

using std::to_string;

namespace {

constexpr int guard_bytes = 64;

Layout draw_layout(Random &random, const Array &array) {
    if (array.layout) return *array.layout;
    Layout layout;
    if (array.layouts == Layouts::contiguous || random.one_in(4)) return layout;
    const size_t ndim = array.extent.size();
    const bool any = array.layouts == Layouts::any, padded = random.one_in(2), flipped = random.one_in(3);
    layout.order.resize(ndim);
    std::iota(layout.order.begin(), layout.order.end(), 0);
    if (any && random.one_in(2)) random.shuffle(layout.order);
    for (size_t axis = 0; axis < ndim; axis++) {
        const bool pad = padded && (ndim < 4 || random.one_in(3));
        layout.before.push_back(pad ? random.below(2) : 0);
        layout.after.push_back(pad ? random.below(3) : 0);
        layout.flipped.push_back(flipped && (any || axis + 1 < ndim) ? random.below(2) : 0);
    }
    if (any && random.one_in(6)) layout.gap = alignment_of(array.type) * random.between(1, 3);
    return layout;
}

Memory draw_memory(Random &random, bool device, const Array &array) {
    if (device)
        return random.pick({Memory::device, Memory::device, Memory::managed, Memory::pool, Memory::halo_device});
    return random.one_in(array.layouts == Layouts::any ? 2 : 4) ? Memory::heap : Memory::halo_host;
}

} // namespace

Arrays::Arrays(halo_context *ctx, Scenario scenario, uint64_t seed, Placement placement)
    : ctx_(ctx), scenario_(std::move(scenario)), links_(link_scenario(scenario_)),
      numbers_(scenario_.combines() ? Numbers::whole : Numbers::any_bits), random_(mix(seed, my_rank())) {
    if (placement != Placement::host && !random_.one_in(4)) stream_ = test_gpu_stream_create();
    const uint64_t sides = random_.bits();
    for (int number = 0; number < static_cast<int>(scenario_.arrays.size()); number++) {
        const Array &array = scenario_.arrays[number];
        if (array.rank != my_rank()) continue;
        Store &store = stores_[store_of(number)];
        store.arrays.push_back(number);
        if (store.buffer) continue;
        const bool device =
            placement == Placement::device || (placement == Placement::mixed && mix(sides, array.group) % 2 == 0);
        store.named = random_.one_in(2) ? HALO_MEMORY_AUTO : device ? HALO_MEMORY_DEVICE : HALO_MEMORY_HOST;
        lay_out(store, draw_layout(random_, array));
        allocate(store, device, {}, {});
    }
}

Arrays::~Arrays() {
    if (stream_ != nullptr && std::uncaught_exceptions() == 0) test_gpu_stream_destroy(stream_);
}

int Arrays::store_of(int array) const {
    const int partner = scenario_.arrays[array].partner;
    return partner < 0 ? array : std::min(array, partner);
}

int64_t Arrays::start_of(int array) const {
    return stores_.at(store_of(array)).start + (store_of(array) == array ? 0 : size_of(scenario_.arrays[array].type));
}

void Arrays::lay_out(Store &store, const Layout &layout) const {
    const Array &array = scenario_.arrays[store.arrays[0]];
    const int ndim = static_cast<int>(array.extent.size());
    const auto item = [](const auto &list, int at, int64_t otherwise) { return list.empty() ? otherwise : list[at]; };
    store.stride.resize(ndim);
    store.origin = 0;
    store.bytes = size_of(array.type) * (array.partner < 0 ? 1 : 2) + layout.gap;
    for (int place = ndim - 1; place >= 0; place--) {
        const auto axis = static_cast<int>(item(layout.order, place, place));
        const bool flipped = item(layout.flipped, axis, 0) != 0;
        const int64_t extent = std::max<int64_t>(array.extent[axis], 1), before = item(layout.before, axis, 0);
        store.stride[axis] = flipped ? -store.bytes : store.bytes;
        store.origin += store.bytes * (before + (flipped ? extent - 1 : 0));
        store.bytes *= before + extent + item(layout.after, axis, 0);
    }
    Index index(ndim);
    for (bool more = product(array.extent) != 0; more; more = next_index(index.data(), array.extent))
        store.offsets.push_back(std::inner_product(index.begin(), index.end(), store.stride.begin(), store.origin));
}

void Arrays::allocate(Store &store, bool device, std::optional<Memory> memory, std::optional<int> shift) {
    const Array &array = scenario_.arrays[store.arrays[0]];
    store.start = guard_bytes + shift.value_or(random_.one_in(2) ? 0 : alignment_of(array.type) * random_.below(8));
    store.image.resize(store.start + store.bytes + guard_bytes);
    const uint64_t salt = random_.bits();
    for (size_t at = 0; at < store.image.size(); at++) store.image[at] = static_cast<unsigned char>(salt + at % 251);
    // Freeing first lets the new allocation reuse the address.
    if (random_.one_in(2)) store.buffer.reset();
    store.buffer =
        std::make_unique<Buffer>(ctx_, memory.value_or(draw_memory(random_, device, array)), store.image.size());
}

void Arrays::move(int group, std::optional<Memory> memory, std::optional<int> shift) {
    for (auto &[first, store] : stores_)
        if (scenario_.arrays[first].group == group) allocate(store, on_device(store.buffer->memory()), memory, shift);
}

halo_view Arrays::view(int array) const {
    const Store &store = stores_.at(store_of(array));
    const Array &described = scenario_.arrays[array];
    halo_view view{};
    view.data = store.buffer->data() + start_of(array) + store.origin;
    view.type = described.type;
    view.memory = store.named;
    view.ndim = static_cast<int>(described.extent.size());
    std::copy(described.extent.begin(), described.extent.end(), view.extent);
    std::copy(store.stride.begin(), store.stride.end(), view.stride);
    return view;
}

Value Arrays::value_of(int64_t round, Numbers numbers, Element element) const {
    return draw_value(scenario_.arrays[element.array].type, numbers,
                      mix(mix(mix(round, 0), element.array), element.position));
}

Contents Arrays::draw(int64_t round, Numbers numbers) const {
    Contents contents;
    for (const auto &[first, store] : stores_)
        for (const int array : store.arrays) {
            std::vector<Value> &values = contents[array];
            values.resize(store.offsets.size());
            int64_t position = 0;
            for (Value &value : values) value = value_of(round, numbers, {array, position++});
        }
    return contents;
}

void Arrays::write(const Contents &contents) {
    for (auto &[first, store] : stores_) {
        const int size = size_of(scenario_.arrays[first].type);
        for (const int array : store.arrays) {
            unsigned char *start = &store.image[start_of(array)];
            const Value *value = contents.at(array).data();
            for (const int64_t offset : store.offsets) std::memcpy(start + offset, value++, size);
        }
        store.buffer->write(store.image, stream_);
    }
}

Contents Arrays::take() {
    Contents contents;
    for (auto &[first, store] : stores_) {
        Bytes bytes = store.buffer->take(stream_);
        const int size = size_of(scenario_.arrays[first].type);
        for (const int array : store.arrays) {
            const int64_t start = start_of(array);
            contents[array].resize(store.offsets.size());
            Value *value = contents[array].data();
            for (const int64_t offset : store.offsets) {
                std::memcpy(value++, &bytes[start + offset], size);
                std::memcpy(&bytes[start + offset], &store.image[start + offset], size);
            }
        }
        if (bytes == store.image) continue;
        const int64_t at = std::mismatch(bytes.begin(), bytes.end(), store.image.begin()).first - bytes.begin();
        fail("a byte outside the view was written, " + to_string(at - store.start - store.origin) + " bytes from " +
             describe({first, 0}));
    }
    return contents;
}

Contents Arrays::predict(int64_t round, const std::map<int, int64_t> &limits) const {
    Contents contents = draw(round, numbers_);
    const bool reverse = scenario_.reverse.has_value();
    if (!reverse)
        for (const Constant &constant : links_.constants)
            contents[constant.to.array][constant.to.position] = constant.value;
    std::map<int, std::vector<bool>> written;
    for (const auto &[array, values] : contents) written[array].resize(values.size(), reverse);
    for (const Link &link : links_.links) {
        const Element to = reverse ? link.from : link.to, from = reverse ? link.to : link.from;
        const auto limit = limits.find(from.array);
        if (scenario_.arrays[to.array].rank != my_rank() || (limit != limits.end() && from.position >= limit->second))
            continue;
        const halo_datatype type = scenario_.arrays[to.array].type;
        const Value source = value_of(round, numbers_, from), term = link.negate ? negated(type, source) : source;
        Value &value = contents[to.array][to.position];
        auto was_written = written[to.array][to.position];
        value = was_written ? combined(type, scenario_.reverse.value_or(HALO_OP_SUM), value, term) : term;
        was_written = true;
    }
    if (reverse) return contents;
    for (const auto &[to, added] : links_.added) {
        Value &value = contents[to.array][to.position];
        value = combined(scenario_.arrays[to.array].type, HALO_OP_SUM, value, added);
    }
    return contents;
}

void Arrays::verify_exchanged(int64_t round, const std::map<int, int64_t> &limits) {
    const Contents found = take();
    Contents expected = predict(round, limits);
    // A shared sum that cancels gives either zero, since -(a + b) and -a - b are equally right.
    for (const Field &field : scenario_.fields)
        for (const int array : field.arrays) {
            if (field.shared != HALO_SHARED_SUM || found.count(array) == 0) continue;
            const Value *value = found.at(array).data();
            for (Value &wanted : expected[array]) {
                if (without_negative_zero(field.type, *value) == without_negative_zero(field.type, wanted))
                    wanted = *value;
                value++;
            }
        }
    if (found == expected) return;
    const Note note("in round " + to_string(round));
    compare(found, expected);
}

void Arrays::compare(const Contents &found, const Contents &expected) const {
    constexpr int most_shown = 6;
    std::string shown;
    int wrong = 0;
    for (const auto &[array, values] : found) {
        const halo_datatype type = scenario_.arrays[array].type;
        const std::vector<Value> &wanted = expected.at(array);
        for (size_t at = 0; at < values.size(); at++)
            if (values[at] != wanted[at] && wrong++ < most_shown)
                shown += "\n  " + text(type, values[at]) + " instead of " + text(type, wanted[at]) + " in " +
                         describe({array, static_cast<int64_t>(at)});
    }
    if (wrong != 0) fail(to_string(wrong) + " wrong elements" + shown);
}

std::string Arrays::describe(Element element) const {
    const Index &extent = scenario_.arrays[element.array].extent;
    Index index(extent.size());
    for (size_t axis = extent.size(); axis-- > 0 && element.position != 0; element.position /= extent[axis])
        index[axis] = element.position % extent[axis];
    return "element " + text(index) + " of array " + to_string(element.array) + ", extents " + text(extent) +
           ", strides " + text(stores_.at(store_of(element.array)).stride) + ", " + text(memory_of(element.array));
}

} // namespace oracle
