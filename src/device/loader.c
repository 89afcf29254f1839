#include "device/loader.h"

#include <link.h>
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static bool load(halo_loader *loader, bool may_load) {
    if (atomic_load_explicit(&loader->ready, memory_order_acquire)) return true;
    const halo_dl_library library = {loader->files, loader->folder, loader->symbols, loader->table};
    char message[HALO_DL_MESSAGE_BYTES];
    pthread_mutex_lock(&lock);
    const bool ready = loader->ready || halo_dl_open(&library, may_load, message);
    loader->ready = ready;
    pthread_mutex_unlock(&lock);
    if (may_load && !ready) halo_error_set("%s", message);
    return ready;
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
