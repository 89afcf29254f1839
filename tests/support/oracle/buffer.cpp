#include "support/oracle/buffer.hpp"

#include "sim/gpu.h"

#include <cstring>
#include <new>

namespace oracle {

namespace {

constexpr std::align_val_t heap_alignment{64};

test_gpu_memory gpu_kind(Memory memory) {
    return memory == Memory::managed ? TEST_GPU_MANAGED : memory == Memory::pool ? TEST_GPU_POOL : TEST_GPU_PLAIN;
}

bool from_halo(Memory memory) {
    return memory == Memory::halo_host || memory == Memory::halo_device;
}

// Runs before main(), so that a suite that needs a GPU and finds none is skipped before MPI starts.
const Placement placement = []() noexcept {
    const std::string word = setting("TEST_MEMORY", "host");
    if (word == "host") return Placement::host;
    test_gpu_require();
    return word == "mixed" ? Placement::mixed : Placement::device;
}();

} // namespace

Placement default_placement() {
    return placement;
}

Buffer::Buffer(halo_context *ctx, Memory memory, size_t bytes) : ctx_(ctx), memory_(memory), bytes_(bytes) {
    void *data = nullptr;
    if (from_halo(memory))
        ok(halo_memory_alloc(ctx, bytes, on_device(memory) ? HALO_MEMORY_DEVICE : HALO_MEMORY_HOST, &data));
    else
        data = on_device(memory) ? test_gpu_alloc(gpu_kind(memory), bytes) : operator new(bytes, heap_alignment);
    data_ = static_cast<unsigned char *>(data);
    if (on_device(memory)) pinned_ = static_cast<unsigned char *>(test_gpu_alloc(TEST_GPU_PINNED, 2 * bytes));
}

Buffer::~Buffer() {
    if (std::uncaught_exceptions() != 0) return;
    if (on_device(memory_)) test_gpu_free(TEST_GPU_PINNED, pinned_);
    if (from_halo(memory_))
        (void)halo_memory_free(ctx_, data_);
    else if (on_device(memory_))
        test_gpu_free(gpu_kind(memory_), data_);
    else
        operator delete(data_, heap_alignment);
}

void Buffer::write(const Bytes &bytes, void *stream) {
    std::memcpy(on_device(memory_) ? pinned_ : data_, bytes.data(), bytes_);
    if (on_device(memory_)) test_gpu_copy(data_, pinned_, bytes_, stream);
}

Bytes Buffer::take(void *stream) {
    if (on_device(memory_)) {
        test_gpu_copy(pinned_ + bytes_, data_, bytes_, stream);
        test_gpu_stream_sync(stream);
        return {pinned_ + bytes_, pinned_ + 2 * bytes_};
    }
    Bytes bytes(data_, data_ + bytes_);
    std::memset(data_, 0xdd, bytes_);
    return bytes;
}

std::string text(Memory memory) {
    static const char *const words[] = {"heap", "halo's host", "device", "managed", "pool", "halo's device"};
    return words[static_cast<int>(memory)] + std::string(" memory");
}

} // namespace oracle
