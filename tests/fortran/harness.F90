! What the Fortran tests share: checks, and a grid whose ghosts are predicted from their global indices.
! It reaches MPI as older programs do, with integer handles.
module harness
    use, intrinsic :: iso_fortran_env, only: error_unit, real64
    use halo_f08, only: halo_context, halo_context_create, halo_context_destroy, halo_grid, halo_grid_block, &
        halo_grid_create, halo_grid_destroy, halo_plan, halo_plan_commit, halo_plan_destroy, halo_plan_exchange
#if HALO_FORTRAN_MPI_F08
    use mpi, only: MPI_Comm_rank, MPI_Comm_size, MPI_COMM_WORLD, MPI_Finalize, MPI_Init, MPI_PROC_NULL
    implicit none
#else
    implicit none
    include "mpif.h"
#endif
    public

    real(real64), parameter :: untouched = -7
    integer, parameter :: ni = 12, nj = 7

    type(halo_context), protected :: ctx
    ! Periodic on the first axis only. This rank has nx by ny cells, from (is, js).
    type(halo_grid), protected :: grid
    integer, protected :: rank, nranks, left, right, is, js, nx, ny
    integer, private :: failures = 0, checks = 0

contains

    subroutine begin_tests()
        integer :: ierror, first(2), count(2)
        call MPI_Init(ierror)
        call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
        call MPI_Comm_size(MPI_COMM_WORLD, nranks, ierror)
        left = modulo(rank - 1, nranks)
        right = modulo(rank + 1, nranks)
        call halo_context_create(ctx, MPI_COMM_WORLD, options="log=off, timeout=60")
        call halo_grid_create(grid, ctx, cells=[ni, nj], periodic=[.true., .false.])
        call halo_grid_block(grid, first=first, count=count)
        is = first(1)
        js = first(2)
        nx = count(1)
        ny = count(2)
    end subroutine begin_tests

    subroutine end_tests()
        integer :: ierror
        call halo_grid_destroy(grid)
        call halo_context_destroy(ctx)
        call MPI_Finalize(ierror)
        if (failures > 0) error stop "some checks failed"
        if (rank == 0 .and. checks > 0) print "(i0, a)", checks, " checks passed"
    end subroutine end_tests

    subroutine check(holds, what)
        logical, intent(in) :: holds
        character(len=*), intent(in) :: what
        checks = checks + 1
        if (holds) return
        failures = failures + 1
        write (error_unit, "(a, i0, 2a)") "FAILED on rank ", rank, ": ", what
    end subroutine check

    ! A failure with the status `expected`, whose error message holds `words`.
    subroutine check_failure(stat, errmsg, expected, words)
        integer, intent(in) :: stat, expected
        character(len=*), intent(in) :: errmsg, words
        call check(stat == expected .and. index(errmsg, words) > 0, "expected '" // words // "', got: " // trim(errmsg))
    end subroutine check_failure

    subroutine run_once(plan)
        type(halo_plan), intent(inout) :: plan
        call halo_plan_commit(plan)
        call halo_plan_exchange(plan)
        call halo_plan_destroy(plan)
    end subroutine run_once

    pure real(real64) function cell_value(i, j)
        integer, intent(in) :: i, j
        cell_value = untouched
        if (j >= 1 .and. j <= nj) cell_value = 100 * j + modulo(i - 1, ni) + 1
    end function cell_value

    ! This rank's block with `width` ghost layers, after an exchange with corners.
    pure function after(width)
        integer, intent(in) :: width
        real(real64) :: after(nx + 2 * width, ny + 2 * width)
        integer :: i, j
        after = reshape([((cell_value(i, j), i = is - width, is + nx - 1 + width), &
                          j = js - width, js + ny - 1 + width)], shape(after))
    end function after

    pure function before(width)
        integer, intent(in) :: width
        real(real64) :: before(nx + 2 * width, ny + 2 * width)
        before = untouched
        before(width + 1:width + nx, width + 1:width + ny) = after(0)
    end function before
end module harness
