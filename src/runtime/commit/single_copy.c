#include "runtime/commit/single_copy.h"

#include "comm/delivery.h"
#include "runtime/commit/sweep.h"
#include "transport/connect.h"

#include <stdlib.h>

enum { MOST_LENT_ARRAYS = 256 };

typedef struct {
    const halo_commit_input *input;
    const halo_planner *planner;
    const halo_program *program;
    halo_single_copies *made;
    bool *swept; /* for each message: a sweep would rather take it layer by layer */
} negotiation;

static bool is_wanted(const negotiation *talk, int message) {
    return talk->input->options->single_copy && !talk->swept[message] && !talk->program->schedule.ordered &&
           talk->program->users[halo_message_slot(talk->program, message)] == HALO_BY_HOST;
}

static halo_status offer(const negotiation *talk, int message, halo_mail *outbox) {
    const halo_schedule *schedule = &talk->program->schedule;
    halo_single_copy *own = &talk->made->messages[message];
    int lent[MOST_LENT_ARRAYS], narrays;
    HALO_TRY(halo_planner_offer_direct(talk->planner, schedule, message,
                                       is_wanted(talk, message) ? MOST_LENT_ARRAYS : 0, lent, &own->loan.narrays,
                                       outbox));
    own->arrays = halo_pool_copy(&talk->made->pool, lent, (size_t)own->loan.narrays, sizeof(int));
    if (!own->arrays) return HALO_ERR_MEMORY;
    const halo_array *arrays = halo_spec_arrays(talk->input->spec, &narrays);
    size_t offsets[MOST_LENT_ARRAYS], nshared = (size_t)own->loan.narrays;
    for (size_t i = 0; i < nshared; i++) {
        offsets[i] = 0;
        if (!halo_mapping_find(&talk->input->ctx->node.arena.mapping, arrays[lent[i]].view.data, &offsets[i]))
            nshared = 0;
    }
    HALO_TRY(halo_mail_write(outbox, schedule->sends[message].peer, &nshared, sizeof nshared));
    return halo_mail_write(outbox, schedule->sends[message].peer, offsets, nshared * sizeof offsets[0]);
}

static halo_status read_offsets(halo_reader *letter, halo_pool *pool, const size_t **offsets) {
    size_t count = 0;
    (void)halo_letter_read(letter, &count, sizeof count);
    if (count == 0) return HALO_OK;
    size_t *read = halo_pool_alloc(pool, count, sizeof *read);
    if (!read) return HALO_ERR_MEMORY;
    (void)halo_letter_read(letter, read, count * sizeof *read);
    *offsets = read;
    return HALO_OK;
}

static halo_status consider(const negotiation *talk, int message, halo_reader *letter) {
    const halo_schedule *schedule = &talk->program->schedule;
    halo_single_copy *own = &talk->made->messages[message];
    own->first_slot = halo_slot_count(schedule) + talk->made->nborrowed;
    HALO_TRY(halo_planner_accept_direct(talk->planner, schedule, message - schedule->nsends, letter, own->first_slot,
                                        &talk->made->pool, &own->copies, &own->loan.narrays, &own->loan.span));
    HALO_TRY(read_offsets(letter, &talk->made->pool, &own->loan.expected));
    if (!is_wanted(talk, message) || own->loan.narrays == 0 || (talk->input->sweep_axis && !own->loan.expected))
        own->loan = (halo_loan){0};
    talk->made->nborrowed += own->loan.narrays;
    return HALO_OK;
}

/* A lent message is one task. A sweep wants that only for a few layers that the peer can really read in place. */
static halo_status find_swept(const negotiation *talk) {
    HALO_TRY(halo_sweep_find_thick(talk->input, talk->program, talk->swept));
    int narrays;
    const halo_array *arrays = halo_spec_arrays(talk->input->spec, &narrays);
    bool any_shared = false;
    for (int i = 0; i < narrays; i++)
        any_shared |= halo_mapping_find(&talk->input->ctx->node.arena.mapping, arrays[i].view.data, &(size_t){0});
    for (int i = 0; i < talk->program->nsends && !any_shared; i++) talk->swept[i] = true;
    return HALO_OK;
}

static halo_status offer_all(negotiation *talk, halo_mail *outbox) {
    const halo_schedule *schedule = &talk->program->schedule;
    const int count = schedule->nsends + schedule->nrecvs;
    talk->made->messages = halo_pool_alloc(&talk->made->pool, (size_t)count, sizeof(halo_single_copy));
    talk->swept = halo_pool_alloc(&talk->made->pool, (size_t)count, sizeof(bool));
    if (!talk->made->messages || !talk->swept) return HALO_ERR_MEMORY;
    if (talk->input->sweep_axis) HALO_TRY(find_swept(talk));
    talk->made->count = count;
    for (int i = 0; i < schedule->nsends; i++)
        if (halo_transports_are_near(&talk->input->ctx->network, talk->input->options, schedule->sends[i].peer))
            HALO_TRY(offer(talk, i, outbox));
    return HALO_OK;
}

static halo_status consider_all(const negotiation *talk, const halo_mail *inbox) {
    const halo_schedule *schedule = &talk->program->schedule;
    halo_reader letter = {0};
    for (int i = 0; i < schedule->nrecvs; i++) {
        const int peer = schedule->recvs[i].peer;
        if (i == 0 || peer != schedule->recvs[i - 1].peer) letter = halo_letter_open(halo_mail_find(inbox, peer));
        if (letter.left > 0) HALO_TRY(consider(talk, schedule->nsends + i, &letter));
    }
    return HALO_OK;
}

static halo_status take_step(void *user, int step, const halo_mail *inbox, halo_mail *outbox) {
    return step == 0 ? offer_all(user, outbox) : consider_all(user, inbox);
}

halo_status halo_single_copies_agree(const halo_commit_input *input, const halo_planner *planner,
                                     const halo_program *program, halo_status *own, halo_single_copies *made) {
    if (!halo_transports_may_lend(input->options) || input->options->check || input->portable) return HALO_OK;
    return halo_group_correspond(&input->ctx->group, own, 2, take_step,
                                 &(negotiation){input, planner, program, made, NULL});
}

void halo_single_copies_clear(halo_single_copies *copies) {
    for (int i = 0; i < copies->count; i++) free(copies->messages[i].copies.items);
    halo_pool_clear(&copies->pool);
    *copies = (halo_single_copies){0};
}
