// A real Kokkos.
#include "check.hpp"

#include <Kokkos_Core.hpp>

static_assert(!std::is_convertible_v<Kokkos::View<const int *>, halo::view>);
static_assert(halo::datatype_of<Kokkos::complex<double>> == HALO_TYPE_C128);

namespace {

// A host build of Kokkos has no device space, so this has just the members of a view in one.
struct device_view : Kokkos::View<int *> {
    struct memory_space {
        static const char *name() { return "Cuda"; }
    };
};

void layouts(const halo::context &ctx) {
    const Kokkos::View<int **, Kokkos::LayoutRight> right("right", 5, 6);
    const Kokkos::View<int *[6], Kokkos::LayoutLeft> left("left", 5);
    const Kokkos::View<int ***> whole("whole", 7, 3, 9);
    const auto part = Kokkos::subview(whole, Kokkos::make_pair(1, 6), 2, Kokkos::make_pair(2, 8));
    exercise(ctx, right, right);
    exercise(ctx, left, left);
    exercise(ctx, part, part);
    CHECK(halo::view(part).get()->memory == HALO_MEMORY_HOST);
    CHECK(halo::view(device_view()).get()->memory == HALO_MEMORY_DEVICE);
}

// Four cells on each rank by two columns, with one ghost on each side of the first axis.
template <class View>
void exchange_components(const halo::context &ctx, const View &array) {
    const auto value = [](int cell, int j, int k) { return 100 * ((cell + 8) % 8) + 10 * j + k; };
    const auto for_all = [](auto visit) {
        for (int n = 0; n < 6 * 2 * 3; n++) visit(n / 6, n / 3 % 2, n % 3);
    };
    for_all([&](int i, int j, int k) { array(i, j)[k] = i % 5 ? value(4 * rank + i - 1, j, k) : -1; });
    halo::grid(ctx, {8}, {1}).update(array, 1);
    for_all([&](int i, int j, int k) { CHECK(array(i, j)[k] == value(4 * rank + i - 1, j, k)); });
}

void components(const halo::context &ctx) {
    using triple = Kokkos::Array<double, 3>;
    exchange_components(ctx, Kokkos::View<triple **, Kokkos::LayoutRight>("right", 6, 2));
    // Kokkos 3.4 itself puts all the components of a left layout in one place.
    const Kokkos::View<triple **, Kokkos::LayoutLeft> left("left", 6, 2);
    if (&left(0, 0)[0] == &left(0, 0)[1])
        CHECK_THROWS(exchange_components(ctx, left), HALO_ERR_ARGUMENT, "overlap");
    else
        exchange_components(ctx, left);
    CHECK(halo::view(Kokkos::View<triple>("one")).span().second == sizeof(triple));
    CHECK(halo::view(Kokkos::View<triple *>("none", 0)).span().second == 0);
}

void lifetimes(const halo::context &ctx) {
    const halo::communicator comm(ctx, MPI_COMM_WORLD);
    const Kokkos::View<double **> in("in", 3, 2);
    halo::request requests[2];
    requests[0] = comm.irecv(Kokkos::subview(in, Kokkos::ALL, 1), other);
    CHECK(in.use_count() == 2);
    {
        const Kokkos::View<double *> out("out", 3);
        Kokkos::deep_copy(out, rank + 0.5);
        requests[1] = comm.isend(out, other);
        CHECK(out.use_count() == 2);
    }
    halo::wait_all(requests);
    CHECK(in.use_count() == 1 && in(2, 1) == other + 0.5 && in(2, 0) == 0);

    const Kokkos::View<double> sum("sum");
    comm.allreduce(1.5, sum, MPI_SUM);
    CHECK(sum() == 3);
}

} // namespace

int main() {
    return run([](const halo::context &ctx) {
        const Kokkos::ScopeGuard kokkos;
        layouts(ctx);
        components(ctx);
        lifetimes(ctx);
    });
}
