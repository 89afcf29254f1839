/*
 * A network card goes on reading the pages that were registered. So when halo frees pages, UCX's registration cache
 * must hear of it, and register the address anew when it is next used.
 */
#include <halo/halo.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <ucm/api/ucm.h>
#include <ucs/memory/rcache.h>
#include <unistd.h>

#define EXPECT(condition) ((condition) ? (void)0 : stop(#condition, __LINE__))

static int registrations;

static void stop(const char *condition, int line) {
    (void)fprintf(stderr, "line %d: %s is false\n", line, condition);
    _Exit(1);
}

static ucs_status_t count(void *user, ucs_rcache_t *cache, void *argument, ucs_rcache_region_t *region,
                          uint16_t flags) {
    (void)user, (void)cache, (void)argument, (void)region, (void)flags;
    registrations++;
    return UCS_OK;
}

static void forget(void *user, ucs_rcache_t *cache, ucs_rcache_region_t *region) {
    (void)user, (void)cache, (void)region;
}

static void describe(void *user, ucs_rcache_t *cache, ucs_rcache_region_t *region, char *text, size_t size) {
    (void)user, (void)cache, (void)region, (void)size;
    text[0] = '\0';
}

static void use(ucs_rcache_t *cache, char *data) {
    ucs_rcache_region_t *region;
    EXPECT(ucs_rcache_get(cache, data, 8, PROT_READ | PROT_WRITE, NULL, &region) == UCS_OK);
    ucs_rcache_region_put(cache, region);
}

int main(void) {
    static const ucs_rcache_ops_t ops = {.mem_reg = count, .mem_dereg = forget, .dump_region = describe};
    ucs_rcache_params_t params = {.region_struct_size = sizeof(ucs_rcache_region_t), .ops = &ops};
    params.alignment = params.max_alignment = (size_t)sysconf(_SC_PAGESIZE);
    params.ucm_events = UCM_EVENT_VM_UNMAPPED;
    params.max_regions = params.max_size = params.max_unreleased = SIZE_MAX;
    MPI_Init(NULL, NULL);
    ucs_rcache_t *cache;
    halo_context *ctx;
    EXPECT(ucs_rcache_create(&params, "test", NULL, &cache) == UCS_OK);
    EXPECT(halo_context_create(MPI_COMM_WORLD, NULL, &ctx) == HALO_OK);

    /* From a part of a segment that stays, to a whole one. */
    for (size_t bytes = 64 << 10; bytes <= 16 << 20; bytes *= 4) {
        for (int round = 0; round < 3; round++) {
            void *array;
            EXPECT(halo_memory_alloc(ctx, bytes, HALO_MEMORY_HOST, &array) == HALO_OK);
            registrations = 0;
            use(cache, (char *)array + bytes / 2);
            use(cache, (char *)array + bytes / 2);
            EXPECT(registrations == 1);
            EXPECT(halo_memory_free(ctx, array) == HALO_OK);
        }
    }
    ucs_rcache_destroy(cache);
    EXPECT(halo_context_destroy(ctx) == HALO_OK);
    MPI_Finalize();
    return 0;
}
