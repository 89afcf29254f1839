! Every call, with variables of default kind for all its numbers and logicals. It is built with several defaults, and
! runs on two ranks.
program kinds
    use, intrinsic :: iso_c_binding, only: c_associated, c_int, c_loc, c_ptr
    use halo_f08
    use mpi_f08, only: MPI_COMM_WORLD, MPI_Comm_rank, MPI_Finalize, MPI_Init, MPI_INTEGER4, MPI_MAX, MPI_SOURCE, &
        MPI_STATUS_SIZE, MPI_TAG
    implicit none
    type :: settings
        integer :: unused = 0, stat = -1, peer = 0
        logical :: wraps = .false.
    end type settings
    type(halo_context) :: ctx
    type(halo_grid) :: grid
    integer(c_int) :: mpi_rank
    integer :: comm, me, other, stat, zero = 0, one = 1, two = 2, host = HALO_MEMORY_HOST, order = HALO_ORDER_FORTRAN
    integer :: datatype = merge(HALO_TYPE_I64, HALO_TYPE_I32, storage_size(0) == 64)
    character(len=200) :: errmsg

    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, mpi_rank)
    me = mpi_rank
    other = 1 - me
    comm = MPI_COMM_WORLD%MPI_VAL
    stat = -1
    call halo_context_create(ctx, comm, "log=off, timeout=60", stat, errmsg)
    call ok("a context")
    call library()
    call grids()
    call views()
    call fields()
    call faces_and_lists()
    call messages()
    call collectives()
    call passed_on()
    call passed_on(stat)
    call ok("an optional stat")
    call halo_grid_destroy(grid, stat)
    call halo_context_destroy(ctx, stat)
    call ok("the end")
    call MPI_Finalize()

contains

    ! The next call must write the whole of `stat`.
    subroutine ok(what, holds)
        character(len=*), intent(in) :: what
        logical, intent(in), optional :: holds
        if (stat /= HALO_OK) error stop what // ": " // halo_last_error()
        stat = -1
        if (.not. present(holds)) return
        if (.not. holds) error stop what
    end subroutine ok

    subroutine library()
        character(len=:), allocatable :: text
        type(c_ptr) :: address
        integer :: status
        integer(c_int) :: answers(3)
        status = HALO_ERR_STATE
        call halo_option_describe(one, key=text, stat=stat)
        call ok("an option", len(text) > 0)
        call halo_context_describe(ctx, text, stat)
        text = halo_library_version() // halo_library_describe() // halo_status_name(status)
        call ok("texts", index(text, "HALO_ERR_STATE") > 0)
        answers = [halo_datatype_size(datatype), halo_error_count_from(zero), halo_option_count()]
        call halo_memory_alloc(ctx, 64, address, host, stat)
        call ok("numbers and memory", all(answers(:2) == [bit_size(0) / 8, 0]) .and. c_associated(address))
        call halo_memory_free(ctx, address, stat)
        call halo_collective_fail("no input")
        call halo_grid_create(grid, ctx, [4], stat=status)
        call ok("a failure", status == HALO_ERR_ARGUMENT)
    end subroutine library

    ! Leaves a grid with 2 by 2 cells on each rank, periodic on the first axis.
    subroutine grids()
        integer, parameter :: high = HALO_SIDE_HIGH, pivot = HALO_PIVOT_CORNER
        integer :: first(2), count(2), n
        logical :: periodic(3)
        call halo_grid_preview([4, 2], two, one, first, count, [.true., .false.], [2, 1], order, two, stat)
        call ok("a preview", all(first == [3, 1]) .and. all(count == 2))
        call halo_grid_create_ordered(grid, ctx, [4, 2], order, [.true., .false.], [2, 1], stat)
        call halo_grid_add_fold(grid, axis=two, side=high, along=one, pivot=pivot, stat=stat)
        call ok("a fold")
        call halo_grid_destroy(grid)
        call halo_grid_create_blocks(grid, ctx, [4], reshape([1, 2] + 2 * me, [1, 2]), reshape([1, 1], [1, 2]), &
                                     [.false.], stat)
        n = -1
        call halo_grid_block_count(grid, nblocks=n, stat=stat)
        call halo_grid_block(grid, block=two, first=first(:1))
        call ok("blocks", n == 2 .and. first(1) == 2 + 2 * me)
        call halo_grid_destroy(grid)
        periodic = [.true., .true., .false.]
        call halo_grid_create(grid, ctx, [4, 2], periodic(::2), [2 * me + 1, 1], [2, 2], stat=stat)
        n = -1
        call halo_grid_shape(grid, n, count, periodic(3:1:-2), stat)
        call ok("a shape", n == 2 .and. all(count == [4, 2]) .and. all(periodic .eqv. [.false., .true., .true.]))
#if DESCRIPTORS
        block
            type(settings) :: axes(2)
            call halo_grid_shape(grid, cells=axes%peer, periodic=axes%wraps, stat=stat)
            call ok("components", all(axes%peer == [4, 2]) .and. all(axes%wraps .eqv. [.true., .false.]))
            call halo_grid_preview([4, 2], two, one, first, count, axes%wraps, axes%peer / 2, stat=stat)
            call ok("components that are read", all(first == [3, 1]))
        end block
#endif
        n = -1
        call halo_grid_owner(grid, [3, 1], n, stat)
        call ok("an owner", n == 1)
    end subroutine grids

    subroutine views()
        integer, target :: a(3, 2), b(2, 3)
        type(halo_view) :: whole, turned, copy
        integer :: offset, bytes, i
        logical :: contiguous
        a = reshape([(i, i = 1, 6)], shape(a))
        whole = halo_view_dense(c_loc(a), datatype, shape(a), order, host, stat)
        call halo_view_span(halo_view_slice(whole, two, two, one, one, stat), offset, bytes, stat)
        call ok("a slice", offset == 0 .and. 8 * bytes == 3 * bit_size(0))
        turned = halo_view_permute(whole, [2, 1], stat)
        contiguous = .true.
        call halo_view_is_contiguous(turned, contiguous, stat)
        call ok("a permutation", .not. contiguous)
#if DESCRIPTORS
        copy = halo_view_of(b, host, stat)
#else
        copy = halo_view_dense(c_loc(b), datatype, shape(b))
#endif
        call halo_view_copy(ctx, copy, turned, stat=stat)
        call ok("a copy", all(b == transpose(a)))
    end subroutine views

    subroutine fields()
        integer, target, volatile :: u(0:3, 0:3, 2), v(0:3, 0:4), w(0:3, 0:4)
        type(halo_view) :: views(3)
        type(halo_plan) :: plan
        type(halo_field) :: field, edges
        integer, parameter :: box = HALO_STENCIL_BOX, low = HALO_SIDE_LOW, constant = HALO_WALL_CONSTANT
        integer, parameter :: shared = HALO_SHARED_OWNER, figure = HALO_STAT_EXCHANGES
        integer :: n, first(2, 4), count(2, 4)
        character(len=:), allocatable :: text
        logical :: done
        real :: least, most
        double precision :: mean

        u = me
        w = me
        views = [halo_view_dense(c_loc(u), datatype, shape(u)), halo_view_dense(c_loc(v), datatype, shape(v)), &
                 halo_view_dense(c_loc(w), datatype, shape(w))]
        call halo_plan_create(plan, ctx, stat)
        call halo_plan_set_name(plan, "kinds", stat)
        call halo_plan_add_field(plan, grid, views(1), one, stencil=box, axes=[1, 2], memory=host, stat=stat)
        call halo_plan_add_staggered(plan, grid, views(2), [.false., .true.], lo=[1, 1], hi=[1, 1], stencil=box, &
                                     memory=host, field=edges, stat=stat)
        call halo_plan_field(plan, one, field, stat)
        call halo_field_set_name(field, "u", stat)
        call halo_field_set_depth(field, one, stat=stat)
        call halo_field_add_direction(field, [1, 0], components=[2], stat=stat)
        call halo_field_set_wall_record(edges, two, low, 8, stat)
        call halo_field_set_wall(edges, two, low, constant, 9, stat)
        call halo_field_set_hole_record(field, 0, stat)
        call halo_field_set_hole(field, 0, stat)
        call halo_field_set_shared(edges, shared, stat)
        call halo_plan_set_vector(plan, [field, edges], stat)
        n = -1
        call halo_plan_field_count(plan, n, stat)
        call halo_plan_commit(plan, stat=stat)
        call ok("a commit", n == 2)
        call halo_field_interior(field, one, first(:, 1), count(:, 1), [0, 0], stat)
        n = -1
        call halo_field_rim(field, one, n, first, count, [0, 0], stat)
        call ok("a rim", n == 1 .and. all(first(:, 1) == [2, 1]))
        call halo_field_rebind(edges, views(2), stat)
        call halo_plan_rebind_arrays(plan, views(2:2), views(2:2), stat)
        call halo_plan_rebind_array(plan, views(2), views(3), stat)
        call halo_plan_start(plan, stat=stat)
        call ok("a start")
        done = .false.
        do while (.not. done)
            call halo_plan_test(plan, done, stat)
        end do
        call halo_plan_finish(plan, stat=stat)
        call ok("ghosts", all(u(3, 1, :) == [me, other]) .and. all(w(:, 0) == 9))
        call halo_plan_describe(plan, text, stat)
        call halo_plan_stat(plan, figure, mean, stat)
        call ok("a figure", mean == 1)
        call halo_plan_stat_summary(plan, figure, least, mean, most, stat)
        call ok("a summary", least == 1 .and. mean == 1 .and. most == 1)
        call halo_plan_destroy(plan, stat)
        call halo_grid_update(grid, views(1), width=one, stencil=box, memory=host, stat=stat)
        call ok("an update", all(u(0, 1, :) == other))
    end subroutine fields

    subroutine faces_and_lists()
        integer, target, volatile :: a(2, 4)
        type(halo_view) :: columns(4)
        type(halo_plan) :: plan
        type(halo_field) :: sent, received, list
        type(settings), allocatable :: held(:)
        integer, parameter :: sum = HALO_OP_SUM
        integer :: i, n

        a = me
        allocate (held, source=[settings(), settings(peer=other)])
        columns = [(halo_view_dense(c_loc(a(1, i)), datatype, [2]), i = 1, 4)]
        call halo_plan_create(plan, ctx)
        call halo_plan_add_send(plan, columns(1), held(2)%peer, two, host, sent, held(2)%stat)
        call halo_plan_add_recv(plan, columns(2), other, two, host, received, stat)
        call ok("components as arguments", all(held%stat == [-1, 0]) .and. all(held%peer == [0, other]))
        call halo_field_set_count(sent, one, stat)
        call halo_plan_add_list(plan, columns(3), list, one, host, stat)
        call halo_field_add_send(list, [1], other, one, stat)
        call halo_field_add_recv(list, [2], other, one, stat)
        call halo_plan_add_numbered(plan, columns(4), [me], [other], one, host, stat=stat)
        call halo_plan_commit(plan)
        call halo_plan_exchange(plan, stat=stat)
        call halo_field_count(received, n, stat)
        call ok("faces and lists", n == 1 .and. all(a(:, 2) == [other, me]) .and. all(a(2, 3:) == other))
        call halo_plan_destroy(plan)
        call halo_plan_create(plan, ctx)
        call halo_plan_set_reverse(plan, sum, stat)
        call halo_plan_fail(plan, "enough", n)
        call ok("a reversal", n == HALO_ERR_ARGUMENT)
        call halo_plan_destroy(plan)
    end subroutine faces_and_lists

    subroutine messages()
        integer, target, volatile :: a, b
        type(halo_view) :: out, in
        type(halo_request) :: requests(2)
        integer, parameter :: tag = 7
        integer :: status(MPI_STATUS_SIZE), statuses(MPI_STATUS_SIZE, 2)
        logical :: done

        a = me
        out = halo_view_dense(c_loc(a), datatype, [1])
        in = halo_view_dense(c_loc(b), datatype, [1])
        status = -1
        call halo_message_sendrecv(ctx, out, other, tag, in, other, tag, comm, status, send_count=one, stat=stat)
        call ok("sendrecv", b == other .and. status(MPI_SOURCE) == other .and. status(MPI_TAG) == tag)
        if (me == 0) call halo_message_send(ctx, out, other, tag, comm, one, stat=stat)
        if (me == 1) call halo_message_recv(ctx, in, other, tag, comm, status, one, stat=stat)
        call ok("a message")
        call halo_message_isend(ctx, out, other, tag, comm, requests(1), stat=stat)
        call halo_message_irecv(ctx, in, other, tag, comm, requests(2), stat=stat)
        call halo_request_wait_all(requests, statuses, stat)
        call ok("statuses", statuses(MPI_SOURCE, 2) == other .and. statuses(MPI_TAG, 2) == tag)
        call halo_message_irecv(ctx, in, other, one, comm, requests(1))
        call halo_request_cancel(requests(1), stat)
        done = .false.
        do while (.not. done)
            call halo_request_test(requests(1), done, status, stat)
        end do
        call ok("a cancelled receive")
    end subroutine messages

    subroutine collectives()
        integer(c_int), target, volatile :: a(2), b(2)
        type(halo_view) :: out, in
        type(halo_request) :: request
        integer :: max, item

        max = MPI_MAX%MPI_VAL
        item = MPI_INTEGER4%MPI_VAL
        a = mpi_rank
        out = halo_view_dense(c_loc(a), HALO_TYPE_I32, [2])
        in = halo_view_dense(c_loc(b), HALO_TYPE_I32, [2])
        call halo_message_reduce(ctx, out, in, max, one, comm, two, item, stat=stat)
        call halo_message_bcast(ctx, in, one, comm, stat=stat)
        call ok("a reduction", all(b == 1))
        call halo_message_allreduce(ctx, out, in, max, comm, stat=stat)
        call halo_message_gather(ctx, out, in, one, comm, one, stat=stat)
        call halo_message_scatter(ctx, out, in, one, comm, one, stat=stat)
        call halo_message_alltoall(ctx, out, in, comm, one, stat=stat)
        call ok("shares", all(b == [0, 1]))
        call halo_message_ireduce(ctx, out, in, max, one, comm, request, stat=stat)
        call halo_request_wait(request, stat=stat)
        call halo_message_ibcast(ctx, in, one, comm, request, stat=stat)
        call halo_request_wait(request)
        call halo_message_igather(ctx, out, in, one, comm, request, one, stat=stat)
        call halo_request_wait(request)
        call halo_message_iscatter(ctx, out, in, one, comm, request, one, stat=stat)
        call halo_request_wait(request)
        call halo_message_ialltoall(ctx, out, in, comm, request, one, stat=stat)
        call halo_request_wait(request)
#if DESCRIPTORS
        call halo_message_iallreduce(ctx, out, in, MPI_MAX, MPI_COMM_WORLD, request, datatype=MPI_INTEGER4, stat=stat)
#else
        call halo_message_iallreduce(ctx, out, in, max, comm, request, stat=stat)
#endif
        call halo_request_wait(request)
        call ok("nonblocking collectives", all(b == 1))
    end subroutine collectives

    ! A wrapper of the program's, whose optional arguments may be absent.
    subroutine passed_on(outcome, block, memory, hi, periodic, count)
        integer, intent(out), optional :: outcome
        integer, intent(in), optional :: block, memory, hi(:)
        logical, intent(out), optional :: periodic(:)
        integer, intent(out), optional :: count(:)
        integer, target :: u(4, 4)
        type(halo_view) :: view
        integer :: first(2)
        u = 0
        view = halo_view_dense(c_loc(u), datatype, shape(u), memory=memory, stat=outcome)
        call halo_grid_block(grid, block, first, count, stat=outcome)
        call halo_message_bcast(ctx, view, zero, comm, count=block, stat=outcome)
        call halo_grid_shape(grid, cells=count, periodic=periodic)
        call halo_grid_update(grid, view, lo=[1, 1], hi=hi, memory=memory, stat=outcome)
    end subroutine passed_on
end program kinds
