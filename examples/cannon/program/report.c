#include "report.h"

#include "blas.h"
#include "gpu.h"

#include <stdio.h>
#include <string.h>

static double gflops(const report *r, double seconds) {
    return seconds > 0 ? 1e-9 * r->stats.flops / seconds : 0;
}

static const char *blas_name(const report *r) {
    if (!r->problem.on_gpu) return blas_describe();
    return gpu_vendor_in_use() == GPU_CUDA ? "cuBLAS" : "hipBLAS";
}

static const char *device_name(const report *r) {
    return r->problem.on_gpu ? gpu_name() : "host";
}

static double gemm_gflops(const report *r) {
    return r->gemm.seconds > 0 ? 1e-9 * r->gemm.flops / r->gemm.seconds : 0;
}

/* That call has no upload and download, so the multiply's are left out too. */
static double gemm_share(const report *r) {
    const double rate = gflops(r, r->problem.on_gpu ? r->device_seconds : r->stats.seconds);
    return gemm_gflops(r) > 0 ? rate / gemm_gflops(r) : 0;
}

static void print_blocks(FILE *file, const report *r, const options *o) {
    const cannon_problem *p = &r->problem;
    if (p->m_blocks.count || p->n_blocks.count || p->k_blocks.count)
        fprintf(file, "blocks     of listed sizes, %d, %d and %d along M, N and K", r->axis_blocks[0],
                r->axis_blocks[1], r->axis_blocks[2]);
    else
        fprintf(file, "blocks     of side %d", p->block);
    fprintf(file, ": %lld in A, %lld in B, %lld in C; %lld products, and %lld filtered out\n",
            (long long)r->blocks[CANNON_A], (long long)r->blocks[CANNON_B], (long long)r->blocks[CANNON_C],
            (long long)r->stats.products, (long long)r->stats.skipped);
    if (o->drop)
        fprintf(file, "dropped    %lld more blocks of C, whose norms are below %g\n", (long long)r->blocks_dropped,
                p->filter);
}

static void print_problem(FILE *file, const report *r, const options *o) {
    const cannon_problem *p = &r->problem;
    fprintf(file, "matrices   %d x %d times %d x %d, %s\n", p->m, p->k, p->k, p->n, options_type_name(p->type));
    if (p->block) print_blocks(file, r, o);
    fprintf(file, "ranks      %d x %d\n", p->grid[0], p->grid[1]);
    fprintf(file, "device     %s; %s\n", device_name(r), blas_name(r));
    if (p->block && !p->on_gpu)
        fprintf(file, "products   by %s, on %d thread%s of each rank\n",
                r->small_kernels ? r->small_kernels : "the BLAS", p->threads, p->threads == 1 ? "" : "s");
}

static void print_comparison(FILE *file, const report *r) {
    fprintf(file, "local      %.4g s, %.4g GFLOP/s with no communication; the multiply has %.1f%% of that rate\n",
            r->local_seconds, gflops(r, r->local_seconds), 100 * r->local_seconds / r->stats.seconds);
    if (r->why_no_pdgemm)
        fprintf(file, "ScaLAPACK  not run: %s\n", r->why_no_pdgemm);
    else
        fprintf(file,
                "ScaLAPACK  %.4g s, dense, on the host, blocks of %d on %d x %d; the multiply is %.2f times as fast\n",
                r->pdgemm.seconds, r->pdgemm.block, r->pdgemm.grid[0], r->pdgemm.grid[1],
                r->pdgemm.seconds / r->stats.seconds);
}

static void print_text(FILE *file, const report *r, const options *o) {
    print_problem(file, r, o);
    fprintf(file, "multiply   %.4g s, %.4g GFLOP/s", r->stats.seconds, gflops(r, r->stats.seconds));
    if (o->repeat > 1) fprintf(file, ", the fastest of %d", o->repeat);
    fprintf(file, "\nshifts     %.3g s waiting; %.4g MB sent; %.4g MB of buffers on a rank\n", r->stats.wait_seconds,
            1e-6 * (double)r->stats.bytes_sent, 1e-6 * (double)r->buffer_bytes);
    if (r->problem.on_gpu)
        fprintf(file, "copies     %.4g MB uploaded, %.4g MB downloaded; without them %.4g s, %.4g GFLOP/s\n",
                1e-6 * (double)r->uploaded, 1e-6 * (double)r->downloaded, r->device_seconds,
                gflops(r, r->device_seconds));
    if (o->gemm)
        fprintf(
            file,
            "GEMM       %.4g s, %.4g GFLOP/s in one dense call on each rank; the multiply has %.1f%% of that rate\n",
            r->gemm.seconds, gemm_gflops(r), 100 * gemm_share(r));
    if (o->compare) print_comparison(file, r);
    fprintf(file, "check      passed: residual %.2g, tolerance %.2g\n", r->check.residual, r->check.tolerance);
}

#ifdef OUTPUT_WITH_JANSSON
#include "output_json.h"

static void add_sparse_keys(json_t *top, const report *r) {
    const cannon_problem *p = &r->problem;
    output_json_set(top, "block", json_integer(p->block));
    json_t *blocks = output_json_set(top, "blocks", json_array());
    for (int matrix = CANNON_A; matrix <= CANNON_C; matrix++)
        output_json_append(blocks, json_integer(r->blocks[matrix]));
    output_json_set(top, "filter", output_json_number(p->filter));
    output_json_set(top, "products", json_integer(r->stats.products));
    output_json_set(top, "products_skipped", json_integer(r->stats.skipped));
    output_json_set(top, "blocks_dropped", json_integer(r->blocks_dropped));
    output_json_set(top, "axis_blocks", json_pack("[iii]", r->axis_blocks[0], r->axis_blocks[1], r->axis_blocks[2]));
    output_json_set(top, "threads", json_integer(p->threads));
    output_json_set(top, "small_kernels", r->small_kernels ? output_json_text(r->small_kernels) : json_null());
}

static void print_json(const report *r, const options *o) {
    const cannon_problem *p = &r->problem;
    json_t *top = json_object();
    output_json_set(top, "m", json_integer(p->m));
    output_json_set(top, "n", json_integer(p->n));
    output_json_set(top, "k", json_integer(p->k));
    output_json_set(top, "ranks", json_integer(p->grid[0] * p->grid[1]));
    output_json_set(top, "grid", json_pack("[ii]", p->grid[0], p->grid[1]));
    output_json_set(top, "type", output_json_text(options_type_name(p->type)));
    output_json_set(top, "device", output_json_text(device_name(r)));
    output_json_set(top, "blas", output_json_text(blas_name(r)));
    output_json_set(top, "repeat", json_integer(o->repeat));
    output_json_set(top, "seconds", output_json_number(r->stats.seconds));
    output_json_set(top, "gflops", output_json_number(gflops(r, r->stats.seconds)));
    output_json_set(top, "wait_seconds", output_json_number(r->stats.wait_seconds));
    output_json_set(top, "bytes_sent", json_integer(r->stats.bytes_sent));
    output_json_set(top, "buffer_bytes", json_integer(r->buffer_bytes));
    if (p->block) add_sparse_keys(top, r);
    if (p->on_gpu) {
        output_json_set(top, "bytes_uploaded", json_integer(r->uploaded));
        output_json_set(top, "bytes_downloaded", json_integer(r->downloaded));
        output_json_set(top, "device_seconds", output_json_number(r->device_seconds));
    }
    if (o->gemm) {
        output_json_set(top, "gemm_seconds", output_json_number(r->gemm.seconds));
        output_json_set(top, "gemm_gflops", output_json_number(gemm_gflops(r)));
        output_json_set(top, "gemm_share", output_json_number(gemm_share(r)));
    }
    if (o->compare) {
        output_json_set(top, "local_seconds", output_json_number(r->local_seconds));
        output_json_set(top, "pdgemm_seconds", r->why_no_pdgemm ? json_null() : output_json_number(r->pdgemm.seconds));
        output_json_set(top, "pdgemm_block", r->why_no_pdgemm ? json_null() : json_integer(r->pdgemm.block));
    }
    output_json_set(top, "residual", output_json_number(r->check.residual));
    output_json_set(top, "tolerance", output_json_number(r->check.tolerance));
    output_json_write(stdout, top);
    if (r->why_no_pdgemm) fprintf(stderr, "halo-cannon: ScaLAPACK was not run: %s\n", r->why_no_pdgemm);
}
#endif

void report_print(const report *r, const options *o) {
#ifdef OUTPUT_WITH_JANSSON
    if (o->json) print_json(r, o);
#endif
    if (!o->json) print_text(o->out && strcmp(o->out, "-") == 0 ? stderr : stdout, r, o);
}
