/*
 * A new file that takes an old one's place only when it is published. A process has one at a time. "-" is stdout,
 * which is written directly, as pipes and devices are. A failure removes the draft, and sets cannon_error().
 */
#ifndef CANNON_DRAFT_H
#define CANNON_DRAFT_H

#include <stdbool.h>
#include <stdio.h>

/* Leaves nothing behind. */
bool draft_is_possible(const char *path);

/* Compresses if `path` ends in .gz. NULL on failure. From here on, a signal that ends the process removes the draft. */
FILE *draft_open(const char *path);
bool draft_close(FILE *file, const char *path);

/* Each does nothing if there is no draft. */
bool draft_publish(const char *path);
void draft_abandon(void);

#endif
