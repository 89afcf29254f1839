/* The statistics that a context prints at its end: a table for each name, and the updates that changed nothing. */
#include "core/signals.h"
#include "runtime/diagnostics/meter.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A meter, and the sums of those of its name if it is the first of them. */
typedef struct {
    halo_meter *meter;
    halo_meter merged;
    uint64_t calls, needless;
} row;

static int by_label(const void *left, const void *right) {
    const row *a = *(row *const *)left, *b = *(row *const *)right;
    const int order = strcmp(a->meter->label, b->meter->label);
    return order != 0 ? order : (a > b) - (a < b);
}

/* Gives each row the number of the first with its label. */
static halo_status find_firsts(row rows[], size_t count, size_t first[]) {
    row **sorted = (row **)halo_calloc(count, sizeof(row *));
    if (!sorted) return HALO_ERR_MEMORY;
    for (size_t i = 0; i < count; i++) sorted[i] = &rows[i];
    qsort((void *)sorted, count, sizeof(row *), by_label);
    for (size_t i = 0, leader = 0; i < count; i++) {
        if (strcmp(sorted[i]->meter->label, sorted[leader]->meter->label) != 0) leader = i;
        first[sorted[i] - rows] = (size_t)(sorted[leader] - rows);
    }
    free((void *)sorted);
    return HALO_OK;
}

/* Plans of one name may follow one another, or share their buffers, so those are not added up. */
static void merge(halo_meter *sum, const halo_meter *meter) {
    for (int stat = 0; stat < HALO_STAT_COUNT; stat++) {
        if (stat != HALO_STAT_BUFFER_BYTES)
            sum->value[stat] += meter->value[stat];
        else if (meter->value[stat] > sum->value[stat])
            sum->value[stat] = meter->value[stat];
    }
}

/* Collective. It uses up the meter's record. */
static halo_status count_needless(halo_meter *meter, halo_group *group, row *sum) {
    uint64_t least[] = {meter->unchanged.count, (uint64_t)meter->value[HALO_STAT_EXCHANGES]};
    HALO_TRY(halo_group_reduce(group, least, 2, MPI_UINT64_T, MPI_MIN));
    sum->calls += least[1];
    if (least[0] == 0) return HALO_OK;
    HALO_TRY(halo_group_reduce(group, meter->unchanged.items, (int)least[0], MPI_UINT64_T, MPI_BAND));
    for (size_t i = 0; i < least[0]; i++) sum->needless += (uint64_t)__builtin_popcountll(meter->unchanged.items[i]);
    return HALO_OK;
}

static halo_status print_table(const row *sum, halo_group *group) {
    static const char *const names[HALO_STAT_COUNT] = {
        [HALO_STAT_EXCHANGES] = "exchanges",           [HALO_STAT_BYTES_SENT] = "bytes sent",
        [HALO_STAT_BYTES_RECEIVED] = "bytes received", [HALO_STAT_MESSAGES_SENT] = "messages sent",
        [HALO_STAT_BUFFER_BYTES] = "buffer bytes",     [HALO_STAT_COMMIT_SECONDS] = "commit seconds",
        [HALO_STAT_PACK_SECONDS] = "pack seconds",     [HALO_STAT_WAIT_SECONDS] = "wait seconds",
        [HALO_STAT_UNPACK_SECONDS] = "unpack seconds"};
    double summary[3][HALO_STAT_COUNT];
    HALO_TRY(halo_meter_summarise(&sum->merged, group, summary));
    if (group->rank != 0) return HALO_OK;
    const halo_writing writing = halo_writing_begin();
    (void)fprintf(stderr, "halo statistics: %s, over %d ranks\n  %-16s %15s %15s %15s\n", sum->meter->label,
                  group->size, "", "min", "mean", "max");
    for (int stat = HALO_STAT_EXCHANGES; stat < HALO_STAT_COUNT; stat++) {
        const int digits = stat < HALO_STAT_COMMIT_SECONDS ? 0 : 6;
        (void)fprintf(stderr, "  %-16s %15.*f %15.*f %15.*f\n", names[stat], digits, summary[0][stat], digits,
                      summary[1][stat], digits, summary[2][stat]);
    }
    halo_writing_end(&writing);
    return HALO_OK;
}

static void print_needless(const row rows[], size_t count) {
    const halo_writing writing = halo_writing_begin();
    (void)fprintf(stderr, "halo statistics: updates that changed no ghost on any rank\n");
    bool any = false;
    for (int always = 1; always >= 0; always--) {
        for (const row *sum = rows; sum < rows + count; sum++) {
            if (sum->needless == 0 || (sum->needless == sum->calls) != always) continue;
            (void)fprintf(stderr, "  %s: %" PRIu64 " of %" PRIu64 " calls\n", sum->meter->label, sum->needless,
                          sum->calls);
            any = true;
        }
    }
    if (!any) (void)fprintf(stderr, "  none\n");
    halo_writing_end(&writing);
}

/* A plan's name is each rank's own, so those of rank 0 count. */
static halo_status print_rows(row rows[], size_t count, size_t first[], halo_group *group) {
    HALO_TRY(halo_group_broadcast(group, first, count * sizeof first[0], 0));
    bool any_watched = false;
    for (size_t i = 0; i < count; i++) {
        merge(&rows[first[i]].merged, rows[i].meter);
        if (rows[i].meter->watched) HALO_TRY(count_needless(rows[i].meter, group, &rows[first[i]]));
        any_watched |= rows[i].meter->watched;
    }
    for (size_t i = 0; i < count; i++)
        if (first[i] == i) HALO_TRY(print_table(&rows[i], group));
    if (any_watched && group->rank == 0) print_needless(rows, count);
    return HALO_OK;
}

halo_status halo_journal_print(const halo_journal *journal, halo_group *group) {
    size_t count = 0, listed = 0;
    for (const halo_meter *meter = journal->first; meter; meter = meter->next) count += meter->summarised;
    if (count == 0) return HALO_OK;
    row *rows = halo_calloc(count, sizeof *rows);
    size_t *first = halo_calloc(count, sizeof *first);
    for (halo_meter *meter = journal->first; rows && meter; meter = meter->next)
        if (meter->summarised) rows[listed++].meter = meter;
    halo_status status = halo_group_agree(group, rows && first ? find_firsts(rows, listed, first) : HALO_ERR_MEMORY);
    if (status == HALO_OK && rows && first) status = print_rows(rows, listed, first, group);
    free(rows);
    free(first);
    return status;
}
