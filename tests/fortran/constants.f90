! Constant walls and holes, for the types that C lacks and for values of another kind.
module test_constants
    use, intrinsic :: iso_fortran_env, only: int8, int16, logical_kinds, real64, real128
    use halo_f08
    use harness
    implicit none
    private
    public :: run_constants

    integer, parameter :: quad = max(real128, real64), widest = maxval(logical_kinds)
    type :: cell
        real(real64) :: rho, speed(3)
        integer :: marks(2)
    end type cell

    ! Each rank has one cell, with a hole above it. Below rank 0 is the wall.
    type(halo_grid) :: line
    type(halo_plan) :: plan
    type(halo_field) :: field

contains

    subroutine run_constants()
        call halo_grid_create(line, ctx, [2 * nranks], first=[2 * rank + 1], count=[1])
        call numbers()
        call logicals()
        call records()
        call mistakes()
        call halo_grid_destroy(line)
    end subroutine run_constants

    subroutine set(wall, hole)
        class(*), intent(in) :: wall, hole
        call halo_field_set_wall(field, 1, HALO_SIDE_LOW, HALO_WALL_CONSTANT, wall)
        call halo_field_set_hole(field, hole)
    end subroutine set

    subroutine numbers()
        real(quad), parameter :: third = 1.0_quad / 3
        real(quad), target, volatile :: r(2, 3)
        complex(quad), target, volatile :: z(3)
        integer(int16), target, volatile :: i(3)
        r = 5
        z = 5
        i = 5
        call halo_plan_create(plan, ctx)
        call halo_plan_add_field(plan, line, r, width=1, axes=[2], field=field)
        call set(third, -third)
        call halo_plan_add_field(plan, line, z, width=1, field=field)
        call set(cmplx(third, 2, quad), cmplx(0, third, quad))
        call halo_plan_add_field(plan, line, i, width=1, field=field)
        call set(-32768, 300)
        call run_once(plan)
        call check(all(r(:, 1) == merge(third, -third, rank == 0)) .and. all(r(:, 2) == 5) .and. &
                   all(r(:, 3) == -third), "quadruple precision")
        call check(z(3) == cmplx(0, third, quad) .and. (rank > 0 .or. z(1) == cmplx(third, 2, quad)), "complex")
        call check(all(i == [merge(-32768, 300, rank == 0), 5, 300]), "default integers for a short field")
    end subroutine numbers

    subroutine logicals()
        logical(int8), target, volatile :: narrow(3)
        logical(widest), target, volatile :: wide(3)
        narrow = [.true., .false., .false.]
        wide = narrow
        call halo_plan_create(plan, ctx)
        call halo_plan_add_field(plan, line, narrow, width=1, field=field)
        call set(.false._int8, .true.)
        call halo_plan_add_field(plan, line, wide, width=1, field=field)
        call set(.false._widest, .true._widest)
        call run_once(plan)
        call check(logical(all(narrow .eqv. [rank > 0, .false., .true.])), "the narrowest logical")
        call check(logical(all(wide .eqv. [rank > 0, .false., .true.])), "the widest logical")
    end subroutine logicals

    subroutine records()
        type(cell), target, volatile :: cells(3)
        character(len=5), target, volatile :: names(3), filled(3)
        cells = cell(1, 1, 1)
        names = "ocean"
        filled = "ocean"
        call halo_plan_create(plan, ctx)
        call halo_plan_add_field(plan, line, cells, width=1, field=field)
        call set(cell(0.1_real64, [1, 2, 3], [4, -5]), cell(-2, 0, [6, 7]))
        call halo_plan_add_field(plan, line, names, width=1, field=field)
        call set("wall ", "land!")
        call halo_plan_add_field(plan, line, filled, width=1, field=field)
        call set("other", "other")
        call set("x", "x")
        call run_once(plan)
        call check(all(cells%rho == [merge(0.1_real64, -2.0_real64, rank == 0), 1.0_real64, -2.0_real64]), "a type")
        call check(all(cells(3)%marks == [6, 7]) .and. (rank > 0 .or. all(cells(1)%marks == [4, -5])), "its end")
        call check(all(names == [merge("wall ", "land!", rank == 0), "ocean", "land!"]), "texts")
        call check(all(filled == ["xxxxx", "ocean", "xxxxx"]), "one byte stands for all")
    end subroutine records

    subroutine mistakes()
        character(len=5), target :: names(3)
        integer(int16), target :: i(3)
        character(len=200) :: errmsg
        integer :: stat
        call halo_plan_create(plan, ctx)
        call halo_plan_add_field(plan, line, names, width=1, field=field)
        call halo_field_set_hole(field, "land", stat, errmsg)
        call check_failure(stat, errmsg, HALO_ERR_ARGUMENT, "the value has 4 bytes, but the field's records have 5")
        call halo_field_set_hole(field, 1.0, stat, errmsg)
        call check_failure(stat, errmsg, HALO_ERR_ARGUMENT, "type and kind")
        call halo_plan_add_field(plan, line, i, width=1, field=field)
        call halo_field_set_hole(field, 32768, stat, errmsg)
        call check_failure(stat, errmsg, HALO_ERR_ARGUMENT, "type and kind")
        call halo_plan_destroy(plan)
    end subroutine mistakes
end module test_constants
