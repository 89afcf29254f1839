! Arrays of integers and logicals of any kind. They are type(*), because gfortran 12 loses the stride of a section such
! as `blocks%first` on its way to a class(*). plain_integers.f90 is this module for compilers without descriptors.
!
! gfortran 12 crashes on an absent type(*) that is passed on, and on any absent argument that it must make `contiguous`.
! It also damages a type(*) that it makes so. Lists therefore lack that attribute, and tables have it at every step.
module halo_f08_integers
    use, intrinsic :: iso_c_binding, only: c_int, c_int64_t, c_null_char
    use halo_f08_c_descriptors, only: shim_integers_read, shim_integers_store
    use halo_f08_c_shim, only: HALO_F08_INTEGER, HALO_F08_LOGICAL
    implicit none
    private
    public :: read_list, read_table, read_flags, store_list, store_table, store_flags

contains

    subroutine read_list(name, given, values)
        character(len=*), intent(in) :: name
        type(*), intent(in) :: given(:)
        integer(c_int64_t), allocatable, intent(out) :: values(:)
        allocate (values(size(given, kind=c_int64_t)))
        call shim_integers_read(name // c_null_char, HALO_F08_INTEGER, given, merge(1, 0, is_contiguous(given)), &
                                size(values, kind=c_int64_t), values)
    end subroutine read_list

    subroutine read_table(name, given, values)
        character(len=*), intent(in) :: name
        type(*), contiguous, intent(in) :: given(:, :)
        integer(c_int64_t), allocatable, intent(out) :: values(:, :)
        allocate (values(size(given, 1), size(given, 2)))
        call shim_integers_read(name // c_null_char, HALO_F08_INTEGER, given, merge(1, 0, is_contiguous(given)), &
                                size(values, kind=c_int64_t), values)
    end subroutine read_table

    ! `variable` has the size of `values`.
    subroutine store_list(name, values, variable)
        character(len=*), intent(in) :: name
        integer(c_int64_t), intent(in) :: values(:)
        type(*), intent(inout) :: variable(:)
        call shim_integers_store(name // c_null_char, HALO_F08_INTEGER, values, size(values, kind=c_int64_t), &
                                 variable, merge(1, 0, is_contiguous(variable)))
    end subroutine store_list

    ! `variable` has the rows of `values`, and at least its columns.
    subroutine store_table(name, values, variable)
        character(len=*), intent(in) :: name
        integer(c_int64_t), intent(in) :: values(:, :)
        type(*), contiguous, intent(inout) :: variable(:, :)
        call shim_integers_store(name // c_null_char, HALO_F08_INTEGER, values, size(values, kind=c_int64_t), &
                                 variable, merge(1, 0, is_contiguous(variable)))
    end subroutine store_table

    ! Here and below, `values` are 0 or 1, and as many as the logicals.
    subroutine read_flags(name, given, values)
        character(len=*), intent(in) :: name
        type(*), intent(in) :: given(:)
        integer(c_int), intent(out) :: values(:)
        integer(c_int64_t) :: bits(size(values))
        call shim_integers_read(name // c_null_char, HALO_F08_LOGICAL, given, merge(1, 0, is_contiguous(given)), &
                                size(bits, kind=c_int64_t), bits)
        values = merge(1, 0, bits /= 0)
    end subroutine read_flags

    subroutine store_flags(name, values, variable)
        character(len=*), intent(in) :: name
        integer(c_int), intent(in) :: values(:)
        type(*), intent(inout) :: variable(:)
        call shim_integers_store(name // c_null_char, HALO_F08_LOGICAL, int(values, c_int64_t), &
                                 size(values, kind=c_int64_t), variable, merge(1, 0, is_contiguous(variable)))
    end subroutine store_flags
end module halo_f08_integers
