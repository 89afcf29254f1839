/*
 * The child of a fork has copies of halo's handles, but its parent's shared memory, connections and peers, and none of
 * its threads. So there the calls that destroy do nothing, and those that need any of these are refused.
 */
#ifndef HALO_CORE_FORK_H
#define HALO_CORE_FORK_H

#include "core/status.h"

#include <stdbool.h>

/* A process that forks before the first such call has nothing of halo's to pass on, and its child is free. */
void halo_fork_watch(void);

/* Written only in the child, before it can have a second thread. */
extern bool halo_forked __attribute__((visibility("hidden")));

static inline bool halo_is_forked_child(void) {
    return halo_forked;
}

static inline halo_status halo_fork_require_parent(void) {
    if (!halo_is_forked_child()) return HALO_OK;
    return HALO_FAIL(HALO_ERR_STATE, "this process was forked from one that uses halo, and cannot use it too");
}

#endif
