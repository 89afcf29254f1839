#include "runtime/commit/tasks.h"

#include "kernels/host_loop.h"

#include <assert.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum {
    LOCAL_BYTES = 64 << 10, /* a rank's own copies are cut into tasks of about this size, at the end of an array */
    LOOSE = -1              /* the group of copies that touch no message */
};

typedef struct {
    const halo_copy *copy;
    int group;
} entry;

typedef struct {
    halo_task task;
    int64_t urgency;
} ranked;

/* The copies of one phase that the host, or the device, runs. A group is named by one of its messages. */
typedef struct {
    halo_program *program;
    const halo_single_copies *single;
    int user;
    bool unpacks;
    int first, end; /* the messages of the phase */
    int *leader;    /* for each message; a forest */
    int *next;      /* for each message, the next of its group, or LOOSE */
    HALO_ARRAY(entry) entries;
    halo_copy_list gathered;
    HALO_ARRAY(ranked) tasks;
} grouping;

static int root_of(const grouping *work, int message) {
    while (work->leader[message] != message) message = work->leader[message] = work->leader[work->leader[message]];
    return message;
}

static void join(const grouping *work, int a, int b) {
    a = root_of(work, a);
    b = root_of(work, b);
    work->leader[a > b ? a : b] = a < b ? a : b;
}

static bool takes_part(const grouping *work, int message) {
    return work->program->users[halo_message_slot(work->program, message)] & work->user;
}

/* Joins the messages of a copy, and returns one of them. */
static int join_ends(const grouping *work, const halo_copy *copy) {
    int found = LOOSE;
    for (int i = -1; i < copy->nfrom; i++) {
        const int message = (i < 0 ? &copy->to : &copy->from[i])->slot - work->program->schedule.narrays;
        if (message < work->first || message >= work->end) continue;
        if (found != LOOSE) join(work, found, message);
        found = message;
    }
    return found;
}

static const halo_end *array_end(const halo_program *program, const halo_copy *copy) {
    return copy->to.slot < program->schedule.narrays ? &copy->to : copy->from;
}

static halo_status collect(grouping *work, const halo_copy_list *list) {
    for (const halo_copy *copy = list->items; copy < list->items + list->count; copy++)
        if (halo_copy_user(work->program, copy) == work->user)
            HALO_TRY(HALO_PUSH(&work->entries, (entry){copy, join_ends(work, copy)}));
    return HALO_OK;
}

/* The largest copy of a message, if its rows are short. */
typedef struct {
    const halo_copy *copy;
    const halo_end *in_array;
    int message;
} face;

static bool has_short_rows(const face *own) {
    const halo_copy *copy = own->copy;
    const int last = copy->ndim - 1, size = halo_datatype_info(copy->type)->size;
    return !halo_copy_is_indexed(copy) &&
           (llabs(own->in_array->stride[last]) != size || copy->extent[last] * size <= HALO_SHORT_ROW);
}

static int by_shape(const face *a, const face *b) {
    if (a->in_array->slot != b->in_array->slot) return a->in_array->slot < b->in_array->slot ? -1 : 1;
    if (a->copy->ndim != b->copy->ndim) return a->copy->ndim < b->copy->ndim ? -1 : 1;
    return memcmp(a->copy->extent, b->copy->extent, (size_t)a->copy->ndim * sizeof a->copy->extent[0]);
}

static int by_shape_and_place(const void *left, const void *right) {
    const face *a = left, *b = right;
    const int shape = by_shape(a, b);
    if (shape != 0) return shape;
    if (a->in_array->offset != b->in_array->offset) return a->in_array->offset < b->in_array->offset ? -1 : 1;
    return a->message - b->message;
}

/*
 * The low and the high face of the fastest axis share cache lines, so their messages get one task. Such faces have one
 * shape and start within one plane of an array, which makes them neighbours once all are sorted.
 */
static halo_status join_opposite_faces(const grouping *work) {
    const halo_program *program = work->program;
    face *faces = halo_calloc((size_t)program->nmessages, sizeof *faces);
    if (!faces) return HALO_ERR_MEMORY;
    for (const entry *at = work->entries.items; at < work->entries.items + work->entries.count; at++) {
        if (at->group == LOOSE || program->routes[at->group].channel->loan.narrays > 0) continue;
        if (program->routes[at->group].message->bulk) continue;
        if (!faces[at->group].copy || halo_copy_bytes(at->copy) > halo_copy_bytes(faces[at->group].copy))
            faces[at->group] = (face){at->copy, array_end(program, at->copy), at->group};
    }
    size_t count = 0;
    for (int i = work->first; i < work->end; i++)
        if (faces[i].copy && has_short_rows(&faces[i])) faces[count++] = faces[i];
    if (count > 1) qsort(faces, count, sizeof *faces, by_shape_and_place);
    for (size_t i = 0; i + 1 < count; i++) {
        const face *a = &faces[i], *b = a + 1;
        if (by_shape(a, b) != 0 || b->in_array->offset - a->in_array->offset >= llabs(a->in_array->stride[0])) continue;
        join(work, a->message, b->message);
        i++;
    }
    free(faces);
    return HALO_OK;
}

/* Returns the group that loose copies join. */
static int join_for_device(const grouping *work) {
    const halo_program *program = work->program;
    const bool by_peer =
        work->unpacks && program->options->gpu_unpack == HALO_UNPACK_PEER && program->driver == HALO_DRIVER_STREAM;
    int before = LOOSE;
    for (int message = work->first; message < work->end; message++) {
        if (!takes_part(work, message) || program->routes[message].message->paced) continue;
        if (before != LOOSE &&
            (!by_peer || program->routes[before].channel->peer == program->routes[message].channel->peer))
            join(work, before, message);
        before = message;
    }
    return before == LOOSE ? LOOSE : root_of(work, before);
}

static halo_status compile(const grouping *work, halo_task *task) {
    halo_program *program = work->program;
    const halo_copy_list *copies = &work->gathered;
    if (copies->count == 0) return HALO_OK;
    for (const halo_copy *copy = copies->items; copy < copies->items + copies->count; copy++)
        program->has_sums |= copy->adds || (copy->nfrom > 1 && copy->op == HALO_OP_SUM);
    if (task->on_device)
        return halo_gpu_program_prepare(program->device, copies->items, copies->count, program->options,
                                        program->stream, &task->gpu);
    const int narrays = program->schedule.narrays;
    HALO_TRY(halo_host_program_create(&program->pool, copies->items, copies->count, narrays, &task->host));
    if (task->nmessages == 0) return HALO_OK;
    const halo_route *first = &program->routes[task->messages[0]];
    if (task->kind == HALO_TASK_PACK && first->channel->ops->ring == HALO_RING_HOST && !first->pinned)
        return halo_host_program_streaming(&program->pool, task->host, &task->streaming);
    if (task->kind == HALO_TASK_PACK || first->channel->loan.narrays == 0) return HALO_OK;
    /* A message that may be lent is joined with no other. */
    assert(task->nmessages == 1);
    const halo_copy_list *direct = &work->single->messages[task->messages[0]].copies;
    return halo_host_program_create(&program->pool, direct->items, direct->count, narrays, &task->direct);
}

/*
 * The device goes first, then what crosses a network. The rest goes array by array, so that an array is finished
 * while it is in cache. Reading a peer's arrays comes last, when the peer no longer writes ghosts into the same lines.
 */
static int64_t urgency_of(const grouping *work, const halo_task *task) {
    const halo_program *program = work->program;
    const halo_channel *channel = task->nmessages > 0 ? program->routes[task->messages[0]].channel : NULL;
    if (task->on_device) return (int)task->kind - 4;
    if (task->kind == HALO_TASK_PACK && channel && channel->ops->ring == HALO_RING_NONE) return -1;
    if (task->kind == HALO_TASK_UNPACK && channel && channel->loan.expected) return INT_MAX;
    return 3 * (int64_t)array_end(program, work->gathered.items)->slot + task->kind;
}

/* Makes a task of the gathered copies, and of the messages in `group`. */
static halo_status add_task(grouping *work, int group, halo_task_kind kind) {
    halo_task task = {kind, .on_device = work->user == HALO_BY_DEVICE};
    for (int message = group; message != LOOSE; message = work->next[message]) task.nmessages++;
    task.messages = halo_pool_alloc(&work->program->pool, (size_t)task.nmessages, sizeof(int));
    if (!task.messages) return HALO_ERR_MEMORY;
    for (int message = group, i = 0; message != LOOSE; message = work->next[message]) task.messages[i++] = message;

    /* The urgency is made unique, which keeps the order of equals. */
    HALO_TRY(HALO_PUSH(&work->tasks, (ranked){task, urgency_of(work, &task) * INT_MAX + (int64_t)work->tasks.count}));
    HALO_TRY(compile(work, &work->tasks.items[work->tasks.count - 1].task));
    work->gathered.count = 0;
    return HALO_OK;
}

/* Chains the messages of each group in order, from the one that names it. */
static void chain_groups(const grouping *work) {
    for (int message = work->first; message < work->end; message++) work->next[message] = LOOSE;
    for (int message = work->end - 1; message >= work->first; message--) {
        const int root = root_of(work, message);
        if (root == message) continue;
        work->next[message] = work->next[root];
        work->next[root] = message;
    }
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
    chain_groups(work);
    if (work->entries.count > 1) qsort(at, work->entries.count, sizeof *at, by_group);
    for (int group = LOOSE; group < work->end; group = group == LOOSE ? work->first : group + 1) {
        for (; at < end && at->group == group; at++) HALO_TRY(HALO_PUSH(&work->gathered, *at->copy));
        const bool stages =
            work->user == HALO_BY_DEVICE && group != LOOSE && takes_part(work, group) && root_of(work, group) == group;
        if (work->gathered.count > 0 || stages)
            HALO_TRY(add_task(work, group, work->unpacks ? HALO_TASK_UNPACK : HALO_TASK_PACK));
    }
    return HALO_OK;
}

static halo_status add_host_locals(grouping *work) {
    const halo_copy_list *list = &work->program->schedule.local;
    int64_t bytes = 0;
    for (const halo_copy *copy = list->items; copy < list->items + list->count; copy++) {
        if (halo_copy_user(work->program, copy) != HALO_BY_HOST) continue;
        if (bytes >= LOCAL_BYTES && copy->to.slot != work->gathered.items[work->gathered.count - 1].to.slot) {
            HALO_TRY(add_task(work, LOOSE, HALO_TASK_LOCAL));
            bytes = 0;
        }
        bytes += halo_copy_bytes(copy);
        HALO_TRY(HALO_PUSH(&work->gathered, *copy));
    }
    return work->gathered.count > 0 ? add_task(work, LOOSE, HALO_TASK_LOCAL) : HALO_OK;
}

/*
 * A device's own copies never join the packing, which the peers wait for. They join the unpacking, which saves a
 * launch, unless they are long enough to fill the host's wait for the messages.
 */
static bool has_device_local_task(const halo_program *program) {
    const halo_copy_list *list = &program->schedule.local;
    int64_t bytes = 0;
    for (const halo_copy *copy = list->items; copy < list->items + list->count; copy++)
        if (halo_copy_user(program, copy) == HALO_BY_DEVICE) bytes += halo_copy_bytes(copy);
    return program->driver == HALO_DRIVER_STREAM && program->nmessages > 0 && bytes >= LOCAL_BYTES;
}

static halo_status add_device_locals(grouping *work) {
    const halo_copy_list *list = &work->program->schedule.local;
    for (const halo_copy *copy = list->items; copy < list->items + list->count; copy++)
        if (halo_copy_user(work->program, copy) == HALO_BY_DEVICE) HALO_TRY(HALO_PUSH(&work->gathered, *copy));
    return add_task(work, LOOSE, HALO_TASK_LOCAL);
}

static halo_status add_phase(grouping *work, int user, bool unpacks) {
    const halo_schedule *schedule = &work->program->schedule;
    work->user = user;
    work->unpacks = unpacks;
    work->first = unpacks ? schedule->nsends : 0;
    work->end = unpacks ? work->program->nmessages : schedule->nsends;
    work->entries.count = 0;
    for (int message = work->first; message < work->end; message++) work->leader[message] = message;
    HALO_TRY(collect(work, unpacks ? &schedule->unpack : &schedule->pack));
    if (user == HALO_BY_DEVICE) {
        const bool apart = has_device_local_task(work->program);
        if (unpacks && !apart) HALO_TRY(collect(work, &schedule->local));
        HALO_TRY(add_groups(work, join_for_device(work)));
        return unpacks && apart ? add_device_locals(work) : HALO_OK;
    }
    HALO_TRY(join_opposite_faces(work));
    HALO_TRY(add_groups(work, LOOSE));
    return unpacks ? HALO_OK : add_host_locals(work);
}

static int by_urgency(const void *left, const void *right) {
    const int64_t a = ((const ranked *)left)->urgency, b = ((const ranked *)right)->urgency;
    return a < b ? -1 : a > b;
}

static halo_status install(halo_program *program, ranked tasks[], size_t count) {
    program->tasks = halo_pool_alloc(&program->pool, count, sizeof(halo_task));
    if (!program->tasks) return HALO_ERR_MEMORY;
    if (count > 1) qsort(tasks, count, sizeof tasks[0], by_urgency);
    for (size_t i = 0; i < count; i++) {
        const halo_task *task = &tasks[i].task;
        program->tasks[program->ntasks++] = *task;
        program->npacks += task->kind == HALO_TASK_PACK;
        for (int k = 0; k < task->nmessages; k++) {
            halo_route *route = &program->routes[task->messages[k]];
            route->ntasks++;
            if (!task->on_device) route->has_host_task = true;
        }
    }
    return HALO_OK;
}

halo_status halo_program_make_tasks(halo_program *program, const halo_single_copies *single) {
    int *forest = halo_calloc(2 * (size_t)program->nmessages, sizeof(int));
    if (!forest) return HALO_ERR_MEMORY;
    grouping work = {program, single, .leader = forest, .next = forest + program->nmessages};
    halo_status status = HALO_OK;
    for (int user = HALO_BY_HOST; user <= (program->device ? HALO_BY_DEVICE : HALO_BY_HOST); user++)
        for (int unpacks = 0; unpacks < 2 && status == HALO_OK; unpacks++) status = add_phase(&work, user, unpacks);
    if (status == HALO_OK) status = install(program, work.tasks.items, work.tasks.count);
    for (size_t i = 0; i < work.tasks.count && status != HALO_OK; i++)
        halo_gpu_program_destroy(work.tasks.items[i].task.gpu);
    free(work.tasks.items);
    free(work.leader);
    free(work.entries.items);
    free(work.gathered.items);
    return status;
}
