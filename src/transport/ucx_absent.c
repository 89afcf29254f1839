/* Takes the place of ucx.c in a build without UCX. No worker can be opened, so the rest is never reached. */
#include "transport/ucx.h"

halo_status halo_ucx_open(halo_ucx **made) {
    (void)made;
    return HALO_FAIL(HALO_ERR_UNSUPPORTED, "transport=ucx needs a build of halo with UCX (HALO_WITH_UCX)");
}

void halo_ucx_close(halo_ucx *ucx) {
    (void)ucx;
}

void halo_ucx_use(halo_ucx *ucx, bool used) {
    (void)ucx, (void)used;
}

halo_status halo_ucx_flush(halo_ucx *ucx) {
    return halo_ucx_open(&ucx);
}

const void *halo_ucx_address(const halo_ucx *ucx, size_t *bytes) {
    *bytes = 0;
    return ucx;
}

halo_status halo_ucx_connect(halo_ucx *ucx, int rank, const void *address) {
    (void)rank, (void)address;
    return halo_ucx_open(&ucx);
}

bool halo_ucx_takes(const halo_ucx *ucx, halo_vendor vendor) {
    (void)ucx, (void)vendor;
    return false;
}

halo_channel *halo_ucx_channel(halo_pool *pool, halo_channel head, halo_ucx *ucx, uint64_t tag, bool one_way) {
    (void)pool, (void)head, (void)ucx, (void)tag, (void)one_way;
    return NULL;
}
