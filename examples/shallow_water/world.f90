! An invented world, and the water's first state. Places are fractions of the grid's width, from its south-west corner.
module world
    use scheme, only: wp
    implicit none
    private
    public :: is_sea, first_depth

    ! The centre and the half-axes of each. The first two cover the poles of the fold, as on an ocean model's grid.
    real(wp), parameter :: continents(4, 5) = reshape([ &
        0.00_wp, 0.68_wp, 0.10_wp, 0.20_wp, &
        0.50_wp, 0.72_wp, 0.07_wp, 0.13_wp, &
        0.56_wp, 0.27_wp, 0.06_wp, 0.12_wp, &
        0.22_wp, 0.40_wp, 0.04_wp, 0.025_wp, &
        0.30_wp, -0.02_wp, 0.42_wp, 0.11_wp], [4, 5])
    real(wp), parameter :: mound(4) = [0.28_wp, 0.63_wp, 0.06_wp, 0.06_wp]

contains

    pure logical function is_sea(cell, width)
        integer, intent(in) :: cell(2), width
        integer :: k
        is_sea = all([(reach(cell, width, continents(:, k)) > 1, k = 1, size(continents, 2))])
    end function is_sea

    pure real(wp) function first_depth(cell, width)
        integer, intent(in) :: cell(2), width
        first_depth = merge(1 + max(0.0_wp, 1 - reach(cell, width, mound))**2 / 5, 0.0_wp, is_sea(cell, width))
    end function first_depth

    ! 0 at the centre of an ellipse, and 1 on its edge. The first axis wraps.
    pure real(wp) function reach(cell, width, ellipse)
        integer, intent(in) :: cell(2), width
        real(wp), intent(in) :: ellipse(4)
        real(wp) :: apart(2)
        apart = abs((cell - 0.5_wp) / width - ellipse(1:2))
        reach = (min(apart(1), 1 - apart(1)) / ellipse(3))**2 + (apart(2) / ellipse(4))**2
    end function reach
end module world
