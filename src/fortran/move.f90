!> Moving whole arrays from one split to another.
module halo_f08_move
    use, intrinsic :: iso_c_binding, only: c_int, c_int64_t, c_null_ptr, c_ptr
    use halo_f08_arguments, only: has_size
    use halo_f08_axes, only: read_axes, read_small_axes
    use halo_f08_c_library, only: c_field_set_source, c_grid_create_pencils
    use halo_f08_c_shim, only: shim_share_fault
    use halo_f08_constants, only: HALO_MAX_DIMS
    use halo_f08_integers, only: read_flags
    use halo_f08_outcome, only: enter, settle
    use halo_f08_types, only: halo_context, halo_field, halo_grid
    implicit none
    private
    public :: halo_field_set_source, halo_grid_create_pencils

contains

    !> Fills all of `field`, its cells and its ghosts, from the own cells of `source`, on every rank alike.
    subroutine halo_field_set_source(field, source, stat, errmsg)
        type(halo_field), intent(in) :: field, source
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        call enter()
        call settle("halo_field_set_source", c_field_set_source(field%handle, source%handle), stat, errmsg)
    end subroutine halo_field_set_source

    !> Creates the three grids whose blocks are pencils along axis 1, 2 and 3, split as 2DECOMP does. `ranks` is its
    !! `[p_row, p_col]`; a 0, or no `ranks`, lets halo choose. *Collective.*
    subroutine halo_grid_create_pencils(pencils, ctx, cells, periodic, ranks, stat, errmsg)
        type(halo_grid), intent(out) :: pencils(3)
        type(halo_context), intent(in) :: ctx
        type(*), intent(in) :: cells(:)
        type(*), intent(in), optional :: periodic(:), ranks(:)
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        integer(c_int64_t) :: counts(HALO_MAX_DIMS)
        integer(c_int) :: wraps(3), split(HALO_MAX_DIMS), status
        type(c_ptr) :: handles(3)

        call enter()
        counts = 0
        wraps = 0
        split = 0
        handles = c_null_ptr
        call read_axes("cells", cells, 3, counts)
        if (present(periodic)) then
            if (has_size("periodic", size(periodic), 3)) call read_flags("periodic", periodic, wraps)
        end if
        if (present(ranks)) call read_small_axes("ranks", ranks, 2, split)
        call shim_share_fault()
        status = c_grid_create_pencils(ctx%handle, counts, wraps, split, handles)
        pencils%handle = handles
        call settle("halo_grid_create_pencils", status, stat, errmsg)
    end subroutine halo_grid_create_pencils

end module halo_f08_move
