#include "transposes/problem.h"

#include "plans.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef uint32_t word;

int64_t transposes_slab_size(const transpose_problem *p, int axis) {
    return (p->cells[axis] + job.size - 1) / job.size;
}

slab transposes_slab(const transpose_problem *p, int axis, int rank) {
    const int64_t size = transposes_slab_size(p, axis), cells = p->cells[axis];
    const int64_t first = rank * size < cells ? rank * size : cells;
    return (slab){first, cells - first < size ? cells - first : size};
}

void *transposes_open(const shape_flags *flags, const race_rules *rules, halo_context *context, case_facts *facts) {
    (void)rules;
    transpose_problem *p = job_alloc(1, sizeof *p);
    *p = (transpose_problem){context, &element_types[flags->type], .turned = flags->order == 1};
    const int64_t size = p->type->bytes;
    if (size % (int64_t)sizeof(word) != 0) cli_refuse("--mode transpose needs a type of 4 bytes or more");
    int cells[AXES] = {128, 128, 128};
    if (flags->grid.count) cli_by_axis("grid", &flags->grid, AXES, cells);
    double elements = 1;
    for (int axis = 0; axis < AXES; axis++) elements *= fmax(1, round(cells[axis] * flags->scale));
    if (elements > INT_MAX) cli_refuse("%.0f cells overflow MPI's counts", elements);
    for (int axis = 0; axis < AXES; axis++) p->cells[axis] = (int64_t)fmax(1, round(cells[axis] * flags->scale));

    const int64_t nx = p->cells[X], ny = p->cells[Y], nz = p->cells[Z];
    p->y = transposes_slab(p, Y, job.rank);
    p->z = transposes_slab(p, Z, job.rank);
    p->bytes = size * nx * transposes_slab_size(p, Y) * transposes_slab_size(p, Z) * job.size;
    job_require_memory(8 * (double)p->bytes);
    const int64_t from[] = {size, size * nx, size * nx * ny}, kept[] = {size, size * nx, size * nx * p->y.count},
                  changed[] = {size * nz, size * nz * nx, size};
    memcpy(p->from, from, sizeof from);
    memcpy(p->to, p->turned ? changed : kept, sizeof kept);
    facts->elements = nx * transposes_slab_size(p, Y) * nz;
    facts->bytes = facts->elements * size;
    text_add(facts->shape, "--grid %lldx%lldx%lld --type %s --order %s", (long long)nx, (long long)ny, (long long)nz,
             p->type->name, p->turned ? "changed" : "kept");
    return p;
}

transpose_arrays *transposes_arrays(transpose_problem *p, bool from_halo) {
    transpose_arrays *arrays = &p->arrays[from_halo];
    halo_context *allocator = from_halo ? p->context : NULL;
    if (!arrays->problem)
        *arrays = (transpose_arrays){p, plans_alloc(allocator, p->bytes), plans_alloc(allocator, p->bytes), 0};
    return arrays;
}

void transposes_close(void *problem) {
    transpose_problem *p = problem;
    for (int from_halo = 0; from_halo < 2; from_halo++) {
        if (!p->arrays[from_halo].problem) continue;
        plans_free(from_halo ? p->context : NULL, p->arrays[from_halo].from);
        plans_free(from_halo ? p->context : NULL, p->arrays[from_halo].to);
    }
    free(p);
}

/* Each word holds its number in the whole grid, plus the stamp. */
static word first_word(const transpose_arrays *a, int64_t x, int64_t y, int64_t z) {
    const transpose_problem *p = a->problem;
    return (word)(((z * p->cells[Y] + y) * p->cells[X] + x) * (p->type->bytes / (int)sizeof(word))) + a->stamp;
}

static int64_t own_words(const transpose_problem *p) {
    return p->z.count * p->from[Z] / (int64_t)sizeof(word);
}

static void rewrite(void *data) {
    transpose_arrays *a = data;
    a->stamp += 0x9e3779b9U;
    const word first = first_word(a, 0, 0, a->problem->z.first);
    word *from = (word *)a->from;
    for (int64_t i = 0, count = own_words(a->problem); i < count; i++) from[i] = first + (word)i;
}

static void fill(void *data) {
    const transpose_arrays *a = data;
    memset(a->to, 0, (size_t)a->problem->bytes);
    rewrite(data);
}

/* It goes through the result in the order of memory. */
static int64_t count_wrong(void *data) {
    const transpose_arrays *a = data;
    const transpose_problem *p = a->problem;
    const int words = p->type->bytes / (int)sizeof(word), inner = p->turned ? Z : X, outer = p->turned ? X : Z;
    const word step = (word)(p->from[inner] / (int64_t)sizeof(word));
    int64_t wrong = 0;
    for (int64_t y = 0; y < p->y.count; y++)
        for (int64_t j = 0; j < p->cells[outer]; j++) {
            const word *row = (const word *)(a->to + y * p->to[Y] + j * p->to[outer]);
            word wanted = first_word(a, p->turned ? j : 0, p->y.first + y, p->turned ? 0 : j);
            for (int64_t i = 0; i < p->cells[inner]; i++, row += words, wanted += step)
                for (int k = 0; k < words; k++) wrong += row[k] != wanted + (word)k;
        }
    return wrong;
}

static int64_t count_uncopied(void *data) {
    const transpose_arrays *a = data;
    const word first = first_word(a, 0, 0, a->problem->z.first), *to = (const word *)a->to;
    int64_t wrong = 0;
    for (int64_t i = 0, count = own_words(a->problem); i < count; i++) wrong += to[i] != first + (word)i;
    return wrong;
}

workload transposes_workload(transpose_arrays *arrays) {
    return (workload){arrays, fill, count_wrong, rewrite, count_wrong, NULL, NULL};
}

workload transposes_copy_workload(transpose_arrays *arrays) {
    return (workload){arrays, fill, count_uncopied, rewrite, count_uncopied, NULL, NULL};
}
