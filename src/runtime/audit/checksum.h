/*
 * The checksum is a sum modulo 2^64, so the order of its terms does not matter. An element's term scrambles its bits
 * together with its key, which is a linear function of its patch and its global index.
 */
#ifndef HALO_RUNTIME_AUDIT_CHECKSUM_H
#define HALO_RUNTIME_AUDIT_CHECKSUM_H

#include "runtime/audit/sheets.h"

/* A bijection in which each bit depends on all: SplitMix64's last step. */
static inline uint64_t halo_scramble(uint64_t word) {
    word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9U;
    word = (word ^ word >> 27) * 0x94d049bb133111ebU;
    return word ^ word >> 31;
}

/* Of a host view that is not empty, and whose first element has the global index `first`. */
uint64_t halo_checksum_of(const halo_view *view, int patch, const int64_t first[]);

#endif
