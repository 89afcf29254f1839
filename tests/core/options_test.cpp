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
    for (const char *item : {"timeout=-1", "timeout=nan", "timeout=inf", "timeout=1kb", "timeout=", "timeout=1e999",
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

TEST_CASE("A switch takes Fortran's words too, and any way to say off also ends a log or a wait") {
    for (const char *text : {"stats=.true.", "stats=T", "stats=.T.", "stats=y", "stats=Enabled"})
        REQUIRE(parsed(text).stats);
    for (const std::string word : {".FALSE.", "F", "none", "disabled", "0"}) {
        REQUIRE_FALSE(parsed(("stats=on,stats=" + word).c_str()).stats);
        REQUIRE(parsed(("log=" + word).c_str()).log == HALO_LOG_OFF);
        REQUIRE(parsed(("stall=" + word).c_str()).stall == 0);
    }
    require_refused("timeout=on", "is no value for");
    require_refused("log=on", "is no value for");
}

TEST_CASE("A switch's words name no file") {
    for (const char *word : {"off", "None", "0", "false", "\"no\""}) {
        const Variable trace("HALO_TRACE", word), dump("HALO_GPU_DUMP", word);
        const halo_options options = parsed("trace=run.json,gpu_dump=kernels");
        REQUIRE(std::string(options.trace) + options.gpu_dump == "");
    }
    REQUIRE(std::string(parsed("trace=1").trace) == "halo-trace.json");
    REQUIRE(std::string(parsed("gpu_dump=on").gpu_dump) == "halo-kernels");
    REQUIRE(std::string(parsed("trace=./off").trace) == "./off");
    const Variable home("HOME", "/home/me");
    REQUIRE(std::string(parsed("trace='~/my run.json'").trace) == "/home/me/my run.json");
}

TEST_CASE("Times and sizes take their usual units") {
    for (const char *text : {"timeout=90s", "timeout=90 seconds", "timeout=1.5min", "timeout=90000ms", "timeout=9d1"})
        REQUIRE(parsed(text).timeout == 90);
    REQUIRE(parsed("stall=2h").stall == 7200);
    for (const char *text : {"chunk=256KB", "chunk=256 KiB", "chunk=0.25MB", "chunk=262144B"})
        REQUIRE(parsed(text).chunk == 256 << 10);
    for (const char *item : {"chunk=256s", "threads=2s", "timeout=1d", "timeout=s"})
        require_refused(item, "is no value for");
}

TEST_CASE("Spaces, lines and semicolons part items too, and a key may be written as its variable") {
    for (const char *text : {"trace=a b.json stats=on single-copy=off", "trace=a b.json; stats = on;single_copy=0;",
                             "HALO_TRACE=\"a b.json\"\r\nHALO_STATS=1\r\nHALO_SINGLE_COPY=no\r\n"}) {
        const halo_options options = parsed(text);
        REQUIRE((std::string(options.trace) == "a b.json" && options.stats && !options.single_copy));
    }
    REQUIRE(std::string(parsed("trace=run n=4;b.json").trace) == "run n=4;b.json");
}
