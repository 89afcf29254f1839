#include "gpu/array.hpp"

#include <cstring>

Array::Array(const halo_grid *grid, int block, const Cells &cells, int rounds, const ArrayKind &kind)
    : kind_(kind), cells_(cells), element_(halo_datatype_size(kind.type)), bytes_(element_) {
    if (halo_grid_block(grid, block, first_.data(), count_.data()) != HALO_OK) std::abort();
    for (int axis = 0; axis < 3; axis++) bytes_ *= extent_[axis] = count_[axis] + 2 * kind.widths[axis];
    allocation_ = static_cast<char *>(test_gpu_alloc(kind.memory, kind.offset + bytes_));
    records_ = static_cast<char *>(test_gpu_alloc(TEST_GPU_PINNED, 2 * rounds * bytes_));
    for (int round = 0; round < rounds; round++) {
        char *to = record(round, false);
        for_each_value(round, false, [&](size_t at, uint64_t value) { std::memcpy(to + at, &value, element_); });
    }
}

Array::~Array() {
    test_gpu_free(kind_.memory, allocation_);
    test_gpu_free(TEST_GPU_PINNED, records_);
}

template <class Visit>
void Array::for_each_value(int round, bool exchanged, Visit visit) const {
    const auto global = [&](int axis, int64_t i) {
        const int64_t cell = i - kind_.widths[axis], n = cells_[axis];
        if (cell >= 0 && cell < count_[axis]) return first_[axis] + cell;
        return exchanged ? ((first_[axis] + cell) % n + n) % n : -1;
    };
    size_t at = 0;
    for (int64_t i = 0; i < extent_[0]; i++) {
        for (int64_t j = 0; j < extent_[1]; j++) {
            const int64_t x = global(0, i), y = global(1, j);
            for (int64_t k = 0; k < extent_[2]; k++, at += element_) {
                const int64_t z = global(2, k);
                const int64_t cell = x < 0 || y < 0 || z < 0 ? -1 : (x * cells_[1] + y) * cells_[2] + z;
                const uint64_t mixed = uint64_t((cell * 1009 + round) * 1009 + kind_.seed) * 0x9e3779b97f4a7c15;
                visit(at, mixed ^ mixed >> 32);
            }
        }
    }
}

halo_view Array::view() const {
    halo_view view = halo_view_dense(allocation_ + kind_.offset, kind_.type, 3, extent_.data(), HALO_ORDER_C);
    view.memory = kind_.named;
    return view;
}

void Array::copy(void *to, const void *from, void *stream) const {
    if (kind_.memory == TEST_GPU_PINNED && kind_.named != HALO_MEMORY_DEVICE) {
        std::memcpy(to, from, bytes_);
    } else if (kind_.memory == TEST_GPU_PINNED) {
        // The driver's copy between two places on the host would wait for the stream.
        struct Copy {
            void *to;
            const void *from;
            size_t bytes;
        } const copy = {to, from, bytes_};
        const auto run = [](void *argument) {
            const Copy &each = *static_cast<Copy *>(argument);
            std::memcpy(each.to, each.from, each.bytes);
        };
        test_gpu_task(stream, run, &copy, sizeof copy);
    } else {
        test_gpu_copy(to, from, bytes_, stream);
    }
}

void Array::load(int round, void *stream) {
    copy(allocation_ + kind_.offset, record(round, false), stream);
}

void Array::save(int round, void *stream) {
    copy(record(round, true), allocation_ + kind_.offset, stream);
}

std::string Array::fault(int round, bool exchanged) const {
    const char *saved = record(round, true);
    size_t wrong = 0, first = 0;
    for_each_value(round, exchanged, [&](size_t at, uint64_t value) {
        if (std::memcmp(saved + at, &value, element_) != 0 && wrong++ == 0) first = at / element_;
    });
    if (wrong == 0) return "";
    return std::to_string(wrong) + " elements are wrong in round " + std::to_string(round) + ", from number " +
           std::to_string(first);
}
