// One allocation, in any kind of memory.
#ifndef HALO_TESTS_ORACLE_BUFFER_HPP
#define HALO_TESTS_ORACLE_BUFFER_HPP

#include "support/world.hpp"

namespace oracle {

using Bytes = std::vector<unsigned char>;

enum class Memory { heap, halo_host, device, managed, pool, halo_device };

inline bool on_device(Memory memory) {
    return memory != Memory::heap && memory != Memory::halo_host;
}

// Where the arrays of a test live: TEST_MEMORY is host (the default), device or mixed.
enum class Placement { host, device, mixed };
Placement default_placement();

class Buffer {
public:
    Buffer(halo_context *ctx, Memory memory, size_t bytes);
    ~Buffer();
    Buffer(const Buffer &) = delete;
    Buffer &operator=(const Buffer &) = delete;

    // Aligned to 64 bytes.
    unsigned char *data() const { return data_; }
    Memory memory() const { return memory_; }

    // On a device this only enqueues, so that halo has to keep to the stream's order.
    void write(const Bytes &bytes, void *stream);

    // Gives the contents. On the host it overwrites them at once, which harms any peer that still reads them.
    Bytes take(void *stream);

private:
    halo_context *ctx_;
    Memory memory_;
    size_t bytes_;
    unsigned char *data_ = nullptr;
    unsigned char *pinned_ = nullptr; // for a device: what goes up, then what comes down
};

std::string text(Memory memory);

} // namespace oracle

#endif
