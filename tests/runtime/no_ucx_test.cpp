// UCX that one rank cannot load or start. The linker routes halo's calls of dlopen through this file.
#include "runtime/contract.hpp"

#include <cstring>

using namespace oracle;

namespace {

const char *in_place_of_ucx = nullptr;

// Where it is named it is refused on every rank, and tuning does without it.
void require_done_without(const Words &words) {
    halo_context *made = nullptr;
    refused_together([&] { return halo_context_create(world(), "transport=ucx", &made); }, HALO_ERR_UNSUPPORTED, words);
    const Context ctx = make_context();
    Line line(ctx);
    for (const char *options : {"transport=ucx", "network=ucx"}) {
        const Plan plan = make_plan(ctx);
        line.add_to(plan);
        refused_together([&] { return halo_plan_commit(plan, options); }, HALO_ERR_UNSUPPORTED, words);
    }
    line.exchange(line.commit("tune=on,chunk=64k,log=error"));
}

} // namespace

extern "C" {

void *__real_dlopen(const char *file, int flags);

void *__wrap_dlopen(const char *file, int flags) {
    const bool replaced = in_place_of_ucx != nullptr && file != nullptr && std::strstr(file, "libucp") != nullptr;
    return __real_dlopen(replaced ? in_place_of_ucx : file, flags);
}
}

// This needs a process in which halo has not yet loaded UCX.
TEST_CASE("UCX may be missing, incomplete or unable to start on one rank", "[.no_ucx]") {
    const auto on_1 = [](const char *text) { return my_rank() == 1 ? text : nullptr; };
    in_place_of_ucx = on_1("libabsent.so");
    require_done_without({"rank 1", "ucx", "libabsent.so"});
    in_place_of_ucx = on_1("libm.so.6");
    require_done_without({"rank 1", "ucx", "has no ucs_status_string"});
    in_place_of_ucx = nullptr;
    {
        const Variable no_transport("UCX_TLS", my_rank() == 1 ? "none" : "sm,self");
        require_done_without({"rank 1", "ucp_init"});
    }
    require_usable(make_context("transport=ucx"));
}
