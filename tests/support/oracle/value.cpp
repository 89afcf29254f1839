#include "support/oracle/value.hpp"

#include "support/oracle/random.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace oracle {

namespace {

// An element is one or two parts of `bits` each. Floating-point parts are IEEE numbers with `fraction` bits.
struct Format {
    const char *name;
    int parts, bits, fraction;
    bool sign;

    uint64_t mask() const { return ~uint64_t{0} >> (64 - bits); }
    uint64_t sign_bit() const { return uint64_t{1} << (bits - 1); }
    uint64_t fraction_mask() const { return (uint64_t{1} << fraction) - 1; }
    int bias() const { return (1 << (bits - fraction - 2)) - 1; }
};

const Format &format_of(halo_datatype type) {
    static const Format formats[] = {{"BYTE", 1, 8, 0, false}, {"I8", 1, 8, 0, true},    {"I16", 1, 16, 0, true},
                                     {"I32", 1, 32, 0, true},  {"I64", 1, 64, 0, true},  {"U8", 1, 8, 0, false},
                                     {"U16", 1, 16, 0, false}, {"U32", 1, 32, 0, false}, {"U64", 1, 64, 0, false},
                                     {"F16", 1, 16, 10, true}, {"F32", 1, 32, 23, true}, {"F64", 1, 64, 52, true},
                                     {"C64", 2, 32, 23, true}, {"C128", 2, 64, 52, true}};
    return formats[type - HALO_TYPE_BYTE];
}

uint64_t part_of(const Format &format, const Value &value, int part) {
    return value[part * format.bits / 64] >> part * format.bits % 64 & format.mask();
}

template <class Function>
Value from_parts(const Format &format, Function make_part) {
    Value value{};
    for (int part = 0; part < format.parts; part++)
        value[part * format.bits / 64] |= (make_part(part) & format.mask()) << part * format.bits % 64;
    return value;
}

// These two serve zero and normal numbers that the format holds exactly.
uint64_t encode(const Format &format, double number) {
    const uint64_t sign = std::signbit(number) ? format.sign_bit() : 0;
    if (number == 0) return sign;
    int exponent = 0;
    const auto digits =
        static_cast<uint64_t>(std::ldexp(std::frexp(std::fabs(number), &exponent), format.fraction + 1));
    return sign | static_cast<uint64_t>(exponent - 1 + format.bias()) << format.fraction |
           (digits & format.fraction_mask());
}

double decode(const Format &format, uint64_t bits) {
    const int exponent = static_cast<int>((bits & ~format.sign_bit()) >> format.fraction);
    const auto digits = static_cast<double>((bits & format.fraction_mask()) | uint64_t{1} << format.fraction);
    const double size = exponent == 0 ? 0 : std::ldexp(digits, exponent - format.bias() - format.fraction);
    return (bits & format.sign_bit()) != 0 ? -size : size;
}

uint64_t draw_part(const Format &format, Numbers numbers, uint64_t bits) {
    if (format.fraction == 0 || numbers == Numbers::any_bits) return bits;
    if (numbers == Numbers::whole) {
        const auto size = static_cast<double>(1 + (bits >> 1) % (format.bits == 16 ? 7 : 9999));
        return encode(format, (bits & 1) != 0 ? -size : size);
    }
    const uint64_t exponent = format.bias() - 5 + mix(bits, 0) % 11;
    return (bits & (format.sign_bit() | format.fraction_mask())) | exponent << format.fraction;
}

uint64_t combine_parts(const Format &format, halo_op op, uint64_t a, uint64_t b) {
    if (op == HALO_OP_SUM) return format.fraction == 0 ? a + b : encode(format, decode(format, a) + decode(format, b));
    const uint64_t shift = format.sign ? format.sign_bit() : 0;
    const bool a_is_less = format.fraction == 0 ? (a ^ shift) < (b ^ shift) : decode(format, a) < decode(format, b);
    return a_is_less == (op == HALO_OP_MIN) ? a : b;
}

} // namespace

int size_of(halo_datatype type) {
    return format_of(type).parts * alignment_of(type);
}

int alignment_of(halo_datatype type) {
    return format_of(type).bits / 8;
}

std::string name_of(halo_datatype type) {
    return format_of(type).name;
}

bool has_sign(halo_datatype type) {
    return format_of(type).sign;
}

bool is_complex(halo_datatype type) {
    return format_of(type).parts == 2;
}

Value draw_value(halo_datatype type, Numbers numbers, uint64_t key) {
    const Format &format = format_of(type);
    return from_parts(format, [&](int part) { return draw_part(format, numbers, mix(key, part)); });
}

Value negated(halo_datatype type, Value value) {
    const Format &format = format_of(type);
    return from_parts(format, [&](int part) {
        const uint64_t bits = part_of(format, value, part);
        return format.fraction == 0 ? 0 - bits : bits ^ format.sign_bit();
    });
}

Value combined(halo_datatype type, halo_op op, Value a, Value b) {
    const Format &format = format_of(type);
    return from_parts(format, [&](int part) {
        return combine_parts(format, op, part_of(format, a, part), part_of(format, b, part));
    });
}

Value without_negative_zero(halo_datatype type, Value value) {
    const Format &format = format_of(type);
    return from_parts(format, [&](int part) {
        const uint64_t bits = part_of(format, value, part);
        return format.fraction != 0 && bits == format.sign_bit() ? 0 : bits;
    });
}

std::string text(halo_datatype type, Value value) {
    const Format &format = format_of(type);
    std::string words;
    for (int part = 0; part < format.parts; part++) {
        char digits[24];
        (void)std::snprintf(digits, sizeof digits, "%s0x%0*llx", part == 0 ? "" : "+i", format.bits / 4,
                            static_cast<unsigned long long>(part_of(format, value, part)));
        words += digits;
    }
    return words;
}

} // namespace oracle
