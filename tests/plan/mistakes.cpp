// Bad descriptions, and the sentences that they earn.
#include "plan/world.hpp"

extern "C" {
#include "plan/spec/fields.h"
}

#include <climits>

#define REFUSED(call, words) REQUIRE_FAILS(call, HALO_ERR_ARGUMENT, words)

namespace {

constexpr int ones[] = {1, 1, 1};

// Rank `rank` of two, on 8 x 4 cells that are periodic on axis 0.
Domain half(int rank) {
    return split(shape_of({8, 4}, {1, 0}), {2, 1}, rank, 2);
}

halo_status add(World &world, int rank, const halo_view &view, const int staggered[] = nullptr, int64_t grid = 1) {
    return halo_spec_add_grid(world[rank].spec, half(rank).get(), grid, &view, staggered, ones, nullptr,
                              HALO_STENCIL_BOX);
}

halo_status face(World &world, int rank, halo_flow flow, const halo_view &view, int peer, int tag) {
    return halo_spec_add_face(world[rank].spec, flow, &view, peer, tag);
}

halo_status numbered(World &world, int rank, const Numbers &owned, const Numbers &ghosts) {
    const halo_view view = dense(nullptr, {int64_t(owned.size() + ghosts.size())});
    return halo_spec_add_numbered(world[rank].spec, &view, HALO_TYPE_I64, int64_t(owned.size()), owned.data(),
                                  int64_t(ghosts.size()), ghosts.data());
}

} // namespace

TEST_CASE("bad grids are refused") {
    halo_shape shape;
    halo_domain *domain;
    const int64_t cells[] = {8, 0}, huge[] = {int64_t{1} << 40, int64_t{1} << 40};
    REFUSED(halo_shape_init(&shape, 9, cells, ones), "`ndim` is 9");
    REFUSED(halo_shape_init(&shape, 1, nullptr, ones), "`cells` is NULL");
    REFUSED(halo_shape_init(&shape, 1, cells, nullptr), "`periodic` is NULL");
    REFUSED(halo_shape_init(&shape, 2, cells, ones), "axis 1 has 0 cells");
    REFUSED(halo_shape_init(&shape, 1, cells, Ints{2}.data()), "`periodic` is 2 on axis 0");

    const halo_seating six{6, 1, 1, 0, nullptr};
    const auto split_as = [&](const Ints &ranks) {
        return halo_domain_split(&shape, ranks.data(), HALO_ORDER_C, 0, &six, &domain);
    };
    REQUIRE_OK(halo_shape_init(&shape, 2, huge, ones));
    REFUSED(split_as({0, 0}), "overflows");
    shape = shape_of({8, 4}, {1, 0});
    REFUSED(split_as({3, 1}), "(3, 1), whose product is not the 6 ranks");
    REFUSED(split_as({0, 4}), "does not divide the 6 ranks");
    REFUSED(split_as({INT_MAX, INT_MAX}), "is not the 6 ranks");
    REFUSED(split_as({-1, 0}), "-1 on axis 0");

    REFUSED(halo_shape_check_blocks(&shape, -1, cells, cells), "`nblocks` is -1");
    REFUSED(halo_shape_check_blocks(&shape, 1, nullptr, cells), "`first` is NULL");
    REFUSED(halo_shape_check_blocks(&shape, 1, Numbers{0, 2}.data(), Numbers{8, INT64_MAX}.data()), "not fit axis 1");
    std::vector<halo_block> blocks{{0, {0, 0}, {5, 4}, 0}, {1, {9, 9}, {0, 0}, 0}, {1, {4, 2}, {4, 2}, 0}};
    REQUIRE_FAILS(halo_domain_from_blocks(&shape, blocks.data(), 3, 0, &domain), HALO_ERR_MISMATCH,
                  "block 0 of rank 0 and block 1 of rank 1 overlap at cell (4, 2)");
    blocks.push_back({1, {7, 3}, {1, 1}});
    REFUSED(halo_domain_from_blocks(&shape, blocks.data(), 4, 1, &domain),
            "and block 2 of rank 1 overlap at cell (7, 3)");
}

TEST_CASE("bad folds are refused") {
    Domain domain = split(shape_of({8, 1, 5, 4}, {1, 0, 1, 0}), {}, 0, 1);
    const auto fold = [&](int axis, halo_side side, int along, int pivot = HALO_PIVOT_CENTER) {
        halo_domain *folded;
        HALO_TRY(halo_domain_fold(domain.get(), axis, side, along, halo_pivot(pivot), &folded));
        domain = own(folded);
        return HALO_OK;
    };
    REFUSED(fold(4, HALO_SIDE_LOW, 0), "`axis` is 4");
    REFUSED(fold(0, HALO_SIDE_LOW, 2), "axis 0 is periodic");
    REFUSED(fold(1, halo_side(0), 0), "`side` is 0");
    REFUSED(fold(1, HALO_SIDE_LOW, -1), "`along` is -1");
    REFUSED(fold(1, HALO_SIDE_LOW, 3), "axis 3 is not periodic");
    REFUSED(fold(1, HALO_SIDE_LOW, 2), "axis 2 has 5");
    REFUSED(fold(1, HALO_SIDE_LOW, 0, 5), "`pivot` is 5");
    REQUIRE_OK(fold(1, HALO_SIDE_LOW, 0));
    REFUSED(fold(1, HALO_SIDE_LOW, 0), "low end of axis 1 is folded already");
    REFUSED(fold(1, HALO_SIDE_HIGH, 0), "axis 1 has 1 cell");
    REQUIRE_FAILS(fold(3, HALO_SIDE_HIGH, 0), HALO_ERR_UNSUPPORTED, "axis 3 cannot be folded");
}

TEST_CASE("a bad field is refused, and changes nothing") {
    World world(2);
    halo_spec *spec = world[0].spec;
    const halo_view good = dense(nullptr, {6, 6});
    const auto add_with = [&](const halo_view *views, const int lo[], int stencil) {
        return halo_spec_add_grid(spec, half(0).get(), 1, views, nullptr, lo, nullptr, halo_stencil(stencil));
    };
    REFUSED(add(world, 0, dense(nullptr, {6, 7})), "field 0: block 0: the view has extent 7 on axis 1, but needs 6");
    REFUSED(add(world, 0, good, ones), "1 + 5 staggered points + 1");
    REFUSED(add(world, 0, good, Ints{0, 4}.data()), "`staggered` is 4 on axis 1");
    REFUSED(add(world, 0, dense(nullptr, {6})), "the view has 1 axes, but the grid has 2");
    REFUSED(add(world, 0, halo_view_dense(nullptr, HALO_TYPE_F32, 2, good.extent, HALO_ORDER_C)), "must be named");
    REFUSED(add_with(nullptr, ones, HALO_STENCIL_BOX), "`views` is NULL");
    REFUSED(add_with(&good, nullptr, HALO_STENCIL_BOX), "`lo` is NULL");
    REFUSED(add_with(&good, Ints{1, -1}.data(), HALO_STENCIL_BOX), "`lo` is -1 on axis 1");
    REFUSED(add_with(&good, ones, 3), "`stencil` is 3");
    REFUSED(face(world, 0, HALO_FLOW_SEND, good, 2, 0), "`peer` is 2, but the context has 2 ranks");
    REFUSED(face(world, 0, HALO_FLOW_SEND, good, 1, -3), "`tag` is -3");
    REFUSED(halo_spec_add_face(spec, HALO_FLOW_RECV, nullptr, 0, 0), "`face` is NULL");
    REFUSED(halo_spec_add_list(spec, nullptr), "`view` is NULL");
    REFUSED(numbered(world, 0, {4, -5}, {}), "`owned` holds -5 at position 1");
    REFUSED(halo_spec_add_numbered(spec, &good, HALO_TYPE_I32, 2, ones, 1, ones), "6 entries, not the 2 owned and 1");
    CHECK(halo_spec_field_count(spec) == 0);
}

TEST_CASE("bad settings are refused") {
    World world(2);
    halo_spec *spec = world[0].spec;
    REQUIRE_OK(add(world, 0, dense(nullptr, {6, 6, 3}, HALO_TYPE_BYTE)));
    REQUIRE_OK(add(world, 0, dense(nullptr, {6, 6})));
    REQUIRE_OK(add(world, 0, dense(nullptr, {6, 6}), nullptr, 2));
    const halo_view list = dense(nullptr, {5});
    REQUIRE_OK(halo_spec_add_list(spec, &list));
    REQUIRE_OK(halo_spec_set_name(spec, 0, "mask"));

    REFUSED(halo_spec_set_depth(spec, 0, ones, Ints{1, 2}.data()), "field 0 (\"mask\"): a depth of 2 at the high end");
    REFUSED(halo_spec_set_depth(spec, 3, ones, nullptr), "field 3: it is not a field on a grid");
    REFUSED(halo_spec_add_direction(spec, 0, Ints{0, 0}.data(), 0, nullptr), "0 on every axis");
    REFUSED(halo_spec_add_direction(spec, 0, Ints{0, 2}.data(), 0, nullptr), "`direction` is 2 on axis 1");
    REFUSED(halo_spec_add_direction(spec, 0, ones, 1, Ints{3}.data()),
            "holds 3, but the first further axis has extent 3");
    REFUSED(halo_spec_add_direction(spec, 0, ones, 3, Ints{2, 0, 2}.data()), "holds 2 twice");
    REFUSED(halo_spec_add_direction(spec, 1, ones, 1, ones), "no further axis");
    REQUIRE_OK(halo_spec_add_direction(spec, 0, ones, 0, nullptr));
    REFUSED(halo_spec_add_direction(spec, 0, ones, 0, nullptr), "(1, 1) was added already");
    REFUSED(halo_spec_set_wall(spec, 0, 0, HALO_SIDE_LOW, HALO_WALL_MIRROR, nullptr), "axis 0 is periodic");
    REFUSED(halo_spec_set_wall(spec, 0, 1, HALO_SIDE_LOW, HALO_WALL_MIRROR_ODD, nullptr), "BYTE has no sign");
    REFUSED(halo_spec_set_wall(spec, 0, 1, HALO_SIDE_LOW, HALO_WALL_CONSTANT, nullptr), "`value` is NULL");
    REFUSED(halo_spec_set_wall(spec, 0, 1, HALO_SIDE_LOW, halo_wall(8), nullptr), "`wall` is 8");
    REFUSED(halo_spec_set_hole(spec, 0, nullptr), "`value` is NULL");
    REFUSED(halo_spec_set_hole_record(spec, 0, 0, ""), "`bytes` is 0");
    REFUSED(halo_spec_set_hole_record(spec, 0, 2, "ab"), "the value has 2 bytes, but");
    REFUSED(halo_spec_set_shared(spec, 0, HALO_SHARED_SUM), "BYTE has no SUM");
    REFUSED(halo_spec_set_vector(spec, 2, Ints{1, 0}.data()), "BYTE has no sign");
    REFUSED(halo_spec_set_vector(spec, 2, Ints{1, 1}.data()), "both component 0 and component 1");
    REFUSED(halo_spec_set_vector(spec, 2, Ints{1, 2}.data()), "another grid than field 1");
    REFUSED(halo_spec_set_vector(spec, 3, Ints{1, -1, -1}.data()), "3 components does not fit a grid of 2 axes");
    REFUSED(halo_spec_set_variable(spec, 1), "not a face that is sent");
    REFUSED(halo_spec_set_reverse(spec, halo_op(4)), "`op` is 4");
    REFUSED(halo_spec_interior(spec, 0, 1, nullptr, nullptr), "`block` is 1, but this rank has 1 blocks");

    const auto indices = [&](int field, halo_datatype type, int64_t count, const void *index) {
        return halo_spec_add_indices(spec, field, HALO_FLOW_SEND, 1, 0, type, count, index);
    };
    REFUSED(indices(3, HALO_TYPE_I32, 2, Ints{4, 5}.data()), "holds 5 at position 1, but the array has 5 entries");
    REFUSED(indices(3, HALO_TYPE_U32, 1, ones), "(U32), not I32 or I64");
    REFUSED(indices(3, HALO_TYPE_I32, 1, nullptr), "`indices` is NULL");
    REFUSED(indices(3, HALO_TYPE_I32, INT64_MAX, ones), "overflows");
    REFUSED(indices(1, HALO_TYPE_I32, 1, ones), "not a list");

    REQUIRE_OK(halo_spec_set_reverse(spec, HALO_OP_MAX));
    REFUSED(world.commit(), "field 0 (\"mask\"): type BYTE has no MAX");
}

TEST_CASE("ranks that disagree are named, with their values") {
    World world(2);
    const halo_view view = dense(nullptr, {6, 6, 3});
    REQUIRE_OK(add(world, 0, view));
    const auto disagrees = [&](halo_status second, const char *words) {
        REQUIRE_OK(second);
        REQUIRE_FAILS(world.commit(), HALO_ERR_MISMATCH, words);
    };
    SECTION("count") {
        disagrees(HALO_OK, "the plan has 1 grid or numbered fields on rank 0, but has 0");
    }
    SECTION("kind") {
        disagrees(numbered(world, 1, {}, {}), "but is a numbered field on rank 1");
    }
    SECTION("grid") {
        disagrees(add(world, 1, view, nullptr, 2), "grid 1 on rank 0, but lies on grid 2");
    }
    SECTION("type") {
        disagrees(add(world, 1, dense(nullptr, {6, 6, 3}, HALO_TYPE_F64)),
                  "field 0 has type I64 on rank 0, but has type F64 on rank 1");
    }
    SECTION("axes") {
        disagrees(add(world, 1, dense(nullptr, {6, 6})), "but has 0 further axes on rank 1");
    }
    SECTION("extent") {
        disagrees(add(world, 1, dense(nullptr, {6, 6, 4})), "extent 4 on further axis 0 on rank 1");
    }
    SECTION("staggering") {
        disagrees(add(world, 1, dense(nullptr, {7, 7, 3}), ones), "staggered as (1, 1) on rank 1");
    }
    SECTION("shared points") {
        REQUIRE_OK(add(world, 1, view));
        disagrees(halo_spec_set_shared(world[1].spec, 0, HALO_SHARED_SUM), "as KEEP on rank 0");
    }
    SECTION("reverse") {
        REQUIRE_OK(add(world, 1, view));
        disagrees(halo_spec_set_reverse(world[1].spec, HALO_OP_MIN), "is forward on rank 0, but is reversed with MIN");
    }
    SECTION("fold") {
        halo_domain *folded;
        REQUIRE_OK(halo_domain_fold(half(1).get(), 1, HALO_SIDE_HIGH, 0, HALO_PIVOT_CORNER, &folded));
        disagrees(halo_spec_add_grid(world[1].spec, own(folded).get(), 1, &view, nullptr, ones, ones, HALO_STENCIL_BOX),
                  "has a CORNER fold at the high end of axis 1, along axis 0, on rank 1");
    }
}

TEST_CASE("faces that do not match are refused") {
    World world(2);
    const halo_view six = dense(nullptr, {2, 3});
    REQUIRE_OK(face(world, 0, HALO_FLOW_SEND, six, 1, 7));
    const auto fails = [&](const halo_view &view, int tag, halo_status status, const char *words) {
        REQUIRE_OK(face(world, 1, HALO_FLOW_RECV, view, 0, tag));
        REQUIRE_FAILS(world.commit(), status, words);
    };
    SECTION("no receive") {
        fails(six, 8, HALO_ERR_MISMATCH, "rank 0 sends 6 elements of I64 in field 0 with tag 7, but its peer, rank 1");
    }
    SECTION("one receive too many") {
        REQUIRE_OK(face(world, 1, HALO_FLOW_RECV, six, 0, 7));
        fails(six, 7, HALO_ERR_MISMATCH, "in field 1 with tag 7, but its peer, rank 0, has no send");
    }
    SECTION("count") {
        fails(dense(nullptr, {5}), 7, HALO_ERR_MISMATCH, "but rank 1 receives 5 elements of I64");
    }
    SECTION("type") {
        fails(dense(nullptr, {6}, HALO_TYPE_U64), 7, HALO_ERR_MISMATCH, "receives 6 elements of U64");
    }
    SECTION("variable") {
        REQUIRE_OK(halo_spec_set_variable(world[0].spec, 0));
        SECTION("strided") {
            fails(halo_view_slice(dense(nullptr, {12}), 0, 0, 6, 2), 7, HALO_ERR_UNSUPPORTED, "no contiguous face");
        }
        SECTION("reversed") {
            REQUIRE_OK(halo_spec_set_reverse(world[0].spec, HALO_OP_SUM));
            fails(six, 7, HALO_ERR_UNSUPPORTED, "cannot have a variable face");
        }
    }
}

TEST_CASE("a number needs one owner") {
    const auto commit = [](const Numbers &owned, const Numbers &ghosts) {
        World world(2);
        REQUIRE_OK(numbered(world, 0, {10, 11, 12}, {}));
        REQUIRE_OK(numbered(world, 1, owned, ghosts));
        return world.commit();
    };
    REQUIRE_OK(commit({13}, {12, 13, 12}));
    REQUIRE_FAILS(commit({14}, {12, 13}), HALO_ERR_MISMATCH, "number 13, ghost 1 of rank 1, has no owner");
    REQUIRE_FAILS(commit({5, 11}, {}), HALO_ERR_MISMATCH,
                  "number 11 has two owners: entry 1 of rank 0, and entry 1 of");
    REFUSED(commit({5, 6, 5}, {}), "number 5 has two owners");
}

TEST_CASE("input beyond the limits is refused before it is planned") {
    World world(1);
    halo_spec *spec = world[0].spec;
    const int width[] = {INT_MAX};
    const halo_view view = dense(nullptr, {2 * int64_t{INT_MAX} + 1});
    const auto add_wide = [&](int periodic) {
        const Domain domain = split(shape_of({1}, {periodic}), {}, 0, 1);
        return halo_spec_add_grid(spec, domain.get(), 1, &view, nullptr, width, nullptr, HALO_STENCIL_BOX);
    };
    REFUSED(add_wide(1), "widths 2147483647 and 2147483647 on axis 0, of 1 cells");
    REQUIRE_OK(add_wide(0));
    REQUIRE_OK(halo_spec_set_wall(spec, 0, 0, HALO_SIDE_LOW, HALO_WALL_MIRROR, nullptr));
    SECTION("two mirrors") {
        REQUIRE_OK(halo_spec_set_wall(spec, 0, 0, HALO_SIDE_HIGH, HALO_WALL_MIRROR, nullptr));
        REFUSED(world.commit(), "limit of 131072");
    }
    SECTION("the nearest cell") {
        REQUIRE_OK(halo_spec_set_wall(spec, 0, 0, HALO_SIDE_HIGH, HALO_WALL_NEAREST, nullptr));
        SECTION("is one copy a side") {
            REQUIRE_OK(world.commit());
            CHECK(world[0].copies() == 3);
        }
        SECTION("is one contribution a layer") {
            REQUIRE_OK(halo_spec_set_reverse(spec, HALO_OP_SUM));
            REFUSED(world.commit(), "limit of 131072");
        }
    }
}

TEST_CASE("each limit lies where the manual puts it") {
    halo_shape shape;
    REQUIRE_OK(halo_shape_init(&shape, 8, Numbers(8, int64_t{1} << 60).data(), Ints(8).data()));
    REFUSED(halo_shape_init(&shape, 1, Numbers{(int64_t{1} << 60) + 1}.data(), ones), "not 1 to 2^60");

    World world(2);
    const auto add_images = [&](int count) {
        const int lo[] = {count - 1}, hi[] = {0};
        const halo_view view = dense(nullptr, {count});
        const Domain domain = split(shape_of({1}, {1}), {}, 0, 1);
        return halo_spec_add_grid(world[0].spec, domain.get(), 1, &view, nullptr, lo, hi, HALO_STENCIL_BOX);
    };
    REQUIRE_OK(add_images(131072));
    REFUSED(add_images(131073), "limit of 131072");

    halo_spec_entry crowded{};
    crowded.info.narrays = 1 << 30; // beside the one that the spec has
    halo_array *arrays;
    REFUSED(halo_spec_append(world[0].spec, &crowded, &arrays), "at most 2^30 arrays");

    const auto send_largest = [](int faces) {
        World pair(2);
        const halo_view view = dense(nullptr, {int64_t{1} << 53});
        for (int rank = 0; rank < 2; rank++) {
            pair[rank].cuts = {int64_t{1} << 56, 1, int64_t{1} << 56};
            for (int i = 0; i < faces; i++) HALO_TRY(face(pair, rank, halo_flow(rank), view, !rank, 0));
        }
        return pair.commit();
    };
    REQUIRE_OK(send_largest(16));
    REFUSED(send_largest(17), "limit of 2^60 bytes");
    REFUSED(face(world, 0, HALO_FLOW_SEND, dense(nullptr, {(int64_t{1} << 53) + 1}), 1, 0), "2^56");
}

TEST_CASE("a face of 2^31 + 8 bytes is cut, and one of 2^55 refused") {
    const auto commit = [](World &world, int64_t bytes) {
        const halo_view view = dense(nullptr, {bytes / 8});
        REQUIRE_OK(face(world, 0, HALO_FLOW_SEND, view, 1, 0));
        REQUIRE_OK(face(world, 1, HALO_FLOW_RECV, view, 0, 0));
        return world.commit();
    };
    World large(2), absurd(2);
    REQUIRE_OK(commit(large, (int64_t{1} << 31) + 8));
    REQUIRE(large[1].schedule.nrecvs == 3);
    CHECK(large[1].schedule.recvs[2].offset == int64_t{1} << 31);
    REFUSED(commit(absurd, int64_t{1} << 55), "1048576 messages");
}
