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

static const char *key_of(const halo_gpu_kernel *kernel) {
    return kernel->specialised ? kernel->source : "";
}

static const char *name_of(const halo_gpu_kernel *kernel) {
    return kernel->specialised ? HALO_GPU_SPECIALISED_KERNEL : HALO_GPU_TABLE_KERNEL;
}

static bool find(halo_gpu_kernel *kernel) {
    for (const entry *known = atomic_load(&newest); known && !kernel->loaded; known = known->next)
        if (known->device == kernel->device && strcmp(known->key, key_of(kernel)) == 0) kernel->loaded = known->kernel;
    if (kernel->loaded) halo_gpu_kernel_clear(kernel);
    return kernel->loaded;
}

static halo_status build(const halo_gpu_kernel *kernel, const halo_code *code, halo_kernel **built) {
    halo_device *device = kernel->device;
    if (!code) return device->ops->kernel_build(device, kernel->source, name_of(kernel), built);
    const halo_code own = {halo_calloc(code->size + 1, 1), code->size};
    if (!own.bytes) return HALO_ERR_MEMORY;
    memcpy(own.bytes, code->bytes, code->size);
    return device->ops->kernel_load(device, own, name_of(kernel), built);
}

static halo_status add(halo_gpu_kernel *kernel, const halo_code *code) {
    const size_t bytes = strlen(key_of(kernel)) + 1;
    entry *added = halo_calloc(1, sizeof *added + bytes);
    if (!added) return HALO_ERR_MEMORY;
    const halo_status status = build(kernel, code, &added->kernel);
    if (status != HALO_OK) {
        free(added);
        return status;
    }
    added->next = atomic_load(&newest);
    added->device = kernel->device;
    memcpy(added->key, key_of(kernel), bytes);
    atomic_store(&newest, added);
    kernel->loaded = added->kernel;
    halo_gpu_kernel_clear(kernel);
    return HALO_OK;
}

halo_status halo_gpu_kernel_init(halo_gpu_kernel *kernel, halo_device *device, const halo_gpu_layout *layout,
                                 const char *dump) {
    *kernel = (halo_gpu_kernel){device, .specialised = layout != NULL};
    if (!layout && !*dump && find(kernel)) return HALO_OK;
    halo_text source = {0};
    if (layout)
        halo_gpu_source_specialised(layout, &source);
    else
        halo_gpu_source_table(&source);
    kernel->source = source.chars;
    HALO_TRY(source.status);
    if (*dump) HALO_TRY(halo_gpu_source_dump(dump, name_of(kernel), source.chars));
    (void)find(kernel);
    return HALO_OK;
}

halo_status halo_gpu_kernel_load(halo_gpu_kernel *kernel, const halo_code *code) {
    if (find(kernel)) return HALO_OK;
    pthread_mutex_lock(&adding);
    const halo_status status = find(kernel) ? HALO_OK : add(kernel, code);
    pthread_mutex_unlock(&adding);
    return status;
}

void halo_gpu_kernel_clear(halo_gpu_kernel *kernel) {
    free(kernel->source);
    kernel->source = NULL;
}
