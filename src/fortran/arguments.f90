! Scalars on their way to C and back. A count is class(*), so that one interface takes every kind of integer.
! What is wrong is noted with refuse(), and then reads as zero.
module halo_f08_arguments
    use, intrinsic :: iso_c_binding, only: c_int, c_int64_t, c_null_char
    use, intrinsic :: iso_fortran_env, only: int8, int16, int32, int64
    use halo_f08_outcome, only: refuse
    implicit none
    private
    public :: given_or, to_c_string, has_size, integer_of, store

contains

    integer(c_int) function given_or(given, default)
        integer, intent(in), optional :: given
        integer, intent(in) :: default
        given_or = int(default, c_int)
        if (present(given)) given_or = int(given, c_int)
    end function given_or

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

    integer(c_int64_t) function integer_of(name, given)
        character(len=*), intent(in) :: name
        class(*), intent(in) :: given
        select type (given)
        type is (integer(int32))
            integer_of = given
        type is (integer(int64))
            integer_of = given
        type is (integer(int16))
            integer_of = given
        type is (integer(int8))
            integer_of = given
        class default
            integer_of = 0
            call refuse("`" // name // "` must be of type integer")
        end select
    end function integer_of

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
end module halo_f08_arguments
