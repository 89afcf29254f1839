#include "kernels/gpu.h"

#include "kernels/gpu_source.h"
#include "kernels/gpu_tables.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    struct halo_gpu_header header;
    uint64_t words[HALO_GPU_WORDS];
} arguments;

_Static_assert(sizeof(arguments) == 4096, "the arguments fill what every driver allows");

enum { TABLE_DRIVEN, SPECIALISED };

struct halo_gpu_program {
    halo_device *device;
    halo_gpu_kernel kernels[2];
    size_t specialised_words; /* 0 if it has only the table-driven kernel */
    uint32_t blocks;
    halo_gpu_base *bases;
    size_t nbases;
    uint64_t *addresses; /* of the bases, if they are too many to be arguments; else NULL */
    halo_gpu_tables tables;
    arguments args; /* a launch changes only the bases */
    char description[128];
};

/* Returns whether all are aligned for a specialised kernel. */
static bool gather(const halo_gpu_base bases[], size_t count, char *const base[], uint64_t addresses[]) {
    uint64_t astray = 0;
    for (size_t i = 0; i < count; i++) {
        addresses[i] = (uintptr_t)base[bases[i].slot];
        astray |= addresses[i] & (uint64_t)(bases[i].alignment - 1);
    }
    return astray == 0;
}

static halo_status launch(const halo_gpu_kernel *kernel, uint32_t blocks, const arguments *args, size_t words,
                          void *stream) {
    assert(kernel->loaded);
    halo_device *device = kernel->device;
    const size_t bytes = sizeof args->header + words * sizeof args->words[0];
    return device->ops->kernel_launch(device, kernel->loaded, blocks, HALO_GPU_THREADS, args, bytes, stream);
}

static halo_status specialise(halo_gpu_program *program, const halo_gpu_layout *layout, const char *dump) {
    HALO_TRY(halo_gpu_kernel_init(&program->kernels[SPECIALISED], program->device, layout, dump));
    const size_t directory = HALO_GROUP_WORDS * (size_t)layout->ngroups;
    program->specialised_words = halo_gpu_source_words(layout);
    memcpy(program->args.words + program->specialised_words - directory, layout->table.items,
           directory * sizeof(uint64_t));
    return HALO_OK;
}

static void describe(halo_gpu_program *program, const char *obstacle) {
    const unsigned ngroups = program->args.header.ngroups;
    (void)snprintf(program->description, sizeof program->description, "%s, %u shape%s%s%s%s",
                   obstacle ? "table-driven" : "specialised", ngroups, ngroups == 1 ? "" : "s",
                   program->addresses ? ", pointers in a table" : "", obstacle ? ": " : "", obstacle ? obstacle : "");
}

/* Takes the layout's bases. */
static halo_status build(halo_gpu_program *program, halo_gpu_layout *layout, const halo_options *options,
                         void *stream) {
    const char *obstacle =
        options->gpu_specialize == HALO_SWITCH_OFF ? "gpu_specialize is off" : halo_gpu_source_obstacle(layout);
    HALO_TRY(halo_gpu_kernel_init(&program->kernels[TABLE_DRIVEN], program->device, NULL, options->gpu_dump));
    if (!obstacle) HALO_TRY(specialise(program, layout, options->gpu_dump));

    const bool fit = halo_gpu_bases_fit(layout->bases.count, obstacle ? 0 : layout->ngroups);
    if (!fit) {
        program->addresses = halo_calloc(layout->bases.count, sizeof *program->addresses);
        if (!program->addresses) return HALO_ERR_MEMORY;
    }
    HALO_TRY(halo_gpu_tables_init(&program->tables, program->device, layout, !fit, stream));
    program->args.header = (struct halo_gpu_header){.table = program->tables.resident, .ngroups = layout->ngroups};
    program->blocks = layout->blocks;
    program->nbases = layout->bases.count;
    program->bases = layout->bases.items;
    layout->bases.items = NULL;
    describe(program, obstacle);
    return HALO_OK;
}

halo_status halo_gpu_program_prepare(halo_device *device, const halo_copy copies[], size_t count,
                                     const halo_options *options, void *stream, halo_gpu_program **program) {
    halo_gpu_program *made = halo_calloc(1, sizeof *made);
    if (!made) return HALO_ERR_MEMORY;
    made->device = device;
    halo_gpu_layout layout;
    halo_status status = halo_gpu_layout_init(&layout, copies, count);
    if (status == HALO_OK) status = build(made, &layout, options, stream);
    halo_gpu_layout_clear(&layout);
    if (status == HALO_OK)
        *program = made;
    else
        halo_gpu_program_destroy(made);
    return status;
}

halo_gpu_kernel *halo_gpu_program_kernels(halo_gpu_program *program, int *count) {
    *count = program->specialised_words ? 2 : 1;
    return program->kernels;
}

halo_status halo_gpu_program_create(halo_device *device, const halo_copy copies[], size_t count,
                                    const halo_options *options, void *stream, halo_gpu_program **program) {
    halo_gpu_program *made = NULL;
    HALO_TRY(halo_gpu_program_prepare(device, copies, count, options, stream, &made));
    halo_status status = halo_gpu_kernel_load(&made->kernels[TABLE_DRIVEN], NULL);
    if (status == HALO_OK && made->specialised_words) status = halo_gpu_kernel_load(&made->kernels[SPECIALISED], NULL);
    if (status == HALO_OK)
        *program = made;
    else
        halo_gpu_program_destroy(made);
    return status;
}

_Static_assert(+HALO_MODE_DOWN == HALO_ROUND_DOWN && +HALO_MODE_UP == HALO_ROUND_UP &&
                   +HALO_MODE_FLUSH_RESULTS == HALO_FLUSH_RESULTS && +HALO_MODE_FLUSH_TERMS == HALO_FLUSH_TERMS,
               "the kernels read a halo_float_mode");

void halo_gpu_program_set_mode(halo_gpu_program *program, halo_float_mode mode) {
    program->args.header.mode = (unsigned short)mode;
}

halo_status halo_gpu_program_launch(halo_gpu_program *program, char *const base[], void *stream) {
    arguments *args = &program->args;
    const bool aligned =
        gather(program->bases, program->nbases, base, program->addresses ? program->addresses : args->words);
    if (program->addresses)
        HALO_TRY(halo_gpu_tables_place_bases(&program->tables, program->addresses, stream, &args->header.bases));
    if (aligned && program->specialised_words)
        return launch(&program->kernels[SPECIALISED], program->blocks, args, program->specialised_words, stream);
    return launch(&program->kernels[TABLE_DRIVEN], program->blocks, args, HALO_GPU_WORDS, stream);
}

bool halo_gpu_program_can_capture(const halo_gpu_program *program) {
    return !program->addresses;
}

const char *halo_gpu_program_describe(const halo_gpu_program *program) {
    return program->description;
}

void halo_gpu_program_destroy(halo_gpu_program *program) {
    if (!program) return;
    halo_gpu_tables_clear(&program->tables);
    halo_gpu_kernel_clear(&program->kernels[TABLE_DRIVEN]);
    halo_gpu_kernel_clear(&program->kernels[SPECIALISED]);
    free(program->addresses);
    free(program->bases);
    free(program);
}

/* The whole table travels as arguments, after the bases. */
static halo_status launch_once(halo_device *device, const halo_gpu_layout *layout, char *const base[], void *stream) {
    halo_gpu_kernel kernel;
    halo_status status = halo_gpu_kernel_init(&kernel, device, NULL, "");
    if (status == HALO_OK) status = halo_gpu_kernel_load(&kernel, NULL);
    halo_gpu_kernel_clear(&kernel);
    HALO_TRY(status);
    arguments args = {.header = {.table_at = (unsigned short)layout->bases.count, .ngroups = layout->ngroups}};
    (void)gather(layout->bases.items, layout->bases.count, base, args.words);
    memcpy(args.words + layout->bases.count, layout->table.items, layout->table.count * sizeof(uint64_t));
    return launch(&kernel, layout->blocks, &args, HALO_GPU_WORDS, stream);
}

/* Launches the copies if their table fits in the arguments. */
static halo_status try_once(halo_device *device, const halo_copy copies[], size_t count, char *const base[],
                            void *stream, bool *fits) {
    halo_gpu_layout layout;
    halo_status status = halo_gpu_layout_init(&layout, copies, count);
    *fits = layout.bases.count + layout.table.count <= HALO_GPU_WORDS;
    if (status == HALO_OK && *fits) status = launch_once(device, &layout, base, stream);
    halo_gpu_layout_clear(&layout);
    return status;
}

halo_status halo_gpu_copy(halo_device *device, const halo_copy copies[], size_t count, char *const base[],
                          void *stream) {
    for (size_t done = 0, batch = count; done < count;) {
        bool fits = false;
        if (batch > count - done) batch = count - done;
        HALO_TRY(try_once(device, copies + done, batch, base, stream, &fits));
        if (fits)
            done += batch;
        else if (batch > 1)
            batch /= 2;
        else
            return HALO_FAIL(HALO_ERR_UNSUPPORTED, "a copy of %lld bytes is too large for a one-off GPU kernel",
                             (long long)halo_copy_bytes(&copies[done]));
    }
    return HALO_OK;
}
