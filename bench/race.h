/* Verifies and times the contestants of one case. It knows nothing of what they exchange. */
#ifndef BENCH_RACE_H
#define BENCH_RACE_H

#include "job.h"
#include "text.h"

enum { MAX_ENTRANTS = 24, NAME_BYTES = 128 };

/* Arrays, and what a program does with them around an exchange. All ranks make the same calls. */
typedef struct {
    void *data;
    void (*fill)(void *data);           /* gives each element a value that tells it from the others */
    int64_t (*count_wrong)(void *data); /* after fill and one exchange, over every element */
    void (*rewrite)(void *data);        /* writes a new stamp into the elements that are sent */
    int64_t (*count_stale)(void *data); /* reads what was received; counts what lacks the stamp */
    /* These two are NULL on the host. */
    void (*compute)(void *data, int64_t steps); /* enqueues work that touches no array */
    void (*wait)(void *data);                   /* waits for all that was enqueued */
} workload;

/* A contestant that is ready to exchange. */
typedef struct {
    workload work;
    void *state;
    void (*start)(void *state); /* NULL if the exchange cannot be split */
    void (*finish)(void *state);
    void (*destroy)(void *state);
    double buffer_bytes; /* NAN where a library hides them */
} runner;

/* Collective. Returns NULL, or on every rank why the contestant cannot run this problem. */
typedef const char *creator(void *problem, int variant, const char *options, runner *made);

/* A baseline runs anywhere. A window is written for one node, so speeds over it are reported apart. */
typedef enum { ROLE_HALO, ROLE_BASELINE, ROLE_LIMIT, ROLE_WINDOW } role;

typedef struct {
    const char *name; /* NULL ends a table */
    const char *about;
    role role;
    creator *create;
    int variant;
    const char *options; /* halo's, to which the user's are added; NULL if it takes none */
    enum {
        NEEDS_NOTHING,
        NEEDS_PETSC,     /* which is initialised before anything is timed */
        NEEDS_OWN_ARRAYS /* the program must take its arrays from the contestant */
    } needs;
} contestant;

/* A contestant as the user named it. */
typedef struct {
    const contestant *kind;
    char name[NAME_BYTES];
    char options[TEXT_BYTES];
} entrant;

/* A task is a longer job that a runner does in its `finish`, set-up included. A step is a stencil's, with its exchange.
 */
typedef enum { TIMES_EXCHANGE, TIMES_COMMIT, TIMES_TASK, TIMES_STEP } timed_part;

typedef struct {
    entrant entrants[MAX_ENTRANTS];
    int count;
    const char *options; /* of halo's context, or NULL */
    double seconds;      /* for the rounds of one case */
    int rounds;          /* the least; 0 verifies and times nothing */
    bool overlap, gpu_aware;
    timed_part times;
    /* Only for TIMES_STEP, whose workload has no stamps. Returns the seconds for one of so many steps of a runner. */
    double (*time_steps)(void *state, int steps);
} race_rules;

/* Times are in seconds, and every figure is the worst rank's. One that was not measured is NAN. */
typedef struct {
    char skipped[TEXT_BYTES]; /* why; empty if it ran */
    double median, fastest, slowest, spread;
    double host; /* inside start and finish, on a GPU */
    double commit, first_commit;
    double buffer_bytes;
    double hidden;
    int64_t samples;
    int rounds;
} result;

/* Whether some entrant is made in this way. */
bool race_has(const race_rules *rules, creator *create, int variant);

/* Collective. Fills one result for each entrant. If one exchanges wrongly, it says so and ends the job. */
void race_run(const race_rules *rules, const char *case_name, void *problem, result results[]);

#endif
