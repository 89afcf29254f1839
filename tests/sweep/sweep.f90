! A sweep along the second axis, with layers named by the array's own bounds.
program sweep
    use, intrinsic :: iso_fortran_env, only: int64, real64
    use halo_f08
    use harness
    implicit none
    real(real64), allocatable, target :: u(:, :)
    real(real64), allocatable :: cells(:, :), expected(:, :)
    type(halo_plan) :: plan
    type(halo_field) :: field
    character(len=200) :: message
    integer :: j, stat

    call begin_tests()
    allocate (u(0:nx + 1, 0:ny + 1), cells(0:nx + 1, 0:ny + 1), expected(0:nx + 1, 0:ny + 1))
    cells = before(1)
    u = cells
    call halo_plan_create(plan, ctx)
    call halo_plan_add_field(plan, grid, u, width=1, field=field)
    call halo_plan_set_sweep(plan, 2)
    call halo_plan_commit(plan, "log=off")
    call halo_plan_exchange(plan)
    expected = u

    u = untouched
    call halo_plan_begin(plan)
    do j = 1, ny
        call halo_field_await(field, first=1, stat=stat, errmsg=message)
        call check(stat == HALO_ERR_STATE, "an await needs all layers")
        u(1:nx, j) = cells(1:nx, j)
        call halo_field_ready(field, first=j, lower=0)
    end do
    call halo_field_ready(field, 1, 2_int64, 1, stat=stat, errmsg=message)
    call check(stat == HALO_ERR_STATE .and. index(message, "layer 2 of block 1 of field 1") > 0, "layers count from 1")
    call halo_field_ready(field, first=3, stat=stat, errmsg=message)
    call check(stat == HALO_ERR_STATE .and. index(message, "ready: plan") > 0 .and. index(message, "layer 3 of") > 0, &
               "so they do for default integers")
    call halo_field_await(field, first=1.5, stat=stat)
    call check(stat == HALO_ERR_ARGUMENT, "a layer is an integer")
    do j = 1, ny
        call halo_field_await(field, first=j - 1, count=3, lower=0)
        call check(all(abs(u(:, j - 1:j + 1) - expected(:, j - 1:j + 1)) < 0.5), "awaited layers have their ghosts")
    end do
    call check(any(abs(u - cells) > 0.5), "ghosts were filled")
    call halo_plan_finish(plan)
    call halo_plan_destroy(plan)
    call end_tests()
end program sweep
