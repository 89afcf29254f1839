#include "core/thread.h"

#include <signal.h>
#include <string.h>

halo_status halo_thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument) {
    sigset_t blocked, before;
    sigfillset(&blocked);
    /* A fault must still reach the program's handler, which prints the backtrace. */
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    const int error = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (error != 0) return HALO_FAIL(HALO_ERR_MEMORY, "the thread %s could not start: %s", name, strerror(error));
    (void)pthread_setname_np(*thread, name);
    return HALO_OK;
}
