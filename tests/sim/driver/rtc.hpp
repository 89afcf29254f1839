// NVRTC and hiprtc have the same shape. These are their entry points, less the names.
#ifndef HALO_TESTS_SIM_RTC_HPP
#define HALO_TESTS_SIM_RTC_HPP

#include "sim/driver/core.hpp"

#include <cstring>

namespace sim::rtc {

// Numbered as both vendors number them.
enum Result { success = 0, invalid_input = 3, invalid_option = 5, compilation = 6, internal = 11 };

inline Result entry(const char *name, const std::function<void()> &body) {
    switch (call(name, -1, body)) {
    case Error::none: return success;
    case Error::value: return invalid_input;
    case Error::unsupported: return invalid_option;
    case Error::image: return compilation;
    default: return internal;
    }
}

inline Program &program(void *handle) {
    require(handle != nullptr);
    return *static_cast<Program *>(handle);
}

template <class Handle>
Result create(const char *name, Handle *made, const char *source, int headers) {
    return entry(name, [&] {
        require(source && headers == 0);
        *made = reinterpret_cast<Handle>(new Program{source, "", ""});
    });
}

template <class Handle>
Result destroy(const char *name, Handle *handle) {
    return entry(name, [&] {
        delete &program(*handle);
        *handle = nullptr;
    });
}

inline Result compile(const char *name, void *handle, int count, const char *const *options, std::string target) {
    return entry(name, [&] {
        for (int i = 0; i < count; i++) {
            require(options[i][0] == '-', Error::unsupported);
            if (std::strstr(options[i], "arch") && std::strchr(options[i], '='))
                target = std::strchr(options[i], '=') + 1;
        }
        require(sim::compile(program(handle), target), Error::image);
    });
}

inline Result size(const char *name, void *handle, std::string Program::*output, size_t *bytes) {
    return entry(name, [&] { *bytes = (program(handle).*output).size() + 1; });
}

inline Result get(const char *name, void *handle, std::string Program::*output, char *to) {
    return entry(name,
                 [&] { std::memcpy(to, (program(handle).*output).c_str(), (program(handle).*output).size() + 1); });
}

inline const char *describe(int result) {
    return result == compilation ? "the source does not compile" : "simulated error";
}

} // namespace sim::rtc

#endif
