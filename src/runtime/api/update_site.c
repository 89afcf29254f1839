#include "runtime/api/update_site.h"

#include <stdlib.h>
#include <string.h>

static halo_status set_label(halo_meter *meter, const halo_context *ctx, const char *name) {
    halo_text label = {0};
    if (name)
        halo_text_add(&label, "update \"%s\"", name);
    else
        halo_text_add(&label, "update %lld", (long long)ctx->commits);
    meter->label = label.chars;
    meter->watched = ctx->options.stats == HALO_STATS_NEEDLESS;
    return label.status;
}

halo_status halo_update_site_create(halo_grid *grid, const halo_update_call *call, halo_update_plan *shared,
                                    halo_update_site **made) {
    const size_t name_bytes = call->name ? strlen(call->name) + 1 : 0;
    halo_update_site *site = *made = halo_calloc(1, sizeof *site + name_bytes);
    if (!site) return HALO_ERR_MEMORY;
    site->has_name = call->name;
    if (call->name) memcpy(site->name, call->name, name_bytes);
    site->plan = shared;
    const halo_status status = shared ? HALO_OK : halo_update_plan_create(grid, call, &site->plan);
    if (site->plan) site->plan->sites++;
    if (status != HALO_OK || !site->plan) return status;
    site->meter = shared ? halo_meter_create() : site->plan->plan->meter;
    return site->meter ? set_label(site->meter, grid->ctx, call->name) : HALO_ERR_MEMORY;
}

halo_status halo_update_site_commit(halo_update_site *site, halo_lane *lane) {
    const halo_plan *plan = site->plan->plan;
    if (site->meter == plan->meter) return halo_update_plan_commit(site->plan, lane);
    plan->ctx->commits++;
    site->meter->timed = plan->meter->timed;
    site->meter->summarised = plan->meter->summarised;
    site->meter->value[HALO_STAT_BUFFER_BYTES] = plan->meter->value[HALO_STAT_BUFFER_BYTES];
    if (site->meter->timed) halo_journal_keep(&plan->ctx->journal, site->meter);
    return HALO_OK;
}

void halo_update_site_free(halo_update_site *site, bool retire) {
    if (!site) return;
    halo_update_plan *plan = site->plan;
    if (site->meter && site->meter != plan->plan->meter) {
        for (halo_update_variant *each = plan->variants; each < plan->variants + HALO_UPDATE_VARIANTS; each++)
            if (each->exchange && each->exchange->meter == site->meter) each->exchange->meter = plan->plan->meter;
        halo_meter_destroy(site->meter);
    }
    if (plan && --plan->sites == 0) halo_update_plan_free(plan, retire);
    free(site);
}
