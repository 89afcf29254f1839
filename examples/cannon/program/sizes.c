#include "sizes.h"

#include "cli.h"
#include "failure.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Blanks and line ends may stand for commas, so that "$(cat sizes.txt)" is a list. */
#define BLANKS " \t\r\n"

sizes_pattern sizes_parse(const char *flag, const char *text) {
    sizes_pattern pattern = {.flag = flag};
    if (!text) return pattern;
    cli_refuse_thousands(flag, text);
    pattern.sizes = calloc(strlen(text) / 2 + 1, sizeof *pattern.sizes);
    if (!pattern.sizes) cli_abort("no memory for --%s", flag);
    for (const char *at = text;;) {
        char *end = NULL;
        const long long size = strtoll(at, &end, 10);
        if (size < 1 || size > INT_MAX || !strchr("," BLANKS, *end))
            cli_refuse("--%s takes whole numbers from 1, as 13,5,5, but size %d of the list is \"%.*s\"", flag,
                       pattern.count + 1, (int)strcspn(at, "," BLANKS), at);
        pattern.sizes[pattern.count++] = (int)size;
        pattern.sum += size;
        if (size > pattern.largest) pattern.largest = (int)size;
        at = end + strspn(end, BLANKS);
        if (!*at) return pattern;
        if (*at == ',') at += 1 + strspn(at + 1, BLANKS);
    }
}

void sizes_require_fit(const sizes_pattern *pattern, const char *dimension, int extent) {
    if (pattern->count && extent % pattern->sum != 0)
        cli_refuse("the sizes of --%s add up to %lld, but %s is %d: it must be that sum, or a multiple of it",
                   pattern->flag, pattern->sum, dimension, extent);
}

double sizes_count(const sizes_pattern *pattern, int extent, int side) {
    return pattern->count ? extent / (double)pattern->sum * pattern->count : ceil((double)extent / side);
}

bool sizes_repeat(const sizes_pattern *pattern, int extent, cannon_sizes *list) {
    const int count = pattern->count ? (int)(extent / pattern->sum) * pattern->count : 0;
    int *sizes = count ? malloc(count * sizeof *sizes) : NULL;
    for (int i = 0; sizes && i < count; i++) sizes[i] = pattern->sizes[i % pattern->count];
    *list = (cannon_sizes){count, sizes};
    return cannon_agree(MPI_COMM_WORLD,
                        sizes || !count || cannon_fail("no memory for a list of %d block sizes", count));
}
