/* What a context tells of its rank: the node, the processors and the GPU. */
#include "comm/awareness.h"
#include "comm/reach.h"
#include "core/text.h"
#include "runtime/context.h"

#include <stdlib.h>
#include <unistd.h>

static void describe_cpus(const cpu_set_t *cpus, halo_text *text) {
    const char *comma = "";
    for (int first = 0; first < CPU_SETSIZE; first++) {
        if (!CPU_ISSET(first, cpus)) continue;
        int last = first;
        while (last + 1 < CPU_SETSIZE && CPU_ISSET(last + 1, cpus)) last++;
        halo_text_add(text, "%s%d", comma, first);
        if (last > first) halo_text_add(text, "-%d", last);
        comma = ",";
        first = last;
    }
}

static void describe_gpu(const halo_context *ctx, halo_text *text) {
    halo_device *device = NULL;
    if (halo_device_current(&device) == HALO_OK)
        halo_text_add(text, "  GPU: %d, %s (%s) at %s\n", device->ordinal, device->name, device->architecture,
                      device->pci_id);
    else
        halo_text_add(text, "  GPU: none (%s)\n", halo_last_error());
    for (halo_vendor vendor = HALO_VENDOR_CUDA; vendor <= HALO_VENDOR_HIP; vendor++) {
        const char *reason;
        const bool aware = halo_mpi_is_gpu_aware(vendor, ctx->options.gpu_aware, &reason);
        halo_text_add(text, "  MPI takes %s buffers: %s (%s)\n", vendor == HALO_VENDOR_CUDA ? "CUDA" : "HIP",
                      aware ? "yes" : "no", reason);
    }
}

static void describe_outcome(const char *what, halo_status status, halo_text *text) {
    const bool yes = status == HALO_OK;
    halo_text_add(text, "  %s: %s%s\n", what, yes ? "yes" : "no: ", yes ? "" : halo_last_error());
}

static halo_status describe(halo_context *ctx, const char **description) {
    HALO_REQUIRE(ctx);
    HALO_TRY(halo_mpi_require());
    if (!description) return HALO_FAIL(HALO_ERR_ARGUMENT, "`text` is NULL");
    const halo_node *node = &ctx->node;
    const halo_member *self = &node->members[node->self];
    char host[256] = "";
    (void)gethostname(host, sizeof host - 1);

    halo_text text = {0};
    halo_text_add(&text, "rank %d of %d, number %d of %d on node %s\n  processors: ", ctx->group.rank, ctx->group.size,
                  node->self, node->count, host);
    describe_cpus(&self->cpus, &text);
    if (self->numa >= 0) halo_text_add(&text, " (NUMA domain %d)", self->numa);
    halo_text_add(&text, "\n");
    describe_outcome("shared memory", halo_node_check_reach(node), &text);
    if (node->no_arena.status == HALO_OK)
        describe_outcome("huge pages", halo_arena_try_huge_pages(&ctx->node.arena), &text);
    halo_text_add(&text, "  MPI_THREAD_MULTIPLE: %s\n", halo_mpi_has_threads() ? "yes" : "no");
    halo_standard_descriptors_reserve(); /* this may start the GPU's driver */
    describe_gpu(ctx, &text);
    halo_standard_descriptors_release();
    free(ctx->description);
    ctx->description = text.chars;
    if (text.status == HALO_OK) *description = text.chars;
    return text.status;
}

halo_status halo_context_describe(halo_context *ctx, const char **text) {
    return halo_context_report(ctx, __func__, describe(ctx, text));
}
