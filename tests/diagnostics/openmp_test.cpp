// Runs with OMP_PROC_BIND, under which OpenMP binds the first thread to one place.
#include "runtime/contract.hpp"

#include <filesystem>
#include <fstream>
#include <omp.h>
#include <unistd.h>

using namespace oracle;

TEST_CASE("halo's threads run on the rank's other processors") {
    int team = 0;
#pragma omp parallel num_threads(1)
    team = omp_get_num_threads();
    REQUIRE(team == 1);
    if (omp_get_num_places() < 2) std::exit(77); // NOLINT(concurrency-mt-unsafe)
    cpu_set_t own, its;
    REQUIRE((sched_getaffinity(0, sizeof own, &own) == 0 && CPU_COUNT(&own) == 1));

    const Context ctx = make_context("threads=2,progress=thread");
    const Line line(ctx);
    const Plan plan = line.commit();
    const char *description = nullptr;
    ok(halo_plan_describe(plan, &description));
    int found = 0;
    for (const auto &task : std::filesystem::directory_iterator("/proc/self/task")) {
        std::string name;
        std::ifstream(task.path() / "comm") >> name;
        if (name.rfind("halo-", 0) != 0) continue;
        CAPTURE(name, description);
        found++;
        REQUIRE(sched_getaffinity(std::stoi(task.path().filename()), sizeof its, &its) == 0);
        // A spare processor is one that no thread of OpenMP's has.
        const bool on_spare = name == "halo-progress" && count_of("on processor", description) == 1;
        REQUIRE(CPU_COUNT(&its) == (on_spare ? 1 : omp_get_num_places() - 1));
        REQUIRE(!(on_spare && omp_get_num_places() == sysconf(_SC_NPROCESSORS_ONLN)));
        CPU_AND(&its, &its, &own);
        REQUIRE(CPU_COUNT(&its) == 0);
    }
    REQUIRE(found >= 2);
    REQUIRE((sched_getaffinity(0, sizeof its, &its) == 0 && CPU_EQUAL(&its, &own)));
}
