#include "kernels/host_threads.h"

#include "core/floats.h"
#include "core/thread.h"

#include <stdbool.h>

enum { MAX_THREADS = 64 };

/* Held while threads are started or stopped, and while the team has work. */
static pthread_mutex_t team_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_t threads[MAX_THREADS];
static int nthreads, users;

static struct {
    pthread_mutex_t lock;
    pthread_cond_t posted, ended;
    halo_share_fn *work;
    void *argument;
    halo_float_mode mode; /* of the thread that posted the work */
    int shares, taken, finished;
    bool stopping;
} board = {.lock = PTHREAD_MUTEX_INITIALIZER, .posted = PTHREAD_COND_INITIALIZER, .ended = PTHREAD_COND_INITIALIZER};

/* The board is locked before and after. */
static void take_shares(void) {
    while (board.taken < board.shares) {
        const int share = board.taken++;
        pthread_mutex_unlock(&board.lock);
        const halo_float_state before = halo_floats_enter(board.mode);
        board.work(board.argument, share, board.shares);
        halo_floats_leave(before);
        pthread_mutex_lock(&board.lock);
        if (++board.finished == board.shares) pthread_cond_signal(&board.ended);
    }
}

static void *serve(void *unused) {
    pthread_mutex_lock(&board.lock);
    for (take_shares(); !board.stopping; take_shares()) pthread_cond_wait(&board.posted, &board.lock);
    pthread_mutex_unlock(&board.lock);
    return unused;
}

void halo_host_threads_run(halo_share_fn *work, void *argument, int shares) {
    if (pthread_mutex_trylock(&team_lock) != 0) {
        work(argument, 0, 1);
        return;
    }
    pthread_mutex_lock(&board.lock);
    board.work = work;
    board.argument = argument;
    board.mode = halo_floats_mode();
    board.shares = shares;
    board.taken = board.finished = 0;
    pthread_cond_broadcast(&board.posted);
    take_shares();
    while (board.finished < shares) pthread_cond_wait(&board.ended, &board.lock);
    pthread_mutex_unlock(&board.lock);
    pthread_mutex_unlock(&team_lock);
}

static void set_stopping(bool stopping) {
    pthread_mutex_lock(&board.lock);
    board.stopping = stopping;
    pthread_cond_broadcast(&board.posted);
    pthread_mutex_unlock(&board.lock);
}

halo_status halo_host_threads_reserve(int count) {
    halo_status status = HALO_OK;
    pthread_mutex_lock(&team_lock);
    users++;
    while (status == HALO_OK && nthreads + 1 < count && nthreads < MAX_THREADS) {
        status = halo_thread_start(&threads[nthreads], "halo-copy", serve, NULL);
        if (status == HALO_OK) nthreads++;
    }
    pthread_mutex_unlock(&team_lock);
    if (status != HALO_OK) halo_host_threads_release();
    return status;
}

void halo_host_threads_release(void) {
    pthread_mutex_lock(&team_lock);
    if (--users == 0) {
        set_stopping(true);
        while (nthreads > 0) pthread_join(threads[--nthreads], NULL);
        set_stopping(false);
    }
    pthread_mutex_unlock(&team_lock);
}
