#include "comm/mpi_calls.h"

#include "core/progress.h"

#include <string.h>

static atomic_bool watched, ended;
static void (*_Atomic hooks[HALO_END_STEPS])(void);

halo_status halo_mpi_status(int code, const char *call) {
    if (code == MPI_SUCCESS) return HALO_OK;
    char reason[MPI_MAX_ERROR_STRING] = "an unknown error";
    int length;
    (void)MPI_Error_string(code, reason, &length);
    return HALO_FAIL(HALO_ERR_TRANSPORT, "%.*s failed: %s", (int)strcspn(call, "("), call, reason);
}

halo_status halo_mpi_test(MPI_Request *request, int *done) {
    int code = MPI_Test(request, done, MPI_STATUS_IGNORE);
    /* A request that has ended with an error is gone, and a second try would call that a success. */
    if (code != MPI_SUCCESS && *request != MPI_REQUEST_NULL) code = MPI_Test(request, done, MPI_STATUS_IGNORE);
    return halo_mpi_status(code, "MPI_Test");
}

halo_status halo_mpi_wait_for(MPI_Request *request, double seconds) {
    halo_waiter waiter = {0};
    for (double since = 0;;) {
        int done = 0;
        HALO_TRY(halo_mpi_test(request, &done));
        if (done) return HALO_OK;
        if (!halo_wait_round(&waiter) || seconds == 0) continue;
        if (since == 0) since = halo_seconds();
        if (halo_seconds() - since >= seconds) return HALO_ERR_TIMEOUT;
    }
}

halo_status halo_mpi_wait(MPI_Request *request) {
    return halo_mpi_wait_for(request, 0);
}

bool halo_mpi_alive(void) {
    if (halo_is_forked_child()) return false;
    int started = 0, finalised = 0;
    (void)MPI_Initialized(&started);
    (void)MPI_Finalized(&finalised);
    return started && !finalised;
}

halo_status halo_mpi_require(void) {
    HALO_TRY(halo_fork_require_parent());
    return halo_mpi_alive() ? HALO_OK : HALO_FAIL(HALO_ERR_STATE, "MPI is not initialised, or is already finalised");
}

bool halo_mpi_has_threads(void) {
    int level;
    return MPI_Query_thread(&level) == MPI_SUCCESS && level == MPI_THREAD_MULTIPLE;
}

static int note_end(MPI_Comm comm, int key, void *value, void *extra) {
    (void)comm, (void)key, (void)value, (void)extra;
    if (halo_is_forked_child()) return MPI_SUCCESS;
    for (int step = 0; step < HALO_END_STEPS; step++) {
        void (*last)(void) = atomic_load(&hooks[step]);
        if (last) last();
    }
    atomic_store(&ended, true);
    return MPI_SUCCESS;
}

halo_status halo_mpi_watch_end(void) {
    if (atomic_exchange(&watched, true)) return HALO_OK;
    int key;
    halo_status status = HALO_MPI(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, note_end, &key, NULL));
    if (status == HALO_OK) {
        status = HALO_MPI(MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL));
        (void)MPI_Comm_free_keyval(&key);
    }
    if (status != HALO_OK) atomic_store(&watched, false);
    return status;
}

bool halo_mpi_has_ended(void) {
    return atomic_load_explicit(&ended, memory_order_relaxed);
}

halo_status halo_mpi_require_unended(void) {
    HALO_TRY(halo_fork_require_parent());
    return halo_mpi_has_ended() ? HALO_FAIL(HALO_ERR_STATE, "MPI is already finalised") : HALO_OK;
}

void halo_mpi_at_end(halo_end_step step, void (*last)(void)) {
    atomic_store(&hooks[step], last);
}
