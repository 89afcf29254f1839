// What a process holds and what it prints, seen from outside halo.
#ifndef HALO_TESTS_PROCESS_HPP
#define HALO_TESTS_PROCESS_HPP

#include <cstdint>
#include <functional>
#include <set>
#include <string>

namespace oracle {

struct Holdings {
    int64_t bytes; // of the heap in use, and of shared memory
    int64_t mappings, descriptors;
};

Holdings holdings();

// The files behind this process's shared mappings, as the kernel names them.
std::set<std::string> shared_files();

// What `action` writes to stderr.
std::string stderr_of(const std::function<void()> &action);

int count_of(const std::string &words, const std::string &text);

// Sets a variable of the environment, or with NULL removes it, while it lives.
class Variable {
public:
    Variable(const char *name, const char *value);
    ~Variable();
    Variable(const Variable &) = delete;
    Variable &operator=(const Variable &) = delete;

private:
    std::string name_, before_;
};

} // namespace oracle

#endif
