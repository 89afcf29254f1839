#include "report.h"

#include "gpu.h"
#include "machine.h"
#include "output.h"

#include <math.h>
#include <string.h>

static double gflops(const report *r, double seconds) {
    return seconds > 0 ? 1e-9 * r->stats.flops / seconds : 0;
}

static const char *blas_name(const report *r) {
    if (!r->problem.on_gpu) return machine_blas();
    return gpu_vendor_in_use() == GPU_CUDA ? "cuBLAS" : "hipBLAS";
}

static const char *device_name(const report *r) {
    return r->problem.on_gpu ? gpu_name() : "host";
}

static void print_problem(FILE *file, const report *r) {
    const cannon_problem *p = &r->problem;
    fprintf(file, "matrices   %d x %d times %d x %d, %s\n", p->m, p->k, p->k, p->n, options_type_name(p->type));
    if (p->block)
        fprintf(file, "blocks     of side %d: %lld in A, %lld in B, %lld in C; %lld products, and %lld filtered out\n",
                p->block, (long long)r->blocks[CANNON_A], (long long)r->blocks[CANNON_B],
                (long long)r->blocks[CANNON_C], (long long)r->stats.products, (long long)r->stats.skipped);
    fprintf(file, "ranks      %d x %d\n", p->grid[0], p->grid[1]);
    fprintf(file, "device     %s; %s\n", device_name(r), blas_name(r));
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
    print_problem(file, r);
    fprintf(file, "multiply   %.4g s, %.4g GFLOP/s", r->stats.seconds, gflops(r, r->stats.seconds));
    if (o->repeat > 1) fprintf(file, ", the fastest of %d", o->repeat);
    fprintf(file, "\nshifts     %.3g s waiting; %.4g MB sent; %.4g MB of buffers on a rank\n", r->stats.wait_seconds,
            1e-6 * (double)r->stats.bytes_sent, 1e-6 * (double)r->buffer_bytes);
    if (r->problem.on_gpu)
        fprintf(file, "copies     %.4g MB uploaded, %.4g MB downloaded\n", 1e-6 * (double)r->uploaded,
                1e-6 * (double)r->downloaded);
    if (o->compare) print_comparison(file, r);
    fprintf(file, "check      passed: residual %.2g, tolerance %.2g\n", r->check.residual, r->check.tolerance);
}

static void json_number(const char *key, double number) {
    printf(", \"%s\": ", key);
    output_json_number(stdout, number);
}

static void json_text(const char *key, const char *text) {
    printf(", \"%s\": ", key);
    output_json_text(stdout, text);
}

static void print_json(const report *r, const options *o) {
    const cannon_problem *p = &r->problem;
    printf("{\"m\": %d, \"n\": %d, \"k\": %d, \"ranks\": %d, \"grid\": [%d, %d]", p->m, p->n, p->k,
           p->grid[0] * p->grid[1], p->grid[0], p->grid[1]);
    json_text("type", options_type_name(p->type));
    json_text("device", device_name(r));
    json_text("blas", blas_name(r));
    json_number("repeat", o->repeat);
    json_number("seconds", r->stats.seconds);
    json_number("gflops", gflops(r, r->stats.seconds));
    json_number("wait_seconds", r->stats.wait_seconds);
    json_number("bytes_sent", (double)r->stats.bytes_sent);
    json_number("buffer_bytes", (double)r->buffer_bytes);
    if (p->block) {
        printf(", \"block\": %d, \"blocks\": [%lld, %lld, %lld]", p->block, (long long)r->blocks[CANNON_A],
               (long long)r->blocks[CANNON_B], (long long)r->blocks[CANNON_C]);
        json_number("filter", p->filter);
        json_number("products", (double)r->stats.products);
        json_number("products_skipped", (double)r->stats.skipped);
    }
    if (p->on_gpu) {
        json_number("bytes_uploaded", (double)r->uploaded);
        json_number("bytes_downloaded", (double)r->downloaded);
    }
    if (o->compare) {
        json_number("local_seconds", r->local_seconds);
        json_number("pdgemm_seconds", r->why_no_pdgemm ? NAN : r->pdgemm.seconds);
        json_number("pdgemm_block", r->why_no_pdgemm ? NAN : (double)r->pdgemm.block);
    }
    json_number("residual", r->check.residual);
    json_number("tolerance", r->check.tolerance);
    puts("}");
    if (r->why_no_pdgemm) fprintf(stderr, "halo-cannon: ScaLAPACK was not run: %s\n", r->why_no_pdgemm);
}

void report_print(const report *r, const options *o) {
    if (o->json)
        print_json(r, o);
    else
        print_text(o->out && strcmp(o->out, "-") == 0 ? stderr : stdout, r, o);
}
