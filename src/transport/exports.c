#include "transport/exports.h"

#include <fcntl.h>
#include <unistd.h>

typedef struct {
    halo_device *device;
    void *data;
    halo_descriptor arena; /* the peer's */
} deferred;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static HALO_ARRAY(deferred) waiting;

void halo_exports_defer(halo_device *device, void *data, const halo_mapping *peer) {
    const int number = fcntl(halo_descriptor_number(&peer->file), F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    halo_descriptor arena;
    if (number < 0 || halo_descriptor_keep(number, &arena) != HALO_OK) return;
    pthread_mutex_lock(&lock);
    if (HALO_PUSH(&waiting, (deferred){device, data, arena}) != HALO_OK) halo_descriptor_close(&arena);
    pthread_mutex_unlock(&lock);
}

void halo_exports_collect(void) {
    pthread_mutex_lock(&lock);
    for (size_t i = waiting.count; i-- > 0;) {
        deferred *memory = &waiting.items[i];
        if (!halo_arena_file_is_orphan(&memory->arena)) continue;
        (void)memory->device->ops->free(memory->device, HALO_SPACE_DEVICE, memory->data);
        halo_descriptor_close(&memory->arena);
        *memory = waiting.items[--waiting.count];
    }
    pthread_mutex_unlock(&lock);
}
