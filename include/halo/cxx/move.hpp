/**
 * @file
 * Gather, scatter and pencils. See move.h.
 */
#ifndef HALO_CXX_MOVE_HPP
#define HALO_CXX_MOVE_HPP

#include <halo/cxx/pattern.hpp>

#include <array>

namespace halo {

/** @cond */
struct detail::moves {
    // Only C knows which rank is the root, so it is the one to refuse a wrong number of whole arrays.
    template <class Call, class... Ghosts>
    static void run(Call call, lengths &of, const grid &on, const views &arrays, const views &whole, int root,
                    void *stream, Ghosts... ghosts) {
        const size_t blocks = static_cast<size_t>(on.block_count());
        const halo_view *all = blocks > 0 ? of("arrays", arrays.get(), blocks, true) : nullptr;
        const bool fits = whole.get().size() == static_cast<size_t>(output_of<int>(halo_grid_patch_count, on.get()));
        of.share();
        check(call(on.get(), all, ghosts..., fits ? whole.get().data() : nullptr, root, stream));
    }

    template <class Call>
    static void run(Call call, const grid &on, const views &arrays, const widths &width, const views &whole, int root,
                    void *stream) {
        lengths of;
        const std::vector<int> lo = width.lo(on.ndim());
        const int *below = of("lo", lo, on.ndim()), *above = of("hi", width.hi(), on.ndim(), true);
        run(call, of, on, arrays, whole, root, stream, below, above);
    }

    static void adopt(grid &made, halo_grid *handle) {
        made.handle_.reset(handle);
        made.ndim_ = 3;
    }
};
/** @endcond */

/** See halo_grid_gather(). On other ranks than `root`, `whole` may be `{}`. *Collective.* */
inline void gather(grid &on, const views &arrays, const widths &width, const views &whole, int root = 0,
                   void *stream = nullptr) {
    detail::moves::run(halo_grid_gather, on, arrays, width, whole, root, stream);
}

/** See halo_grid_scatter(). *Collective.* */
inline void scatter(grid &on, const views &arrays, const widths &width, const views &whole, int root = 0,
                    void *stream = nullptr) {
    detail::moves::run(halo_grid_scatter, on, arrays, width, whole, root, stream);
}

/** See halo_grid_gather_like(). *Collective.* */
inline void gather_like(grid &on, const views &arrays, const pattern &like, const views &whole, int root = 0,
                        void *stream = nullptr) {
    detail::lengths of;
    detail::moves::run(halo_grid_gather_like, of, on, arrays, whole, root, stream, like.get());
}

/** See halo_grid_scatter_like(). *Collective.* */
inline void scatter_like(grid &on, const views &arrays, const pattern &like, const views &whole, int root = 0,
                         void *stream = nullptr) {
    detail::lengths of;
    detail::moves::run(halo_grid_scatter_like, of, on, arrays, whole, root, stream, like.get());
}

/** See halo_grid_create_pencils(). *Collective.* */
inline std::array<grid, 3> pencils(const context &ctx, const std::array<int64_t, 3> &cells,
                                   const std::array<int, 3> &periodic = {}, const std::array<int, 2> &ranks = {}) {
    halo_grid *handles[3];
    check(halo_grid_create_pencils(ctx.get(), cells.data(), periodic.data(), ranks.data(), handles));
    std::array<grid, 3> made;
    for (size_t along = 0; along < 3; along++) detail::moves::adopt(made[along], handles[along]);
    return made;
}

} // namespace halo

#endif
