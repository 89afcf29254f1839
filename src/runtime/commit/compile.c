#include "runtime/commit/compile.h"

#include "runtime/commit/bands.h"
#include "runtime/commit/buffers.h"
#include "runtime/commit/device_faces.h"
#include "runtime/commit/queues.h"
#include "runtime/commit/tasks.h"
#include "runtime/exchange/host_free_driver.h"

#include <assert.h>

static void mark_users(halo_program *program, const halo_copy_list *list) {
    for (const halo_copy *copy = list->items; copy < list->items + list->count; copy++) {
        const unsigned char user = (unsigned char)halo_copy_user(program, copy);
        program->users[copy->to.slot] |= user;
        for (int i = 0; i < copy->nfrom; i++) program->users[copy->from[i].slot] |= user;
    }
}

static halo_status find_users(halo_program *program, const halo_spec *spec) {
    const halo_schedule *schedule = &program->schedule;
    unsigned char *users = program->users = halo_pool_alloc(&program->pool, (size_t)halo_slot_count(schedule), 1);
    if (!users) return HALO_ERR_MEMORY;
    int narrays;
    const halo_array *arrays = halo_spec_arrays(spec, &narrays);
    for (int i = 0; i < narrays; i++)
        if (!arrays[i].ignored && halo_view_count(&arrays[i].view) > 0)
            users[i] = arrays[i].view.memory == HALO_MEMORY_DEVICE ? HALO_BY_DEVICE : HALO_BY_HOST;
    for (int i = 0; i < program->nmessages; i++) {
        const int array = halo_message_at(schedule, i)->array;
        if (array >= 0) users[halo_message_slot(program, i)] = users[array];
    }
    mark_users(program, &schedule->pack);
    mark_users(program, &schedule->unpack);
    for (const halo_loopback *loop = schedule->loopbacks; loop < schedule->loopbacks + schedule->nloopbacks; loop++)
        if (users[loop->from] != users[loop->to])
            return HALO_FAIL(HALO_ERR_UNSUPPORTED,
                             "%s is a variable face that the rank sends to itself, so both its "
                             "ends must be in one kind of memory",
                             halo_spec_label(spec, arrays[loop->from].field));
    return HALO_OK;
}

halo_status halo_program_schedule(const halo_commit_input *input, const halo_planner *planner, halo_program **made) {
    halo_program *program = *made = halo_calloc(1, sizeof *program);
    if (!program) return HALO_ERR_MEMORY;
    program->options = input->options;
    program->device = input->device;
    HALO_TRY(halo_planner_schedule(planner, &program->schedule));
    program->nsends = program->schedule.nsends;
    program->nmessages = program->nsends + program->schedule.nrecvs;
    HALO_TRY(find_users(program, input->spec));
    return halo_schedule_check_overlap(&program->schedule, input->spec);
}

static halo_status make_routes(halo_program *program, const halo_single_copies *single) {
    halo_channel *const *channels = program->connections->channels;
    assert(program->connections->nchannels == program->nmessages);
    program->routes = halo_pool_alloc(&program->pool, (size_t)program->nmessages, sizeof(halo_route));
    if (!program->routes) return HALO_ERR_MEMORY;
    for (int i = 0, ordered = -1; i < program->nmessages; i++) {
        halo_channel *channel = channels[i];
        const halo_message *message = halo_message_at(&program->schedule, i);
        assert(channel->peer == message->peer && channel->bytes == (size_t)message->bytes);
        /* Messages of other transports may lie between those that must keep their order. */
        if (ordered >= 0 && (channels[ordered]->peer != channel->peer || i == program->nsends)) ordered = -1;
        halo_route *route = &program->routes[i];
        *route = (halo_route){channel, message, .follows = channel->ops->in_order && ordered >= 0 ? i - ordered : 0};
        if (channel->ops->in_order) ordered = i;
        if (channel->loan.narrays > 0) {
            route->lent_arrays = single->messages[i].arrays;
            route->first_borrowed = single->messages[i].first_slot;
        }
        if (message->variable)
            program->has_variable = true;
        else
            program->fixed_bytes[channel->sends ? HALO_FLOW_SEND : HALO_FLOW_RECV] += message->bytes;
    }
    return HALO_OK;
}

static halo_status allow_host_free(const halo_program *program) {
    const halo_options *options = program->options;
    const halo_host_free_needs needs = halo_host_free_needs_of(program);
    const char *obstacle = NULL;
    for (int array = 0; array < program->schedule.narrays; array++)
        if (program->users[array] == HALO_BY_HOST) obstacle = "the plan also has host fields";
    if (program->has_variable) obstacle = "the plan has a variable face";
    if (options->check) obstacle = "check=on makes the host wait";
    if (needs.thread && options->progress == HALO_PROGRESS_INLINE)
        obstacle = "it needs the progress thread, and progress=inline";
    if (needs.flags && !program->device->has_flags) obstacle = "this GPU's streams cannot wait for a flag";
    return obstacle ? HALO_FAIL(HALO_ERR_UNSUPPORTED, "host_free=on is refused: %s", obstacle) : HALO_OK;
}

static halo_status choose_driver(halo_program *program) {
    const halo_options *options = program->options;
    const bool host_free = program->device && options->host_free;
    if (host_free) HALO_TRY(allow_host_free(program));
    program->driver = program->device ? HALO_DRIVER_STREAM : HALO_DRIVER_HOST;
    /* With no messages, start and finish only enqueue anyway. */
    if (program->nmessages == 0) return HALO_OK;
    if (host_free) program->driver = HALO_DRIVER_HOST_FREE;
    program->needs_thread =
        host_free ? halo_host_free_needs_of(program).thread : options->progress == HALO_PROGRESS_THREAD;
    bool calls_mpi = options->check;
    for (int i = 0; i < program->nmessages; i++) calls_mpi |= program->routes[i].channel->ops->calls_mpi;
    if (!program->needs_thread || !calls_mpi || halo_mpi_has_threads()) return HALO_OK;
    return HALO_FAIL(HALO_ERR_UNSUPPORTED,
                     "%s needs a progress thread that calls MPI, so MPI must be initialised with MPI_THREAD_MULTIPLE",
                     host_free ? "host_free=on" : "progress=thread");
}

halo_status halo_program_compile(const halo_commit_input *input, const halo_single_copies *single,
                                 halo_connections *connections, halo_program *program) {
    program->connections = connections;
    program->nslots = halo_slot_count(&program->schedule) + single->nborrowed + 1;
    if (program->device) HALO_TRY(halo_program_pack_device_faces(input, program));
    HALO_TRY(make_routes(program, single));
    HALO_TRY(choose_driver(program));
    HALO_TRY(halo_program_make_queues(program));
    HALO_TRY(halo_program_make_buffers(program));
    if (program->device)
        HALO_TRY(halo_context_stream(input->ctx, program->device, connections->retired.number, &program->stream));
    HALO_TRY(halo_program_make_tasks(program, single));
    HALO_TRY(halo_program_adopt_bulk_tasks(program));
    if (!input->sweep_axis) return HALO_OK;
    program->driver = HALO_DRIVER_SWEEP;
    return halo_program_make_bands(program, input->spec, *input->sweep_axis);
}
