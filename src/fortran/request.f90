!> The handle of a nonblocking message or collective, and what needs only that.
module halo_f08_request
    use, intrinsic :: iso_c_binding, only: c_int, c_null_ptr, c_ptr
    use halo_f08_outcome, only: settle
    implicit none
    private
    public :: halo_request, halo_request_cancel, HALO_COUNT_ALL

    !> As a count: the whole array, as when the count is left out.
    integer, parameter :: HALO_COUNT_ALL = -1

    !> A call in flight. It is null before the call and once it is complete.
    type, bind(C) :: halo_request
        type(c_ptr) :: handle = c_null_ptr
    end type halo_request

    interface
        integer(c_int) function c_cancel(request) bind(C, name="halo_request_cancel")
            import :: c_int, c_ptr
            type(c_ptr), value :: request
        end function c_cancel
    end interface

contains

    !> As `MPI_Cancel`, for a receive. The request must still be completed.
    subroutine halo_request_cancel(request, stat, errmsg)
        type(halo_request), intent(in) :: request
        integer, intent(out), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        call settle("halo_request_cancel", c_cancel(request%handle), stat, errmsg)
    end subroutine halo_request_cancel
end module halo_f08_request
