/* A vendor's library, loaded with dlopen into a table of functions whose types come from the vendor's header. */
#ifndef HALO_DEVICE_LOADER_H
#define HALO_DEVICE_LOADER_H

#include "core/status.h"
#include "device/dl.h"

#include <stdatomic.h>
#include <stdbool.h>

#define HALO_QUOTE(text) #text
#define HALO_STRING(macro) HALO_QUOTE(macro)

/*
 * For a list of functions, these make the table's members and the names to look up. Both pass through the header's
 * macros, so a versioned name such as cuMemAlloc_v2 always goes with its own prototype.
 */
#define HALO_MEMBER(function) __typeof__(function) *function; /* NOLINT(bugprone-macro-parentheses) */
#define HALO_SYMBOL(function) HALO_STRING(function),

typedef struct {
    const char *const *files, *folder, *const *symbols; /* as in halo_dl_library */
    void *table;
    atomic_bool ready;
} halo_loader;

/* Fills the table, loading the library if need be. Fails with HALO_ERR_UNSUPPORTED. */
halo_status halo_loader_open(halo_loader *loader);

/* Fills the table only if the process has loaded the library already. It sets no error message. */
bool halo_loader_attach(halo_loader *loader);

/* A number that changes whenever the process loads a library. */
unsigned long long halo_loader_generation(void);

#endif
