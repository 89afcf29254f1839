/* What cli.c needs to know about each kind of flag in cli_kinds.c. */
#ifndef HALO_COMMON_CLI_KIND_H
#define HALO_COMMON_CLI_KIND_H

#include "cli.h"

enum { CLI_PHRASE_BYTES = 256 };

struct cli_kind {
    /* Stores the value and returns true, or leaves it alone. NULL for a switch. */
    bool (*read)(const cli_flag *flag, const char *text);

    /* Adds to `phrase` the current value, unless the flag would refuse it. */
    void (*show)(const cli_flag *flag, char phrase[CLI_PHRASE_BYTES]);

    /* Adds to `phrase` what the flag takes. */
    void (*explain)(const cli_flag *flag, char phrase[CLI_PHRASE_BYTES]);
};

#endif
