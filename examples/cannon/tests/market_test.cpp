// The Matrix Market reader.
#include "market.h"
#include "support/catch.hpp"

#include <complex>
#include <vector>

namespace {

using Values = std::vector<std::complex<double>>;

struct Matrix {
    Values values; // row by row
    std::string error;
};

Matrix read(std::string text) {
    FILE *file = text.empty() ? tmpfile() : fmemopen(text.data(), text.size(), "r");
    market_reader reader;
    Matrix matrix;
    if (market_open(&reader, file, "m.mtx")) {
        matrix.values.resize(size_t(reader.header.rows) * reader.header.columns);
        for (market_entry entry; market_next(&reader, &entry);)
            matrix.values.at(entry.row * reader.header.columns + entry.column) += std::complex(entry.re, entry.im);
    }
    matrix.error = reader.error;
    fclose(file);
    return matrix;
}

void require_values(const std::string &text, const Values &expected) {
    CAPTURE(text);
    const Matrix matrix = read(text);
    REQUIRE(matrix.error.empty());
    REQUIRE(matrix.values == expected);
}

void require_error(const std::string &text, int line, const std::string &words) {
    const std::string error = read(text).error;
    CAPTURE(text, error);
    REQUIRE(error.rfind("m.mtx:" + std::to_string(line) + ": ", 0) == 0);
    REQUIRE(error.find(words) != std::string::npos);
}

std::string kind(const char *words) {
    return std::string("%%MatrixMarket matrix ") + words + "\n";
}

} // namespace

TEST_CASE("arrays run down their columns", "[market]") {
    require_values(kind("array real general") + "2 3\n1\n2\n3\n4\n5\n6\n", {1, 3, 5, 2, 4, 6});
    require_values(kind("array integer symmetric") + "3 3\n1\n2\n3\n4\n5\n6\n", {1, 2, 3, 2, 4, 5, 3, 5, 6});
    require_values(kind("array real skew-symmetric") + "3 3\n1\n2\n3\n", {0, -1, -2, 1, 0, -3, 2, 3, 0});
    require_values(kind("array complex hermitian") + "2 2\n1 0\n2 3\n4 0\n", {1, {2, -3}, {2, 3}, 4});
    require_values(kind("array real general") + "0 3\n", {});
}

TEST_CASE("coordinates come in any order, and repeats are summed", "[market]") {
    require_values(kind("coordinate real general") + "2 2 3\n2 1 1.5\n1 2 -2\n2 1 1\n", {0, -2, 2.5, 0});
    require_values(kind("coordinate pattern symmetric") + "2 2 2\n1 2\n2 2\n", {0, 1, 1, 1});
    require_values(kind("coordinate pattern general") + "2 2 3\n1 2 7.5\n2 2\n1 1 0 0\n", {1, 1, 0, 1});
    require_values(kind("coordinate complex symmetric") + "2 2 1\n2 1 1 2\n", {0, {1, 2}, {1, 2}, 0});
    require_values(kind("coordinate complex skew-symmetric") + "2 2 1\n2 1 1 2\n", {0, {-1, -2}, {1, 2}, 0});
    require_values(kind("coordinate integer general") + "1 2 0\n", {0, 0});
}

TEST_CASE("files are read as people have them", "[market]") {
    const Values expected = {150, -0.5};
    require_values("%%matrixmarket MATRIX Array REAL General\r\n%\r\n\r\n 1\t2 \r\n+1.5E2\r\n\r\n% x\r\n-.5", expected);
    require_values("\xef\xbb\xbf%%MatrixMarket matrix array double\r1 2\r1.5D+02 % why\r-5d-1\r\r", expected);
    require_values("\n% MatrixMarket export\n%MatrixMarket matrix array real general\n%" + std::string(9999, 'x') +
                       "\n1 2\n" + std::string(9999, ' ') + "150.\n-0.5\n",
                   expected);
    require_values(kind("array unsigned-integer general") + "1 2\n3\n4.0\n", {3, 4});
    require_values(kind("array real general") + "1 2\n-0.15-100\n0.15+101\n", {-0.15e-100, 0.15e101});
}

TEST_CASE("a bad header is refused with its line", "[market]") {
    require_error("", 1, "expected a banner");
    require_error("2 2\n", 1, "expected a banner");
    require_error(std::string("\x1f\x8b\x08\0", 4), 1, "compressed");
    require_error("%%MatrixMarket vector array real general\n", 1, "\"vector\"");
    require_error(kind("array"), 1, "five words");
    require_error("%%MatrixMarket\xc2\xa0matrix array real\n1 1\n", 1, "plain spaces");
    require_error(kind("array r\x1b[0m general"), 1, "\"r?[0m\"");
    require_error(kind("array pattern general"), 1, "cannot be a pattern");
    require_error(kind("array real general") + "%\n", 2, "ends before");
    require_error(kind("coordinate real general") + "%\n2 2\n", 3, "rows, columns and entries");
    require_error(kind("array real general") + "-1 2\n", 2, "rows, -1,");
    require_error(kind("array real general") + "2 99999999999999999999\n", 2, "to 2147483647");
    require_error(kind("array real symmetric") + "2 3\n", 2, "must be square");
}

TEST_CASE("a bad entry is refused with its line", "[market]") {
    const std::string general = kind("coordinate real general") + "2 2 1\n";
    require_error(general, 2, "after 0 of the 1 entries");
    require_error(general + "1 1 1\n\n1 2 1\n", 5, "more than the 1 entries");
    require_error(general + "0 1 1\n", 3, "row, 0, is not from 1 to 2");
    require_error(general + "1 3 1\n", 3, "column, 3,");
    require_error(general + "1.5 1 1\n", 3, "not a whole number");
    require_error(general + "1 1\n", 3, "has 2 items");
    require_error(general + "1 1 1 1 1 1 1 1 1 1\n", 3, "has 10 items");
    require_error(kind("coordinate pattern general") + "2 2 1\n1 1 x\n", 3, "\"x\" is not a number");
    require_error(general + "1 1 1,5\n", 3, "\"1,5\" is not a number");
    require_error(general + "1 1 1d\n", 3, "\"1d\" is not a number");
    require_error(general + "1 1 1.5-2\n", 3, "\"1.5-2\" is not a number");
    require_error(kind("array integer general") + "1 1\n1.5\n", 3, "the banner says integer");
    require_error(general + "1 1 1e999\n", 3, "finite");
    require_error(general + "1 1 nan\n", 3, "finite");
    require_error(general + std::string(9999, '1'), 3, "longer than");
    require_error(kind("coordinate real symmetric") + "2 2 2\n2 1 5\n1 2 5\n", 4, "line 3 lie on both sides");
    require_error(kind("coordinate real skew-symmetric") + "2 2 1\n1 1 5\n", 3, "zeros on its diagonal");
    require_error(kind("coordinate complex hermitian") + "2 2 1\n1 1 5 1\n", 3, "real diagonal");
}
