// The oracle proper: which element fills which, found one element at a time from what the public headers say.
#ifndef HALO_TESTS_ORACLE_LINKS_HPP
#define HALO_TESTS_ORACLE_LINKS_HPP

#include "support/oracle/scenario.hpp"

namespace oracle {

struct Element {
    int array;
    int64_t position; // in index order

    bool operator==(const Element &other) const { return array == other.array && position == other.position; }
};

// A forward exchange gives `to` the sum of its links, which is nearly always one.
struct Link {
    Element to, from;
    bool negate;
};

struct Constant {
    Element to;
    Value value;
};

struct Links {
    std::vector<Link> links;
    std::vector<Constant> constants;
    std::vector<Constant> added; // forward, after the links
};

// Adds the links into one block's array.
void link_block(const Scenario &scenario, const Field &field, int block, Links &out);

// At least the links along which the scenario writes to this rank.
Links link_scenario(const Scenario &scenario);

} // namespace oracle

#endif
