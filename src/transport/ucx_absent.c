/* Takes the place of ucx.c in a build without UCX. */
#include "transport/ucx.h"

static halo_status refuse(halo_network *network, const halo_options *options) {
    (void)network;
    if (!halo_options_want_ucx(options)) return HALO_OK;
    return HALO_FAIL(HALO_ERR_UNSUPPORTED, "transport=ucx needs a build of halo with UCX (HALO_WITH_UCX)");
}

static halo_status offer(halo_connections *all, void *state, const halo_mail *inbox, halo_mail *outbox) {
    (void)state, (void)inbox, (void)outbox;
    return refuse(all->network, all->options);
}

static bool applies(const halo_connections *all, void *state, unsigned surveyed) {
    (void)all, (void)state, (void)surveyed;
    return true;
}

const halo_transport halo_ucx_transport = {.open = refuse, .applies = applies, .setup = {offer}};
