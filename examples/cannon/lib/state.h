/* The handle, and what the algorithm asks of the processor that multiplies. */
#ifndef CANNON_STATE_H
#define CANNON_STATE_H

#include "failure.h"
#include "layout.h"
#include "ring.h"

/* Three slots: block c of C gains alpha times block a of one panel times block b of the other. */
typedef struct {
    int64_t a, b, c;
} cannon_product;

/* Products are gathered in a stack of so many, which a GPU runs in a few batches. */
enum { CANNON_STACK = 16384 };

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

    /* Adds the products on the stack. */
    bool (*multiply_sparse)(cannon *c, const void *a, const void *b);
    double most_flops; /* of one such call, likewise */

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
    cannon_product *stack;
    int stacked;
    double flops_run; /* the rest of `stats.flops` is on the stack */
    cannon_stats stats;
};

#endif
