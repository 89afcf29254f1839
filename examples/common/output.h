/* The files that programs write. Whatever a user's text holds, it stays text in them, and they stay valid UTF-8. */
#ifndef HALO_COMMON_OUTPUT_H
#define HALO_COMMON_OUTPUT_H

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Refuses a path that rank 0 could not write, and leaves it as it was. For before the work. Collective; needs MPI. */
void output_require(const char *path);

/* Each ends the job with the reason if the file cannot be opened, or was not written in full. "-" is stdout. */
FILE *output_open(const char *path);
void output_close(FILE *file, const char *path);

/* Refuses `flag`, which asks for JSON, in a build without Jansson. Collective. */
void output_require_json(const char *flag);

/* Text with no escapes. */
void output_plain_text(FILE *file, const char *text);

/* One CSV cell. Text that a spreadsheet would take for a formula gets a leading apostrophe. */
void output_csv_text(FILE *file, const char *text);

/* The content of an SVG element or attribute. */
void output_svg_text(FILE *file, const char *text);

#ifdef __cplusplus
}
#endif

#endif
