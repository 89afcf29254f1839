! Generated from the C headers by scripts/fortran-interfaces. Do not edit.

!> Patterns, and the updates of a grid. Their arrays are as in the other calls that take arrays.
module halo_f08_update
    use, intrinsic :: iso_c_binding, only: c_char
    use halo_f08_types, only: halo_field, halo_grid, halo_plan, halo_update
    implicit none
    public
    private :: c_char, halo_field, halo_grid, halo_plan, halo_update

    interface
        !> Makes a `pattern`: a field with no array, which takes the calls that set a field's geometry until its first
        !! use, and lives as long as the grid. `points` has a `HALO_POINTS_*` for each axis, and is the centres of cells
        !! unless given. The other keywords are those of halo_plan_add_field(). The value of a pattern's wall or hole is
        !! a `real(real64)`.
        subroutine halo_grid_add_pattern(grid, pattern, points, width, lo, hi, stencil, stat, errmsg) &
            bind(C, name="halo_f08_grid_add_pattern")
            import :: c_char, halo_field, halo_grid
            type(halo_grid), intent(in) :: grid
            type(halo_field), intent(out) :: pattern
            type(*), dimension(..), intent(in), optional :: points, width, lo, hi
            type(*), intent(in), optional :: stencil
            type(*), dimension(..), intent(inout), optional :: stat
            character(kind=c_char, len=*), intent(inout), optional :: errmsg
        end subroutine halo_grid_add_pattern

        !> As halo_plan_add_field(), with all the settings of the pattern `like`.
        subroutine halo_plan_add_like(plan, grid, array, like, axes, memory, field, stat, errmsg) &
            bind(C, name="halo_f08_plan_add_like")
            import :: c_char, halo_field, halo_grid, halo_plan
            type(halo_plan), intent(in) :: plan
            type(halo_grid), intent(in) :: grid
            type(*), dimension(..), intent(inout), target, optional :: array
            type(halo_field), intent(in) :: like
            type(*), dimension(..), intent(in), optional :: axes
            type(*), intent(in), optional :: memory
            type(halo_field), intent(out), optional :: field
            type(*), dimension(..), intent(inout), optional :: stat
            character(kind=c_char, len=*), intent(inout), optional :: errmsg
#ifdef __NVCOMPILER
            !dir$ ignore_tkr (d) array
#endif
        end subroutine halo_plan_add_like

        !> Fills the ghosts of up to 48 arrays, which halo uses for this call only.
        !!
        !! `like` has a pattern for each array, or is one pattern for all. With it go `depth`, the most layers to fill,
        !! and `name`, that of the call site. Without it the arrays are scalars at the centres of cells, and the
        !! keywords are those of halo_plan_add_field(). `stream` is as in halo_plan_start().
        !!
        !! A new combination is committed *collectively*: every rank makes the same updates in the same order. A rank
        !! with no cells passes arrays too, of any extents on the grid's axes.
        subroutine halo_grid_update(grid, array1, array2, array3, array4, array5, array6, array7, array8, array9, &
            array10, array11, array12, array13, array14, array15, array16, array17, array18, array19, array20, &
            array21, array22, array23, array24, array25, array26, array27, array28, array29, array30, array31, &
            array32, array33, array34, array35, array36, array37, array38, array39, array40, array41, array42, &
            array43, array44, array45, array46, array47, array48, width, lo, hi, stencil, axes, memory, stream, stat, &
            errmsg, like, depth, name) bind(C, name="halo_f08_grid_update")
            import :: c_char, halo_field, halo_grid
            type(halo_grid), intent(in) :: grid
            type(*), dimension(..), intent(inout), target, optional :: array1, array2, array3, array4, array5, array6, &
                array7, array8, array9, array10, array11, array12, array13, array14, array15, array16, array17, &
                array18, array19, array20, array21, array22, array23, array24, array25, array26, array27, array28, &
                array29, array30, array31, array32, array33, array34, array35, array36, array37, array38, array39, &
                array40, array41, array42, array43, array44, array45, array46, array47, array48
            type(*), dimension(..), intent(in), optional :: width, lo, hi
            type(*), intent(in), optional :: stencil
            type(*), dimension(..), intent(in), optional :: axes
            type(*), intent(in), optional :: memory
            type(*), dimension(..), intent(in), optional :: stream
            type(*), dimension(..), intent(inout), optional :: stat
            character(kind=c_char, len=*), intent(inout), optional :: errmsg
            type(halo_field), dimension(..), intent(in), optional :: like
            type(*), intent(in), optional :: depth
            character(kind=c_char, len=*), intent(in), optional :: name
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
        end subroutine halo_grid_update

        !> The same as halo_grid_update() with `like`.
        subroutine halo_grid_update_like(grid, array1, array2, array3, array4, array5, array6, array7, array8, array9, &
            array10, array11, array12, array13, array14, array15, array16, array17, array18, array19, array20, &
            array21, array22, array23, array24, array25, array26, array27, array28, array29, array30, array31, &
            array32, array33, array34, array35, array36, array37, array38, array39, array40, array41, array42, &
            array43, array44, array45, array46, array47, array48, like, depth, name, axes, memory, stream, stat, &
            errmsg) bind(C, name="halo_f08_grid_update_like")
            import :: c_char, halo_field, halo_grid
            type(halo_grid), intent(in) :: grid
            type(*), dimension(..), intent(inout), target, optional :: array1, array2, array3, array4, array5, array6, &
                array7, array8, array9, array10, array11, array12, array13, array14, array15, array16, array17, &
                array18, array19, array20, array21, array22, array23, array24, array25, array26, array27, array28, &
                array29, array30, array31, array32, array33, array34, array35, array36, array37, array38, array39, &
                array40, array41, array42, array43, array44, array45, array46, array47, array48
            type(halo_field), dimension(..), intent(in) :: like
            type(*), intent(in), optional :: depth
            character(kind=c_char, len=*), intent(in), optional :: name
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
        end subroutine halo_grid_update_like

        !> Combines each ghost into the element that would have filled it, by `op`, which is `HALO_OP_SUM` unless given.
        subroutine halo_grid_update_reverse(grid, array1, array2, array3, array4, array5, array6, array7, array8, &
            array9, array10, array11, array12, array13, array14, array15, array16, array17, array18, array19, array20, &
            array21, array22, array23, array24, array25, array26, array27, array28, array29, array30, array31, &
            array32, array33, array34, array35, array36, array37, array38, array39, array40, array41, array42, &
            array43, array44, array45, array46, array47, array48, like, depth, name, axes, memory, stream, op, stat, &
            errmsg) bind(C, name="halo_f08_grid_update_reverse")
            import :: c_char, halo_field, halo_grid
            type(halo_grid), intent(in) :: grid
            type(*), dimension(..), intent(inout), target, optional :: array1, array2, array3, array4, array5, array6, &
                array7, array8, array9, array10, array11, array12, array13, array14, array15, array16, array17, &
                array18, array19, array20, array21, array22, array23, array24, array25, array26, array27, array28, &
                array29, array30, array31, array32, array33, array34, array35, array36, array37, array38, array39, &
                array40, array41, array42, array43, array44, array45, array46, array47, array48
            type(halo_field), dimension(..), intent(in) :: like
            type(*), intent(in), optional :: depth
            character(kind=c_char, len=*), intent(in), optional :: name
            type(*), dimension(..), intent(in), optional :: axes
            type(*), intent(in), optional :: memory
            type(*), dimension(..), intent(in), optional :: stream
            type(*), intent(in), optional :: op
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
        end subroutine halo_grid_update_reverse

        !> Begins an `update`, which runs in reverse if `op` is given. halo uses the arrays until halo_update_end().
        subroutine halo_grid_update_begin(grid, update, array1, array2, array3, array4, array5, array6, array7, &
            array8, array9, array10, array11, array12, array13, array14, array15, array16, array17, array18, array19, &
            array20, array21, array22, array23, array24, array25, array26, array27, array28, array29, array30, &
            array31, array32, array33, array34, array35, array36, array37, array38, array39, array40, array41, &
            array42, array43, array44, array45, array46, array47, array48, like, depth, name, axes, memory, stream, &
            op, stat, errmsg) bind(C, name="halo_f08_grid_update_begin")
            import :: c_char, halo_field, halo_grid, halo_update
            type(halo_grid), intent(in) :: grid
            type(halo_update), intent(out) :: update
            type(*), dimension(..), intent(inout), target, optional :: array1, array2, array3, array4, array5, array6, &
                array7, array8, array9, array10, array11, array12, array13, array14, array15, array16, array17, &
                array18, array19, array20, array21, array22, array23, array24, array25, array26, array27, array28, &
                array29, array30, array31, array32, array33, array34, array35, array36, array37, array38, array39, &
                array40, array41, array42, array43, array44, array45, array46, array47, array48
            type(halo_field), dimension(..), intent(in) :: like
            type(*), intent(in), optional :: depth
            character(kind=c_char, len=*), intent(in), optional :: name
            type(*), dimension(..), intent(in), optional :: axes
            type(*), intent(in), optional :: memory
            type(*), dimension(..), intent(in), optional :: stream
            type(*), intent(in), optional :: op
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
        end subroutine halo_grid_update_begin

        !> Completes an `update`, which is then null. Give it the arrays again, unless they have the `target` attribute:
        !! that tells the compiler that they change here.
        subroutine halo_update_end(update, array1, array2, array3, array4, array5, array6, array7, array8, array9, &
            array10, array11, array12, array13, array14, array15, array16, array17, array18, array19, array20, &
            array21, array22, array23, array24, array25, array26, array27, array28, array29, array30, array31, &
            array32, array33, array34, array35, array36, array37, array38, array39, array40, array41, array42, &
            array43, array44, array45, array46, array47, array48, stream, stat, errmsg) &
            bind(C, name="halo_f08_update_end")
            import :: c_char, halo_update
            type(halo_update), intent(inout) :: update
            type(*), dimension(..), intent(inout), target, optional :: array1, array2, array3, array4, array5, array6, &
                array7, array8, array9, array10, array11, array12, array13, array14, array15, array16, array17, &
                array18, array19, array20, array21, array22, array23, array24, array25, array26, array27, array28, &
                array29, array30, array31, array32, array33, array34, array35, array36, array37, array38, array39, &
                array40, array41, array42, array43, array44, array45, array46, array47, array48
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
        end subroutine halo_update_end
    end interface
end module halo_f08_update
