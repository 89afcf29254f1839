#include "runtime/exchange/stores.h"

#include "core/progress.h"

/* A trial runs each way four times: twice to bring both slots of the ring into its state, then twice by the clock. */
enum { SETTLING = 2, RUNS_PER_WAY = 4, TRIAL_RUNS = 2 * RUNS_PER_WAY };
enum { RUNS_PER_SAMPLE = 4, ODD_SAMPLES_FOR_A_TRIAL = 3 };

/* Streaming takes as long wherever the reader is, so its samples cannot show that it has stopped being the better. */
enum { RUNS_PER_TRIAL = 2048, RUNS_PER_TRIAL_WHILE_STREAMING = 128 };

/*
 * The reader then finds the data in memory instead of in a cache, which the sender's clock does not show. Where the
 * cores share a cache, streaming can look twice as fast to the sender, and yet double the time of the exchange.
 */
static const double HANDICAP = 2.5, BULK_HANDICAP = 1.5;

/* A sample is odd if it differs from the trial by this factor. */
static const double CHANGE = 1.5;

static void note_trial(halo_store_choice *choice, unsigned run, bool streamed, double seconds, double handicap) {
    if (run % RUNS_PER_WAY == SETTLING || seconds < choice->seconds[streamed]) choice->seconds[streamed] = seconds;
    if (run == TRIAL_RUNS - 1) choice->streams = handicap * choice->seconds[true] < choice->seconds[false];
}

static void note_sample(halo_store_choice *choice, double seconds) {
    const double usual = choice->seconds[choice->streams];
    choice->odd_samples = seconds > CHANGE * usual || CHANGE * seconds < usual ? choice->odd_samples + 1 : 0;
    if (choice->odd_samples == ODD_SAMPLES_FOR_A_TRIAL) choice->runs = 0, choice->odd_samples = 0;
}

void halo_stores_run(halo_store_choice *choice, const halo_host_program *ordinary, const halo_host_program *streaming,
                     char *const base[], int threads, bool bulk) {
    const unsigned run = choice->runs;
    choice->runs = (run + 1) % (choice->streams ? RUNS_PER_TRIAL_WHILE_STREAMING : RUNS_PER_TRIAL);
    const bool on_trial = run < TRIAL_RUNS;
    const bool timed = on_trial ? run % RUNS_PER_WAY >= SETTLING : run % RUNS_PER_SAMPLE == RUNS_PER_SAMPLE - 1;
    const bool streams = choice->streams != (on_trial && run >= RUNS_PER_WAY);
    const double begun = timed ? halo_seconds() : 0;
    halo_host_program_run(streams ? streaming : ordinary, base, threads);
    if (timed && on_trial) note_trial(choice, run, streams, halo_seconds() - begun, bulk ? BULK_HANDICAP : HANDICAP);
    if (timed && !on_trial) note_sample(choice, halo_seconds() - begun);
}
