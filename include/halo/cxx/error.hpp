/**
 * @file
 * Failures as exceptions, and what the handles share.
 */
#ifndef HALO_CXX_ERROR_HPP
#define HALO_CXX_ERROR_HPP

#include <halo/halo.h>

#include <memory>
#include <stdexcept>
#include <string>

/** halo's C++ interface. */
namespace halo {

/** A failed call. `what()` is its error message. */
class error : public std::runtime_error {
public:
    /** From a status and its error message. */
    error(halo_status status, const std::string &text) : std::runtime_error(text), status_(status) {}

    /** What the C call returned. */
    halo_status status() const noexcept { return status_; }

private:
    halo_status status_;
};

/** Throws unless a call of the C interface has succeeded. */
inline void check(halo_status status) {
    if (status != HALO_OK) throw error(status, halo_last_error());
}

/** @cond */
namespace detail {

template <auto destroy>
struct destroyer {
    template <class Object>
    void operator()(Object *object) const noexcept {
        (void)destroy(object);
    }
};

template <class Object, auto destroy>
using handle = std::unique_ptr<Object, destroyer<destroy>>;

// The one output of a C call, which is its last argument.
template <class Output, class Call, class... Arguments>
Output output_of(Call call, Arguments... arguments) {
    Output output{};
    check(call(arguments..., &output));
    return output;
}

// C cannot see the length of a list, so a wrong one is found here. The first such fault is kept.
class lengths {
public:
    // The items, or NULL if they are not as many as needed, or are `optional` and none.
    template <class List>
    auto operator()(const char *name, const List &list, size_t needed, bool optional = false) {
        if (list.size() != needed && !(optional && list.empty()) && fault.empty())
            fault = std::string("`") + name + "` has " + std::to_string(list.size()) + " items, but needs " +
                    std::to_string(needed);
        return list.size() == needed ? list.data() : nullptr;
    }

    // Before a call that only this rank makes.
    void raise() const {
        if (!fault.empty()) throw error(HALO_ERR_ARGUMENT, fault);
    }

    // Before a call on a building plan, which then remembers the fault.
    void raise(halo_plan *plan) const {
        if (!fault.empty()) (void)halo_plan_fail(plan, fault.c_str());
        raise();
    }

    // Before a collective call, which then fails with the fault on every rank.
    void share() const {
        if (!fault.empty()) halo_collective_fail(fault.c_str());
    }

    std::string fault;
};

} // namespace detail
/** @endcond */
} // namespace halo

#endif
