!> Errors, and facts about the library itself. None of these calls needs MPI to be initialised.
module halo_f08_library
    use, intrinsic :: iso_c_binding, only: c_int, c_null_char, c_null_ptr, c_ptr
    use halo_f08_arguments, only: int_of, narrowed
    use halo_f08_c_library, only: c_collective_fail, c_datatype_size, c_error_count_from, c_library_describe, &
        c_library_version, c_option_count, c_option_describe, c_status_name
    use halo_f08_outcome, only: enter, from_c_string, last_error, settle
    implicit none
    private
    public :: halo_last_error, halo_status_name, halo_datatype_size, halo_library_version, halo_library_describe
    public :: halo_error_count_from, halo_collective_fail, halo_option_count, halo_option_describe

contains

    !> The error message of this thread's last Fortran call that failed; empty before the first.
    function halo_last_error() result(text)
        character(len=:), allocatable :: text
        call last_error(text)
    end function halo_last_error

    !> Makes the error messages of this thread's calls from C count from `first`, and gives the setting before. Those of
    !! Fortran's calls always count from 1.
    integer function halo_error_count_from(first)
        class(*), intent(in) :: first
        halo_error_count_from = c_error_count_from(narrowed(first))
    end function halo_error_count_from

    !> Makes this thread's next collective call fail on every rank, with `reason`.
    subroutine halo_collective_fail(reason)
        character(len=*), intent(in) :: reason
        call c_collective_fail(trim(reason) // c_null_char)
    end subroutine halo_collective_fail

    !> The name of a status, such as "HALO_ERR_STATE".
    function halo_status_name(status) result(text)
        class(*), intent(in) :: status
        character(len=:), allocatable :: text
        call from_c_string(c_status_name(narrowed(status)), text)
    end function halo_status_name

    !> The bytes in one element of a `HALO_TYPE_*`; 0 for a value that is no type.
    integer function halo_datatype_size(datatype)
        class(*), intent(in) :: datatype
        halo_datatype_size = int(c_datatype_size(narrowed(datatype)))
    end function halo_datatype_size

    !> The version of the library that is running, as "major.minor.patch".
    function halo_library_version() result(text)
        character(len=:), allocatable :: text
        call from_c_string(c_library_version(), text)
    end function halo_library_version

    !> What this build holds, as lines of text for people.
    function halo_library_describe() result(text)
        character(len=:), allocatable :: text
        call from_c_string(c_library_describe(), text)
    end function halo_library_describe

    !> The number of options.
    integer function halo_option_count()
        halo_option_count = c_option_count()
    end function halo_option_count

    !> The name, default, values and meaning of option number `index`, from 1.
    subroutine halo_option_describe(index, key, initial, values, meaning, stat, errmsg)
        class(*), intent(in) :: index
        character(len=:), allocatable, intent(out), optional :: key, initial, values, meaning
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        type(c_ptr) :: texts(4)
        integer(c_int) :: status
        call enter()
        texts = c_null_ptr
        status = c_option_describe(int_of("index", index) - 1, texts(1), texts(2), texts(3), texts(4))
        if (present(key)) call from_c_string(texts(1), key)
        if (present(initial)) call from_c_string(texts(2), initial)
        if (present(values)) call from_c_string(texts(3), values)
        if (present(meaning)) call from_c_string(texts(4), meaning)
        call settle("halo_option_describe", status, stat, errmsg)
    end subroutine halo_option_describe
end module halo_f08_library
