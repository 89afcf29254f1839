#include "comm/reach.h"

#include "comm/delivery.h"
#include "comm/handover.h"

enum { ANY_BUSY = 1, ANY_DONE = 2 };

typedef struct {
    halo_node *node;
    const int *ranks;
    int count;
    halo_descriptor listener;
    int outcomes;
} handing;

static halo_status attach(halo_node *node, int member) {
    halo_mapping *mapping;
    return halo_node_attach(node, member, &mapping);
}

static halo_status ask(handing *round, halo_mail *outbox) {
    halo_node *node = round->node;
    uint64_t name = 0;
    for (const int *rank = round->ranks; rank < round->ranks + round->count; rank++) {
        const int member = halo_node_find(node, *rank);
        if (member < 0 || node->members[member].arena.bytes == 0 || attach(node, member) == HALO_OK) continue;
        if (name == 0 && !halo_handover_listen(&round->listener, &name)) break;
        HALO_TRY(halo_mail_write(outbox, *rank, &name, sizeof name));
    }
    return HALO_OK;
}

static void answer(handing *round, const halo_mail *inbox) {
    for (size_t i = 0; i < inbox->count; i++) {
        halo_reader letter = halo_letter_open(&inbox->items[i]);
        uint64_t name = 0;
        (void)halo_letter_read(&letter, &name, sizeof name);
        const halo_handover outcome = halo_handover_send(name, &round->node->arena.mapping.file);
        round->outcomes |= outcome == HALO_HANDOVER_BUSY ? ANY_BUSY : outcome == HALO_HANDOVER_DONE ? ANY_DONE : 0;
    }
}

static void collect(const handing *round) {
    halo_node *node = round->node;
    for (halo_descriptor file; halo_handover_receive(&round->listener, &file);) {
        int member = 0;
        while (member < node->count && node->members[member].arena.file.inode != file.inode) member++;
        if (file.inode != 0 && member < node->count && !node->mappings[member].table)
            (void)halo_mapping_adopt(&node->mappings[member], &node->members[member].arena, file);
        else
            halo_descriptor_close(&file);
    }
}

static halo_status take_step(void *round, int step, const halo_mail *inbox, halo_mail *outbox) {
    if (step == 0) return ask(round, outbox);
    answer(round, inbox);
    return HALO_OK;
}

halo_status halo_node_hand_over(halo_node *node, halo_group *group, halo_status *own, const int ranks[], int count) {
    for (;;) {
        handing round = {.node = node, .ranks = ranks, .count = count};
        halo_status status = halo_group_correspond(group, own, 2, take_step, &round);
        /* After this, every rank has sent what it could. */
        if (status == HALO_OK) status = halo_group_reduce(group, &round.outcomes, 1, MPI_INT, MPI_BOR);
        if (status == HALO_OK) collect(&round);
        halo_descriptor_close(&round.listener);
        if (status != HALO_OK || round.outcomes != (ANY_BUSY | ANY_DONE)) return status;
    }
}

static void warn(halo_log_level level, const char *reason) {
    halo_log(level, HALO_LOG_WARN, "ranks on one node cannot share memory, and use the slower network instead: %s",
             reason);
}

static halo_status reach(halo_node *node, int member) {
    if (member == node->self) return HALO_OK;
    HALO_TRY(halo_failure_raise(&node->no_arena));
    /* A member with no arena says why itself. */
    if (node->members[member].arena.bytes == 0 || attach(node, member) == HALO_OK) return HALO_OK;
    return HALO_FAIL(HALO_ERR_UNSUPPORTED, "rank %d is out of reach, also over a Unix socket: %s",
                     node->members[member].rank, halo_last_error());
}

/* The lowest rank that cannot reach the next member, or the size of the group. */
static halo_status find_first_loss(halo_node *node, halo_group *group, halo_failure *loss, int *first) {
    *loss = (halo_failure){0};
    const bool reached = halo_failure_keep(loss, reach(node, (node->self + 1) % node->count)) == HALO_OK;
    *first = reached ? group->size : group->rank;
    return halo_group_reduce(group, first, 1, MPI_INT, MPI_MIN);
}

halo_status halo_node_probe(halo_node *node, halo_group *group, halo_log_level level) {
    int first;
    HALO_TRY(find_first_loss(node, group, &node->loss, &first));
    if (first == group->size) return HALO_OK;
    node->needs_sockets = true;
    halo_status own = HALO_OK;
    const int next = node->members[(node->self + 1) % node->count].rank;
    HALO_TRY(halo_node_hand_over(node, group, &own, &next, node->count > 1));
    HALO_TRY(find_first_loss(node, group, &node->loss, &first));
    if (first == group->size) return HALO_OK;
    node->warned = level >= HALO_LOG_WARN;
    if (first == group->rank) {
        halo_error_set("on rank %d, %s", first, node->loss.text);
        warn(level, halo_last_error());
    } else if (halo_node_find(node, first) >= 0) {
        (void)halo_failure_keep(&node->loss,
                                HALO_FAIL(HALO_ERR_UNSUPPORTED, "rank %d cannot share memory with its peers", first));
    }
    return HALO_OK;
}

void halo_node_note_loss(halo_node *node, int rank, halo_log_level level) {
    halo_error_set("rank %d cannot reach rank %d: %s", node->members[node->self].rank, rank, halo_last_error());
    (void)halo_failure_keep(&node->loss, HALO_ERR_UNSUPPORTED);
    if (!node->warned) warn(level, halo_last_error());
    if (level >= HALO_LOG_WARN) node->warned = true;
}

halo_status halo_node_check_reach(const halo_node *node) {
    HALO_TRY(halo_failure_raise(&node->no_arena));
    for (const halo_member *member = node->members; member < node->members + node->count; member++)
        if (member->arena.bytes == 0) return HALO_FAIL(HALO_ERR_UNSUPPORTED, "rank %d has none", member->rank);
    return halo_failure_raise(&node->loss);
}
