// check=on finds the program's races, and damage on the way.
#include "runtime/contract.hpp"

#include <cmath>

using namespace oracle;

namespace {
int bytes_to_damage = 0;
}

// Flips a bit in the next message of that size, after halo has handed it over.
extern "C" int MPI_Isend(const void *data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
                         MPI_Request *request) {
    if (count > 0 && count == bytes_to_damage) {
        static_cast<char *>(const_cast<void *>(data))[count / 2] ^= 4;
        bytes_to_damage = 0;
    }
    return PMPI_Isend(data, count, type, peer, tag, comm, request);
}

TEST_CASE("A check keeps poison in the ghosts from start to finish, and without it there is none") {
    const Context ctx = make_context();
    Line line(ctx);
    const bool checked = GENERATE(true, false);
    const Plan plan = line.commit(checked ? "check=on" : nullptr);
    line.fill(1);
    REQUIRE_OK(halo_plan_start(plan, nullptr));
    barrier();
    REQUIRE(std::isnan(line.u.front()) == checked);
    REQUIRE(std::isnan(line.u.back()) == checked);
    REQUIRE_OK(halo_plan_finish(plan, nullptr));
    line.require_exchanged(1);
}

TEST_CASE("A check reports a sent cell that changes between start and finish, and only that") {
    const Context ctx = make_context();
    Line line(ctx);
    const Plan plan = make_plan(ctx);
    REQUIRE_OK(halo_field_set_name(line.add_to(plan), "salt"));
    REQUIRE_OK(halo_plan_commit(plan, "check=on"));
    line.fill(1);
    REQUIRE_OK(halo_plan_start(plan, nullptr));
    line.u[2] = 7; // in the interior
    REQUIRE_OK(halo_plan_finish(plan, nullptr));

    REQUIRE_OK(halo_plan_start(plan, nullptr));
    if (my_rank() == 1) {
        line.u[1] = 7;
        refused([&] { return halo_plan_finish(plan, nullptr); }, HALO_ERR_ARGUMENT,
                {"rank 1", "\"salt\"", "between start and finish"});
    } else {
        REQUIRE_OK(halo_plan_finish(plan, nullptr));
    }
    require_usable(ctx);
}

TEST_CASE("A check notices one bit that flips on the way") {
    on_ranks(2, [] {
        const Context ctx = make_context("check=on,transport=mpi");
        std::vector<double> out(2000, 1.0), in(1000);
        const halo_view sent = halo_view_slice(view_of(out), 0, 0, 1000, 2), received = view_of(in);
        const Plan plan = make_plan(ctx);
        REQUIRE_OK(halo_plan_add_send(plan, &sent, next_rank(), 0, nullptr));
        REQUIRE_OK(halo_plan_add_recv(plan, &received, next_rank(), 0, nullptr));
        REQUIRE_OK(halo_plan_commit(plan, nullptr));
        REQUIRE_OK(halo_plan_exchange(plan, nullptr));

        if (my_rank() == 0) {
            bytes_to_damage = 8000;
            // Its own exchange is sound, but may hear of the peer's failure before it ends.
            const halo_status status = halo_plan_exchange(plan, nullptr);
            REQUIRE((status == HALO_OK || status == HALO_ERR_TRANSPORT));
        } else {
            refused([&] { return halo_plan_exchange(plan, nullptr); }, HALO_ERR_TRANSPORT, {"rank 0", "checksum"});
        }
    });
}

TEST_CASE("A check sees an overlap that a rebind has made") {
    const Context ctx = make_context("check=on");
    Line first(ctx), second(ctx);
    const Plan plan = make_plan(ctx);
    first.add_to(plan);
    halo_field *field = second.add_to(plan);
    REQUIRE_OK(halo_plan_commit(plan, nullptr));
    REQUIRE_OK(halo_field_rebind(field, &first.view));
    refused([&] { return halo_plan_start(plan, nullptr); }, HALO_ERR_ARGUMENT, {"field 0", "field 1"});
}
