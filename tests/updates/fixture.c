#include "fixture.h"

#include "sim/gpu.h"

#include <halo/mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int rank, nranks;
void *stream;
placement place;

void require(bool holds, const char *what, const char *file, int at) {
    if (holds) return;
    (void)fprintf(stderr, "FAILED on rank %d at %s:%d: %s\n  last error: %s\n", rank, file, at, what,
                  halo_last_error());
    MPI_Abort(MPI_COMM_WORLD, 1);
    abort();
}

bool said(const char *words) {
    return strstr(halo_last_error(), words);
}

halo_context *make_context(const char *options) {
    char all[200];
    (void)snprintf(all, sizeof all, "log=off,timeout=60%s%s", *options ? "," : "", options);
    halo_context *ctx = NULL;
    OK(halo_context_create(MPI_COMM_WORLD, all, &ctx));
    return ctx;
}

int draw(uint64_t *seed, int limit) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (int)((*seed >> 33) % (uint64_t)limit);
}

buffer buffer_create(size_t bytes, bool on_device) {
    char *host = malloc(bytes);
    if (!host) abort();
    return (buffer){on_device ? test_gpu_alloc(TEST_GPU_PLAIN, bytes) : host, host, bytes};
}

void buffer_upload(const buffer *memory) {
    if (memory->data != memory->host) test_gpu_upload(memory->data, memory->host, memory->bytes, stream);
}

void buffer_download(const buffer *memory) {
    if (memory->data != memory->host) test_gpu_download(memory->host, memory->data, memory->bytes, stream);
}

void buffer_destroy(const buffer *memory) {
    if (memory->data != memory->host) test_gpu_free(TEST_GPU_PLAIN, memory->data);
    free(memory->host);
}

line line_create(const char *options) {
    line made = {.ctx = make_context(options)};
    OK(halo_grid_create(made.ctx, 1, (int64_t[]){(int64_t)CELLS * nranks}, (int[]){1}, &nranks, &made.grid));
    for (int i = 0; i < LINE_PATTERNS; i++)
        OK(halo_grid_add_pattern(made.grid, NULL, (int[]){WIDTH}, NULL, HALO_STENCIL_BOX, &made.like[i]));
    OK(halo_field_add_direction(made.like[BELOW], (int[]){-1}, 0, NULL));
    return made;
}

void line_destroy(const line *on) {
    OK(halo_grid_destroy(on->grid));
    OK(halo_context_destroy(on->ctx));
}

static double value_at(int index, int round, int below, int above) {
    if (index < WIDTH - below || index >= WIDTH + CELLS + above) return -1;
    return (CELLS * (rank + nranks) + index - WIDTH) % (CELLS * nranks) + 100 * round;
}

column column_create(int levels, int round) {
    column made = {.memory = buffer_create(sizeof(double) * LENGTH * (size_t)levels, place != ON_HOST)};
    made.view = halo_view_dense(made.memory.data, HALO_TYPE_F64, 2, (int64_t[]){LENGTH, levels}, HALO_ORDER_C);
    column_fill(&made, round);
    return made;
}

void column_fill(const column *array, int round) {
    const int64_t levels = array->view.extent[1];
    for (int64_t i = 0; i < LENGTH * levels; i++)
        ((double *)array->memory.host)[i] = value_at((int)(i / levels), round, 0, 0);
    buffer_upload(&array->memory);
}

bool column_has(const column *array, int round, int below, int above) {
    buffer_download(&array->memory);
    const int64_t levels = array->view.extent[1];
    for (int64_t i = 0; i < LENGTH * levels; i++)
        if (((double *)array->memory.host)[i] != value_at((int)(i / levels), round, below, above)) return false;
    return true;
}
