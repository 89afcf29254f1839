!> Views, for memory that the program holds by its address. As in C, a bad axis, range or type gives an invalid
!! view, which the call that receives it reports.
module halo_f08_view
    use, intrinsic :: iso_c_binding, only: c_int, c_int64_t, c_ptr
    use halo_f08_arguments, only: given_or, index_for_c, int_of, integer_of, store, store_flag
    use halo_f08_axes, only: read_axes
    use halo_f08_c_shim, only: shim_view_dense, shim_view_is_contiguous, shim_view_permute, shim_view_slice, &
        shim_view_span
    use halo_f08_constants, only: HALO_MAX_DIMS, HALO_MEMORY_AUTO, HALO_OK, HALO_ORDER_FORTRAN
    use halo_f08_integers, only: read_list
    use halo_f08_outcome, only: enter, refused, settle
    use halo_f08_types, only: halo_view
    implicit none
    private
    public :: halo_view_dense, halo_view_slice, halo_view_permute, halo_view_span, halo_view_is_contiguous

contains

    !> A view of the array at `data`, of a `HALO_TYPE_*` and the shape `extent`. The host never reads it, so it may
    !! be device memory. `order` is `HALO_ORDER_FORTRAN` unless given, and `memory` is `HALO_MEMORY_AUTO`.
    type(halo_view) function halo_view_dense(data, datatype, extent, order, memory, stat, errmsg) result(view)
        type(c_ptr), intent(in) :: data
        class(*), intent(in) :: datatype
        type(*), intent(in) :: extent(:)
        class(*), intent(in), optional :: order, memory
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        integer(c_int64_t) :: extents(HALO_MAX_DIMS)
        call enter()
        call read_axes("extent", extent, size(extent), extents)
        if (.not. refused()) then
            call shim_view_dense(data, int_of("datatype", datatype), size(extent), extents, &
                                 given_or("order", order, HALO_ORDER_FORTRAN), &
                                 given_or("memory", memory, HALO_MEMORY_AUTO), view)
        end if
        call settle("halo_view_dense", HALO_OK, stat, errmsg)
    end function halo_view_dense

    !> Elements `first`, `first + step`, ... of one axis, `count` in all. Axes and elements count from 1.
    type(halo_view) function halo_view_slice(view, axis, first, count, step, stat, errmsg) result(slice)
        type(halo_view), intent(in) :: view
        class(*), intent(in) :: axis
        class(*), intent(in) :: first, count
        class(*), intent(in), optional :: step
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        integer(c_int64_t) :: stride
        call enter()
        stride = 1
        if (present(step)) stride = integer_of("step", step)
        slice = view
        call shim_view_slice(slice, int_of("axis", axis) - 1, integer_of("first", first) - 1, &
                             integer_of("count", count), stride)
        call settle("halo_view_slice", HALO_OK, stat, errmsg)
    end function halo_view_slice

    !> The same elements, with new axis `i` being old axis `axes(i)`.
    type(halo_view) function halo_view_permute(view, axes, stat, errmsg) result(permuted)
        type(halo_view), intent(in) :: view
        type(*), intent(in) :: axes(:)
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        integer(c_int64_t), allocatable :: order(:)
        call enter()
        call read_list("axes", axes, order)
        permuted = view
        call shim_view_permute(permuted, size(axes), index_for_c(order))
        call settle("halo_view_permute", HALO_OK, stat, errmsg)
    end function halo_view_permute

    !> The smallest range of memory that holds every element: its `offset` in bytes from the first element, zero or
    !! negative, and its length in `bytes`.
    subroutine halo_view_span(view, offset, bytes, stat, errmsg)
        type(halo_view), intent(in) :: view
        class(*), intent(inout) :: offset, bytes
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        integer(c_int64_t) :: span(2)
        integer(c_int) :: status
        call enter()
        status = shim_view_span(view, span(1), span(2))
        if (status == HALO_OK) call store("offset", span(1), offset)
        if (status == HALO_OK) call store("bytes", span(2), bytes)
        call settle("halo_view_span", status, stat, errmsg)
    end subroutine halo_view_span

    !> Whether the elements lie side by side in array element order, so need no packing.
    subroutine halo_view_is_contiguous(view, contiguous, stat, errmsg)
        type(halo_view), intent(in) :: view
        class(*), intent(inout) :: contiguous
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        integer(c_int) :: flag, status
        call enter()
        flag = 0
        status = shim_view_is_contiguous(view, flag)
        call store_flag("contiguous", flag, contiguous)
        call settle("halo_view_is_contiguous", status, stat, errmsg)
    end subroutine halo_view_is_contiguous
end module halo_f08_view
