! Messages as a compiler without descriptors has them: views, and integer handles. For two ranks.
! allow(C131)
module mpi_names
    implicit none
    ! allow(OB201)
    include "mpif.h"
end module mpi_names

program views
    use, intrinsic :: iso_c_binding, only: c_loc
    use halo_f08
    use mpi_names
    implicit none
    type(halo_context) :: ctx
    type(halo_request) :: requests(2)
    type(halo_view) :: odd, even
    integer, target, volatile :: a(8)
    integer :: rank, other, ierror, i, status(MPI_STATUS_SIZE), statuses(MPI_STATUS_SIZE, 2)
    logical :: done

    call MPI_Init(ierror)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
    other = 1 - rank
    call halo_context_create(ctx, MPI_COMM_WORLD)
    odd = halo_view_slice(halo_view_dense(c_loc(a), HALO_TYPE_I32, [8]), 1, 1, 4, step=2)
    even = halo_view_slice(halo_view_dense(c_loc(a), HALO_TYPE_I32, [8]), 1, 2, 4, step=2)

    a = [(10 * rank + i, i = 1, 8)]
    call halo_message_irecv(ctx, even, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, requests(2))
    call halo_message_isend(ctx, odd, other, 5, MPI_COMM_WORLD, requests(1), count=3)
    call halo_request_wait_all(requests, statuses)
    if (any(a(2::2) /= [10 * other + [1, 3, 5], 10 * rank + 8]) .or. statuses(MPI_TAG, 2) /= 5) error stop "messages"

    call halo_message_iallreduce(ctx, odd, even, MPI_SUM, MPI_COMM_WORLD, requests(1))
    done = .false.
    do while (.not. done)
        call halo_request_test(requests(1), done)
    end do
    if (any(a(2::2) /= [12, 16, 20, 24])) error stop "allreduce"

    call halo_message_sendrecv(ctx, odd, other, 1, even, other, 1, MPI_COMM_WORLD, status)
    call halo_view_copy(ctx, odd, even)
    if (any(a(1::2) /= 10 * other + [1, 3, 5, 7]) .or. status(MPI_SOURCE) /= other) error stop "sendrecv"

    call halo_message_bcast(ctx, odd, 0, MPI_COMM_WORLD)
    if (any(a(1::2) /= [11, 13, 15, 17])) error stop "bcast"
    call halo_context_destroy(ctx)
    call MPI_Finalize(ierror)
end program views
