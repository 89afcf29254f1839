#include "settings.h"

#include "growth/inputs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_FLAGS = 64 };

static const char program[] = "halo-bench";
static const char summary[] = "Verifies halo and other ways to exchange ghost cells, then times them side by side.\n"
                              "It runs the shape that the flags describe, or with none, the mode's suite. Axis 0 is\n"
                              "fastest, and a list of one number stands for every axis.";

static const mode *const modes[] = {&grid_mode,     &reverse_mode, &lists_mode,  &commit_mode,
                                    &pingpong_mode, &brief_mode,   &growth_mode, &transpose_mode,
                                    &step_mode,     &updates_mode, &cube_mode};

static const shape_flags default_shape = {.width = {1, {1}},
                                          .periodic = {1, {1}},
                                          .cut = -1,
                                          .fields = 1,
                                          .entries = 1000000,
                                          .run = 1,
                                          .components = 1,
                                          .steps = 20,
                                          .count = 1000,
                                          .scale = 1};

/* The flags that are not kept as they were given. */
typedef struct {
    int mode;
    bool device, step, suite, list, no_overlap, verify_only, thread_multiple;
    const char *cases, *contestants, *name;
} choices;

/* Returns the number of flags, which are followed by the end of a table. */
static int list_shape_flags(shape_flags *s, cli_flag table[]) {
    static char types[TEXT_BYTES], inputs[TEXT_BYTES];
    types[0] = inputs[0] = '\0';
    for (int i = 0; i < element_type_count; i++) text_add(types, "%s%s", i ? "|" : "", element_types[i].name);
    for (int i = 0; i < growth_input_count; i++) text_add(inputs, "%s%s", i ? "|" : "", growth_inputs[i].name);
    const cli_flag flags[] = {
        cli_list("cells", &s->cells, 1, INT_MAX / 4, "cells of each rank, such as 64x64x64, the default"),
        cli_list("grid", &s->grid, 1, INT_MAX / 4, "cells of the whole grid, instead"),
        cli_list("split", &s->split, 1, INT_MAX, "ranks on each axis; by default, as near a cube as can be"),
        cli_int("cut", &s->cut, 0, HALO_MAX_DIMS - 1, "the one axis on which all ranks lie, instead"),
        cli_list("width", &s->width, 0, 1024, "ghost layers on each side, by axis"),
        cli_list("periodic", &s->periodic, 0, 1, "1 or 0, by axis"),
        cli_int("fields", &s->fields, 1, 100000, "arrays that are exchanged together"),
        cli_choice("stencil", &s->stencil, "box|star", "with edges and corners, or without"),
        cli_choice("type", &s->type, types, "the type of an element"),
        cli_int64("entries", &s->entries, 1, INT_MAX / 2, "lists: entries that each rank owns"),
        cli_int64("ghosts", &s->ghosts, 1, INT_MAX / 2, "lists: entries that it receives; by default a twentieth"),
        cli_int("run", &s->run, 1, INT_MAX, "lists: consecutive indices in each run"),
        cli_int("components", &s->components, 1, 100000, "lists: elements in each entry"),
        cli_switch("shuffle", &s->shuffle, "lists: indices in no order, instead of rising"),
        cli_switch("halo-memory", &s->halo_memory, "step: arrays from halo_memory_alloc, instead of malloc"),
        cli_int("steps", &s->steps, 1, 1000000, "brief: exchanges before the lists change"),
        cli_choice("input", &s->input, inputs, "growth: what there are many of"),
        cli_int("count", &s->count, 1, INT_MAX, "growth: how many, in the smaller run; updates: call sites"),
        cli_choice("order", &s->order, "kept|changed", "transpose: whether the result has another fastest axis"),
        cli_choice("levels", &s->levels, "slowest|fastest", "cube: where the levels come among the axes"),
        cli_real("scale", &s->scale, 1e-4, 1e4,
                 "multiplies the cells on each axis, the entries and ghosts, or the count"),
        {0}};
    memcpy(table, flags, sizeof flags);
    return LENGTH(flags) - 1;
}

static void parse(int argc, char **argv, settings *s, choices *c, shape_flags *shape) {
    char names[TEXT_BYTES] = "";
    for (int i = 0; i < LENGTH(modes); i++) text_add(names, "%s%s", i ? "|" : "", modes[i]->name);
    const cli_flag general[] = {
        cli_choice("mode", &c->mode, names, "what is timed"),
        cli_switch("device", &c->device, "put the grid's arrays on a GPU"),
        cli_switch("step", &c->step, "time whole steps of a stencil; the same as --mode step"),
        cli_switch("gpu-aware", &s->rules.gpu_aware, "MPI takes device memory, so the baselines may give it some"),
        cli_switch("suite", &c->suite, "run the mode's suite; shape flags then change each case"),
        cli_text("cases", &c->cases, "NAME,...", "run only these cases of the suite"),
        cli_text("contestants", &c->contestants, "NAME,...", "run only these; halo:KEY=VALUE:... has own options"),
        cli_switch("list", &c->list, "print the mode's cases and contestants"),
        cli_text("options", &s->rules.options, "KEY=VALUE,...", "halo's options, for all its contestants"),
        cli_real("seconds", &s->rules.seconds, 0, 1e6, "time to spend on each case"),
        cli_int("rounds", &s->rules.rounds, 1, 1000, "the least number of turns for each contestant"),
        cli_int("runs", &s->runs, 1, 99, "repeat each case on new arrays, and report the median run"),
        cli_switch("no-overlap", &c->no_overlap, "do not measure how much hides behind compute"),
        cli_switch("verify-only", &c->verify_only, "time nothing"),
        cli_switch("thread-multiple", &c->thread_multiple, "ask for MPI_THREAD_MULTIPLE, as progress=thread does"),
        cli_choice("format", &s->format, "table|csv|json|svg", "what goes to standard output"),
        cli_text("csv", &s->path[FORMAT_CSV], "FILE", "also write CSV"),
        cli_text("json", &s->path[FORMAT_JSON], "FILE", "also write JSON"),
        cli_text("svg", &s->path[FORMAT_SVG], "FILE", "also draw a chart"),
        cli_text("name", &c->name, "TEXT", "what to call the shape")};
    cli_flag table[MAX_FLAGS];
    memcpy(table, general, sizeof general);
    (void)list_shape_flags(shape, table + LENGTH(general));
    cli_parse(program, summary, table, argc, argv);
}

/* Refuses those that the mode would ignore. */
static bool has_shape_flags(int argc, char **argv, const mode *m) {
    shape_flags unused;
    cli_flag table[MAX_FLAGS];
    bool any = false;
    for (int i = list_shape_flags(&unused, table) - 1; i >= 0; i--) {
        if (!cli_was_given(table[i].name, argc, argv) || strcmp(table[i].name, "scale") == 0) continue;
        char word[TEXT_BYTES] = "";
        text_add(word, " %s ", table[i].name);
        if (!strstr(m->takes, word)) cli_refuse("--%s means nothing in --mode %s", table[i].name, m->name);
        any = true;
    }
    return any;
}

/* The case's own flags, then the user's on top of them. */
static void add_case(int argc, char **argv, const suite_case *chosen, settings *s) {
    if (s->case_count == MAX_CASES) cli_refuse("--cases names more than %d cases", MAX_CASES);
    shape_flags shape = default_shape;
    char text[TEXT_BYTES] = "", *words[MAX_FLAGS] = {argv[0]}, *rest;
    int count = 1;
    text_add(text, "%s", chosen->flags);
    for (char *word = strtok_r(text, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) words[count++] = word;
    settings ignored = *s;
    choices also_ignored = {0};
    parse(count, words, &ignored, &also_ignored, &shape);
    if (cli_was_given("grid", argc, argv)) shape.cells.count = 0;
    if (cli_was_given("split", argc, argv)) shape.cut = -1;
    parse(argc, argv, &ignored, &also_ignored, &shape);
    s->cases[s->case_count].name = chosen->name;
    s->cases[s->case_count++].shape = shape;
}

static bool is_named(const char *name, const char *text, size_t length) {
    return strlen(name) == length && strncmp(name, text, length) == 0;
}

/* The item after the one at `at`, in a list parted by commas; NULL after the last. */
static const char *next_item(const char *at) {
    at = strchr(at, ',');
    return at ? at + 1 : NULL;
}

static const suite_case *find_case(const mode *m, const char *name, size_t length) {
    char known[TEXT_BYTES] = "";
    for (const suite_case *c = m->suite; c->name; c++) {
        if (is_named(c->name, name, length)) return c;
        text_add(known, "%s%s", *known ? ", " : "", c->name);
    }
    cli_refuse("--cases names \"%.*s\", but this suite has %s", (int)length, name, known);
}

static void choose_cases(int argc, char **argv, const choices *c, settings *s) {
    const bool is_custom = has_shape_flags(argc, argv, s->mode) && !c->suite && !c->cases;
    if (c->name && !is_custom) cli_refuse("--name is for a shape of your own, not for the suite");
    if (is_custom)
        add_case(argc, argv, &(suite_case){c->name ? c->name : "custom", ""}, s);
    else if (!c->cases)
        for (const suite_case *each = s->mode->suite; each->name; each++) add_case(argc, argv, each, s);
    for (const char *at = c->cases; at; at = next_item(at))
        add_case(argc, argv, find_case(s->mode, at, strcspn(at, ",")), s);
}

static const contestant *find_contestant(const mode *m, const char *name, size_t length) {
    char known[TEXT_BYTES] = "";
    for (const contestant *c = m->contestants; c->name; c++) {
        if (is_named(c->name, name, length)) return c;
        text_add(known, "%s%s", *known ? ", " : "", c->name);
    }
    cli_refuse("--contestants names \"%.*s\", but this mode has %s", (int)length, name, known);
}

/* From NAME or NAME:KEY=VALUE:..., up to a comma. */
static void add_entrant(const char *text, settings *s) {
    const size_t length = strcspn(text, ","), name_length = strcspn(text, ",:");
    if (s->rules.count == MAX_ENTRANTS) cli_refuse("--contestants names more than %d", MAX_ENTRANTS);
    if (length >= NAME_BYTES) cli_refuse("a contestant has %zu characters; the limit is %d", length, NAME_BYTES - 1);
    entrant *e = &s->rules.entrants[s->rules.count++];
    e->kind = find_contestant(s->mode, text, name_length);
    memcpy(e->name, text, length);
    for (const entrant *other = s->rules.entrants; other < e; other++)
        if (strcmp(other->name, e->name) == 0) cli_refuse("--contestants names %s twice", e->name);
    if (!e->kind->options && name_length < length) cli_refuse("%s takes no options; only halo does", e->kind->name);
    if (e->kind->options) text_add(e->options, "%s%s", e->kind->options, e->name + name_length);
    for (char *colon; (colon = strchr(e->options, ':'));) *colon = ',';
}

_Noreturn static void print_list(const mode *m) {
    if (job.rank == 0) {
        puts("Cases:");
        for (const suite_case *c = m->suite; c->name; c++) printf("  %-14s %s\n", c->name, c->flags);
        puts("Contestants:");
        for (const contestant *c = m->contestants; c->name; c++) printf("  %-14s %s\n", c->name, c->about);
    }
    cli_leave(EXIT_SUCCESS);
}

/* Whether `text`, which may be NULL, begins with one of `values`, each of which has a space on both sides. */
static bool begins_with_any(const char *text, const char *values) {
    char value[16], word[TEXT_BYTES] = "";
    if (!text || sscanf(text + strspn(text, " ="), "%15[a-zA-Z0-9]", value) != 1) return false;
    text_add(word, " %s ", value);
    return strcasestr(values, word) != NULL;
}

/* halo cannot be asked before MPI has started, so this looks for the option wherever it may be. */
static bool sets_option(int argc, char **argv, const char *key, const char *variable, const char *values) {
    for (int i = 1; i < argc; i++)
        for (const char *at = argv[i]; (at = strcasestr(at, key));)
            if (begins_with_any(at += strlen(key), values)) return true;
    return begins_with_any(getenv(variable), values);
}

bool settings_need_threads(int argc, char **argv) {
    for (int i = 1; i < argc; i++)
        if (strstr(argv[i], "halo-host-free")) return true;
    return cli_was_given("thread-multiple", argc, argv) ||
           sets_option(argc, argv, "progress", "HALO_PROGRESS", " thread ") ||
           sets_option(argc, argv, "host_free", "HALO_HOST_FREE", " on 1 true yes ");
}

void settings_read(int argc, char **argv, settings *chosen) {
    *chosen = (settings){.rules = {.seconds = 1, .rounds = 5}, .runs = 1};
    choices c = {0};
    shape_flags shape = default_shape;
    parse(argc, argv, chosen, &c, &shape);
    if (c.device && c.mode != 0) cli_refuse("--device is for --mode %s, not %s", modes[0]->name, modes[c.mode]->name);
    if (chosen->rules.gpu_aware && !c.device) cli_refuse("--gpu-aware needs --device");
    if (c.step && (c.device || (c.mode != 0 && modes[c.mode] != &step_mode)))
        cli_refuse("--step is a mode of its own, on the host");
    chosen->mode = c.device ? &device_mode : c.step ? &step_mode : modes[c.mode];
    if (c.list) print_list(chosen->mode);
    for (output_format kind = FORMAT_CSV; kind < FORMATS; kind++)
        if (chosen->path[kind] && strcmp(chosen->path[kind], "-") == 0)
            cli_refuse("--csv, --json and --svg take files; --format chooses what goes to stdout");
    if (c.verify_only && (chosen->path[FORMAT_SVG] || chosen->format == FORMAT_SVG))
        cli_refuse("--verify-only gives no times to draw");
    if (c.verify_only) chosen->rules.rounds = 0;
    chosen->rules.times = chosen->mode->times;
    chosen->rules.time_steps = step_mode_time;
    chosen->rules.overlap = !c.no_overlap && chosen->mode->times == TIMES_EXCHANGE;
    choose_cases(argc, argv, &c, chosen);
    for (const char *at = c.contestants; at; at = next_item(at)) add_entrant(at, chosen);
    for (const contestant *each = chosen->mode->contestants; !c.contestants && each->name; each++)
        add_entrant(each->name, chosen);
}
