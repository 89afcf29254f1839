! halo_f08_audit for a compiler without descriptors: see plain.f90. A check takes one array.
module halo_f08_audit
    use, intrinsic :: iso_c_binding, only: c_loc, c_null_ptr, c_ptr
    use, intrinsic :: iso_fortran_env, only: real32, real64
    use halo_f08_c_descriptors, only: shim_grid_check_one, shim_grid_checksum, shim_grid_checksum_like, &
        shim_grid_sum, shim_grid_sum_like
    use halo_f08_c_shim, only: HALO_F08_COMPLEX, HALO_F08_OTHER, HALO_F08_REAL
    use halo_f08_plain_descriptor, only: address, descriptor, number, numbers, stream_of, text, view_of
    use halo_f08_types, only: halo_field, halo_grid, halo_stale, halo_view
    implicit none
    private
    public :: halo_grid_checksum, halo_grid_checksum_like, halo_grid_sum, halo_grid_sum_like
    public :: halo_grid_check_ghosts, halo_grid_check_ghosts_like

contains

    subroutine halo_grid_checksum(grid, array, checksum, width, lo, hi, like, axes, memory, stream, stat, errmsg)
        type(halo_grid), intent(in) :: grid
        type(halo_view), intent(in), target, optional :: array
        class(*), intent(inout), target :: checksum
        type(halo_field), intent(in), target, optional :: like
        class(*), intent(in), target, optional :: width, lo(:), hi(:), axes(:), memory
        type(c_ptr), intent(in), target, optional :: stream
        class(*), intent(inout), target, optional :: stat
        character(len=*), intent(inout), target, optional :: errmsg
        call shim_grid_checksum(grid, view_of(array), variable(checksum), number(width), numbers(lo), numbers(hi), &
            pattern(like), numbers(axes), address(memory), stream_of(stream), number(stat), text(errmsg))
    end subroutine halo_grid_checksum

    subroutine halo_grid_checksum_like(grid, array, checksum, like, axes, memory, stream, stat, errmsg)
        type(halo_grid), intent(in) :: grid
        type(halo_view), intent(in), target, optional :: array
        class(*), intent(inout), target :: checksum
        type(halo_field), intent(in), target :: like
        class(*), intent(in), target, optional :: axes(:), memory
        type(c_ptr), intent(in), target, optional :: stream
        class(*), intent(inout), target, optional :: stat
        character(len=*), intent(inout), target, optional :: errmsg
        call shim_grid_checksum_like(grid, view_of(array), variable(checksum), &
            pattern(like), numbers(axes), address(memory), stream_of(stream), number(stat), text(errmsg))
    end subroutine halo_grid_checksum_like

    subroutine halo_grid_sum(grid, array, sum, width, lo, hi, like, axes, memory, stream, stat, errmsg)
        type(halo_grid), intent(in) :: grid
        type(halo_view), intent(in), target, optional :: array
        class(*), intent(inout), target :: sum
        type(halo_field), intent(in), target, optional :: like
        class(*), intent(in), target, optional :: width, lo(:), hi(:), axes(:), memory
        type(c_ptr), intent(in), target, optional :: stream
        class(*), intent(inout), target, optional :: stat
        character(len=*), intent(inout), target, optional :: errmsg
        call shim_grid_sum(grid, view_of(array), variable(sum), number(width), numbers(lo), numbers(hi), &
            pattern(like), numbers(axes), address(memory), stream_of(stream), number(stat), text(errmsg))
    end subroutine halo_grid_sum

    subroutine halo_grid_sum_like(grid, array, sum, like, axes, memory, stream, stat, errmsg)
        type(halo_grid), intent(in) :: grid
        type(halo_view), intent(in), target, optional :: array
        class(*), intent(inout), target :: sum
        type(halo_field), intent(in), target :: like
        class(*), intent(in), target, optional :: axes(:), memory
        type(c_ptr), intent(in), target, optional :: stream
        class(*), intent(inout), target, optional :: stat
        character(len=*), intent(inout), target, optional :: errmsg
        call shim_grid_sum_like(grid, view_of(array), variable(sum), &
            pattern(like), numbers(axes), address(memory), stream_of(stream), number(stat), text(errmsg))
    end subroutine halo_grid_sum_like

    subroutine halo_grid_check_ghosts(grid, array1, width, lo, hi, like, stencil, depth, stale, axes, memory, stream, &
                                      stat, errmsg)
        type(halo_grid), intent(in) :: grid
        type(halo_view), intent(in), target :: array1
        class(*), intent(in), target, optional :: width, lo(:), hi(:), stencil, depth, axes(:), memory
        type(halo_field), intent(in), target, optional :: like(:)
        type(halo_stale), intent(out), target, optional :: stale
        type(c_ptr), intent(in), target, optional :: stream
        class(*), intent(inout), target, optional :: stat
        character(len=*), intent(inout), target, optional :: errmsg
        type(descriptor) :: patterns
        type(c_ptr) :: found
        found = c_null_ptr
        if (present(stale)) found = c_loc(stale)
        if (present(like)) then
            if (size(like) > 0) patterns = pattern(like(1))
            patterns%rank = 1
            patterns%extent = size(like)
        end if
        call shim_grid_check_one(grid, view_of(array1), number(width), numbers(lo), numbers(hi), patterns, &
            address(stencil), address(depth), found, numbers(axes), address(memory), stream_of(stream), number(stat), &
            text(errmsg))
    end subroutine halo_grid_check_ghosts

    subroutine halo_grid_check_ghosts_like(grid, array1, like, depth, stale, axes, memory, stream, stat, errmsg)
        type(halo_grid), intent(in) :: grid
        type(halo_view), intent(in), target :: array1
        type(halo_field), intent(in), target :: like(:)
        class(*), intent(in), target, optional :: depth, axes(:), memory
        type(halo_stale), intent(out), target, optional :: stale
        type(c_ptr), intent(in), target, optional :: stream
        class(*), intent(inout), target, optional :: stat
        character(len=*), intent(inout), target, optional :: errmsg
        call halo_grid_check_ghosts(grid, array1, like=like, depth=depth, stale=stale, axes=axes, memory=memory, &
            stream=stream, stat=stat, errmsg=errmsg)
    end subroutine halo_grid_check_ghosts_like

    type(descriptor) function pattern(given)
        type(halo_field), target, optional, intent(in) :: given
        if (present(given)) pattern = descriptor(c_loc(given), storage_size(given) / 8, 0, HALO_F08_OTHER)
    end function pattern

    type(descriptor) function variable(given)
        class(*), target, intent(in) :: given
        select type (given)
        type is (real(real32))
            variable = descriptor(c_loc(given), 4, 0, HALO_F08_REAL)
        type is (real(real64))
            variable = descriptor(c_loc(given), 8, 0, HALO_F08_REAL)
        type is (complex(real32))
            variable = descriptor(c_loc(given), 8, 0, HALO_F08_COMPLEX)
        type is (complex(real64))
            variable = descriptor(c_loc(given), 16, 0, HALO_F08_COMPLEX)
        class default
            variable = number(given)
        end select
    end function variable
end module halo_f08_audit
