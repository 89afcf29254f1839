#include "faults/sweep.hpp"

#include <iostream>

using namespace oracle;

namespace faults {

namespace {

std::string latest_call;

std::string as_on_victim(std::string words) {
    words.resize(2048);
    MPI_Bcast(words.data(), static_cast<int>(words.size()), MPI_CHAR, victim(), world());
    return words.substr(0, words.find('\0'));
}

// This fails at once, where REQUIRE would first unwind.
void expect(bool holds, const std::string &otherwise) {
    if (!holds) fail("after a failure of " + latest_call + ", " + otherwise);
}

void expect_kept(const char *what, int64_t kept, int64_t allowed = 0) {
    expect(kept >= 0 && kept <= allowed, "halo keeps " + std::to_string(kept) + " " + what);
}

} // namespace

int victim() {
    return static_cast<int>(setting("TEST_VICTIM", 1));
}

Outcome Attempt::alone(const Call &call) {
    if (my_rank() == victim()) arm(kind_, point_);
    const halo_status status = call();
    const char *name = disarm();
    latest_call = as_on_victim(name != nullptr ? name : "");
    struck_ = !latest_call.empty();
    Outcome outcome{status, status == HALO_OK ? "" : halo_last_error()};
    expect(struck_ || status == HALO_OK, "which did not happen, halo says: " + outcome.sentence);
    return outcome;
}

bool Attempt::together(const Call &call) {
    const Outcome outcome = alone(call);
    const std::string own = halo_status_name(outcome.status) + (": " + outcome.sentence), theirs = as_on_victim(own);
    expect(own == theirs, "this rank has \"" + own + "\", but the victim \"" + theirs + "\"");
    if (outcome.status == HALO_OK) return true;
    const halo_status natural = kind_ == Kind::heap || kind_ == Kind::system ? HALO_ERR_MEMORY : HALO_ERR_TRANSPORT;
    expect(outcome.status == natural || outcome.status == HALO_ERR_UNSUPPORTED, "the status is odd: " + own);
    expect(count_of("rank " + std::to_string(victim()), own) > 0, "the sentence does not name the victim: " + own);
    return false;
}

int64_t sweep(Kind kind, const std::function<void(Attempt &)> &test) {
    const Variable silence("HALO_LOG", "off");
    for (int64_t point = 0;; point++) {
        const Note note("at fault " + std::to_string(point) + " of kind " + std::to_string(static_cast<int>(kind)));
        const Balance before = balance();
        Attempt attempt(kind, point);
        test(attempt);
        const Balance after = balance();
        expect_kept("blocks of the heap", after.blocks - before.blocks, attempt.blocks_allowed);
        expect_kept("mapped bytes", after.mapped_bytes - before.mapped_bytes);
        expect_kept("descriptors", after.descriptors - before.descriptors);
        expect_kept("threads", after.threads - before.threads);
        expect_kept("communicators", after.communicators - before.communicators, attempt.communicators_allowed);
        if (attempt.struck()) continue;
        if (my_rank() == 0) std::cout << point << " faults of kind " << static_cast<int>(kind) << std::endl;
        return point;
    }
}

} // namespace faults
