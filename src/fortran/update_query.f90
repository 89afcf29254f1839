!> Asking about an update in flight.
module halo_f08_update_query
    use, intrinsic :: iso_c_binding, only: c_int
    use halo_f08_arguments, only: store_flag
    use halo_f08_c_library, only: c_update_test
    use halo_f08_outcome, only: enter, settle
    use halo_f08_types, only: halo_update
    implicit none
    private
    public :: halo_update_test

contains

    !> Makes progress, and sets `done` if the end would not wait for a peer. The end is still due.
    subroutine halo_update_test(update, done, stat, errmsg)
        type(halo_update), intent(in) :: update
        class(*), intent(inout) :: done
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        integer(c_int) :: flag, status
        call enter()
        flag = 0
        status = c_update_test(update%handle, flag)
        call store_flag("done", flag, done)
        call settle("halo_update_test", status, stat, errmsg)
    end subroutine halo_update_test
end module halo_f08_update_query
