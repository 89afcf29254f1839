/**
 * @file
 * Fields. See field.h and list.h.
 */
#ifndef HALO_CXX_FIELD_HPP
#define HALO_CXX_FIELD_HPP

#include <halo/cxx/grid.hpp>

#include <iterator>

namespace halo {

/** @cond */
namespace detail {

template <class Indices>
constexpr halo_datatype index_type() {
    using index = std::decay_t<decltype(*std::data(std::declval<const Indices &>()))>;
    static_assert(std::is_integral_v<index> && (sizeof(index) == 4 || sizeof(index) == 8),
                  "indices have 32 or 64 bits");
    return sizeof(index) == 4 ? HALO_TYPE_I32 : HALO_TYPE_I64;
}

template <class Indices>
int64_t length(const Indices &indices) {
    return static_cast<int64_t>(std::size(indices));
}

} // namespace detail
/** @endcond */

/** Refers to a ::halo_field, which its plan owns. */
class field {
public:
    /** No field. */
    field() = default;

    /** The handle of C's. */
    halo_field *get() const noexcept { return handle_; }

    /** See halo_field_set_name(). */
    void set_name(const std::string &name) const { check(halo_field_set_name(handle_, name.c_str())); }

    /** See halo_field_rebind(). */
    void rebind(const views &arrays) const {
        detail::lengths of;
        const halo_view *all = of("arrays", arrays.get(), nviews_, true);
        of.raise();
        check(halo_field_rebind(handle_, all));
    }

    /** See halo_field_interior(). */
    box interior(int block = 0) const {
        int64_t first[HALO_MAX_DIMS], count[HALO_MAX_DIMS];
        check(halo_field_interior(handle_, block, first, count));
        return box_at(first, count);
    }

    /** See halo_field_rim(). */
    std::vector<box> rim(int block = 0) const {
        int64_t first[2 * HALO_MAX_DIMS * HALO_MAX_DIMS], count[2 * HALO_MAX_DIMS * HALO_MAX_DIMS];
        int nboxes = 0;
        check(halo_field_rim(handle_, block, &nboxes, first, count));
        std::vector<box> boxes(static_cast<size_t>(nboxes));
        for (size_t i = 0; i < boxes.size(); i++) boxes[i] = box_at(first + i * ndim_, count + i * ndim_);
        return boxes;
    }

    /** See halo_field_ready(). */
    void ready(int64_t first, int64_t count = 1, int block = 0) const {
        check(halo_field_ready(handle_, block, first, count));
    }

    /** See halo_field_await(). */
    void await(int64_t first, int64_t count = 1, int block = 0) const {
        check(halo_field_await(handle_, block, first, count));
    }

    /** See halo_field_set_depth(). */
    void set_depth(const widths &depth) const {
        const std::vector<int> lo = depth.lo(ndim_);
        detail::lengths of;
        const int *below = of("lo", lo, ndim_), *above = of("hi", depth.hi(), ndim_, true);
        of.raise(plan_);
        check(halo_field_set_depth(handle_, below, above));
    }

    /** See halo_field_add_direction(). No `components` means all. */
    void add_direction(const std::vector<int> &direction, const std::vector<int> &components = {}) const {
        detail::lengths of;
        const int *way = of("direction", direction, ndim_);
        of.raise(plan_);
        check(halo_field_add_direction(handle_, way, static_cast<int>(components.size()),
                                       components.empty() ? nullptr : components.data()));
    }

    /** See halo_field_set_wall(), for a wall that has no value. */
    void set_wall(int axis, halo_side side, halo_wall wall) const {
        check(halo_field_set_wall(handle_, axis, side, wall, nullptr));
    }

    /** A wall that has a value. That has exactly the field's type, which for a constant may be a structure. */
    template <class T>
    void set_wall_value(int axis, halo_side side, const T &value, halo_wall wall = HALO_WALL_CONSTANT) const {
        const void *bytes = element(value);
        check(is_record<T> && wall == HALO_WALL_CONSTANT
                  ? halo_field_set_wall_record(handle_, axis, side, sizeof(T), &value)
                  : halo_field_set_wall(handle_, axis, side, wall, bytes));
    }

    /** See halo_field_set_patch_wall(), for a wall that has no value. */
    void set_patch_wall(int patch, int axis, halo_side side, halo_wall wall) const {
        check(halo_field_set_patch_wall(handle_, patch, axis, side, wall, nullptr));
    }

    /** The same for one that has a value, of exactly the field's type. */
    template <class T>
    void set_patch_wall_value(int patch, int axis, halo_side side, const T &value,
                              halo_wall wall = HALO_WALL_CONSTANT) const {
        static_assert(!is_record<T>, "a record can only be the wall of all patches");
        check(halo_field_set_patch_wall(handle_, patch, axis, side, wall, element(value)));
    }

    /** See halo_field_set_hole(). `value` has exactly the field's type, which may be a structure. */
    template <class T>
    void set_hole(const T &value) const {
        const void *bytes = element(value);
        check(is_record<T> ? halo_field_set_hole_record(handle_, sizeof(T), &value)
                           : halo_field_set_hole(handle_, bytes));
    }

    /** See halo_field_set_shared(). */
    void set_shared(halo_shared shared) const { check(halo_field_set_shared(handle_, shared)); }

    /** See halo_field_set_component(). */
    void set_component(int axis) const { check(halo_field_set_component(handle_, axis)); }

    /** See halo_field_set_source(). */
    void set_source(const field &source) const { check(halo_field_set_source(handle_, source.handle_)); }

    /** See halo_field_set_pair_component(). */
    void set_pair_component(int axis) const { check(halo_field_set_pair_component(handle_, axis)); }

    /** See halo_field_set_antiperiodic(). */
    void set_antiperiodic(int axis) const { check(halo_field_set_antiperiodic(handle_, axis)); }

    /** See halo_field_set_zero_pivots(). */
    void set_zero_pivots() const { check(halo_field_set_zero_pivots(handle_)); }

    /** See halo_field_set_count(). */
    void set_count(int64_t count) const { check(halo_field_set_count(handle_, count)); }

    /** See halo_field_count(). */
    int64_t count() const { return detail::output_of<int64_t>(halo_field_count, handle_); }

    /** See halo_field_add_send(). `indices` is a contiguous range of integers. */
    template <class Indices = std::vector<int64_t>>
    void add_send(int peer, int tag, const Indices &indices) const {
        check(halo_field_add_send(handle_, peer, tag, detail::index_type<Indices>(), detail::length(indices),
                                  std::data(indices)));
    }

    /** See halo_field_add_recv(). */
    template <class Indices = std::vector<int64_t>>
    void add_recv(int peer, int tag, const Indices &indices) const {
        check(halo_field_add_recv(handle_, peer, tag, detail::index_type<Indices>(), detail::length(indices),
                                  std::data(indices)));
    }

private:
    friend class pattern;
    friend class plan;

    box box_at(const int64_t *first, const int64_t *count) const {
        return {std::vector<int64_t>(first, first + ndim_), std::vector<int64_t>(count, count + ndim_)};
    }

    template <class T>
    static constexpr bool is_record = datatype_of<T> == HALO_TYPE_BYTE && sizeof(T) > 1;

    template <class T>
    const void *element(const T &value) const {
        static_assert(!is_record<T> || std::is_trivially_copyable_v<T>, "a record is copied as bytes");
        if (has_type_ && datatype_of<T> != type_)
            detail::lengths{"the value is not of the field's type; convert it"}.raise(plan_);
        // A rank with no cells knows no type, and C must find enough bytes for any.
        static constexpr int64_t nothing[2] = {};
        return has_type_ ? static_cast<const void *>(&value) : nothing;
    }

    halo_field *handle_ = nullptr;
    halo_plan *plan_ = nullptr;
    size_t ndim_ = 0, nviews_ = 1;
    halo_datatype type_ = HALO_TYPE_BYTE;
    bool has_type_ = false;
};

} // namespace halo

#endif
