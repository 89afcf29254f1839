/*
 * The cube as a careful program exchanges it: one message for each peer, and direct copies between a rank's own blocks.
 * Edges travel in the sender's order and are turned as they are unpacked. All edges of a level are copied together,
 * since opposite edges, and the cells and ghosts of one edge, share cache lines.
 */
#include "cube/problem.h"

#include <stdlib.h>
#include <string.h>

enum { BUFFER = -1 };

/* In bytes. With the levels fastest, an element is a whole column, and there is one level. */
typedef struct {
    int block; /* or BUFFER */
    int64_t offset, step[2], level, field;
} end;

typedef struct {
    end to, from;
    int64_t count[2], bytes; /* the first count is the inner loop's */
} edge;

typedef struct {
    edge *edges;
    int count;
    char *buffer;
    int64_t bytes;
} edge_list;

typedef struct {
    const cube_problem *problem;
    int64_t levels, element;
    edge_list packs, locals, unpacks;
    MPI_Request *requests; /* receives, then sends */
    int peers;
} exchange;

/* A narrow inner loop is unrolled, as it is where the width is a constant of the program. */
static inline __attribute__((always_inline)) void copy_edge(char *to, const char *from, edge e, int64_t bytes) {
#define COPY(inner)                                                                                                    \
    for (int64_t j = 0; j < e.count[1]; j++, to += e.to.step[1], from += e.from.step[1])                               \
    _Pragma("GCC unroll 4") for (int64_t i = 0; i < (inner); i++)                                                      \
        memcpy(to + i * e.to.step[0], from + i * e.from.step[0], bytes)
    switch (e.count[0]) {
    case 1: COPY(1); break;
    case 2: COPY(2); break;
    case 3: COPY(3); break;
    case 4: COPY(4); break;
    default: COPY(e.count[0]);
    }
}

static char *address(const exchange *x, const edge_list *list, const end *at, int64_t field, int64_t level) {
    const cube_problem *p = x->problem;
    char *base =
        at->block == BUFFER ? list->buffer + field * at->field : p->views[field * p->own->count + at->block].data;
    return base + at->offset + level * at->level;
}

static void copy_all(const exchange *x, const edge_list *list) {
    for (int field = 0; field < x->problem->fields; field++)
        for (int64_t level = 0; level < x->levels; level++)
            for (const edge *e = list->edges; e < list->edges + list->count; e++) {
                char *to = address(x, list, &e->to, field, level);
                const char *from = address(x, list, &e->from, field, level);
#define RUN(bytes) copy_edge(to, from, *e, bytes)
                SWITCH_ON_ROW_BYTES(e->bytes, RUN)
            }
}

static void swap(int64_t pair[2]) {
    const int64_t first = pair[0];
    pair[0] = pair[1];
    pair[1] = first;
}

/* Rows that are contiguous at both ends become elements. Otherwise the short axis is the inner one. */
static void append(edge_list *list, edge e) {
    if (e.to.step[0] == e.bytes && e.from.step[0] == e.bytes) {
        e.bytes *= e.count[0];
        e.count[0] = 1;
    } else if (e.count[0] > e.count[1]) {
        swap(e.count), swap(e.to.step), swap(e.from.step);
    }
    list->edges = job_resize(list->edges, list->count + 1, sizeof e);
    list->edges[list->count++] = e;
}

/* The part of `source` that `ghosts` lie over, as cells of its own panel. False if there is none. */
static bool find_cells(const cube_frame *frame, rectangle ghosts, const rectangle *source, rectangle *cells) {
    int64_t one[2], other[2];
    cube_map(frame, ghosts.first, one);
    cube_map(frame, (int64_t[]){ghosts.first[X] + ghosts.count[X] - 1, ghosts.first[Y] + ghosts.count[Y] - 1}, other);
    for (int axis = X; axis <= Y; axis++) {
        int64_t span[] = {one[axis], other[axis]};
        if (span[0] > span[1]) swap(span);
        const int64_t first = source->first[axis], last = first + source->count[axis] - 1;
        cells->first[axis] = span[0] > first ? span[0] : first;
        cells->count[axis] = (span[1] < last ? span[1] : last) - cells->first[axis] + 1;
    }
    return cells->count[X] > 0 && cells->count[Y] > 0;
}

/* In an own block, those cells of `frame`'s panel, along that panel's axes. */
static end array_end(const cube_problem *p, int block, const cube_frame *frame, const rectangle *cells) {
    const int64_t *stride = p->views[block].stride;
    end at = {block, .level = stride[LEVEL]};
    int64_t first[2] = {0};
    for (int own = X; own <= Y; own++)
        for (int axis = X; axis <= Y; axis++) {
            first[own] += (cells->first[axis] - frame->origin[axis]) * frame->step[own][axis];
            at.step[axis] += stride[own] * frame->step[own][axis];
        }
    at.offset = cube_offset(p, block, first);
    return at;
}

/* Adds the edges by which one block fills the ghosts of another. `*used` counts the bytes of a message's level. */
static void add_edges(exchange *x, edge_list *list, const int rank[2], const int block[2], int64_t *used) {
    const cube_problem *p = x->problem;
    const cube_block *to = &p->shares[rank[0]].blocks[block[0]], *from = &p->shares[rank[1]].blocks[block[1]];
    const cube_frame inside = cube_beyond(p, CUBE, from->panel, INSIDE);
    for (int beyond = 0; beyond <= INSIDE; beyond++) {
        const cube_frame frame = cube_beyond(p, CUBE, to->panel, beyond);
        for (int side = 0; side < SIDES && frame.panel == from->panel; side++) {
            rectangle cells;
            if (!find_cells(&frame, cube_ghosts(p, &to->cells, side), &from->cells, &cells)) continue;
            const end buffer = {BUFFER, list->bytes + *used, {x->element, cells.count[X] * x->element}, 0, 0};
            append(list, (edge){rank[0] == job.rank ? array_end(p, block[0], &frame, &cells) : buffer,
                                rank[1] == job.rank ? array_end(p, block[1], &inside, &cells) : buffer,
                                {cells.count[X], cells.count[Y]},
                                x->element});
            *used += cells.count[X] * cells.count[Y] * x->element;
        }
    }
}

/* Adds all that one rank needs from another, and returns its bytes. */
static int64_t add_message(exchange *x, edge_list *list, int receiver, int sender) {
    const cube_problem *p = x->problem;
    const int first = list->count;
    int64_t level = 0;
    for (int to = 0; to < p->shares[receiver].count; to++)
        for (int from = 0; from < p->shares[sender].count; from++)
            add_edges(x, list, (int[]){receiver, sender}, (int[]){to, from}, &level);
    for (int i = first; i < list->count && receiver != sender; i++) {
        end *buffer = sender == job.rank ? &list->edges[i].to : &list->edges[i].from;
        buffer->level = level;
        buffer->field = level * x->levels;
    }
    list->bytes += level * x->levels * p->fields;
    return level * x->levels * p->fields;
}

static void start(void *state) {
    const exchange *x = state;
    MPI_Startall(x->peers, x->requests);
    copy_all(x, &x->packs);
    MPI_Startall(x->peers, x->requests + x->peers);
    copy_all(x, &x->locals);
}

static void finish(void *state) {
    const exchange *x = state;
    MPI_Waitall(2 * x->peers, x->requests, MPI_STATUSES_IGNORE);
    copy_all(x, &x->unpacks);
}

static void destroy(void *state) {
    exchange *x = state;
    for (int i = 0; i < 2 * x->peers; i++) MPI_Request_free(&x->requests[i]);
    free(x->packs.edges), free(x->locals.edges), free(x->unpacks.edges);
    free(x->packs.buffer), free(x->unpacks.buffer);
    free(x->requests);
    free(x);
}

/* `bytes` has what is received from each rank, and what is sent to it. A star's ghosts are needed both ways. */
static void make_requests(exchange *x, int64_t bytes[][2]) {
    char *in = x->unpacks.buffer = job_alloc(x->unpacks.bytes, 1),
         *out = x->packs.buffer = job_alloc(x->packs.bytes, 1);
    for (int rank = 0; rank < job.size; rank++) x->peers += bytes[rank][0] > 0;
    MPI_Request *next = x->requests = job_alloc(2 * x->peers, sizeof(MPI_Request));
    for (int rank = 0; rank < job.size; in += bytes[rank][0], out += bytes[rank][1], rank++) {
        if (bytes[rank][0] == 0) continue;
        MPI_Recv_init(in, (int)bytes[rank][0], MPI_BYTE, rank, 0, MPI_COMM_WORLD, next);
        MPI_Send_init(out, (int)bytes[rank][1], MPI_BYTE, rank, 0, MPI_COMM_WORLD, next++ + x->peers);
    }
}

const char *cube_by_hand(void *problem, int variant, const char *options, runner *made) {
    (void)variant, (void)options;
    cube_problem *p = problem;
    exchange *x = job_alloc(1, sizeof *x);
    *x = (exchange){p, p->order[0] == LEVEL ? 1 : p->levels, .element = p->views->stride[X]};
    int64_t(*bytes)[2] = job_alloc(job.size, sizeof *bytes);
    (void)add_message(x, &x->locals, job.rank, job.rank);
    for (int rank = 0; rank < job.size; rank++) {
        if (rank == job.rank) continue;
        bytes[rank][0] = add_message(x, &x->unpacks, job.rank, rank);
        bytes[rank][1] = add_message(x, &x->packs, rank, job.rank);
    }
    const bool fits = job_sum(x->packs.bytes > INT_MAX) == 0;
    if (fits) make_requests(x, bytes);
    free(bytes);
    if (!fits) {
        destroy(x);
        return "its messages overflow MPI's counts";
    }
    *made = (runner){cube_workload(p, CUBE), x, start, finish, destroy, (double)(x->packs.bytes + x->unpacks.bytes)};
    return NULL;
}
