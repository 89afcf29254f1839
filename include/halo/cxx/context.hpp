/**
 * @file
 * The library, contexts and their memory. See library.h and context.h.
 */
#ifndef HALO_CXX_CONTEXT_HPP
#define HALO_CXX_CONTEXT_HPP

#include <halo/cxx/view.hpp>

#include <cstdint>

namespace halo {

/** See halo_library_version(). */
inline std::string version() {
    return halo_library_version();
}

/** See halo_library_describe(). */
inline std::string describe() {
    return halo_library_describe();
}

/** See halo_collective_fail(). It does not throw: the collective call does. */
inline void fail_collective(const std::string &reason) {
    halo_collective_fail(reason.c_str());
}

/** See halo_error_count_from(). */
inline int count_errors_from(int first) {
    return halo_error_count_from(first);
}

/** See halo_option_describe(). */
struct option {
    const char *key, *initial, *values, *meaning; /**< Static text. */
};

/** Every option. */
inline std::vector<option> options() {
    std::vector<option> all(static_cast<size_t>(halo_option_count()));
    int index = 0;
    for (option &each : all)
        check(halo_option_describe(index++, &each.key, &each.initial, &each.values, &each.meaning));
    return all;
}

/** Frees what context::allocate() gave. */
struct memory_deleter {
    halo_context *ctx = nullptr; /**< It lasts as long as its memory. */

    /** See halo_memory_free(). */
    void operator()(void *data) const noexcept { (void)halo_memory_free(ctx, data); }
};

/** Memory from context::allocate(). */
template <class T>
using memory = std::unique_ptr<T[], memory_deleter>;

/** Owns a ::halo_context. Its creation and its destruction are *collective*. */
class context {
public:
    /** No context. */
    context() = default;

    /** See halo_context_create(). */
    explicit context(MPI_Comm comm, const std::string &options = "")
        : handle_(detail::output_of<halo_context *>(halo_context_create, comm, options.c_str())) {}

    /** The handle of C's. */
    halo_context *get() const noexcept { return handle_.get(); }

    /** See halo_context_describe(). */
    std::string describe() const { return detail::output_of<const char *>(halo_context_describe, get()); }

    /** Room for `count` elements, which are not initialised: see halo_memory_alloc(). */
    template <class T>
    memory<T> allocate(size_t count, halo_memory kind = HALO_MEMORY_AUTO) const {
        static_assert(std::is_trivially_destructible_v<T>, "no constructor or destructor is run");
        const size_t bytes = count > SIZE_MAX / sizeof(T) ? SIZE_MAX : count * sizeof(T);
        return {static_cast<T *>(detail::output_of<void *>(halo_memory_alloc, get(), bytes, kind)), {get()}};
    }

    /** See halo_view_copy(). Device arrays must stay allocated until the stream has run. */
    void copy(const view &to, const const_view &from, void *stream = nullptr) const {
        check(halo_view_copy(get(), to.get(), from.get(), stream));
    }

private:
    detail::handle<halo_context, halo_context_destroy> handle_;
};

} // namespace halo

#endif
