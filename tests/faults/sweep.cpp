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

halo_context *Attempt::context(const std::string &options) {
    return adopt(make_context(options).release());
}

void Attempt::end() {
    if (!alarmed_) return ok(halo_context_destroy(ctx_));
    // The alarm, and the letters on their way; the context's communicator, and the node's while it is being made.
    blocks_allowed += 2 + rank_count();
    communicators_allowed = 2;
    if (ctx_ == nullptr) return;
    const auto expect_refused = [](halo_status status) {
        const std::string message = halo_last_error();
        expect(status == HALO_ERR_TRANSPORT &&
                   count_of("on rank " + std::to_string(victim()) + ": " + latest_call, message) == 1,
               "a later call gives " + (halo_status_name(status) + (": " + message)));
    };
    const int64_t cells = 64;
    const int periodic = 0;
    halo_grid *grid = nullptr;
    expect_refused(halo_grid_create(ctx_, 1, &cells, &periodic, nullptr, &grid));
    expect_refused(halo_context_destroy(ctx_));
}

Outcome Attempt::alone(const Call &call) {
    barrier(); // or an alarm could reach a rank that is still in the call before
    if (my_rank() == victim()) arm(kind_, point_);
    const halo_status status = call();
    const char *name = disarm();
    latest_call = as_on_victim(name != nullptr ? name : "");
    struck_ = !latest_call.empty();
    expect(!retried(), "halo made that call again");
    alarmed_ = sum_over_ranks(my_rank() == victim() && faults::alarmed() ? 1 : 0) != 0;
    expect(!alarmed_ || (kind_ == Kind::mpi && latest_call.rfind("MPI_Comm_", 0) != 0), "halo gave up the context");
    Outcome outcome{status, status == HALO_OK ? "" : halo_last_error()};
    expect(struck_ || status == HALO_OK, "which did not happen, halo says: " + outcome.sentence);
    return outcome;
}

bool Attempt::together(const Call &call) {
    const Outcome outcome = alone(call);
    const std::string own = halo_status_name(outcome.status) + (": " + outcome.sentence), theirs = as_on_victim(own);
    if (alarmed_ && latest_call == "MPI_Test" && my_rank() != victim() && outcome.status == HALO_OK) return false;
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
        attempt.end();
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
