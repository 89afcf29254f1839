! Whether this compiler hands sections to C by descriptor, in place, and leaves the caller's bounds alone.
program probe
    use, intrinsic :: iso_c_binding, only: c_char, c_double, c_int, c_loc, c_ptr
    implicit none

    interface
        integer(c_int) function arrives(array, first, stride, absent, text) bind(C, name="arrives")
            import :: c_char, c_int, c_ptr
            type(*), dimension(..), intent(inout), target :: array
            type(c_ptr), value :: first
            integer(c_int), value :: stride
            type(*), dimension(..), intent(in), optional :: absent
            character(kind=c_char, len=*), intent(in), optional :: text
        end function arrives
    end interface

    type :: cell
        real(c_double) :: energy, rho, speed
    end type cell
    type(cell), target :: cells(3, 2)
    real(c_double), allocatable, target :: u(:, :)

    allocate (u(-1:4, 0:1))
    if (arrives(u(-1:4:2, :), c_loc(u(-1, 0)), 16, text="seven..") == 0) stop 1
    if (arrives(u(1:-1:-1, :), c_loc(u(1, 0)), -8, text="seven..") == 0) stop 2
    if (arrives(cells%rho, c_loc(cells(1, 1)%rho), 24, text="seven..") == 0) stop 3
    if (arrives(u, c_loc(u(-1, 0)), 8, text="seven..") == 0) stop 4
    if (any(lbound(u) /= [-1, 0])) stop 5
end program probe
