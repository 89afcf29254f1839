/*
 * Writes C as Matrix Market: an array if it is dense, else coordinates. Rank 0 writes, and holds a small piece at a
 * time. The text goes to a draft (draft.h), which save_finish() publishes when the whole run has succeeded.
 * The calls are collective over MPI_COMM_WORLD, and fail on every rank or on none.
 */
#ifndef CANNON_SAVE_H
#define CANNON_SAVE_H

#include "cannon.h"

/* Whether the file could be written, to be asked before the work is done. "-" is stdout. */
bool save_is_possible(const char *path);

bool save_draft(const cannon *c, const char *path);
bool save_finish(const char *path);

#endif
