! halo_f08_gather for a compiler without descriptors: see plain.f90.
module halo_f08_gather
    use, intrinsic :: iso_c_binding, only: c_loc, c_ptr
    use halo_f08_c_descriptors, only: shim_grid_gather, shim_grid_gather_like, shim_grid_scatter, &
        shim_grid_scatter_like
    use halo_f08_c_shim, only: HALO_F08_OTHER
    use halo_f08_plain_descriptor, only: address, descriptor, number, numbers, stream_of, text, view_of
    use halo_f08_types, only: halo_field, halo_grid, halo_view
    implicit none
    private
    public :: halo_grid_gather, halo_grid_scatter, halo_grid_gather_like, halo_grid_scatter_like

contains

    subroutine halo_grid_gather(grid, array, whole, width, lo, hi, like, root, axes, memory, stream, stat, errmsg)
        type(halo_grid), intent(in) :: grid
        type(halo_view), intent(in), target, optional :: array, whole
        type(halo_field), intent(in), target, optional :: like
        class(*), intent(in), target, optional :: width, lo(:), hi(:), root, axes(:), memory
        type(c_ptr), intent(in), target, optional :: stream
        class(*), intent(inout), target, optional :: stat
        character(len=*), intent(inout), target, optional :: errmsg
        call shim_grid_gather(grid, view_of(array), view_of(whole), number(width), numbers(lo), numbers(hi), &
                              pattern(like), address(root), numbers(axes), address(memory), stream_of(stream), &
                              number(stat), text(errmsg))
    end subroutine halo_grid_gather

    subroutine halo_grid_scatter(grid, array, whole, width, lo, hi, like, root, axes, memory, stream, stat, errmsg)
        type(halo_grid), intent(in) :: grid
        type(halo_view), intent(in), target, optional :: array, whole
        type(halo_field), intent(in), target, optional :: like
        class(*), intent(in), target, optional :: width, lo(:), hi(:), root, axes(:), memory
        type(c_ptr), intent(in), target, optional :: stream
        class(*), intent(inout), target, optional :: stat
        character(len=*), intent(inout), target, optional :: errmsg
        call shim_grid_scatter(grid, view_of(array), view_of(whole), number(width), numbers(lo), numbers(hi), &
                               pattern(like), address(root), numbers(axes), address(memory), stream_of(stream), &
                               number(stat), text(errmsg))
    end subroutine halo_grid_scatter

    subroutine halo_grid_gather_like(grid, array, whole, like, root, axes, memory, stream, stat, errmsg)
        type(halo_grid), intent(in) :: grid
        type(halo_view), intent(in), target, optional :: array, whole
        type(halo_field), intent(in), target :: like
        class(*), intent(in), target, optional :: root, axes(:), memory
        type(c_ptr), intent(in), target, optional :: stream
        class(*), intent(inout), target, optional :: stat
        character(len=*), intent(inout), target, optional :: errmsg
        call shim_grid_gather_like(grid, view_of(array), view_of(whole), pattern(like), address(root), &
                                   numbers(axes), address(memory), stream_of(stream), number(stat), text(errmsg))
    end subroutine halo_grid_gather_like

    subroutine halo_grid_scatter_like(grid, array, whole, like, root, axes, memory, stream, stat, errmsg)
        type(halo_grid), intent(in) :: grid
        type(halo_view), intent(in), target, optional :: array, whole
        type(halo_field), intent(in), target :: like
        class(*), intent(in), target, optional :: root, axes(:), memory
        type(c_ptr), intent(in), target, optional :: stream
        class(*), intent(inout), target, optional :: stat
        character(len=*), intent(inout), target, optional :: errmsg
        call shim_grid_scatter_like(grid, view_of(array), view_of(whole), pattern(like), address(root), &
                                    numbers(axes), address(memory), stream_of(stream), number(stat), text(errmsg))
    end subroutine halo_grid_scatter_like

    type(descriptor) function pattern(given)
        type(halo_field), target, optional, intent(in) :: given
        if (present(given)) pattern = descriptor(c_loc(given), storage_size(given) / 8, 0, HALO_F08_OTHER)
    end function pattern
end module halo_f08_gather
