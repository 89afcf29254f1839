/*
 * Reads a Matrix Market file, entry by entry, in constant memory. It needs nothing but the C library.
 *
 * Arrays and coordinates; real, integer, pattern and complex; general, symmetric, skew-symmetric and Hermitian.
 */
#ifndef CANNON_MARKET_H
#define CANNON_MARKET_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { MARKET_REAL, MARKET_INTEGER, MARKET_PATTERN, MARKET_COMPLEX } market_field;
typedef enum { MARKET_GENERAL, MARKET_SYMMETRIC, MARKET_SKEW, MARKET_HERMITIAN } market_symmetry;

typedef struct {
    bool is_array;
    market_field field;
    market_symmetry symmetry;
    int rows, columns;
    int64_t entries; /* that the file lists */
    long long line;  /* where the sizes stand */
} market_header;

typedef struct {
    int row, column; /* from 0 */
    double re, im;
} market_entry;

enum { MARKET_LINE_BYTES = 2048, MARKET_WORDS = 8 };

typedef struct {
    market_header header;
    double largest;   /* magnitude that a value may have; the caller may lower it */
    char error[1024]; /* "name:line: reason", or empty */

    FILE *file;
    const char *name;
    long long line;
    char text[MARKET_LINE_BYTES];
    char *words[MARKET_WORDS];
    int nwords;
    int64_t listed;
    market_entry last;
    bool mirror_is_due;
    long long line_on_side[2]; /* of an entry below the diagonal, and of one above it */
} market_reader;

/* Reads up to the sizes. `name` is for messages. The file stays the caller's. */
bool market_open(market_reader *reader, FILE *file, const char *name);

/*
 * The next entry, which may be the mirror image of the one before. Entries that repeat a place are meant to be summed.
 * False at the end, and on an error.
 */
bool market_next(market_reader *reader, market_entry *entry);

#ifdef __cplusplus
}
#endif

#endif
