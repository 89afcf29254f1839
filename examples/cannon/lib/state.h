/* The handle, and what the algorithm asks of the processor that multiplies. */
#ifndef CANNON_STATE_H
#define CANNON_STATE_H

#include "failure.h"
#include "layout.h"
#include "stack.h"

/* The host or a GPU. Work may run on after a call, until `drain`. The host needs no close, unload, mark or drain. */
typedef struct {
    /* Gives the rings' own panels their values' addresses, and takes whatever else the processor needs. */
    bool (*open)(cannon *c);
    void (*close)(cannon *c);

    /* Brings A, B and, unless it is zero, C to where they are multiplied, and fills in the norms if they are needed. */
    bool (*load)(cannon *c, bool c_is_zero);
    bool (*unload)(cannon *c);

    /* Adds the part from `first` to `first + count` of the product of two dense panels that are `depth` deep. */
    bool (*multiply_dense)(cannon *c, const void *a, const void *b, int depth, int first, int count);
    int most_depth; /* of one such call, after which the shifts get a turn */

    /* Adds the products on the first `count` stacks, in their order. */
    bool (*multiply_sparse)(cannon *c, int count, const void *a, const void *b);
    cannon_stack_limits stack;

    /* Called before and after each finish, for a processor that counts its own waiting. */
    bool (*mark)(cannon *c, bool after);
    bool (*drain)(cannon *c);
} cannon_processor;

extern const cannon_processor cannon_host, cannon_gpu;

struct cannon {
    cannon_problem problem;
    cannon_layout layout;
    MPI_Comm comm;
    int rank;
    halo_context *ctx;
    bool committed;

    cannon_store *stores[3]; /* by matrix: one for each panel that the rank owns, and one for C */
    double bytes_left;
    cannon_ring rings[2]; /* of A and B */

    const cannon_processor *processor;
    struct cannon_device *device;
    void *stream;

    /* Of the multiply that is running. */
    cannon_element alpha, one;
    cannon_band band;
    cannon_stack *stacks; /* one for each thread */
    cannon_stats stats;
};

/* How many stores a matrix has on each rank. */
static inline int cannon_store_count(const cannon *c, cannon_matrix matrix) {
    return matrix == CANNON_C ? 1 : c->rings[matrix].held;
}

/* The rank that holds a block. `row` and `column` are block numbers. */
int cannon_block_owner(const cannon *c, cannon_matrix matrix, int row, int column);

#endif
