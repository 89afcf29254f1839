! Generated from the C headers by scripts/fortran-interfaces. Do not edit.

!> Gather and scatter. Their arrays are as in the other calls that take arrays.
module halo_f08_gather
    use, intrinsic :: iso_c_binding, only: c_char
    use halo_f08_types, only: halo_field, halo_grid
    implicit none
    public
    private :: c_char, halo_field, halo_grid

    interface
        !> Copies the cells of each rank's `array` into `whole` on the rank `root`, which is 0 unless given.
        !! *Collective.*
        !!
        !! `whole` has all the grid's cells and no ghosts; on patches it is a list of views. On other ranks it may be
        !! anything, absent or not allocated. `array` has the ghosts that `width`, `lo` and `hi`, or the pattern `like`
        !! say, and otherwise none. `axes` is as in halo_plan_add_field(), for both arrays, and `memory` is that of
        !! `array`.
        subroutine halo_grid_gather(grid, array, whole, width, lo, hi, like, root, axes, memory, stream, stat, errmsg) &
            bind(C, name="halo_f08_grid_gather")
            import :: c_char, halo_field, halo_grid
            type(halo_grid), intent(in) :: grid
            type(*), dimension(..), intent(inout), target, optional :: array, whole
            type(*), dimension(..), intent(in), optional :: width, lo, hi
            type(halo_field), dimension(..), intent(in), optional :: like
            type(*), intent(in), optional :: root
            type(*), dimension(..), intent(in), optional :: axes
            type(*), intent(in), optional :: memory
            type(*), dimension(..), intent(in), optional :: stream
            type(*), dimension(..), intent(inout), optional :: stat
            character(kind=c_char, len=*), intent(inout), optional :: errmsg
#ifdef __NVCOMPILER
            !dir$ ignore_tkr (d) array, (d) whole
#endif
        end subroutine halo_grid_gather

        !> The other way: fills each rank's `array`, with its ghosts, from `whole`. *Collective.*
        subroutine halo_grid_scatter(grid, array, whole, width, lo, hi, like, root, axes, memory, stream, stat, &
            errmsg) bind(C, name="halo_f08_grid_scatter")
            import :: c_char, halo_field, halo_grid
            type(halo_grid), intent(in) :: grid
            type(*), dimension(..), intent(inout), target, optional :: array, whole
            type(*), dimension(..), intent(in), optional :: width, lo, hi
            type(halo_field), dimension(..), intent(in), optional :: like
            type(*), intent(in), optional :: root
            type(*), dimension(..), intent(in), optional :: axes
            type(*), intent(in), optional :: memory
            type(*), dimension(..), intent(in), optional :: stream
            type(*), dimension(..), intent(inout), optional :: stat
            character(kind=c_char, len=*), intent(inout), optional :: errmsg
#ifdef __NVCOMPILER
            !dir$ ignore_tkr (d) array, (d) whole
#endif
        end subroutine halo_grid_scatter

        !> The same as halo_grid_gather() with `like`.
        subroutine halo_grid_gather_like(grid, array, whole, like, root, axes, memory, stream, stat, errmsg) &
            bind(C, name="halo_f08_grid_gather_like")
            import :: c_char, halo_field, halo_grid
            type(halo_grid), intent(in) :: grid
            type(*), dimension(..), intent(inout), target, optional :: array, whole
            type(halo_field), dimension(..), intent(in) :: like
            type(*), intent(in), optional :: root
            type(*), dimension(..), intent(in), optional :: axes
            type(*), intent(in), optional :: memory
            type(*), dimension(..), intent(in), optional :: stream
            type(*), dimension(..), intent(inout), optional :: stat
            character(kind=c_char, len=*), intent(inout), optional :: errmsg
#ifdef __NVCOMPILER
            !dir$ ignore_tkr (d) array, (d) whole
#endif
        end subroutine halo_grid_gather_like

        !> The same as halo_grid_scatter() with `like`.
        subroutine halo_grid_scatter_like(grid, array, whole, like, root, axes, memory, stream, stat, errmsg) &
            bind(C, name="halo_f08_grid_scatter_like")
            import :: c_char, halo_field, halo_grid
            type(halo_grid), intent(in) :: grid
            type(*), dimension(..), intent(inout), target, optional :: array, whole
            type(halo_field), dimension(..), intent(in) :: like
            type(*), intent(in), optional :: root
            type(*), dimension(..), intent(in), optional :: axes
            type(*), intent(in), optional :: memory
            type(*), dimension(..), intent(in), optional :: stream
            type(*), dimension(..), intent(inout), optional :: stat
            character(kind=c_char, len=*), intent(inout), optional :: errmsg
#ifdef __NVCOMPILER
            !dir$ ignore_tkr (d) array, (d) whole
#endif
        end subroutine halo_grid_scatter_like
    end interface
end module halo_f08_gather
