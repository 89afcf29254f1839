#include "comm/tags.h"

#include <string.h>

static uint64_t bit_of(int number) {
    return (uint64_t)1 << number % 64;
}

halo_tag_sample halo_tags_sample(halo_tags *tags) {
    halo_tag_sample sample = {0};
    for (int word = 0; word < HALO_TAG_WORDS; word++) {
        const uint64_t held = atomic_load(&tags->held[word]), burnt = atomic_load(&tags->burnt[word]);
        if (word < HALO_TAG_SAMPLE_WORDS)
            sample.held[word] = held, sample.burnt[word] = burnt;
        else
            sample.more |= held | burnt;
    }
    return sample;
}

halo_status halo_tags_count(halo_tags *tags, halo_group *group, const halo_tag_sample *all, halo_tag_census *census) {
    *census = (halo_tag_census){0};
    memcpy(census->held, all->held, sizeof all->held);
    memcpy(census->burnt, all->burnt, sizeof all->burnt);
    if (all->more) {
        for (int word = HALO_TAG_SAMPLE_WORDS; word < HALO_TAG_WORDS; word++) {
            census->held[word] = atomic_load(&tags->held[word]);
            census->burnt[word] = atomic_load(&tags->burnt[word]);
        }
        HALO_TRY(halo_group_reduce(group, census, 2 * HALO_TAG_WORDS, MPI_UINT64_T, MPI_BOR));
    }
    for (int word = 0; word < HALO_TAG_WORDS; word++)
        if (census->burnt[word] != 0) atomic_fetch_or(&tags->burnt[word], census->burnt[word]);
    return HALO_OK;
}

bool halo_tag_census_holds(const halo_tag_census *census, int number) {
    return census->held[number / 64] & bit_of(number);
}

halo_status halo_tags_take(halo_tags *tags, const halo_tag_census *census, const halo_group *group, int *number) {
    int word = 0;
    while (word < HALO_TAG_WORDS && (census->held[word] | census->burnt[word]) == UINT64_MAX) word++;
    int lowest = 64 * word;
    if (word < HALO_TAG_WORDS) lowest += __builtin_ctzll(~(census->held[word] | census->burnt[word]));

    const int highest_tag = halo_tag_of(lowest + 1, HALO_TAG_DATA) - 1;
    if (lowest == HALO_MAX_PLANS ||
        (highest_tag > HALO_LEAST_TAG_LIMIT && highest_tag > halo_mpi_tag_limit(group->comm, HALO_LEAST_TAG_LIMIT)))
        return HALO_FAIL(HALO_ERR_UNSUPPORTED,
                         "the context has %d plans that some rank has not destroyed, "
                         "which is the limit",
                         lowest);
    atomic_fetch_or(&tags->held[word], bit_of(lowest));
    *number = lowest;
    return HALO_OK;
}

void halo_tags_drop(halo_tags *tags, int number) {
    atomic_fetch_and(&tags->held[number / 64], ~bit_of(number));
}

void halo_tags_burn(halo_tags *tags, int number) {
    atomic_fetch_or(&tags->burnt[number / 64], bit_of(number));
}

bool halo_tags_any_burnt(halo_tags *tags) {
    for (int word = 0; word < HALO_TAG_WORDS; word++)
        if (atomic_load(&tags->burnt[word]) != 0) return true;
    return false;
}
