/* What a run found, for people or as JSON. */
#ifndef CANNON_REPORT_H
#define CANNON_REPORT_H

#include "check.h"
#include "gemm.h"
#include "pdgemm.h"

typedef struct {
    cannon_problem problem;
    cannon_stats stats; /* of the fastest run: the times of the slowest rank, and the sums of the rest */
    check_result check;
    int64_t blocks[3];            /* of each matrix, over all ranks */
    int64_t blocks_dropped;       /* from C, likewise */
    int axis_blocks[3];           /* along M, N and K */
    const char *small_kernels;    /* or NULL */
    int64_t buffer_bytes;         /* of the rank that has most */
    int64_t uploaded, downloaded; /* bytes that one multiply copied, over all ranks */
    double device_seconds;        /* the least of all runs */
    gemm_result gemm;             /* with --gemm */
    double local_seconds;         /* with --compare */
    pdgemm_result pdgemm;         /* likewise */
    const char *why_no_pdgemm;    /* or NULL */
} report;

/* Call on one rank. */
void report_print(const report *r, const options *o);

#endif
