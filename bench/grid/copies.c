#include "grid/copies.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_SHORT_ROW = 64, ROWS_AHEAD = 12, USUAL_CACHE_BYTES = 32 << 20 };

static strip dense(strip like, int64_t offset) {
    return (strip){
        offset, like.row_bytes, {like.count[0], like.count[1]}, {like.row_bytes, like.row_bytes * like.count[0]}};
}

copies copies_create(const layout *block, const pieces *list, int first, int end, copy_kind kind) {
    copies made = {0};
    for (const piece *p = list->at + first; p < list->at + end; p++) {
        const int64_t count = layout_strip_count(block, p->count);
        made.at = job_resize(made.at, made.count + count, sizeof *made.at);
        for (int64_t i = 0; i < count; i++) {
            copy c = {.from = layout_strip(block, p->from, p->count, i), .to = layout_strip(block, p->to, p->count, i)};
            if (kind == COPY_PACK) c.to = dense(c.from, made.bytes);
            if (kind == COPY_UNPACK) c.from = dense(c.to, made.bytes);
            made.bytes += c.to.row_bytes * c.to.count[0] * c.to.count[1];
            made.at[made.count++] = c;
        }
    }
    return made;
}

static bool rows_touch(const strip *s) {
    return s->count[0] == 1 || s->stride[0] == s->row_bytes;
}

static void join_rows(strip *s) {
    *s = (strip){s->offset, s->row_bytes * s->count[0], {s->count[1], 1}, {s->stride[1], 0}};
}

static bool share_rows(const strip *a, const strip *b, int64_t row_pitch) {
    return a->offset / row_pitch == b->offset / row_pitch && a->row_bytes == b->row_bytes &&
           memcmp(a->count, b->count, sizeof a->count) == 0 && memcmp(a->stride, b->stride, sizeof a->stride) == 0;
}

static void pair_ends(copies *list, int64_t row_pitch, copy_kind kind) {
    int64_t kept = 0;
    for (const copy *c = list->at; c < list->at + list->count; c++) {
        copy *mate = list->at;
        for (; mate < list->at + kept; mate++)
            if (!mate->is_paired && c->to.row_bytes <= LONGEST_SHORT_ROW &&
                (kind == COPY_PACK ? share_rows(&c->from, &mate->from, row_pitch)
                                   : share_rows(&c->to, &mate->to, row_pitch)))
                break;
        if (mate == list->at + kept)
            list->at[kept++] = *c;
        else
            *mate = (copy){
                mate->from, mate->to, true, c->from.offset - mate->from.offset, c->to.offset - mate->to.offset, false};
    }
    list->count = kept;
}

static bool outgrows_cache(const layout *block) {
    long cache = 0;
#ifdef _SC_LEVEL3_CACHE_SIZE
    cache = sysconf(_SC_LEVEL3_CACHE_SIZE);
#endif
    /* On a processor of several dies this can be their sum, of which one core has a part. */
    if (cache <= 0 || cache > USUAL_CACHE_BYTES) cache = USUAL_CACHE_BYTES;
    return block->bytes * block->shape.fields > cache;
}

void copies_optimise(copies *list, const layout *block, copy_kind kind, bool tune) {
    if (tune) pair_ends(list, block->extent[0] * block->stride[0], kind);
    const bool prefetches = tune && outgrows_cache(block);
    for (copy *c = list->at; c < list->at + list->count; c++) {
        for (int pass = 0; pass < 2 && rows_touch(&c->from) && rows_touch(&c->to); pass++) {
            join_rows(&c->from);
            join_rows(&c->to);
        }
        c->prefetches = prefetches && c->to.row_bytes <= LONGEST_SHORT_ROW;
    }
}

/* With a constant `row_bytes`, memcpy becomes a few moves. */
static inline __attribute__((always_inline)) void run_rows(const copy *shared, char *to, const char *from,
                                                           size_t row_bytes) {
    const copy c = *shared; /* a store through char might otherwise change it */
    for (int64_t plane = 0; plane < c.to.count[1]; plane++) {
        char *out = to + c.to.offset + plane * c.to.stride[1];
        const char *in = from + c.from.offset + plane * c.from.stride[1];
        if (c.prefetches)
            for (int64_t row = 0; row < c.to.count[0]; row++, out += c.to.stride[0], in += c.from.stride[0]) {
                __builtin_prefetch(in + ROWS_AHEAD * c.from.stride[0]);
                __builtin_prefetch(out + ROWS_AHEAD * c.to.stride[0], 1);
                memcpy(out, in, row_bytes);
                if (c.is_paired) memcpy(out + c.pair_to, in + c.pair_from, row_bytes);
            }
        else if (c.is_paired)
            for (int64_t row = 0; row < c.to.count[0]; row++, out += c.to.stride[0], in += c.from.stride[0]) {
                memcpy(out, in, row_bytes);
                memcpy(out + c.pair_to, in + c.pair_from, row_bytes);
            }
        else
            for (int64_t row = 0; row < c.to.count[0]; row++, out += c.to.stride[0], in += c.from.stride[0])
                memcpy(out, in, row_bytes);
    }
}

void copies_run(const copies *list, char *to, const char *from) {
    for (int64_t i = 0; i < list->count; i++) {
        const copy *c = &list->at[i];
#define RUN(bytes) run_rows(c, to, from, bytes)
        SWITCH_ON_ROW_BYTES(c->to.row_bytes, RUN)
#undef RUN
    }
}
