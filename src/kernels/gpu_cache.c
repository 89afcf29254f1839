#include "kernels/gpu_cache.h"

#include "kernels/gpu_source.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

typedef struct entry {
    const struct entry *next;
    const halo_device *device;
    halo_kernel *kernel;
    char key[]; /* the source of a specialised kernel; empty for the table-driven one */
} entry;

/* Entries never change or go, so only adding one takes the lock, and no look-up waits for a compiler. */
static _Atomic(const entry *) newest;
static pthread_mutex_t adding = PTHREAD_MUTEX_INITIALIZER;

static bool find(const halo_device *device, const char *key, halo_kernel **kernel) {
    for (const entry *known = atomic_load(&newest); known; known = known->next) {
        if (known->device != device || strcmp(known->key, key) != 0) continue;
        *kernel = known->kernel;
        return true;
    }
    return false;
}

static halo_status add(halo_device *device, const char *key, const char *source, const char *name,
                       halo_kernel **kernel) {
    const size_t bytes = strlen(key) + 1;
    entry *added = halo_calloc(1, sizeof *added + bytes);
    if (!added) return HALO_ERR_MEMORY;
    const halo_status status = device->ops->kernel_build(device, source, name, &added->kernel);
    if (status != HALO_OK) {
        free(added);
        return status;
    }
    added->next = atomic_load(&newest);
    added->device = device;
    memcpy(added->key, key, bytes);
    atomic_store(&newest, added);
    *kernel = added->kernel;
    return HALO_OK;
}

static halo_status find_or_add(halo_device *device, const char *key, const char *source, const char *name,
                               halo_kernel **kernel) {
    if (find(device, key, kernel)) return HALO_OK;
    pthread_mutex_lock(&adding);
    const halo_status status = find(device, key, kernel) ? HALO_OK : add(device, key, source, name, kernel);
    pthread_mutex_unlock(&adding);
    return status;
}

halo_status halo_gpu_kernel_get(halo_device *device, const halo_gpu_layout *layout, const char *dump,
                                halo_kernel **kernel) {
    if (!layout && !*dump && find(device, "", kernel)) return HALO_OK;
    const char *name = layout ? HALO_GPU_SPECIALISED_KERNEL : HALO_GPU_TABLE_KERNEL;
    halo_text source = {0};
    if (layout)
        halo_gpu_source_specialised(layout, &source);
    else
        halo_gpu_source_table(&source);
    halo_status status = source.status;
    if (status == HALO_OK && *dump) status = halo_gpu_source_dump(dump, name, source.chars);
    if (status == HALO_OK) status = find_or_add(device, layout ? source.chars : "", source.chars, name, kernel);
    free(source.chars);
    return status;
}
