! What Fortran adds to an exchange. The ways take turns, so that drift hits all alike; each figure is a median.
program overhead
    use, intrinsic :: iso_c_binding, only: c_int, c_ptr
    use, intrinsic :: iso_fortran_env, only: int64, real64
    use halo_f08
    use harness, only: begin_tests, ctx, end_tests, nranks, rank
    implicit none

    interface
        integer(c_int) function exchange_from_c(plan, count) bind(C)
            import :: c_int, c_ptr
            type(c_ptr), value :: plan
            integer(c_int), value :: count
        end function exchange_from_c
    end interface

    integer, parameter :: from_c = 1, from_fortran = 2, with_array = 3, update = 4, rounds = 201, batch = 200

    call begin_tests()
    if (rank == 0) print "(a)", "microseconds:  block          C    Fortran with array     update"
    call compare(16)
    call compare(128)
    call compare(512)
    call end_tests()

contains

    subroutine compare(n)
        integer, intent(in) :: n
        real(real64), allocatable, target :: u(:, :)
        real(real64) :: times(rounds, update)
        type(halo_grid) :: grid
        type(halo_plan) :: plan
        integer :: round, way

        allocate (u(-1:n + 2, -1:n + 2), source=1.0_real64)
        call halo_grid_create(grid, ctx, cells=[n, n * nranks], periodic=[.true., .true.], ranks=[1, nranks])
        call halo_plan_create(plan, ctx)
        call halo_plan_add_field(plan, grid, u, width=2)
        call halo_plan_commit(plan, options="timeout=0")
        do round = 1, rounds
            do way = from_c, update
                times(round, way) = microseconds(way, grid, plan, u)
            end do
        end do
        if (rank == 0) print "(i14, ' x ', i3, 4f11.3)", n, n, (median(times(:, way)), way = from_c, update)
        call halo_plan_destroy(plan)
        call halo_grid_destroy(grid)
    end subroutine compare

    real(real64) function microseconds(way, grid, plan, u)
        integer, intent(in) :: way
        type(halo_grid), intent(in) :: grid
        type(halo_plan), intent(in) :: plan
        real(real64), intent(inout), target :: u(:, :)
        integer(int64) :: begin, now, rate
        integer :: i

        call system_clock(begin, rate)
        if (way == from_c) then
            if (exchange_from_c(plan%handle, batch) /= HALO_OK) error stop "the exchange from C failed"
        else
            do i = 1, batch
                if (way == from_fortran) call halo_plan_exchange(plan)
                if (way == with_array) call halo_plan_exchange(plan, u)
                if (way == update) call halo_grid_update(grid, u, width=2)
            end do
        end if
        call system_clock(now)
        microseconds = 1e6_real64 * real(now - begin, real64) / real(rate * batch, real64)
    end function microseconds

    real(real64) function median(values)
        real(real64), intent(in) :: values(:)
        integer :: i
        median = minval(values, mask=[(2 * count(values <= values(i)) > size(values), i = 1, size(values))])
    end function median
end program overhead
