#include "support/oracle/patches.hpp"

namespace oracle {

Position Patch::to_space(const Position &own) const {
    Position place = origin;
    for (size_t axis = 0; axis < axes.size(); axis++) place[axes[axis].axis] += axes[axis].sign * own[axis];
    return place;
}

std::optional<Position> Patch::from_space(const Position &place) const {
    Position own{};
    for (size_t axis = 0; axis < axes.size(); axis++) {
        own[axis] = axes[axis].sign * (place[axes[axis].axis] - origin[axes[axis].axis]);
        if (own[axis] < 0 || own[axis] > 2 * cells[axis]) return {};
    }
    if (to_space(own) != place) return {};
    return own;
}

Heading Patch::own(Heading heading) const {
    int axis = 0;
    while (axes.at(axis).axis != heading.axis) axis++;
    return {axis, axes[axis].sign * heading.sign};
}

// Each panel follows from the one before by going over its east edge, or its north edge, in turn.
std::vector<Patch> cube_panels(int64_t n) {
    std::vector<Patch> panels{{{n, n}, {0, 0, 2 * n}, {{0, 1}, {1, 1}}, Heading{2, 1}}};
    for (int panel = 0; panel < 5; panel++) {
        Patch next = panels.back();
        Heading &crossed = next.axes[panel % 2];
        next.origin[crossed.axis] += 2 * n * crossed.sign;
        next.outward = crossed;
        crossed = panels.back().outward.value() * -1;
        panels.push_back(next);
    }
    return panels;
}

Heading over_edge(Heading heading, Heading from_outward, Heading to_outward) {
    if (heading.axis != to_outward.axis) return heading;
    return from_outward * (-heading.sign * to_outward.sign);
}

} // namespace oracle
