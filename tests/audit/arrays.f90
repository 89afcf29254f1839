! Checksums, sums and stale ghosts, on Fortran's arrays.
program arrays
    use, intrinsic :: iso_fortran_env, only: int64, real32, real64
    use halo_f08
    use harness
    implicit none

    integer, parameter :: total = 100 * ni * nj * (nj + 1) / 2 + nj * ni * (ni + 1) / 2
    real(real64), allocatable :: t(:, :), levels(:, :, :)
    type(halo_field) :: t_like
    type(halo_stale) :: stale
    integer(int64) :: bits(3)
    real(real64) :: double
    real(real32) :: single
    complex(real64) :: pair
    character(len=300) :: errmsg
    integer :: whole, stat

    call begin_tests()
    call halo_grid_add_pattern(grid, t_like, width=1)
    allocate (t, source=before(1))
    allocate (levels, source=spread(t, 1, 3))

    call halo_grid_checksum(grid, t, bits(1), width=1)
    call halo_grid_checksum(grid, t(2:nx + 1, 2:ny + 1), bits(2))
    call halo_grid_checksum_like(grid, levels(2, :, :), bits(3), t_like)
    call check(all(bits == bits(1)) .and. bits(1) /= 0, "checksums with widths, with none, and with a pattern")
    call halo_grid_checksum(grid, levels, bits(1), like=t_like, axes=[2, 3])
    call halo_grid_checksum(grid, spread(t, 3, 3), bits(2), width=1)
    call check(bits(1) == bits(2) .and. bits(1) /= bits(3), "levels first and levels last")

    call halo_grid_sum(grid, 2 * t, double, width=1)
    call halo_grid_sum_like(grid, t, single, like=t_like)
    call halo_grid_sum(grid, nint(t), whole, like=t_like)
    call halo_grid_sum(grid, cmplx(t, -t, real32), pair, lo=[1, 1])
    call check(double == 2 * total .and. single == total .and. whole == total, "sums of expressions")
    call check(pair == cmplx(total, -total, real64), "a complex sum")

    call halo_grid_check_ghosts(grid, after(1), levels(1, :, :), width=1, stale=stale)
    call check(stale%count > 0 .and. stale%array == 2 .and. stale%rank == 0 .and. stale%block == 1, "a stale array")
    call check(all(stale%index(:3) == [0, 1, 0]) .and. all(stale%owner_index(:2) == [ni, 1]), "its first ghost")
    call halo_grid_check_ghosts(grid, levels, like=t_like, axes=[2, 3], stat=stat, errmsg=errmsg)
    call check_failure(stat, errmsg, HALO_ERR_STATE, "the first is (0, 1, 1) on rank 0")
    call check_failure(stat, errmsg, HALO_ERR_STATE, "should hold 112 from its owner, (12, 1, 1) on rank")
    call halo_grid_check_ghosts_like(grid, t, after(1), like=[t_like, t_like], depth=0, stale=stale)
    call check(stale%count == 0 .and. stale%array == 0 .and. all(t == before(1)), "no layers, and no change")

    call halo_grid_checksum(grid, t, whole, width=1, stat=stat, errmsg=errmsg)
    call check_failure(stat, errmsg, HALO_ERR_ARGUMENT, "`checksum` must be one integer of 64 bits")
    if (rank == 0) call halo_grid_sum(grid, t, bits, width=1, stat=stat, errmsg=errmsg)
    if (rank /= 0) call halo_grid_sum(grid, t, double, width=1, stat=stat, errmsg=errmsg)
    call check_failure(stat, errmsg, HALO_ERR_ARGUMENT, "`sum` must be one")
    call halo_grid_check_ghosts(grid, t, like=[t_like, t_like], stat=stat, errmsg=errmsg)
    call check_failure(stat, errmsg, HALO_ERR_ARGUMENT, "`like` must be one pattern")
    call halo_grid_check_ghosts(grid, t, width=1, depth=1, stat=stat, errmsg=errmsg)
    call check_failure(stat, errmsg, HALO_ERR_ARGUMENT, "`depth` needs `like`")
    call end_tests()
end program arrays
