/* A growing string. */
#ifndef HALO_CORE_TEXT_H
#define HALO_CORE_TEXT_H

#include "core/status.h"

/* It starts zeroed, and is released by free(text.chars). A failure sticks, so check `status` once, at the end. */
typedef struct {
    char *chars;
    size_t length, capacity;
    halo_status status;
} halo_text;

void halo_text_add(halo_text *text, const char *format, ...) HALO_PRINTF(2, 3);

/* Replaces the heap string at `name`, which may be NULL, by a copy of `value`. */
halo_status halo_text_replace(char **name, const char *value);

#endif
