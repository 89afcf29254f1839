#include "device/dl.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

/* A library is never closed: the vendors' own threads and exit handlers outlive any use of it. */
static bool open_file(const halo_dl_library *library, const char *file, bool may_load, char *message) {
    void *handle = dlopen(file, RTLD_LAZY | RTLD_LOCAL | (may_load ? 0 : RTLD_NOLOAD));
    if (!handle) {
        const char *reason = dlerror();
        if (reason && !*message) (void)snprintf(message, HALO_DL_MESSAGE_BYTES, "%s", reason);
        return false;
    }
    for (size_t i = 0; library->symbols[i]; i++) {
        void *address = dlsym(handle, library->symbols[i]);
        if (!address) {
            (void)snprintf(message, HALO_DL_MESSAGE_BYTES, "%.400s has no %s", file, library->symbols[i]);
            return false;
        }
        memcpy((char *)library->table + i * sizeof address, &address, sizeof address);
    }
    return true;
}

bool halo_dl_open(const halo_dl_library *library, bool may_load, char message[HALO_DL_MESSAGE_BYTES]) {
    *message = '\0';
    for (const char *const *file = library->files; *file; file++) {
        if (open_file(library, *file, may_load, message)) return true;
        if (!library->folder) continue;
        char path[PATH_MAX];
        (void)snprintf(path, sizeof path, "%s/%s", library->folder, *file);
        if (open_file(library, path, may_load, message)) return true;
    }
    return false;
}

/*
 * NVRTC opens this library by its bare name when it first compiles. That fails in a toolkit that is off the system's
 * search path, unless the library is loaded already. Another release of NVRTC finds its own, or says that it cannot.
 */
void halo_dl_open_nvrtc_builtins(void) {
#ifdef HALO_NVRTC_BUILTINS
    static const char *const files[] = {HALO_NVRTC_BUILTINS, NULL}, *const no_symbols[] = {NULL};
    char message[HALO_DL_MESSAGE_BYTES];
    (void)halo_dl_open(&(halo_dl_library){files, HALO_CUDA_LIBRARY_DIR, no_symbols, NULL}, true, message);
#endif
}
