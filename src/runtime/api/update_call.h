/*
 * The arguments of an update. Those that all ranks share are its combination: they decide whether its plan is known, so
 * that all ranks commit together. What is a rank's own, the layouts and kinds of memory, only picks one of a few
 * programs.
 */
#ifndef HALO_RUNTIME_API_UPDATE_CALL_H
#define HALO_RUNTIME_API_UPDATE_CALL_H

#include "runtime/api/handles.h"

typedef struct {
    int narrays, depth;
    halo_op op;
    halo_stencil stencil; /* 0 with patterns */
    int lane;             /* the first that no update in flight holds */
    int ndim, per_array;  /* from the grid */
    const halo_view *views;
    halo_field *const *like; /* NULL without patterns */
    const int *lo, *hi;      /* NULL with them */
    const char *name;
} halo_update_call;

static inline const halo_view *halo_update_views(const halo_update_call *call, int array) {
    return &call->views[(size_t)array * (size_t)call->per_array];
}

/* Whether it has the lists that name a combination. The other functions need that, except where they take a failure. */
static inline bool halo_update_is_whole(const halo_update_call *call) {
    return call->narrays > 0 && call->views && (call->like || call->lo);
}

/* These take any values in the lists. The second leaves out the name, and `known` must have been committed. */
uint64_t halo_update_hash(const halo_update_call *call);
bool halo_update_is_like(const halo_update_call *known, const halo_update_call *call);

/* What else the ranks must agree on when they meet. */
typedef struct {
    int64_t grid;
    int64_t site, plan; /* the serial numbers of those that this rank has for the call, or -1 */
} halo_update_place;

/*
 * Collective. Enters the call, and names the first difference between the ranks. `status` is this rank's so far.
 * `number` is the update's among the grid's. It differs where a rank has given one up, and becomes the largest.
 */
halo_status halo_update_meet(halo_context *ctx, halo_status status, const halo_update_call *call,
                             halo_update_place place, int64_t *number);

/* Returns HALO_ERR_MISMATCH, and names the first difference between two ranks' updates, which were both committed. */
halo_status halo_update_explain(const halo_update_call calls[2], const int64_t numbers[2], const int ranks[2]);

#endif
