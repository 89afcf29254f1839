// A scenario as a plan, run and checked.
#ifndef HALO_TESTS_ORACLE_TRIAL_HPP
#define HALO_TESTS_ORACLE_TRIAL_HPP

#include "support/oracle/arrays.hpp"

namespace oracle {

// Describes the arrays to a building plan. Each field, face and list comes back with its arrays on this rank, which
// are -1 for empty blocks.
struct Added {
    halo_field *field;
    Ints arrays;
};
std::vector<Added> add_to_plan(halo_plan *plan, const Arrays &arrays);

// One view for each array. Those of empty blocks are nonsense, which halo must ignore.
std::vector<halo_view> views_of(const Arrays &arrays, const Ints &numbers);

class Trial {
public:
    // Collective: it commits the plan, and checks that this left the arrays alone.
    Trial(halo_context *ctx, const Scenario &scenario, uint64_t seed = 1, Placement placement = default_placement());

    halo_plan *plan() const { return plan_; }
    Arrays &arrays() { return arrays_; }

    // Gives the arrays the next round's values, and starts.
    void start();

    // Finishes, and compares every byte of every allocation with the oracle.
    void finish();

    // Whole exchanges.
    void run(int rounds = 1);

    // Exchanges in which each rank, by itself, dawdles, polls and moves its arrays.
    void run_roughly(int rounds);

    // One exchange of given values, which the oracle does not check.
    Contents apply(const Contents &contents);

    // Moves a group of arrays, and rebinds their fields.
    void move(int group, std::optional<Memory> memory = {}, std::optional<int> shift = {});

    // These two are each rank's own choice, and often do nothing.
    void move_some();
    void dawdle();

private:
    halo_field *field_of(int array) const;
    void set_counts();
    void check_counts() const;

    Arrays arrays_;
    Random random_;
    Plan plan_;
    std::vector<Added> added_;
    std::map<int, int64_t> limits_;
    int64_t round_ = 0;
};

// Runs a scenario roughly. A failure prints the scenario.
void check_scenario(halo_context *ctx, const Scenario &scenario, uint64_t seed = 1);

// The same, for random scenarios with the given features, on one context.
void check_random_scenarios(unsigned features);

} // namespace oracle

#endif
