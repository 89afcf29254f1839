/*
 * Among hundreds of plans, each has left the processor's nearest caches by its next turn. An exchange would then meet
 * its structures one miss after another, so an update first asks for all of them at once.
 */
#ifndef HALO_RUNTIME_API_UPDATE_LINES_H
#define HALO_RUNTIME_API_UPDATE_LINES_H

#include "runtime/exchange/state.h"

enum { HALO_UPDATE_RANGES = 16 };

typedef struct {
    int count;
    halo_range ranges[HALO_UPDATE_RANGES];
} halo_update_lines;

/* Lists what an exchange reads first, and the `bytes` at `views`. */
void halo_update_lines_list(halo_update_lines *lines, const halo_exchange *exchange, const void *views, size_t bytes);

void halo_update_lines_fetch(const halo_update_lines *lines);

#endif
