#include "options.h"

#include "cli.h"
#include "gzip.h"
#include "machine.h"
#include "output.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_SIZE = 1024, DEFAULT_BLOCK = 32, COMPARE_REPEAT = 3 };

static const halo_datatype types[] = {HALO_TYPE_F32, HALO_TYPE_F64, HALO_TYPE_C64, HALO_TYPE_C128};

/* The flags that need more work before they fit into `options`. A negative number means "not given". */
typedef struct {
    cli_numbers size, grid;
    const char *alpha, *beta;
    const char *blocks, *own_blocks[3]; /* for all of M, N and K, and for each */
    double occupancy, filter;
    int type, values, transpose;
} raw_flags;

const char *options_type_name(halo_datatype type) {
    static const char *const names[] = {"f32", "f64", "c64", "c128"};
    return names[2 * cannon_is_complex(type) + !cannon_is_single(type)];
}

static void read_flags(int argc, char *argv[], options *o, raw_flags *raw) {
    const cli_flag flags[] = {
        cli_list("size", &raw->size, 0, INT_MAX, "N or M,N,K, for seeded matrices: A is M by K (default: 1024)"),
        cli_text("a", &o->paths[CANNON_A], "FILE", "read A from a Matrix Market file, plain or gzipped"),
        cli_text("b", &o->paths[CANNON_B], "FILE", "read B"),
        cli_text("c", &o->paths[CANNON_C], "FILE", "read the C that beta scales"),
        cli_text("out", &o->out, "FILE", "write the result as Matrix Market, gzipped if FILE ends in .gz; - is stdout"),
        cli_choice("type", &raw->type, "f32|f64|c64|c128", "the elements (default: f64, or c128 for complex input)"),
        cli_text("alpha", &raw->alpha, "RE[,IM]", "scales A B"),
        cli_text("beta", &raw->beta, "RE[,IM]", "scales C (default: 0, or 1 with --c)"),
        cli_int("block", &o->problem.block, 1, INT_MAX, "store only the blocks of this side that exist"),
        cli_text("blocks", &raw->blocks, "LIST", "blocks of several sizes, as 13,5,5, repeated along M, N and K"),
        cli_text("m-blocks", &raw->own_blocks[0], "LIST", "the same for the rows of A and C alone"),
        cli_text("n-blocks", &raw->own_blocks[1], "LIST", "for the columns of B and C"),
        cli_text("k-blocks", &raw->own_blocks[2], "LIST", "for the columns of A and the rows of B"),
        cli_real("occupancy", &raw->occupancy, 0, 1, "the fraction of seeded blocks that exist (default: 1)"),
        cli_real("filter", &raw->filter, 0, DBL_MAX, "skip two blocks whose norms multiply to less"),
        cli_switch("drop", &o->drop, "also drop the result's blocks whose norm is less than --filter"),
        cli_int64("seed", &o->recipe.seed, 0, INT64_MAX, "of the seeded matrices"),
        cli_choice("values", &raw->values, "uniform|integers|graded", "of the seeded matrices"),
        cli_list("grid", &raw->grid, 1, INT_MAX, "rows,columns of ranks (default: the grid that moves the least)"),
        cli_choice("device", &o->device, "host|gpu|cuda|hip", "where to multiply; gpu is either vendor's"),
        cli_choice("transpose", &raw->transpose, "auto|yes|no", "whether a GPU transposes B; auto does if sparse"),
        cli_int("repeat", &o->repeat, 1, INT_MAX, "report the fastest of so many runs (default: 1, or 3 to compare)"),
        cli_switch("compare", &o->compare, "also time the local multiplies alone, and ScaLAPACK"),
        cli_switch("gemm", &o->gemm, "also time one dense call of the BLAS on each rank, on the same device"),
        cli_real("progress", &o->progress_seconds, 0, DBL_MAX, "seconds between lines of progress on stderr"),
        cli_switch("json", &o->json, "print one JSON object, and nothing else, on stdout"),
        {0}};
    cli_parse("halo-cannon", "Computes C = alpha A B + beta C by Cannon's algorithm, checks the result and times it.",
              flags, argc, argv);
}

static cannon_scalar parse_scalar(const char *flag, const char *text) {
    cli_refuse_thousands(flag, text);
    char *end = NULL;
    cannon_scalar x = {strtod(text, &end), 0};
    const char *part = text;
    if (end != part && *end == ',') {
        part = end + 1;
        x.im = strtod(part, &end);
    }
    if (end == part || *end || !isfinite(x.re) || !isfinite(x.im))
        cli_refuse("\"%s\" is no value for --%s, which takes a number, or a real and an imaginary part as 1.5,-2", text,
                   flag);
    return x;
}

static void settle_input(options *o, const raw_flags *raw) {
    const bool files = o->paths[CANNON_A] || o->paths[CANNON_B] || o->paths[CANNON_C];
    if (files && !(o->paths[CANNON_A] && o->paths[CANNON_B])) cli_refuse("reading files needs both --a and --b");
    int from_stdin = 0;
    for (int i = 0; i < 3; i++) from_stdin += o->paths[i] && strcmp(o->paths[i], "-") == 0;
    if (from_stdin > 1) cli_refuse("only one of --a, --b and --c can read stdin");
    if (files && !o->paths[CANNON_C] && !cannon_is_zero(o->beta)) cli_refuse("--beta needs a C to scale: give --c");
    if (raw->size.count == 2 || raw->size.count > 3)
        cli_refuse("--size takes N or M,N,K, but was given %d numbers", raw->size.count);
    int *const sizes[] = {&o->problem.m, &o->problem.n, &o->problem.k};
    for (int i = 0; i < 3; i++) *sizes[i] = raw->size.count ? (int)raw->size.items[i % raw->size.count] : DEFAULT_SIZE;
    o->recipe.occupancy = raw->occupancy < 0 ? 1 : raw->occupancy;
    o->recipe.values = (generate_values)raw->values;
}

static void settle_blocks(options *o, const raw_flags *raw) {
    static const char *const flags[] = {"m-blocks", "n-blocks", "k-blocks"};
    if (raw->blocks && o->problem.block) cli_refuse("--block and --blocks cannot go together");
    int lists = 0;
    int largest = 0;
    for (int i = 0; i < 3; i++) {
        o->patterns[i] =
            raw->own_blocks[i] ? sizes_parse(flags[i], raw->own_blocks[i]) : sizes_parse("blocks", raw->blocks);
        lists += o->patterns[i].count > 0;
        if (o->patterns[i].largest > largest) largest = o->patterns[i].largest;
    }
    if (lists == 3) o->problem.block = largest;
    if (!o->problem.block && (lists || raw->occupancy >= 0 || raw->filter >= 0)) o->problem.block = DEFAULT_BLOCK;
    if (o->drop && raw->filter < 0) cli_refuse("--drop needs --filter, which says how small a block must be");
}

static void settle_problem(options *o, const raw_flags *raw) {
    cannon_problem *problem = &o->problem;
    if (raw->type >= 0) problem->type = types[raw->type];
    problem->filter = raw->filter < 0 ? 0 : raw->filter;
    problem->on_gpu = o->device != DEVICE_HOST;
    problem->transpose = (cannon_transposing)raw->transpose;
    if (raw->grid.count == 0) return;
    int ranks = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (raw->grid.count != 2 || raw->grid.items[0] * raw->grid.items[1] != ranks)
        cli_refuse("--grid takes two numbers that multiply to the number of ranks, which is %d", ranks);
    for (int i = 0; i < 2; i++) problem->grid[i] = (int)raw->grid.items[i];
}

static void refuse_seeds_with_files(const options *o, int argc, char *argv[]) {
    static const char *const seeded[] = {"size", "occupancy", "seed", "values", NULL};
    for (const char *const *name = seeded; *name && o->paths[CANNON_A]; name++)
        if (cli_was_given(*name, argc, argv))
            cli_refuse("--%s is for seeded matrices, and cannot go with --a and --b", *name);
}

options options_parse(int argc, char *argv[]) {
    options o = {.recipe.seed = 1, .progress_seconds = 3};
    raw_flags raw = {.alpha = "1", .occupancy = -1, .filter = -1, .type = -1};
    read_flags(argc, argv, &o, &raw);
    o.alpha = parse_scalar("alpha", raw.alpha);
    o.beta = parse_scalar("beta", raw.beta ? raw.beta : o.paths[CANNON_C] ? "1" : "0");
    settle_input(&o, &raw);
    refuse_seeds_with_files(&o, argc, argv);
    settle_blocks(&o, &raw);
    settle_problem(&o, &raw);
    if (!o.repeat) o.repeat = o.compare ? COMPARE_REPEAT : 1;
    if (o.out && strcmp(o.out, "/dev/stdout") == 0) o.out = "-";
    if (o.out && gzip_is_named(o.out) && !gzip_is_built)
        cli_refuse("--out %s needs a build with zlib (zlib1g-dev, HALO_WITH_ZLIB)", o.out);
    if (o.json) output_require_json("--json");
    if (o.json && o.out && strcmp(o.out, "-") == 0) cli_refuse("--json and --out - cannot both have stdout");
    return o;
}
