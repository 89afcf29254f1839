#include "device/adapter.h"

#include "core/alloc.h"

#include <stdlib.h>

halo_status halo_adapter_fail(const char *call, int result, const char *reason, bool out_of_memory) {
    return HALO_FAIL(out_of_memory ? HALO_ERR_MEMORY : HALO_ERR_DEVICE, "%s failed with error %d (%s)", call, result,
                     reason ? reason : "unknown");
}

halo_status halo_adapter_refuse_default_stream(void) {
    return HALO_FAIL(HALO_ERR_UNSUPPORTED,
                     "the default stream cannot be used while a blocking stream is being captured");
}

halo_status halo_adapter_allocated(halo_status status, halo_space space, size_t bytes) {
    if (status == HALO_OK) return HALO_OK;
    return HALO_FAIL(status, "cannot allocate %zu bytes of %s memory: %s", bytes,
                     space == HALO_SPACE_PINNED ? "pinned" : "device", halo_last_error());
}

halo_status halo_code_alloc(halo_code *code, size_t size) {
    *code = (halo_code){halo_calloc(size + 1, 1), size};
    return code->bytes ? HALO_OK : HALO_ERR_MEMORY;
}

halo_status halo_code_fail(halo_status status, const char *architecture, halo_code *log) {
    halo_error_set("cannot compile a kernel for %s: %s: %s", architecture, halo_last_error(), log->bytes);
    free(log->bytes);
    return status;
}
