#include "report/report.h"

#include <math.h>
#include <string.h>

enum { COLUMN = 11 };

static int name_width(const race_rules *rules) {
    size_t width = strlen("contestant");
    for (int i = 0; i < rules->count; i++)
        if (strlen(rules->entrants[i].name) > width) width = strlen(rules->entrants[i].name);
    return (int)width;
}

static void cell(FILE *file, double value, int decimals, const char *unit) {
    if (isfinite(value))
        fprintf(file, " %*.*f%s", COLUMN - (int)strlen(unit), decimals, value, unit);
    else
        fprintf(file, " %*s", COLUMN, "-");
}

static void fine_cell(FILE *file, double value) {
    cell(file, value, report_decimals(value), "");
}

static bool has_window(const race_rules *rules) {
    for (int i = 0; i < rules->count; i++)
        if (rules->entrants[i].kind->role == ROLE_WINDOW) return true;
    return false;
}

/* The share that an exchange adds to the stencil's own time. */
static double added(const report *r, int case_index, int who) {
    const race_rules *rules = &r->settings->rules;
    for (int i = 0; i < rules->count; i++)
        if (rules->entrants[i].kind->role == ROLE_LIMIT) return 1 / report_speed(r, case_index, who, i) - 1;
    return NAN;
}

static void write_row(FILE *file, const report *r, int who) {
    const case_report *c = &r->cases[r->count - 1];
    const result *figures = &c->results[who];
    fine_cell(file, 1e6 * figures->median);
    cell(file, 100 * figures->spread, 0, "%");
    cell(file, report_speed(r, r->count - 1, who, BEST_BASELINE), 2, "x");
    if (has_window(&r->settings->rules)) cell(file, report_speed(r, r->count - 1, who, BEST_WINDOW), 2, "x");
    if (r->settings->rules.times == TIMES_TASK) {
        cell(file, 1 / report_speed(r, r->count - 1, who, BEST_BASELINE), 2, "x");
    } else if (r->settings->rules.times == TIMES_STEP) {
        cell(file, 100 * added(r, r->count - 1, who), 1, "%");
    } else if (r->settings->rules.times == TIMES_COMMIT) {
        fine_cell(file, 1e9 * figures->median / (double)c->facts.elements);
    } else {
        fine_cell(file, 1e-9 * (double)c->facts.bytes / figures->median);
        fine_cell(file, 1e6 * figures->commit);
    }
    fine_cell(file, figures->buffer_bytes / 1024);
    if (r->settings->rules.overlap) cell(file, 100 * figures->hidden, 0, "%");
    if (c->facts.gpu) fine_cell(file, 1e6 * figures->host);
}

static void write_titles(FILE *file, const race_rules *rules, bool on_gpu) {
    static const char *const rates[] = {"GB/s", "ns/element", "time ratio", "added"};
    const char *const titles[] = {"median us",
                                  "spread",
                                  "speed",
                                  has_window(rules) ? "over window" : NULL,
                                  rates[rules->times],
                                  rules->times == TIMES_EXCHANGE ? "commit us" : NULL,
                                  "buffer KiB",
                                  rules->overlap ? "hidden" : NULL,
                                  on_gpu ? "host us" : NULL};
    fprintf(file, "  %-*s", name_width(rules), "contestant");
    for (int i = 0; i < LENGTH(titles); i++)
        if (titles[i]) fprintf(file, " %*s", COLUMN, titles[i]);
    fputc('\n', file);
}

void table_write_latest(FILE *file, const report *r) {
    const race_rules *rules = &r->settings->rules;
    const case_report *c = &r->cases[r->count - 1];
    if (r->count == 1) {
        char machine[TEXT_BYTES];
        report_describe(r, machine);
        fprintf(file, "%s\n", machine);
    }
    fprintf(file, "\n%s: %s", c->name, c->facts.shape);
    if (rules->times != TIMES_TASK) fprintf(file, " (%lld bytes received)", (long long)c->facts.bytes);
    fputc('\n', file);
    if (rules->rounds) write_titles(file, rules, c->facts.gpu != NULL);
    for (int i = 0; i < rules->count; i++) {
        fprintf(file, "  %-*s", name_width(rules), rules->entrants[i].name);
        if (c->results[i].skipped[0])
            fprintf(file, "  skipped: %s", c->results[i].skipped);
        else if (rules->rounds)
            write_row(file, r, i);
        else
            fputs("  verified", file);
        fputc('\n', file);
    }
    (void)fflush(file);
}

static void write_standing_titles(FILE *file, const race_rules *rules) {
    fputs("\nSpeed, as the geometric mean over the cases, against:\n", file);
    fprintf(file, "  %-*s %*s %*s", name_width(rules), "", COLUMN, "the best", COLUMN, "(lowest)");
    if (has_window(rules)) fprintf(file, " %*s %*s", COLUMN, "the window", COLUMN, "(lowest)");
    for (int i = 0; i < rules->count; i++)
        if (rules->entrants[i].kind->role == ROLE_BASELINE) fprintf(file, " %*s", COLUMN, rules->entrants[i].name);
    fputc('\n', file);
}

static void write_time_ratios(FILE *file, const report *r) {
    const race_rules *rules = &r->settings->rules;
    for (int who = 0; who < rules->count; who++) {
        const standing s = report_standing(r, who, BEST_BASELINE);
        if (rules->entrants[who].kind->role == ROLE_BASELINE || !s.cases) continue;
        fprintf(file, "\nTime ratio of %s: %.2fx as the geometric mean, %.2fx at most\n", rules->entrants[who].name,
                1 / s.mean, 1 / s.lowest);
    }
}

static void write_standings(FILE *file, const report *r) {
    const race_rules *rules = &r->settings->rules;
    int rows = 0;
    for (int who = 0; who < rules->count; who++) {
        const standing best = report_standing(r, who, BEST_BASELINE), window = report_standing(r, who, BEST_WINDOW);
        if (rules->entrants[who].kind->role == ROLE_BASELINE || best.cases + window.cases == 0) continue;
        if (rows++ == 0) write_standing_titles(file, rules);
        fprintf(file, "  %-*s", name_width(rules), rules->entrants[who].name);
        cell(file, best.mean, 2, "x");
        cell(file, best.lowest, 2, "x");
        if (has_window(rules)) {
            cell(file, window.mean, 2, "x");
            cell(file, window.lowest, 2, "x");
        }
        for (int i = 0; i < rules->count; i++)
            if (rules->entrants[i].kind->role == ROLE_BASELINE) cell(file, report_standing(r, who, i).mean, 2, "x");
        fputc('\n', file);
    }
}

static void write_added(FILE *file, const report *r) {
    const race_rules *rules = &r->settings->rules;
    for (int who = 0, rows = 0; who < rules->count; who++) {
        double sum = 0;
        for (int i = 0; i < r->count; i++) sum += added(r, i, who);
        if (!isfinite(sum) || rules->entrants[who].kind->role == ROLE_LIMIT) continue;
        if (rows++ == 0) fputs("\nTime added to the stencil's, as the mean over the cases:\n", file);
        fprintf(file, "  %-*s", name_width(rules), rules->entrants[who].name);
        cell(file, 100 * sum / r->count, 1, "%");
        fputc('\n', file);
    }
}

void table_write_summary(FILE *file, const report *r) {
    if (r->settings->rules.times == TIMES_STEP) write_added(file, r);
    if (r->settings->rules.times == TIMES_TASK)
        write_time_ratios(file, r);
    else
        write_standings(file, r);
}
