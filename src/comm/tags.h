/*
 * Plan numbers, each with a few MPI tags. A number is reused only once no rank holds it, so that is also the time
 * to reuse whatever else the plan showed to its peers.
 */
#ifndef HALO_COMM_TAGS_H
#define HALO_COMM_TAGS_H

#include "comm/group.h"

#include <stdatomic.h>

enum { HALO_MAX_PLANS = 16384, HALO_TAG_WORDS = HALO_MAX_PLANS / 64 };

typedef enum { HALO_TAG_DATA, HALO_TAG_ALARM, HALO_TAG_CHECKSUM, HALO_TAGS_PER_PLAN } halo_tag_use;

/* All those tags lie below this. Where MPI has higher ones, a plan may add multiples of it to its own. */
enum { HALO_TAG_RANGE = 1 << 16 };
_Static_assert(HALO_FIRST_PLAN_TAG + HALO_MAX_PLANS * HALO_TAGS_PER_PLAN <= HALO_TAG_RANGE, "tags would collide");

/* This rank's numbers. It starts zeroed. */
typedef struct {
    _Atomic uint64_t held[HALO_TAG_WORDS];
    _Atomic uint64_t burnt[HALO_TAG_WORDS]; /* of plans that failed, whose messages may still be on the way */
} halo_tags;

/* The numbers of all ranks. */
typedef struct {
    uint64_t held[HALO_TAG_WORDS], burnt[HALO_TAG_WORDS];
} halo_tag_census;

/* The lowest 256 numbers, which are all that most programs use. It is small enough to ride on another reduction. */
enum { HALO_TAG_SAMPLE_WORDS = 4 };
typedef struct {
    uint64_t held[HALO_TAG_SAMPLE_WORDS], burnt[HALO_TAG_SAMPLE_WORDS];
    uint64_t more; /* not 0 if a higher number is held or burnt */
} halo_tag_sample;

halo_tag_sample halo_tags_sample(halo_tags *tags);

/* Collective, but it communicates only if it needs more than `all`, the bitwise or of the ranks' samples. */
halo_status halo_tags_count(halo_tags *tags, halo_group *group, const halo_tag_sample *all, halo_tag_census *census);

bool halo_tag_census_holds(const halo_tag_census *census, int number);

/* Takes the lowest free number, which is the same on every rank. */
halo_status halo_tags_take(halo_tags *tags, const halo_tag_census *census, const halo_group *group, int *number);

/* Any thread may call these at any time. */
void halo_tags_drop(halo_tags *tags, int number);
void halo_tags_burn(halo_tags *tags, int number);

/* Whether a plan has failed on this rank, or on another as far as the latest count knows. */
bool halo_tags_any_burnt(halo_tags *tags);

static inline int halo_tag_of(int number, halo_tag_use use) {
    return HALO_FIRST_PLAN_TAG + number * HALO_TAGS_PER_PLAN + (int)use;
}

#endif
