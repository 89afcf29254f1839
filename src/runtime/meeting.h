/* How a collective call begins: all ranks must be in the same one, with the same options. */
#ifndef HALO_RUNTIME_MEETING_H
#define HALO_RUNTIME_MEETING_H

#include "runtime/context.h"

/* The collective calls. */
typedef enum {
    HALO_MEET_DESTROY,
    HALO_MEET_GRID,
    HALO_MEET_UPDATE,
    HALO_MEET_COMMIT,
    HALO_MEET_SUMMARY,
    HALO_MEET_PENCILS,
    HALO_MEET_GATHER,
    HALO_MEET_SCATTER,
    HALO_MEET_CHECKSUM,
    HALO_MEET_SUM,
    HALO_MEET_CHECK
} halo_meeting;

/*
 * Begins a collective call: waits for all ranks, explains a stall, and checks that they are in the same call. It
 * also fails if there is no context or no MPI. `status` is this rank's so far, and is left for the next step.
 */
halo_status halo_context_enter(halo_context *ctx, halo_meeting call, halo_status status);

/* The options that all ranks must share, as facts. */
enum { HALO_SHARED_OPTIONS = 7 };
void halo_options_list_shared(const halo_options *options, int64_t facts[HALO_SHARED_OPTIONS]);

/* Collective. Checks those. */
halo_status halo_context_compare_options(halo_context *ctx, halo_status status, const halo_options *options);

#endif
