/* The ping-pong mode: halo's one-off messages, against MPI with a datatype and with packing by hand. */
#include "pingpong/problem.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const suite_case suite[] = {{"dense-8B", "--cells 1 --width 0"},
                                   {"dense-1K", "--cells 128 --width 0"},
                                   {"dense-64K", "--cells 8192 --width 0"},
                                   {"dense-4M", "--cells 524288 --width 0"},
                                   {"column-512B", "--cells 1x64 --width 8,0"},
                                   {"column-32K", "--cells 1x4096 --width 8,0"},
                                   {"x-face-256K", "--cells 2x128x128 --width 64,1,0"},
                                   {"rows16-8K", "--cells 2x512 --width 7,0"},
                                   {"rows16-1M", "--cells 2x65536 --width 3,0"},
                                   {"rows32-8K", "--cells 4x256 --width 2,0"},
                                   {"rows32-1M", "--cells 4x32768 --width 2,0"},
                                   {"rows64-16K", "--cells 8x256 --width 4,0"},
                                   {"rows64-2M", "--cells 8x32768 --width 4,0"},
                                   {"rows512-2K", "--cells 64x4 --width 1,0"},
                                   {"y-face-64K", "--cells 64x2x64 --width 2,32,0"},
                                   {"interior-4M", "--cells 1024x1024 --type i32"},
                                   {0}};

typedef enum { BY_DATATYPE, BY_HAND, BY_HALO } way;

typedef struct {
    const pingpong_problem *problem;
    way way;
    int count;
    MPI_Datatype datatype;
    char *buffer[2]; /* by hand: for sending, and for receiving */
    halo_context *own_context;
    halo_view view[2];
} player;

static inline __attribute__((always_inline)) void copy_rows(const strip *box, char *array, char *buffer, bool packs,
                                                            size_t bytes) {
    const strip at = *box;
    for (int64_t j = 0; j < at.count[0]; j++) {
        char *row = array + at.offset + j * at.stride[0];
        for (int64_t i = 0; i < at.count[1]; i++, row += at.stride[1], buffer += bytes)
            memcpy(packs ? buffer : row, packs ? row : buffer, bytes);
    }
}

static void hit(const player *self) {
    const pingpong_problem *p = self->problem;
    if (self->way == BY_HALO) {
        cli_check(halo_message_send(self->own_context ? self->own_context : p->context, &self->view[0], HALO_COUNT_ALL,
                                    MPI_DATATYPE_NULL, p->partner, 0, MPI_COMM_WORLD, NULL));
        return;
    }
#define PACK(bytes) copy_rows(&p->box, p->out, self->buffer[0], true, bytes)
    if (self->way == BY_HAND) SWITCH_ON_ROW_BYTES(p->box.row_bytes, PACK)
#undef PACK
    MPI_Send(self->way == BY_HAND ? self->buffer[0] : p->out + p->box.offset, self->count, self->datatype, p->partner,
             0, MPI_COMM_WORLD);
}

static void receive(const player *self) {
    const pingpong_problem *p = self->problem;
    if (self->way == BY_HALO) {
        cli_check(halo_message_recv(self->own_context ? self->own_context : p->context, &self->view[1], HALO_COUNT_ALL,
                                    MPI_DATATYPE_NULL, p->partner, 0, MPI_COMM_WORLD, NULL, NULL));
        return;
    }
    MPI_Recv(self->way == BY_HAND ? self->buffer[1] : p->in + p->box.offset, self->count, self->datatype, p->partner, 0,
             MPI_COMM_WORLD, MPI_STATUS_IGNORE);
#define UNPACK(bytes) copy_rows(&p->box, p->in, self->buffer[1], false, bytes)
    if (self->way == BY_HAND) SWITCH_ON_ROW_BYTES(p->box.row_bytes, UNPACK)
#undef UNPACK
}

static void round_trip(void *state) {
    if (job.rank % 2 == 0) hit(state);
    receive(state);
    if (job.rank % 2 != 0) hit(state);
}

static bool has_own_datatype(const player *self) {
    return self->way == BY_DATATYPE && !pingpong_is_contiguous(self->problem);
}

static void destroy(void *state) {
    player *self = state;
    if (has_own_datatype(self)) MPI_Type_free(&self->datatype);
    cli_check(halo_context_destroy(self->own_context));
    free(self->buffer[0]);
    free(self->buffer[1]);
    free(self);
}

static void commit_datatype(player *self) {
    const strip *box = &self->problem->box;
    MPI_Datatype plane;
    MPI_Type_create_hvector((int)box->count[1], (int)(box->row_bytes / self->problem->type->bytes), box->stride[1],
                            self->datatype, &plane);
    MPI_Type_create_hvector((int)box->count[0], 1, box->stride[0], plane, &self->datatype);
    MPI_Type_commit(&self->datatype);
    MPI_Type_free(&plane);
    self->count = 1;
}

static halo_view view_of(const pingpong_problem *p, char *array) {
    const strip *box = &p->box;
    return (halo_view){.data = array + box->offset,
                       .type = p->type->type,
                       .ndim = 3,
                       .extent = {box->count[0], box->count[1], box->row_bytes / p->type->bytes},
                       .stride = {box->stride[0], box->stride[1], p->type->bytes}};
}

/* A one-off message has no plan to take a contestant's own options. */
static halo_context *context_with(const char *shared, const char *own) {
    char *options;
    if (asprintf(&options, "%s,%s", shared, own) < 0) cli_abort("out of memory");
    halo_context *context;
    cli_check(halo_context_create(MPI_COMM_WORLD, options, &context));
    free(options);
    return context;
}

static const char *create(void *problem, int variant, const char *options, runner *made) {
    pingpong_problem *p = problem;
    if (variant == BY_HAND && pingpong_is_contiguous(p)) return "a contiguous array needs no packing";
    player *self = job_alloc(1, sizeof *self);
    *self = (player){p, (way)variant, (int)p->elements, elements_mpi_type(p->type),
                     .view = {view_of(p, p->out), view_of(p, p->in)}};
    if (has_own_datatype(self)) commit_datatype(self);
    for (int i = 0; variant == BY_HAND && i < 2; i++) self->buffer[i] = job_alloc(p->elements, p->type->bytes);
    if (variant == BY_HALO && *options) self->own_context = context_with(p->options, options);
    *made =
        (runner){pingpong_workload(p), self,    NULL,
                 round_trip,           destroy, variant == BY_HAND ? 2 * (double)(p->elements * p->type->bytes) : NAN};
    return NULL;
}

static const contestant contestants[] = {
    {"mpi", "MPI_Send and MPI_Recv, with a committed datatype if the box is strided", ROLE_BASELINE, create,
     BY_DATATYPE, NULL, NEEDS_NOTHING},
    {"packed", "the same, with buffers that are packed by hand", ROLE_BASELINE, create, BY_HAND, NULL, NEEDS_NOTHING},
    {"halo", "halo_message_send and halo_message_recv", ROLE_HALO, create, BY_HALO, "", NEEDS_NOTHING},
    {0}};

const mode pingpong_mode = {"pingpong",     " cells width type ", suite,          contestants,
                            TIMES_EXCHANGE, pingpong_open,        pingpong_close, NULL};
