#include "load.h"

#include "cli.h"
#include "failure.h"
#include "progress.h"

#include <errno.h>
#include <float.h>
#include <string.h>

enum { PIECE = 16384 };

/* A damaged archive gives wrong text long before zlib can tell, so its fault goes before the reader's. */
static bool fail_to_read(load_source *source) {
    const char *fault = gzip_fault(&source->input);
    if (fault) return cannon_fail("cannot read %s: %s", source->path, fault);
    return cannon_fail("%s", *source->reader.error ? source->reader.error : "a file has changed while it was read");
}

static bool open_on_root(load_source *source) {
    if (!gzip_open(source->path, &source->input))
        return cannon_fail("cannot read %s: %s", source->path, strerror(errno));
    return market_open(&source->reader, source->input.text, source->path) || fail_to_read(source);
}

bool load_open(load_source *source, const char *path) {
    *source = (load_source){.path = path};
    if (!cannon_agree(MPI_COMM_WORLD, !cli_is_root() || open_on_root(source))) return false;
    source->header = source->reader.header;
    MPI_Bcast(&source->header, sizeof source->header, MPI_BYTE, 0, MPI_COMM_WORLD);
    return true;
}

/* An entry takes two bytes or more, so a shorter file has an error, and is read up to it. */
static bool is_long_enough(load_source *source) {
    if (source->input.most_bytes / 2 >= (double)source->header.entries) return true;
    for (market_entry entry; market_next(&source->reader, &entry);) continue;
    return fail_to_read(source);
}

bool load_is_long_enough(load_source *source) {
    return cannon_agree(MPI_COMM_WORLD, !cli_is_root() || is_long_enough(source));
}

/* Zeros are left out, so that they make no blocks. */
static bool read_piece(load_source *source, market_entry entries[], int *count) {
    market_reader *reader = &source->reader;
    while (*count < PIECE && market_next(reader, &entries[*count]))
        *count += entries[*count].re != 0 || entries[*count].im != 0;
    if (*count == PIECE) progress_show((double)reader->listed / (double)reader->header.entries, NULL);
    return !*reader->error || fail_to_read(source);
}

static bool add_own_entries(cannon *c, cannon_matrix matrix, const market_entry entries[], int count) {
    const halo_datatype type = cannon_problem_of(c)->type;
    cannon_block block = {0};
    for (const market_entry *entry = entries; entry < entries + count; entry++) {
        const bool inside = entry->row >= block.row && entry->row - block.row < block.rows &&
                            entry->column >= block.column && entry->column - block.column < block.columns;
        if (!inside && !cannon_block_touch(c, matrix, entry->row, entry->column, &block)) return false;
        if (!block.data) continue;
        const int64_t at = entry->row - block.row + (entry->column - block.column) * block.stride;
        cannon_set(type, block.data, at,
                   cannon_plus(cannon_get(type, block.data, at), (cannon_scalar){entry->re, entry->im}));
    }
    return true;
}

bool load_matrix(load_source *source, cannon *c, cannon_matrix matrix) {
    static market_entry entries[PIECE];
    if (cannon_is_single(cannon_problem_of(c)->type)) source->reader.largest = FLT_MAX;
    progress_stage("reading %s", source->path);
    bool ok = true;
    for (int count = PIECE; ok && count == PIECE;) {
        count = 0;
        ok = !cli_is_root() || read_piece(source, entries, &count);
        MPI_Bcast(&count, 1, MPI_INT, 0, MPI_COMM_WORLD);
        MPI_Bcast(entries, count * (int)sizeof *entries, MPI_BYTE, 0, MPI_COMM_WORLD);
        ok = cannon_agree(MPI_COMM_WORLD, ok && add_own_entries(c, matrix, entries, count));
    }
    if (cli_is_root()) fclose(source->input.text);
    return ok;
}
