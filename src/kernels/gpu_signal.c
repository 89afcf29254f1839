#include "kernels/gpu_signal.h"

#include "core/alloc.h"
#include "gpu_signal_text.inc"

#include <pthread.h>

typedef struct {
    const halo_device *device;
    halo_kernel *kernel;
} loaded_kernel;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static HALO_ARRAY(loaded_kernel) loaded;

const char *halo_gpu_signal_source(void) {
    return gpu_signal_text;
}

static halo_status find_or_build(halo_device *device, halo_kernel **kernel) {
    for (size_t i = 0; i < loaded.count; i++) {
        *kernel = loaded.items[i].kernel;
        if (loaded.items[i].device == device) return HALO_OK;
    }
    HALO_TRY(device->ops->kernel_build(device, gpu_signal_text, "halo_signal", kernel));
    return HALO_PUSH(&loaded, (loaded_kernel){device, *kernel});
}

halo_status halo_gpu_signal_get(halo_device *device, halo_kernel **kernel) {
    pthread_mutex_lock(&lock);
    const halo_status status = find_or_build(device, kernel);
    pthread_mutex_unlock(&lock);
    return status;
}

halo_status halo_gpu_signal_launch(halo_device *device, halo_kernel *kernel,
                                   const struct halo_gpu_signal_arguments *arguments, void *stream) {
    enum { LINK_THREADS = 64, COPY_THREADS = 256, BYTES_PER_BLOCK = 64 * COPY_THREADS, MOST_BLOCKS = 4096 };
    const bool copies = arguments->action == HALO_SIGNAL_COPY;
    const uint64_t each = copies ? BYTES_PER_BLOCK : LINK_THREADS, blocks = (arguments->count + each - 1) / each;
    if (blocks == 0) return HALO_OK;
    return device->ops->kernel_launch(device, kernel, (uint32_t)(copies && blocks > MOST_BLOCKS ? MOST_BLOCKS : blocks),
                                      copies ? COPY_THREADS : LINK_THREADS, arguments, sizeof *arguments, stream);
}
