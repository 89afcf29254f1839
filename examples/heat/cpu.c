#include "heat.h"

#include <string.h>

halo_memory heat_open(int rank_on_node, void **stream) {
    (void)rank_on_node;
    *stream = NULL;
    return HALO_MEMORY_HOST;
}

void heat_upload(double *to, const double *host, size_t bytes, void *stream) {
    (void)stream;
    memcpy(to, host, bytes);
}

void heat_download(double *host, const double *from, size_t bytes, void *stream) {
    heat_upload(host, from, bytes, stream);
}

void heat_advance(heat_box box, void *stream) {
    (void)stream;
    for (int64_t i = 0; i < box.count[0]; i++)
        for (int64_t j = 0; j < box.count[1]; j++)
            for (int64_t k = 0; k < box.count[2]; k++) heat_cell(&box, i, j, k);
}

void heat_repeat(void (*enqueue)(void *state), void *state, int times, void *stream) {
    (void)stream;
    for (int i = 0; i < times; i++) enqueue(state);
}
