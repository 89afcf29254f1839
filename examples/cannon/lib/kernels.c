#include "kernels.h"

#include "gpu.h"

#include <math.h>

enum { THREADS = 128, MOST_THREAD_BLOCKS = 65536 };

/* Both kernels give each block some lanes: neighbouring threads, which reach neighbouring words. */
typedef struct {
    cannon_blocks blocks;
    void *to;
    long long lanes;
    long long words;  /* of an element: reals for the norm, and 32-bit words for the transpose */
    long long single; /* whether a real is a float */
} kernel_job;

/* Opens a kernel, and in it a loop of `item` over all lanes. That lane's block has `length` words from `first` on. */
#define FOR_EACH_LANE(name)                                                                                            \
    "struct " name "_job {\n"                                                                                          \
    "    const void *values; const long long *shapes; long long count, rows, columns;\n"                               \
    "    void *to; long long lanes, words, single;\n"                                                                  \
    "};\n"                                                                                                             \
    "extern \"C\" __global__ void " name "(struct " name "_job job) {\n"                                               \
    "    for (long long item = (long long)blockIdx.x * blockDim.x + threadIdx.x; item < job.count * job.lanes;\n"      \
    "         item += (long long)gridDim.x * blockDim.x) {\n"                                                          \
    "        const long long block = item / job.lanes, lane = item % job.lanes;\n"                                     \
    "        long long rows = job.rows, columns = job.columns, offset = block * rows * columns;\n"                     \
    "        if (job.shapes) {\n"                                                                                      \
    "            offset = HALO_LOAD(long long, job.shapes + 3 * block);\n"                                             \
    "            rows = HALO_LOAD(long long, job.shapes + 3 * block + 1);\n"                                           \
    "            columns = HALO_LOAD(long long, job.shapes + 3 * block + 2);\n"                                        \
    "        }\n"                                                                                                      \
    "        const long long first = offset * job.words, length = rows * columns * job.words;\n"

/* Each lane gives the norm of the reals that it has read. */
const char cannon_norm_source[] =
    "#define REAL(at) (job.single ? (double)HALO_LOAD(float, (const float *)job.values + (at))\\\n"
    "                             : HALO_LOAD(double, (const double *)job.values + (at)))\n" FOR_EACH_LANE(
        "cannon_norm") "        double scale = 0, sum = 0;\n"
                       "        for (long long i = lane; i < length; i += job.lanes) {\n"
                       "            double x = REAL(first + i);\n"
                       "            if (x < 0) x = -x;\n"
                       "            if (x > scale) scale = x;\n"
                       "        }\n"
                       "        if (scale == 0) scale = 1;\n"
                       "        for (long long i = lane; i < length; i += job.lanes) {\n"
                       "            double x = REAL(first + i) / scale;\n"
                       "            sum += x * x;\n"
                       "        }\n"
                       "        HALO_STORE(double, (double *)job.to + item, scale * sqrt(sum));\n"
                       "    }\n"
                       "}\n";

const char cannon_transpose_source[] =
    FOR_EACH_LANE("cannon_transpose") "        for (long long i = lane; i < length; i += job.lanes) {\n"
                                      "            const long long element = i / job.words, source = element % columns "
                                      "* rows + element / columns;\n"
                                      "            const unsigned *from = (const unsigned *)job.values + first + "
                                      "source * job.words + i % job.words;\n"
                                      "            const unsigned word = HALO_LOAD(unsigned, from);\n"
                                      "            HALO_STORE(unsigned, (unsigned *)job.to + first + i, word);\n"
                                      "        }\n"
                                      "    }\n"
                                      "}\n";

static inline double real_at(bool single, const void *block, size_t index) {
    return single ? ((const float *)block)[index] : ((const double *)block)[index];
}

static double scaled_norm(bool single, const void *block, size_t reals) {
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

/* Two sums, so that an addition need not wait for the one before. */
static inline double sum_of_squares(bool single, const void *block, size_t reals) {
    double even = reals % 2 ? real_at(single, block, reals - 1) * real_at(single, block, reals - 1) : 0;
    double odd = 0;
    for (size_t i = 0; i + 1 < reals; i += 2) {
        even += real_at(single, block, i) * real_at(single, block, i);
        odd += real_at(single, block, i + 1) * real_at(single, block, i + 1);
    }
    return even + odd;
}

/* Few blocks need the scaling, which costs a division for each real. */
double cannon_norm_on_host(halo_datatype type, const void *block, size_t bytes) {
    const bool single = cannon_is_single(type);
    const size_t reals = bytes / (single ? sizeof(float) : sizeof(double));
    const double sum = single ? sum_of_squares(true, block, reals) : sum_of_squares(false, block, reals);
    return sum > 1e-280 && sum < 1e280 ? sqrt(sum) : scaled_norm(single, block, reals);
}

static void *norm_kernel, *transpose_kernel;

bool cannon_build_norm(void) {
    return norm_kernel || gpu_kernel_build(cannon_norm_source, "cannon_norm", &norm_kernel);
}

bool cannon_build_transpose(void) {
    return transpose_kernel || gpu_kernel_build(cannon_transpose_source, "cannon_transpose", &transpose_kernel);
}

static bool launch(void *kernel, kernel_job job, void *stream) {
    const long long blocks = (job.blocks.count * job.lanes + THREADS - 1) / THREADS;
    return gpu_kernel_launch(kernel, blocks < MOST_THREAD_BLOCKS ? (unsigned)blocks : MOST_THREAD_BLOCKS, THREADS, &job,
                             sizeof job, stream);
}

/*
 * The norm of a block is the norm of its lanes' norms. So the kernel runs again on its own results: a warp of 32 lanes
 * reads a block, 4 lanes read their 32 norms, and one reads those 4. Small blocks start further down.
 */
bool cannon_norms_on_gpu(halo_datatype type, cannon_blocks blocks, double *norms, void *stream) {
    static const struct {
        long long lanes, place; /* in `norms`, in doubles for each block */
    } levels[] = {{32, 1 + 4}, {4, 1}, {1, 0}};
    kernel_job job = {.blocks = blocks, .words = cannon_is_complex(type) ? 2 : 1, .single = cannon_is_single(type)};
    for (size_t i = 0; i < sizeof levels / sizeof *levels; i++) {
        job.lanes = levels[i].lanes;
        job.to = norms + levels[i].place * blocks.count;
        if (job.lanes > 1 && job.blocks.rows * job.blocks.columns * job.words < 2 * job.lanes) continue;
        if (!launch(norm_kernel, job, stream)) return false;
        job = (kernel_job){.blocks = {job.to, NULL, blocks.count, job.lanes, 1}, .words = 1};
    }
    return true;
}

/* Blocks of one size get a lane for each word. Listed ones get no more than THREADS, as the largest may be rare. */
bool cannon_transpose_on_gpu(halo_datatype type, cannon_blocks blocks, void *to, void *stream) {
    const long long words = (long long)(halo_datatype_size(type) / sizeof(uint32_t));
    const long long longest = words * blocks.rows * blocks.columns;
    const long long lanes = blocks.shapes && longest > THREADS ? THREADS : longest;
    return launch(transpose_kernel, (kernel_job){.blocks = blocks, .to = to, .lanes = lanes, .words = words}, stream);
}
