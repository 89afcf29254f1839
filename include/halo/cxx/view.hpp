/**
 * @file
 * Views, and the one trait through which any array becomes one.
 */
#ifndef HALO_CXX_VIEW_HPP
#define HALO_CXX_VIEW_HPP

#include <halo/cxx/error.hpp>

#include <type_traits>
#include <utility>
#include <vector>

namespace halo {

/** @cond */
namespace detail {

template <class Array, class = void>
struct known_array {};

template <class T, class = void>
struct is_complex : std::false_type {};

template <class T>
struct is_complex<T, std::void_t<typename T::value_type, decltype(std::declval<const T &>().imag())>>
    : std::bool_constant<std::is_floating_point_v<typename T::value_type> &&
                         sizeof(T) == 2 * sizeof(typename T::value_type)> {};

template <class T>
constexpr halo_datatype find_datatype() {
    constexpr int width = sizeof(T) == 1 ? 0 : sizeof(T) == 2 ? 1 : sizeof(T) == 4 ? 2 : 3;
    if (std::is_integral_v<T> && sizeof(T) <= 8)
        return static_cast<halo_datatype>((std::is_signed_v<T> ? HALO_TYPE_I8 : HALO_TYPE_U8) + width);
    if (std::is_same_v<T, float>) return HALO_TYPE_F32;
    if (std::is_same_v<T, double>) return HALO_TYPE_F64;
    if (is_complex<T>::value && (sizeof(T) == 8 || sizeof(T) == 16))
        return sizeof(T) == 8 ? HALO_TYPE_C64 : HALO_TYPE_C128;
    return HALO_TYPE_BYTE;
}

template <class Traits, class = void>
inline constexpr bool is_shared = false;

template <class Traits>
inline constexpr bool is_shared<Traits, std::void_t<decltype(Traits::shared)>> = Traits::shared;

} // namespace detail
/** @endcond */

/** The type of an element. BYTE stands for a record, which gets one more axis. Specialise it for a half type. */
template <class T>
inline constexpr halo_datatype datatype_of = detail::find_datatype<T>();

/**
 * How an array becomes a view. halo knows `std::mdspan`, `cuda::std::mdspan`, `Kokkos::View`, contiguous ranges and
 * single numbers. For a type of your own, specialise it with:
 * - `static auto view(Array &)`, and the same for a const array, which return halo::strided();
 * - optionally `static constexpr bool shared = true`, if a copy of the array keeps its memory alive.
 */
template <class Array, class Enable = void>
struct view_traits : detail::known_array<Array> {};

/** A ::halo_view that knows whether it may be written, and keeps alive a shared array or a temporary one. */
template <bool Writable>
class basic_view {
    template <class Array>
    using traits = view_traits<std::remove_cv_t<std::remove_reference_t<Array>>>;

    template <class Array>
    using view_type = decltype(traits<Array>::view(std::declval<Array &>()));

public:
    /** No view, where one may be left out. */
    basic_view() = default;

    /** A view of C's. */
    basic_view(const halo_view &view) : view_(view), present_(true) {}

    /** A view that may be written, as one that may not. */
    template <bool Other, std::enable_if_t<Other && !Writable, int> = 0>
    basic_view(const basic_view<Other> &writable)
        : view_(writable.view_), present_(writable.present_), owner_(writable.owner_) {}

    /** Any array that has halo::view_traits. */
    template <class Array, std::enable_if_t<std::is_convertible_v<view_type<Array>, basic_view>, int> = 0>
    basic_view(Array &&array) { // NOLINT(bugprone-forwarding-reference-overload): a view has no traits
        if constexpr (detail::is_shared<traits<Array>> || !std::is_lvalue_reference_v<Array>) {
            const auto kept = std::make_shared<std::remove_reference_t<Array>>(std::forward<Array>(array));
            *this = traits<Array>::view(*kept);
            owner_ = kept;
        } else {
            *this = traits<Array>::view(array);
        }
    }

    /** The view of C's, or NULL for no view. */
    const halo_view *get() const noexcept { return present_ ? &view_ : nullptr; }

    /** See halo_view_slice(). */
    basic_view slice(int axis, int64_t first, int64_t count, int64_t step = 1) const {
        return with(halo_view_slice(view_, axis, first, count, step));
    }

    /** See halo_view_permute(). The bytes of a record may be left out, and stay last. */
    basic_view permute(std::vector<int> axes) const {
        if (view_.ndim < 0) return *this;
        const auto ndim = static_cast<size_t>(view_.ndim);
        if (view_.type == HALO_TYPE_BYTE && axes.size() + 1 == ndim) axes.push_back(view_.ndim - 1);
        detail::lengths of;
        const int *order = of("axes", axes, ndim);
        of.raise();
        return with(halo_view_permute(view_, order));
    }

    /** The same view, with its kind of memory named. */
    basic_view in(halo_memory memory) const {
        halo_view named = view_;
        named.memory = memory;
        return with(named);
    }

    /** The offset and the length, in bytes: see halo_view_span(). */
    std::pair<int64_t, int64_t> span() const {
        std::pair<int64_t, int64_t> range;
        check(halo_view_span(get(), &range.first, &range.second));
        return range;
    }

    /** Whether it needs no packing. */
    bool is_contiguous() const { return detail::output_of<int>(halo_view_is_contiguous, get()) != 0; }

    /** What keeps its array alive, if anything. */
    const std::shared_ptr<const void> &owner() const noexcept { return owner_; }

private:
    template <bool>
    friend class basic_view;

    basic_view with(const halo_view &changed) const {
        basic_view result = *this;
        result.view_ = changed;
        return result;
    }

    halo_view view_{};
    bool present_ = false;
    std::shared_ptr<const void> owner_;
};

using view = basic_view<true>;        /**< What a call writes. A const array does not convert to it. */
using const_view = basic_view<false>; /**< What a call only reads. */

/**
 * A view of `ndim` axes, whose strides are in elements. An element that is itself a built-in array adds its axes, and
 * one of a type that halo lacks adds an axis of bytes.
 */
template <class T>
auto strided(T *data, int ndim, const int64_t extent[], const int64_t stride[], halo_memory memory = HALO_MEMORY_AUTO) {
    using element = std::remove_cv_t<std::remove_all_extents_t<T>>;
    constexpr halo_datatype type = datatype_of<element>;
    static_assert(type != HALO_TYPE_BYTE || std::is_trivially_copyable_v<element>, "elements are copied as bytes");
    static_assert(std::rank_v<T> < 4, "describe such an array by its innermost elements");
    constexpr int ninner = int{std::rank_v<T>} + (type == HALO_TYPE_BYTE);
    int64_t inner[] = {std::extent_v<T, 0>, std::extent_v<T, 1>, std::extent_v<T, 2>, 0};
    inner[std::rank_v<T>] = sizeof(element);

    // Too many axes make the view invalid, which the call that receives it reports.
    halo_view result{const_cast<void *>(static_cast<const void *>(data)), type, memory, ndim + ninner, 0, {}, {}};
    int64_t step = sizeof(T);
    for (int axis = 0; axis < result.ndim && result.ndim <= HALO_MAX_DIMS; axis++) {
        result.extent[axis] = axis < ndim ? extent[axis] : inner[axis - ndim];
        result.stride[axis] = axis < ndim ? stride[axis] *step : step /= result.extent[axis];
    }
    return basic_view<!std::is_const_v<T>>(result);
}

/** A view of an array with no gaps. */
template <class T>
auto dense(T *data, const std::vector<int64_t> &extent, halo_order order = HALO_ORDER_C,
           halo_memory memory = HALO_MEMORY_AUTO) {
    const halo_view unit =
        halo_view_dense(nullptr, HALO_TYPE_BYTE, static_cast<int>(extent.size()), extent.data(), order);
    using result = basic_view<!std::is_const_v<T>>;
    return unit.ndim < 0 ? result(unit) : strided(data, unit.ndim, unit.extent, unit.stride, memory);
}

} // namespace halo

#endif
