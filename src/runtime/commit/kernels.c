/*
 * The ranks gather the hashes of the kernels that they lack, and so all work out the same jobs. Ranks take turns, so
 * that the three kernels of a plan are compiled side by side. A second gather brings the code, with its source: a rank
 * loads it only if that is its own source to the letter.
 */
#include "runtime/commit/kernels.h"

#include "core/mail.h"
#include "kernels/gpu_source.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

/* Every rank receives all the code, so a kernel is shared only if this fraction of the ranks, or more, lacks it. */
enum { LEAST_FRACTION = 64 };

typedef struct {
    uint64_t hash; /* of the source and the architecture */
    int32_t rank;
    int32_t number; /* in that rank's list */
} need;

/* In the gathered code, the architecture, the source and the code follow each of these. */
typedef struct {
    size_t architecture_bytes, source_bytes, code_bytes;
} heading;

typedef struct {
    HALO_ARRAY(halo_gpu_kernel *) lacking; /* with no source twice */
    HALO_ARRAY(need) needs;
    halo_letter compiled; /* for the others */
} kernel_work;

static halo_status note(kernel_work *work, halo_gpu_kernel *kernel, int rank) {
    const uint64_t hash = halo_gpu_source_hash(kernel->source) ^ halo_gpu_source_hash(kernel->device->architecture);
    for (size_t i = 0; i < work->needs.count; i++)
        if (work->needs.items[i].hash == hash) return HALO_OK;
    HALO_TRY(HALO_PUSH(&work->needs, (need){hash, rank, (int32_t)work->lacking.count}));
    return HALO_PUSH(&work->lacking, kernel); // NOLINT(bugprone-sizeof-expression): the items are pointers
}

static halo_status find_lacking(kernel_work *work, const halo_program *program, int rank) {
    for (const halo_task *task = program->tasks; task < program->tasks + program->ntasks; task++) {
        int count = 0;
        halo_gpu_kernel *kernels = task->gpu ? halo_gpu_program_kernels(task->gpu, &count) : NULL;
        for (int i = 0; i < count; i++)
            if (!kernels[i].loaded) HALO_TRY(note(work, &kernels[i], rank));
    }
    return HALO_OK;
}

halo_status halo_kernels_load(const halo_program *program) {
    for (const halo_task *task = program->tasks; task < program->tasks + program->ntasks; task++) {
        int count = 0;
        halo_gpu_kernel *kernels = task->gpu ? halo_gpu_program_kernels(task->gpu, &count) : NULL;
        for (int i = 0; i < count; i++) HALO_TRY(halo_gpu_kernel_load(&kernels[i], NULL));
    }
    return HALO_OK;
}

static halo_status write_code(halo_letter *letter, const halo_gpu_kernel *kernel, const halo_code *code) {
    const char *architecture = kernel->device->architecture;
    const heading head = {strlen(architecture) + 1, strlen(kernel->source) + 1, code->size};
    HALO_TRY(halo_letter_append(letter, &head, sizeof head));
    HALO_TRY(halo_letter_append(letter, architecture, head.architecture_bytes));
    HALO_TRY(halo_letter_append(letter, kernel->source, head.source_bytes));
    return halo_letter_append(letter, code->bytes, head.code_bytes);
}

static halo_status compile_for_others(kernel_work *work, const halo_gpu_kernel *kernel) {
    halo_code code;
    HALO_TRY(kernel->device->ops->kernel_compile(kernel->device, kernel->source, &code));
    const halo_status status = write_code(&work->compiled, kernel, &code);
    free(code.bytes);
    return status;
}

static int by_hash_and_rank(const void *left, const void *right) {
    const need *a = left, *b = right;
    return a->hash != b->hash ? (a->hash < b->hash ? -1 : 1) : (a->rank > b->rank) - (a->rank < b->rank);
}

/* Compiles this rank's share of all that the ranks lack. */
static halo_status do_jobs(kernel_work *work, const halo_group *group, need all[], size_t count) {
    qsort(all, count, sizeof *all, by_hash_and_rank);
    for (size_t first = 0, end = 0, turn = 0; first < count; first = end) {
        while (end < count && all[end].hash == all[first].hash) end++;
        const size_t ranks = end - first;
        const bool shared = ranks > 1 && ranks * LEAST_FRACTION >= (size_t)group->size;
        const size_t compiler = shared ? first + turn++ % ranks : end;
        for (size_t i = first; i < end; i++) {
            if (all[i].rank != group->rank) continue;
            assert(work->lacking.items && (size_t)all[i].number < work->lacking.count);
            halo_gpu_kernel *kernel = work->lacking.items[all[i].number];
            if (!shared) HALO_TRY(halo_gpu_kernel_load(kernel, NULL));
            if (i == compiler) HALO_TRY(compile_for_others(work, kernel));
        }
    }
    return HALO_OK;
}

static halo_status read_code(const kernel_work *work, char *at, size_t bytes) {
    for (const char *end = at + bytes; at < end;) {
        heading head;
        memcpy(&head, at, sizeof head);
        char *architecture = at + sizeof head, *source = architecture + head.architecture_bytes;
        const halo_code code = {source + head.source_bytes, head.code_bytes};
        at = code.bytes + code.size;
        for (size_t i = 0; i < work->lacking.count; i++) {
            halo_gpu_kernel *kernel = work->lacking.items[i];
            if (!kernel->loaded && strcmp(kernel->device->architecture, architecture) == 0 &&
                strcmp(kernel->source, source) == 0)
                HALO_TRY(halo_gpu_kernel_load(kernel, &code));
        }
    }
    return HALO_OK;
}

static halo_status share(kernel_work *work, halo_group *group, const halo_program *program) {
    void *all = NULL;
    size_t count = 0;
    HALO_TRY(halo_group_gather(group, HALO_OK, work->needs.items, work->needs.count, sizeof(need), &all, &count));
    halo_status own = do_jobs(work, group, all, count);
    free(all);
    HALO_TRY(halo_group_gather(group, own, work->compiled.bytes.items, work->compiled.bytes.count, 1, &all, &count));
    own = read_code(work, all, count);
    free(all);
    return halo_group_agree(group, own == HALO_OK ? halo_kernels_load(program) : own);
}

static halo_status agree_and_share(kernel_work *work, halo_group *group, halo_status own, const halo_program *program) {
    if (own == HALO_OK) own = find_lacking(work, program, group->rank);
    halo_vote vote;
    halo_vote_cast(group, own, &vote);
    int64_t most[] = {vote.worst, (int64_t)work->lacking.count};
    HALO_TRY(halo_group_reduce(group, most, 2, MPI_INT64_T, MPI_MAX));
    vote.worst = most[0];
    HALO_TRY(halo_vote_count(group, &vote));
    return most[1] > 0 ? share(work, group, program) : HALO_OK;
}

halo_status halo_kernels_load_together(halo_group *group, halo_status own, const halo_program *program) {
    kernel_work work = {0};
    const halo_status status = agree_and_share(&work, group, own, program);
    free(work.lacking.items);
    free(work.needs.items);
    free(work.compiled.bytes.items);
    return status;
}
