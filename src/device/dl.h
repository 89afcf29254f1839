/* Finds a vendor's library and its functions. The programs compile this file too, so it needs nothing else of halo. */
#ifndef HALO_DEVICE_DL_H
#define HALO_DEVICE_DL_H

#include <stdbool.h>

enum { HALO_DL_MESSAGE_BYTES = 512 };

typedef struct {
    const char *const *files;   /* to try in order; ends with NULL */
    const char *folder;         /* for a file that the system's search does not find; may be NULL */
    const char *const *symbols; /* ends with NULL */
    void *table;                /* one function pointer for each symbol */
} halo_dl_library;

/*
 * Fills the table from the first file that has every symbol. Without `may_load`, only what the process has loaded
 * already will do. After a failure, `message` says why, and the table must not be used.
 */
bool halo_dl_open(const halo_dl_library *library, bool may_load, char message[HALO_DL_MESSAGE_BYTES]);

/* Must come before NVRTC's first compile. */
void halo_dl_open_nvrtc_builtins(void);

#endif
