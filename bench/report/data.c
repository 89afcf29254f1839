/* CSV and JSON, which hold the same figures under the same names. */
#include "output.h"
#include "report/report.h"

#include <math.h>

static const char *const role_names[] = {"halo", "baseline", "limit", "window"};
static const char *const figure_names[] = {"median_us", "min_us",    "max_us",          "spread",
                                           "speed",     "commit_us", "first_commit_us", "buffer_bytes",
                                           "hidden",    "host_us",   "rounds",          "samples"};

typedef struct {
    double at[LENGTH(figure_names)];
} figures;

static figures figures_of(const report *r, int case_index, int who) {
    const result *f = &r->cases[case_index].results[who];
    return (figures){{1e6 * f->median, 1e6 * f->fastest, 1e6 * f->slowest, f->spread,
                      report_speed(r, case_index, who, BEST_BASELINE), 1e6 * f->commit, 1e6 * f->first_commit,
                      f->buffer_bytes, f->hidden, 1e6 * f->host, f->rounds, (double)f->samples}};
}

static void csv_row(FILE *file, const report *r, int case_index, int who) {
    const case_report *c = &r->cases[case_index];
    const entrant *e = &r->settings->rules.entrants[who];
    output_csv_text(file, c->name);
    fputc(',', file);
    output_csv_text(file, e->name);
    fprintf(file, ",%s,%d,%lld,%lld,", role_names[e->kind->role], job.size, (long long)c->facts.elements,
            (long long)c->facts.bytes);
    const figures row = figures_of(r, case_index, who);
    for (int i = 0; i < LENGTH(row.at); i++) {
        if (isfinite(row.at[i])) fprintf(file, "%.*g", row.at[i] == floor(row.at[i]) ? 15 : 6, row.at[i]);
        fputc(',', file);
    }
    output_csv_text(file, c->results[who].skipped);
    fputc('\n', file);
}

void csv_write(FILE *file, const report *r) {
    fputs("case,contestant,role,ranks,elements,bytes,", file);
    for (int i = 0; i < LENGTH(figure_names); i++) fprintf(file, "%s,", figure_names[i]);
    fputs("skipped\n", file);
    for (int c = 0; c < r->count; c++)
        for (int who = 0; who < r->settings->rules.count; who++) csv_row(file, r, c, who);
}

/* `lead` is what comes before the key. A text that is NULL or empty is null. */
static void json_text(FILE *file, const char *lead, const char *key, const char *text) {
    fprintf(file, "%s\"%s\": ", lead, key);
    if (text && *text)
        output_json_text(file, text);
    else
        fputs("null", file);
}

static void json_number(FILE *file, const char *key, double number) {
    fprintf(file, ", \"%s\": ", key);
    output_json_number(file, number);
}

static void json_case(FILE *file, const report *r, int index) {
    const case_report *c = &r->cases[index];
    const race_rules *rules = &r->settings->rules;
    json_text(file, index ? ",\n  {" : "\n  {", "name", c->name);
    json_text(file, ", ", "shape", c->facts.shape);
    json_number(file, "elements", (double)c->facts.elements);
    json_number(file, "bytes", (double)c->facts.bytes);
    fputs(", \"results\": [", file);
    for (int who = 0; who < rules->count; who++) {
        json_text(file, who ? ",\n    {" : "\n    {", "contestant", rules->entrants[who].name);
        json_text(file, ", ", "role", role_names[rules->entrants[who].kind->role]);
        json_text(file, ", ", "skipped", c->results[who].skipped);
        const figures row = figures_of(r, index, who);
        for (int i = 0; i < LENGTH(row.at); i++) json_number(file, figure_names[i], row.at[i]);
        json_number(file, "window_speed", report_speed(r, index, who, BEST_WINDOW));
        fputc('}', file);
    }
    fputs("]}", file);
}

static void json_summary(FILE *file, const report *r) {
    const race_rules *rules = &r->settings->rules;
    int rows = 0;
    for (int who = 0; who < rules->count; who++)
        for (int rival = BEST_BASELINE; rival < rules->count; rival++) {
            if (rules->entrants[who].kind->role == ROLE_BASELINE) break;
            if (rival != BEST_BASELINE && rules->entrants[rival].kind->role != ROLE_BASELINE) continue;
            const standing s = report_standing(r, who, rival);
            if (!s.cases) continue;
            json_text(file, rows++ ? ",\n  {" : "\n  {", "contestant", rules->entrants[who].name);
            json_text(file, ", ", "against", rival == BEST_BASELINE ? "best" : rules->entrants[rival].name);
            json_number(file, "speed", s.mean);
            json_number(file, "lowest_speed", s.lowest);
            json_number(file, "cases", s.cases);
            fputc('}', file);
        }
}

void json_write(FILE *file, const report *r) {
    json_text(file, "{", "version", halo_library_version());
    json_text(file, ", ", "mode", r->settings->mode->name);
    json_number(file, "ranks", job.size);
    json_number(file, "nodes", r->nodes);
    json_number(file, "runs", r->settings->runs);
    json_text(file, ",\n ", "cpu", r->cpu);
    json_text(file, ", ", "gpu", r->cases[0].facts.gpu);
    json_text(file, ", ", "mpi", r->mpi);
    json_text(file, ", ", "options", r->settings->rules.options);
    fprintf(file, ", \"thread_multiple\": %s,\n \"cases\": [", job.thread_multiple ? "true" : "false");
    for (int c = 0; c < r->count; c++) json_case(file, r, c);
    fputs("],\n \"summary\": [", file);
    json_summary(file, r);
    fputs("]}\n", file);
}
