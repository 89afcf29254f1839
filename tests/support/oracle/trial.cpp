#include "support/oracle/trial.hpp"

#include "support/oracle/generate.hpp"

#include <algorithm>

namespace oracle {

Trial::Trial(halo_context *ctx, const Scenario &scenario, uint64_t seed, Placement placement)
    : arrays_(ctx, scenario, seed, placement), random_(mix(~seed, my_rank())), plan_(make_plan(ctx)) {
    arrays_.fill(round_);
    added_ = add_to_plan(plan_, arrays_);
    ok(halo_plan_commit(plan_, scenario.options.c_str()));
    arrays_.verify_untouched(round_);
}

halo_field *Trial::field_of(int array) const {
    return std::find_if(added_.begin(), added_.end(), [&](auto &a) { return a.arrays == Ints{array}; })->field;
}

void Trial::set_counts() {
    const Scenario &scenario = arrays_.scenario();
    for (const Transfer &transfer : scenario.transfers) {
        const int array = transfer.send.array;
        if (!transfer.variable || array < 0) continue;
        Random random(mix(round_, array));
        const int64_t all = product(scenario.arrays[array].extent);
        if (limits_.count(array) != 0 && random.one_in(5)) continue;
        limits_[array] = random.pick<int64_t>({0, all, random.between(0, all), random.between(0, all)});
        if (transfer.send.rank == my_rank()) ok(halo_field_set_count(field_of(array), limits_[array]));
    }
}

void Trial::check_counts() const {
    const Scenario &scenario = arrays_.scenario();
    for (const Transfer &transfer : scenario.transfers) {
        if (scenario.reverse || transfer.recv.rank != my_rank() || transfer.recv.entries) continue;
        const int64_t expected = transfer.send.array < 0 ? 0
                                 : transfer.variable     ? limits_.at(transfer.send.array)
                                                         : product(scenario.arrays[transfer.recv.array].extent);
        int64_t count = -1;
        ok(halo_field_count(field_of(transfer.recv.array), &count));
        if (count != expected)
            fail("array " + std::to_string(transfer.recv.array) + " is said to have received " + std::to_string(count) +
                 " elements instead of " + std::to_string(expected));
    }
}

void Trial::start() {
    arrays_.fill(++round_);
    set_counts();
    ok(halo_plan_start(plan_, arrays_.stream()));
}

void Trial::finish() {
    ok(halo_plan_finish(plan_, arrays_.stream()));
    arrays_.verify_exchanged(round_, limits_);
    check_counts();
}

void Trial::run(int rounds) {
    for (; rounds > 0; rounds--) {
        start();
        finish();
    }
}

void Trial::dawdle() {
    if (random_.one_in(4)) sleep_for(1e-6 * random_.between(1, 400));
}

void Trial::move_some() {
    const std::vector<Array> &all = arrays_.scenario().arrays;
    while (!all.empty() && random_.one_in(3)) move(all[random_.below(all.size())].group);
}

void Trial::run_roughly(int rounds) {
    for (; rounds > 0; rounds--) {
        move_some();
        dawdle();
        start();
        dawdle();
        int done = 0;
        for (int polls = random_.pick({0, 0, 1, 50}); polls > 0 && done == 0; polls--) ok(halo_plan_test(plan_, &done));
        finish();
    }
}

Contents Trial::apply(const Contents &contents) {
    arrays_.write(contents);
    dawdle();
    ok(halo_plan_start(plan_, arrays_.stream()));
    dawdle();
    ok(halo_plan_finish(plan_, arrays_.stream()));
    return arrays_.take();
}

void Trial::move(int group, std::optional<Memory> memory, std::optional<int> shift) {
    arrays_.move(group, memory, shift);
    const auto in_group = [&](int array) { return array >= 0 && arrays_.scenario().arrays[array].group == group; };
    for (const Added &added : added_)
        if (std::any_of(added.arrays.begin(), added.arrays.end(), in_group))
            ok(halo_field_rebind(added.field, views_of(arrays_, added.arrays).data()));
}

void check_scenario(halo_context *ctx, const Scenario &scenario, uint64_t seed) {
    const Note note(text(scenario));
    Trial trial(ctx, scenario, seed);
    trial.run_roughly(4);
}

void check_random_scenarios(unsigned features) {
    const Context ctx = make_context();
    const auto check = [&](Random &random) {
        const Scenario scenario = draw_scenario(ctx, random, features);
        check_scenario(ctx, scenario, random.bits());
    };
    for_each_seed(check, (features & long_rows) != 0 ? 5 : 1);
}

} // namespace oracle
