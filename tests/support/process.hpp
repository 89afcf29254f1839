// What a process holds, what it prints and what it is allowed, seen and set from outside halo.
#ifndef HALO_TESTS_PROCESS_HPP
#define HALO_TESTS_PROCESS_HPP

#include <cstdint>
#include <functional>
#include <sched.h>
#include <set>
#include <string>
#include <sys/resource.h>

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

// While it lives, this thread and those that it starts run on the first `count` of its processors.
class Confinement {
public:
    explicit Confinement(int count);
    ~Confinement();
    Confinement(const Confinement &) = delete;
    Confinement &operator=(const Confinement &) = delete;

private:
    cpu_set_t before_{};
};

// Lowers one of the limits of setrlimit() while it lives.
class Limit {
public:
    Limit(int resource, rlim_t most);
    ~Limit();
    Limit(const Limit &) = delete;
    Limit &operator=(const Limit &) = delete;

private:
    int resource_;
    rlimit before_{};
};

// The bytes that count against RLIMIT_DATA.
rlim_t data_bytes();

} // namespace oracle

#endif
