! Generated from the C headers by scripts/fortran-interfaces. Do not edit.

!> Checksums, sums and the check for stale ghosts. Their arrays are only read, so they may be expressions.
module halo_f08_audit
    use, intrinsic :: iso_c_binding, only: c_char
    use halo_f08_types, only: halo_field, halo_grid, halo_stale
    implicit none
    public
    private :: c_char, halo_field, halo_grid, halo_stale

    interface
        !> Sets `checksum`, an integer of 64 bits, from the elements of `array` that the blocks own. It is the same on
        !! every split. *Collective.*
        !!
        !! `array` has the ghosts that `width`, `lo` and `hi`, or the pattern `like` say, and otherwise none. `axes` is
        !! as in halo_plan_add_field().
        subroutine halo_grid_checksum(grid, array, checksum, width, lo, hi, like, axes, memory, stream, stat, errmsg) &
            bind(C, name="halo_f08_grid_checksum")
            import :: c_char, halo_field, halo_grid
            type(halo_grid), intent(in) :: grid
            type(*), dimension(..), intent(in), optional :: array
            type(*), dimension(..), intent(inout) :: checksum
            type(*), dimension(..), intent(in), optional :: width, lo, hi
            type(halo_field), dimension(..), intent(in), optional :: like
            type(*), dimension(..), intent(in), optional :: axes
            type(*), intent(in), optional :: memory
            type(*), dimension(..), intent(in), optional :: stream
            type(*), dimension(..), intent(inout), optional :: stat
            character(kind=c_char, len=*), intent(inout), optional :: errmsg
#ifdef __NVCOMPILER
            !dir$ ignore_tkr (d) array
#endif
        end subroutine halo_grid_checksum

        !> The same as halo_grid_checksum() with `like`.
        subroutine halo_grid_checksum_like(grid, array, checksum, like, axes, memory, stream, stat, errmsg) &
            bind(C, name="halo_f08_grid_checksum_like")
            import :: c_char, halo_field, halo_grid
            type(halo_grid), intent(in) :: grid
            type(*), dimension(..), intent(in), optional :: array
            type(*), dimension(..), intent(inout) :: checksum
            type(halo_field), dimension(..), intent(in) :: like
            type(*), dimension(..), intent(in), optional :: axes
            type(*), intent(in), optional :: memory
            type(*), dimension(..), intent(in), optional :: stream
            type(*), dimension(..), intent(inout), optional :: stat
            character(kind=c_char, len=*), intent(inout), optional :: errmsg
#ifdef __NVCOMPILER
            !dir$ ignore_tkr (d) array
#endif
        end subroutine halo_grid_checksum_like

        !> Sets `sum` to the exact sum of the elements of `array` that the blocks own, rounded once to its own type and
        !! kind. The keywords are those of halo_grid_checksum(). *Collective.*
        subroutine halo_grid_sum(grid, array, sum, width, lo, hi, like, axes, memory, stream, stat, errmsg) &
            bind(C, name="halo_f08_grid_sum")
            import :: c_char, halo_field, halo_grid
            type(halo_grid), intent(in) :: grid
            type(*), dimension(..), intent(in), optional :: array
            type(*), dimension(..), intent(inout) :: sum
            type(*), dimension(..), intent(in), optional :: width, lo, hi
            type(halo_field), dimension(..), intent(in), optional :: like
            type(*), dimension(..), intent(in), optional :: axes
            type(*), intent(in), optional :: memory
            type(*), dimension(..), intent(in), optional :: stream
            type(*), dimension(..), intent(inout), optional :: stat
            character(kind=c_char, len=*), intent(inout), optional :: errmsg
#ifdef __NVCOMPILER
            !dir$ ignore_tkr (d) array
#endif
        end subroutine halo_grid_sum

        !> The same as halo_grid_sum() with `like`.
        subroutine halo_grid_sum_like(grid, array, sum, like, axes, memory, stream, stat, errmsg) &
            bind(C, name="halo_f08_grid_sum_like")
            import :: c_char, halo_field, halo_grid
            type(halo_grid), intent(in) :: grid
            type(*), dimension(..), intent(in), optional :: array
            type(*), dimension(..), intent(inout) :: sum
            type(halo_field), dimension(..), intent(in) :: like
            type(*), dimension(..), intent(in), optional :: axes
            type(*), intent(in), optional :: memory
            type(*), dimension(..), intent(in), optional :: stream
            type(*), dimension(..), intent(inout), optional :: stat
            character(kind=c_char, len=*), intent(inout), optional :: errmsg
#ifdef __NVCOMPILER
            !dir$ ignore_tkr (d) array
#endif
        end subroutine halo_grid_sum_like

        !> Checks that halo_grid_update() with these arguments would change nothing. *Collective.*
        !!
        !! `stale` receives what was found. Without it, stale ghosts are a failure, whose message names the first one.
        subroutine halo_grid_check_ghosts(grid, array1, array2, array3, array4, array5, array6, array7, array8, &
            array9, array10, array11, array12, array13, array14, array15, array16, array17, array18, array19, array20, &
            array21, array22, array23, array24, array25, array26, array27, array28, array29, array30, array31, &
            array32, array33, array34, array35, array36, array37, array38, array39, array40, array41, array42, &
            array43, array44, array45, array46, array47, array48, width, lo, hi, like, stencil, depth, stale, axes, &
            memory, stream, stat, errmsg) bind(C, name="halo_f08_grid_check_ghosts")
            import :: c_char, halo_field, halo_grid, halo_stale
            type(halo_grid), intent(in) :: grid
            type(*), dimension(..), intent(in), optional :: array1, array2, array3, array4, array5, array6, array7, &
                array8, array9, array10, array11, array12, array13, array14, array15, array16, array17, array18, &
                array19, array20, array21, array22, array23, array24, array25, array26, array27, array28, array29, &
                array30, array31, array32, array33, array34, array35, array36, array37, array38, array39, array40, &
                array41, array42, array43, array44, array45, array46, array47, array48, width, lo, hi
            type(halo_field), dimension(..), intent(in), optional :: like
            type(*), intent(in), optional :: stencil, depth
            type(halo_stale), intent(out), optional :: stale
            type(*), dimension(..), intent(in), optional :: axes
            type(*), intent(in), optional :: memory
            type(*), dimension(..), intent(in), optional :: stream
            type(*), dimension(..), intent(inout), optional :: stat
            character(kind=c_char, len=*), intent(inout), optional :: errmsg
#ifdef __NVCOMPILER
            !dir$ ignore_tkr (d) array1, (d) array2, (d) array3, (d) array4, (d) array5, (d) array6
            !dir$ ignore_tkr (d) array7, (d) array8, (d) array9, (d) array10, (d) array11, (d) array12
            !dir$ ignore_tkr (d) array13, (d) array14, (d) array15, (d) array16, (d) array17, (d) array18
            !dir$ ignore_tkr (d) array19, (d) array20, (d) array21, (d) array22, (d) array23, (d) array24
            !dir$ ignore_tkr (d) array25, (d) array26, (d) array27, (d) array28, (d) array29, (d) array30
            !dir$ ignore_tkr (d) array31, (d) array32, (d) array33, (d) array34, (d) array35, (d) array36
            !dir$ ignore_tkr (d) array37, (d) array38, (d) array39, (d) array40, (d) array41, (d) array42
            !dir$ ignore_tkr (d) array43, (d) array44, (d) array45, (d) array46, (d) array47, (d) array48
#endif
        end subroutine halo_grid_check_ghosts

        !> The same as halo_grid_check_ghosts() with `like`.
        subroutine halo_grid_check_ghosts_like(grid, array1, array2, array3, array4, array5, array6, array7, array8, &
            array9, array10, array11, array12, array13, array14, array15, array16, array17, array18, array19, array20, &
            array21, array22, array23, array24, array25, array26, array27, array28, array29, array30, array31, &
            array32, array33, array34, array35, array36, array37, array38, array39, array40, array41, array42, &
            array43, array44, array45, array46, array47, array48, like, depth, stale, axes, memory, stream, stat, &
            errmsg) bind(C, name="halo_f08_grid_check_ghosts_like")
            import :: c_char, halo_field, halo_grid, halo_stale
            type(halo_grid), intent(in) :: grid
            type(*), dimension(..), intent(in), optional :: array1, array2, array3, array4, array5, array6, array7, &
                array8, array9, array10, array11, array12, array13, array14, array15, array16, array17, array18, &
                array19, array20, array21, array22, array23, array24, array25, array26, array27, array28, array29, &
                array30, array31, array32, array33, array34, array35, array36, array37, array38, array39, array40, &
                array41, array42, array43, array44, array45, array46, array47, array48
            type(halo_field), dimension(..), intent(in) :: like
            type(*), intent(in), optional :: depth
            type(halo_stale), intent(out), optional :: stale
            type(*), dimension(..), intent(in), optional :: axes
            type(*), intent(in), optional :: memory
            type(*), dimension(..), intent(in), optional :: stream
            type(*), dimension(..), intent(inout), optional :: stat
            character(kind=c_char, len=*), intent(inout), optional :: errmsg
#ifdef __NVCOMPILER
            !dir$ ignore_tkr (d) array1, (d) array2, (d) array3, (d) array4, (d) array5, (d) array6
            !dir$ ignore_tkr (d) array7, (d) array8, (d) array9, (d) array10, (d) array11, (d) array12
            !dir$ ignore_tkr (d) array13, (d) array14, (d) array15, (d) array16, (d) array17, (d) array18
            !dir$ ignore_tkr (d) array19, (d) array20, (d) array21, (d) array22, (d) array23, (d) array24
            !dir$ ignore_tkr (d) array25, (d) array26, (d) array27, (d) array28, (d) array29, (d) array30
            !dir$ ignore_tkr (d) array31, (d) array32, (d) array33, (d) array34, (d) array35, (d) array36
            !dir$ ignore_tkr (d) array37, (d) array38, (d) array39, (d) array40, (d) array41, (d) array42
            !dir$ ignore_tkr (d) array43, (d) array44, (d) array45, (d) array46, (d) array47, (d) array48
#endif
        end subroutine halo_grid_check_ghosts_like
    end interface
end module halo_f08_audit
