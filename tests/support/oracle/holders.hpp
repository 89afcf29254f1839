// Which blocks hold a place, in the order that decides its owner.
#ifndef HALO_TESTS_ORACLE_HOLDERS_HPP
#define HALO_TESTS_ORACLE_HOLDERS_HPP

#include "support/oracle/scenario.hpp"

namespace oracle {

// A place in the grid, or in the space of its patches; and what the way there did.
struct Image {
    Position at;
    bool negate;
    std::optional<Heading> heading = {}; // of a component, among patches
    std::optional<Heading> outward = {}; // of the cube's panel that it lies on
};

// A point that a block holds and that is no ghost.
struct Holder {
    int array;
    int64_t point;
    bool negate;
};

inline int64_t modulo(int64_t a, int64_t n) {
    return (a % n + n) % n;
}

// Where point 0 lies; and how far from a point the centre of its one cell lies.
inline int offset_of(int points) {
    return points == HALO_POINTS_CENTER ? 1 : points == HALO_POINTS_HIGH ? 2 : 0;
}
inline int lean_of(int points) {
    return points == HALO_POINTS_HIGH ? -1 : points == HALO_POINTS_LOW ? 1 : 0;
}

int64_t line_of(const Grid &grid, const Fold &fold);

// The same place, on the other side of the fold.
Image turned(const Field &field, Image image, const Fold &fold);

bool is_pivot(const Field &field, const Image &image);

// False for the corners of a cube that no panel has a point for.
bool has_cell(const Scenario &scenario, const Field &field, const Image &image);

std::vector<Holder> holders_of(const Scenario &scenario, const Field &field, const Image &image);

} // namespace oracle

#endif
