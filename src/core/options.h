/* Options. One table, in options.c, drives parsing, help and spelling hints. */
#ifndef HALO_CORE_OPTIONS_H
#define HALO_CORE_OPTIONS_H

#include "core/status.h"

#include <stdbool.h>

enum { HALO_TRANSPORT_AUTO, HALO_TRANSPORT_MPI, HALO_TRANSPORT_SHM, HALO_TRANSPORT_UCX };
enum { HALO_NETWORK_MPI, HALO_NETWORK_UCX };
enum { HALO_PROGRESS_AUTO, HALO_PROGRESS_INLINE, HALO_PROGRESS_THREAD };
enum { HALO_SWITCH_OFF, HALO_SWITCH_ON, HALO_SWITCH_AUTO };
enum { HALO_STATS_NEEDLESS = 2 }; /* after off and on */
enum { HALO_UNPACK_FUSED, HALO_UNPACK_PEER };
enum { HALO_SELECT_OFF, HALO_SELECT_NEAREST };
enum { HALO_STRATEGY_AUTO, HALO_STRATEGY_DATATYPE, HALO_STRATEGY_PACK };
enum { HALO_PATH_BYTES = 512 };

/* One member per key: the table says what each means. A choice is an int that holds one of the values above. */
typedef struct {
    int transport, network, progress, log;
    double timeout, stall;
    int64_t chunk;     /* 0 for auto */
    int64_t in_flight; /* 0 for auto */
    int64_t threads, update_cache;
    int single_copy, tune, check, stats;
    int gpu_aware, gpu_ipc, gpu_specialize, gpu_unpack, gpu_select, host_free;
    int message_strategy;
    char trace[HALO_PATH_BYTES], gpu_dump[HALO_PATH_BYTES];
} halo_options;

void halo_options_init(halo_options *options);

/* Applies `text`, which may be NULL, then the environment. Every valid item is applied, even on failure. */
halo_status halo_options_parse(halo_options *options, const char *text);

static inline bool halo_options_want_ucx(const halo_options *options) {
    return options->transport == HALO_TRANSPORT_UCX ||
           (options->transport != HALO_TRANSPORT_MPI && options->network == HALO_NETWORK_UCX);
}

typedef struct {
    char chars[72];
} halo_word;

/* The word that a choice was given by. */
halo_word halo_options_word(const char *key, int value);

#endif
