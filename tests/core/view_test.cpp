#include "support/catch.hpp"

#include <halo/view.h>
#include <vector>

namespace {

using Index = std::vector<int64_t>;

double cells[2 * 3 * 4];

halo_view dense(const Index &extent, halo_order order = HALO_ORDER_C, halo_datatype type = HALO_TYPE_F64) {
    return halo_view_dense(cells, type, static_cast<int>(extent.size()), extent.data(), order);
}

Index extents(const halo_view &view) {
    return {view.extent, view.extent + view.ndim};
}

Index strides(const halo_view &view) {
    return {view.stride, view.stride + view.ndim};
}

Index span(const halo_view &view) {
    int64_t offset = 1, bytes = -1;
    REQUIRE_OK(halo_view_span(&view, &offset, &bytes));
    return {offset, bytes};
}

bool contiguous(const halo_view &view) {
    int answer = -1;
    REQUIRE_OK(halo_view_is_contiguous(&view, &answer));
    return answer == 1;
}

void require_invalid(const halo_view &view, const char *words) {
    int64_t offset = 7, bytes = 7;
    REQUIRE_FAILS(halo_view_span(&view, &offset, &bytes), HALO_ERR_ARGUMENT, words);
    REQUIRE((offset == 7 && bytes == 7));
}

} // namespace

TEST_CASE("The layout of a view never changes") {
    REQUIRE(Index{offsetof(halo_view, type), offsetof(halo_view, memory), offsetof(halo_view, ndim),
                  offsetof(halo_view, extent), offsetof(halo_view, stride),
                  sizeof(halo_view)} == Index{8, 12, 16, 24, 88, 152});
}

TEST_CASE("A dense view has the strides of its order") {
    REQUIRE(strides(dense({2, 3, 4})) == Index{96, 32, 8});
    REQUIRE(strides(dense({2, 3, 4}, HALO_ORDER_FORTRAN, HALO_TYPE_I16)) == Index{2, 4, 12});
    REQUIRE(dense({2}).memory == HALO_MEMORY_AUTO);
    REQUIRE(span(dense({})) == Index{0, 8});
    REQUIRE(span(dense({3, 0})) == Index{0, 0});
}

TEST_CASE("A slice takes every step-th element, forwards or backwards") {
    const halo_view odd = halo_view_slice(dense({2, 3, 4}), 2, 1, 2, 2);
    REQUIRE((odd.data == &cells[1] && extents(odd) == Index{2, 3, 2} && strides(odd) == Index{96, 32, 16}));
    const halo_view back = halo_view_slice(odd, 1, 2, 3, -1);
    REQUIRE((back.data == &cells[9] && strides(back) == Index{96, -32, 16}));
    REQUIRE(span(back) == Index{-64, 184});
    REQUIRE(span(halo_view_slice(dense({4}), 0, 4, 0, 1)) == Index{0, 0});
    REQUIRE(span(halo_view_slice(dense({4}), 0, 3, 1, INT64_MAX)) == Index{0, 8});
}

TEST_CASE("A slice of a view without data has none either") {
    halo_view view = dense({4});
    view.data = nullptr;
    REQUIRE(halo_view_slice(view, 0, 2, 2, 1).data == nullptr);
}

TEST_CASE("A permutation makes old axis axes[i] the new axis i") {
    const int axes[] = {2, 0, 1};
    const halo_view view = halo_view_permute(dense({2, 3, 4}), axes);
    REQUIRE(extents(view) == Index{4, 2, 3});
    REQUIRE(strides(view) == Index{8, 96, 32});
}

TEST_CASE("A view is contiguous if its elements lie side by side in index order") {
    const halo_view all = dense({2, 3, 4});
    REQUIRE(contiguous(all));
    REQUIRE(contiguous(halo_view_slice(all, 0, 1, 1, -1)));
    REQUIRE(contiguous(dense({1, 5, 1}, HALO_ORDER_FORTRAN)));
    REQUIRE(contiguous(dense({2, 0, 3}, HALO_ORDER_FORTRAN)));
    REQUIRE_FALSE(contiguous(dense({2, 3}, HALO_ORDER_FORTRAN)));
    REQUIRE_FALSE(contiguous(halo_view_slice(all, 1, 0, 2, 1)));
    REQUIRE_FALSE(contiguous(halo_view_slice(dense({4}), 0, 3, 4, -1)));
    REQUIRE_FAILS(halo_view_is_contiguous(&all, nullptr), HALO_ERR_ARGUMENT, "NULL");
}

TEST_CASE("A bad argument gives a view that reports it, with the values") {
    const halo_view all = dense({2, 3, 4});
    const int twice[] = {0, 2, 2}, beyond[] = {0, 1, 7};
    require_invalid(dense({2}, HALO_ORDER_C, halo_datatype(15)), "15");
    require_invalid(dense({2}, halo_order(17)), "17");
    require_invalid(dense(Index(9, 1)), "9 axes");
    require_invalid(dense({2, -3}), "-3");
    require_invalid(dense({int64_t{1} << 40, int64_t{1} << 40}), "overflows");
    require_invalid(halo_view_dense(cells, HALO_TYPE_F64, 1, nullptr, HALO_ORDER_C), "NULL");
    require_invalid(halo_view_slice(all, 3, 0, 1, 1), "axis 3");
    require_invalid(halo_view_slice(all, 0, 0, 1, 0), "step 0");
    require_invalid(halo_view_slice(all, 2, 1, 4, 1), "first 1, count 4");
    require_invalid(halo_view_slice(all, 2, 1, 3, -1), "step -1");
    require_invalid(halo_view_slice(all, 2, 0, -1, 1), "count -1");
    require_invalid(halo_view_slice(all, 2, 1, 3, INT64_MIN), "does not fit");
    require_invalid(halo_view_permute(all, twice), "axis 2 twice");
    require_invalid(halo_view_permute(all, beyond), "axis 7");
    require_invalid(halo_view_permute(all, nullptr), "NULL");
}

TEST_CASE("An invalid view keeps its first cause through slices and permutations") {
    const int axes[] = {0, 0};
    require_invalid(halo_view_permute(halo_view_slice(dense({2, -3}), 0, 0, 1, 0), axes), "-3");
}

TEST_CASE("A view that was filled in by hand is checked") {
    const auto changed = [](void (*change)(halo_view &)) {
        halo_view view = dense({2, 3});
        change(view);
        return view;
    };
    require_invalid(halo_view{}, "type");
    require_invalid(changed([](halo_view &v) { v.reserved = 5; }), "reserved");
    require_invalid(changed([](halo_view &v) { v.memory = halo_memory(9); }), "9");
    require_invalid(changed([](halo_view &v) { v.stride[1] = 1; }), "strides are in bytes");
    require_invalid(changed([](halo_view &v) { v.data = static_cast<char *>(v.data) + 2; }), "not aligned");
    require_invalid(changed([](halo_view &v) { v.stride[0] = INT64_MIN; }), "overflows");
    REQUIRE(span(changed([](halo_view &v) { v.type = HALO_TYPE_C128; })) == Index{0, 56});
}
