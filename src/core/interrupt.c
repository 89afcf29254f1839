#include "core/interrupt.h"

#include <stdatomic.h>

static bool (*_Atomic hook)(void);

void halo_interrupt_set(bool (*is_interrupted)(void)) {
    atomic_store(&hook, is_interrupted);
}

halo_status halo_interrupt_check(halo_status as) {
    bool (*is_interrupted)(void) = atomic_load(&hook);
    return is_interrupted && is_interrupted() ? HALO_FAIL(as, "the wait was interrupted") : HALO_OK;
}
