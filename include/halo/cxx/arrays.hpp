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

template <class A>
struct known_array<A, std::enable_if_t<is_kokkos_view<A>>> {
    static constexpr bool shared = true;

    static auto view(const A &array) {
        const halo_memory memory = kokkos_memory(A::memory_space::name(), A::execution_space::memory_space::name());
        return view_by_axes<A::traits::rank>(array.data(), array, memory);
    }
};

template <class A>
struct known_array<A, std::enable_if_t<is_range<A>>> {
    template <class Range>
    static auto view(Range &range) {
        const int64_t extent = static_cast<int64_t>(std::size(range)), stride = 1;
        return strided(std::data(range), 1, &extent, &stride);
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
