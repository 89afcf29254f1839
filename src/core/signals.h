/* Signals belong to the program: halo raises none, and its threads take none. */
#ifndef HALO_CORE_SIGNALS_H
#define HALO_CORE_SIGNALS_H

#include <signal.h>

/* Blocks all but faults in this thread, and so in those that it starts. Returns the mask for halo_signals_restore(). */
sigset_t halo_signals_block(void);
void halo_signals_restore(const sigset_t *mask);

typedef struct {
    sigset_t mask, pending;
} halo_writing;

/* Between these, a write to a closed pipe or past `ulimit -f` only fails, with no SIGPIPE or SIGXFSZ. */
halo_writing halo_writing_begin(void);
void halo_writing_end(const halo_writing *before); /* keeps errno */

#endif
