#include "kernels.h"

#include "gpu.h"

#include <math.h>

enum { THREADS = 128, MOST_THREAD_BLOCKS = 65536 };

/* Opens a loop of `item` over the job's `items`. */
#define FOR_EACH_ITEM                                                                                                  \
    "    for (long long item = (long long)blockIdx.x * blockDim.x + threadIdx.x; item < job.items;\n"                  \
    "         item += (long long)gridDim.x * blockDim.x) {\n"

/* An item is a block. */
typedef struct {
    const void *values;
    double *norms;
    long long items, reals, single;
} norm_job;

const char cannon_norm_source[] =
    "struct norm_job { const void *values; double *norms; long long items, reals, single; };\n"
    "#define REAL(at) (job.single ? (double)HALO_LOAD(float, (const float *)job.values + (at))\\\n"
    "                             : HALO_LOAD(double, (const double *)job.values + (at)))\n"
    "extern \"C\" __global__ void cannon_norm(struct norm_job job) {\n" FOR_EACH_ITEM
    "        double scale = 0, sum = 0;\n"
    "        for (long long i = 0; i < job.reals; i++) {\n"
    "            double x = REAL(item * job.reals + i);\n"
    "            if (x < 0) x = -x;\n"
    "            if (x > scale) scale = x;\n"
    "        }\n"
    "        if (scale == 0) scale = 1;\n"
    "        for (long long i = 0; i < job.reals; i++) {\n"
    "            double x = REAL(item * job.reals + i) / scale;\n"
    "            sum += x * x;\n"
    "        }\n"
    "        HALO_STORE(double, job.norms + item, scale * sqrt(sum));\n"
    "    }\n"
    "}\n";

static double real_at(bool single, const void *block, size_t index) {
    return single ? ((const float *)block)[index] : ((const double *)block)[index];
}

double cannon_norm_on_host(halo_datatype type, const void *block, size_t bytes) {
    const bool single = cannon_is_single(type);
    const size_t reals = bytes / (single ? sizeof(float) : sizeof(double));
    double scale = 0;
    double sum = 0;
    for (size_t i = 0; i < reals; i++) {
        const double x = fabs(real_at(single, block, i));
        if (x > scale) scale = x;
    }
    if (scale == 0) scale = 1;
    for (size_t i = 0; i < reals; i++) {
        const double x = real_at(single, block, i) / scale;
        sum += x * x;
    }
    return scale * sqrt(sum);
}

/* An item is a 32-bit word, `words` to an element, so that one kernel serves every type. */
typedef struct {
    const void *from;
    void *to;
    long long items, rows, columns, words;
} transpose_job;

const char cannon_transpose_source[] =
    "struct transpose_job { const unsigned *from; unsigned *to; long long items, rows, columns, words; };\n"
    "extern \"C\" __global__ void cannon_transpose(struct transpose_job job) {\n" FOR_EACH_ITEM
    "        long long element = item / job.words, within = element % (job.rows * job.columns);\n"
    "        long long source = element - within + within % job.columns * job.rows + within / job.columns;\n"
    "        const unsigned word = HALO_LOAD(unsigned, job.from + source * job.words + item % job.words);\n"
    "        HALO_STORE(unsigned, job.to + item, word);\n"
    "    }\n"
    "}\n";

static void *norm_kernel, *transpose_kernel;

bool cannon_build_norm(void) {
    return norm_kernel || gpu_kernel_build(cannon_norm_source, "cannon_norm", &norm_kernel);
}

bool cannon_build_transpose(void) {
    return transpose_kernel || gpu_kernel_build(cannon_transpose_source, "cannon_transpose", &transpose_kernel);
}

static bool launch(void *kernel, long long items, const void *job, size_t bytes, void *stream) {
    const long long blocks = (items + THREADS - 1) / THREADS;
    return gpu_kernel_launch(kernel, blocks < MOST_THREAD_BLOCKS ? (unsigned)blocks : MOST_THREAD_BLOCKS, THREADS, job,
                             bytes, stream);
}

bool cannon_norms_on_gpu(halo_datatype type, const cannon_store *store, const void *values, double *norms,
                         void *stream) {
    const long long reals = (cannon_is_complex(type) ? 2LL : 1LL) * store->rows * store->columns;
    const norm_job job = {values, norms, store->count, reals, cannon_is_single(type)};
    return launch(norm_kernel, job.items, &job, sizeof job, stream);
}

bool cannon_transpose_on_gpu(halo_datatype type, const cannon_store *store, const void *from, void *to, void *stream) {
    const long long words = (long long)(halo_datatype_size(type) / sizeof(uint32_t));
    const long long total = words * store->count * store->rows * store->columns;
    const transpose_job job = {from, to, total, store->rows, store->columns, words};
    return launch(transpose_kernel, total, &job, sizeof job, stream);
}
