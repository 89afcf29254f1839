/* The results of a run, what follows from them, and the formats that they are written in. */
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include "settings.h"

#include <stdio.h>

typedef struct {
    const char *name;
    case_facts facts;
    result results[MAX_ENTRANTS];
} case_report;

typedef struct {
    const settings *settings;
    case_report *cases;
    int count;
    char cpu[TEXT_BYTES], mpi[TEXT_BYTES];
    int nodes;
} report;

/* With room for all cases, and none run. Collective. Free `cases`. */
report report_create(const settings *chosen);

/*
 * As rivals, these stand for the fastest baseline of each case, and for its fastest window. A window that needs arrays
 * of its own counts only against an entrant that does too.
 */
enum { BEST_WINDOW = -2, BEST_BASELINE = -1 };

/* The rival's time over the entrant's, so more is faster; NAN if either is missing. */
double report_speed(const report *r, int case_index, int who, int rival);

typedef struct {
    double mean, lowest; /* of the speeds; the mean is geometric */
    int cases;           /* that both ran */
} standing;

standing report_standing(const report *r, int who, int rival);

/* Enough for three digits. */
static inline int report_decimals(double value) {
    return value < 10 ? 2 : value < 100 ? 1 : 0;
}

/* The job and the machine, in one line. */
void report_describe(const report *r, char text[TEXT_BYTES]);

/* The table is written case by case, as the run goes. */
void table_write_latest(FILE *file, const report *r);
void table_write_summary(FILE *file, const report *r);
void csv_write(FILE *file, const report *r);
void json_write(FILE *file, const report *r);
void chart_write(FILE *file, const report *r);

#endif
