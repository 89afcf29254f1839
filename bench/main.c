/* halo-bench: verifies halo and other ways to exchange ghost cells, then times them side by side. */
#include "output.h"
#include "petsc_session.h"
#include "report/report.h"

#include <stdlib.h>
#include <string.h>

/* On a silent context of its own, so that bad options get one message, and before anything is timed. */
static void check_options(const char *shared, const char *own) {
    char *options;
    if (asprintf(&options, "%s,%s,log=off,stats=off,trace=", shared ? shared : "", own) < 0) cli_abort("out of memory");
    halo_context *context;
    if (halo_context_create(MPI_COMM_WORLD, options, &context) != HALO_OK) cli_refuse("%s", halo_last_error());
    cli_check(halo_context_destroy(context));
    free(options);
}

static int by_median(const void *a, const void *b) {
    const double x = ((const result *)a)->median, y = ((const result *)b)->median;
    return (x > y) - (x < y);
}

static void run_case(const settings *chosen, int index, halo_context *context, case_report *out) {
    const int count = chosen->rules.count, runs = chosen->runs;
    result *all = job_alloc(count * runs, sizeof *all);
    out->name = chosen->cases[index].name;
    for (int run = 0; run < runs; run++) {
        out->facts = (case_facts){0};
        void *problem = chosen->mode->open(&chosen->cases[index].shape, &chosen->rules, context, &out->facts);
        race_run(&chosen->rules, out->name, problem, out->results);
        chosen->mode->close(problem);
        for (int i = 0; i < count; i++) all[i * runs + run] = out->results[i];
    }
    for (int i = 0; i < count; i++) {
        qsort(&all[i * runs], runs, sizeof *all, by_median);
        out->results[i] = all[i * runs + runs / 2];
    }
    free(all);
}

static void write_report(const report *r, output_format kind, const char *path) {
    static void (*const writers[FORMATS])(FILE *, const report *) = {
        [FORMAT_TABLE] = table_write_summary,
        [FORMAT_CSV] = csv_write,
        [FORMAT_SVG] = chart_write,
#ifdef OUTPUT_WITH_JANSSON
        [FORMAT_JSON] = json_write,
#endif
    };
    if (!path || job.rank != 0) return;
    FILE *file = output_open(path);
    writers[kind](file, r);
    output_close(file, path);
}

static bool has_results(const report *r) {
    for (int c = 0; c < r->count; c++)
        for (int i = 0; i < r->settings->rules.count; i++)
            if (!r->cases[c].results[i].skipped[0]) return true;
    return false;
}

int main(int argc, char **argv) {
    static settings chosen;
    job_start(settings_need_threads(argc, argv));
    settings_read(argc, argv, &chosen);
    if (chosen.mode->begin) chosen.mode->begin();
    check_options(chosen.rules.options, "");
    for (const entrant *e = chosen.rules.entrants; e < chosen.rules.entrants + chosen.rules.count; e++)
        if (strchr(e->name, ':')) check_options(chosen.rules.options, e->options);
    if (chosen.format == FORMAT_JSON) output_require_json("--format json");
    if (chosen.path[FORMAT_JSON]) output_require_json("--json");
    for (output_format kind = 0; kind < FORMATS; kind++)
        if (chosen.path[kind]) output_require(chosen.path[kind]);

    halo_context *context;
    cli_check(halo_context_create(MPI_COMM_WORLD, chosen.rules.options, &context));
    petsc_begin_if_entered(&chosen.rules);
    report r = report_create(&chosen);
    while (r.count < chosen.case_count) {
        run_case(&chosen, r.count, context, &r.cases[r.count]);
        r.count++;
        if (job.rank == 0 && chosen.format == FORMAT_TABLE) table_write_latest(stdout, &r);
    }
    write_report(&r, chosen.format, "-");
    for (output_format kind = 0; kind < FORMATS; kind++) write_report(&r, kind, chosen.path[kind]);
    cli_check(halo_context_destroy(context));
    petsc_end();
    if (!has_results(&r)) cli_fail("no contestant could run");
    free(r.cases);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
