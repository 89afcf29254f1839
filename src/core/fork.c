#include "core/fork.h"

#include <pthread.h>

bool halo_forked;

static void note_fork(void) {
    halo_forked = true;
}

static void watch(void) {
    (void)pthread_atfork(NULL, NULL, note_fork);
}

void halo_fork_watch(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch);
}
