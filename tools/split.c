#include "split.h"

#include "cli.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

int64_t split_volume(const split *self, const split_block *block) {
    int64_t volume = 1;
    for (int axis = 0; axis < self->ndim; axis++) volume *= block->count[axis];
    return volume;
}

/* Whether a block touches the axis that runs from the grid's origin. */
static bool lies_along(const split *self, const split_block *block, int along) {
    for (int axis = 0; axis < self->ndim; axis++)
        if (block->count[axis] == 0 || (axis != along && block->first[axis] != 0)) return false;
    return true;
}

halo_status split_compute(split *self) {
    self->blocks = calloc((size_t)self->ranks, sizeof *self->blocks);
    if (!self->blocks) cli_abort("no memory for %d blocks", self->ranks);
    for (int rank = 0; rank < self->ranks; rank++) {
        split_block *block = &self->blocks[rank];
        const halo_status status =
            halo_grid_preview(self->ndim, self->cells, self->periodic, self->wanted, self->order, self->ranks,
                              self->ranks_per_node, rank, block->first, block->count);
        if (status != HALO_OK) return status;
        for (int axis = 0; axis < self->ndim; axis++) self->pieces[axis] += lies_along(self, block, axis);
    }
    return HALO_OK;
}

void split_heading(const split *self, char text[SPLIT_TEXT_BYTES]) {
    char *at = text;
    for (int axis = 0; axis < self->ndim; axis++) at += sprintf(at, "%s%" PRId64, axis ? " x " : "", self->cells[axis]);
    at += sprintf(at, " cells on %d rank%s, as ", self->ranks, self->ranks == 1 ? "" : "s");
    for (int axis = 0; axis < self->ndim; axis++) at += sprintf(at, "%s%d", axis ? " x " : "", self->pieces[axis]);
    sprintf(at, " blocks");
}

static void print_block(const split *self, int rank) {
    const split_block *block = &self->blocks[rank];
    printf("%6d %5d ", rank, rank / self->ranks_per_node);
    if (split_volume(self, block) == 0)
        printf(" none");
    else
        for (int axis = 0; axis < self->ndim; axis++)
            printf(" [%" PRId64 ", %" PRId64 ")", block->first[axis], block->first[axis] + block->count[axis]);
    putchar('\n');
}

void split_print_loads(const char *heading, int64_t least, int64_t most) {
    printf("%s\nCells on a rank: %" PRId64, heading, least);
    if (most > least) printf(" to %" PRId64, most);
    puts("\n");
}

void split_print_unlisted(int ranks) {
    if (ranks > SPLIT_LISTED_RANKS) printf("   and %d more ranks\n", ranks - SPLIT_LISTED_RANKS);
}

void split_print(const split *self) {
    int64_t least = INT64_MAX, most = 0;
    for (int rank = 0; rank < self->ranks; rank++) {
        const int64_t volume = split_volume(self, &self->blocks[rank]);
        if (volume < least) least = volume;
        if (volume > most) most = volume;
    }
    char heading[SPLIT_TEXT_BYTES];
    split_heading(self, heading);
    split_print_loads(heading, least, most);
    puts("  rank  node  cells");
    for (int rank = 0; rank < self->ranks && rank < SPLIT_LISTED_RANKS; rank++) print_block(self, rank);
    split_print_unlisted(self->ranks);
}
