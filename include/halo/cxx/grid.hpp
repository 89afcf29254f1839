/**
 * @file
 * Grids. See grid.h.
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

    /** The handle of C's. */
    halo_grid *get() const noexcept { return handle_.get(); }

    /** See halo_grid_add_fold(). */
    void add_fold(int axis, halo_side side, int along, halo_pivot pivot) {
        check(halo_grid_add_fold(get(), axis, side, along, pivot));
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
