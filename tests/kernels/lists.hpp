// Lists of copies for the kernels' tests, and what the plain twin makes of them.
#ifndef HALO_TESTS_KERNELS_LISTS_HPP
#define HALO_TESTS_KERNELS_LISTS_HPP

extern "C" {
#include "kernels/host.h"
}

#include <cstdint>
#include <deque>
#include <random>
#include <string>
#include <vector>

enum class Layout {
    dense,     // as in a message
    padded,    // a box of a larger array
    scrambled, // axes in any order and direction, with gaps
    repeating, // for a source: some strides are 0
    indexed
};

// Every end gets bytes of its own, so a list obeys the record's rule on overlaps.
class List {
public:
    using Extents = std::vector<int64_t>;

    struct Slot {
        int64_t bytes = 0;
        int align = 1; // that its types need
    };

    List(uint64_t seed, int arrays, int buffers) : narrays(arrays), slots(arrays + buffers), random(seed) {}
    List(List &&) = default;

    int64_t between(int64_t least, int64_t most);
    halo_datatype any_type();

    // Room in `slot` for one end of a copy of this type and these extents.
    halo_end carve(halo_datatype type, const Extents &extents, int slot, Layout layout);

    // Simplifies the copy. With no source it is a fill, of a random value.
    void add(halo_datatype type, const Extents &extents, const halo_end &to, std::vector<halo_end> from,
             halo_op op = HALO_OP_SUM);

    // Any kind of copy, of up to about `most` elements, perhaps several times over.
    void add_random(int64_t most, bool may_index);

    // The 26 boxes around a block of `cells` in array `array`: packed into a buffer, or unpacked from one.
    void add_ghosts(halo_datatype type, const Extents &cells, int64_t width, int array, int buffer, bool unpack);

    int narrays;
    std::vector<Slot> slots;
    std::vector<halo_copy> copies;

private:
    Extents any_extents(int64_t most);
    halo_end place(halo_datatype type, const Extents &extents, halo_end end, int slot);
    const int64_t *make_index(int64_t count, int64_t range);

    std::mt19937_64 random;
    std::deque<std::vector<halo_end>> sources;
    std::deque<std::vector<int64_t>> indices;
};

List random_list(uint64_t seed, int draws, int64_t most, bool may_index);

// For each type, a negation and each operation that it has, on rows of `length` elements.
List arithmetic_list(uint64_t seed, int64_t length);

// `fields` arrays of three shapes in turn, packed into or unpacked from two buffers.
List fields_list(int fields, int64_t cells, bool unpack);

// All the slots of a list in one run of bytes. Sources of arithmetic hold many zeros, NaNs and other edges.
struct Memory {
    // Each slot starts on a multiple of 64 bytes or, if `shifted`, wherever its types allow.
    Memory(const List &list, uint64_t seed, bool shifted);

    // For a copy of `bytes` at `address`, which is aligned to 16.
    std::vector<char *> bases(void *address) const;

    // `bytes` after the plain twin has run the list.
    std::vector<char> expected(const List &list) const;

    // Empty if they are the same; else it names the first byte that differs.
    std::string difference(const std::vector<char> &got, const std::vector<char> &wanted) const;

    std::vector<char> bytes;
    std::vector<size_t> starts;
};

#endif
