// An array that is spread over the ranks in a random way, and what each of its elements should hold.
#ifndef HALO_TESTS_MOVES_SPREAD_HPP
#define HALO_TESTS_MOVES_SPREAD_HPP

#include "support/oracle/buffer.hpp"
#include "support/oracle/random.hpp"

namespace moves {

using oracle::Index;
using oracle::Ints;

// What a field and its source have in common.
struct Shape {
    Index cells, further;
    Ints periodic, staggered;
    halo_datatype type = HALO_TYPE_I64;
    size_t size = 8;
};

struct Block {
    int rank;
    Index first, count;
};

using Split = std::vector<Block>;

Shape random_shape(oracle::Random &random);

// Slabs, pencils or uneven blocks, on all ranks or on a few. It may have empty blocks and, if allowed, holes.
Split random_split(oracle::Random &random, const Shape &shape, bool holes);

oracle::Handle<halo_grid> make_grid(halo_context *ctx, const Shape &shape, const Split &split);

// An element: its point in the grid, which for a ghost may lie outside, and then its further indices.
struct Element {
    Index at;
    bool own;
    int ghost_axes;
    unsigned char *bytes;
};

// This rank's arrays of one field. Their widths, layouts and kinds of memory are drawn by each rank for itself.
class Spread {
public:
    Spread(halo_context *ctx, const Shape &shape, const Split &split, uint64_t seed, bool ghosts);

    halo_field *add_to(halo_plan *plan, const halo_grid *grid) const;

    // These work on a copy on the host, which upload() and download() exchange with the arrays.
    void visit(const std::function<void(const Element &)> &visitor);
    void upload();
    void download();

    // The bytes between the elements, which nothing may change.
    bool gaps_are_intact();

    Ints lo, hi;
    halo_stencil stencil = HALO_STENCIL_BOX;
    std::vector<halo_view> views;

private:
    struct Array {
        Block block;
        std::unique_ptr<oracle::Buffer> buffer;
        oracle::Bytes copy;
    };

    Shape shape_;
    std::vector<Array> arrays_;
};

// Integers of any size, without their signs.
uint64_t load(const Shape &shape, const unsigned char *bytes);
void store(const Shape &shape, unsigned char *bytes, uint64_t value);

// The value of a place. The two ends of a periodic axis have the same.
uint64_t value_at(const Shape &shape, const Index &at, uint64_t salt);

// Whether a block of the split holds the point. With `wraps`, the two ends of a periodic axis are one.
bool holds(const Shape &shape, const Split &split, const Index &at, bool wraps);

} // namespace moves

#endif
