! Patterns and updates, for a compiler without descriptors.
program views
    use, intrinsic :: iso_c_binding, only: c_loc
    use, intrinsic :: iso_fortran_env, only: real64
    use halo_f08
    use harness
    implicit none

    real(real64), allocatable, target :: t(:, :)
    type(halo_field) :: t_like
    type(halo_update) :: update
    type(halo_plan) :: plan
    type(halo_view) :: view

    call begin_tests()
    allocate (t, source=before(1))
    view = halo_view_dense(c_loc(t), HALO_TYPE_F64, shape(t))
    call halo_grid_add_pattern(grid, t_like, points=[HALO_POINTS_CENTER, HALO_POINTS_CENTER], width=1)
    call halo_grid_update(grid, view, like=[t_like], depth=0)
    call check(all(t == before(1)), "no layers")
    call halo_grid_update_like(grid, view, like=[t_like], name="tracer")
    call check(all(t == after(1)), "an update")

    t(:, :) = before(1)
    call halo_grid_update_begin(grid, update, view, like=[t_like])
    call halo_update_end(update)
    call check(all(t == after(1)), "begin and end")

    t(:, :) = before(1)
    call halo_plan_create(plan, ctx)
    call halo_plan_add_like(plan, grid, view, t_like)
    call run_once(plan)
    call check(all(t == after(1)), "a plan's field like a pattern")

    t(:, :) = 1
    call halo_grid_update_reverse(grid, view, like=[t_like])
    call check(t(2, 3) == 2 .and. t(3, 3) == 1, "a sum in reverse")
    call end_tests()
end program views
