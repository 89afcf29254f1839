! Times the round trip of buf(1:1024,1:1024) within buf(0:1025,0:1025) between two ranks, in four ways that take
! turns. The one argument is the number of rounds, 51 unless given.
program pingpong
    use, intrinsic :: iso_fortran_env, only: real64
    use halo_f08
    use mpi_f08
    implicit none
    integer, parameter :: n = 1024, by_section = 1, by_datatype = 2, by_message = 3, by_plan = 4, trips = 4
    character(len=*), parameter :: names(4) = ["mpi_f08, section ", "mpi_f08, subarray", "halo, message    ", &
                                               "halo, plan       "]
    integer, target, save :: buf(0:n + 1, 0:n + 1)
    type(halo_context) :: ctx
    type(halo_plan) :: plans(0:1) ! by the rank that sends
    type(MPI_Datatype) :: subarray
    real(real64), allocatable :: seconds(:, :)
    character(len=16) :: argument
    integer :: rank, nranks, rounds, round, way, sender, stat

    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call MPI_Comm_size(MPI_COMM_WORLD, nranks)
    argument = "51"
    if (command_argument_count() > 0) call get_command_argument(1, argument)
    read (argument, *, iostat=stat) rounds
    if (stat /= 0) rounds = 0
    if (nranks /= 2 .or. rounds < 1) error stop "usage: mpirun -n 2 fortran_pingpong [ROUNDS]"

    call halo_context_create(ctx, MPI_COMM_WORLD)
    call MPI_Type_create_subarray(2, shape(buf), [n, n], [1, 1], MPI_ORDER_FORTRAN, MPI_INTEGER, subarray)
    call MPI_Type_commit(subarray)
    do sender = 0, 1
        call halo_plan_create(plans(sender), ctx)
        if (rank == sender) call halo_plan_add_send(plans(sender), buf(1:n, 1:n), 1 - rank)
        if (rank /= sender) call halo_plan_add_recv(plans(sender), buf(1:n, 1:n), 1 - rank)
        call halo_plan_commit(plans(sender))
    end do

    allocate (seconds(rounds, size(names)))
    do round = 1, rounds
        do way = 1, size(names)
            call verify_trip(way, round * size(names) + way)
            seconds(round, way) = time_trips(way)
        end do
    end do
    do way = 1, size(names)
        if (rank == 0) print "(a, f8.3, a, f6.2, a)", names(way), 1e3 * median(seconds(:, way)), " ms a round trip,", &
            median(seconds(:, by_section)) / median(seconds(:, way)), " times the speed of the first"
    end do

    do sender = 0, 1
        call halo_plan_destroy(plans(sender))
    end do
    call MPI_Type_free(subarray)
    call halo_context_destroy(ctx)
    call MPI_Finalize()

contains

    subroutine move(how, from)
        integer, intent(in) :: how, from
        select case (how)
        case (by_section)
            if (rank == from) call MPI_Send(buf(1:n, 1:n), n * n, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD)
            if (rank /= from) call MPI_Recv(buf(1:n, 1:n), n * n, MPI_INTEGER, from, 0, MPI_COMM_WORLD, &
                                            MPI_STATUS_IGNORE)
        case (by_datatype)
            if (rank == from) call MPI_Send(buf, 1, subarray, 1 - rank, 0, MPI_COMM_WORLD)
            if (rank /= from) call MPI_Recv(buf, 1, subarray, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
        case (by_message)
            if (rank == from) call halo_message_send(ctx, buf(1:n, 1:n), 1 - rank, 0, MPI_COMM_WORLD)
            if (rank /= from) call halo_message_recv(ctx, buf(1:n, 1:n), from, 0, MPI_COMM_WORLD)
        case (by_plan)
            call halo_plan_exchange(plans(from))
        case default
            error stop "no such way to move"
        end select
    end subroutine move

    subroutine verify_trip(how, stamp)
        integer, intent(in) :: how, stamp
        integer :: from
        do from = 0, 1
            buf = -1
            if (rank == from) buf(1:n, 1:n) = stamp
            call move(how, from)
            if (any(buf(1:n, 1:n) /= stamp) .or. count(buf == -1) /= 4 * n + 4) error stop "wrong values arrived"
        end do
    end subroutine verify_trip

    real(real64) function time_trips(how)
        integer, intent(in) :: how
        integer :: trip
        call MPI_Barrier(MPI_COMM_WORLD)
        time_trips = MPI_Wtime()
        do trip = 1, trips
            call move(how, 0)
            call move(how, 1)
        end do
        time_trips = (MPI_Wtime() - time_trips) / trips
    end function time_trips

    pure real(real64) function median(values)
        real(real64), intent(in) :: values(:)
        integer :: i
        median = minval(values, mask=[(2 * count(values <= values(i)) >= size(values), i = 1, size(values))])
    end function median
end program pingpong
