#include "describe.h"

#include "cli.h"
#include "probe.h"
#include "warnings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
    if (memory != PROBE_DEVICE) print_warnings(&exchange);
    const char *text;
    cli_check(halo_plan_describe(exchange.plan, &text));
    print_section(heading, text);
    probe_destroy(&exchange);
}

void describe_options(void) {
    printf("Options, given as \"key=value,key=value\" or as HALO_KEY in the environment\n");
    for (int i = 0; i < halo_option_count(); i++) {
        const char *key, *initial, *values, *meaning;
        cli_check(halo_option_describe(i, &key, &initial, &values, &meaning));
        printf("  %s=%s  (%s)\n      %s\n", key, initial, values, meaning);
    }
}

void describe_job(void) {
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
    describe_options();
}
