! Descriptors made by hand, for plain.f90: see halo_f08_descriptor in shim/descriptor_type.h.
module halo_f08_plain_descriptor
    use, intrinsic :: iso_c_binding, only: c_int, c_int64_t, c_intptr_t, c_loc, c_null_ptr, c_ptr, c_size_t
    use halo_f08_c_shim, only: HALO_F08_ADDRESS, HALO_F08_INTEGER, HALO_F08_LOGICAL, HALO_F08_OTHER
    use halo_f08_types, only: halo_field, halo_view
    implicit none
    private
    public :: descriptor, address, field_address, flags, number, numbers, stream_of, text, view_of, views_of
    public :: wide_numbers

    ! An absent argument, unless it is filled.
    type, bind(C) :: descriptor
        type(c_ptr) :: base_addr = c_null_ptr
        integer(c_size_t) :: elem_len = 0
        integer(c_int) :: rank = 0, class = HALO_F08_OTHER
        integer(c_int64_t) :: extent = 0, stride = 0
    end type descriptor

contains

    type(c_ptr) function address(given)
        integer, target, optional, intent(in) :: given
        address = c_null_ptr
        if (present(given)) address = c_loc(given)
    end function address

    type(c_ptr) function field_address(given)
        type(halo_field), target, optional, intent(in) :: given
        field_address = c_null_ptr
        if (present(given)) field_address = c_loc(given)
    end function field_address

    type(descriptor) function view_of(given)
        type(halo_view), target, optional, intent(in) :: given
        if (present(given)) view_of = descriptor(c_loc(given), storage_size(given) / 8, 0, HALO_F08_OTHER)
    end function view_of

    ! `given` is contiguous.
    type(descriptor) function views_of(given)
        type(halo_view), target, intent(in) :: given(:)
        views_of = descriptor(c_null_ptr, storage_size(given) / 8, 1, HALO_F08_OTHER, size(given), &
                              storage_size(given) / 8)
        if (size(given) > 0) views_of%base_addr = c_loc(given(1))
    end function views_of

    type(descriptor) function stream_of(given)
        type(c_ptr), target, optional, intent(in) :: given
        if (present(given)) stream_of = descriptor(c_loc(given), storage_size(0_c_intptr_t) / 8, 0, HALO_F08_ADDRESS)
    end function stream_of

    type(descriptor) function text(given)
        character(len=*), target, optional, intent(in) :: given
        if (.not. present(given)) return
        if (len(given) > 0) text = descriptor(c_loc(given(1:1)), len(given), 0, HALO_F08_OTHER)
    end function text

    type(descriptor) function number(given)
        integer, target, optional, intent(in) :: given
        if (present(given)) number = descriptor(c_loc(given), storage_size(given) / 8, 0, HALO_F08_INTEGER)
    end function number

    type(descriptor) function numbers(given)
        integer, target, optional, intent(in) :: given(:)
        if (.not. present(given)) return
        numbers = descriptor(c_null_ptr, storage_size(given) / 8, 1, HALO_F08_INTEGER, size(given))
        if (size(given) > 0) numbers%base_addr = c_loc(given(1))
        if (size(given) > 1) numbers%stride = transfer(c_loc(given(2)), 0_c_intptr_t) - &
                                              transfer(c_loc(given(1)), 0_c_intptr_t)
    end function numbers

    ! `given` holds 0 or 1.
    type(descriptor) function flags(given)
        integer, target, intent(in) :: given(:)
        flags = numbers(given)
        flags%class = HALO_F08_LOGICAL
    end function flags

    ! `given` is contiguous.
    type(descriptor) function wide_numbers(given)
        integer(c_int64_t), target, intent(in) :: given(:)
        wide_numbers = descriptor(c_null_ptr, 8, 1, HALO_F08_INTEGER, size(given, kind=c_int64_t), 8)
        if (size(given) > 0) wide_numbers%base_addr = c_loc(given(1))
    end function wide_numbers
end module halo_f08_plain_descriptor
