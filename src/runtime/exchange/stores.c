#include "runtime/exchange/stores.h"

#include "core/progress.h"

/* A trial runs each way four times: twice to bring both slots of the ring into its state, then twice by the clock. */
enum { SETTLING = 2, RUNS_PER_WAY = 4, PERIOD = 128 };

/* The reader then finds the data in memory instead of in a cache, which the sender's clock does not show. */
static const double HANDICAP = 1.25;

void halo_stores_run(halo_store_choice *choice, const halo_host_program *ordinary, const halo_host_program *streaming,
                     char *const base[], int threads) {
    const unsigned run = choice->runs++ % PERIOD;
    const bool on_trial = run < 2 * RUNS_PER_WAY, timed = on_trial && run % RUNS_PER_WAY >= SETTLING;
    const bool streams = choice->streams != (on_trial && run >= RUNS_PER_WAY);
    const double begun = timed ? halo_seconds() : 0;
    halo_host_program_run(streams ? streaming : ordinary, base, threads);
    if (!timed) return;
    const double seconds = halo_seconds() - begun;
    if (run % RUNS_PER_WAY == SETTLING || seconds < choice->seconds[streams]) choice->seconds[streams] = seconds;
    if (run == 2 * RUNS_PER_WAY - 1) choice->streams = HANDICAP * choice->seconds[true] < choice->seconds[false];
}
