/*
 * The command line of every halo program: one table of flags drives parsing and --help.
 *
 *     int steps = 100;
 *     const cli_flag flags[] = {cli_int("steps", &steps, 0, INT_MAX, "time steps"), {0}};
 *     MPI_Init(&argc, &argv);
 *     cli_parse("halo-heat", "Diffuses heat.", flags, argc, argv);
 *
 * A flag is written `--steps 5` or `--steps=5`, and the last one wins. What a variable holds before parsing is the
 * default that --help shows; a value that the flag itself would refuse means "not given", and is not shown.
 * These calls work with or without MPI. With it, only rank 0 of MPI_COMM_WORLD prints.
 */
#ifndef HALO_COMMON_CLI_H
#define HALO_COMMON_CLI_H

#include <halo/halo.h>

#include <limits.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { CLI_LIST_CAPACITY = 32, CLI_EXIT_USAGE = 2 };

typedef struct {
    int count;
    int64_t items[CLI_LIST_CAPACITY];
} cli_numbers;

typedef struct {
    const char *name; /* without the dashes; NULL ends a table */
    const struct cli_kind *kind;
    void *value;
    const char *help;
    const char *words; /* the choices, or what --help calls the value */
    int64_t least, most;
    double low, high;
} cli_flag;

/* Takes no value, and sets the variable. */
cli_flag cli_switch(const char *name, bool *value, const char *help);

/* Whole numbers may end in k, m or g, which are powers of 1024. */
cli_flag cli_int(const char *name, int *value, int least, int most, const char *help);
cli_flag cli_int64(const char *name, int64_t *value, int64_t least, int64_t most, const char *help);
cli_flag cli_real(const char *name, double *value, double least, double most, const char *help);

/* One or more whole numbers, as 64,32,8 or 64x32x8. */
cli_flag cli_list(const char *name, cli_numbers *value, int64_t least, int64_t most, const char *help);

/* `placeholder` is what --help calls the value, such as "FILE". */
cli_flag cli_text(const char *name, const char **value, const char *placeholder, const char *help);

/* One of `words`, such as "star|box". The value is its position, from 0. */
cli_flag cli_choice(const char *name, int *value, const char *words, const char *help);

/*
 * Returns only if the program should run: --help, --version and a bad flag end the process. From then on, output that
 * standard output could not take gives a message and EXIT_FAILURE when the program ends.
 */
void cli_parse(const char *program, const char *summary, const cli_flag flags[], int argc, char *const argv[]);

/* For a flag whose commas part numbers: refuses 1,000,000, which would pass for 1, 0 and 0. */
void cli_refuse_thousands(const char *name, const char *text);

/* Whether the flag is among the arguments, whatever its value. */
bool cli_was_given(const char *name, int argc, char *const argv[]);

/* The list of the flag `name`, in which one number stands for every axis. Refuses any other length but `ndim`. */
void cli_by_axis(const char *name, const cli_numbers *list, int ndim, int values[]);

/* Finalises MPI and exits. Collective. */
void cli_leave(int code) __attribute__((noreturn));

/* For bad input that every rank sees alike: prints one message, finalises MPI and exits with CLI_EXIT_USAGE. */
void cli_refuse(const char *format, ...) __attribute__((format(printf, 1, 2), noreturn));

/* The same for a failure that every rank sees, with EXIT_FAILURE. */
void cli_fail(const char *format, ...) __attribute__((format(printf, 1, 2), noreturn));

/* For a failure that other ranks may not know of: prints it on this rank, and ends the whole job. */
void cli_abort(const char *format, ...) __attribute__((format(printf, 1, 2), noreturn));

/* Ends the whole job unless `status` is HALO_OK. halo itself has printed the reason. */
void cli_check(halo_status status);

/* Whether this process is the one that prints. */
bool cli_is_root(void);

/* This rank's number among those on its node, by which it picks a GPU. Collective, and needs MPI. */
int cli_rank_on_node(void);

#ifdef __cplusplus
}
#endif

#endif
