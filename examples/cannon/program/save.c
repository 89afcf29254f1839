#include "save.h"

#include "cli.h"
#include "draft.h"
#include "failure.h"
#include "market.h"
#include "progress.h"

enum { PIECE = 8192, TAG = 0 };

bool save_is_possible(const char *path) {
    return cannon_agree(MPI_COMM_WORLD, !cli_is_root() || draft_is_possible(path));
}

/* With the digits that read back as the same bits. */
static void write_value(FILE *file, halo_datatype type, cannon_scalar x) {
    const int digits = cannon_is_single(type) ? 9 : 17;
    if (cannon_is_complex(type))
        fprintf(file, "%.*g %.*g\n", digits, x.re + 0.0, digits, x.im + 0.0);
    else
        fprintf(file, "%.*g\n", digits, x.re + 0.0);
}

static void write_banner(FILE *file, const cannon_problem *problem) {
    fprintf(file, "%%%%MatrixMarket matrix %s %s general\n%d %d", problem->block ? "coordinate" : "array",
            cannon_is_complex(problem->type) ? "complex" : "real", problem->m, problem->n);
}

/* Writes a run of one column, which `block`'s owner sends to rank 0. Sends wait, so that none pile up there. */
static void write_run(FILE *file, halo_datatype type, cannon_block block, int row, int column, int count) {
    static cannon_element received[PIECE];
    const int size = (int)halo_datatype_size(type);
    const void *values = received;
    if (block.data) values = (char *)block.data + (row - block.row + (column - block.column) * block.stride) * size;
    if (block.data && !file) MPI_Ssend(values, count * size, MPI_BYTE, 0, TAG, MPI_COMM_WORLD);
    if (!block.data && file)
        MPI_Recv(received, count * size, MPI_BYTE, block.owner, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int i = 0; file && i < count; i++) write_value(file, type, cannon_get(type, values, i));
}

/* `file` is NULL except on rank 0. */
static void write_array(FILE *file, const cannon *c) {
    const cannon_problem *problem = cannon_problem_of(c);
    if (file) fputc('\n', file);
    for (int column = 0; column < problem->n; column++) {
        for (int row = 0, count = 0; row < problem->m; row += count) {
            const cannon_block block = cannon_block_find(c, CANNON_C, row, column);
            count = block.row + block.rows - row < PIECE ? block.row + block.rows - row : PIECE;
            write_run(file, problem->type, block, row, column, count);
        }
        progress_show((double)column / problem->n, NULL);
    }
}

/* A place among this rank's elements of C. */
typedef struct {
    int64_t block, element;
} cursor;

/* Takes this rank's next entries that are not zero. Fewer than PIECE are the last. */
static int take_entries(const cannon *c, cursor *at, market_entry entries[]) {
    int count = 0;
    for (; at->block < cannon_block_count(c, CANNON_C); at->block++, at->element = 0) {
        const cannon_block block = cannon_block_at(c, CANNON_C, at->block);
        for (; at->element < (int64_t)block.rows * block.columns; at->element++) {
            if (count == PIECE) return count;
            const int i = (int)(at->element % block.rows);
            const int j = (int)(at->element / block.rows);
            const cannon_scalar x = cannon_get(cannon_problem_of(c)->type, block.data, i + j * block.stride);
            if (!cannon_is_zero(x)) entries[count++] = (market_entry){block.row + i, block.column + j, x.re, x.im};
        }
    }
    return count;
}

static int receive_entries(int rank, market_entry entries[]) {
    MPI_Status status;
    int bytes = 0;
    MPI_Recv(entries, PIECE * sizeof *entries, MPI_BYTE, rank, TAG, MPI_COMM_WORLD, &status);
    MPI_Get_count(&status, MPI_BYTE, &bytes);
    return bytes / (int)sizeof *entries;
}

static void write_coordinates(FILE *file, const cannon *c) {
    static market_entry entries[PIECE];
    const cannon_problem *problem = cannon_problem_of(c);
    long long total = 0;
    cursor at = {0};
    for (int count = PIECE; count == PIECE; total += count) count = take_entries(c, &at, entries);
    MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_LONG_LONG, MPI_SUM, MPI_COMM_WORLD);
    at = (cursor){0};
    if (!file) {
        for (int count = PIECE; count == PIECE;) {
            count = take_entries(c, &at, entries);
            MPI_Ssend(entries, count * (int)sizeof *entries, MPI_BYTE, 0, TAG, MPI_COMM_WORLD);
        }
        return;
    }
    fprintf(file, " %lld\n", total);
    double written = 0;
    for (int rank = 0; rank < problem->grid[0] * problem->grid[1];) {
        const int count = rank == 0 ? take_entries(c, &at, entries) : receive_entries(rank, entries);
        for (const market_entry *entry = entries; entry < entries + count; entry++) {
            fprintf(file, "%d %d ", entry->row + 1, entry->column + 1);
            write_value(file, problem->type, (cannon_scalar){entry->re, entry->im});
        }
        written += count;
        if (count > 0) progress_show(written / (double)total, NULL);
        if (count < PIECE) rank++;
    }
}

bool save_draft(const cannon *c, const char *path) {
    FILE *file = cli_is_root() ? draft_open(path) : NULL;
    if (!cannon_agree(MPI_COMM_WORLD, !cli_is_root() || file)) return false;
    progress_stage("writing %s", path);
    if (file) write_banner(file, cannon_problem_of(c));
    (cannon_problem_of(c)->block ? write_coordinates : write_array)(file, c);
    return cannon_agree(MPI_COMM_WORLD, !file || draft_close(file, path));
}

bool save_finish(const char *path) {
    return cannon_agree(MPI_COMM_WORLD, draft_publish(path));
}
