// Six ranks, two on each of the hosts of network.sh.
#include "runtime/contract.hpp"

#include <cstdlib>
#include <regex>

using namespace oracle;

namespace {

int host_of(int rank) {
    return rank / 2 + 1;
}

// Plugs the third host's cable into the bridge, or pulls it. Its packets then vanish, and nobody is told.
void set_cable(bool plugged) {
    const std::string command =
        "ip -n " + setting("TEST_NETWORK", "") + "-switch link set cable3 " + (plugged ? "master lan" : "nomaster");
    REQUIRE(std::system(command.c_str()) == 0); // NOLINT(cert-env33-c)
}

} // namespace

TEST_CASE("halo tells the hosts apart, and shares memory only within one") {
    REQUIRE(rank_count() == 6);
    const Context ctx = make_context();
    const char *words = nullptr;
    REQUIRE_OK(halo_context_describe(ctx, &words));
    REQUIRE(count_of("of 2 on node host" + std::to_string(host_of(my_rank())), words) == 1);

    Line line(ctx);
    const Plan plan = line.commit();
    line.exchange(plan);
    REQUIRE_OK(halo_plan_describe(plan, &words));
    INFO(words);
    const std::string named = setting("HALO_TRANSPORT", "auto"), network = setting("HALO_NETWORK", "mpi");
    for (const int peer : {previous_rank(), next_rank()}) {
        const bool near = host_of(peer) == host_of(my_rank());
        const std::string by = " by " + (named != "auto" ? named : near ? "shm" : network) + ":";
        const std::regex both_ways("rank " + std::to_string(peer) + " .*\n.*" + by + ".*\n.*" + by);
        REQUIRE(std::regex_search(words, both_ways));
    }
}

TEST_CASE("A cut cable gives a timeout that names the ranks beyond it, and mending it lets the exchange finish") {
    const Context ctx = make_context("timeout=3,log=off");
    Line line(ctx);
    const Plan plan = line.commit();
    line.exchange(plan);

    // The ranks of the third host line up with the others by the clock, since no message can reach them.
    barrier();
    sleep_for(1);
    if (my_rank() == 0) set_cable(false);
    sleep_for(2);
    line.fill(2);
    halo_status status = halo_plan_exchange(plan, nullptr);
    const std::string sentence = halo_last_error();
    if (my_rank() == 0) {
        sleep_for(2);
        set_cable(true);
    }

    const Ints beyond = {5, -1, -1, 4, 3, 0};
    if (beyond[my_rank()] >= 0) {
        REQUIRE(status == HALO_ERR_TIMEOUT);
        REQUIRE(sentence.substr(sentence.find("waiting")) == "waiting for rank " + std::to_string(beyond[my_rank()]));
    } else {
        REQUIRE_OK(status);
    }
    for (int tries = 0; tries < 20 && status == HALO_ERR_TIMEOUT; tries++) status = halo_plan_finish(plan, nullptr);
    REQUIRE_OK(status);
    line.require_exchanged(2);
    barrier();
    line.exchange(plan, 3);
}
