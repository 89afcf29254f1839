#include "progress.h"

#include "cli.h"

#include <stdarg.h>
#include <stdio.h>

static char stage[256];
static double seconds_between, began, shown;

void progress_start(double interval) {
    seconds_between = interval;
    began = shown = MPI_Wtime();
}

void progress_stage(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(stage, sizeof stage, format, arguments);
    va_end(arguments);
}

void progress_show(double fraction, void *unused) {
    (void)unused;
    const double now = MPI_Wtime();
    if (now - shown < seconds_between || !cli_is_root()) return;
    shown = now;
    fprintf(stderr, "halo-cannon: %.0f s, %s: %.0f%%\n", now - began, stage, 100 * fraction);
}
