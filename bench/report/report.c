#include "report/report.h"

#include <math.h>
#include <string.h>

static void read_cpu_name(char name[]) {
    char line[TEXT_BYTES];
    FILE *file = fopen("/proc/cpuinfo", "r");
    while (file && !*name && fgets(line, sizeof line, file)) {
        const char *value = strstr(line, ": ");
        if (value && strncmp(line, "model name", strlen("model name")) == 0)
            text_add(name, "%.*s", (int)strcspn(value + 2, "\n"), value + 2);
    }
    if (file) (void)fclose(file);
    if (!*name) text_add(name, "unknown CPU");
}

report report_create(const settings *chosen) {
    report r = {.settings = chosen, .cases = job_alloc(chosen->case_count, sizeof *r.cases)};
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    MPI_Get_library_version(version, &length);
    for (char *tab; (tab = strchr(version, '\t'));) *tab = ' ';
    text_add(r.mpi, "%.*s", (int)strcspn(version, ",\n"), version);
    read_cpu_name(r.cpu);
    r.nodes = (int)job_sum(job.node_rank == 0);
    return r;
}

static bool counts_as(const race_rules *rules, int other, int who, int rival) {
    const contestant *kind = rules->entrants[other].kind;
    if (rival != BEST_WINDOW) return rival == BEST_BASELINE ? kind->role == ROLE_BASELINE : other == rival;
    return kind->role == ROLE_WINDOW &&
           (kind->needs != NEEDS_OWN_ARRAYS || rules->entrants[who].kind->needs == NEEDS_OWN_ARRAYS);
}

double report_speed(const report *r, int case_index, int who, int rival) {
    const race_rules *rules = &r->settings->rules;
    const result *results = r->cases[case_index].results;
    double best = NAN;
    for (int i = 0; i < rules->count; i++)
        if (counts_as(rules, i, who, rival)) best = fmin(best, results[i].median);
    return best / results[who].median;
}

standing report_standing(const report *r, int who, int rival) {
    standing s = {0, NAN, 0};
    for (int c = 0; c < r->count; c++) {
        const double speed = report_speed(r, c, who, rival);
        /* With nothing to exchange, a time says nothing. */
        if (!isfinite(speed) || r->cases[c].facts.elements == 0) continue;
        s = (standing){s.mean + log(speed), fmin(s.lowest, speed), s.cases + 1};
    }
    s.mean = s.cases ? exp(s.mean / s.cases) : NAN;
    return s;
}

void report_describe(const report *r, char text[TEXT_BYTES]) {
    const char *gpu = r->cases[0].facts.gpu;
    text[0] = '\0';
    text_add(text, "%d rank%s on %d node%s, %s, %s", job.size, job.size == 1 ? "" : "s", r->nodes,
             r->nodes == 1 ? "" : "s", gpu ? gpu : r->cpu, r->mpi);
    if (job.thread_multiple) text_add(text, " with MPI_THREAD_MULTIPLE");
    text_add(text, ", halo %s", halo_library_version());
    if (r->settings->rules.options) text_add(text, " with %s", r->settings->rules.options);
}
