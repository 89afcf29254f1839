/*
 * Counts the messages of a context, a grid of blocks and two commits, those inside collectives too. Open MPI's
 * monitoring writes them to a file for each rank in MPI_Finalize, in lines of "E from to bytes messages".
 */
#include "line.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* For each level of a binary tree of the ranks. */
enum { PEERS_PER_LEVEL = 2, MESSAGES_PER_LEVEL = 80 };

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    int rank, size;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    halo_context *ctx;
    OK(halo_context_create(MPI_COMM_WORLD, NULL, &ctx));
    halo_grid *line = make_line(ctx, MPI_COMM_WORLD);
    exchange_on_line(ctx, line, NULL);
    OK(halo_grid_destroy(line));
    OK(halo_context_destroy(ctx));
    MPI_Finalize();

    char text[4096];
    (void)snprintf(text, sizeof text, "%s.%d.prof", getenv("OMPI_MCA_pml_monitoring_filename"), rank);
    FILE *report = fopen(text, "r");
    CHECK(report && remove(text) == 0);
    long peers = 0, messages = 0, levels = 0;
    while (fgets(text, sizeof text, report)) {
        const char *bytes = strstr(text, " bytes");
        if (text[0] != 'E' || !bytes) continue;
        peers++;
        messages += strtol(bytes + strlen(" bytes"), NULL, 10);
    }
    CHECK(fclose(report) == 0);
    while (1 << levels < size) levels++;
    (void)fprintf(stderr, "rank %d of %d sent %ld messages to %ld ranks\n", rank, size, messages, peers);
    CHECK(peers > 0 && peers <= PEERS_PER_LEVEL * levels && messages <= MESSAGES_PER_LEVEL * levels);
    return 0;
}
