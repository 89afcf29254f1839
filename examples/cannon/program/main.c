/* halo-cannon: multiplies two matrices, checks the result and times it. */
#include "cli.h"
#include "draft.h"
#include "failure.h"
#include "gpu.h"
#include "input.h"
#include "machine.h"
#include "progress.h"
#include "report.h"
#include "save.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef bool multiply_call(cannon *c, cannon_scalar alpha, cannon_scalar beta, cannon_stats *stats);

static bool open_gpu(const options *o) {
    const gpu_vendor vendor = o->device == DEVICE_CUDA ? GPU_CUDA : o->device == DEVICE_HIP ? GPU_HIP : GPU_ANY;
    return cannon_agree(MPI_COMM_WORLD, gpu_open(vendor, cli_rank_on_node()) || cannon_fail("%s", gpu_error()));
}

static void reduce(void *value, MPI_Datatype type, MPI_Op op) {
    MPI_Allreduce(MPI_IN_PLACE, value, 1, type, op, MPI_COMM_WORLD);
}

/* The ranks start together, and the times are the slowest's. `dropped` stays this rank's own. */
static cannon_stats run(multiply_call *multiply, cannon *c, const options *o) {
    cannon_stats stats;
    MPI_Barrier(MPI_COMM_WORLD);
    if (!multiply(c, o->alpha, o->beta, &stats)) {
        draft_abandon();
        cli_abort("%s", cannon_error());
    }
    reduce(&stats.seconds, MPI_DOUBLE, MPI_MAX);
    reduce(&stats.wait_seconds, MPI_DOUBLE, MPI_MAX);
    reduce(&stats.flops, MPI_DOUBLE, MPI_SUM);
    reduce(&stats.products, MPI_INT64_T, MPI_SUM);
    reduce(&stats.skipped, MPI_INT64_T, MPI_SUM);
    reduce(&stats.bytes_sent, MPI_INT64_T, MPI_SUM);
    return stats;
}

static void count_resources(const cannon *c, report *r) {
    for (cannon_matrix matrix = CANNON_A; matrix <= CANNON_C; matrix++) {
        r->blocks[matrix] = cannon_block_count(c, matrix);
        reduce(&r->blocks[matrix], MPI_INT64_T, MPI_SUM);
    }
    r->buffer_bytes = cannon_buffer_bytes(c);
    r->uploaded = (int64_t)gpu_bytes_copied(GPU_UPLOAD);
    r->downloaded = (int64_t)gpu_bytes_copied(GPU_DOWNLOAD);
    reduce(&r->buffer_bytes, MPI_INT64_T, MPI_MAX);
    reduce(&r->uploaded, MPI_INT64_T, MPI_SUM);
    reduce(&r->downloaded, MPI_INT64_T, MPI_SUM);
}

static bool multiply_and_check(cannon *c, const options *o, report *r) {
    check *test = NULL;
    if (!check_begin(c, o->alpha, o->beta, &test)) return false;
    progress_stage("multiplying");
    r->problem = *cannon_problem_of(c);
    r->stats = run(cannon_multiply, c, o);
    r->check = check_end(test, c, r->stats.dropped);
    count_resources(c, r);
    if (r->check.passed) return true;
    if (!isfinite(r->check.residual))
        return cannon_fail("the check failed: row %d of C is not finite; the values may be too large for %s",
                           r->check.row + 1, options_type_name(r->problem.type));
    return cannon_fail("the check failed: row %d of C has a residual of %.3g, and the tolerance is %.3g",
                       r->check.row + 1, r->check.residual, r->check.tolerance);
}

/* Overwrites C. The kinds of run take turns, equally often, so that a change in the machine's speed meets them all. */
static void time_further_runs(cannon *c, const options *o, report *r) {
    r->local_seconds = INFINITY;
    bool has_pdgemm = o->compare && pdgemm_choose(&r->problem, o, &r->pdgemm);
    if (o->compare) r->stats.seconds = INFINITY;
    for (int count = 1; count <= o->repeat; count++) {
        progress_stage("run %d of %d", count, o->repeat);
        const cannon_stats stats = count > 1 || o->compare ? run(cannon_multiply, c, o) : r->stats;
        if (stats.seconds < r->stats.seconds) r->stats = stats;
        progress_stage("run %d of %d with no communication", count, o->repeat);
        if (o->compare) r->local_seconds = fmin(r->local_seconds, run(cannon_multiply_apart, c, o).seconds);
        has_pdgemm = has_pdgemm && pdgemm_run(&r->problem, o, &r->pdgemm);
    }
    if (o->compare && !has_pdgemm) r->why_no_pdgemm = cannon_error();
}

static bool print_report(const report *r, const options *o) {
    if (cli_is_root()) report_print(r, o);
    const bool printed = fflush(stdout) == 0 && !ferror(stdout);
    if (!printed) {
        cannon_fail("cannot write the report: %s", strerror(errno));
        draft_abandon();
    }
    return cannon_agree(MPI_COMM_WORLD, printed);
}

static bool do_everything(const options *o, report *r) {
    cannon *c = NULL;
    const bool ok = (!o->out || save_is_possible(o->out)) && (!o->problem.on_gpu || open_gpu(o)) &&
                    input_create(o, &c) && cannon_commit(c) && multiply_and_check(c, o, r) &&
                    (!o->out || save_draft(c, o->out));
    if (ok) time_further_runs(c, o, r);
    const bool closed = cannon_destroy(c);
    return ok && print_report(r, o) && (!o->out || save_finish(o->out)) &&
           cannon_agree(MPI_COMM_WORLD, closed || cannon_fail("%s", halo_last_error()));
}

int main(int argc, char *argv[]) {
    MPI_Init(&argc, &argv);
    const options o = options_parse(argc, argv);
    if (!machine_start()) cli_fail("%s", cannon_error());
    progress_start(o.progress_seconds);
    report r = {0};
    if (!do_everything(&o, &r)) cli_fail("%s", cannon_error());
    MPI_Finalize();
    return EXIT_SUCCESS;
}
