/*
 * Groups copies into tasks. On the host each message has its own, so that it leaves as soon as it is packed, except
 * where messages are better swept together. On the device there is one for packing and one for unpacking.
 */
#include "kernels/host_loop.h"
#include "runtime/engine.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum {
    LOCAL_BYTES = 64 << 10, /* a rank's own copies are cut into tasks of about this size, at the end of an array */
    LOOSE = -1              /* the group of copies that touch no link */
};

typedef struct {
    const halo_copy *copy;
    int group;
} entry;

typedef struct {
    halo_task task;
    int64_t urgency;
} ranked;

/* The copies of one phase that the host, or the device, runs. A group is named by one of its links. */
typedef struct {
    halo_engine *engine;
    int user;
    bool unpacks;
    int first, end; /* the links of the phase */
    int *leader;    /* for each link; a forest */
    HALO_ARRAY(entry) entries;
    halo_copy_list gathered;
    HALO_ARRAY(ranked) tasks;
} grouping;

static int root_of(const grouping *work, int link) {
    while (work->leader[link] != link) link = work->leader[link] = work->leader[work->leader[link]];
    return link;
}

static void join(const grouping *work, int a, int b) {
    a = root_of(work, a);
    b = root_of(work, b);
    work->leader[a > b ? a : b] = a < b ? a : b;
}

static bool takes_part(const grouping *work, int link) {
    return work->engine->users[work->engine->links[link].slot] & work->user;
}

/* Joins the links of a copy, and returns one of them. */
static int join_ends(const grouping *work, const halo_copy *copy) {
    int found = LOOSE;
    for (int i = -1; i < copy->nfrom; i++) {
        const int link = (i < 0 ? &copy->to : &copy->from[i])->slot - work->engine->schedule.narrays;
        if (link < work->first || link >= work->end) continue;
        if (found != LOOSE) join(work, found, link);
        found = link;
    }
    return found;
}

static const halo_end *array_end(const halo_engine *engine, const halo_copy *copy) {
    return copy->to.slot < engine->schedule.narrays ? &copy->to : copy->from;
}

static halo_status collect(grouping *work, const halo_copy_list *list) {
    for (const halo_copy *copy = list->items; copy < list->items + list->count; copy++)
        if (halo_copy_user(work->engine, copy) == work->user)
            HALO_TRY(HALO_PUSH(&work->entries, (entry){copy, join_ends(work, copy)}));
    return HALO_OK;
}

/* Whether two copies, of two messages, take short rows from the same planes of one array. */
static bool share_lines(const halo_engine *engine, const halo_copy *a, const halo_copy *b) {
    const halo_end *left = array_end(engine, a), *right = array_end(engine, b);
    const int last = a->ndim - 1, size = halo_datatype_info(a->type)->size;
    const bool short_rows = llabs(left->stride[last]) != size || a->extent[last] * size <= HALO_SHORT_ROW;
    return short_rows && left->slot == right->slot && a->ndim == b->ndim && !halo_copy_is_indexed(a) &&
           memcmp(a->extent, b->extent, (size_t)a->ndim * sizeof a->extent[0]) == 0 &&
           llabs(left->offset - right->offset) < llabs(left->stride[0]);
}

static halo_status join_opposite_faces(const grouping *work) {
    const halo_engine *engine = work->engine;
    const halo_copy **largest = halo_calloc((size_t)engine->nlinks, sizeof(const halo_copy *));
    if (!largest) return HALO_ERR_MEMORY;
    for (const entry *at = work->entries.items; at < work->entries.items + work->entries.count; at++) {
        if (at->group == LOOSE || engine->links[at->group].route->narrays > 0) continue;
        if (!largest[at->group] || halo_copy_bytes(at->copy) > halo_copy_bytes(largest[at->group]))
            largest[at->group] = at->copy;
    }
    for (int a = work->first; a < work->end; a++) {
        for (int b = a + 1; largest[a] && b < work->end; b++) {
            if (!largest[b] || !share_lines(engine, largest[a], largest[b])) continue;
            join(work, a, b);
            largest[a] = largest[b] = NULL;
        }
    }
    free((void *)largest);
    return HALO_OK;
}

/* Returns the group that loose copies join. */
static int join_for_device(const grouping *work) {
    const halo_engine *engine = work->engine;
    const bool by_peer = work->unpacks && engine->options->gpu_unpack == HALO_UNPACK_PEER;
    int before = LOOSE;
    for (int link = work->first; link < work->end; link++) {
        if (!takes_part(work, link)) continue;
        if (before != LOOSE && (!by_peer || engine->links[before].channel->peer == engine->links[link].channel->peer))
            join(work, before, link);
        before = link;
    }
    return before == LOOSE ? LOOSE : root_of(work, before);
}

static halo_status compile(const grouping *work, halo_task *task) {
    halo_engine *engine = work->engine;
    const halo_copy_list *copies = &work->gathered;
    if (copies->count == 0) return HALO_OK;
    if (task->on_device)
        return halo_gpu_program_create(engine->device, copies->items, copies->count, engine->options,
                                       engine->own_stream, &task->gpu);
    const int narrays = engine->schedule.narrays;
    HALO_TRY(halo_host_program_create(&engine->pool, copies->items, copies->count, narrays, &task->host));
    const halo_link *first = task->nlinks > 0 ? &engine->links[task->links[0]] : NULL;
    if (!task->unpacks && first && first->channel->ring[0] && !first->wire)
        return halo_host_program_streaming(&engine->pool, task->host, &task->streaming);
    const halo_copy_list *direct = first && task->nlinks == 1 ? &first->route->copies : NULL;
    if (!direct || direct->count == 0) return HALO_OK;
    return halo_host_program_create(&engine->pool, direct->items, direct->count, narrays, &task->direct);
}

/*
 * The device goes first, then what crosses a network. The rest goes array by array, so that an array is finished
 * while it is in cache. Reading a peer's arrays comes last, when the peer no longer writes ghosts into the same lines.
 */
static int64_t urgency_of(const grouping *work, const halo_task *task) {
    const halo_engine *engine = work->engine;
    if (task->on_device) return task->unpacks - 3;
    if (!task->unpacks && task->nlinks > 0 && !engine->links[task->links[0]].channel->ring[0]) return -1;
    if (task->unpacks && task->nlinks == 1 && engine->links[task->links[0]].route->lent_now) return INT_MAX;
    return 3 * (int64_t)array_end(engine, work->gathered.items)->slot + (task->unpacks ? 2 : task->is_local);
}

/* Makes a task of the gathered copies, and of the links in `group`. */
static halo_status add_task(grouping *work, int group, bool is_local) {
    halo_engine *engine = work->engine;
    halo_task task = {.on_device = work->user == HALO_BY_DEVICE, .unpacks = work->unpacks, .is_local = is_local};
    const int first = group == LOOSE ? work->end : group;
    for (int link = first; link < work->end; link++) task.nlinks += root_of(work, link) == group;
    task.links = halo_pool_alloc(&engine->pool, (size_t)task.nlinks, sizeof(int));
    if (!task.links) return HALO_ERR_MEMORY;
    for (int link = first, found = 0; found < task.nlinks; link++)
        if (root_of(work, link) == group) task.links[found++] = link;

    /* The urgency is made unique, which keeps the order of equals. */
    HALO_TRY(HALO_PUSH(&work->tasks, (ranked){task, urgency_of(work, &task) * INT_MAX + (int64_t)work->tasks.count}));
    HALO_TRY(compile(work, &work->tasks.items[work->tasks.count - 1].task));
    work->gathered.count = 0;
    return HALO_OK;
}

static int by_group(const void *left, const void *right) {
    const entry *a = left, *b = right;
    if (a->group != b->group) return a->group < b->group ? -1 : 1;
    return (uintptr_t)a->copy < (uintptr_t)b->copy ? -1 : a->copy != b->copy;
}

static halo_status add_groups(grouping *work, int loose_group) {
    entry *at = work->entries.items, *end = at + work->entries.count;
    for (entry *each = at; each < end; each++)
        each->group = each->group == LOOSE ? loose_group : root_of(work, each->group);
    if (work->entries.count > 1) qsort(at, work->entries.count, sizeof *at, by_group);
    for (int group = LOOSE; group < work->end; group = group == LOOSE ? work->first : group + 1) {
        for (; at < end && at->group == group; at++) HALO_TRY(HALO_PUSH(&work->gathered, *at->copy));
        const bool stages =
            work->user == HALO_BY_DEVICE && group != LOOSE && takes_part(work, group) && root_of(work, group) == group;
        if (work->gathered.count > 0 || stages) HALO_TRY(add_task(work, group, false));
    }
    return HALO_OK;
}

static halo_status add_host_locals(grouping *work) {
    const halo_copy_list *list = &work->engine->schedule.local;
    int64_t bytes = 0;
    for (const halo_copy *copy = list->items; copy < list->items + list->count; copy++) {
        if (halo_copy_user(work->engine, copy) != HALO_BY_HOST) continue;
        if (bytes >= LOCAL_BYTES && copy->to.slot != work->gathered.items[work->gathered.count - 1].to.slot) {
            HALO_TRY(add_task(work, LOOSE, true));
            bytes = 0;
        }
        bytes += halo_copy_bytes(copy);
        HALO_TRY(HALO_PUSH(&work->gathered, *copy));
    }
    return work->gathered.count > 0 ? add_task(work, LOOSE, true) : HALO_OK;
}

static halo_status add_phase(grouping *work, int user, bool unpacks) {
    const halo_schedule *schedule = &work->engine->schedule;
    work->user = user;
    work->unpacks = unpacks;
    work->first = unpacks ? schedule->nsends : 0;
    work->end = unpacks ? work->engine->nlinks : schedule->nsends;
    work->entries.count = 0;
    for (int link = work->first; link < work->end; link++) work->leader[link] = link;
    HALO_TRY(collect(work, unpacks ? &schedule->unpack : &schedule->pack));
    if (user == HALO_BY_DEVICE) {
        if (!unpacks) HALO_TRY(collect(work, &schedule->local));
        return add_groups(work, join_for_device(work));
    }
    HALO_TRY(join_opposite_faces(work));
    HALO_TRY(add_groups(work, LOOSE));
    return unpacks ? HALO_OK : add_host_locals(work);
}

static int by_urgency(const void *left, const void *right) {
    const int64_t a = ((const ranked *)left)->urgency, b = ((const ranked *)right)->urgency;
    return a < b ? -1 : a > b;
}

static halo_status install(halo_engine *engine, ranked tasks[], size_t count) {
    engine->tasks = halo_pool_alloc(&engine->pool, count, sizeof(halo_task));
    if (!engine->tasks) return HALO_ERR_MEMORY;
    if (count > 1) qsort(tasks, count, sizeof tasks[0], by_urgency);
    for (size_t i = 0; i < count; i++) {
        halo_task *task = &engine->tasks[engine->ntasks++];
        *task = tasks[i].task;
        for (int k = 0; k < task->nlinks; k++) {
            halo_link *link = &engine->links[task->links[k]];
            *(task->on_device ? &link->device_task : &link->host_task) = task;
        }
    }
    return HALO_OK;
}

halo_status halo_engine_make_tasks(halo_engine *engine) {
    grouping work = {.engine = engine, .leader = halo_calloc((size_t)engine->nlinks, sizeof(int))};
    halo_status status = work.leader ? HALO_OK : HALO_ERR_MEMORY;
    for (int user = HALO_BY_HOST; user <= (engine->device ? HALO_BY_DEVICE : HALO_BY_HOST); user++)
        for (int unpacks = 0; unpacks < 2 && status == HALO_OK; unpacks++) status = add_phase(&work, user, unpacks);
    if (status == HALO_OK) status = install(engine, work.tasks.items, work.tasks.count);
    for (size_t i = 0; i < work.tasks.count && status != HALO_OK; i++)
        halo_gpu_program_destroy(work.tasks.items[i].task.gpu);
    free(work.tasks.items);
    free(work.leader);
    free(work.entries.items);
    free(work.gathered.items);
    return status;
}
