/**
 * @file
 * Checksums, sums and the check for stale ghosts. See audit.h.
 */
#ifndef HALO_CXX_AUDIT_HPP
#define HALO_CXX_AUDIT_HPP

#include <halo/cxx/pattern.hpp>

namespace halo {

/** As halo::views, for arrays that are only read, and so may be const. */
class const_views {
    template <class Array>
    static constexpr bool is_array =
        std::conjunction_v<std::negation<std::is_same<std::decay_t<Array>, std::vector<view>>>,
                           std::negation<std::is_same<std::decay_t<Array>, std::vector<const_view>>>,
                           std::is_convertible<Array, const_view>>;

public:
    /** None, on a rank with no blocks. */
    const_views() = default;

    /** One array. */
    template <class Array, std::enable_if_t<is_array<Array>, int> = 0>
    const_views(Array &&array) // NOLINT(bugprone-forwarding-reference-overload)
        : const_views({const_view(std::forward<Array>(array))}) {}

    /** Several. */
    const_views(std::initializer_list<const_view> list) : const_views(std::vector<const_view>(list)) {}

    /** Several. */
    const_views(std::vector<const_view> list) : kept_(std::move(list)) {
        std::vector<view> all;
        all.reserve(kept_.size());
        for (const const_view &each : kept_) all.emplace_back(each.get() ? *each.get() : halo_view{});
        all_ = all;
    }

    /** Several. */
    const_views(const std::vector<view> &list) : all_(list) {}

    /** Several. */
    template <class Views, std::enable_if_t<std::is_same_v<Views, views>, bool> = true>
    const_views(Views list) : all_(std::move(list)) {}

private:
    friend struct detail::audits;

    std::vector<const_view> kept_; // a temporary array has moved into its view
    views all_;
};

/** @cond */
struct detail::audits {

    // Makes a collective call that takes one array's blocks.
    template <class Call, class... Arguments>
    static void with_blocks(Call call, lengths of, const grid &on, const const_views &arrays, Arguments... arguments) {
        const size_t blocks = static_cast<size_t>(on.block_count());
        const halo_view *all = blocks > 0 ? of("arrays", arrays.all_.get(), blocks, true) : nullptr;
        of.share();
        check(call(on.get(), all, arguments...));
    }

    template <class Call, class... Arguments>
    static void with_widths(Call call, const grid &on, const const_views &arrays, const widths &width,
                            Arguments... arguments) {
        lengths of;
        const std::vector<int> lo = width.lo(on.ndim());
        const int *below = of("lo", lo, on.ndim()), *above = of("hi", width.hi(), on.ndim(), true);
        with_blocks(call, of, on, arrays, below, above, arguments...);
    }

    static void check_ghosts(const grid &on, const const_views &arrays, const widths &width, halo_stencil stencil,
                             void *stream, halo_stale *stale) {
        const size_t blocks = static_cast<size_t>(on.block_count()), each = blocks > 0 ? blocks : 1;
        const size_t count = (arrays.all_.get().size() + each - 1) / each;
        lengths of;
        const std::vector<int> lo = width.lo(on.ndim());
        const int *below = of("lo", lo, on.ndim()), *above = of("hi", width.hi(), on.ndim(), true);
        const halo_view *all = of("arrays", arrays.all_.get(), count * each);
        of.share();
        check(halo_grid_check_ghosts(on.get(), static_cast<int>(count), all, below, above, stencil, stream, stale));
    }

    static void check_like(const grid &on, const const_views &arrays, const std::vector<pattern> &like, int depth,
                           void *stream, halo_stale *stale) {
        with_patterns(halo_grid_check_ghosts_like, on, arrays.all_, like, depth, stream, stale);
    }
};
/** @endcond */

/** See halo_grid_checksum(). *Collective.* */
inline uint64_t checksum(grid &on, const const_views &arrays, const widths &width, void *stream = nullptr) {
    uint64_t result = 0;
    detail::audits::with_widths(halo_grid_checksum, on, arrays, width, stream, &result);
    return result;
}

/** See halo_grid_checksum_like(). *Collective.* */
inline uint64_t checksum_like(grid &on, const const_views &arrays, const pattern &like, void *stream = nullptr) {
    uint64_t result = 0;
    detail::audits::with_blocks(halo_grid_checksum_like, {}, on, arrays, like.get(), stream, &result);
    return result;
}

/** See halo_grid_sum(). `T` is the result's type. *Collective.* */
template <class T = double>
T sum(grid &on, const const_views &arrays, const widths &width, void *stream = nullptr) {
    T result{};
    detail::audits::with_widths(halo_grid_sum, on, arrays, width, stream, datatype_of<T>, &result);
    return result;
}

/** See halo_grid_sum_like(). *Collective.* */
template <class T = double>
T sum_like(grid &on, const const_views &arrays, const pattern &like, void *stream = nullptr) {
    T result{};
    detail::audits::with_blocks(halo_grid_sum_like, {}, on, arrays, like.get(), stream, datatype_of<T>, &result);
    return result;
}

/** Throws if ghosts are stale: see halo_grid_check_ghosts(). *Collective.* */
inline void check_ghosts(grid &on, const const_views &arrays, const widths &width,
                         halo_stencil stencil = HALO_STENCIL_BOX, void *stream = nullptr) {
    detail::audits::check_ghosts(on, arrays, width, stencil, stream, nullptr);
}

/** Throws if ghosts are stale: see halo_grid_check_ghosts_like(). *Collective.* */
inline void check_ghosts_like(grid &on, const const_views &arrays, const std::vector<pattern> &like,
                              int depth = HALO_DEPTH_ALL, void *stream = nullptr) {
    detail::audits::check_like(on, arrays, like, depth, stream, nullptr);
}

/** As check_ghosts(), but returns what it finds. *Collective.* */
inline halo_stale find_stale(grid &on, const const_views &arrays, const widths &width,
                             halo_stencil stencil = HALO_STENCIL_BOX, void *stream = nullptr) {
    halo_stale stale{};
    detail::audits::check_ghosts(on, arrays, width, stencil, stream, &stale);
    return stale;
}

/** As check_ghosts_like(), but returns what it finds. *Collective.* */
inline halo_stale find_stale_like(grid &on, const const_views &arrays, const std::vector<pattern> &like,
                                  int depth = HALO_DEPTH_ALL, void *stream = nullptr) {
    halo_stale stale{};
    detail::audits::check_like(on, arrays, like, depth, stream, &stale);
    return stale;
}

} // namespace halo

#endif
