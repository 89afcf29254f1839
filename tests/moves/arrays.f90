! Sources, gather, scatter and pencils from Fortran.
program arrays
    use, intrinsic :: iso_fortran_env, only: real64
    use halo_f08
    use harness
    implicit none

    call begin_tests()
    call gather_and_scatter()
    call transpose_pencils()
    call end_tests()

contains

    subroutine gather_and_scatter()
        real(real64), allocatable :: t(:, :), whole(:, :), again(:, :)
        type(halo_field) :: t_like
        integer :: status
        character(len=200) :: message

        allocate (t, source=before(1))
        if (rank == 0) allocate (whole(ni, nj), again(ni, nj))
        call halo_grid_gather(grid, t, whole, width=1)
        t(:, :) = untouched
        call halo_grid_scatter(grid, t, whole, width=1)
        call check(all(t == after(1)), "there and back, with ghosts")
        if (rank == 0) call check(all(whole(:nx, :ny) == t(lbound(t, 1) + 1:ubound(t, 1) - 1, &
                                                           lbound(t, 2) + 1:ubound(t, 2) - 1)), "the root's block")

        call halo_grid_add_pattern(grid, t_like, width=1)
        t(:, :) = untouched
        call halo_grid_scatter_like(grid, t, whole, t_like)
        call check(all(t == after(1)), "a scatter with a pattern")
        call halo_grid_gather_like(grid, t, again, t_like)
        if (rank == 0) call check(all(again == whole), "a gather with a pattern")

        call halo_grid_gather(grid, t, whole, like=t_like, root=1, stat=status, errmsg=message)
        call check(status == HALO_ERR_ARGUMENT .and. index(message, "the root needs it") > 0, "a root with no array")
        call halo_grid_gather(grid, t, whole, stat=status, errmsg=message)
        call check(status == HALO_ERR_ARGUMENT .and. index(message, "extent") > 0, "no width means no ghosts")
    end subroutine gather_and_scatter

    ! The pencil along z is stored with z first.
    subroutine transpose_pencils()
        type(halo_grid) :: pencils(3)
        type(halo_plan) :: plan
        type(halo_field) :: source, field
        integer, allocatable, target :: x(:, :, :), z(:, :, :)
        integer :: first(3), count(3), last(3), i, j, k

        call halo_grid_create_pencils(pencils, ctx, cells=[4, 5, 7], ranks=[1, 2])
        call halo_grid_block(pencils(1), first=first, count=count)
        call check(all(first == [1, 1, 1 + 3 * rank] .and. count == [4, 5, 3 + rank]), "the last block is the larger")
        last = first + count - 1
        allocate (x(4, 5, count(3)))
        x(:, :, :) = reshape([(((100 * i + 10 * j + k, i=1, 4), j=1, 5), k=first(3), last(3))], count)
        call halo_grid_block(pencils(3), first=first, count=count)
        last = first + count - 1
        allocate (z(7, 4, count(2)))

        call halo_plan_create(plan, ctx)
        call halo_plan_add_field(plan, pencils(1), x, width=0, field=source)
        call halo_plan_add_field(plan, pencils(3), z, width=0, axes=[2, 3, 1], field=field)
        call halo_field_set_source(field, source)
        call run_once(plan)
        call check(all(z == reshape([(((100 * i + 10 * j + k, k=1, 7), i=1, 4), j=first(2), last(2))], shape(z))), &
                   "a transposition")
        do i = 1, 3
            call halo_grid_destroy(pencils(i))
        end do
    end subroutine transpose_pencils
end program arrays
