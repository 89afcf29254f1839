/* What the tests of updates share. */
#ifndef HALO_TESTS_UPDATES_FIXTURE_H
#define HALO_TESTS_UPDATES_FIXTURE_H

#include <halo/halo.h>
#include <stdbool.h>

extern int rank, nranks;
extern void *stream;

typedef enum { ON_HOST, ON_DEVICE, MIXED } placement;
extern placement place;

void require(bool holds, const char *what, const char *file, int line);
#define CHECK(...) require((__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)
#define OK(call) CHECK((call) == HALO_OK)
#define FAILS(call, status, words) CHECK((call) == (status) && said(words))

/* Whether the last error message holds these words. */
bool said(const char *words);

halo_context *make_context(const char *options);

/* A number below `limit`. */
int draw(uint64_t *seed, int limit);

/* Memory of either kind, and the host's copy of it, which is the same memory for a host array. */
typedef struct {
    char *data, *host;
    size_t bytes;
} buffer;

buffer buffer_create(size_t bytes, bool on_device);
void buffer_upload(const buffer *memory);
void buffer_download(const buffer *memory);
void buffer_destroy(const buffer *memory);

/*
 * A periodic line of CELLS cells for each rank. Its patterns have two layers: BOTH and its TWIN on both sides, and
 * BELOW on one.
 */
enum { CELLS = 4, WIDTH = 2, LENGTH = CELLS + 2 * WIDTH, BOTH = 0, TWIN, BELOW, LINE_PATTERNS };

typedef struct {
    halo_context *ctx;
    halo_grid *grid;
    halo_field *like[LINE_PATTERNS];
} line;

line line_create(const char *options);
void line_destroy(const line *on);

/* An array of doubles on a line, with `levels` for each cell. Cell i holds i + 100 * round, and the ghosts -1. */
typedef struct {
    buffer memory;
    halo_view view;
} column;

column column_create(int levels, int round);
void column_fill(const column *array, int round);

/* Whether so many layers have been filled, and the others are untouched. */
bool column_has(const column *array, int round, int below, int above);

void test_random(void);
void test_patterns(void);
void test_cube(void);
void test_disagreements(void);
void test_recovery(void);
void test_memory(void);
void test_statistics(void);

#endif
