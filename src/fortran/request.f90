!> Nonblocking messages and collectives: the call that needs only the request.
module halo_f08_request
    use halo_f08_c_library, only: c_request_cancel
    use halo_f08_outcome, only: enter, settle
    use halo_f08_types, only: halo_request
    implicit none
    private
    public :: halo_request_cancel

contains

    !> As `MPI_Cancel`, for a receive. The request must still be completed.
    subroutine halo_request_cancel(request, stat, errmsg)
        type(halo_request), intent(in) :: request
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        call enter()
        call settle("halo_request_cancel", c_request_cancel(request%handle), stat, errmsg)
    end subroutine halo_request_cancel
end module halo_f08_request
