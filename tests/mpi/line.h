/* What the programs of this folder share. They are plain C, so that they build quickly against any MPI. */
#ifndef HALO_TESTS_MPI_LINE_H
#define HALO_TESTS_MPI_LINE_H

#include <halo/halo.h>

/* Ends the process, and with it the job, unless the condition holds. */
#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)
#define OK(call) CHECK((call) == HALO_OK)
void check(int holds, const char *text, const char *file, int line);

/* A periodic line with a block for each rank of `comm`. */
halo_grid *make_line(halo_context *ctx, MPI_Comm comm);

/* Checks the ghosts that a plan on that line fills, and then those of an update. */
void exchange_on_line(halo_context *ctx, halo_grid *line, const char *options);

#endif
