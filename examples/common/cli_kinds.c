#include "cli_kind.h"

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__attribute__((format(printf, 2, 3))) static void add(char *phrase, const char *format, ...) {
    const size_t length = strlen(phrase);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(phrase + length, CLI_PHRASE_BYTES - length, format, arguments);
    va_end(arguments);
}

static bool in_range(const cli_flag *flag, int64_t number) {
    return number >= flag->least && number <= flag->most;
}

/* Returns what follows the number, or NULL if there is none in the flag's range. */
static const char *scan_whole(const cli_flag *flag, const char *text, int64_t *number) {
    static const char suffixes[] = "kmg";
    char *rest;
    errno = 0;
    *number = strtoll(text, &rest, 10);
    if (rest == text || errno) return NULL;
    const char *suffix = *rest ? strchr(suffixes, tolower((unsigned char)*rest)) : NULL;
    if (suffix && __builtin_mul_overflow(*number, INT64_C(1) << 10 * (suffix - suffixes + 1), number)) return NULL;
    return in_range(flag, *number) ? rest + (suffix != NULL) : NULL;
}

static bool read_whole(const cli_flag *flag, const char *text, int64_t *value) {
    int64_t number;
    const char *rest = scan_whole(flag, text, &number);
    if (!rest || *rest) return false;
    *value = number;
    return true;
}

static void explain_whole(const cli_flag *flag, char phrase[CLI_PHRASE_BYTES]) {
    add(phrase, "a whole number from %" PRId64 " to %" PRId64, flag->least, flag->most);
}

static bool read_int(const cli_flag *flag, const char *text) {
    int64_t number;
    if (!read_whole(flag, text, &number)) return false;
    *(int *)flag->value = (int)number;
    return true;
}

static void show_int(const cli_flag *flag, char phrase[CLI_PHRASE_BYTES]) {
    const int *value = flag->value;
    if (in_range(flag, *value)) add(phrase, "%d", *value);
}

static bool read_int64(const cli_flag *flag, const char *text) {
    return read_whole(flag, text, flag->value);
}

static void show_int64(const cli_flag *flag, char phrase[CLI_PHRASE_BYTES]) {
    const int64_t *value = flag->value;
    if (in_range(flag, *value)) add(phrase, "%" PRId64, *value);
}

static bool read_real(const cli_flag *flag, const char *text) {
    char *rest;
    const double number = strtod(text, &rest);
    if (rest == text || *rest || !(number >= flag->low && number <= flag->high)) return false;
    *(double *)flag->value = number;
    return true;
}

static void show_real(const cli_flag *flag, char phrase[CLI_PHRASE_BYTES]) {
    const double *value = flag->value;
    if (*value >= flag->low && *value <= flag->high) add(phrase, "%g", *value);
}

static void explain_real(const cli_flag *flag, char phrase[CLI_PHRASE_BYTES]) {
    add(phrase, "a number");
    if (flag->low > -DBL_MAX) add(phrase, " from %g", flag->low);
    if (flag->high < DBL_MAX) add(phrase, " up to %g", flag->high);
}

static bool read_list(const cli_flag *flag, const char *text) {
    cli_refuse_thousands(flag->name, text);
    cli_numbers list = {0};
    do {
        if (list.count == CLI_LIST_CAPACITY) return false;
        text = scan_whole(flag, text, &list.items[list.count++]);
        if (!text || !strchr(",xX", *text)) return false;
    } while (*text++);
    *(cli_numbers *)flag->value = list;
    return true;
}

static void show_list(const cli_flag *flag, char phrase[CLI_PHRASE_BYTES]) {
    const cli_numbers *list = flag->value;
    for (int i = 0; i < list->count; i++) add(phrase, "%s%" PRId64, i ? "," : "", list->items[i]);
}

static void explain_list(const cli_flag *flag, char phrase[CLI_PHRASE_BYTES]) {
    add(phrase, "up to %d items parted by ',' or 'x', each ", CLI_LIST_CAPACITY);
    explain_whole(flag, phrase);
}

static bool read_text(const cli_flag *flag, const char *text) {
    *(const char **)flag->value = text;
    return true;
}

static void show_text(const cli_flag *flag, char phrase[CLI_PHRASE_BYTES]) {
    const char *const *value = flag->value;
    if (*value) add(phrase, "%s", *value);
}

static void explain_words(const cli_flag *flag, char phrase[CLI_PHRASE_BYTES]) {
    add(phrase, "%s", flag->words);
}

/* Word number `position` of "a|b|c"; its length is 0 if there is none. */
static const char *word_at(const char *words, int position, int *length) {
    for (int i = 0; i < position && *words; i++) {
        words += strcspn(words, "|");
        words += *words == '|';
    }
    *length = position < 0 ? 0 : (int)strcspn(words, "|");
    return words;
}

/* -1 for text that is no word. */
static int position_of(const char *words, const char *text, size_t text_length) {
    for (int position = 0, length;; position++) {
        const char *word = word_at(words, position, &length);
        if (!length) return -1;
        if ((size_t)length == text_length && strncasecmp(word, text, text_length) == 0) return position;
    }
}

static bool read_choice(const cli_flag *flag, const char *text) {
    const int position = position_of(flag->words, text, strlen(text));
    if (position >= 0) *(int *)flag->value = position;
    return position >= 0;
}

static void show_choice(const cli_flag *flag, char phrase[CLI_PHRASE_BYTES]) {
    int length;
    const char *word = word_at(flag->words, *(const int *)flag->value, &length);
    add(phrase, "%.*s", length, word);
}

cli_flag cli_switch(const char *name, bool *value, const char *help) {
    static const struct cli_kind kind = {NULL, NULL, NULL};
    return (cli_flag){name, &kind, value, help, .words = ""};
}

cli_flag cli_int(const char *name, int *value, int least, int most, const char *help) {
    static const struct cli_kind kind = {read_int, show_int, explain_whole};
    return (cli_flag){name, &kind, value, help, .words = "N", .least = least, .most = most};
}

cli_flag cli_int64(const char *name, int64_t *value, int64_t least, int64_t most, const char *help) {
    static const struct cli_kind kind = {read_int64, show_int64, explain_whole};
    return (cli_flag){name, &kind, value, help, .words = "N", .least = least, .most = most};
}

cli_flag cli_real(const char *name, double *value, double least, double most, const char *help) {
    static const struct cli_kind kind = {read_real, show_real, explain_real};
    return (cli_flag){name, &kind, value, help, .words = "X", .low = least, .high = most};
}

cli_flag cli_list(const char *name, cli_numbers *value, int64_t least, int64_t most, const char *help) {
    static const struct cli_kind kind = {read_list, show_list, explain_list};
    return (cli_flag){name, &kind, value, help, .words = "N,...", .least = least, .most = most};
}

cli_flag cli_text(const char *name, const char **value, const char *placeholder, const char *help) {
    static const struct cli_kind kind = {read_text, show_text, explain_words};
    return (cli_flag){name, &kind, value, help, .words = placeholder};
}

cli_flag cli_choice(const char *name, int *value, const char *words, const char *help) {
    static const struct cli_kind kind = {read_choice, show_choice, explain_words};
    return (cli_flag){name, &kind, value, help, .words = words};
}
