!> Making grids. Cells, axes and blocks count from 1, and ranks from 0. No axis is periodic unless `periodic` says so.
module halo_f08_grid
    use, intrinsic :: iso_c_binding, only: c_int, c_int64_t, c_null_ptr
    use halo_f08_arguments, only: given_or, has_size, int_of
    use halo_f08_axes, only: read_axes, read_small_axes, store_axes
    use halo_f08_c_library, only: c_grid_add_fold, c_grid_create_blocks, c_grid_create_ordered, &
        c_grid_destroy, c_grid_preview
    use halo_f08_c_shim, only: shim_share_fault
    use halo_f08_constants, only: HALO_MAX_DIMS, HALO_OK, HALO_ORDER_FORTRAN
    use halo_f08_integers, only: read_flags, read_table
    use halo_f08_outcome, only: enter, refuse, refused, settle
    use halo_f08_types, only: halo_context, halo_grid
    implicit none
    private
    public :: halo_grid_create, halo_grid_create_ordered, halo_grid_create_blocks, halo_grid_add_fold
    public :: halo_grid_preview, halo_grid_destroy

    ! The whole grid, as C takes it.
    type :: domain
        integer(c_int) :: ndim = 0
        integer(c_int64_t) :: cells(HALO_MAX_DIMS) = 0
        integer(c_int) :: periodic(HALO_MAX_DIMS) = 0, ranks(HALO_MAX_DIMS) = 0
    end type domain

contains

    subroutine read_cells(cells, whole)
        type(*), intent(in) :: cells(:)
        type(domain), intent(out) :: whole
        whole%ndim = size(cells)
        call read_axes("cells", cells, size(cells), whole%cells)
    end subroutine read_cells

    subroutine read_periodic(periodic, whole)
        type(*), intent(in) :: periodic(:)
        type(domain), intent(inout) :: whole
        if (.not. has_size("periodic", size(periodic), whole%ndim) .or. whole%ndim > HALO_MAX_DIMS) return
        call read_flags("periodic", periodic, whole%periodic(:whole%ndim))
    end subroutine read_periodic

    !> Creates a grid with one block on each rank. *Collective.*
    !!
    !! With `first` and `count`, the program names this rank's block. Without them halo splits the grid, and where
    !! splits tie it avoids cutting the first axis; `ranks` gives the blocks on each axis, 0 leaving one to halo.
    subroutine halo_grid_create(grid, ctx, cells, periodic, first, count, ranks, stat, errmsg)
        type(halo_grid), intent(out) :: grid
        type(halo_context), intent(in) :: ctx
        type(*), intent(in) :: cells(:)
        type(*), intent(in), optional :: periodic(:)
        type(*), intent(in), optional :: first(:), count(:), ranks(:)
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        type(domain) :: whole
        integer(c_int64_t) :: firsts(HALO_MAX_DIMS), counts(HALO_MAX_DIMS)
        integer(c_int) :: status

        call enter()
        call read_cells(cells, whole)
        if (present(periodic)) call read_periodic(periodic, whole)
        if (present(ranks)) call read_small_axes("ranks", ranks, size(cells), whole%ranks)
        if (present(first) .or. present(count)) then
            firsts = 1
            counts = 0
            if (present(first) .neqv. present(count)) call refuse("give both `first` and `count`, or neither")
            if (present(ranks)) call refuse("`ranks` is for a grid that halo splits, not one with `first` and `count`")
            if (present(first)) call read_axes("first", first, size(cells), firsts)
            if (present(count)) call read_axes("count", count, size(cells), counts)
            call shim_share_fault()
            status = c_grid_create_blocks(ctx%handle, whole%ndim, whole%cells, whole%periodic, 1, firsts - 1, counts, &
                                          grid%handle)
        else
            status = split(ctx, whole, HALO_ORDER_FORTRAN, grid)
        end if
        call settle("halo_grid_create", status, stat, errmsg)
    end subroutine halo_grid_create

    integer(c_int) function split(ctx, whole, order, grid)
        type(halo_context), intent(in) :: ctx
        type(domain), intent(in) :: whole
        integer, intent(in) :: order
        type(halo_grid), intent(inout) :: grid
        call shim_share_fault()
        split = c_grid_create_ordered(ctx%handle, whole%ndim, whole%cells, whole%periodic, whole%ranks, order, &
                                      grid%handle)
    end function split

    !> As halo_grid_create() when halo splits, for arrays in the memory order `order`. *Collective.*
    subroutine halo_grid_create_ordered(grid, ctx, cells, order, periodic, ranks, stat, errmsg)
        type(halo_grid), intent(out) :: grid
        type(halo_context), intent(in) :: ctx
        type(*), intent(in) :: cells(:)
        class(*), intent(in) :: order
        type(*), intent(in), optional :: periodic(:)
        type(*), intent(in), optional :: ranks(:)
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        type(domain) :: whole
        call enter()
        call read_cells(cells, whole)
        if (present(periodic)) call read_periodic(periodic, whole)
        if (present(ranks)) call read_small_axes("ranks", ranks, size(cells), whole%ranks)
        call settle("halo_grid_create_ordered", split(ctx, whole, int_of("order", order), grid), stat, errmsg)
    end subroutine halo_grid_create_ordered

    !> Creates a grid in which this rank has any number of blocks: `first(:, b)` and `count(:, b)` are block `b`.
    !! *Collective.*
    subroutine halo_grid_create_blocks(grid, ctx, cells, first, count, periodic, stat, errmsg)
        type(halo_grid), intent(out) :: grid
        type(halo_context), intent(in) :: ctx
        type(*), intent(in) :: cells(:)
        type(*), contiguous, intent(in) :: first(:, :), count(:, :)
        type(*), intent(in), optional :: periodic(:)
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        type(domain) :: whole
        integer(c_int64_t), allocatable :: firsts(:, :), counts(:, :)
        integer(c_int) :: status
        integer :: nblocks

        call enter()
        nblocks = size(first, 2)
        call read_cells(cells, whole)
        if (present(periodic)) call read_periodic(periodic, whole)
        call read_table("first", first, firsts)
        call read_table("count", count, counts)
        if (any(shape(firsts) /= shape(counts)) .or. (nblocks > 0 .and. size(firsts, 1) /= size(cells))) then
            call refuse("`first` and `count` each need a row for each axis, and a column for each block")
        end if
        call shim_share_fault()
        status = c_grid_create_blocks(ctx%handle, whole%ndim, whole%cells, whole%periodic, nblocks, firsts - 1, &
                                      counts, grid%handle)
        call settle("halo_grid_create_blocks", status, stat, errmsg)
    end subroutine halo_grid_create_blocks

    !> Folds one `side` of `axis` onto itself, reversing the periodic axis `along`, as tripolar grids do.
    subroutine halo_grid_add_fold(grid, axis, side, along, pivot, stat, errmsg)
        type(halo_grid), intent(in) :: grid
        class(*), intent(in) :: axis, side, along, pivot
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        integer(c_int) :: status
        call enter()
        status = c_grid_add_fold(grid%handle, int_of("axis", axis) - 1, int_of("side", side), &
                                 int_of("along", along) - 1, int_of("pivot", pivot))
        call settle("halo_grid_add_fold", status, stat, errmsg)
    end subroutine halo_grid_add_fold

    !> The block that halo would give to `rank` among `nranks`, which fill nodes of `ranks_per_node` (one node, if
    !! absent). It needs neither a context nor MPI.
    subroutine halo_grid_preview(cells, nranks, rank, first, count, periodic, ranks, order, ranks_per_node, &
                                 stat, errmsg)
        type(*), intent(in) :: cells(:)
        class(*), intent(in) :: nranks, rank
        type(*), intent(inout) :: first(:), count(:)
        type(*), intent(in), optional :: periodic(:)
        type(*), intent(in), optional :: ranks(:)
        class(*), intent(in), optional :: order, ranks_per_node
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        type(domain) :: whole
        integer(c_int64_t) :: firsts(HALO_MAX_DIMS), counts(HALO_MAX_DIMS)
        integer(c_int) :: total, status

        call enter()
        call read_cells(cells, whole)
        if (present(periodic)) call read_periodic(periodic, whole)
        if (present(ranks)) call read_small_axes("ranks", ranks, size(cells), whole%ranks)
        total = int_of("nranks", nranks)
        status = HALO_OK
        if (.not. refused()) then
            status = c_grid_preview(whole%ndim, whole%cells, whole%periodic, whole%ranks, &
                                    given_or("order", order, HALO_ORDER_FORTRAN), total, &
                                    given_or("ranks_per_node", ranks_per_node, total), int_of("rank", rank), &
                                    firsts, counts)
            if (status == HALO_OK) call store_axes("first", firsts(:whole%ndim) + 1, first)
            if (status == HALO_OK) call store_axes("count", counts(:whole%ndim), count)
        end if
        call settle("halo_grid_preview", status, stat, errmsg)
    end subroutine halo_grid_preview

    !> Destroys a grid. Plans that were built on it are not affected.
    subroutine halo_grid_destroy(grid, stat, errmsg)
        type(halo_grid), intent(inout) :: grid
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        integer(c_int) :: status
        call enter()
        status = c_grid_destroy(grid%handle)
        if (status == HALO_OK) grid%handle = c_null_ptr
        call settle("halo_grid_destroy", status, stat, errmsg)
    end subroutine halo_grid_destroy
end module halo_f08_grid
