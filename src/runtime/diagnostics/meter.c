#include "runtime/diagnostics/meter.h"

#include "core/signals.h"

#include <stdlib.h>
#include <string.h>

halo_meter *halo_meter_create(void) {
    return halo_calloc(1, sizeof(halo_meter));
}

void halo_meter_destroy(halo_meter *meter) {
    if (!meter || meter->journal) return;
    free(meter->label);
    free(meter);
}

void halo_meter_record(halo_meter *meter, halo_stat phase, halo_runner runner, double begin, double end) {
    meter->value[phase] += end - begin;
    halo_journal *journal = meter->journal;
    if (!journal || !journal->spans) return;
    const size_t place = atomic_fetch_add_explicit(&journal->nspans, 1, memory_order_relaxed);
    if (place < HALO_MAX_SPANS) journal->spans[place] = (halo_span){meter, begin, end, phase, runner};
}

halo_status halo_meter_summarise(const halo_meter *meter, halo_group *group, double summary[3][HALO_STAT_COUNT]) {
    const MPI_Op ops[] = {MPI_MIN, MPI_SUM, MPI_MAX};
    for (int i = 0; i < 3; i++) memcpy(summary[i], meter->value, sizeof meter->value);
    for (int i = 0; i < 3; i++) HALO_TRY(halo_group_reduce(group, summary[i], HALO_STAT_COUNT, MPI_DOUBLE, ops[i]));
    for (int stat = 0; stat < HALO_STAT_COUNT; stat++) summary[1][stat] /= group->size;
    return HALO_OK;
}

void halo_journal_keep(halo_journal *journal, halo_meter *meter) {
    meter->journal = journal;
    *(journal->last ? &journal->last->next : &journal->first) = meter;
    journal->last = meter;
}

static halo_status print_summary(const halo_meter *meter, halo_group *group) {
    static const char *const names[HALO_STAT_COUNT] = {
        [HALO_STAT_EXCHANGES] = "exchanges",           [HALO_STAT_BYTES_SENT] = "bytes sent",
        [HALO_STAT_BYTES_RECEIVED] = "bytes received", [HALO_STAT_MESSAGES_SENT] = "messages sent",
        [HALO_STAT_BUFFER_BYTES] = "buffer bytes",     [HALO_STAT_COMMIT_SECONDS] = "commit seconds",
        [HALO_STAT_PACK_SECONDS] = "pack seconds",     [HALO_STAT_WAIT_SECONDS] = "wait seconds",
        [HALO_STAT_UNPACK_SECONDS] = "unpack seconds"};
    double summary[3][HALO_STAT_COUNT];
    HALO_TRY(halo_meter_summarise(meter, group, summary));
    if (group->rank != 0) return HALO_OK;
    const halo_writing writing = halo_writing_begin();
    (void)fprintf(stderr, "halo statistics: %s, over %d ranks\n  %-16s %15s %15s %15s\n", meter->label, group->size, "",
                  "min", "mean", "max");
    for (int stat = HALO_STAT_EXCHANGES; stat < HALO_STAT_COUNT; stat++) {
        const int digits = stat < HALO_STAT_COMMIT_SECONDS ? 0 : 6;
        (void)fprintf(stderr, "  %-16s %15.*f %15.*f %15.*f\n", names[stat], digits, summary[0][stat], digits,
                      summary[1][stat], digits, summary[2][stat]);
    }
    halo_writing_end(&writing);
    return HALO_OK;
}

halo_status halo_journal_publish(halo_journal *journal, halo_group *group) {
    for (const halo_meter *meter = journal->first; meter; meter = meter->next)
        if (meter->summarised) HALO_TRY(print_summary(meter, group));
    if (!journal->spans) return HALO_OK;
    const size_t count = atomic_load(&journal->nspans);
    if (count > HALO_MAX_SPANS)
        halo_log(halo_log_default(), HALO_LOG_WARN, "the trace holds only the first %d of rank %d's %zu spans",
                 HALO_MAX_SPANS, group->rank, count);
    return halo_journal_write_trace(journal, count < HALO_MAX_SPANS ? count : HALO_MAX_SPANS, group);
}

void halo_journal_clear(halo_journal *journal) {
    while (journal->first) {
        halo_meter *meter = journal->first;
        journal->first = meter->next;
        meter->journal = NULL;
        halo_meter_destroy(meter);
    }
    halo_descriptor_close(&journal->trace);
    free(journal->spans);
}
