#include "market.h"

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Keeps the first reason. What it quotes from a file must not reach a terminal as control codes. */
__attribute__((format(printf, 2, 3))) static bool fail(market_reader *reader, const char *format, ...) {
    if (*reader->error) return false;
    char reason[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    for (char *at = reason; *at; at++)
        if (!isprint((unsigned char)*at)) *at = '?';
    snprintf(reader->error, sizeof reader->error, "%.600s:%lld: %s", reader->name, reader->line ? reader->line : 1,
             reason);
    return false;
}

/* Gives '\n' for LF, CRLF and CR alike. */
static int next_character(FILE *file) {
    const int character = getc_unlocked(file);
    if (character != '\r') return character;
    const int next = getc_unlocked(file);
    if (next != '\n') ungetc(next, file);
    return '\n';
}

/* Reads a line into `text`, without its comment if that is to go. False at the end of the file, and on an error. */
static bool read_line(market_reader *reader, bool keep_comment) {
    size_t length = 0;
    bool in_comment = false;
    int character = next_character(reader->file);
    if (character != EOF) reader->line++;
    const bool any = character != EOF;
    for (; character != EOF && character != '\n'; character = next_character(reader->file)) {
        if (character == '\0')
            return fail(reader, "this is not plain text: is the file a tar archive, UTF-16, or compressed in a way "
                                "that this build cannot read?");
        in_comment = in_comment || character == '%';
        const bool full = length + 1 == sizeof reader->text;
        if (in_comment && (full || !keep_comment)) continue;
        if (isspace(character) && (length == 0 || reader->text[length - 1] == ' ')) continue;
        if (full) return fail(reader, "the line is longer than %zu characters", length);
        reader->text[length++] = (char)(isspace(character) ? ' ' : character);
    }
    reader->text[length] = '\0';
    return ferror(reader->file) ? fail(reader, "cannot read: %s", strerror(errno)) : any;
}

static void split(market_reader *reader, char *text) {
    char *rest = NULL;
    reader->nwords = 0;
    for (char *word = strtok_r(text, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
        if (reader->nwords++ < MARKET_WORDS) reader->words[reader->nwords - 1] = word;
}

/* Splits the next line that is neither blank nor a comment. */
static bool read_words(market_reader *reader) {
    while (read_line(reader, false)) {
        split(reader, reader->text);
        if (reader->nwords > 0) return true;
    }
    return false;
}

/* The position of word number `index` among `choices`, or -1 with an error. */
static int choose(market_reader *reader, int index, const char *const choices[], const char *expected) {
    for (int i = 0; choices[i]; i++)
        if (strcasecmp(reader->words[index], choices[i]) == 0) return i;
    fail(reader, "the banner has \"%.40s\" where it needs %s", reader->words[index], expected);
    return -1;
}

static bool parse_banner(market_reader *reader) {
    static const char *const objects[] = {"matrix", NULL};
    static const char *const formats[] = {"coordinate", "array", NULL};
    static const char *const fields[] = {"real", "integer", "pattern", "complex", "double", "unsigned-integer", NULL};
    static const market_field meanings[] = {MARKET_REAL,    MARKET_INTEGER, MARKET_PATTERN,
                                            MARKET_COMPLEX, MARKET_REAL,    MARKET_INTEGER};
    static const char *const symmetries[] = {"general", "symmetric", "skew-symmetric", "hermitian", NULL};
    if (reader->nwords < 4 || reader->nwords > 5)
        return fail(reader, "the banner needs five words with plain spaces between, as in \"%%%%MatrixMarket matrix "
                            "coordinate real general\"");
    choose(reader, 1, objects, "matrix");
    const int format = choose(reader, 2, formats, "coordinate or array");
    const int field = choose(reader, 3, fields, "real, integer, pattern or complex");
    const int symmetry =
        reader->nwords == 4 ? 0 : choose(reader, 4, symmetries, "general, symmetric, skew-symmetric or hermitian");
    if (*reader->error) return false;
    market_header *header = &reader->header;
    header->is_array = format == 1;
    header->field = meanings[field];
    header->symmetry = (market_symmetry)symmetry;
    return !header->is_array || header->field != MARKET_PATTERN || fail(reader, "an array cannot be a pattern");
}

static bool read_banner(market_reader *reader) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    static const char mark[] = "MatrixMarket";
    while (read_line(reader, true)) {
        char *text = reader->text;
        if (reader->line == 1 && strncmp(text, byte_order_mark, 3) == 0) text += 3;
        if (*text && *text != '%') break;
        const size_t percents = strspn(text, "%");
        split(reader, text + percents);
        if (reader->nwords == 0 || strncasecmp(reader->words[0], mark, strlen(mark)) != 0) continue;
        if (percents > 1 || (reader->nwords > 1 && strcasecmp(reader->words[1], "matrix") == 0))
            return parse_banner(reader);
    }
    return fail(reader, "expected a banner, such as \"%%%%MatrixMarket matrix coordinate real general\"");
}

static bool parse_whole(market_reader *reader, int index, const char *what, int64_t least, int64_t most,
                        int64_t *number) {
    const char *word = reader->words[index];
    char *end = NULL;
    errno = 0;
    *number = strtoll(word, &end, 10);
    if (*end) return fail(reader, "the %s, \"%.40s\", is not a whole number", what, word);
    if (errno || *number < least || *number > most)
        return fail(reader, "the %s, %.40s, is not from %lld to %lld", what, word, (long long)least, (long long)most);
    return true;
}

/* Fortran writes an exponent with a D, as in 1.5D+02, and one of three digits with no letter, as in 1.5-100. */
static bool parse_as_fortran(const char *word, const char *exponent, double *number) {
    const bool lettered = *exponent == 'd' || *exponent == 'D';
    const bool bare = (*exponent == '+' || *exponent == '-') && strlen(exponent) == 4 && strchr(word, '.');
    if (exponent == word || !(lettered || bare)) return false;
    char text[MARKET_LINE_BYTES + 1];
    snprintf(text, sizeof text, "%.*se%s", (int)(exponent - word), word, exponent + lettered);
    char *end = NULL;
    *number = strtod(text, &end);
    return !*end;
}

static bool parse_number(market_reader *reader, int index, double *number) {
    const char *word = reader->words[index];
    char *end = NULL;
    *number = strtod(word, &end);
    if (*end && !parse_as_fortran(word, end, number))
        return fail(reader, "\"%.40s\" is not a number%s", word, *end == ',' ? ": write 1.5, with no commas" : "");
    return true;
}

static bool parse_real(market_reader *reader, int index, double *number) {
    const char *word = reader->words[index];
    if (!parse_number(reader, index, number)) return false;
    if (!(fabs(*number) <= reader->largest))
        return fail(reader, "%.40s is not a finite number of at most %g", word, reader->largest);
    if (reader->header.field == MARKET_INTEGER && *number != floor(*number))
        return fail(reader, "%.40s is not a whole number, but the banner says integer", word);
    return true;
}

static bool read_sizes(market_reader *reader) {
    market_header *header = &reader->header;
    if (!read_words(reader)) return fail(reader, "the file ends before the matrix's sizes");
    header->line = reader->line;
    if (reader->nwords != (header->is_array ? 2 : 3))
        return fail(reader, "expected the numbers of rows%s, but the line has %d items",
                    header->is_array ? " and columns" : ", columns and entries", reader->nwords);
    int64_t rows = 0;
    int64_t columns = 0;
    if (!parse_whole(reader, 0, "number of rows", 0, INT_MAX, &rows) ||
        !parse_whole(reader, 1, "number of columns", 0, INT_MAX, &columns))
        return false;
    header->rows = (int)rows;
    header->columns = (int)columns;
    if (header->symmetry != MARKET_GENERAL && rows != columns)
        return fail(reader, "a matrix with a symmetry must be square, but this is %d by %d", header->rows,
                    header->columns);
    if (!header->is_array) return parse_whole(reader, 2, "number of entries", 0, INT64_MAX, &header->entries);
    header->entries = header->symmetry == MARKET_GENERAL ? rows * columns
                      : header->symmetry == MARKET_SKEW  ? rows * (rows - 1) / 2
                                                         : rows * (rows + 1) / 2;
    return true;
}

bool market_open(market_reader *reader, FILE *file, const char *name) {
    *reader = (market_reader){.file = file, .name = name, .largest = DBL_MAX};
    return read_banner(reader) && read_sizes(reader);
}

/* An array lists its columns in turn; with a symmetry, from the diagonal down, or from just below it. */
static void place_in_array(const market_reader *reader, market_entry *entry) {
    const market_symmetry symmetry = reader->header.symmetry;
    entry->row = reader->last.row + 1;
    entry->column = reader->last.column;
    if (reader->listed > 0 && entry->row < reader->header.rows) return;
    if (reader->listed > 0) entry->column++;
    entry->row = symmetry == MARKET_GENERAL ? 0 : entry->column + (symmetry == MARKET_SKEW);
}

static bool parse_place(market_reader *reader, market_entry *entry) {
    int64_t row = 0;
    int64_t column = 0;
    if (!parse_whole(reader, 0, "row", 1, reader->header.rows, &row) ||
        !parse_whole(reader, 1, "column", 1, reader->header.columns, &column))
        return false;
    entry->row = (int)row - 1;
    entry->column = (int)column - 1;
    return true;
}

static bool parse_entry(market_reader *reader, market_entry *entry) {
    const market_header *header = &reader->header;
    const int places = header->is_array ? 0 : 2;
    const int values = header->field == MARKET_PATTERN ? 0 : header->field == MARKET_COMPLEX ? 2 : 1;
    static const char *const names[] = {"no value", "one value", "a real and an imaginary part"};
    /* Many a pattern file was made by changing the banner alone. SciPy ignores its values, and so do we. */
    const bool has_spare = header->field == MARKET_PATTERN && reader->nwords > places && reader->nwords <= places + 2;
    for (int i = places; has_spare && i < reader->nwords; i++)
        if (!parse_number(reader, i, &entry->re)) return false;
    if (reader->nwords != places + values && !has_spare)
        return fail(reader, "expected %s%s, but the line has %d item%s", places ? "a row, a column and " : "",
                    names[values], reader->nwords, reader->nwords == 1 ? "" : "s");
    *entry = (market_entry){.re = 1};
    if (header->is_array) place_in_array(reader, entry);
    return (header->is_array || parse_place(reader, entry)) && (values < 1 || parse_real(reader, places, &entry->re)) &&
           (values < 2 || parse_real(reader, places + 1, &entry->im));
}

/* Either triangle will do. With both, each pair would silently count twice. */
static bool obeys_symmetry(market_reader *reader, const market_entry *entry) {
    const market_symmetry symmetry = reader->header.symmetry;
    if (symmetry == MARKET_GENERAL) return true;
    if (entry->row == entry->column) {
        const bool skew = symmetry == MARKET_SKEW;
        return symmetry == MARKET_SYMMETRIC || (entry->im == 0 && (!skew || entry->re == 0)) ||
               fail(reader,
                    "either this entry or the banner is wrong, because a %s: correct the entry, or list both triangles "
                    "and say general",
                    skew ? "skew-symmetric matrix has only zeros on its diagonal"
                         : "Hermitian matrix has a real diagonal");
    }
    const bool above = entry->row < entry->column;
    reader->line_on_side[above] = reader->line;
    reader->mirror_is_due = true;
    return !reader->line_on_side[!above] ||
           fail(reader, "this entry and line %lld lie on both sides of the diagonal: list one triangle, or say general",
                reader->line_on_side[!above]);
}

static market_entry mirror_image(market_entry entry, market_symmetry symmetry) {
    return (market_entry){entry.column, entry.row, symmetry == MARKET_SKEW ? -entry.re : entry.re,
                          symmetry == MARKET_SYMMETRIC ? entry.im : -entry.im};
}

bool market_next(market_reader *reader, market_entry *entry) {
    const long long promised = reader->header.entries;
    if (*reader->error) return false;
    if (reader->mirror_is_due) {
        reader->mirror_is_due = false;
        *entry = mirror_image(reader->last, reader->header.symmetry);
        return true;
    }
    if (!read_words(reader))
        return reader->listed < promised &&
               fail(reader, "the file ends after %lld of the %lld entries that line %lld promises",
                    (long long)reader->listed, promised, reader->header.line);
    if (reader->listed == promised)
        return fail(reader, "there are more than the %lld entries that line %lld promises", promised,
                    reader->header.line);
    if (!parse_entry(reader, entry) || !obeys_symmetry(reader, entry)) return false;
    reader->listed++;
    reader->last = *entry;
    return true;
}
