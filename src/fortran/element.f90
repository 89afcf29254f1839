! One value of a field's type, for walls and holes.
module halo_f08_element
    use, intrinsic :: iso_c_binding, only: c_int64_t, c_size_t
    use, intrinsic :: iso_fortran_env, only: int8, int16, int32, int64, real32, real64
    use halo_f08_arguments, only: flag_of, read_integer
    use halo_f08_c_shim, only: shim_field_datatype
    use halo_f08_constants, only: HALO_TYPE_BYTE, HALO_TYPE_C64, HALO_TYPE_C128, HALO_TYPE_F16, HALO_TYPE_F32, &
        HALO_TYPE_F64, HALO_TYPE_I8, HALO_TYPE_I16, HALO_TYPE_I32, HALO_TYPE_I64, HALO_TYPE_U8, HALO_TYPE_U64, &
        HALO_WALL_CONSTANT, HALO_WALL_MIRROR_VALUE
    use halo_f08_library, only: halo_datatype_size
    use halo_f08_outcome, only: refuse
    use halo_f08_types, only: halo_field
    implicit none
    private
    public :: element, element_for, wall_value

    type :: element
        integer(c_int64_t), allocatable :: bits(:)
        integer(c_size_t) :: record_bytes = 0 ! 0 unless C takes it as a record
    end type element

contains

    ! Zero for a wall that has no value.
    type(element) function wall_value(field, wall, value) result(made)
        type(halo_field), intent(in) :: field
        integer, intent(in) :: wall
        class(*), intent(in), optional :: value
        made = element([0_c_int64_t])
        if (wall /= HALO_WALL_CONSTANT .and. wall /= HALO_WALL_MIRROR_VALUE) return
        if (present(value)) then
            made = element_for(field, value)
        else if (wall == HALO_WALL_CONSTANT) then
            call refuse("HALO_WALL_CONSTANT needs a `value`")
        else
            call refuse("HALO_WALL_MIRROR_VALUE needs a `value`")
        end if
    end function wall_value

    ! Integers and logicals may have any kind. No real is converted: 0.1 in single precision is not the 0.1 that a
    ! double-precision field wants.
    type(element) function element_for(field, value) result(made)
        type(halo_field), intent(in) :: field
        class(*), intent(in) :: value
        integer(int8), allocatable :: bytes(:)
        integer(c_int64_t) :: number
        character(len=160) :: text
        integer :: needed, needed_bytes, given
        logical :: matches

        call read_bytes(value, bytes)
        needed = shim_field_datatype(field)
        needed_bytes = halo_datatype_size(needed)
        given = datatype_of(value)
        select case (needed)
        case (0)
            matches = .true.
        case (HALO_TYPE_BYTE)
            matches = size(bytes) == 1 .or. (size(bytes) > 1 .and. given == HALO_TYPE_BYTE)
            if (size(bytes) > 1) made%record_bytes = size(bytes)
        case (HALO_TYPE_U8:HALO_TYPE_U64, HALO_TYPE_F16)
            if (flag_of(value) >= 0) bytes = logical_bytes(flag_of(value) > 0, needed_bytes)
            matches = size(bytes) == needed_bytes .and. given <= HALO_TYPE_I64
        case (HALO_TYPE_I8:HALO_TYPE_I64)
            call read_integer(value, number, matches)
            matches = matches .and. any(shifta(number, 8 * needed_bytes - 1) == [0, -1])
            if (matches) bytes = integer_bytes(number, needed_bytes)
        case default
            matches = given == needed
        end select
        write (text, "(a, i0, a)") "`value` must have the type and kind of the field's elements; it has another, of ", &
            size(bytes), " bytes"
        if (.not. matches) call refuse(text)
        allocate (made%bits, source=transfer([bytes, 0_int8], [0_c_int64_t]))
    end function element_for

    ! gfortran 12 loses the length of a text that it knows only as a class(*).
    subroutine read_bytes(value, bytes)
        class(*), intent(in) :: value
        integer(int8), allocatable, intent(out) :: bytes(:)
        integer, parameter :: unicode = max(selected_char_kind("ISO_10646"), kind("a"))
        select type (value)
        type is (character(len=*))
            bytes = transfer(value, [0_int8])
        class default
            select type (value)
            type is (character(len=*, kind=unicode))
                bytes = transfer(value, [0_int8])
            class default
                bytes = transfer(value, [0_int8], storage_size(value) / 8)
            end select
        end select
    end subroutine read_bytes

    function integer_bytes(number, length) result(bytes)
        integer(c_int64_t), intent(in) :: number
        integer, intent(in) :: length
        integer(int8) :: bytes(length)
        select case (length)
        case (1)
            bytes = transfer(int(number, int8), bytes)
        case (2)
            bytes = transfer(int(number, int16), bytes)
        case (4)
            bytes = transfer(int(number, int32), bytes)
        case default
            bytes = transfer(int(number, int64), bytes)
        end select
    end function integer_bytes

    function logical_bytes(flag, length) result(bytes)
        logical, intent(in) :: flag
        integer, intent(in) :: length
        integer(int8) :: bytes(length)
        ! A compiler may spell truth as 1 or as -1.
        bytes = integer_bytes(transfer(logical(flag, int64), 0_c_int64_t), length)
    end function logical_bytes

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
