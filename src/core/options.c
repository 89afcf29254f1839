#include "core/options.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WORD_BYTES = 64 };

typedef enum { CHOICE, SECONDS, BYTES, COUNT, PATH } option_kind;

typedef struct {
    const char *key;
    size_t offset;
    option_kind kind;
    const char *initial;
    /* For a choice, its words in the order of its enumeration, parted by ", ". For a path, the last is that of `on`. */
    const char *values;
    const char *meaning;
    int64_t least, most;
} option;

#define KEY(member) #member, offsetof(halo_options, member)

static const option table[] = {
    {KEY(transport), CHOICE, "auto", "auto, mpi, shm, ucx",
     "auto picks per peer and falls back; a named one is used or refused. shm is for peers on the node, with mpi "
     "for the rest.",
     0, 0},
    {KEY(network), CHOICE, "mpi", "mpi, ucx",
     "What transport=auto and transport=shm use for the peers that shared memory does not reach.", 0, 0},
    {KEY(timeout), SECONDS, "0", "seconds, or 0 for none",
     "A finish that waits so long returns HALO_ERR_TIMEOUT and names each missing rank.", 0, 0},
    {KEY(progress), CHOICE, "auto", "auto, inline, thread",
     "Who moves messages between start and finish. auto is inline, unless host-free mode needs the thread.", 0, 0},
    {KEY(log), CHOICE, "warn", "off, error, warn, info, debug",
     "What halo writes to stderr. info adds each plan's routes, and debug its copies.", 0, 0},
    {KEY(stall), SECONDS, "60", "seconds, or 0 for never",
     "A finish or a collective call that has waited so long says once what it waits for, and keeps waiting.", 0, 0},
    {KEY(check), CHOICE, "off", "off, on",
     "Poisons ghosts at start, reports sent cells that change before finish, checksums each message, and compares "
     "the ranks' arguments at each update.",
     0, 0},
    {KEY(stats), CHOICE, "off", "off, on, needless",
     "Times the phases of each exchange, and prints a summary over all ranks when the context is destroyed or MPI "
     "ends. needless also lists the updates that changed no ghost on any rank.",
     0, 0},
    {KEY(trace), PATH, "", "a file, off, or on for halo-trace.json",
     "For a context: writes a timeline that Perfetto opens, when it is destroyed or MPI ends. Further contexts add "
     ".RANK.N to the name.",
     0, 0},
    {KEY(tune), CHOICE, "off", "off, on",
     "Commit times the candidate routes and chunk sizes on scratch memory, and logs its choice as options.", 0, 0},
    {KEY(chunk), BYTES, "auto", "auto, or bytes from 64 to 1g, such as 256k or 4m",
     "Larger messages are cut into chunks of this size, which are pipelined.", 64, 1 << 30},
    {KEY(in_flight), BYTES, "auto", "auto for 16m, or bytes from 256 to 1g",
     "The most that a rank has on its way to other nodes, and from them, when it moves whole arrays.", 256, 1 << 30},
    {KEY(threads), COUNT, "1", "1 to 64", "Threads that share large host copies, the caller's included.", 1, 64},
    {KEY(single_copy), CHOICE, "on", "off, on",
     "Peers on the node read long rows straight from arrays that halo_memory_alloc gave.", 0, 0},
    {KEY(update_cache), COUNT, "2048", "1 to 4096",
     "The combinations that a grid keeps for its updates. They share their buffers.", 1, 4096},
    {KEY(message_strategy), CHOICE, "auto", "auto, datatype, pack",
     "How a one-off message sends a strided host view. auto chooses by the length of its rows.", 0, 0},
    {KEY(gpu_aware), CHOICE, "auto", "off, on, auto",
     "Whether MPI takes device buffers. auto asks it, and stages through the host on any doubt.", 0, 0},
    {KEY(gpu_ipc), CHOICE, "on", "off, on", "The pack kernel writes straight into a buffer of a peer on the node.", 0,
     0},
    {KEY(host_free), CHOICE, "off", "off, on",
     "Start and finish only enqueue. GPUs on a node signal to each other, and a thread moves other bytes.", 0, 0},
    {KEY(gpu_unpack), CHOICE, "fused", "fused, peer",
     "One unpack launch for all peers, or one for each peer as its data lands.", 0, 0},
    {KEY(gpu_specialize), CHOICE, "on", "off, on",
     "Generates kernels for a plan's shapes at commit, instead of using the table-driven kernel.", 0, 0},
    {KEY(gpu_select), CHOICE, "off", "off, nearest",
     "Creating a context makes the GPU nearest the rank current, unless the program has chosen one.", 0, 0},
    {KEY(gpu_dump), PATH, "", "a folder, off, or on for halo-kernels", "Writes the source of generated kernels there.",
     0, 0},
};

enum { OPTION_COUNT = sizeof table / sizeof table[0] };

typedef struct {
    const char *at;
    size_t length;
} span;

/* These ignore the locale, in which the program may have changed what a letter or a decimal point is. */
static bool is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static span trim(span text) {
    while (text.length && is_space(text.at[0])) text.at++, text.length--;
    while (text.length && is_space(text.at[text.length - 1])) text.length--;
    return text;
}

/* As a file of variables, or a second pair of quotes in a script, leaves it. */
static span unquote(span text) {
    text = trim(text);
    const bool quoted =
        text.length >= 2 && (text.at[0] == '"' || text.at[0] == '\'') && text.at[text.length - 1] == text.at[0];
    return quoted ? trim((span){text.at + 1, text.length - 2}) : text;
}

/* In lower case and with no spaces. Text that is too long is cut, and then matches nothing. */
static void normalise(span text, char word[WORD_BYTES]) {
    size_t length = 0;
    for (size_t i = 0; i < text.length && length < WORD_BYTES - 2; i++) {
        const char c = text.at[i];
        if (!is_space(c)) word[length++] = (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
    }
    if (length == WORD_BYTES - 2) word[length++] = '~';
    word[length] = '\0';
}

/* The number of single-letter edits between two words. */
static size_t distance(const char *word, span other) {
    size_t row[WORD_BYTES];
    const size_t length = strlen(word);
    for (size_t i = 0; i <= length; i++) row[i] = i;
    for (size_t j = 0; j < other.length; j++) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i <= length; i++) {
            size_t best = diagonal + (word[i - 1] != other.at[j]);
            diagonal = row[i];
            if (row[i] + 1 < best) best = row[i] + 1;
            if (row[i - 1] + 1 < best) best = row[i - 1] + 1;
            row[i] = best;
        }
    }
    return row[length];
}

/* Empty beyond the last. */
static span choice_word(const option *entry, int choice) {
    const char *at = entry->values;
    for (; choice > 0 && *at; choice--) {
        at += strcspn(at, ",");
        at += strspn(at, ", ");
    }
    return (span){at, strcspn(at, ",")};
}

static int nearest_choice(const option *entry, const char *word) {
    int best = 0;
    for (int choice = 1; choice_word(entry, choice).length; choice++)
        if (distance(word, choice_word(entry, choice)) < distance(word, choice_word(entry, best))) best = choice;
    return best;
}

static const option *nearest_option(const char *word) {
    const option *best = table;
    size_t least = SIZE_MAX;
    for (const option *entry = table; entry < table + OPTION_COUNT; entry++) {
        const size_t edits = distance(word, (span){entry->key, strlen(entry->key)});
        if (edits < least) best = entry, least = edits;
    }
    return best;
}

/* Reads digits, with an optional fraction and exponent. Returns what follows, or NULL if there is no number. */
static const char *read_number(const char *at, double *number) {
    double value = 0, divisor = 1;
    bool any = false;
    if (*at == '+') at++;
    for (; is_digit(*at); at++, any = true) value = 10 * value + (*at - '0');
    if (*at == '.')
        for (at++; is_digit(*at); at++, any = true) value = 10 * value + (*at - '0'), divisor *= 10;
    if ((*at == 'e' || *at == 'd') && is_digit(at[1 + (at[1] == '-' || at[1] == '+')])) {
        char *rest;
        const long exponent = strtol(at + 1, &rest, 10);
        if (exponent < -30 || exponent > 30) return NULL;
        for (long i = labs(exponent); i > 0; i--) *(exponent < 0 ? &divisor : &value) *= 10;
        at = rest;
    }
    *number = value / divisor;
    return any ? at : NULL;
}

/* `words` are parted by spaces. */
static bool is_among(const char *word, const char *words) {
    for (size_t length; *words; words += length + (words[length] == ' ')) {
        length = strcspn(words, " ");
        if (length == strlen(word) && memcmp(word, words, length) == 0) return true;
    }
    return false;
}

static bool means_off(const char *word) {
    return is_among(word, "off 0 no n none false f .false. .f. disable disabled");
}

static bool means_on(const char *word) {
    return is_among(word, "on 1 yes y true t .true. .t. enable enabled");
}

static bool apply_unit(option_kind kind, const char *word, double *number) {
    static const struct {
        option_kind kind;
        const char *names;
        double times, over;
    } units[] = {
        {SECONDS, "ms msec", 1, 1000},
        {SECONDS, "s sec secs second seconds", 1, 1},
        {SECONDS, "m min mins minute minutes", 60, 1},
        {SECONDS, "h hr hour hours", 3600, 1},
        {BYTES, "b bytes", 1, 1},
        {BYTES, "k kb ki kib", 1 << 10, 1},
        {BYTES, "m mb mi mib", 1 << 20, 1},
        {BYTES, "g gb gi gib", 1 << 30, 1},
    };
    for (size_t i = 0; i < sizeof units / sizeof units[0]; i++) {
        if (units[i].kind != kind || !is_among(word, units[i].names)) continue;
        *number = *number * units[i].times / units[i].over;
        return true;
    }
    return !*word;
}

static bool set_number(const option *entry, const char *word, void *member) {
    if (entry->kind == BYTES && strcmp(word, "auto") == 0) {
        *(int64_t *)member = 0;
        return true;
    }
    if (entry->kind == SECONDS && (means_off(word) || strcmp(word, "never") == 0)) word = "0";
    double number;
    const char *unit = read_number(word, &number);
    if (!unit || !apply_unit(entry->kind, unit, &number)) return false;
    if (entry->kind == SECONDS) {
        *(double *)member = number;
        return true;
    }
    if (number < (double)entry->least || number > (double)entry->most || number != (double)(int64_t)number)
        return false;
    *(int64_t *)member = (int64_t)number;
    return true;
}

static int shown(span text) {
    return text.length < WORD_BYTES ? (int)text.length : WORD_BYTES;
}

/* A switch's words name no file: `./off` does. No shell has expanded a `~` in the middle of the options. */
static halo_status set_path(char path[HALO_PATH_BYTES], const option *entry, const char *name, span value,
                            const char *word) {
    if (means_off(word)) value.length = 0;
    const char *usual = strrchr(entry->values, ' ') + 1;
    if (means_on(word)) value = (span){usual, strlen(usual)};
    const char *home = value.length >= 2 && memcmp(value.at, "~/", 2) == 0 ? getenv("HOME") : NULL;
    if (home) value.at++, value.length--;
    const size_t bytes = (home ? strlen(home) : 0) + value.length;
    if (bytes >= HALO_PATH_BYTES)
        return HALO_FAIL(HALO_ERR_ARGUMENT, "the path in %s has %zu bytes; the limit is %d", name, bytes,
                         HALO_PATH_BYTES - 1);
    memset(path, 0, HALO_PATH_BYTES);
    (void)snprintf(path, HALO_PATH_BYTES, "%s%.*s", home ? home : "", (int)value.length, value.at);
    return HALO_OK;
}

/* `name` is how the user wrote the key: in the options or in the environment. */
static halo_status set(halo_options *options, const option *entry, const char *name, span value) {
    void *member = (char *)options + entry->offset;
    value = unquote(value);
    char word[WORD_BYTES] = "";
    normalise(value, word);
    if (entry->kind == PATH) return set_path(member, entry, name, value, word);
    if (entry->kind != CHOICE) {
        if (set_number(entry, word, member)) return HALO_OK;
        return HALO_FAIL(HALO_ERR_ARGUMENT, "\"%.*s\" is no value for %s, which takes %s", shown(value), value.at, name,
                         entry->values);
    }
    if (strncmp(entry->values, "off", strlen("off")) == 0 && means_off(word)) (void)snprintf(word, sizeof word, "off");
    if (strncmp(entry->values, "off, on", strlen("off, on")) == 0 && means_on(word))
        (void)snprintf(word, sizeof word, "on");
    const int choice = nearest_choice(entry, word);
    const span nearest = choice_word(entry, choice);
    if (distance(word, nearest) != 0)
        return HALO_FAIL(HALO_ERR_ARGUMENT, "\"%.*s\" is no value for %s; the nearest is \"%.*s\" (it takes %s)",
                         shown(value), value.at, name, shown(nearest), nearest.at, entry->values);
    *(int *)member = choice;
    return HALO_OK;
}

/* A key may be written as its variable is, and with hyphens. */
static const char *key_of(span text, char word[WORD_BYTES]) {
    normalise(text, word);
    for (char *c = word; *c; c++)
        if (*c == '-') *c = '_';
    return word + (strncmp(word, "halo_", strlen("halo_")) == 0 ? strlen("halo_") : 0);
}

static bool starts_item(const char *text) {
    const size_t length = strcspn(text, "=,;");
    char buffer[WORD_BYTES] = "";
    const char *key = key_of((span){text, length}, buffer);
    return text[length] == '=' && strcmp(key, nearest_option(key)->key) == 0;
}

/* A comma ends an item. So does a semicolon or a space before the next, or a path would swallow that in silence. */
static size_t item_length(const char *text) {
    size_t length = strcspn(text, "=,");
    for (; text[length] && text[length] != ','; length++) {
        const char *next = text + length + 1;
        const bool parts = text[length] == ';' || (is_space(text[length]) && !is_space(*next));
        if (parts && (!*next || starts_item(next))) break;
    }
    return length;
}

static halo_status set_item(halo_options *options, span item) {
    const char *equals = memchr(item.at, '=', item.length);
    const span key = trim((span){item.at, equals ? (size_t)(equals - item.at) : item.length});
    char buffer[WORD_BYTES] = "";
    const char *word = key_of(key, buffer);
    const option *entry = nearest_option(word);
    if (strcmp(word, entry->key) != 0)
        return HALO_FAIL(HALO_ERR_ARGUMENT, "\"%.*s\" is no option; the nearest is \"%s\"", shown(key), key.at,
                         entry->key);
    if (!equals)
        return HALO_FAIL(HALO_ERR_ARGUMENT, "the option %s has no value: write %s=VALUE, with %s", entry->key,
                         entry->key, entry->values);
    return set(options, entry, entry->key, (span){equals + 1, item.length - (size_t)(equals + 1 - item.at)});
}

static halo_status set_from_environment(halo_options *options, const option *entry) {
    char name[WORD_BYTES];
    (void)snprintf(name, sizeof name, "HALO_%s", entry->key);
    for (char *c = name; *c; c++)
        if (*c >= 'a' && *c <= 'z') *c = (char)(*c - 'a' + 'A');
    const char *text = getenv(name);
    const span value = unquote((span){text, text ? strlen(text) : 0});
    return value.length ? set(options, entry, name, value) : HALO_OK;
}

void halo_options_init(halo_options *options) {
    *options = (halo_options){0};
    for (const option *entry = table; entry < table + OPTION_COUNT; entry++)
        (void)set(options, entry, entry->key, (span){entry->initial, strlen(entry->initial)});
}

halo_status halo_options_parse(halo_options *options, const char *text) {
    halo_failure first = {0};
    while (text && *text) {
        const span item = {text, item_length(text)};
        if (trim(item).length) (void)halo_failure_keep(&first, set_item(options, trim(item)));
        text += item.length + (text[item.length] != '\0');
    }
    for (const option *entry = table; entry < table + OPTION_COUNT; entry++)
        (void)halo_failure_keep(&first, set_from_environment(options, entry));
    return halo_failure_raise(&first);
}

halo_word halo_options_word(const char *key, int value) {
    const span text = choice_word(nearest_option(key), value);
    halo_word word;
    (void)snprintf(word.chars, sizeof word.chars, "%.*s", shown(text), text.at);
    return word;
}

int halo_option_count(void) {
    return OPTION_COUNT;
}

halo_status halo_option_describe(int index, const char **key, const char **initial, const char **values,
                                 const char **meaning) {
    if (index < 0 || index >= OPTION_COUNT)
        return HALO_REPORT(HALO_FAIL(HALO_ERR_ARGUMENT,
                                     "there is no option " HALO_INDEX "%d, only " HALO_INDEX "0 to " HALO_INDEX "%d",
                                     index, OPTION_COUNT - 1));
    if (key) *key = table[index].key;
    if (initial) *initial = table[index].initial;
    if (values) *values = table[index].values;
    if (meaning) *meaning = table[index].meaning;
    return HALO_OK;
}
