/*
 * File descriptors, in a process that is the program's. It may have closed 0, 1 or 2 and still print, so no file of
 * halo's may get those numbers. It may also close any of halo's, and the number then names one of its own files.
 */
#ifndef HALO_CORE_DESCRIPTORS_H
#define HALO_CORE_DESCRIPTORS_H

#include "core/status.h"

#include <stdbool.h>

/*
 * Between these two calls no new descriptor is 0, 1 or 2: those that are closed get a placeholder, on which reads and
 * writes fail as they did. Pairs may nest, and overlap between threads. Neither changes errno.
 */
void halo_standard_descriptors_reserve(void);
void halo_standard_descriptors_release(void);

/* A descriptor that outlives a call, with the file that it is meant to name. Zeroed, it is none. */
typedef struct {
    int64_t number;
    uint64_t device, inode;
} halo_descriptor;

/* Takes over a new descriptor. On failure that is closed. */
halo_status halo_descriptor_keep(int number, halo_descriptor *kept);

/* Its number, or -1 if that no longer names the file. Ask before each use. */
int halo_descriptor_number(const halo_descriptor *kept);

/* Leaves alone a number that has become the program's. */
void halo_descriptor_close(halo_descriptor *kept);

#endif
