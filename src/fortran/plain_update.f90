! halo_f08_update for a compiler without descriptors: see plain.f90. An update takes one array.
module halo_f08_update
    use, intrinsic :: iso_c_binding, only: c_loc, c_null_ptr, c_ptr
    use halo_f08_c_descriptors, only: shim_grid_add_pattern, shim_grid_update_one, shim_plan_add_like, &
        shim_update_end_one
    use halo_f08_c_shim, only: HALO_F08_OTHER, HALO_F08_UPDATE_BEGIN, HALO_F08_UPDATE_LIKE, HALO_F08_UPDATE_PLAIN, &
        HALO_F08_UPDATE_REVERSE
    use halo_f08_plain_descriptor, only: address, descriptor, field_address, number, numbers, stream_of, text, view_of
    use halo_f08_types, only: halo_field, halo_grid, halo_plan, halo_update, halo_view
    implicit none
    private
    public :: halo_grid_add_pattern, halo_plan_add_like, halo_grid_update, halo_grid_update_like
    public :: halo_grid_update_reverse, halo_grid_update_begin, halo_update_end

    type(descriptor), parameter :: absent = descriptor()

contains

    subroutine halo_grid_add_pattern(grid, pattern, points, width, lo, hi, stencil, stat, errmsg)
        type(halo_grid), intent(in) :: grid
        type(halo_field), intent(out) :: pattern
        class(*), intent(in), target, optional :: points(:), width, lo(:), hi(:), stencil
        class(*), intent(inout), target, optional :: stat
        character(len=*), intent(inout), target, optional :: errmsg
        call shim_grid_add_pattern(grid, pattern, numbers(points), number(width), numbers(lo), numbers(hi), &
                                   address(stencil), number(stat), text(errmsg))
    end subroutine halo_grid_add_pattern

    subroutine halo_plan_add_like(plan, grid, array, like, axes, memory, field, stat, errmsg)
        type(halo_plan), intent(in) :: plan
        type(halo_grid), intent(in) :: grid
        type(halo_view), intent(in), target, optional :: array
        type(halo_field), intent(in) :: like
        class(*), intent(in), target, optional :: axes(:), memory
        type(halo_field), intent(out), target, optional :: field
        class(*), intent(inout), target, optional :: stat
        character(len=*), intent(inout), target, optional :: errmsg
        call shim_plan_add_like(plan, grid, view_of(array), like, numbers(axes), address(memory), &
                                field_address(field), number(stat), text(errmsg))
    end subroutine halo_plan_add_like

    subroutine halo_grid_update(grid, array1, width, lo, hi, stencil, axes, memory, stream, stat, errmsg, like, depth, &
                                name)
        type(halo_grid), intent(in) :: grid
        type(halo_view), intent(in), target :: array1
        class(*), intent(in), target, optional :: width, lo(:), hi(:), stencil, axes(:), memory, depth
        type(c_ptr), intent(in), target, optional :: stream
        class(*), intent(inout), target, optional :: stat
        character(len=*), intent(inout), target, optional :: errmsg
        type(halo_field), intent(in), target, optional :: like(:)
        character(len=*), intent(in), target, optional :: name
        type(halo_update) :: none
        call shim_grid_update_one(HALO_F08_UPDATE_PLAIN, grid, none, view_of(array1), number(width), numbers(lo), &
                                  numbers(hi), address(stencil), numbers(axes), address(memory), stream_of(stream), &
                                  patterns(like), address(depth), text(name), c_null_ptr, number(stat), text(errmsg))
    end subroutine halo_grid_update

    subroutine halo_grid_update_like(grid, array1, like, depth, name, axes, memory, stream, stat, errmsg)
        type(halo_grid), intent(in) :: grid
        type(halo_view), intent(in), target :: array1
        type(halo_field), intent(in), target :: like(:)
        class(*), intent(in), target, optional :: depth, axes(:), memory
        character(len=*), intent(in), target, optional :: name
        type(c_ptr), intent(in), target, optional :: stream
        class(*), intent(inout), target, optional :: stat
        character(len=*), intent(inout), target, optional :: errmsg
        type(halo_update) :: none
        call shim_grid_update_one(HALO_F08_UPDATE_LIKE, grid, none, view_of(array1), absent, absent, absent, &
                                  c_null_ptr, numbers(axes), address(memory), stream_of(stream), patterns(like), &
                                  address(depth), text(name), c_null_ptr, number(stat), text(errmsg))
    end subroutine halo_grid_update_like

    subroutine halo_grid_update_reverse(grid, array1, like, depth, name, axes, memory, stream, op, stat, errmsg)
        type(halo_grid), intent(in) :: grid
        type(halo_view), intent(in), target :: array1
        type(halo_field), intent(in), target :: like(:)
        class(*), intent(in), target, optional :: depth, axes(:), memory, op
        character(len=*), intent(in), target, optional :: name
        type(c_ptr), intent(in), target, optional :: stream
        class(*), intent(inout), target, optional :: stat
        character(len=*), intent(inout), target, optional :: errmsg
        type(halo_update) :: none
        call shim_grid_update_one(HALO_F08_UPDATE_REVERSE, grid, none, view_of(array1), absent, absent, absent, &
                                  c_null_ptr, numbers(axes), address(memory), stream_of(stream), patterns(like), &
                                  address(depth), text(name), address(op), number(stat), text(errmsg))
    end subroutine halo_grid_update_reverse

    subroutine halo_grid_update_begin(grid, update, array1, like, depth, name, axes, memory, stream, op, stat, errmsg)
        type(halo_grid), intent(in) :: grid
        type(halo_update), intent(out) :: update
        type(halo_view), intent(in), target :: array1
        type(halo_field), intent(in), target :: like(:)
        class(*), intent(in), target, optional :: depth, axes(:), memory, op
        character(len=*), intent(in), target, optional :: name
        type(c_ptr), intent(in), target, optional :: stream
        class(*), intent(inout), target, optional :: stat
        character(len=*), intent(inout), target, optional :: errmsg
        call shim_grid_update_one(HALO_F08_UPDATE_BEGIN, grid, update, view_of(array1), absent, absent, absent, &
                                  c_null_ptr, numbers(axes), address(memory), stream_of(stream), patterns(like), &
                                  address(depth), text(name), address(op), number(stat), text(errmsg))
    end subroutine halo_grid_update_begin

    subroutine halo_update_end(update, stream, stat, errmsg)
        type(halo_update), intent(inout) :: update
        type(c_ptr), intent(in), target, optional :: stream
        class(*), intent(inout), target, optional :: stat
        character(len=*), intent(inout), target, optional :: errmsg
        call shim_update_end_one(update, stream_of(stream), number(stat), text(errmsg))
    end subroutine halo_update_end

    ! With one array, C reads no pattern but the first.
    type(descriptor) function patterns(given)
        type(halo_field), target, optional, intent(in) :: given(:)
        if (.not. present(given)) return
        patterns = descriptor(c_null_ptr, storage_size(given) / 8, 1, HALO_F08_OTHER, size(given), &
                              storage_size(given) / 8)
        if (size(given) > 0) patterns%base_addr = c_loc(given(1))
    end function patterns
end module halo_f08_update
