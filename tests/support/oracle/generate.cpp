#include "support/oracle/generate.hpp"

namespace oracle {

namespace {

// These change only speed, so the ranks may differ in them.
std::string draw_options(Random &shared, unsigned features) {
    const int variant = shared.one_in(3) ? my_rank() : 0;
    Random random(mix(shared.bits(), variant));
    std::string options;
    if (random.one_in(3))
        options = (features & long_rows) != 0 ? random.pick({"chunk=1000", "chunk=4k", "chunk=50k"})
                                              : random.pick({"chunk=64", "chunk=100", "chunk=1k"});
    for (const char *option : {",single_copy=off", ",gpu_ipc=off", ",gpu_unpack=peer"})
        if (random.one_in(8)) options += option;
    return options;
}

} // namespace

halo_datatype draw_type(const Scenario &scenario, Random &random, unsigned features) {
    if ((features & only_i64) != 0) return HALO_TYPE_I64;
    for (;;) {
        const int first = (features & only_floating) != 0 ? HALO_TYPE_F16 : HALO_TYPE_BYTE;
        const auto type = random.one_in(4) ? HALO_TYPE_F64 : halo_datatype(random.between(first, HALO_TYPE_C128));
        if (!scenario.reverse || (type != HALO_TYPE_BYTE && (scenario.reverse == HALO_OP_SUM || !is_complex(type))))
            return type;
    }
}

Index draw_further_axes(Random &random, int most) {
    Index further(std::min(most, random.pick({0, 0, 0, 1, 1, 2})));
    for (int64_t &extent : further) extent = random.between(1, further.size() == 1 ? 5 : 3);
    return further;
}

Scenario draw_scenario(halo_context *ctx, Random &random, unsigned features) {
    Scenario scenario;
    if ((features & reversal) != 0)
        scenario.reverse = (features & only_sums) != 0
                               ? HALO_OP_SUM
                               : random.pick({HALO_OP_SUM, HALO_OP_SUM, HALO_OP_MIN, HALO_OP_MAX});
    scenario.options = draw_options(random, features);
    if ((features & grids) != 0) draw_fields(ctx, scenario, random, features);
    if ((features & grids) != 0 && random.one_in(6)) draw_fields(ctx, scenario, random, features & ~folds);
    if ((features & (cut_boxes | cubes)) != 0) draw_patch_fields(ctx, scenario, random, features);
    if ((features & faces) != 0) draw_faces(scenario, random, features);
    if ((features & lists) != 0) draw_lists(scenario, random, features);
    if ((features & numbered_lists) != 0)
        for (int count = random.between(1, 2); count > 0; count--) draw_numbered(scenario, random, features);
    return scenario;
}

void for_each_seed(const std::function<void(Random &)> &run_case, int cost) {
    const int64_t first = setting("TEST_SEED", 1), count = (setting("TEST_CASES", 20) + cost - 1) / cost;
    for (int64_t seed = first; seed < first + count; seed++) {
        const Note repeat("To repeat, run this test on " + std::to_string(rank_count()) +
                          " ranks with TEST_SEED=" + std::to_string(seed) + " TEST_CASES=1");
        Random random(mix(seed, rank_count()));
        run_case(random);
    }
}

} // namespace oracle
