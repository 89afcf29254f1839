/* The calls that complete requests. */
#include "fortran/shim/message.h"

#include "fortran/shim/error.h"
#include "fortran/shim/mpi_arguments.h"

#include <stdlib.h>

void halo_f08_request_test(halo_request **request, const halo_f08_descriptor *done, const halo_f08_descriptor *status,
                           HALO_F08_OUTCOME_PARAMETERS) {
    halo_f08_enter();
    const halo_f08_descriptor *statuses = halo_f08_read_statuses(status, 1);
    if (halo_f08_classify(done) != HALO_F08_LOGICAL || halo_f08_length(done) != 1 || done->elem_len > sizeof(int64_t))
        halo_f08_refuse("`done` must be one logical, of at most 64 bits");
    halo_status outcome = HALO_OK;
    if (!halo_f08_fault()) {
        MPI_Status received = {0};
        int complete = 0;
        outcome = halo_request_test(request, &complete, statuses ? &received : NULL);
        if (complete) halo_f08_store_status(&received, statuses, 0);
        halo_f08_store_at(done->base_addr, done->elem_len, complete);
    }
    halo_f08_settle("halo_request_test", outcome, stat, errmsg);
}

void halo_f08_request_wait(halo_request **request, const halo_f08_descriptor *status, HALO_F08_OUTCOME_PARAMETERS) {
    halo_f08_enter();
    const halo_f08_descriptor *statuses = halo_f08_read_statuses(status, 1);
    MPI_Status received = {0};
    const halo_status outcome =
        halo_f08_fault() ? HALO_ERR_ARGUMENT : halo_request_wait(request, statuses ? &received : NULL);
    if (halo_f08_has_status(outcome)) halo_f08_store_status(&received, statuses, 0);
    halo_f08_settle("halo_request_wait", outcome, stat, errmsg);
}

/* The requests may be a section, so C gets a dense copy. */
void halo_f08_request_wait_all(const halo_f08_descriptor *requests, const halo_f08_descriptor *statuses,
                               HALO_F08_OUTCOME_PARAMETERS) {
    halo_f08_enter();
    const int count = (int)halo_f08_length(requests);
    const halo_f08_descriptor *room = halo_f08_read_statuses(statuses, count);
    halo_request **handles = halo_f08_allocate(count * sizeof(halo_request *));
    MPI_Status *received = room ? halo_f08_allocate(count * sizeof *received) : NULL;
    halo_status outcome = HALO_OK;
    if (handles && !halo_f08_fault()) {
        for (int i = 0; i < count; i++) handles[i] = *(halo_request *const *)halo_f08_element(requests, i);
        outcome = halo_request_wait_all(count, handles, received);
        for (int i = 0; i < count; i++) {
            *(halo_request **)halo_f08_element(requests, i) = handles[i];
            if (received) halo_f08_store_status(&received[i], room, i);
        }
    }
    free(handles);
    free(received);
    halo_f08_settle("halo_request_wait_all", outcome, stat, errmsg);
}
