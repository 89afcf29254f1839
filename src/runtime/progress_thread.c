#include "runtime/progress_thread.h"

#include "comm/topology.h"
#include "core/progress.h"
#include "core/thread.h"

#include <sys/prctl.h>
#include <time.h>

/* With no core of its own, the thread naps between looks: briefly at first, then longer while nothing moves. */
enum { FIRST_NAP_NANOSECONDS = 20000, LONGEST_NAP_NANOSECONDS = 200000 };

static pthread_mutex_t life_lock = PTHREAD_MUTEX_INITIALIZER, sleep_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t engaged = PTHREAD_COND_INITIALIZER;
static pthread_t thread;
static int employers, processor = -1;
static atomic_bool running;
static atomic_int engagements, debts;

static void work_while_engaged(void) {
    halo_waiter waiter = {0};
    long nap = FIRST_NAP_NANOSECONDS;
    while (atomic_load(&engagements) > 0 && atomic_load(&running)) {
        if (halo_progress_all(HALO_RUNNER_THREAD)) {
            waiter.idle_rounds = 0;
            nap = FIRST_NAP_NANOSECONDS;
        } else if (processor >= 0) {
            (void)halo_wait_idle(&waiter);
        } else {
            (void)nanosleep(&(struct timespec){.tv_nsec = nap}, NULL);
            if (nap < LONGEST_NAP_NANOSECONDS) nap += nap / 4;
        }
    }
}

static void *run(void *unused) {
    (void)prctl(PR_SET_TIMERSLACK, 1000UL);
    while (atomic_load(&running)) {
        work_while_engaged();
        pthread_mutex_lock(&sleep_lock);
        while (atomic_load(&engagements) <= 0 && atomic_load(&running)) pthread_cond_wait(&engaged, &sleep_lock);
        pthread_mutex_unlock(&sleep_lock);
    }
    return unused;
}

static void wake(void) {
    pthread_mutex_lock(&sleep_lock);
    pthread_cond_signal(&engaged);
    pthread_mutex_unlock(&sleep_lock);
}

static void stop(void) {
    if (!atomic_exchange(&running, false)) return;
    wake();
    pthread_join(thread, NULL);
}

static void stop_for_good(void) {
    enum { PATIENCE = 60 }; /* seconds for one wait, in case its GPU is lost */
    halo_waiter waiter = {0};
    for (int owed = atomic_load(&debts); owed > 0; owed = atomic_load(&debts)) {
        const double deadline = halo_seconds() + PATIENCE;
        while (atomic_load(&debts) == owed && halo_seconds() < deadline) (void)halo_wait_round(&waiter);
        if (atomic_load(&debts) == owed) break;
    }
    pthread_mutex_lock(&life_lock);
    stop();
    pthread_mutex_unlock(&life_lock);
}

static halo_status start(const halo_node *node) {
    halo_mpi_at_end(stop_for_good);
    processor = halo_node_spare_processor(node, halo_topology_local());
    atomic_store(&running, true);
    const halo_status status = halo_thread_start(&thread, "halo-progress", run, NULL);
    if (status != HALO_OK) atomic_store(&running, false);
    if (status == HALO_OK && processor >= 0) {
        cpu_set_t spare;
        CPU_ZERO(&spare);
        CPU_SET(processor, &spare);
        (void)pthread_setaffinity_np(thread, sizeof spare, &spare);
    }
    return status;
}

halo_status halo_progress_thread_hire(const halo_node *node) {
    pthread_mutex_lock(&life_lock);
    const halo_status status = employers == 0 ? start(node) : HALO_OK;
    if (status == HALO_OK) employers++;
    pthread_mutex_unlock(&life_lock);
    return status;
}

void halo_progress_thread_dismiss(void) {
    pthread_mutex_lock(&life_lock);
    if (--employers == 0) stop();
    pthread_mutex_unlock(&life_lock);
}

void halo_progress_thread_engage(void) {
    if (atomic_fetch_add(&engagements, 1) == 0) wake();
}

void halo_progress_thread_relieve(void) {
    atomic_fetch_sub(&engagements, 1);
}

void halo_progress_thread_owe(int change) {
    atomic_fetch_add(&debts, change);
}

int halo_progress_thread_processor(void) {
    return processor;
}
