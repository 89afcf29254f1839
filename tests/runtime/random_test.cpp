// Random scenarios against the oracle. Options come from HALO_*, and the kind of memory from TEST_MEMORY.
#include "support/catch.hpp"
#include "support/oracle/generate.hpp"
#include "support/oracle/trial.hpp"

using namespace oracle;

TEST_CASE("Ghosts are filled on grids that halo splits", "[oracle][specialised]") {
    REQUIRE_NOTHROW(check_random_scenarios(split_grids));
}

TEST_CASE("Ghosts are filled on blocks with holes, empty blocks and T-junctions", "[oracle]") {
    REQUIRE_NOTHROW(check_random_scenarios(block_grids));
}

TEST_CASE("Faces pair up by peer, tag and order, whatever their shapes", "[oracle]") {
    REQUIRE_NOTHROW(check_random_scenarios(faces));
}

TEST_CASE("Variable faces deliver only the elements counted", "[oracle][variable]") {
    REQUIRE_NOTHROW(check_random_scenarios(faces | variable_counts));
}

TEST_CASE("Variable faces travel beside fields, and may be large", "[oracle][variable][large]") {
    REQUIRE_NOTHROW(check_random_scenarios(grids | faces | variable_counts | long_rows));
}

TEST_CASE("Long rows and large faces arrive from any memory", "[oracle][large]") {
    REQUIRE_NOTHROW(check_random_scenarios(grids | faces | long_rows));
}

TEST_CASE("Reverse plans combine ghosts and faces into their sources", "[oracle][specialised]") {
    REQUIRE_NOTHROW(check_random_scenarios(grids | faces | reversal));
}

TEST_CASE("Shared points of staggered fields are kept, overwritten or summed", "[oracle]") {
    REQUIRE_NOTHROW(check_random_scenarios(grids | staggering));
}

TEST_CASE("Only the chosen depths, directions and components are filled", "[oracle]") {
    REQUIRE_NOTHROW(check_random_scenarios(grids | directions));
}

TEST_CASE("Walls and holes fill the ghosts that no block owns", "[oracle]") {
    REQUIRE_NOTHROW(check_random_scenarios(grids | walls));
}

TEST_CASE("Folds turn ghosts about their pivot, and vectors change sign", "[oracle]") {
    REQUIRE_NOTHROW(check_random_scenarios(grids | folds));
}

TEST_CASE("Staggered points meet walls", "[oracle]") {
    REQUIRE_NOTHROW(check_random_scenarios(grids | staggering | walls));
}

TEST_CASE("Staggered points meet folds", "[oracle][specialised]") {
    REQUIRE_NOTHROW(check_random_scenarios(grids | staggering | folds));
}

TEST_CASE("Lists pair up with lists and with faces", "[oracle]") {
    REQUIRE_NOTHROW(check_random_scenarios(lists | faces));
}

TEST_CASE("Numbered ghosts find their owners", "[oracle]") {
    REQUIRE_NOTHROW(check_random_scenarios(numbered_lists));
}

TEST_CASE("Reverse lists combine every use of an entry", "[oracle]") {
    REQUIRE_NOTHROW(check_random_scenarios(lists | numbered_lists | reversal));
}

TEST_CASE("All kinds of geometry share one plan", "[oracle][everything]") {
    REQUIRE_NOTHROW(check_random_scenarios(all_geometry));
}

TEST_CASE("All kinds of geometry share one reverse plan", "[oracle][everything]") {
    REQUIRE_NOTHROW(check_random_scenarios(all_geometry | reversal));
}

TEST_CASE("All kinds of geometry share one large plan, in either direction", "[oracle][large]") {
    REQUIRE_NOTHROW(check_random_scenarios(all_geometry | long_rows));
    REQUIRE_NOTHROW(check_random_scenarios(all_geometry | long_rows | reversal));
}

TEST_CASE("Plans in flight together start and finish in each rank's own order", "[oracle]") {
    const Context ctx = make_context();
    for_each_seed([&](Random &random) {
        std::vector<std::unique_ptr<Trial>> trials;
        std::string scenarios;
        for (const unsigned features : {+grids, +faces, faces | long_rows}) {
            const Scenario scenario = draw_scenario(ctx, random, features);
            scenarios += text(scenario) + "\n";
            trials.push_back(std::make_unique<Trial>(ctx, scenario, random.bits()));
        }
        const Note note(scenarios);
        Random own(mix(random.bits(), my_rank()));
        for (int round = 0; round < 3; round++) {
            own.shuffle(trials);
            for (auto &trial : trials) trial->start();
            own.shuffle(trials);
            for (auto &trial : trials) trial->finish();
        }
    });
}
