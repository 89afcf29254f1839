#include "race.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ROUNDS = 1000, MAX_SAMPLES = 2048, COMMITS = 5, LEAST_SAMPLES = 3 };

static const double longest_turn = 0.01; /* seconds; short turns let a drift in the machine hit all alike */
static const double longest_step_turn = 0.002;
static const double commit_seconds = 0.03; /* after which a commit is not repeated */
static const double overlap_share = 0.25;  /* of a case's time */
static const double compute_factor = 1.5;  /* the compute that an exchange may hide behind, over its own time */

typedef struct {
    const entrant *who;
    const char *case_name;
    void *problem;
    runner run;
    result *figures;
    int64_t stale;
    double round_time[MAX_ROUNDS], round_host[MAX_ROUNDS];
} lane;

static int by_value(const void *a, const void *b) {
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

/* Sorts the values. */
static double quantile(double values[], int count, double share) {
    qsort(values, count, sizeof *values, by_value);
    const double at = share * (count - 1);
    const int below = (int)at;
    return below + 1 < count ? values[below] + (at - below) * (values[below + 1] - values[below]) : values[below];
}

static double median_of_slowest(double samples[], int count) {
    MPI_Allreduce(MPI_IN_PLACE, samples, count, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return quantile(samples, count, 0.5);
}

static int samples_within(double seconds, double each, int least) {
    return (int)fmin(fmax(seconds / each, least), MAX_SAMPLES);
}

static void compute(const workload *work, int64_t steps) {
    if (work->compute) {
        work->compute(work->data, steps);
        return;
    }
    uint64_t x = 1;
    for (int64_t i = 0; i < steps; i++) {
        x = x * x + 1;
        __asm__ volatile("" : "+r"(x));
    }
}

static void wait_for(const workload *work) {
    if (work->wait) work->wait(work->data);
}

static double time_compute(const workload *work, int64_t steps) {
    job_line_up();
    const double begin = MPI_Wtime();
    compute(work, steps);
    wait_for(work);
    return MPI_Wtime() - begin;
}

/* One time step, of which only the exchange and the compute inside it are timed. `host` may be NULL. */
static double time_exchange(lane *l, int64_t compute_steps, double *host) {
    const runner *run = &l->run;
    run->work.rewrite(run->work.data);
    wait_for(&run->work);
    job_line_up();
    const double begin = MPI_Wtime();
    if (run->start) run->start(run->state);
    if (compute_steps) compute(&run->work, compute_steps);
    run->finish(run->state);
    double end = MPI_Wtime();
    if (host) *host = end - begin;
    if (run->work.wait) {
        wait_for(&run->work);
        end = MPI_Wtime();
    }
    l->stale += run->work.count_stale(run->work.data);
    return end - begin;
}

/* Replaces the lane's runner. The time is NAN if the contestant declines. */
static double time_commit(lane *l) {
    if (l->run.destroy) l->run.destroy(l->run.state);
    l->run = (runner){.buffer_bytes = NAN};
    job_line_up();
    const double begin = MPI_Wtime();
    const char *reason = l->who->kind->create(l->problem, l->who->kind->variant, l->who->options, &l->run);
    const double seconds = MPI_Wtime() - begin;
    if (!reason) return job_max(seconds);
    (void)snprintf(l->figures->skipped, sizeof l->figures->skipped, "%s", reason);
    return NAN;
}

static bool enter(lane *l) {
    double times[COMMITS] = {time_commit(l)};
    if (isnan(times[0])) return false;
    int count = 1;
    for (double spent = times[0]; count < COMMITS && spent < commit_seconds; count++)
        spent += times[count] = time_commit(l);
    if (l->figures->skipped[0]) return false;
    l->figures->first_commit = times[0];
    l->figures->commit = quantile(times, count, 0.5);
    if (!isnan(l->run.buffer_bytes)) l->figures->buffer_bytes = job_max(l->run.buffer_bytes);
    return true;
}

static void require_none(const lane *l, int64_t faults, const char *what) {
    faults = job_sum(faults);
    if (faults)
        cli_fail("%s failed verification in case %s: %lld %s", l->who->name, l->case_name, (long long)faults, what);
}

static void require_fresh(const lane *l) {
    require_none(l, l->stale, "received words did not hold the latest values");
}

static void verify(lane *l) {
    const runner *run = &l->run;
    run->work.fill(run->work.data);
    if (run->start) run->start(run->state);
    run->finish(run->state);
    wait_for(&run->work);
    require_none(l, run->work.count_wrong(run->work.data), "elements were wrong after an exchange");
    if (run->work.rewrite) (void)time_exchange(l, 0, NULL);
    require_fresh(l);
}

/* The first exchanges of a turn are not counted: they find the caches as the contestant before left them. */
static void take_turn(lane *l, int round, double seconds) {
    double times[MAX_SAMPLES], host[MAX_SAMPLES];
    const double begin = MPI_Wtime();
    (void)time_exchange(l, 0, NULL);
    const double each = job_max(MPI_Wtime() - begin);
    const int count = samples_within(seconds, each, each < longest_turn ? LEAST_SAMPLES : 1);
    for (int i = 0; count > 1 && i <= count / 8; i++) (void)time_exchange(l, 0, NULL);
    for (int i = 0; i < count; i++) times[i] = time_exchange(l, 0, &host[i]);
    l->round_time[round] = median_of_slowest(times, count);
    l->round_host[round] = l->run.work.wait ? median_of_slowest(host, count) : 0;
    l->figures->samples += count;
}

/* Steps follow one another with no barrier, as in a program, so that waits for the slower rank count. */
static void take_step_turn(const race_rules *rules, lane *l, int round, double seconds) {
    job_line_up();
    const int steps = round == 0 ? 2 : 2 * samples_within(seconds / 2, l->round_time[round - 1], 1);
    l->round_time[round] = job_max(rules->time_steps(l->run.state, steps));
    l->figures->samples += steps;
}

static void take_commit_turn(lane *l, int round) {
    l->round_time[round] = time_commit(l);
    if (l->figures->skipped[0]) cli_fail("%s could not commit again: %s", l->who->name, l->figures->skipped);
    l->figures->samples++;
}

/* A new order for each round, the same on all ranks, so that nobody always follows the same contestant. */
static void shuffle(int order[], int count, uint32_t *seed) {
    for (int i = 0; i < count; i++) {
        *seed = *seed * 1664525U + 1013904223U;
        const int j = (int)((*seed >> 16) % (i + 1));
        order[i] = order[j];
        order[j] = i;
    }
}

static int run_rounds(const race_rules *rules, lane lanes[], int count, double seconds) {
    const double turn = fmin(seconds / (rules->rounds * count), longest_turn), begin = MPI_Wtime();
    int order[MAX_ENTRANTS] = {0}, round = 0;
    uint32_t seed = 1;
    for (; round < MAX_ROUNDS && (round < rules->rounds || job_max(MPI_Wtime() - begin) < seconds); round++) {
        shuffle(order, count, &seed);
        for (int i = 0; i < count; i++) {
            if (rules->times == TIMES_COMMIT)
                take_commit_turn(&lanes[order[i]], round);
            else if (rules->times == TIMES_STEP)
                take_step_turn(rules, &lanes[order[i]], round, fmin(turn, longest_step_turn));
            else
                take_turn(&lanes[order[i]], round, fmax(turn, seconds / (MAX_ROUNDS * count)));
        }
    }
    return round;
}

static void summarise(lane *l, int rounds) {
    result *figures = l->figures;
    figures->rounds = rounds;
    figures->median = quantile(l->round_time, rounds, 0.5);
    figures->fastest = l->round_time[0];
    figures->slowest = l->round_time[rounds - 1];
    figures->spread = (quantile(l->round_time, rounds, 0.75) - quantile(l->round_time, rounds, 0.25)) / figures->median;
    if (l->run.work.wait) figures->host = quantile(l->round_host, rounds, 0.5);
}

/* The compute is an amount of work and not of time, so that a progress thread which takes its core is seen. */
static int64_t steps_for(const workload *work, double seconds) {
    for (int64_t steps = 64;; steps *= 4) {
        const double taken = job_max(fmin(time_compute(work, steps), time_compute(work, steps)));
        if (taken >= fmin(seconds, 1e-3)) return 1 + (int64_t)((double)steps * seconds / taken);
    }
}

static void measure_overlap(lane *l, double seconds) {
    double alone[MAX_SAMPLES], busy[MAX_SAMPLES], both[MAX_SAMPLES];
    const int64_t steps = steps_for(&l->run.work, compute_factor * l->figures->median);
    const double begin = MPI_Wtime();
    (void)time_exchange(l, steps, NULL);
    const int count = samples_within(seconds, 2 * job_max(MPI_Wtime() - begin), LEAST_SAMPLES);
    for (int i = 0; i < count; i++) {
        alone[i] = time_exchange(l, 0, NULL);
        both[i] = time_exchange(l, steps, NULL);
        busy[i] = time_compute(&l->run.work, steps);
    }
    const double exposed = median_of_slowest(both, count) - median_of_slowest(busy, count);
    l->figures->hidden = fmin(fmax(1 - exposed / median_of_slowest(alone, count), 0), 1);
}

bool race_has(const race_rules *rules, creator *create, int variant) {
    for (const entrant *e = rules->entrants; e < rules->entrants + rules->count; e++)
        if (e->kind->create == create && e->kind->variant == variant) return true;
    return false;
}

void race_run(const race_rules *rules, const char *case_name, void *problem, result results[]) {
    lane *lanes = job_alloc(rules->count, sizeof *lanes);
    int count = 0;
    for (int i = 0; i < rules->count; i++) {
        results[i] = (result){"", NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, 0, 0};
        lanes[count] =
            (lane){.who = &rules->entrants[i], .case_name = case_name, .problem = problem, .figures = &results[i]};
        if (rules->rounds ? enter(&lanes[count]) : !isnan(time_commit(&lanes[count]))) verify(&lanes[count++]);
    }
    const double overlap_seconds = rules->overlap ? overlap_share * rules->seconds : 0;
    const int rounds = count && rules->rounds ? run_rounds(rules, lanes, count, rules->seconds - overlap_seconds) : 0;
    for (lane *l = lanes; rounds && l < lanes + count; l++) {
        summarise(l, rounds);
        if (rules->overlap && l->run.start) measure_overlap(l, overlap_seconds / count);
        require_fresh(l);
        if (l->run.work.wait) verify(l);
    }
    for (lane *l = lanes; l < lanes + count; l++) l->run.destroy(l->run.state);
    free(lanes);
}
