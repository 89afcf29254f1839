/*
 * The copies of the first group make an ordinary host program, whose slots are cursors: a slot of the exchange, with
 * the bytes by which it moves from one group to the next. Cursor 0 is the array.
 */
#include "kernels/host_layers.h"

#include "core/prefetch.h"
#include "kernels/host.h"

#include <stdlib.h>

enum {
    MOST_CURSORS = 128,
    MOST_PREFETCHED = 4096 /* bytes. The processor follows a longer run of lines by itself */
};

typedef struct {
    int slot;
    int64_t stride;
} cursor;

/* A group's bytes in a buffer. Their lines are in another core's cache. */
typedef struct {
    int cursor;
    bool written;
    int64_t offset, bytes;
} stretch;

struct halo_layer_program {
    halo_host_program *host;
    int ncursors, nstretches;
    cursor *cursors;
    stretch *stretches;
    const halo_layer_program *next; /* for copies that need yet more cursors */
};

typedef struct {
    int64_t nlayers, ngroups;
    int first_buffer, ncursors;
    cursor cursors[MOST_CURSORS];
    halo_copy_list copies;
    HALO_ARRAY(stretch) stretches;
    halo_pool scratch;
} builder;

static int cursor_of(builder *b, const halo_end *end, int axis) {
    const cursor wanted = {end->slot, b->ngroups > 1 ? b->nlayers * end->stride[axis] : 0};
    int at = 0;
    while (at < b->ncursors && (b->cursors[at].slot != wanted.slot || b->cursors[at].stride != wanted.stride)) at++;
    if (at == b->ncursors) b->cursors[b->ncursors++] = wanted;
    return at;
}

static halo_status note_stretch(builder *b, const halo_copy *copy, const halo_end *end) {
    if (b->cursors[end->slot].slot < b->first_buffer || (b->ngroups == 1 && b->nlayers == 1)) return HALO_OK;
    stretch own = {end->slot, end == &copy->to, end->offset, halo_datatype_info(copy->type)->size};
    for (int axis = 0; axis < copy->ndim; axis++) {
        const int64_t reach = (copy->extent[axis] - 1) * end->stride[axis];
        own.bytes += llabs(reach);
        if (reach < 0) own.offset += reach;
    }
    if (own.bytes > halo_copy_bytes(copy)) return HALO_OK;
    return HALO_PUSH(&b->stretches, own);
}

static halo_status add_copy(builder *b, const halo_layered_copy *whole) {
    HALO_TRY(halo_copy_append(&b->copies, &b->scratch, whole->copy));
    halo_copy *copy = &b->copies.items[b->copies.count - 1];
    if (whole->axis >= 0) halo_copy_narrow(copy, whole->axis, whole->first, b->nlayers);
    if (copy->to.slot >= b->first_buffer) (void)cursor_of(b, copy->from, whole->axis);
    copy->to.slot = cursor_of(b, &copy->to, whole->axis);
    for (int i = 0; i < copy->nfrom; i++) copy->from[i].slot = cursor_of(b, &copy->from[i], whole->axis);
    halo_copy_simplify(copy);
    HALO_TRY(note_stretch(b, copy, &copy->to));
    for (int i = 0; i < copy->nfrom; i++) HALO_TRY(note_stretch(b, copy, &copy->from[i]));
    return HALO_OK;
}

/* Compiles what has been added, and puts it before `*program`. */
static halo_status compile(builder *b, halo_pool *pool, const halo_layer_program **program) {
    halo_layer_program *made = halo_pool_alloc(pool, 1, sizeof *made);
    if (!made) return HALO_ERR_MEMORY;
    *made = (halo_layer_program){NULL,
                                 b->ncursors,
                                 (int)b->stretches.count,
                                 halo_pool_copy(pool, b->cursors, (size_t)b->ncursors, sizeof(cursor)),
                                 halo_pool_copy(pool, b->stretches.items, b->stretches.count, sizeof(stretch)),
                                 *program};
    if (!made->cursors || !made->stretches) return HALO_ERR_MEMORY;
    HALO_TRY(halo_host_program_create(pool, b->copies.items, b->copies.count, 1, &made->host));
    *program = made;
    b->ncursors = 0;
    b->copies.count = b->stretches.count = 0;
    return HALO_OK;
}

static halo_status build(builder *b, halo_pool *pool, const halo_layered_copy copies[], size_t count,
                         const halo_layer_program **program) {
    for (const halo_layered_copy *each = copies; each < copies + count; each++) {
        if (each->copy->nfrom >= MOST_CURSORS)
            return HALO_FAIL(HALO_ERR_UNSUPPORTED, "a sweep sums at most %d copies of a shared point, not %d",
                             MOST_CURSORS - 1, each->copy->nfrom);
        if (b->ncursors + each->copy->nfrom >= MOST_CURSORS) HALO_TRY(compile(b, pool, program));
        HALO_TRY(add_copy(b, each));
    }
    return compile(b, pool, program);
}

halo_status halo_layer_program_create(halo_pool *pool, const halo_layered_copy copies[], size_t count, int64_t nlayers,
                                      int64_t ngroups, int first_buffer, const halo_layer_program **program) {
    builder b = {.nlayers = nlayers, .ngroups = ngroups, .first_buffer = first_buffer};
    *program = NULL;
    const halo_status status = build(&b, pool, copies, count, program);
    free(b.copies.items);
    free(b.stretches.items);
    halo_pool_clear(&b.scratch);
    return status;
}

static void prefetch(const halo_layer_program *program, char *const at[], int way) {
    for (const stretch *each = program->stretches; each < program->stretches + program->nstretches; each++) {
        const char *first = at[each->cursor] + way * program->cursors[each->cursor].stride + each->offset;
        const char *line = first - (uintptr_t)first % HALO_CACHE_LINE, *const end =
                                                                           first + (each->bytes < MOST_PREFETCHED
                                                                                        ? each->bytes
                                                                                        : MOST_PREFETCHED);
        if (each->written)
            for (; line < end; line += HALO_CACHE_LINE) halo_prefetch_write(line);
        else
            for (; line < end; line += HALO_CACHE_LINE) halo_prefetch_read(line);
    }
}

void halo_layer_program_run(const halo_layer_program *program, char *const base[], int64_t group, int way) {
    for (; program; program = program->next) {
        char *at[MOST_CURSORS];
        for (int i = 0; i < program->ncursors; i++)
            at[i] = base[program->cursors[i].slot] + group * program->cursors[i].stride;
        halo_host_program_run(program->host, at, 1);
        if (way != 0) prefetch(program, at, way);
    }
}

int halo_layer_program_targets(const halo_layer_program *program, char *const base[], int64_t group, int room,
                               halo_layer_target targets[]) {
    int count = 0;
    for (const stretch *each = program->stretches; each < program->stretches + program->nstretches && count < room;
         each++) {
        const cursor *own = &program->cursors[each->cursor];
        if (each->written)
            targets[count++] = (halo_layer_target){base[own->slot] + group * own->stride + each->offset, each->bytes};
    }
    return count;
}
