! Generated from the C headers by scripts/fortran-interfaces. Do not edit.

!> The shim's enumerations, and its functions that take no descriptor: `shim_X` is `halo_f08_X`.
module halo_f08_c_shim
    use, intrinsic :: iso_c_binding, only: c_char, c_int, c_int64_t, c_ptr, c_size_t
    use halo_f08_types, only: halo_field, halo_plan, halo_view
    implicit none
    public
    private :: c_char, c_int, c_int64_t, c_ptr, c_size_t, halo_field, halo_plan, halo_view

    !> The values of ::halo_f08_class.
    integer, parameter :: HALO_F08_OTHER = 0, HALO_F08_INTEGER = 1, HALO_F08_LOGICAL = 2, HALO_F08_REAL = 3, &
        HALO_F08_COMPLEX = 4, HALO_F08_ADDRESS = 5

    !> The values of ::halo_f08_call.
    integer, parameter :: HALO_F08_SEND = 0, HALO_F08_RECV = 1, HALO_F08_BCAST = 2, HALO_F08_REDUCE = 3, &
        HALO_F08_ALLREDUCE = 4, HALO_F08_GATHER = 5, HALO_F08_SCATTER = 6, HALO_F08_ALLTOALL = 7

    !> The values of ::halo_f08_form.
    integer, parameter :: HALO_F08_UPDATE_PLAIN = 0, HALO_F08_UPDATE_LIKE = 1, HALO_F08_UPDATE_REVERSE = 2, &
        HALO_F08_UPDATE_BEGIN = 3

    interface
        integer(c_int) function shim_context_create(comm, options, ctx) bind(C, name="halo_f08_context_create")
            import :: c_char, c_int, c_ptr
            integer(c_int), value :: comm
            character(kind=c_char), intent(in) :: options(*)
            type(c_ptr), intent(inout) :: ctx
        end function shim_context_create

        subroutine shim_view_dense(data, type, rank, extent, order, memory, result) &
            bind(C, name="halo_f08_view_dense")
            import :: c_int, c_int64_t, c_ptr, halo_view
            type(c_ptr), value :: data
            integer(c_int), value :: type, rank
            integer(c_int64_t), intent(in) :: extent(*)
            integer(c_int), value :: order, memory
            type(halo_view), intent(inout) :: result
        end subroutine shim_view_dense

        subroutine shim_view_slice(view, axis, first, count, step) bind(C, name="halo_f08_view_slice")
            import :: c_int, c_int64_t, halo_view
            type(halo_view), intent(inout) :: view
            integer(c_int), value :: axis
            integer(c_int64_t), value :: first, count, step
        end subroutine shim_view_slice

        subroutine shim_view_permute(view, count, axes) bind(C, name="halo_f08_view_permute")
            import :: c_int, halo_view
            type(halo_view), intent(inout) :: view
            integer(c_int), value :: count
            integer(c_int), intent(in) :: axes(*)
        end subroutine shim_view_permute

        integer(c_int) function shim_view_span(view, offset, bytes) bind(C, name="halo_f08_view_span")
            import :: c_int, c_int64_t, halo_view
            type(halo_view), intent(in) :: view
            integer(c_int64_t), intent(inout) :: offset, bytes
        end function shim_view_span

        integer(c_int) function shim_view_is_contiguous(view, contiguous) bind(C, name="halo_f08_view_is_contiguous")
            import :: c_int, halo_view
            type(halo_view), intent(in) :: view
            integer(c_int), intent(inout) :: contiguous
        end function shim_view_is_contiguous

        integer(c_int) function shim_plan_create(plan, ctx) bind(C, name="halo_f08_plan_create")
            import :: c_int, c_ptr, halo_plan
            type(halo_plan), intent(inout) :: plan
            type(c_ptr), value :: ctx
        end function shim_plan_create

        integer(c_int) function shim_plan_destroy(plan) bind(C, name="halo_f08_plan_destroy")
            import :: c_int, halo_plan
            type(halo_plan), intent(inout) :: plan
        end function shim_plan_destroy

        integer(c_int) function shim_plan_field(plan, index, field) bind(C, name="halo_f08_plan_field")
            import :: c_int, halo_field, halo_plan
            type(halo_plan), intent(in) :: plan
            integer(c_int), value :: index
            type(halo_field), intent(inout) :: field
        end function shim_plan_field

        integer(c_int) function shim_field_axes(field) bind(C, name="halo_f08_field_axes")
            import :: c_int, halo_field
            type(halo_field), intent(in) :: field
        end function shim_field_axes

        integer(c_int) function shim_field_datatype(field) bind(C, name="halo_f08_field_datatype")
            import :: c_int, halo_field
            type(halo_field), intent(in) :: field
        end function shim_field_datatype

        integer(c_int) function shim_field_fail_commit(field) bind(C, name="halo_f08_field_fail_commit")
            import :: c_int, halo_field
            type(halo_field), intent(in) :: field
        end function shim_field_fail_commit

        subroutine shim_enter() bind(C, name="halo_f08_enter")
        end subroutine shim_enter

        subroutine shim_refuse_text(text) bind(C, name="halo_f08_refuse_text")
            import :: c_char
            character(kind=c_char), intent(in) :: text(*)
        end subroutine shim_refuse_text

        type(c_ptr) function shim_allocate(bytes) bind(C, name="halo_f08_allocate")
            import :: c_ptr, c_size_t
            integer(c_size_t), value :: bytes
        end function shim_allocate

        type(c_ptr) function shim_fault() bind(C, name="halo_f08_fault")
            import :: c_ptr
        end function shim_fault

        subroutine shim_share_fault() bind(C, name="halo_f08_share_fault")
        end subroutine shim_share_fault

        integer(c_int) function shim_conclude(call, status) bind(C, name="halo_f08_conclude")
            import :: c_char, c_int
            character(kind=c_char), intent(in) :: call(*)
            integer(c_int), value :: status
        end function shim_conclude

        type(c_ptr) function shim_last_error() bind(C, name="halo_f08_last_error")
            import :: c_ptr
        end function shim_last_error
    end interface
end module halo_f08_c_shim
