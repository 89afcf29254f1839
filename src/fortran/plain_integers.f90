! integers.f90 for a compiler whose descriptors are missing or broken.
module halo_f08_integers
    use, intrinsic :: iso_c_binding, only: c_int, c_int64_t
    use halo_f08_arguments, only: flag_of, integer_of, store, store_flag
    use halo_f08_outcome, only: refuse
    implicit none
    private
    public :: read_list, read_table, read_flags, store_list, store_table, store_flags

contains

    subroutine read_list(name, given, values)
        character(len=*), intent(in) :: name
        class(*), intent(in) :: given(:)
        integer(c_int64_t), allocatable, intent(out) :: values(:)
        integer(c_int64_t) :: i
        allocate (values(size(given, kind=c_int64_t)))
        do i = 1, size(values, kind=c_int64_t)
            values(i) = integer_of(name, given(i))
        end do
    end subroutine read_list

    subroutine read_table(name, given, values)
        character(len=*), intent(in) :: name
        class(*), intent(in) :: given(:, :)
        integer(c_int64_t), allocatable, intent(out) :: values(:, :)
        integer :: i, j
        allocate (values(size(given, 1), size(given, 2)))
        do j = 1, size(values, 2)
            do i = 1, size(values, 1)
                values(i, j) = integer_of(name, given(i, j))
            end do
        end do
    end subroutine read_table

    subroutine store_list(name, values, variable)
        character(len=*), intent(in) :: name
        integer(c_int64_t), intent(in) :: values(:)
        class(*), intent(inout) :: variable(:)
        integer :: i
        do i = 1, size(values)
            call store(name, values(i), variable(i))
        end do
    end subroutine store_list

    subroutine store_table(name, values, variable)
        character(len=*), intent(in) :: name
        integer(c_int64_t), intent(in) :: values(:, :)
        class(*), intent(inout) :: variable(:, :)
        integer :: i, j
        do j = 1, size(values, 2)
            do i = 1, size(values, 1)
                call store(name, values(i, j), variable(i, j))
            end do
        end do
    end subroutine store_table

    subroutine read_flags(name, given, values)
        character(len=*), intent(in) :: name
        class(*), intent(in) :: given(:)
        integer(c_int), intent(out) :: values(:)
        integer :: i
        do i = 1, size(values)
            values(i) = flag_of(given(i))
        end do
        if (any(values < 0)) call refuse("`" // name // "` must be of type logical")
    end subroutine read_flags

    subroutine store_flags(name, values, variable)
        character(len=*), intent(in) :: name
        integer(c_int), intent(in) :: values(:)
        class(*), intent(inout) :: variable(:)
        integer :: i
        do i = 1, size(values)
            call store_flag(name, values(i), variable(i))
        end do
    end subroutine store_flags
end module halo_f08_integers
