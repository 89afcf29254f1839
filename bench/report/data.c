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

#ifdef OUTPUT_WITH_JANSSON
#include "output_json.h"

static void add_results(json_t *results, const report *r, int index) {
    const race_rules *rules = &r->settings->rules;
    for (int who = 0; who < rules->count; who++) {
        json_t *row = output_json_append(results, json_object());
        output_json_set(row, "contestant", output_json_text(rules->entrants[who].name));
        output_json_set(row, "role", output_json_text(role_names[rules->entrants[who].kind->role]));
        output_json_set(row, "skipped", output_json_text(r->cases[index].results[who].skipped));
        const figures all = figures_of(r, index, who);
        for (int i = 0; i < LENGTH(all.at); i++) output_json_set(row, figure_names[i], output_json_number(all.at[i]));
        output_json_set(row, "window_speed", output_json_number(report_speed(r, index, who, BEST_WINDOW)));
    }
}

static void add_cases(json_t *cases, const report *r) {
    for (int index = 0; index < r->count; index++) {
        const case_report *c = &r->cases[index];
        json_t *row = output_json_append(cases, json_object());
        output_json_set(row, "name", output_json_text(c->name));
        output_json_set(row, "shape", output_json_text(c->facts.shape));
        output_json_set(row, "elements", json_integer(c->facts.elements));
        output_json_set(row, "bytes", json_integer(c->facts.bytes));
        add_results(output_json_set(row, "results", json_array()), r, index);
    }
}

static void add_summary(json_t *summary, const report *r) {
    const race_rules *rules = &r->settings->rules;
    for (int who = 0; who < rules->count; who++)
        for (int rival = BEST_BASELINE; rival < rules->count; rival++) {
            if (rules->entrants[who].kind->role == ROLE_BASELINE) break;
            if (rival != BEST_BASELINE && rules->entrants[rival].kind->role != ROLE_BASELINE) continue;
            const standing s = report_standing(r, who, rival);
            if (!s.cases) continue;
            const char *against = rival == BEST_BASELINE ? "best" : rules->entrants[rival].name;
            json_t *row = output_json_append(summary, json_object());
            output_json_set(row, "contestant", output_json_text(rules->entrants[who].name));
            output_json_set(row, "against", output_json_text(against));
            output_json_set(row, "speed", output_json_number(s.mean));
            output_json_set(row, "lowest_speed", output_json_number(s.lowest));
            output_json_set(row, "cases", json_integer(s.cases));
        }
}

void json_write(FILE *file, const report *r) {
    json_t *top = json_object();
    output_json_set(top, "version", output_json_text(halo_library_version()));
    output_json_set(top, "mode", output_json_text(r->settings->mode->name));
    output_json_set(top, "ranks", json_integer(job.size));
    output_json_set(top, "nodes", json_integer(r->nodes));
    output_json_set(top, "runs", json_integer(r->settings->runs));
    output_json_set(top, "cpu", output_json_text(r->cpu));
    output_json_set(top, "gpu", output_json_text(r->cases[0].facts.gpu));
    output_json_set(top, "mpi", output_json_text(r->mpi));
    output_json_set(top, "options", output_json_text(r->settings->rules.options));
    output_json_set(top, "thread_multiple", json_boolean(job.thread_multiple));
    add_cases(output_json_set(top, "cases", json_array()), r);
    add_summary(output_json_set(top, "summary", json_array()), r);
    output_json_write(file, top);
}
#endif
