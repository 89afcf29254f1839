/*
 * The floating-point environment, which belongs to the program and differs from thread to thread. A sum rounds in the
 * mode of the thread that started its exchange, wherever it runs. It never traps, and raises none of the sticky flags.
 */
#ifndef HALO_CORE_FLOATS_H
#define HALO_CORE_FLOATS_H

/* One direction, and any of the flushes. */
typedef unsigned halo_float_mode;
enum {
    HALO_ROUND_NEAREST,
    HALO_ROUND_DOWN,
    HALO_ROUND_UP,
    HALO_ROUND_TO_ZERO,
    HALO_ROUND_BITS = 3,
    HALO_FLUSH_RESULTS = 4, /* those that are subnormal become zero, with their sign */
    HALO_FLUSH_TERMS = 8
};

#ifdef __x86_64__
typedef unsigned halo_float_state;
#else
#include <fenv.h>
typedef fenv_t halo_float_state;
#endif

/* This thread's. */
halo_float_mode halo_floats_mode(void);

/* Gives this thread a mode, with no traps, until leave puts back all that it had. */
halo_float_state halo_floats_enter(halo_float_mode mode);
void halo_floats_leave(halo_float_state before);

#endif
