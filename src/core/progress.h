/* The process's list of work in flight. Every wait inside halo moves all of it, so no order of waits deadlocks. */
#ifndef HALO_CORE_PROGRESS_H
#define HALO_CORE_PROGRESS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Who moves the work. */
typedef enum {
    HALO_RUNNER_CALLER, /* a thread of the program, inside a call */
    HALO_RUNNER_THREAD, /* the progress thread */
    HALO_RUNNER_TEAM    /* a thread of the program that may not call MPI, inside a sweep */
} halo_runner;

/* Something in flight: a started plan, or a request. Embed it, zeroed, and set `advance`. */
typedef struct halo_work {
    /* Does what needs no waiting, and says whether it did anything. It runs with the work locked. */
    bool (*advance)(struct halo_work *self, halo_runner runner);
    atomic_bool locked;
    bool takes_team; /* HALO_RUNNER_TEAM may advance it */
    bool listed;     /* only its owner reads this */
    struct halo_work *previous, *next;
} halo_work;

/* The lock that `advance` runs under. Hold it briefly, and never while waiting. */
void halo_work_lock(halo_work *work);
void halo_work_unlock(halo_work *work);

/* Call these without the work's lock, and only to change `listed`. After removal no other thread touches the work. */
void halo_work_add(halo_work *work);
void halo_work_remove(halo_work *work);

/* Whether nothing is in flight, so that a wait may block inside MPI. It costs one load. */
bool halo_progress_is_idle(void);

/* Advances, oldest first, each piece of work that no other thread holds. Says whether any did something. */
bool halo_progress_all(halo_runner runner);

/* The state of one wait. It starts zeroed. */
typedef struct {
    uint64_t idle_rounds;
} halo_waiter;

/*
 * One round of a wait: moves everything and, if nothing moved, spins at first and later yields the core.
 * Returns true now and then while nothing moves: the time to look at the clock.
 */
bool halo_wait_round(halo_waiter *waiter);

/* The second half of a round, for a wait that has moved what it could by itself. */
bool halo_wait_idle(halo_waiter *waiter);

/* Says that ranks outnumber cores, so that spinning only delays the peer that is waited for. */
void halo_progress_set_crowded(void);

/* A monotonic clock, in seconds. */
double halo_seconds(void);

#endif
