#include "device/loader.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* Gives the first symbol that the library lacks, or NULL. */
static const char *fill(halo_loader *loader, void *library) {
    for (size_t i = 0; loader->symbols[i]; i++) {
        void *address = dlsym(library, loader->symbols[i]);
        if (!address) return loader->symbols[i];
        memcpy((char *)loader->table + i * sizeof address, &address, sizeof address);
    }
    return NULL;
}

/* A library is never closed: the vendors' own threads and exit handlers outlive any use of it. */
static bool load(halo_loader *loader, bool may_load) {
    if (atomic_load_explicit(&loader->ready, memory_order_acquire)) return true;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; loader->files[i] && !loader->ready; i++) {
        void *library = dlopen(loader->files[i], RTLD_LAZY | RTLD_LOCAL | (may_load ? 0 : RTLD_NOLOAD));
        const char *reason = library ? NULL : dlerror();
        const char *missing = library ? fill(loader, library) : NULL;
        if (library && !missing) loader->ready = true;
        if (may_load && missing) halo_error_set("%s has no %s", loader->files[i], missing);
        if (may_load && !library && i == 0) halo_error_set("%s", reason);
    }
    pthread_mutex_unlock(&lock);
    return loader->ready;
}

halo_status halo_loader_open(halo_loader *loader) {
    return load(loader, true) ? HALO_OK : HALO_ERR_UNSUPPORTED;
}

bool halo_loader_attach(halo_loader *loader) {
    return load(loader, false);
}

static int read_loads(struct dl_phdr_info *info, size_t size, void *loads) {
    (void)size;
    *(unsigned long long *)loads = info->dlpi_adds;
    return 1;
}

unsigned long long halo_loader_generation(void) {
    unsigned long long loads = 0;
    dl_iterate_phdr(read_loads, &loads);
    return loads;
}
