#include "runtime/exchange/setup.h"

#include "runtime/diagnostics/checksums.h"
#include "runtime/diagnostics/races.h"
#include "runtime/exchange/exchange.h"
#include "runtime/exchange/host_driver.h"
#include "runtime/exchange/host_free_driver.h"
#include "runtime/exchange/machine.h"
#include "runtime/exchange/progress_thread.h"
#include "runtime/exchange/stream.h"
#include "runtime/exchange/stream_driver.h"
#include "runtime/exchange/sweep_driver.h"

#include <stdlib.h>

/* The state, and what it takes to free it. */
typedef struct {
    halo_exchange state;
    bool has_copy_threads, has_progress_thread, streams_wait_for_thread;
    halo_retired retired;
    halo_pool pool;
} owner;

static halo_status bind_slots(halo_exchange *exchange, const halo_spec *spec, halo_pool *pool) {
    const halo_program *program = exchange->program;
    int narrays;
    const halo_array *arrays = halo_spec_arrays(spec, &narrays);
    exchange->base = (char **)halo_pool_alloc(pool, (size_t)program->nslots, sizeof(char *));
    exchange->length = halo_pool_alloc(pool, (size_t)narrays, sizeof(int64_t));
    if (!exchange->base || !exchange->length) return HALO_ERR_MEMORY;
    for (int i = 0; i < narrays; i++) exchange->base[i] = arrays[i].view.data, exchange->length[i] = -1;
    for (int i = 0; i < program->schedule.nscratch; i++)
        exchange->base[halo_scratch_slot(&program->schedule, i)] = program->buffers.scratch[i];
    return HALO_OK;
}

static halo_status equip(owner *own, const halo_spec *spec) {
    halo_exchange *exchange = &own->state;
    const halo_program *program = exchange->program;
    HALO_TRY(bind_slots(exchange, spec, &own->pool));
    HALO_TRY(halo_machine_create(exchange, &own->pool));
    switch (program->driver) {
    case HALO_DRIVER_HOST: HALO_TRY(halo_host_driver_create(exchange, &halo_host_ops, &own->pool)); break;
    case HALO_DRIVER_SWEEP: HALO_TRY(halo_sweep_driver_create(exchange, spec, &own->pool)); break;
    case HALO_DRIVER_STREAM: HALO_TRY(halo_stream_driver_create(exchange, &own->pool)); break;
    case HALO_DRIVER_HOST_FREE: HALO_TRY(halo_host_free_driver_create(exchange, &own->pool)); break;
    }
    if (program->options->check) HALO_TRY(halo_races_create(exchange, spec, &own->pool));
    if (program->options->check) HALO_TRY(halo_checksums_create(exchange, &own->pool));
    if (program->options->threads > 1) HALO_TRY(halo_host_threads_reserve((int)program->options->threads));
    own->has_copy_threads = program->options->threads > 1;
    own->streams_wait_for_thread = program->driver == HALO_DRIVER_HOST_FREE && !halo_host_free_needs_of(program).helps;
    if (program->needs_thread)
        HALO_TRY(halo_progress_thread_retain(program->connections->network->node, own->streams_wait_for_thread));
    own->has_progress_thread = program->needs_thread;
    return HALO_OK;
}

static void release_threads(const owner *own) {
    if (own->has_copy_threads) halo_host_threads_release();
    if (own->has_progress_thread) halo_progress_thread_release(own->streams_wait_for_thread);
}

static void free_owner(halo_retired *retired, bool peers_are_done) {
    (void)peers_are_done;
    owner *own = (owner *)((char *)retired - offsetof(owner, retired));
    halo_exchange *exchange = &own->state;
    if (exchange->driver && exchange->driver->stream) halo_stream_close(exchange->driver->stream);
    if (exchange->races) halo_races_destroy(exchange);
    if (exchange->checksums) halo_checksums_destroy(exchange);
    halo_program_destroy(exchange->program, exchange->keep_buffers);
    halo_pool_clear(&own->pool);
    free(own);
}

halo_status halo_exchange_create(halo_program *program, const halo_spec *spec, halo_meter *meter,
                                 halo_exchange **made) {
    owner *own = halo_calloc(1, sizeof *own);
    if (!own) {
        halo_program_destroy(program, false);
        return HALO_ERR_MEMORY;
    }
    own->state.program = program;
    own->state.meter = meter;
    own->retired = (halo_retired){.number = program->connections->retired.number, .free = free_owner};
    const halo_status status = equip(own, spec);
    if (status == HALO_OK) {
        *made = &own->state;
        halo_exchange_resume(*made);
        return HALO_OK;
    }
    halo_failure failure = {0};
    (void)halo_failure_keep(&failure, status);
    release_threads(own);
    free_owner(&own->retired, true);
    return halo_failure_raise(&failure);
}

void halo_exchange_destroy(halo_exchange *exchange, bool retire) {
    if (!exchange) return;
    owner *own = (owner *)exchange;
    halo_exchange_close(exchange);
    release_threads(own);
    if (retire && exchange->program->device)
        halo_network_retire(exchange->program->connections->network, &own->retired);
    else
        free_owner(&own->retired, true);
}

void halo_exchange_set_count(halo_exchange *exchange, const halo_spec *spec, int field, int64_t count) {
    const halo_field_info *info = halo_spec_field(spec, field);
    int narrays;
    const halo_array *arrays = halo_spec_arrays(spec, &narrays);
    if (info->variable && !arrays[info->first_array].ignored)
        exchange->length[info->first_array] = count * halo_datatype_info(arrays[info->first_array].view.type)->size;
}
