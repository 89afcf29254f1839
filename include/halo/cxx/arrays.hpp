/**
 * @file
 * The arrays that halo::view_traits knows. Each is recognised by its members, so none of their headers is needed.
 */
#ifndef HALO_CXX_ARRAYS_HPP
#define HALO_CXX_ARRAYS_HPP

#include <halo/cxx/view.hpp>

#include <iterator>
#include <string_view>

/** @cond */
namespace halo::detail {

template <class A, class = void>
inline constexpr bool is_kokkos_view = false;
template <class A>
inline constexpr bool is_kokkos_view<A, std::void_t<typename A::memory_space, typename A::array_layout>> = true;

template <class A, class = void>
inline constexpr bool is_mdspan = false;
template <class A>
inline constexpr bool is_mdspan<A, std::void_t<typename A::mapping_type, typename A::accessor_type>> =
    !is_kokkos_view<A>;

template <class A, class = void>
inline constexpr bool is_range = false;
template <class A>
inline constexpr bool
    is_range<A, std::void_t<decltype(*std::data(std::declval<A &>())), decltype(std::size(std::declval<A &>())),
                            decltype(std::begin(std::declval<A &>()))>> = !is_kokkos_view<A> && !is_mdspan<A>;

template <size_t rank, class T, class Array>
auto view_by_axes(T *data, const Array &array, halo_memory memory) {
    static_assert(rank <= HALO_MAX_DIMS, "a view has at most HALO_MAX_DIMS axes");
    int64_t extent[HALO_MAX_DIMS] = {}, stride[HALO_MAX_DIMS] = {};
    if constexpr (rank > 0) {
        for (size_t axis = 0; axis < rank; axis++) {
            extent[axis] = static_cast<int64_t>(array.extent(axis));
            stride[axis] = static_cast<int64_t>(array.stride(axis));
        }
    }
    return strided(data, static_cast<int>(rank), extent, stride, memory);
}

template <class A>
struct known_array<A, std::enable_if_t<is_mdspan<A>>> {
    static auto view(const A &array) {
        static_assert(A::is_always_strided(), "halo needs an mdspan whose layout has strides");
        static_assert(std::is_same_v<typename A::reference, typename A::element_type &> &&
                          std::is_pointer_v<typename A::data_handle_type>,
                      "halo needs an mdspan whose accessor gives plain references through a pointer");
        // A mapping need not put its first element at the handle.
        const auto first = array.empty() ? 0 : origin(array, std::make_index_sequence<A::rank()>());
        return view_by_axes<A::rank()>(array.data_handle() + first, array, HALO_MEMORY_AUTO);
    }

private:
    template <size_t... axis>
    static auto origin(const A &array, std::index_sequence<axis...>) {
        return array.mapping()(static_cast<typename A::index_type>(0 * axis)...);
    }
};

// Pinned memory belongs to whichever side the view's execution space works on.
inline halo_memory kokkos_memory(std::string_view space, std::string_view executor) {
    if (space.find("HostPinned") != std::string_view::npos) space = executor;
    if (space == "Host" || space == "HBW") return HALO_MEMORY_HOST;
    if (space.substr(0, 4) == "Cuda" || space.substr(0, 3) == "HIP") return HALO_MEMORY_DEVICE;
    if (space == "Anonymous") return HALO_MEMORY_AUTO;
    throw error(HALO_ERR_UNSUPPORTED, "halo cannot reach the Kokkos memory space " + std::string(space));
}

template <class Layout, class = void>
inline constexpr bool is_tiled = false;
template <class Layout>
inline constexpr bool is_tiled<Layout, std::void_t<decltype(Layout::outer_pattern)>> = true;

template <class T, class = void>
inline constexpr bool has_fixed_size = false;
template <class T>
inline constexpr bool has_fixed_size<T, std::void_t<std::integral_constant<size_t, T::size()>>> = true;

template <class A>
struct known_array<A, std::enable_if_t<is_kokkos_view<A>>> {
    static constexpr bool shared = true;

    static auto view(const A &array) {
        static_assert(!is_tiled<typename A::array_layout>, "halo needs a Kokkos layout that has strides");
        const halo_memory memory = kokkos_memory(A::memory_space::name(), A::execution_space::memory_space::name());
        if constexpr (std::is_same_v<decltype(array.data()), typename A::value_type *>)
            return view_by_axes<A::traits::rank>(array.data(), array, memory);
        else
            return view_of_components(array, memory, std::make_index_sequence<A::traits::rank>());
    }

private:
    // Kokkos may take each Kokkos::Array apart, and its strides then say nothing of where the components are. The
    // mapping does, and unlike the view it answers for device memory too. The components become the last axis.
    template <size_t... axis>
    static auto view_of_components(const A &array, halo_memory memory, std::index_sequence<axis...>) {
        static_assert(has_fixed_size<typename A::value_type>,
                      "Kokkos keeps these elements in a way of their own: describe them with halo::strided");
        constexpr size_t rank = sizeof...(axis);
        const int64_t extent[] = {static_cast<int64_t>(array.extent(axis))..., A::value_type::size()};
        const auto one_along = [&](size_t moved) {
            return &array.impl_map().reference(size_t{axis == moved}...)[size_t{moved == rank}];
        };
        const bool empty = !array.data() || array.size() == 0;
        const auto first = empty ? array.data() : one_along(rank + 1);
        int64_t stride[rank + 1] = {};
        for (size_t each = 0; each <= rank && !empty; each++)
            if (extent[each] > 1) stride[each] = one_along(each) - first;
        return strided(first, int{rank + 1}, extent, stride, memory);
    }
};

// What iterating over a range gives, or void if it cannot be done, as for a matrix of Eigen's.
template <class Range, class = void>
struct visited {
    using type = void;
};
template <class Range>
struct visited<Range, std::void_t<decltype(*std::begin(std::declval<Range &>()))>> {
    using type = decltype(*std::begin(std::declval<Range &>()));
};

template <class A, class = void>
inline constexpr bool has_outer_stride = false;
template <class A>
inline constexpr bool has_outer_stride<A, std::void_t<decltype(std::declval<A &>().outerStride())>> = true;

// data() and size() do not make a range contiguous: a row of a column-major matrix may have both.
template <class A>
struct known_array<A, std::enable_if_t<is_range<A>>> {
    template <class Range>
    static auto view(Range &range) {
        using item = typename visited<Range>::type;
        using element = std::decay_t<decltype(*std::data(range))>;
        static_assert(std::is_void_v<item> || std::is_convertible_v<item, element> || std::is_reference_v<item>,
                      "the size of this array does not count its elements: describe it with halo::strided");
        const auto extent = static_cast<int64_t>(std::size(range));
        int64_t stride = 1;
        if constexpr (std::is_lvalue_reference_v<item> && std::is_same_v<std::decay_t<item>, element>) {
            const auto place = [&](int64_t i) {
                return std::addressof(*std::next(std::begin(range), i)) - std::data(range);
            };
            if (extent > 1 && place(extent - 1) != extent - 1) stride = place(1);
            if (extent > 1 && (place(0) != 0 || place(extent - 1) != (extent - 1) * stride)) refuse();
        } else if constexpr (has_outer_stride<Range>) {
            if (range.innerStride() != 1 || (range.outerSize() > 1 && range.outerStride() != range.innerSize()))
                refuse();
        }
        return strided(std::data(range), 1, &extent, &stride);
    }

private:
    [[noreturn]] static void refuse() {
        throw error(HALO_ERR_ARGUMENT, "the array is not contiguous: describe it with halo::strided");
    }
};

template <class A>
struct known_array<A, std::enable_if_t<std::is_arithmetic_v<A> || is_complex<A>::value>> {
    template <class Number>
    static auto view(Number &number) {
        return strided(&number, 0, nullptr, nullptr, HALO_MEMORY_HOST);
    }
};

} // namespace halo::detail
/** @endcond */

#endif
