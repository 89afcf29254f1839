! halo_f08_arrays for a compiler whose descriptors are missing or broken. An array is one type(halo_view), made from
! a c_ptr; this file describes the arguments to the shim by hand, and so keeps to Fortran 2008.
module halo_f08_arrays
    use, intrinsic :: iso_c_binding, only: c_int64_t, c_null_ptr, c_ptr
    use halo_f08_c_descriptors, only: shim_field_rebind, shim_plan_add_field, &
        shim_plan_add_list, shim_plan_add_numbered, shim_plan_add_recv, shim_plan_add_send, shim_plan_add_staggered, &
        shim_plan_rebind_array, shim_plan_rebind_arrays
    use halo_f08_c_library, only: c_plan_exchange, c_plan_finish, c_plan_start
    use halo_f08_integers, only: read_list
    use halo_f08_outcome, only: enter, settle
    use halo_f08_plain_descriptor, only: address, field_address, number, numbers, text, view_of, &
        views_of, wide_numbers
    use halo_f08_types, only: halo_field, halo_grid, halo_plan, halo_view
    implicit none
    private
    public :: halo_plan_add_field, halo_plan_add_staggered, halo_plan_add_send, halo_plan_add_recv
    public :: halo_plan_add_list, halo_plan_add_numbered, halo_field_rebind, halo_plan_rebind_array
    public :: halo_plan_rebind_arrays, halo_plan_start, halo_plan_finish, halo_plan_exchange

contains

    subroutine halo_plan_add_field(plan, grid, array, width, lo, hi, stencil, axes, memory, field, stat, errmsg)
        type(halo_plan), intent(in) :: plan
        type(halo_grid), intent(in) :: grid
        type(halo_view), intent(in), target, optional :: array
        class(*), intent(in), target, optional :: width, lo(:), hi(:), stencil, axes(:), memory
        type(halo_field), intent(out), target, optional :: field
        class(*), intent(inout), target, optional :: stat
        character(len=*), intent(inout), target, optional :: errmsg
        call shim_plan_add_field(plan, grid, view_of(array), number(width), numbers(lo), numbers(hi), &
                                 address(stencil), numbers(axes), address(memory), field_address(field), &
                                 number(stat), text(errmsg))
    end subroutine halo_plan_add_field

    subroutine halo_plan_add_staggered(plan, grid, array, staggered, width, lo, hi, stencil, axes, memory, field, &
                                       stat, errmsg)
        type(halo_plan), intent(in) :: plan
        type(halo_grid), intent(in) :: grid
        type(halo_view), intent(in), target, optional :: array
        class(*), intent(in), target :: staggered(:)
        class(*), intent(in), target, optional :: width, lo(:), hi(:), stencil, axes(:), memory
        type(halo_field), intent(out), target, optional :: field
        class(*), intent(inout), target, optional :: stat
        character(len=*), intent(inout), target, optional :: errmsg
        call shim_plan_add_staggered(plan, grid, view_of(array), numbers(staggered), number(width), numbers(lo), &
                                     numbers(hi), address(stencil), numbers(axes), address(memory), &
                                     field_address(field), number(stat), text(errmsg))
    end subroutine halo_plan_add_staggered

    subroutine halo_plan_add_send(plan, face, peer, tag, memory, field, stat, errmsg)
        type(halo_plan), intent(in) :: plan
        type(halo_view), intent(in), target :: face
        class(*), intent(in), target :: peer
        class(*), intent(in), target, optional :: tag, memory
        type(halo_field), intent(out), target, optional :: field
        class(*), intent(inout), target, optional :: stat
        character(len=*), intent(inout), target, optional :: errmsg
        call shim_plan_add_send(plan, view_of(face), address(peer), address(tag), address(memory), &
                                field_address(field), number(stat), text(errmsg))
    end subroutine halo_plan_add_send

    subroutine halo_plan_add_recv(plan, face, peer, tag, memory, field, stat, errmsg)
        type(halo_plan), intent(in) :: plan
        type(halo_view), intent(in), target :: face
        class(*), intent(in), target :: peer
        class(*), intent(in), target, optional :: tag, memory
        type(halo_field), intent(out), target, optional :: field
        class(*), intent(inout), target, optional :: stat
        character(len=*), intent(inout), target, optional :: errmsg
        call shim_plan_add_recv(plan, view_of(face), address(peer), address(tag), address(memory), &
                                field_address(field), number(stat), text(errmsg))
    end subroutine halo_plan_add_recv

    subroutine halo_plan_add_list(plan, array, field, axes, memory, stat, errmsg)
        type(halo_plan), intent(in) :: plan
        type(halo_view), intent(in), target :: array
        type(halo_field), intent(out), target :: field
        class(*), intent(in), target, optional :: axes, memory
        class(*), intent(inout), target, optional :: stat
        character(len=*), intent(inout), target, optional :: errmsg
        call shim_plan_add_list(plan, view_of(array), field, number(axes), address(memory), number(stat), text(errmsg))
    end subroutine halo_plan_add_list

    subroutine halo_plan_add_numbered(plan, array, owned, ghosts, axes, memory, field, stat, errmsg)
        type(halo_plan), intent(in) :: plan
        type(halo_view), intent(in), target :: array
        class(*), intent(in) :: owned(:), ghosts(:)
        class(*), intent(in), target, optional :: axes, memory
        type(halo_field), intent(out), target, optional :: field
        class(*), intent(inout), target, optional :: stat
        character(len=*), intent(inout), target, optional :: errmsg
        integer(c_int64_t), allocatable, target :: own(:), ghost(:)
        call read_list("owned", owned, own)
        call read_list("ghosts", ghosts, ghost)
        call shim_plan_add_numbered(plan, view_of(array), wide_numbers(own), wide_numbers(ghost), number(axes), &
                                    address(memory), field_address(field), number(stat), text(errmsg))
    end subroutine halo_plan_add_numbered

    subroutine halo_field_rebind(field, array, stat, errmsg)
        type(halo_field), intent(in) :: field
        type(halo_view), intent(in), target, optional :: array
        class(*), intent(inout), target, optional :: stat
        character(len=*), intent(inout), target, optional :: errmsg
        call shim_field_rebind(field, view_of(array), number(stat), text(errmsg))
    end subroutine halo_field_rebind

    subroutine halo_plan_rebind_array(plan, from, to, stat, errmsg)
        type(halo_plan), intent(in) :: plan
        type(halo_view), intent(in), target :: from, to
        class(*), intent(inout), target, optional :: stat
        character(len=*), intent(inout), target, optional :: errmsg
        call shim_plan_rebind_array(plan, view_of(from), view_of(to), number(stat), text(errmsg))
    end subroutine halo_plan_rebind_array

    subroutine halo_plan_rebind_arrays(plan, from, to, stat, errmsg)
        type(halo_plan), intent(in) :: plan
        type(halo_view), intent(in), target, contiguous :: from(:), to(:)
        class(*), intent(inout), target, optional :: stat
        character(len=*), intent(inout), target, optional :: errmsg
        call shim_plan_rebind_arrays(plan, views_of(from), views_of(to), number(stat), text(errmsg))
    end subroutine halo_plan_rebind_arrays

    subroutine halo_plan_start(plan, stream, stat, errmsg)
        type(halo_plan), intent(in) :: plan
        type(c_ptr), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        call enter()
        call settle("halo_plan_start", c_plan_start(plan%handle, or_default(stream)), stat, errmsg)
    end subroutine halo_plan_start

    subroutine halo_plan_finish(plan, stream, stat, errmsg)
        type(halo_plan), intent(in) :: plan
        type(c_ptr), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        call enter()
        call settle("halo_plan_finish", c_plan_finish(plan%handle, or_default(stream)), stat, errmsg)
    end subroutine halo_plan_finish

    subroutine halo_plan_exchange(plan, stream, stat, errmsg)
        type(halo_plan), intent(in) :: plan
        type(c_ptr), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        call enter()
        call settle("halo_plan_exchange", c_plan_exchange(plan%handle, or_default(stream)), stat, errmsg)
    end subroutine halo_plan_exchange

    type(c_ptr) function or_default(stream)
        type(c_ptr), intent(in), optional :: stream
        or_default = c_null_ptr
        if (present(stream)) or_default = stream
    end function or_default
end module halo_f08_arrays
