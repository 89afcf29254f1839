! Generated from the C headers by scripts/fortran-interfaces. Do not edit.

!> The shim's functions that take descriptors, apart from the public calls.
module halo_f08_c_descriptors
    use, intrinsic :: iso_c_binding, only: c_char, c_int, c_int64_t
    use halo_f08_types, only: halo_context, halo_field, halo_grid, halo_request, halo_stale, halo_update
    implicit none
    public
    private :: c_char, c_int, c_int64_t, halo_context, halo_field, halo_grid, halo_request, halo_stale, halo_update

    interface
        subroutine shim_integers_read(name, wanted, given, dense, count, values) &
            bind(C, name="halo_f08_integers_read")
            import :: c_char, c_int, c_int64_t
            character(kind=c_char), intent(in) :: name(*)
            integer(c_int), value :: wanted
            type(*), dimension(..), intent(in) :: given
            integer(c_int), value :: dense
            integer(c_int64_t), value :: count
            integer(c_int64_t), intent(inout) :: values(*)
        end subroutine shim_integers_read

        subroutine shim_integers_store(name, wanted, values, count, variable, dense) &
            bind(C, name="halo_f08_integers_store")
            import :: c_char, c_int, c_int64_t
            character(kind=c_char), intent(in) :: name(*)
            integer(c_int), value :: wanted
            integer(c_int64_t), intent(in) :: values(*)
            integer(c_int64_t), value :: count
            type(*), dimension(..), intent(inout) :: variable
            integer(c_int), value :: dense
        end subroutine shim_integers_store

        subroutine shim_message_call(kind, ctx, send, recv, peer, tag, op, comm, request, status, count, datatype, &
            stream, stat, errmsg) bind(C, name="halo_f08_message_call")
            import :: c_char, c_int, halo_context, halo_request
            integer(c_int), value :: kind
            type(halo_context), intent(in) :: ctx
            type(*), dimension(..), intent(inout), target, optional :: send, recv
            type(*), intent(in), optional :: peer, tag, op
            type(*), intent(in) :: comm
            type(halo_request), intent(inout), optional :: request
            type(*), dimension(..), intent(inout), optional :: status
            type(*), dimension(..), intent(in), optional :: count
            type(*), intent(in), optional :: datatype
            type(*), dimension(..), intent(in), optional :: stream
            type(*), dimension(..), intent(inout), optional :: stat
            character(kind=c_char, len=*), intent(inout), optional :: errmsg
        end subroutine shim_message_call

        subroutine shim_grid_update_one(form, grid, update, array, width, lo, hi, stencil, axes, memory, stream, like, &
            depth, name, op, stat, errmsg) bind(C, name="halo_f08_grid_update_one")
            import :: c_char, c_int, halo_field, halo_grid, halo_update
            integer(c_int), value :: form
            type(halo_grid), intent(in) :: grid
            type(halo_update), intent(inout) :: update
            type(*), dimension(..), intent(inout), target :: array
            type(*), dimension(..), intent(in), optional :: width, lo, hi
            type(*), intent(in), optional :: stencil
            type(*), dimension(..), intent(in), optional :: axes
            type(*), intent(in), optional :: memory
            type(*), dimension(..), intent(in) :: stream
            type(halo_field), dimension(..), intent(in) :: like
            type(*), intent(in) :: depth
            character(kind=c_char, len=*), intent(in) :: name
            type(*), intent(in) :: op
            type(*), dimension(..), intent(inout), optional :: stat
            character(kind=c_char, len=*), intent(inout), optional :: errmsg
        end subroutine shim_grid_update_one

        subroutine shim_update_end_one(update, stream, stat, errmsg) bind(C, name="halo_f08_update_end_one")
            import :: c_char, halo_update
            type(halo_update), intent(inout) :: update
            type(*), dimension(..), intent(in) :: stream
            type(*), dimension(..), intent(inout), optional :: stat
            character(kind=c_char, len=*), intent(inout), optional :: errmsg
        end subroutine shim_update_end_one

        subroutine shim_grid_check_one(grid, array, width, lo, hi, like, stencil, depth, stale, axes, memory, stream, &
            stat, errmsg) bind(C, name="halo_f08_grid_check_one")
            import :: c_char, halo_field, halo_grid, halo_stale
            type(halo_grid), intent(in) :: grid
            type(*), dimension(..), intent(in) :: array
            type(*), dimension(..), intent(in), optional :: width, lo, hi
            type(halo_field), dimension(..), intent(in), optional :: like
            type(*), intent(in) :: stencil, depth
            type(halo_stale), intent(inout), optional :: stale
            type(*), dimension(..), intent(in), optional :: axes
            type(*), intent(in), optional :: memory
            type(*), dimension(..), intent(in), optional :: stream
            type(*), dimension(..), intent(inout), optional :: stat
            character(kind=c_char, len=*), intent(inout), optional :: errmsg
        end subroutine shim_grid_check_one

        subroutine shim_settle(call, status, stat, errmsg) bind(C, name="halo_f08_settle")
            import :: c_char, c_int
            character(kind=c_char), intent(in) :: call(*)
            integer(c_int), value :: status
            type(*), dimension(..), intent(inout), optional :: stat
            character(kind=c_char, len=*), intent(inout), optional :: errmsg
        end subroutine shim_settle
    end interface
end module halo_f08_c_descriptors
