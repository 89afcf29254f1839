/*
 * Whether to pack into a ring with streaming stores. Where the two cores share no cache, an ordinary store must first
 * fetch its line back from the reader, and streaming is faster; where they share one, it is slower. A virtual machine
 * hides which holds, and may change it. So each task tries the other way now and then.
 */
#ifndef HALO_RUNTIME_EXCHANGE_STORES_H
#define HALO_RUNTIME_EXCHANGE_STORES_H

#include "kernels/host.h"

/* It starts zeroed. */
typedef struct {
    unsigned runs;
    bool streams;
    double seconds[2]; /* of the ordinary way and of streaming, at the latest trial */
} halo_store_choice;

void halo_stores_run(halo_store_choice *choice, const halo_host_program *ordinary, const halo_host_program *streaming,
                     char *const base[], int threads);

#endif
