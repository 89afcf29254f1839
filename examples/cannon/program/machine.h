/* The node that this rank shares with others. */
#ifndef CANNON_MACHINE_H
#define CANNON_MACHINE_H

#include <stdbool.h>

/* Finds the ranks of the node, and keeps their BLAS threads from outnumbering its cores. Collective. */
bool machine_start(void);

/* As --device spells them: host|gpu|cuda|hip. */
typedef enum { DEVICE_HOST, DEVICE_GPU, DEVICE_CUDA, DEVICE_HIP } machine_device;

/* Opens the GPU, unless the device is the host. Collective. */
bool machine_open(machine_device device);

/* In bytes: an even share of the node's or the container's, or the process's limit. */
double machine_memory_per_rank(void);

/* Whether every rank can have `bytes` of memory; if not, the reason begins with `what`. Collective. */
bool machine_has_memory(double bytes, const char *what);

#endif
