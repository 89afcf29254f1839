#include "core/signals.h"

#include <errno.h>
#include <stddef.h>
#include <time.h>

static const int of_writes[] = {SIGPIPE, SIGXFSZ};
enum { WRITE_SIGNALS = sizeof of_writes / sizeof of_writes[0] };

sigset_t halo_signals_block(void) {
    sigset_t blocked, before;
    sigfillset(&blocked);
    /* A fault must still reach the program's handler, which prints the backtrace. */
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGILL);
    sigdelset(&blocked, SIGFPE);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    return before;
}

void halo_signals_restore(const sigset_t *mask) {
    pthread_sigmask(SIG_SETMASK, mask, NULL);
}

halo_writing halo_writing_begin(void) {
    sigset_t blocked;
    sigemptyset(&blocked);
    for (int i = 0; i < WRITE_SIGNALS; i++) sigaddset(&blocked, of_writes[i]);
    halo_writing before;
    pthread_sigmask(SIG_BLOCK, &blocked, &before.mask);
    sigpending(&before.pending);
    return before;
}

/* The kernel sends these to the thread that wrote. One that was pending before is the program's, and stays. */
void halo_writing_end(const halo_writing *before) {
    const int error = errno;
    sigset_t raised;
    sigemptyset(&raised);
    for (int i = 0; i < WRITE_SIGNALS; i++)
        if (!sigismember(&before->pending, of_writes[i])) sigaddset(&raised, of_writes[i]);
    while (sigtimedwait(&raised, NULL, &(struct timespec){0}) > 0) continue;
    halo_signals_restore(&before->mask);
    errno = error;
}
