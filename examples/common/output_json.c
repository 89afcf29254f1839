#include "output_json.h"

#include "cli.h"
#include "output.h"

#include <math.h>
#include <stdlib.h>

static void require_memory(bool enough) {
    if (!enough) cli_abort("no memory for the JSON report");
}

json_t *output_json_text(const char *text) {
    if (!text || !*text) return json_null();
    char *valid = NULL;
    size_t bytes = 0;
    FILE *memory = open_memstream(&valid, &bytes);
    require_memory(memory != NULL);
    output_plain_text(memory, text);
    require_memory(fclose(memory) == 0);
    json_t *string = json_string(valid);
    free(valid);
    return string;
}

json_t *output_json_number(double number) {
    if (!isfinite(number)) return json_null();
    return number == floor(number) && fabs(number) <= 0x1p53 ? json_integer((json_int_t)number) : json_real(number);
}

json_t *output_json_set(json_t *object, const char *key, json_t *value) {
    require_memory(json_object_set_new(object, key, value) == 0);
    return value;
}

json_t *output_json_append(json_t *array, json_t *value) {
    require_memory(json_array_append_new(array, value) == 0);
    return value;
}

void output_json_write(FILE *file, json_t *value) {
    require_memory(json_dumpf(value, file, JSON_ENCODE_ANY) == 0 || ferror(file));
    fputc('\n', file);
    json_decref(value);
}
