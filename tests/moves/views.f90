! Gather and scatter, for a compiler without descriptors.
program views
    use, intrinsic :: iso_c_binding, only: c_loc
    use, intrinsic :: iso_fortran_env, only: real64
    use halo_f08
    use harness
    implicit none

    real(real64), allocatable, target :: t(:, :)
    real(real64), target :: whole(ni, nj)
    type(halo_field) :: t_like
    type(halo_view) :: block, everything

    call begin_tests()
    allocate (t, source=before(1))
    block = halo_view_dense(c_loc(t), HALO_TYPE_F64, shape(t))
    everything = halo_view_dense(c_loc(whole), HALO_TYPE_F64, shape(whole))
    call halo_grid_add_pattern(grid, t_like, width=1)
    call halo_grid_gather(grid, block, everything, width=1, root=1)
    t(:, :) = untouched
    call halo_grid_scatter_like(grid, block, everything, t_like, root=1)
    call check(all(t == after(1)), "a gather, and a scatter with a pattern")

    whole = 0
    call halo_grid_gather_like(grid, block, everything, t_like)
    t(:, :) = untouched
    call halo_grid_scatter(grid, block, everything, width=1)
    call check(all(t == after(1)), "a gather with a pattern, and a scatter")
    call end_tests()
end program views
