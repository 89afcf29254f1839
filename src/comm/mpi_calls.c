#include "comm/mpi_calls.h"

#include <stdatomic.h>
#include <string.h>

static atomic_bool watched, ended, in_session;
static void (*_Atomic hooks[HALO_END_STEPS])(void);

halo_status halo_mpi_status(int code, const char *call) {
    if (code == MPI_SUCCESS) return HALO_OK;
    char reason[MPI_MAX_ERROR_STRING] = "an unknown error";
    int length;
    (void)MPI_Error_string(code, reason, &length);
    return HALO_FAIL(HALO_ERR_TRANSPORT, "%.*s failed: %s", (int)strcspn(call, "("), call, reason);
}

static bool has_world(void) {
    int started = 0;
    (void)MPI_Initialized(&started);
    return started;
}

#ifdef MPI_SESSION_NULL
static bool is_of_session(MPI_Comm comm) {
    return comm && comm != MPI_COMM_NULL && comm != MPI_COMM_WORLD && comm != MPI_COMM_SELF;
}

/* A session with no communicators begins and ends without the other ranks. */
static halo_status ask_session(int *rank, int *size) {
    MPI_Session session;
    MPI_Group job = MPI_GROUP_NULL;
    HALO_TRY(HALO_MPI(MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session)));
    halo_status status = HALO_MPI(MPI_Group_from_session_pset(session, "mpi://WORLD", &job));
    if (status == HALO_OK) status = HALO_MPI(MPI_Group_rank(job, rank));
    if (status == HALO_OK) status = HALO_MPI(MPI_Group_size(job, size));
    if (job != MPI_GROUP_NULL) (void)MPI_Group_free(&job);
    (void)MPI_Session_finalize(&session);
    return status;
}
#else
static bool is_of_session(MPI_Comm comm) {
    return (void)comm, false;
}
#endif

bool halo_mpi_alive(void) {
    if (halo_is_forked_child()) return false;
    int finalised = 0;
    if (!has_world()) return atomic_load(&in_session);
    (void)MPI_Finalized(&finalised);
    return !finalised;
}

halo_status halo_mpi_require(void) {
    HALO_TRY(halo_fork_require_parent());
    return halo_mpi_alive() ? HALO_OK : HALO_FAIL(HALO_ERR_STATE, "MPI is not initialised, or is already finalised");
}

halo_status halo_mpi_require_for(MPI_Comm comm) {
    if (!has_world()) {
        if (!is_of_session(comm)) return HALO_FAIL(HALO_ERR_STATE, "MPI is not initialised, or is already finalised");
        atomic_store(&in_session, true);
    }
    return halo_mpi_require();
}

bool halo_mpi_has_threads(void) {
    int level;
    return has_world() && MPI_Query_thread(&level) == MPI_SUCCESS && level == MPI_THREAD_MULTIPLE;
}

halo_status halo_mpi_job(int *rank, int *size) {
#ifdef MPI_SESSION_NULL
    if (!has_world()) return ask_session(rank, size);
#endif
    HALO_TRY(HALO_MPI(MPI_Comm_rank(MPI_COMM_WORLD, rank)));
    return HALO_MPI(MPI_Comm_size(MPI_COMM_WORLD, size));
}

int halo_mpi_tag_limit(MPI_Comm comm, int otherwise) {
    int *limit, known = 0;
    /* Open MPI leaves the attribute off a communicator that was split. */
    const int code = MPI_Comm_get_attr(has_world() ? MPI_COMM_WORLD : comm, MPI_TAG_UB, &limit, &known);
    return code == MPI_SUCCESS && known ? *limit : otherwise;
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
    if (!has_world() || atomic_exchange(&watched, true)) return HALO_OK;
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
