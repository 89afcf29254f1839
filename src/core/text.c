#include "core/text.h"

#include "core/alloc.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void halo_text_add(halo_text *text, const char *format, ...) {
    size_t needed = 1;
    while (text->status == HALO_OK) {
        text->status = halo_reserve(&text->chars, &text->capacity, text->length + needed, 1);
        if (text->status != HALO_OK) break;
        const size_t room = text->capacity - text->length;
        va_list arguments;
        va_start(arguments, format);
        const int length = vsnprintf(text->chars + text->length, room, format, arguments);
        va_end(arguments);
        needed = length < 0 ? 1 : (size_t)length + 1;
        if (needed <= room) {
            text->length += needed - 1;
            break;
        }
    }
    if (text->chars) text->chars[text->length] = '\0';
}

halo_status halo_text_replace(char **name, const char *value) {
    const size_t bytes = strlen(value) + 1;
    char *copy = halo_calloc(bytes, 1);
    if (!copy) return HALO_ERR_MEMORY;
    memcpy(copy, value, bytes);
    free(*name);
    *name = copy;
    return HALO_OK;
}
