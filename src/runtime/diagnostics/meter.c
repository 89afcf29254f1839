#include "runtime/diagnostics/meter.h"

#include <stdlib.h>
#include <string.h>

halo_meter *halo_meter_create(void) {
    return halo_calloc(1, sizeof(halo_meter));
}

void halo_meter_destroy(halo_meter *meter) {
    if (!meter || meter->journal) return;
    free(meter->unchanged.items);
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

halo_status halo_meter_note_no_change(halo_meter *meter) {
    const uint64_t exchange = (uint64_t)meter->value[HALO_STAT_EXCHANGES] - 1;
    while (meter->unchanged.count <= exchange / 64) HALO_TRY(HALO_PUSH(&meter->unchanged, 0));
    meter->unchanged.items[exchange / 64] |= (uint64_t)1 << exchange % 64;
    return HALO_OK;
}

halo_status halo_journal_publish(halo_journal *journal, halo_group *group) {
    HALO_TRY(halo_journal_print(journal, group));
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
