! For sessions.c.
module sessions_fortran
    use, intrinsic :: iso_c_binding, only: c_int
    use halo_f08, only: halo_context, halo_context_create, halo_context_destroy
    implicit none (type, external)
    private
    public :: context_from_fortran

contains

    ! Creates and destroys a context through halo_f08, and gives the status.
    function context_from_fortran(comm) result(stat) bind(C)
        integer(c_int), value, intent(in) :: comm
        integer(c_int) :: stat
        type(halo_context) :: ctx

        call halo_context_create(ctx, comm, options="log=off", stat=stat)
        if (stat == 0) call halo_context_destroy(ctx, stat=stat)
    end function context_from_fortran
end module sessions_fortran
