// Patches that lie in a space whose geometry is known: the pieces of one box, or the panels of a cube. The oracle
// finds a ghost's place in that space, and so needs no join.
#ifndef HALO_TESTS_ORACLE_PATCHES_HPP
#define HALO_TESTS_ORACLE_PATCHES_HPP

#include "support/world.hpp"

#include <array>
#include <optional>

namespace oracle {

// In half cells: the centre of cell i is at 2i + 1, and its low side at 2i.
using Position = std::array<int64_t, HALO_MAX_DIMS>;

// Along an axis of the space, or against it.
struct Heading {
    int axis, sign;

    Heading operator*(int factor) const { return {axis, sign * factor}; }
};

struct Patch {
    Index cells;
    Position origin;
    std::vector<Heading> axes;
    std::optional<Heading> outward = {}; // of a cube's panel

    Position to_space(const Position &own) const;

    // Nothing if the place lies neither in the patch nor on its faces.
    std::optional<Position> from_space(const Position &place) const;

    // The patch's own axis that runs along an axis of the space, and whether it runs with `heading`.
    Heading own(Heading heading) const;
};

// FV3's six, on the cube from 0 to 2n.
std::vector<Patch> cube_panels(int64_t n);

// What becomes of a heading on one panel when it goes over an edge onto another.
Heading over_edge(Heading heading, Heading from_outward, Heading to_outward);

} // namespace oracle

#endif
