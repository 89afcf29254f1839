/* What a sweep has done of one exchange. */
#ifndef HALO_RUNTIME_EXCHANGE_SWEEP_STATE_H
#define HALO_RUNTIME_EXCHANGE_SWEEP_STATE_H

#include "runtime/exchange/host_driver.h"

#include <pthread.h>

typedef enum {
    HALO_SWEEP_PLAIN,    /* no exchange has been begun, or it is over */
    HALO_SWEEP_BEGUN,    /* start may follow */
    HALO_SWEEP_STARTED,  /* all layers are ready */
    HALO_SWEEP_FINISHING /* all have been awaited, and the machine has all tasks back */
} halo_sweep_stage;

/* A layer's flag on the await side. Only the thread that has made a group's first layer BUSY runs its copies. */
enum { HALO_LAYER_DUE, HALO_LAYER_BUSY, HALO_LAYER_DONE };

enum { HALO_GROUP_TARGETS = 2 };

/* A group of a ready side. */
typedef struct {
    _Atomic uint64_t ready;                            /* a bit for each layer; spare bits are set */
    halo_layer_target first_layer[HALO_GROUP_TARGETS]; /* where it will be packed. The other layers follow it */
} halo_group_state;

/*
 * All that a call with nothing to move reads about an array. The stencil has pushed it out of the nearest cache since
 * the last call, so each pointer to follow costs a miss.
 */
typedef struct halo_sweep_block {
    int64_t nlayers;          /* 0 unless an exchange is in flight */
    halo_layers quick;        /* the own layers, while a ready needs only their bits; else none */
    const uint64_t *bits;     /* for each own layer, its group times 64, plus its bit */
    halo_group_state *groups; /* the driver's */
    atomic_uchar *awaited;    /* for each layer */
    halo_exchange *exchange;
    int array;
} halo_sweep_block;

typedef struct {
    halo_host_driver host;
    const halo_sweep_program *program;
    const halo_spec *spec;
    halo_sweep_stage stage;
    halo_sweep_block *blocks; /* for each array */
    uint64_t *none_ready;     /* for each group, `ready` at begin */
    pthread_t mpi_thread;     /* it may call MPI */
    bool all_may_call_mpi;
    bool polls_library; /* some message moves only while it is polled */
    bool *whole;        /* for each task: the machine runs it */
    uint64_t *hashes;   /* under check=on, for each layer */

    /* Any thread may use these with no lock. */
    halo_group_state *groups;
    _Atomic int64_t *band_due; /* for each band: its groups that have not run; on the await side, 1 until it may run */
    atomic_int ready_bands_due;

    /* Under the exchange's lock. */
    int *gates_due;    /* for each message */
    int *messages_due; /* for each task, those that have gates due */
    double next_poll;  /* of the libraries */
} halo_sweep_driver;

static inline halo_sweep_driver *halo_sweep_driver_of(const halo_exchange *exchange) {
    return (halo_sweep_driver *)exchange->driver;
}

static inline halo_runner halo_sweep_runner(const halo_sweep_driver *driver) {
    return driver->all_may_call_mpi || pthread_equal(driver->mpi_thread, pthread_self()) ? HALO_RUNNER_CALLER
                                                                                         : HALO_RUNNER_TEAM;
}

#endif
