/* The process's list of work in flight. Every wait inside halo moves all of it, so no order of waits deadlocks. */
#ifndef HALO_CORE_PROGRESS_H
#define HALO_CORE_PROGRESS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum { HALO_DRIVER_CALLER, HALO_DRIVER_THREAD } halo_driver;

/* Something in flight: a started plan, or a request. Embed it, zeroed, and set `advance`. */
typedef struct halo_mover {
    /* Does what needs no waiting, and says whether it did anything. It runs with the mover locked. */
    bool (*advance)(struct halo_mover *self, halo_driver driver);
    atomic_bool locked;
    struct halo_mover *previous, *next;
} halo_mover;

/* The lock that `advance` runs under. Hold it briefly, and never while waiting. */
void halo_mover_lock(halo_mover *mover);
void halo_mover_unlock(halo_mover *mover);

/* Call these without the mover's lock. After removal no other thread touches the mover. */
void halo_mover_add(halo_mover *mover);
void halo_mover_remove(halo_mover *mover);

/* Whether nothing is in flight, so that a wait may block inside MPI. It costs one load. */
bool halo_progress_is_idle(void);

/* Advances, oldest first, each mover that no other thread holds. Says whether any did something. */
bool halo_progress_all(halo_driver driver);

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
