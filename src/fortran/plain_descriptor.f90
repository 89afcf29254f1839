! Descriptors made by hand, for plain.f90: see halo_f08_descriptor in shim/descriptor_type.h.
module halo_f08_plain_descriptor
    use, intrinsic :: iso_c_binding, only: c_int, c_int64_t, c_intptr_t, c_loc, c_null_ptr, c_ptr, c_size_t
    use, intrinsic :: iso_fortran_env, only: int32, int64
    use halo_f08_c_shim, only: HALO_F08_ADDRESS, HALO_F08_INTEGER, HALO_F08_LOGICAL, HALO_F08_OTHER
    use halo_f08_outcome, only: refuse
    use halo_f08_types, only: halo_field, halo_view
    implicit none
    private
    public :: descriptor, address, field_address, number, numbers, stream_of, text, view_of, views_of, wide_numbers

    ! An absent argument, unless it is filled.
    type, bind(C) :: descriptor
        type(c_ptr) :: base_addr = c_null_ptr
        integer(c_size_t) :: elem_len = 0
        integer(c_int) :: rank = 0, class = HALO_F08_OTHER
        integer(c_int64_t) :: extent = 0, stride = 0
    end type descriptor

contains

    type(c_ptr) function address(given)
        class(*), target, optional, intent(in) :: given
        type(descriptor) :: described
        described = number(given)
        address = described%base_addr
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
        class(*), target, optional, intent(in) :: given
        if (present(given)) number = scalar(given)
    end function number

    ! An integer or a logical, of 32 or 64 bits. Anything else is refused, and then absent.
    type(descriptor) function scalar(given)
        class(*), target, intent(in) :: given
        select type (given)
        type is (integer(int32))
            scalar = descriptor(c_loc(given), 4, 0, HALO_F08_INTEGER)
        type is (integer(int64))
            scalar = descriptor(c_loc(given), 8, 0, HALO_F08_INTEGER)
        type is (logical(int32))
            scalar = descriptor(c_loc(given), 4, 0, HALO_F08_LOGICAL)
        type is (logical(int64))
            scalar = descriptor(c_loc(given), 8, 0, HALO_F08_LOGICAL)
        class default
            call refuse("the numbers and logicals of this call must have 32 or 64 bits")
        end select
    end function scalar

    type(descriptor) function numbers(given)
        class(*), target, optional, intent(in) :: given(:)
        type(descriptor) :: second
        if (.not. present(given)) return
        numbers = descriptor(c_null_ptr, 4, 0, HALO_F08_INTEGER)
        if (size(given) > 0) numbers = scalar(given(1))
        numbers%rank = 1
        numbers%extent = size(given)
        if (size(given) < 2) return
        second = scalar(given(2))
        numbers%stride = transfer(second%base_addr, 0_c_intptr_t) - transfer(numbers%base_addr, 0_c_intptr_t)
    end function numbers

    ! `given` is contiguous.
    type(descriptor) function wide_numbers(given)
        integer(c_int64_t), target, intent(in) :: given(:)
        wide_numbers = descriptor(c_null_ptr, 8, 1, HALO_F08_INTEGER, size(given, kind=c_int64_t), 8)
        if (size(given) > 0) wide_numbers%base_addr = c_loc(given(1))
    end function wide_numbers
end module halo_f08_plain_descriptor
