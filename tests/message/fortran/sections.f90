! Sections in messages and collectives, blocking and not. For two ranks.
module own_operation
    use, intrinsic :: iso_c_binding, only: c_f_pointer, c_ptr
    use mpi_f08, only: MPI_Datatype, MPI_INTEGER, operator(/=)
    implicit none
    private
    public :: append_digits
contains
    subroutine append_digits(invec, inoutvec, len, datatype)
        type(c_ptr), value :: invec, inoutvec
        ! MPI's interface for an operation gives these no intent.
        ! allow(C061)
        integer :: len
        ! allow(C061)
        type(MPI_Datatype) :: datatype
        integer, pointer :: first(:), second(:)
        if (datatype /= MPI_INTEGER) error stop "the operation was given another datatype"
        call c_f_pointer(invec, first, [len])
        call c_f_pointer(inoutvec, second, [len])
        second = 1000 * first + second
    end subroutine append_digits
end module own_operation

program sections
    use halo_f08
    use mpi_f08
    use own_operation, only: append_digits
    implicit none
    type :: cell
        double precision :: rho
        integer :: id
    end type cell
    type(halo_context) :: ctx
    type(halo_request) :: request
    type(MPI_Comm) :: comm
    integer, asynchronous :: a(4, 6), b(4, 6)
    integer :: rank, other, expected(4, 6), form

    call MPI_Init()
    comm = MPI_COMM_WORLD
    call MPI_Comm_rank(comm, rank)
    other = 1 - rank
    call halo_context_create(ctx, comm, options="log=off")
    call messages()
    call components()
    do form = 1, 2
        call shares(blocking=form == 1)
        call reductions(blocking=form == 1)
    end do
    call mistakes()
    call halo_context_destroy(ctx)
    call MPI_Finalize()

contains

    pure function of(owner)
        integer, intent(in) :: owner
        integer :: of(4, 6), i
        of = reshape([(100 * owner + i, i = 1, 24)], shape(of))
    end function of

    subroutine check(holds, what)
        logical, intent(in) :: holds
        character(len=*), intent(in) :: what
        if (.not. holds) error stop what
    end subroutine check

    ! Compares all of `b`, and starts afresh.
    subroutine compare(what)
        character(len=*), intent(in) :: what
        call halo_request_wait(request)
        call check(all(b == expected), what)
        call reset()
    end subroutine compare

    subroutine reset()
        a = of(rank)
        b = -1
        expected = -1
    end subroutine reset

    subroutine messages()
        type(halo_request) :: requests(3)
        type(MPI_Status) :: statuses(2), status
        type(MPI_Datatype) :: every_other
        integer :: count, plain(4)
        logical :: done

        call reset()
        call halo_message_irecv(ctx, b(1:3:2, 6:5:-1), MPI_ANY_SOURCE, MPI_ANY_TAG, comm, requests(1))
        call halo_message_isend(ctx, a(2:3, 2:4:2), other, 7, comm, requests(3), count=3)
        call halo_request_wait_all(requests(1:3:2), statuses)
        call MPI_Get_count(statuses(1), MPI_INTEGER, count)
        call check(count == 3 .and. statuses(1)%MPI_TAG == 7 .and. statuses(1)%MPI_SOURCE == other, "the status")
        expected(1:3:2, 6) = 100 * other + [6, 7]
        expected(1, 5) = 100 * other + 14
        call compare("3 of a 2x2 section")

        call halo_message_isend(ctx, a(4:1:-3, 1:2), other, 0, comm%MPI_VAL, request)
        call MPI_Recv(plain, 4, MPI_INTEGER, other, 0, comm, status)
        done = .false.
        do while (.not. done)
            call halo_request_test(request, done, MPI_STATUS_IGNORE)
        end do
        call check(all(plain == 100 * other + [4, 1, 8, 5]), "to a plain receive")

        call MPI_Type_vector(2, 1, 2, MPI_INTEGER, every_other)
        call MPI_Type_commit(every_other)
        call halo_message_sendrecv(ctx, a(2, :), other, 0, b(3, :), other, 0, comm, send_count=4, recv_count=2, &
                                   recv_datatype=every_other)
        call MPI_Type_free(every_other)
        expected(3, [1, 3, 4, 6]) = 100 * other + [2, 6, 10, 14]
        call compare("a derived datatype")

        call halo_view_copy(ctx, b(2, :), a(1:3, 1:6:5))
        expected(2, :) = 100 * rank + [1, 2, 3, 21, 22, 23]
        call compare("a copy")
    end subroutine messages

    subroutine components()
        type(cell), asynchronous :: mine(4), theirs(4)
        type(halo_request) :: requests(2)
        integer :: i
        mine = [(cell(rank + 0.5d0 * i, i), i = 1, 4)]
        theirs = cell(-1, -1)
        call halo_message_irecv(ctx, theirs%rho, other, 0, comm, request)
        call halo_message_send(ctx, mine%rho, other, 0, comm)
        call halo_request_wait(request)
        call check(all(nint(2 * theirs%rho) == 2 * other + [1, 2, 3, 4]) .and. all(theirs%id == -1), "a component")

        call halo_message_isend(ctx, mine(4:1:-1), other, 0, comm, requests(1), count=2)
        call halo_message_irecv(ctx, theirs(1:4:2), other, 0, comm, requests(2))
        call halo_request_wait_all(requests, MPI_STATUSES_IGNORE)
        call check(all(theirs%id == [4, -1, 3, -1]), "a count of records")
    end subroutine components

    subroutine shares(blocking)
        logical, intent(in) :: blocking
        if (blocking) call halo_message_gather(ctx, a(1, 1:5:2), b(1:3:2, 2:6:2), 1, comm)
        if (.not. blocking) call halo_message_igather(ctx, a(1, 1:5:2), b(1:3:2, 2:6:2), 1, comm, request)
        if (rank == 1) expected(1:3:2, 2:6:2) = reshape([1, 9, 17, 101, 109, 117], [2, 3])
        call compare("a 2x3 section gathered from two ranks")

        if (blocking) call halo_message_scatter(ctx, a(1:3:2, 1:3), b(4, 4:), 0, comm)
        if (.not. blocking) call halo_message_iscatter(ctx, a(1:3:2, 1:3), b(4, 4:), 0, comm, request)
        expected(4, 4:) = 6 * rank + [1, 3, 5]
        call compare("scatter")

        if (blocking) call halo_message_alltoall(ctx, a(1, :), b(1:2, 1:3), comm)
        if (.not. blocking) call halo_message_ialltoall(ctx, a(1, :), b(1:2, 1:3), comm, request)
        expected(1:2, 1:3) = 12 * rank + reshape([1, 5, 9, 101, 105, 109], [2, 3])
        call compare("alltoall")

        if (rank == 0) b(2, ::2) = [7, 8, 9]
        if (blocking) call halo_message_bcast(ctx, b(2, ::2), 0, comm)
        if (.not. blocking) call halo_message_ibcast(ctx, b(2, ::2), 0, comm, request)
        expected(2, ::2) = [7, 8, 9]
        call compare("bcast")
    end subroutine shares

    subroutine reductions(blocking)
        logical, intent(in) :: blocking
        type(MPI_Op) :: op
        call MPI_Op_create(append_digits, .false., op)
        if (blocking) call halo_message_reduce(ctx, a(1, :2), b(2, 5:), op, 0, comm, datatype=MPI_INTEGER)
        if (.not. blocking) call halo_message_ireduce(ctx, a(1, :2), b(2, 5:), op, 0, comm, request, &
                                                      datatype=MPI_INTEGER)
        if (rank == 0) expected(2, 5:) = [1101, 5105]
        call compare("an operation of the program's")
        call MPI_Op_free(op)

        if (blocking) call halo_message_allreduce(ctx, MPI_IN_PLACE, b(::3, ::2), MPI_SUM, comm)
        if (.not. blocking) call halo_message_iallreduce(ctx, recv=b(::3, ::2), op=MPI_SUM, comm=comm, request=request)
        expected(::3, ::2) = -2
        call compare("in place")
    end subroutine reductions

    subroutine mistakes()
        character(len=200) :: errmsg
        integer :: stat
        call halo_message_send(ctx, a(1, :), other, 0, comm, count=7, stat=stat, errmsg=errmsg)
        call check(stat == HALO_ERR_ARGUMENT .and. index(errmsg, "7 items") > 0, "too large a count")
        if (rank == 0) call halo_message_bcast(ctx, b, 0, comm, count=2.5, stat=stat, errmsg=errmsg)
        if (rank == 1) call halo_message_bcast(ctx, b, 0, comm, stat=stat, errmsg=errmsg)
        call check(stat == HALO_ERR_ARGUMENT .and. index(errmsg, "on rank 0: `count` must be of type integer") > 0, &
                   "one rank's mistake")
        call halo_message_ibcast(ctx, b, 0, comm, request, count=[1, 2], stat=stat, errmsg=errmsg)
        call check(stat == HALO_ERR_ARGUMENT .and. index(errmsg, "must be one integer") > 0, "a nonblocking mistake")
        ! That mistake is not kept for the next collective.
        call halo_message_allreduce(ctx, recv=stat, op=MPI_MAX, comm=comm)
        call halo_message_irecv(ctx, b(1, :), other, 9, comm, request)
        call halo_request_cancel(request)
        call compare("a cancelled receive")
    end subroutine mistakes
end program sections
