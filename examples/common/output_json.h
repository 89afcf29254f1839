/* JSON reports, on Jansson. Each call ends the job if memory runs out. */
#ifndef HALO_COMMON_OUTPUT_JSON_H
#define HALO_COMMON_OUTPUT_JSON_H

#include <jansson.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A string, in which bytes that are not UTF-8 are replaced. A text that is NULL or empty gives null. */
json_t *output_json_text(const char *text);

/* Reads back with the same value. A whole number is an integer, and one that is not finite is null. */
json_t *output_json_number(double number);

/* These take over `value`, and return it. */
json_t *output_json_set(json_t *object, const char *key, json_t *value);
json_t *output_json_append(json_t *array, json_t *value);

/* Writes one line, and frees `value`. */
void output_json_write(FILE *file, json_t *value);

#ifdef __cplusplus
}
#endif

#endif
