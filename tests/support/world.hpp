// The ranks of a test, and handles that destroy themselves. Nothing here needs Catch2: failures are exceptions.
#ifndef HALO_TESTS_WORLD_HPP
#define HALO_TESTS_WORLD_HPP

#include <cstdint>
#include <functional>
#include <halo/halo.h>
#include <memory>
#include <string>
#include <vector>

namespace oracle {

using Index = std::vector<int64_t>;
using Ints = std::vector<int>;

// The ranks that run the test: all of them, except within on_ranks().
MPI_Comm world();

// Runs `test` on `count` ranks, numbered against the order of MPI_COMM_WORLD. Fails if there are too few.
void on_ranks(int count, const std::function<void()> &test);

int my_rank();
int rank_count();
// The neighbours on a ring of all ranks.
int next_rank();
int previous_rank();
void barrier();
int64_t sum_over_ranks(int64_t mine);
void sleep_for(double seconds);

// A variable of the environment, or `otherwise`.
std::string setting(const char *name, const std::string &otherwise);
int64_t setting(const char *name, int64_t otherwise);

// Prints the sentence at once, since unwinding may wait for a peer that has not failed, and throws it.
[[noreturn]] void fail(const std::string &sentence);

// Fails with halo's sentence unless `status` is HALO_OK.
void ok(halo_status status);

// While it lives, failures end with its text.
class Note {
public:
    explicit Note(std::string text);
    ~Note();
    Note(const Note &) = delete;
    Note &operator=(const Note &) = delete;
};

// Does nothing while a failure unwinds, when the peers are elsewhere.
struct Destroy {
    void operator()(halo_context *ctx) const;
    void operator()(halo_grid *grid) const;
    void operator()(halo_plan *plan) const;
};

template <class T>
struct Handle : std::unique_ptr<T, Destroy> {
    using std::unique_ptr<T, Destroy>::unique_ptr;
    operator T *() const { return this->get(); }
};

using Context = Handle<halo_context>;
using Plan = Handle<halo_plan>;

// With a long timeout, so that a lost message fails the test with the missing ranks.
Context make_context(const std::string &options = "");
Plan make_plan(halo_context *ctx);

std::string text(const Index &numbers);
std::string text(const Ints &numbers);
int64_t product(const Index &numbers);

} // namespace oracle

#endif
