/* halo-cannon: multiplies two matrices, checks the result and times it. */
#include "blas.h"
#include "cli.h"
#include "draft.h"
#include "failure.h"
#include "gpu.h"
#include "input.h"
#include "layout.h"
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

static void reduce(void *value, MPI_Datatype type, MPI_Op op) {
    MPI_Allreduce(MPI_IN_PLACE, value, 1, type, op, MPI_COMM_WORLD);
}

/* The ranks start together, and the times are the slowest's. `dropped` and the loss stay this rank's own. */
static cannon_stats run(multiply_call *multiply, cannon *c, const options *o, cannon_loss *loss) {
    cannon_stats stats;
    if (o->problem.block) blas_yield_to_team(true);
    MPI_Barrier(MPI_COMM_WORLD);
    bool ok = multiply(c, o->alpha, o->beta, &stats);
    const double since = MPI_Wtime();
    ok = ok && (!o->drop || cannon_drop(c, o->problem.filter, loss));
    if (!ok) {
        draft_abandon();
        cli_abort("%s", cannon_error());
    }
    if (o->drop) stats.seconds += MPI_Wtime() - since;
    if (o->problem.block) blas_yield_to_team(false);
    reduce(&stats.seconds, MPI_DOUBLE, MPI_MAX);
    reduce(&stats.device_seconds, MPI_DOUBLE, MPI_MAX);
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
    r->axis_blocks[0] = cannon_row_axis(c, CANNON_C)->count;
    r->axis_blocks[1] = cannon_column_axis(c, CANNON_C)->count;
    r->axis_blocks[2] = cannon_column_axis(c, CANNON_A)->count;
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
    r->small_kernels = cannon_small_kernels(c);
    cannon_loss loss = {0};
    r->stats = run(cannon_multiply, c, o, &loss);
    r->check = check_end(test, c, r->stats.dropped, loss.norms);
    r->blocks_dropped = loss.blocks;
    reduce(&r->blocks_dropped, MPI_INT64_T, MPI_SUM);
    count_resources(c, r);
    if (r->check.passed) return true;
    if (!isfinite(r->check.residual))
        return cannon_fail("the check failed: row %d of C is not finite; the values may be too large for %s",
                           r->check.row + 1, options_type_name(r->problem.type));
    return cannon_fail("the check failed: row %d of C has a residual of %.3g, and the tolerance is %.3g",
                       r->check.row + 1, r->check.residual, r->check.tolerance);
}

/* Overwrites C. The kinds of run take turns, equally often, so that a change in the machine's speed meets them all. */
static bool time_further_runs(cannon *c, const options *o, report *r) {
    r->local_seconds = r->device_seconds = INFINITY;
    bool has_pdgemm = o->compare && pdgemm_choose(&r->problem, o, &r->pdgemm);
    if (o->compare) r->stats.seconds = INFINITY;
    for (int count = 1; count <= o->repeat; count++) {
        progress_stage("run %d of %d", count, o->repeat);
        const cannon_stats stats = count > 1 || o->compare ? run(cannon_multiply, c, o, NULL) : r->stats;
        if (stats.seconds < r->stats.seconds) r->stats = stats;
        r->device_seconds = fmin(r->device_seconds, stats.device_seconds);
        if (o->gemm && !gemm_run(&r->problem, &r->gemm)) return false;
        progress_stage("run %d of %d with no communication", count, o->repeat);
        if (o->compare) r->local_seconds = fmin(r->local_seconds, run(cannon_multiply_apart, c, o, NULL).seconds);
        has_pdgemm = has_pdgemm && pdgemm_run(&r->problem, o, &r->pdgemm);
    }
    if (o->compare && !has_pdgemm) r->why_no_pdgemm = cannon_error();
    return true;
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
    const bool ok = (!o->out || save_is_possible(o->out)) && machine_open(o->device) && input_create(o, &c) &&
                    cannon_commit(c) && multiply_and_check(c, o, r) && (!o->out || save_draft(c, o->out)) &&
                    time_further_runs(c, o, r);
    if (!ok) draft_abandon();
    const bool closed = cannon_close(c);
    return ok && print_report(r, o) && (!o->out || save_finish(o->out)) &&
           cannon_agree(MPI_COMM_WORLD, closed || cannon_fail("%s", halo_last_error()));
}

int main(int argc, char *argv[]) {
    int level = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    static options o; /* its lists are never freed */
    o = options_parse(argc, argv);
    if (!machine_start()) cli_fail("%s", cannon_error());
    progress_start(o.progress_seconds);
    report r = {0};
    if (!do_everything(&o, &r)) cli_fail("%s", cannon_error());
    MPI_Finalize();
    return EXIT_SUCCESS;
}
