! Arrays that are passed to start, finish, exchange and update. None has the target attribute unless it must.
module test_passing
    use, intrinsic :: iso_fortran_env, only: int64, real64
    use halo_f08
    use harness
    implicit none
    private
    public :: run_passing

    type :: cell
        real(real64) :: energy, rho
    end type cell

contains

    subroutine run_passing()
        call other_arrays()
        call ghosts_change_under_the_optimiser()
        call faces_in_array_element_order()
        call wrong_arrays()
        call freed_array()
        call rebinding()
        call swapping()
        call updates()
        call allocated_by_assignment()
    end subroutine run_passing

    subroutine other_arrays()
        real(real64), allocatable :: model(:, :), t(:, :), q(:, :, :)
        type(cell), allocatable :: cells(:, :), more(:, :)
        type(halo_plan) :: plan
        logical :: done

        allocate (model(nx + 4, ny + 4), t(-1:nx + 2, -1:ny + 2), q(2, nx + 2, ny + 2))
        allocate (cells(nx + 2, ny + 2), more(nx + 2, ny + 2))
        call halo_plan_create(plan, ctx)
        call halo_plan_add_field(plan, grid, model, width=2)
        call halo_plan_add_field(plan, grid, q(1:1, :, :), width=1, axes=[2, 3])
        call halo_plan_add_field(plan, grid, more(:, :)%energy, width=1)
        call halo_plan_commit(plan)
        deallocate (model, more)

        t(:, :) = before(2)
        q(1, :, :) = before(1)
        q(2, :, :) = before(1)
        cells%energy = 3
        cells%rho = before(1)
        ! Without the colons, gfortran would shift `cells` at each call.
        call halo_plan_start(plan, t, q(2:2, :, :), cells(:, :)%rho)
        done = .false.
        do while (.not. done)
            call halo_plan_test(plan, done)
        end do
        call halo_plan_finish(plan, t, q(2:2, :, :), cells(:, :)%rho)
        call check(all(t == after(2)) .and. all(lbound(t) == -1), "another array at start")
        call check(all(q(2, :, :) == after(1)) .and. all(q(1, :, :) == before(1)), "another section at start")
        call check(all(cells%rho == after(1)) .and. all(cells%energy == 3), "another component at start")
        call halo_plan_destroy(plan)
    end subroutine other_arrays

    subroutine ghosts_change_under_the_optimiser()
        real(real64) :: ring(2)
        type(halo_plan) :: plan

        call halo_plan_create(plan, ctx)
        call halo_plan_add_send(plan, ring(1), right)
        call halo_plan_add_recv(plan, ring(2), left)
        call halo_plan_commit(plan)
        call check(sum_of_ghosts(plan, ring) == 6 + 3 * left, "a ghost that the compiler could keep in a register")
        call halo_plan_destroy(plan)
    end subroutine ghosts_change_under_the_optimiser

    ! The compiler may assume that nothing reaches a dummy argument except the calls that it is passed to.
    real(real64) function sum_of_ghosts(plan, ring) result(total)
        type(halo_plan), intent(in) :: plan
        real(real64), intent(inout) :: ring(2)
        integer :: step
        total = 0
        do step = 1, 3
            ring = [step + rank, 0]
            call halo_plan_start(plan, ring)
            call halo_plan_finish(plan, ring)
            total = total + ring(2)
        end do
    end function sum_of_ghosts

    subroutine faces_in_array_element_order()
        integer :: u(4, 6), v(3, 2), line(6), i
        type(cell) :: records(2, 2), received(4)
        type(halo_plan) :: plan

        u = reshape([(100 * rank + i, i = 1, 24)], shape(u))
        records = reshape([(cell(i, rank), i = 1, 4)], [2, 2])
        call halo_plan_create(plan, ctx)
        call halo_plan_add_send(plan, u(2:3, 1:5:2), right, tag=3)
        call halo_plan_add_recv(plan, v, left, tag=3)
        call halo_plan_add_send(plan, u(4:3:-1, 4:6), peer=left)
        call halo_plan_add_recv(plan, line, peer=right)
        call halo_plan_add_send(plan, records, right, 9)
        call halo_plan_add_recv(plan, received, left, 9)
        call halo_plan_add_recv(plan, u(1, :), MPI_PROC_NULL)
        call halo_plan_commit(plan)
        ! u stands for its three faces.
        call halo_plan_exchange(plan, u, v, line, records, received)
        call check(all(reshape(v, [6]) == 100 * left + [2, 3, 10, 11, 18, 19]), "a 2 by 3 face into a 3 by 2 one")
        call check(all(line == 100 * right + [16, 15, 20, 19, 24, 23]), "a reversed face into a line")
        call check(all(received%energy == [1, 2, 3, 4] .and. received%rho == left), "a face of records")
        call halo_plan_destroy(plan)
    end subroutine faces_in_array_element_order

    subroutine wrong_arrays()
        real(real64), target :: t(nx + 2, ny + 2), u(nx + 2, ny + 2), copy(nx + 2, ny + 2), big(nx + 3, ny + 2)
        real(real64), target :: pool((nx + 3) * (ny + 3))
        real(real64), pointer :: reshaped(:, :)
        integer(int64) :: other_type(nx + 2, ny + 2)
        type(halo_plan) :: plan
        character(len=400) :: errmsg
        integer :: stat

        t = before(1)
        u = before(1)
        reshaped(1:nx + 2, 1:ny + 2) => pool
        call halo_plan_create(plan, ctx)
        call halo_plan_add_field(plan, grid, t, width=1)
        call halo_plan_add_field(plan, grid, reshaped, width=1)
        call halo_plan_commit(plan)
        reshaped(1:nx + 3, 1:ny + 3) => pool
        call halo_plan_start(plan, t, reshaped, stat=stat, errmsg=errmsg)
        call check_failure(stat, errmsg, HALO_ERR_ARGUMENT, "is not laid out like field 2")
        call halo_plan_start(plan, t, stat=stat, errmsg=errmsg)
        call check_failure(stat, errmsg, HALO_ERR_ARGUMENT, "no array was given for field 2")
        call halo_plan_start(plan, t, u, copy, stat=stat, errmsg=errmsg)
        call check_failure(stat, errmsg, HALO_ERR_ARGUMENT, "array 3 is one too many")
        call halo_plan_start(plan, big(2:, :), u, stat=stat, errmsg=errmsg)
        call check_failure(stat, errmsg, HALO_ERR_ARGUMENT, "is not laid out like field 1")
        call halo_plan_exchange(plan, t, other_type, stat=stat, errmsg=errmsg)
        call check_failure(stat, errmsg, HALO_ERR_ARGUMENT, "halo_plan_exchange: array 2 (8-byte integer")
        call halo_plan_start(plan, stream=1.5, stat=stat, errmsg=errmsg)
        call check_failure(stat, errmsg, HALO_ERR_ARGUMENT, "`stream`")

        call halo_plan_start(plan, t, u)
        call halo_plan_start(plan, t, copy, stat=stat)
        call check(stat == HALO_ERR_STATE, "a second start")
        call halo_plan_finish(plan, t, copy, stat=stat, errmsg=errmsg)
        call check_failure(stat, errmsg, HALO_ERR_ARGUMENT, "pass the same arrays as to start")
        call halo_plan_finish(plan, t, u)
        call check(all(t == after(1) .and. u == after(1)), "refusals leave the plan as it was")
        call halo_plan_destroy(plan)
    end subroutine wrong_arrays

    subroutine freed_array()
        real(real64), allocatable :: t(:, :), u(:, :), unused(:, :)
        type(halo_plan) :: plan
        character(len=400) :: errmsg
        integer :: stat

        allocate (t, u, source=before(1))
        call halo_plan_create(plan, ctx)
        call halo_plan_add_field(plan, grid, t, width=1)
        call halo_plan_add_field(plan, grid, u, width=1)
        call halo_plan_start(plan, t, u, stat=stat, errmsg=errmsg)
        call check_failure(stat, errmsg, HALO_ERR_STATE, "halo_plan_start: the plan is not committed")
        call halo_plan_commit(plan)
        call halo_plan_exchange(plan, t, u, unused)
        call check(all(t == after(1) .and. u == after(1)), "an array that is neither allocated nor in the plan")
        deallocate (u)
        call halo_plan_exchange(plan, t, u, stat=stat, errmsg=errmsg)
        call check_failure(stat, errmsg, HALO_ERR_ARGUMENT, "field 2")
        call halo_plan_destroy(plan)
    end subroutine freed_array

    subroutine rebinding()
        real(real64), target :: old(2, nx + 2, ny + 2), new(2, nx + 2, ny + 2), third(2, nx + 2, ny + 2)
        type(halo_plan) :: plan
        type(halo_field) :: field
        integer :: count, stat

        old = spread(before(1), 1, 2)
        new = old
        third = old
        call halo_plan_create(plan, ctx)
        call halo_plan_add_field(plan, grid, old(1, :, :), width=1)
        call halo_plan_add_field(plan, grid, old(2:, :, :), width=1, axes=[2, 3])
        call halo_plan_commit(plan)
        call halo_plan_rebind_array(plan, from=old, to=new(:, 2:, :), stat=stat)
        call check(stat == HALO_ERR_ARGUMENT, "rebinding to an array of another shape")
        call halo_plan_rebind_array(plan, from=old, to=new)
        call halo_plan_exchange(plan, new)
        call check(all(new == spread(after(1), 1, 2)) .and. all(old == third), "halo_plan_rebind_array")

        call halo_plan_field_count(plan, count)
        call halo_plan_field(plan, count, field)
        call halo_field_rebind(field, third(1:1, :, :))
        call halo_plan_exchange(plan)
        call check(all(third(1, :, :) == after(1) .and. third(2, :, :) == before(1)), "halo_field_rebind")
        call halo_plan_destroy(plan)
    end subroutine rebinding

    subroutine swapping()
        integer, target :: a(2), b(2)
        type(halo_plan) :: plan
        integer :: stat

        a = [1, 0]
        b = [2, 0]
        call halo_plan_create(plan, ctx)
        call halo_plan_add_send(plan, a(1:1), right)
        call halo_plan_add_recv(plan, b(2:2), left)
        call halo_plan_commit(plan)
        call halo_plan_rebind_arrays(plan, [halo_view_of(a), halo_view_of(b)], [halo_view_of(b)], stat=stat)
        call check(stat == HALO_ERR_ARGUMENT, "lists of different lengths")
        call halo_plan_rebind_arrays(plan, [halo_view_of(a), halo_view_of(b)], [halo_view_of(b), halo_view_of(a)])
        call halo_plan_start(plan)
        call halo_plan_finish(plan, b(1:1), a(2:2))
        call check(all(a == [1, 2]) .and. all(b == [2, 0]), "halo_plan_rebind_arrays")
        call halo_plan_rebind_array(plan, a, b)
        call halo_plan_rebind_array(plan, b, a, stat=stat)
        call check(stat == HALO_ERR_ARGUMENT, "a swap in two calls")
        call halo_plan_destroy(plan)
    end subroutine swapping

    ! The last rank changes its layout when the others do not.
    subroutine updates()
        real(real64), allocatable :: scratch(:, :), levels(:, :, :)
        type(cell) :: cells(nx + 2, ny + 2)
        integer :: numbers(nx + 2, ny + 2), round, width, step

        do round = 1, 6
            width = 1 + mod(round, 2)
            step = merge(round, 1, rank == nranks - 1)
            allocate (scratch(step * (nx + 2 * width), ny + 2 * width), source=0.0_real64)
            scratch(::step, :) = before(width)
            call halo_grid_update(grid, scratch(::step, :), width=width)
            call check(all(scratch(::step, :) == after(width)), "an update of a temporary")
            deallocate (scratch)
        end do
        cells%rho = before(1)
        numbers = nint(before(1))
        allocate (levels, source=spread(before(1), 3, 4))
        call halo_grid_update(grid, cells%rho, numbers, levels, width=1)
        call check(all(cells%rho == after(1) .and. numbers == nint(after(1))) .and. &
                   all(levels == spread(after(1), 3, 4)), "an update of several arrays")
    end subroutine updates

    ! gfortran 12 gives these arrays strides of zero.
    subroutine allocated_by_assignment()
        real(real64), allocatable, save :: levels(:, :, :)
        integer, allocatable, save :: widths(:)
        real(real64) :: level(nx + 4, ny + 4)
        integer :: wanted(3)

        wanted = [2, 0, 1]
        widths = pack(wanted, wanted > 0)
        level = before(2)
        levels = spread(level(:, 2:ny + 3), 3, 2)
        call halo_grid_update(grid, levels, width=widths)
        associate (full => spread(after(2), 3, 2))
            call check(all(levels == full(:, 2:ny + 3, :)), "an array that an assignment allocated")
        end associate
    end subroutine allocated_by_assignment
end module test_passing
