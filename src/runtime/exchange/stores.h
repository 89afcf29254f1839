/*
 * Whether to pack into a ring with streaming stores. Where the two cores share no cache, an ordinary store must first
 * fetch its line back from the reader, and streaming is faster; where they share one, it is slower. A virtual machine
 * hides which holds, and may change it. So each task times a sample of its runs, and holds a trial of both ways at the
 * start, whenever the times change, and now and then besides.
 */
#ifndef HALO_RUNTIME_EXCHANGE_STORES_H
#define HALO_RUNTIME_EXCHANGE_STORES_H

#include "kernels/host.h"

/* It starts zeroed. */
typedef struct {
    unsigned runs; /* since the latest trial began */
    bool streams;
    int odd_samples;   /* in a row, that were far from the trial's time */
    double seconds[2]; /* of the ordinary way and of streaming, at that trial */
} halo_store_choice;

/* `bulk` says that the source is a whole array, which is read from memory either way. */
void halo_stores_run(halo_store_choice *choice, const halo_host_program *ordinary, const halo_host_program *streaming,
                     char *const base[], int threads, bool bulk);

#endif
