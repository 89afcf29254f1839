/*
 * A large piece that is contiguous at either end travels alone, so that this end needs no buffer. The others are packed
 * one after another into messages of at most a chunk. A piece that does not fit is cut between whole planes or rows
 * where it can be, so that its fragments stay few boxes.
 *
 * With chunks of 1000 bytes, a piece of 300 bytes and then one of 10 rows of 160 bytes make two messages: the first
 * piece with 4 rows (and 4 bytes of padding before them), and the other 6 rows.
 *
 * For a sweep that is done in a few stages, each with one part of every piece's slowest axis. The first stage then
 * leaves long before it is needed, so that a rank does not wait for a peer that is a little behind.
 */
#include "plan/schedule/cut.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

enum {
    WIDE_BYTES = 16,        /* a GPU's widest access */
    WIDE_FROM_BYTES = 1024, /* smaller pieces are not worth padding */
    MOST_STAGES = 4,
    LEAST_SLICES = 4, /* in each stage; more than a halo is wide */
    MAX_MESSAGES = 1 << 20
};

/* The most bytes for one peer, so that sums of sizes cannot overflow. */
#define MAX_PEER_BYTES ((int64_t)1 << 60)

typedef struct {
    halo_traffic *traffic;
    const halo_spec *spec;
    halo_cuts cuts;
    size_t end; /* of the peer's pieces */
    int stages;
    int64_t used; /* bytes of the last message, or 0 if the next fragment starts another */
} cutter;

static const halo_piece *piece_at(const cutter *c, size_t piece) {
    return &c->traffic->pieces.items[piece];
}

static int64_t bytes_of(const cutter *c, size_t piece) {
    return halo_piece_count(piece_at(c, piece)) * halo_piece_element_bytes(c->spec, piece_at(c, piece));
}

static bool travels_alone(const cutter *c, size_t piece) {
    const halo_piece *l = piece_at(c, piece);
    return l->variable || ((l->in_place || l->peer_in_place) && bytes_of(c, piece) >= c->cuts.in_place);
}

/* Where the piece's next fragment would start. */
static int64_t next_offset(const cutter *c, size_t piece) {
    const int64_t bytes = bytes_of(c, piece);
    const bool wide = bytes >= WIDE_FROM_BYTES && bytes % WIDE_BYTES == 0;
    const int unit = wide ? WIDE_BYTES : halo_piece_element_bytes(c->spec, piece_at(c, piece));
    return (int64_t)halo_round_up((size_t)c->used, (size_t)unit);
}

static halo_status add_fragment(cutter *c, const halo_fragment *fragment, bool alone) {
    halo_traffic *traffic = c->traffic;
    const halo_piece *piece = piece_at(c, fragment->piece);
    assert(fragment->begin < fragment->end && fragment->end <= halo_piece_count(piece));
    if (c->used == 0)
        HALO_TRY(HALO_PUSH(&traffic->messages, (halo_contents){.peer = piece->peer,
                                                               .first = traffic->fragments.count,
                                                               .alone = alone,
                                                               .bulk = piece->bulk}));
    HALO_TRY(HALO_PUSH(&traffic->fragments, *fragment));
    halo_contents *contents = &traffic->messages.items[traffic->messages.count - 1];
    contents->count++;
    contents->bytes = fragment->offset + (fragment->end - fragment->begin) * halo_piece_element_bytes(c->spec, piece);
    c->used = alone ? 0 : contents->bytes;
    return HALO_OK;
}

/* The elements in the largest slice of a piece (all of it, a plane, a row, ...) that holds at most `most`. */
static int64_t slice_of(const halo_piece *piece, int64_t most) {
    if (!piece->same_shape) return halo_piece_count(piece) <= most ? halo_piece_count(piece) : 1;
    int64_t shape[HALO_MAX_DIMS], slice = 1;
    halo_piece_shape(piece, shape);
    for (int i = piece->ndim - 1; i >= 0 && slice * shape[i] <= most; i--) slice *= shape[i];
    return slice;
}

static int64_t limit_of(const cutter *c, size_t piece) {
    const halo_piece *l = piece_at(c, piece);
    if (l->variable) return MAX_PEER_BYTES;
    const bool unpacked = l->in_place && l->peer_in_place && travels_alone(c, piece);
    return halo_int_max(unpacked ? c->cuts.in_place_chunk : c->cuts.chunk, halo_piece_element_bytes(c->spec, l));
}

static halo_status cut_alone(cutter *c, size_t piece) {
    const halo_piece *l = piece_at(c, piece);
    const int64_t count = halo_piece_count(l), most = limit_of(c, piece) / halo_piece_element_bytes(c->spec, l);
    const int64_t step = most - most % slice_of(l, most);
    assert(step > 0);
    for (int64_t begin = 0; begin < count; begin += step)
        HALO_TRY(add_fragment(c, &(halo_fragment){piece, begin, halo_int_min(begin + step, count), 0}, true));
    return HALO_OK;
}

/* Whether a piece and the next are alike, as the two sides of an axis are, whose short rows share cache lines. */
static bool is_pair(const cutter *c, size_t piece) {
    if (piece + 1 == c->end || travels_alone(c, piece + 1)) return false;
    const halo_piece *a = piece_at(c, piece), *b = piece_at(c, piece + 1);
    const int size = halo_piece_element_bytes(c->spec, a);
    int64_t shapes[2][HALO_MAX_DIMS];
    halo_piece_shape(a, shapes[0]);
    halo_piece_shape(b, shapes[1]);
    return !a->bulk && a->group == b->group && a->same_shape && b->same_shape &&
           size == halo_piece_element_bytes(c->spec, b) && memcmp(shapes[0], shapes[1], sizeof shapes[0]) == 0 &&
           c->cuts.chunk / 2 >= size;
}

/* Where a stage begins in a piece. One with few slices on its slowest axis is all in the last stage. */
static int64_t stage_start(const cutter *c, const halo_piece *piece, int stage) {
    if (stage == 0 || stage == c->stages) return stage == 0 ? 0 : halo_piece_count(piece);
    int64_t shape[HALO_MAX_DIMS];
    halo_piece_shape(piece, shape);
    if (!piece->same_shape || shape[0] < (int64_t)LEAST_SLICES * c->stages) return 0;
    return halo_piece_count(piece) / shape[0] * (shape[0] * stage / c->stages);
}

/* Packs a stage of one piece, or of a pair that is cut at the same places. */
static halo_status cut_packed(cutter *c, size_t piece, int together, int stage) {
    const halo_piece *l = piece_at(c, piece);
    const int size = halo_piece_element_bytes(c->spec, l);
    const int64_t count = stage_start(c, l, stage + 1), limit = limit_of(c, piece),
                  slice = slice_of(l, limit / size / together);
    for (int64_t begin = stage_start(c, l, stage); begin < count;) {
        const int64_t offset = next_offset(c, piece), room = (limit - offset) / size / together;
        const int64_t taken = halo_int_min(room - room % slice, count - begin);
        for (int i = 0; i < together && taken > 0; i++) {
            const halo_fragment fragment = {piece + (size_t)i, begin, begin + taken, offset + i * taken * size};
            HALO_TRY(add_fragment(c, &fragment, false));
        }
        begin += halo_int_max(taken, 0);
        if (begin < count) c->used = 0;
    }
    return HALO_OK;
}

/* A field that does not fit starts a message of its own, unless the last one is still small. */
static void start_field(cutter *c, size_t first) {
    int64_t bytes = 0;
    for (size_t piece = first; piece < c->end && piece_at(c, piece)->group == piece_at(c, first)->group; piece++)
        if (!travels_alone(c, piece)) bytes += bytes_of(c, piece) / c->stages;
    if (c->used + bytes > c->cuts.chunk && (bytes <= c->cuts.chunk || c->used >= c->cuts.chunk / 2)) c->used = 0;
}

static halo_status measure(cutter *c, size_t first) {
    int64_t bytes = 0, messages = 0;
    for (size_t piece = first; piece < c->end; piece++) {
        bytes += bytes_of(c, piece);
        messages += bytes_of(c, piece) / limit_of(c, piece);
        if (bytes > MAX_PEER_BYTES || messages > MAX_MESSAGES)
            return HALO_FAIL(HALO_ERR_ARGUMENT,
                             "%s: with it, the %" PRId64 " bytes between rank %d and rank %d, in chunks of %" PRId64
                             ", pass the limit of 2^60 bytes or %d messages",
                             halo_array_label(c->spec, piece_at(c, piece)->array), bytes, c->spec->rank,
                             piece_at(c, piece)->peer, limit_of(c, piece), MAX_MESSAGES);
    }
    if (c->cuts.stage > 0) c->stages = (int)halo_int_min(halo_int_max(bytes / c->cuts.stage, 1), MOST_STAGES);
    return HALO_OK;
}

static halo_status cut_stage(cutter *c, size_t first, int stage) {
    c->used = 0;
    for (size_t piece = first; piece < c->end; piece++) {
        if (piece > first && piece_at(c, piece)->group != piece_at(c, piece - 1)->group) start_field(c, piece);
        if (travels_alone(c, piece)) continue;
        const bool pair = is_pair(c, piece);
        HALO_TRY(cut_packed(c, piece, pair ? 2 : 1, stage));
        piece += pair;
    }
    return HALO_OK;
}

halo_status halo_traffic_cut(halo_traffic *traffic, const halo_spec *spec, size_t first, size_t end, halo_cuts cuts) {
    cutter c = {traffic, spec, cuts, end, 1, 0};
    HALO_TRY(measure(&c, first));
    /* Messages that need no packing go first. */
    for (size_t piece = first; piece < end; piece++)
        if (travels_alone(&c, piece)) HALO_TRY(cut_alone(&c, piece));
    for (int stage = 0; stage < c.stages; stage++) HALO_TRY(cut_stage(&c, first, stage));
    return HALO_OK;
}
