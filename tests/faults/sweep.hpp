// Runs a test again and again, with each call in turn failing on one rank.
#ifndef HALO_TESTS_FAULTS_SWEEP_HPP
#define HALO_TESTS_FAULTS_SWEEP_HPP

#include "faults/inject.hpp"
#include "runtime/contract.hpp"

namespace faults {

struct Outcome {
    halo_status status;
    std::string sentence;
};

// One run of a sweep.
class Attempt {
public:
    Attempt(Kind kind, int64_t point) : kind_(kind), point_(point) {}

    // Collective. A context that end() destroys.
    halo_context *context(const std::string &options = "");
    halo_context *adopt(halo_context *ctx) { return ctx_ = ctx; }

    // Collective. After an alarm, each further collective call must fail, destruction too.
    void end();

    // Collective. Makes the call, with the fault armed on the victim.
    Outcome alone(const oracle::Call &call);

    // The same for a collective call, which must end alike on every rank. Only if the victim fails to see a
    // collective's end may others succeed, and then fail in their next call. True if it succeeded on all.
    bool together(const oracle::Call &call);

    // Whether the call got as far as the fault.
    bool struck() const { return struck_; }

    // Whether the victim then gave up the context.
    bool alarmed() const { return alarmed_; }

    // A plan that fails with a send pending keeps its buffers.
    int64_t blocks_allowed = 0;
    int64_t communicators_allowed = 0; // one in which an exchange has failed is left to MPI_Finalize

private:
    Kind kind_;
    int64_t point_;
    bool struck_ = false, alarmed_ = false;
    halo_context *ctx_ = nullptr;
};

// The rank whose calls fail: TEST_VICTIM, or 1.
int victim();

// Ends with the first attempt that is not struck, and gives the number before it. After each, halo must hold nothing.
int64_t sweep(Kind kind, const std::function<void(Attempt &)> &test);

} // namespace faults

#endif
