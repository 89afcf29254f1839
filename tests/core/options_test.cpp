#include "support/catch.hpp"
#include "support/process.hpp"

#include <set>

extern "C" {
#include "core/options.h"
}

using oracle::Variable;

namespace {

halo_options parsed(const char *text) {
    halo_options options;
    halo_options_init(&options);
    REQUIRE_OK(halo_options_parse(&options, text));
    return options;
}

void require_refused(const std::string &text, const char *words) {
    halo_options options;
    halo_options_init(&options);
    REQUIRE_FAILS(halo_options_parse(&options, text.c_str()), HALO_ERR_ARGUMENT, words);
}

} // namespace

TEST_CASE("The fixed options have their defaults") {
    const halo_options options = parsed(nullptr);
    REQUIRE((options.transport == HALO_TRANSPORT_AUTO && options.progress == HALO_PROGRESS_AUTO));
    REQUIRE((options.timeout == 0 && options.stall == 60 && options.log == HALO_LOG_WARN));
}

TEST_CASE("Spaces, letter case and empty items do not matter, and the last value holds") {
    const halo_options options = parsed(" ,transport=shm,, TransPort =\tMPI , LOG=Off,progress= thread,");
    REQUIRE((options.transport == HALO_TRANSPORT_MPI && options.log == HALO_LOG_OFF));
    REQUIRE(options.progress == HALO_PROGRESS_THREAD);
    REQUIRE(std::string(parsed("trace= My Run.json ").trace) == "My Run.json");
}

TEST_CASE("Numbers take fractions, exponents and units") {
    REQUIRE(parsed("timeout=0.5").timeout == 0.5);
    REQUIRE(parsed("timeout=.25").timeout == 0.25);
    REQUIRE(parsed("timeout=2E-3").timeout == 0.002);
    REQUIRE(parsed("chunk=256K").chunk == 256 << 10);
    REQUIRE(parsed("chunk=1.5m").chunk == 3 << 19);
    REQUIRE(parsed("chunk=1g,chunk=auto").chunk == 0);
    REQUIRE(parsed("threads=64").threads == 64);
}

TEST_CASE("An unknown key or value is refused, and the nearest is named") {
    require_refused("timout=1", "\"timeout\"");
    require_refused("transport=smh", "\"shm\"");
    require_refused("log=warning", "\"warn\"");
    require_refused("check", "check=VALUE");
    require_refused("=on", "no option");
    require_refused(std::string(5000, 'x') + "=1", "no option");
    require_refused("trace=" + std::string(5000, 'x'), "5000");
    for (const char *item : {"timeout=-1", "timeout=nan", "timeout=inf", "timeout=1s", "timeout=", "timeout=1e999",
                             "chunk=63", "chunk=2g", "chunk=64.5", "threads=0", "threads=65", "threads=1k"})
        require_refused(item, "is no value for");
}

TEST_CASE("The environment wins, unless it is empty, and other programs' variables are ignored") {
    const Variable transport("HALO_TRANSPORT", " Shm "), blank("HALO_TIMEOUT", " "), foreign("HALO_TRANSPORTS", "?");
    const halo_options options = parsed("transport=mpi,timeout=3");
    REQUIRE((options.transport == HALO_TRANSPORT_SHM && options.timeout == 3));
    const Variable wrong("HALO_UPDATE_CACHE", "many");
    require_refused("", "HALO_UPDATE_CACHE");
}

TEST_CASE("A bad item does not stop the others, so that log=off still silences it") {
    halo_options options = parsed(nullptr);
    REQUIRE_FAILS(halo_options_parse(&options, "first=1,log=off,second=2"), HALO_ERR_ARGUMENT, "first");
    REQUIRE(options.log == HALO_LOG_OFF);
}

TEST_CASE("Every option is described, with a default that it accepts") {
    std::set<std::string> keys;
    for (int index = 0; index < halo_option_count(); index++) {
        const char *key = nullptr, *initial = nullptr, *values = nullptr, *meaning = nullptr;
        REQUIRE_OK(halo_option_describe(index, &key, &initial, nullptr, nullptr));
        REQUIRE_OK(halo_option_describe(index, nullptr, nullptr, &values, &meaning));
        REQUIRE((keys.insert(key).second && *values != '\0' && *meaning != '\0'));
        parsed((std::string(key) + "=" + initial).c_str());
    }
    for (const char *fixed : {"transport", "timeout", "progress", "log"}) REQUIRE(keys.count(fixed) == 1);
    for (const int index : {-1, halo_option_count()})
        REQUIRE_FAILS(halo_option_describe(index, nullptr, nullptr, nullptr, nullptr), HALO_ERR_ARGUMENT,
                      std::to_string(index));
}

TEST_CASE("A switch also takes 1, true and yes, and their opposites") {
    for (const char *text : {"check=1", "check=TRUE", "check=yes"}) REQUIRE(parsed(text).check);
    for (const std::string word : {"0", "False", "no"}) REQUIRE_FALSE(parsed(("check=on,check=" + word).c_str()).check);
}
