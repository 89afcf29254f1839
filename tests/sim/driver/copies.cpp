// Copies and fills. Pageable memory behaves as on the vendors' drivers: read at once, and written before returning.
// So is any copy from the host's memory to the host's.
#include "sim/driver/internal.hpp"

#include <cstring>

namespace sim {
namespace {

struct Shape {
    size_t width, height, depth;

    size_t bytes() const { return width * height * depth; }
    size_t span(const Rows &rows) const { return (depth - 1) * rows.slice + (height - 1) * rows.pitch + width; }
};

Location checked(const Rows &rows, const Shape &shape) {
    require(rows.data && (shape.height == 1 || rows.pitch >= shape.width));
    const auto found = find(rows.data);
    require(!found || found->holds(rows.data, shape.span(rows)));
    return found ? found->where : Location{};
}

Rows reached(Rows rows, Location where, const Shape &shape) {
    if (where.kind != Kind::pageable) rows.data = translate(rows.data, shape.span(rows));
    return rows;
}

char *row(const Rows &rows, size_t y, size_t z) {
    return const_cast<char *>(static_cast<const char *>(rows.data)) + z * rows.slice + y * rows.pitch;
}

void move(const Rows &to, const Rows &from, const Shape &shape) {
    for (size_t z = 0; z < shape.depth; z++) {
        for (size_t y = 0; y < shape.height; y++) {
            char *target = row(to, y, z), *source = row(from, y, z);
            if (target < source + shape.width && source < target + shape.width) violation("a copy's ends overlap");
            std::memcpy(target, source, shape.width);
        }
    }
}

} // namespace

void copy(void *stream, Direction direction, Rows to, Rows from, size_t width, size_t height, size_t depth) {
    const Shape shape = {width, height, depth};
    current_device();
    if (shape.bytes() == 0) return;
    const Location target = checked(to, shape), source = checked(from, shape);
    if (direction == Direction::up || direction == Direction::across) require(target.kind != Kind::pageable);
    if (direction == Direction::down || direction == Direction::across) require(source.kind != Kind::pageable);

    std::shared_ptr<std::vector<char>> staged;
    if (source.kind == Kind::pageable) {
        staged = std::make_shared<std::vector<char>>(shape.bytes());
        const Rows dense = {staged->data(), width, width * height};
        move(dense, from, shape);
        from = dense;
    }
    enqueue(stream, [to, target, from, source, shape, staged] {
        move(reached(to, target, shape), reached(from, source, shape), shape);
    });
    if (target.on_device() && !source.on_device()) counters.bytes_up += static_cast<int64_t>(shape.bytes());
    if (source.on_device() && !target.on_device()) counters.bytes_down += static_cast<int64_t>(shape.bytes());
    if (target.kind == Kind::pageable || !(target.on_device() || source.on_device())) stream_sync(stream);
}

void fill(void *stream, void *data, unsigned char value, size_t bytes) {
    if (bytes == 0) return;
    require(checked({data}, {bytes, 1, 1}).kind != Kind::pageable);
    enqueue(stream, [=] { std::memset(translate(data, bytes), value, bytes); });
}

} // namespace sim
