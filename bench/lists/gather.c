/* The exchange that a sparse solver writes by hand: gather into a buffer, and receive in place. */
#include "lists/problem.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const list_problem *problem;
    char *buffer;            /* NULL on one rank, which gathers straight into its ghosts */
    MPI_Request requests[4]; /* the receives, then the sends */
} gatherer;

static inline __attribute__((always_inline)) void gather_rows(char *to, const char *from, const int32_t index[],
                                                              int32_t count, size_t bytes) {
    for (int32_t i = 0; i < count; i++) memcpy(to + i * bytes, from + index[i] * bytes, bytes);
}

static void gather(const list_problem *p, const list_link *link, char *to) {
#define RUN(bytes) gather_rows(to + link->first * p->entry_bytes, p->array, p->index + link->first, link->count, bytes)
    SWITCH_ON_ROW_BYTES(p->entry_bytes, RUN)
#undef RUN
}

static void start(void *state) {
    gatherer *g = state;
    const list_problem *p = g->problem;
    if (!g->buffer) {
        gather(p, p->links, lists_entry(p, p->entries));
        return;
    }
    MPI_Startall(p->link_count, g->requests);
    for (int i = 0; i < p->link_count; i++) {
        gather(p, &p->links[i], g->buffer);
        MPI_Start(&g->requests[p->link_count + i]);
    }
}

static void finish(void *state) {
    gatherer *g = state;
    if (g->buffer) MPI_Waitall(2 * g->problem->link_count, g->requests, MPI_STATUSES_IGNORE);
}

static void destroy(void *state) {
    gatherer *g = state;
    for (int i = 0; g->buffer && i < 2 * g->problem->link_count; i++) MPI_Request_free(&g->requests[i]);
    free(g->buffer);
    free(g);
}

const char *gather_create(void *problem, int variant, const char *options, runner *made) {
    (void)variant, (void)options;
    list_problem *p = problem;
    if (p->ghosts * p->entry_bytes > INT_MAX) return "its messages could overflow MPI's counts";
    gatherer *g = job_alloc(1, sizeof *g);
    g->problem = p;
    if (job.size > 1) g->buffer = job_alloc(p->ghosts, p->entry_bytes);
    for (int i = 0; g->buffer && i < p->link_count; i++) {
        const list_link *link = &p->links[i];
        const int bytes = (int)(link->count * p->entry_bytes);
        MPI_Recv_init(lists_entry(p, p->entries + link->first), bytes, MPI_BYTE, link->source, i, MPI_COMM_WORLD,
                      &g->requests[i]);
        MPI_Send_init(g->buffer + link->first * p->entry_bytes, bytes, MPI_BYTE, link->target, i, MPI_COMM_WORLD,
                      &g->requests[p->link_count + i]);
    }
    *made =
        (runner){lists_workload(p), g, start, finish, destroy, g->buffer ? (double)(p->ghosts * p->entry_bytes) : 0};
    return NULL;
}
