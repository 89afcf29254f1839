/* The local multiply on a GPU. Everything goes on one stream, beside which halo shifts the panels. */
#ifndef CANNON_DEVICE_H
#define CANNON_DEVICE_H

#include "gpu.h"
#include "gpu_blas.h"
#include "state.h"

/* The addresses of so many products go to the GPU at a time. */
enum { CANNON_ADDRESSES = 16384 };

typedef struct cannon_device {
    void *blas;
    bool transposes;
    void *scratch; /* a panel of B before it is transposed */
    void *norms, *host_norms;
    void *shapes[2]; /* of A's blocks and of B's, store after store, if a list gives their sizes */

    void *result;
    int64_t room, elements; /* of C, that `result` has room for, and that it has */

    void *addresses, *host_addresses; /* all of A's, all of B's, all of C's */
    cannon_space order;               /* for sorting a stack into batches */

    void *marks[2]; /* around a wait for panels */
    bool marked;
    void *loaded, *multiplied; /* events */
} cannon_device;

static inline bool cannon_gpu_ok(bool ok) {
    return ok || cannon_fail("%s", gpu_error());
}

/* Queues a stack's products, whose targets exist on the GPU. */
bool cannon_run_batches(cannon *c, const cannon_stack *stack, const char *a, const char *b);

#endif
