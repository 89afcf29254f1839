! Generated from the C headers by scripts/fortran-interfaces. Do not edit.

!> The calls that take arrays: of any type, kind, rank and bounds, or a `type(halo_view)`. Nothing is copied.
!!
!! An array is `intent(inout)` even where halo only reads it, so that the compiler refuses an expression or a vector
!! subscript, whose address would be that of a temporary.
!!
!! With gfortran, write a component of an allocatable or pointer array as `cells(:, :)%rho`: given `cells%rho`, it
!! shifts the program's own array.
module halo_f08_arrays
    use, intrinsic :: iso_c_binding, only: c_char
    use halo_f08_types, only: halo_field, halo_grid, halo_plan, halo_view
    implicit none
    public
    private :: c_char, halo_field, halo_grid, halo_plan, halo_view

    interface
        !> A view of an array or section, which needs the `target` attribute for as long as the view is used.
        type(halo_view) function halo_view_of(array, memory, stat, errmsg) bind(C, name="halo_f08_view_of")
            import :: c_char, halo_view
            type(*), dimension(..), intent(inout), target :: array
            type(*), intent(in), optional :: memory
            type(*), dimension(..), intent(inout), optional :: stat
            character(kind=c_char, len=*), intent(inout), optional :: errmsg
#ifdef __NVCOMPILER
            !dir$ ignore_tkr (d) array
#endif
        end function halo_view_of

        !> Adds an array whose ghosts are filled from the blocks that own them.
        !!
        !! @param plan    a building plan
        !! @param grid    a grid of the plan's context
        !! @param array   covers exactly the block and its ghosts on the grid's axes; other axes travel whole. A rank
        !!                with several blocks passes a list of views, and one with no cells anything or nothing
        !! @param width   ghost layers on both sides: one number, or one for each axis of the grid
        !! @param lo      instead of `width`, the layers below the block
        !! @param hi      the layers above it; `lo` unless given
        !! @param stencil `HALO_STENCIL_BOX`, with edges and corners, unless given
        !! @param axes    the array's axis for each axis of the grid; the first ones unless given
        !! @param memory  where the array lives; `HALO_MEMORY_AUTO` unless given
        !! @param field   the field's handle
        !! @param stat    `HALO_OK` or the failure. Without it, a failure stops the program
        !! @param errmsg  on failure, the error message
        subroutine halo_plan_add_field(plan, grid, array, width, lo, hi, stencil, axes, memory, field, stat, errmsg) &
            bind(C, name="halo_f08_plan_add_field")
            import :: c_char, halo_field, halo_grid, halo_plan
            type(halo_plan), intent(in) :: plan
            type(halo_grid), intent(in) :: grid
            type(*), dimension(..), intent(inout), target, optional :: array
            type(*), dimension(..), intent(in), optional :: width, lo, hi
            type(*), intent(in), optional :: stencil
            type(*), dimension(..), intent(in), optional :: axes
            type(*), intent(in), optional :: memory
            type(halo_field), intent(out), optional :: field
            type(*), dimension(..), intent(inout), optional :: stat
            character(kind=c_char, len=*), intent(inout), optional :: errmsg
#ifdef __NVCOMPILER
            !dir$ ignore_tkr (d) array
#endif
        end subroutine halo_plan_add_field

        !> As halo_plan_add_field(), for values on faces, edges or nodes. `staggered` holds a `HALO_POINTS_*` for each
        !! axis of the grid, or a logical: if it is true, point `i` is the low side of cell `i`, and a block has one
        !! more point than cells.
        subroutine halo_plan_add_staggered(plan, grid, array, staggered, width, lo, hi, stencil, axes, memory, field, &
            stat, errmsg) bind(C, name="halo_f08_plan_add_staggered")
            import :: c_char, halo_field, halo_grid, halo_plan
            type(halo_plan), intent(in) :: plan
            type(halo_grid), intent(in) :: grid
            type(*), dimension(..), intent(inout), target, optional :: array
            type(*), dimension(..), intent(in) :: staggered
            type(*), dimension(..), intent(in), optional :: width, lo, hi
            type(*), intent(in), optional :: stencil
            type(*), dimension(..), intent(in), optional :: axes
            type(*), intent(in), optional :: memory
            type(halo_field), intent(out), optional :: field
            type(*), dimension(..), intent(inout), optional :: stat
            character(kind=c_char, len=*), intent(inout), optional :: errmsg
#ifdef __NVCOMPILER
            !dir$ ignore_tkr (d) array
#endif
        end subroutine halo_plan_add_staggered

        !> Adds a `face` to send to the rank `peer`. Faces match by peer and `tag`, which is 0 unless given, and their
        !! elements pair up in array element order.
        subroutine halo_plan_add_send(plan, face, peer, tag, memory, field, stat, errmsg) &
            bind(C, name="halo_f08_plan_add_send")
            import :: c_char, halo_field, halo_plan
            type(halo_plan), intent(in) :: plan
            type(*), dimension(..), intent(inout), target :: face
            type(*), intent(in) :: peer
            type(*), intent(in), optional :: tag, memory
            type(halo_field), intent(out), optional :: field
            type(*), dimension(..), intent(inout), optional :: stat
            character(kind=c_char, len=*), intent(inout), optional :: errmsg
#ifdef __NVCOMPILER
            !dir$ ignore_tkr (d) face
#endif
        end subroutine halo_plan_add_send

        !> Adds a `face` to receive from `peer`: see halo_plan_add_send().
        subroutine halo_plan_add_recv(plan, face, peer, tag, memory, field, stat, errmsg) &
            bind(C, name="halo_f08_plan_add_recv")
            import :: c_char, halo_field, halo_plan
            type(halo_plan), intent(in) :: plan
            type(*), dimension(..), intent(inout), target :: face
            type(*), intent(in) :: peer
            type(*), intent(in), optional :: tag, memory
            type(halo_field), intent(out), optional :: field
            type(*), dimension(..), intent(inout), optional :: stat
            character(kind=c_char, len=*), intent(inout), optional :: errmsg
#ifdef __NVCOMPILER
            !dir$ ignore_tkr (d) face
#endif
        end subroutine halo_plan_add_recv

        !> Adds an array whose entries are sent and received by halo_field_add_send() and halo_field_add_recv(). `axes`
        !! is the one axis that numbers the entries, the first unless given.
        subroutine halo_plan_add_list(plan, array, field, axes, memory, stat, errmsg) &
            bind(C, name="halo_f08_plan_add_list")
            import :: c_char, halo_field, halo_plan
            type(halo_plan), intent(in) :: plan
            type(*), dimension(..), intent(inout), target :: array
            type(halo_field), intent(out) :: field
            type(*), dimension(..), intent(in), optional :: axes
            type(*), intent(in), optional :: memory
            type(*), dimension(..), intent(inout), optional :: stat
            character(kind=c_char, len=*), intent(inout), optional :: errmsg
#ifdef __NVCOMPILER
            !dir$ ignore_tkr (d) array
#endif
        end subroutine halo_plan_add_list

        !> Adds an array that holds the entries with the global numbers `owned`, then those with the numbers `ghosts`;
        !! commit finds their owners. The numbers are labels, 0 or more. `axes` is as in halo_plan_add_list().
        subroutine halo_plan_add_numbered(plan, array, owned, ghosts, axes, memory, field, stat, errmsg) &
            bind(C, name="halo_f08_plan_add_numbered")
            import :: c_char, halo_field, halo_plan
            type(halo_plan), intent(in) :: plan
            type(*), dimension(..), intent(inout), target :: array
            type(*), dimension(..), intent(in) :: owned, ghosts
            type(*), dimension(..), intent(in), optional :: axes
            type(*), intent(in), optional :: memory
            type(halo_field), intent(out), optional :: field
            type(*), dimension(..), intent(inout), optional :: stat
            character(kind=c_char, len=*), intent(inout), optional :: errmsg
#ifdef __NVCOMPILER
            !dir$ ignore_tkr (d) array
#endif
        end subroutine halo_plan_add_numbered

        !> Points a field of an idle plan at another array of the same type, shape, strides and kind of memory.
        subroutine halo_field_rebind(field, array, stat, errmsg) bind(C, name="halo_f08_field_rebind")
            import :: c_char, halo_field
            type(halo_field), intent(in) :: field
            type(*), dimension(..), intent(inout), target, optional :: array
            type(*), dimension(..), intent(inout), optional :: stat
            character(kind=c_char, len=*), intent(inout), optional :: errmsg
#ifdef __NVCOMPILER
            !dir$ ignore_tkr (d) array
#endif
        end subroutine halo_field_rebind

        !> Moves every field, face and list that lies in the array `from` to the same place in `to`.
        subroutine halo_plan_rebind_array(plan, from, to, stat, errmsg) bind(C, name="halo_f08_plan_rebind_array")
            import :: c_char, halo_plan
            type(halo_plan), intent(in) :: plan
            type(*), dimension(..), intent(inout), target :: from, to
            type(*), dimension(..), intent(inout), optional :: stat
            character(kind=c_char, len=*), intent(inout), optional :: errmsg
#ifdef __NVCOMPILER
            !dir$ ignore_tkr (d) from, (d) to
#endif
        end subroutine halo_plan_rebind_array

        !> The same for several arrays at once, which may trade places. `from` and `to` are lists of `type(halo_view)`.
        subroutine halo_plan_rebind_arrays(plan, from, to, stat, errmsg) bind(C, name="halo_f08_plan_rebind_arrays")
            import :: c_char, halo_plan
            type(halo_plan), intent(in) :: plan
            type(*), dimension(..), intent(in) :: from, to
            type(*), dimension(..), intent(inout), optional :: stat
            character(kind=c_char, len=*), intent(inout), optional :: errmsg
        end subroutine halo_plan_rebind_arrays

        !> Starts an exchange, and returns without waiting for any peer.
        !!
        !! Give no arrays, or all of the plan's in the order that they were added. The plan is then rebound to them, and
        !! they need no `target` attribute. A whole array can stand for the sections of it that were added, if it has
        !! not moved. `stream` is a `type(c_ptr)` or an integer.
        subroutine halo_plan_start(plan, array1, array2, array3, array4, array5, array6, array7, array8, array9, &
            array10, array11, array12, array13, array14, array15, array16, stream, stat, errmsg) &
            bind(C, name="halo_f08_plan_start")
            import :: c_char, halo_plan
            type(halo_plan), intent(in) :: plan
            type(*), dimension(..), intent(inout), target, optional :: array1, array2, array3, array4, array5, array6, &
                array7, array8, array9, array10, array11, array12, array13, array14, array15, array16
            type(*), dimension(..), intent(in), optional :: stream
            type(*), dimension(..), intent(inout), optional :: stat
            character(kind=c_char, len=*), intent(inout), optional :: errmsg
#ifdef __NVCOMPILER
            !dir$ ignore_tkr (d) array1, (d) array2, (d) array3, (d) array4, (d) array5, (d) array6
            !dir$ ignore_tkr (d) array7, (d) array8, (d) array9, (d) array10, (d) array11, (d) array12
            !dir$ ignore_tkr (d) array13, (d) array14, (d) array15, (d) array16
#endif
        end subroutine halo_plan_start

        !> Completes an exchange. Give it the arrays that start was given.
        subroutine halo_plan_finish(plan, array1, array2, array3, array4, array5, array6, array7, array8, array9, &
            array10, array11, array12, array13, array14, array15, array16, stream, stat, errmsg) &
            bind(C, name="halo_f08_plan_finish")
            import :: c_char, halo_plan
            type(halo_plan), intent(in) :: plan
            type(*), dimension(..), intent(inout), target, optional :: array1, array2, array3, array4, array5, array6, &
                array7, array8, array9, array10, array11, array12, array13, array14, array15, array16
            type(*), dimension(..), intent(in), optional :: stream
            type(*), dimension(..), intent(inout), optional :: stat
            character(kind=c_char, len=*), intent(inout), optional :: errmsg
#ifdef __NVCOMPILER
            !dir$ ignore_tkr (d) array1, (d) array2, (d) array3, (d) array4, (d) array5, (d) array6
            !dir$ ignore_tkr (d) array7, (d) array8, (d) array9, (d) array10, (d) array11, (d) array12
            !dir$ ignore_tkr (d) array13, (d) array14, (d) array15, (d) array16
#endif
        end subroutine halo_plan_finish

        !> Start, then finish.
        subroutine halo_plan_exchange(plan, array1, array2, array3, array4, array5, array6, array7, array8, array9, &
            array10, array11, array12, array13, array14, array15, array16, stream, stat, errmsg) &
            bind(C, name="halo_f08_plan_exchange")
            import :: c_char, halo_plan
            type(halo_plan), intent(in) :: plan
            type(*), dimension(..), intent(inout), target, optional :: array1, array2, array3, array4, array5, array6, &
                array7, array8, array9, array10, array11, array12, array13, array14, array15, array16
            type(*), dimension(..), intent(in), optional :: stream
            type(*), dimension(..), intent(inout), optional :: stat
            character(kind=c_char, len=*), intent(inout), optional :: errmsg
#ifdef __NVCOMPILER
            !dir$ ignore_tkr (d) array1, (d) array2, (d) array3, (d) array4, (d) array5, (d) array6
            !dir$ ignore_tkr (d) array7, (d) array8, (d) array9, (d) array10, (d) array11, (d) array12
            !dir$ ignore_tkr (d) array13, (d) array14, (d) array15, (d) array16
#endif
        end subroutine halo_plan_exchange
    end interface
end module halo_f08_arrays
