#include "grid/walks.h"

#include <string.h>

static bool in_same_rows(const piece *a, const piece *b) {
    return memcmp(a->to + 1, b->to + 1, sizeof a->to - sizeof *a->to) == 0;
}

/* How many pieces, from `p` on, one walk takes. The two ends must be equally wide. */
static int count_pieces(const piece *p, const piece *end) {
    for (int count = 3; count > 1; count--)
        if (end - p >= count && in_same_rows(p, p + count - 1) && p->count[0] == p[count - 1].count[0]) return count;
    return 1;
}

static void join_touching_rows(walk *w) {
    if (w->pieces > 1 || w->from.stride[0] != w->from.row_bytes || w->to.stride[0] != w->to.row_bytes) return;
    w->from.row_bytes = w->to.row_bytes *= w->to.count[0];
    w->from.count[0] = w->to.count[0] = 1;
}

/* Straight from a neighbour's array, taking the high sides first measures a few per cent faster. */
static void reverse(const walks *list) {
    for (int64_t low = 0, high = list->count - 1; low < high; low++, high--) {
        const walk held = list->at[low];
        list->at[low] = list->at[high];
        list->at[high] = held;
    }
}

walks walks_create(const layout *sender, const layout *receiver, const pieces *list, int first, int end) {
    const int64_t size = sender->stride[0];
    walks made = {0};
    for (int count; first < end; first += count) {
        const piece *p = &list->at[first];
        count = count_pieces(p, list->at + end);
        const piece *middle = p + count / 2, *last = p + count - 1;
        const int64_t strips = layout_strip_count(sender, p->count);
        made.at = job_resize(made.at, made.count + strips, sizeof *made.at);
        for (int64_t i = 0; i < strips; i++) {
            walk w = {.from = layout_strip(sender, p->from, p->count, i),
                      .to = layout_strip(receiver, p->to, p->count, i),
                      .pieces = count,
                      .middle_bytes = count == 3 ? middle->count[0] * size : 0,
                      .middle_from = (middle->from[0] - p->from[0]) * size,
                      .middle_to = (middle->to[0] - p->to[0]) * size,
                      .last_from = (last->from[0] - p->from[0]) * size,
                      .last_to = (last->to[0] - p->to[0]) * size};
            join_touching_rows(&w);
            made.bytes += ((count > 1 ? 2 : 1) * w.to.row_bytes + w.middle_bytes) * w.to.count[0] * w.to.count[1];
            made.at[made.count++] = w;
        }
    }
    reverse(&made);
    return made;
}

#define INLINE static inline __attribute__((always_inline))

/* A place in each array, or the next byte of the buffer. */
typedef struct {
    char *to;
    const char *from;
} cursor;

INLINE void move_piece(cursor *at, int64_t to, int64_t from, size_t bytes, copy_kind kind) {
    memcpy(kind == COPY_PACK ? at->to : at->to + to, kind == COPY_UNPACK ? at->from : at->from + from, bytes);
    if (kind == COPY_PACK) at->to += bytes;
    if (kind == COPY_UNPACK) at->from += bytes;
}

INLINE void move_row(const walk *w, cursor *at, copy_kind kind, int count, size_t bytes) {
    move_piece(at, 0, 0, bytes, kind);
    if (count == 3) move_piece(at, w->middle_to, w->middle_from, w->middle_bytes, kind);
    if (count > 1) move_piece(at, w->last_to, w->last_from, bytes, kind);
    if (kind != COPY_PACK) at->to += w->to.stride[0];
    if (kind != COPY_UNPACK) at->from += w->from.stride[0];
}

INLINE void move_plane(const walk *w, cursor *at, copy_kind kind, int count, size_t bytes) {
    if (count == 3 || !__builtin_constant_p(bytes)) {
        for (int64_t left = w->to.count[0]; left > 0; left--) move_row(w, at, kind, count, bytes);
        return;
    }
    /* With no call of memcpy, the loop keeps all in registers. A store through char might otherwise change the walk. */
    const walk own = *w;
#pragma GCC unroll 8
    for (int64_t left = own.to.count[0]; left > 0; left--) move_row(&own, at, kind, count, bytes);
}

INLINE void run_rows(const walk *w, cursor *start, copy_kind kind, int count, size_t bytes) {
    for (int64_t plane = 0; plane < w->to.count[1]; plane++) {
        cursor at = *start;
        if (kind != COPY_PACK) at.to += w->to.offset + plane * w->to.stride[1];
        if (kind != COPY_UNPACK) at.from += w->from.offset + plane * w->from.stride[1];
        move_plane(w, &at, kind, count, bytes);
        if (kind == COPY_PACK) start->to = at.to;
        if (kind == COPY_UNPACK) start->from = at.from;
    }
}

INLINE void run_walk(const walk *w, cursor *at, copy_kind kind, size_t bytes) {
    if (w->pieces == 1)
        run_rows(w, at, kind, 1, bytes);
    else if (w->pieces == 2)
        run_rows(w, at, kind, 2, bytes);
    else
        run_rows(w, at, kind, 3, bytes);
}

INLINE void run_walks(const walk *first, const walk *end, cursor at, copy_kind kind) {
    for (const walk *w = first; w < end; w++) {
#define RUN(bytes) run_walk(w, &at, kind, bytes)
        SWITCH_ON_ROW_BYTES(w->to.row_bytes, RUN)
#undef RUN
    }
}

void walks_pack(const walk *first, const walk *end, char *buffer, const char *array) {
    run_walks(first, end, (cursor){buffer, array}, COPY_PACK);
}

void walks_unpack(const walk *first, const walk *end, char *array, const char *buffer) {
    run_walks(first, end, (cursor){array, buffer}, COPY_UNPACK);
}

void walks_copy(const walk *first, const walk *end, char *to, const char *from) {
    run_walks(first, end, (cursor){to, from}, COPY_LOCAL);
}
