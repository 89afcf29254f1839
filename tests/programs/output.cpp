#include "output.h"

#include "support/catch.hpp"

#include <cmath>
#include <cstdlib>
#include <string>

template <class Value>
static std::string written(void (*write)(FILE *, Value), Value value) {
    char *chars = nullptr;
    size_t length = 0;
    FILE *file = open_memstream(&chars, &length);
    write(file, value);
    fclose(file);
    std::string text(chars, length);
    free(chars);
    return text;
}

TEST_CASE("text stays text in each format") {
    CHECK(written(output_svg_text, "<a b='&\">\x01") == "&lt;a b=&apos;&amp;&quot;&gt; ");
    CHECK(written(output_csv_text, "plain") == "plain");
    CHECK(written(output_csv_text, "a,\"b\"\n") == "\"a,\"\"b\"\"\n\"");
    CHECK(written(output_csv_text, "=SUM(A1,A2)") == "\"'=SUM(A1,A2)\"");
}

TEST_CASE("valid UTF-8 is kept, and each other byte replaced") {
    CHECK(written(output_svg_text, "é€😀") == "é€😀");
    CHECK(written(output_svg_text, "\xe2\x82") == "\uFFFD\uFFFD");
    CHECK(written(output_svg_text, "\xc0\xbc") == "\uFFFD\uFFFD");
    CHECK(written(output_svg_text, "\xed\xa0\x80") == "\uFFFD\uFFFD\uFFFD");
}

#ifdef OUTPUT_WITH_JANSSON
#include "output_json.h"

TEST_CASE("text stays text in JSON") {
    CHECK(written(output_json_write, output_json_text("a\"b\\\n\x01")) == R"("a\"b\\\n\u0001")"
                                                                          "\n");
    CHECK(written(output_json_write, output_json_text("é\xff!")) == "\"é\uFFFD!\"\n");
    CHECK(written(output_json_write, output_json_text("")) == "null\n");
}

TEST_CASE("JSON numbers are exact and finite, and whole ones are integers") {
    const auto text = [](double number) { return written(output_json_write, output_json_number(number)); };
    for (const double number : {0.1, 0.1 + 0.2, -1e300, 1e-300}) CHECK(std::stod(text(number)) == number);
    CHECK(text(-5e9) == "-5000000000\n");
    CHECK(text(std::nan("")) == "null\n");
    CHECK(text(HUGE_VAL) == "null\n");
}
#endif
