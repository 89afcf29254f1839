/* The mode on device grids. */
#include "gpu.h"
#include "gpu/arrays.h"
#include "plans.h"

static const suite_case suite[] = {{"tiny", "--cells 16x16x16 --cut 2"},
                                   {"strided", "--cells 128x128x128 --cut 0 --periodic 1,0,0"},
                                   {"fields", "--cells 128x128x128 --width 2 --fields 8 --cut 2"},
                                   {"weather", "--cells 48x48x60 --width 3,3,0 --fields 16 --cut 1 --periodic 1,1,0"},
                                   {"slab", "--cells 1024x1024x8 --width 0,0,4 --fields 2 --cut 2 --periodic 0,0,1"},
                                   {0}};

enum { BY_MEMCPY_3D, BY_KERNEL, BY_FUSED_KERNEL };
enum { IN_TWO_CALLS, IN_ONE_CALL };

static const char *halo_create(void *problem, int variant, const char *options, runner *made) {
    const grid_problem *p = problem;
    made->work = device_workload(p->device);
    const char *obstacle =
        plans_commit(grid_plan(p, p->device->field, HALO_MEMORY_DEVICE), options, p->device->stream, made);
    if (!obstacle && variant == IN_ONE_CALL) plans_make_blocking(made);
    return obstacle;
}

static gpu_pitched pitched(const char *base, const strip *s) {
    return (gpu_pitched){(char *)base + s->offset, s->stride[0], s->stride[1] / s->stride[0]};
}

static void run_memcpy_3d(void *data, const copies *list, char *to, const char *from) {
    const grid_device *device = data;
    for (const copy *c = list->at; c < list->at + list->count; c++)
        device_check(gpu_copy_3d(GPU_ON_DEVICE, pitched(to, &c->to), pitched(from, &c->from), c->to.row_bytes,
                                 c->to.count[0], c->to.count[1], device->side_stream));
}

static void run_kernels(void *data, const copies *list, char *to, const char *from) {
    const grid_device *device = data;
    for (int64_t i = 0; i < list->count; i++) device_launch_copy(device, to, from, &list->at[i], device->side_stream);
}

static void release(char *buffer, char *staged) {
    gpu_free(buffer);
    gpu_free_pinned(staged);
}

static void stage(void *data, char *to, const char *from, int64_t bytes, bool is_outgoing) {
    const grid_device *device = data;
    device_check(gpu_copy(is_outgoing ? GPU_DOWNLOAD : GPU_UPLOAD, to, from, bytes, device->side_stream));
}

static void wait_for_side_stream(void *data) {
    const grid_device *device = data;
    device_check(gpu_stream_wait(device->side_stream));
}

static const char *faces_create(void *problem, int variant, const char *options, runner *made) {
    (void)options;
    const grid_problem *p = problem;
    const copier how = {.device = p->device,
                        .field = p->device->field,
                        .run = variant == BY_KERNEL ? run_kernels : run_memcpy_3d,
                        .alloc = device_alloc,
                        .release = release,
                        .stage = p->device->mpi_is_aware ? NULL : stage,
                        .wait = wait_for_side_stream,
                        .run_fields = variant == BY_FUSED_KERNEL ? device_run_fused : NULL};
    if (variant == BY_FUSED_KERNEL) device_build_fused(p->device);
    made->work = device_workload(p->device);
    return packed_create_with(&p->block, &how, false, made);
}

static const char *aware_create(void *problem, int variant, const char *options, runner *made) {
    (void)options;
    const grid_problem *p = problem;
    if (!p->device->mpi_is_aware) return "it needs an MPI that takes device memory, and --gpu-aware to say so";
    made->work = device_workload(p->device);
    return datatypes_create_on(&p->block, p->device->field, variant, made);
}

static const contestant contestants[] = {
    {"halo", "halo, with kernels specialised at commit", ROLE_HALO, halo_create, 0, "", NEEDS_NOTHING},
    {"halo-blocking", "halo, in the one call halo_plan_exchange", ROLE_HALO, halo_create, IN_ONE_CALL, "",
     NEEDS_NOTHING},
    {"halo-table", "halo, with its table-driven kernel", ROLE_HALO, halo_create, 0, "gpu_specialize=off",
     NEEDS_NOTHING},
    {"halo-host-free", "halo, where start and finish only enqueue", ROLE_HALO, halo_create, 0, "host_free=on",
     NEEDS_NOTHING},
    {"halo-mpi", "halo over MPI, which gets device memory if it takes that", ROLE_HALO, halo_create, 0,
     "gpu_ipc=off,transport=mpi", NEEDS_NOTHING},
    {"fused", "one hand-written kernel for all faces and fields, a message per peer", ROLE_BASELINE, faces_create,
     BY_FUSED_KERNEL, NULL, NEEDS_NOTHING},
    {"kernels", "a plain kernel per face and field, a message per peer", ROLE_BASELINE, faces_create, BY_KERNEL, NULL,
     NEEDS_NOTHING},
    {"memcpy3d", "the vendor's 3-D copy per face and field, a message per peer", ROLE_BASELINE, faces_create,
     BY_MEMCPY_3D, NULL, NEEDS_NOTHING},
    {"datatypes", "subarray datatypes on a GPU-aware MPI", ROLE_BASELINE, aware_create, DATATYPES_PER_FIELD, NULL,
     NEEDS_NOTHING},
    {"limit", "one contiguous copy of the same bytes on the GPU", ROLE_LIMIT, device_limit_create, 0, NULL,
     NEEDS_NOTHING},
    {0}};

static void *open_problem(const shape_flags *flags, const race_rules *rules, halo_context *context, case_facts *facts) {
    grid_problem *p = grid_open(flags, context, 1, facts);
    if (facts->bytes > INT_MAX)
        cli_refuse("a rank receives %lld bytes; with --device the limit is %d", (long long)facts->bytes, INT_MAX);
    p->device = device_create(p->plain);
    p->device->mpi_is_aware = rules->gpu_aware;
    facts->gpu = gpu_name();
    return p;
}

static void close_problem(void *problem) {
    const grid_problem *p = problem;
    device_destroy(p->device);
    grid_close(problem);
}

const mode device_mode = {"device",       GRID_FLAGS,   suite,         contestants,
                          TIMES_EXCHANGE, open_problem, close_problem, device_open_gpu};
