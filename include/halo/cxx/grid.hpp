/**
 * @file
 * Grids. See grid.h and patches.h.
 */
#ifndef HALO_CXX_GRID_HPP
#define HALO_CXX_GRID_HPP

#include <halo/cxx/context.hpp>

namespace halo {

/** Cells, with one number for each axis. */
struct box {
    std::vector<int64_t> first; /**< The lowest cell. */
    std::vector<int64_t> count; /**< The size. */
};

/** A block of a grid of patches. */
struct patch_box {
    int patch; /**< The patch. */
    box cells; /**< Within it. */
};

/** Two nodes that span a piece of a patch's face. */
struct node_range {
    std::vector<int64_t> first; /**< One corner. */
    std::vector<int64_t> last;  /**< The opposite one. */
};

/** @cond */
namespace detail {
struct audits;
struct moves;
} // namespace detail
/** @endcond */

/** Ghost layers below and above a block. */
class widths {
public:
    /** The same on every side. */
    widths(int all) : all_(all) {}

    /** One number for each axis, for both sides. Its type is deduced, so that `{{lo}, {hi}}` is not taken for it. */
    template <class Number, class = decltype(int{std::declval<Number>()})>
    widths(std::initializer_list<Number> both) : widths(std::vector<int>(both.begin(), both.end())) {}

    /** One number for each axis. No `hi` means `lo`. */
    widths(std::vector<int> lo, std::vector<int> hi = {}) : lo_(std::move(lo)), hi_(std::move(hi)), listed_(true) {}

private:
    friend struct detail::audits;
    friend struct detail::moves;
    friend class field;
    friend class grid;
    friend class pattern;
    friend class plan;

    std::vector<int> lo(size_t ndim) const { return listed_ ? lo_ : std::vector<int>(ndim, all_); }
    const std::vector<int> &hi() const { return hi_; }

    int all_ = 0;
    std::vector<int> lo_, hi_;
    bool listed_ = false;
};

/** One array, or one for each block, in braces or in a `std::vector<halo::view>`. */
class views {
    // Merely asking whether a list of views is an array would not compile.
    template <class Array>
    static constexpr bool is_array =
        std::conjunction_v<std::negation<std::is_same<std::decay_t<Array>, std::vector<view>>>,
                           std::is_convertible<Array, view>>;

public:
    /** None, on a rank with no blocks. */
    views() = default;

    /** One array. */
    template <class Array, std::enable_if_t<is_array<Array>, int> = 0>
    views(Array &&array)
        : views({view(std::forward<Array>(array))}) {} // NOLINT(bugprone-forwarding-reference-overload)

    /** Several. */
    views(std::initializer_list<view> list) {
        for (const view &each : list) add(each);
    }

    /** Several. */
    views(const std::vector<view> &list) {
        for (const view &each : list) add(each);
    }

    /** As C takes them. */
    const std::vector<halo_view> &get() const noexcept { return views_; }

private:
    void add(const view &each) {
        views_.push_back(each.get() ? *each.get() : halo_view{});
        if (each.owner()) owners_.push_back(each.owner());
    }

    std::vector<halo_view> views_;
    std::vector<std::shared_ptr<const void>> owners_; // a temporary array has moved into its view
};

/** Owns a ::halo_grid. Its creation is *collective*. */
class grid {
public:
    /** No grid. */
    grid() = default;

    /** See halo_grid_create_ordered(). */
    grid(const context &ctx, const std::vector<int64_t> &cells, const std::vector<int> &periodic,
         const std::vector<int> &ranks = {}, halo_order order = HALO_ORDER_C) {
        detail::lengths of;
        const int *wraps = of("periodic", periodic, cells.size()), *split = of("ranks", ranks, cells.size(), true);
        of.share();
        create(halo_grid_create_ordered, ctx, cells, wraps, split, order);
    }

    /** See halo_grid_create_blocks(). */
    static grid of_blocks(const context &ctx, const std::vector<int64_t> &cells, const std::vector<int> &periodic,
                          const std::vector<box> &blocks) {
        detail::lengths of;
        const int *wraps = of("periodic", periodic, cells.size());
        std::vector<int64_t> first, count;
        for (const box &block : blocks) {
            if (!of("first", block.first, cells.size()) || !of("count", block.count, cells.size())) break;
            first.insert(first.end(), block.first.begin(), block.first.end());
            count.insert(count.end(), block.count.begin(), block.count.end());
        }
        of.share();
        grid result;
        result.create(halo_grid_create_blocks, ctx, cells, wraps, static_cast<int>(blocks.size()), first.data(),
                      count.data());
        return result;
    }

    /** See halo_grid_preview(). */
    static box preview(const std::vector<int64_t> &cells, const std::vector<int> &periodic, int nranks,
                       int ranks_per_node, int rank, const std::vector<int> &ranks = {},
                       halo_order order = HALO_ORDER_C) {
        detail::lengths of;
        const int *wraps = of("periodic", periodic, cells.size()), *split = of("ranks", ranks, cells.size(), true);
        of.raise();
        box block{cells, cells};
        check(halo_grid_preview(static_cast<int>(cells.size()), cells.data(), wraps, split, order, nranks,
                                ranks_per_node, rank, block.first.data(), block.count.data()));
        return block;
    }

    /** See halo_grid_create_patches(). `cells` holds the size of each patch. */
    static grid of_patches(const context &ctx, const std::vector<std::vector<int64_t>> &cells) {
        detail::lengths of;
        const patch_list all(of, cells);
        of.share();
        return made_by(all.ndim, halo_grid_create_patches, ctx.get(), all.axes(), all.count, all.cells.data());
    }

    /** See halo_grid_create_patch_blocks(). */
    static grid of_patch_blocks(const context &ctx, const std::vector<std::vector<int64_t>> &cells,
                                const std::vector<patch_box> &blocks) {
        detail::lengths of;
        const patch_list all(of, cells);
        std::vector<int> patch;
        std::vector<int64_t> first, count;
        for (const patch_box &block : blocks) {
            patch.push_back(block.patch);
            append(of, "first", block.cells.first, all.ndim, first);
            append(of, "count", block.cells.count, all.ndim, count);
        }
        of.share();
        return made_by(all.ndim, halo_grid_create_patch_blocks, ctx.get(), all.axes(), all.count, all.cells.data(),
                       static_cast<int>(patch.size()), patch.data(), first.data(), count.data());
    }

    /** See halo_grid_create_cube(). */
    static grid cube(const context &ctx, int64_t n) { return made_by(size_t{2}, halo_grid_create_cube, ctx.get(), n); }

    /** See halo_grid_preview_patches(). */
    static std::vector<patch_box> preview_patches(const std::vector<std::vector<int64_t>> &cells, int nranks,
                                                  int rank) {
        detail::lengths of;
        const patch_list all(of, cells);
        of.raise();
        std::vector<int> patch(cells.size());
        std::vector<int64_t> first = all.cells, count = all.cells;
        int nblocks = 0;
        check(halo_grid_preview_patches(all.axes(), all.count, all.cells.data(), nranks, rank, &nblocks, patch.data(),
                                        first.data(), count.data()));
        std::vector<patch_box> blocks(static_cast<size_t>(nblocks));
        for (size_t i = 0; i < blocks.size(); i++) {
            const int64_t *low = &first[i * all.ndim], *size = &count[i * all.ndim];
            blocks[i] = {patch[i], {{low, low + all.ndim}, {size, size + all.ndim}}};
        }
        return blocks;
    }

    /** The handle of C's. */
    halo_grid *get() const noexcept { return handle_.get(); }

    /** See halo_grid_add_fold(). */
    void add_fold(int axis, halo_side side, int along, halo_pivot pivot) {
        check(halo_grid_add_fold(get(), axis, side, along, pivot));
    }

    /** See halo_grid_add_join(). */
    void add_join(int patch, const node_range &range, int donor, const node_range &donor_range,
                  const std::vector<int> &transform) {
        detail::lengths of;
        std::vector<int64_t> nodes, donor_nodes;
        append(of, "range.first", range.first, ndim_, nodes);
        append(of, "range.last", range.last, ndim_, nodes);
        append(of, "donor_range.first", donor_range.first, ndim_, donor_nodes);
        append(of, "donor_range.last", donor_range.last, ndim_, donor_nodes);
        const int *turn = of("transform", transform, ndim_);
        of.raise();
        check(halo_grid_add_join(get(), patch, nodes.data(), donor, donor_nodes.data(), turn));
    }

    /** See halo_grid_join_cube(). */
    void join_cube() { check(halo_grid_join_cube(get())); }

    /** See halo_grid_patch_count(). */
    int patch_count() const { return detail::output_of<int>(halo_grid_patch_count, get()); }

    /** See halo_grid_patch_cells(). */
    std::vector<int64_t> patch_cells(int patch) const {
        std::vector<int64_t> result(ndim_);
        check(halo_grid_patch_cells(get(), patch, result.data()));
        return result;
    }

    /** See halo_grid_block_patch(). */
    int block_patch(int index = 0) const { return detail::output_of<int>(halo_grid_block_patch, get(), index); }

    /** See halo_grid_patch_owner(). */
    int patch_owner(int patch, const std::vector<int64_t> &cell) const {
        detail::lengths of;
        const int64_t *place = of("cell", cell, ndim_);
        of.raise();
        return detail::output_of<int>(halo_grid_patch_owner, get(), patch, place);
    }

    /** The number of axes. */
    size_t ndim() const noexcept { return ndim_; }

    /** The cells on each axis. */
    std::vector<int64_t> cells() const {
        std::vector<int64_t> result(ndim_);
        check(halo_grid_shape(get(), nullptr, result.data(), nullptr));
        return result;
    }

    /** 0 or 1 for each axis. */
    std::vector<int> periodic() const {
        std::vector<int> result(ndim_);
        check(halo_grid_shape(get(), nullptr, nullptr, result.data()));
        return result;
    }

    /** See halo_grid_block_count(). */
    int block_count() const { return detail::output_of<int>(halo_grid_block_count, get()); }

    /** See halo_grid_block(). */
    box block(int index = 0) const {
        box result{std::vector<int64_t>(ndim_), std::vector<int64_t>(ndim_)};
        check(halo_grid_block(get(), index, result.first.data(), result.count.data()));
        return result;
    }

    /** See halo_grid_owner(). */
    int owner(const std::vector<int64_t> &cell) const {
        detail::lengths of;
        const int64_t *place = of("cell", cell, ndim_);
        of.raise();
        return detail::output_of<int>(halo_grid_owner, get(), place);
    }

    /** See halo_grid_update(). `arrays` holds, for each array in turn, one view per local block. */
    void update(const views &arrays, const widths &width, halo_stencil stencil = HALO_STENCIL_BOX,
                void *stream = nullptr) {
        const int blocks = block_count();
        const size_t each = blocks > 0 ? static_cast<size_t>(blocks) : 1,
                     count = (arrays.get().size() + each - 1) / each;
        const std::vector<int> lo = width.lo(ndim_);
        detail::lengths of;
        const halo_view *all = of("arrays", arrays.get(), count * each);
        const int *below = of("lo", lo, ndim_), *above = of("hi", width.hi(), ndim_, true);
        of.share();
        check(halo_grid_update(get(), static_cast<int>(count), all, below, above, stencil, stream));
    }

private:
    static void append(detail::lengths &of, const char *name, const std::vector<int64_t> &numbers, size_t ndim,
                       std::vector<int64_t> &all) {
        if (of(name, numbers, ndim)) all.insert(all.end(), numbers.begin(), numbers.end());
    }

    // The sizes of patches, as C takes them.
    struct patch_list {
        patch_list(detail::lengths &of, const std::vector<std::vector<int64_t>> &sizes)
            : ndim(sizes.empty() ? 1 : sizes[0].size()), count(static_cast<int>(sizes.size())) {
            for (const std::vector<int64_t> &size : sizes) append(of, "cells", size, ndim, cells);
        }
        int axes() const { return static_cast<int>(ndim); }

        size_t ndim;
        int count;
        std::vector<int64_t> cells;
    };

    template <class Call, class... Arguments>
    static grid made_by(size_t ndim, Call call, Arguments... arguments) {
        grid result;
        result.handle_.reset(detail::output_of<halo_grid *>(call, arguments...));
        result.ndim_ = ndim;
        return result;
    }

    friend struct detail::moves;

    template <class Call, class... Arguments>
    void create(Call call, const context &ctx, const std::vector<int64_t> &cells, Arguments... arguments) {
        const int ndim = static_cast<int>(cells.size());
        handle_.reset(detail::output_of<halo_grid *>(call, ctx.get(), ndim, cells.data(), arguments...));
        ndim_ = cells.size();
    }

    detail::handle<halo_grid, halo_grid_destroy> handle_;
    size_t ndim_ = 0;
};

} // namespace halo

#endif
