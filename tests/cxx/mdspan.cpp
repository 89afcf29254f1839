// The real std::mdspan, or the CUDA toolkit's.
#include "check.hpp"

#ifdef TEST_CUDA_MDSPAN
#include <cuda/std/array>
#include <cuda/std/mdspan>
namespace md = cuda::std;
#else
#include <array>
#include <mdspan>
namespace md = std;
#endif

using plane = md::dextents<int, 2>;

static_assert(std::is_convertible_v<md::mdspan<const int, plane>, halo::const_view>);
static_assert(!std::is_convertible_v<md::mdspan<const int, plane>, halo::view>);

template <class Span>
void exercise(const halo::context &ctx, Span span) {
    exercise(ctx, span, [&](int i, int j) -> int & { return span[md::array<int, 2>{i, j}]; });
}

int main() {
    return run([](const halo::context &ctx) {
        std::vector<int> memory(120);
        exercise(ctx, md::mdspan<int, plane>(memory.data(), 5, 6));
        exercise(ctx, md::mdspan<int, md::extents<size_t, 5, 6>, md::layout_left>(memory.data()));
        const md::layout_stride::mapping<plane> gaps(plane(5, 6), md::array<int, 2>{3, 20});
        exercise(ctx, md::mdspan<int, plane, md::layout_stride>(memory.data(), gaps));

        int one = rank;
        halo::communicator(ctx, MPI_COMM_WORLD).bcast(md::mdspan<int, md::extents<int>>(&one), 1);
        CHECK(one == 1);
        CHECK(halo::view(md::mdspan<int, plane>(nullptr, 0, 6)).span().second == 0);
    });
}
