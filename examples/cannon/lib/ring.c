#include "ring.h"

#include "failure.h"

#include <stdio.h>
#include <stdlib.h>

typedef halo_status add_face(halo_plan *plan, const halo_view *face, int peer, int tag, halo_field **field);

static int rank_at(const cannon_ring *ring, int place) {
    return ring->first_rank + (place + ring->size) % ring->size * ring->rank_stride;
}

/* Every rank of a ring gives the same answer. */
static bool moves(const cannon_ring *ring) {
    return ring->size > 1 && ring->most_elements > 0;
}

int cannon_ring_slice(const cannon_ring *ring, int step) {
    return (ring->lead + ring->place * ring->held + step) % ring->steps;
}

cannon_panel *cannon_ring_panel(const cannon_ring *ring, int step) {
    const int slice = cannon_ring_slice(ring, step);
    const bool stays = step < ring->held && slice / ring->held == ring->place;
    return stays ? &ring->own[slice % ring->held] : &ring->buffers[step % (ring->held + 1)];
}

static halo_view values_view(const cannon_ring *ring, const cannon_panel *panel) {
    halo_view view = halo_view_dense(panel->values, ring->type, 1, &ring->most_elements, HALO_ORDER_C);
    view.memory = ring->memory;
    return view;
}

static halo_view index_view(const cannon_ring *ring, const cannon_panel *panel) {
    const int64_t words = ring->most_blocks * CANNON_ENTRY_WORDS;
    halo_view view = halo_view_dense(panel->index, HALO_TYPE_I64, 1, &words, HALO_ORDER_C);
    view.memory = HALO_MEMORY_HOST;
    return view;
}

static bool set_counts(cannon_link link, const cannon_panel *panel) {
    return cannon_halo_ok(halo_field_set_count(link.values, panel->elements)) &&
           (!link.index || cannon_halo_ok(halo_field_set_count(link.index, panel->blocks * CANNON_ENTRY_WORDS)));
}

static bool read_counts(cannon_link link, cannon_panel *panel) {
    int64_t words = 0;
    const bool ok = cannon_halo_ok(halo_field_count(link.values, &panel->elements)) &&
                    (!link.index || cannon_halo_ok(halo_field_count(link.index, &words)));
    panel->blocks = words / CANNON_ENTRY_WORDS;
    return ok;
}

static bool rebind(const cannon_ring *ring, cannon_link link, const cannon_panel *panel) {
    const halo_view values = values_view(ring, panel);
    const halo_view index = index_view(ring, panel);
    return cannon_halo_ok(halo_field_rebind(link.values, &values)) &&
           (!link.index || cannon_halo_ok(halo_field_rebind(link.index, &index)));
}

/* Setting a count before commit makes a face variable: it is planned for the largest panel, and sends what there is. */
static bool add_link(const cannon_ring *ring, halo_plan *plan, add_face *add, const cannon_panel *panel, int place,
                     int tag, cannon_link *link) {
    const halo_view values = values_view(ring, panel);
    const halo_view index = index_view(ring, panel);
    const int peer = rank_at(ring, place);
    return cannon_halo_ok(add(plan, &values, peer, 2 * tag, &link->values)) &&
           (!ring->most_blocks || cannon_halo_ok(add(plan, &index, peer, 2 * tag + 1, &link->index))) &&
           (add != halo_plan_add_send || set_counts(*link, panel));
}

static bool allocate_buffers(cannon_ring *ring, halo_context *ctx) {
    const size_t bytes = ring->most_elements * halo_datatype_size(ring->type);
    for (int step = 0; step < ring->steps; step++) {
        cannon_panel *panel = cannon_ring_panel(ring, step);
        if (panel->values) continue;
        if (!cannon_halo_ok(halo_memory_alloc(ctx, bytes, ring->memory, &panel->values))) return false;
        if (ring->most_blocks && !(panel->index = calloc(ring->most_blocks, sizeof *panel->index)))
            return cannon_fail("no memory for the index of a panel of %s", ring->name);
    }
    return true;
}

static bool describe_skew(cannon_ring *ring) {
    for (int i = 0; i < ring->held; i++) {
        const int mine = ring->place * ring->held + i;
        const int user = (mine - ring->lead + ring->steps) % ring->steps / ring->held;
        cannon_panel *own = &ring->own[i];
        if (user != ring->place && !add_link(ring, ring->skew, halo_plan_add_send, own, user, mine, &own->skew))
            return false;

        const int needed = cannon_ring_slice(ring, i);
        const int owner = needed / ring->held;
        cannon_panel *buffer = &ring->buffers[i];
        if (owner != ring->place &&
            !add_link(ring, ring->skew, halo_plan_add_recv, buffer, owner, needed, &buffer->skew))
            return false;
    }
    return true;
}

static bool describe_shift(cannon_ring *ring) {
    return add_link(ring, ring->shift, halo_plan_add_send, &ring->own[0], ring->place - 1, 0, &ring->out) &&
           add_link(ring, ring->shift, halo_plan_add_recv, &ring->buffers[ring->held], ring->place + 1, 0, &ring->in);
}

static bool create_plan(const cannon_ring *ring, halo_context *ctx, const char *kind, halo_plan **plan) {
    char name[32];
    snprintf(name, sizeof name, "%s of %s", kind, ring->name);
    return cannon_halo_ok(halo_plan_create(ctx, plan)) && cannon_halo_ok(halo_plan_set_name(*plan, name));
}

bool cannon_ring_build(cannon_ring *ring, halo_context *ctx) {
    if (ring->size == 1) return true;
    if (!create_plan(ring, ctx, "skew", &ring->skew) || !create_plan(ring, ctx, "shift", &ring->shift)) return false;
    return !moves(ring) || (allocate_buffers(ring, ctx) && describe_skew(ring) && describe_shift(ring));
}

bool cannon_ring_commit(cannon_ring *ring) {
    return ring->size == 1 ||
           (cannon_halo_ok(halo_plan_commit(ring->skew, NULL)) && cannon_halo_ok(halo_plan_commit(ring->shift, NULL)));
}

static int64_t bytes_of(const cannon_ring *ring, int64_t elements, int64_t blocks) {
    return (int64_t)(elements * halo_datatype_size(ring->type) + blocks * sizeof(cannon_entry));
}

bool cannon_ring_start(cannon_ring *ring, int step, void *stream, int64_t *bytes) {
    if (!moves(ring) || step + ring->held >= ring->steps) return true;
    if (step == CANNON_SKEW) {
        for (const cannon_panel *own = ring->own; own < ring->own + ring->held; own++)
            if (own->skew.values) *bytes += bytes_of(ring, own->elements, own->blocks);
    } else {
        const cannon_panel *leaving = cannon_ring_panel(ring, step);
        if (!rebind(ring, ring->out, leaving) || !set_counts(ring->out, leaving) ||
            !rebind(ring, ring->in, cannon_ring_panel(ring, step + ring->held)))
            return false;
        *bytes += bytes_of(ring, leaving->elements, leaving->blocks);
    }
    ring->step = step;
    ring->started = step == CANNON_SKEW ? ring->skew : ring->shift;
    return cannon_halo_ok(halo_plan_start(ring->started, stream));
}

bool cannon_ring_progress(cannon_ring *ring) {
    int done = 0;
    return !ring->started || cannon_halo_ok(halo_plan_test(ring->started, &done));
}

bool cannon_ring_finish(cannon_ring *ring, void *stream) {
    if (!ring->started) return true;
    if (!cannon_halo_ok(halo_plan_finish(ring->started, stream))) return false;
    ring->started = NULL;
    if (ring->step != CANNON_SKEW) return read_counts(ring->in, cannon_ring_panel(ring, ring->step + ring->held));
    for (cannon_panel *buffer = ring->buffers; buffer < ring->buffers + ring->held; buffer++)
        if (buffer->skew.values && !read_counts(buffer->skew, buffer)) return false;
    return true;
}

int64_t cannon_ring_buffer_bytes(const cannon_ring *ring) {
    if (!moves(ring)) return 0;
    double skew = 0;
    double shift = 0;
    halo_plan_stat(ring->skew, HALO_STAT_BUFFER_BYTES, &skew);
    halo_plan_stat(ring->shift, HALO_STAT_BUFFER_BYTES, &shift);
    int64_t bytes = (int64_t)(skew + shift);
    for (int i = 0; i <= ring->held; i++)
        if (ring->buffers[i].values) bytes += bytes_of(ring, ring->most_elements, ring->most_blocks);
    return bytes;
}

void cannon_ring_free(cannon_ring *ring, halo_context *ctx) {
    halo_plan_destroy(ring->skew);
    halo_plan_destroy(ring->shift);
    for (int i = 0; ring->buffers && i <= ring->held; i++) {
        halo_memory_free(ctx, ring->buffers[i].values);
        free(ring->buffers[i].index);
    }
    for (int i = 0; ring->own && i < ring->held; i++) free(ring->own[i].index);
    free(ring->buffers);
    free(ring->own);
}
