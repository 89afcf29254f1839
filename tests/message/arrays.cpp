#include "message/arrays.hpp"

#include "sim/gpu.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <numeric>

bool on_gpu() {
    return std::getenv("MESSAGE_ON_GPU") != nullptr;
}

World::World(const char *options) {
    if (on_gpu()) {
        test_gpu_require();
        stream = test_gpu_stream_create();
    }
    REQUIRE_OK(halo_context_create(MPI_COMM_WORLD, (std::string("log=off,") + options).c_str(), &ctx));
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    next = (rank + 1) % size;
    previous = (rank + size - 1) % size;
    own.seed(100 + rank);
}

World::~World() {
    // The other ranks may never come to the collective calls below.
    if (std::uncaught_exceptions() > 0) MPI_Abort(MPI_COMM_WORLD, 1);
    MPI_Comm_free(&comm);
    halo_context_destroy(ctx);
    if (stream) test_gpu_stream_destroy(stream);
}

void World::delay(double seconds) const {
    if (stream) test_gpu_delay(stream, seconds);
}

namespace {

void choose_extents(std::mt19937 &random, int64_t count, halo_view &view) {
    view.ndim = pick(random, count == 1 ? 0 : 1, pick(random, 0, 7) == 0 ? HALO_MAX_DIMS : 3);
    std::fill_n(view.extent, view.ndim, 1);
    if (count == 0) view.extent[pick(random, 0, view.ndim - 1)] = 0;
    for (int64_t factor = 2; count > 1; factor++)
        for (; count % factor == 0; count /= factor) view.extent[pick(random, 0, view.ndim - 1)] *= factor;
}

// Lays the axes out in a random order, with gaps and either sign. Returns the bytes that they span.
int64_t choose_strides(std::mt19937 &random, Layout layout, halo_view &view) {
    const bool contiguous = layout == Layout::contiguous || (layout == Layout::any && pick(random, 0, 3) == 0);
    const auto size = static_cast<int64_t>(halo_datatype_size(view.type));
    std::vector<int> axes(view.ndim);
    std::iota(axes.rbegin(), axes.rend(), 0);
    if (!contiguous && pick(random, 0, 1)) std::shuffle(axes.begin(), axes.end(), random);
    int64_t span = layout == Layout::strided ? 2 * size : size;
    for (const int axis : axes) {
        if (!contiguous && pick(random, 0, 2) == 0) span += size * pick(random, 1, 2);
        view.stride[axis] = !contiguous && pick(random, 0, 4) == 0 ? -span : span;
        span *= std::max<int64_t>(view.extent[axis], 1);
    }
    return span;
}

} // namespace

Array::Array(World &world, halo_datatype type, int64_t count, Memory memory, Layout layout) {
    constexpr int64_t margin = 16;
    view_.type = type;
    choose_extents(world.own, count, view_);
    model_.resize(choose_strides(world.own, layout, view_) + 2 * margin);
    for (auto &byte : model_) byte = static_cast<unsigned char>(world.own());

    int64_t origin = margin;
    for (int axis = 0; axis < view_.ndim && count > 0; axis++)
        origin -= std::min<int64_t>(view_.stride[axis], 0) * (view_.extent[axis] - 1);
    for (int64_t i = 0; i < count; i++) {
        int64_t place = origin, rest = i;
        for (int axis = view_.ndim - 1; axis >= 0; rest /= view_.extent[axis--])
            place += rest % view_.extent[axis] * view_.stride[axis];
        places_.push_back(place);
    }

    if (on_gpu() && (memory == Memory::device || (memory == Memory::any && pick(world.own, 0, 3) > 0))) {
        device_ = test_gpu_alloc(TEST_GPU_PLAIN, model_.size());
        pinned_ = test_gpu_alloc(TEST_GPU_PINNED, model_.size());
        std::memcpy(pinned_, model_.data(), model_.size());
        test_gpu_copy(device_, pinned_, model_.size(), world.stream);
        stream_ = world.stream;
    } else {
        host_ = model_;
    }
    view_.data = static_cast<char *>(device_ ? device_ : host_.data()) + origin;
}

Array::~Array() {
    if (!device_) return;
    test_gpu_free(TEST_GPU_PLAIN, device_);
    test_gpu_free(TEST_GPU_PINNED, pinned_);
}

Bytes Array::elements() const {
    const size_t size = halo_datatype_size(view_.type);
    Bytes bytes(places_.size() * size);
    for (size_t i = 0; i < bytes.size(); i++) bytes[i] = model_[places_[i / size] + i % size];
    return bytes;
}

void Array::expect(const Bytes &bytes) {
    const size_t size = halo_datatype_size(view_.type);
    for (size_t i = 0; i < bytes.size(); i++) model_[places_.at(i / size) + i % size] = bytes[i];
}

bool Array::is_as_expected(bool after_stream) const {
    if (!device_) return host_ == model_;
    Bytes actual(model_.size());
    test_gpu_download(actual.data(), device_, actual.size(), after_stream ? stream_ : nullptr);
    return actual == model_;
}

std::ostream &operator<<(std::ostream &out, const Array &array) {
    const halo_view &view = *array.view();
    out << "type " << view.type << ", extent (stride):";
    for (int axis = 0; axis < view.ndim; axis++) out << ' ' << view.extent[axis] << " (" << view.stride[axis] << ')';
    return out;
}
