// An exchange as all ranks together describe it. Every rank holds the same scenario.
#ifndef HALO_TESTS_ORACLE_SCENARIO_HPP
#define HALO_TESTS_ORACLE_SCENARIO_HPP

#include "support/oracle/grid.hpp"
#include "support/oracle/value.hpp"

#include <optional>

namespace oracle {

// The layouts from which an array's rank may choose.
enum class Layouts { any, long_rows, contiguous };

// How an array lies in its allocation. Empty lists mean C order, no padding and no flips.
struct Layout {
    Ints order = {};               // the axes, slowest first
    Index before = {}, after = {}; // unused elements on each axis
    Ints flipped = {};             // 1 where the stride is negative
    int gap = 0;                   // unused bytes after each element
};

struct Array {
    int rank;
    halo_datatype type;
    Index extent;
    int group; // the arrays of a group are all on the host, or all on the device
    Layouts layouts = Layouts::any;
    int partner = -1; // an array of the same shape, whose elements alternate with these in one allocation
    std::optional<Layout> layout = {}; // otherwise drawn
};

struct Wall {
    halo_wall kind = HALO_WALL_NONE;
    Value value{};
};

struct Direction {
    Ints sides, components; // no components means all
};

// What each rank chooses for itself. Empty lists are not set.
struct Choices {
    Ints lo, hi;
    halo_stencil stencil = HALO_STENCIL_BOX;
    Ints depth_lo = {}, depth_hi = {};
    std::vector<Direction> directions = {};
    std::vector<Wall> walls = {}; // low and high for each axis; with patches, of the box that they were cut from
    std::optional<Value> hole = {};
};

struct Field {
    SharedGrid grid;
    halo_datatype type;
    std::vector<Choices> choices; // for each rank
    Index further = {};
    Ints staggered = {};
    halo_shared shared = HALO_SHARED_KEEP;
    int component = -1;     // of the scenario's one vector
    Ints arrays = {};       // for each block, or -1 for an empty one
    Ints antiperiodic = {}; // 0 or 1 for each axis
    bool zero_pivots = false;

    int points(int axis) const { return staggered.empty() ? HALO_POINTS_CENTER : staggered[axis]; }
    // How many more points than cells a block has.
    int stagger(int axis) const { return points(axis) == HALO_POINTS_BOTH ? 1 : 0; }
    bool is_antiperiodic(int axis) const { return !antiperiodic.empty() && antiperiodic[axis] != 0; }
};

// One end of a transfer: a whole array as a face, or entries of an array as a list.
struct End {
    int rank = MPI_PROC_NULL;
    int array = -1;
    std::optional<Index> entries = {};
};

struct Transfer {
    End send, recv;
    int tag = 0;
    bool variable = false;
};

struct Numbering {
    Index owned, ghosts;
    int array = -1;
};

struct Scenario {
    std::vector<Array> arrays;
    std::vector<Field> fields;
    std::vector<Transfer> transfers;
    std::vector<std::vector<Numbering>> numbered; // for each such field, each rank's part
    std::optional<halo_op> reverse;
    bool pair = false;   // the components are a pair, and no vector
    std::string options; // this rank's

    int add_array(int rank, halo_datatype type, const Index &extent, Layouts layouts = Layouts::any);

    // Gives the field its arrays.
    void add_field(Field field, Layouts layouts = Layouts::any);

    // Adds a field like the last one, in the same allocations.
    void add_interleaved_field();

    // Every rank sends `count` elements to the next.
    void add_ring(halo_datatype type, int64_t count, Layouts layouts);

    // Whether any element is computed from several.
    bool combines() const;
};

// The same widths and stencil on every rank. `hi` empty means `lo`.
std::vector<Choices> everywhere(const Ints &lo, const Ints &hi = {}, halo_stencil stencil = HALO_STENCIL_BOX);

std::string text(const Scenario &scenario);

} // namespace oracle

#endif
