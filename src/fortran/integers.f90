! Arrays of integers of any kind. They are type(*), because gfortran 12 loses the stride of a section such as
! `blocks%first` on its way to a class(*). plain_integers.f90 is this module for compilers without descriptors.
module halo_f08_integers
    use, intrinsic :: iso_c_binding, only: c_int64_t, c_null_char
    use halo_f08_c_descriptors, only: shim_integers_read, shim_integers_store
    implicit none
    private
    public :: read_list, read_table, store_list, store_table

contains

    subroutine read_list(name, given, values)
        character(len=*), intent(in) :: name
        type(*), contiguous, intent(in) :: given(:)
        integer(c_int64_t), allocatable, intent(out) :: values(:)
        allocate (values(size(given, kind=c_int64_t)))
        call shim_integers_read(name // c_null_char, given, size(values, kind=c_int64_t), values)
    end subroutine read_list

    subroutine read_table(name, given, values)
        character(len=*), intent(in) :: name
        type(*), contiguous, intent(in) :: given(:, :)
        integer(c_int64_t), allocatable, intent(out) :: values(:, :)
        allocate (values(size(given, 1), size(given, 2)))
        call shim_integers_read(name // c_null_char, given, size(values, kind=c_int64_t), values)
    end subroutine read_table

    ! `variable` has the size of `values`.
    subroutine store_list(name, values, variable)
        character(len=*), intent(in) :: name
        integer(c_int64_t), intent(in) :: values(:)
        type(*), contiguous, intent(inout) :: variable(:)
        call shim_integers_store(name // c_null_char, values, size(values, kind=c_int64_t), variable)
    end subroutine store_list

    ! `variable` has the rows of `values`, and at least its columns.
    subroutine store_table(name, values, variable)
        character(len=*), intent(in) :: name
        integer(c_int64_t), intent(in) :: values(:, :)
        type(*), contiguous, intent(inout) :: variable(:, :)
        call shim_integers_store(name // c_null_char, values, size(values, kind=c_int64_t), variable)
    end subroutine store_table
end module halo_f08_integers
