#include "support/catch.hpp"
#include "support/process.hpp"

#include <halo/version.h>
#include <set>
#include <vector>

extern "C" {
#include "core/status.h"
}

using oracle::stderr_of;

TEST_CASE("Each status has a name of its own") {
    std::set<std::string> names;
    for (int status = HALO_OK; status <= HALO_ERR_DEVICE; status++) names.insert(halo_status_name(halo_status(status)));
    REQUIRE((names.size() == 9 && names.count("unknown") == 0));
    REQUIRE(std::string(halo_status_name(HALO_ERR_STATE)) == "HALO_ERR_STATE");
    REQUIRE(std::string(halo_status_name(HALO_ERR_RESERVED)) == "unknown");
}

TEST_CASE("Marked numbers count as the reader does, also in a quoted error message and in the log") {
    halo_error_set("axis " HALO_INDEX "%d of %d, cell " HALO_INDEX "%d", -1, 2, 9);
    halo_error_set("block 3" HALO_INDEX ": %s", halo_error_get());
    REQUIRE(halo_error_count_from(1) == 0);
    const std::string counted = halo_last_error();
    const std::string logged = stderr_of([] { (void)halo_report(HALO_LOG_ERROR, "call", HALO_ERR_ARGUMENT); });
    REQUIRE(halo_error_count_from(0) == 1);
    REQUIRE(counted == "block 3: axis 0 of 2, cell 10");
    REQUIRE(logged == "halo error: call: " + counted + "\n");
    REQUIRE(std::string(halo_last_error()) == "call: block 3: axis -1 of 2, cell 9");
}

TEST_CASE("Each type has its size, and anything else has none") {
    std::vector<size_t> sizes;
    for (int type = 0; type <= HALO_TYPE_C128 + 1; type++) sizes.push_back(halo_datatype_size(halo_datatype(type)));
    REQUIRE(sizes == std::vector<size_t>{0, 1, 1, 2, 4, 8, 1, 2, 4, 8, 2, 4, 8, 8, 16, 0});
    REQUIRE(halo_datatype_size(HALO_TYPE_RESERVED) == 0);
}

TEST_CASE("The library knows its version and its build without MPI") {
    const std::string version = std::to_string(HALO_VERSION_MAJOR) + "." + std::to_string(HALO_VERSION_MINOR) + "." +
                                std::to_string(HALO_VERSION_PATCH);
    REQUIRE(halo_library_version() == version);
    REQUIRE(oracle::count_of("MPI", halo_library_describe()) > 0);
}

TEST_CASE("An error message may quote the one before, and is cut rather than overrun") {
    halo_error_set("inner %d", 7);
    halo_error_set("outer: %s", halo_last_error());
    REQUIRE(std::string(halo_last_error()) == "outer: inner 7");
    halo_error_set("%s", std::string(5000, 'x').c_str());
    REQUIRE(std::string(halo_last_error()) == std::string(HALO_ERROR_BYTES - 1, 'x'));
}

TEST_CASE("A failure is printed as one line with its call, unless the log is off") {
    const auto printed = [](halo_log_level level, halo_status status) {
        halo_error_set("it broke");
        return stderr_of([&] { REQUIRE(halo_report(level, "halo_thing", status) == status); });
    };
    REQUIRE(printed(HALO_LOG_ERROR, HALO_ERR_STATE) == "halo error: halo_thing: it broke\n");
    REQUIRE(printed(HALO_LOG_DEBUG, HALO_OK).empty());
    REQUIRE(printed(HALO_LOG_OFF, HALO_ERR_STATE).empty());
    REQUIRE(std::string(halo_last_error()) == "halo_thing: it broke");
}

TEST_CASE("A call with no handle follows HALO_LOG, unless that is no level") {
    const auto prints = [](const char *level) {
        const oracle::Variable log("HALO_LOG", level);
        return !stderr_of([] { (void)halo_option_describe(-1, nullptr, nullptr, nullptr, nullptr); }).empty();
    };
    halo_log_set_default(HALO_LOG_WARN);
    REQUIRE_FALSE(prints(" Off"));
    REQUIRE(prints("error"));
    REQUIRE(prints("offf"));
}

TEST_CASE("Of several failures the first is kept") {
    halo_failure failure{};
    REQUIRE(halo_failure_keep(&failure, HALO_OK) == HALO_OK);
    REQUIRE(halo_failure_raise(&failure) == HALO_OK);
    REQUIRE(halo_failure_keep(&failure, HALO_FAIL(HALO_ERR_MEMORY, "first")) == HALO_ERR_MEMORY);
    REQUIRE(halo_failure_keep(&failure, HALO_FAIL(HALO_ERR_STATE, "second")) == HALO_ERR_STATE);
    REQUIRE_FAILS(halo_failure_raise(&failure), HALO_ERR_MEMORY, "first");
}
