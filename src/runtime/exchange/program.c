#include "runtime/exchange/program.h"

#include <stdlib.h>

static void free_buffers(halo_device *device, const halo_buffers *buffers) {
    if (buffers->pinned) (void)device->ops->free(device, HALO_SPACE_PINNED, buffers->pinned);
    if (buffers->device) (void)device->ops->free(device, HALO_SPACE_DEVICE, buffers->device);
    free(buffers->host);
}

void halo_program_destroy(halo_program *program, bool keep_buffers) {
    if (!program) return;
    for (int i = 0; i < program->ntasks; i++) halo_gpu_program_destroy(program->tasks[i].gpu);
    if (!keep_buffers) free_buffers(program->device, &program->buffers);
    halo_schedule_clear(&program->schedule);
    halo_pool_clear(&program->pool);
    free(program);
}
