/* A hash for the checking mode. */
#ifndef HALO_CORE_HASH_H
#define HALO_CORE_HASH_H

#include <stdint.h>
#include <string.h>

/* Goes on from `hash`. Each step is a bijection of it, so a change within one word always shows. */
static inline uint64_t halo_hash_bytes(uint64_t hash, const char *data, size_t length) {
    for (size_t done = 0; done < length; done += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, data + done, length - done < sizeof word ? length - done : sizeof word);
        hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
        hash ^= hash >> 29;
    }
    return hash;
}

#endif
