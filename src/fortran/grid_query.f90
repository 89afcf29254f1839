!> Questions about a grid. Cells and blocks count from 1, and ranks from 0.
module halo_f08_grid_query
    use, intrinsic :: iso_c_binding, only: c_associated, c_int, c_int64_t
    use halo_f08_arguments, only: given_or, has_size, store
    use halo_f08_axes, only: read_axes, store_axes
    use halo_f08_c_library, only: c_grid_block, c_grid_block_count, c_grid_owner, c_grid_shape
    use halo_f08_constants, only: HALO_ERR_ARGUMENT, HALO_MAX_DIMS, HALO_OK
    use halo_f08_integers, only: store_flags
    use halo_f08_outcome, only: enter, refused, settle
    use halo_f08_types, only: halo_grid
    implicit none
    private
    public :: halo_grid_shape, halo_grid_block_count, halo_grid_block, halo_grid_owner

contains

    ! Zero for a grid that is null, which the call that follows reports.
    integer(c_int) function axes_of(grid) result(ndim)
        type(halo_grid), intent(in) :: grid
        integer(c_int64_t) :: cells(HALO_MAX_DIMS)
        integer(c_int) :: periodic(HALO_MAX_DIMS), ignored
        ndim = 0
        if (c_associated(grid%handle)) ignored = c_grid_shape(grid%handle, ndim, cells, periodic)
    end function axes_of

    !> The grid's number of axes, its cells and its periodicity.
    subroutine halo_grid_shape(grid, ndim, cells, periodic, stat, errmsg)
        type(halo_grid), intent(in) :: grid
        class(*), intent(inout), optional :: ndim
        type(*), intent(inout), optional :: cells(:)
        type(*), intent(inout), optional :: periodic(:)
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        integer(c_int64_t) :: numbers(HALO_MAX_DIMS)
        integer(c_int) :: n, flags(HALO_MAX_DIMS), status

        call enter()
        status = c_grid_shape(grid%handle, n, numbers, flags)
        if (status == HALO_OK) then
            if (present(ndim)) call store("ndim", int(n, c_int64_t), ndim)
            if (present(cells)) call store_axes("cells", numbers(:n), cells)
            if (present(periodic)) then
                if (has_size("periodic", size(periodic), n)) call store_flags("periodic", flags(:n), periodic)
            end if
        end if
        call settle("halo_grid_shape", status, stat, errmsg)
    end subroutine halo_grid_shape

    !> The number of blocks on this rank, empty ones included.
    subroutine halo_grid_block_count(grid, nblocks, stat, errmsg)
        type(halo_grid), intent(in) :: grid
        class(*), intent(inout) :: nblocks
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        integer(c_int) :: n, status
        call enter()
        n = 0
        status = c_grid_block_count(grid%handle, n)
        call store("nblocks", int(n, c_int64_t), nblocks)
        call settle("halo_grid_block_count", status, stat, errmsg)
    end subroutine halo_grid_block_count

    !> The first cell and the size of this rank's block number `block`, or of its first block.
    subroutine halo_grid_block(grid, block, first, count, stat, errmsg)
        type(halo_grid), intent(in) :: grid
        class(*), intent(in), optional :: block
        type(*), intent(inout), optional :: first(:), count(:)
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        integer(c_int64_t) :: firsts(HALO_MAX_DIMS), counts(HALO_MAX_DIMS)
        integer(c_int) :: status
        integer :: ndim

        call enter()
        ndim = axes_of(grid)
        status = c_grid_block(grid%handle, given_or("block", block, 1) - 1, firsts, counts)
        if (status == HALO_OK .and. present(first)) call store_axes("first", firsts(:ndim) + 1, first)
        if (status == HALO_OK .and. present(count)) call store_axes("count", counts(:ndim), count)
        call settle("halo_grid_block", status, stat, errmsg)
    end subroutine halo_grid_block

    !> The rank that owns a cell, or `MPI_PROC_NULL` in a hole or beyond an end. Periodic axes wrap.
    subroutine halo_grid_owner(grid, cell, rank, stat, errmsg)
        type(halo_grid), intent(in) :: grid
        type(*), intent(in) :: cell(:)
        class(*), intent(inout) :: rank
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        integer(c_int64_t) :: numbers(HALO_MAX_DIMS)
        integer(c_int) :: owner, status
        integer :: ndim

        call enter()
        ndim = axes_of(grid)
        call read_axes("cell", cell, merge(ndim, size(cell), ndim > 0), numbers)
        status = HALO_ERR_ARGUMENT
        if (.not. refused()) status = c_grid_owner(grid%handle, numbers - 1, owner)
        if (status == HALO_OK) call store("rank", int(owner, c_int64_t), rank)
        call settle("halo_grid_owner", status, stat, errmsg)
    end subroutine halo_grid_owner
end module halo_f08_grid_query
