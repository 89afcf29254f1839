#include "core/floats.h"

#ifdef __x86_64__

/* <fenv.h> knows of no flushes, and takes longer to save the x87's state than a small exchange takes for its sums. */
#include <pmmintrin.h>

enum { ROUND_SHIFT = 13 };

halo_float_mode halo_floats_mode(void) {
    const unsigned state = _mm_getcsr();
    return (state >> ROUND_SHIFT & HALO_ROUND_BITS) | (state & _MM_FLUSH_ZERO_ON ? HALO_FLUSH_RESULTS : 0) |
           (state & _MM_DENORMALS_ZERO_ON ? HALO_FLUSH_TERMS : 0);
}

halo_float_state halo_floats_enter(halo_float_mode mode) {
    const unsigned before = _mm_getcsr();
    const unsigned wanted = (before & _MM_EXCEPT_MASK) | _MM_MASK_MASK | (mode & HALO_ROUND_BITS) << ROUND_SHIFT |
                            (mode & HALO_FLUSH_RESULTS ? _MM_FLUSH_ZERO_ON : 0) |
                            (mode & HALO_FLUSH_TERMS ? _MM_DENORMALS_ZERO_ON : 0);
    if (wanted != before) _mm_setcsr(wanted);
    return before;
}

void halo_floats_leave(halo_float_state before) {
    if (_mm_getcsr() != before) _mm_setcsr(before);
}

#else

static const int directions[] = {FE_TONEAREST, FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO};

enum { ARM_FLUSH = 1 << 24 }; /* in FPCR: one bit for both flushes */

halo_float_mode halo_floats_mode(void) {
    halo_float_mode mode = HALO_ROUND_TO_ZERO;
    while (mode > HALO_ROUND_NEAREST && directions[mode] != fegetround()) mode--;
#ifdef __aarch64__
    fenv_t state;
    (void)fegetenv(&state);
    if (state.__fpcr & ARM_FLUSH) mode |= HALO_FLUSH_RESULTS | HALO_FLUSH_TERMS;
#endif
    return mode;
}

halo_float_state halo_floats_enter(halo_float_mode mode) {
    fenv_t before;
    (void)feholdexcept(&before);
    (void)fesetround(directions[mode & HALO_ROUND_BITS]);
#ifdef __aarch64__
    fenv_t state;
    (void)fegetenv(&state);
    state.__fpcr = (state.__fpcr & ~(unsigned)ARM_FLUSH) | (mode & HALO_FLUSH_RESULTS ? ARM_FLUSH : 0);
    (void)fesetenv(&state);
#endif
    return before;
}

void halo_floats_leave(halo_float_state before) {
    (void)fesetenv(&before);
}

#endif
