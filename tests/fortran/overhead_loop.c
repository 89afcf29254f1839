#include <halo/halo.h>

/* The baseline of overhead.f90: the same plan, run from C. */
int exchange_from_c(halo_plan *plan, int count) {
    halo_status status = HALO_OK;
    for (int i = 0; i < count && status == HALO_OK; i++) status = halo_plan_exchange(plan, NULL);
    return (int)status;
}
