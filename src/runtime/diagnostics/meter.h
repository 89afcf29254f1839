/* Statistics and traces: a meter for each plan, and a journal that the context keeps until its end. */
#ifndef HALO_RUNTIME_DIAGNOSTICS_METER_H
#define HALO_RUNTIME_DIAGNOSTICS_METER_H

#include "comm/group.h"
#include "core/alloc.h"
#include "core/descriptors.h"
#include "core/progress.h"

#include <stdio.h>

enum { HALO_STAT_COUNT = HALO_STAT_UNPACK_SECONDS + 1, HALO_MAX_SPANS = 1 << 20 };

typedef struct halo_journal halo_journal;

typedef struct halo_meter {
    struct halo_meter *next;
    halo_journal *journal; /* if it keeps this meter */
    char *label;           /* `plan 3`, or `plan "ocean"` */
    bool timed, summarised;
    bool watched; /* for changes, on all ranks alike */
    double value[HALO_STAT_COUNT];
    HALO_ARRAY(uint64_t) unchanged; /* a bit for each exchange that changed nothing on this rank */
} halo_meter;

typedef struct {
    const halo_meter *meter;
    double begin, end;
    halo_stat phase;
    halo_runner runner;
} halo_span;

/* It starts zeroed. */
struct halo_journal {
    halo_meter *first, *last; /* in order of commit, so alike on every rank */
    halo_span *spans;         /* NULL unless there is a trace */
    atomic_size_t nspans;
    double origin;
    halo_descriptor trace; /* on rank 0 */
};

/* NULL if memory runs out. */
halo_meter *halo_meter_create(void);

/* Does nothing to a meter that a journal keeps. */
void halo_meter_destroy(halo_meter *meter);

static inline double halo_meter_begin(const halo_meter *meter) {
    return meter->timed ? halo_seconds() : 0;
}

/* Adds the time since `begin` to a phase, and to the trace. */
void halo_meter_record(halo_meter *meter, halo_stat phase, halo_runner runner, double begin, double end);

static inline void halo_meter_end(halo_meter *meter, halo_stat phase, halo_runner runner, double begin) {
    if (meter->timed) halo_meter_record(meter, phase, runner, begin, halo_seconds());
}

/* Of the exchange that has just finished. */
halo_status halo_meter_note_no_change(halo_meter *meter);

/* Collective. The least, the mean and the greatest of each figure over the ranks. */
halo_status halo_meter_summarise(const halo_meter *meter, halo_group *group, double summary[3][HALO_STAT_COUNT]);

/* Rank 0 opens the file now, so that a bad path shows before the run instead of after it. */
halo_status halo_journal_begin_trace(halo_journal *journal, int rank, const char *path);

void halo_journal_keep(halo_journal *journal, halo_meter *meter);

/* Collective. Prints the summaries and writes the trace. */
halo_status halo_journal_publish(halo_journal *journal, halo_group *group);

/* Collective: its two parts. */
halo_status halo_journal_print(const halo_journal *journal, halo_group *group);
halo_status halo_journal_write_trace(const halo_journal *journal, size_t nspans, halo_group *group);

void halo_journal_clear(halo_journal *journal);

#endif
