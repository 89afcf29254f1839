#include "core/progress.h"

#include <assert.h>
#include <sched.h>
#include <stddef.h>
#include <time.h>

enum { SPINS_BEFORE_YIELD = 2000, SPINS_WHEN_CROWDED = 4, YIELDS_BETWEEN_CLOCKS = 16, SPINS_FOR_A_LOCK = 200 };

static atomic_bool list_locked, crowded;
static halo_work *oldest, *newest;
static atomic_bool in_flight;

static void relax(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

static bool try_lock(atomic_bool *locked) {
    return !atomic_load_explicit(locked, memory_order_relaxed) &&
           !atomic_exchange_explicit(locked, true, memory_order_acquire);
}

static void lock(atomic_bool *locked) {
    for (int spins = 0; !try_lock(locked);) {
        if (spins < SPINS_FOR_A_LOCK)
            spins++, relax();
        else
            (void)sched_yield();
    }
}

static void unlock(atomic_bool *locked) {
    atomic_store_explicit(locked, false, memory_order_release);
}

void halo_work_lock(halo_work *work) {
    lock(&work->locked);
}

void halo_work_unlock(halo_work *work) {
    unlock(&work->locked);
}

void halo_work_add(halo_work *work) {
    assert(!work->listed);
    work->listed = true;
    lock(&list_locked);
    work->previous = newest;
    work->next = NULL;
    *(newest ? &newest->next : &oldest) = work;
    newest = work;
    atomic_store_explicit(&in_flight, true, memory_order_relaxed);
    unlock(&list_locked);
}

void halo_work_remove(halo_work *work) {
    assert(work->listed);
    work->listed = false;
    /* A thread that is advancing the work holds its lock until it is back in the list. */
    lock(&work->locked);
    lock(&list_locked);
    *(work->previous ? &work->previous->next : &oldest) = work->next;
    *(work->next ? &work->next->previous : &newest) = work->previous;
    atomic_store_explicit(&in_flight, oldest != NULL, memory_order_relaxed);
    unlock(&list_locked);
    unlock(&work->locked);
}

bool halo_progress_is_idle(void) {
    return !atomic_load_explicit(&in_flight, memory_order_relaxed);
}

bool halo_progress_all(halo_runner runner) {
    if (halo_progress_is_idle()) return false;
    bool moved = false;
    lock(&list_locked);
    for (halo_work *work = oldest, *next; work; work = next) {
        if ((runner == HALO_RUNNER_TEAM && !work->takes_team) || !try_lock(&work->locked)) {
            next = work->next;
            continue;
        }
        unlock(&list_locked);
        if (work->advance(work, runner)) moved = true;
        lock(&list_locked);
        next = work->next;
        unlock(&work->locked);
    }
    unlock(&list_locked);
    return moved;
}

bool halo_wait_round(halo_waiter *waiter) {
    if (halo_progress_all(HALO_RUNNER_CALLER)) {
        waiter->idle_rounds = 0;
        return false;
    }
    return halo_wait_idle(waiter);
}

bool halo_wait_idle(halo_waiter *waiter) {
    const uint64_t spins =
        atomic_load_explicit(&crowded, memory_order_relaxed) ? SPINS_WHEN_CROWDED : SPINS_BEFORE_YIELD;
    if (++waiter->idle_rounds < spins) {
        relax();
        return false;
    }
    (void)sched_yield();
    return (waiter->idle_rounds - spins) % YIELDS_BETWEEN_CLOCKS == 0;
}

void halo_progress_set_crowded(void) {
    atomic_store_explicit(&crowded, true, memory_order_relaxed);
}

double halo_seconds(void) {
    struct timespec now;
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
