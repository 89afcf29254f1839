! The picture, by way of the examples' C code.
module drawing
    use, intrinsic :: iso_c_binding, only: c_char, c_double, c_int, c_null_char
    use, intrinsic :: ieee_arithmetic, only: ieee_quiet_nan, ieee_value
    implicit none
    private
    public :: require_picture, draw

    interface
        subroutine picture_require(path) bind(C)
            import :: c_char
            character(kind=c_char), intent(in) :: path(*)
        end subroutine picture_require

        subroutine picture_write(path, values, width, height) bind(C)
            import :: c_char, c_double, c_int
            character(kind=c_char), intent(in) :: path(*)
            real(c_double), intent(in) :: values(*)
            integer(c_int), value :: width, height
        end subroutine picture_write
    end interface

contains

    ! Collective. Ends the program if the file could not be written.
    subroutine require_picture(path)
        character(len=*), intent(in) :: path
        call picture_require(path // c_null_char)
    end subroutine require_picture

    ! North is up, the lowest water is black, and land, where the depth is 0, is left blank.
    subroutine draw(path, depth)
        character(len=*), intent(in) :: path
        real(c_double), intent(in) :: depth(:, :)
        real(c_double), allocatable :: heights(:, :)
        allocate (heights, source=depth(:, size(depth, 2):1:-1))
        heights(:, :) = merge(heights - minval(depth, mask=depth > 0), ieee_value(0.0_c_double, ieee_quiet_nan), &
                              heights > 0)
        call picture_write(path // c_null_char, heights, size(depth, 1, c_int), size(depth, 2, c_int))
    end subroutine draw
end module drawing
