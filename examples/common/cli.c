#include "cli_kind.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { HELP_COLUMN = 28, MESSAGE_BYTES = 2048 };

static const char *program_name = "halo";

static bool mpi_is_running(void) {
    int initialized, finalized;
    MPI_Initialized(&initialized);
    MPI_Finalized(&finalized);
    return initialized && !finalized;
}

bool cli_is_root(void) {
    int rank = 0;
    if (mpi_is_running()) MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank == 0;
}

int cli_rank_on_node(void) {
    MPI_Comm node;
    int rank;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &rank);
    MPI_Comm_free(&node);
    return rank;
}

/* However the program ends, output that was lost makes that a failure. */
static void check_stdout(void) {
    const bool flushed = fflush(stdout) == 0;
    if (flushed && !ferror(stdout)) return;
    (void)fprintf(stderr, "%s: cannot write to standard output: %s\n", program_name,
                  flushed ? "an earlier write failed" : strerror(errno));
    _Exit(EXIT_FAILURE);
}

/* For a program that has failed already, and has said why. */
static void flush_unchecked(void) {
    (void)fflush(stdout);
    clearerr(stdout);
}

/* The barrier keeps a launcher from ending rank 0, for another rank's exit code, before it has printed. */
void cli_leave(int code) {
    if (code != EXIT_SUCCESS) flush_unchecked();
    if (mpi_is_running()) {
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Finalize();
    }
    exit(code);
}

_Noreturn static void leave_alone(void) {
    flush_unchecked();
    if (mpi_is_running()) MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    exit(EXIT_FAILURE);
}

/* In one write, so that the lines of several ranks do not mix. */
__attribute__((format(printf, 1, 0))) static void complain(const char *format, va_list arguments) {
    char message[MESSAGE_BYTES];
    (void)vsnprintf(message, sizeof message, format, arguments);
    (void)fprintf(stderr, "%s: %s\n", program_name, message);
}

void cli_refuse(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (cli_is_root()) complain(format, arguments);
    va_end(arguments);
    cli_leave(CLI_EXIT_USAGE);
}

void cli_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (cli_is_root()) complain(format, arguments);
    va_end(arguments);
    cli_leave(EXIT_FAILURE);
}

void cli_abort(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
    leave_alone();
}

void cli_check(halo_status status) {
    if (status == HALO_OK) return;
    /* Only one rank prints why a collective call failed, and another's abort must not overtake it. */
    nanosleep(&(struct timespec){.tv_nsec = 300000000}, NULL);
    leave_alone();
}

static void print_flag(const cli_flag *flag) {
    int column = printf("  --%s %s", flag->name, flag->words);
    if (column >= HELP_COLUMN) {
        putchar('\n');
        column = 0;
    }
    printf("%*s%s", HELP_COLUMN - column, "", flag->help);
    char initial[CLI_PHRASE_BYTES] = "";
    if (flag->kind->show) flag->kind->show(flag, initial);
    if (*initial) printf(" (default: %s)", initial);
    putchar('\n');
}

static void print_help(const char *summary, const cli_flag flags[]) {
    printf("Usage: [mpirun -n N] %s [flags]\n\n%s\n\n", program_name, summary);
    for (const cli_flag *flag = flags; flag->name; flag++) print_flag(flag);
    const cli_flag help = cli_switch("help", NULL, "print this text");
    const cli_flag version = cli_switch("version", NULL, "print the version");
    print_flag(&help);
    print_flag(&version);
}

static bool names_flag(const char *argument, const char *name) {
    const size_t length = strlen(name);
    return strncmp(argument, "--", 2) == 0 && strcspn(argument + 2, "=") == length &&
           strncmp(argument + 2, name, length) == 0;
}

static const cli_flag *find_flag(const cli_flag flags[], const char *argument) {
    if (strncmp(argument, "--", 2) != 0) cli_refuse("unexpected argument \"%s\"; see --help", argument);
    for (const cli_flag *flag = flags; flag->name; flag++)
        if (names_flag(argument, flag->name)) return flag;
    cli_refuse("unknown flag %.*s; see --help", (int)strcspn(argument, "="), argument);
}

void cli_refuse_thousands(const char *name, const char *text) {
    for (const char *comma = strstr(text, ",0"); comma; comma = strstr(comma + 1, ",0"))
        if (strspn(comma + 1, "0123456789") == 3)
            cli_refuse("\"%s\" is no value for --%s: write a number without commas between its thousands", text, name);
}

/* `text` is NULL if no value was given. */
static void set_flag(const cli_flag *flag, const char *text) {
    if (!flag->kind->read) {
        if (text) cli_refuse("--%s takes no value, but was given \"%s\"", flag->name, text);
        *(bool *)flag->value = true;
        return;
    }
    if (text && flag->kind->read(flag, text)) return;
    char takes[CLI_PHRASE_BYTES] = "";
    flag->kind->explain(flag, takes);
    if (!text) cli_refuse("--%s needs a value: %s", flag->name, takes);
    cli_refuse("\"%s\" is no value for --%s, which takes %s", text, flag->name, takes);
}

void cli_parse(const char *program, const char *summary, const cli_flag flags[], int argc, char *const argv[]) {
    program_name = program;
    (void)atexit(check_stdout);
    (void)signal(SIGXFSZ, SIG_IGN); /* so that a write beyond `ulimit -f` fails, as on a full disk */
    for (int i = 1; i < argc; i++) {
        const bool help = strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0;
        if (!help && strcmp(argv[i], "--version") != 0) continue;
        if (cli_is_root() && help) print_help(summary, flags);
        if (cli_is_root() && !help) printf("%s %s\n", program, halo_library_version());
        cli_leave(EXIT_SUCCESS);
    }
    for (int i = 1; i < argc; i++) {
        const cli_flag *flag = find_flag(flags, argv[i]);
        const char *equals = strchr(argv[i], '=');
        const bool value_follows = !equals && flag->kind->read && i + 1 < argc && strncmp(argv[i + 1], "--", 2) != 0;
        set_flag(flag, value_follows ? argv[++i] : equals ? equals + 1 : NULL);
    }
}

bool cli_was_given(const char *name, int argc, char *const argv[]) {
    for (int i = 1; i < argc; i++)
        if (names_flag(argv[i], name)) return true;
    return false;
}

void cli_by_axis(const char *name, const cli_numbers *list, int ndim, int values[]) {
    if (list->count != 1 && list->count != ndim)
        cli_refuse("--%s has %d numbers, but needs one, or one for each of the %d axes", name, list->count, ndim);
    for (int axis = 0; axis < ndim; axis++) values[axis] = (int)list->items[list->count == 1 ? 0 : axis];
}
