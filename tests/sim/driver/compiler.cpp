// Compiles kernel text for the host. Libraries are kept in the build tree, under a hash of their source.
#include "sim/driver/internal.hpp"

#include <cctype>
#include <cstring>
#include <fcntl.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

namespace sim {
namespace {

std::string read_file(const std::string &path) {
    std::string text;
    char block[4096];
    const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    for (ssize_t got; (got = read(file, block, sizeof block)) > 0;) text.append(block, got);
    close(file);
    return text;
}

// For each `__global__ void [__launch_bounds__(...)] name(`, a description that the driver finds by its name.
std::string entries(const std::string &source) {
    static const std::string global = "__global__", bounds = "__launch_bounds__(";
    std::string text;
    for (size_t at = 0; (at = source.find(global, at)) != std::string::npos; at += global.size()) {
        size_t end = source.find('(', at);
        std::string limits;
        if (end != std::string::npos && source.compare(end + 1 - bounds.size(), bounds.size(), bounds) == 0) {
            limits = source.substr(end + 1, source.find(')', end) - end - 1);
            end = source.find('(', source.find(')', end));
        }
        if (end == std::string::npos) break;
        size_t first = end;
        while (std::isalnum(source[first - 1]) || source[first - 1] == '_') first--;
        const std::string name = source.substr(first, end - first);
        text.append("\nextern \"C\" const sim_kernel sim_entry_").append(name).append(" = sim_entry<").append(name);
        text.append(">::describe(").append(limits).append(");");
    }
    return text + "\n";
}

bool run_compiler(const std::string &stem) {
    const std::string source = stem + ".cpp", log = stem + ".log", output = stem + ".new";
    const char *const command[] = {SIM_COMPILER,
                                   "-std=c++17",
                                   "-O0",
                                   "-pipe",
                                   "-w",
                                   "-fno-exceptions",
                                   "-fno-math-errno",
                                   "-ffp-contract=off",
                                   "-shared",
                                   "-fPIC",
                                   "-nostdlib",
                                   "-DHALO_SIMULATED",
                                   source.c_str(),
                                   "-lgcc",
                                   "-lm",
                                   "-o",
                                   output.c_str(),
                                   nullptr};
    std::vector<char *> environment;
    for (char **entry = environ; *entry; entry++) {
        if (std::strncmp(*entry, "LD_PRELOAD=", std::strlen("LD_PRELOAD=")) != 0) environment.push_back(*entry);
    }
    environment.push_back(nullptr);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0644);
    pid_t child = 0;
    int status = posix_spawn(&child, command[0], &actions, nullptr, const_cast<char **>(command), environment.data());
    posix_spawn_file_actions_destroy(&actions);
    while (status == 0 && waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    return status == 0 && rename(output.c_str(), (stem + ".so").c_str()) == 0;
}

// The lock on the source makes ranks that want the same text wait for the first.
bool build(const std::string &stem, const std::string &text) {
    mkdir(SIM_CACHE, 0777);
    const int file = open((stem + ".cpp").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0644);
    if (file < 0) violation("cannot write to %s", SIM_CACHE);
    while (flock(file, LOCK_EX) != 0 && errno == EINTR) {
    }
    const bool built =
        access((stem + ".so").c_str(), R_OK) == 0 ||
        (write(file, text.data(), text.size()) == static_cast<ssize_t>(text.size()) && run_compiler(stem));
    close(file);
    return built;
}

} // namespace

bool compile(Program &program, const std::string &architecture) {
    bool built = false;
    counters.compiles++;
    unlocked([&] {
        const std::string text = read_file(SIM_PRELUDE) + "#line 1\n" + program.source + entries(program.source);
        const std::string stem = SIM_CACHE "/" + std::to_string(std::hash<std::string>{}(text));
        built = build(stem, text);
        program.log = built ? "" : read_file(stem + ".log");
        program.code = built ? architecture + " " + stem + ".so" : "";
    });
    return built;
}

} // namespace sim
