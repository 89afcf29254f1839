/* The plain twin of the tuned loops. */
#ifndef HALO_KERNELS_HOST_PLAIN_H
#define HALO_KERNELS_HOST_PLAIN_H

#include "core/copy.h"

/* One element at a time, straight from the record's definition. */
void halo_host_copy_plain(const halo_copy *copy, char *const base[]);

#endif
