/* Asking for cache lines early. The address need not be valid. */
#ifndef HALO_CORE_PREFETCH_H
#define HALO_CORE_PREFETCH_H

static inline void halo_prefetch_read(const char *at) {
    __builtin_prefetch(at, 0);
}

/* Also takes the line away from other cores. Compilers emit this on x86-64 only for a named processor. */
static inline void halo_prefetch_write(const char *at) {
#ifdef __x86_64__
    __asm__("prefetchw (%0)" : : "r"(at));
#else
    __builtin_prefetch(at, 1);
#endif
}

#endif
