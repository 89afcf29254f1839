#include "runtime/exchange/progress_thread.h"

#include "comm/topology.h"
#include "core/progress.h"
#include "core/thread.h"

#include <sys/prctl.h>
#include <time.h>

/* With no core of its own, the thread naps between looks: briefly at first, then longer while nothing moves. */
enum { FIRST_NAP_NANOSECONDS = 20000, LONGEST_NAP_NANOSECONDS = 200000 };

static pthread_mutex_t life_lock = PTHREAD_MUTEX_INITIALIZER, sleep_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t needed = PTHREAD_COND_INITIALIZER;
static pthread_t thread;
static int users, processor = -1;
static atomic_bool running;
static atomic_int host_free_users, exchanges, waits;

static void work_while_needed(void) {
    halo_waiter waiter = {0};
    long nap = FIRST_NAP_NANOSECONDS;
    while (atomic_load(&exchanges) > 0 && atomic_load(&running)) {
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
        work_while_needed();
        pthread_mutex_lock(&sleep_lock);
        while (atomic_load(&exchanges) <= 0 && atomic_load(&running)) pthread_cond_wait(&needed, &sleep_lock);
        pthread_mutex_unlock(&sleep_lock);
    }
    return unused;
}

static void wake(void) {
    pthread_mutex_lock(&sleep_lock);
    pthread_cond_signal(&needed);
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
    for (int left = atomic_load(&waits); left > 0; left = atomic_load(&waits)) {
        const double deadline = halo_seconds() + PATIENCE;
        while (atomic_load(&waits) == left && halo_seconds() < deadline) (void)halo_wait_round(&waiter);
        if (atomic_load(&waits) == left) break;
    }
    pthread_mutex_lock(&life_lock);
    stop();
    pthread_mutex_unlock(&life_lock);
}

static halo_status start(const halo_node *node) {
    halo_mpi_at_end(HALO_END_THREAD, stop_for_good);
    hwloc_topology_t topology = halo_topology_parse(node->topology, node->real);
    processor = halo_node_spare_processor(node, topology);
    if (topology) hwloc_topology_destroy(topology);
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

halo_status halo_progress_thread_retain(const halo_node *node, bool host_free) {
    pthread_mutex_lock(&life_lock);
    const halo_status status = users == 0 ? start(node) : HALO_OK;
    if (status == HALO_OK) users++;
    if (status == HALO_OK && host_free) atomic_fetch_add(&host_free_users, 1);
    pthread_mutex_unlock(&life_lock);
    return status;
}

void halo_progress_thread_release(bool host_free) {
    pthread_mutex_lock(&life_lock);
    if (host_free) atomic_fetch_sub(&host_free_users, 1);
    if (--users == 0) stop();
    pthread_mutex_unlock(&life_lock);
}

bool halo_progress_thread_may_call_gpu(void) {
    return atomic_load(&host_free_users) == 0;
}

void halo_progress_thread_count_work(int change) {
    if (atomic_fetch_add(&exchanges, change) <= 0 && change > 0) wake();
}

void halo_progress_thread_count_waits(int change) {
    atomic_fetch_add(&waits, change);
}

int halo_progress_thread_processor(void) {
    return processor;
}
