/* Boxes of indices. */
#ifndef HALO_PLAN_DOMAIN_BOX_H
#define HALO_PLAN_DOMAIN_BOX_H

#include "core/alloc.h"
#include "core/integers.h"

#include <stdbool.h>

typedef struct {
    int64_t first[HALO_MAX_DIMS], count[HALO_MAX_DIMS];
} halo_box;

typedef HALO_ARRAY(halo_box) halo_box_list;

static inline int64_t halo_int_min(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t halo_int_max(int64_t a, int64_t b) {
    return a > b ? a : b;
}

/* From 0 up to `modulus`, also for a negative value. */
static inline int64_t halo_int_mod(int64_t value, int64_t modulus) {
    const int64_t rest = value % modulus;
    return rest < 0 ? rest + modulus : rest;
}

static inline int64_t halo_box_end(const halo_box *box, int axis) {
    return box->first[axis] + box->count[axis];
}

int64_t halo_box_count(int ndim, const halo_box *box);
bool halo_box_is_empty(int ndim, const halo_box *box);

/* Whether they share an index. Only then is `common` complete; it may be one of the two. */
bool halo_box_intersect(int ndim, const halo_box *a, const halo_box *b, halo_box *common);

/* Grows `box` until it holds `other`. */
void halo_box_enclose(int ndim, halo_box *box, const halo_box *other);

/* `outer` without `inner`, which lies in it or is empty, as disjoint boxes. Returns their number. */
int halo_box_shell(int ndim, const halo_box *outer, const halo_box *inner, halo_box shell[2 * HALO_MAX_DIMS]);

/* `members` are the numbers of the boxes that cover the part, rising. */
typedef halo_status halo_part_fn(void *user, const halo_box *part, const size_t members[], size_t nmembers);

/* Cuts `bound` into parts that each of the boxes covers wholly or not at all. */
halo_status halo_box_partition(int ndim, const halo_box *bound, const halo_box boxes[], size_t nboxes,
                               halo_part_fn *visit, void *user);

/* For error messages: "(1, 2, 3)". */
typedef struct {
    char chars[24 * HALO_MAX_DIMS];
} halo_tuple;

halo_tuple halo_tuple_of(int count, const int64_t values[]);
halo_tuple halo_tuple_of_indices(int count, const int64_t values[]);

#endif
