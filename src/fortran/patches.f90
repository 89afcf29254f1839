!> Grids of joined patches. Patches, cells, nodes and blocks count from 1, as in CGNS.
module halo_f08_patches
    use, intrinsic :: iso_c_binding, only: c_associated, c_int, c_int64_t, c_ptr
    use halo_f08_arguments, only: given_or, has_size, index_for_c, int_of, integer_of, store
    use halo_f08_axes, only: read_axes, read_small_axes, store_axes
    use halo_f08_c_library, only: c_field_set_patch_wall, c_grid_add_join, c_grid_block_patch, c_grid_create_cube, &
        c_grid_create_patch_blocks, c_grid_create_patches, c_grid_join_cube, c_grid_patch_cells, c_grid_patch_count, &
        c_grid_patch_owner, c_grid_preview_patches, c_grid_shape, c_plan_set_pair, c_field_set_pair_component
    use halo_f08_c_shim, only: shim_field_fail_commit, shim_share_fault
    use halo_f08_constants, only: HALO_ERR_ARGUMENT, HALO_MAX_DIMS, HALO_OK
    use halo_f08_element, only: element, wall_value
    use halo_f08_integers, only: read_list, read_table, store_list, store_table
    use halo_f08_outcome, only: enter, refuse, refused, settle
    use halo_f08_types, only: halo_context, halo_field, halo_grid, halo_plan
    implicit none
    private
    public :: halo_grid_create_patches, halo_grid_create_patch_blocks, halo_grid_create_cube, halo_grid_add_join
    public :: halo_grid_join_cube, halo_grid_patch_count, halo_grid_patch_cells, halo_grid_block_patch
    public :: halo_grid_patch_owner, halo_grid_preview_patches, halo_plan_set_pair, halo_field_set_patch_wall
    public :: halo_field_set_pair_component

contains

    ! `otherwise` for a grid that is null, which the call that follows reports.
    integer(c_int) function axes_of(grid, otherwise) result(ndim)
        type(halo_grid), intent(in) :: grid
        integer, intent(in) :: otherwise
        integer(c_int64_t) :: cells(HALO_MAX_DIMS)
        integer(c_int) :: periodic(HALO_MAX_DIMS), ignored
        ndim = otherwise
        if (c_associated(grid%handle)) ignored = c_grid_shape(grid%handle, ndim, cells, periodic)
    end function axes_of

    !> Splits patches among the ranks: `cells(:, p)` is the size of patch `p`. *Collective.*
    subroutine halo_grid_create_patches(grid, ctx, cells, stat, errmsg)
        type(halo_grid), intent(out) :: grid
        type(halo_context), intent(in) :: ctx
        type(*), contiguous, intent(in) :: cells(:, :)
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        integer(c_int64_t), allocatable :: sizes(:, :)
        integer(c_int) :: status
        call enter()
        call read_table("cells", cells, sizes)
        call shim_share_fault()
        status = c_grid_create_patches(ctx%handle, size(sizes, 1), size(sizes, 2), sizes, grid%handle)
        call settle("halo_grid_create_patches", status, stat, errmsg)
    end subroutine halo_grid_create_patches

    !> Describes patches that the program has split: this rank's block `b` is `first(:, b)` and `count(:, b)` in
    !! `patch(b)`. *Collective.*
    subroutine halo_grid_create_patch_blocks(grid, ctx, cells, patch, first, count, stat, errmsg)
        type(halo_grid), intent(out) :: grid
        type(halo_context), intent(in) :: ctx
        type(*), contiguous, intent(in) :: cells(:, :), first(:, :), count(:, :)
        type(*), intent(in) :: patch(:)
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        integer(c_int64_t), allocatable :: sizes(:, :), patches(:), firsts(:, :), counts(:, :)
        integer(c_int) :: status

        call enter()
        call read_table("cells", cells, sizes)
        call read_list("patch", patch, patches)
        call read_table("first", first, firsts)
        call read_table("count", count, counts)
        if (any(shape(firsts) /= shape(counts)) .or. size(firsts, 2) /= size(patches) .or. &
            (size(patches) > 0 .and. size(firsts, 1) /= size(sizes, 1))) then
            call refuse("`first` and `count` each need a row for each axis, and a column for each entry of `patch`")
        end if
        call shim_share_fault()
        status = c_grid_create_patch_blocks(ctx%handle, size(sizes, 1), size(sizes, 2), sizes, size(patches), &
                                            index_for_c(patches), firsts - 1, counts, grid%handle)
        call settle("halo_grid_create_patch_blocks", status, stat, errmsg)
    end subroutine halo_grid_create_patch_blocks

    !> The cubed sphere of FV3: six joined patches of `n` by `n` cells, which halo splits. *Collective.*
    subroutine halo_grid_create_cube(grid, ctx, n, stat, errmsg)
        type(halo_grid), intent(out) :: grid
        type(halo_context), intent(in) :: ctx
        class(*), intent(in) :: n
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        integer(c_int64_t) :: cells
        call enter()
        cells = integer_of("n", n)
        call shim_share_fault()
        call settle("halo_grid_create_cube", c_grid_create_cube(ctx%handle, cells, grid%handle), stat, errmsg)
    end subroutine halo_grid_create_cube

    !> Joins a piece of a face to one of the donor's, both ways. `range(:, 1)` and `range(:, 2)` are two nodes, of which
    !! node `i` is the low side of cell `i`; `donor_range` and `transform` are as in CGNS.
    subroutine halo_grid_add_join(grid, patch, range, donor, donor_range, transform, stat, errmsg)
        type(halo_grid), intent(in) :: grid
        class(*), intent(in) :: patch, donor
        type(*), contiguous, intent(in) :: range(:, :), donor_range(:, :)
        type(*), intent(in) :: transform(:)
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        integer(c_int64_t), allocatable :: nodes(:, :), donor_nodes(:, :)
        integer(c_int) :: ndim, patches(2), turn(HALO_MAX_DIMS), status

        call enter()
        ndim = axes_of(grid, size(transform))
        patches = [int_of("patch", patch), int_of("donor", donor)] - 1
        call read_table("range", range, nodes)
        call read_table("donor_range", donor_range, donor_nodes)
        call read_small_axes("transform", transform, ndim, turn)
        if (any(shape(nodes) /= [ndim, 2]) .or. any(shape(donor_nodes) /= [ndim, 2])) then
            call refuse("`range` and `donor_range` each need a row for each axis, and two columns")
        end if
        status = HALO_ERR_ARGUMENT
        if (.not. refused()) then
            status = c_grid_add_join(grid%handle, patches(1), nodes - 1, patches(2), donor_nodes - 1, turn)
        end if
        call settle("halo_grid_add_join", status, stat, errmsg)
    end subroutine halo_grid_add_join

    !> Adds the twelve joins of FV3's cubed sphere to six patches that are square and alike.
    subroutine halo_grid_join_cube(grid, stat, errmsg)
        type(halo_grid), intent(in) :: grid
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        call enter()
        call settle("halo_grid_join_cube", c_grid_join_cube(grid%handle), stat, errmsg)
    end subroutine halo_grid_join_cube

    !> The number of patches.
    subroutine halo_grid_patch_count(grid, npatches, stat, errmsg)
        type(halo_grid), intent(in) :: grid
        class(*), intent(inout) :: npatches
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        integer(c_int) :: n, status
        call enter()
        status = c_grid_patch_count(grid%handle, n)
        if (status == HALO_OK) call store("npatches", int(n, c_int64_t), npatches)
        call settle("halo_grid_patch_count", status, stat, errmsg)
    end subroutine halo_grid_patch_count

    !> The cells of a patch on each axis.
    subroutine halo_grid_patch_cells(grid, patch, cells, stat, errmsg)
        type(halo_grid), intent(in) :: grid
        class(*), intent(in) :: patch
        type(*), intent(inout) :: cells(:)
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        integer(c_int64_t) :: numbers(HALO_MAX_DIMS)
        integer(c_int) :: status
        call enter()
        status = c_grid_patch_cells(grid%handle, int_of("patch", patch) - 1, numbers)
        if (status == HALO_OK) call store_axes("cells", numbers(:axes_of(grid, 0)), cells)
        call settle("halo_grid_patch_cells", status, stat, errmsg)
    end subroutine halo_grid_patch_cells

    !> The patch in which this rank's block number `block` lies, or its first block.
    subroutine halo_grid_block_patch(grid, block, patch, stat, errmsg)
        type(halo_grid), intent(in) :: grid
        class(*), intent(in), optional :: block
        class(*), intent(inout) :: patch
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        integer(c_int) :: number, status
        call enter()
        status = c_grid_block_patch(grid%handle, given_or("block", block, 1) - 1, number)
        if (status == HALO_OK) call store("patch", int(number, c_int64_t) + 1, patch)
        call settle("halo_grid_block_patch", status, stat, errmsg)
    end subroutine halo_grid_block_patch

    !> The rank that owns a cell of a patch, or `MPI_PROC_NULL` in a hole or outside the patch.
    subroutine halo_grid_patch_owner(grid, patch, cell, rank, stat, errmsg)
        type(halo_grid), intent(in) :: grid
        class(*), intent(in) :: patch
        type(*), intent(in) :: cell(:)
        class(*), intent(inout) :: rank
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        integer(c_int64_t) :: numbers(HALO_MAX_DIMS)
        integer(c_int) :: owner, status

        call enter()
        call read_axes("cell", cell, axes_of(grid, size(cell)), numbers)
        status = HALO_ERR_ARGUMENT
        if (.not. refused()) status = c_grid_patch_owner(grid%handle, int_of("patch", patch) - 1, numbers - 1, owner)
        if (status == HALO_OK) call store("rank", int(owner, c_int64_t), rank)
        call settle("halo_grid_patch_owner", status, stat, errmsg)
    end subroutine halo_grid_patch_owner

    !> The `nblocks` blocks that halo would give to `rank` among `nranks`. `patch` has an entry for each patch, and
    !! `first` and `count` have the shape of `cells`. It needs neither a context nor MPI.
    subroutine halo_grid_preview_patches(cells, nranks, rank, nblocks, patch, first, count, stat, errmsg)
        type(*), contiguous, intent(in) :: cells(:, :)
        class(*), intent(in) :: nranks, rank
        class(*), intent(inout) :: nblocks
        type(*), intent(inout) :: patch(:)
        type(*), contiguous, intent(inout) :: first(:, :), count(:, :)
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        integer(c_int64_t), allocatable :: sizes(:, :), firsts(:, :), counts(:, :)
        integer(c_int), allocatable :: patches(:)
        integer(c_int) :: n, status

        call enter()
        call read_table("cells", cells, sizes)
        allocate (firsts, counts, source=0 * sizes)
        allocate (patches(size(sizes, 2)), source=-1_c_int)
        if (size(first, 1) /= size(sizes, 1) .or. size(count, 1) /= size(sizes, 1) .or. &
            min(size(first, 2), size(count, 2)) < size(patches)) then
            call refuse("`first` and `count` each need a row for each axis, and a column for each patch")
        end if
        status = HALO_ERR_ARGUMENT
        if (has_size("patch", size(patch), size(patches))) then
            if (.not. refused()) status = c_grid_preview_patches(size(sizes, 1), size(patches), sizes, &
                int_of("nranks", nranks), int_of("rank", rank), n, patches, firsts, counts)
        end if
        if (status == HALO_OK) then
            call store("nblocks", int(n, c_int64_t), nblocks)
            call store_list("patch", patches + 1_c_int64_t, patch)
            call store_table("first", firsts(:, :n) + 1, first)
            call store_table("count", counts(:, :n), count)
        end if
        call settle("halo_grid_preview_patches", status, stat, errmsg)
    end subroutine halo_grid_preview_patches

    !> As halo_plan_set_vector(), for fields that trade places across a turned join but never change sign.
    subroutine halo_plan_set_pair(plan, components, stat, errmsg)
        type(halo_plan), intent(in) :: plan
        type(halo_field), intent(in) :: components(:)
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        type(c_ptr) :: handles(size(components))
        call enter()
        handles = components%handle
        call settle("halo_plan_set_pair", c_plan_set_pair(plan%handle, size(handles), handles), stat, errmsg)
    end subroutine halo_plan_set_pair

    !> As halo_field_set_component(), for one field of a pair.
    subroutine halo_field_set_pair_component(field, axis, stat, errmsg)
        type(halo_field), intent(in) :: field
        class(*), intent(in) :: axis
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        integer(c_int) :: status
        call enter()
        status = c_field_set_pair_component(field%handle, int_of("axis", axis) - 1)
        call settle("halo_field_set_pair_component", status, stat, errmsg)
    end subroutine halo_field_set_pair_component

    !> As halo_field_set_wall(), for one patch.
    subroutine halo_field_set_patch_wall(field, patch, axis, side, wall, value, stat, errmsg)
        type(halo_field), intent(in) :: field
        class(*), intent(in) :: patch, axis, side, wall
        class(*), intent(in), optional :: value
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        type(element) :: constant
        integer(c_int) :: given(4), status

        call enter()
        given = [int_of("patch", patch) - 1, int_of("axis", axis) - 1, int_of("side", side), int_of("wall", wall)]
        constant = wall_value(field, given(4), value)
        if (constant%record_bytes > 0) call refuse("a record can only be the wall of all patches")
        status = shim_field_fail_commit(field)
        if (.not. refused()) then
            status = c_field_set_patch_wall(field%handle, given(1), given(2), given(3), given(4), constant%bits)
        end if
        call settle("halo_field_set_patch_wall", status, stat, errmsg)
    end subroutine halo_field_set_patch_wall
end module halo_f08_patches
