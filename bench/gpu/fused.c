/* The fused kernel that an expert writes by hand: one launch for all faces of all fields, listed in its arguments. */
#include "gpu.h"
#include "gpu/arrays.h"

enum { MOST_FACES = 26, MOST_FIELDS = 64, WIDEST = 16 };

/* Each face has whole blocks, so a block finds its face once. The two limits are those above. */
static const char source[] =
    "struct face { long long to, from, to_row, to_plane, from_row, from_plane;\n"
    "              unsigned length, rows, total, first_block; };\n"
    "struct batch { unsigned faces, blocks; face at[26]; char *to[64]; const char *from[64]; };\n"
    "extern \"C\" __global__ void bench_fused(const batch b) {\n"
    "    const unsigned field = blockIdx.x / b.blocks, block = blockIdx.x % b.blocks;\n"
    "    unsigned n = 0;\n"
    "    for (unsigned step = 16; step; step /= 2)\n"
    "        if (n + step < b.faces && b.at[n + step].first_block <= block) n += step;\n"
    "    const face f = b.at[n];\n"
    "    const unsigned i = (block - f.first_block) * blockDim.x + threadIdx.x;\n"
    "    if (i >= f.total) return;\n"
    "    const unsigned x = i % f.length, y = i / f.length % f.rows, z = i / f.length / f.rows;\n"
    "    const char *from = b.from[field] + f.from + z * f.from_plane + y * f.from_row;\n"
    "    char *to = b.to[field] + f.to + z * f.to_plane + y * f.to_row;\n"
    "    HALO_STORE(word, (word *)to + x, HALO_LOAD(word, (const word *)from + x));\n"
    "}\n";

typedef struct {
    long long to, from, to_row, to_plane, from_row, from_plane;
    unsigned length, rows, total, first_block;
} face;

typedef struct {
    unsigned faces, blocks; /* of one field */
    face at[MOST_FACES];
    char *to[MOST_FIELDS];
    const char *from[MOST_FIELDS];
} batch;

void device_build_fused(grid_device *device) {
    if (device->fused_kernel) return;
    device->fused_kernel = device_build_kernel(source, "bench_fused", device->mirror->block->shape.type->bytes);
    device->wide_fused_kernel = device_build_kernel(source, "bench_fused", WIDEST);
}

static int64_t bits_of(const strip *s) {
    return s->offset | s->row_bytes | s->stride[0] | s->stride[1];
}

static bool is_wide(const copies *list) {
    int64_t bits = 0;
    for (const copy *c = list->at; c < list->at + list->count; c++) bits |= bits_of(&c->to) | bits_of(&c->from);
    return bits % WIDEST == 0;
}

static void add_face(batch *b, const copy *c, int word_bytes) {
    const unsigned length = (unsigned)(c->to.row_bytes / word_bytes), rows = (unsigned)c->to.count[0];
    const unsigned total = length * rows * (unsigned)c->to.count[1];
    b->at[b->faces++] =
        (face){c->to.offset, c->from.offset, c->to.stride[0], c->to.stride[1], c->from.stride[0], c->from.stride[1],
               length,       rows,           total,           b->blocks};
    b->blocks += (total + DEVICE_THREADS - 1) / DEVICE_THREADS;
}

static void launch(const grid_device *device, void *kernel, batch *b, copy_kind kind, char *buffer, int64_t each) {
    const int fields = device->mirror->block->shape.fields;
    for (int first = 0, count; first < fields; first += count) {
        count = fields - first < MOST_FIELDS ? fields - first : MOST_FIELDS;
        for (int i = 0; i < count; i++) {
            b->to[i] = kind == COPY_PACK ? buffer + (first + i) * each : device->field[first + i];
            b->from[i] = kind == COPY_UNPACK ? buffer + (first + i) * each : device->field[first + i];
        }
        device_check(
            gpu_kernel_launch(kernel, b->blocks * (unsigned)count, DEVICE_THREADS, b, sizeof *b, device->side_stream));
    }
}

void device_run_fused(void *data, const copies *list, copy_kind kind, char *buffer) {
    const grid_device *device = data;
    const bool wide = is_wide(list);
    for (int64_t next = 0; next < list->count;) {
        batch b = {0};
        while (next < list->count && b.faces < MOST_FACES)
            add_face(&b, &list->at[next++], wide ? WIDEST : device->mirror->block->shape.type->bytes);
        launch(device, wide ? device->wide_fused_kernel : device->fused_kernel, &b, kind, buffer, list->bytes);
    }
}
