#include "comm/mpi_calls.h"

#include "core/progress.h"

#include <pthread.h>
#include <string.h>

static pthread_mutex_t hook_lock = PTHREAD_MUTEX_INITIALIZER;
static void (*hook)(void);

halo_status halo_mpi_status(int code, const char *call) {
    if (code == MPI_SUCCESS) return HALO_OK;
    char reason[MPI_MAX_ERROR_STRING] = "an unknown error";
    int length;
    (void)MPI_Error_string(code, reason, &length);
    return HALO_FAIL(HALO_ERR_TRANSPORT, "%.*s failed: %s", (int)strcspn(call, "("), call, reason);
}

halo_status halo_mpi_wait(MPI_Request *request) {
    halo_waiter waiter = {0};
    for (int done = 0;; (void)halo_wait_round(&waiter)) {
        HALO_TRY(HALO_MPI_INSIST(MPI_Test(request, &done, MPI_STATUS_IGNORE)));
        if (done) return HALO_OK;
    }
}

bool halo_mpi_alive(void) {
    int started = 0, ended = 0;
    (void)MPI_Initialized(&started);
    (void)MPI_Finalized(&ended);
    return started && !ended;
}

bool halo_mpi_has_threads(void) {
    int level;
    return MPI_Query_thread(&level) == MPI_SUCCESS && level == MPI_THREAD_MULTIPLE;
}

static int run_hook(MPI_Comm comm, int key, void *value, void *extra) {
    (void)comm, (void)key, (void)value, (void)extra;
    hook();
    return MPI_SUCCESS;
}

halo_status halo_mpi_at_finalize(void (*last)(void)) {
    halo_status status = HALO_OK;
    pthread_mutex_lock(&hook_lock);
    if (!hook) {
        int key;
        status = HALO_MPI(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, run_hook, &key, NULL));
        if (status == HALO_OK) {
            status = HALO_MPI(MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL));
            (void)MPI_Comm_free_keyval(&key);
        }
        if (status == HALO_OK) hook = last;
    }
    pthread_mutex_unlock(&hook_lock);
    return status;
}
