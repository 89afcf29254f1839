#include "cli.h"

#include "support/catch.hpp"

#include <string>
#include <vector>

#include <sys/wait.h>
#include <unistd.h>

namespace {

struct settings {
    bool fast = false;
    int steps = 5, shape = 1;
    int64_t bytes = -1;
    double rate = 0.5;
    cli_numbers grid = {2, {3, 4}};
    const char *name = nullptr;

    explicit settings(std::vector<const char *> arguments) {
        const cli_flag flags[] = {cli_switch("fast", &fast, "hurry"),
                                  cli_int("steps", &steps, -3, 2000, "steps"),
                                  cli_int64("bytes", &bytes, 0, INT64_MAX, "bytes"),
                                  cli_real("rate", &rate, 0, 1, "rate"),
                                  cli_list("grid", &grid, 0, 100, "grid"),
                                  cli_text("name", &name, "TEXT", "name"),
                                  cli_choice("shape", &shape, "star|box", "shape"),
                                  {}};
        arguments.insert(arguments.begin(), "path");
        cli_parse("tool", "A tool.", flags, int(arguments.size()), const_cast<char *const *>(arguments.data()));
    }
};

// What a process prints on `descriptor` for arguments that end it with `code`.
std::string ending(const std::vector<const char *> &arguments, int descriptor, int code) {
    int ends[2];
    REQUIRE(pipe(ends) == 0);
    fflush(nullptr);
    const pid_t child = fork();
    if (child == 0) {
        dup2(ends[1], descriptor);
        _exit(settings(arguments).fast ? 98 : 99);
    }
    close(ends[1]);
    std::string text;
    for (char c; read(ends[0], &c, 1) == 1;) text += c;
    close(ends[0]);
    int status;
    waitpid(child, &status, 0);
    CHECK((WIFEXITED(status) ? WEXITSTATUS(status) : -1) == code);
    return text;
}

} // namespace

TEST_CASE("each kind of flag is read, in both spellings") {
    const settings given({"--fast", "--steps=1k", "--steps", "-3", "--bytes", "5G", "--rate=1e-3", "--grid", "0x7,100",
                          "--name=a=b", "--shape", "STAR"});
    CHECK(given.fast);
    CHECK(given.steps == -3);
    CHECK(given.bytes == int64_t(5) << 30);
    CHECK(given.rate == 1e-3);
    CHECK(std::vector<int64_t>(given.grid.items, given.grid.items + given.grid.count) ==
          std::vector<int64_t>{0, 7, 100});
    CHECK(std::string(given.name) == "a=b");
    CHECK(given.shape == 0);
}

TEST_CASE("a bad argument gets one line that names it") {
    std::string long_list = "--grid=1";
    for (int i = 0; i < CLI_LIST_CAPACITY; i++) long_list += ",1";
    for (const std::string argument : {"stray",
                                       "--step",
                                       "--steps",
                                       "--steps=",
                                       "--steps=2k",
                                       "--steps=1.5",
                                       "--steps=-4",
                                       "--fast=1",
                                       "--bytes=9223372036854775808",
                                       "--bytes=17179869184g",
                                       "--rate=nan",
                                       "--rate=2",
                                       "--rate=0.5s",
                                       "--grid=1,",
                                       "--grid=1;2",
                                       "--grid=1,000",
                                       "--grid=2x1,024",
                                       "--bytes=1,000",
                                       "--rate=0,5",
                                       "--grid=101",
                                       long_list.c_str(),
                                       "--shape=sta"}) {
        const std::string message = ending({argument.c_str(), "--fast"}, STDERR_FILENO, CLI_EXIT_USAGE);
        INFO(argument << " gave " << message);
        CHECK(message.find(argument.substr(0, argument.find('='))) != std::string::npos);
        CHECK(message.find('\n') == message.size() - 1);
    }
}

TEST_CASE("help shows the defaults, whatever else is given") {
    const std::string help = ending({"--steps=9", "--wrong", "--help"}, STDOUT_FILENO, 0);
    for (const char *line : {"steps (default: 5)\n", "bytes\n", "rate (default: 0.5)\n", "grid (default: 3,4)\n",
                             "name\n", "shape (default: box)\n"}) {
        INFO(line << " in " << help);
        CHECK(help.find(line) != std::string::npos);
    }
    CHECK(ending({"--version"}, STDOUT_FILENO, 0) == "tool " HALO_VERSION_STRING "\n");
}
