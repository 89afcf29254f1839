#include "transport/exports.h"

#include <fcntl.h>
#include <unistd.h>

typedef struct {
    halo_device *device;
    void *data;
    halo_mapping peer; /* only its descriptor */
} deferred;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static HALO_ARRAY(deferred) waiting;

void halo_exports_defer(halo_device *device, void *data, const halo_mapping *peer) {
    const int descriptor = fcntl(peer->descriptor, F_DUPFD_CLOEXEC, 0);
    if (descriptor < 0) return;
    pthread_mutex_lock(&lock);
    if (HALO_PUSH(&waiting, (deferred){device, data, {.descriptor = descriptor}}) != HALO_OK) (void)close(descriptor);
    pthread_mutex_unlock(&lock);
}

void halo_exports_sweep(void) {
    pthread_mutex_lock(&lock);
    for (size_t i = waiting.count; i-- > 0;) {
        deferred *memory = &waiting.items[i];
        if (!halo_mapping_is_orphan(&memory->peer)) continue;
        (void)memory->device->ops->free(memory->device, HALO_SPACE_DEVICE, memory->data);
        (void)close(memory->peer.descriptor);
        *memory = waiting.items[--waiting.count];
    }
    pthread_mutex_unlock(&lock);
}
