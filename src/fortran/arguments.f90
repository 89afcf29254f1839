! Scalars on their way to C and back. They are class(*), so that one interface takes every kind, whatever the defaults
! that a program is compiled with. What is wrong is noted with refuse(), and then reads as zero, or as `invalid`.
module halo_f08_arguments
    use, intrinsic :: iso_c_binding, only: c_double, c_int, c_int64_t, c_null_char
    use, intrinsic :: iso_fortran_env, only: int8, int16, int32, int64, real32, real64, real128
    use halo_f08_outcome, only: refuse
    implicit none
    private
    public :: narrowed, int_of, given_or, index_for_c, to_c_string, has_size, read_integer, integer_of, flag_of
    public :: store, store_flag, store_real

    ! C refuses this as any axis, rank, tag or constant, and so fails the call on all the ranks that depend on it.
    integer(c_int), parameter :: invalid = -huge(0_c_int)

contains

    ! The value of an integer that fits an int, or `invalid`. It notes nothing.
    integer(c_int) function narrowed(given)
        class(*), intent(in) :: given
        integer(c_int64_t) :: number
        logical :: is_integer
        call read_integer(given, number, is_integer)
        narrowed = invalid
        if (is_integer .and. number > invalid .and. number <= huge(narrowed)) narrowed = int(number, c_int)
    end function narrowed

    integer(c_int) function int_of(name, given)
        character(len=*), intent(in) :: name
        class(*), intent(in) :: given
        int_of = narrowed(given)
        if (int_of == invalid) call refuse("`" // name // "` must be an integer that fits in 32 bits")
    end function int_of

    integer(c_int) function given_or(name, given, default)
        character(len=*), intent(in) :: name
        class(*), intent(in), optional :: given
        integer, intent(in) :: default
        given_or = int(default, c_int)
        if (present(given)) given_or = int_of(name, given)
    end function given_or

    ! C's index for one that counts from 1. One that is far out of range stays so.
    elemental integer(c_int) function index_for_c(index)
        integer(c_int64_t), intent(in) :: index
        index_for_c = int(min(max(index, int(invalid, c_int64_t)), int(huge(invalid), c_int64_t)) - 1, c_int)
    end function index_for_c

    ! An absent text is empty.
    subroutine to_c_string(text, string)
        character(len=*), intent(in), optional :: text
        character(len=:), allocatable, intent(out) :: string
        string = c_null_char
        if (present(text)) string = trim(text) // c_null_char
    end subroutine to_c_string

    logical function has_size(name, actual, needed)
        character(len=*), intent(in) :: name
        integer, intent(in) :: actual, needed
        character(len=120) :: text
        has_size = actual == needed
        if (has_size) return
        write (text, "(3a, i0, a, i0)") "`", name, "` has ", actual, " elements, but needs ", needed
        call refuse(text)
    end function has_size

    subroutine read_integer(given, number, is_integer)
        class(*), intent(in) :: given
        integer(c_int64_t), intent(out) :: number
        logical, intent(out) :: is_integer
        is_integer = .true.
        select type (given)
        type is (integer(int32))
            number = given
        type is (integer(int64))
            number = given
        type is (integer(int16))
            number = given
        type is (integer(int8))
            number = given
        class default
            number = 0
            is_integer = .false.
        end select
    end subroutine read_integer

    integer(c_int64_t) function integer_of(name, given) result(number)
        character(len=*), intent(in) :: name
        class(*), intent(in) :: given
        logical :: is_integer
        call read_integer(given, number, is_integer)
        if (.not. is_integer) call refuse("`" // name // "` must be of type integer")
    end function integer_of

    ! 1 or 0 for a logical, and -1 for anything else. Compilers number the kinds of logicals as those of integers.
    integer(c_int) function flag_of(given)
        class(*), intent(in) :: given
        select type (given)
        type is (logical(int8))
            flag_of = merge(1, 0, given)
        type is (logical(int16))
            flag_of = merge(1, 0, given)
        type is (logical(int32))
            flag_of = merge(1, 0, given)
        type is (logical(int64))
            flag_of = merge(1, 0, given)
        class default
            flag_of = -1
        end select
    end function flag_of

    subroutine store(name, number, variable)
        character(len=*), intent(in) :: name
        integer(c_int64_t), intent(in) :: number
        class(*), intent(inout) :: variable
        character(len=120) :: text
        select type (variable)
        type is (integer(int64))
            variable = number
        type is (integer(int32))
            variable = 0
            if (number >= -huge(variable) .and. number <= huge(variable)) then
                variable = int(number, int32)
            else
                write (text, "(3a, i0, a)") "`", name, "` is ", number, ", which does not fit in 32 bits"
                call refuse(text)
            end if
        class default
            call refuse("`" // name // "` must be an integer of 32 or 64 bits")
        end select
    end subroutine store

    subroutine store_flag(name, flag, variable)
        character(len=*), intent(in) :: name
        integer(c_int), intent(in) :: flag
        class(*), intent(inout) :: variable
        select type (variable)
        type is (logical(int8))
            variable = logical(flag /= 0, int8)
        type is (logical(int16))
            variable = logical(flag /= 0, int16)
        type is (logical(int32))
            variable = logical(flag /= 0, int32)
        type is (logical(int64))
            variable = logical(flag /= 0, int64)
        class default
            call refuse("`" // name // "` must be a logical of at most 64 bits")
        end select
    end subroutine store_flag

    ! With -fdefault-real-8, double precision has 128 bits. A compiler may lack that kind.
    subroutine store_real(name, number, variable)
        character(len=*), intent(in) :: name
        real(c_double), intent(in) :: number
        class(*), intent(inout) :: variable
        integer, parameter :: widest = max(real128, real64)
        select type (variable)
        type is (real(real64))
            variable = number
        type is (real(real32))
            variable = real(number, real32)
        class default
            select type (variable)
            type is (real(widest))
                variable = real(number, widest)
            class default
                call refuse("`" // name // "` must be a real of 32, 64 or 128 bits")
            end select
        end select
    end subroutine store_real
end module halo_f08_arguments
