#include "support/process.hpp"

#include "support/world.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <dirent.h>
#include <fstream>
#include <malloc.h>
#include <sys/stat.h>
#include <unistd.h>

namespace oracle {

namespace {

// A line is "start-end rwxs offset device inode file".
std::vector<std::string> memory_map() {
    std::vector<std::string> lines;
    std::ifstream maps("/proc/self/maps");
    for (std::string line; std::getline(maps, line);) lines.push_back(line);
    return lines;
}

// Shared memory is counted by the pages that its nameless files hold, since they are sparse.
void add_descriptors(Holdings &held) {
    DIR *folder = opendir("/proc/self/fd");
    if (folder == nullptr) fail("/proc/self/fd cannot be read");
    for (const dirent *entry = nullptr; (entry = readdir(folder)) != nullptr; held.descriptors++) {
        struct stat file = {};
        if (fstatat(dirfd(folder), entry->d_name, &file, 0) == 0 && file.st_nlink == 0)
            held.bytes += 512 * file.st_blocks;
    }
    closedir(folder);
}

void set_variable(const std::string &name, const char *value) {
    if (value == nullptr || *value == '\0')
        unsetenv(name.c_str());
    else
        setenv(name.c_str(), value, 1);
}

} // namespace

Holdings holdings() {
    const auto heap = mallinfo2();
    Holdings held{static_cast<int64_t>(heap.uordblks + heap.hblkhd), static_cast<int64_t>(memory_map().size()), 0};
    add_descriptors(held);
    return held;
}

std::set<std::string> shared_files() {
    std::set<std::string> files;
    for (const std::string &line : memory_map())
        if (line[line.find(' ') + 4] == 's') files.insert(line.substr(std::min(line.find('/'), line.size())));
    return files;
}

std::string stderr_of(const std::function<void()> &action) {
    std::FILE *file = std::tmpfile();
    if (file == nullptr) fail("there is no room for a temporary file");
    const int before = dup(STDERR_FILENO);
    dup2(fileno(file), STDERR_FILENO);
    const auto restore = [&] {
        dup2(before, STDERR_FILENO);
        close(before);
        std::string printed;
        std::rewind(file);
        for (int c = 0; (c = std::fgetc(file)) != EOF;) printed += static_cast<char>(c);
        (void)std::fclose(file);
        return printed;
    };
    try {
        action();
    } catch (...) {
        (void)std::fputs(restore().c_str(), stderr);
        throw;
    }
    return restore();
}

int count_of(const std::string &words, const std::string &text) {
    int count = 0;
    for (size_t at = text.find(words); at < text.size(); at = text.find(words, at + 1)) count++;
    return count;
}

Variable::Variable(const char *name, const char *value) : name_(name), before_(setting(name, "")) {
    set_variable(name_, value);
}

Variable::~Variable() {
    set_variable(name_, before_.c_str());
}

Confinement::Confinement(int count) {
    sched_getaffinity(0, sizeof before_, &before_);
    cpu_set_t few{};
    for (int cpu = 0; cpu < CPU_SETSIZE && CPU_COUNT(&few) < count; cpu++)
        if (CPU_ISSET(cpu, &before_)) CPU_SET(cpu, &few);
    if (sched_setaffinity(0, sizeof few, &few) != 0) fail("the thread cannot be bound to processors");
}

Confinement::~Confinement() {
    sched_setaffinity(0, sizeof before_, &before_);
}

Limit::Limit(int resource, rlim_t most) : resource_(resource) {
    getrlimit(resource, &before_);
    const rlimit lower{std::min(most, before_.rlim_cur), before_.rlim_max};
    if (setrlimit(resource, &lower) != 0) fail("limit " + std::to_string(resource) + " cannot be lowered");
}

Limit::~Limit() {
    setrlimit(resource_, &before_);
}

rlim_t data_bytes() {
    std::ifstream status("/proc/self/status");
    rlim_t kibibytes = 0;
    for (std::string word; status >> word;)
        if (word == "VmData:" && status >> kibibytes) return kibibytes << 10;
    fail("/proc/self/status has no VmData");
}

} // namespace oracle
