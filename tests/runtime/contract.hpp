// What the tests of the contract share.
#ifndef HALO_TESTS_RUNTIME_CONTRACT_HPP
#define HALO_TESTS_RUNTIME_CONTRACT_HPP

#include "support/catch.hpp"
#include "support/oracle/trial.hpp"
#include "support/process.hpp"

namespace oracle {

using Words = std::vector<std::string>;
using Call = std::function<halo_status()>;

// The call fails with `status`, and prints its sentence once. The sentence holds `words`.
void refused(const Call &call, halo_status status, const Words &words = {}, int line = __builtin_LINE());

// The same for a collective call: one status and one sentence on every rank, printed once among them all.
void refused_together(const Call &call, halo_status status, const Words &words = {}, int line = __builtin_LINE());

// A view of a vector, which must outlive its use. `extent` empty means one axis.
halo_view view_of(std::vector<double> &values, Index extent = {});

// Ordering by the program's own messages, outside halo.
void signal_to(int rank);
void wait_for(int rank);

// A periodic line of four cells per rank, and an array on it with one ghost on each side.
struct Line {
    explicit Line(halo_context *ctx);

    halo_field *add_to(halo_plan *plan) const;
    Plan commit(const char *options = nullptr) const;

    // Cell i holds i + 100 * round, and the ghosts -1.
    void fill(int round);
    void require_exchanged(int round) const;
    void exchange(halo_plan *plan, int round = 1);

    static constexpr int width = 1;
    halo_context *context;
    SharedGrid grid;
    std::vector<double> u;
    halo_view view;
};

// Commits and runs a plan on the context.
void require_usable(halo_context *ctx);

} // namespace oracle

#endif
