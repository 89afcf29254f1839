// The plain twin is the measure of every other kernel, so its own values are worked out by hand.
#include "kernels/lists.hpp"
#include "support/catch.hpp"

#include <cstring>

namespace {

// One element, from sources given as their bits. Bit i of `negated` negates source i.
uint64_t element(halo_datatype type, halo_op op, std::vector<uint64_t> values, unsigned negated = 0) {
    std::vector<halo_end> from(values.size());
    for (size_t i = 0; i < values.size(); i++) from[i] = {1, (negated >> i & 1) != 0, int64_t(8 * i), {}, nullptr};
    const halo_copy copy = {type, op, 1, int(values.size()), false, {1}, {}, from.data(), {}};
    uint64_t result = 0;
    char *const base[] = {reinterpret_cast<char *>(&result), reinterpret_cast<char *>(values.data())};
    halo_host_copy_plain(&copy, base);
    return result;
}

uint64_t sum(halo_datatype type, const std::vector<uint64_t> &values) {
    return element(type, HALO_OP_SUM, values);
}

uint64_t negated(halo_datatype type, uint64_t value) {
    return element(type, HALO_OP_SUM, {value}, 1);
}

} // namespace

TEST_CASE("the twin's integers wrap and keep their signs") {
    CHECK(sum(HALO_TYPE_I8, {0x7f, 1}) == 0x80);
    CHECK(sum(HALO_TYPE_U16, {0xffff, 3}) == 2);
    CHECK(sum(HALO_TYPE_I64, {UINT64_MAX, UINT64_MAX}) == UINT64_MAX - 1);
    CHECK(negated(HALO_TYPE_I32, 0x80000000) == 0x80000000);
    CHECK(negated(HALO_TYPE_U8, 1) == 0xff);
    CHECK(element(HALO_TYPE_I16, HALO_OP_MIN, {5, 0xffff}) == 0xffff);
    CHECK(element(HALO_TYPE_U16, HALO_OP_MIN, {5, 0xffff}) == 5);
    CHECK(element(HALO_TYPE_I8, HALO_OP_MAX, {0xfb, 3}, 1) == 5);
}

TEST_CASE("the twin orders zeros and makes one NaN") {
    const struct {
        halo_datatype type;
        uint64_t sign, one, infinity, nan;
    } reals[] = {{HALO_TYPE_F16, 0x8000, 0x3c00, 0x7c00, 0x7e00},
                 {HALO_TYPE_F32, 0x80000000, 0x3f800000, 0x7f800000, 0x7fc00000},
                 {HALO_TYPE_F64, 0x8000000000000000, 0x3ff0000000000000, 0x7ff0000000000000, 0x7ff8000000000000}};
    for (const auto &real : reals) {
        CAPTURE(real.type);
        const uint64_t signalling = real.sign | real.infinity | 5;
        CHECK(element(real.type, HALO_OP_MIN, {0, real.sign}) == real.sign);
        CHECK(element(real.type, HALO_OP_MIN, {real.sign, 0}) == real.sign);
        CHECK(element(real.type, HALO_OP_MAX, {0, real.sign}) == 0);
        CHECK(element(real.type, HALO_OP_MAX, {real.sign, 0}) == 0);
        CHECK(sum(real.type, {real.sign, real.sign}) == real.sign);
        CHECK(sum(real.type, {real.one, real.sign | real.one}) == 0);
        CHECK(sum(real.type, {real.infinity, real.sign | real.infinity}) == real.nan);
        CHECK(sum(real.type, {1, 1}) == 2);
        for (const halo_op op : {HALO_OP_SUM, HALO_OP_MIN, HALO_OP_MAX}) {
            CHECK(element(real.type, op, {signalling, real.one}) == real.nan);
            CHECK(element(real.type, op, {real.one, signalling, real.one}) == real.nan);
        }
        CHECK(sum(real.type, {signalling}) == signalling);
        CHECK(negated(real.type, signalling) == (real.infinity | 5));
        CHECK(negated(real.type, 0) == real.sign);
    }
}

TEST_CASE("the twin rounds each step to the type") {
    // Halves: 0x6800 is 2048, where they are 2 apart; 0x7bff is the largest, 65504; 0x4c00 is 16.
    CHECK(sum(HALO_TYPE_F16, {0x6800, 0x3c00}) == 0x6800);
    CHECK(sum(HALO_TYPE_F16, {0x6801, 0x3c00}) == 0x6802);
    CHECK(sum(HALO_TYPE_F16, {0x6800, 0x3c01}) == 0x6801);
    CHECK(sum(HALO_TYPE_F16, {0x6800, 0x3c00, 0x3c00}) == 0x6800);
    CHECK(sum(HALO_TYPE_F16, {0x3c00, 0x3c00, 0x6800}) == 0x6801);
    CHECK(sum(HALO_TYPE_F16, {0x7bff, 0x4bff}) == 0x7bff);
    CHECK(sum(HALO_TYPE_F16, {0x7bff, 0x4c00}) == 0x7c00);
    CHECK(sum(HALO_TYPE_F16, {0x03ff, 1}) == 0x0400);
    // Floats: 0x4b800000 is 2^24.
    CHECK(sum(HALO_TYPE_F32, {0x4b800000, 0x3f800000, 0x3f800000}) == 0x4b800000);
    CHECK(sum(HALO_TYPE_F32, {0x3f800000, 0x3f800000, 0x4b800000}) == 0x4b800001);
}

TEST_CASE("the twin treats a complex number as two reals") {
    CHECK(sum(HALO_TYPE_C64, {0xffc000013f800000, 0x3f8000003f800000}) == 0x7fc0000040000000);
    CHECK(negated(HALO_TYPE_C64, 0x3f80000080000000) == 0xbf80000000000000);
}

TEST_CASE("the twin follows strides and indices, and fills") {
    char letters[] = "abcdefghi", result[] = "........";
    char *const base[] = {result, letters};
    const int64_t index[] = {2, 0};
    halo_end from = {1, false, 2, {3, -1}, index};
    const halo_copy gather = {HALO_TYPE_BYTE, HALO_OP_SUM, 2, 1, false, {2, 3}, {0, false, 0, {4, 1}, nullptr},
                              &from,          {}};
    halo_host_copy_plain(&gather, base);
    CHECK(std::string(result) == "ihg.cba.");
    const halo_copy fill = {HALO_TYPE_BYTE, HALO_OP_SUM, 1, 0, false, {2}, {0, false, 3, {4}, nullptr}, nullptr, {'!'}};
    halo_host_copy_plain(&fill, base);
    CHECK(std::string(result) == "ihg!cba!");
}
