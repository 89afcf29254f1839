! Sections are exchanged where they lie, and nothing around them changes.
module test_sections
    use, intrinsic :: iso_fortran_env, only: int8, int16, int64, real32, real64
    use halo_f08
    use harness
    implicit none
    private
    public :: run_sections

    ! Its size is no multiple of that of `wave`.
    type :: cell
        real(real64) :: energy, rho
        complex(real64) :: wave
        integer :: id
    end type cell

contains

    subroutine run_sections()
        call strided_sections()
        call component_sections()
        call bounds_are_kept()
        call empty_blocks()
        call every_type()
        call rank_seven_with_axes()
        call widths_and_stencil()
    end subroutine run_sections

    ! Overwrites the stack and the heap, where a temporary would have been.
    recursive subroutine churn(depth)
        integer, intent(in) :: depth
        real(real64), volatile :: stack(512)
        real(real64), allocatable, volatile :: heap(:)
        allocate (heap((nx + 2) * (ny + 2)), source=1e30_real64)
        stack = heap(1)
        if (depth > 0) call churn(depth - 1)
    end subroutine churn

    subroutine run_apart(plan)
        type(halo_plan), intent(inout) :: plan
        call halo_plan_commit(plan)
        call churn(4)
        call halo_plan_start(plan)
        call churn(4)
        call halo_plan_finish(plan)
        call halo_plan_destroy(plan)
    end subroutine run_apart

    subroutine strided_sections()
        real(real64), target :: a(2 * (nx + 2), ny + 2), u(3, nx + 2, ny + 2), b(nx + 2, ny + 2)
        type(halo_plan) :: plan

        call halo_plan_create(plan, ctx)
        call halo_plan_add_field(plan, grid, a(1::2, :), width=1)
        call halo_plan_add_field(plan, grid, u(2, :, :), width=1)
        call halo_plan_add_field(plan, grid, b(nx + 2:1:-1, ny + 2:1:-1), width=1)
        ! Filled after the add, so that a copy made there would be stale.
        a = 5
        a(1::2, :) = before(1)
        u = 6
        u(2, :, :) = before(1)
        b(nx + 2:1:-1, ny + 2:1:-1) = before(1)
        call run_apart(plan)
        call check(all(a(1::2, :) == after(1)) .and. all(a(2::2, :) == 5), "a(1::2, :)")
        call check(all(u(2, :, :) == after(1)) .and. all(u(1:3:2, :, :) == 6), "u(2, :, :)")
        call check(all(b(nx + 2:1:-1, ny + 2:1:-1) == after(1)), "negative strides")
    end subroutine strided_sections

    subroutine component_sections()
        type(cell), target :: cells(nx + 2, ny + 2), others(nx + 2, ny + 2)
        real(real64), pointer :: energy(:, :)
        type(halo_plan) :: plan

        energy => others%energy
        call halo_plan_create(plan, ctx)
        call halo_plan_add_field(plan, grid, cells%rho, width=1)
        call halo_plan_add_field(plan, grid, cells(:, ny + 2:1:-1)%wave, width=1)
        call halo_plan_add_field(plan, grid, energy, width=1)
        cells = cell(1, 2, 3, 4)
        others = cells
        cells%rho = before(1)
        cells(:, ny + 2:1:-1)%wave = cmplx(before(1), -before(1), real64)
        others%energy = before(1)
        call run_apart(plan)
        call check(all(cells%rho == after(1)), "cells%rho")
        call check(all(cells(:, ny + 2:1:-1)%wave == cmplx(after(1), -after(1), real64)), "cells%wave")
        call check(all(others%energy == after(1)), "a pointer to a component")
        call check(all(cells%energy == 1 .and. cells%id == 4 .and. others%rho == 2), "the other components")
    end subroutine component_sections

    subroutine bounds_are_kept()
        real(real64), allocatable, target :: u(:, :)
        real(real64), pointer :: p(:, :)
        type(halo_plan) :: plan

        allocate (u(-1:nx + 2, 0:ny + 3), p(is - 1:is + nx, js - 1:js + ny))
        u(:, :) = before(2)
        p = before(1)
        call halo_plan_create(plan, ctx)
        call halo_plan_add_field(plan, grid, u, width=2)
        call halo_plan_add_field(plan, grid, p, width=1_int64)
        call run_apart(plan)
        call check(all(lbound(u) == [-1, 0]) .and. all(lbound(p) == [is - 1, js - 1]), "lower bounds")
        call check(all(u == after(2)) .and. all(p == after(1)), "arrays with lower bounds")
        deallocate (p)
    end subroutine bounds_are_kept

    ! Rank 0 has every cell.
    subroutine empty_blocks()
        real(real64), target :: u(0:5, 0:3)
        real(real64), allocatable, target :: v(:, :)
        type(halo_grid) :: lopsided
        type(halo_plan) :: plan
        integer :: last

        call halo_grid_create(lopsided, ctx, cells=[4_int64, 2_int64], periodic=[.true., .true.], first=[1, 1], &
                              count=[merge(4, 0, rank == 0), 2])
        u = 0
        u(4, 2) = 9
        if (rank == 0) v = u
        last = merge(5, -1, rank == 0)
        call halo_plan_create(plan, ctx)
        call halo_plan_add_field(plan, lopsided, u(0:last, :), width=1)
        call halo_plan_add_field(plan, lopsided, v, width=1)
        call halo_plan_add_send(plan, u(1:0, :), right)
        call halo_plan_add_recv(plan, u(:, 1:0), left)
        call halo_plan_commit(plan)
        call halo_plan_exchange(plan, u(0:last, :), v, u(1:0, :), u(:, 1:0))
        call check(u(0, 0) == merge(9, 0, rank == 0), "an empty section")
        if (rank == 0) call check(v(0, 0) == 9, "an array that only one rank allocates")
        u(4, 2) = 8
        call halo_grid_update(lopsided, u(0:last, :), width=1)
        call check(u(0, 0) == merge(8, 0, rank == 0), "an update with an empty section")
        call halo_plan_destroy(plan)
        call halo_grid_destroy(lopsided)
    end subroutine empty_blocks

    subroutine every_type()
        integer, parameter :: widest = max(real64, selected_real_kind(17))
        integer(int8), target :: tiny(nx + 2, ny + 2)
        integer(int16), target :: short(nx + 2, ny + 2)
        integer(int64), target :: long(nx + 2, ny + 2)
        real(real32), target :: single(nx + 2, ny + 2)
        real(widest), target :: wide(nx + 2, ny + 2)
        complex(real32), target :: pair(nx + 2, ny + 2)
        logical, target :: mask(nx + 2, ny + 2)
        character(len=3), target :: word(nx + 2, ny + 2)
        type(cell), target :: record(nx + 2, ny + 2)
        type(halo_plan) :: plan

        tiny = int(mod(nint(before(1)), 97), int8)
        short = nint(before(1), int16)
        long = nint(before(1), int64) * 2_int64**40
        single = real(before(1), real32)
        wide = before(1)
        pair = cmplx(1, before(1), real32)
        mask = mod(nint(before(1)), 2) == 0
        word = spelled(before(1))
        record = cell(0, 0, 0, 0)
        record%id = nint(before(1))
        call halo_plan_create(plan, ctx)
        call halo_plan_add_field(plan, grid, tiny, width=1)
        call halo_plan_add_field(plan, grid, short, width=1)
        call halo_plan_add_field(plan, grid, long, width=1)
        call halo_plan_add_field(plan, grid, single, width=1)
        call halo_plan_add_field(plan, grid, wide, width=1)
        call halo_plan_add_field(plan, grid, pair, width=1)
        call halo_plan_add_field(plan, grid, mask, width=1)
        call halo_plan_add_field(plan, grid, word, width=1)
        call halo_plan_add_field(plan, grid, record, width=1)
        call run_apart(plan)
        call check(all(tiny == mod(nint(after(1)), 97) .and. short == nint(after(1))), "short integers")
        call check(all(long == nint(after(1), int64) * 2_int64**40), "long integers")
        call check(all(single == after(1) .and. wide == after(1) .and. aimag(pair) == after(1)), "reals and complex")
        call check(all(mask .eqv. mod(nint(after(1)), 2) == 0), "logicals")
        call check(all(word == spelled(after(1))), "characters")
        call check(all(record%id == nint(after(1))), "a derived type")
    end subroutine every_type

    elemental character(len=3) function spelled(number)
        real(real64), intent(in) :: number
        write (spelled, "(i3)") nint(number)
    end function spelled

    subroutine rank_seven_with_axes()
        type(cell), allocatable, target :: q(:, :, :, :, :, :, :)
        type(halo_plan) :: plan
        integer :: m, n

        allocate (q(2, 1, ny + 2, 1, nx + 2, 1, 3), source=cell(0, 0, 0, 0))
        do concurrent (m = 1:2, n = 1:3)
            q(m, 1, :, 1, :, 1, n)%id = transpose(nint(before(1))) * (m + 2 * n)
        end do
        call halo_plan_create(plan, ctx)
        call halo_plan_add_field(plan, grid, q, width=1, axes=[5, 3])
        call run_apart(plan)
        do n = 1, 3
            do m = 1, 2
                call check(all(transpose(q(m, 1, :, 1, :, 1, n)%id) == nint(after(1)) * (m + 2 * n)), "rank 7")
            end do
        end do
    end subroutine rank_seven_with_axes

    subroutine widths_and_stencil()
        real(real64), target :: u(-1:nx + 2, -1:ny + 2), v(-1:nx + 2, -1:ny + 2), w(0:nx + 1, 0:ny + 1)
        real(real64) :: full(-1:nx + 2, -1:ny + 2), expected(-1:nx + 2, -1:ny + 2)
        type(halo_plan) :: plan

        u = before(2)
        v = before(2)
        w = before(1)
        full = after(2)
        call halo_plan_create(plan, ctx)
        call halo_plan_add_field(plan, grid, u(:nx + 1, 1:), lo=[2, 0], hi=[1_int64, 2_int64])
        call halo_plan_add_field(plan, grid, v(:, 0:ny + 1), width=[2, 1])
        call halo_plan_add_field(plan, grid, w, width=1, stencil=HALO_STENCIL_STAR)
        call run_apart(plan)
        expected = untouched
        expected(:nx + 1, 1:) = full(:nx + 1, 1:)
        call check(all(u == expected), "lo and hi")
        expected = untouched
        expected(:, 0:ny + 1) = full(:, 0:ny + 1)
        call check(all(v == expected), "a width for each axis")
        full(0:nx + 1:nx + 1, 0:ny + 1:ny + 1) = untouched
        call check(all(w == full(0:nx + 1, 0:ny + 1)), "a star leaves the corners")
    end subroutine widths_and_stencil
end module test_sections
