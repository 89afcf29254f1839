// The list of work in flight, and halo's own threads.
#include "support/catch.hpp"

#include <csignal>
#include <vector>

// Before C++23, GCC's <stdatomic.h> declares nothing for C++.
#ifndef __clang__
#include <atomic>
using std::atomic_bool;
#endif

extern "C" {
#include "core/progress.h"
#include "core/thread.h"
}

namespace {

using Order = std::vector<int>;
Order advanced;

// Has something to do `work` times.
struct Job : halo_work {
    Job(int number, int steps) : halo_work{}, name(number), work(steps) {
        advance = [](halo_work *self, halo_runner) {
            Job &job = *static_cast<Job *>(self);
            advanced.push_back(job.name);
            return job.work-- > 0;
        };
        halo_work_add(this);
    }
    ~Job() { halo_work_remove(this); }

    int name, work;
};

Order one_round(bool should_move) {
    advanced.clear();
    REQUIRE(halo_progress_all(HALO_RUNNER_CALLER) == should_move);
    return advanced;
}

} // namespace

TEST_CASE("A round advances each piece of work that is listed and not held, oldest first") {
    Job first(1, 0);
    {
        const Job second(2, 1), third(3, 0);
        REQUIRE(one_round(true) == Order{1, 2, 3});
        halo_work_lock(&first);
        REQUIRE(one_round(false) == Order{2, 3});
        halo_work_unlock(&first);
    }
    const Job fourth(4, 0);
    REQUIRE(one_round(false) == Order{1, 4});
}

TEST_CASE("A wait asks for the clock only once nothing moves") {
    const Job job(1, 10000);
    halo_waiter waiter{};
    for (int rounds = 0; !halo_wait_round(&waiter); rounds++)
        if (rounds == 1000000) FAIL("it never asks");
    REQUIRE(job.work < 0);
}

TEST_CASE("halo's threads take none of the program's signals, and leave the caller's as they were") {
    const auto read_mask = [](void *mask) -> void * {
        pthread_sigmask(SIG_BLOCK, nullptr, static_cast<sigset_t *>(mask));
        return nullptr;
    };
    sigset_t of_thread, of_caller;
    pthread_t thread;
    REQUIRE_OK(halo_thread_start(&thread, "test", read_mask, &of_thread));
    pthread_join(thread, nullptr);
    read_mask(&of_caller);
    REQUIRE(Order{sigismember(&of_thread, SIGTERM), sigismember(&of_thread, SIGSEGV),
                  sigismember(&of_caller, SIGTERM)} == Order{1, 0, 0});
}
