// The handles, their errors, ranges, and an array of the user's.
#include "check.hpp"

#include <array>
#include <complex>

namespace {

// Stored by columns, from the last.
struct matrix {
    std::shared_ptr<int[]> data{new int[30]};
};

struct particle {
    double x;
    int id;
};

using ints = std::vector<int>;
using cells = std::vector<int64_t>;

} // namespace

template <>
struct halo::view_traits<matrix> {
    static constexpr bool shared = true;

    static auto view(const matrix &m) {
        const int64_t extent[] = {5, 6}, stride[] = {1, -5};
        return halo::strided(&m.data[25], 2, extent, stride);
    }
};

namespace {

template <class... Handle>
constexpr bool move_only = ((std::is_nothrow_move_assignable_v<Handle> && !std::is_copy_constructible_v<Handle>)&&...);

static_assert(move_only<halo::context, halo::grid, halo::plan, halo::request>);
static_assert(!std::is_convertible_v<const ints &, halo::view> &&
              std::is_convertible_v<const ints &, halo::const_view>);
static_assert(!std::is_convertible_v<int *, halo::const_view>);
static_assert(halo::datatype_of<std::complex<float>> == HALO_TYPE_C64 && halo::datatype_of<uint16_t> == HALO_TYPE_U16);

void arrays(const halo::context &ctx) {
    const matrix m;
    exercise(ctx, m, [&](int i, int j) -> int & { return m.data[25 + i - 5 * j]; });
    const halo::views kept(m);
    CHECK(m.data.use_count() == 2);
    CHECK(halo::view(m).owner() != nullptr);
    int built_in[5][6];
    exercise(ctx, halo::view(built_in), [&](int i, int j) -> int & { return built_in[i][j]; });
    const halo::memory<int> memory = ctx.allocate<int>(30);
    exercise(ctx, halo::dense(memory.get(), {6, 5}).permute({1, 0}),
             [&](int i, int j) -> int & { return memory[i + 5 * j]; });

    std::array<int, 5> column{};
    ctx.copy(column, halo::view(built_in).slice(1, 2, 1));
    CHECK(column[4] == built_in[4][2] && !halo::view(built_in).slice(1, 2, 1).is_contiguous());
}

void messages(const halo::context &ctx) {
    const halo::communicator comm(ctx, MPI_COMM_WORLD);
    std::vector<particle> in(3, {0, -1});
    halo::request sent = comm.isend(std::vector<particle>(2, {0.5, rank}), other, 4);
    CHECK(comm.recv(in, MPI_ANY_SOURCE, MPI_ANY_TAG).MPI_TAG == 4 && in[1].id == other && in[2].id == -1);
    while (!sent.test()) continue;

    ints two(2), four(4);
    comm.sendrecv(ints{rank, 7}, other, 0, two, other, 0, 1);
    CHECK(two == ints{other, 0});
    comm.gather(two, four, 0);
    comm.iscatter(four, two, 0).wait();
    CHECK(two == ints{other, 0} && (rank == 1 || four == ints{1, 0, 0, 0}));
    comm.alltoall({}, two);
    CHECK(two == ints{other, 0});
    std::complex<double> sum;
    comm.reduce(std::complex<double>(1, rank), sum, MPI_SUM, 1);
    CHECK(rank == 0 || sum == std::complex<double>(2, 1));

    // The receive is never matched, and must not hold up the exception.
    CHECK_THROWS(const halo::request pending = comm.irecv(two, other);
                 comm.send(two, 5), HALO_ERR_ARGUMENT, "halo_message_send: the peer is 5");
}

void grids(const halo::context &ctx) {
    halo::grid grid = halo::grid::of_blocks(ctx, {8}, {0}, {{{4 * rank}, {2}}, {{4 * rank + 2}, {2}}});
    CHECK(grid.block_count() == 2 && grid.block(1).first == cells{4 * rank + 2} && grid.owner({5}) == 1);
    CHECK(grid.cells() == cells{8} && grid.periodic() == ints{0});
    CHECK(halo::grid::preview({8}, {0}, 2, 2, 1).first == cells{4});
    ints low{0, 1, 2, 0}, high{0, 3, 4, 0};
    grid.update({low, high}, 1);
    CHECK(low == ints{4 * rank, 1, 2, 3} && high == ints{2, 3, 4, other});
    ints lower{0, 0, 1, 2, 0}, upper{0, 0, 3, 4, 0};
    const std::vector<halo::view> both{lower, upper};
    grid.update(both, {{2}, {1}});
    CHECK(lower == ints{3 * rank, 4 * rank, 1, 2, 3} && upper == ints{1, 2, 3, 4, other});

    halo::plan plan(ctx);
    const halo::field field = plan.add_field(grid, {low, high}, {1});
    field.set_wall_value(0, HALO_SIDE_LOW, 9);
    field.set_wall(0, HALO_SIDE_HIGH, HALO_WALL_MIRROR_ODD);
    CHECK(field.rim().size() > 0 && field.interior().count == cells{0});
    plan.set_name("line");
    plan.commit();
    field.rebind({high, low});
    plan.start();
    while (!plan.test()) continue;
    plan.finish();
    CHECK(rank == 0 ? high[0] == 9 : low[3] == -2);
    CHECK(plan.stat_summary(HALO_STAT_EXCHANGES).min == 1 && plan.describe().find("line") != std::string::npos);
}

// Two cells on each rank, then a hole.
void records(const halo::context &ctx) {
    struct cell {
        double density, energy, speed;
        bool operator==(const cell &c) const { return density == c.density && energy == c.energy && speed == c.speed; }
    };
    const cell own{1, 2, 3}, wall{0.1, 0, -7}, land{-0.3, 1e9, 0};
    const halo::grid grid = halo::grid::of_blocks(ctx, {5}, {0}, {{{2 * rank}, {2}}});
    std::vector<cell> u{{}, own, own, {}};
    halo::plan plan(ctx), wrong(ctx);
    const halo::field field = plan.add_field(grid, u, 1);
    field.set_wall_value(0, HALO_SIDE_LOW, wall);
    field.set_hole(land);
    plan.commit();
    plan.exchange();
    CHECK(u == std::vector<cell>{rank == 0 ? wall : own, own, own, rank == 0 ? own : land});
    const halo::field other_type = wrong.add_field(grid, u, 1);
    CHECK_THROWS(other_type.set_hole(std::array<char, 5>{}), HALO_ERR_ARGUMENT, "records have 24");
    halo::count_errors_from(1);
    CHECK_THROWS(other_type.set_wall_value(3, HALO_SIDE_LOW, wall), HALO_ERR_ARGUMENT, "field 1: `axis` is 4");
    halo::count_errors_from(0);
}

void lists(const halo::context &ctx) {
    ints numbered{rank + 5, 0}, listed{1, 2, 3, 0}, face{0, 0};
    halo::plan plan(ctx);
    plan.add_numbered(numbered, {rank}, {other});
    plan.add_list(listed).add_send(other, 0, ints{2, 0});
    plan.add_recv(face, other);
    plan.commit();
    plan.exchange();
    CHECK(numbered[1] == other + 5 && face == ints{3, 1} && plan.fields().size() == 3);
}

void rebinding(const halo::context &ctx) {
    int from[2][2] = {}, to[2][2] = {{rank, 5}, {-1, -1}};
    halo::plan plan(ctx);
    plan.add_send(from[0], other);
    plan.add_recv(from[1], other);
    plan.commit();
    CHECK_THROWS(plan.rebind_array(from, halo::view(to).permute({1, 0})), HALO_ERR_ARGUMENT, "strides of `from`");
    plan.rebind_array(from, to);
    plan.exchange();
    CHECK(to[1][0] == other && to[1][1] == 5 && from[1][1] == 0);

    int a[1] = {10 + rank}, b[1] = {20 + rank};
    halo::plan shift(ctx);
    shift.add_send(a, other);
    shift.add_recv(b, other);
    shift.commit();
    CHECK_THROWS(shift.rebind_arrays({a, b}, {b}), HALO_ERR_ARGUMENT, "`to` has 1");
    CHECK_THROWS(shift.rebind_arrays({a, b}, {b, to}), HALO_ERR_ARGUMENT, "strides of `from`");
    shift.rebind_arrays({a, b}, {b, a});
    shift.exchange();
    CHECK(a[0] == 20 + other && b[0] == 20 + rank);
}

// The elements of an array at the given places, with the members of a contiguous range.
struct selection {
    struct iterator : std::vector<int>::const_iterator {
        int *values;
        int &operator*() const { return values[std::vector<int>::const_iterator::operator*()]; }
    };
    int *data() const { return values; }
    size_t size() const { return places.size(); }
    iterator begin() const { return {places.begin(), values}; }
    int *values;
    std::vector<int> places;
};

// A block of a matrix, as Eigen shows it.
struct matrix_block {
    int *data() const { return values; }
    size_t size() const { return 4; }
    void begin() const {}
    int innerSize() const { return 2; }
    int outerSize() const { return 2; }
    int innerStride() const { return 1; }
    int outerStride() const { return pitch; }
    int *values, pitch;
};

void ranges_with_gaps() {
    int values[9] = {};
    CHECK(halo::view(selection{values, {0, 3, 6}}).get()->stride[0] == 3 * sizeof(int));
    CHECK_THROWS(halo::view(selection{values, {0, 1, 3, 4}}), HALO_ERR_ARGUMENT, "not contiguous");
    CHECK(halo::view(matrix_block{values, 2}).is_contiguous());
    CHECK_THROWS(halo::view(matrix_block{values, 3}), HALO_ERR_ARGUMENT, "not contiguous");
}

// A mistake that only C++ can see reaches every rank, as one of C's does.
void mistakes(const halo::context &ctx) {
    CHECK_THROWS(halo::context(MPI_COMM_WORLD, "log=off,transprot=mpi"), HALO_ERR_ARGUMENT, "transport");
    CHECK_THROWS(halo::grid(ctx, {4, 4}, ints(1 + rank)), HALO_ERR_ARGUMENT, "rank 0: `periodic` has 1");
    CHECK_THROWS(halo::grid::of_blocks(ctx, {4}, {0}, {{{2 * rank}, cells(1 + rank, 2)}}), HALO_ERR_ARGUMENT,
                 "rank 1: `count` has 2");
    halo::grid grid(ctx, {4}, {0});
    std::vector<double> u(4);
    CHECK_THROWS(grid.update(u, ints(1 + rank, 1)), HALO_ERR_ARGUMENT, "rank 1: `lo` has 2");
    if (rank == 1) halo::fail_collective("no input");
    CHECK_THROWS(halo::communicator(ctx, MPI_COMM_WORLD).bcast(u, 0), HALO_ERR_ARGUMENT, "rank 1: no input");
    halo::plan plan(ctx);
    const halo::field field = plan.add_field(grid, u, 1);
    if (rank == 0) CHECK_THROWS(field.set_hole(0), HALO_ERR_ARGUMENT, "type");
    CHECK_THROWS(plan.commit(), HALO_ERR_ARGUMENT, "not of the field's type");
}

} // namespace

int main() {
    return run([](const halo::context &ctx) {
        CHECK(halo::version() == halo_library_version() && halo::options().front().key != nullptr);
        arrays(ctx);
        messages(ctx);
        grids(ctx);
        records(ctx);
        lists(ctx);
        rebinding(ctx);
        ranges_with_gaps();
        mistakes(ctx);
    });
}
