/* Exchanges in which MPI does the packing, from subarray datatypes. A rank is its own peer like any other. */
#include "grid/problem.h"

#include <stdlib.h>

enum { GUARANTEED_TAGS = 32768 };

/* The messages of one direction. */
typedef struct {
    MPI_Datatype *types;
    char **buffers;
    int *peers;
    int count;
} typed;

typedef struct {
    typed sends, receives;
    MPI_Request *requests;
    int request_count;
    MPI_Comm neighbors;
    int *ones;
    MPI_Aint *origins; /* the address of the first field, for each message */
} exchange;

static MPI_Datatype subarray(const layout *block, const int64_t corner[], const int64_t count[]) {
    int sizes[HALO_MAX_DIMS], counts[HALO_MAX_DIMS], starts[HALO_MAX_DIMS];
    for (int axis = 0; axis < block->shape.ndim; axis++) {
        sizes[axis] = (int)block->extent[axis];
        counts[axis] = (int)count[axis];
        starts[axis] = (int)corner[axis];
    }
    MPI_Datatype type;
    MPI_Type_create_subarray(block->shape.ndim, sizes, counts, starts, MPI_ORDER_FORTRAN,
                             elements_mpi_type(block->shape.type), &type);
    return type;
}

/* Some pieces of some fields, counted from the first of those fields. */
static MPI_Datatype message_type(const layout *block, char **field, int fields, pieces list, bool is_sent) {
    const int parts = list.count * fields;
    MPI_Datatype *types = job_alloc(parts, sizeof(MPI_Datatype)), whole;
    MPI_Aint *offsets = job_alloc(parts, sizeof *offsets), origin;
    int *ones = job_alloc(parts, sizeof *ones);
    MPI_Get_address(field[0], &origin);
    for (int i = 0; i < parts; i++) {
        const piece *p = &list.at[i % list.count];
        types[i] = i < list.count ? subarray(block, is_sent ? p->from : p->to, p->count) : types[i % list.count];
        MPI_Get_address(field[i / list.count], &offsets[i]);
        offsets[i] -= origin;
        ones[i] = 1;
    }
    MPI_Type_create_struct(parts, ones, offsets, types, &whole);
    MPI_Type_commit(&whole);
    for (int i = 0; i < list.count; i++) MPI_Type_free(&types[i]);
    free(types);
    free(offsets);
    free(ones);
    return whole;
}

static typed list_messages(const layout *block, char **field, pieces_kind kind, int variant) {
    const pieces list = layout_pieces(block, kind);
    const int together = variant == DATATYPES_PER_FIELD ? 1 : block->shape.fields;
    const int64_t most = (int64_t)list.count * (block->shape.fields / together);
    typed made = {job_alloc(most, sizeof(MPI_Datatype)), job_alloc(most, sizeof(char *)), job_alloc(most, sizeof(int)),
                  0};
    for (int first = 0, end; first < list.count; first = end) {
        end = variant == DATATYPES_NEIGHBOR ? layout_peer_end(&list, first) : first + 1;
        for (int i = 0; i < block->shape.fields; i += together, made.count++) {
            made.types[made.count] =
                message_type(block, &field[i], together, (pieces){&list.at[first], end - first}, kind == PIECES_SENT);
            made.buffers[made.count] = field[i];
            made.peers[made.count] = list.at[first].peer;
        }
    }
    free(list.at);
    return made;
}

static void add_requests(exchange *x, const typed *list, bool is_sent) {
    for (int i = 0, tag = 0; i < list->count; i++) {
        tag = i > 0 && list->peers[i] == list->peers[i - 1] ? (tag + 1) % GUARANTEED_TAGS : 0;
        MPI_Request *request = &x->requests[x->request_count++];
        if (is_sent)
            MPI_Send_init(list->buffers[i], 1, list->types[i], list->peers[i], tag, MPI_COMM_WORLD, request);
        else
            MPI_Recv_init(list->buffers[i], 1, list->types[i], list->peers[i], tag, MPI_COMM_WORLD, request);
    }
}

static void start_requests(void *state) {
    const exchange *x = state;
    MPI_Startall(x->request_count, x->requests);
}

static void finish_requests(void *state) {
    const exchange *x = state;
    MPI_Waitall(x->request_count, x->requests, MPI_STATUSES_IGNORE);
}

static void exchange_with_neighbors(void *state) {
    const exchange *x = state;
    MPI_Neighbor_alltoallw(MPI_BOTTOM, x->ones, x->origins, x->sends.types, MPI_BOTTOM, x->ones, x->origins,
                           x->receives.types, x->neighbors);
}

static void free_messages(typed *list) {
    for (int i = 0; i < list->count; i++) MPI_Type_free(&list->types[i]);
    free(list->types);
    free(list->buffers);
    free(list->peers);
}

static void destroy(void *state) {
    exchange *x = state;
    for (int i = 0; i < x->request_count; i++) MPI_Request_free(&x->requests[i]);
    if (x->ones) MPI_Comm_free(&x->neighbors);
    free_messages(&x->sends);
    free_messages(&x->receives);
    free(x->requests);
    free(x->ones);
    free(x->origins);
    free(x);
}

const char *datatypes_create_on(const layout *block, char **field, int variant, runner *made) {
    exchange *x = job_alloc(1, sizeof *x);
    x->sends = list_messages(block, field, PIECES_SENT, variant);
    x->receives = list_messages(block, field, PIECES_RECEIVED, variant);
    const int count = x->sends.count + x->receives.count;
    made->state = x;
    made->destroy = destroy;
    if (variant != DATATYPES_NEIGHBOR) {
        x->requests = job_alloc(count, sizeof(MPI_Request));
        add_requests(x, &x->receives, false);
        add_requests(x, &x->sends, true);
        made->start = start_requests;
        made->finish = finish_requests;
        return NULL;
    }
    x->ones = job_alloc(count, sizeof *x->ones);
    x->origins = job_alloc(count, sizeof *x->origins);
    for (int i = 0; i < count; i++) {
        x->ones[i] = 1;
        MPI_Get_address(field[0], &x->origins[i]);
    }
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, x->receives.count, x->receives.peers, x->ones, x->sends.count,
                                   x->sends.peers, x->ones, MPI_INFO_NULL, 0, &x->neighbors);
    made->finish = exchange_with_neighbors;
    return NULL;
}

const char *datatypes_create(void *problem, int variant, const char *options, runner *made) {
    (void)options;
    const grid_problem *p = problem;
    made->work = arrays_workload(p->plain, EFFECT_FILL);
    return datatypes_create_on(&p->block, p->plain->field, variant, made);
}
