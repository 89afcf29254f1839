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
    CHECK(written(output_json_text, "a\"b\\\n\x01") == R"("a\"b\\\u000a\u0001")");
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

TEST_CASE("JSON numbers are short, exact and finite") {
    CHECK(written(output_json_number, 0.1) == "0.1");
    CHECK(written(output_json_number, 0.1 + 0.2) == "0.30000000000000004");
    CHECK(written(output_json_number, std::nan("")) == "null");
    CHECK(written(output_json_number, HUGE_VAL) == "null");
}
