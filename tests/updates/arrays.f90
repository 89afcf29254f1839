! Patterns and updates, on Fortran's arrays.
program arrays
    use, intrinsic :: iso_fortran_env, only: real32, real64
    use halo_f08
    use harness
    implicit none

    type(halo_field) :: t_like, walled, own_like
    character(len=300) :: errmsg
    integer :: stat

    call begin_tests()
    call halo_grid_add_pattern(grid, t_like, width=2)
    call halo_grid_add_pattern(grid, walled, lo=[2, 2], hi=[2, 2], stencil=HALO_STENCIL_BOX)
    call halo_field_set_wall(walled, 2, HALO_SIDE_LOW, HALO_WALL_CONSTANT, 3.0_real64)
    call mixed_arrays()
    call many_arrays()
    call split_and_reverse()
    call vector_on_a_fold()
    call c_grid_of_one_shape()
    call mistakes()
    call end_tests()

contains

    subroutine mixed_arrays()
        real(real64), target :: t(nx + 4, ny + 4)
        real(real64) :: expected(nx + 4, ny + 4)
        real(real32) :: s(nx + 4, ny + 4, 3)
        integer :: mask(nx + 4, ny + 4)
        type(halo_plan) :: plan
        t = before(2)
        s = spread(real(t, real32), 3, 3)
        mask = nint(t)
        expected = before(2)
        expected(2:nx + 3, 2:ny + 3) = after(1)
        call halo_grid_update(grid, t, s, mask, like=[t_like, t_like, walled], depth=1, name="tracers")
        call check(all(t == expected) .and. all(s(:, :, 3) == real(expected, real32)), "mixed arrays, one layer")
        if (js == 1) expected(2:nx + 3, 2) = 3
        call check(all(mask == nint(expected)), "a wall's value, as an integer")
        call halo_grid_update_like(grid, t, like=t_like)
        call check(all(t == after(2)), "all layers")

        t = before(2)
        call halo_plan_create(plan, ctx)
        call halo_plan_add_like(plan, grid, t, t_like)
        call run_once(plan)
        call check(all(t == after(2)), "a plan's field like a pattern")
    end subroutine mixed_arrays

    subroutine many_arrays()
        real(real64) :: a(nx + 4, ny + 4, 48)
        a = spread(before(2), 3, 48)
        call halo_grid_update(grid, &
            a(:, :, 1), a(:, :, 2), a(:, :, 3), a(:, :, 4), a(:, :, 5), a(:, :, 6), &
            a(:, :, 7), a(:, :, 8), a(:, :, 9), a(:, :, 10), a(:, :, 11), a(:, :, 12), &
            a(:, :, 13), a(:, :, 14), a(:, :, 15), a(:, :, 16), a(:, :, 17), a(:, :, 18), &
            a(:, :, 19), a(:, :, 20), a(:, :, 21), a(:, :, 22), a(:, :, 23), a(:, :, 24), &
            a(:, :, 25), a(:, :, 26), a(:, :, 27), a(:, :, 28), a(:, :, 29), a(:, :, 30), &
            a(:, :, 31), a(:, :, 32), a(:, :, 33), a(:, :, 34), a(:, :, 35), a(:, :, 36), &
            a(:, :, 37), a(:, :, 38), a(:, :, 39), a(:, :, 40), a(:, :, 41), a(:, :, 42), &
            a(:, :, 43), a(:, :, 44), a(:, :, 45), a(:, :, 46), a(:, :, 47), a(:, :, 48), &
            like=t_like)
        call check(all(a == spread(after(2), 3, 48)), "48 arrays")
    end subroutine many_arrays

    subroutine split_and_reverse()
        real(real64) :: t(nx + 4, ny + 4), s(nx + 4, ny + 4)
        type(halo_update) :: first, second
        logical :: done
        t = before(2)
        s = before(2)
        call halo_grid_update_begin(grid, first, t, like=t_like)
        call halo_grid_update_begin(grid, second, s, like=t_like)
        done = .false.
        do while (.not. done)
            call halo_update_test(second, done)
        end do
        call halo_update_end(second, s)
        call halo_update_end(first, t)
        call check(all(t == after(2)) .and. all(s == after(2)), "two in flight")
        call halo_update_end(first, stat=stat, errmsg=errmsg)
        call check_failure(stat, errmsg, HALO_ERR_ARGUMENT, "has not begun, or has ended")

        t = 1
        s = 1
        call halo_grid_update_reverse(grid, t, like=t_like, depth=1)
        call halo_grid_update_begin(grid, first, s, like=t_like, depth=1, op=HALO_OP_SUM)
        call halo_update_end(first, s)
        call check(t(3, 4) == 2 .and. t(4, 4) == 1 .and. t(2, 4) == 1 .and. all(s == t), "sums in reverse")
    end subroutine split_and_reverse

    subroutine vector_on_a_fold()
        type(halo_grid) :: ocean
        type(halo_field) :: h_like, v_like
        real(real64) :: h(6, 5), v(6, 6)
        call halo_grid_create(ocean, ctx, cells=[8, 3], periodic=[.true., .false.], ranks=[2, 1])
        call halo_grid_add_fold(ocean, 2, HALO_SIDE_HIGH, 1, HALO_PIVOT_CORNER)
        call halo_grid_add_pattern(ocean, h_like, width=1)
        call halo_grid_add_pattern(ocean, v_like, points=[HALO_POINTS_CENTER, HALO_POINTS_BOTH], width=1)
        call halo_field_set_component(v_like, 2)
        h = rank + 1
        v = rank + 1
        call halo_grid_update(ocean, h, v, like=[h_like, v_like])
        call check(all(h(2:5, 5) == 2 - rank) .and. all(v(2:5, 6) == rank - 2), "the sign across a fold")
        call halo_grid_destroy(ocean)
    end subroutine vector_on_a_fold

    subroutine c_grid_of_one_shape()
        type(halo_grid) :: grid
        type(halo_field) :: t_like, u_like, v_like
        real(real64), dimension(8, 8) :: t, u, v
        call halo_grid_create(grid, ctx, cells=[8, 4], periodic=[.true., .false.], ranks=[2, 1])
        call halo_grid_add_fold(grid, 2, HALO_SIDE_HIGH, 1, HALO_PIVOT_CORNER)
        call halo_grid_add_pattern(grid, t_like, width=2)
        call halo_grid_add_pattern(grid, v_like, points=[HALO_POINTS_CENTER, HALO_POINTS_HIGH], width=2)
        call halo_field_set_component(v_like, 2)
        t = rank + 1
        u = rank + 1
        v = rank + 1

        call halo_grid_add_pattern(grid, u_like, points=[HALO_POINTS_HIGH, HALO_POINTS_CENTER], width=2)
        call halo_field_set_shared(u_like, HALO_SHARED_OWNER)
        call halo_field_set_component(u_like, 1)
        call halo_grid_update(grid, t, u, v, like=[t_like, u_like, v_like], depth=1)

        call check(all(t(3:6, 7) == 2 - rank), "a scalar of a C grid")
        call check(all(u(3:5, 7) == rank - 2) .and. all(v(3:6, 7) == rank - 2), "its vector")
        call check(all(u(:, 8) == rank + 1) .and. all(u(1, :) == rank + 1), "no more than one layer")
        call halo_grid_destroy(grid)
    end subroutine c_grid_of_one_shape

    subroutine mistakes()
        real(real64) :: t(nx + 4, ny + 4), s(nx + 4, ny + 4)
        type(halo_field) :: unset
        t = before(2)
        s = t
        call halo_grid_update(grid, t, s, like=[t_like], stat=stat, errmsg=errmsg)
        call check_failure(stat, errmsg, HALO_ERR_ARGUMENT, "`like` has 1 patterns for 2 arrays")
        call halo_grid_update(grid, t, s, like=[t_like, unset], stat=stat, errmsg=errmsg)
        call check_failure(stat, errmsg, HALO_ERR_ARGUMENT, "array 2: the pattern is NULL")
        call halo_grid_update(grid, t, like=t_like, width=2, stat=stat, errmsg=errmsg)
        call check_failure(stat, errmsg, HALO_ERR_ARGUMENT, "not both")
        call halo_grid_update(grid, t, width=2, depth=1, stat=stat, errmsg=errmsg)
        call check_failure(stat, errmsg, HALO_ERR_ARGUMENT, "need `like`")
        own_like = merge(t_like, walled, rank == 0) ! gfortran 16 cannot pass the expression
        call halo_grid_update(grid, t, like=own_like, depth=2, stat=stat, errmsg=errmsg)
        call check_failure(stat, errmsg, HALO_ERR_MISMATCH, "array 1 is pattern 1 on rank 0, but pattern 2 on rank 1")
    end subroutine mistakes
end program arrays
