/* Any text is either accepted, with every option in its range, or refused with an error message. */
#include "core/options.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void require(int holds) {
    if (!holds) abort();
}

static void require_in_range(const halo_options *options) {
    require(isfinite(options->timeout) && options->timeout >= 0 && isfinite(options->stall) && options->stall >= 0);
    require(options->chunk == 0 || (options->chunk >= 64 && options->chunk <= 1 << 30));
    require(options->threads >= 1 && options->threads <= 64);
    require(options->update_cache >= 1 && options->update_cache <= 4096);
    require(halo_options_word("transport", options->transport).chars[0] &&
            halo_options_word("log", options->log).chars[0]);
    require(memchr(options->trace, 0, HALO_PATH_BYTES) && memchr(options->gpu_dump, 0, HALO_PATH_BYTES));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = strndup((const char *)data, size);
    halo_options options;
    halo_options_init(&options);
    halo_error_set("%s", "");
    const halo_status status = halo_options_parse(&options, text);
    require(status == HALO_OK || (status == HALO_ERR_ARGUMENT && halo_last_error()[0]));
    require_in_range(&options);

    /* The environment is read by another way in. */
    require(setenv("HALO_CHUNK", text, 1) == 0 && setenv("HALO_LOG", text, 1) == 0);
    (void)halo_options_parse(&options, NULL);
    require_in_range(&options);
    require(halo_options_word("log", options.log).chars[0]);
    require(halo_options_word("log", (int)halo_log_default()).chars[0]);
    require(unsetenv("HALO_CHUNK") == 0 && unsetenv("HALO_LOG") == 0);
    free(text);
    return 0;
}
