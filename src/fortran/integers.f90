! Arrays of integers of any kind. They are type(*), because gfortran 12 loses the stride of a section such as
! `blocks%first` on its way to a class(*). plain_integers.f90 is this module for compilers without descriptors.
module halo_f08_integers
    use, intrinsic :: iso_c_binding, only: c_char, c_int64_t, c_null_char
    implicit none
    private
    public :: read_list, read_table, store_list, store_table

    interface
        subroutine c_read(name, given, count, values) bind(C, name="halo_f08_integers_read")
            import :: c_char, c_int64_t
            character(kind=c_char), intent(in) :: name(*)
            type(*), dimension(..), intent(in) :: given
            integer(c_int64_t), value :: count
            integer(c_int64_t), intent(out) :: values(*)
        end subroutine c_read
        subroutine c_store(name, values, count, variable) bind(C, name="halo_f08_integers_store")
            import :: c_char, c_int64_t
            character(kind=c_char), intent(in) :: name(*)
            integer(c_int64_t), intent(in) :: values(*)
            integer(c_int64_t), value :: count
            type(*), dimension(..), intent(inout) :: variable
        end subroutine c_store
    end interface

contains

    subroutine read_list(name, given, values)
        character(len=*), intent(in) :: name
        type(*), contiguous, intent(in) :: given(:)
        integer(c_int64_t), allocatable, intent(out) :: values(:)
        allocate (values(size(given, kind=c_int64_t)))
        call c_read(name // c_null_char, given, size(values, kind=c_int64_t), values)
    end subroutine read_list

    subroutine read_table(name, given, values)
        character(len=*), intent(in) :: name
        type(*), contiguous, intent(in) :: given(:, :)
        integer(c_int64_t), allocatable, intent(out) :: values(:, :)
        allocate (values(size(given, 1), size(given, 2)))
        call c_read(name // c_null_char, given, size(values, kind=c_int64_t), values)
    end subroutine read_table

    ! `variable` has the size of `values`.
    subroutine store_list(name, values, variable)
        character(len=*), intent(in) :: name
        integer(c_int64_t), intent(in) :: values(:)
        type(*), contiguous, intent(inout) :: variable(:)
        call c_store(name // c_null_char, values, size(values, kind=c_int64_t), variable)
    end subroutine store_list

    ! `variable` has the rows of `values`, and at least its columns.
    subroutine store_table(name, values, variable)
        character(len=*), intent(in) :: name
        integer(c_int64_t), intent(in) :: values(:, :)
        type(*), contiguous, intent(inout) :: variable(:, :)
        call c_store(name // c_null_char, values, size(values, kind=c_int64_t), variable)
    end subroutine store_table
end module halo_f08_integers
