! Arguments with one number for each axis. What is wrong is noted with refuse(), and then reads as zero.
module halo_f08_axes
    use, intrinsic :: iso_c_binding, only: c_int, c_int64_t
    use halo_f08_arguments, only: has_size, store
    use halo_f08_constants, only: HALO_MAX_DIMS
    use halo_f08_integers, only: read_list, store_list
    implicit none
    private
    public :: read_axes, read_small_axes, store_axes

contains

    subroutine read_axes(name, given, ndim, values)
        character(len=*), intent(in) :: name
        type(*), intent(in) :: given(:)
        integer, intent(in) :: ndim
        integer(c_int64_t), intent(out) :: values(HALO_MAX_DIMS)
        integer(c_int64_t), allocatable :: list(:)
        values = 0
        if (.not. has_size(name, size(given), ndim) .or. ndim > HALO_MAX_DIMS) return
        call read_list(name, given, list)
        values(:ndim) = list
    end subroutine read_axes

    subroutine read_small_axes(name, given, ndim, values)
        character(len=*), intent(in) :: name
        type(*), intent(in) :: given(:)
        integer, intent(in) :: ndim
        integer(c_int), intent(out) :: values(HALO_MAX_DIMS)
        integer(c_int64_t) :: wide(HALO_MAX_DIMS)
        integer :: axis
        call read_axes(name, given, ndim, wide)
        do axis = 1, HALO_MAX_DIMS
            call store(name, wide(axis), values(axis))
        end do
    end subroutine read_small_axes

    subroutine store_axes(name, numbers, variable)
        character(len=*), intent(in) :: name
        integer(c_int64_t), intent(in) :: numbers(:)
        type(*), intent(inout) :: variable(:)
        if (has_size(name, size(variable), size(numbers))) call store_list(name, numbers, variable)
    end subroutine store_axes
end module halo_f08_axes
