! Checksums, sums and stale ghosts, for a compiler without descriptors.
program views
    use, intrinsic :: iso_c_binding, only: c_loc
    use, intrinsic :: iso_fortran_env, only: int64, real32, real64
    use halo_f08
    use harness
    implicit none

    integer, parameter :: total = 100 * ni * nj * (nj + 1) / 2 + nj * ni * (ni + 1) / 2
    real(real64), allocatable, target :: t(:, :)
    type(halo_field) :: t_like
    type(halo_view) :: view
    type(halo_stale) :: stale
    integer(int64) :: bits, same
    real(real64) :: double
    complex(real32) :: pair

    call begin_tests()
    allocate (t, source=before(1))
    view = halo_view_dense(c_loc(t), HALO_TYPE_F64, shape(t))
    call halo_grid_add_pattern(grid, t_like, width=1)
    bits = 0
    same = 1
    call halo_grid_checksum(grid, view, bits, width=1)
    call halo_grid_checksum_like(grid, view, same, t_like)
    call check(bits == same, "checksums")
    call halo_grid_sum(grid, view, double, like=t_like)
    call halo_grid_sum_like(grid, view, pair, t_like)
    call check(double == total .and. pair == total, "sums")
    call halo_grid_check_ghosts_like(grid, view, [t_like], stale=stale)
    call check(all(stale%index(:2) == [0, 1]) .and. all(stale%owner_index(:2) == [ni, 1]), "the first stale ghost")
    t(:, :) = after(1)
    call halo_grid_check_ghosts(grid, view, width=1)
    call end_tests()
end program views
