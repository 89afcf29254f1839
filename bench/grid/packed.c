/* The exchange that an expert writes by hand. */
#include "grid/problem.h"

#include <limits.h>
#include <stdlib.h>

typedef struct {
    copies list; /* for one field; the fields follow one another in the buffer */
    int64_t bytes;
    char *buffer; /* NULL if the message is one run of the array, and travels in place */
    char *staged;
} message;

typedef struct {
    message *at;
    MPI_Request *requests;
    int count;
} messages;

typedef struct {
    copier how;
    int fields;
    copies local;
    messages sends, receives;
} packed;

static void run_fields(const packed *p, const copies *list, copy_kind kind, char *buffer) {
    const copier *how = &p->how;
    if (how->run_fields) how->run_fields(how->device, list, kind, buffer);
    for (int field = 0; !how->run_fields && field < p->fields; field++) {
        char *array = how->field[field], *other = kind == COPY_LOCAL ? array : buffer + field * list->bytes;
        how->run(how->device, list, kind == COPY_PACK ? other : array, kind == COPY_PACK ? array : other);
    }
}

static void start(void *state) {
    const packed *p = state;
    const copier *how = &p->how;
    /* Until the last unpack has run, its buffer is in use. */
    if (how->wait && p->receives.count) how->wait(how->device);
    if (p->receives.count) MPI_Startall(p->receives.count, p->receives.requests);
    for (int i = 0; i < p->sends.count; i++) {
        const message *m = &p->sends.at[i];
        if (m->buffer) run_fields(p, &m->list, COPY_PACK, m->buffer);
        if (m->staged) how->stage(how->device, m->staged, m->buffer, m->bytes, true);
        if (how->wait) how->wait(how->device);
        MPI_Start(&p->sends.requests[i]);
    }
    run_fields(p, &p->local, COPY_LOCAL, NULL);
}

static void finish(void *state) {
    const packed *p = state;
    const copier *how = &p->how;
    for (int left = p->receives.count; left > 0; left--) {
        int landed;
        MPI_Waitany(p->receives.count, p->receives.requests, &landed, MPI_STATUS_IGNORE);
        const message *m = &p->receives.at[landed];
        /* A large send moves only while this rank is inside MPI, and its receiver must not wait for the unpack. */
        if (left == 1) MPI_Waitall(p->sends.count, p->sends.requests, MPI_STATUSES_IGNORE);
        if (m->staged) how->stage(how->device, m->buffer, m->staged, m->bytes, false);
        if (m->buffer) run_fields(p, &m->list, COPY_UNPACK, m->buffer);
    }
}

static void free_messages(const copier *how, messages *list) {
    for (int i = 0; i < list->count; i++) {
        const message *m = &list->at[i];
        MPI_Request_free(&list->requests[i]);
        free(m->list.at);
        if (how->release)
            how->release(m->buffer, m->staged);
        else
            free(m->buffer);
    }
    free(list->at);
    free(list->requests);
}

static void destroy(void *state) {
    packed *p = state;
    free_messages(&p->how, &p->sends);
    free_messages(&p->how, &p->receives);
    free(p->local.at);
    free(p);
}

static copies list_copies(const packed *p, const layout *block, const pieces *list, int first, copy_kind kind) {
    copies made = copies_create(block, list, first, layout_peer_end(list, first), kind);
    if (p->how.joins_rows) copies_optimise(&made, block, kind, p->how.is_tuned);
    return made;
}

/* Returns the memory that MPI is given. */
static char *place_message(const packed *p, message *m, copy_kind kind) {
    const copy *only = m->list.at;
    if (!p->how.alloc && m->bytes == only->to.row_bytes)
        return p->how.field[0] + (kind == COPY_PACK ? only->from.offset : only->to.offset);
    m->buffer = p->how.alloc ? p->how.alloc(m->bytes, false) : job_alloc(m->bytes, 1);
    if (p->how.alloc && p->how.stage) m->staged = p->how.alloc(m->bytes, true);
    return m->staged ? m->staged : m->buffer;
}

/* Returns the bytes of the buffers. */
static double add_messages(packed *p, const layout *block, pieces_kind which, messages *made) {
    const pieces list = layout_pieces(block, which);
    const copy_kind kind = which == PIECES_SENT ? COPY_PACK : COPY_UNPACK;
    double buffer_bytes = 0;
    *made = (messages){job_alloc(list.count, sizeof(message)), job_alloc(list.count, sizeof(MPI_Request)), 0};
    for (int first = 0; first < list.count; first = layout_peer_end(&list, first)) {
        const int peer = list.at[first].peer;
        if (peer == job.rank) {
            if (kind == COPY_UNPACK) p->local = list_copies(p, block, &list, first, COPY_LOCAL);
            continue;
        }
        message *m = &made->at[made->count];
        m->list = list_copies(p, block, &list, first, kind);
        m->bytes = m->list.bytes * p->fields;
        char *data = place_message(p, m, kind);
        MPI_Request *request = &made->requests[made->count++];
        if (kind == COPY_PACK)
            MPI_Send_init(data, (int)m->bytes, MPI_BYTE, peer, 0, MPI_COMM_WORLD, request);
        else
            MPI_Recv_init(data, (int)m->bytes, MPI_BYTE, peer, 0, MPI_COMM_WORLD, request);
        buffer_bytes += (double)m->bytes * ((m->buffer != NULL) + (m->staged != NULL));
    }
    free(list.at);
    return buffer_bytes;
}

const char *packed_create_with(const layout *block, const copier *how, bool alone, runner *made) {
    packed *p = job_alloc(1, sizeof *p);
    p->how = *how;
    p->fields = block->shape.fields;
    *made = (runner){made->work, p, alone ? NULL : start, alone ? start : finish, destroy, 0};
    if (!alone) {
        made->buffer_bytes =
            add_messages(p, block, PIECES_RECEIVED, &p->receives) + add_messages(p, block, PIECES_SENT, &p->sends);
        return NULL;
    }
    const pieces list = layout_pieces(block, PIECES_ALONE);
    p->local = list_copies(p, block, &list, 0, COPY_LOCAL);
    free(list.at);
    return NULL;
}

static void run_on_host(void *device, const copies *list, char *to, const char *from) {
    (void)device;
    copies_run(list, to, from);
}

const char *packed_create(void *problem, int variant, const char *options, runner *made) {
    (void)options;
    const grid_problem *p = problem;
    if (variant != PACKED_ALONE && p->received_bytes > INT_MAX) return "its messages could overflow MPI's counts";
    const copier how = {
        .field = p->plain->field, .is_tuned = variant != PACKED_FACE_BY_FACE, .joins_rows = true, .run = run_on_host};
    made->work = arrays_workload(p->plain, variant == PACKED_ALONE ? EFFECT_FILL_ALONE : EFFECT_FILL);
    return packed_create_with(&p->block, &how, variant == PACKED_ALONE, made);
}
