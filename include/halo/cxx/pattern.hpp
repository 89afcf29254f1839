/**
 * @file
 * Patterns and updates. See pattern.h.
 */
#ifndef HALO_CXX_PATTERN_HPP
#define HALO_CXX_PATTERN_HPP

#include <halo/cxx/field.hpp>

#include <utility>

namespace halo {

/** Refers to a pattern, which its grid owns. The value of a wall or a hole is a `double`. */
class pattern : public field {
public:
    /** No pattern. */
    pattern() = default;

    /** See halo_grid_add_pattern(), for the centres of cells. */
    pattern(const grid &on, const widths &width, halo_stencil stencil = HALO_STENCIL_BOX)
        : pattern(on, std::vector<int>(on.ndim()), width, stencil) {}

    /** See halo_grid_add_pattern(). */
    pattern(const grid &on, const std::vector<int> &points, const widths &width,
            halo_stencil stencil = HALO_STENCIL_BOX) {
        ndim_ = on.ndim();
        const std::vector<int> lo = width.lo(ndim_);
        detail::lengths of;
        const int *kinds = of("points", points, ndim_);
        const int *below = of("lo", lo, ndim_), *above = of("hi", width.hi(), ndim_, true);
        if (on.get()) of.raise();
        handle_ = detail::output_of<halo_field *>(halo_grid_add_pattern, on.get(), kinds, below, above, stencil);
        type_ = HALO_TYPE_F64;
        has_type_ = true;
    }
};

/** @cond */
namespace detail {

// Makes a collective call that takes arrays and their patterns.
template <class Call, class... Arguments>
void with_patterns(Call call, const grid &on, const views &arrays, const std::vector<pattern> &like,
                   Arguments... arguments) {
    const int blocks = on.block_count();
    std::vector<halo_field *> handles(like.size());
    for (size_t i = 0; i < like.size(); i++) handles[i] = like[i].get();
    lengths of;
    const halo_view *all = of("arrays", arrays.get(), like.size() * static_cast<size_t>(blocks > 0 ? blocks : 1));
    of.share();
    check(call(on.get(), static_cast<int>(like.size()), all, handles.data(), arguments...));
}

} // namespace detail
/** @endcond */

/** See halo_grid_update_like(). `arrays` holds, for each pattern in turn, one view per local block. *Collective.* */
inline void update_like(grid &on, const views &arrays, const std::vector<pattern> &like, int depth = HALO_DEPTH_ALL,
                        const char *name = nullptr, void *stream = nullptr) {
    detail::with_patterns(halo_grid_update_like, on, arrays, like, depth, name, stream);
}

/** See halo_grid_update_reverse(). *Collective.* */
inline void update_reverse(grid &on, const views &arrays, const std::vector<pattern> &like, halo_op op = HALO_OP_SUM,
                           int depth = HALO_DEPTH_ALL, const char *name = nullptr, void *stream = nullptr) {
    detail::with_patterns(halo_grid_update_reverse, on, arrays, like, depth, op, name, stream);
}

/** An update in flight. Its destructor ends it, if end() has not, but can report no failure. */
class update {
public:
    /** No update. */
    update() = default;

    /** See halo_grid_update_begin(). *Collective.* */
    update(grid &on, views arrays, const std::vector<pattern> &like, int depth = HALO_DEPTH_ALL,
           halo_op op = HALO_OP_NONE, const char *name = nullptr, void *stream = nullptr)
        : arrays_(std::move(arrays)), stream_(stream) {
        detail::with_patterns(halo_grid_update_begin, on, arrays_, like, depth, op, name, stream, &handle_);
    }

    /** Leaves `other` with none. */
    update(update &&other) noexcept { swap(other); }

    /** Ends the one that it had. */
    update &operator=(update &&other) noexcept {
        update(std::move(other)).swap(*this);
        return *this;
    }

    ~update() {
        while (handle_ && halo_update_end(handle_, stream_) == HALO_ERR_TIMEOUT) continue;
    }

    /** The handle of C's, or NULL after the end. */
    halo_update *get() const noexcept { return handle_; }

    /** See halo_update_test(). */
    bool test() { return detail::output_of<int>(halo_update_test, handle_) != 0; }

    /** See halo_update_end(), on the stream that it began on. */
    void end() { end(stream_); }

    /** See halo_update_end(). */
    void end(void *stream) {
        const halo_status status = halo_update_end(handle_, stream);
        if (status != HALO_ERR_TIMEOUT && status != HALO_ERR_UNSUPPORTED) handle_ = nullptr;
        check(status);
    }

private:
    void swap(update &other) noexcept {
        std::swap(handle_, other.handle_);
        std::swap(arrays_, other.arrays_);
        std::swap(stream_, other.stream_);
    }

    halo_update *handle_ = nullptr;
    views arrays_; // a temporary array has moved into its view
    void *stream_ = nullptr;
};

} // namespace halo

#endif
