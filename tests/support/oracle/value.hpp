// One element of any type, and the arithmetic that halo promises for it.
#ifndef HALO_TESTS_ORACLE_VALUE_HPP
#define HALO_TESTS_ORACLE_VALUE_HPP

#include <array>
#include <halo/types.h>
#include <string>

namespace oracle {

// The element's bytes come first, on a little-endian machine; the rest are zero.
using Value = std::array<uint64_t, 2>;

// What floating-point values are drawn. Integers always take any bits.
enum class Numbers {
    any_bits, // NaNs with payloads included
    whole,    // so small that a sum is exact in any order
    rough     // finite, and of such different sizes that the order of a sum shows
};

int size_of(halo_datatype type);
int alignment_of(halo_datatype type);
std::string name_of(halo_datatype type);
bool has_sign(halo_datatype type);
bool is_complex(halo_datatype type);

Value draw_value(halo_datatype type, Numbers numbers, uint64_t key);
Value negated(halo_datatype type, Value value);

// Floating-point values must be whole.
Value combined(halo_datatype type, halo_op op, Value a, Value b);

// Turns -0 into +0.
Value without_negative_zero(halo_datatype type, Value value);

std::string text(halo_datatype type, Value value);

} // namespace oracle

#endif
