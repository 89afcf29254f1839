! The shallow-water equations on an Arakawa C grid, in units where the spacing, gravity and the mean depth are 1.
! The depth h(i, j) is at the centre of a cell, u(i, j) on its east face and v(i, j) on its north face. Every array
! is indexed globally, and `box` holds the first and the last index to compute on each axis.
module scheme
    use, intrinsic :: iso_fortran_env, only: real64
    implicit none
    private
    public :: wp, advance_velocity, advance_depth

    integer, parameter :: wp = real64
    real(wp), parameter :: dt = 0.25_wp, viscosity = 0.05_wp

contains

    ! Nothing flows through a face unless the cells on both sides are `sea`.
    subroutine advance_velocity(box, sea, h, u, v)
        integer, intent(in) :: box(2, 2)
        logical, allocatable, intent(in) :: sea(:, :)
        real(wp), allocatable, intent(in) :: h(:, :)
        real(wp), allocatable, intent(inout) :: u(:, :), v(:, :)
        real(wp), allocatable :: next_u(:, :), next_v(:, :)
        integer :: i, j
        allocate (next_u, source=u)
        allocate (next_v, source=v)
        do j = box(2, 1), box(2, 2)
            do i = box(1, 1), box(1, 2)
                if (sea(i, j) .and. sea(i + 1, j)) next_u(i, j) = advanced( &
                    u(i, j), u(i - 1, j), u(i + 1, j), u(i, j - 1), u(i, j + 1), &
                    ((v(i, j - 1) + v(i + 1, j - 1)) + (v(i, j) + v(i + 1, j))) / 4, h(i + 1, j) - h(i, j))
                if (sea(i, j) .and. sea(i, j + 1)) next_v(i, j) = advanced( &
                    v(i, j), v(i, j - 1), v(i, j + 1), v(i - 1, j), v(i + 1, j), &
                    ((u(i - 1, j) + u(i - 1, j + 1)) + (u(i, j) + u(i, j + 1))) / 4, h(i, j + 1) - h(i, j))
            end do
        end do
        call move_alloc(next_u, u)
        call move_alloc(next_v, v)
    end subroutine advance_velocity

    ! One component `w` of the velocity, from its neighbours along and across its own direction.
    pure real(wp) function advanced(w, behind, ahead, below, above, crosswise, slope)
        real(wp), intent(in) :: w, behind, ahead, below, above, crosswise, slope
        advanced = w + dt * (viscosity * ((behind + ahead) + (below + above) - 4 * w) &
                             - (w * (ahead - behind) + crosswise * (above - below)) / 2 - slope)
    end function advanced

    ! What leaves one cell through a face enters the next, so mass is conserved.
    subroutine advance_depth(box, u, v, h)
        integer, intent(in) :: box(2, 2)
        real(wp), allocatable, intent(in) :: u(:, :), v(:, :)
        real(wp), allocatable, intent(inout) :: h(:, :)
        real(wp), allocatable :: next(:, :)
        integer :: i, j
        allocate (next, source=h)
        do concurrent (j = box(2, 1):box(2, 2), i = box(1, 1):box(1, 2))
            next(i, j) = h(i, j) - dt * ( &
                flux(u(i, j), h(i, j), h(i + 1, j)) - flux(u(i - 1, j), h(i - 1, j), h(i, j)) + &
                flux(v(i, j), h(i, j), h(i, j + 1)) - flux(v(i, j - 1), h(i, j - 1), h(i, j)))
        end do
        call move_alloc(next, h)
    end subroutine advance_depth

    pure real(wp) function flux(velocity, behind, ahead)
        real(wp), intent(in) :: velocity, behind, ahead
        flux = velocity * merge(behind, ahead, velocity > 0)
    end function flux
end module scheme
