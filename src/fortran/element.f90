! One value of a field's type, for walls and holes.
module halo_f08_element
    use, intrinsic :: iso_c_binding, only: c_int64_t
    use, intrinsic :: iso_fortran_env, only: int8, int16, int32, int64, real32, real64
    use halo_f08_c_shim, only: shim_field_datatype
    use halo_f08_constants, only: HALO_TYPE_BYTE, HALO_TYPE_C64, HALO_TYPE_C128, HALO_TYPE_F16, HALO_TYPE_F32, &
        HALO_TYPE_F64, HALO_TYPE_I8, HALO_TYPE_I16, HALO_TYPE_I32, HALO_TYPE_I64, HALO_TYPE_U8, HALO_TYPE_U64
    use halo_f08_library, only: halo_datatype_size
    use halo_f08_outcome, only: refuse
    use halo_f08_types, only: halo_field
    implicit none
    private
    public :: read_element

contains

    ! Nothing is converted: 0.1 in single precision is not the 0.1 that a double-precision field wants.
    subroutine read_element(field, value, bits)
        type(halo_field), intent(in) :: field
        class(*), intent(in) :: value
        integer(c_int64_t), intent(out) :: bits(2)
        integer(int8) :: bytes(16)
        character(len=160) :: text
        integer :: needed, given, length
        logical :: matches

        length = storage_size(value) / 8
        bytes = 0
        if (length <= size(bytes)) bytes(:length) = transfer(value, bytes, length)
        bits = transfer(bytes, bits)
        needed = shim_field_datatype(field)
        given = datatype_of(value)
        select case (needed)
        case (0)
            matches = .true.
        case (HALO_TYPE_BYTE, HALO_TYPE_U8:HALO_TYPE_U64, HALO_TYPE_F16)
            matches = length == halo_datatype_size(needed) .and. given <= HALO_TYPE_I64
        case default
            matches = given == needed
        end select
        write (text, "(a, i0, a, i0, a)") "`value` must have the type and kind of the field's elements, of ", &
            halo_datatype_size(needed), " bytes; it has another, of ", length, " bytes"
        if (.not. matches) call refuse(text)
    end subroutine read_element

    integer function datatype_of(value)
        class(*), intent(in) :: value
        select type (value)
        type is (integer(int8))
            datatype_of = HALO_TYPE_I8
        type is (integer(int16))
            datatype_of = HALO_TYPE_I16
        type is (integer(int32))
            datatype_of = HALO_TYPE_I32
        type is (integer(int64))
            datatype_of = HALO_TYPE_I64
        type is (real(real32))
            datatype_of = HALO_TYPE_F32
        type is (real(real64))
            datatype_of = HALO_TYPE_F64
        type is (complex(real32))
            datatype_of = HALO_TYPE_C64
        type is (complex(real64))
            datatype_of = HALO_TYPE_C128
        class default
            datatype_of = HALO_TYPE_BYTE
        end select
    end function datatype_of
end module halo_f08_element
