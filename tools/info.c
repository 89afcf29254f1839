/* halo-info: what halo was built with, what it finds in this job, and how it would split a grid. */
#include "check.h"
#include "cli.h"
#include "probe.h"
#include "split.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_RANKS = 1 << 20 };

static void print_section(const char *heading, const char *text) {
    if (!cli_is_root()) return;
    if (heading) printf("%s\n", heading);
    while (*text) {
        const int length = (int)strcspn(text, "\n");
        printf("  %.*s\n", length, text);
        text += length + (text[length] == '\n');
    }
}

static void print_ranks(const probe *host) {
    const char *text;
    cli_check(halo_context_describe(host->ctx, &text));
    if (host->rank != 0) {
        MPI_Ssend(text, (int)strlen(text) + 1, MPI_CHAR, 0, 0, MPI_COMM_WORLD);
        return;
    }
    print_section("\nRanks", text);
    for (int rank = 1; rank < host->ranks; rank++) {
        MPI_Status status;
        int length;
        MPI_Probe(rank, 0, MPI_COMM_WORLD, &status);
        MPI_Get_count(&status, MPI_CHAR, &length);
        char *received = malloc((size_t)length);
        if (!received) cli_abort("no memory for %d bytes", length);
        MPI_Recv(received, length, MPI_CHAR, rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        print_section(NULL, received);
        free(received);
    }
}

static void print_routes(probe_memory memory, const char *heading) {
    probe exchange;
    if (probe_create(&exchange, "log=off", memory) != HALO_OK) cli_refuse("%s", halo_last_error());
    if (memory != PROBE_DEVICE) print_ranks(&exchange);
    const char *text;
    cli_check(halo_plan_describe(exchange.plan, &text));
    print_section(heading, text);
    probe_destroy(&exchange);
}

static void print_options(void) {
    printf("Options, given as \"key=value,key=value\" or as HALO_KEY in the environment\n");
    for (int i = 0; i < halo_option_count(); i++) {
        const char *key, *initial, *values, *meaning;
        cli_check(halo_option_describe(i, &key, &initial, &values, &meaning));
        printf("  %s=%s  (%s)\n      %s\n", key, initial, values, meaning);
    }
}

static void print_job(void) {
    char mpi[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    MPI_Get_library_version(mpi, &length);
    mpi[strcspn(mpi, "\n")] = '\0';
    print_section("Build", halo_library_describe());
    print_section("\nMPI", mpi);
    const char *no_gpu = probe_open_gpu();
    print_routes(PROBE_SHARED, "\nRoutes of host arrays, between rank 0 and the ranks 1, 2, 4, ... away");
    if (no_gpu)
        print_section("\nNo routes of device arrays", no_gpu);
    else
        print_routes(PROBE_DEVICE, "\nRoutes of device arrays");
    if (!cli_is_root()) return;
    putchar('\n');
    print_options();
}

/* One number serves every axis. */
static void spread(const char *flag, const cli_numbers *list, int ndim, int values[]) {
    if (list->count != 1 && list->count != ndim)
        cli_refuse("--%s has %d numbers, but the grid has %d axes", flag, list->count, ndim);
    for (int axis = 0; axis < ndim; axis++) values[axis] = (int)list->items[list->count == 1 ? 0 : axis];
}

typedef struct {
    cli_numbers cells, periodic, wanted;
    int ranks, ranks_per_node, fortran;
    const char *svg, *title;
} split_flags;

static void show_split(const split_flags *given) {
    if (given->cells.count > HALO_MAX_DIMS)
        cli_refuse("--grid has %d axes; the limit is %d", given->cells.count, HALO_MAX_DIMS);
    split grid = {
        .ndim = given->cells.count, .ranks = given->ranks, .order = given->fortran ? HALO_ORDER_FORTRAN : HALO_ORDER_C};
    if (!grid.ranks) MPI_Comm_size(MPI_COMM_WORLD, &grid.ranks);
    grid.ranks_per_node = given->ranks_per_node ? given->ranks_per_node : grid.ranks;
    memcpy(grid.cells, given->cells.items, sizeof grid.cells);
    spread("periodic", &given->periodic, grid.ndim, grid.periodic);
    spread("split", &given->wanted, grid.ndim, grid.wanted);

    setenv("HALO_LOG", "off", 1); /* or every rank would print the reason */
    if (split_compute(&grid) != HALO_OK) cli_refuse("%s", halo_last_error());
    if (cli_is_root() && !(given->svg && strcmp(given->svg, "-") == 0)) split_print(&grid);
    if (cli_is_root() && given->svg) split_draw(&grid, given->title, given->svg);
    free(grid.blocks);
}

int main(int argc, char **argv) {
    bool check = false, options = false;
    split_flags grid = {.periodic = {1, {0}}, .wanted = {1, {0}}};
    const cli_flag flags[] = {
        cli_switch("check", &check, "run a short verified exchange on each usable route"),
        cli_switch("options", &options, "list only the options"),
        cli_list("grid", &grid.cells, 1, INT64_MAX, "show how a grid of these cells is split, such as 512x512x256"),
        cli_int("ranks", &grid.ranks, 1, MOST_RANKS, "among so many ranks, instead of this job's"),
        cli_int("ranks-per-node", &grid.ranks_per_node, 1, MOST_RANKS, "with so many on a node, instead of all"),
        cli_list("periodic", &grid.periodic, 0, 1, "1 for each periodic axis"),
        cli_list("split", &grid.wanted, 0, MOST_RANKS, "blocks on each axis; 0 lets halo choose"),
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
    if (!grid.cells.count && (grid.ranks || grid.ranks_per_node || grid.svg || grid.title))
        cli_refuse("--ranks, --ranks-per-node, --svg and --title need --grid");

    if (grid.cells.count) show_split(&grid);
    if (options && cli_is_root()) print_options();
    const bool passed = !check || check_routes();
    if (!check && !options && !grid.cells.count) print_job();
    MPI_Finalize();
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
