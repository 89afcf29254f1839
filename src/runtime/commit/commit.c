#include "runtime/commit/commit.h"

#include "comm/delivery.h"
#include "runtime/commit/agreement.h"
#include "runtime/commit/compile.h"
#include "runtime/commit/kernels.h"
#include "runtime/commit/queues.h"
#include "runtime/commit/sweep.h"
#include "runtime/diagnostics/describe.h"
#include "runtime/exchange/exchange.h"
#include "runtime/exchange/setup.h"
#include "transport/connect.h"
#include "transport/lane.h"

#include <assert.h>
#include <stdlib.h>

enum {
    NEAR_CHUNK = 256 << 10, /* unpacked while the next is packed, and still in cache when it is */
    DEVICE_CHUNK = 2 << 20, /* amortises a transfer's start, and lets the wire begin before the last transfer ends */
    MOST_CHUNK = 1 << 30,   /* MPI counts in ints */
    STAGE_BYTES = 32 << 10, /* of a sweep: fewer do not repay another message */
    IN_PLACE_BYTES = 64 << 10
};

static halo_cuts cuts_for(void *user, int peer) {
    const halo_commit_input *input = user;
    const bool near = halo_transports_are_near(&input->ctx->network, input->options, peer);
    const int64_t chunk = input->options->chunk       ? input->options->chunk
                          : input->device             ? DEVICE_CHUNK
                          : near || input->sweep_axis ? NEAR_CHUNK
                                                      : MOST_CHUNK;
    halo_cuts cuts = {.chunk = chunk, .in_place = input->lane ? INT64_MAX : IN_PLACE_BYTES, .in_place_chunk = chunk};
    if (input->sweep_axis && halo_sweep_is_on_slowest_axis(input)) cuts.stage = STAGE_BYTES;
    halo_queues_set_cuts(input, peer, &cuts);
    /* One kernel writes all the ghosts that go straight to a peer's GPU, so chunks would overlap nothing. */
    if (input->device && near && input->options->gpu_ipc && !input->portable && !input->options->chunk)
        cuts.chunk = cuts.in_place_chunk = MOST_CHUNK;
    return cuts;
}

static halo_status compare(const halo_commit_input *input, halo_status own, halo_committed *made,
                           halo_agreement *agreed) {
    if (own == HALO_OK && input->sweep_axis) own = halo_sweep_check(input);
    if (own == HALO_OK) own = halo_planner_create(input->spec, cuts_for, (void *)input, &made->planner);
    if (own == HALO_OK)
        own = halo_connections_create(&input->ctx->network, input->options, input->device, &made->connections);
    if (own == HALO_OK) made->connections->lane = input->lane;
    return halo_agree_on_plan(input, own, made->planner, made->connections, agreed);
}

static halo_status plan_step(void *planner, int step, const halo_mail *inbox, halo_mail *outbox) {
    (void)step;
    return halo_planner_step(planner, inbox, outbox);
}

static halo_status request_channels(const halo_commit_input *input, const halo_program *program,
                                    const halo_tag_census *census, const halo_committed *made) {
    assert(program);
    halo_channel *wanted = halo_calloc((size_t)program->nmessages, sizeof *wanted);
    if (!wanted) return HALO_ERR_MEMORY;
    /* A check reads each message on the host, and a portable plan may be given host arrays later. */
    const bool host_may_need = input->options->check || input->portable;
    for (int i = 0; i < program->nmessages; i++) {
        const halo_message *message = halo_message_at(&program->schedule, i);
        wanted[i] = (halo_channel){.peer = message->peer,
                                   .sends = i < program->nsends,
                                   .device_only = !host_may_need &&
                                                  program->users[halo_message_slot(program, i)] == HALO_BY_DEVICE,
                                   .bytes = (size_t)message->bytes};
        if (made->single.count > 0) wanted[i].loan = made->single.messages[i].loan;
    }
    halo_queues_request_slots(&program->schedule, wanted);
    const halo_status status = halo_connections_request(made->connections, census, wanted, program->nmessages);
    free(wanted);
    return status;
}

/* Takes over `*program`, unless compiling it fails. Its GPU kernels are left for commit's last step, unless `alone`. */
static halo_status build(const halo_commit_input *input, const halo_committed *over, bool alone, halo_program **program,
                         halo_exchange **made) {
    HALO_TRY(halo_program_compile(input, &over->single, over->connections, *program));
    if (alone) HALO_TRY(halo_kernels_load(*program));
    halo_program *compiled = *program;
    *program = NULL;
    HALO_TRY(halo_exchange_create(compiled, input->spec, input->meter, made));
    for (int field = 0; field < halo_spec_field_count(input->spec); field++)
        halo_exchange_set_count(*made, input->spec, field, input->counts[field]);
    return HALO_OK;
}

static halo_status describe(const halo_commit_input *input, halo_committed *made) {
    halo_text text = {0};
    halo_program_describe(made->exchange->program, input->meter->label, halo_spec_field_count(input->spec), &text);
    if (input->tuned) halo_text_add(&text, "  tuned: %s\n", input->tuned);
    made->description = text.chars;
    return text.status;
}

/*
 * The steps of commit. A step that a rank takes alone sets `own`, and is skipped once that is a failure. The next
 * collective step then fails on every rank, with the error of the rank at fault.
 */
static halo_status take_steps(const halo_commit_input *input, halo_status own, halo_program **program,
                              halo_committed *made) {
    halo_group *group = &input->ctx->group;
    halo_agreement agreed;
    HALO_TRY(compare(input, own, made, &agreed));
    HALO_TRY(halo_group_correspond(group, &own, halo_planner_rounds(made->planner) + 1, plan_step, made->planner));
    if (own == HALO_OK) own = halo_program_schedule(input, made->planner, program);
    if (agreed.any_may_lend) HALO_TRY(halo_single_copies_agree(input, made->planner, *program, &own, &made->single));
    if (own == HALO_OK) own = request_channels(input, *program, &agreed.census, made);
    HALO_TRY(input->lane ? halo_lane_connect(made->connections, &agreed.census, agreed.surveyed, &own)
                         : halo_connections_open(made->connections, agreed.surveyed, &own));
    if (own == HALO_OK) own = build(input, made, false, program, &made->exchange);
    if (own == HALO_OK) own = describe(input, made);
    return halo_kernels_load_together(group, own, own == HALO_OK ? made->exchange->program : NULL);
}

/* Clears what was made, and keeps the error message. */
static halo_status discard(halo_status status, halo_program *program, halo_committed *made) {
    halo_failure failure = {0};
    (void)halo_failure_keep(&failure, status);
    halo_program_destroy(program, false);
    halo_committed_clear(made);
    return halo_failure_raise(&failure);
}

halo_status halo_commit(const halo_commit_input *input, halo_status own, halo_committed *made) {
    halo_program *program = NULL;
    const halo_status status = take_steps(input, own, &program, made);
    return status == HALO_OK ? HALO_OK : discard(status, program, made);
}

halo_status halo_commit_compare(const halo_commit_input *input, halo_status own) {
    halo_committed made = {0};
    halo_agreement agreed;
    return discard(compare(input, own, &made, &agreed), NULL, &made);
}

halo_status halo_committed_switch(halo_committed *committed, const halo_commit_input *input, halo_exchange **other) {
    halo_exchange *old = committed->exchange;
    HALO_TRY(halo_exchange_suspend(old));
    if (*other) {
        halo_exchange_resume(*other);
    } else {
        halo_program *program = NULL;
        halo_status status = halo_program_schedule(input, committed->planner, &program);
        if (status == HALO_OK) status = build(input, committed, true, &program, other);
        if (status != HALO_OK) {
            halo_exchange_resume(old);
            return discard(status, program, &(halo_committed){0});
        }
    }
    committed->exchange = *other;
    *other = old;
    return HALO_OK;
}

void halo_committed_clear(halo_committed *committed) {
    const bool failed = committed->exchange && halo_exchange_stop(committed->exchange) != HALO_OK;
    halo_exchange_destroy(committed->exchange, true);
    halo_connections_close(committed->connections, failed);
    halo_single_copies_clear(&committed->single);
    halo_planner_destroy(committed->planner);
    free(committed->description);
    *committed = (halo_committed){0};
}
