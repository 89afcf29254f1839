/* halo-info: what halo was built with, what it finds in this job, and how it would split a grid or a cube. */
#include "check.h"
#include "cli.h"
#include "cube.h"
#include "describe.h"
#include "output.h"
#include "split.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_RANKS = 1 << 20 };

typedef struct {
    cli_numbers cells, periodic, wanted;
    int64_t cube;
    int ranks, ranks_per_node, fortran;
    const char *svg, *title;
} split_flags;

static bool draws_on_stdout(const split_flags *given) {
    return given->svg && strcmp(given->svg, "-") == 0;
}

/* halo would refuse it too, but in the words of its own arguments. */
static void require_possible(const split *grid) {
    double product = 1;
    bool is_full = true;
    for (int axis = 0; axis < grid->ndim; axis++) {
        is_full &= grid->wanted[axis] > 0;
        if (grid->wanted[axis] > 0) product *= grid->wanted[axis];
    }
    if (product > grid->ranks || (is_full ? (int)product != grid->ranks : grid->ranks % (int)product != 0))
        cli_refuse("--split multiplies to %.0f, which %s the number of ranks, %d", product,
                   is_full ? "is not" : "does not divide", grid->ranks);
}

static void show_split(const split_flags *given) {
    if (given->cells.count > HALO_MAX_DIMS)
        cli_refuse("--grid has %d axes; the limit is %d", given->cells.count, HALO_MAX_DIMS);
    split grid = {
        .ndim = given->cells.count, .ranks = given->ranks, .order = given->fortran ? HALO_ORDER_FORTRAN : HALO_ORDER_C};
    grid.ranks_per_node = given->ranks_per_node;
    memcpy(grid.cells, given->cells.items, sizeof grid.cells);
    cli_by_axis("periodic", &given->periodic, grid.ndim, grid.periodic);
    cli_by_axis("split", &given->wanted, grid.ndim, grid.wanted);
    require_possible(&grid);
    if (given->svg) output_require(given->svg);

    setenv("HALO_LOG", "off", 1); /* or every rank would print the reason */
    if (split_compute(&grid) != HALO_OK) cli_refuse("%s", halo_last_error());
    if (cli_is_root() && !draws_on_stdout(given)) split_print(&grid);
    if (cli_is_root() && given->svg) split_draw(&grid, given->title, given->svg);
    free(grid.blocks);
}

static void show_cube(const split_flags *given) {
    cube_split cube = {.n = given->cube, .ranks = given->ranks, .ranks_per_node = given->ranks_per_node};
    if (given->svg) output_require(given->svg);

    setenv("HALO_LOG", "off", 1);
    if (cube_compute(&cube) != HALO_OK) cli_refuse("%s", halo_last_error());
    if (cli_is_root() && !draws_on_stdout(given)) cube_print(&cube);
    if (cli_is_root() && given->svg) cube_draw(&cube, given->title, given->svg);
    free(cube.blocks);
}

static void refuse_any(const char *const names[], const char *needed, int argc, char **argv) {
    for (const char *const *name = names; *name; name++)
        if (cli_was_given(*name, argc, argv)) cli_refuse("--%s needs %s", *name, needed);
}

int main(int argc, char **argv) {
    bool check = false, options = false;
    split_flags grid = {.periodic = {1, {0}}, .wanted = {1, {0}}};
    const cli_flag flags[] = {
        cli_switch("check", &check, "run a short verified exchange on each usable route"),
        cli_switch("options", &options, "list only the options"),
        cli_list("grid", &grid.cells, 1, INT64_MAX, "show how a grid of these cells is split, such as 512x512x256"),
        cli_int64("cube", &grid.cube, 1, INT64_MAX, "or a cubed sphere, with so many cells along an edge"),
        cli_int("ranks", &grid.ranks, 1, MOST_RANKS, "among so many ranks, instead of this job's"),
        cli_int("ranks-per-node", &grid.ranks_per_node, 1, MOST_RANKS, "with so many on a node, instead of all"),
        cli_list("periodic", &grid.periodic, 0, 1, "1 for each periodic axis"),
        cli_list("split", &grid.wanted, 0, MOST_RANKS, "ranks on each axis; 0 lets halo choose"),
        cli_choice("order", &grid.fortran, "c|fortran", "the arrays' memory order"),
        cli_text("svg", &grid.svg, "FILE", "draw the split"),
        cli_text("title", &grid.title, "TEXT", "a name for the drawing"),
        {0},
    };
    int threads;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &threads);
    cli_parse("halo-info",
              "Says what halo was built with, what each rank has, the routes between ranks, and the options.", flags,
              argc, argv);
    const bool splits = grid.cells.count || grid.cube;
    if (grid.cells.count && grid.cube) cli_refuse("--grid and --cube cannot both be shown");
    if (!grid.cells.count) refuse_any((const char *[]){"periodic", "split", "order", NULL}, "--grid", argc, argv);
    if (!splits) refuse_any((const char *[]){"ranks", "ranks-per-node", "svg", NULL}, "--grid or --cube", argc, argv);
    if (grid.title && !grid.svg) cli_refuse("--title needs --svg");
    if (draws_on_stdout(&grid) && (check || options))
        cli_refuse("--svg - and --%s cannot both have stdout", check ? "check" : "options");

    if (!grid.ranks) MPI_Comm_size(MPI_COMM_WORLD, &grid.ranks);
    if (!grid.ranks_per_node) grid.ranks_per_node = grid.ranks;
    if (grid.cells.count) show_split(&grid);
    if (grid.cube) show_cube(&grid);
    if (options && cli_is_root()) describe_options();
    const bool passed = !check || check_routes();
    if (!check && !options && !splits) describe_job();
    MPI_Finalize();
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
